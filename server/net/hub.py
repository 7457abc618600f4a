"""What a session and the world need of one another, in one process or across a gateway."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from typing import Any, NamedTuple, Protocol, TypeVar

import msgpack
import structlog

from ...config.loading.faults import quote
from ...protocol.framing import Message, with_length
from ...systems.core import CommandError
from ..platforms import monotonic
from ..storage.idempotency import Answer
from ..storage.journal import INTERNAL
from .access import Identity, Tokens
from .audience import Audience
from .counters import Counters
from .throttle import Throttle

T = TypeVar("T")
# Seconds: that a hello waits for a world that is moving or restarting, and between two tries.
PATIENCE, RETRY_SECONDS = 8.0, 0.1
log = structlog.get_logger()
# Shared by all answers: creating a packer allocates a large buffer, and costs more than packing.
pack = msgpack.Packer().pack


class Move(NamedTuple):
    """Where a client's actors have gone."""

    world: str
    # The old id and the new id of each, and the new ids of those that the client owns.
    ids: Sequence[tuple[int, int]]
    owned: Sequence[int]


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

    def expect_move(self) -> None:
        """Its next answer is to a `transfer` that it will be carried along with."""

    def carry(self, move: Move) -> None:
        """Takes it to another world, once its requests so far are answered."""


class Backend(Protocol):
    """The world, as one client's session sees it."""

    def greet(self, then: Callable[[Message], None], stays: bool, owned: Sequence[int]) -> None:
        """Gives the keys of a welcome that change, or else an error's `code` and `message`. A
        client that `stays` is never carried along. One that has just been brings what it has
        `owned`."""

    def follow(self, followed: Sequence[str | int], resumes: bool) -> None:
        """Says whom the client's subscription follows, and whether that goes on from an earlier."""

    def change_role(self, identity: Identity) -> None: ...

    def request(self, ref: object, op: object, message: Message) -> None:
        """Has a request answered, in its turn. It may raise CommandError instead."""

    def report(self, ref: object, rows: list[Any]) -> None: ...

    def settle(self, then: Callable[[], None]) -> None:
        """Calls `then` once all earlier requests have been answered."""

    def refresh(
        self, then: Callable[[Any], None], patient: bool, all_fields: bool, sought: Sequence[Any]
    ) -> None:
        """As `settle`, and the audience's state then shows those requests. A `patient` client waits
        for the next tick, which saves a scan of the world. With `all_fields`, the state has those
        too that are sent only on request. `then` gets those of the actors `sought` that have left
        for another world."""

    def close(self) -> None: ...


class Room(Protocol):
    """Where a session is counted, and whose limits it has."""

    audience: Audience
    counters: Counters
    throttle: Throttle


class Hub(Room, Protocol):
    """One world, in this process or across a link, as its sessions see it."""

    def role_for(self, identity: Identity) -> Identity:
        """The identity, with no higher a role than this process can grant. Raises CommandError."""

    def open(self, peer: Peer, identity: Identity) -> Backend: ...

    def open_feed(self, peer: Any, identity: Identity, message: Message) -> Backend:
        """Makes a session the link of a gateway. Raises CommandError."""

    def start(self, work: Coroutine[Any, Any, T], critical: bool = True) -> asyncio.Task[T]: ...


class Front(Protocol):
    """A server or a gateway, as those who connect to it see it."""

    @property
    def tokens(self) -> Tokens: ...

    @property
    def default_world(self) -> str:
        """For a hello that names no world. It changes if `hub_for` finds that world gone."""

    def entrance(self) -> Room | None:
        """Where a new connection waits for its hello. None while a gateway has no world."""

    def hub_now(self, name: str) -> Hub | None:
        """The hub of a world, if there is no need to wait for it."""

    async def hub_for(self, name: str, here_only: bool) -> Hub:
        """A gateway's link wants a world of this very process. Raises CommandError."""

    def trouble(self) -> str | None:
        """Why it is not ready for more clients, if it is not."""


def no_such_world(name: str) -> CommandError:
    return CommandError(f"world: there is no world {quote(name)}", "not_found")


def unavailable(name: str, why: str) -> CommandError:
    return CommandError(f"world: {quote(name)} cannot be reached for now: {why}", "unavailable")


async def patiently(find: Callable[[], Awaitable[T]]) -> T:
    """Asks again for a while, if the world is `unavailable`."""
    until = monotonic() + PATIENCE
    while True:
        try:
            return await find()
        except CommandError as error:
            if error.code != "unavailable" or monotonic() > until:
                raise
        await asyncio.sleep(RETRY_SECONDS)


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
