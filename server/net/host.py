"""A world being served: its ticks, its commands, its log of events, and everyone connected."""

import asyncio
from collections import deque
from collections.abc import Callable, Coroutine
from time import perf_counter
from typing import Any, Protocol, TypeVar

import structlog

from ...systems.core import CommandError
from ...systems.core.commands import Command
from ...systems.core.events import Batch
from ..storage.keeper import Keeper
from ..storage.keys import Answer
from ..storage.ledger import Entry, Ledger
from ..storage.store import StorageError
from ..storage.trail import ENTRY, TICK, Trail
from ..world.collector import Collector
from .access import Tokens, allowed_ops
from .counts import Counts
from .event_log import EventLog
from .pacing import Pacer

# The microseconds of work that may wait to share a commit.
MOST_WAITING_WORK = 10_000
COLLECTS_EVERY = 0.25
FORGOTTEN: Answer = "answer_gone", 0, "key: was applied, but is already past limits.keys"
log = structlog.get_logger()
Answering = Callable[[Answer], None]
T = TypeVar("T")


class Guest(Protocol):
    # The tick from which it wants its next frame.
    due_at: float

    def offer_frame(self) -> None: ...
    def start_afresh(self, rewound: bool) -> None: ...
    def drop(self) -> None: ...
    def abandon(self) -> None: ...


class Host:
    def __init__(
        self,
        ledger: Ledger,
        world_id: str,
        keeper: Keeper,
        tokens: Tokens,
        replayed: list[tuple[int, Batch]],
        trail: Trail,
    ) -> None:
        self.ledger, self.world_id, self.keeper, self.tokens = ledger, world_id, keeper, tokens
        self.world, self.game = ledger.world, ledger.world._game
        self.limits, self.speed, self.counts = self.game.scenario.limits, 1.0, Counts()
        self.trail, self.pacer = trail, Pacer(self.limits.viewer_share)
        # Why the clock has been stopped for the operator's sake.
        self.held: str | None = None
        # A tick has raised, so the world is half way through it and must take nothing more.
        self.broken = False
        self.guests: dict[Guest, None] = {}
        self.breaks: dict[Guest, int] = {}
        self.begin_log(replayed)
        self.running = asyncio.Event()
        # Those that are yet to be committed, and who waits for each.
        self._waiting: list[tuple[Entry, Answering]] = []
        self._waiting_work = 0.0
        self._stores = bool(keeper.stores)
        self._publishing = 0.0
        # After each recent tick: the seconds spent so far in each system, and in publishing.
        self._spent = deque([list(self.seconds_spent().values())], maxlen=self.world.rate + 1)
        self._scanned = False
        self._collector = Collector()
        self._loop = asyncio.get_running_loop()
        self._tasks: set[asyncio.Task[Any]] = set()
        # Its result is the exit status: set by a signal, or by a tick that raises.
        self.finished: asyncio.Future[int] = self._loop.create_future()
        self.advance(0)

    def begin_log(self, replayed: list[tuple[int, Batch]]) -> None:
        before = (replayed[0][1] if replayed else self.game.events.waiting).first_seq - 1
        self.log = EventLog(
            self.game.ticks(self.limits.event_seconds), self.limits.event_count, before
        )
        for tick, batch in replayed:
            self.log.add(tick, batch)

    def finish(self, status: int) -> None:
        if not self.finished.done():
            self.finished.set_result(status)

    def start(self, work: Coroutine[Any, Any, T], vital: bool = True) -> asyncio.Task[T]:
        """The server ends if something vital raises."""

        def check(task: asyncio.Task[T]) -> None:
            self._tasks.discard(task)
            if vital and not task.cancelled() and task.exception():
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
            self.game.core.replication.scan()
            self._scanned = True

    def publish(self, forced: bool = False) -> None:
        tick = self.world.tick
        for guest in [one for one in self.guests if forced or tick >= one.due_at]:
            try:
                guest.offer_frame()
            except Exception:
                log.exception("a frame could not be made, and its client is dropped")
                guest.abandon()

    def take_up_world(self, rewound: bool = False) -> None:
        """After the ledger has been given another."""
        self.world, self.game, self._scanned = self.ledger.world, self.ledger.world._game, False
        self.limits = limits = self.game.scenario.limits
        self.log.limit(self.game.ticks(limits.event_seconds), limits.event_count)
        self.pacer.share = limits.viewer_share
        for guest in list(self.guests):
            try:
                guest.start_afresh(rewound)
            except Exception:
                log.exception("a subscription could not be carried over, and is dropped")
                guest.abandon()

    def recall(self, entry: Entry) -> Answer | None:
        """What it gets in place of being applied, if its key has been seen."""
        keys, key = self.ledger.keys, entry.get("key")
        return keys.recall(key, entry["sign"]) if key is not None and key in keys else None

    def submit(self, entry: Entry, answer: Answering, work: float = Command.WORK) -> None:
        """Where there is a journal, all that come in one turn of the loop share a commit."""
        if self.broken:
            self._answer(answer, ("internal", 0, "a tick has failed, and the server is stopping"))
            return
        if not self._stores:
            self._answer(answer, self._repeat(entry) or self._apply(entry, 0))
            return
        if not self._waiting:
            self._loop.call_soon(self.settle)
        self._waiting.append((entry, answer))
        self._waiting_work += work
        if self._waiting_work > MOST_WAITING_WORK:
            self.settle()

    def run_command(self, entry: Entry) -> Answer:
        """As `submit`, without waiting for others to share its commit."""
        answers: list[Answer] = []
        self.submit(entry, answers.append)
        self.settle()
        return answers[0]

    def _repeat(self, entry: Entry) -> Answer | None:
        return None if entry.get("after") else self.recall(entry)

    def settle(self, ticks: int = 0) -> None:
        """Commits and applies what is waiting, with the ticks that are to follow."""
        if not (self._waiting or (ticks and self._stores)):
            return
        waiting, self._waiting, self._waiting_work = self._waiting, [], 0.0
        # What is applied is settled here, with what is written: keys come and go meanwhile.
        new: list[Entry] = []
        plan, keys, tick = [], set(), self.world.tick
        for entry, _ in waiting:
            key, earlier = entry.get("key"), self._repeat(entry)
            applies = earlier is None and (key is None or key not in keys)
            plan.append((earlier, len(new) if applies else None))
            if applies:
                new.append(entry)
                keys.add(key)
        trouble = self.keeper.commit(tick, new, tick + ticks)
        for (entry, answer), (outcome, place) in zip(waiting, plan, strict=True):
            if outcome is None and trouble:
                outcome = "storage", tick, f"nothing was applied, since {trouble}"
            elif place is not None:
                outcome = self._apply(entry, place)
            self._answer(answer, outcome or self.recall(entry) or FORGOTTEN)
        if self.ledger.in_doubt:
            self._save_doubtful()

    def _save_doubtful(self) -> None:
        """So that a recovery starts from the world as it is, and not as a replay would make it."""
        self.ledger.in_doubt = False
        try:
            self.advance(0)
            self.keeper.snapshot_now(self.ledger, self.keeper.stores)
        except StorageError as error:
            log.error("a snapshot failed", error=str(error))
            self.keeper.unsaved = str(error)

    def _apply(self, entry: Entry, place: int) -> Answer:
        self.counts.commands += len(entry["commands"]) if "commands" in entry else 1
        data = self.keeper.data
        self.trail.begin(ENTRY, self.game.tick, data.last_row if data else 0, place)
        outcome = self.ledger.apply(entry)
        self.trail.end()
        self._scanned = False
        if self.ledger.world is not self.world:
            self.take_up_world()
        if not self.running.is_set() and outcome[0] is None:
            self.advance(0)
            self.publish(forced=True)
            self._collector.between_ticks()
        return outcome

    def _answer(self, answer: Answering, outcome: Answer) -> None:
        """The entries after it are in the journal, so nothing may keep them from the world."""
        try:
            answer(outcome)
        except Exception:
            log.exception("a request could not be answered")

    async def keep_collecting(self) -> None:
        """Connections make garbage whether or not the clock runs."""
        while True:
            await asyncio.sleep(COLLECTS_EVERY)
            self._collector.between_ticks()

    def tick(self, forced: bool = False) -> bool:
        """Returns whether the world has been paused in it."""
        if self.broken:
            return True
        began = perf_counter()
        self.settle(1)
        watched = [(actor, self._step_of(actor)) for actor in self.breaks.values()]
        self.trail.begin(TICK, self.game.tick + 1)
        try:
            self.advance(1)
        except Exception:
            self.trail.blame()
            self.broken = True
            raise
        self.trail.end()
        self.held = None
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
        actor = self.game.actors.get(handle)
        return None if actor is None else self.game.tables.step[actor.slot]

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
            "actors": len(self.game.actors),
            "clients": len(self.guests),
            "tick_ms": {
                name: round(max(last - first, 0) * 1000 / ticks, 4) for name, first, last in spans
            },
        }
