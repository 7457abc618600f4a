"""A world being served: its clock, its log of events, and everyone connected to it."""

import asyncio
import secrets
from collections.abc import Coroutine
from typing import Any, Protocol

import structlog

from ..collector import Collector
from ..world import World
from .event_log import EventLog

# It runs at most this many ticks back to back to make up for lost time.
MOST_CATCH_UP = 3
WARN_EVERY = 10.0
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
        events, whereabouts = self.world._step(ticks)
        self.log.add(self.world.tick, events, whereabouts)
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
        self._collector.between_ticks()

    def tick(self, forced: bool = False) -> None:
        self._advance(1)
        self.publish(forced)

    def command(self, command: dict[str, Any]) -> dict[str, Any]:
        result = self.world.command(command)
        self._scanned = False
        if self.paused:
            self._advance(0)
            self.publish(forced=True)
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
            await asyncio.sleep(max(deadline - clock(), 0))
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
