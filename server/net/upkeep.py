"""What a server does beside ticking: snapshots, reloads, and the actors of those who left."""

import asyncio
from time import monotonic
from typing import Any

import structlog

from ...config import ScenarioError
from ...config.loading.loader import Loaded
from ...systems.core import CommandError
from ..storage.keys import Answer
from ..storage.replay import RECORDS_EVERY
from ..storage.store import StorageError, Store
from ..world import reloading
from .host import Host
from .watching import ScenarioFiles

# Seconds: between two looks at whether a snapshot is due, before a snapshot or a removal that
# could not be stored is tried again, and for owners to come back after a restart.
LOOKS, RETRY, AFTER_A_RESTART = 0.25, 5.0, 10.0
# Of those that one connection leaves behind.
REMOVALS_A_SECOND = 5000
log = structlog.get_logger()


class Owners:
    def __init__(self, host: Host) -> None:
        self._host, self._loop = host, asyncio.get_running_loop()
        self._owners: dict[int, object] = {}
        self._leaving: dict[int, asyncio.TimerHandle] = {}
        host.ledger.forget_the_gone()
        for turn, (actor, grace) in enumerate(host.ledger.owned.items()):
            self._leave(actor, max(grace, AFTER_A_RESTART) + turn / REMOVALS_A_SECOND)

    def claim(self, owner: object, actor: int) -> None:
        self._owners[actor] = owner
        if timer := self._leaving.pop(actor, None):
            timer.cancel()

    def release(self, owner: object, actors: set[int]) -> None:
        for turn, actor in enumerate(sorted(actors)):
            if self._owners.get(actor) is owner:
                del self._owners[actor]
                if actor in self._host.ledger.owned:
                    self._leave(actor, self._host.ledger.owned[actor] + turn / REMOVALS_A_SECOND)

    def holds(self, owner: object, actor: int) -> bool:
        """It lets go of one that has left the world."""
        if actor not in self._host.game.actors.by_id and self._owners.get(actor) is owner:
            del self._owners[actor]
            self._host.ledger.owned.pop(actor, None)
        return self._owners.get(actor) is owner

    def _leave(self, actor: int, seconds: float) -> None:
        self._leaving[actor] = self._loop.call_later(seconds, self._remove, actor)

    def _remove(self, actor: int) -> None:
        def removed(answer: Answer) -> None:
            if answer[0] == "storage":
                self._leave(actor, RETRY)
            else:
                self._host.ledger.owned.pop(actor, None)

        del self._leaving[actor]
        if not self._host.finished.done():
            self._host.submit({"command": {"do": "remove", "actor": actor}}, removed)


class Upkeep:
    def __init__(self, host: Host, files: ScenarioFiles | None, snapshot_seconds: float) -> None:
        self.host, self.owners, self._files = host, Owners(host), files
        self._every = snapshot_seconds
        self._saving = asyncio.Lock()

    async def save(self) -> dict[str, Any]:
        """It is finished even if whoever asked for it leaves."""
        return await asyncio.shield(self.host.start(self._save(), vital=False))

    async def _save(self, stores: list[Store] | None = None) -> dict[str, Any]:
        host = self.host
        if not host.keeper.stores:
            raise CommandError("there is nowhere to save: serve with --data or --record", "refused")
        async with self._saving:
            host.settle()
            host.advance(0)
            try:
                tick = await host.keeper.snapshot(host.ledger, stores or host.keeper.stores)
            except StorageError as error:
                raise CommandError(str(error), "storage") from None
        host.counts.snapshots += 1
        host.counts.snapshot_pause = host.keeper.longest_pause
        return {"tick": tick}

    async def keep_saving(self) -> None:
        """By the world's own clock, since that is what a recovery has to replay."""
        host, keeper = self.host, self.host.keeper
        saved = dict.fromkeys(keeper.stores, (host.world.tick, 0))
        retry_at = 0.0
        while keeper.stores:
            await asyncio.sleep(LOOKS)
            due = [
                store
                for store in keeper.stores
                if host.world.tick
                - saved[store][0]
                + (store.last_row - saved[store][1]) * host.paused
                >= host.game.ticks(self._every if store is keeper.data else RECORDS_EVERY)
            ]
            if (keeper.unsaved or keeper.trouble) and keeper.data and monotonic() > retry_at:
                due = list({*due, keeper.data})
            saved |= {store: (host.world.tick, store.last_row) for store in due}
            try:
                if due:
                    await self._save(due)
            except CommandError as error:
                log.error("a snapshot failed", error=error.message)
                retry_at = monotonic() + RETRY

    def reload(self) -> dict[str, Any]:
        if self._files is None:
            raise CommandError("this is a recording, and has no scenario to reload", "refused")
        try:
            return self.take_edits(self._files.load())
        except ScenarioError as error:
            raise CommandError(str(error), "refused") from None

    def take_edits(self, loaded: Loaded) -> dict[str, Any]:
        host = self.host
        host.settle()
        scenario, report = reloading.merged(host.game.scenario, loaded.scenario)
        if self._files and self._files.cells_differ(loaded) and "map" not in report["ignored"]:
            report["ignored"].insert(0, "map")
        if report["changed"]:
            reloading.check(host.game, scenario)
            code, _, message = host.run_command({"scenario": scenario.model_dump(mode="json")})
            if code:
                raise CommandError(message, code)
            host.counts.reloads += 1
        if report["changed"] or report["ignored"]:
            log.info("reloaded", **report)
        return report

    async def keep_watching(self) -> None:
        refusal = None
        while self._files:
            await asyncio.sleep(LOOKS)
            try:
                if self._files.have_changed():
                    self.reload()
                    refusal = None
            except CommandError as error:
                if error.message != refusal:
                    log.error("a reload was refused, and changed nothing", error=error.message)
                refusal = error.message
            except Exception:
                log.exception("a reload failed, and changed nothing")
