"""Keeps a plugin's step from leaving anything in the world that could not be saved or sent."""

from collections.abc import Callable
from typing import Any

from ...components.plain_data import UNSAVEABLE, check_plain
from ...components.registry import is_plugin
from ..core import Actor
from ..core.guard import check_sendable
from .step import Done, Push, Recall, Step


def is_users(step: type[Step[Any]]) -> bool:
    return is_plugin(step.__module__)


def _check_kept(name: str, npc: Actor, state: object, outcome: object) -> None:
    try:
        check_plain(state)
        if isinstance(outcome, Push):
            check_plain(outcome.state)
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
        frame = npc.frame if keeps else None
        outcome = npc.game.guard.call(who, True, method, npc, *more)
        # The state of a step that has ended goes with it.
        if frame:
            _check_kept(name, npc, None if isinstance(outcome, Done) else frame.state, outcome)
        return outcome

    return call


def guard(step: Step[Any]) -> None:
    """A fault then shows as the step raising, in the same tick on every run."""
    for method in ("refuse", "start", "resume", "child_ended", "stop"):
        keeps = method not in ("refuse", "stop")
        vars(step)[method] = _guarded(step.name, getattr(step, method), keeps)
