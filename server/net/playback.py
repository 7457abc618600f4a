"""Serves a recording. Clients can watch, step, seek and search, but cannot send commands."""

from typing import TYPE_CHECKING, Any

from ...systems.core import CommandError
from ..storage.crash_marker import CrashMarker
from ..storage.journal import Entry
from ..storage.persistence import Persistence
from ..storage.replay import Recording, Replay
from ..storage.store import SnapshotInfo, StorageError
from .access import CLOCK_OPS, Tokens
from .catalog import MAIN_WORLD
from .host import AnswerCallback, Host
from .pausing import AT_END, OPENED, Pause

if TYPE_CHECKING:
    from ..history.index import Index
    from ..history.timeline import Known


class Playback(Host):
    def __init__(
        self,
        store: Recording,
        exact: bool,
        tokens: Tokens,
        marker: CrashMarker,
        name: str = MAIN_WORLD,
    ) -> None:
        """The replay is `exact` if this build, with these plugins, made the recording."""
        self._store, self._snapshots, self._exact = store, store.snapshots(), exact
        if not self._snapshots:
            raise StorageError("the recording has no snapshot, so it is damaged")
        self._own_snapshots = list(self._snapshots)
        self._index: Index | None = None
        self._start_from(self._snapshots[0])
        self._replay.catch_up()
        super().__init__(
            self._replay.state,
            f"{store.metadata['world']}-recorded",
            Persistence(),
            tokens,
            [],
            marker,
            name=name,
        )
        self.no_history = "This is a recording: `seek` goes to any of its ticks."
        self.set_pause(OPENED)

    def _start_from(self, info: SnapshotInfo) -> None:
        self._replay, self._started_from = Replay(self._store, info, CrashMarker("")), info
        # Why the replay cannot go on, if its journal is damaged.
        self._damage: str | None = None

    def allowed_to(self, role: str) -> frozenset[str]:
        """Any role may control the clock, since that does not change the recording."""
        return super().allowed_to(role) | CLOCK_OPS

    def submit(self, entry: Entry, answer: AnswerCallback, work: float = 0) -> None:
        answer(("refused", self.world.tick, "this is a recording, and takes no commands"))

    def advance(self, ticks: int) -> None:
        super().advance(ticks)
        if ticks:
            try:
                self._replay.catch_up()
            except StorageError as error:
                self._damage = str(error)
            if self.state.world is not self.world:
                self.adopt_world()

    def tick(self, forced: bool = False) -> bool:
        if self.state.clock < self._store.tick and not self._damage:
            return super().tick(forced)
        damaged = self._damage and Pause("end", f"the recording is damaged here: {self._damage}")
        self.set_pause(damaged or AT_END)
        self.publish(forced=True)
        return True

    def seek(self, tick: int) -> None:
        if not self._snapshots[0].tick <= tick <= self._store.tick:
            raise CommandError(
                f"tick: the recording runs from {self._snapshots[0].tick} to {self._store.tick}"
            )
        info = [one for one in self._snapshots if one.tick <= tick][-1]
        try:
            # A replay that has run past a snapshot may differ from it, as another build's does.
            goes_on = info == self._started_from and self.state.clock <= tick
            if self._damage or not goes_on:
                self._start_from(info)
            self._run_to(tick)
        except StorageError as error:
            self._damage = str(error)
            raise CommandError(str(error), "storage") from None
        finally:
            self.state = self._replay.state
            self._leave_paused_tick()
            self.publisher.begin_log([])
            self.adopt_world(rewound=True)
        self.publish(forced=True)

    def _run_to(self, tick: int) -> None:
        self._replay.run_to(tick)

    def known_past(self, with_events: bool = False) -> "Known":
        if self._index is None:
            from ..history.index import Index

            self._index = Index(self._store, self._own_snapshots, self._store.tick, self._exact)
            self.start(self._index.build(), critical=False)
        return self._index.known()

    def status(self) -> dict[str, Any]:
        recording = {"first": self._snapshots[0].tick, "last": self._store.tick}
        now = {"exactly": self._exact, "tick": self.state.clock}
        return super().status() | {"recording": recording | now}
