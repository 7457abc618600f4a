"""The world's side of carrying a client along: which actors it is tied to, and where they went."""

import asyncio
from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING

from ..storage.crossings import FORWARD_SECONDS, Forward, travelling, waiting
from ..storage.journal import ServerState
from .hub import Move, Peer

if TYPE_CHECKING:
    from .host import Host

# Seconds that a client which has come back has to say all that it owns and follows.
RESUME_SECONDS = 0.2


def id_if_away(state: ServerState, who: str | int, since: int) -> int | None:
    """The id that an actor had, if it is on its way to another world, or has arrived there since
    that clock."""
    actors = state.world._game.actors
    if who in actors.by_name or who in actors.by_id:
        return None
    for departure in waiting(state.world).values():
        if who in departure.ids or who in departure.names:
            return who if isinstance(who, int) else departure.ids[departure.names.index(who)]
    return forward.was if (forward := state.crossings.forward_of(who, since)) else None


class Escort:
    """A client is carried once none of the actors that it follows, owns or plays is left here."""

    __slots__ = ("_host", "_peer", "_player", "_timer", "followed", "owned", "stays")

    def __init__(self, host: "Host", peer: Peer, player: str | None) -> None:
        self._host, self._peer, self._player = host, peer, player
        self.followed: list[int] = []
        self.owned = set[int]()
        self.stays = False
        self._timer: asyncio.TimerHandle | None = None

    def close(self) -> None:
        self.stays = True
        if self._timer:
            self._timer.cancel()

    @property
    def _since(self) -> int:
        return self._host.state.clock - self._host.game.ticks(FORWARD_SECONDS)

    def _forward(self, who: str | int) -> Forward | None:
        return self._host.state.crossings.forward_of(who, self._since)

    def id_if_away(self, who: str | int) -> int | None:
        return id_if_away(self._host.state, who, self._since)

    def follow(self, followed: Iterable[str | int], resumes: bool) -> None:
        """A client that `resumes` may have been away when its actors left."""
        actors, self.followed = self._host.game.actors, []
        for who in (*followed, *[self._player] * bool(resumes and self._player)):
            assert who is not None
            if actor := actors.by_name.get(who) if isinstance(who, str) else actors.by_id.get(who):
                self.followed.append(actor.id)
            elif away := self.id_if_away(who):
                self.followed.append(away)
                self.review_soon()

    def _is_tied_to(self, actor: int, name: str | None) -> bool:
        return actor in self.owned or actor in self.followed or bool(name and name == self._player)

    def goes_with(self, leaving: Iterable[tuple[int, str | None]]) -> bool:
        """Whether the client is carried once these actors have arrived. Each is an id and a
        name."""
        actors = self._host.game.actors
        return (
            not self.stays
            and self._player not in actors.by_name
            and not any(one in actors.by_id for tied in (self.followed, self.owned) for one in tied)
            and any(self._is_tied_to(*one) for one in leaving)
        )

    def review_soon(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = asyncio.get_running_loop().call_later(RESUME_SECONDS, self.review, ())

    def review(self, settled: Collection[Forward]) -> None:
        """Carries the client, if it is time. `settled` have just arrived somewhere, or come
        back."""
        if not (self.followed or self.owned or self._player):
            return
        if settled and not any(self._is_tied_to(one.was, one.name) for one in settled):
            return
        if not self.goes_with([(one.was, one.name) for one in settled] or self._ties()):
            return
        if any(self._is_tied_to(*one) for one in travelling(self._host.world).items()):
            return
        moved = {one.was: one for one in settled if self._is_tied_to(one.was, one.name)}
        earlier = filter(None, map(self._forward, (*self.followed, *self.owned)))
        if moved := {one.was: one for one in earlier} | moved:
            world = max(moved.values(), key=lambda one: one.clock).world
            ids = [(one.was, one.id) for one in moved.values() if one.world == world]
            self._peer.carry(Move(world, ids, [new for old, new in ids if old in self.owned]))

    def _ties(self) -> list[tuple[int, str | None]]:
        return [(actor, None) for actor in (*self.followed, *self.owned)]
