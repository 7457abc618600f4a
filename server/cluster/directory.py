"""Which server has each world, and where each server is. Both are key-value buckets in NATS.

A contested key is only ever created, since NATS 2.9 lets two updates of one revision both succeed.
So a name is freed by purging its key, which leaves no marker that would have to be updated.
"""

import asyncio
import json
from contextlib import suppress
from typing import Any, NamedTuple, TypeVar

import nats.js.errors
from nats.js.kv import KeyValue

from ...config.loading.faults import quote
from ...systems.core import CommandError
from ..net.hub import no_such_world, unavailable
from ..platforms import monotonic
from ..worlds.letters import BrokerAwayError
from .broker import NO_MESSAGE, Broker, as_token, from_token
from .settings import VERSION

WORLDS, SERVERS, ENDED = "garrison-worlds", "garrison-servers", "garrison-ended"
# Seconds: that NATS keeps a server that has stopped announcing itself, and that a lookup is kept.
SERVER_SECONDS, KEPT_SECONDS = 5.0, 1.0
# How long it is known that a world has ended, for a server that was down and has sent it actors.
ENDED_SECONDS = 30 * 24 * 3600.0
MAX_REMEMBERED = 10_000
R = TypeVar("R", "Entry", "ServerInfo")


class Entry(NamedTuple):
    """A world's. Of two with one id, that with more `moves` is the later."""

    id: str = ""
    server: str = ""
    scenario: str | None = None
    key: str | None = None
    moves: int = 0
    # The id of its server's data folder, or "" if that has none.
    folder: str = ""
    version: int = VERSION
    # That of its key, which is not stored in it.
    revision: int = 0


class ServerInfo(NamedTuple):
    name: str = ""
    address: str = ""
    # Its worlds' work, in NPCs; and whether it takes another world.
    load: int = 0
    has_room: bool = False
    is_up: bool = True
    version: int = VERSION
    revision: int = 0


def _packed(record: Entry | ServerInfo) -> bytes:
    fields = record._asdict()
    del fields["revision"]
    return json.dumps(fields).encode()


def _unpacked(kind: type[R], data: bytes, revision: int) -> R:
    """What another version has written is read as far as it fits, and keeps its `version`."""
    given: dict[str, Any] = {}
    with suppress(ValueError, TypeError):
        given = dict(json.loads(data))
    fitting = {
        name: given[name]
        for name, default in kind._field_defaults.items()
        if isinstance(given.get(name), str if default is None else type(default))
    }
    fields: dict[str, Any] = {"version": 0} | fitting | {"revision": revision}
    return kind(**fields)


def _ended_key(name: str, world_id: str) -> str:
    return f"id.{as_token(world_id)}" if world_id else f"name.{as_token(name)}"


class Directory:
    """Its coroutines raise BrokerAwayError."""

    def __init__(self, broker: Broker) -> None:
        self._broker = broker
        self._buckets: dict[str, KeyValue] = {}
        # The last that was found of each, and when. They are of use while NATS is away too.
        self._entries: dict[str, tuple[Entry, float]] = {}
        self._servers: dict[str, tuple[ServerInfo, float]] = {}
        broker.on_return.append(self._set_up)

    async def _set_up(self) -> None:
        js = self._broker.js
        for bucket, ttl in ((WORLDS, None), (SERVERS, SERVER_SECONDS), (ENDED, ENDED_SECONDS)):
            await self._broker.ensure(
                f"KV_{bucket}",
                lambda replicas: js.create_key_value(bucket=bucket, ttl=ttl, replicas=replicas),  # noqa: B023
            )
            self._buckets[bucket] = await js.key_value(bucket)

    async def _get(self, bucket: str, key: str) -> tuple[bytes, int] | None:
        """From the stream's leader. The bucket's own `get` takes a missing stream for a missing
        key."""
        async with self._broker.asking():
            try:
                found = await self._broker.js.get_last_msg(f"KV_{bucket}", f"$KV.{bucket}.{key}")
            except nats.js.errors.NotFoundError as error:
                if error.err_code != NO_MESSAGE:
                    raise
                return None
        return found.data or b"", found.seq or 0

    async def _keys(self, bucket: str, prefix: str) -> list[str]:
        prefix = f"$KV.{bucket}.{prefix}"
        info = await self._broker.js.stream_info(f"KV_{bucket}", subjects_filter=f"{prefix}*")
        return sorted(from_token(one.removeprefix(prefix)) for one in info.state.subjects or ())

    async def _create(self, key: str, value: bytes) -> bool:
        async with self._broker.asking():
            with suppress(nats.js.errors.KeyWrongLastSequenceError):
                await self._buckets[WORLDS].update(key, value, last=0)  # 0 is for a new key
                return True
        return False

    # Worlds

    def has_seen(self, name: str) -> bool:
        return name in self._entries

    async def entry(self, name: str, fresh: bool = True) -> Entry | None:
        entry, at = self._entries.get(name, (None, 0.0))
        if entry and not fresh and monotonic() < at + KEPT_SECONDS:
            return entry
        found = await self._get(WORLDS, f"world.{as_token(name)}")
        self._entries.pop(name, None)
        if found is None:
            return None
        self._entries[name] = (entry := _unpacked(Entry, *found)), monotonic()
        if len(self._entries) > MAX_REMEMBERED:
            del self._entries[next(iter(self._entries))]
        return entry

    async def probe_names(self) -> list[str]:
        """As `names`, for a probe, which runs during an outage too and raises what NATS does."""
        return await self._keys(WORLDS, "world.")

    async def names(self) -> list[str]:
        async with self._broker.asking():
            return await self.probe_names()

    async def claim(self, name: str, entry: Entry) -> bool:
        """False if the name is taken."""
        return await self._create(f"world.{as_token(name)}", _packed(entry))

    async def replace(self, name: str, old: Entry, new: Entry) -> None:
        """Only for the world's owner. The revision keeps a write that was held up from landing."""
        self._entries.pop(name, None)
        if old.id != new.id:
            await self.note_ended(name, old.id)
        async with self._broker.asking():
            await self._buckets[WORLDS].update(
                f"world.{as_token(name)}", _packed(new), old.revision
            )

    async def release(self, name: str, entry: Entry) -> None:
        """Purges only up to that entry, so that it can never take a later owner's."""
        self._entries.pop(name, None)
        await self.note_ended(name, entry.id)
        subject = f"$KV.{WORLDS}.world.{as_token(name)}"
        async with self._broker.asking():
            await self._broker.js.purge_stream(f"KV_{WORLDS}", entry.revision + 1, subject)

    async def note_ended(self, name: str, world_id: str) -> None:
        """With no id, it is for whichever world the directory has lost under that name."""
        async with self._broker.asking():
            await self._buckets[ENDED].put(_ended_key(name, world_id), b"")

    async def has_ended(self, name: str, world_id: str) -> bool:
        """That a world is not listed proves nothing: NATS may have lost it while it was down."""
        keys = _ended_key(name, world_id), _ended_key(name, "")
        return any([await self._get(ENDED, key) for key in keys])

    async def decide(self, move: str, taker: str) -> str:
        """The server that has a world which was to move, or "" if the move is off. The first to
        propose either is right, for good."""
        if await self._create(f"move.{move}", json.dumps({"server": taker}).encode()):
            return taker
        if (found := await self._get(WORLDS, f"move.{move}")) is None:
            raise BrokerAwayError
        return str(json.loads(found[0])["server"])

    # Servers

    async def announce(self, info: ServerInfo) -> None:
        """A probe, as `probe_names` is."""
        await self._buckets[SERVERS].put(as_token(info.name), _packed(info))

    async def server(self, name: str, fresh: bool = True) -> ServerInfo | None:
        """None for one that is down."""
        info, at = self._servers.get(name, (None, 0.0))
        if info and not fresh and monotonic() < at + KEPT_SECONDS:
            return info
        found = await self._get(SERVERS, as_token(name)) if name else None
        if found and (info := _unpacked(ServerInfo, *found)).is_up:
            self._servers[name] = info, monotonic()
            return info
        return None

    async def servers(self) -> list[ServerInfo]:
        async with self._broker.asking():
            names = await self._keys(SERVERS, "")
        return list(filter(None, await asyncio.gather(*map(self.server, names))))

    async def any_reachable(self, but: str) -> str | None:
        """The name of a world whose server is up. A server's first world is tried first."""
        up, down = {one.name for one in await self.servers()}, await self.entry(but)
        up.discard(down.server if down else "")
        for name in sorted(await self.names(), key=lambda name: name not in up) if up else ():
            if (entry := await self.entry(name, fresh=False)) and entry.server in up:
                return name
        return None

    async def address_of(self, name: str) -> str:
        """Where to link to a world. While NATS is away, where it last was. Raises CommandError."""
        try:
            if (entry := await self.entry(name)) is None:
                raise no_such_world(name)
            await self.server(entry.server)
        except BrokerAwayError:
            entry = self._entries.get(name, (None,))[0]
        if entry is None:
            raise unavailable(name, "NATS does not answer")
        if entry.server not in self._servers:
            raise unavailable(name, f"its server, {quote(entry.server)}, is down")
        return self._servers[entry.server][0].address


def broker_away() -> CommandError:
    return CommandError("NATS does not answer; try again", "unavailable")
