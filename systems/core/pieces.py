"""Packs an answer as msgpack a little at a time."""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any, TypeVar

import msgpack

T = TypeVar("T")
# Of bytes that are packed already, a piece has at most so many.
PIECE_BYTES = 1 << 18
_packer = msgpack.Packer()


@dataclass(frozen=True)
class Pieces:
    """A value whose msgpack is made only as it is read. It must not look at what may change."""

    parts: Iterable[bytes]


def in_pieces(value: Any) -> Iterator[bytes]:
    """For plain data, Pieces, or a map with some Pieces among its values."""
    if isinstance(value, Pieces):
        yield from value.parts
    elif isinstance(value, dict) and any(isinstance(one, Pieces) for one in value.values()):
        yield _packer.pack_map_header(len(value))
        for key, one in value.items():
            yield _packer.pack(key)
            yield from in_pieces(one)
    else:
        yield _packer.pack(value)


def _under(header: bytes, parts: Iterable[bytes]) -> Iterator[bytes]:
    yield header
    yield from parts


def _runs(items: Iterable[bytes], each: int) -> Iterator[bytes]:
    rest = iter(items)
    while run := b"".join(islice(rest, each)):
        yield run


def packed_list(count: int, parts: Iterable[bytes]) -> Pieces:
    """From the msgpack of so many items, cut anywhere."""
    return Pieces(_under(_packer.pack_array_header(count), parts))


def split_bytes(packed: bytes) -> Iterator[bytes]:
    return (packed[at : at + PIECE_BYTES] for at in range(0, len(packed), PIECE_BYTES))


def packed_items(items: Collection[T], make: Callable[[T], Any], each: int) -> Pieces:
    """A list of what is made of each item, with so many to a piece."""
    return packed_list(len(items), _runs((_packer.pack(make(item)) for item in items), each))


def packed_map(keys: Collection[str], make: Callable[[str], Any], each: int) -> Pieces:
    """The same for a map."""
    entries = (_packer.pack(key) + _packer.pack(make(key)) for key in keys)
    return Pieces(_under(_packer.pack_map_header(len(keys)), _runs(entries, each)))
