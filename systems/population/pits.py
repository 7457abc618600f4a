"""What a pit adds to a sim event: spectators, a timer, tiers and hazards."""

import math
from typing import Any

from ...components import Request, SimEventRun
from ...config.schema.sim_events import Hazard, Pit
from ...native import Point, unit_vector
from ..core import Actor, Game, event
from ..core.commands import run_command
from ..inventory import Inventories
from ..lifecycle import Deaths
from ..lifecycle.ambient import set_removal
from ..lifecycle.deaths import change_side
from .channels import unmet
from .spawn_manager import SpawnManager

HAZARD = event("hazard", "One has been loosed in a pit.", pit="Its name.", hazard="Which.")
EVERY = 0.25  # seconds between two calls of `run`
# In metres beyond the ring.
STANDS = 2.5
# For each quarter of a second; and for each loosing.
ARROWS, OIL_PATCHES, BEASTS = 12, 10, 3


def locked_because(game: Game, name: str, tier: int) -> str | None:
    if tier and not game.census.completions.get(name, [0] * tier)[tier - 1]:
        return f"tier {tier} has yet to be won"
    variable = unmet(game, game.scenario.pits[name].tiers[tier].when)
    return variable and f"the variable {variable} has another value"


def _pit(game: Game, contest: SimEventRun) -> Pit:
    return game.scenario.pits[contest.pit or ""]


def _point(game: Game, pit: Pit, degrees: float, away: float) -> Point:
    (x, y), way = game.places.locate(pit.at), unit_vector(degrees)
    return x + way[0] * away, y + way[1] * away


def _anywhere(game: Game, pit: Pit) -> Point:
    return _point(game, pit, 360 * game.draw("pits"), pit.radius * math.sqrt(game.draw("pits")))


def call_spectators(game: Game, number: int, contest: SimEventRun) -> None:
    """Those who are left from the last fight keep their places."""
    pit, manager = _pit(game, contest), SpawnManager.current()
    crowd = pit.spectators
    for seat in range(crowd.count if crowd else 0):
        at = _point(game, pit, 360 * seat / (crowd.count if crowd else 1), pit.radius + STANDS)
        seated = [
            npc
            for npc in map(game.actors.at, game.core.actors.near(*at, 1))
            if npc.job.source and npc.job.source[0] == "sim_event"
        ]
        if seated:
            set_removal(seated[0], None)
            contest.extras.append(seated[0].handle)
        elif crowd and game.places.is_open(at) and manager.room > 0:
            manager.request(
                Request(("sim_event", number, None), at, 1, crowd.type, crowd.channel, crowd.side)
            )


def run(game: Game, number: int, contest: SimEventRun, champions: list[Actor]) -> None:
    pit, seconds = _pit(game, contest), (game.tick - (contest.fought_since or 0)) / game.rate
    # At each count of the timer that leaves fewer than `frenzy_below` seconds.
    first = max(int((pit.seconds - pit.frenzy_below) // pit.frenzy_every), 0)
    stacks = max(int(seconds // pit.frenzy_every) - first, 0)
    if stacks != contest.frenzy:
        contest.frenzy = stacks
        for champion in champions:
            Inventories.current().set_frenzy(champion, stacks * pit.frenzy)
    planned = sorted(pit.tiers[contest.tier].hazards, key=lambda timed: timed.time)
    while contest.hazards_done < len(planned) and planned[contest.hazards_done].time <= seconds:
        contest.hazards_done += 1
        loose(game, number, contest, planned[contest.hazards_done - 1].hazard)
    contest.hazards = {hazard: end for hazard, end in contest.hazards.items() if game.tick < end}
    if "oil" not in contest.hazards:
        _put_out(game, contest)
    for _ in range(ARROWS if "arrows" in contest.hazards else 0):
        game.core.combat.shoot_from_sky(*_anywhere(game, pit), game.weapon_table.named[pit.arrows])
    if "gas" in contest.hazards:
        for slot in game.core.actors.near(*game.places.locate(pit.at), pit.radius):
            game.core.combat.damage(game.actors.at(slot).handle, 0, pit.gas_damage * EVERY, 0, True)
        Deaths.current().process_deaths()


def loose(game: Game, number: int, contest: SimEventRun, hazard: Hazard) -> None:
    pit = _pit(game, contest)
    game.events.emit(HAZARD, game.places.locate(pit.at), {"pit": contest.pit, "hazard": hazard})
    if hazard == "riot":
        sides = [*contest.sides, pit.third_side]
        for npc in filter(None, map(game.actors.get, contest.extras)):
            if npc.alive and npc.side not in sides:
                change_side(npc, sides[int(game.draw("pits") * len(sides))], stays_ambient=True)
    elif hazard == "beasts":
        at = _point(game, pit, 270, pit.radius * 0.8)
        at = at if game.places.is_open(at) else game.places.locate(pit.at)
        SpawnManager.current().request(
            Request(
                ("sim_event", number, None),
                at,
                BEASTS,
                pit.beasts,
                side=pit.third_side,
                forced=True,
            )
        )
    else:
        contest.hazards[hazard] = game.tick + game.ticks(pit.hazard_seconds)
    if hazard == "oil":
        _spill(game, contest, pit)


def _paint(game: Game, column: int, row: int, glyph: str) -> None:
    x, y = game.scenario.map.centre_of(column, row)
    run_command(game, {"do": "set_cells", "rect": [x, y, x + 1e-3, y + 1e-3], "glyph": glyph})


def _spill(game: Game, contest: SimEventRun, pit: Pit) -> None:
    ground, terrains = game.scenario.map, game.core.map.terrains()
    glyphs, burning = list(ground.legend), {(column, row) for column, row, _ in contest.burning}
    for _ in range(OIL_PATCHES):
        left, top = ground.cell_of(_anywhere(game, pit))
        for column, row in ((left, top), (left + 1, top), (left, top + 1), (left + 1, top + 1)):
            if (column, row) not in burning and game.places.is_open(ground.centre_of(column, row)):
                code = terrains[row * game.size[0] + column]
                if not ground.legend[glyphs[code]].door:
                    burning.add((column, row))
                    contest.burning.append((column, row, code))
                    _paint(game, column, row, pit.oil)


def _put_out(game: Game, contest: SimEventRun) -> None:
    for column, row, code in contest.burning:
        _paint(game, column, row, list(game.scenario.map.legend)[code])
    contest.burning = []


def close(
    game: Game, contest: SimEventRun, champions: list[Actor], won: bool
) -> list[dict[str, Any]]:
    """Returns the rewards that are due."""
    pit = _pit(game, contest)
    _put_out(game, contest)
    for champion in champions:
        Inventories.current().set_frenzy(champion, 0)
    wins = game.census.completions.setdefault(contest.pit or "", [0] * len(pit.tiers))
    wins[contest.tier] += won
    return pit.tiers[contest.tier].rewards if won and wins[contest.tier] == 1 else []
