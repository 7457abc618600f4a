"""How a session comes into a world: by its hello, or after its actors from another world."""

import asyncio
import time
from collections.abc import Callable, Sequence
from functools import partial

from ....protocol import messages
from ....protocol.framing import (
    VERSION,
    Message,
    with_length,
)
from ....systems.core import CommandError
from ..access import PLAYER, Identity, check_permission, identify
from ..hub import Backend, Front, Hub, Move, Room, pack, packed_answer
from ..outbox import Connection
from ..refusals import no_room
from .passage import ANSWER_SECONDS, Passage, translated
from .subscribing import Subscribing

Welcome = Callable[[Message], None]


class Entering(Subscribing):
    __slots__ = ("_carry", "_for_link", "_front", "_is_link", "_unconfirmed")

    def __init__(self, front: Front, room: Room, connection: Connection) -> None:
        super().__init__(room, connection)
        self._front = front
        # As in its hello; and the moves that it has yet to confirm.
        self._carry, self._unconfirmed = "auto", 0
        # Whether its hello was a gateway's, and whether it has become that gateway's link.
        self._for_link = self._is_link = False

    # Greeting

    def _greet(self, ref: object, hello: messages.Hello) -> None:
        if self._backend is None:
            name, self._carry = hello.world or self._front.default_world, hello.carry
            identity = identify(hello, self._front.tokens, name)
            self._set_timer(None)
            self._enter(ref, name, identity, partial(self._welcome, ref), (), hello)
            return
        if hello.world not in (None, self._world_name):
            raise CommandError("world: another world needs a connection of its own", "refused")
        identity = self._hub.role_for(identify(hello, self._front.tokens, self._world_name))
        if PLAYER in (identity.role, self._identity.role) and identity[:2] != self._identity[:2]:
            raise CommandError("token: a player needs a connection of its own", "forbidden")
        if identity.role != self._identity.role:
            self._backend.change_role(identity)
        self._identity = identity
        self._await_welcome(ref, self._backend, partial(self._welcome, ref), ())

    @property
    def _world_name(self) -> str:
        name: str = self._audience.source.catalog.welcome["world_name"]
        return name

    def _enter(
        self,
        ref: object,
        name: str,
        identity: Identity,
        welcome: Welcome,
        owned: Sequence[int],
        hello: messages.Hello | None = None,
    ) -> None:
        def enter(hub: Hub) -> None:
            audience, self._identity = hub.audience, hub.role_for(identity)
            if self not in audience.members:
                if len(audience.members) >= audience.limits.connections:
                    raise no_room(audience.limits)
                self._leave()
                self._outbox.move_to(self, audience)
                self._audience, audience.members[self] = audience, None
            self._room = self._hub = hub
            self._connection.counters, self._backend = hub.counters, hub.open(self, self._identity)
            self._await_welcome(ref, self._backend, welcome, owned)

        async def find() -> None:
            try:
                hub = await self._front.hub_for(name, self._for_link)
            except Exception as error:
                if hello and hello.world is None and name != self._front.default_world:
                    self._go_on(ref, partial(self._greet, ref, hello))  # there is a new default
                else:
                    self._refuse(ref, error)
            else:
                self._go_on(ref, partial(enter, hub))

        if hub := self._front.hub_now(name):
            enter(hub)
        else:
            self.hold()
            self._task = asyncio.create_task(find())

    def _await_welcome(
        self, ref: object, backend: Backend, welcome: Welcome, owned: Sequence[int]
    ) -> None:
        self._expire_at(self._identity.expires)
        if self._identity.actor is None and not self._is_link:
            limits = self._audience.limits
            self._connection.limit_messages(limits.message_bytes, limits.nesting)
        self.hold()
        stays = self._carry == "never"
        backend.greet(lambda news: self._go_on(ref, partial(welcome, news)), stays, owned)

    def _welcome(self, ref: object, news: Message) -> None:
        if "code" in news:
            self._kick(news["code"], news["message"], ref)
            return
        self._throttled = news.pop("throttled")
        welcome = {"op": "welcome", "ref": ref, "version": VERSION, "role": self._identity.role}
        if self._identity.actor is not None:
            welcome["actor"] = self._identity.actor
        self.send(with_length(pack(welcome | self._audience.source.catalog.welcome | news)))

    def _expire_at(self, expires: float | None) -> None:
        seconds = None if expires is None else min(expires - time.time(), 1e9)
        self._set_timer(seconds, self._kick, "unauthorized", "token: has expired")

    def _renew(self, ref: object, request: messages.Renew) -> None:
        identity = self._front.tokens.identify(request.token, self._world_name)
        if identity[:2] != self._identity[:2]:
            raise CommandError("token: is for another role or actor", "forbidden")
        self._identity = identity
        self._expire_at(identity.expires)
        answer = None, self._audience.source.state.tick, {"expires": identity.expires}
        self._after_answers(partial(self.answer, packed_answer(ref, answer, self._room.counters)))

    def _become_link(self, backend: Backend, message: Message) -> None:
        check_permission("relay", message, self._identity, frozenset())
        if self._is_link:
            raise CommandError("relay: this is a gateway's link already", "refused")
        self._backend = self._hub.open_feed(self, self._identity, message)
        backend.close()
        self._is_link, self.subscription = True, None
        self._outbox.shares_buffers = self._outbox.paced = False
        # A batch may hold a client's largest message, which grows if it was JSON.
        link_bytes = 3 * self._audience.limits.message_bytes + (1 << 20)
        self._connection.limit_messages(link_bytes, None)

    # Going to another world

    def expect_move(self) -> None:
        passage = self._passage = self._passage or Passage()
        passage.answers = passage.answers or []
        if passage.timer is None:
            self.hold()
            passage.timer = self._loop.call_later(ANSWER_SECONDS, self._stop_expecting, passage)

    def carry(self, move: Move) -> None:
        passage = self._passage = self._passage or Passage()
        passage.move = move
        self._stop_expecting(passage)
        self._loop.call_soon(self._resume)

    def disconnect(self) -> None:
        self._after_answers(self._move_or_close)

    def _move_or_close(self) -> None:
        """A world may end just after its players have left."""
        if self._passage and self._passage.move:
            self._move()
        else:
            self._close()

    def _stop_expecting(self, passage: Passage) -> None:
        if timer := passage.timer:
            passage.timer = None
            timer.cancel()
            self.release()

    def _move(self) -> None:
        if not (self._passage and (move := self._passage.move) and self._backend):
            return
        if not self._unconfirmed:
            self._passage.ids = {}
        self._passage.move = None
        self._passage.add_ids(move)
        if self.subscription:  # with the events of the leaving
            self._send_frame(self.subscription)
        welcome = partial(self._welcome_after, move, self._world_name)
        self._outbox.flush(self)
        self._outbox.paced = False
        self._leave()
        self._enter(None, move.world, self._identity, welcome, move.owned)

    def _welcome_after(self, move: Move, left: str, news: Message) -> None:
        news["moved"] = {"from": left, "ids": move.ids}
        if self._identity.actor is not None:
            news["token"] = self._front.tokens.for_world(self._identity, move.world)
        self._unconfirmed += self._carry == "confirm"
        self._welcome(None, news)
        if self._request and "code" not in news:
            request, self._request = translated(self._request, dict(move.ids)), None
            self._subscribe(None, request.model_copy(update={"since": news["seq"]}), resumes=True)
