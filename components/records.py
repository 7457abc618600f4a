"""Turns our own records into maps for a snapshot, and back again by their type annotations."""

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from types import NoneType, UnionType
from typing import Any, ClassVar, Union, get_args, get_origin, get_type_hints

Reader = Callable[[Any], Any]
# The key under which a variant says which it is.
TAG = "$"


class Variant:
    """One of several records that a field may hold. `kind` tells it from the others."""

    __slots__ = ()
    kind: ClassVar[str]


@cache
def field_names(cls: type[Any]) -> tuple[str, ...]:
    return tuple(field.name for field in dataclasses.fields(cls))


def as_map(record: object) -> dict[str, object]:
    """For msgpack's `default`. Raises TypeError for anything that is not one of our records."""
    cls: Any = type(record)
    if not cls.__module__.startswith("garrison."):
        raise TypeError(f"{cls.__name__} is not plain data")
    fields = {name: getattr(record, name) for name in field_names(cls)}
    if isinstance(record, Variant):
        fields[TAG] = record.kind
    return fields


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
        return tuple
    if origin in (list, Sequence) and (item := _reader(parts[0])):
        return lambda values: [item(value) for value in values]
    if origin is dict and (entry := _reader(parts[1])):
        return lambda values: {key: entry(value) for key, value in values.items()}
    if dataclasses.is_dataclass(hint) and isinstance(hint, type):
        return lambda fields: read_record(hint, fields)
    return getattr(hint, "_make", None)  # a named tuple


def _one_of(choices: list[Any]) -> Reader | None:
    if len(choices) == 1:
        return _reader(choices[0])
    kinds = {cls.kind: cls for cls in choices if isinstance(cls, type) and issubclass(cls, Variant)}
    return (lambda fields: read_record(kinds[fields[TAG]], fields)) if kinds else None
