"""A message's msgpack as JSON, with the clock getting its turn while a large one is written."""

import asyncio
import base64
import io
import json
from collections.abc import Iterator

import msgpack

# Bytes of msgpack: about a millisecond's work.
PIECE = 32 * 1024
LONG = 2 * 1024 * 1024
MAPS, ARRAYS = {*range(0x80, 0x90), 0xDE, 0xDF}, {*range(0x90, 0xA0), 0xDC, 0xDD}
_encode = json.JSONEncoder(
    separators=(",", ":"), default=lambda packed: base64.b64encode(packed).decode()
).encode


def _pieces(packed: bytes, reader: msgpack.Unpacker) -> Iterator[str]:
    """A map is taken a value at a time, and an array a run of items at a time."""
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
    """Python lets other threads run while it joins many bytes."""
    if sum(map(len, pieces)) < LONG:
        return b"".join(pieces)
    return await asyncio.to_thread(b"".join, pieces)


async def as_json(packed: bytes) -> bytes:
    """Bytes become base64."""
    if len(packed) <= PIECE:
        return _encode(msgpack.unpackb(packed, strict_map_key=False)).encode()
    reader = msgpack.Unpacker(io.BytesIO(packed), strict_map_key=False, max_buffer_size=0)
    written, rested_at = [], 0
    for piece in _pieces(packed, reader):
        written.append(piece.encode())
        if reader.tell() - rested_at >= 2 * PIECE:
            rested_at = reader.tell()
            await asyncio.sleep(0)
    return await joined(written)
