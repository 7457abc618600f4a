"""Saved games: one file for each named slot. docs/compatibility.md describes the format."""

import os
import re
import struct
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO
from urllib.parse import unquote

import msgpack
import zstandard

from ...protocol.messages import slot_name
from .. import platforms
from ..world.world import World
from .store import CORRUPTION_ERRORS, StorageError

FOLDER, SUFFIX = "slots", ".slot"
MAGIC, VERSION = b"GarrSlot", 1
# The magic and the version; then the size of the header, and its CRC-32.
PREFIX = struct.Struct(">8sHHI")
HEADER_FIELDS = {"tick": int, "saved_at": float, "label": str | None}
# Windows opens a device for these, whatever the suffix.
DEVICES = re.compile(r"con|prn|aux|nul|(com|lpt)[0-9]")


class SlotError(StorageError):
    """A slot that cannot be read. The message goes after the slot's name."""


def file_name(slot: str, suffix: str = SUFFIX) -> str:
    """Has only small ASCII letters, digits and `_-+%`, so that every file system keeps two names
    apart: `Quick save` is in `+quick%20save.slot`."""

    def escaped(letter: str) -> str:
        return "".join(f"%{byte:02x}" for byte in letter.encode())

    stem = re.sub(r"[^A-Za-z0-9_-]", lambda found: escaped(found[0]), slot)
    stem = re.sub(r"[A-Z]", lambda found: f"+{found[0].lower()}", stem)
    return (escaped(stem[0]) + stem[1:] if DEVICES.fullmatch(stem) else stem) + suffix


def name_of(file: str, suffix: str = SUFFIX) -> str | None:
    """The reverse of `file_name`. None for a file that no name would give."""
    stem = re.sub(r"\+([a-z])", lambda found: found[1].upper(), file.removesuffix(suffix))
    with suppress(ValueError):
        slot = slot_name(unquote(stem))
        return slot if file_name(slot, suffix) == file else None
    return None


def encode_slot(saved: bytes, tick: int, saved_at: float, label: str | None) -> bytes:
    """`saved` is from `World.save`."""
    header = msgpack.packb({"tick": tick, "saved_at": saved_at, "label": label})
    body = zstandard.ZstdCompressor(level=1, write_checksum=True).compress(saved)
    return b"".join((PREFIX.pack(MAGIC, VERSION, len(header), zlib.crc32(header)), header, body))


def encode_verified_slot(saved: bytes, header: tuple[int, float, str | None]) -> bytes:
    """A slot that is proven to load, since it may replace one that does."""
    World.restore(saved)
    return encode_slot(saved, *header)


def _read_header(file: BinaryIO) -> dict[str, Any]:
    prefix = file.read(PREFIX.size)
    if len(prefix) < PREFIX.size or not prefix.startswith(MAGIC):
        raise SlotError("is damaged, or is not a saved game")
    _, version, size, checksum = PREFIX.unpack(prefix)
    if version > VERSION:
        raise SlotError(f"has version {version}, and needs a newer Garrison: this reads {VERSION}")
    packed = file.read(size)
    with suppress(*CORRUPTION_ERRORS):
        header = msgpack.unpackb(packed) if version and zlib.crc32(packed) == checksum else {}
        if all(isinstance(header[key], kind) for key, kind in HEADER_FIELDS.items()):
            return {key: header[key] for key in HEADER_FIELDS}
    raise SlotError("is damaged: its header is not whole")


def world_bytes(slot: bytes) -> int:
    """How large the world in an encoded slot is, without compression."""
    return zstandard.frame_content_size(slot[PREFIX.size + PREFIX.unpack_from(slot)[2] :])


class Slots:
    """The slots of a data folder. Each method may wait for the disk, and raises OSError."""

    def __init__(self, data_folder: Path) -> None:
        self.path = data_folder / FOLDER

    def path_of(self, slot: str) -> Path:
        return self.path / file_name(slot)

    def names(self) -> list[str]:
        files = self.path.iterdir() if self.path.exists() else ()
        return sorted(filter(None, (name_of(file.name) for file in files if file.is_file())))

    def describe(self, slot: str) -> dict[str, Any]:
        """Reads only the header. One that cannot be read has `error`, and nil for its fields."""
        found: dict[str, Any] = {"slot": slot, **dict.fromkeys([*HEADER_FIELDS, "bytes"])}
        try:
            with self.path_of(slot).open("rb") as file:
                found["bytes"] = os.fstat(file.fileno()).st_size
                return found | _read_header(file)
        except SlotError as error:
            return found | {"error": str(error)}
        except OSError as error:
            return found | {"error": f"cannot be read: {error.strerror}"}

    def read(self, slot: str, max_bytes: int) -> bytes:
        """The world in a slot, still compressed. Raises SlotError."""
        with self.path_of(slot).open("rb") as file:
            _read_header(file)
            size = os.fstat(file.fileno()).st_size - file.tell()
            body = file.read(min(size, max_bytes))
        try:
            unpacked = zstandard.frame_content_size(body)
        except zstandard.ZstdError:
            unpacked = -1
        if unpacked < 0:
            raise SlotError("is damaged: it has no world")
        if max(size, unpacked) > max_bytes:
            raise SlotError(f"is damaged, or is past limits.slot_bytes ({max_bytes:,})")
        return body

    def write(self, slot: str, encoded: bytes) -> None:
        self.path.mkdir(exist_ok=True)
        platforms.write_whole(self.path_of(slot), encoded, self.path / "saving.new")
        self._sync()

    def delete(self, slot: str) -> None:
        platforms.remove(self.path_of(slot))
        self._sync()

    def _sync(self) -> None:
        for path in (self.path, self.path.parent):
            platforms.sync_folder(path)
