"""Turns our own records into maps for a snapshot, and back again by their type annotations."""

import dataclasses
import struct
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from types import NoneType, UnionType
from typing import Any, ClassVar, Union, get_args, get_origin, get_type_hints

import msgpack

from ..native import Spot

Reader = Callable[[Any], Any]
# The key under which a variant says which it is.
TAG = "$"
# The number of msgpack's extension type for a Spot.
SPOT = 3
_THREE_FLOATS = struct.Struct("<3d")
# What msgpack would make of these types and their subclasses, if it were not strict.
_PLAIN: tuple[tuple[Any, Reader], ...] = (
    (tuple | list, list),
    (dict, dict),
    (int, int),
    (float, float),
    (str, str.__str__),
)


class Variant:
    """One of several records that a field may hold. `kind` tells it from the others."""

    __slots__ = ()
    kind: ClassVar[str]


@cache
def field_names(cls: type[Any]) -> tuple[str, ...]:
    return tuple(field.name for field in dataclasses.fields(cls))


@cache
def _mapper(cls: Any) -> Reader:
    """Compiles a function for the class, as dataclasses does. Without fork, a server stands still
    while every record is saved, and a loop over the names is much slower."""
    if not cls.__module__.startswith("garrison."):
        raise TypeError(f"{cls.__name__} is not plain data")
    items = [f"{name!r}: record.{name}" for name in field_names(cls)]
    items += [f"{TAG!r}: record.kind"] * issubclass(cls, Variant)
    mapper: Reader = eval(f"lambda record: {{{', '.join(items)}}}")
    return mapper


def as_map(record: object) -> dict[str, object]:
    """For msgpack's `default`. Raises TypeError for anything that is not one of our records."""
    cls: Any = type(record)
    fields: dict[str, object] = _mapper(cls)(record)
    return fields


@cache
def _exact_writer(cls: Any) -> Reader:
    if cls is Spot:
        return lambda spot: msgpack.ExtType(SPOT, _THREE_FLOATS.pack(*spot, spot.z))
    return next((plain for kind, plain in _PLAIN if issubclass(cls, kind)), None) or _mapper(cls)


def as_exact(value: object) -> object:
    """As `as_map`, for msgpack with `strict_types`. Without that, a Spot loses its z."""
    cls: Any = type(value)
    return _exact_writer(cls)(value)


def from_extension(code: int, packed: bytes) -> object:
    """For msgpack's `ext_hook`: gives back the Spots that `as_exact` wrote."""
    if code != SPOT:
        return msgpack.ExtType(code, packed)
    if len(packed) != _THREE_FLOATS.size:
        raise ValueError("a point with a height is three floats")
    return Spot(*_THREE_FLOATS.unpack(packed))


@cache
def field_readers(cls: Any) -> dict[str, Reader]:
    """For the fields that msgpack does not give back as they were."""
    readers = {name: _reader(hint) for name, hint in get_type_hints(cls).items()}
    return {name: reader for name, reader in readers.items() if reader}


def read_record(cls: Any, fields: Mapping[str, Any]) -> Any:
    """A field that is missing takes its default. Raises TypeError for one that is unknown."""
    readers = field_readers(cls)
    return cls(
        **{
            name: readers[name](value) if name in readers else value
            for name, value in fields.items()
            if name != TAG
        }
    )


def _reader(hint: Any) -> Reader | None:
    origin, parts = get_origin(hint), get_args(hint)
    if origin in (Union, UnionType):
        read = _one_of([part for part in parts if part is not NoneType])
        return read and (lambda value: None if value is None else read(value))
    if origin is tuple:
        return _as_tuple
    if origin in (list, Sequence) and (item := _reader(parts[0])):
        return lambda values: [item(value) for value in values]
    if origin is dict and (entry := _reader(parts[1])):
        return lambda values: {key: entry(value) for key, value in values.items()}
    if dataclasses.is_dataclass(hint) and isinstance(hint, type):
        return lambda fields: read_record(hint, fields)
    if hasattr(hint, "_make"):  # a named tuple, whose newer fields take their defaults
        return lambda values: hint(*values)
    return None


def _as_tuple(value: Any) -> Any:
    return value if type(value) is Spot else tuple(value)


def _one_of(choices: list[Any]) -> Reader | None:
    if len(choices) == 1:
        return _reader(choices[0])
    kinds = {cls.kind: cls for cls in choices if isinstance(cls, type) and issubclass(cls, Variant)}
    return (lambda fields: read_record(kinds[fields[TAG]], fields)) if kinds else None
