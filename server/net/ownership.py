"""Which session owns each actor, and the removal of actors whose owners have disconnected."""

import asyncio
from collections.abc import Container, Iterable

from ...components.travel import Departure
from ..storage.crossings import Forward, Graces, travelling
from ..storage.idempotency import Answer
from .escort import Escort
from .host import Host

# How long to wait before retrying a removal that could not be stored.
RETRY_SECONDS = 5.0
# How long owners have to reconnect after a restart, at least.
RESTART_GRACE_SECONDS = 10.0
# The removals of one connection's actors are spread out at this rate.
REMOVALS_A_SECOND = 5000
# How long an owner has to follow its actor into this world, at least.
ARRIVAL_GRACE_SECONDS = 60.0
PRUNE_OWNED_EVERY = 256


class Owners:
    def __init__(self, host: Host) -> None:
        self._host, self._loop = host, asyncio.get_running_loop()
        self._owners: dict[int, Escort] = {}
        self._removal_timers: dict[int, asyncio.TimerHandle] = {}
        self._is_closed = False
        host.state.prune_owned()
        host.on_load = self._forget_disowned
        for index, (actor, grace) in enumerate(host.state.owned.items()):
            self._schedule_removal(
                actor, max(grace, RESTART_GRACE_SECONDS) + index / REMOVALS_A_SECOND
            )

    def _forget_disowned(self) -> None:
        """After a load, the id of an actor that has lost its owner may be given to another."""
        owned = self._host.state.owned
        for client in self._host.clients:
            client.owned &= owned.keys()
        self._owners = {actor: owner for actor, owner in self._owners.items() if actor in owned}
        for actor in self._removal_timers.keys() - owned.keys():
            self._removal_timers.pop(actor).cancel()

    def close(self) -> None:
        """The world's clients are closed after this, and must start no timer that outlasts it."""
        self._is_closed = True
        for timer in self._removal_timers.values():
            timer.cancel()

    def claim(self, owner: Escort, actor: int) -> None:
        if len(owner.owned) % PRUNE_OWNED_EVERY == PRUNE_OWNED_EVERY - 1:
            self._prune(owner)
        if (earlier := self._owners.get(actor)) and earlier is not owner:
            earlier.owned.discard(actor)
        self._owners[actor] = owner
        owner.owned.add(actor)
        if timer := self._removal_timers.pop(actor, None):
            timer.cancel()

    def release(self, owner: Escort) -> None:
        actors, owner.owned = owner.owned, set()
        for index, actor in enumerate(sorted(actors)):
            if self._owners.get(actor) is owner:
                del self._owners[actor]
                if actor in self._host.state.owned:
                    self._schedule_removal(
                        actor, self._host.state.owned[actor] + index / REMOVALS_A_SECOND
                    )

    def _prune(self, owner: Escort) -> None:
        """Forgets its actors that have left the world for good."""
        host = self._host
        present, away = host.game.actors.by_id, travelling(host.world)
        for actor in [one for one in owner.owned if one not in present and one not in away]:
            owner.owned.remove(actor)
            if self._owners.get(actor) is owner:
                del self._owners[actor]
                host.state.owned.pop(actor, None)

    def graces_of(self, departure: Departure) -> Graces:
        """Ownership travels unless the owner stays behind, since it could not keep the actor."""
        owned, leaving = (
            self._host.state.owned,
            list(zip(departure.ids, departure.names, strict=True)),
        )
        return [
            (index, owned[actor])
            for index, actor in enumerate(departure.ids)
            if actor in owned
            and (actor not in self._owners or self._owners[actor].goes_with(leaving))
        ]

    def await_owners(self, actors: Iterable[int]) -> None:
        """For actors that have just arrived."""
        owned = self._host.state.owned
        for actor in actors:
            if actor in owned and actor not in self._owners and actor not in self._removal_timers:
                self._schedule_removal(actor, max(owned[actor], ARRIVAL_GRACE_SECONDS))

    def settle(self, settled: Iterable[Forward], returned: Container[int]) -> None:
        """An actor that could not be delivered has its owner again, under its new id."""
        for one in settled:
            owner = self._owners.pop(one.was, None)
            if owner and one.was in returned:
                self.claim(owner, one.id)
            if one.was in returned:
                self.await_owners([one.id])

    def _schedule_removal(self, actor: int, seconds: float) -> None:
        if not self._is_closed:
            self._removal_timers[actor] = self._loop.call_later(seconds, self._remove, actor)

    def _remove(self, actor: int) -> None:
        def removed(answer: Answer) -> None:
            if answer[0] == "storage":
                self._schedule_removal(actor, RETRY_SECONDS)
            else:
                self._host.state.owned.pop(actor, None)

        del self._removal_timers[actor]
        is_here = actor in self._host.game.actors.by_id
        if self._host.frozen or (not is_here and actor in travelling(self._host.world)):
            self._schedule_removal(actor, RETRY_SECONDS)
        elif not self._host.finished.done():
            self._host.submit({"command": {"do": "remove", "actor": actor}}, removed)
