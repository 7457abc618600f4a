"""A world being served: its ticks, its commands, its log of events, and everyone connected."""

import asyncio
from collections import deque
from collections.abc import Callable, Coroutine
from time import perf_counter
from typing import Any, Protocol

import msgpack
import structlog

from ...systems.stage import CommandError
from ...systems.stage.events import Batch
from ..collector import Collector
from ..storage.keeper import Keeper
from ..storage.ledger import Answer, Entry, Ledger
from .access import Tokens, allowed_ops
from .counts import Counts
from .event_log import EventLog

log = structlog.get_logger()
Answering = Callable[[Answer], None]


class Guest(Protocol):
    # The tick from which it wants its next frame.
    due_at: float

    def offer_frame(self) -> None: ...
    def start_afresh(self, rewound: bool) -> None: ...
    def drop(self) -> None: ...


class Host:
    def __init__(
        self,
        ledger: Ledger,
        world_id: str,
        keeper: Keeper,
        tokens: Tokens,
        replayed: list[tuple[int, Batch]],
    ) -> None:
        self.ledger, self.world_id, self.keeper, self.tokens = ledger, world_id, keeper, tokens
        self.world, self.stage = ledger.world, ledger.world._stage
        self.limits, self.speed, self.counts = self.stage.scenario.limits, 1.0, Counts()
        self.guests: dict[Guest, None] = {}
        self.breaks: dict[Guest, int] = {}
        self.begin_log(replayed)
        self.running = asyncio.Event()
        # Those that are yet to be committed, and who waits for each.
        self._waiting: list[tuple[Entry, Answering]] = []
        self._stores = bool(keeper.stores)
        self._publishing = 0.0
        # After each recent tick: the seconds spent so far in each system, and in publishing.
        self._spent = deque([list(self.seconds_spent().values())], maxlen=self.world.rate + 1)
        self._scanned = False
        self._collector = Collector()
        self._loop = asyncio.get_running_loop()
        self._tasks: set[asyncio.Task[None]] = set()
        # Its result is the exit status: set by a signal, or by a tick that raises.
        self.finished: asyncio.Future[int] = self._loop.create_future()
        self.advance(0)

    def begin_log(self, replayed: list[tuple[int, Batch]]) -> None:
        before = (replayed[0][1] if replayed else self.stage.events.waiting).first_seq - 1
        self.log = EventLog(
            self.stage.ticks(self.limits.event_seconds), self.limits.event_count, before
        )
        for tick, batch in replayed:
            self.log.add(tick, batch)

    def finish(self, status: int) -> None:
        if not self.finished.done():
            self.finished.set_result(status)

    def start(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        """Runs something that the world cannot go on without, should it raise."""

        def check(task: asyncio.Task[None]) -> None:
            self._tasks.discard(task)
            if not task.cancelled() and task.exception():
                log.error("a tick failed", tick=self.world.tick, exc_info=task.exception())
                self.finish(1)

        task = asyncio.create_task(work)
        task.add_done_callback(check)
        self._tasks.add(task)
        return task

    def stop_work(self) -> None:
        for task in list(self._tasks):
            task.cancel()

    @property
    def paused(self) -> bool:
        return not self.running.is_set()

    @paused.setter
    def paused(self, paused: bool) -> None:
        (self.running.clear if paused else self.running.set)()

    def advance(self, ticks: int) -> None:
        batch = self.world._step(ticks)
        self.log.add(self.world.tick, batch)
        self._scanned = False

    def ready_for_frames(self) -> None:
        """Looks for changes once, however many frames follow, and not at all if none does."""
        if not self._scanned:
            self.advance(0)
            self.stage.core.stream.scan()
            self._scanned = True

    def publish(self, forced: bool = False) -> None:
        tick = self.world.tick
        for guest in [one for one in self.guests if forced or tick >= one.due_at]:
            guest.offer_frame()

    def take_up_world(self, rewound: bool = False) -> None:
        """After the ledger has been given another."""
        self.world, self.stage, self._scanned = self.ledger.world, self.ledger.world._stage, False
        for guest in self.guests:
            guest.start_afresh(rewound)

    def submit(self, entry: Entry, answer: Answering) -> None:
        """Where there is a journal, all that come in one turn of the loop share a commit."""
        if not self._stores:
            self._apply(entry, answer)
            return
        if not self._waiting:
            self._loop.call_soon(self.settle)
        self._waiting.append((entry, answer))

    def settle(self, ticks: int = 0) -> None:
        """Commits and applies what is waiting, with the ticks that are to follow."""
        if not (self._waiting or (ticks and self._stores)):
            return
        waiting, self._waiting, tick = self._waiting, [], self.world.tick
        new, keys = [], set()
        for entry, _ in waiting:
            key = entry.get("key")
            if key is None or not (key in keys or key in self.ledger.answers):
                new.append(entry)
                keys.add(key)
        trouble = self.keeper.commit(tick, new, tick + ticks)
        for entry, answer in waiting:
            if trouble and entry.get("key") not in self.ledger.answers:
                answer(("storage", tick, f"nothing was applied, since {trouble}"))
            else:
                self._apply(entry, answer)

    def _apply(self, entry: Entry, answer: Answering) -> None:
        if (earlier := self.ledger.answers.get(entry.get("key", ""))) is not None:
            answer(tuple(msgpack.unpackb(earlier)))
            return
        self.counts.commands += len(entry["commands"]) if "commands" in entry else 1
        try:
            outcome = self.ledger.apply(entry)
        except Exception:
            log.exception("a command failed")
            outcome = "internal", self.world.tick, "the server failed on this request; see its log"
        self._scanned = False
        if self.ledger.world is not self.world:
            self.take_up_world()
        if not self.running.is_set() and outcome[0] is None:
            self.advance(0)
            self.publish(forced=True)
            self._collector.between_ticks()
        answer(outcome)

    def tick(self, forced: bool = False) -> bool:
        """Returns whether the world has been paused in it."""
        began = perf_counter()
        self.settle(1)
        watched = [(actor, self._step_of(actor)) for actor in self.breaks.values()]
        self.advance(1)
        broke = any(self._step_of(actor) != step for actor, step in watched)
        if broke:
            self.paused = True
        simulated = perf_counter()
        self.publish(forced or broke)
        self._publishing += perf_counter() - simulated
        self._spent.append([*self.world._seconds_spent.values(), self._publishing])
        self._collector.between_ticks()
        self.counts.time_tick(perf_counter() - began, 1 / (self.world.rate * self.speed))
        return broke

    def _step_of(self, handle: int) -> int | None:
        actor = self.stage.holder_of(handle)
        return None if actor is None else self.stage.tables.step[actor.slot]

    def allowed_to(self, role: str) -> frozenset[str]:
        return allowed_ops(role)

    def seek(self, tick: int) -> None:
        raise CommandError("seek is for a recording: see `garrison view`", "refused")

    def seconds_spent(self) -> dict[str, float]:
        return self.world._seconds_spent | {"frames": self._publishing}

    def status(self) -> dict[str, Any]:
        ticks = max(len(self._spent) - 1, 1)
        spans = zip(self.seconds_spent(), self._spent[0], self._spent[-1], strict=True)
        return {
            "paused": self.paused,
            "speed": self.speed,
            "actors": len(self.stage.by_id),
            "clients": len(self.guests),
            "tick_ms": {
                name: round(max(last - first, 0) * 1000 / ticks, 4) for name, first, last in spans
            },
        }
