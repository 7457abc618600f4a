"""Reads a text file in any Unicode encoding, with any line endings."""

import io
import json
import stat
from pathlib import Path

from .faults import Fault, ScenarioError


def file_error(path: Path | str, message: str, line: int | None = None) -> ScenarioError:
    return ScenarioError([Fault(str(path), line, "", message)])


def read_bytes(path: Path, max_bytes: int) -> bytes:
    try:
        if not stat.S_ISREG(path.stat().st_mode):
            raise file_error(path, "is not a file")
        with path.open("rb") as file:
            data = file.read(max_bytes + 1)
    except OSError as error:
        raise file_error(path, f"cannot be read: {error.strerror}") from None
    if len(data) > max_bytes:
        raise file_error(path, f"is larger than limits.file_bytes ({max_bytes:,})")
    return data


def decode(data: bytes) -> str:
    """Removes any byte-order mark, and turns every line ending into a newline."""
    return io.TextIOWrapper(io.BytesIO(data), json.detect_encoding(data)).read()


def read_text(path: Path, max_bytes: int) -> str:
    try:
        return decode(read_bytes(path, max_bytes))
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise file_error(path, "is not UTF-8 text: save it as UTF-8", line) from None
