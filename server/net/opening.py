"""Makes the host of a server: from a scenario, perhaps with a data folder, or from a recording."""

import secrets
from collections import deque
from dataclasses import dataclass
from pathlib import Path

from ...config.loader import Loaded
from ...systems.stage import CommandError
from ...systems.stage.events import Batch
from ..storage.folder import Folder
from ..storage.keeper import Keeper
from ..storage.ledger import Ledger
from ..storage.replay import build, record
from ..storage.store import StorageError, Store
from ..world import World
from .access import Tokens
from .host import Host
from .playback import Playback
from .upkeep import Upkeep


@dataclass(frozen=True)
class Live:
    scenario: str
    seed: int | None
    npcs: int | None
    data: Path | None
    record: Path | None
    durable: bool
    snapshot_seconds: float
    watch: bool

    def load(self) -> Loaded:
        """Raises ScenarioError."""
        return World._read(self.scenario, self.seed, self.npcs)

    def open(self, tokens: Tokens) -> Upkeep:
        loaded, keeper, world_id = self.load(), Keeper(), secrets.token_hex(8)
        ledger, limits = Ledger(World._build(loaded, audit=False)), loaded.scenario.limits
        replayed = deque[Batch](maxlen=ledger.world._stage.ticks(limits.event_seconds))
        if self.data is not None:
            keeper.folder = Folder(self.data)
            keeper.data, ledger = keeper.folder.open(ledger.world, self.durable, replayed.append)
            world_id = keeper.data.facts["world"]
            if keeper.data.facts["build"] != build():
                keeper.snapshot_now(ledger, [keeper.data])
                keeper.data.note("build", build())
        if self.record is not None:
            keeper.recording = record(self.record, ledger, world_id)
        ticks = range(ledger.world.tick + 1 - len(replayed), ledger.world.tick + 1)
        host = Host(ledger, world_id, keeper, tokens, list(zip(ticks, replayed, strict=True)))
        upkeep = Upkeep(host, self.load, self.snapshot_seconds)
        try:
            if self.data is not None:
                upkeep.take_edits(loaded)
        except CommandError as error:
            raise StorageError(
                f"{self.data}: its world cannot take the edits to {self.scenario}: {error}"
            ) from None
        if self.watch:
            host.start(upkeep.keep_watching(loaded.files))
        host.start(upkeep.keep_saving())
        host.start(keeper.keep_checkpointing())
        return upkeep


@dataclass(frozen=True)
class Recorded:
    file: Path

    def open(self, tokens: Tokens) -> Upkeep:
        return Upkeep(Playback(Store(self.file), tokens), None, 0)
