"""Marks where a long job may stop for a moment, so that a server's other worlds can tick.

The marks do nothing unless `server/worlds/pacing.py` is running the job.
"""

from collections.abc import Callable
from typing import Protocol, TypeVar, TypeVarTuple

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")


class Pacer(Protocol):
    def pause(self) -> None: ...
    def run_unpaced(self, call: Callable[[], T]) -> T: ...


_pacer: Pacer | None = None


def set_pacer(pacer: Pacer | None) -> None:
    """Names the job that has the turn, or None while the event loop has it."""
    global _pacer
    _pacer = pacer


def pause_point() -> None:
    """Other worlds and other jobs may run here, so hold no lock and leave no global half made."""
    if _pacer is not None:
        _pacer.pause()


def beside_loop(function: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
    """Makes a long call while the event loop runs on.

    The call must spend its time in C without the GIL, and must use neither esper nor anything
    that another world could change.
    """
    if _pacer is None:
        return function(*arguments)
    return _pacer.run_unpaced(lambda: function(*arguments))
