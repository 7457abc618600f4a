"""Keeps a user's own step from leaving anything in the world that could not be saved or sent."""

from collections.abc import Callable
from typing import Any

import msgpack

from ..core import Actor
from .memory import check_memory
from .step import Done, Push, Recall, Step

UNSAVEABLE = (TypeError, ValueError, OverflowError, RecursionError)


def is_users(step: type[Step[Any]]) -> bool:
    return not step.__module__.startswith("garrison.")


def _try_sending(value: object) -> None:
    msgpack.unpackb(msgpack.packb(value, buf_size=256))  # type: ignore[call-arg]


def _check_events(name: str, raised: list[Any]) -> None:
    """An event has its number already, so a field that cannot be sent is emptied."""
    fault = None
    for made in raised:
        for field, value in made.items() if type(made) is dict else ():
            try:
                _try_sending(value)
            except UNSAVEABLE as error:
                made[field], fault = None, f"{made['kind']} with a bad {field}: {error}"
    if fault:
        raise TypeError(f"the step {name} emitted {fault}")


def _check_kept(name: str, npc: Actor, state: object, outcome: object) -> None:
    try:
        check_memory(state)
        if isinstance(outcome, Push):
            check_memory(outcome.state)
        elif isinstance(outcome, Done):
            _try_sending((outcome.reason, outcome.succeeded))
        elif isinstance(outcome, Recall):
            _try_sending(outcome.reason)
    except UNSAVEABLE as error:
        raise TypeError(
            f"the step {name} keeps for actor {npc.id} what cannot be saved: {error}"
        ) from None


def _guarded(name: str, method: Callable[..., Any], keeps: bool) -> Callable[..., Any]:
    def call(npc: Actor, *more: object) -> Any:
        events = npc.game.events.waiting.items
        before, frame = len(events), npc.frame if keeps else None
        try:
            outcome = method(npc, *more)
        except (Exception, KeyboardInterrupt):
            raise
        except BaseException as error:
            raise RuntimeError(f"the step {name} raised {error!r}") from error
        finally:
            if len(events) > before:
                _check_events(name, events[before:])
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
