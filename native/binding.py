"""Binds the C library's functions to one world, as the typed methods of a handle."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from operator import attrgetter
from typing import Any, ClassVar, NamedTuple, TypeVar

from ._core import ffi, lib
from .geometry import Point, Spot

Method = TypeVar("Method", bound=Callable[..., object])


def new_struct(name: str, fields: Mapping[str, object]) -> Any:
    return ffi.new(f"{name} *", dict(fields))


def flat_points(points: Sequence[Sequence[float]]) -> object:
    return ffi.new("f64[]", [along for point in points for along in point])


def view(pointer: Any, size: int, code: Any) -> Any:
    return memoryview(ffi.buffer(pointer, size)).cast(code)


class Binding:
    """Owns one C world, which lives as long as this and the calls bound to it do."""

    def __init__(self, pointer: Any, capacity: int, has_floors: bool) -> None:
        self.has_floors = has_floors
        self.pointer = ffi.gc(pointer, lib.gar_world_free)
        self._slots = view(lib.gar_listed_slots(pointer), 4 * capacity, "I")
        self._reasons = view(lib.gar_listed_reasons(pointer), 4 * capacity, "I")

    def bind(self, c_name: str, result: Any) -> Callable[..., object]:
        """The C function with this world as its first argument, and its result as that type."""
        function = partial(getattr(lib, c_name), self.pointer)
        slots, reasons = self._slots, self._reasons

        def list_slots(*arguments: object) -> list[int]:
            listed: list[int] = slots[: function(*arguments)].tolist()
            return listed

        def list_reasons(*arguments: object) -> list[tuple[int, int]]:
            count = function(*arguments)
            return list(zip(slots[:count], reasons[:count], strict=True)) if count else []

        def find_point(*arguments: object) -> Point | None:
            point = function(*arguments)
            return (point.x, point.y) if point.found else None

        def find_spot(*arguments: object) -> Point | None:
            point = function(*arguments)
            return Spot(point.x, point.y, point.z) if point.found else None

        if result == list[int]:
            return list_slots
        if result == list[tuple[int, int]]:
            return list_reasons
        if result == Point | None:
            return find_spot if self.has_floors else find_point
        if hasattr(result, "_fields"):
            members = attrgetter(*result._fields)
            return lambda *arguments: tuple.__new__(result, members(function(*arguments)))
        return function


class Declaration(NamedTuple):
    c_name: str
    method: Callable[..., object]


def c_function(c_name: str) -> Callable[[Method], Method]:
    """Declares a method of a `Handle` whose body is the C function of this name.

    The method has the parameters that follow `World *w` in C, by the same names. They end with
    `/`, because C takes no keywords. The return annotation says what is made of C's result:

    - `list[int]`: C returns how many slots it listed with `list_actor`.
    - `list[tuple[int, int]]`: the same, each slot with its reason.
    - `Point | None`: C returns an `OptionalPoint`. On a level with floors, it becomes a `Spot`.
    - A `NamedTuple`: C returns a struct with the same members.
    - Anything else is returned as it is, and no Python frame lies between the caller and C.
    """

    def declare(method: Method) -> Any:
        return Declaration(c_name, method)

    return declare


class Handle:
    """The calls of one subject, bound to one world."""

    declarations: ClassVar[dict[str, Declaration]]

    def __init_subclass__(cls) -> None:
        cls.declarations = {
            name: member for name, member in vars(cls).items() if isinstance(member, Declaration)
        }
        # CPython looks an instance's attribute up more slowly if its class has one of that name.
        for name in cls.declarations:
            delattr(cls, name)

    def __init__(self, binding: Binding) -> None:
        self._world = binding.pointer
        for name, (c_name, method) in self.declarations.items():
            setattr(self, name, binding.bind(c_name, method.__annotations__["return"]))
