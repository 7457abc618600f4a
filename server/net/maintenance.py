"""The server's background jobs: periodic snapshots, and hot reloading of the scenario."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from functools import partial
from time import monotonic
from typing import Any, NamedTuple, Protocol

import structlog

from ...config import ScenarioError
from ...config.loading.loader import LoadedScenario
from ...config.pacing import pause_point
from ...systems.core import CommandError
from ..storage.journal import Entry
from ..storage.replay import RECORDING_SNAPSHOT_SECONDS
from ..storage.store import StorageError, Store
from ..world import reloading
from ..world.drawn import pack_grid
from ..world.snapshot import SnapshotError
from ..world.successor import Successor
from ..world.world import World
from ..worlds.pacing import paced
from .file_watcher import ScenarioFiles
from .host import Host
from .ownership import Owners
from .reload_status import ReloadStatus
from .saved_games import SavedGames

# Seconds between two checks for a due snapshot or a changed file.
POLL_SECONDS = 0.25
# How long to wait before retrying a snapshot that could not be stored.
RETRY_SECONDS = 5.0
LOADS_PER_SNAPSHOT = 16
# How often a reload is planned while the world ticks, before the world is made to wait for it.
PLANS = 3
log = structlog.get_logger()


class Files(Protocol):
    def load(self) -> LoadedScenario:
        """Reads the world's scenario again. Raises ScenarioError."""


class OtherWorlds(Protocol):
    """What a world's clients can ask of the server that it is in."""

    def answer(self, request: Any, asked_in: Host) -> Awaitable[object]:
        """Lists, makes, destroys or drains. It is finished even if the client disconnects."""

    def deliver(self, to: Host) -> None:
        """Takes in the actors that the server's other worlds have just sent off."""

    def check_transfer(self, host: Host, command: dict[str, Any]) -> Awaitable[None] | None:
        """Raises CommandError, at once or when it is awaited, for a transfer that would fail."""


async def poll() -> None:
    await asyncio.sleep(POLL_SECONDS)


class _Plan(NamedTuple):
    edits: reloading.Edits
    # None if there is nothing to apply.
    entry: Entry | None
    successor: Successor | None


@contextmanager
def _refusing() -> Iterator[None]:
    try:
        yield
    except SnapshotError as error:
        raise CommandError(f"the world cannot take the edits: {error}", "refused") from None


def _plan(world: World, loaded: LoadedScenario, stored: bool, builds: bool) -> _Plan:
    """It changes nothing, so it may be paced."""
    edits = reloading.find_edits(world, loaded.scenario, loaded.grid, stored)
    # A plugin that was switched off may have been mended, so any reload tries it again.
    if not (edits.changed or world._game.guard.has_failures):
        return _Plan(edits, None, None)
    pause_point()
    entry: Entry = {"scenario": edits.scenario.model_dump(mode="json")}
    if edits.grid:
        return _Plan(edits, entry | {"grid": pack_grid(edits.grid)}, None)
    with _refusing():
        return _Plan(
            edits, entry, reloading.build_ahead(world, entry["scenario"]) if builds else None
        )


class Maintenance:
    def __init__(self, host: Host, files: Files | None, snapshot_seconds: float) -> None:
        # None for a recording.
        self.worlds: OtherWorlds | None = None
        self.host, self.owners, self._files = host, Owners(host), files
        self.saved_games, self._every = SavedGames(host), snapshot_seconds
        self._saving, self.reloads = asyncio.Lock(), ReloadStatus()
        self._reloading = asyncio.Lock()
        self.no_files = "this is a recording, and has no scenario to reload"
        # The last reason that a reload after an edit was refused for.
        self._refusal: str | None = None
        # Where a gateway finds `/past`.
        self.http_port: int | None = None

    def status(self) -> dict[str, Any]:
        return self.host.status() | {"reload": self.reloads.as_map() if self._files else None}

    async def save(self) -> dict[str, Any]:
        """Takes a snapshot, which is finished even if the client that asked disconnects."""
        return await asyncio.shield(self.host.start(self._save(), critical=False))

    async def _save(self, stores: list[Store] | None = None) -> dict[str, Any]:
        host = self.host
        if not host.persistence.stores:
            raise CommandError("there is nowhere to save: serve with --data or --record", "refused")
        async with self._saving:
            host.flush()
            host.advance(0)
            try:
                tick = await host.persistence.snapshot(
                    host.state, stores or host.persistence.stores
                )
            except StorageError as error:
                raise CommandError(str(error), "storage") from None
        host.counters.snapshots += 1
        host.counters.snapshot_pause = host.persistence.longest_pause
        return {"tick": tick}

    async def autosave_loop(self, rest: Callable[[], Awaitable[None]], turn: asyncio.Lock) -> None:
        """Takes snapshots by simulated time, since that is what a recovery has to replay. It awaits
        `rest` between two checks. Worlds that share a `turn` take theirs one after another."""
        host, persistence = self.host, self.host.persistence
        saved = dict.fromkeys(persistence.stores, (host.state.clock, 0))
        retry_at, loads = 0.0, host.live_loads
        while persistence.stores:
            await rest()
            due = [
                store
                for store in persistence.stores
                if host.state.clock
                - saved[store][0]
                + (store.last_row - saved[store][1]) * host.paused
                >= host.game.ticks(
                    self._every if store is persistence.data else RECORDING_SNAPSHOT_SECONDS
                )
            ]
            if (
                (persistence.snapshot_error or persistence.write_error)
                and persistence.data
                and monotonic() > retry_at
            ):
                due = list({*due, persistence.data})
            # A load is a large entry, and slow to replay, so they must not pile up in the journal.
            if host.live_loads >= loads + LOADS_PER_SNAPSHOT:
                due, loads = persistence.stores, host.live_loads
            saved |= {store: (host.state.clock, store.last_row) for store in due}
            try:
                if due:
                    async with turn:
                        await self._save(due)
            except CommandError as error:
                log.error("a snapshot failed", error=error.message)
                retry_at = monotonic() + RETRY_SECONDS

    async def reload(self) -> dict[str, Any]:
        """It is finished even if the client that asked disconnects."""
        return await asyncio.shield(self.host.start(self._reload(), critical=False))

    async def _reload(self) -> dict[str, Any]:
        if self._files is None:
            raise CommandError(self.no_files, "refused")
        async with self._reloading:
            log.info("reloading")
            try:
                return await self._apply_edits_paced(await paced(self._files.load, urgent=True))
            except ScenarioError as error:
                self.reloads.error = str(error)
                raise CommandError(str(error), "refused") from None
            except CommandError as error:
                self.reloads.error = error.message
                raise
            except Exception as error:
                self.reloads.error = f"the reload failed with {type(error).__name__}: {error}"
                raise

    async def _apply_edits_paced(self, loaded: LoadedScenario) -> dict[str, Any]:
        """The world ticks on until all is ready, so a load or a changed cell can spoil the plan."""
        host = self.host
        for _ in range(PLANS):
            host.flush()
            world = host.world
            plan = await paced(
                partial(_plan, world, loaded, stored=False, builds=True), urgent=True
            )
            while host.frozen:
                await poll()
            host.flush()
            if host.world is world and (not plan.successor or plan.successor.can_follow(world)):
                return self._carry_out(plan, loaded)
        return self.apply_edits(loaded)

    def apply_edits(self, loaded: LoadedScenario, stored: bool = False) -> dict[str, Any]:
        """Holds the loop for all of the work."""
        self.host.flush()
        return self._carry_out(_plan(self.host.world, loaded, stored, builds=False), loaded)

    def _carry_out(self, plan: _Plan, loaded: LoadedScenario) -> dict[str, Any]:
        host, (edits, entry, successor) = self.host, plan
        report: dict[str, Any] = {"changed": edits.changed, "ignored": edits.ignored}
        if edits.misfit:
            log.warning("the map is not an edit of this world's, and is ignored", why=edits.misfit)
        if entry:
            with _refusing():
                code, _, outcome = host.replace_world(entry, successor)
            if code:
                raise CommandError(outcome, code)
            report |= outcome
            host.counters.reloads += 1
        self.reloads.note_files(loaded.warnings, edits.misfit)
        self.reloads.note_reload(report, entry is not None)
        if report["changed"] or report["ignored"]:
            log.info("reloaded", **report)
        return report

    async def reload_after_edit(self) -> None:
        try:
            await self._reload()
            self._refusal = None
        except CommandError as error:
            if error.message != self._refusal:
                log.error("a reload was refused, and changed nothing", error=error.message)
            self._refusal = error.message
        except Exception:
            log.exception("a reload failed, and changed nothing")

    async def hot_reload_loop(self, files: ScenarioFiles) -> None:
        while True:
            await poll()
            try:
                if not self._reloading.locked() and files.have_changed() and not self.host.frozen:
                    await self.reload_after_edit()
            except Exception:
                log.exception("a look at the scenario's files failed")
