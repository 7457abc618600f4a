"""Converts a message from msgpack to JSON, and lets ticks run while it converts a large one."""

import asyncio
import base64
import io
import json
from collections.abc import Iterator

import msgpack

# Bytes of msgpack to convert at a time: about a millisecond's work.
PIECE = 32 * 1024
THREAD_FROM_BYTES = 2 * 1024 * 1024
MAPS, ARRAYS = {*range(0x80, 0x90), 0xDE, 0xDF}, {*range(0x90, 0xA0), 0xDC, 0xDD}
_encode = json.JSONEncoder(
    separators=(",", ":"), default=lambda packed: base64.b64encode(packed).decode()
).encode


def _pieces(packed: bytes, reader: msgpack.Unpacker) -> Iterator[str]:
    """Yields the JSON in pieces: a map value by value, and an array in runs of items."""
    first = packed[reader.tell()]
    if first in MAPS:
        yield "{"
        for place in range(reader.read_map_header()):
            yield f"{',' if place else ''}{_encode(str(reader.unpack()))}:"
            yield from _pieces(packed, reader)
        yield "}"
    elif first in ARRAYS:
        yield "["
        left = reader.read_array_header()
        while left:
            run, end = [], reader.tell() + PIECE
            while left and reader.tell() < end:
                run.append(reader.unpack())
                left -= 1
            yield _encode(run)[1:-1] + "," * bool(left)
        yield "]"
    else:
        yield _encode(reader.unpack())


async def joined(pieces: list[bytes]) -> bytes:
    """Joins a large message on another thread, which works because `join` releases the GIL."""
    if sum(map(len, pieces)) < THREAD_FROM_BYTES:
        return b"".join(pieces)
    return await asyncio.to_thread(b"".join, pieces)


def as_json_at_once(packed: bytes) -> bytes:
    return _encode(msgpack.unpackb(packed, strict_map_key=False)).encode()


async def as_json(packed: bytes) -> bytes:
    """Converts one message to JSON. Binary values become base64."""
    if len(packed) <= PIECE:
        return as_json_at_once(packed)
    reader = msgpack.Unpacker(io.BytesIO(packed), strict_map_key=False, max_buffer_size=0)
    written, yielded_at = [], 0
    for piece in _pieces(packed, reader):
        written.append(piece.encode())
        if reader.tell() - yielded_at >= 2 * PIECE:
            yielded_at = reader.tell()
            await asyncio.sleep(0)
    return await joined(written)
