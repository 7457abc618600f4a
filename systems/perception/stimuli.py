"""Turns what C has noticed for an NPC into a disturbance."""

from collections.abc import Sequence

from ...components.causes import Cause
from ...components.perception import Disturbance
from ...config.schema.alertness import ALERTS, Alert
from ...native import SLOT_BITS, Spot, distance_between, enumeration
from ..core import Actor, Game, Is

STIMULI = list(enumeration("STIMULUS"))
# How long an NPC turns its head toward a noise that it does not stop for.
GLANCE_SECONDS = 1.2
# The stimuli that repeat for as long as an enemy stays where it is.
LASTING_CAUSES = ("glimpse", "smell", "trail")
ALERT_OF_CAUSE: dict[str, Alert] = {
    "smell": "medium",
    "danger": "medium",
    "melee": "medium",
    "shot": "medium",
    "fall": "medium",
    "gunfire": "high",
    "killing": "high",
    "ally_damaged": "high",
}


def alert_of(cause: str) -> int:
    return ALERTS.index(ALERT_OF_CAUSE.get(cause, "low"))


def glance(npc: Actor, at: Sequence[float]) -> None:
    game = npc.game
    game.core.movement.aim(
        npc.handle, enumeration("AIM")["point"], at[0], at[1], game.ticks(GLANCE_SECONDS), True
    )


def _would_investigate(npc: Actor, cause: str, at: Sequence[float]) -> bool:
    game, spec = npc.game, npc.archetype.spec
    area = npc.origin.pursuit_area if npc.origin else None
    alert = max(game.tables.alert[npc.slot], alert_of(cause))
    return (
        alert >= ALERTS.index(spec.alertness.investigate)
        and distance_between(npc.position, at) <= spec.pursuit.range
        and (area is None or game.places.inside(game.places.areas[area], at))
    )


class Stimuli:
    """Reads the most urgent stimulus that C has recorded for an NPC."""

    def __init__(self, game: Game) -> None:
        self.game = game
        tables = game.tables
        self._stimulus = tables.ints("attentions.stimulus")
        self._who = tables.ints("attentions.who")
        self._x, self._y = tables.floats("attentions.x"), tables.floats("attentions.y")
        self._z = tables.floats("attentions.z")

    def interpret(self, npc: Actor) -> Disturbance | None:
        game, slot = self.game, npc.slot
        cause, who = STIMULI[self._stimulus[slot]], self._who[slot]
        left, top = game.scenario.map.origin
        at = left + self._x[slot], top + self._y[slot]
        if game.has_floors:
            at = Spot(*at, self._z[slot])
        if cause == "ally_noise":
            if npc.alertness.disturbance is None and not npc.planner.suspended:
                glance(npc, at)
            return None
        if cause in LASTING_CAUSES and self._is_already_checked(npc, cause, who, at):
            self._stimulus[slot] = 0  # or it would hide every less urgent stimulus
            return None
        if cause == "fall":
            source = Cause(cause, game.tick, who >> SLOT_BITS, who >> SLOT_BITS, at)
            return Disturbance("body", at, who, game.tick, source=source)
        if not cause.startswith("ally_"):
            return Disturbance(cause, at, who, game.tick)
        ally = game.actors.get(who)
        if ally is None or (noticed := self._from_ally(cause, ally)) is None:
            return None
        noticed.source = Cause(cause, game.tick, ally.id, noticed.who >> SLOT_BITS, noticed.at)
        return noticed

    def alert_for(self, npc: Actor, noticed: Disturbance) -> int:
        """A body that is heard to fall is more alarming than one that is come upon."""
        return alert_of(
            STIMULI[self._stimulus[npc.slot]] if noticed.cause == "body" else noticed.cause
        )

    def _is_already_checked(self, npc: Actor, cause: str, who: int, at: Sequence[float]) -> bool:
        """An enemy gets only one look if it is out of reach, or still where the NPC will not go."""
        game, current = self.game, npc.alertness.disturbance
        fact = game.core.perception.fact(npc.handle, who)
        if fact is None or not (fact.out_of_reach or (current and current.who == who)):
            return False
        futile = not npc.can_reach(at) or not (
            any(fact.drift) or _would_investigate(npc, cause, at)
        )
        game.core.perception.mark_out_of_reach(npc.handle, who, futile)
        return futile and fact.out_of_reach

    def _from_ally(self, cause: str, ally: Actor) -> Disturbance | None:
        """The NPC learns what the ally is after, and where the ally believes that to be."""
        game, tables, slot = self.game, self.game.tables, ally.slot
        if cause == "ally_damaged":
            fact = game.core.perception.fact(ally.handle, tables.hurt_by[slot])
            at, who = (fact.at, fact.who) if fact else (ally.position, 0)
            return Disturbance(cause, at, who, game.tick, chain=1)
        if ally.has(Is.HAS_TARGET) and not ally.has(Is.TARGET_LOST):
            return Disturbance(cause, ally.target_at, tables.target[slot], game.tick, chain=1)
        theirs = ally.alertness.disturbance or (ally.job.report.news if ally.job.report else None)
        if theirs is None:
            return None
        return Disturbance(cause, theirs.at, theirs.who, tables.news_at[slot], theirs.chain + 1)
