"""One tick of a plan tree: reset, presentation, select, update and unwind."""

from typing import Any

from ...components.causes import StoredCause
from ...components.planner import ExtraConditions, Planner, ThinkStagger
from ...native import NEVER, Wake
from ..core import Actor, Game, Is, System, system
from ..core.conditions import IN_C, bits_of
from .causes import DISTURBANCES
from .entry import Entry, blocked_reason, start_cooldown
from .stack import WAKES, Stacks
from .step import Done, Refusal, Wait
from .tree import Tree

ALWAYS_RESELECTS = Wake.CONDITIONS | Wake.ORDERS
TIME = Wake.TIME
PRESENTING = Is.PRESENTING
FIGHT_BITS = Is.HAS_TARGET | Is.TARGET_LOST
DEFAULT_REASON = "the first entry that could start"
OTHER_TARGET = "has another target"
# When one cause wakes more NPCs than this, their thinking is spread over STAGGER_SECONDS.
MAX_THINKS_AT_ONCE = 1000
STAGGER_SECONDS = 0.2


@system("plan_tree")
class Planning(System):
    """Ticks the tree of each NPC that has a reason to wake."""

    ignores_corpses = True

    def __init__(self, game: Game) -> None:
        super().__init__(game)
        self.stacks = Stacks(game)
        self.trees, self.causes = self.stacks.trees, self.stacks.causes
        self._conditions = game.tables.conditions
        self._conditions_seen = game.tables.ints("signals.conditions_seen")
        self._chosen_with = game.tables.ints("histories.chosen_with")
        self._waits, self._wake_at = game.tables.waits, game.tables.wake_at
        self._steady_until = game.tables.steady_until
        self._retry = game.ticks(game.scenario.world.retry_interval)
        self._failure_pause = game.ticks(game.scenario.world.failure_pause)
        self._stagger = game.singleton(ThinkStagger)
        for archetype in game.archetypes.values():
            game.archetypes.tune(
                archetype, watched_conditions=self.trees[archetype.tree].watched & IN_C
            )

    def process(self) -> None:
        actors, think = self.game.actors.by_slot, self.think
        woken = self.game.core.simulation.collect_wakes()
        if self._stagger.until:
            woken = self._limit_wakes(woken)
        for slot, woke in woken:
            npc = actors[slot]
            if npc is not None:
                think(npc, woke)

    def stagger(self, woken: int) -> None:
        """Call this after waking so many NPCs. Too many of them think over a few ticks."""
        if woken > MAX_THINKS_AT_ONCE and not self._stagger.until:
            self._stagger.until = self.game.tick + self.game.ticks(STAGGER_SECONDS)

    def _limit_wakes(self, woken: list[tuple[int, int]]) -> list[tuple[int, int]]:
        """Returns this tick's share. The rest wake again in the next tick, for the same reasons."""
        game = self.game
        ticks = self._stagger.until - game.tick + 1
        if ticks <= 1:
            self._stagger.until = 0
            return woken
        share = max(MAX_THINKS_AT_ONCE, len(woken) // ticks)
        for slot, woke in woken[share:]:
            if npc := game.actors.by_slot[slot]:
                npc.signal(woke & ~(TIME | Wake.CONDITIONS))
                if woke & Wake.CONDITIONS:
                    self._conditions_seen[slot] ^= self.trees[npc.archetype.tree].watched & IN_C
        return woken[:share]

    def on_died(self, actor: Actor) -> None:
        self.reset(actor, "died", self.causes.fresh_hit(actor))

    def on_revived(self, actor: Actor) -> None:
        self.reset(actor, "revived")

    def on_removed(self, actor: Actor) -> None:
        self.reset(actor, "removed")

    def on_restored(self) -> None:
        for actor, extra in self.game.each(ExtraConditions):
            actor.flags = bits_of(extra.names)

    def think(self, npc: Actor, woke: int, forced: bool = False) -> None:
        """Ticks one NPC's tree. `woke` has the `Wake` bits, and with `forced` only entries marked
        `forced` may start."""
        planner, now = npc.planner, self.game.tick
        if planner.suspended:
            self._waits[npc.slot], self._wake_at[npc.slot] = 0, NEVER
            return
        tree = self.trees[npc.archetype.tree]
        reselects = woke & (planner.asks_on | ALWAYS_RESELECTS) or now >= planner.asks_at
        if not (reselects and self._select(npc, tree, forced)) and planner.entry is not None:
            entry = tree.entries[planner.entry]
            done = self._update(npc, entry, woke, now)
            if done is not None:
                self._start_cooldown(planner, entry, done, min_ticks=0)
                self._select(npc, tree, forced, entry, done.reason)

        waits, wake_at = planner.asks_on, planner.asks_at
        for frame in planner.stack:
            waits |= frame.waits
            if frame.until < wake_at:
                wake_at = frame.until
        slot = npc.slot
        self._waits[slot] = waits
        self._wake_at[slot] = wake_at

    def _update(self, npc: Any, entry: Entry, woke: int, now: int) -> Done | None:
        """Resumes the steps that were waiting for one of these wakes, parents first."""
        stack = npc.planner.stack
        try:
            for frame in stack:
                reasons = woke & frame.waits if now < frame.until else woke & frame.waits | TIME
                if not reasons:
                    continue
                npc.frame = frame
                step = entry.step if frame is stack[0] else self.stacks.step_of(npc, frame)
                outcome = Done(*frame.parked) if frame.parked else step.resume(npc, reasons)
                if type(outcome) is not Wait:
                    depth = 0 if frame is stack[0] else [one is frame for one in stack].index(True)
                    done = self.stacks.settle(npc, entry, depth, outcome)
                    if done is not None or not frame.parked:
                        return done
                elif outcome.seconds is None:
                    frame.waits, frame.until = outcome.until & WAKES, NEVER
                else:
                    self.stacks.wait(frame, outcome)
        except Exception as error:
            return self._fail(npc, entry, error)
        return None

    def _fail(self, npc: Actor, entry: Entry, error: Exception) -> Done:
        reason = self.stacks.switch_off(npc, entry, error)
        self.stacks.unwind(npc, entry, 0, reason)
        return Done(reason, False)

    def _start_cooldown(self, planner: Planner, entry: Entry, done: Done, min_ticks: int) -> None:
        """Waits `min_ticks`, or the failure pause after a failure, or the cooldown if longer."""
        ticks = max(
            min_ticks if done.succeeded else self._failure_pause,
            self.game.ticks(entry.cooldown) if entry.cooldown else 0,
        )
        if ticks:
            start_cooldown(self.game, planner, entry, ticks)

    def _select(
        self,
        npc: Actor,
        tree: Tree,
        forced: bool,
        ended: Entry | None = None,
        reason: str = DEFAULT_REASON,
    ) -> bool:
        """Stops the running entry if its gates have shut, and starts a higher one if it can.
        Returns whether what was running has been replaced or stopped. `ended` is an entry that has
        just ended by itself, for `reason`."""
        planner, stacks, now, slot = npc.planner, self.stacks, self.game.tick, npc.slot
        bits = self._conditions[slot] | npc.flags
        running = None if planner.entry is None else tree.entries[planner.entry]
        stopped = None
        if (bits & PRESENTING != 0) is not planner.in_scene:
            planner.in_scene = not planner.in_scene
            stopped = "a scripted scene began" if planner.in_scene else None
        if running is not None and stopped is None:
            bits |= running.held
            if now < self._steady_until[npc.slot]:
                planner.asks_on, planner.asks_at = 0, self._steady_until[npc.slot]
                if running.needs & ~bits or planner.stack[0].parked:
                    self._park(planner, running.gate_refusal(npc, bits), planner.asks_at)
                return False
            if running.needs & ~bits or running.forbids & bits:
                stopped = running.gate_refusal(npc, bits)
                if now < planner.pauses_until and self._may_pause(npc, tree, running, bits):
                    self._park(planner, stopped, planner.pauses_until)
                    return False
            elif now < planner.pauses_until and planner.stack[0].parked:
                stopped = OTHER_TARGET
            elif planner.switched_off and (blocked := blocked_reason(planner, running, NEVER)):
                stopped = blocked[0]
        old, shut = None, 0
        if running is not None and stopped is not None:
            shut = running.needs & ~bits | running.forbids & bits
            self._interrupt(npc, running, stopped)
            old, reason, running = running.name, stopped, None
        elif ended is not None:
            # It may have ended for want of a target, after a pause.
            old, shut = ended.name, (ended.needs & ~bits | ended.forbids & bits) & FIGHT_BITS

        entry = self._choose(npc, tree, running, forced)
        cause = None
        if shut or (ended is None and (entry is not None or old is not None)):
            cause = self._cause(npc, entry, running, shut, stopped)
        elif entry is not None and (waiting := entry.needs & DISTURBANCES):
            cause = self.causes.of_change(npc, waiting, waiting)
        self._chosen_with[slot] = self._conditions_seen[slot]
        while entry is not None:
            if running is not None:
                self._interrupt(npc, running, entry.preempt_reason)
                old, reason, running = running.name, entry.preempt_reason, None
            stacks.note(npc, old, entry.name, reason, cause)
            try:
                done = stacks.begin(npc, entry)
            except Exception as error:
                done = self._fail(npc, entry, error)
            if done is None:
                return True
            # An entry that ends as it starts needs a cooldown, or it would start again for ever.
            self._start_cooldown(planner, entry, done, min_ticks=self._retry)
            old, reason, cause = entry.name, done.reason, None
            entry = self._choose(npc, tree, None, forced)
        if old is not None:
            stacks.note(npc, old, None, reason, cause)
        return old is not None

    def _cause(
        self, npc: Actor, entry: Entry | None, running: Entry | None, shut: int, stopped: str | None
    ) -> StoredCause:
        """Why `entry` is about to start. Either it takes over from `running`, or the last entry has
        been `stopped` because of the gates `shut`, or nothing ran."""
        bits, causes = self._conditions_seen[npc.slot], self.causes
        changed = shut & IN_C
        if entry is not None:
            changed |= (entry.needs | entry.forbids) & (bits ^ self._chosen_with[npc.slot])
        cause = causes.of_change(npc, changed, bits) if changed else None
        if running is not None and entry is not None:
            return cause or causes.of_preemption(npc, entry, running)
        if stopped is None:
            # Taking up its job is routine.
            return None if type(cause) is str else cause
        if cause or shut & IN_C:
            return cause
        return causes.former_target(npc) if stopped == OTHER_TARGET else stopped

    def _may_pause(self, npc: Actor, tree: Tree, running: Entry, bits: int) -> bool:
        """Whether the entry lacks a target, and only a lower one would take its place."""
        if not running.needs & Is.HAS_TARGET or bits & FIGHT_BITS == Is.HAS_TARGET:
            return False
        if bits & (running.forbids & ~FIGHT_BITS | Is.HAS_ERRAND):
            return False
        place, planner, now = tree.order[running.name], npc.planner, self.game.tick
        self._conditions_seen[npc.slot] = self._conditions[npc.slot]
        for entry in tree.open_entries[bits & tree.watched]:
            if tree.order[entry.name] > place:
                break
            if not blocked_reason(planner, entry, now) and not (
                entry.may_refuse and self._refusal_waits(npc, entry)
            ):
                return False
        planner.asks_on, planner.asks_at = 0, NEVER
        return True

    def _park(self, planner: Planner, reason: str | None, until: int) -> None:
        """Freezes the steps until a pause ends, or a move that cannot be interrupted. Steps rely on
        their `needs`, so none may resume without them."""
        for frame in planner.stack:
            frame.waits, frame.until = 0, NEVER
        root = planner.stack[0]
        root.parked, root.until = root.parked or (reason or "", True), until

    def _interrupt(self, npc: Actor, entry: Entry, reason: str) -> None:
        self.stacks.unwind(npc, entry, 0, reason)
        if entry.cooldown:
            self._start_cooldown(npc.planner, entry, Done(reason), min_ticks=0)

    def _choose(self, npc: Actor, tree: Tree, running: Entry | None, forced: bool) -> Entry | None:
        """The first entry above the running one that can start. Notes what the others wait for."""
        planner, now = npc.planner, self.game.tick
        asks_on, asks_at, chosen = 0, NEVER, None
        # Any change from exactly these bits is a reason to wake, even a change back to the old.
        bits = self._conditions_seen[npc.slot] = self._conditions[npc.slot]
        flags = npc.flags | running.held if running else npc.flags
        for entry in tree.open_entries[(bits | flags) & tree.watched]:
            if entry is running:
                break
            if (planner.cooling or planner.switched_off) and (
                blocked := blocked_reason(planner, entry, now)
            ):
                asks_at = min(asks_at, blocked[1])
            elif forced and not entry.forced:
                asks_at = now + 1
            elif entry.may_refuse and (waits := self._refusal_waits(npc, entry)):
                asks_on = asks_on | waits[0]
                asks_at = min(asks_at, waits[1])
            else:
                chosen = entry
                break
        planner.asks_on, planner.asks_at = asks_on, asks_at
        return chosen

    def _refusal_waits(self, npc: Actor, entry: Entry) -> tuple[int, int] | None:
        """None if the step can start, and otherwise the wakes and the tick that it waits for."""
        try:
            refusal: Refusal | None = entry.refuse(npc)
            if refusal is None:
                return None
            until = refusal.until & WAKES
            if refusal.seconds is not None:
                return until, self.game.tick + self.game.ticks(refusal.seconds)
            return until, NEVER if until else self.game.tick + self._retry
        except Exception as error:
            self.stacks.switch_off(npc, entry, error)
            return 0, NEVER

    def reset(self, npc: Actor, reason: str, cause: StoredCause = None) -> None:
        """Stops everything that is running. The tree chooses afresh on the NPC's next tick."""
        planner = npc.planner
        if planner.entry is not None:
            self.stacks.note(npc, planner.entry, None, reason, cause)
            self.stacks.unwind(
                npc, self.trees[npc.archetype.tree].entries[planner.entry], 0, reason
            )
        planner.asks_at = self._wake_at[npc.slot] = 0

    def restart_if_needing(self, npc: Actor, conditions: int, reason: str) -> None:
        """Resets the tree if a step that is running needs any of these conditions."""
        planner, tree = npc.planner, self.trees[npc.archetype.tree]
        nested = (tree.nested.get(frame.entry or "") for frame in planner.stack)
        if any(
            one and one.needs & conditions
            for one in (tree.entries.get(planner.entry or ""), *nested)
        ):
            self.reset(npc, reason)

    def give_orders(self, npc: Actor, at_once: bool = True) -> None:
        """Tells the tree that the job has changed. With `at_once`, it waits out no cooldown."""
        if at_once:
            npc.planner.cooling = None
        npc.signal(Wake.ORDERS)

    def has_entry_for(self, npc: Actor, condition: int) -> bool:
        """Whether any entry of the NPC's tree needs this condition."""
        return bool(self.trees[npc.archetype.tree].needed & condition)

    def can_attack(self, npc: Actor) -> bool:
        """Whether any entry of the NPC's tree would carry out an order to attack."""
        tree = self.trees[npc.archetype.tree]
        entries = (*tree.entries.values(), *tree.nested.values())
        return any(entry.step.obeys_attack_orders for entry in entries)
