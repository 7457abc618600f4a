"""Runs a long job, such as making a world, a few milliseconds at a time.

The job has a thread only so that it can stop in the middle. It and the event loop take turns, and
each waits while the other runs. Two threads that ran freely would fight over esper's current
world, and every call into C would cost the loop a wait for the GIL.
"""

import asyncio
import contextlib
import contextvars
import gc
import threading
from collections.abc import Callable
from time import perf_counter
from typing import Generic, NamedTuple, TypeVar
from weakref import WeakValueDictionary

import esper

from ...config.pacing import set_pacer

T = TypeVar("T")
R = TypeVar("R")
# A turn ends at the first pause point after this many seconds.
TURN_SECONDS = 0.002
# A timer or a socket takes this many rounds of the loop to wake its task.
ROUNDS_BETWEEN_TURNS = 3
# A round that takes this many seconds shows that the loop is busy.
BUSY_SECONDS = 0.002
# The longest that a job gives way to a busy loop, before it takes a turn anyway.
GIVE_WAY_SECONDS = 0.03
# An urgent job then takes half as long as it gave way for, up to this many seconds.
URGENT_TURN_SECONDS = 0.05
# How often to ask whether a call that runs beside the loop has ended.
POLL_SECONDS = 0.001
# The next job begins once the one before has ended, or has had this many turns and polls. So a
# burst of small jobs runs in order, and does not hold the working memory of all of them at once.
HEAD_START = 40


class _Queues:
    """Where the jobs of one loop wait."""

    def __init__(self) -> None:
        self.to_begin = asyncio.Lock()
        # So that many jobs hold the loop no longer than one does.
        self.for_a_turn = asyncio.Lock()


_queues: WeakValueDictionary[asyncio.AbstractEventLoop, _Queues] = WeakValueDictionary()


class _Abandoned(KeyboardInterrupt):
    """Unwinds a job. Only an interrupt passes through the guard round a plugin's code."""


class _Globals(NamedTuple):
    """What `World._entered` changes. The loop and each job have their own."""

    world: str
    collecting: bool

    @classmethod
    def now(cls) -> "_Globals":
        return cls(esper.current_world, gc.isenabled())

    def swap_in(self) -> "_Globals":
        """Returns those that it has replaced."""
        replaced = self.now()
        esper.switch_world(self.world)
        (gc.enable if self.collecting else gc.disable)()
        return replaced


class _Job(Generic[T]):
    def __init__(self, work: Callable[[], T]) -> None:
        self.results: list[T] = []
        self.errors: list[BaseException] = []
        self.done = self.abandoned = False
        # True while the job is in a call that runs beside the loop.
        self.away = False
        self._globals = _Globals.now()
        self._deadline = 0.0
        self._job_may_run, self._loop_may_run = threading.Semaphore(0), threading.Semaphore(0)
        # A daemon, so that a loop that is closed with a job under way cannot hold up the exit.
        self._thread = threading.Thread(
            target=contextvars.copy_context().run, args=(self._run, work), name="paced", daemon=True
        )

    @property
    def is_under_way(self) -> bool:
        return self._thread.ident is not None and not self.done

    # On the loop's thread

    def take_turn(self, extra_seconds: float = 0.0) -> None:
        if self._thread.ident is None:
            self._thread.start()
        outer = self._globals.swap_in()
        set_pacer(self)
        self._deadline = perf_counter() + TURN_SECONDS + extra_seconds
        self._job_may_run.release()
        try:
            self._loop_may_run.acquire()
        except BaseException:
            # A signal's handler has raised. The job still has the turn.
            self.abandoned = True
            self._loop_may_run.acquire()
            raise
        finally:
            set_pacer(None)
            self._globals = outer.swap_in()

    # On the job's thread

    def _run(self, work: Callable[[], T]) -> None:
        self._job_may_run.acquire()
        try:
            self.results.append(work())
        except _Abandoned:
            pass
        except BaseException as error:
            self.errors.append(error)
        finally:
            self.done = True
            self._loop_may_run.release()

    def pause(self) -> None:
        if threading.get_ident() != self._thread.ident:
            return
        if perf_counter() >= self._deadline and not self.abandoned:
            self._loop_may_run.release()
            self._job_may_run.acquire()
        if self.abandoned:
            raise _Abandoned

    def run_unpaced(self, call: Callable[[], R]) -> R:
        if threading.get_ident() != self._thread.ident:
            return call()
        if self.abandoned:
            raise _Abandoned
        self.away = True
        self._loop_may_run.release()
        try:
            return call()
        finally:
            self.away = False
            self._job_may_run.acquire()


async def paced(work: Callable[[], T], urgent: bool = False) -> T:
    """Returns what `work` does, or raises it. The loop runs between the job's pause points.

    The job must leave alone any world that the loop uses meanwhile. If the task is cancelled, the
    job is unwound from its next pause point, and has ended by the time that this raises. An
    `urgent` job takes longer turns from a loop that is never idle.
    """
    job, loop = _Job(work), asyncio.get_running_loop()
    queues = _queues.setdefault(loop, _Queues())
    try:
        async with queues.to_begin:
            for _ in range(HEAD_START):
                if not job.done:
                    await _advance(job, queues, urgent)
        while not job.done:
            await _advance(job, queues, urgent)
    except (asyncio.CancelledError, KeyboardInterrupt, SystemExit):
        await _abandon(job)
        raise
    if job.errors:
        raise job.errors.pop()
    return job.results.pop()


async def _advance(job: _Job[T], queues: _Queues, urgent: bool) -> None:
    if job.away:
        await asyncio.sleep(POLL_SECONDS)
        return
    async with queues.for_a_turn:
        began = perf_counter()
        overloaded = await _give_way()
        share = min((perf_counter() - began) / 2, URGENT_TURN_SECONDS)
        job.take_turn(share if urgent and overloaded else 0.0)


async def _give_way() -> bool:
    """Until a round of the loop is quick, which shows that no tick is waiting. Returns whether it
    gave up on that."""
    until, rounds, was_busy = perf_counter() + GIVE_WAY_SECONDS, 0, False
    while rounds < ROUNDS_BETWEEN_TURNS or (was_busy and perf_counter() < until):
        began = perf_counter()
        await asyncio.sleep(0)
        rounds, was_busy = rounds + 1, perf_counter() - began >= BUSY_SECONDS
    return was_busy and perf_counter() >= until


async def _abandon(job: _Job[T]) -> None:
    job.abandoned = True
    while job.away:
        with contextlib.suppress(asyncio.CancelledError):
            await asyncio.sleep(POLL_SECONDS)
    if job.is_under_way:
        job.take_turn()
