"""Describes what packs are doing. It changes nothing."""

from collections.abc import Callable
from typing import Any

from ...components.dungeon import Pack, Square
from ...native import SLOT_BITS, as_list
from ..core import Actor
from .dungeon import Dungeon
from .quarters import QUARTER_NAMES


def capture_description(dungeon: Dungeon, pack: Pack) -> Callable[[], dict[str, Any]]:
    """Copies the pack's state now, which is quick. The returned function formats it later."""
    now = dungeon.game.tick
    side = dungeon.actor_of(pack.members[0]).side
    name = pack.name
    square = pack.square
    facing = pack.facing
    party = pack.party
    behaviour = pack.behaviour
    reason = pack.reason
    frozen = pack.frozen
    timer = pack.due, pack.held
    members = [(one.handle, one.quarters, one.due, one.held) for one in pack.members]

    def centre(square: Square | None) -> list[float] | None:
        return as_list(dungeon.squares.centre(square), 3) if square else None

    def left(due: int, held: int) -> int | None:
        return (held if frozen else due and due - now) or None

    return lambda: {
        "name": name,
        "side": side,
        "square": list(square[:2]),
        "at": centre(square),
        "width": dungeon.squares.side,
        "heading": 90 * facing,
        "behaviour": behaviour,
        "reason": reason,
        "party": None if behaviour == "wander" else centre(party),
        "frozen": frozen,
        "next_event": left(*timer),
        "creatures": [
            {
                "actor": handle >> SLOT_BITS,
                "quarters": [name for bit, name in enumerate(QUARTER_NAMES) if quarters >> bit & 1],
                "next_event": left(due, held),
            }
            for handle, quarters, due, held in members
        ],
    }


def pack_of(dungeon: Dungeon, npc: Actor) -> dict[str, Any] | None:
    """The description of the NPC's pack, or None."""
    place = dungeon.places.get(npc.handle)
    return capture_description(dungeon, place[0])() if place else None
