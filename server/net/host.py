"""Hosts one world: runs its ticks, applies its commands, and sends frames to its clients."""

import asyncio
import contextvars
from collections import deque
from collections.abc import Callable, Coroutine
from contextlib import ExitStack
from time import perf_counter
from typing import TYPE_CHECKING, Any, TypeVar

import structlog

from ...native import SLOT_BITS
from ...systems.core import CommandError, Game
from ...systems.core.commands import Command
from ...systems.core.events import Batch
from ...systems.core.guard import error_text
from ...systems.travel import Travel
from ..history.ring import TURNED_OFF, History, Kept, Window
from ..storage.crash_marker import ENTRY, QUERY, TICK, CrashMarker
from ..storage.idempotency import Answer
from ..storage.journal import INTERNAL, Entry, ServerState
from ..storage.persistence import Persistence
from ..storage.store import StorageError
from ..world.collector import process_collector
from ..world.loading import same_actor
from ..world.successor import Successor
from .access import Tokens, allowed_ops
from .catalog import MAIN_WORLD
from .counters import Counters
from .failures import Failures
from .pausing import BY_CLIENT, Pause, Watched
from .publisher import Publisher
from .reports import Reports
from .throttle import Throttle

if TYPE_CHECKING:
    from ..history.timeline import Known
    from .escort import Escort

# Microseconds of work that may queue for one group commit.
MAX_WAITING_WORK = 10_000
# How long after a reload its chores are done: the first ticks after one are slow enough already.
SETTLE_SECONDS = 0.25
ANSWER_GONE: Answer = "answer_gone", 0, "key: was applied, but is already past limits.keys"
log = structlog.get_logger()
AnswerCallback = Callable[[Answer], None]
T = TypeVar("T")


class Hung(KeyboardInterrupt):
    """Raised in a world's work that does not end, so that the other worlds can go on. It passes the
    guards round a plugin's code."""


def _nothing() -> None:
    pass


class Host:
    def __init__(
        self,
        state: ServerState,
        world_id: str,
        persistence: Persistence,
        tokens: Tokens,
        replayed: list[tuple[int, Batch]],
        marker: CrashMarker,
        window: Window | None = None,
        name: str = MAIN_WORLD,
    ) -> None:
        self.name = name
        # Its ticks and its tasks run in this, which may put its name in the log.
        self.context = contextvars.copy_context()
        self.state, self.world_id, self.persistence, self.tokens = (
            state,
            world_id,
            persistence,
            tokens,
        )
        self.world, self.game = state.world, state.world._game
        self.limits, self.speed, self.counters = self.game.scenario.limits, 1.0, Counters()
        self.marker, self.throttle = marker, Throttle(self.limits.viewer_share)
        # None while the clock runs.
        self.pause: Pause | None = None
        # Why the server paused itself and waits for the operator, if it did.
        self.pause_reason: str | None = None
        # True once a tick has raised. The world is then half updated, and must not be used.
        self.tick_failed, self.failure = False, ""
        # Those that have said hello, here or at a gateway.
        self.clients: dict[Escort, None] = {}
        # True while the world moves to another server, and once it has ended. Nothing changes it.
        self.frozen = False
        # Whether a client's request has come since, and so has no answer.
        self.left_waiting = False
        # Called when: the clock is to run otherwise; an actor has left; the last client has gone.
        self.on_pace = self.on_empty = _nothing
        self.on_departure: Callable[[], object] = _nothing
        # Set by each tick and each entry, so that the jobs of a world at rest can sleep.
        self.changed = asyncio.Event()
        self.travel = self.game.systems.build(Travel)
        self.breakpoints: dict[object, int] = {}
        # By handle: each actor with a breakpoint, as the last tick left it. A command may kill it.
        self._watched: dict[int, Watched | None] = {}
        # The state's count of loads when its world was adopted, and the loads that clients have
        # asked this process for. Each of those cuts short the work that was under way.
        self._loads, self.live_loads = state.loads, 0
        self.on_load: Callable[[], None] = lambda: None
        self.publisher, self.reports = Publisher(self), Reports(self)
        self.audience, self.publish = self.publisher.audience, self.publisher.publish
        self.publisher.begin_log(replayed)
        self.history = History(state, persistence.encoder, window) if window else None
        # Why `history` is None, if it is.
        self.no_history = TURNED_OFF
        self._failures = Failures()
        self.running = asyncio.Event()
        self.running.set()
        # The entries that wait for the next commit, each with the callback for its answer.
        self._waiting: list[tuple[Entry, AnswerCallback]] = []
        self._waiting_work = 0.0
        self._stores = bool(persistence.stores)
        self._publishing = 0.0
        # After each recent tick: the seconds spent so far in each system, and in publishing.
        self._spent = deque([list(self.seconds_spent().values())], maxlen=self.world.rate + 1)
        self._collector = process_collector()
        # True from a reload until its chores are done, one of which is to collect garbage.
        self._is_settling = False
        self._loop = asyncio.get_running_loop()
        self._tasks: set[asyncio.Task[Any]] = set()
        # Resolves to the exit status, after a signal or a failed tick.
        self.finished: asyncio.Future[int] = self._loop.create_future()
        self.advance(0)
        self.set_speed(1.0)

    def finish(self, status: int) -> None:
        if not self.finished.done():
            self.finished.set_result(status)

    def fail(self, error: BaseException) -> None:
        if not self.finished.done():
            log.error("a tick failed", tick=self.world.tick, exc_info=error)
        self.tick_failed, self.failure = True, self.failure or error_text(error)
        self.finish(1)

    def add_client(self, client: "Escort") -> None:
        self.clients[client] = None

    def remove_client(self, client: "Escort") -> None:
        self.clients.pop(client, None)
        if not self.clients:
            self.on_empty()

    def start(self, work: Coroutine[Any, Any, T], critical: bool = True) -> asyncio.Task[T]:
        """Runs a background task. If a critical task raises, the world has failed."""

        def check(task: asyncio.Task[T]) -> None:
            self._tasks.discard(task)
            if critical and not task.cancelled() and (error := task.exception()):
                self.fail(error)

        task = asyncio.create_task(work, context=self.context.copy())
        task.add_done_callback(check)
        self._tasks.add(task)
        return task

    def cancel_tasks(self) -> None:
        for task in list(self._tasks):
            task.cancel()
        if self.history:
            self.history.close()

    @property
    def paused(self) -> bool:
        return not self.running.is_set()

    def set_pause(self, pause: Pause | None) -> None:
        """Pauses, or with None resumes. A data folder remembers what clients have brought about."""
        folder = self.persistence.folder
        if folder and (pause is None or pause.why in ("client", "breakpoint")):
            folder.remember_pause(pause is not None)
        self.pause = (
            Pause("fatal_tick", self.pause_reason) if pause and self.pause_reason else pause
        )
        (self.running.clear if pause else self.running.set)()
        self.set_speed(self.speed)

    def set_speed(self, speed: float) -> None:
        self.speed, ticking = speed, speed >= 1 and not self.paused
        self.audience.set_ticking(ticking)
        self.on_pace()
        if not ticking:  # nothing may wait for the next tick now
            self._loop.call_soon(self.reports.apply)
            self._loop.call_soon(self.publish)

    def _leave_paused_tick(self) -> None:
        """After a step or a seek, a reason that was about one tick no longer holds."""
        if self.pause and self.pause.why in ("breakpoint", "end", "fatal_tick"):
            self.pause = BY_CLIENT

    def advance(self, ticks: int) -> None:
        batch = self.world._step(ticks)
        self.publisher.log_events(self.state.clock, batch)
        if batch.items:
            self._failures.add(batch, self.game, self.state.clock - self.state.world.tick)
        if self.history:
            self.history.add_events(batch)
        self.publisher.is_current = False
        self._note_change()

    def _note_change(self) -> None:
        self.changed.set()
        if self.travel.has_news:
            self.travel.has_news = False
            self.on_departure()

    def adopt_world(self, rewound: bool = False) -> None:
        """Switches to the new world after a reload, a load or a seek, and resyncs every client."""
        loaded, self._loads = self.state.loads != self._loads, self.state.loads
        # A world that is freed empties its game, which the breakpoints still need.
        _previous = self.world
        if loaded:
            self._keep_breakpoints(self.state.world._game)
            self.on_load()
        self.world, self.game = self.state.world, self.state.world._game
        self._failures, self.travel = Failures(), self.game.systems.build(Travel)
        if self.history:
            self.history.adopt_world()
        self.limits = limits = self.game.scenario.limits
        self.throttle.share = limits.viewer_share
        if loaded or rewound:
            self._watch_afresh()
        self.publisher.switch(loaded, rewound)

    def _keep_breakpoints(self, loaded: Game) -> None:
        live = self.game.actors.by_id
        self.breakpoints = {
            client: handle
            for client, handle in self.breakpoints.items()
            if same_actor(live.get(handle >> SLOT_BITS), loaded)
        }

    def replace_world(self, entry: Entry, successor: Successor | None = None) -> Answer:
        """Commits and applies a load or a reload. One that raises has changed nothing."""
        self.reports.apply()
        self.flush()
        self.advance(0)  # the events so far are about this world's actors
        if self.history and successor:
            self.history.begin()  # now, since the world cannot be saved once it has lent its state
        loads, began, before = self.state.loads, perf_counter(), self.world
        with ExitStack() as stack:
            self.marker.begin(QUERY, self.state.clock)
            try:
                stack.enter_context(self.state.prepared(entry, successor))
            finally:
                self.marker.end()
            if "load" in entry:
                self._count_for_history(perf_counter() - began)
            answer = self.run_command(entry)
        if "scenario" in entry:
            self.start(self._settle([before, successor], perf_counter() - began), critical=False)
        if self.state.loads != loads:
            self.live_loads += 1
            if not self.paused:  # or else the frame has been sent already
                self.publish(forced=True)
        return answer

    async def _settle(self, replaced: list[object], seconds: float) -> None:
        """The chores that a reload leaves. Each holds the loop, so they take turns with ticks."""
        await asyncio.sleep(SETTLE_SECONDS)
        replaced.clear()
        await asyncio.sleep(SETTLE_SECONDS)
        self._is_settling = False
        if not (self.frozen or self.tick_failed):
            self._count_for_history(seconds)
            self._collector.between_ticks()

    def cached_answer(self, entry: Entry) -> Answer | None:
        """The answer to send in place of applying the entry, if its key has been seen before."""
        keys, key = self.state.keys, entry.get("key")
        return keys.lookup(key, entry["sign"]) if key is not None and key in keys else None

    def submit(self, entry: Entry, answer: AnswerCallback, work: float = Command.WORK) -> None:
        """Queues an entry. Entries that arrive in one pass of the event loop share a commit.

        With no journal, the entry is applied at once.
        """
        if self.tick_failed:
            self._answer(answer, ("internal", 0, "a tick has failed, and the world is stopping"))
            return
        if self.frozen:
            self._answer(answer, ("unavailable", 0, "the world is moving, or has ended"))
            return
        if not self._stores:
            self._answer(answer, self._answer_if_resent(entry) or self._apply(entry, 0))
            if self.state.needs_snapshot:
                self._snapshot_after_failure()
            return
        if not self._waiting:
            self._loop.call_soon(self.flush)
        self._waiting.append((entry, answer))
        self._waiting_work += work
        if self._waiting_work > MAX_WAITING_WORK:
            self.flush()

    def run_command(self, entry: Entry) -> Answer:
        """Commits and applies an entry at once, and returns its answer."""
        answers: list[Answer] = []
        self.submit(entry, answers.append)
        self.flush()
        return answers[0]

    def _answer_if_resent(self, entry: Entry) -> Answer | None:
        return None if entry.get("after") else self.cached_answer(entry)

    def flush(self, ticks: int = 0) -> None:
        """Commits and applies the queued entries. The commit also records `ticks` more ticks."""
        if not (self._waiting or (ticks and self._stores)):
            return
        waiting, self._waiting, self._waiting_work = self._waiting, [], 0.0
        # Decide now which entries to apply, so that the world and the journal agree. Keys can be
        # added or expire while the entries are applied.
        new: list[Entry] = []
        plan, keys, tick = [], set(), self.world.tick
        for entry, _ in waiting:
            key, earlier = entry.get("key"), self._answer_if_resent(entry)
            applies = earlier is None and (key is None or key not in keys)
            plan.append((earlier, len(new) if applies else None))
            if applies:
                new.append(entry)
                keys.add(key)
        write_error = self.persistence.commit(self.state.clock, new, self.state.clock + ticks)
        for (entry, answer), (outcome, place) in zip(waiting, plan, strict=True):
            if outcome is None and write_error:
                outcome = "storage", tick, f"nothing was applied, since {write_error}"
            elif self.tick_failed:
                outcome = "internal", 0, INTERNAL
            elif place is not None:
                outcome = self._apply(entry, place)
            self._answer(answer, outcome or self.cached_answer(entry) or ANSWER_GONE)
        if self.state.needs_snapshot:
            self._snapshot_after_failure()

    def _snapshot_after_failure(self) -> None:
        """Takes a snapshot, because a replay of the journal might not give this world."""
        self.state.needs_snapshot = False
        try:
            self.advance(0)
            if self.history:
                self.history.review(urgent=True)
            self.persistence.snapshot_now(self.state, self.persistence.stores)
        except StorageError as error:
            log.error("a snapshot failed", error=str(error))
            self.persistence.snapshot_error = str(error)

    def _apply(self, entry: Entry, place: int) -> Answer:
        self.counters.commands += len(entry["commands"]) if "commands" in entry else 1
        if self.history:
            self.history.before_entry(entry)
        data, began = self.persistence.data, perf_counter()
        self.marker.begin(ENTRY, self.state.clock, data.last_row if data else 0, place)
        try:
            outcome = self.state.apply(entry)
        except Hung as error:
            self.fail(error)
            return "internal", 0, INTERNAL
        self.marker.end()
        self.publisher.is_current = False
        self._note_change()
        if self.state.world is not self.world:
            self.adopt_world()
        if "scenario" in entry:
            self._is_settling = True
        else:
            self._count_for_history(perf_counter() - began)
        if not self.running.is_set() and outcome[0] is None:
            self.advance(0)
            self.publish(forced=True)
            if not self._is_settling:
                self._collector.between_ticks()
        return outcome

    def _count_for_history(self, seconds: float) -> None:
        if self.history and self.history.spend(seconds):
            self.advance(0)
            self.history.review()

    def _answer(self, answer: AnswerCallback, outcome: Answer) -> None:
        """Never raises: the entries after this one are in the journal, and must be applied."""
        try:
            answer(outcome)
        except Exception:
            log.exception("a request could not be answered")

    def tick(self, forced: bool = False) -> bool:
        """Runs one tick and sends its frames. Returns whether the tick paused the world."""
        if self.tick_failed:
            return True
        began = perf_counter()
        self.reports.before_tick()
        self.flush(1)
        if self.tick_failed:
            return True
        self.audience.begin_tick(self.world.tick + 1)
        if self.history:
            self.history.before_tick()
        ready = perf_counter()
        self.marker.begin(TICK, self.state.clock + 1)
        try:
            self.advance(1)
        except (Exception, Hung):
            self.marker.mark_fault()
            self.tick_failed = True
            raise
        self.marker.end()
        self.pause_reason = None
        self._leave_paused_tick()
        hit_breakpoint = bool(self.breakpoints) and self._check_breakpoints()
        simulated = perf_counter()
        self.publish(forced or hit_breakpoint, ticked=True)
        self._publishing += perf_counter() - simulated
        self._spent.append([*self.world._seconds_spent.values(), self._publishing])
        self._count_for_history(simulated - ready)
        if not self._is_settling:
            self._collector.between_ticks()
        self.counters.time_tick(perf_counter() - began, 1 / (self.world.rate * self.speed))
        return hit_breakpoint

    def set_breakpoint(self, client: object, handle: int) -> None:
        self.breakpoints[client] = handle
        self._watch_afresh()

    def _watch_afresh(self) -> None:
        self._watched = {one: Watched.find(self.game, one) for one in self.breakpoints.values()}

    def _check_breakpoints(self) -> bool:
        earlier = self._watched
        self._watch_afresh()
        for handle, now in self._watched.items():
            if (before := earlier.get(handle)) and (pause := before.pause_if_changed(now)):
                self.set_pause(pause)
                return True
        return False

    def allowed_to(self, role: str) -> frozenset[str]:
        return allowed_ops(role)

    def seek(self, tick: int) -> None:
        raise CommandError("seek is for a recording: see `garrison view`", "refused")

    def _lack_of_history(self) -> str | None:
        return self.history.lack if self.history else self.no_history

    async def kept_history(self) -> Kept:
        """Raises CommandError if there is none."""
        self.flush()
        self.advance(0)
        if not (kept := self.history and await self.history.kept()):
            raise CommandError(self._lack_of_history() or "There is no history yet.", "refused")
        return kept

    def known_past(self, with_events: bool = False) -> "Known":
        """What `timeline` and `events` are answered from. Raises CommandError."""
        from ..history.timeline import Known

        if with_events:
            message = "events is for a recording: search a live world's last minutes at /past"
            raise CommandError(message, "refused")
        if lack := self._lack_of_history():
            raise CommandError(lack, "refused")
        assert self.history
        self.advance(0)
        spans = self.history.spans()
        return Known(spans, self.history.first, self.state.clock)

    def seconds_spent(self) -> dict[str, float]:
        return self.world._seconds_spent | {"frames": self._publishing}

    def status(self) -> dict[str, Any]:
        ticks = max(len(self._spent) - 1, 1)
        spans = zip(self.seconds_spent(), self._spent[0], self._spent[-1], strict=True)
        return {
            "clock": self.state.clock,
            "tick": self.world.tick,
            "loaded_at": self.state.loaded_at,
            "failures": self._failures.as_list(),
            "paused": self.paused,
            "pause": self.pause and self.pause._asdict(),
            "history": self.history and self.history.status(),
            "no_history": self._lack_of_history(),
            "speed": self.speed,
            "actors": len(self.game.actors),
            "clients": len(self.clients),
            "tick_ms": {
                name: round(max(last - first, 0) * 1000 / ticks, 4) for name, first, last in spans
            },
        }
