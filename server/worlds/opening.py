"""Opens a server's worlds: the first, those that are made later, and those that are stored."""

import asyncio
import random
import secrets
import shutil
from collections.abc import Awaitable, Callable, Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import structlog

from ...config import ScenarioError
from ...systems.core import CommandError
from .. import platforms
from ..net.access import Tokens
from ..net.file_watcher import ScenarioFiles
from ..net.host import Host
from ..net.local_hub import LocalHub
from ..net.maintenance import Maintenance, poll
from ..net.startup import LiveSource, Opening, apply_stored_edits, pause_as_stored
from ..storage import slots
from ..storage.crash_marker import CrashMarker
from ..storage.data_folder import CLUSTER_FILE, DATABASE, WORLDS, DataFolder
from ..storage.encoder import Encoder
from ..storage.journal import ServerState
from ..storage.persistence import CHECKPOINT_SECONDS, Persistence
from ..storage.replay import build_id
from ..storage.store import StorageError, Store, encode_snapshot, move
from .hosted import PLAN, Hosted, Plan
from .library import Library, SeededFiles
from .pacing import paced

MOVED_DATABASE = "world.moved.db"
# With fewer actors, a world is copied for a snapshot sooner than a large process is forked.
FEW_ACTORS = 300
# Seconds between two checks for a due snapshot or checkpoint, in a world that is not the first.
POLL_SECONDS = 1.0
# Seconds without a change after which its last checkpoint has been made, and those checks stop.
RESTING_SECONDS = 2 * CHECKPOINT_SECONDS
UNCOMMITTED_TICKS = 60
NO_HISTORY = "Only a server's first world keeps history, unless it is given --history-seconds."
log = structlog.get_logger()


def _resting(host: Host) -> Callable[[], Awaitable[None]]:
    """Polls, but sleeps for good once nothing has changed for a while."""
    seen, idle = None, 0.0

    async def rest() -> None:
        nonlocal seen, idle
        await asyncio.sleep(POLL_SECONDS * random.uniform(0.5, 1.5))
        now = host.state.clock, host.counters.commands
        seen, idle = now, idle + POLL_SECONDS if now == seen else 0
        failing = host.persistence.write_error or host.persistence.snapshot_error
        if idle > RESTING_SECONDS and not failing:
            host.changed.clear()
            await host.changed.wait()

    return rest


class Opener:
    def __init__(self, source: LiveSource, tokens: Tokens) -> None:
        self.source, self._tokens, self.library = source, tokens, Library(source.scenarios)
        self._root: DataFolder | None = None
        self._first_marker: CrashMarker | None = None
        self._first_encoder, self._encoder = Encoder(), Encoder(copies_below=FEW_ACTORS)
        self._snapshot_turn = asyncio.Lock()

    def close(self) -> None:
        self._first_encoder.close()
        self._encoder.close()

    def marker(self) -> CrashMarker:
        # The build's id takes a while to work out, and only what is stored is compared with it.
        return CrashMarker(build_id() if self.source.data else "")

    @property
    def root(self) -> DataFolder | None:
        """Its lock guards the other worlds' folders too. Raises StorageError."""
        if self._root is None and self.source.data:
            self._root = DataFolder(self.source.data)
        return self._root

    # The first world

    @property
    def first_is_stored(self) -> bool:
        return bool(self.source.data and (self.source.data / DATABASE).exists())

    @property
    def first_has_moved(self) -> bool:
        data = self.source.data
        return bool(data and (data / MOVED_DATABASE).exists()) and not self.first_is_stored

    def moved_first_id(self) -> str | None:
        """Raises StorageError."""
        if not (self.source.data and self.first_has_moved):
            return None
        with closing(Store(self.source.data / MOVED_DATABASE)) as store:
            return str(store.metadata["world"])

    @property
    def has_been_in_cluster(self) -> bool:
        return bool(self.source.data and (self.source.data / CLUSTER_FILE).exists())

    def first_plan(self) -> Plan:
        source = self.source
        return Plan(None if source.npcs else self.library.name_of(source.scenario), source.seed)

    def open_first(self, name: str) -> Hosted:
        """Loads or recovers it. Raises ScenarioError or StorageError."""
        source, (files, loaded, world) = self.source, self.source.load()
        for warning in loaded.warnings:
            log.warning("the map is doubtful", doubt=str(warning))
        # Kept for good, since dropping its mapping of the lock file would release the lock.
        marker = self._first_marker = self.marker()
        opening = Opening(name, source, marker, Persistence(self.root, encoder=self._first_encoder))
        opening.state = ServerState(world)
        if self.root:
            opening.use_folder(world, tiled=loaded.blocked_by is not None)
        if source.record:
            opening.record_to(source.record)
        hosted = Hosted(name, opening.world_id, self.first_plan(), marker, self.root, files, True)
        maintenance = self._host(hosted, opening)
        maintenance.reloads.note_files(loaded.warnings)
        try:
            edited = bool(self.root) and apply_stored_edits(maintenance, loaded)
        except CommandError as error:
            raise StorageError(
                f"{source.data}: its world cannot take the edits to {source.scenario}: {error}"
            ) from None
        pause_as_stored(maintenance.host, edited)
        return hosted

    # The others

    def path_of(self, name: str) -> Path:
        assert self.source.data
        return self.source.data / WORLDS / slots.file_name(name, "")

    def database_of(self, name: str, first_name: str) -> Path | None:
        """That of a stored world with this name, whether or not it is open."""
        data = self.source.data
        folders = [self.path_of(name), *[data] * (name == first_name)] if data else []
        return next((one / DATABASE for one in folders if (one / DATABASE).exists()), None)

    def stored(self) -> Iterator[tuple[str, Path]]:
        """Also clears away what a crash has left of a world that was being made or destroyed."""
        folder = self.root and self.root.path / WORLDS
        for path in sorted(folder.iterdir()) if folder and folder.is_dir() else ():
            if path.is_dir() and (name := slots.name_of(path.name, "")):
                if (path / DATABASE).exists():
                    yield name, path
                elif not any(path.glob("*.db")):
                    shutil.rmtree(path, ignore_errors=True)
            elif (path / DATABASE).exists():
                better = slots.file_name(path.name, "")
                log.warning("a folder is left out; rename it", folder=str(path), to=better)

    @staticmethod
    def facts_of(path: Path) -> dict[str, Any]:
        """Raises StorageError."""
        with closing(Store(path / DATABASE)) as store:
            return store.metadata

    def files_for(self, plan: Plan) -> SeededFiles | None:
        with suppress(CommandError):
            return (
                SeededFiles(self.library.find(plan.scenario), plan.seed) if plan.scenario else None
            )
        return None

    async def build(self, name: str, plan: Plan) -> tuple[Hosted, ServerState]:
        """Makes a world that is not stored or hosted yet. Raises CommandError."""
        shared = self.library.find(plan.scenario or "")
        try:
            state = ServerState(await paced(lambda: shared.build(plan.seed)))
        except ScenarioError as error:
            raise CommandError(f"scenario: cannot be used: {error}", "refused") from None
        except ImportError as error:  # a bundle has only what its own scenario needs
            text = f"scenario: cannot be used, since this server lacks {error.name}"
            raise CommandError(text, "refused") from None
        files = SeededFiles(shared, plan.seed)
        return Hosted(name, secrets.token_hex(8), plan, self.marker(), None, files), state

    async def store(
        self, hosted: Hosted, state: ServerState, facts: dict[str, Any], body: bytes | None = None
    ) -> Opening:
        """Gives a new world its folder, if the server has one. Raises StorageError."""
        opening = Opening(hosted.name, self.source, hosted.marker, self._persistence(hosted))
        opening.state, opening.world_id = state, hosted.id
        if self.source.data:
            facts = facts | {"world": hosted.id, "map": "", PLAN: hosted.plan.as_fact()}
            snapshot = body or await paced(lambda: encode_snapshot(state))

            def create() -> Store:
                hosted.folder = DataFolder(self.path_of(hosted.name))
                durable = self.source.durable
                return hosted.folder.create(state.clock, snapshot, facts, durable, hosted.marker)

            opening.persistence.data = await asyncio.to_thread(create)
            opening.persistence.folder = hosted.folder
        return opening

    def _persistence(self, hosted: Hosted) -> Persistence:
        if hosted.is_first:
            return Persistence(hosted.folder, encoder=self._first_encoder)
        ticks = 0 if self.source.durable else UNCOMMITTED_TICKS
        return Persistence(hosted.folder, encoder=self._encoder, uncommitted_ticks=ticks)

    async def recover(self, hosted: Hosted) -> None:
        """Opens a stored world. One whose scenario cannot be had goes on as it was stored. Raises
        StorageError."""
        opening = Opening(hosted.name, self.source, hosted.marker, self._persistence(hosted))
        await paced(lambda: opening.use_folder(None))
        await self.open(hosted, opening, edits=True)

    async def open(self, hosted: Hosted, opening: Opening, edits: bool) -> None:
        """With `edits`, it takes those of its scenario's files. Raises StorageError."""
        loaded, edited = None, False
        if files := hosted.files if edits else None:
            try:
                loaded = await paced(files.load)
            except ScenarioError as error:
                log.error("a world goes on as it was stored", error=str(error))
        if self.source.record:
            await self._record(hosted, opening, self.source.record)
        maintenance = self._host(hosted, opening)
        try:
            edited = bool(loaded and apply_stored_edits(maintenance, loaded))
        except CommandError as error:
            log.error("a world goes on as it was stored", error=error.message)
        pause_as_stored(maintenance.host, edited)

    async def _record(self, hosted: Hosted, opening: Opening, first: Path) -> None:
        folder = first.with_suffix(f".{WORLDS}")
        path = first if hosted.is_first else folder / slots.file_name(hosted.name, ".rec")
        body = await paced(lambda: encode_snapshot(opening.state))
        try:
            path.parent.mkdir(exist_ok=True)
            await asyncio.to_thread(opening.record_to, path, body)
        except (OSError, StorageError) as error:
            log.error("a world is not recorded", error=str(error))

    def _host(self, hosted: Hosted, opening: Opening) -> Maintenance:
        source, window = self.source, self.source.history
        keeps_history = hosted.is_first or (window and window.asked_for)
        maintenance = opening.host(self._tokens, hosted.files, window if keeps_history else None)
        maintenance.no_files = "this server does not have the world's scenario"
        host, hosted.hub, hosted.has_failed = maintenance.host, LocalHub(maintenance), False
        if window and not keeps_history:
            host.no_history = NO_HISTORY
        jobs = []
        if source.watch and isinstance(hosted.files, ScenarioFiles):
            jobs.append(maintenance.hot_reload_loop(hosted.files))
        if host.persistence.stores:
            rests = (poll, poll) if hosted.is_first else (_resting(host), _resting(host))
            turn = asyncio.Lock() if hosted.is_first else self._snapshot_turn
            jobs.append(maintenance.autosave_loop(rests[0], turn))
            jobs.append(host.persistence.checkpoint_loop(rests[1]))
        hosted.jobs = list(map(host.start, jobs))
        return maintenance

    def erase(self, hosted: Hosted) -> None:
        """Deletes a closed world's folder. Any thread may call it. Raises OSError."""
        if (folder := hosted.folder) is None:
            return
        if hosted.is_first:  # the file says that the world must not begin again here
            move(folder.path / DATABASE, folder.path / MOVED_DATABASE)
            shutil.rmtree(folder.path / slots.FOLDER, ignore_errors=True)
            return
        with suppress(FileNotFoundError):
            platforms.remove(folder.path / DATABASE)
        platforms.sync_folder(folder.path)
        folder.close()
        hosted.folder = None
        shutil.rmtree(folder.path, ignore_errors=True)
