"""A session's side of being carried to another world."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass, field

from ....protocol.messages import Subscribe
from ..hub import Move

# Seconds that the answer to a client's own `transfer` waits for the new world's welcome.
ANSWER_SECONDS = 2.0
# What is answered as usual while a client has not yet confirmed a move.
HARMLESS_OPS = frozenset(("hello", "renew", "subscribe", "query", "status", "worlds"))


@dataclass(slots=True)
class Passage:
    # The move that is to be made once the client's requests so far are answered.
    move: Move | None = None
    # Answers that wait until the client has been welcomed, so that it then acts on the new world.
    answers: list[bytes] | None = None
    # While this is set, the session waits to hear of a move.
    timer: asyncio.TimerHandle | None = None
    # The new id for each old one, over all the moves that the client has not yet confirmed.
    ids: dict[int, int] = field(default_factory=dict)

    def add_ids(self, move: Move) -> None:
        latest = dict(move.ids)
        self.ids = latest | {old: latest[new] for old, new in self.ids.items() if new in latest}


def translated(request: Subscribe, ids: Mapping[int, int]) -> Subscribe:
    """A subscription for the new world. Places and numbers of the old one mean nothing there."""
    follow = request.follow and [
        who if isinstance(who, str) else ids[who]
        for who in request.follow
        if isinstance(who, str) or who in ids
    ]
    return request.model_copy(update={"follow": follow, "area": None, "since": None})
