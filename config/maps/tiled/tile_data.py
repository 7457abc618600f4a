"""Decodes the tiles of a layer, in every encoding and compression."""

import base64
import binascii
import csv
import sys
import zlib
from array import array
from contextlib import suppress
from functools import cache
from itertools import chain
from typing import Any

import zstandard

from ...loading.faults import quote

BYTES_PER_TILE = 4
# With this, zlib tells its own header from gzip's.
EITHER_HEADER = 32 + zlib.MAX_WBITS


def _inflate(packed: bytes, compression: str, most: int) -> bytes:
    """Never gives more than `most` bytes, however many there would be."""
    try:
        if compression in ("zlib", "gzip"):
            return zlib.decompressobj(EITHER_HEADER).decompress(packed, most)
        if compression == "zstd":
            return zstandard.ZstdDecompressor().stream_reader(packed).read(most)
    except (zlib.error, zstandard.ZstdError) as error:
        raise ValueError(f"its {compression} data is damaged ({error})") from None
    if compression:
        raise ValueError(f"unknown compression {quote(compression)} (known: zlib, gzip, zstd)")
    return packed


def _gid(cell: Any) -> int:
    """A script may have written 1 as 1.0."""
    with suppress(ValueError, OverflowError, TypeError):
        if (value := float(cell)).is_integer() and 0 <= value < 1 << 32:
            return int(value)
    raise ValueError(f"its data holds something that is not a tile's number: {quote(cell)}")


def _listed(data: str | list[Any]) -> "array[int]":
    # Where a row ends means nothing, so any white space may end one.
    cells = (
        filter(None, chain.from_iterable(csv.reader(data.split())))
        if isinstance(data, str)
        else data
    )
    try:
        # A layer has few distinct tiles, so each is converted only once.
        return array("I", map(cache(_gid), cells))
    except (TypeError, csv.Error):
        raise ValueError("its data holds something that is not a tile's number") from None


def decode(data: object, encoding: str | None, compression: str, count: int) -> "array[int]":
    tiles = array("I")
    if isinstance(data, list) or (encoding == "csv" and isinstance(data, str)):
        tiles = _listed(data)
    elif encoding == "base64" and isinstance(data, str):
        try:
            packed = base64.b64decode(data)
        except (binascii.Error, ValueError):
            raise ValueError("its base64 data is truncated or damaged") from None
        raw = _inflate(packed, compression, count * BYTES_PER_TILE + 1)
        if compression and len(raw) > count * BYTES_PER_TILE:
            raise ValueError(f"its data inflates past the {count:,} tiles that it should hold")
        tiles.frombytes(raw[: len(raw) - len(raw) % BYTES_PER_TILE])
        if sys.byteorder == "big":
            tiles.byteswap()
    else:
        raise ValueError(f"unknown encoding {quote(encoding)} (known: csv, base64)")
    if len(tiles) != count:
        problem = "is truncated" if len(tiles) < count else "is too long"
        raise ValueError(
            f"its data {problem}: it has {len(tiles):,} tiles, and should have {count:,}"
        )
    return tiles
