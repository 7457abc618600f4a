"""Turns what C has noticed for an NPC into a disturbance."""

from collections.abc import Sequence

from ...components import Disturbance
from ...native import enumeration
from ..stage import Actor, Is, Stage

STIMULI = list(enumeration("STIMULUS"))
# How long it turns its head to a noise that it will not stop for.
GLANCE = 1.2


def glance(npc: Actor, at: Sequence[float]) -> None:
    stage = npc.stage
    stage.core.orders.aim(
        npc.handle, enumeration("AIM")["point"], at[0], at[1], stage.ticks(GLANCE), True
    )


class Noticing:
    def __init__(self, stage: Stage) -> None:
        self.stage = stage
        tables = stage.tables
        self._stimulus, self._who = tables.whole("heeds.stimulus"), tables.whole("heeds.who")
        self._x, self._y = tables.number("heeds.x"), tables.number("heeds.y")

    def interpret(self, npc: Actor) -> Disturbance | None:
        stage, slot = self.stage, npc.slot
        cause, who = STIMULI[self._stimulus[slot]], self._who[slot]
        left, top = stage.scenario.map.origin
        at = left + self._x[slot], top + self._y[slot]
        if cause == "ally_noise":
            if npc.alertness.disturbance is None and not npc.planner.suspended:
                glance(npc, at)
            return None
        if not cause.startswith("ally_"):
            return Disturbance(cause, at, who, stage.tick)
        ally = stage.holder_of(who)
        return None if ally is None else self._from_ally(cause, ally)

    def _from_ally(self, cause: str, ally: Actor) -> Disturbance | None:
        """An ally gives away what it is after, and where it believes that to be."""
        stage, tables, slot = self.stage, self.stage.tables, ally.slot
        if cause == "ally_damaged":
            fact = stage.core.minds.fact(ally.handle, tables.hurt_by[slot])
            at, who = (fact.at, fact.who) if fact else (ally.position, 0)
            return Disturbance(cause, at, who, stage.tick, chain=1)
        if ally.has(Is.HAS_TARGET) and not ally.has(Is.TARGET_LOST):
            at = tables.quarry_x[slot], tables.quarry_y[slot]
            return Disturbance(cause, at, tables.target[slot], stage.tick, chain=1)
        theirs = ally.alertness.disturbance or ally.alertness.to_report
        if theirs is None:
            return None
        return Disturbance(cause, theirs.at, theirs.who, tables.news_at[slot], theirs.chain + 1)
