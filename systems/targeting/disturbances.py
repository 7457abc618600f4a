"""Chooses which disturbance an NPC acts on, out of those that its selects listen for."""

from collections.abc import Sequence

import esper

from ...components.perception import BodyClaim, Disturbance
from ...components.registry import OURS
from ...config.schema.alertness import ALERTS, LEVELS
from ...native import SLOT_BITS, Point, Wake, as_list, distance_between, enumeration, xyz
from ...native.perception import LEARNT
from ..core import Actor, Game, Is, event
from ..perception import Alerting
from ..perception.alertness import FIGHT_BITS, HIGH
from ..perception.stimuli import glance
from ..planner import Planning
from . import shipped_selects  # noqa: F401 (it declares them)
from .decoys import DECOY_CAUSES, see_through
from .selects import SELECTS, Select

_CAUSES = [cause for one in SELECTS.values() for cause in one.stimuli if cause != "straggler"]
DISTURBED = event(
    "disturbed",
    "An NPC has begun to look at or investigate something.",
    cause=(str, f"What disturbed the NPC: {', '.join(f'`{cause}`' for cause in _CAUSES)}."),
    at=(Point, "Where the disturbance is, as [x, y] or [x, y, z] in metres."),
    target=(int | None, "The actor that the disturbance is about, or nil if the NPC cannot tell."),
)
DISTURBANCE_CONDITIONS = sum(select.conditions for select in SELECTS.values())
RANKS = {name: rank for rank, name in enumerate(SELECTS)}
# Under these, a new sign of the enemy moves the search rather than waiting for it to end.
SEARCH_SELECTS = ("combat_threat", "alertness_source", "disturbance")
ONLY_LOOKED_AT = ("distraction", "ally_disturbed")
# An NPC investigates these sounds even if their maker is no enemy.
FIGHT_SOUNDS = ("melee", "gunfire")
URGENCY = enumeration("STIMULUS") | {"thrower": enumeration("STIMULUS")["danger"]}
# How long a disturbance lasts if no step acts on it.
EXPIRY_SECONDS = 15.0
# For how long a disturbance cannot be replaced by a less urgent one.
PRIORITY_SECONDS = 15.0
# These come from the enemy itself, so they never count as less urgent.
DIRECT_CAUSES = ("glimpse", "smell")
# In metres: a disturbance that has moved less than this keeps its place.
SAME_PLACE_DISTANCE = 1.0


def _rank(select: str, disturbance: Disturbance) -> int:
    """A lower rank wins. A scent trail can be followed later, so it ranks last."""
    return len(RANKS) if disturbance.cause == "trail" else RANKS[select.removeprefix(OURS)]


class Disturbances:
    """An NPC has at most one current disturbance, and one pending for each select."""

    def __init__(
        self, game: Game, selects: list[dict[str, Select]], alerting: Alerting, planning: Planning
    ) -> None:
        self.game = game
        self._selects = selects
        self._alerting = alerting
        trees = planning.trees
        # By type: the conditions that some entry of its tree needs.
        self._tree_needs = [trees[archetype.tree].needed for archetype in game.archetypes.values()]

    def _select_for(self, npc: Actor, disturbance: Disturbance) -> Select | None:
        """The NPC's first select that accepts the disturbance, if its tree can act on it."""
        level = LEVELS[self.game.tables.alertness[npc.slot]]
        dismisses = self._alerting.levels[level].dismisses or npc.band.buddy
        if dismisses and disturbance.cause != "lost":
            return None
        for select in self._selects[npc.archetype.index].values():
            if (
                disturbance.cause in select.stimuli
                and disturbance.chain <= select.chain_limit
                and level in select.valid_in
            ):
                return select if select.conditions & self._tree_needs[npc.archetype.index] else None
        return None

    def would_take(self, npc: Actor, disturbance: Disturbance) -> bool:
        """Whether the NPC would go to the disturbance now, having nothing more urgent to do."""
        select = self._select_for(npc, disturbance)
        current = npc.alertness.disturbance
        if (
            select is None
            or npc.has(Is.ROUSED | Is.HAS_ERRAND | Is.PRESENTING)
            or not npc.conscious
            or npc.planner.suspended
        ):
            return False
        free = current is None or _rank(npc.tracker.select or "", current) > _rank(
            select.name, disturbance
        )
        return free and self._pursues(npc, select, disturbance)

    def offer(self, npc: Actor, disturbance: Disturbance) -> None:
        """Queues the disturbance, or moves the current search to it. Call `review` afterwards."""
        game, tracker, tables = self.game, npc.tracker, self.game.tables
        if (
            tables.conditions[npc.slot] & FIGHT_BITS == Is.HAS_TARGET
            or tables.unconscious[npc.slot]
        ):
            return
        if disturbance.chain:
            tables.latest_news_at[npc.slot] = max(
                tables.latest_news_at[npc.slot], disturbance.origin
            )
        if disturbance.cause == "body":
            self._alerting.count_body(npc, disturbance.who)
        select = self._select_for(npc, disturbance)
        if select and disturbance.cause in DECOY_CAUSES:
            if (believed := see_through(self._alerting, npc, disturbance)) is None:
                return
            disturbance, select = believed, self._select_for(npc, believed)
        current = npc.alertness.disturbance
        if select is None:
            if disturbance.cause == "body":
                game.core.perception.mark_startled(npc.handle, disturbance.who)
        elif (
            current
            and tracker.select in SEARCH_SELECTS
            and select.name in SEARCH_SELECTS
            and RANKS[select.name] >= RANKS[tracker.select]
        ):
            self._redirect(npc, select, current, disturbance)
        elif not (current and tracker.select == select.name):
            pending = tracker.pending = tracker.pending or {}
            earlier = pending.get(select.name)
            disturbance.due = (
                earlier.due if earlier else game.tick + self._delay(npc, select, disturbance)
            )
            disturbance.expires = max(disturbance.due, game.tick) + game.ticks(select.keeps)
            pending[select.name] = disturbance

    def _delay(self, npc: Actor, select: Select, disturbance: Disturbance) -> int:
        spans = (
            []
            if disturbance.cause == "lost"
            else [select.delay, select.chain_delay][: 1 + bool(disturbance.chain)]
        )
        return sum(random_ticks(npc, span) for span in spans)

    def _redirect(
        self, npc: Actor, select: Select, current: Disturbance, disturbance: Disturbance
    ) -> None:
        """Moves a search that is under way to a new sign of the enemy, if that is worth it."""
        game = self.game
        pursued = self._pursues(npc, select, disturbance)
        if not pursued and disturbance.cause not in ONLY_LOOKED_AT and not npc.has(Is.GLIMPSED):
            glance(npc, disturbance.at)
        if npc.tracker.select != "disturbance":
            if not pursued:
                return
            disturbance.cause, disturbance.ordered = current.cause, current.ordered
            disturbance.who = current.who or disturbance.who
            disturbance.source = current.provenance()
        elif npc.has(Is.DISTURBED):
            urgency = URGENCY.get(disturbance.cause, 0)
            current_urgency = URGENCY.get(current.cause, 0)
            less_urgent = disturbance.cause not in DIRECT_CAUSES and urgency < current_urgency
            if not pursued or (
                less_urgent and game.tick < current.origin + game.ticks(PRIORITY_SECONDS)
            ):
                return
        elif pursued:
            npc.set_condition(Is.DISTURBED & self._tree_needs[npc.archetype.index], True)
        disturbance.expires = max(current.expires, game.tick + game.ticks(EXPIRY_SECONDS))
        if (
            disturbance.cause == current.cause
            and distance_between(disturbance.at, current.at) < SAME_PLACE_DISTANCE
        ):
            disturbance.at = current.at
        else:
            npc.signal(Wake.DISTURBED)
        npc.alertness.disturbance = disturbance
        self._share_with_allies(npc, disturbance, pursued)

    def within_bounds(self, npc: Actor, select: Select, at: Sequence[float]) -> bool:
        name = npc.origin.pursuit_area if npc.origin and select.respects_area else None
        return name is None or self.game.places.inside(self.game.places.areas[name], at)

    def _pursues(self, npc: Actor, select: Select, disturbance: Disturbance) -> bool:
        """Whether the NPC would go to the disturbance, and not only look at it."""
        game, spec = self.game, npc.archetype.spec
        if disturbance.cause in ONLY_LOOKED_AT or not self.within_bounds(
            npc, select, disturbance.at
        ):
            return False
        if disturbance.ordered:
            return True
        if distance_between(npc.position, disturbance.at) > spec.pursuit.range:
            return False
        maker = game.actors.get(disturbance.who)
        if (
            maker
            and disturbance.cause not in (*FIGHT_SOUNDS, "body")
            and game.sides.relation(npc, maker) != "hostile"
        ):
            return False
        return select.name != "disturbance" or game.tables.alert[npc.slot] >= ALERTS.index(
            spec.alertness.investigate
        )

    def pursues(self, npc: Actor) -> bool:
        """Whether the NPC would go to its current disturbance, and not only look at it."""
        disturbance = npc.alertness.disturbance
        return disturbance is not None and self._pursues(
            npc, self._selects[npc.archetype.index][npc.tracker.select or ""], disturbance
        )

    def _share_with_allies(self, npc: Actor, disturbance: Disturbance, pursued: bool) -> None:
        """Lets allies that see the NPC notice that it is investigating something."""
        tables = self.game.tables
        tables.news_at[npc.slot] = disturbance.origin if pursued else 0
        if pursued:
            tables.latest_news_at[npc.slot] = max(
                tables.latest_news_at[npc.slot], disturbance.origin
            )

    def _is_claimed(self, npc: Actor, body: int) -> bool:
        """Whether the body is gone, examined, or another NPC's. If not, this NPC claims it."""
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

    def _start(self, npc: Actor, select: Select, disturbance: Disturbance) -> None:
        """Makes the disturbance the NPC's current one, and sets the conditions for its tree."""
        game, tree_needs = self.game, self._tree_needs[npc.archetype.index]
        self.drop(npc)
        conditions = select.conditions
        pursued = select.name in SEARCH_SELECTS and self._pursues(npc, select, disturbance)
        if select.name == "disturbance" and not pursued:
            conditions = Is.GLIMPSED
        elif select.name == "dead_body":
            examines = (
                tree_needs & Is.FOUND_BODY
                and self._pursues(npc, select, disturbance)
                and not self._is_claimed(npc, disturbance.who)
            )
            conditions = Is.FOUND_BODY if examines else Is.PASSING_BODY
            if not examines:
                game.core.perception.mark_startled(npc.handle, disturbance.who)
        elif select.name == "alertness_source":
            self._alerting.raise_to(npc, HIGH)
            if disturbance.who:
                source = disturbance.provenance()
                game.core.perception.tell(
                    npc.handle,
                    disturbance.who,
                    *xyz(disturbance.at),
                    enumeration("AWARENESS")["strong"],
                    LEARNT.get(source.key, LEARNT["ally"]),
                    source.actor,
                    source.tick or 0,
                )
        if not conditions & tree_needs:
            return
        disturbance.expires = game.tick + game.ticks(EXPIRY_SECONDS)
        npc.alertness.disturbance, npc.tracker.select = disturbance, select.name
        npc.set_condition(conditions & tree_needs, True)
        npc.signal(Wake.DISTURBED)
        if disturbance.cause == "straggler":
            return  # nothing that an observer would call a disturbance
        if npc.alertness.lingering != "surprised":
            self._alerting.hold_level(npc, None)
        self._share_with_allies(npc, disturbance, pursued)
        at = as_list(disturbance.at, 3)
        npc.emit(
            DISTURBED, cause=disturbance.cause, at=at, target=disturbance.who >> SLOT_BITS or None
        )

    def drop(self, npc: Actor) -> None:
        if npc.alertness.disturbance is not None:
            npc.alertness.disturbance = npc.tracker.select = None
            npc.set_condition(DISTURBANCE_CONDITIONS, False)
            self.game.tables.news_at[npc.slot] = 0

    def drop_all(self, npc: Actor, about: int = 0) -> None:
        """Drops the current and the pending disturbances, or only those `about` one actor."""
        tracker, current = npc.tracker, npc.alertness.disturbance
        if current and about in (0, current.who):
            self.drop(npc)
        if tracker.pending:
            kept = {
                name: disturbance
                for name, disturbance in tracker.pending.items()
                if about and disturbance.who != about
            }
            tracker.pending = kept or None

    def review(self, npc: Actor) -> None:
        """Starts the best pending disturbance that is due and outranks the current one."""
        tracker, now, selects = npc.tracker, self.game.tick, self._selects[npc.archetype.index]
        pending = {
            name: disturbance
            for name, disturbance in (tracker.pending or {}).items()
            if now < disturbance.expires
        }
        for name in sorted(pending, key=lambda name: _rank(name, pending[name])):
            disturbance, current = pending[name], npc.alertness.disturbance
            if now < disturbance.due:
                self._alerting.review_by(npc, disturbance.due)
            elif current is None or _rank(name, disturbance) < _rank(tracker.select or "", current):
                self._start(npc, selects[name], pending.pop(name))
        tracker.pending = pending or None
        if npc.alertness.disturbance:
            self._alerting.review_by(npc, npc.alertness.disturbance.expires)


def random_ticks(npc: Actor, span: Sequence[float]) -> int:
    """A random time within a span of seconds. It draws no number if the span ends at 0."""
    low, high = span
    if not high:
        return 0
    return npc.game.ticks(low + (high - low) * npc.game.core.actors.random(npc.handle))
