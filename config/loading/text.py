"""Reads a text file however an editor saved it."""

import io
import json
import stat
from pathlib import Path

from .faults import Fault, ScenarioError


def refuse_file(path: Path | str, message: str, line: int | None = None) -> ScenarioError:
    return ScenarioError([Fault(str(path), line, "", message)])


def read_bytes(path: Path, most_bytes: int) -> bytes:
    try:
        if not stat.S_ISREG(path.stat().st_mode):
            raise refuse_file(path, "is not a file")
        with path.open("rb") as file:
            data = file.read(most_bytes + 1)
    except OSError as error:
        raise refuse_file(path, f"cannot be read: {error.strerror}") from None
    if len(data) > most_bytes:
        raise refuse_file(path, f"is larger than limits.file_bytes ({most_bytes:,})")
    return data


def decode(data: bytes) -> str:
    """Without any byte-order mark, and with every line ending in a newline alone."""
    return io.TextIOWrapper(io.BytesIO(data), json.detect_encoding(data)).read()


def read_text(path: Path, most_bytes: int) -> str:
    try:
        return decode(read_bytes(path, most_bytes))
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise refuse_file(path, "is not UTF-8 text: save it as UTF-8", line) from None
