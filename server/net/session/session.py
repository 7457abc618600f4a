"""Reads a client's messages, within its limits. What it does not answer goes to its backend."""

from functools import partial

from msgpack import UnpackException, unpackb

from ....protocol import messages
from ....protocol.framing import (
    PLAYER_MESSAGE_BYTES,
    BrokenFrameError,
    Message,
)
from ....systems.core import CommandError
from ....systems.core.commands import validate_fields
from ...platforms import monotonic, thread_time
from ..access import HELLO_FIRST
from ..allowance import cost_of
from ..hub import Front, Room
from ..outbox import Connection
from ..refusals import BAD_REF, is_valid_ref, no_hello, no_room
from ..throttle import COSTLY, SLICE_SECONDS
from .entering import Entering
from .passage import HARMLESS_OPS, translated

# A message that is no longer than this cannot be nested deeply enough to do harm.
SMALL_REPORT = 200


class Session(Entering):
    __slots__ = ("_pumping",)

    def __init__(self, front: Front, room: Room, connection: Connection) -> None:
        super().__init__(front, room, connection)
        self._pumping, limits = False, room.audience.limits
        if len(self._audience.members) >= limits.connections:
            self._refuse(None, no_room(limits))
            return
        self._audience.members[self] = None
        if front.tokens.admits_players:  # so anyone at all may have connected
            connection.limit_messages(PLAYER_MESSAGE_BYTES, limits.nesting)
        self._set_timer(limits.hello_seconds, self._kick, "timeout", no_hello(limits))

    # Called by the transport

    def readable(self) -> None:
        if not self._pumping:
            self._pump()

    def takes_report(self, payload: bytes) -> bool:
        """Most messages are a report of one player, which this handles in a fraction of the time.
        If it returns False it has done nothing, and the message goes the usual way."""
        backend = self._backend
        if self._holds or self._pumping or self._outbox.congested or self._is_link or not backend:
            return False
        if self._unconfirmed:
            return False
        try:
            message = unpackb(payload)
            rows = message["places"]
            if message["op"] != "report" or len(message) != 2 or type(rows) is not list:
                return False
        except (ValueError, TypeError, LookupError, OverflowError, UnpackException):
            return False
        if len(rows) != 1 or not self._allowance.spend(1, self._rate_limit(), monotonic()):
            return False
        backend.report(None, rows)
        return True

    # Handling messages

    def _resume(self) -> None:
        if self._ended or self._outbox.congested:
            return
        if self.on_drained:
            self.on_drained()
        if self._passage and not self._holds:
            if self._passage.move:
                self._after_answers(self._move)
                return
            self._send_held_answers()
        own = self.subscription
        if own and own.frame_owed and not (self._holds or self._frames_held):
            self._catch_up(None, own.seq, partial(self._send_owed_frame, own))
        self.readable()

    def _pump(self) -> None:
        self._pumping, throttle = True, self._room.throttle
        until, outbox, receive = monotonic() + SLICE_SECONDS, self._outbox, self._connection.receive
        while not (self._ended or outbox.congested or self._holds):
            if self._passage and self._passage.move:
                break  # the move comes first, and `_resume` is about to make it
            began = thread_time() - throttle.charged_seconds if self._throttled else None
            try:
                message = receive()
            except BrokenFrameError as error:
                self._kick(error.code, str(error))
                break
            if message is None:
                break
            now = monotonic()
            self._handle(message, now)
            if began is not None:
                self._charge_for_message(thread_time() - throttle.charged_seconds - began)
            if now > until:
                self._loop.call_soon(self._pump)
                return
        self._pumping = False

    def _charge_for_message(self, seconds: float) -> None:
        """Charges the time that a large message took to decode or refuse, once that is known."""
        if seconds >= COSTLY:
            self._hub.throttle.charge("message", seconds)
            if not (self._holds or self._ended):
                self.hold()
                self._task = self._hub.start(self._hub.throttle.wait())
                self._task.add_done_callback(lambda _: self.release())

    def _handle(self, message: Message, now: float) -> None:
        ref, op, backend = message.pop("ref", None), message.pop("op", None), self._backend
        try:
            if ref is not None and not is_valid_ref(ref):
                self._send_error(None, CommandError(BAD_REF))
                return
            if not self._is_link:
                self._pay(op, message, now)
            if op == "hello":
                self._for_link = message.get("relay") is True
                self._greet(ref, validate_fields(messages.Hello, message, op))
            elif backend is None:
                raise CommandError(HELLO_FIRST, "hello_first")
            elif op == "confirm":
                if not self._unconfirmed:
                    raise CommandError("confirm: there is no move to confirm", "refused")
                self._unconfirmed -= 1
            elif self._unconfirmed and not (isinstance(op, str) and op in HARMLESS_OPS):
                if op != "report":
                    text = "was sent before the client had confirmed its move to this world"
                    raise CommandError(f"op: {text}", "moved")
            elif op == "report":
                backend.report(ref, self._rows_of(message))
            elif op == "subscribe":
                request = validate_fields(messages.Subscribe, message, op)
                if self._unconfirmed and self._passage:
                    self._subscribe(ref, translated(request, self._passage.ids), resumes=True)
                else:
                    self._subscribe(ref, request, request.since is not None)
            elif op == "renew":
                self._renew(ref, validate_fields(messages.Renew, message, op))
            elif op == "relay":
                self._become_link(backend, message)
            else:
                backend.request(ref, op, message)
        except Exception as error:
            self._refuse("report" if op == "report" and ref is None else ref, error)

    def _rate_limit(self) -> int:
        if self._identity.actor is None:
            return self._audience.limits.commands_per_second
        return self._audience.source.players.requests_per_second

    def _pay(self, op: object, message: Message, now: float) -> None:
        is_player, most = self._identity.actor is not None, self._rate_limit()
        if not self._allowance.spend(
            cost_of(op, message, is_player, self._audience.limits), most, now
        ):
            key = "players.requests_per_second" if is_player else "limits.commands_per_second"
            raise CommandError(f"{key} is {most}", "rate_limited")

    def _rows_of(self, message: Message) -> list[object]:
        rows = message.get("places")
        if type(rows) is not list or len(message) != 1:
            rows = validate_fields(messages.Report, message, "report").places
        if len(rows) > (most := self._audience.limits.batch_commands):
            raise CommandError(f"places: is past limits.batch_commands ({most:,})", "limit")
        return rows
