"""Runs each NPC's target selects, and keeps its target and its disturbance up to date."""

import esper

from ...components.bands import Roster
from ...components.jobs import AlarmReport, UseNodeTask
from ...components.perception import BodyClaim, Disturbance
from ...config.schema.alertness import LEVELS
from ...native import SLOT_MASK, enumeration, xyz
from ...native.perception import LEARNT
from ..core import Actor, Game, Is, System, event, system
from ..perception import Alerting, say
from ..perception.alertness import ELEVATED, FIGHT_BITS
from ..planner import Planning
from .disturbances import Disturbances, random_ticks
from .polling import Polling
from .selects import SELECTS, Select, ranked
from .type_selects import prepare_selects

FORGOTTEN = event(
    "forgotten", "Every enemy has forgotten this actor, because of a command, a buff or an area."
)
STANDINGS = enumeration("STANDING")
DEFINITE = enumeration("AWARENESS")["definite"]
HAS_TARGET, ALERT = Is.HAS_TARGET, LEVELS.index("alert")


@system("targeting")
class Targeting(System):
    """Chooses a target again for each NPC whose threats have changed, and reviews each NPC that
    Alerting has queued."""

    def __init__(self, game: Game, alerting: Alerting, planning: Planning) -> None:
        super().__init__(game)
        self._set_target = game.core.combat.set_target
        self._enemies_known = game.tables.ints("minds.enemies")
        self._targets, self._conditions = game.tables.target, game.tables.conditions
        self.alerting = alerting
        self._planning = planning
        self._rosters = game.index(Roster)
        self._polling = Polling()
        order = ranked()
        selects_by_type = [
            prepare_selects(game, archetype, order, self._polling)
            for archetype in game.archetypes.values()
        ]
        # By type: each select that picks a target, its function, and whether it may delay.
        self._picks = [
            [
                (select, select.pick, bool(select.delay[1]) or len(select.valid_in) < len(LEVELS))
                for select in selects.values()
                if select.pick
            ]
            for selects in selects_by_type
        ]
        self.disturbances = Disturbances(game, selects_by_type, alerting, planning)

    def on_spawned(self, actor: Actor) -> None:
        if self._polling.intervals:
            self._polling.add(actor)

    def on_restored(self) -> None:
        for actor in sorted(self.game.actors, key=lambda one: one.handle):
            self.on_spawned(actor)

    def on_died(self, actor: Actor) -> None:
        tracker = actor.tracker
        tracker.select = tracker.pending = tracker.position = None
        tracker.defends_against = tracker.buddy_target = tracker.scripted = tracker.revealed = 0
        tracker.acquires_at = 0

    def on_revived(self, actor: Actor) -> None:
        esper.try_remove_component(actor.entity, BodyClaim)

    def on_removed(self, actor: Actor) -> None:
        if self._polling.intervals:
            self._polling.discard(actor)

    def on_side_changed(self, actor: Actor) -> None:
        self.reconsider(actor.handle, changed_side=True)

    def on_type_changed(self, actor: Actor) -> None:
        if self._polling.intervals:
            self._polling.move(actor)
        if "scripted" not in actor.type.targeting.selects or not self._planning.can_attack(actor):
            self._set_scripted_target(actor, 0)
        if not actor.type.player:
            self.choose(actor)

    def process(self) -> None:
        game, choose = self.game, self.choose
        actors = game.actors.by_slot
        for slot, sheltered in game.core.perception.shelter_changes():
            if sheltered:
                self.forget(game.actors.at(slot))
        levels = game.tables.alertness
        for slot in game.core.combat.rank_threats():
            if (npc := actors[slot]) is not None:
                choose(npc)
        if self._polling.intervals:
            for npc in self._polling.due(game.tick):
                choose(npc)
        for npc, noticed in self.alerting.to_review:
            if not npc.alive:
                continue  # a plugin's system has killed or removed it since
            if (
                levels[npc.slot] == ALERT
                and self._conditions[npc.slot] & FIGHT_BITS == HAS_TARGET
                and not npc.alertness.lingering
                and not npc.alertness.menaced_until
            ):
                continue  # an NPC that is fighting ignores disturbances
            if noticed:
                self.disturbances.offer(npc, noticed)
            self.review(npc)
        self.alerting.to_review.clear()

    def _pick(self, npc: Actor) -> tuple[int, str | None]:
        """The target's handle and the name of the first select that has one, or 0 and None."""
        for select, pick, may_delay in self._picks[npc.archetype.index]:
            if (target := pick(npc)) and (
                select.name == "combat_threat" or self._is_within_bounds(npc, select, target)
            ):
                return (
                    (0, None)
                    if may_delay and self._is_delayed(npc, select)
                    else (target.handle, select.name)
                )
        npc.tracker.acquires_at = 0
        return 0, None

    def _is_within_bounds(self, npc: Actor, select: Select, target: Actor) -> bool:
        """`combat_threat` needs no such test: C keeps to the pursuit area as it scores."""
        return self.disturbances.within_bounds(npc, select, target.position)

    def _is_delayed(self, npc: Actor, select: Select) -> bool:
        """Whether the select's `delay` or `valid_in` holds the NPC back. Neither does if the NPC is
        already fighting, has been struck, or knows of a high alarm."""
        tracker, game = npc.tracker, self.game
        if self._targets[npc.slot] or npc.alertness.provoked_by or npc.alertness.alarm in ELEVATED:
            return False
        tracker.acquires_at = tracker.acquires_at or game.tick + random_ticks(npc, select.delay)
        if game.tick < tracker.acquires_at:
            self.alerting.review_by(npc, tracker.acquires_at)
            return True
        return LEVELS[game.tables.alertness[npc.slot]] not in select.valid_in

    def choose(self, npc: Actor) -> None:
        """Runs the NPC's selects now, and starts or ends its fight to match."""
        tracker, slot = npc.tracker, npc.slot
        if tracker.scripted and not self._is_alive(tracker.scripted):
            self._set_scripted_target(npc, 0)
        if tracker.defends_against or tracker.buddy_target:
            self._drop_dead_targets(npc)
        old = self._targets[slot]
        target, select = self._pick(npc)
        if tracker.revealed or select in SELECTS.plugins:
            self._reveal(npc, target if select in SELECTS.plugins else 0)
        self._set_target(npc.handle, target)
        if provoker := npc.alertness.provoked_by:
            task = npc.job.task
            absorbed = isinstance(task, UseNodeTask) and not task.interruptible
            npc.set_condition(Is.PROVOKED, target == provoker and not absorbed)
            npc.alertness.provoked_by = provoker if target == provoker else 0
        if self._conditions[slot] & FIGHT_BITS != HAS_TARGET:
            self._leave_fight(npc, old, self._targets[slot])
        elif tracker.select != select or npc.alertness.disturbance:
            self._enter_fight(npc, target, select)

    def _reveal(self, npc: Actor, picked: int) -> None:
        """Keeps the NPC aware of where a plugin's pick is, if it has not sensed that actor."""
        tracker, perception = npc.tracker, self.game.core.perception
        if picked != tracker.revealed:
            unsensed = picked and not any(one.who == picked for one in perception.enemies(npc.slot))
            tracker.revealed = picked if unsensed else 0
            self._update_revealed(npc)

    def _enter_fight(self, npc: Actor, target: int, select: str | None) -> None:
        tracker, alertness, spec = npc.tracker, npc.alertness, npc.archetype.spec
        if alertness.disturbance or tracker.pending:
            self.disturbances.drop_all(npc)
        tracker.select, tracker.acquires_at = select, 0
        self._conditions[npc.slot] &= ~Is.TAUNTING
        if alertness.lingering and alertness.lingering != "surprised":
            self.alerting.hold_level(npc, None)
        self.alerting.update_level(npc)
        tables, slot = self.game.tables, npc.slot
        if tables.group[slot] or (select != "combat_threat" and select not in SELECTS.plugins):
            return
        at, when = npc.target_at, spec.alarm.when
        if tables.tracking[slot]:
            say(npc, "spotted")
            if tables.band[slot] and not npc.has(Is.FLOORED | Is.GRAPPLING):
                self._tell_band(npc, target, at)
        if when and ("spotted" in when or ("unarmed" in when and not npc.loaded)):
            # If it was told of the enemy, the teller has already considered the alarm.
            fact = self.game.core.perception.fact(npc.handle, target)
            if fact and fact.sense != "told":
                self.report(npc, Disturbance("told", at, target, self.game.tick))

    def _tell_band(self, npc: Actor, target: int, at: tuple[float, float]) -> None:
        game = self.game
        for handle in self._rosters[game.tables.band[npc.slot]].members:
            mate = game.actors.get(handle)
            if (
                mate
                and self._conditions[mate.slot] & FIGHT_BITS != HAS_TARGET
                and "band_mate" in mate.type.sensors.observers
            ):
                game.core.perception.tell(
                    handle, target, *xyz(at), DEFINITE, LEARNT["told"], npc.id, game.tick
                )

    def report(self, npc: Actor, news: Disturbance) -> bool:
        """Sends the NPC to an alarm console. Returns False if it knows of a high alarm, or its tree
        cannot raise one."""
        if npc.alertness.alarm in ELEVATED or not self._planning.has_entry_for(
            npc, Is.RAISING_ALARM
        ):
            return False
        npc.job.report = AlarmReport(news)
        npc.set_condition(Is.RAISING_ALARM, True)
        return True

    def _leave_fight(self, npc: Actor, old: int, target: int) -> None:
        """For an NPC that has no target, or has lost track of its target."""
        game, alertness, slot = self.game, npc.alertness, npc.slot
        if alertness.disturbance is None:
            npc.tracker.select = None
        if game.tables.group[slot]:
            self._refresh_state(npc)  # a group member neither taunts nor searches
            return
        if old and not self._is_alive(old):
            self.disturbances.drop_all(npc, about=old)
            pause = npc.archetype.spec.targeting.pause
            if pause and self._enemies_known[slot] > 1:
                npc.planner.pauses_until = game.tick + game.ticks(pause)
            if not target and game.actors.get(old):
                self.alerting.hold_level(
                    npc, "target_dead", npc.archetype.spec.alertness.sinks.combat
                )
                if game.tables.hurt_by[old & SLOT_MASK] == npc.handle:
                    npc.tracker.taunted_body = old
                    npc.set_condition(Is.TAUNTING, True)
        searching = alertness.disturbance and npc.tracker.select in (
            "combat_threat",
            "alertness_source",
        )
        if target and not searching and not npc.job.report:
            fact = game.core.perception.fact(npc.handle, target)
            told = fact is not None and fact.sense == "told"
            at = npc.target_at
            origin = fact.sensed_at if fact else game.tick
            news = Disturbance("told" if told else "lost", at, target, origin, ordered=told)
            if told and (known := self._planning.causes.knowledge(npc, target)):
                news.source = known if known.tick == origin or known.key == "alarm" else None
            self.disturbances.offer(npc, news)
        self._refresh_state(npc)

    def review(self, npc: Actor) -> None:
        """Call this after any change to the NPC's disturbance, alert or alarm."""
        disturbance = npc.alertness.disturbance
        if disturbance and self.game.tick >= disturbance.expires:
            self.dismiss(npc, calm=False)
        elif npc.tracker.acquires_at:
            self.choose(npc)
        else:
            self._refresh_state(npc)

    def _refresh_state(self, npc: Actor) -> None:
        if npc.tracker.pending or npc.alertness.disturbance:
            self.disturbances.review(npc)
        self.alerting.update_level(npc)

    def offer(self, npc: Actor, disturbance: Disturbance) -> None:
        """Offers the NPC a disturbance, and reviews the NPC at once."""
        self.disturbances.offer(npc, disturbance)
        self.review(npc)

    def dismiss(self, npc: Actor, calm: bool) -> None:
        """Ends the NPC's disturbance. With `calm`, the NPC visibly stands down."""
        disturbance = npc.alertness.disturbance
        searched = npc.tracker.select in ("combat_threat", "alertness_source")
        self.disturbances.drop(npc)
        if calm:
            self.alerting.stand_down(npc, shown=True)
        if disturbance and searched:
            # The search is over, so no enemy counts as lost any more.
            for fact in self.game.core.perception.enemies(npc.slot):
                if fact.standing == "lost":
                    self.game.core.combat.set_standing(npc.handle, fact.who, STANDINGS["none"], 0)
        self.choose(npc)

    def set_target_standing(self, npc: Actor, standing: str, seconds: float = 0) -> None:
        """Marks the NPC's target as `lost` or `shunned`, and chooses again."""
        game = self.game
        game.core.combat.set_standing(
            npc.handle, self._targets[npc.slot], STANDINGS[standing], game.ticks(seconds)
        )
        self.choose(npc)

    def _is_alive(self, handle: int) -> bool:
        target = self.game.actors.get(handle)
        return target is not None and target.alive

    def _set_scripted_target(self, npc: Actor, handle: int) -> None:
        npc.tracker.scripted = handle
        npc.set_condition(Is.SCRIPTED_TARGET, bool(handle))
        self._update_revealed(npc)

    def _update_revealed(self, npc: Actor) -> None:
        """Tells C which actor the NPC always knows the position of."""
        tracker = npc.tracker
        self.game.core.perception.keep_revealed(
            npc.handle,
            tracker.revealed or tracker.scripted or tracker.defends_against or tracker.buddy_target,
        )

    def _drop_dead_targets(self, npc: Actor) -> None:
        """Clears a follower's targets once they are dead, hidden or allied, or it has no leader."""
        tracker, game = npc.tracker, self.game
        tracker.defends_against, tracker.buddy_target = (
            other.handle
            if other
            and other.alive
            and npc.band.leader
            and not game.tables.concealment[other.slot]
            and game.sides.relation(npc, other) != "allied"
            else 0
            for other in map(game.actors.get, (tracker.defends_against, tracker.buddy_target))
        )
        self._update_revealed(npc)

    def set_follower_targets(self, npc: Actor, defends_against: int, buddy_target: int) -> None:
        """Sets the handles that the `defend_player` and `buddy_command` selects pick."""
        npc.tracker.defends_against, npc.tracker.buddy_target = defends_against, buddy_target
        self._update_revealed(npc)
        self.choose(npc)

    def order_attack(self, npc: Actor, target: Actor | None) -> None:
        """Gives an order to attack, or withdraws it."""
        if target is not None or npc.tracker.scripted:
            self._set_scripted_target(npc, target.handle if target else 0)
            self.choose(npc)

    def _purge_facts(self, handle: int, forget: bool) -> list[int]:
        """Returns the slots of the NPCs that knew of the actor."""
        slots = self.game.core.combat.purge_facts_about(handle, forget)
        self._planning.stagger(len(slots))
        return slots

    def reconsider(self, handle: int, changed_side: bool) -> None:
        """Has each NPC that knew of an actor choose again, after it has gone or changed side."""
        game = self.game
        for slot in self._purge_facts(handle, forget=False):
            npc = game.actors.at(slot)
            ordered = game.actors.get(npc.tracker.scripted)
            order_affected = changed_side and ordered and handle in (npc.handle, ordered.handle)
            if order_affected and ordered and game.sides.allied(npc.side, ordered.side):
                self._set_scripted_target(npc, 0)
            if changed_side:
                self._drop_disturbances(npc, 0 if npc.handle == handle else handle)
            self.choose(npc)

    def review_relations(self, slots: list[int]) -> None:
        """Has NPCs choose again, after some of their enemies have become friends, or the
        reverse."""
        game = self.game
        self._planning.stagger(len(slots))
        for npc in map(game.actors.at, slots):
            ordered = game.actors.get(npc.tracker.scripted)
            if ordered and ordered.side != npc.side and game.sides.allied(npc.side, ordered.side):
                self._set_scripted_target(npc, 0)
            report = npc.job.report
            about = (
                npc.alertness.disturbance,
                report and report.news,
                *(npc.tracker.pending or {}).values(),
            )
            for other in [game.actors.get(one.who) for one in about if one and one.cause != "body"]:
                if (
                    other
                    and other.side != npc.side
                    and game.sides.relation(npc, other) != "hostile"
                ):
                    self._drop_disturbances(npc, other.handle)
            self.choose(npc)

    def leave_alone(self, actor: Actor) -> None:
        """Has the NPCs that knew of an actor forget it, unless they have an order to attack it."""
        game = self.game
        for npc in map(game.actors.at, self._purge_facts(actor.handle, forget=False)):
            if (
                npc is not actor
                and game.sides.relation(npc, actor) == "hostile"
                and npc.tracker.scripted != actor.handle
            ):
                game.core.perception.forget(npc.handle, actor.handle)
                self._drop_disturbances(npc, actor.handle)
            self.choose(npc)

    def lose_track(self, handle: int) -> None:
        """A quicker `reconsider`, for an actor that is removed before Senses runs in a tick."""
        for slot in self.game.core.combat.purge_from_pursuers(handle):
            self.choose(self.game.actors.at(slot))

    def _drop_disturbances(self, npc: Actor, about: int) -> None:
        """Drops the disturbances and the alarm report about one actor, or about any if it is 0."""
        self.disturbances.drop_all(npc, about)
        news = npc.job.report and npc.job.report.news
        if news and not news.ordered and about in (0, news.who):
            npc.job.report = None
            npc.set_condition(Is.RAISING_ALARM, False)

    def forget(self, actor: Actor) -> None:
        """Has every enemy forget an actor, and drop all its plans about that actor."""
        game, handle = self.game, actor.handle
        for slot in self._purge_facts(handle, forget=True):
            npc = game.actors.at(slot)
            tracker = npc.tracker
            if tracker.defends_against == handle:
                tracker.defends_against = 0
            if tracker.buddy_target == handle:
                tracker.buddy_target = 0
            if tracker.scripted == handle:
                self._set_scripted_target(npc, 0)
            if npc is not actor:
                self._drop_disturbances(npc, handle)
                self.choose(npc)
        for area in game.places.areas.values():
            if area.news and area.news.enemy == handle:
                area.news = area.news._replace(enemy=0)
        actor.emit(FORGOTTEN)

    def wipe_memory(self, npc: Actor) -> None:
        """Has one NPC forget every actor, disturbance and order to attack."""
        npc.tracker.defends_against = npc.tracker.buddy_target = 0
        self._set_scripted_target(npc, 0)
        self.game.core.perception.wipe_facts(npc.handle)
        self._drop_disturbances(npc, 0)
        self.choose(npc)
