"""The steps that run nested entries: `priority`, `sequence` and `choice`."""

from dataclasses import dataclass
from typing import Any

from ...config.schema.trees import PRIORITY
from ...native import NEVER, Wake
from ..core import Actor
from .entry import Entry, blocked_reason, start_cooldown
from .step import Done, Outcome, Push, Recall, Refusal, Step, StepTuning, Wait, step

WHILE_RUNNING = Wait(Wake.CONDITIONS | Wake.ORDERS)


@dataclass(slots=True)
class State:
    # The name of the nested entry that is running, and why it is being stopped, if it is.
    running: str | None = None
    stopping: str | None = None
    # The stance that the NPC had before that entry took another.
    posture: int | None = None


@dataclass(slots=True)
class PushEntry(Push):
    """Runs a nested entry, with the tuning that its tree gives it."""

    entry: str = ""


def refusal_of(npc: Actor, entry: Entry) -> Refusal | None:
    """Why a nested entry cannot start now. It changes nothing."""
    game = npc.game
    if reason := entry.gate_refusal(npc, game.tables.conditions[npc.slot] | npc.flags):
        return Refusal(reason, until=Wake.CONDITIONS)
    if blocked := blocked_reason(npc.planner, entry, game.tick):
        left = None if blocked[1] == NEVER else (blocked[1] - game.tick) / game.rate
        return Refusal(blocked[0], until=Wake.ORDERS, seconds=left)
    return entry.refuse(npc)


class Composite(Step[StepTuning, State]):
    """Runs one nested entry at a time, and stops it if its gates shut."""

    # The tree fills this in.
    entries: tuple[Entry, ...] = ()

    def _refusal_of_all(self, npc: Actor, entries: list[Entry]) -> Refusal | None:
        """None if any of the entries can start."""
        until, seconds, reasons = 0, list[float](), []
        for entry in entries:
            if (refusal := refusal_of(npc, entry)) is None:
                return None
            until |= refusal.until
            reasons.append(f"{entry.name} {refusal.reason}")
            if refusal.seconds is not None or not refusal.until:
                seconds.append(refusal.seconds or npc.game.scenario.world.retry_interval)
        return Refusal(
            "; ".join(reasons) or "has no entry to pick", until, min(seconds, default=None)
        )

    def _run(self, npc: Any, entry: Entry) -> Push:
        npc.state.running, npc.state.stopping = entry.name, None
        if entry.posture is not None:
            npc.state.posture = npc.game.tables.posture[npc.slot]
            npc.game.core.poses.set_posture(npc.handle, entry.posture, False)
        return PushEntry(entry.step.name, meanwhile=WHILE_RUNNING, entry=entry.name)

    def _running(self, npc: Any) -> Entry | None:
        return next((one for one in self.entries if one.name == npc.state.running), None)

    def _why_stop(self, npc: Actor, entry: Entry) -> str | None:
        bits = npc.game.tables.conditions[npc.slot] | npc.flags | entry.held
        blocked = blocked_reason(npc.planner, entry, NEVER)
        return entry.gate_refusal(npc, bits) or (blocked[0] if blocked else None)

    def resume(self, npc: Any, woke: int) -> Outcome:
        state, entry = npc.state, self._running(npc)
        if entry is None:
            return Done("its entry has gone from the tree", False)
        state.stopping = state.stopping or self._why_stop(npc, entry)
        if state.stopping is None:
            return WHILE_RUNNING
        # A move in progress delays the recall, and no step may resume without its `needs`.
        stack = npc.planner.stack
        for frame in stack[[one is npc.frame for one in stack].index(True) + 1 :]:
            frame.waits, frame.until = 0, NEVER
        return Recall(state.stopping)

    def child_ended(self, npc: Any, done: Done) -> Outcome:
        state, entry = npc.state, self._running(npc)
        if entry is None:
            return Done("its entry has gone from the tree", False)
        self.stop(npc, done.reason)
        if entry.cooldown:
            start_cooldown(npc.game, npc.planner, entry, npc.game.ticks(entry.cooldown))
        return self._after(npc, entry, Done(done.reason, done.succeeded and not state.stopping))

    def _after(self, npc: Any, entry: Entry, done: Done) -> Outcome:
        return done

    def stop(self, npc: Any, reason: str) -> None:
        if npc.state.posture is not None:
            npc.game.core.poses.set_posture(npc.handle, npc.state.posture, False)
            npc.state.posture = None


@step(PRIORITY)
class Priority(Composite):
    """Runs the first of its entries that can start.

    Outside a `sequence` or a `choice`, the list is laid out flat when its tree is built, so
    choosing among its entries costs no more than choosing at the top.
    """

    def refuse(self, npc: Any) -> Refusal | None:
        return self._refusal_of_all(npc, list(self.entries))

    def start(self, npc: Any) -> Outcome:
        first = next((one for one in self.entries if refusal_of(npc, one) is None), None)
        return self._run(npc, first) if first else Done("none of its entries can start", False)

    def resume(self, npc: Any, woke: int) -> Outcome:
        for entry in self.entries:
            if entry.name == npc.state.running or npc.state.stopping:
                break
            if refusal_of(npc, entry) is None:
                npc.state.stopping = entry.preempt_reason
        return super().resume(npc, woke)

    def _after(self, npc: Any, entry: Entry, done: Done) -> Outcome:
        return self.start(npc) if npc.state.stopping else done


@step("sequence")
class Sequence(Composite):
    """Runs its entries one after another. It fails if one of them cannot start or fails, unless
    that one is `optional`. After an interruption, it starts again from the first."""

    def refuse(self, npc: Any) -> Refusal | None:
        needed = next(
            (at for at, one in enumerate(self.entries) if not one.optional), len(self.entries)
        )
        return self._refusal_of_all(npc, list(self.entries[: needed + 1]))

    def start(self, npc: Any) -> Outcome:
        return self._run_from(npc, 0)

    def _run_from(self, npc: Any, first: int) -> Outcome:
        for entry in self.entries[first:]:
            if (refusal := refusal_of(npc, entry)) is None:
                return self._run(npc, entry)
            if not entry.optional:
                return Done(f"{entry.name} {refusal.reason}", False)
        return Done("ran to its end")

    def _after(self, npc: Any, entry: Entry, done: Done) -> Outcome:
        if not (done.succeeded or entry.optional):
            return Done(f"{entry.name} failed: {done.reason}", False)
        return self._run_from(npc, [one is entry for one in self.entries].index(True) + 1)


@step("choice")
class Choice(Composite):
    """Runs one of its entries that can start, picked at random by their `weight`."""

    def refuse(self, npc: Any) -> Refusal | None:
        return self._refusal_of_all(npc, [one for one in self.entries if one.weight])

    def start(self, npc: Any) -> Outcome:
        able = [one for one in self.entries if one.weight and refusal_of(npc, one) is None]
        if not able:
            return Done("none of its entries can start", False)
        total = 0.0
        for entry in able:
            total += entry.weight
        left = npc.random(0, total)
        for entry in able[:-1]:
            if (left := left - entry.weight) < 0:
                return self._run(npc, entry)
        return self._run(npc, able[-1])
