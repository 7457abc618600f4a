"""Packs an answer as msgpack a little at a time."""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any, TypeVar

import msgpack

T = TypeVar("T")
# The largest piece that bytes which are already packed are split into.
PIECE_BYTES = 1 << 18
_packer = msgpack.Packer()


@dataclass(frozen=True)
class Pieces:
    """A value that is packed only as it is read. So it must not read state that may change."""

    parts: Iterable[bytes]


def in_pieces(value: Any) -> Iterator[bytes]:
    """Packs plain data, Pieces, or a map with some Pieces among its values."""
    if isinstance(value, Pieces):
        yield from value.parts
    elif isinstance(value, dict) and any(isinstance(one, Pieces) for one in value.values()):
        yield _packer.pack_map_header(len(value))
        for key, one in value.items():
            yield _packer.pack(key)
            yield from in_pieces(one)
    else:
        yield _packer.pack(value)


def _with_header(header: bytes, parts: Iterable[bytes]) -> Iterator[bytes]:
    yield header
    yield from parts


def _batches(items: Iterable[bytes], per_piece: int) -> Iterator[bytes]:
    rest = iter(items)
    while batch := b"".join(islice(rest, per_piece)):
        yield batch


def packed_list(count: int, parts: Iterable[bytes]) -> Pieces:
    """A list of `count` items, from their msgpack, which may be split at any byte."""
    return Pieces(_with_header(_packer.pack_array_header(count), parts))


def split_bytes(packed: bytes) -> Iterator[bytes]:
    return (packed[at : at + PIECE_BYTES] for at in range(0, len(packed), PIECE_BYTES))


def packed_items(items: Collection[T], make: Callable[[T], Any], per_piece: int) -> Pieces:
    """A list of `make(item)` for each item, packed `per_piece` at a time."""
    return packed_list(
        len(items), _batches((_packer.pack(make(item)) for item in items), per_piece)
    )


def packed_map(keys: Collection[str], make: Callable[[str], Any], per_piece: int) -> Pieces:
    """A map of each key to `make(key)`, packed `per_piece` at a time."""
    entries = (_packer.pack(key) + _packer.pack(make(key)) for key in keys)
    return Pieces(_with_header(_packer.pack_map_header(len(keys)), _batches(entries, per_piece)))
