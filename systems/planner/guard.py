"""Keeps a plugin's step from leaving anything in the world that could not be saved or sent."""

from collections.abc import Callable
from dataclasses import is_dataclass, replace
from functools import cache
from typing import Any

from pydantic import TypeAdapter, ValidationError

from ...components.plain_data import UNSAVEABLE, check_plain, fields_of
from ...components.planner import Frame
from ...components.registry import is_plugin
from ..core import Actor
from ..core.guard import check_sendable
from .step import STEPS, Done, Push, Recall, Step, state_type_of


def is_users(step: type[Step[Any]]) -> bool:
    return is_plugin(step.__module__)


def plain_state(state: Any) -> Any:
    """A typed state is saved as its fields, so that its class may be moved or renamed."""
    return fields_of(state) if is_dataclass(state) else state


@cache
def _adapter(state_type: Any) -> TypeAdapter[Any]:
    return TypeAdapter(state_type)


def _checked_push(name: str, push: Push) -> Push:
    """A shipped step's state is saved by its annotations, so what a plugin gives must fit them."""
    if push.step not in STEPS or push.step in STEPS.plugins:
        return push
    state_type: Any = state_type_of(push.step)
    if state_type is None:
        return push
    try:
        state = _adapter(state_type).validate_python(plain_state(push.state))
    except ValidationError as error:
        first = error.errors()[0]
        what = first["loc"][0] if first["loc"] else "state"
        raise TypeError(f"{name} pushes {push.step} with a bad {what}: {first['msg']}") from None
    check_sendable(fields_of(state))
    return replace(push, state=state)


def _check_kept(name: str, npc: Actor, state: object, outcome: object) -> None:
    try:
        check_plain(plain_state(state))
        if isinstance(outcome, Push):
            check_plain(plain_state(outcome.state))
        elif isinstance(outcome, Done):
            check_sendable((outcome.reason, outcome.succeeded))
        elif isinstance(outcome, Recall):
            check_sendable(outcome.reason)
    except UNSAVEABLE as error:
        raise TypeError(
            f"the step {name} keeps for actor {npc.id} what cannot be saved: {error}"
        ) from None


def _guarded(name: str, method: Callable[..., Any], keeps: bool) -> Callable[..., Any]:
    who = f"the step {name}"

    def call(npc: Actor, *more: object) -> Any:
        frame = npc.frame
        outcome = npc.game.guard.call(who, True, method, npc, *more)
        if not keeps:
            return outcome
        if npc.planner.entry is None:
            raise RuntimeError(f"{who} did something that reset its own NPC's tree")
        # The state of a step that has ended goes with it.
        _check_kept(name, npc, None if isinstance(outcome, Done) else frame.state, outcome)
        return _checked_push(name, outcome) if isinstance(outcome, Push) else outcome

    return call


def _with_blank_frame(step: Step[Any], refuse: Callable[[Actor], Any]) -> Callable[[Actor], Any]:
    """A step that is only being asked must not see, or change, the running step's state or node."""
    state_type = step._state_type or dict

    def call(npc: Actor) -> Any:
        running = getattr(npc, "frame", None)
        npc.frame = Frame(step.name, state_type())
        try:
            return refuse(npc)
        finally:
            if running:
                npc.frame = running

    return call


def guard(step: Step[Any]) -> None:
    """A fault then shows as the step raising, in the same tick on every run."""
    for method in ("refuse", "start", "resume", "child_ended", "stop"):
        keeps = method not in ("refuse", "stop")
        vars(step)[method] = _guarded(step.name, getattr(step, method), keeps)
    vars(step)["refuse"] = _with_blank_frame(step, vars(step)["refuse"])
