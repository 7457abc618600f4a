"""Keeps each NPC's target, and what it is following up, in step with its target selects."""

from typing import Any

from ...components import Disturbance
from ...config.vigilance import LEVELS
from ...native import SLOT_MASK, enumeration
from ..bands import Bands
from ..planner import Planning
from ..senses import Alerting, say
from ..senses.alerting import ELEVATED, FIGHT_BITS
from ..stage import Actor, Is, Stage, System, event
from .leads import Leads, ticks_between
from .selects import SELECTS, Select

FORGOTTEN = event("forgotten", "Every enemy has forgotten this actor, by a command or in an area.")
STANDINGS, DEFINITE = enumeration("STANDING"), enumeration("AWARENESS")["definite"]
HAS_TARGET, ALERT = Is.HAS_TARGET, LEVELS.index("alert")


class Targeting(System):
    """Chooses again for those whose threats have changed, and for those who have been roused."""

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        self._set_target = stage.core.combat.set_target
        self._targets, self._conditions = stage.tables.target, stage.tables.conditions
        self._selects: list[dict[str, Select]] = []
        for breed in stage.breeds.values():
            spec, pursuit = breed.spec.targeting, breed.spec.pursuit
            selects = {
                name: select.tuned(spec.tuning.get(name))
                for name, select in SELECTS.items()
                if name in spec.selects
            }
            self._selects.append(selects)
            threat = selects.get("combat_threat")
            chase, out_of_reach = (
                stage.ticks(seconds) if seconds else 0
                for seconds in (pursuit.give_up_after, pursuit.give_up_out_of_reach)
            )
            stage.tune(
                breed,
                keeps_to_bounds=bool(threat and threat.respects_area),
                chase_ticks=chase,
                out_of_reach_ticks=out_of_reach,
            )
        self._picks = [
            [
                (select, select.pick, bool(select.delay[1]) or len(select.valid_in) < len(LEVELS))
                for select in selects.values()
                if select.pick
            ]
            for selects in self._selects
        ]

    def connect(self) -> None:
        self.alerting = Alerting.current()
        self.leads = Leads(self.stage, self._selects)

    def process(self) -> None:
        stage, choose = self.stage, self.choose
        actors = stage.actors
        for slot, sheltered in stage.core.perception.shelter_changes():
            if sheltered:
                self.forget(stage.at(slot))
        levels = stage.tables.alertness
        for slot in stage.core.combat.rank_threats():
            if (npc := actors[slot]) is not None:
                choose(npc)
        for npc, noticed in self.alerting.to_review:
            if (
                levels[npc.slot] == ALERT
                and self._conditions[npc.slot] & FIGHT_BITS == HAS_TARGET
                and not npc.alertness.lingering
                and not npc.alertness.menaced_until
            ):
                continue  # in the thick of a fight
            if noticed:
                self.leads.offer(npc, noticed)
            self.review(npc)
        self.alerting.to_review.clear()

    def _pick(self, npc: Actor) -> tuple[int, str | None]:
        for select, pick, may_wait in self._picks[npc.breed.index]:
            if (target := pick(npc)) and (
                select.name == "combat_threat" or self._is_within_bounds(npc, select, target)
            ):
                return (0, None) if may_wait and self._waits(npc, select) else (target, select.name)
        npc.tracker.acquires_at = 0
        return 0, None

    def _is_within_bounds(self, npc: Actor, select: Select, handle: int) -> bool:
        """For one whom it is told of. Threat keeps to the pursuit area as it is scored."""
        target = self.stage.holder_of(handle)
        return target is None or self.leads.within_bounds(npc, select, target.position)

    def _waits(self, npc: Actor, select: Select) -> bool:
        """One who is fighting already, has been struck or knows of an alarm does not."""
        tracker, stage = npc.tracker, self.stage
        if self._targets[npc.slot] or npc.alertness.provoked_by or npc.alertness.alarm in ELEVATED:
            return False
        tracker.acquires_at = tracker.acquires_at or stage.tick + ticks_between(npc, select.delay)
        if stage.tick < tracker.acquires_at:
            self.alerting.review_by(npc, tracker.acquires_at)
            return True
        return LEVELS[stage.tables.alertness[npc.slot]] not in select.valid_in

    def choose(self, npc: Actor) -> None:
        tracker, slot = npc.tracker, npc.slot
        if tracker.scripted and not self._is_alive(tracker.scripted):
            self._script(npc, 0)
        if tracker.avenges or tracker.bidden:
            self._drop_dead_errands(npc)
        old = self._targets[slot]
        target, select = self._pick(npc)
        self._set_target(npc.handle, target)
        if provoker := npc.alertness.provoked_by:
            npc.set_condition(Is.PROVOKED, target == provoker)
            npc.alertness.provoked_by = provoker if target == provoker else 0
        if self._conditions[slot] & FIGHT_BITS != HAS_TARGET:
            self._leave_fight(npc, old, self._targets[slot])
        elif tracker.select != select or npc.alertness.disturbance:
            self._take_up_fight(npc, target, select)

    def _take_up_fight(self, npc: Actor, target: int, select: str | None) -> None:
        tracker, alertness, spec = npc.tracker, npc.alertness, npc.breed.spec
        if alertness.disturbance or tracker.pending:
            self.leads.drop_all(npc)
        tracker.select, tracker.acquires_at = select, 0
        self._conditions[npc.slot] &= ~Is.TAUNTING
        if alertness.lingering and alertness.lingering != "surprised":
            self.alerting.linger(npc, None)
        self.alerting.settle(npc)
        tables, slot = self.stage.tables, npc.slot
        if select != "combat_threat" or tables.group[slot]:
            return
        at, when = (tables.last_known_x[slot], tables.last_known_y[slot]), spec.alarm.when
        if tables.tracking[slot]:
            say(npc, "spotted")
            if tables.band[slot]:
                self._tell_band(npc, target, at)
        if when and ("spotted" in when or ("unarmed" in when and not npc.loaded)):
            # Whoever told it has had that thought already.
            fact = self.stage.core.perception.fact(npc.handle, target)
            if fact and fact.sense != "told":
                self.report(npc, Disturbance("told", at, target, self.stage.tick))

    def _tell_band(self, npc: Actor, target: int, at: tuple[float, float]) -> None:
        stage = self.stage
        for handle in Bands.current().rosters[stage.tables.band[npc.slot]].members:
            mate = stage.holder_of(handle)
            if (
                mate
                and self._conditions[mate.slot] & FIGHT_BITS != HAS_TARGET
                and "band_mate" in mate.type.sensors.observers
            ):
                stage.core.perception.tell(handle, target, *at, DEFINITE)

    def report(self, npc: Actor, news: Disturbance) -> bool:
        """Sets it running for a console, unless it knows that the alarm is up."""
        alertness = npc.alertness
        if alertness.alarm in ELEVATED or not Planning.current().heeds(npc, Is.RAISING_ALARM):
            return False
        alertness.to_report = news
        npc.set_condition(Is.RAISING_ALARM, True)
        return True

    def _leave_fight(self, npc: Actor, old: int, target: int) -> None:
        """It has no target, or has lost the one that it has."""
        stage, alertness, slot = self.stage, npc.alertness, npc.slot
        if alertness.disturbance is None:
            npc.tracker.select = None
        if stage.tables.group[slot]:
            self._settle(npc)  # it neither gloats nor searches: it has a place to keep
            return
        if old and not self._is_alive(old):
            self.leads.drop_all(npc, about=old)
            if not target and stage.holder_of(old):
                self.alerting.linger(npc, "target_dead", npc.breed.spec.alertness.sinks.combat)
                if stage.tables.hurt_by[old & SLOT_MASK] == npc.handle:
                    npc.tracker.ward = old
                    npc.set_condition(Is.TAUNTING, True)
        searching = alertness.disturbance and npc.tracker.select in (
            "combat_threat",
            "alertness_source",
        )
        if target and not searching and not alertness.to_report:
            fact = stage.core.perception.fact(npc.handle, target)
            told = fact is not None and fact.sense == "told"
            at = stage.tables.last_known_x[slot], stage.tables.last_known_y[slot]
            origin = fact.sensed_at if fact else stage.tick
            self.leads.offer(
                npc, Disturbance("told" if told else "lost", at, target, origin, ordered=told)
            )
        self._settle(npc)

    def review(self, npc: Actor) -> None:
        """Call after any change to what an NPC has in hand."""
        lead = npc.alertness.disturbance
        if lead and self.stage.tick >= lead.expires:
            self.dismiss(npc, calm=False)
        elif npc.tracker.acquires_at:
            self.choose(npc)
        else:
            self._settle(npc)

    def _settle(self, npc: Actor) -> None:
        if npc.tracker.pending or npc.alertness.disturbance:
            self.leads.review(npc)
        self.alerting.settle(npc)

    def offer(self, npc: Actor, lead: Disturbance) -> None:
        self.leads.offer(npc, lead)
        self.review(npc)

    def dismiss(self, npc: Actor, calm: bool) -> None:
        """It has done with what it was following up. With `calm`, it shows that."""
        lead, searched = (
            npc.alertness.disturbance,
            npc.tracker.select in ("combat_threat", "alertness_source"),
        )
        self.leads.drop(npc)
        if calm:
            self.alerting.stand_down(npc, shown=True)
        if lead and searched:
            # Whoever it has lost, it has now looked for.
            for fact in self.stage.core.perception.enemies(npc.slot):
                if fact.standing == "lost":
                    self.stage.core.combat.set_standing(npc.handle, fact.who, STANDINGS["none"], 0)
        self.choose(npc)

    def restand(self, npc: Actor, standing: str, seconds: float = 0) -> None:
        """Has its target count as `lost` or `shunned`."""
        stage = self.stage
        stage.core.combat.set_standing(
            npc.handle, self._targets[npc.slot], STANDINGS[standing], stage.ticks(seconds)
        )
        self.choose(npc)

    def _is_alive(self, handle: int) -> bool:
        target = self.stage.holder_of(handle)
        return target is not None and target.alive

    def _script(self, npc: Actor, handle: int) -> None:
        npc.tracker.scripted = handle
        npc.set_condition(Is.SCRIPTED_TARGET, bool(handle))
        self._keep_told(npc)

    def _keep_told(self, npc: Actor) -> None:
        tracker = npc.tracker
        self.stage.core.perception.keep_revealed(
            npc.handle, tracker.scripted or tracker.avenges or tracker.bidden
        )

    def _drop_dead_errands(self, npc: Actor) -> None:
        tracker, stage = npc.tracker, self.stage
        tracker.avenges, tracker.bidden = (
            other.handle
            if other
            and other.alive
            and npc.band.leader
            and not stage.tables.concealment[other.slot]
            and stage.relation(npc, other) != "allied"
            else 0
            for other in map(stage.holder_of, (tracker.avenges, tracker.bidden))
        )
        self._keep_told(npc)

    def set_on(self, npc: Actor, avenges: int, bidden: int) -> None:
        """Names those whom a player's follower is after."""
        npc.tracker.avenges, npc.tracker.bidden = avenges, bidden
        self._keep_told(npc)
        self.choose(npc)

    def script(self, npc: Actor, target: Actor | None) -> None:
        """Gives an order to attack, or withdraws it."""
        if target is not None or npc.tracker.scripted:
            self._script(npc, target.handle if target else 0)
            self.choose(npc)

    def _who_knew(self, handle: int, forget: bool) -> list[int]:
        slots = self.stage.core.combat.purge_facts_about(handle, forget)
        Planning.current().stagger(len(slots))
        return slots

    def reconsider(self, handle: int, changed_side: bool) -> None:
        """Has everyone who knew of an actor choose again, now that it has gone or changed side."""
        stage = self.stage
        for slot in self._who_knew(handle, forget=False):
            npc = stage.at(slot)
            ordered = stage.holder_of(npc.tracker.scripted)
            turned = changed_side and ordered and handle in (npc.handle, ordered.handle)
            if turned and ordered and stage.allied(npc.side, ordered.side):
                self._script(npc, 0)
            if changed_side:
                self._let_drop(npc, 0 if npc.handle == handle else handle)
            self.choose(npc)

    def lose_track(self, handle: int) -> None:
        """For one who has been removed in a tick, before the senses."""
        for slot in self.stage.core.combat.purge_from_pursuers(handle):
            self.choose(self.stage.at(slot))

    def _let_drop(self, npc: Actor, about: int) -> None:
        self.leads.drop_all(npc, about)
        news = npc.alertness.to_report
        if news and not news.ordered and about in (0, news.who):
            npc.alertness.to_report = None
            npc.set_condition(Is.RAISING_ALARM, False)

    def forget(self, actor: Actor) -> None:
        """Every enemy loses all that it knew of an actor, and all that it meant to do about it."""
        stage, handle = self.stage, actor.handle
        for slot in self._who_knew(handle, forget=True):
            npc = stage.at(slot)
            tracker = npc.tracker
            if tracker.avenges == handle:
                tracker.avenges = 0
            if tracker.bidden == handle:
                tracker.bidden = 0
            if tracker.scripted == handle:
                self._script(npc, 0)
            if npc is not actor:
                self._let_drop(npc, handle)
                self.choose(npc)
        for area in stage.areas.values():
            if area.news and area.news[1] == handle:
                area.news = area.news[0], 0, *area.news[2:]
        actor.emit(FORGOTTEN)

    def wipe(self, npc: Actor) -> None:
        npc.tracker.avenges = npc.tracker.bidden = 0
        self._script(npc, 0)
        self.stage.core.perception.wipe_facts(npc.handle)
        self._let_drop(npc, 0)
        self.choose(npc)


def threats(npc: Actor) -> list[dict[str, Any]]:
    """The enemies that score, highest first."""
    stage, scored = npc.stage, []
    for index, fact in enumerate(stage.core.perception.enemies(npc.slot)):
        score, enemy = stage.core.combat.threat_score(npc.handle, index), stage.holder_of(fact.who)
        if score and enemy:
            scored.append((-score, enemy.id, enemy.name))
    return [
        {"actor": id_, "name": name, "score": round(-score, 2)}
        for score, id_, name in sorted(scored)
    ]
