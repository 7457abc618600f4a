"""Serves a recording. Clients can watch, step and seek, but cannot send commands."""

from typing import Any

from ...systems.core import CommandError
from ..storage.crash_marker import CrashMarker
from ..storage.journal import Entry
from ..storage.persistence import Persistence
from ..storage.replay import Replay, build_id
from ..storage.store import StorageError, Store
from .access import CLOCK_OPS, Tokens
from .host import AnswerCallback, Host
from .pausing import AT_END, OPENED


class Playback(Host):
    def __init__(self, store: Store, tokens: Tokens, marker: CrashMarker) -> None:
        self._store, self._snapshots = store, store.snapshots()
        self._replay = Replay(store, self._snapshots[0])
        self._replay.catch_up()
        super().__init__(
            self._replay.state,
            f"{store.metadata['world']}-recorded",
            Persistence(),
            tokens,
            [],
            marker,
        )
        self.set_pause(OPENED)

    def allowed_to(self, role: str) -> frozenset[str]:
        """Any role may control the clock, since that does not change the recording."""
        return super().allowed_to(role) | CLOCK_OPS

    def submit(self, entry: Entry, answer: AnswerCallback, work: float = 0) -> None:
        answer(("refused", self.world.tick, "this is a recording, and takes no commands"))

    def advance(self, ticks: int) -> None:
        super().advance(ticks)
        if ticks:
            self._replay.catch_up()
            if self.state.world is not self.world:
                self.adopt_world()

    def tick(self, forced: bool = False) -> bool:
        if self.state.clock < self._store.tick:
            return super().tick(forced)
        self.set_pause(AT_END)
        self.publish(forced=True)
        return True

    def seek(self, tick: int) -> None:
        if not self._snapshots[0].tick <= tick <= self._store.tick:
            raise CommandError(
                f"tick: the recording runs from {self._snapshots[0].tick} to {self._store.tick}"
            )
        info = [one for one in self._snapshots if one.tick <= tick][-1]
        try:
            if not info.tick <= self.state.clock <= tick:
                self._replay = Replay(self._store, info)
            self._replay.run_to(tick)
        except StorageError as error:
            raise CommandError(str(error), "storage") from None
        finally:
            self.state = self._replay.state
            self._leave_paused_tick()
            self.begin_log([])
            self.adopt_world(rewound=True)
        self.publish(forced=True)

    def status(self) -> dict[str, Any]:
        exactly = self._store.metadata["build"] == build_id()
        recording = {"first": self._snapshots[0].tick, "last": self._store.tick, "exactly": exactly}
        return super().status() | {"recording": recording | {"tick": self.state.clock}}
