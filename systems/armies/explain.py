"""Why a group is doing what it is, and how each battle stands."""

from typing import Any

from .battles import Battles
from .group import Group
from .nodes import BattleNodes

TIMERS = ("lock", "retreat", "stalk", "lane", "replan", "decision")


def why_group(group: Group) -> dict[str, Any]:
    game, unit, foe = group.game, group.unit, group.other(group.foe)
    leader = "player" if group.controlled else "melee_manager" if unit.in_melee else "tactic"
    return {
        "group": group.number,
        "name": group.name,
        "led_by": "nobody"
        if group.routing
        else leader
        if group.controlled or group.tactic
        else "itself",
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


def battles(own: Battles, nodes: BattleNodes) -> dict[str, Any]:
    game = own.game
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
                "alliances": [
                    {
                        "sides": list(
                            dict.fromkeys(own.table.armies[at].side for at in one.alliance.armies)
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
                                group.number for group in one.led if group.unit.objective == name
                            ]
                            for name in one.alliance.objectives
                        },
                    }
                    for one in own.situations(battle)
                ],
            }
            for battle in own.battles.values()
        ],
    }
