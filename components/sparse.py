"""Records that take no room for their seldom-set fields until one of those is set."""

import dataclasses
from collections.abc import Callable
from operator import attrgetter
from typing import Any, TypeVar, get_type_hints

C = TypeVar("C", bound=type[Any])
# By sparse class: the `_rest` that its records share while it has only defaults. Never written.
BLANK_RESTS: dict[type[Any], Any] = {}


def sparse(*usual: str) -> Callable[[C], C]:
    """Goes above a plain `@dataclass`, and gives slots only to its `usual` fields.

    The others are properties of the same names, kept in a second record, `_rest`. They are slower
    to read, and each needs a default that cannot be changed.
    """

    def rebuild(cls: Any) -> Any:
        fields, hints = dataclasses.fields(cls), get_type_hints(cls)
        rare = [(one.name, hints[one.name], one.default) for one in fields if one.name not in usual]
        rest: Any = dataclasses.make_dataclass(f"{cls.__name__}Rest", rare, slots=True)
        rest.__module__ = cls.__module__
        blank = rest()
        dropped = {"__dict__", "__weakref__", *usual}
        members = {name: member for name, member in vars(cls).items() if name not in dropped}
        members |= {name: _in_rest(name, blank) for name, _, _ in rare}
        members |= {"__slots__": (*usual, "_rest"), "__init__": _initialiser(cls, usual, blank)}
        made = type(cls.__name__, cls.__bases__, members)
        BLANK_RESTS[made] = blank
        return made

    return rebuild


def _in_rest(name: str, blank: Any) -> property:
    default = getattr(blank, name)

    def write(record: Any, value: object) -> None:
        if record._rest is blank:
            if value is default:
                return
            record._rest = type(blank)()
        setattr(record._rest, name, value)

    return property(attrgetter(f"_rest.{name}"), write)


def _initialiser(cls: Any, usual: tuple[str, ...], blank: Any) -> Any:
    """Compiles `__init__`, as dataclasses does, so that it calls none of the properties."""
    names = [one.name for one in dataclasses.fields(cls)]
    rare = [name for name in names if name not in usual]
    lines = [
        f"def __init__(self, {', '.join(names)}):",
        *(f"self.{name} = {name}" for name in usual),
        f"given = {', '.join(rare)},",
        "self._rest = blank if given == defaults else type(blank)(*given)",
    ]
    scope = {"blank": blank, "defaults": tuple(getattr(blank, name) for name in rare)}
    exec("\n    ".join(lines), scope)
    scope["__init__"].__defaults__ = cls.__init__.__defaults__
    return scope["__init__"]
