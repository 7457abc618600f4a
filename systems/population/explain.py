"""Describes the population, and why something is not spawning. It changes nothing."""

from collections.abc import Iterable
from typing import Any

from ...components.lifecycle import Corpses
from ...native import as_list, heading_of
from ..core import Game
from .pits import Pits
from .set_rules import SetRules
from .sim_events import SimEvents
from .spawners import Spawners


def _refusal_fields(reason: tuple[str, str] | None) -> dict[str, str | None]:
    return {"refusal": reason and reason[0], "reason": reason and reason[1]}


def describe_spawners(spawners: Spawners, rows: Iterable[int]) -> list[dict[str, Any]]:
    game = spawners.game
    return [
        {
            "name": spawners.names[row],
            "at": as_list(spawners.place(row), 3),
            "filled": game.tables.filled[row],
            "max": spawners.spec(row).max,
        }
        | _refusal_fields(spawners.refusal(row))
        for row in rows
    ]


def _cameras(game: Game) -> list[dict[str, Any]]:
    tables = game.tables
    (xs, ys), zs = tables.vectors("cameras.at"), tables.floats("cameras.z")
    facing = tables.vectors("cameras.facing")
    ranges = tables.floats("cameras.range")
    cosines = tables.floats("cameras.cosine")
    return [
        {
            "name": tables.text("cameras.name", row),
            "at": as_list(game.places.from_row(xs, ys, zs, row)),
            "heading": round(heading_of(facing[0][row], facing[1][row]), 2),
            "angle": round(2 * heading_of(cosines[row], max(1 - cosines[row] ** 2, 0) ** 0.5), 2),
            "range": ranges[row],
        }
        for row in range(tables.used("cameras"))
        if ranges[row]
    ]


def describe_population(
    rules: SetRules, events: SimEvents, pits: Pits, spawners: Spawners
) -> dict[str, Any]:
    game = events.game
    census, scenario = game.census, game.scenario
    return {
        "enabled": census.enabled,
        "budget": game.budget.model_dump() | {"name": census.budget},
        "ambient": census.living,
        "requested": census.requested,
        "room": max(spawners.room(urgent=False), 0),
        "corpses": len(game.singleton(Corpses).oldest_first),
        "hour": round(game.hour, 3),
        "difficulty": list(census.difficulty),
        "variables": dict(game.environment.variables),
        "view": {"range": scenario.population.view_range, "angle": scenario.population.view_angle},
        "cameras": _cameras(game),
        "sets": {
            name: {
                "at": as_list(game.places.locate(spec.at)),
                "frequency": rules.frequency(spec.scenario),
            }
            | _refusal_fields(rules.refusal(name))
            for name, spec in scenario.sets.items()
        },
        "sim_events": {
            name: {
                "at": as_list(events.centre(name)),
                "pit": run.pit,
                "chance": round(events.chance(name), 6),
                "fought_for": None
                if run.fought_since is None
                else (game.tick - run.fought_since) / game.rate,
            }
            for name, run in events.runs.items()
        },
        "pits": {
            name: {
                "at": as_list(game.places.locate(pit.at)),
                "radius": pit.radius,
                "wins": list(events.history.completions.get(name, [0] * len(pit.tiers))),
                "locked": [pits.locked_because(name, tier) for tier in range(len(pit.tiers))],
            }
            for name, pit in scenario.pits.items()
        },
    }
