"""What a session and the world need of one another, in one process or across a gateway."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any, Protocol, TypeVar

import msgpack
import structlog

from ...protocol.framing import Message, with_length
from ...systems.core import CommandError
from ..storage.idempotency import Answer
from ..storage.journal import INTERNAL
from .access import Identity, Tokens
from .audience import Audience
from .counters import Counters
from .throttle import Throttle

T = TypeVar("T")
log = structlog.get_logger()
# Shared by all answers: creating a packer allocates a large buffer, and costs more than packing.
pack = msgpack.Packer().pack


class Peer(Protocol):
    """A client, as the world sees it."""

    def send(self, message: bytes) -> None:
        """Sends a message that already has its length prefix, and that answers no request."""

    def answer(self, message: bytes) -> None:
        """As `send`, for the one answer to its oldest request."""

    def answer_in_pieces(self, pieces: list[bytes]) -> None:
        """As `answer`, with no prefix. Joining a large map would stall a tick."""

    def send_frame(self, only_if_owed: bool) -> None:
        """Sends a frame now if it has a subscription, and no other until the next answer."""

    def hold(self) -> None:
        """Makes its later requests wait, until as many calls of `release`."""

    def release(self) -> None: ...


class Backend(Protocol):
    """The world, as one client's session sees it."""

    def greet(self, then: Callable[[Message], None]) -> None:
        """Gives the keys of a welcome that change, or else an error's `code` and `message`."""

    def change_role(self, identity: Identity) -> None: ...

    def request(self, ref: object, op: object, message: Message) -> None:
        """Has a request answered, in its turn. It may raise CommandError instead."""

    def report(self, ref: object, rows: list[Any]) -> None: ...

    def settle(self, then: Callable[[], None]) -> None:
        """Calls `then` once all earlier requests have been answered."""

    def refresh(self, then: Callable[[], None], patient: bool, all_fields: bool) -> None:
        """As `settle`, and the audience's state then shows those requests. A `patient` client waits
        for the next tick, which saves a scan of the world. With `all_fields`, the state has those
        too that are sent only on request."""

    def close(self) -> None: ...


class Hub(Protocol):
    """A server or a gateway, as its sessions see it."""

    audience: Audience
    tokens: Tokens
    counters: Counters
    throttle: Throttle
    # False while a gateway has no world, and so no audience.
    is_open: bool

    def role_for(self, identity: Identity) -> Identity:
        """The identity, with no higher a role than this process can grant. Raises CommandError."""

    def open(self, peer: Peer, identity: Identity) -> Backend: ...

    def open_feed(self, peer: Any, identity: Identity, message: Message) -> Backend:
        """Makes a session the link of a gateway. Raises CommandError."""

    def trouble(self) -> str | None:
        """Why it is not ready for more clients, if it is not."""

    def start(self, work: Coroutine[Any, Any, T], critical: bool = True) -> asyncio.Task[T]: ...


def packed_answer(ref: object, answer: Answer, counters: Counters) -> bytes:
    code, tick, outcome = answer
    if code is None:
        message = {"op": "result", "ref": ref, "tick": tick, "result": outcome}
    else:
        message = {"op": "error", "ref": ref, "code": code, "message": outcome}
        counters.refusals[code] += 1
    try:
        return with_length(pack(message))
    except (TypeError, ValueError, OverflowError):
        log.exception("an answer could not be packed")
        return packed_answer(ref, ("internal", 0, INTERNAL), counters)


def refusal(error: Exception) -> Answer:
    if isinstance(error, CommandError):
        return error.code, 0, error.message
    log.error("a request failed", exc_info=error)
    return "internal", 0, INTERNAL
