"""The C library's constants and enumerations, by name."""

from bisect import bisect_left
from functools import cache
from typing import Final

from ._core import lib

NEVER: Final = 0xFFFFFFFF
# The height of a cell that has no floor.
NO_FLOOR: Final = float(lib.NO_FLOOR)
SLOT_BITS: Final[int] = lib.SLOT_BITS
SLOT_MASK: Final = (1 << SLOT_BITS) - 1
_NAMES: Final = sorted(dir(lib))


@cache
def enumeration(prefix: str) -> dict[str, int]:
    """The members of a C enumeration in order: "GAIT" gives {"creep": 0, "walk": 1, ...}."""
    start = prefix + "_"
    members = {
        name.removeprefix(start).lower(): getattr(lib, name)
        for name in _NAMES[bisect_left(_NAMES, start) : bisect_left(_NAMES, start + "~")]
        if name not in (start + "KINDS", start + "STATES")
    }
    return dict(sorted(members.items(), key=lambda member: member[1]))


class Wake:
    """Why a step is woken. These are plain bits: test them with `&` and join them with `|`."""

    TIME: Final[int] = lib.WAKE_TIME
    """The seconds of the step's `Wait` have passed."""
    CONDITIONS: Final[int] = lib.WAKE_CONDITIONS
    """A condition that the NPC's tree names has changed."""
    ARRIVED: Final[int] = lib.WAKE_ARRIVED
    """The NPC has got to where it was told to go."""
    STUCK: Final[int] = lib.WAKE_STUCK
    """The NPC has no way to its goal, or stays blocked."""
    IN_REACH: Final[int] = lib.WAKE_IN_REACH
    """After `engage`: the target is within reach, and the weapon is ready."""
    NO_LINE: Final[int] = lib.WAKE_NO_LINE
    """After `engage`: the weapon is ready, but there is no clear line to the target."""
    TRAIL_ENDS: Final[int] = lib.WAKE_TRAIL_ENDS
    """The NPC has got to the last known position of a target that it cannot see."""
    SIGHTED: Final[int] = lib.WAKE_SIGHTED
    """The NPC has just caught sight of its target."""
    TARGET: Final[int] = lib.WAKE_TARGET
    """The NPC's target has changed."""
    HURT: Final[int] = lib.WAKE_HURT
    """The NPC has taken damage."""
    DISPLACED: Final[int] = lib.WAKE_DISPLACED
    """The NPC has been moved by something else, or has fallen behind its band."""
    ORDERS: Final[int] = lib.WAKE_ORDERS
    """The NPC's orders or its job have changed."""
    DISTURBED: Final[int] = lib.WAKE_DISTURBED
    """The NPC has a new disturbance, or news of the one that it has."""
    TACTICS: Final[int] = lib.WAKE_TACTICS
    """The NPC's weapon has changed or run out, or the range calls for another behaviour."""
    RISING: Final[int] = lib.WAKE_RISING
    """The NPC has begun to get up after a knockdown."""
    STRIKE: Final[int] = lib.WAKE_STRIKE
    """Like `IN_REACH`, but the blow is made for the step, which sleeps on. The step is still woken
    if the NPC holds a turn, is within its weapon's `least_range`, or has another reason to wake."""
    ANSWERED: Final[int] = lib.WAKE_ANSWERED
    """The position query that the NPC has had to wait for has been answered."""


class Cell:
    """The flags of a map's cell."""

    SOLID: Final[int] = lib.CELL_SOLID
    VOID: Final[int] = lib.CELL_VOID
    HIDING: Final[int] = lib.CELL_HIDING


class Limit:
    """What the tables have room for."""

    SIDES: Final[int] = lib.MAX_SIDES
    WORDS: Final[int] = lib.MAX_WORDS
    ENDLESS_CLIPS: Final[int] = lib.ENDLESS_CLIPS
    UNHASTENED: Final[int] = lib.UNHASTENED
    FACTS: Final[int] = lib.FACTS_PER_ACTOR
    GRUDGES: Final[int] = lib.GRUDGES_PER_ACTOR
    GATES: Final[int] = 64 * lib.GATE_WORDS
    CANDIDATES: Final[int] = lib.MAX_CANDIDATES
    CANDIDATE_SETS: Final[int] = lib.MAX_CANDIDATE_SETS
    POSITION_TESTS: Final[int] = lib.MAX_POSITION_TESTS
    QUERY_RADIUS: Final[int] = lib.MAX_QUERY_RADIUS
    NAME_BYTES: Final[int] = lib.NAME_BYTES
