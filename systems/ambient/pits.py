"""What a pit adds to a sim event: spectators, a timer, tiers and hazards."""

import math
from typing import Any

from ...components import Contest, Request
from ...config.contests import Hazard, Pit
from ...native import Point, unit_vector
from ..kits import Kits
from ..population import Deaths
from ..population.census import set_removal
from ..population.deaths import change_side
from ..stage import Actor, Stage, event
from ..stage.commands import carry_out
from .channels import unmet
from .manager import SpawnManager

HAZARD = event("hazard", "One has been loosed in a pit.", pit="Its name.", hazard="Which.")
EVERY = 0.25  # seconds between two calls of `run`
# In metres beyond the ring.
STANDS = 2.5
# For each quarter of a second; and for each loosing.
ARROWS, OIL_PATCHES, BEASTS = 12, 10, 3


def locked_because(stage: Stage, name: str, tier: int) -> str | None:
    if tier and not stage.census.completions.get(name, [0] * tier)[tier - 1]:
        return f"tier {tier} has yet to be won"
    variable = unmet(stage, stage.scenario.pits[name].tiers[tier].when)
    return variable and f"the variable {variable} has another value"


def _pit(stage: Stage, contest: Contest) -> Pit:
    return stage.scenario.pits[contest.pit or ""]


def _point(stage: Stage, pit: Pit, degrees: float, away: float) -> Point:
    (x, y), way = stage.locate(pit.at), unit_vector(degrees)
    return x + way[0] * away, y + way[1] * away


def _anywhere(stage: Stage, pit: Pit) -> Point:
    return _point(stage, pit, 360 * stage.draw("pits"), pit.radius * math.sqrt(stage.draw("pits")))


def call_spectators(stage: Stage, number: int, contest: Contest) -> None:
    """Those who are left from the last fight keep their places."""
    pit, manager = _pit(stage, contest), SpawnManager.current()
    crowd = pit.spectators
    for seat in range(crowd.count if crowd else 0):
        at = _point(stage, pit, 360 * seat / (crowd.count if crowd else 1), pit.radius + STANDS)
        seated = [
            npc
            for npc in map(stage.at, stage.core.actors.near(*at, 1))
            if npc.job.source and npc.job.source[0] == "sim_event"
        ]
        if seated:
            set_removal(seated[0], None)
            contest.extras.append(seated[0].handle)
        elif crowd and stage.is_open(at) and manager.room > 0:
            manager.request(
                Request(("sim_event", number, None), at, 1, crowd.type, crowd.channel, crowd.side)
            )


def run(stage: Stage, number: int, contest: Contest, champions: list[Actor]) -> None:
    pit, seconds = _pit(stage, contest), (stage.tick - (contest.fought_since or 0)) / stage.rate
    # At each count of the timer that leaves fewer than `frenzy_below` seconds.
    first = max(int((pit.seconds - pit.frenzy_below) // pit.frenzy_every), 0)
    stacks = max(int(seconds // pit.frenzy_every) - first, 0)
    if stacks != contest.frenzy:
        contest.frenzy = stacks
        for champion in champions:
            Kits.current().set_frenzy(champion, stacks * pit.frenzy)
    planned = sorted(pit.tiers[contest.tier].hazards, key=lambda timed: timed.time)
    while contest.hazards_done < len(planned) and planned[contest.hazards_done].time <= seconds:
        contest.hazards_done += 1
        loose(stage, number, contest, planned[contest.hazards_done - 1].hazard)
    contest.hazards = {hazard: end for hazard, end in contest.hazards.items() if stage.tick < end}
    if "oil" not in contest.hazards:
        _put_out(stage, contest)
    for _ in range(ARROWS if "arrows" in contest.hazards else 0):
        stage.core.combat.shoot_from_sky(*_anywhere(stage, pit), stage.armoury.named[pit.arrows])
    if "gas" in contest.hazards:
        for slot in stage.core.actors.near(*stage.locate(pit.at), pit.radius):
            stage.core.combat.damage(stage.at(slot).handle, 0, pit.gas_damage * EVERY, 0, True)
        Deaths.current().lay_down()


def loose(stage: Stage, number: int, contest: Contest, hazard: Hazard) -> None:
    pit = _pit(stage, contest)
    stage.events.emit(HAZARD, stage.locate(pit.at), {"pit": contest.pit, "hazard": hazard})
    if hazard == "riot":
        sides = [*contest.sides, pit.third_side]
        for npc in filter(None, map(stage.holder_of, contest.extras)):
            if npc.alive and npc.side not in sides:
                change_side(npc, sides[int(stage.draw("pits") * len(sides))], stays_ambient=True)
    elif hazard == "beasts":
        at = _point(stage, pit, 270, pit.radius * 0.8)
        at = at if stage.is_open(at) else stage.locate(pit.at)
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
        contest.hazards[hazard] = stage.tick + stage.ticks(pit.hazard_seconds)
    if hazard == "oil":
        _spill(stage, contest, pit)


def _paint(stage: Stage, column: int, row: int, glyph: str) -> None:
    x, y = stage.scenario.map.centre_of(column, row)
    carry_out(stage, {"do": "set_cells", "rect": [x, y, x + 1e-3, y + 1e-3], "glyph": glyph})


def _spill(stage: Stage, contest: Contest, pit: Pit) -> None:
    ground, terrains = stage.scenario.map, stage.core.map.terrains()
    glyphs, burning = list(ground.legend), {(column, row) for column, row, _ in contest.burning}
    for _ in range(OIL_PATCHES):
        left, top = ground.cell_of(_anywhere(stage, pit))
        for column, row in ((left, top), (left + 1, top), (left, top + 1), (left + 1, top + 1)):
            if (column, row) not in burning and stage.is_open(ground.centre_of(column, row)):
                code = terrains[row * stage.size[0] + column]
                if not ground.legend[glyphs[code]].door:
                    burning.add((column, row))
                    contest.burning.append((column, row, code))
                    _paint(stage, column, row, pit.oil)


def _put_out(stage: Stage, contest: Contest) -> None:
    for column, row, code in contest.burning:
        _paint(stage, column, row, list(stage.scenario.map.legend)[code])
    contest.burning = []


def close(
    stage: Stage, contest: Contest, champions: list[Actor], won: bool
) -> list[dict[str, Any]]:
    """Returns the rewards that are due."""
    pit = _pit(stage, contest)
    _put_out(stage, contest)
    for champion in champions:
        Kits.current().set_frenzy(champion, 0)
    wins = stage.census.completions.setdefault(contest.pit or "", [0] * len(pit.tiers))
    wins[contest.tier] += won
    return pit.tiers[contest.tier].rewards if won and wins[contest.tier] == 1 else []
