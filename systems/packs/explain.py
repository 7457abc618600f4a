"""Says what packs are doing. Asking changes nothing."""

from typing import Any

from ...components.packs import Pack, Square
from ...native import SLOT_BITS
from ..stage import Actor
from .packs import Packs
from .quarters import NAMES


def describe(pack: Pack) -> dict[str, Any]:
    dungeon = Packs.current().dungeon
    stage = dungeon.stage

    def centre(square: Square | None) -> list[float] | None:
        return [round(along, 3) for along in dungeon.squares.centre(square)] if square else None

    def left(due: int, held: int) -> int | None:
        return (held if pack.frozen else due and due - stage.tick) or None

    return {
        "name": pack.name,
        "side": dungeon.body(pack.members[0]).side,
        "square": list(pack.square),
        "at": centre(pack.square),
        "width": dungeon.squares.side,
        "heading": 90 * pack.facing,
        "behaviour": pack.behaviour,
        "reason": pack.reason,
        "party": None if pack.behaviour == "wander" else centre(pack.party),
        "frozen": pack.frozen,
        "next_event": left(pack.due, pack.held),
        "creatures": [
            {
                "actor": member.handle >> SLOT_BITS,
                "quarters": [name for bit, name in enumerate(NAMES) if member.quarters >> bit & 1],
                "next_event": left(member.due, member.held),
            }
            for member in pack.members
        ],
    }


def pack_of(npc: Actor) -> dict[str, Any] | None:
    place = Packs.current().dungeon.places.get(npc.handle)
    return describe(place[0]) if place else None
