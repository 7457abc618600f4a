"""Finds what caused a transition, from the conditions that have changed. It changes nothing.

Only a condition that has changed since the tree last chose, and that the old or the new entry
names, can be a cause. So old news is never blamed for a later transition.
"""

from collections.abc import Callable

from ...components.causes import Cause, StoredCause, pack_cause, unpacked
from ...components.jobs import GuideTask, MoveOrder, UseNodeTask
from ...native import SLOT_BITS, enumeration
from ..core import Actor, Game, Is
from ..core.conditions import BY_BIT, HIT_REACTION, IN_C
from .entry import Entry

Finder = Callable[[Actor], StoredCause]
STIMULI, ALARMS = list(enumeration("STIMULUS")), list(enumeration("ALARM"))
HIGH_ALARMS = ALARMS[ALARMS.index("high") :]
DISTURBANCES = (
    Is.HUNTING
    | Is.ALERTED
    | Is.GLIMPSED
    | Is.DISTURBED
    | Is.FOUND_BODY
    | Is.PASSING_BODY
    | Is.LURED
    | Is.BAITED
    | Is.OUT_OF_PLACE
    | Is.AWAITING_BAND
)
# When one of these ends, its step has run its course.
SELF_ENDING = HIT_REACTION | Is.ALERTNESS_CHANGED | Is.ANIMATING | Is.JOLTED
# The stimuli that put an NPC on high alert.
FRIGHTENING = ("gunfire", "killing", "ally_damaged")
# Seconds for which news can explain a transition. An alarm takes longer to spread.
NEWS_SECONDS, ALARM_SECONDS = 3.0, 12.0
MORALE_ROSE = Cause("morale", detail="morale leapt")
MORALE_FELL = Cause("morale", detail="morale plunged")
# The causes that are the same for every NPC, by the condition that has been set.
FIXED = {
    Is.AFRAID: Cause("morale", detail="morale broke"),
    Is.SHAKEN: Cause("morale", detail="lost its nerve"),
    Is.STEERED: Cause("order", detail="ordered to steer"),
    Is.ANIMATING: Cause("order", detail="ordered to play an action"),
    Is.PRESENTING: Cause("order", detail="ordered into a scripted scene"),
    Is.ASSEMBLING: Cause("order", detail="ordered to muster"),
    Is.BEARER: Cause("order", detail="ordered to hold a battle node"),
}


def _words(bits: int, are_set: bool) -> list[str]:
    return [one.holding if are_set else one.lacking for bit, one in BY_BIT.items() if bit & bits]


def own_gates(entry: Entry, others: int = 0) -> list[str]:
    """An entry's `when` gates and plugins' conditions in words, but for the bits `others`."""
    needs, forbids = entry.needs & ~others & ~IN_C, entry.forbids & ~others & ~IN_C
    whens = [f"{text} holds" for bit, text in entry.whens if bit & needs]
    return whens + _words(needs, True) + _words(forbids, False)


class Causes:
    """Each finder gives the cause of one condition, or None if it cannot tell."""

    def __init__(self, game: Game) -> None:
        self.game = game
        tables = game.tables
        self._targets, self._hurt_by, self._hurt_at = tables.target, tables.hurt_by, tables.hurt_at
        self._sighted_at = game.core.perception.sighted_at
        self._former_targets = tables.ints("histories.former_target")
        self._news_ticks = game.ticks(NEWS_SECONDS)
        self._alarm_ticks = game.ticks(ALARM_SECONDS)
        self._emboldened = tables.ints("combat_stats.emboldened")
        self._grappled = tables.ints("fighters.partner")
        self._shooters = tables.ints("under_fire.shooter")
        self._acted_at = tables.ints("acts.action_tick")
        self._stimulus = tables.ints("attentions.stimulus")
        self._noticed = tables.ints("attentions.who")
        self._noticed_at = tables.ints("attentions.noticed_at")
        # Conditions, whether they have been set or cleared, and their finder. The first row wins.
        self._rules: tuple[tuple[int, bool, Finder | Cause], ...] = (
            (Is.GRAPPLING, True, self._grapple),
            (HIT_REACTION, True, self.fresh_hit),
            (Is.SCRIPTED_TARGET, True, self._attack_order),
            (Is.PROVOKED, True, self._hit),
            (Is.PINNED, True, self._under_fire),
            (Is.CATALYSED, True, self._catalyst),
            (Is.JOLTED, True, self._jolt),
            *((bit, True, cause) for bit, cause in FIXED.items()),
            (Is.ALERTNESS_CHANGED, True, self._surprise),
            (Is.RAISING_ALARM, True, self._report),
            (Is.COWERING, True, self._fright),
            (Is.TARGET_LOST, True, self._lost_target),
            (DISTURBANCES, True, self._disturbance),
            (Is.HAS_TARGET, False, self.former_target),
            (Is.TAUNTING, True, self._victim),
            (Is.HAS_TARGET, True, self._new_target),
            (Is.TARGET_LOST, False, self._new_target),
            (Is.HAS_ERRAND, True, self._errand),
            (Is.HAS_NODE | Is.GUIDING, True, self._task),
            (Is.ALARM_POST, True, self._high_alarm),
            (Is.ROUSED, True, self._rousing),
        )
        # By the conditions that have been set, and those that have been cleared.
        self._found: dict[tuple[int, int], tuple[Finder | None, StoredCause]] = {}

    def _look_up(self, set_: int, cleared: int) -> tuple[Finder | None, StoredCause]:
        """The finder for a change, if there is one, and the cause to give if it finds none."""
        for bits, are_set, rule in self._rules:
            if changed := bits & (set_ if are_set else cleared):
                if isinstance(rule, Cause):
                    return None, rule
                return rule, _words(changed, are_set)[0]
        words = _words(set_, True) or _words(cleared & ~SELF_ENDING, False)
        return None, " and ".join(words) or None

    def of_change(self, npc: Actor, changed: int, bits: int) -> StoredCause:
        """The cause of a change in some of C's conditions. `bits` has those that are set now."""
        key = changed & bits, changed & ~bits
        if (found := self._found.get(key)) is None:
            found = self._found[key] = self._look_up(*key)
        finder, otherwise = found
        return (finder and finder(npc)) or otherwise

    def of_preemption(self, npc: Actor, entry: Entry, running: Entry) -> StoredCause:
        """For an entry that takes over although none of C's conditions has just let it."""
        cooled_at = (npc.planner.cooling or {}).get(entry.name)
        if cooled_at is not None and 0 <= self.game.tick - cooled_at <= 1:
            return f"the cooldown of {entry.name} ended"
        if gates := own_gates(entry, running.needs | running.forbids):
            return " and ".join(gates)
        needs = entry.needs & IN_C
        # These last only as long as their cause does.
        if lasting := needs & ~running.needs & (DISTURBANCES | Is.RAISING_ALARM | Is.PINNED):
            return self.of_change(npc, lasting, lasting)
        words = " and ".join(_words(needs, True))
        return f"{entry.name} became possible" + (words and f", as it {words}")

    def of_nested(self, npc: Actor, entry: Entry, running: Entry) -> StoredCause:
        """For an entry that takes over within a `sequence` or a `choice`."""
        own = entry.needs & ~running.needs & IN_C
        if own and not own_gates(entry, running.needs | running.forbids):
            return self.of_change(npc, own, own)
        return self.of_preemption(npc, entry, running)

    def of_present(self, npc: Actor, entry: Entry | None, began_by: StoredCause) -> StoredCause:
        """Why the NPC runs an entry. `began_by` is the cause of the transition that started it."""
        needs = entry.needs & IN_C if entry and npc.planner.causes is not None else 0
        finder, fixed = self._look_up(needs, 0)
        target = self._targets[npc.slot] if npc.alive else 0
        if finder == self._disturbance:
            return finder(npc) or began_by
        if finder != self._new_target and (finder or isinstance(fixed, Cause)):
            return began_by or (finder and finder(npc)) or fixed
        if target and (known := self._assigned(npc, target) or self.knowledge(npc, target)):
            return known
        return began_by

    # What it knows

    def knowledge(self, npc: Actor, about: int) -> Cause | None:
        """How the NPC came to be as sure of another actor as it is."""
        source = self.game.core.perception.source(npc.handle, about)
        if source is None:
            return None
        how, by, tick, at = source
        id_ = about >> SLOT_BITS
        if how == "alarm":
            raised = (
                area.name
                for area in self.game.places.areas.values()
                if area.news and (area.news.tick, area.news.by) == (tick, by)
            )
            return Cause(how, tick, by, id_, at, next(raised, None))
        if how == "revealed" and self.game.tables.group[npc.slot]:
            how = "marked"
        return Cause(how, tick, by, id_, at)

    def _news(self, npc: Actor, about: int) -> Cause | None:
        """As `knowledge`, if the NPC has just learnt it, or that actor has just hit it."""
        known = self.knowledge(npc, about)
        if known and self.game.tick - (known.tick or 0) <= (
            self._alarm_ticks if known.key == "alarm" else self._news_ticks
        ):
            return known
        hit = self._hurt_by[npc.slot] == about and self._is_news(self._hurt_at[npc.slot])
        return unpacked(self._hit(npc)) if hit else None

    def _sighting(self, npc: Actor, enemy: int) -> bytes | None:
        """The commonest case of `_news`, at a fraction of the cost."""
        tick = self._sighted_at(npc.handle, enemy)
        if tick and self.game.tick - tick <= self._news_ticks:
            return pack_cause(b":sight", tick, enemy >> SLOT_BITS, enemy >> SLOT_BITS)
        return None

    def _is_news(self, tick: int) -> bool:
        return tick > 0 and self.game.tick - tick <= self._news_ticks

    def _disturbance(self, npc: Actor) -> StoredCause:
        disturbance = npc.alertness.disturbance
        if disturbance and disturbance.cause == "lost" and not disturbance.source:
            return self._loss(npc, disturbance.who)
        return disturbance.provenance() if disturbance else None

    # Its target

    def _assigned(self, npc: Actor, target: int) -> Cause | None:
        """The cause of a target that the NPC has not chosen for its threat."""
        select, id_ = npc.tracker.select, target >> SLOT_BITS
        if select == "combat_threat" or npc.planner.causes is None:
            return None
        if target in (npc.tracker.scripted, npc.tracker.buddy_target):
            return Cause("order_about", about=id_, detail="ordered to attack")
        if target == npc.tracker.defends_against:
            return Cause("defends", actor=id_, about=id_)
        if select and npc.alertness.disturbance is None:
            return Cause("selected", about=id_, detail=select)
        return None

    def _new_target(self, npc: Actor) -> StoredCause:
        target = self._targets[npc.slot]
        if not target:
            return self.former_target(npc)
        return (
            (self._assigned(npc, target) if npc.tracker.select != "combat_threat" else None)
            or self._sighting(npc, target)
            or self._news(npc, target)
            or Cause("picked", about=target >> SLOT_BITS)
        )

    def _attack_order(self, npc: Actor) -> StoredCause:
        id_ = npc.tracker.scripted >> SLOT_BITS
        return Cause("order_about", about=id_, detail="ordered to attack") if id_ else None

    def _loss(self, npc: Actor, target: int) -> StoredCause:
        fact, id_ = self.game.core.perception.fact(npc.handle, target), target >> SLOT_BITS
        if fact is None:
            return Cause("lost", None, id_, id_) if target else None
        seen = fact.sense in ("sight", "glimpse")
        return Cause("lost_sight" if seen else "lost", fact.sensed_at, id_, id_, fact.at)

    def _lost_target(self, npc: Actor) -> StoredCause:
        return self._loss(npc, self._targets[npc.slot])

    def _fate(self, handle: int) -> StoredCause:
        """What has become of an actor, unless it is still on its feet."""
        other, id_ = self.game.actors.get(handle), handle >> SLOT_BITS
        if other is None:
            return Cause("gone", about=id_) if handle else None
        if other.conscious:
            return None
        key = b":knocked_out" if other.alive else b":died"
        return pack_cause(key, self._acted_at[other.slot], id_, id_)

    def former_target(self, npc: Actor) -> StoredCause:
        former = self._former_targets[npc.slot]
        if not former:
            return None
        return self._fate(former) or Cause("dropped", about=former >> SLOT_BITS)

    def _victim(self, npc: Actor) -> StoredCause:
        return None if self._targets[npc.slot] else self._fate(npc.tracker.taunted_body)

    # Blows and morale

    def _hit(self, npc: Actor) -> bytes:
        by = self._hurt_by[npc.slot] >> SLOT_BITS
        # A hit before the first tick is noted as in that tick.
        return pack_cause(b":hit", min(self._hurt_at[npc.slot], self.game.tick), by, by)

    def fresh_hit(self, npc: Actor) -> StoredCause:
        """A hit in this tick or the last."""
        hurt_at = self._hurt_at[npc.slot]
        return self._hit(npc) if hurt_at and self.game.tick - hurt_at <= 1 else None

    def _grapple(self, npc: Actor) -> StoredCause:
        id_ = self._grappled[npc.slot] >> SLOT_BITS
        return Cause("grapple", None, id_, id_) if id_ else self.fresh_hit(npc)

    def _under_fire(self, npc: Actor) -> StoredCause:
        id_ = self._shooters[npc.slot] >> SLOT_BITS
        return Cause("under_fire", None, id_, id_)

    def _catalyst(self, npc: Actor) -> StoredCause:
        mood = npc.own_inventory and npc.own_inventory.catalyst
        return Cause("morale", detail=f"was {mood} by a catalyst") if mood else None

    def _jolt(self, npc: Actor) -> StoredCause:
        return MORALE_ROSE if self._emboldened[npc.slot] else MORALE_FELL

    # Alerts and alarms

    def _latest_enemy(self, npc: Actor) -> Cause | None:
        """What the NPC has just learnt that made it sure of an enemy."""
        if target := self._targets[npc.slot]:
            return self._news(npc, target)
        for fact in self.game.core.perception.enemies(npc.slot):
            news = self._news(npc, fact.who)
            if news and (fact.awareness == "definite" or news.key == "alarm"):
                return news
        return None

    def _surprise(self, npc: Actor) -> StoredCause:
        if npc.alertness.lingering != "surprised":
            return "is calming down"
        if cause := self._sighting(npc, self._targets[npc.slot]):
            return cause
        seen = (self._sighting(npc, who) for who, _ in self.game.core.perception.in_sight(npc.slot))
        return next(filter(None, seen), None) or self._latest_enemy(npc) or "was startled"

    def _high_alarm(self, npc: Actor) -> StoredCause:
        area = self.game.places.areas.get(npc.alertness.area or "")
        if area is None or npc.alertness.alarm not in HIGH_ALARMS:
            return None
        if (news := area.news) is None:
            return Cause("alarm_level", area.changed_at, detail=area.name)
        return Cause("alarm", news.tick, news.by, news.enemy >> SLOT_BITS, news.at, area.name)

    def _rousing(self, npc: Actor) -> StoredCause:
        hurt = self._is_news(self._hurt_at[npc.slot])
        return self._latest_enemy(npc) or (self._hit(npc) if hurt else self._high_alarm(npc))

    def _fright(self, npc: Actor) -> StoredCause:
        if npc.alertness.menaced_until:
            return "was menaced"
        if cause := self._rousing(npc):
            return cause
        slot, stimulus = npc.slot, STIMULI[self._stimulus[npc.slot]]
        if stimulus in FRIGHTENING and self._is_news(self._noticed_at[slot]):
            id_ = self._noticed[slot] >> SLOT_BITS
            about = 0 if stimulus == "ally_damaged" else id_
            return Cause(stimulus, self._noticed_at[slot], id_, about)
        for one in (npc.alertness.disturbance, *(npc.tracker.pending or {}).values()):
            if one and one.cause in ("told", "ally_threatened"):
                return one.provenance()
        return None

    def _report(self, npc: Actor) -> StoredCause:
        if npc.job.report is None:
            return None
        news = npc.job.report.news
        id_, other = news.who >> SLOT_BITS, self.game.actors.get(news.who)
        if news.ordered:
            return Cause("order", news.origin, 0, id_, news.at, "ordered to raise the alarm")
        if other and not other.conscious and self.game.sides.relation(npc, other) == "allied":
            return Cause("body", news.origin, id_, id_, news.at)
        return news.source or self.knowledge(npc, news.who)

    # Orders

    def _errand(self, npc: Actor) -> StoredCause:
        order = npc.job.order
        if not isinstance(order, MoveOrder):
            return None
        return Cause("order", None, 0, order.target >> SLOT_BITS, order.to, "ordered to move")

    def _task(self, npc: Actor) -> StoredCause:
        task = npc.job.task
        if isinstance(task, UseNodeTask):
            return Cause("order", detail=f"ordered to use {task.node}")
        if isinstance(task, GuideTask):
            player = task.player >> SLOT_BITS
            return Cause("order_about", None, 0, player, task.to, "ordered to lead")
        return None
