"""Opens the world to serve: from a scenario, perhaps with a data folder, or from a recording."""

import secrets
from collections import deque
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import structlog

from ...config.loading.loader import LoadedScenario
from ...config.schema.settings import MEGABYTE
from ...systems.core import CommandError
from ...systems.core.events import Batch
from ..history.ring import Window
from ..storage.crash_marker import CrashMarker
from ..storage.data_folder import DataFolder
from ..storage.journal import ServerState
from ..storage.persistence import Persistence
from ..storage.repair import FATAL_TICK
from ..storage.replay import build_id, record
from ..storage.store import StorageError, Store
from ..world.world import World
from .access import Tokens
from .file_watcher import ScenarioFiles
from .host import Host
from .maintenance import Maintenance
from .pausing import AS_BEFORE
from .playback import Playback

log = structlog.get_logger()


def _snapshot_for_new_build(persistence: Persistence, data: Store, state: ServerState) -> None:
    """Takes a snapshot, so that this build never replays what another build wrote."""
    try:
        persistence.snapshot_now(state, [data])
        data.set_metadata("build", build_id())
    except StorageError as error:
        log.error("a snapshot failed", error=str(error))
        persistence.snapshot_error = str(error)


def _pause_if_fatal(host: Host, data: Store, edited: bool) -> None:
    """Starts paused if the next tick hung or failed before, since it would do so again."""
    tick = data.metadata.get(FATAL_TICK)
    if tick != host.state.clock + 1:
        return
    if edited or data.metadata["build"] != build_id():
        data.set_metadata(FATAL_TICK, None)
        return
    host.pause_reason = f"paused, since tick {tick} hung or failed in an earlier run"
    log.error(f"{host.pause_reason}; fix the cause, and then send resume")


@dataclass(frozen=True)
class LiveSource:
    scenario: str
    seed: int | None
    npcs: int | None
    data: Path | None
    record: Path | None
    record_megabytes: int | None
    durable: bool
    snapshot_seconds: float
    watch: bool
    history: Window | None

    def _load(self) -> tuple[ScenarioFiles, LoadedScenario, World]:
        """Keeps the reader that worked, so that a reload ignores the same Tiled values."""
        tried: list[tuple[ScenarioFiles, LoadedScenario]] = []

        def read(try_builds: bool) -> LoadedScenario:
            reader = partial(World._read, seed=self.seed, npcs=self.npcs, try_builds=try_builds)
            files = ScenarioFiles(self.scenario, reader)
            tried.append((files, files.load()))
            return tried[-1][1]

        world = World._load(read, audit=False)
        return *tried[-1], world

    def open(self, tokens: Tokens, marker: CrashMarker) -> Maintenance:
        """Loads or recovers the world, and hosts it. Raises ScenarioError or StorageError."""
        files, loaded, world = self._load()
        persistence, world_id = Persistence(), secrets.token_hex(8)
        for warning in loaded.warnings:
            log.warning("the map is doubtful", doubt=str(warning))
        state, limits = ServerState(world), loaded.scenario.limits
        replayed = deque[Batch](maxlen=state.world._game.ticks(limits.event_seconds))
        if self.data is not None:
            persistence.folder = DataFolder(self.data)
            persistence.data, state = persistence.folder.open(
                state.world, loaded.blocked_by is not None, self.durable, replayed.append, marker
            )
            world_id = persistence.data.metadata["world"]
            if persistence.data.metadata["build"] != build_id():
                _snapshot_for_new_build(persistence, persistence.data, state)
        if self.record is not None:
            persistence.recording = record(self.record, state, world_id, keep_earlier=True)
            persistence.max_recording_bytes = (
                self.record_megabytes and self.record_megabytes * MEGABYTE
            )
        ticks = range(state.clock + 1 - len(replayed), state.clock + 1)
        events = list(zip(ticks, replayed, strict=True))
        host = Host(state, world_id, persistence, tokens, events, marker, self.history)
        maintenance = Maintenance(host, files, self.snapshot_seconds)
        maintenance.reloads.note_files(loaded.warnings)
        try:
            if persistence.folder and (drawn := persistence.folder.drawn):
                code, _, message = host.run_command({"drawn": drawn})
                if code:
                    raise CommandError(message, code)
            if persistence.data:
                _pause_if_fatal(
                    host,
                    persistence.data,
                    bool(maintenance.apply_edits(loaded, stored=True)["changed"]),
                )
        except CommandError as error:
            raise StorageError(
                f"{self.data}: its world cannot take the edits to {self.scenario}: {error}"
            ) from None
        if persistence.folder and persistence.folder.was_paused():
            host.set_pause(AS_BEFORE)
            log.info("paused, as it was when the server last stopped; send resume to go on")
        if self.watch:
            host.start(maintenance.hot_reload_loop())
        host.start(maintenance.autosave_loop())
        host.start(persistence.checkpoint_loop())
        return maintenance


@dataclass(frozen=True)
class RecordingSource:
    file: Path

    def open(self, tokens: Tokens, marker: CrashMarker) -> Maintenance:
        store = Store(self.file)
        exact = store.metadata["build"] == build_id()
        return Maintenance(Playback(store, exact, tokens, marker), None, 0)
