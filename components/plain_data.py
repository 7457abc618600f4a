"""A plugin's data as msgpack, with the types and the shared references that msgpack lacks."""

import dataclasses
import math
import sys
from collections import Counter, OrderedDict, defaultdict, namedtuple
from collections.abc import Callable, Mapping
from enum import Enum
from functools import cache, lru_cache, reduce
from typing import Any

import msgpack
import structlog

from ..native import Spot

# What packing raises for data that would not come back as it is.
UNSAVEABLE = (TypeError, ValueError, OverflowError, RecursionError)
FACTORIES = {kind.__name__: kind for kind in (int, float, str, list, dict, set, tuple)}
SCALARS = frozenset((type(None), bool, int, float, str, bytes))
# What is not plain is written as a list: a mark with its type's name, and then its contents.
MARK = 2
# A plugin's file is a module with this before its name, if that name is another module's.
FILE_PREFIX = "plugin_"
# By the short name of a module and the name of a class in it: the module's full name.
_found_in: dict[tuple[str, str], str] = {}
log = structlog.get_logger()


def _short(module: str) -> str:
    """The same whether a plugin is loaded as a file, as a module, or from within a package."""
    return module.rpartition(".")[2].removeprefix(FILE_PREFIX)


def _in_module(module: str, name: str) -> Any:
    owner: Any = sys.modules.get(module)
    found = reduce(lambda outer, part: getattr(outer, part, None), name.split("."), owner)
    return found if getattr(found, "__module__", None) == module else None


def _declared(module: str, name: str) -> Any:
    """Searches only loaded modules: a snapshot never causes an import."""
    short = _short(module)
    if found := _in_module(module, name) or _in_module(_found_in.get((short, name), ""), name):
        return found
    for other in sorted(other for other in sys.modules if _short(other) == short):
        if found := _in_module(other, name):
            _found_in[short, name] = other
            return found
    return None


def _names_of(kind: type[Any]) -> tuple[str, str]:
    """Its module's short name if that finds it again, and its own."""
    short, name = _short(kind.__module__), kind.__qualname__
    return short if _declared(short, name) in (kind, None) else kind.__module__, name


@cache
def _warn_of_lost_class(module: str, name: str) -> None:
    log.warning("a saved class is not loaded, so plain data stands in", module=module, name=name)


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
    """Gives the bare value if the plugin no longer has the enumeration or the member."""
    if (kind := _declared(module, name)) is None:
        _warn_of_lost_class(module, name)
    try:
        return kind(value) if isinstance(kind, type) and issubclass(kind, Enum) else value
    except ValueError:
        return value


def make_record(kind: type[Any], saved: Mapping[str, Any]) -> Any:
    """A dataclass from the fields that were saved, without a call of its constructor.

    A field that the class has gained takes its default, or else None. One it has lost is dropped.
    """
    record = object.__new__(kind)
    for field in dataclasses.fields(kind):
        if field.name in saved:
            value = saved[field.name]
        elif field.default_factory is not dataclasses.MISSING:
            value = field.default_factory()
        else:
            value = None if field.default is dataclasses.MISSING else field.default
        object.__setattr__(record, field.name, value)
    return record


def _record(module: str, name: str, fields: dict[str, Any]) -> object:
    """Gives the bare fields if the plugin no longer has the class."""
    if (kind := _declared(module, name)) is None:
        _warn_of_lost_class(module, name)
    is_record = isinstance(kind, type) and dataclasses.is_dataclass(kind)
    return make_record(kind, fields) if is_record else fields


def fields_of(record: Any) -> dict[str, Any]:
    return {field.name: getattr(record, field.name, None) for field in dataclasses.fields(record)}


def _is_record(value: object) -> bool:
    return dataclasses.is_dataclass(value) and not isinstance(value, type)


REBUILT: dict[bytes, Callable[[list[Any]], Any]] = {
    b"tuple": tuple,
    b"spot": lambda parts: Spot(*parts),
    b"set": set,
    b"frozenset": frozenset,
    b"int": lambda parts: int(parts[0], 16),
    b"bytearray": lambda parts: bytearray(bytes.fromhex(parts[0])),
    b"Counter": lambda parts: Counter(parts[0]),
    b"OrderedDict": lambda parts: OrderedDict(parts[0]),
    b"defaultdict": lambda parts: defaultdict(FACTORIES[parts[1]], parts[0]),
    b"namedtuple": lambda parts: _named_tuple(*parts[:3])._make(parts[3:]),
    b"enum": lambda parts: _member(*parts),
    b"record": lambda parts: _record(*parts),
}
MARKS = {name.decode(): msgpack.ExtType(MARK, name) for name in (*REBUILT, b"shared")}


def _as_plain(value: Any) -> Any:
    kind = type(value)
    if kind is tuple:
        return [MARKS["tuple"], *value]
    if kind is Spot:
        return [MARKS["spot"], *value, value.z]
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
    names = _names_of(kind)
    if isinstance(value, tuple) and hasattr(kind, "_fields"):
        return [MARKS["namedtuple"], *names, kind._fields, *value]
    if isinstance(value, Enum) and _declared(*names) is kind:
        return [MARKS["enum"], *names, value.value]
    if _is_record(value) and _declared(*names) is kind:
        return [MARKS["record"], *names, fields_of(value)]
    # A number such as numpy's comes back as a plain number that equals it.
    if isinstance(value, int):
        return int(value)
    if isinstance(value, float):
        return float(value)
    if isinstance(value, str):
        return str.__str__(value)
    raise TypeError(f"{kind.__name__} is not plain data")


def _packed(value: object) -> bytes:
    return msgpack.packb(value, default=_as_plain, strict_types=True, buf_size=256)  # type: ignore[call-arg]


def check_plain(state: object) -> None:
    """Raises TypeError, ValueError or RecursionError for what would not come back as it is."""
    _packed(state)


def _count(value: object, times: Counter[int]) -> None:
    """Counts the references to each mutable object."""
    is_record = _is_record(value)
    if is_record or isinstance(value, dict | list | set | bytearray):
        times[id(value)] += 1
        if times[id(value)] > 1:
            return
    if is_record:
        value = list(fields_of(value).values())
    if isinstance(value, dict | list | tuple):
        for part in value.values() if isinstance(value, dict) else value:
            if type(part) not in SCALARS:
                _count(part, times)


def _written(value: Any, times: Counter[int], numbers: dict[int, int]) -> Any:
    """What is shared is written once with a number, and from then on as that number."""
    if (
        not (isinstance(value, dict | list | tuple | set | bytearray) or _is_record(value))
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


def pack_plain(state: object) -> bytes:
    """Raises as `check_plain` does."""
    _count(state, times := Counter[int]())
    return _packed(_written(state, times, {}))


def unpack_plain(packed: bytes) -> Any:
    shared: dict[int, Any] = {}

    def rebuilt(items: list[Any]) -> Any:
        if not items or type(items[0]) is not msgpack.ExtType:
            return items
        if items[0] == MARKS["shared"]:
            return shared.setdefault(items[1], items[-1])
        return REBUILT[items[0].data](items[1:])

    return msgpack.unpackb(packed, list_hook=rebuilt, strict_map_key=False)


def as_shown(value: Any, depth: int = 16) -> Any:
    """As maps, lists and scalars that can go on the wire. What cannot is shown as its type."""
    if isinstance(value, Enum):
        return value.name
    if isinstance(value, str):
        return value.encode(errors="backslashreplace").decode()
    if isinstance(value, bytes | bytearray):
        return value.hex()
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, int):
        return int(value) if value.bit_length() < 64 else hex(value)
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else str(value)
    if depth and (_is_record(value) or isinstance(value, dict)):
        items = (value if isinstance(value, dict) else fields_of(value)).items()
        return {str(as_shown(key, 2)): as_shown(part, depth - 1) for key, part in items}
    if isinstance(value, Spot):
        value = (*value, value.z)
    if depth and isinstance(value, list | tuple | set | frozenset):
        parts = [as_shown(part, depth - 1) for part in value]
        return parts if isinstance(value, list | tuple) else sorted(parts, key=str)
    return f"<{type(value).__name__}>"
