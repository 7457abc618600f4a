"""The stack of active steps: starting, resuming and unwinding them."""

from collections.abc import Mapping
from copy import copy
from typing import Any

import structlog

from ...components.causes import Cause, StoredCause, packed
from ...components.planner import Frame, Transition
from ...native import NEVER, Wake
from ..core import Actor, Game, event
from ..core.conditions import IN_C
from ..core.guard import error_text
from .causes import Causes
from .composites import Composite, PushEntry
from .entry import Entry
from .step import STEPS, Done, Outcome, Push, Recall, Step, Wait
from .tree import build_trees, make_step

# What can be waited for by name. Time is waited for in seconds.
WAKES = 0xFFFFFF & ~Wake.TIME
TRANSITION = ("tick", "from", "to", "reason")
MAX_SHARED_TRANSITIONS = 1024
MAX_DEPTH = 16
MAX_ANSWERS_IN_A_TICK = 64
STEP_FAILED = event(
    "step_failed",
    "A step raised, and its entry has been switched off for this NPC.",
    entry=(str, "The entry's name."),
    error=(str, "What it raised."),
)
log = structlog.get_logger()


def _first_state(step: Step[Any], given: Any) -> Any:
    """The state of a child, from what its parent pushed."""
    state_type = step._state_type
    if state_type is None:
        return None
    if state_type is dict:
        return dict(given)
    if type(given) is state_type:
        return copy(given)
    if not isinstance(given, Mapping):
        raise TypeError(f"{step.name} takes a dict or a {state_type.__name__}, not {given!r}")
    return state_type(**given)


class Stacks:
    def __init__(self, game: Game) -> None:
        self.game = game
        self.trees = build_trees(game)
        self.causes = Causes(game)
        self._children: dict[str, Step[Any]] = {}
        nested = max((len(tree.nested) for tree in self.trees.values()), default=0)
        self._most_answers = MAX_ANSWERS_IN_A_TICK + 2 * nested
        self._logged: set[str] = set()
        self._step_words = game.words["step"].indexes
        self._history = game.scenario.world.history
        self._transitions: dict[Transition, Transition] = {}
        self._steady_until, self._shown = game.tables.steady_until, game.tables.step
        self._ignores_beyond = game.tables.ignores_beyond
        self._posed, self._posture = game.tables.posed, game.tables.posture
        self._own_posture = game.tables.own_posture
        self._relax = game.core.movement.relax

    def child(self, name: str) -> Step[Any]:
        if name not in self._children:
            if name not in STEPS:
                raise LookupError(f'there is no step "{name}" to push')
            self._children[name] = make_step(self.game, name, {})
        return self._children[name]

    def step_of(self, npc: Actor, frame: Frame) -> Step[Any]:
        """The step of a frame above the first."""
        if frame.entry is None:
            return self.child(frame.step)
        entry = self.trees[npc.archetype.tree].nested.get(frame.entry)
        return entry.step if entry and entry.step.name == frame.step else self.stand_in(frame.step)

    def stand_in(self, name: str) -> Step[Any]:
        """A step to stop, in place of one whose entry has been edited away."""
        return make_step(self.game, name, None)

    def note(
        self, npc: Actor, old: str | None, new: str | None, reason: str, cause: StoredCause = None
    ) -> None:
        planner, shared = npc.planner, self._transitions
        history, causes = planner.history, planner.causes
        if len(shared) > MAX_SHARED_TRANSITIONS:
            shared.clear()
        if len(history) >= self._history:
            history = history[len(history) - self._history + 1 :]
        transition = self.game.tick, old, new, reason
        if type(reason) is str:  # a plugin's step may give any plain value
            transition = shared.setdefault(transition, transition)
        planner.history = history + (transition,)  # noqa: RUF005
        if type(cause) is Cause:
            cause = packed(cause, self.game.tick)
        if causes is not None:
            spare = len(causes) - len(history)
            planner.causes = (causes[spare:] if spare > 0 else causes) + (cause,)
        elif cause is not None:
            planner.causes = (cause,)

    def _cause_of_recall(
        self, npc: Actor, step: Step[Any], frame: Frame, reason: str
    ) -> StoredCause:
        """Why a nested entry is stopped: another takes over, or its own gates have shut."""
        entries = step.entries if isinstance(step, Composite) else ()
        running = next((one for one in entries if one.name == frame.state.running), None)
        if running is None:
            return None
        for entry in entries:
            if entry.preempt_reason == reason:
                return self.causes.of_nested(npc, entry, running)
        bits = self.game.tables.conditions[npc.slot]
        shut = (running.needs & ~bits | running.forbids & bits) & IN_C
        return self.causes.of_change(npc, shut, bits) if shut else reason

    def wait(self, frame: Frame, wait: Wait) -> None:
        frame.waits = wait.until & WAKES
        if wait.seconds is None:
            frame.until = NEVER
            return
        # As `Game.ticks`, without the call: every timed wait comes this way.
        ticks = int(wait.seconds * self.game.rate + 0.5)
        until = self.game.tick + (ticks if ticks > 0 else 1)
        frame.until = until if until < NEVER else NEVER

    def _push(self, npc: Any, step: Step[Any], state: object, entry: str | None) -> Outcome:
        name = step.name
        frame = npc.frame = Frame(name, state, entry=entry)
        npc.planner.stack.append(frame)
        self._shown[npc.slot] = self._step_words[name]
        return step.start(npc)

    def begin(self, npc: Any, entry: Entry) -> Done | None:
        """Returns the entry's result if it ends at once. This is the planner's hottest path, so it
        repeats `_push`, and the commonest case of `wait`, to save their calls."""
        planner, step = npc.planner, entry.step
        name, state_type = step.name, step._state_type
        planner.entry, planner.started_at = entry.name, self.game.tick
        frame = npc.frame = Frame(name, None)
        planner.stack.append(frame)
        self._shown[npc.slot] = self._step_words[name]
        if state_type:
            frame.state = state_type()
        if entry.posture is not None:
            self.game.core.poses.set_posture(npc.handle, entry.posture, False)
        outcome = step.start(npc)
        if type(outcome) is not Wait:
            return self.settle(npc, entry, 0, outcome)
        if outcome.seconds is None:
            frame.waits = outcome.until & WAKES
        else:
            self.wait(frame, outcome)
        return None

    def settle(self, npc: Any, entry: Entry, depth: int, outcome: Outcome) -> Done | None:
        """Acts on what a step has answered, until all are asleep or the entry has ended."""
        stack = npc.planner.stack
        # Each entry of a sequence may start and end at once.
        for _ in range(self._most_answers):
            frame = stack[depth]
            if type(outcome) is Done and frame is stack[-1] and not depth:
                # The commonest case: an entry with no child has ended.
                self.unwind(npc, entry, 0, outcome.reason, False)
                return outcome
            if isinstance(outcome, Wait):
                self.wait(frame, outcome)
                return None
            if isinstance(outcome, Recall) and len(stack) > depth + 1:
                if self.game.tick < self._steady_until[npc.slot]:
                    frame.waits, frame.until = 0, self._steady_until[npc.slot]
                    return None
                parent = self.step_of(npc, frame) if depth else entry.step
                cause = self._cause_of_recall(npc, parent, frame, outcome.reason)
                self.note(npc, stack[-1].step, frame.step, outcome.reason, cause)
                self.unwind(npc, entry, depth + 1, outcome.reason)
                npc.frame = frame
                outcome = parent.child_ended(npc, Done(outcome.reason))
                continue
            if not isinstance(outcome, (Done, Push)):
                raise TypeError(f"{frame.step} answered {outcome!r}, and not Wait, Done or Push")
            if len(stack) > depth + 1:
                if isinstance(outcome, Done) and self.game.tick < self._steady_until[npc.slot]:
                    frame.parked = outcome.reason, outcome.succeeded
                    frame.waits, frame.until = 0, self._steady_until[npc.slot]
                    return None
                self.note(npc, stack[-1].step, frame.step, "its parent moved on")
                self.unwind(npc, entry, depth + 1, "its parent moved on")
            if isinstance(outcome, Push):
                depth += 1
                if depth == MAX_DEPTH:
                    raise RecursionError(f"{frame.step} pushed more than {MAX_DEPTH} steps deep")
                self.wait(frame, outcome.meanwhile)
                nested = outcome.entry if isinstance(outcome, PushEntry) else None
                if nested is not None:
                    child = self.trees[npc.archetype.tree].nested[nested].step
                else:
                    # A plugin may have taken the name of the step that one of ours pushes.
                    by_plugin = frame.step in STEPS.plugins
                    child = self.child(outcome.step if by_plugin else STEPS.ours(outcome.step))
                self.note(npc, frame.step, nested or child.name, "pushed by its parent")
                outcome = self._push(npc, child, _first_state(child, outcome.state), nested)
                continue
            self.unwind(npc, entry, depth, outcome.reason, interrupted=False)
            if depth == 0:
                return outcome
            depth -= 1
            npc.frame = stack[depth]
            self.note(npc, frame.entry or frame.step, npc.frame.step, outcome.reason)
            parent = self.step_of(npc, npc.frame) if depth else entry.step
            parked = npc.frame.parked
            outcome = Done(*parked) if parked else parent.child_ended(npc, outcome)
        raise RuntimeError(f"{entry.name} kept pushing and ending steps within one tick")

    def unwind(
        self, npc: Any, entry: Entry, depth: int, reason: str, interrupted: bool = True
    ) -> None:
        """Stops the steps from a depth down, children first, and takes back what they held."""
        planner = npc.planner
        stack = planner.stack
        while len(stack) > depth:
            frame = npc.frame = stack.pop()
            try:
                step = self.step_of(npc, frame) if stack else entry.step
                if step._has_stop:
                    step.stop(npc, reason)
            except Exception as error:
                self.switch_off(npc, entry, error)
            if frame.node is not None:
                self.game.places.nodes[frame.node].holder, frame.node = 0, None
        self._relax(npc.handle, interrupted)
        if interrupted:
            self._steady_until[npc.slot] = 0
        if stack:
            self._shown[npc.slot] = self._step_words[stack[-1].step]
        else:
            self._shown[npc.slot], planner.entry = 0, None
            self._ignores_beyond[npc.slot] = 0
            if self._posed[0]:
                self._posture[npc.slot] = self._own_posture[npc.slot]

    def switch_off(self, npc: Actor, entry: Entry, error: Exception) -> str:
        text = error_text(error)
        if entry.step.name not in self._logged:
            self._logged.add(entry.step.name)
            log.error("a step raised", step=entry.step.name, actor=npc.id, exc_info=error)
        planner = npc.planner
        planner.switched_off = (planner.switched_off or {}) | {entry.name: f"it raised {text}"}
        npc.emit(STEP_FAILED, entry=entry.name, error=text)
        return f"it raised {text}"
