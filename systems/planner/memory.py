"""The state of users' own steps as msgpack, with the types and the sharing that it lacks."""

import sys
from collections import Counter, OrderedDict, defaultdict, namedtuple
from collections.abc import Callable
from enum import Enum
from functools import lru_cache, reduce
from typing import Any

import msgpack

FACTORIES = {kind.__name__: kind for kind in (int, float, str, list, dict, set, tuple)}
SCALARS = frozenset((type(None), bool, int, float, str, bytes))
# What is not plain is written as a list: a mark with its type's name, and then its contents.
MARK = 2


def _declared(module: str, name: str) -> Any:
    """Nothing is imported for a snapshot's sake."""
    owner: Any = sys.modules.get(module)
    return reduce(lambda outer, part: getattr(outer, part, None), name.split("."), owner)


@lru_cache(maxsize=256)
def _named_tuple(module: str, name: str, fields: tuple[str, ...]) -> Any:
    kind = _declared(module, name)
    is_tuple = isinstance(kind, type) and issubclass(kind, tuple)
    if is_tuple and getattr(kind, "_fields", None) == fields:
        return kind
    plain = namedtuple(name.rpartition(".")[2], fields, rename=True, module=module)  # type: ignore[misc]
    plain.__qualname__ = name
    return plain


def _member(module: str, name: str, value: object) -> object:
    """Its bare value, if the plugin no longer has it."""
    kind = _declared(module, name)
    try:
        return kind(value) if isinstance(kind, type) and issubclass(kind, Enum) else value
    except ValueError:
        return value


REBUILT: dict[bytes, Callable[[list[Any]], Any]] = {
    b"tuple": tuple,
    b"set": set,
    b"frozenset": frozenset,
    b"int": lambda parts: int(parts[0], 16),
    b"bytearray": lambda parts: bytearray(bytes.fromhex(parts[0])),
    b"Counter": lambda parts: Counter(parts[0]),
    b"OrderedDict": lambda parts: OrderedDict(parts[0]),
    b"defaultdict": lambda parts: defaultdict(FACTORIES[parts[1]], parts[0]),
    b"namedtuple": lambda parts: _named_tuple(*parts[:3])._make(parts[3:]),
    b"enum": lambda parts: _member(*parts),
}
MARKS = {name.decode(): msgpack.ExtType(MARK, name) for name in (*REBUILT, b"shared")}


def _as_plain(value: Any) -> Any:
    kind = type(value)
    if kind is tuple:
        return [MARKS["tuple"], *value]
    if kind in (set, frozenset):
        # In an order that does not depend on the process's hashes.
        return [MARKS[kind.__name__], *sorted(value, key=_packed)]
    if kind is int:
        return [MARKS["int"], hex(value)]
    if kind is bytearray:
        return [MARKS["bytearray"], value.hex()]
    if kind in (Counter, OrderedDict):
        return [MARKS[kind.__name__], dict(value)]
    if kind is defaultdict and value.default_factory in FACTORIES.values():
        return [MARKS["defaultdict"], dict(value), value.default_factory.__name__]
    names = kind.__module__, kind.__qualname__
    if isinstance(value, tuple) and hasattr(kind, "_fields"):
        return [MARKS["namedtuple"], *names, kind._fields, *value]
    if isinstance(value, Enum) and _declared(*names) is kind:
        return [MARKS["enum"], *names, value.value]
    # Such as one of numpy's, which comes back as a number that equals it.
    if isinstance(value, int):
        return int(value)
    if isinstance(value, float):
        return float(value)
    if isinstance(value, str):
        return str.__str__(value)
    raise TypeError(f"{kind.__name__} is not plain data")


def _packed(value: object) -> bytes:
    return msgpack.packb(value, default=_as_plain, strict_types=True, buf_size=256)  # type: ignore[call-arg]


def check_memory(state: object) -> None:
    """Raises TypeError, ValueError or RecursionError for what would not come back as it is."""
    _packed(state)


def _count(value: object, times: Counter[int]) -> None:
    """How often each thing that can be changed is referred to."""
    if isinstance(value, dict | list | set | bytearray):
        times[id(value)] += 1
        if times[id(value)] > 1:
            return
    if isinstance(value, dict | list | tuple):
        for part in value.values() if isinstance(value, dict) else value:
            if type(part) not in SCALARS:
                _count(part, times)


def _written(value: Any, times: Counter[int], numbers: dict[int, int]) -> Any:
    """What is shared is written once with a number, and from then on as that number."""
    if (
        not isinstance(value, dict | list | tuple | set | bytearray)
        or type(value) is msgpack.ExtType
    ):
        return value
    if id(value) in numbers:
        return [MARKS["shared"], numbers[id(value)]]
    plain: Any
    if type(value) is dict:
        plain = {key: _written(part, times, numbers) for key, part in value.items()}
    else:
        parts = value if type(value) is list else _as_plain(value)
        plain = [_written(part, times, numbers) for part in parts]
    if times[id(value)] < 2:
        return plain
    return [MARKS["shared"], numbers.setdefault(id(value), len(numbers)), plain]


def pack_memory(state: object) -> bytes:
    """Raises as `check_memory` does."""
    _count(state, times := Counter[int]())
    return _packed(_written(state, times, {}))


def unpack_memory(packed: bytes) -> Any:
    shared: dict[int, Any] = {}

    def rebuilt(items: list[Any]) -> Any:
        if not items or type(items[0]) is not msgpack.ExtType:
            return items
        if items[0] == MARKS["shared"]:
            return shared.setdefault(items[1], items[-1])
        return REBUILT[items[0].data](items[1:])

    return msgpack.unpackb(packed, list_hook=rebuilt, strict_map_key=False)
