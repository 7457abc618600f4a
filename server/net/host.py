"""A world being served: its clock, its log of events, and everyone connected to it."""

import asyncio
import secrets
from collections import deque
from collections.abc import Coroutine
from time import perf_counter
from typing import Any, Protocol

import structlog

from ..collector import Collector
from ..world import World
from .event_log import EventLog

# It runs at most this many ticks back to back to make up for lost time.
MOST_CATCH_UP = 3
WARN_EVERY = 10.0
# A very slow clock still notices a change of speed this soon, in seconds.
LONGEST_SLEEP = 0.1
log = structlog.get_logger()


class Guest(Protocol):
    def offer_frame(self, forced: bool) -> None: ...
    def drop(self) -> None: ...


class Host:
    def __init__(self, world: World, paused: bool, speed: float) -> None:
        self.world, self.stage, self.speed = world, world._stage, speed
        self.limits = self.stage.scenario.limits
        self.world_id = secrets.token_hex(8)
        self.guests: dict[Guest, None] = {}
        most_ticks = self.stage.ticks(self.limits.event_seconds)
        self.log = EventLog(most_ticks, self.limits.event_count, self.stage.events.last_seq)
        self._running = asyncio.Event()
        self.breaks: dict[Guest, int] = {}
        self._publishing = 0.0
        # After each recent tick: the seconds spent so far in each system, and in publishing.
        self._spent = deque([[*world._seconds_spent.values(), 0.0]], maxlen=world.rate + 1)
        self._scanned = False
        self._collector = Collector()
        # Its result is the exit status: set by a signal, or by a tick that raises.
        self.finished: asyncio.Future[int] = asyncio.get_running_loop().create_future()
        self.paused = paused
        self._advance(0)

    def finish(self, status: int) -> None:
        if not self.finished.done():
            self.finished.set_result(status)

    def start(self, ticking: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        """Runs something that ticks. A tick that raises leaves a world that cannot go on."""

        def check(task: asyncio.Task[None]) -> None:
            if not task.cancelled() and task.exception():
                log.error("a tick failed", tick=self.world.tick, exc_info=task.exception())
                self.finish(1)

        task = asyncio.create_task(ticking)
        task.add_done_callback(check)
        return task

    @property
    def paused(self) -> bool:
        return not self._running.is_set()

    @paused.setter
    def paused(self, paused: bool) -> None:
        (self._running.clear if paused else self._running.set)()

    def _advance(self, ticks: int) -> None:
        batch = self.world._step(ticks)
        self.log.add(self.world.tick, batch)
        self._scanned = False

    def ready_for_frames(self) -> None:
        """Looks for changes once, however many frames follow, and not at all if none does."""
        if not self._scanned:
            self._advance(0)
            self.stage.core.stream.scan()
            self._scanned = True

    def publish(self, forced: bool = False) -> None:
        for guest in list(self.guests):
            guest.offer_frame(forced)

    def tick(self, forced: bool = False) -> bool:
        """Returns whether a break has paused the world."""
        watched = [(actor, self._step_of(actor)) for actor in self.breaks.values()]
        self._advance(1)
        broke = any(self._step_of(actor) != step for actor, step in watched)
        if broke:
            self.paused = True
        began = perf_counter()
        self.publish(forced or broke)
        self._publishing += perf_counter() - began
        self._spent.append([*self.world._seconds_spent.values(), self._publishing])
        self._collector.between_ticks()
        return broke

    def _step_of(self, handle: int) -> int | None:
        actor = self.stage.holder_of(handle)
        return None if actor is None else self.stage.tables.step[actor.slot]

    def status(self) -> dict[str, Any]:
        names, ticks = [*self.world._seconds_spent, "frames"], max(len(self._spent) - 1, 1)
        spans = zip(names, self._spent[0], self._spent[-1], strict=True)
        return {
            "paused": self.paused,
            "speed": self.speed,
            "actors": len(self.stage.by_id),
            "clients": len(self.guests),
            "tick_ms": {
                name: round((last - first) * 1000 / ticks, 4) for name, first, last in spans
            },
        }

    def command(self, command: dict[str, Any]) -> dict[str, Any]:
        result = self.world.command(command)
        self._scanned = False
        if self.paused:
            self._advance(0)
            self.publish(forced=True)
            self._collector.between_ticks()
        return result

    async def keep_time(self) -> None:
        """Ticks toward absolute deadlines. When it is too far behind, the world slows down."""
        clock = asyncio.get_running_loop().time
        deadline, lost, warned_at = clock(), 0.0, -WARN_EVERY
        while True:
            if self.paused:
                await self._running.wait()
                deadline = clock()
            period = 1 / (self.world.rate * self.speed)
            deadline += period
            # Clients are served at this await even when there is no time to sleep.
            speed = self.speed
            await asyncio.sleep(min(max(deadline - clock(), 0), LONGEST_SLEEP))
            while (
                clock() < deadline - LONGEST_SLEEP / 10 and self.speed == speed and not self.paused
            ):
                await asyncio.sleep(min(deadline - clock(), LONGEST_SLEEP))
            if self.speed != speed:
                deadline = min(deadline, clock())
            if self.paused:
                continue
            self.tick()
            behind = clock() - deadline - MOST_CATCH_UP * period
            if behind > 0:
                deadline += behind
                lost += behind
                if clock() - warned_at >= WARN_EVERY:
                    log.warning("cannot keep up; the world runs slow", seconds_lost=round(lost, 3))
                    warned_at = clock()
