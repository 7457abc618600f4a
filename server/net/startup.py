"""What `serve` was asked to run, and the steps that turn a world and its stores into a host."""

import secrets
from collections import deque
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import structlog

from ...config.loading.loader import LoadedScenario
from ...config.schema.settings import MEGABYTE, Limits
from ...systems.core import CommandError
from ...systems.core.events import Batch
from ..history.ring import Window
from ..storage.crash_marker import CrashMarker
from ..storage.journal import ServerState
from ..storage.persistence import Persistence
from ..storage.repair import FATAL_TICK
from ..storage.replay import build_id, record
from ..storage.store import StorageError, Store
from ..world.world import World
from .access import Tokens
from .file_watcher import ScenarioFiles
from .host import Host
from .maintenance import Files, Maintenance
from .pausing import AS_BEFORE

log = structlog.get_logger()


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
    scenarios: Path | None
    max_worlds: int
    # Of the server and of its first world.
    name: str

    def load(self) -> tuple[ScenarioFiles, LoadedScenario, World]:
        """Keeps the reader that worked, so that a reload ignores the same Tiled values."""
        tried: list[tuple[ScenarioFiles, LoadedScenario]] = []

        def read(try_builds: bool) -> LoadedScenario:
            reader = partial(World._read, seed=self.seed, npcs=self.npcs, try_builds=try_builds)
            files = ScenarioFiles(self.scenario, reader)
            tried.append((files, files.load()))
            return tried[-1][1]

        world = World._load(read, audit=False)
        return *tried[-1], world


@dataclass
class Opening:
    """A world on its way to being hosted."""

    name: str
    source: LiveSource
    marker: CrashMarker
    persistence: Persistence
    state: ServerState = field(init=False)
    world_id: str = field(default_factory=partial(secrets.token_hex, 8))
    # The events of the last ticks that were replayed.
    replayed: deque[Batch] = field(default_factory=deque)

    def use_folder(self, fresh: World | None, tiled: bool = False) -> None:
        """Recovers the world in the data folder, or stores `fresh`. Raises StorageError."""
        persistence, game = self.persistence, fresh and fresh._game
        assert persistence.folder
        limits = game.scenario.limits if game else Limits()
        self.replayed = deque(maxlen=int(limits.event_seconds * (game.rate if game else 30)) or 1)
        persistence.data, self.state = persistence.folder.open(
            fresh, tiled, self.source.durable, self.replayed.append, self.marker
        )
        self.world_id = persistence.data.metadata["world"]
        if persistence.data.metadata["build"] != build_id():
            self._snapshot_for_new_build(persistence.data)

    def _snapshot_for_new_build(self, data: Store) -> None:
        """Takes a snapshot, so that this build never replays what another build wrote."""
        try:
            self.persistence.snapshot_now(self.state, [data])
            data.set_metadata("build", build_id())
        except StorageError as error:
            log.error("a snapshot failed", error=str(error))
            self.persistence.snapshot_error = str(error)

    def record_to(self, path: Path, body: bytes | None = None) -> None:
        """With the `body` of the world's snapshot, any thread may call it. Raises StorageError."""
        most = self.source.record_megabytes
        self.persistence.recording = record(path, self.state, self.world_id, True, body)
        self.persistence.max_recording_bytes = most and most * MEGABYTE

    def host(self, tokens: Tokens, files: Files | None, history: Window | None) -> Maintenance:
        state = self.state
        ticks = range(state.clock + 1 - len(self.replayed), state.clock + 1)
        events = list(zip(ticks, self.replayed, strict=True))
        host = Host(
            state, self.world_id, self.persistence, tokens, events, self.marker, history, self.name
        )
        return Maintenance(host, files, self.source.snapshot_seconds)


def apply_stored_edits(maintenance: Maintenance, loaded: LoadedScenario) -> bool:
    """Brings a stored world up to its scenario's files, and returns whether that changed it. Raises
    CommandError."""
    host = maintenance.host
    if (folder := host.persistence.folder) and folder.drawn:
        code, _, message = host.run_command({"drawn": folder.drawn})
        if code:
            raise CommandError(message, code)
        folder.drawn = None
    return bool(maintenance.apply_edits(loaded, stored=True)["changed"])


def pause_as_stored(host: Host, edited: bool) -> None:
    """Also notes if the next tick hung or failed before, since it would do so again."""
    folder, data = host.persistence.folder, host.persistence.data
    if not (folder and data):
        return
    if (tick := data.metadata.get(FATAL_TICK)) == host.state.clock + 1:
        if edited or data.metadata["build"] != build_id():
            data.set_metadata(FATAL_TICK, None)
        else:
            host.pause_reason = f"paused, since tick {tick} hung or failed in an earlier run"
            log.error(f"{host.pause_reason}; fix the cause, and then send resume")
    if folder.was_paused():
        host.set_pause(AS_BEFORE)
        log.info("paused, as it was when the server last stopped; send resume to go on")
