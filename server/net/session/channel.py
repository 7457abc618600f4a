"""The base of a session: what it sends, in what order, and how it ends."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial

import structlog

from ....systems.core import CommandError
from ..access import Identity
from ..allowance import Allowance
from ..hub import Backend, Hub, Room, packed_answer, refusal
from ..outbox import Connection, Outbox
from ..subscription import Subscription
from .passage import Passage

# How long a player that has been closed may go on sending, in seconds.
PLAYER_LINGER = 1.0
log = structlog.get_logger()


class Channel(ABC):
    __slots__ = (
        *("_allowance", "_audience", "_backend", "_connection", "_ended", "_frames_held", "_holds"),
        *("_hub", "_identity", "_loop", "_outbox", "_passage", "_room", "_task", "_throttled"),
        *("_timer", "__weakref__", "on_drained", "subscription"),
    )
    # From its hello on.
    _hub: Hub

    def __init__(self, room: Room, connection: Connection) -> None:
        self._room, self._audience, self._connection = room, room.audience, connection
        self._outbox, self._loop = Outbox(room.audience, connection), asyncio.get_running_loop()
        self._identity, self._allowance = Identity(""), Allowance()
        self._backend: Backend | None = None
        self._passage: Passage | None = None
        self.subscription: Subscription | None = None
        # How many things the next request waits for.
        self._holds = 0
        self._ended = self._throttled = False
        # Frames are held back while they must not overtake an answer that is still being made.
        self._frames_held = False
        self._timer: asyncio.TimerHandle | None = None
        self._task: asyncio.Task[None] | None = None
        self.on_drained: Callable[[], None] | None = None

    @abstractmethod
    def _resume(self) -> None:
        """Goes on with whatever has waited for a hold to end, or for the client to read."""

    @abstractmethod
    def disconnect(self) -> None:
        """Closes the connection once the requests so far are answered."""

    # Called by the transport

    def congested(self) -> None:
        """Backpressure: the client is not reading. Its frames are skipped; its requests wait."""
        if not self._ended:
            self._outbox.watch_for_stall(self._drop_stalled)

    def drained(self) -> None:
        self._outbox.stop_watching()
        if not self._ended:
            # Later, since a transport may say this in the middle of a write.
            self._loop.call_soon(self._resume)

    def closed(self) -> None:
        self._outbox.stop_watching()
        if self._ended:
            return  # the socket may outlast the session, and its world too
        self._ended, self.on_drained = True, None
        self._set_timer(None)
        if self._task:
            self._task.cancel()
        self._leave()

    # Called by the audience and the backend

    @property
    def is_congested(self) -> bool:
        return self._outbox.congested

    def takes_frame(self, subscription: Subscription, tick: int) -> bool:
        if self._frames_held:
            subscription.frame_owed = True
            return False
        if self._outbox.congested:
            subscription.skip(tick)
            self._room.counters.skipped_frames += 1
            return False
        if subscription.recovering and not (subscription.frame_owed or self._connection.unsent()):
            subscription.recovering = False
        return True

    def send(self, message: bytes) -> None:
        self._outbox.send(self, message)

    def send_held(self) -> None:
        self._outbox.flush(self)

    def answer(self, message: bytes) -> None:
        self._frames_held = False
        if self._passage and self._passage.answers is not None:
            self._passage.answers.append(message)
        else:
            self._outbox.send(self, message)

    def answer_in_pieces(self, pieces: list[bytes]) -> None:
        self._frames_held = False
        self._send_held_answers()
        self._outbox.send_pieces(self, pieces)

    def hold(self) -> None:
        self._holds += 1

    def release(self) -> None:
        self._holds -= 1
        # Later, since this may be called in the middle of a tick.
        self._loop.call_soon(self._resume)

    def abort(self) -> None:
        self.closed()
        self._connection.abort()

    # Keeping answers in order

    def _after_answers(self, then: Callable[[], None]) -> None:
        if self._backend is None:
            then()
        else:
            self.hold()
            self._backend.settle(partial(self._go_on, None, then))

    def _go_on(self, ref: object, then: Callable[[], None]) -> None:
        """Ends a hold, with the rest of the request that waited."""
        try:
            if not self._ended:
                then()
        except Exception as error:
            self._refuse(ref, error)
        self.release()

    def _send_held_answers(self) -> None:
        if (passage := self._passage) and passage.answers is not None:
            answers, passage.answers = passage.answers, None
            for answer in answers:
                self.send(answer)

    def _send_error(self, ref: object, error: Exception) -> None:
        packed = packed_answer(ref, refusal(error), self._room.counters)
        self._after_answers(partial(self.answer, packed))

    def _refuse(self, ref: object, error: Exception) -> None:
        if isinstance(error, CommandError) and self._backend is None:
            self._kick(error.code, error.message, ref)
        elif self._identity.actor is not None and self._allowance.is_flooded:
            most = self._audience.source.players.requests_per_second
            self._kick("rate_limited", f"far past players.requests_per_second ({most})", ref)
        else:
            self._send_error(ref, error)

    # Ending

    def _set_timer(self, seconds: float | None, *call: object) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = None if seconds is None else self._loop.call_later(seconds, *call)  # type: ignore[arg-type]

    def _leave(self) -> None:
        self.subscription = None
        self._audience.members.pop(self, None)
        self._audience.lagging.discard(self)
        if backend := self._backend:
            self._backend = None
            backend.close()

    def _close(self) -> None:
        self._send_held_answers()
        self.send_held()
        self.closed()
        self._connection.close()

    def _drop_stalled(self) -> None:
        log.info("dropped a client that stopped reading")
        self._room.counters.stalled_clients += 1
        self.abort()

    def _kick(self, code: str, message: str, ref: object = None) -> None:
        def kick() -> None:
            self._send_held_answers()
            self.send(packed_answer(ref, (code, 0, message), self._room.counters))
            self._close()
            seconds = PLAYER_LINGER if self._identity.actor else self._audience.limits.stall_seconds
            self._set_timer(seconds, self._connection.abort)

        self._after_answers(kick)
