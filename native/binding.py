"""What every handle needs: the world's pointer, its calls, and the lists that passes leave."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from ._core import ffi, lib
from .geometry import Point


def new_struct(name: str, fields: Mapping[str, object]) -> Any:
    return ffi.new(f"{name} *", dict(fields))


def flat_points(points: Sequence[Sequence[float]]) -> object:
    return ffi.new("f64[]", [along for point in points for along in point])


def view(pointer: Any, size: int, code: Any) -> Any:
    return memoryview(ffi.buffer(pointer, size)).cast(code)


class Binding:
    """Owns one C world, which lives as long as this and the calls bound to it do."""

    def __init__(self, pointer: Any, capacity: int) -> None:
        self.pointer = ffi.gc(pointer, lib.gar_world_free)
        self._slots = view(lib.gar_listed_slots(pointer), 4 * capacity, "I")
        self._reasons = view(lib.gar_listed_reasons(pointer), 4 * capacity, "I")
        self.answer: memoryview[float] = view(lib.gar_answer(pointer), 8 * 8, "d")

    def call(self, name: str) -> Any:
        """The C function with this world as its first argument; no Python frame lies between."""
        return partial(getattr(lib, f"gar_{name}"), self.pointer)

    def listing(self, name: str) -> Callable[..., list[int]]:
        """The same for a function that lists slots."""
        function, slots = self.call(name), self._slots
        return lambda *arguments: slots[: function(*arguments)].tolist()

    def listing_with_reasons(self, name: str) -> Callable[[], list[tuple[int, int]]]:
        function, slots, reasons = self.call(name), self._slots, self._reasons

        def listed() -> list[tuple[int, int]]:
            count = function()
            return list(zip(slots[:count], reasons[:count], strict=True)) if count else []

        return listed

    def pointing(self, name: str) -> Callable[..., Point | None]:
        """The same for a function whose answer is a point."""
        function, answer = self.call(name), self.answer
        return lambda *arguments: (answer[0], answer[1]) if function(*arguments) else None
