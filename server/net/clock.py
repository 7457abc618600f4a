"""Ticks the worlds of a server in real time, and shares the core fairly when they want more."""

import asyncio
from dataclasses import dataclass
from heapq import heappop, heappush
from itertools import count
from math import inf
from time import perf_counter
from typing import NamedTuple

import structlog

from .host import Host, Hung
from .throttle import SLICE_SECONDS

# The most ticks that run back to back to make up for lost time.
MAX_CATCH_UP = 3
WARN_EVERY = 10.0
# Seconds: how early a tick may run, since timers have steps of that size.
EARLY = 0.001
# The most seconds that a world makes up after another's long tick, and for how long it may do so.
MAX_EXCUSED = 6.0
log = structlog.get_logger()


@dataclass(slots=True, eq=False)
class _Pace:
    """A world whose clock runs. A pause or a change of speed makes a new one."""

    host: Host
    speed: float
    deadline: float
    # The seconds that its ticks have taken, not counting what it has left unused.
    used: float


class _LongTick(NamedTuple):
    seconds: float
    ended_at: float
    # The `id` of its host.
    culprit: int


class Clock:
    """Ticks follow absolute deadlines. A world that falls too far behind slows down.

    Of the worlds that are due, the one that has had least of the core goes first. So a world that
    overruns gets only the time that the others leave. A paused world is not here at all.
    """

    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._paces: dict[Host, _Pace] = {}
        # Heaps: by deadline, and of those that are due, by the time used.
        self._sleeping: list[tuple[float, int, _Pace]] = []
        self._due: list[tuple[float, int, _Pace]] = []
        self._order, self._least_used = count(), 0.0
        self._timer: asyncio.Handle | None = None
        self._wakes_at, self._warned_at = inf, -inf
        # The longest recent tick, and then the longest of any other world.
        self._longest: list[_LongTick] = []

    def add(self, host: Host) -> None:
        host.on_pace = lambda: self._retime(host)
        self._retime(host)

    def remove(self, host: Host) -> None:
        host.on_pace = lambda: None
        self._paces.pop(host, None)
        for heap in (self._sleeping, self._due):
            heap[:] = sorted(entry for entry in heap if entry[2].host is not host)

    def _retime(self, host: Host) -> None:
        earlier, now = self._paces.get(host), self._loop.time()
        if host.paused:
            self._paces.pop(host, None)
        elif earlier is None or earlier.speed != host.speed:
            deadline = now if earlier else now + 1 / (host.world.rate * host.speed)
            pace = self._paces[host] = _Pace(host, host.speed, deadline, self._least_used)
            heappush(self._sleeping, (deadline, next(self._order), pace))
            self._wake_by(deadline)

    def _wake_by(self, deadline: float) -> None:
        if deadline >= self._wakes_at:
            return
        if self._timer:
            self._timer.cancel()
        self._wakes_at = deadline
        # Clients are served before the next call even when there is no time to sleep.
        self._timer = self._loop.call_later(max(deadline - self._loop.time(), 0), self._run)

    def _run(self) -> None:
        sleeping, due, paces = self._sleeping, self._due, self._paces
        self._timer, self._wakes_at, until = None, -inf, perf_counter() + SLICE_SECONDS
        now = self._loop.time() + EARLY
        while sleeping and sleeping[0][0] <= now:
            _, order, pace = heappop(sleeping)
            pace.used = max(pace.used, self._least_used)
            heappush(due, (pace.used, order, pace))
        while due and perf_counter() < until:
            used, order, pace = heappop(due)
            if paces.get(pace.host) is pace:
                self._least_used = used
                self._tick(pace)
                if pace.deadline <= now and len(paces) > 1:
                    heappush(due, (pace.used, order, pace))
                else:
                    heappush(sleeping, (pace.deadline, order, pace))
        self._wakes_at = inf
        if due or sleeping:
            self._wake_by(0 if due else sleeping[0][0])

    def _excuse(self, tick: _LongTick) -> float:
        """Notes a tick, and returns the seconds of the longest recent tick of another world."""
        recent = [one for one in self._longest if tick.ended_at <= one.ended_at + MAX_EXCUSED]
        first, *rest = sorted([*recent, tick], reverse=True)
        self._longest = [first, *[one for one in rest if one.culprit != first.culprit][:1]]
        return next((one.seconds for one in self._longest if one.culprit != tick.culprit), 0)

    def _tick(self, pace: _Pace) -> None:
        host, began = pace.host, perf_counter()
        period = 1 / (host.world.rate * pace.speed)
        host.counters.late_ticks += self._loop.time() > pace.deadline + period
        try:
            host.context.run(host.tick)
        except (Exception, Hung) as error:
            self._paces.pop(host, None)
            host.context.run(host.fail, error)
            return
        taken, now = perf_counter() - began, self._loop.time()
        pace.used += taken
        excused = self._excuse(_LongTick(min(taken, MAX_EXCUSED), now, id(host)))
        if (behind := now - pace.deadline - MAX_CATCH_UP * period - excused) > 0:
            pace.deadline += behind
            host.counters.lost_seconds += behind
            if now - self._warned_at >= WARN_EVERY:
                lost, self._warned_at = round(host.counters.lost_seconds, 3), now
                text = "cannot keep up; the world runs slow"
                host.context.run(log.warning, text, seconds_lost=lost)
        pace.deadline += period
