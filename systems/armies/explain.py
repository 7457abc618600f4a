"""Why a group is doing what it is, and how each battle stands."""

from typing import Any

from .battles import Battles
from .group import Group
from .nodes import BattleNodes

TIMERS = ("lock", "retreat", "stalk", "lane", "replan", "decision")


def _led_by(group: Group) -> str:
    if group.routing:
        return "nobody"
    if group.controlled:
        return "player"
    if not group.tactic or group.unit.answer:
        return "itself"
    return "melee_manager" if group.unit.in_melee else "tactic"


def why_group(group: Group) -> dict[str, Any]:
    """The answer to the query `why` for a group."""
    game = group.game
    unit = group.unit
    foe = group.resolve(group.foe)
    return {
        "group": group.number,
        "name": group.name,
        "led_by": _led_by(group),
        "objective": unit.objective,
        "tactic": group.tactic or None,
        "state": {key: value for key, value in unit.state.items() if key != "sent"},
        "bids": {tactic: round(bid, 3) for tactic, bid in unit.bids.items()},
        "order": group.order,
        "reason": unit.reason,
        "target": foe and foe.number,
        "outcomes": [
            {"group": number, "outcome": score} for number, score in unit.outcomes.items()
        ],
        "usage": sorted(group.troops.usage),
        "spawn_row": group.spawn_row,
        "timers": {name: game.tables.ints(f"groups.{name}_timer")[group.number] for name in TIMERS},
        "members": [figure.id for figure in group.members()],
    }


def describe_battles(battles: Battles, nodes: BattleNodes) -> dict[str, Any]:
    """The answer to the query `battles`."""
    game = battles.game
    by_army: dict[int, list[int]] = {}
    for group in battles.table.by_number.values():
        by_army.setdefault(group.owner, []).append(group.number)
    return {
        "nodes": {
            node.name: nodes.claims.owners.get(node.name)
            for node in game.places.tagged.get("battle", ())
        },
        "battles": [
            {
                "name": battle.name,
                "over": battle.over,
                "winner": battle.winner,
                "reason": battle.reason,
                "ended_at": battle.ended_at,
                "alliances": [
                    {
                        "sides": list(
                            dict.fromkeys(
                                battles.table.armies[at].side for at in one.alliance.armies
                            )
                        ),
                        "groups": sorted(
                            number for at in one.alliance.armies for number in by_army.get(at, ())
                        ),
                        "stance": "routed"
                        if one.alliance.broken
                        else "attack"
                        if one.alliance.attacks
                        else "defend",
                        "strength": round(one.strength, 1),
                        "mustered": round(one.alliance.mustered, 1),
                        "objectives": {
                            name: [
                                group.number
                                for group in one.commanded
                                if group.unit.objective == name
                            ]
                            for name in one.alliance.objectives
                        },
                    }
                    for one in battles.situations(battle)
                ],
            }
            for battle in battles.battles.values()
        ],
    }
