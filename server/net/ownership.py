"""Which session owns each actor, and the removal of actors whose owners have disconnected."""

import asyncio

from ..storage.idempotency import Answer
from .host import Host

# How long to wait before retrying a removal that could not be stored.
RETRY_SECONDS = 5.0
# How long owners have to reconnect after a restart, at least.
RESTART_GRACE_SECONDS = 10.0
# The removals of one connection's actors are spread out at this rate.
REMOVALS_A_SECOND = 5000


class Owners:
    def __init__(self, host: Host) -> None:
        self._host, self._loop = host, asyncio.get_running_loop()
        self._owners: dict[int, object] = {}
        self._removal_timers: dict[int, asyncio.TimerHandle] = {}
        host.state.prune_owned()
        host.on_load = self._forget_disowned
        for index, (actor, grace) in enumerate(host.state.owned.items()):
            self._schedule_removal(
                actor, max(grace, RESTART_GRACE_SECONDS) + index / REMOVALS_A_SECOND
            )

    def _forget_disowned(self) -> None:
        """After a load, the id of an actor that has lost its owner may be given to another."""
        owned = self._host.state.owned
        self._owners = {actor: owner for actor, owner in self._owners.items() if actor in owned}
        for actor in self._removal_timers.keys() - owned.keys():
            self._removal_timers.pop(actor).cancel()

    def claim(self, owner: object, actor: int) -> None:
        self._owners[actor] = owner
        if timer := self._removal_timers.pop(actor, None):
            timer.cancel()

    def release(self, owner: object, actors: set[int]) -> None:
        for index, actor in enumerate(sorted(actors)):
            if self._owners.get(actor) is owner:
                del self._owners[actor]
                if actor in self._host.state.owned:
                    self._schedule_removal(
                        actor, self._host.state.owned[actor] + index / REMOVALS_A_SECOND
                    )

    def holds(self, owner: object, actor: int) -> bool:
        """Whether the session still owns the actor. Forgets an actor that has left the world."""
        if actor not in self._host.game.actors.by_id and self._owners.get(actor) is owner:
            del self._owners[actor]
            self._host.state.owned.pop(actor, None)
        return self._owners.get(actor) is owner

    def _schedule_removal(self, actor: int, seconds: float) -> None:
        self._removal_timers[actor] = self._loop.call_later(seconds, self._remove, actor)

    def _remove(self, actor: int) -> None:
        def removed(answer: Answer) -> None:
            if answer[0] == "storage":
                self._schedule_removal(actor, RETRY_SECONDS)
            else:
                self._host.state.owned.pop(actor, None)

        del self._removal_timers[actor]
        if not self._host.finished.done():
            self._host.submit({"command": {"do": "remove", "actor": actor}}, removed)
