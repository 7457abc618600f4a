"""A server as one of a cluster: it announces itself, and answers for all the cluster's worlds."""

import asyncio
from collections.abc import Awaitable
from contextlib import suppress
from typing import Any

import structlog

from ...config.loading.faults import quote, unknown
from ...protocol import messages
from ...systems.core import CommandError
from ...systems.core.commands import validate_fields
from ..gateway.hub import WorldAddress, world_address
from ..gateway.links import Links
from ..worlds.front import WorldsFront
from ..worlds.hosted import Hosted
from ..worlds.letters import BrokerAwayError, Place
from ..worlds.worlds import check_resend, name_taken
from .broker import FAILURES, PROBE_SECONDS, Broker
from .calls import Calls, NoAnswerError
from .claims import Claims
from .directory import Directory, ServerInfo, broker_away
from .identity import folder_id
from .mail import Mail
from .moves import Moves
from .settings import JOIN_SECONDS, VERSION, JoinError, Joining

# A world with nobody in it takes as long to tick as so many NPCs.
WORLD_LOAD = 60
# How many rounds pass between two readings of all the names.
ROUNDS_TO_A_LISTING = 3
# And between two checks that each of its worlds is still entered as its own.
ROUNDS_TO_A_CHECK = 60
log = structlog.get_logger()


class Member:
    def __init__(self, joining: Joining, address: str, front: WorldsFront) -> None:
        self._joining, self._address, self._front = joining, address, front
        worlds = self._worlds = front.worlds
        broker = self._broker = Broker(joining.nats, joining.name)
        directory = self._directory = Directory(broker)
        calls = self._calls = Calls(broker, joining.name, self._handle, worlds.start)
        self._mail = Mail(broker, joining.name, worlds.courier.receive)
        self._claims = Claims(directory, worlds)
        self._moves = Moves(broker, directory, self._claims, calls, worlds)
        self._is_open = self._is_drained = False
        self._draining = asyncio.Lock()
        self.send = self._mail.send
        broker.on_return.append(self._doubt)
        broker.probes.append(self._announce)
        worlds.cluster = worlds.courier.post = self
        front.links = Links(self._address_of, front.tokens, front.lobby.counters)

    @property
    def is_away(self) -> bool:
        return self._broker.is_away

    # Joining and leaving

    async def join(self) -> bool:
        """Returns whether the first world is to be opened here. Raises JoinError or
        StorageError."""
        await self._broker.open(JOIN_SECONDS)
        opener, name = self._worlds.opener, self._joining.name
        if opener.root:
            self._claims.folder = folder_id(opener.root.path, name)
        with suppress(BrokerAwayError):
            await self._check_folder()
        if opener.first_is_stored:
            return True
        if any(stored == name for stored, _ in opener.stored()):  # it has moved, and come back
            return False
        moved = opener.moved_first_id()
        try:
            entry = await self._directory.entry(name)
            if moved and entry is None:
                return await self._directory.has_ended(name, moved)
        except BrokerAwayError:
            return not moved
        if entry and entry.server != name:
            log.info("the first world is on another server", world=name, server=entry.server)
        return entry is None or entry.server == name

    async def _check_folder(self) -> None:
        names, own = await self._directory.names(), self._joining.name
        entries = await asyncio.gather(*map(self._directory.entry, names))
        elsewhere = [
            quote(name)
            for name, entry in zip(names, entries, strict=True)
            if entry and entry.server == own and not self._claims.is_own(entry)
        ]
        if elsewhere:
            raise JoinError(
                f"the server {quote(own)} has worlds in another data folder:"
                f" {', '.join(elsewhere[:20])}. Give that as --data, or give another --name. If it"
                " is lost, send destroy_world with force for each of them"
            )

    async def begin(self) -> None:
        """Once the stored worlds are open. It enters them in the directory, if NATS answers."""
        worlds, self._is_open = self._worlds, True
        for name, mark in worlds.in_doubt.items():
            worlds.start(self._moves.resolve(worlds.by_name[name], mark))
        with suppress(BrokerAwayError):
            await self._keep_true(listing=False)
            await self._announce_now()
        worlds.start(self._broker.run())
        worlds.start(self._run())

    async def leave(self) -> None:
        assert self._front.links
        self._is_open = False
        await self._front.links.stop(PROBE_SECONDS)
        with suppress(BrokerAwayError):
            await self._announce_now()
        await self._broker.close()

    async def _doubt(self) -> None:
        self._claims.are_doubtful = True

    async def _announce(self) -> None:
        worlds = self._worlds
        hosts = [host for hosted in worlds.by_name.values() if (host := hosted.live)]
        load = sum(WORLD_LOAD + len(host.game.actors) for host in hosts)
        has_room = len(worlds.by_name) < worlds.opener.source.max_worlds and not self._is_drained
        await self._directory.announce(
            ServerInfo(worlds.name, self._address, load, has_room, self._is_open)
        )

    async def _announce_now(self) -> None:
        async with self._broker.asking():
            await self._announce()

    def _choose_default(self, names: list[str]) -> None:
        """A first world that has moved may be destroyed, and a hello then needs another."""
        choices = [self._worlds.name, *sorted(self._worlds.by_name), *names]
        known = {*self._worlds.by_name, *names}
        self._front.default_world = next(filter(known.__contains__, choices), choices[0])

    async def _keep_true(self, listing: bool) -> None:
        claims = self._claims
        if listing:
            claims.note_listed(names := await self._directory.names())
            self._choose_default(names)
        if claims.are_doubtful:
            claims.are_doubtful = False
            try:
                await claims.mend()
            except BrokerAwayError:
                claims.are_doubtful = True
                raise

    async def _run(self) -> None:
        rounds = 0
        while True:
            await asyncio.sleep(PROBE_SECONDS / 2)
            rounds += 1
            self._claims.are_doubtful |= rounds % ROUNDS_TO_A_CHECK == 0
            try:
                await self._keep_true(listing=rounds % ROUNDS_TO_A_LISTING == 0)
            except BrokerAwayError:
                continue
            except Exception:
                log.exception("the directory could not be brought up to date")

    # For the worlds and their courier

    async def claim(self, hosted: Hosted) -> None:
        await self._claims.claim(hosted)

    async def release(self, hosted: Hosted) -> None:
        await self._claims.release(hosted)

    async def locate(self, name: str, fresh: bool) -> Place | None:
        if (entry := await self._directory.entry(name, fresh)) is None:
            return None
        if entry.server == self._worlds.name:  # and so it is coming or going
            return Place(entry.id, None, is_up=False)
        server = await self._directory.server(entry.server, fresh)
        if server and server.version != VERSION:
            text = f"is on a server that speaks version {server.version}, and this one {VERSION}"
            return Place(entry.id, entry.server, False, ("unsupported_version", text))
        return Place(entry.id, entry.server, server is not None)

    async def has_ended(self, name: str, world_id: str) -> bool:
        return await self._directory.has_ended(name, world_id)

    def check_name(self, name: str) -> Awaitable[None] | None:
        async def check() -> None:
            with suppress(BrokerAwayError):
                if await self._directory.entry(name) is None:
                    problem = unknown("world", name, await self._directory.names())
                    raise CommandError(f"transfer: world: {problem}", "not_found")

        return None if self.is_away or self._directory.has_seen(name) else check()

    async def _address_of(self, name: str) -> WorldAddress:
        try:
            return world_address(await self._directory.address_of(name), None, self._joining.tls)
        except CommandError as error:
            if error.code == "not_found" and name == self._front.default_world:
                with suppress(BrokerAwayError):
                    self._choose_default(await self._directory.names())
            raise

    # Clients' requests, which any server may get

    async def answer(self, request: Any, asked_in: str) -> object:
        try:
            match request:
                case messages.CreateWorld():
                    return await self._create(request)
                case messages.DestroyWorld():
                    return await self._destroy(request)
                case messages.Drain():
                    if request.server != self._worlds.name:
                        await self._check_server(request.server)
                    return await self._calls.call(request.server, "drain", last=asked_in)
        except BrokerAwayError:
            raise broker_away() from None
        return await self._list()

    async def _check_server(self, name: str) -> None:
        if name not in (known := [one.name for one in await self._directory.servers()]):
            raise CommandError(f"server: {unknown('running server', name, known)}", "not_found")

    async def _with_room(self) -> list[str]:
        """The least loaded first."""
        servers = await self._directory.servers()
        able = [one for one in servers if one.has_room and one.version == VERSION]
        return [one.name for one in sorted(able, key=lambda one: one.load)]

    async def _create(self, request: messages.CreateWorld) -> object:
        if entry := await self._directory.entry(request.name):
            if request.key and request.key == entry.key:
                check_resend(request, request.name, entry.scenario)
                return {"name": request.name, "server": entry.server}
            raise name_taken(request.name)
        failure = CommandError(
            "there are too many worlds: no server has room for one more", "limit"
        )
        for server in await self._with_room():
            try:
                return await self._calls.call(server, "create_world", **request.model_dump())
            except NoAnswerError as error:
                # The name can be claimed only once, whatever that server has done.
                failure = error
            except CommandError as error:
                if error.code not in ("limit", "not_found"):
                    raise
                failure = error
        raise failure

    async def _destroy(self, request: messages.DestroyWorld) -> object:
        name, directory = request.name, self._directory
        if name in self._worlds.by_name:
            return await self._handle("destroy_world", request.model_dump())
        if (entry := await directory.entry(name)) is None:
            if not request.force:
                problem = unknown("world", name, await directory.names())
                raise CommandError(f"name: {problem}", "not_found")
            await directory.note_ended(name, "")
            return {"name": name}
        try:
            return await self._calls.call(entry.server, "destroy_world", **request.model_dump())
        except NoAnswerError as error:
            if not request.force:
                text = f"{error.message}. If it is gone for good, give force"
                raise CommandError(text, error.code) from None
            if await directory.server(entry.server):
                text = f"{error.message}, but was up just now. Try again in a few seconds"
                raise CommandError(text, error.code) from None
        await directory.release(name, entry)
        return {"name": name}

    async def _list(self) -> list[dict[str, Any]]:
        """While NATS is away, only this server's own."""
        listed = {one["name"]: one for one in self._worlds.summaries()}

        async def ask(server: ServerInfo) -> None:
            with suppress(CommandError, TimeoutError):
                async with asyncio.timeout(2 * PROBE_SECONDS):
                    for one in await self._calls.call(server.name, "worlds"):
                        if one["name"] not in listed or one["state"] != "moving":
                            listed[one["name"]] = one

        with suppress(BrokerAwayError):
            await asyncio.gather(*map(ask, await self._directory.servers()))
            for name in set(await self._directory.names()) - listed.keys():
                if entry := await self._directory.entry(name):
                    about = {"name": name, "server": entry.server, "scenario": entry.scenario}
                    listed[name] = about | {"state": "unreachable"}
        return [listed[name] for name in sorted(listed)]

    # What this server does for any of them

    async def _handle(self, op: str, fields: dict[str, Any]) -> object:
        if op == "worlds":
            return self._worlds.summaries()
        if self._is_drained and op in ("create_world", "adopt"):
            raise CommandError("the server has been drained", "limit")
        if not self._is_open:
            raise CommandError("the server is starting or stopping", "unavailable")
        try:
            if op == "drain":
                return await self._drain(fields["last"])
            if op == "adopt":
                await self._moves.adopt(fields["name"], fields["copy"], fields["move"])
                return {}
            return await self._worlds.do(validate_fields(messages.REQUESTS[op], fields, op))
        except BrokerAwayError:
            raise broker_away() from None
        finally:
            with suppress(BrokerAwayError, *FAILURES):
                await self._announce_now()

    async def _drain(self, last: str) -> dict[str, Any]:
        """The world of the client that asked goes `last`, so that it has its answer."""
        worlds, moved, stuck = self._worlds, dict[str, str](), list[str]()
        async with self._draining:
            if worlds.by_name and not set(await self._with_room()) - {worlds.name}:
                raise CommandError("server: no other server has room for its worlds", "refused")
            self._is_drained = True
            await self._announce_now()
            while worlds.coming:
                await asyncio.sleep(PROBE_SECONDS / 10)
            for hosted in sorted(worlds.by_name.values(), key=lambda one: one.name == last):
                try:
                    if host := hosted.live:
                        takers = [one for one in await self._with_room() if one != worlds.name]
                        moved[hosted.name] = await self._moves.hand_over(hosted, host, takers)
                    elif hosted.name in worlds.by_name:
                        raise CommandError(f"it {hosted.trouble}")
                except CommandError as error:
                    stuck.append(f"{quote(hosted.name)} stays, since {error.message}")
            self._is_drained = bool(moved) or not stuck
        if stuck:
            raise CommandError(
                f"server: {len(moved)} worlds have moved. {'. '.join(stuck)}", "refused"
            )
        return {"moved": moved}
