"""Makes the host of a server: from a scenario, perhaps with a data folder, or from a recording."""

import secrets
from collections import deque
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import structlog

from ...config import ScenarioError
from ...config.loading.loader import Loaded
from ...config.schema.settings import MEGABYTE
from ...systems.core import CommandError
from ...systems.core.events import Batch
from ..storage.folder import Folder
from ..storage.keeper import Keeper
from ..storage.ledger import Ledger
from ..storage.replay import build, record
from ..storage.store import StorageError, Store
from ..storage.trail import Trail
from ..storage.unfinished import FATAL_TICK
from ..world.world import World
from .access import Tokens
from .host import Host
from .playback import Playback
from .upkeep import Upkeep
from .watching import ScenarioFiles

log = structlog.get_logger()


def _begin_anew(keeper: Keeper, data: Store, ledger: Ledger) -> None:
    """So that no journal is replayed by two builds in turn."""
    try:
        keeper.snapshot_now(ledger, [data])
        data.note("build", build())
    except StorageError as error:
        log.error("a snapshot failed", error=str(error))
        keeper.unsaved = str(error)


def _hold_if_fatal(host: Host, data: Store, edited: bool) -> None:
    """The same tick of the same world would only end the same way."""
    tick = data.facts.get(FATAL_TICK)
    if tick != host.world.tick + 1:
        return
    if edited or data.facts["build"] != build():
        data.note(FATAL_TICK, None)
        return
    host.held = f"paused, since tick {tick} hung or failed in an earlier run"
    log.error(f"{host.held}; mend the cause, and then send resume")


@dataclass(frozen=True)
class Live:
    scenario: str
    seed: int | None
    npcs: int | None
    data: Path | None
    record: Path | None
    record_megabytes: int | None
    durable: bool
    snapshot_seconds: float
    watch: bool

    def _load(self) -> tuple[ScenarioFiles, Loaded, World]:
        """Retries like `World.load`, and keeps the reader, so reloads ignore the same values."""
        read = partial(World._read, seed=self.seed, npcs=self.npcs)
        files = ScenarioFiles(self.scenario, read)
        loaded = files.load()
        try:
            return files, loaded, World._build(loaded, audit=False)
        except ScenarioError:
            files = ScenarioFiles(self.scenario, partial(read, try_builds=True))
            loaded = files.load()
            return files, loaded, World._build(loaded, audit=False)

    def open(self, tokens: Tokens, trail: Trail) -> Upkeep:
        """Raises ScenarioError or StorageError."""
        files, loaded, world = self._load()
        keeper, world_id = Keeper(), secrets.token_hex(8)
        for warning in loaded.warnings:
            log.warning("the map is doubtful", doubt=str(warning))
        ledger, limits = Ledger(world), loaded.scenario.limits
        replayed = deque[Batch](maxlen=ledger.world._game.ticks(limits.event_seconds))
        if self.data is not None:
            keeper.folder = Folder(self.data)
            keeper.data, ledger = keeper.folder.open(
                ledger.world, loaded.blocked_by is not None, self.durable, replayed.append, trail
            )
            world_id = keeper.data.facts["world"]
            if keeper.data.facts["build"] != build():
                _begin_anew(keeper, keeper.data, ledger)
        if self.record is not None:
            keeper.recording = record(self.record, ledger, world_id, keep_earlier=True)
            keeper.most_recorded_bytes = self.record_megabytes and self.record_megabytes * MEGABYTE
        ticks = range(ledger.world.tick + 1 - len(replayed), ledger.world.tick + 1)
        host = Host(
            ledger, world_id, keeper, tokens, list(zip(ticks, replayed, strict=True)), trail
        )
        upkeep = Upkeep(host, files, self.snapshot_seconds)
        try:
            if keeper.data:
                _hold_if_fatal(host, keeper.data, bool(upkeep.take_edits(loaded)["changed"]))
        except CommandError as error:
            raise StorageError(
                f"{self.data}: its world cannot take the edits to {self.scenario}: {error}"
            ) from None
        if self.watch:
            host.start(upkeep.keep_watching())
        host.start(upkeep.keep_saving())
        host.start(keeper.keep_checkpointing())
        return upkeep


@dataclass(frozen=True)
class Recorded:
    file: Path

    def open(self, tokens: Tokens, trail: Trail) -> Upkeep:
        return Upkeep(Playback(Store(self.file), tokens, trail), None, 0)
