"""Describes each city and its siege, for the query `sieges`."""

from dataclasses import asdict
from typing import Any

from .entries import CAPACITY, assigned_to, queue_for
from .site import Site
from .works import SiegeWorks


def _siege(site: Site) -> dict[str, Any]:
    siege, game = site.siege, site.game
    groups = [
        group for group in site.works.table.by_number.values() if group.army.battle == siege.battle
    ]
    attackers = [group for group in groups if group.army.role == "attacker"]
    by_id = {entry.id: entry for entry in siege.entries}
    now = game.tick if siege.ended_at is None else siege.ended_at
    return {
        "city": siege.city,
        "battle": siege.battle,
        "sides": dict(siege.sides),
        "perimeter": [list(corner) for corner in siege.perimeter],
        "victory": list(siege.victory),
        "hold_radius": site.settings.hold_radius,
        "held": round(siege.held / site.settings.hold, 3),
        "seconds_left": round(
            max(site.settings.time_limit - (now - siege.began_at) / game.rate, 0), 1
        )
        if siege.battle
        else None,
        "lanes": [
            asdict(lane) | {"at": list(lane.at), "focus": list(lane.focus)} for lane in siege.lanes
        ],
        "nodes": [list(node) for node in siege.nodes],
        "edges": [
            [one, other] for one, near in enumerate(siege.edges) for other in near if one < other
        ],
        "influence": {
            name: [round(value, 3) for value in values] for name, values in siege.influence.items()
        },
        "entries": [
            {
                "id": entry.id,
                "entry": entry.kind,
                "state": "open" if entry.open else "started",
                "at": list(site.pieces[entry.piece].at),
                "thing": site.pieces[entry.piece].id,
                "maker": entry.maker or None,
                "progress": entry.progress,
                "due_in": round(max(entry.due_at - game.tick, 0) / game.rate, 1),
                "groups": [group.number for group in queue_for(site, entry, attackers)],
                "capacity": CAPACITY[entry.kind],
            }
            for entry in siege.entries
        ],
        "closed_entries": [
            {"id": entry.id, "entry": entry.kind, "at": list(entry.at), "thing": entry.thing}
            for entry in siege.closed_entries
        ],
        "assaults": [
            {
                "id": assault.id,
                "tactic": assault.tactic,
                "state": assault.state,
                "lane": assault.lane,
                "groups": [group.number for group in assigned_to(by_id[assault.entry], attackers)],
                "leader": next(
                    (group.number for group in attackers if group.handle == assault.sent), None
                ),
            }
            for assault in siege.assaults
        ],
    }


def sieges(works: SiegeWorks) -> list[dict[str, Any]]:
    return [_siege(site) for site in works.sites.values()]
