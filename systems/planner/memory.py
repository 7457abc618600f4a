"""The state of users' own steps as msgpack, with the tuples and sets that msgpack lacks."""

from collections import Counter, OrderedDict, defaultdict, namedtuple
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import msgpack

FACTORIES = {kind.__name__: kind for kind in (int, float, str, list, dict, set, tuple)}
# What is not plain is written as a list: a mark with its type's name, and then its contents.
MARK = 2


@lru_cache(maxsize=256)
def _named_tuple(name: str, fields: tuple[str, ...]) -> Any:
    return namedtuple(name, fields, rename=True)


REBUILT: dict[bytes, Callable[[list[Any]], Any]] = {
    b"tuple": tuple,
    b"set": set,
    b"frozenset": frozenset,
    b"int": lambda parts: int(parts[0], 16),
    b"Counter": lambda parts: Counter(parts[0]),
    b"OrderedDict": lambda parts: OrderedDict(parts[0]),
    b"defaultdict": lambda parts: defaultdict(FACTORIES[parts[1]], parts[0]),
    b"namedtuple": lambda parts: _named_tuple(parts[0], parts[1])(*parts[2:]),
}
MARKS = {name.decode(): msgpack.ExtType(MARK, name) for name in REBUILT}


def _as_plain(value: Any) -> Any:
    kind = type(value)
    if kind is tuple:
        return [MARKS["tuple"], *value]
    if kind in (set, frozenset):
        # In an order that does not depend on the process's hashes.
        return [MARKS[kind.__name__], *sorted(value, key=pack_memory)]
    if kind is int:
        return [MARKS["int"], hex(value)]
    if kind in (Counter, OrderedDict):
        return [MARKS[kind.__name__], dict(value)]
    if kind is defaultdict and value.default_factory in FACTORIES.values():
        return [MARKS["defaultdict"], dict(value), value.default_factory.__name__]
    if isinstance(value, tuple) and hasattr(kind, "_fields"):
        return [MARKS["namedtuple"], kind.__name__, kind._fields, *value]
    # Such as a flag of `Wake`, which comes back as a number that equals it.
    if isinstance(value, int):
        return int(value)
    if isinstance(value, float):
        return float(value)
    if isinstance(value, str):
        return str.__str__(value)
    raise TypeError(f"{kind.__name__} is not plain data")


def pack_memory(state: object) -> bytes:
    """Raises TypeError, ValueError or RecursionError for what would not come back as it is."""
    return msgpack.packb(state, default=_as_plain, strict_types=True, buf_size=256)  # type: ignore[call-arg]


def _rebuilt(items: list[Any]) -> Any:
    if items and type(items[0]) is msgpack.ExtType:
        return REBUILT[items[0].data](items[1:])
    return items


def unpack_memory(packed: bytes) -> Any:
    return msgpack.unpackb(packed, list_hook=_rebuilt, strict_map_key=False)
