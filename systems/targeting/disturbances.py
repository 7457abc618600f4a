"""Which disturbance an NPC follows up, out of those that its selects listen to."""

from collections.abc import Sequence

import esper

from ...components.perception import BodyClaim, Disturbance
from ...components.registry import OURS
from ...config.schema.alertness import ALERTS, LEVELS
from ...native import SLOT_BITS, Wake, enumeration, separation
from ..core import Actor, Game, Is, event
from ..map import inside
from ..perception import Alerting
from ..perception.alertness import FIGHT_BITS, HIGH
from ..perception.stimuli import glance
from ..planner import Planning
from . import shipped_selects  # noqa: F401 (it declares them)
from .selects import SELECTS, Select

DISTURBED = event(
    "disturbed",
    "An NPC has taken up something to look at or look into.",
    cause="What it was: see `stimuli` under the target selects.",
    at="Where, as [x, y].",
    target="Whom it is about, if the NPC can tell, or nil.",
)
FOLLOWING = sum(select.conditions for select in SELECTS.values())
RANKS = {name: rank for rank, name in enumerate(SELECTS)}
# Under these, a new sign of the enemy moves the search rather than waiting for it to end.
SEARCHES = ("combat_threat", "alertness_source", "disturbance")
ONLY_LOOKED_AT = ("distraction", "ally_disturbed")
# The noises of a friend that it goes to.
FIGHT_SOUNDS = ("melee", "gunfire")
URGENCY = enumeration("STIMULUS")
# In seconds: how long a disturbance lasts that no step takes up, and how long one holds off
# a less pressing one.
UNATTENDED, HOLDS_OFF = 15.0, 15.0
# A sign of the enemy itself is never put off.
AT_FIRST_HAND = ("glimpse", "smell")
# In metres: a sign that has moved less than this is the same sign.
SAME_PLACE = 1.0


def _rank(select: str, disturbance: Disturbance) -> int:
    """A trail keeps, so it gives way to anything else."""
    return len(RANKS) if disturbance.cause == "trail" else RANKS[select.removeprefix(OURS)]


class Disturbances:
    def __init__(
        self, game: Game, selects: list[dict[str, Select]], alerting: Alerting, planning: Planning
    ) -> None:
        self.game, self._selects = game, selects
        self._alerting = alerting
        trees = planning.trees
        self._heeded = [trees[archetype.tree].needed for archetype in game.archetypes.values()]

    def _listener(self, npc: Actor, lead: Disturbance) -> Select | None:
        level = LEVELS[self.game.tables.alertness[npc.slot]]
        if self._alerting.levels[level].dismisses and lead.cause != "lost":
            return None
        for select in self._selects[npc.archetype.index].values():
            if (
                lead.cause in select.stimuli
                and lead.chain <= select.chain_limit
                and level in select.valid_in
            ):
                return select if select.conditions & self._heeded[npc.archetype.index] else None
        return None

    def would_take(self, npc: Actor, lead: Disturbance) -> bool:
        """Whether it would go there now, with nothing more pressing to do."""
        select, current = self._listener(npc, lead), npc.alertness.disturbance
        if (
            select is None
            or npc.has(Is.ROUSED | Is.HAS_ERRAND | Is.PRESENTING)
            or npc.planner.suspended
        ):
            return False
        free = current is None or _rank(npc.tracker.select or "", current) > _rank(
            select.name, lead
        )
        return free and self._pursues(npc, select, lead)

    def offer(self, npc: Actor, lead: Disturbance) -> None:
        """Call `review` afterwards."""
        game, tracker, tables = self.game, npc.tracker, self.game.tables
        if tables.conditions[npc.slot] & FIGHT_BITS == Is.HAS_TARGET:
            return
        if lead.chain:
            tables.latest_news_at[npc.slot] = max(tables.latest_news_at[npc.slot], lead.origin)
        select, current = self._listener(npc, lead), npc.alertness.disturbance
        if select is None:
            if lead.cause == "body":
                game.core.perception.mark_startled(npc.handle, lead.who)
        elif (
            current
            and tracker.select in SEARCHES
            and select.name in SEARCHES
            and RANKS[select.name] >= RANKS[tracker.select]
        ):
            self._redirect(npc, select, current, lead)
        elif not (current and tracker.select == select.name):
            pending = tracker.pending = tracker.pending or {}
            earlier = pending.get(select.name)
            lead.due = earlier.due if earlier else game.tick + self._delay(npc, select, lead)
            lead.expires = max(lead.due, game.tick) + game.ticks(select.keeps)
            pending[select.name] = lead

    def _delay(self, npc: Actor, select: Select, lead: Disturbance) -> int:
        spans = (
            []
            if lead.cause == "lost"
            else [select.delay, select.chain_delay][: 1 + bool(lead.chain)]
        )
        return sum(ticks_between(npc, span) for span in spans)

    def _redirect(
        self, npc: Actor, select: Select, current: Disturbance, lead: Disturbance
    ) -> None:
        game, pursued = self.game, self._pursues(npc, select, lead)
        if not pursued and lead.cause not in ONLY_LOOKED_AT and not npc.has(Is.GLIMPSED):
            glance(npc, lead.at)
        if npc.tracker.select != "disturbance":
            if not pursued:
                return
            lead.cause, lead.ordered = current.cause, current.ordered
            lead.who = current.who or lead.who
        elif npc.has(Is.DISTURBED):
            less_pressing = lead.cause not in AT_FIRST_HAND and URGENCY.get(
                lead.cause, 0
            ) < URGENCY.get(current.cause, 0)
            if not pursued or (
                less_pressing and game.tick < current.origin + game.ticks(HOLDS_OFF)
            ):
                return
        elif pursued:
            npc.set_condition(Is.DISTURBED & self._heeded[npc.archetype.index], True)
        lead.expires = max(current.expires, game.tick + game.ticks(UNATTENDED))
        if lead.cause == current.cause and separation(lead.at, current.at) < SAME_PLACE:
            lead.at = current.at
        else:
            npc.signal(Wake.DISTURBED)
        npc.alertness.disturbance = lead
        self._give_away(npc, lead, pursued)

    def within_bounds(self, npc: Actor, select: Select, at: Sequence[float]) -> bool:
        name = npc.origin.pursuit_area if npc.origin and select.respects_area else None
        return name is None or inside(self.game.places.areas[name], at)

    def _pursues(self, npc: Actor, select: Select, lead: Disturbance) -> bool:
        """Whether it would go there, and not only look."""
        game, spec = self.game, npc.archetype.spec
        if lead.cause in ONLY_LOOKED_AT or not self.within_bounds(npc, select, lead.at):
            return False
        if lead.ordered:
            return True
        if separation(npc.position, lead.at) > spec.pursuit.range:
            return False
        maker = game.actors.get(lead.who)
        if (
            maker
            and lead.cause not in (*FIGHT_SOUNDS, "body")
            and game.sides.relation(npc, maker) != "hostile"
        ):
            return False
        return select.name != "disturbance" or game.tables.alert[npc.slot] >= ALERTS.index(
            spec.alertness.investigate
        )

    def pursues(self, npc: Actor) -> bool:
        """The same for what it is following up."""
        lead = npc.alertness.disturbance
        return lead is not None and self._pursues(
            npc, self._selects[npc.archetype.index][npc.tracker.select or ""], lead
        )

    def _give_away(self, npc: Actor, lead: Disturbance, pursued: bool) -> None:
        """Allies who see it can tell that it is on to something."""
        tables = self.game.tables
        tables.news_at[npc.slot] = lead.origin if pursued else 0
        if pursued:
            tables.latest_news_at[npc.slot] = max(tables.latest_news_at[npc.slot], lead.origin)

    def _is_claimed(self, npc: Actor, body: int) -> bool:
        game, corpse = self.game, self.game.actors.get(body)
        if corpse is None or game.tables.examined[corpse.slot]:
            return True
        claim = corpse.get(BodyClaim)
        finder = game.actors.get(claim.finder) if claim else None
        theirs = finder.alertness.disturbance if finder and finder.has(Is.FOUND_BODY) else None
        if theirs and theirs.who == body and finder is not npc:
            return True
        esper.add_component(corpse.entity, BodyClaim(npc.handle))
        return False

    def _follow(self, npc: Actor, select: Select, lead: Disturbance) -> None:
        game, heeded = self.game, self._heeded[npc.archetype.index]
        self.drop(npc)
        conditions, pursued = (
            select.conditions,
            select.name in SEARCHES and self._pursues(npc, select, lead),
        )
        if select.name == "disturbance" and not pursued:
            conditions = Is.GLIMPSED
        elif select.name == "dead_body":
            examines = (
                heeded & Is.FOUND_BODY
                and self._pursues(npc, select, lead)
                and not self._is_claimed(npc, lead.who)
            )
            conditions = Is.FOUND_BODY if examines else Is.PASSING_BODY
            if not examines:
                game.core.perception.mark_startled(npc.handle, lead.who)
        elif select.name == "alertness_source":
            self._alerting.raise_to(npc, HIGH)
            if lead.who:
                game.core.perception.tell(
                    npc.handle, lead.who, lead.at[0], lead.at[1], enumeration("AWARENESS")["strong"]
                )
        if not conditions & heeded:
            return
        lead.expires = game.tick + game.ticks(UNATTENDED)
        npc.alertness.disturbance, npc.tracker.select = lead, select.name
        npc.set_condition(conditions & heeded, True)
        npc.signal(Wake.DISTURBED)
        if lead.cause == "straggler":
            return  # nothing that an observer would call a disturbance
        if npc.alertness.lingering != "surprised":
            self._alerting.hold_level(npc, None)
        self._give_away(npc, lead, pursued)
        at = [round(along, 3) for along in lead.at]
        npc.emit(DISTURBED, cause=lead.cause, at=at, target=lead.who >> SLOT_BITS or None)

    def drop(self, npc: Actor) -> None:
        if npc.alertness.disturbance is not None:
            npc.alertness.disturbance = npc.tracker.select = None
            npc.set_condition(FOLLOWING, False)
            self.game.tables.news_at[npc.slot] = 0

    def drop_all(self, npc: Actor, about: int = 0) -> None:
        """All that it has in hand or waiting; or only what is about one actor."""
        tracker, current = npc.tracker, npc.alertness.disturbance
        if current and about in (0, current.who):
            self.drop(npc)
        if tracker.pending:
            kept = {
                name: lead for name, lead in tracker.pending.items() if about and lead.who != about
            }
            tracker.pending = kept or None

    def review(self, npc: Actor) -> None:
        """Takes up the first that is due and outranks what it is following."""
        tracker, now, selects = npc.tracker, self.game.tick, self._selects[npc.archetype.index]
        pending = {
            name: lead for name, lead in (tracker.pending or {}).items() if now < lead.expires
        }
        for name in sorted(pending, key=lambda name: _rank(name, pending[name])):
            lead, current = pending[name], npc.alertness.disturbance
            if now < lead.due:
                self._alerting.review_by(npc, lead.due)
            elif current is None or _rank(name, lead) < _rank(tracker.select or "", current):
                self._follow(npc, selects[name], pending.pop(name))
        tracker.pending = pending or None
        if npc.alertness.disturbance:
            self._alerting.review_by(npc, npc.alertness.disturbance.expires)


def ticks_between(npc: Actor, span: Sequence[float]) -> int:
    """A random time in a span of seconds. It draws nothing for one that is empty."""
    least, most = span
    if not most:
        return 0
    return npc.game.ticks(least + (most - least) * npc.game.core.actors.random(npc.handle))
