"""The backend of one of a gateway's clients: it carries requests to the world, and answers back."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from ...protocol.framing import Message
from ..net.access import Identity
from ..net.hub import Move, Peer
from . import link

if TYPE_CHECKING:
    from .upstream import Upstream

# How many commands of one client may be on their way. Any other request goes by itself, since its
# answer may be large, and a client that does not read must not make answers pile up.
MAX_UNANSWERED = 256


class Forwarder:
    __slots__ = ("_link", "_number", "_settling", "_then", "_unanswered", "peer")

    def __init__(self, upstream: "Upstream", number: int, peer: Peer, identity: Identity) -> None:
        self._link, self._number, self.peer = upstream, number, peer
        self._unanswered = 0
        self._settling: list[Callable[[], None]] = []
        self._then: Callable[[Any], None] | None = None
        upstream.post(number, link.OPEN, None, identity)

    def greet(self, then: Callable[[Message], None], stays: bool, owned: Sequence[int]) -> None:
        self._then = then
        self._link.post(self._number, link.GREET, None, (stays, owned))

    def follow(self, followed: Sequence[str | int], resumes: bool) -> None:
        self._link.post(self._number, link.FOLLOW, None, (followed, resumes))

    def change_role(self, identity: Identity) -> None:
        self._link.post(self._number, link.ROLE, None, identity)

    def request(self, ref: object, op: object, message: Message) -> None:
        self._link.post(self._number, link.REQUEST, ref, (op, message))
        self._unanswered += 1
        if op != "command" or self._unanswered >= MAX_UNANSWERED:
            self.peer.hold()
            self._settling.append(self.peer.release)

    def report(self, ref: object, rows: list[Any]) -> None:
        self._link.post(self._number, link.REPORT, ref, rows)
        if self._link.blocked is not None:
            self.peer.hold()
            self._link.blocked.append(self.peer)

    def settle(self, then: Callable[[], None]) -> None:
        if self._unanswered and not self._link.lost.done():
            self._settling.append(then)
        else:
            then()

    def refresh(
        self, then: Callable[[Any], None], patient: bool, all_fields: bool, sought: Sequence[Any]
    ) -> None:
        self._then = then
        self._link.post(self._number, link.REFRESH, None, (patient, all_fields, sought))

    def close(self) -> None:
        self._link.clients.pop(self._number, None)
        self._link.post(self._number, link.CLOSE, None, None)

    def take(self, kind: int, payload: Any) -> None:
        if kind == link.ANSWER:
            self.peer.answer(payload)
            self._unanswered -= 1
            if self._settling and not self._unanswered:
                settling, self._settling = self._settling, []
                for then in settling:
                    then()
        elif kind == link.SEND:
            self.peer.send(payload)
        elif kind == link.FRAME:
            self.peer.send_frame(payload)
        elif kind == link.EXPECT_MOVE:
            self.peer.expect_move()
        elif kind == link.CARRY:
            self.peer.carry(Move(*payload))
        elif done := self._then:
            self._then = None
            done(payload)
