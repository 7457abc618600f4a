"""One client's connection, whatever carries it: its requests in order, and its frames."""

import asyncio
import math
from collections.abc import Awaitable, Iterator
from functools import partial
from time import monotonic, thread_time
from typing import Protocol

import msgpack
import structlog

from ...config.loading.faults import unknown
from ...config.schema.settings import Limits
from ...protocol import messages
from ...protocol.framing import PREFIX, BrokenFrameError, Message, with_length
from ...systems.core import CommandError
from ...systems.core.commands import filled
from ..storage.keys import Answer
from ..storage.ledger import INTERNAL, Entry
from ..storage.trail import QUERY
from ..world.queries import QUERIES, packed_answer
from . import admission
from .access import NEEDS
from .pacing import COSTLY
from .subscription import ACTOR_FIELDS, Subscription, field_table
from .upkeep import Upkeep

# Seconds of one client's work before the clock and the others get their turn.
SLICE = 0.002
LONGEST_REF = 256
TIDIES_EVERY = 256
# The bytes that a client must take within `stall_seconds` to count as reading.
LEAST_PROGRESS = 256 * 1024
JOURNALLED = (messages.Command, messages.Batch, messages.Own)
log = structlog.get_logger()
# One for all answers: making a packer takes a large buffer, and longer than the packing.
_pack = msgpack.Packer().pack


class Link(Protocol):
    """What a session needs of its transport."""

    def receive(self) -> Message | None:
        """The next message that has come, if any. Raises BrokenFrameError."""

    def send(self, message: bytes) -> None:
        """One with its length before it."""

    def send_pieces(self, pieces: list[bytes]) -> None:
        """Of one message, without its length. Joining a large map's would take most of a tick."""

    def unsent(self) -> int:
        """The bytes that the system has yet to take."""

    def close(self) -> None:
        """After what has been sent."""

    def abort(self) -> None: ...


def _is_plain(ref: object) -> bool:
    if isinstance(ref, str):
        return len(ref) <= LONGEST_REF
    return ref is None or (isinstance(ref, (int, float)) and math.isfinite(ref))


class Session:
    def __init__(self, upkeep: Upkeep, link: Link) -> None:
        self._upkeep, host = upkeep, upkeep.host
        self._host, self._link = host, link
        self._counts, self.due_at = host.counts, math.inf
        self._role, self._may, self._owned = "", frozenset[str](), set[int]()
        self._loop = asyncio.get_running_loop()
        self._greeted = self._ended = self._congested = self._pump_due = False
        # While a request that takes several turns must not be overtaken by a frame.
        self._holding = self._paced = False
        self._subscription: Subscription | None = None
        self._working: asyncio.Task[None] | None = None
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

    @property
    def _limits(self) -> Limits:
        return self._host.limits

    # What the transport tells it

    def readable(self) -> None:
        if not self._pump_due:
            self._pump()

    def congested(self) -> None:
        """The client is not reading. Its frames are skipped, and its requests wait."""
        self._congested = True
        seconds, unsent = self._limits.stall_seconds, self._link.unsent()
        self._set_timer(self._loop.call_later(seconds, self._drop_stalled, unsent))

    def drained(self) -> None:
        self._congested = False
        if self._ended:
            return
        self._set_timer(None)
        if self._subscription and self._subscription.owed and not self._working:
            self._begin(None, "subscribe", self._catch_up(self._subscription, None))
        self.readable()

    def closed(self) -> None:
        self._ended, self._subscription = True, None
        self._host.guests.pop(self, None)
        self._host.breaks.pop(self, None)
        self._upkeep.owners.release(self, self._owned)
        self._owned = set()
        self._set_timer(None)
        if self._working:
            self._working.cancel()

    # What the host tells it

    def offer_frame(self) -> None:
        subscription = self._subscription
        if subscription and self._holding:
            subscription.owed = True
        elif subscription and self._congested:
            subscription.skip()
            self.due_at = subscription.due_at
            self._counts.skipped_frames += 1
        elif subscription:
            if subscription.recovering and not self._link.unsent():
                subscription.recovering = False
            self._send_frame(subscription)

    def start_afresh(self, rewound: bool) -> None:
        if subscription := self._subscription:
            subscription.move_to(self._host.game, self._host.log)
            if rewound:
                subscription.forget_events()
            self.due_at = subscription.due_at

    def drop(self) -> None:
        self._host.settle()
        self.closed()
        self._link.close()

    def abandon(self) -> None:
        self.closed()
        self._link.abort()

    # Its own work

    def _set_timer(self, timer: asyncio.TimerHandle | None) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = timer

    def _drop_stalled(self, unsent: int) -> None:
        """One large message may take a slow link longer than the limit."""
        if unsent - self._link.unsent() >= LEAST_PROGRESS:
            self.congested()
            return
        log.info("dropped a client that stopped reading")
        self._counts.stalled_clients += 1
        self.abandon()

    def _dismiss(self, code: str, message: str, ref: object = None) -> None:
        self._send_error(ref, code, message)
        self.drop()
        self._timer = self._loop.call_later(self._limits.stall_seconds, self._link.abort)

    def _send(self, message: bytes) -> None:
        self._counts.sent_bytes += len(message)
        self._link.send(message)

    def _send_frame(self, subscription: Subscription, ref: object = None) -> None:
        self._host.ready_for_frames()
        self._send(subscription.frame(ref))
        self.due_at = subscription.due_at
        self._counts.frames += 1

    def _send_answer(self, ref: object, answer: Answer) -> None:
        code, tick, outcome = answer
        if code is None:
            message = {"op": "result", "ref": ref, "tick": tick, "result": outcome}
        else:
            message = {"op": "error", "ref": ref, "code": code, "message": outcome}
            self._counts.refusals[code] += 1
        try:
            packed = _pack(message)
        except (TypeError, ValueError, OverflowError):
            log.exception("an answer could not be packed")
            self._send_answer(ref, ("internal", 0, INTERNAL))
        else:
            self._send(with_length(packed))

    def _send_error(self, ref: object, code: str, message: str) -> None:
        self._host.settle()  # so that it overtakes no command that waits for its commit
        self._send_answer(ref, (code, 0, message))

    def _send_result(self, ref: object, result: object) -> None:
        self._send_answer(ref, (None, self._host.world.tick, result))

    def _take_ownership(self, ref: object, answer: Answer) -> None:
        owners = self._upkeep.owners
        # A key of format 1 gives its answer to any request, and that may not name an actor.
        if answer[0] is None and isinstance(answer[2], dict) and "id" in answer[2]:
            if len(self._owned) % TIDIES_EVERY == 0:
                self._owned = {actor for actor in self._owned if owners.holds(self, actor)}
            owners.claim(self, answer[2]["id"])
            self._owned.add(answer[2]["id"])
            if self._ended:
                owners.release(self, self._owned)
        self._send_answer(ref, answer)

    def _pump(self) -> None:
        self._pump_due = False
        until = monotonic() + SLICE
        while not (self._ended or self._congested or self._working):
            if monotonic() > until:
                self._pump_due = True
                self._loop.call_soon(self._pump)
                return
            began = thread_time() - self._host.pacer.told if self._paced else None
            try:
                message = self._link.receive()
            except BrokenFrameError as error:
                self._dismiss(error.code, str(error))
                return
            if message is None:
                return
            self._handle(message)
            if began is not None:
                self._pay_for_message(thread_time() - self._host.pacer.told - began)

    def _pay_for_message(self, seconds: float) -> None:
        """Reading or refusing a large one is work too, and is known only afterwards."""
        if seconds >= COSTLY:
            self._host.pacer.charge("message", seconds)
            if not (self._working or self._ended):
                self._work_at(None, self._host.pacer.turn())

    def _handle(self, message: Message) -> None:
        ref = message.pop("ref", None)
        if not _is_plain(ref):
            self._send_error(None, "invalid", "ref: should be a number or a short string")
            return
        try:
            self._spend_allowance()
            if self._is_bare_command(message):
                del message["op"]
                self._admit(ref, message)
            else:
                self._answer(ref, self._parse(message))
        except Exception as error:
            self._refuse(ref, error)

    def _refuse(self, ref: object, error: Exception) -> None:
        if not isinstance(error, CommandError):
            log.error("a request failed", exc_info=error)
            self._send_error(ref, "internal", INTERNAL)
        elif self._greeted:
            self._send_error(ref, error.code, error.message)
        else:
            self._dismiss(error.code, error.message, ref)

    def _is_bare_command(self, message: Message) -> bool:
        """Nearly every request is one, and is a journal's entry as it stands."""
        key = message.get("key")
        keyed = type(key) is str and 0 < len(key) <= messages.LONGEST_KEY
        return (
            len(message) == 2 + keyed
            and message.get("op") == "command"
            and type(message.get("command")) is dict
            and "command" in self._may
        )

    def _spend_allowance(self, cost: int = 1) -> None:
        most, now = self._limits.commands_per_second, monotonic()
        self._allowance = min(self._allowance + (now - self._allowed_at) * most, most)
        self._allowed_at = now
        if self._allowance < cost:
            raise CommandError(f"limits.commands_per_second is {most}", "rate_limited")
        self._allowance -= cost

    def _parse(self, message: Message) -> messages.Request:
        op = message.pop("op", None)
        if not self._greeted and op != "hello":
            raise CommandError('the first message must be {op: "hello", version: 1}', "hello_first")
        if not isinstance(op, str) or op not in messages.REQUESTS:
            raise CommandError(f"op: {unknown('op', op, messages.REQUESTS)}", "unknown_op")
        if op in NEEDS and op not in self._may:
            raise CommandError(
                f"{op}: needs the role {NEEDS[op]}, and this token has {self._role}", "forbidden"
            )
        return filled(messages.REQUESTS[op], message, op)

    def _submit(self, ref: object, request: admission.Journalled) -> None:
        entry = admission.entry_of(request, self._limits)
        self._spend_allowance(max(len(entry.get("commands", ())) - 1, 0))
        self._admit(ref, entry)

    def _admit(self, ref: object, entry: Entry) -> None:
        work = admission.admit(self._host, entry)
        if isinstance(work, asyncio.Task):
            # It is finished even if the client leaves, as one in a single piece would be.
            self._work_at(ref, self._answer_with(ref, asyncio.shield(work)))
        else:
            answer = self._take_ownership if "own" in entry else self._send_answer
            self._host.submit(entry, partial(answer, ref), work)

    def _answer(self, ref: object, request: messages.Request) -> None:
        if type(request) in JOURNALLED:
            self._submit(ref, request)  # type: ignore[arg-type]
            return
        host = self._host
        host.settle()
        match request:
            case messages.Query():
                self._begin(ref, request.what, self._query(ref, request))
            case messages.Subscribe():
                self._begin(ref, "subscribe", self._subscribe(ref, request))
            case messages.Step():
                if request.ticks > (most := self._limits.step_ticks):
                    raise CommandError(f"ticks: is past limits.step_ticks ({most:,})", "limit")
                self._work_at(ref, self._step(ref, request.ticks))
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
                    host.breaks[self] = host.game.actors.find(request.actor).handle
                self._send_result(ref, {})
            case messages.Status():
                self._send_result(ref, host.status())
            case messages.Save():
                self._work_at(ref, self._save(ref))
            case messages.Reload():
                self._send_result(ref, self._upkeep.reload())
            case messages.Seek():
                host.seek(request.tick)
                self._send_result(ref, {"tick": host.world.tick})
            case messages.Hello():
                self._greet(ref, request)

    def _greet(self, ref: object, hello: messages.Hello) -> None:
        if hello.version != messages.VERSION:
            message = f"version: this server speaks version {messages.VERSION}"
            raise CommandError(message, "unsupported_version")
        if (role := self._host.tokens.role_of(hello.token)) is None:
            raise CommandError("token: is missing or wrong", "unauthorized")
        self._greeted, self._role, self._may = True, role, self._host.allowed_to(role)
        # A viewer of a recording may work its clock, and holds up no game.
        self._paced = "step" not in self._may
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
            "sides": host.game.words["side"].in_use(),
            "role": role,
            "fields": ACTOR_FIELDS,
            "packed": field_table(host.game),
        }
        self._send(with_length(_pack(welcome)))

    # Requests that are done in slices. Each yields where the clock may have its turn.

    def _query(self, ref: object, request: messages.Query) -> Iterator[None]:
        host = self._host
        rest = packed_answer(host.world, {"what": request.what, **(request.model_extra or {})})
        head = _pack({"op": "result", "ref": ref, "tick": host.world.tick, "result": None})
        pieces = [head[:-1], next(rest)]
        if request.after_frame and self._subscription:
            self._send_frame(self._subscription)
            self._holding = True
        for piece in rest:
            pieces.append(piece)
            yield
        self._counts.sent_bytes += PREFIX + sum(map(len, pieces))
        self._link.send_pieces(pieces)

    def _subscribe(self, ref: object, request: messages.Subscribe) -> Iterator[None]:
        host, old = self._host, self._subscription
        seq = request.since
        if seq is None:
            seq = old.seq if old else host.log.last_seq
        self._subscription = Subscription(host.game, host.log, request, seq)
        yield from self._catch_up(self._subscription, ref)

    def _catch_up(self, subscription: Subscription, ref: object) -> Iterator[None]:
        self._holding = True
        yield from subscription.gather()
        self._send_frame(subscription, ref)

    def _slice(self, kind: str, job: Iterator[None]) -> bool:
        """Returns whether the job is done."""
        self._host.settle()
        until, began, done = monotonic() + SLICE, thread_time() if self._paced else 0, True
        self._host.trail.begin(QUERY, self._host.game.tick)
        try:
            for _ in job:
                if monotonic() > until:
                    done = False
                    break
        finally:
            self._host.trail.end()
            self._holding &= not done
            if self._paced and (kind in QUERIES or kind == "subscribe"):
                self._host.pacer.charge(kind, thread_time() - began)
        return done

    def _begin(self, ref: object, kind: str, job: Iterator[None]) -> None:
        if (self._paced and self._host.pacer.holds(kind)) or not self._slice(kind, job):
            self._work_at(ref, self._go_on(kind, job))

    async def _go_on(self, kind: str, job: Iterator[None]) -> None:
        while True:
            await (self._host.pacer.turn() if self._paced else asyncio.sleep(0))
            if self._slice(kind, job):
                return

    # Requests that wait

    def _work_at(self, ref: object, work: Awaitable[None]) -> None:
        """Its later requests wait for the answer."""

        async def finish() -> None:
            try:
                await work
            except Exception as error:
                if self._host.broken:
                    raise
                self._refuse(ref, error)
            self._working = None
            if self._subscription and self._subscription.owed and not self._congested:
                self._begin(None, "subscribe", self._catch_up(self._subscription, None))
            self.readable()

        self._working = self._host.start(finish())

    async def _answer_with(self, ref: object, answer: Awaitable[Answer]) -> None:
        self._send_answer(ref, await answer)

    async def _save(self, ref: object) -> None:
        self._send_result(ref, await self._upkeep.save())

    async def _step(self, ref: object, ticks: int) -> None:
        host, until = self._host, monotonic() + SLICE
        for left in range(ticks, 0, -1):
            if host.tick(forced=left == 1):
                break
            if left > 1 and monotonic() > until:
                await asyncio.sleep(0)
                until = monotonic() + SLICE
        # The result must not overtake the frame that shows it, even for a client that lags.
        if self._subscription and self._subscription.owed:
            self._send_frame(self._subscription)
        self._send_result(ref, {"tick": host.world.tick})
