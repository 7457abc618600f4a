"""Serves a recording: it can be watched, stepped and wound to any tick, and not commanded."""

from typing import Any

from ...systems.core import CommandError
from ..storage.keeper import Keeper
from ..storage.ledger import Entry
from ..storage.replay import Replay, build
from ..storage.store import StorageError, Store
from ..storage.trail import Trail
from .access import CLOCK, Tokens
from .host import Answering, Host


class Playback(Host):
    def __init__(self, store: Store, tokens: Tokens, trail: Trail) -> None:
        self._store, self._marks = store, store.marks()
        self._replay = Replay(store, self._marks[0])
        self._replay.catch_up()
        super().__init__(
            self._replay.ledger, f"{store.facts['world']}-recorded", Keeper(), tokens, [], trail
        )

    def allowed_to(self, role: str) -> frozenset[str]:
        """Winding through a recording is how it is watched, and changes nothing in it."""
        return super().allowed_to(role) | CLOCK

    def submit(self, entry: Entry, answer: Answering, work: float = 0) -> None:
        answer(("refused", self.world.tick, "this is a recording, and takes no commands"))

    def advance(self, ticks: int) -> None:
        super().advance(ticks)
        if ticks:
            self._replay.catch_up()
            if self.ledger.world is not self.world:
                self.take_up_world()

    def tick(self, forced: bool = False) -> bool:
        if self.world.tick < self._store.tick:
            return super().tick(forced)
        self.paused = True
        self.publish(forced=True)
        return True

    def seek(self, tick: int) -> None:
        if not self._marks[0].tick <= tick <= self._store.tick:
            raise CommandError(
                f"tick: the recording runs from {self._marks[0].tick} to {self._store.tick}"
            )
        mark = [one for one in self._marks if one.tick <= tick][-1]
        try:
            if not mark.tick <= self.world.tick <= tick:
                self._replay = Replay(self._store, mark)
            self._replay.run_to(tick)
        except StorageError as error:
            raise CommandError(str(error), "storage") from None
        finally:
            self.ledger = self._replay.ledger
            self.game = self.ledger.world._game
            self.begin_log([])
            self.take_up_world(rewound=True)
        self.publish(forced=True)

    def status(self) -> dict[str, Any]:
        exactly = self._store.facts["build"] == build()
        recording = {"first": self._marks[0].tick, "last": self._store.tick, "exactly": exactly}
        return super().status() | {"recording": recording}
