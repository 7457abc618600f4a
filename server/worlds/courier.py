"""Delivers the actors that have left a server's worlds, and takes in those that come to them."""

import asyncio
from collections import Counter, deque
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from math import inf
from typing import Any

import structlog

from ...components.travel import Departure
from ...systems.core import CommandError
from ..net.host import Host
from ..net.tasks import Tasks
from ..storage.crossings import Verdict, waiting
from .hosted import Hosted
from .letters import BrokerAwayError, Letter, Place, Post

# Seconds: between two looks at what waits, and until a letter with no answer is sent again.
POLL_SECONDS, RESEND_SECONDS = 0.25, 2.0
KEPT_ENDED = 1024
# The most that one letter holds, so that taking it in does not hold up a tick.
LETTER_ACTORS, LETTER_BYTES = 64, 256 * 1024
log = structlog.get_logger()


@dataclass(slots=True)
class _Lane:
    """What is on its way from one world to the world with one name."""

    woken: asyncio.Event = field(default_factory=asyncio.Event)
    # By number: when it was last sent. And to which server.
    sent_at: dict[int, float] = field(default_factory=dict)
    server: str | None = None
    # Since when the world has been seen to be down.
    down_since: float = inf
    # Whether some actors have been sent to a world that is no longer found under the name.
    has_strays: bool = False


class Courier:
    def __init__(self, worlds: Mapping[str, Hosted], has_been_in_cluster: bool = False) -> None:
        self._worlds, self._loop = worlds, asyncio.get_running_loop()
        self._has_been_in_cluster = has_been_in_cluster
        # The ids of the worlds that have ended here, and the worlds that actors have just left.
        self._ended = deque[str](maxlen=KEPT_ENDED)
        self._stirred: dict[Hosted, None] = {}
        self.post: Post | None = None
        # By `sent`, `taken` and `returned`: how many actors.
        self.counts = Counter[str]()
        self._lanes: dict[tuple[Hosted, str], _Lane] = {}
        self._reminding: set[Hosted] = set()
        self._tasks = Tasks(afresh=True)

    def stop(self) -> None:
        self._tasks.cancel()

    def watch(self, hosted: Hosted, host: Host) -> None:
        """For a world that has just been opened."""
        host.on_departure = partial(self._stir, hosted)
        self._wake(hosted)
        self._remind_later(hosted, host)

    def _stir(self, hosted: Hosted) -> None:
        self._stirred[hosted] = None
        self._loop.call_soon(self.catch_up, None)

    def catch_up(self, asked: Host | None) -> None:
        """Before a world is `asked` something, since the asker may know of a transfer by now."""
        for hosted in list(self._stirred) if self._stirred else ():
            if asked is None or hosted.live is not asked:
                self._stirred.pop(hosted, None)
                self._wake(hosted)

    def note_ended(self, world_id: str) -> None:
        self._ended.append(world_id)

    async def _has_ended(self, name: str, world_id: str) -> bool:
        """Only if that is certain, since a world that is merely not found may have the actors."""
        here = [one.id for one in self._worlds.values()]
        if world_id in here or world_id in self._ended:
            return world_id not in here
        if self.post:
            return await self.post.has_ended(name, world_id)
        # A world that cannot be opened has no id.
        is_damaged = name in self._worlds and not self._worlds[name].id
        return not (self._has_been_in_cluster or is_damaged)

    def _is_open(self, hosted: Hosted) -> bool:
        return hosted.hub is not None and self._worlds.get(hosted.name) is hosted

    def _place_here(self, name: str) -> Place | None:
        own = self._worlds.get(name)
        return Place(own.id, None, bool(own.live) and not own.ending) if own else None

    async def _locate(self, name: str, fresh: bool) -> Place | None:
        """With `fresh`, the directory decides even for a world of this server."""
        place = self._place_here(name)
        if self.post is None or (place and not fresh):
            return place
        found = await self.post.locate(name, fresh)
        return place if place and (found is None or found.id == place.id) else found

    def _send(self, server: str | None, letter: dict[str, Any]) -> None:
        if server is None:
            self.receive(Letter.model_construct(**letter), None)
        elif self.post:
            self.post.send(server, letter)

    # The world that the actors have left

    def _wake(self, hosted: Hosted) -> None:
        host = hosted.live
        for name in (
            dict.fromkeys(one.world for one in waiting(host.world).values()) if host else ()
        ):
            if (lane := self._lanes.get((hosted, name))) is None:
                lane = self._lanes[hosted, name] = _Lane()
                self._tasks.start(self._run_lane(hosted, name))
            if self.post is None or name in self._worlds:
                # At once, so that a client which has had its answer finds the actor there.
                self._attend(hosted, name, lane, self._place_here(name), ())
            lane.woken.set()

    @staticmethod
    def _bound_for(host: Host, name: str) -> dict[int, Departure]:
        return {number: one for number, one in waiting(host.world).items() if one.world == name}

    async def _run_lane(self, hosted: Hosted, name: str) -> None:
        lane = self._lanes[hosted, name]
        while self._is_open(hosted):
            lane.woken.clear()
            try:
                overdue = self._loop.time() - min(lane.sent_at.values(), default=inf)
                place = await self._locate(name, overdue > RESEND_SECONDS or lane.has_strays)
                self._attend(hosted, name, lane, place, await self._ended_of(hosted, name, place))
            except BrokerAwayError:
                lane.down_since = inf
            except Exception:
                log.exception("a transfer could not be attended to", world=hosted.name, to=name)
            if (host := hosted.live) and not self._bound_for(host, name):
                break
            with suppress(TimeoutError):
                async with asyncio.timeout(POLL_SECONDS):
                    await lane.woken.wait()
        del self._lanes[hosted, name]

    async def _ended_of(self, hosted: Hosted, name: str, place: Place | None) -> list[str]:
        """The ids of the worlds with that name which have been sent actors, and have ended."""
        if (host := hosted.live) is None:
            return []
        addresses, lane = host.state.crossings.addresses, self._lanes[hosted, name]
        sent_to = {addresses[n].receiver for n in self._bound_for(host, name) if n in addresses}
        strays = sent_to - {place and place.id}
        ended = [one for one in strays if await self._has_ended(name, one)]
        had_strays, lane.has_strays = lane.has_strays, len(strays) > len(ended)
        if lane.has_strays and not had_strays:
            log.warning("actors wait for a world that is not found", world=hosted.name, to=name)
        return ended

    def _attend(
        self, hosted: Hosted, name: str, lane: _Lane, place: Place | None, ended: Collection[str]
    ) -> None:
        if (host := hosted.live) is None:
            return
        addresses, now = host.state.crossings.addresses, self._loop.time()
        bound = self._bound_for(host, name)
        lane.sent_at = {number: at for number, at in lane.sent_at.items() if number in bound}
        new = [number for number in bound if number not in addresses]
        # A world ends only once it is known whom it has taken, so these were never taken.
        lost = [n for n in bound if n in addresses and addresses[n].receiver in ended]
        lane.down_since = min(lane.down_since, now) if place and not place.is_up else inf
        self._take_back(hosted, host, lost, "not_found", "has ended")
        if place is None:
            self._take_back(hosted, host, new, "not_found", "does not exist")
        elif place.refusal:
            self._take_back(hosted, host, new, *place.refusal)
        elif place.is_up:
            self._address(hosted, host, {number: bound[number] for number in new}, place)
            self._send_parties(hosted, host, name, place, lane)
        elif now >= lane.down_since + host.limits.transfer_seconds:
            self._take_back(hosted, host, new, "unavailable", "cannot be reached")

    def _address(self, hosted: Hosted, host: Host, new: dict[int, Departure], to: Place) -> None:
        if new and (maintenance := hosted.maintenance):
            numbers = [(number, maintenance.owners.graces_of(one)) for number, one in new.items()]
            ends = {"sender": hosted.id, "receiver": to.id}
            host.run_command({"travel": "address", **ends, "numbers": numbers})

    def _send_parties(self, hosted: Hosted, host: Host, name: str, to: Place, lane: _Lane) -> None:
        now, addresses = self._loop.time(), host.state.crossings.addresses
        if to.server != lane.server:
            lane.server, lane.sent_at = to.server, {}
        bound, parties, actors, size, sender = self._bound_for(host, name), list[Any](), 0, 0, None
        for number, one in bound.items():
            address = addresses.get(number)
            is_due = now > lane.sent_at.get(number, -inf) + RESEND_SECONDS
            if not (address and address.receiver == to.id and is_due):
                continue
            is_full = actors >= LETTER_ACTORS or size + len(one.party) > LETTER_BYTES
            if parties and (is_full or address.sender != sender):
                lane.woken.set()
                break
            parties.append((number, one.party, address.graces))
            actors, size, sender = actors + len(one.ids), size + len(one.party), address.sender
            lane.sent_at[number] = now
        if parties:
            ends = {"world": name, "id": to.id, "sender": hosted.name, "sender_id": sender}
            self._send(
                to.server, ends | {"kind": "parties", "parties": parties, "below": min(bound)}
            )

    def _take_back(self, hosted: Hosted, host: Host, numbers: list[int], *why: str) -> None:
        self._settle(hosted, host, [(number, why[0], why[1]) for number in numbers[:LETTER_ACTORS]])

    def _settle(self, hosted: Hosted, host: Host, verdicts: list[Verdict]) -> None:
        departures = waiting(host.world)
        ready = [
            (number, code, outcome)
            for number, code, outcome in verdicts
            if number in departures and (code is None or self._can_return(host, departures[number]))
        ]
        if not (ready and (maintenance := hosted.maintenance)):
            return
        back = {actor for number, code, _ in ready if code for actor in departures[number].ids}
        code, _, settled = host.run_command(
            {"travel": "settle", "name": hosted.name, "verdicts": ready}
        )
        if code is not None:
            return
        self.counts.update("returned" if one.was in back else "sent" for one in settled)
        for client in list(host.clients):
            client.review(settled)
        maintenance.owners.settle(settled, back)

    @staticmethod
    def _can_return(host: Host, departure: Departure) -> bool:
        """It cannot while its name or its room is taken, and then it waits."""
        with suppress(CommandError), host.world._entered():
            host.travel.check_return(departure)
            return True
        return False

    def _take_verdicts(
        self, hosted: Hosted, host: Host, letter: Letter, server: str | None
    ) -> None:
        addresses, ends = host.state.crossings.addresses, (letter.id, letter.sender_id)
        own = [one for one in letter.verdicts if addresses.get(one[0], ())[:2] == ends]
        self._settle(hosted, host, [*own])
        if letter.id == hosted.id or own:
            below = min(self._bound_for(host, letter.sender), default=None)
            after = max([number for number, *_ in letter.verdicts], default=0) + 1
            self._send(
                server, _reply(letter) | {"kind": "parties", "below": min(below or after, after)}
            )

    # The world that they come to

    def receive(self, letter: Letter, server: str | None) -> None:
        """A letter that cannot be acted on now is dropped, and will come again."""
        hosted = self._worlds.get(letter.world)
        if not (hosted and (host := hosted.live)):
            return
        if letter.kind == "verdicts":
            self._take_verdicts(hosted, host, letter, server)
        elif letter.id == hosted.id:
            self._take_parties(hosted, host, letter, server)

    def _take_parties(self, hosted: Hosted, host: Host, letter: Letter, server: str | None) -> None:
        sender = host.state.crossings.senders.get(letter.sender_id)
        known = set(sender.verdicts if sender else ())
        parties = [one for one in letter.parties if not hosted.ending or one[0] in known]
        if not (parties or (sender and letter.below > sender.below)):
            return
        ends = {"from": letter.sender, "sender": letter.sender_id, "below": letter.below}
        code, _, verdicts = host.run_command({"travel": "arrive", **ends, "parties": parties})
        if code is not None or not verdicts:
            return
        taken = [new for n, code, ids in verdicts if code is None and n not in known for new in ids]
        if taken and (maintenance := hosted.maintenance):
            self.counts["taken"] += len(taken)
            hosted.used_at = self._loop.time()
            maintenance.owners.await_owners(taken)
        self._send(server, _reply(letter) | {"kind": "verdicts", "verdicts": verdicts})
        self._remind_later(hosted, host)

    def _remind_later(self, hosted: Hosted, host: Host) -> None:
        senders = host.state.crossings.senders.values()
        if hosted not in self._reminding and any(one.is_owed for one in reversed(senders)):
            self._reminding.add(hosted)
            self._tasks.start(self._remind(hosted))

    async def _remind(self, hosted: Hosted) -> None:
        """The last letter of a transfer may be lost too, and the world could then never end."""
        floors: dict[str, int] = {}
        while self._is_open(hosted):
            await asyncio.sleep(RESEND_SECONDS)
            if (host := hosted.live) is None:
                continue
            owed = {key: one for key, one in host.state.crossings.senders.items() if one.is_owed}
            if not owed:
                break
            stuck = [key for key, one in owed.items() if floors.get(key) == one.below]
            floors = {key: one.below for key, one in owed.items()}
            with suppress(BrokerAwayError):
                for key in stuck:
                    await self._remind_one(hosted, key, owed[key].name)
        self._reminding.discard(hosted)

    async def _remind_one(self, hosted: Hosted, sender: str, name: str) -> None:
        place = await self._locate(name, fresh=True)
        has_ended = not (place and place.id == sender) and await self._has_ended(name, sender)
        if (host := hosted.live) is None or sender not in host.state.crossings.senders:
            return
        if place and place.id == sender:
            verdicts = list(host.state.crossings.senders[sender].verdicts.values())
            ends = {"world": name, "id": sender, "sender": hosted.name, "sender_id": hosted.id}
            self._send(place.server, ends | {"kind": "verdicts", "verdicts": verdicts[:4096]})
        elif has_ended:
            host.run_command({"travel": "gone", "sender": sender})


def _reply(letter: Letter) -> dict[str, Any]:
    ends = {"world": letter.sender, "id": letter.sender_id}
    return ends | {"sender": letter.world, "sender_id": letter.id}
