"""Moves a world to another server, by a snapshot in NATS's object store.

Both servers mark their copy with the move's id before either may decide it. The decision is a key
that only one of them can create. So a server that comes back with a mark asks, and exactly one
copy is kept.
"""

import asyncio
import secrets
import sys
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

import msgpack
import structlog
from nats.js.object_store import ObjectStore

from ...config.loading.faults import quote
from ...systems.core import CommandError
from ..net.host import Host
from ..net.pausing import BY_CLIENT
from ..storage.slots import Slots
from ..storage.store import StorageError, encode_snapshot, restore_snapshot
from ..world.snapshot import SnapshotError
from ..worlds.closing import freeze
from ..worlds.hosted import MOVE, Hosted, Plan
from ..worlds.letters import BrokerAwayError
from ..worlds.pacing import paced
from ..worlds.worlds import Worlds
from .broker import RETRY_SECONDS, Broker
from .calls import Calls
from .claims import Claims
from .directory import Directory, broker_away
from .settings import VERSION

BUCKET = "garrison-moves"
# Seconds: that NATS keeps a snapshot which nobody has deleted, and to store or fetch one.
KEPT_SECONDS, COPY_SECONDS = 3600.0, 20.0
# What a mark begins with, for the copy that is leaving and for the one that is coming.
OUT, IN = "out", "in"
T = TypeVar("T")
log = structlog.get_logger()


async def _insisting(ask: Callable[[], Awaitable[T]]) -> T:
    while True:
        with suppress(BrokerAwayError):
            return await ask()
        await asyncio.sleep(RETRY_SECONDS)


class Moves:
    def __init__(
        self, broker: Broker, directory: Directory, claims: Claims, calls: Calls, worlds: Worlds
    ) -> None:
        self._broker, self._directory, self._claims = broker, directory, claims
        self._calls, self._worlds = calls, worlds

    async def store(self) -> ObjectStore:
        """Raises BrokerAwayError."""
        js = self._broker.js
        async with self._broker.asking(COPY_SECONDS):
            await self._broker.ensure(
                f"OBJ_{BUCKET}",
                lambda replicas: js.create_object_store(
                    BUCKET, ttl=KEPT_SECONDS, replicas=replicas
                ),
            )
            return await js.object_store(BUCKET)

    async def _point_to(self, server: str, hosted: Hosted, moves: int) -> None:
        entry = self._claims.entry_of(hosted)._replace(server=server, moves=moves)
        if server != self._worlds.name:
            entry = entry._replace(folder="")
        await _insisting(partial(self._claims.assert_entry, hosted.name, entry))

    # The server that gives the world up

    async def hand_over(self, hosted: Hosted, host: Host, takers: list[str]) -> str:
        """Offers it to each server in turn, and gives the one that has taken it. Raises
        CommandError, and the world then goes on here."""
        worlds, copy = self._worlds, secrets.token_hex(8)
        try:
            store = await self.store()
        except BrokerAwayError:
            raise broker_away() from None
        if hosted.live is not host or hosted.ending:
            raise CommandError("it has just failed or ended", "unavailable")
        freeze(hosted, worlds.clock)
        try:
            packed = await self._pack(hosted, host)
            async with self._broker.asking(COPY_SECONDS):
                await store.put(copy, packed)
            taker = await self._offer(hosted, host, copy, takers)
        except BrokerAwayError:
            self._thaw(hosted, host)
            raise broker_away() from None
        except Exception:
            self._thaw(hosted, host)
            raise
        finally:
            worlds.start(self._delete(store, copy))
        await self._point_to(taker, hosted, hosted.plan.moves + 1)
        await worlds.discard(hosted, "has moved", frees_name=False)
        log.info("moved a world", world=hosted.name, to=taker)
        return taker

    async def _delete(self, store: ObjectStore, copy: str) -> None:
        with suppress(BrokerAwayError):
            async with self._broker.asking():
                await store.delete(copy)

    async def _pack(self, hosted: Hosted, host: Host) -> bytes:
        def read_slots() -> dict[str, bytes]:
            slots = hosted.folder and Slots(hosted.folder.path)
            return (
                {name: slots.path_of(name).read_bytes() for name in slots.names()} if slots else {}
            )

        parts = {
            "version": VERSION,
            "id": hosted.id,
            "plan": hosted.plan._replace(moves=hosted.plan.moves + 1).as_fact(),
            "paused": host.paused,
            "speed": host.speed,
            "stored": hosted.folder is not None,
            "snapshot": await paced(partial(encode_snapshot, host.state)),
            "slots": await asyncio.to_thread(read_slots),
        }
        packed: bytes = msgpack.packb(parts)
        return packed

    async def _offer(self, hosted: Hosted, host: Host, copy: str, takers: list[str]) -> str:
        refusals = []
        for server in takers:
            move = secrets.token_hex(8)
            if host.persistence.data:
                host.persistence.data.set_metadata(MOVE, f"{OUT} {move}", durably=True)
            try:
                await self._calls.call(server, "adopt", name=hosted.name, copy=copy, move=move)
            except CommandError as error:
                refusals.append(f"{quote(server)}: {error.message}")
            if taker := await _insisting(partial(self._directory.decide, move, "")):
                return taker
        raise CommandError("; ".join(refusals) or "no other server has room", "refused")

    def _thaw(self, hosted: Hosted, host: Host) -> None:
        """If requests have been left unanswered, its clients must come again, as after a move."""
        if host.persistence.data:
            with suppress(StorageError):  # a mark that stays is decided again at the next start
                host.persistence.data.set_metadata(MOVE, None)
        host.frozen = False
        if host.left_waiting:
            host.audience.disconnect_all()
        host.left_waiting = False
        host.set_speed(host.speed)
        self._worlds.clock.add(host)
        self._claims.are_doubtful = True

    # The server that takes it

    async def adopt(self, name: str, copy: str, move: str) -> None:
        """Raises CommandError."""
        worlds, opener = self._worlds, self._worlds.opener
        with worlds.making(name):
            blocks, parts = sys.getallocatedblocks(), await self._fetch(copy)
            try:
                state = await paced(partial(restore_snapshot, parts["snapshot"]))
            except SnapshotError as error:
                raise CommandError(str(error), "refused") from None
            if parts["stored"] and not opener.source.data:
                raise CommandError("it has no --data, and the world is stored", "refused")
            plan = Plan.from_fact(parts["plan"])
            hosted = Hosted(name, parts["id"], plan, opener.marker(), None, opener.files_for(plan))
            opening = await opener.store(hosted, state, {MOVE: f"{IN} {move}"}, parts["snapshot"])
            try:
                await asyncio.to_thread(_write_slots, hosted, parts["slots"], parts["paused"])
                is_ours = await _insisting(partial(self._directory.decide, move, worlds.name))
            except OSError:
                is_ours = ""
            if not is_ours:
                opening.persistence.close()
                await worlds.discard(hosted, "has not moved", frees_name=False)
                raise CommandError("the move could not be stored, or was called off", "unavailable")
            await self._point_to(worlds.name, hosted, plan.moves)
            if opening.persistence.data:
                with suppress(StorageError):
                    opening.persistence.data.set_metadata(MOVE, None)
            await opener.open(hosted, opening, edits=True)
            if parts["paused"] and hosted.live:
                hosted.live.set_pause(BY_CLIENT)
            worlds.admit(hosted, blocks)
            if hosted.live:
                hosted.live.set_speed(parts["speed"])
            log.info("took over a world", tick=state.world.tick)

    async def _fetch(self, copy: str) -> dict[str, Any]:
        try:
            store = await self.store()
            async with self._broker.asking(COPY_SECONDS):
                parts: dict[str, Any] = msgpack.unpackb((await store.get(copy)).data or b"")
        except BrokerAwayError:
            raise broker_away() from None
        return parts

    # After a restart

    async def _may_be_last(self, hosted: Hosted) -> bool:
        """Whether the directory knows neither of another copy, nor that the world has ended."""
        entry = await self._directory.entry(hosted.name)
        if entry and entry.id == hosted.id:
            return entry.server == self._worlds.name
        return not await self._directory.has_ended(hosted.name, hosted.id)

    async def resolve(self, hosted: Hosted, mark: str) -> None:
        """For a stored world whose move was cut short. It waits for NATS."""
        worlds, (way, move) = self._worlds, mark.split()
        taker = await _insisting(partial(self._directory.decide, move, ""))
        if way == IN and not taker and await _insisting(partial(self._may_be_last, hosted)):
            log.warning("NATS has lost the outcome of a move; this copy is kept", world=hosted.name)
            taker = worlds.name
        if taker:
            await self._point_to(taker, hosted, hosted.plan.moves + (way == OUT))
        if bool(taker) == (way == IN):
            await worlds.reopen(hosted)
            if (host := hosted.live) and host.persistence.data:
                host.persistence.data.set_metadata(MOVE, None)
        else:
            await worlds.discard(hosted, "has moved", frees_name=False)
        self._claims.are_doubtful = True


def _write_slots(hosted: Hosted, slots: dict[str, bytes], paused: bool) -> None:
    if folder := hosted.folder:
        folder.remember_pause(paused)
        for name, file in slots.items():
            Slots(folder.path).write(name, file)
