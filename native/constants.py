"""The C library's constants and enumerations, by name."""

from functools import cache
from typing import Final

from ._core import lib

NEVER: Final = 0xFFFFFFFF
SLOT_BITS: Final[int] = lib.SLOT_BITS
SLOT_MASK: Final = (1 << SLOT_BITS) - 1


@cache
def enumeration(prefix: str) -> dict[str, int]:
    """The members of a C enumeration in order: "GAIT" gives {"creep": 0, "walk": 1, ...}."""
    start = prefix + "_"
    members = {
        name.removeprefix(start).lower(): getattr(lib, name)
        for name in dir(lib)
        if name.startswith(start) and name not in (start + "KINDS", start + "STATES")
    }
    return dict(sorted(members.items(), key=lambda member: member[1]))


class Wake:
    """Why a step is woken. These are plain bits: test them with `&` and join them with `|`."""

    TIME: Final[int] = lib.WAKE_TIME
    CONDITIONS: Final[int] = lib.WAKE_CONDITIONS
    ARRIVED: Final[int] = lib.WAKE_ARRIVED
    STUCK: Final[int] = lib.WAKE_STUCK
    IN_REACH: Final[int] = lib.WAKE_IN_REACH
    NO_LINE: Final[int] = lib.WAKE_NO_LINE
    TRAIL_ENDS: Final[int] = lib.WAKE_TRAIL_ENDS
    SIGHTED: Final[int] = lib.WAKE_SIGHTED
    TARGET: Final[int] = lib.WAKE_TARGET
    HURT: Final[int] = lib.WAKE_HURT
    DISPLACED: Final[int] = lib.WAKE_DISPLACED
    ORDERS: Final[int] = lib.WAKE_ORDERS
    DISTURBED: Final[int] = lib.WAKE_DISTURBED
    TACTICS: Final[int] = lib.WAKE_TACTICS
    RISING: Final[int] = lib.WAKE_RISING
    # As IN_REACH, for a step that would only strike. That is done for it, and it sleeps on, unless
    # it holds a turn, is within its weapon's least range, or has another reason to wake.
    STRIKE: Final[int] = lib.WAKE_STRIKE


class Cell:
    """The flags of a map's cell."""

    SOLID: Final[int] = lib.CELL_SOLID
    HIDING: Final[int] = lib.CELL_HIDING


class Limit:
    """What the tables have room for."""

    SIDES: Final[int] = lib.MAX_SIDES
    WORDS: Final[int] = lib.MAX_WORDS
    ENDLESS_CLIPS: Final[int] = lib.ENDLESS_CLIPS
    UNHASTENED: Final[int] = lib.UNHASTENED
    FACTS: Final[int] = lib.FACTS_PER_ACTOR
    NAME_BYTES: Final[int] = lib.NAME_BYTES
