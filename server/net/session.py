"""One client's connection, whatever carries it: its requests in order, and its frames."""

import asyncio
import math
from time import monotonic
from typing import Protocol

import structlog
from pydantic import ValidationError

from ...config.faults import explain_briefly, unknown
from ...protocol import messages
from ...protocol.framing import BrokenFrameError, Message, pack
from ...systems.stage import CommandError
from ...systems.stage.fields import FIELDS
from .host import Host
from .subscription import Subscription

# Seconds of one client's work before the clock and the others get their turn.
SLICE = 0.002
LONGEST_REF = 256
log = structlog.get_logger()


class Link(Protocol):
    """What a session needs of its transport."""

    def receive(self) -> Message | None:
        """The next message that has come, if any. Raises BrokenFrameError."""

    def send(self, payload: bytes) -> None: ...

    def close(self) -> None:
        """After what has been sent."""

    def abort(self) -> None: ...


def _is_plain(ref: object) -> bool:
    if isinstance(ref, str):
        return len(ref) <= LONGEST_REF
    return ref is None or (isinstance(ref, int | float) and math.isfinite(ref))


class Session:
    def __init__(self, host: Host, link: Link) -> None:
        self._host, self._link, self._limits = host, link, host.limits
        self._loop = asyncio.get_running_loop()
        self._greeted = self._ended = self._congested = self._pump_due = False
        self._subscription: Subscription | None = None
        self._stepping: asyncio.Task[None] | None = None
        self._allowance, self._allowed_at = float(self._limits.commands_per_second), monotonic()
        self._timer: asyncio.TimerHandle | None = None
        if len(host.guests) >= self._limits.connections:
            self._dismiss("limit", f"limits.connections is {self._limits.connections}")
            return
        host.guests[self] = None
        late = f"no hello within limits.hello_seconds ({self._limits.hello_seconds:g})"
        self._timer = self._loop.call_later(
            self._limits.hello_seconds, self._dismiss, "timeout", late
        )

    # What the transport tells it

    def readable(self) -> None:
        if not self._pump_due:
            self._pump()

    def congested(self) -> None:
        """The client is not reading. Its frames are skipped, and its requests wait."""
        self._congested = True
        self._set_timer(self._loop.call_later(self._limits.stall_seconds, self._drop_stalled))

    def drained(self) -> None:
        self._congested = False
        if self._ended:
            return
        self._set_timer(None)
        if self._subscription and self._subscription.full:
            self._send_frame(self._subscription, {})
        self.readable()

    def closed(self) -> None:
        self._ended, self._subscription = True, None
        self._host.guests.pop(self, None)
        self._host.breaks.pop(self, None)
        self._set_timer(None)
        if self._stepping:
            self._stepping.cancel()

    # What the host tells it

    def offer_frame(self, forced: bool) -> None:
        subscription = self._subscription
        if subscription is None or not (forced or subscription.due):
            return
        if self._congested:
            subscription.full = True
        else:
            self._send_frame(subscription, {})

    def drop(self) -> None:
        self.closed()
        self._link.close()

    # Its own work

    def _set_timer(self, timer: asyncio.TimerHandle | None) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = timer

    def _drop_stalled(self) -> None:
        log.info("dropped a client that stopped reading")
        self.closed()
        self._link.abort()

    def _dismiss(self, code: str, message: str, ref: object = None) -> None:
        self._send_error(ref, code, message)
        self.drop()
        self._timer = self._loop.call_later(self._limits.stall_seconds, self._link.abort)

    def _send_frame(self, subscription: Subscription, extra: dict[str, object]) -> None:
        self._host.ready_for_frames()
        self._link.send(subscription.frame(self._host.log, extra))

    def _send_error(self, ref: object, code: str, message: str) -> None:
        self._link.send(pack({"op": "error", "ref": ref, "code": code, "message": message}))

    def _send_result(self, ref: object, result: object) -> None:
        tick = self._host.world.tick
        self._link.send(pack({"op": "result", "ref": ref, "tick": tick, "result": result}))

    def _pump(self) -> None:
        self._pump_due = False
        until = monotonic() + SLICE
        while not (self._ended or self._congested or self._stepping):
            if monotonic() > until:
                self._pump_due = True
                self._loop.call_soon(self._pump)
                return
            try:
                message = self._link.receive()
            except BrokenFrameError as error:
                self._dismiss(error.code, str(error))
                return
            if message is None:
                return
            self._handle(message)

    def _handle(self, message: Message) -> None:
        ref = message.pop("ref", None)
        if not _is_plain(ref):
            self._send_error(None, "invalid", "ref: should be a number or a short string")
            return
        try:
            self._spend_allowance()
            self._answer(ref, self._parse(message))
        except CommandError as error:
            if self._greeted:
                self._send_error(ref, error.code, error.message)
            else:
                self._dismiss(error.code, error.message, ref)
        except Exception:
            log.exception("a request failed")
            self._send_error(ref, "internal", "the server failed on this request; see its log")

    def _spend_allowance(self) -> None:
        most, now = self._limits.commands_per_second, monotonic()
        self._allowance = min(self._allowance + (now - self._allowed_at) * most, most)
        self._allowed_at = now
        if self._allowance < 1:
            raise CommandError(f"limits.commands_per_second is {most}", "rate_limited")
        self._allowance -= 1

    def _parse(self, message: Message) -> messages.Request:
        op = message.pop("op", None)
        if not self._greeted and op != "hello":
            raise CommandError('the first message must be {op: "hello", version: 1}', "hello_first")
        if not isinstance(op, str) or op not in messages.REQUESTS:
            raise CommandError(f"op: {unknown('op', op, messages.REQUESTS)}", "unknown_op")
        try:
            return messages.REQUESTS[op].model_validate(message)
        except ValidationError as failure:
            raise CommandError(f"{op}: {explain_briefly(messages.REQUESTS[op], failure)}") from None

    def _answer(self, ref: object, request: messages.Request) -> None:
        host = self._host
        match request:
            case messages.Command():
                self._send_result(ref, host.command(request.command))
            case messages.Query():
                self._send_result(ref, host.world.query(dict(request)))
            case messages.Subscribe():
                self._subscribe(ref, request)
            case messages.Step():
                if request.ticks > (most := self._limits.step_ticks):
                    raise CommandError(f"ticks: is past limits.step_ticks ({most:,})", "limit")
                self._stepping = host.start(self._step(ref, request.ticks))
            case messages.Pause() | messages.Resume():
                host.paused = isinstance(request, messages.Pause)
                host.publish(forced=True)
                self._send_result(ref, {"paused": host.paused})
            case messages.Speed():
                host.speed = request.speed
                self._send_result(ref, {"speed": host.speed})
            case messages.Break():
                if request.actor is None:
                    host.breaks.pop(self, None)
                else:
                    host.breaks[self] = host.stage.find(request.actor).handle
                self._send_result(ref, {})
            case messages.Status():
                self._send_result(ref, host.status())
            case messages.Hello():
                self._greet(ref, request)

    def _greet(self, ref: object, hello: messages.Hello) -> None:
        if hello.version != messages.VERSION:
            message = f"version: this server speaks version {messages.VERSION}"
            raise CommandError(message, "unsupported_version")
        self._greeted = True
        self._set_timer(None)
        host = self._host
        welcome = {
            "op": "welcome",
            "ref": ref,
            "version": messages.VERSION,
            "world": host.world_id,
            "tick": host.world.tick,
            "rate": host.world.rate,
            "paused": host.paused,
            "seq": host.log.last_seq,
            "sides": host.stage.words["side"].words,
            "fields": [field.name for field in FIELDS["actors"]],
        }
        self._link.send(pack(welcome))

    def _subscribe(self, ref: object, request: messages.Subscribe) -> None:
        host, old = self._host, self._subscription
        seq = request.since
        if seq is None:
            seq = old.seq if old else host.log.last_seq
        self._subscription = Subscription(host.stage, request, seq)
        self._send_frame(self._subscription, {} if ref is None else {"ref": ref})

    async def _step(self, ref: object, ticks: int) -> None:
        host, until = self._host, monotonic() + SLICE
        for left in range(ticks, 0, -1):
            if host.tick(forced=left == 1):
                break
            if left > 1 and monotonic() > until:
                await asyncio.sleep(0)
                until = monotonic() + SLICE
        # The result must not overtake the frame that shows it, even for a client that lags.
        if self._subscription and self._subscription.full:
            self._send_frame(self._subscription, {})
        self._send_result(ref, {"tick": host.world.tick})
        self._stepping = None
        self.readable()
