"""The worlds of one server: it makes, lists and ends them, and keeps a failure to the one world."""

import asyncio
import sys
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, Protocol

import structlog

from ...config import ScenarioError
from ...config.loading.faults import quote, unknown
from ...protocol import messages
from ...systems.core import COMMANDS, CommandError
from ...systems.core.commands import parse
from ...systems.travel.commands import Transfer
from ..net.clock import Clock
from ..net.host import Host
from ..net.maintenance import poll
from ..net.pausing import AT_START
from ..net.tasks import Tasks, shielded
from ..storage.data_folder import DATABASE, DataFolder
from ..storage.store import StorageError
from ..world.collector import process_collector
from .closing import close, freeze, save_and_close
from .courier import Courier
from .hosted import MOVE, PLAN, Hosted, Plan
from .library import SeededFiles
from .opening import Opener
from .pacing import paced

# Seconds that a world which is to end waits for its transfers: usually, with force, and per look.
SETTLE_SECONDS, FORCED_SECONDS, POLL_SECONDS = 10.0, 1.0, 0.02
# A world that fails again within so many seconds of being opened again stays closed.
RELAPSE_SECONDS = 1.0
log = structlog.get_logger()


class Cluster(Protocol):
    """What the worlds need of a cluster that their server has joined."""

    @property
    def is_away(self) -> bool: ...
    async def answer(self, request: Any, asked_in: str) -> object: ...
    async def claim(self, hosted: Hosted) -> None: ...
    async def release(self, hosted: Hosted) -> None: ...
    def check_name(self, name: str) -> Awaitable[None] | None: ...


@contextmanager
def logging_as(name: str | None) -> Iterator[None]:
    """Puts a world's name in all that is logged, by what is started within the block too."""
    with structlog.contextvars.bound_contextvars(**({"world": name} if name else {})):
        yield


def name_taken(name: str) -> CommandError:
    return CommandError(f"name: there is a world named {quote(name)} already", "refused")


def check_resend(request: messages.CreateWorld, name: str, scenario: str | None) -> None:
    """For a request whose key has made that world."""
    if (request.name, request.scenario) != (name, scenario):
        raise CommandError(f"key: was used to make the world {quote(name)}", "key_reused")


class Worlds:
    def __init__(self, opener: Opener, name: str, speed: float, fail: Callable[[], None]) -> None:
        """`name` is the server's and its first world's. `fail` is called if its only world
        fails."""
        self.opener, self.name, self._speed, self._fail = opener, name, speed, fail
        self.by_name: dict[str, Hosted] = {}
        self.clock, self.courier = Clock(), Courier(self.by_name, opener.has_been_in_cluster)
        self.cluster: Cluster | None = None
        # The names of the worlds that are being made, and of those whose move was cut short.
        self.coming: set[str] = set()
        self.in_doubt: dict[str, str] = {}
        self.http_port: int | None = None
        self._loop, self._tasks = asyncio.get_running_loop(), Tasks(afresh=True)
        self.start = self._tasks.start

    # Starting and stopping

    async def open_all(self, with_first: bool, paused: bool) -> None:
        """Raises ScenarioError or StorageError for the first world. Any other is marked as
        failed."""
        opener = self.opener
        if with_first:
            with logging_as(self.name if self.cluster else None):
                first = self.by_name[self.name] = opener.open_first(self.name)
            data = first.live and first.live.persistence.data
            if move := data and data.metadata.get(MOVE):
                self.in_doubt[self.name] = move
                await close(first, self.clock, "is moving")
        for name, path in opener.stored():
            if name in self.by_name:
                raise StorageError(
                    f"{path}: has a world with the first world's name. Give another --name, or"
                    f" move away either that folder or the {DATABASE} of the first"
                )
            hosted = self.by_name[name] = Hosted(name, "", Plan(), opener.marker(), None)
            with self._failing(hosted):
                hosted.folder = DataFolder(path)
                facts = opener.facts_of(path)
                hosted.id, hosted.plan = facts["world"], Plan.from_fact(facts.get(PLAN))
                hosted.files = opener.files_for(hosted.plan)
                if facts.get(MOVE):
                    self.in_doubt[name], hosted.trouble = facts[MOVE], "is moving"
                else:
                    await opener.recover(hosted)
        if len(self.by_name) > 1:
            process_collector().collect_all()
        for hosted in self.by_name.values():
            if (host := hosted.live) and paused and not host.paused:
                host.set_pause(AT_START)

    def run_all(self) -> None:
        for hosted in self.by_name.values():
            self.run(hosted)
        if self.opener.source.watch:
            self.start(self._watch_scenarios())

    def run(self, hosted: Hosted) -> None:
        """Starts the clock of a world that has just been opened."""
        if (maintenance := hosted.maintenance) is None:
            return
        host, maintenance.worlds, maintenance.http_port = maintenance.host, self, self.http_port
        host.set_speed(self._speed)
        if host.pause_reason and not host.paused:
            host.set_pause(AT_START)
        opened_at = hosted.used_at = self._loop.time()
        host.finished.add_done_callback(lambda _: self._on_failure(hosted, host, opened_at))
        self.clock.add(host)
        self.courier.watch(hosted, host)
        if hosted.plan.empty_seconds:
            host.on_empty = lambda: setattr(hosted, "used_at", self._loop.time())
            hosted.jobs.append(self.start(self._end_when_empty(hosted, hosted.plan.empty_seconds)))

    def stop(self) -> None:
        self.courier.stop()
        self._tasks.cancel()
        for hosted in self.by_name.values():
            save_and_close(hosted, self.clock)
        self.opener.close()

    async def _watch_scenarios(self) -> None:
        while True:
            await poll()
            if len(self.by_name) > (self.name in self.by_name and self.by_name[self.name].is_first):
                await self._reload_edited()

    async def _reload_edited(self) -> None:
        users = [(one, one.files) for one in self.by_name.values()]
        users_of = [(one, files.shared) for one, files in users if isinstance(files, SeededFiles)]
        for shared in {shared: None for _, shared in users_of}:
            if shared.files.have_changed():
                with suppress(ScenarioError):  # each world reports it
                    await paced(lambda: shared.load(again=True))  # noqa: B023
            elif shared.loaded is None or shared.applied is shared.loaded:
                continue
            shared.applied = shared.loaded
            for hosted in (one for one, used in users_of if used is shared):
                if (host := hosted.live) and (maintenance := hosted.maintenance):
                    await asyncio.wait([host.start(maintenance.reload_after_edit())])
                    await asyncio.sleep(POLL_SECONDS)

    # Failures

    @contextmanager
    def _failing(self, hosted: Hosted) -> Iterator[None]:
        with logging_as(hosted.name):
            try:
                yield
            except Exception as error:
                known = isinstance(error, StorageError)
                log.error("a world cannot be opened", error=str(error), exc_info=not known)
                hosted.has_failed, hosted.trouble = True, f"cannot be opened: {error}"

    def _on_failure(self, hosted: Hosted, host: Host, opened_at: float) -> None:
        if hosted.maintenance is None or hosted.maintenance.host is not host:
            return
        if hosted.is_first and len(self.by_name) == 1:
            self._fail()
        else:
            relapsed = hosted.reopened and self._loop.time() < opened_at + RELAPSE_SECONDS
            self.start(self._close_failed(hosted, f"has failed: {host.failure}", relapsed))

    async def _close_failed(self, hosted: Hosted, trouble: str, relapsed: bool) -> None:
        """A stored world comes back as it would after a restart: paused, before the fault."""
        hosted.has_failed = hosted.folder is None or relapsed
        await close(hosted, self.clock, trouble if hosted.has_failed else "is being opened again")
        if not hosted.has_failed:
            hosted.reopened = True
            await self.reopen(hosted)

    async def reopen(self, hosted: Hosted) -> None:
        with self._failing(hosted):
            await self.opener.recover(hosted)
            self.run(hosted)

    # Making and ending

    def check_room(self, name: str) -> None:
        if name in self.by_name or name in self.coming:
            raise name_taken(name)
        if file := self.opener.database_of(name, self.name):
            text = f"name: {quote(self.name)} has a closed world of that name, in {file}"
            raise CommandError(f"{text}: restart that server, or delete the file", "refused")
        if len(self.by_name) + len(self.coming) >= (most := self.opener.source.max_worlds):
            raise CommandError(f"there are too many worlds: --max-worlds is {most}", "limit")

    @contextmanager
    def making(self, name: str) -> Iterator[None]:
        """Keeps the name and the room for a world while it is made."""
        self.check_room(name)
        self.coming.add(name)
        try:
            with logging_as(name):
                yield
        except (StorageError, OSError) as error:
            raise CommandError(f"the world cannot be stored: {error}", "storage") from None
        finally:
            self.coming.discard(name)

    def admit(self, hosted: Hosted, blocks_before: int) -> None:
        hosted.blocks = max(sys.getallocatedblocks() - blocks_before, 0)
        process_collector().allow_for(hosted.blocks)
        self.by_name[hosted.name] = hosted
        self.run(hosted)

    async def create(self, request: messages.CreateWorld) -> dict[str, Any]:
        name, made = request.name, {"name": request.name, "server": self.name}
        for earlier in self.by_name.values():
            if request.key and earlier.plan.key == request.key:
                check_resend(request, earlier.name, earlier.plan.scenario)
                return made
        plan = Plan(request.scenario, request.seed, request.empty_seconds, request.key)
        with self.making(name):
            blocks = sys.getallocatedblocks()
            hosted, state = await self.opener.build(name, plan)
            if self.cluster:
                await self.cluster.claim(hosted)
            try:
                await self.opener.open(hosted, await self.opener.store(hosted, state, {}), False)
            except Exception:
                await self.discard(hosted, "could not be made")
                raise
            self.admit(hosted, blocks)
            log.info("made a world", scenario=request.scenario)
        return made

    def find(self, name: str, field: str = "name") -> Hosted:
        if name not in self.by_name:
            raise CommandError(f"{field}: {unknown('world', name, self.by_name)}", "not_found")
        return self.by_name[name]

    async def destroy(self, name: str, force: bool) -> dict[str, Any]:
        hosted = self.find(name)
        if hosted.is_first:
            raise CommandError("name: a server's first world ends only with the server", "refused")
        if hosted.ending or not (hosted.live or hosted.has_failed):
            text = f"name: {quote(name)} is being moved, opened or destroyed; try again"
            raise CommandError(text, "unavailable")
        hosted.ending = True
        try:
            await self._settle(hosted, force)
        except CommandError:
            hosted.ending = False
            raise
        await self.discard(hosted, "has ended")
        log.info("destroyed a world", world=name)
        return {"name": name}

    async def _settle(self, hosted: Hosted, force: bool) -> None:
        until = self._loop.time() + (FORCED_SECONDS if force else SETTLE_SECONDS)
        if host := hosted.live:
            host.flush()
            self.clock.remove(host)
        while hosted.live and hosted.has_transfers() and self._loop.time() < until:
            await asyncio.sleep(POLL_SECONDS)
        if hosted.live:
            hosted.live.flush()
        if hosted.has_transfers() and not force:
            if hosted.live:
                self.clock.add(hosted.live)
            text = "actors are on their way to or from it; try again, or give force"
            raise CommandError(f"name: {quote(hosted.name)} cannot end yet: {text}", "refused")

    async def discard(self, hosted: Hosted, trouble: str, frees_name: bool = True) -> None:
        """Closes a world for good, and deletes its folder. Its clients are closed a little later,
        so that the one that asked has its answer."""
        freeze(hosted, self.clock)
        closed = asyncio.Event()
        try:
            await close(hosted, self.clock, trouble, clients_after=closed)
            await asyncio.to_thread(self.opener.erase, hosted)
            if frees_name:
                self.courier.note_ended(hosted.id)
            if self.cluster and frees_name:
                await self.cluster.release(hosted)
        except OSError as error:
            hosted.has_failed, hosted.trouble, hosted.ending = True, "cannot be deleted", False
            raise CommandError(f"the world cannot be deleted: {error}", "storage") from None
        finally:
            closed.set()
        if self.by_name.get(hosted.name) is hosted:
            del self.by_name[hosted.name]
        process_collector().allow_for(-hosted.blocks)

    async def _end_when_empty(self, hosted: Hosted, seconds: float) -> None:
        while True:
            left = hosted.used_at + seconds - self._loop.time()
            await asyncio.sleep(left if left > 0 else min(seconds, 1))
            host = hosted.live
            if host and host.clients:
                hosted.used_at = self._loop.time()
            elif host and self._loop.time() >= hosted.used_at + seconds:
                if hosted.has_transfers():
                    continue
                with suppress(CommandError):
                    await asyncio.shield(self.start(self.destroy(hosted.name, force=False)))

    # Requests

    def summaries(self) -> list[dict[str, Any]]:
        return [self.by_name[name].summary(self.name) for name in sorted(self.by_name)]

    def answer(self, request: Any, asked_in: Host) -> Awaitable[object]:
        work = self.cluster.answer(request, asked_in.name) if self.cluster else self.do(request)
        return shielded(self.start(work))

    async def do(self, request: Any) -> object:
        """Answers for this server alone."""
        match request:
            case messages.CreateWorld():
                return await self.create(request)
            case messages.DestroyWorld():
                return await self.destroy(request.name, request.force)
            case messages.Worlds():
                return self.summaries()
        raise CommandError("this server is in no cluster: serve with --nats", "refused")

    def deliver(self, to: Host) -> None:
        self.courier.catch_up(to)

    def check_transfer(self, host: Host, command: dict[str, Any]) -> Awaitable[None] | None:
        transfer = parse(COMMANDS, "do", command, "command")
        assert isinstance(transfer, Transfer)
        if self.cluster and transfer.world not in self.by_name:
            return self.cluster.check_name(transfer.world)
        hosted = self.find(transfer.world, "transfer: world")
        if hosted.has_failed:
            raise CommandError(f"transfer: world: {quote(hosted.name)} {hosted.trouble}", "refused")
        host.flush()
        try:
            with host.world._entered():
                actor = host.game.actors.find(transfer.actor, alive=True)
                party = host.travel.pack(actor, transfer.at or actor.position)[1]
        except CommandError:
            return None  # the command itself says so
        if hosted.live is host:
            raise CommandError("transfer: world: the actor is in this world already", "refused")
        if other := hosted.live:
            other.flush()
            try:
                with other.world._entered():
                    other.travel.check(party)
            except CommandError as error:
                text = f"transfer: the world {quote(hosted.name)} {error.message}"
                raise CommandError(text, error.code) from None
        return None
