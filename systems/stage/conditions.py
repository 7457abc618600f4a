"""The condition bits that gate a tree's entries."""

from typing import Final, NamedTuple

from ...native import enumeration


class Condition(NamedTuple):
    bit: int
    # The reasons for a refusal: when it is needed and missing, and when it is forbidden.
    lacking: str
    holding: str


CONDITIONS: dict[str, Condition] = {}


def _declare(name: str, lacking: str, holding: str) -> int:
    native = enumeration("IS")
    taken = {*native.values(), *(condition.bit for condition in CONDITIONS.values())}
    bit = native.get(name) or max(taken) << 1
    CONDITIONS[name] = Condition(bit, lacking, holding)
    return bit


class Is:
    """Plain bits: join them with `|`. A data file names them in lower case."""

    HAS_TARGET: Final = _declare("has_target", "has no target", "has a target")
    AFRAID: Final = _declare("afraid", "is not afraid", "is badly hurt, and may retreat")
    OBSTRUCTED: Final = _declare(
        "obstructed", "stands on safe ground", "stands where it is blocked or harmed"
    )
    SCRIPTED_TARGET: Final = _declare(
        "scripted_target", "has no order to attack", "has an order to attack"
    )
    PROVOKED: Final = _declare(
        "provoked", "was not struck by surprise", "was struck by surprise by its target"
    )
    ROUSED: Final = _declare("roused", "is calm", "is on combat alert")
    ANIMATING: Final = _declare("animating", "has no action to play", "has an action to play")
    PRESENTING: Final = _declare("presenting", "is in no scripted scene", "is in a scripted scene")
    HAS_ERRAND: Final = _declare("has_errand", "has no order to move", "has an order to move")
    HAS_ROUTE: Final = _declare("has_route", "has no route", "has a route")
    HAS_PATROL: Final = _declare("has_patrol", "has no area to patrol", "has an area to patrol")
    IN_BAND: Final = _declare("in_band", "follows no leader", "follows a leader")
    STEERED: Final = _declare("steered", "is not being steered", "is being steered")


def bits_of(names: list[str]) -> int:
    return sum(CONDITIONS[name].bit for name in set(names))


def shut_because(bits: int, needs: int, forbids: int) -> str | None:
    for condition in CONDITIONS.values():
        if needs & ~bits & condition.bit:
            return condition.lacking
        if forbids & bits & condition.bit:
            return condition.holding
    return None
