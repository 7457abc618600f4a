"""What made an NPC act. It is kept as numbers, and put into words only when `why` is asked."""

import struct
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..native import Spot, as_list
from .declaring import component

MAX_FORMER_NAMES = 1024
# A packed cause has its tick, `actor` and `about`, then any point, and last its key after a colon.
_NUMBERS = {size: struct.Struct(f"<III{size}f") for size in (0, 2, 3)}
_WITHOUT_POINT = _NUMBERS[0]
ID_MASK = 0xFFFFFFFF


class Cause(NamedTuple):
    """An actor is named by its id, and nobody by 0."""

    # One of the keys in `systems/planner/cause_words.py`.
    key: str
    # When it happened. None stands for the tick of the transition.
    tick: int | None = None
    # The actor that caused it, and the actor that it is about.
    actor: int = 0
    about: int = 0
    at: Sequence[float] | None = None
    # A name for the text, such as an area's.
    detail: str | None = None


# A `Cause`, which may be packed; or the words for a condition, which all NPCs share.
StoredCause = Sequence[Any] | bytes | str | None


def pack_cause(key: bytes, tick: int, actor: int, about: int) -> bytes:
    """A packed cause takes a third of the memory. The key begins with its colon."""
    return _WITHOUT_POINT.pack(tick, actor & ID_MASK, about & ID_MASK) + key


def packed(cause: Cause, now: int) -> Cause | bytes:
    """A cause with a `detail` is rare, or shared between NPCs, and so stays as it is."""
    key, tick, actor, about, at, detail = cause
    if detail is not None:
        return cause
    point = () if at is None else as_list(at)
    numbers = now if tick is None else tick, actor & ID_MASK, about & ID_MASK, *point
    return _NUMBERS[len(point)].pack(*numbers) + b":" + key.encode()


def unpacked(stored: Sequence[Any] | bytes | str) -> Cause:
    if isinstance(stored, str):
        return Cause("condition", detail=stored)
    if not isinstance(stored, bytes):
        return Cause(*stored)
    numbers, _, key = stored.rpartition(b":")
    tick, actor, about, *point = _NUMBERS[(len(numbers) - _WITHOUT_POINT.size) // 4].unpack(numbers)
    at = Spot(*point) if len(point) == 3 else point or None
    return Cause(key.decode(), tick, actor, about, at)


@component("former_names")
@dataclass(slots=True)
class FormerNames:
    """By id: the names of the named actors that left the world last. Causes may still name them."""

    by_id: dict[int, str] = field(default_factory=dict)

    def add(self, id_: int, name: str) -> None:
        self.by_id[id_] = name
        if len(self.by_id) > MAX_FORMER_NAMES:
            del self.by_id[next(iter(self.by_id))]
