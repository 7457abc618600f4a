"""Says how the population stands, and why something is not spawning. Asking changes nothing."""

from collections.abc import Iterable
from typing import Any

from ...native import heading_of
from ..stage import Stage
from . import holds, pits
from .channels import hour
from .contests import Contests
from .spawners import Spawners


def _refused(reason: tuple[str, str] | None) -> dict[str, str | None]:
    return {"refusal": reason and reason[0], "reason": reason and reason[1]}


def spawners(stage: Stage, rows: Iterable[int]) -> list[dict[str, Any]]:
    own = Spawners.current()
    return [
        {
            "name": own.names[row],
            "at": [round(along, 3) for along in own.place(row)],
            "filled": stage.tables.filled[row],
            "max": own.spec(row).max,
        }
        | _refused(own.refusal(row))
        for row in rows
    ]


def _cameras(stage: Stage) -> list[dict[str, Any]]:
    tables = stage.tables
    (xs, ys) = tables.vectors("cameras.at")
    facing = tables.vectors("cameras.facing")
    ranges = tables.floats("cameras.range")
    cosines = tables.floats("cameras.cosine")
    return [
        {
            "name": tables.text("cameras.name", row),
            "at": [xs[row], ys[row]],
            "heading": round(heading_of(facing[0][row], facing[1][row]), 2),
            "angle": round(2 * heading_of(cosines[row], max(1 - cosines[row] ** 2, 0) ** 0.5), 2),
            "range": ranges[row],
        }
        for row in range(tables.used("cameras"))
        if ranges[row]
    ]


def population(stage: Stage) -> dict[str, Any]:
    census, scenario, contests = stage.census, stage.scenario, Contests.current()
    return {
        "enabled": census.enabled,
        "budget": stage.budget.model_dump() | {"name": census.budget},
        "ambient": census.living,
        "requested": census.requested,
        "corpses": len(stage.agenda.corpses),
        "hour": round(hour(stage), 3),
        "difficulty": list(census.difficulty),
        "variables": dict(census.variables),
        "view": {"range": scenario.population.view_range, "angle": scenario.population.view_angle},
        "cameras": _cameras(stage),
        "sets": {
            name: {
                "at": list(stage.locate(spec.at)),
                "frequency": holds.frequency(stage, spec.scenario),
            }
            | _refused(holds.refusal(stage, name))
            for name, spec in scenario.sets.items()
        },
        "sim_events": {
            name: {
                "at": list(contests.centre(name)),
                "pit": contest.pit,
                "chance": round(contests.chance(name), 6),
                "fought_for": None
                if contest.fought_since is None
                else (stage.tick - contest.fought_since) / stage.rate,
            }
            for name, contest in census.contests.items()
        },
        "pits": {
            name: {
                "at": list(stage.locate(pit.at)),
                "radius": pit.radius,
                "wins": list(census.completions.get(name, [0] * len(pit.tiers))),
                "locked": [
                    pits.locked_because(stage, name, tier) for tier in range(len(pit.tiers))
                ],
            }
            for name, pit in scenario.pits.items()
        },
    }
