"""One client's session, over any transport: handles its requests in order, and sends its frames."""

import asyncio
import math
from collections.abc import Awaitable, Iterator
from functools import partial
from typing import Protocol

import msgpack
import structlog

from ...config.loading.faults import unknown
from ...config.schema.settings import Limits
from ...protocol import messages
from ...protocol.framing import PREFIX, VERSION, BrokenFrameError, Message, with_length
from ...systems.core import EVENTS, QUERIES, CommandError
from ...systems.core.commands import validate_fields
from ..platforms import monotonic, thread_time
from ..storage.crash_marker import QUERY
from ..storage.idempotency import Answer
from ..storage.journal import INTERNAL, Entry
from ..world.queries import packed_answer
from . import admission
from .access import REQUIRED_ROLE, Tokens, permission_for
from .maintenance import Maintenance
from .pausing import BY_CLIENT
from .subscription import ACTOR_FIELDS, Subscription, field_table
from .throttle import COSTLY

# Seconds of work for one client before the tick loop and other clients get to run.
SLICE_SECONDS = 0.002
MAX_REF_LENGTH = 256
PRUNE_OWNED_EVERY = 256
# The bytes that a client must read within `stall_seconds`, or it counts as stalled.
MIN_PROGRESS_BYTES = 256 * 1024
JOURNALLED = (messages.Command, messages.Batch, messages.Own)
HELLO_FIRST = 'the first message must be {op: "hello", version: 1}'
# The jobs beside queries whose time counts toward `limits.viewer_share`.
THROTTLED = ("subscribe", "timeline")
log = structlog.get_logger()
# Shared by all answers: creating a packer allocates a large buffer, and costs more than packing.
_pack = msgpack.Packer().pack


class Connection(Protocol):
    """What a session needs of its transport."""

    def receive(self) -> Message | None:
        """The next message that has come, if any. Raises BrokenFrameError."""

    def send(self, message: bytes) -> None:
        """Sends a message that already has its length prefix."""

    def send_pieces(self, pieces: list[bytes]) -> None:
        """Sends one message in pieces, with no prefix. Joining a large map would stall a tick."""

    def unsent(self) -> int:
        """The bytes that the operating system has not yet taken."""

    def close(self) -> None:
        """Closes the connection once all queued messages are sent."""

    def abort(self) -> None: ...


def is_valid_ref(ref: object) -> bool:
    if isinstance(ref, str):
        return len(ref) <= MAX_REF_LENGTH
    return ref is None or (isinstance(ref, (int, float)) and math.isfinite(ref))


def role_for(hello: messages.Hello, tokens: Tokens) -> str:
    """Raises CommandError if the hello is refused."""
    if hello.version != VERSION:
        raise CommandError(f"version: this server speaks version {VERSION}", "unsupported_version")
    if (role := tokens.role_of(hello.token)) is None:
        raise CommandError("token: is missing or wrong", "unauthorized")
    return role


class Session:
    def __init__(self, maintenance: Maintenance, connection: Connection) -> None:
        self._maintenance, host = maintenance, maintenance.host
        self._host, self._connection = host, connection
        self._counters, self.due_at = host.counters, math.inf
        self._role, self._allowed_ops, self._owned = "", frozenset[str](), set[int]()
        self._loop = asyncio.get_running_loop()
        self._handshake_done = self._ended = self._congested = self._pump_due = False
        # Frames are held back while they must not overtake an answer that is still being made.
        self._frames_held = self._throttled = False
        self._subscription: Subscription | None = None
        self._pending_task: asyncio.Task[None] | None = None
        self._allowance, self._allowed_at = float(self._limits.commands_per_second), monotonic()
        self._timer: asyncio.TimerHandle | None = None
        if len(host.clients) >= self._limits.connections:
            self._kick("limit", f"limits.connections is {self._limits.connections}")
            return
        host.clients[self] = None
        late = f"no hello within limits.hello_seconds ({self._limits.hello_seconds:g})"
        self._timer = self._loop.call_later(self._limits.hello_seconds, self._kick, "timeout", late)

    @property
    def _limits(self) -> Limits:
        return self._host.limits

    # Called by the transport

    def readable(self) -> None:
        if not self._pump_due:
            self._pump()

    def congested(self) -> None:
        """Backpressure: the client is not reading. Its frames are skipped; its requests wait."""
        self._congested = True
        seconds, unsent = self._limits.stall_seconds, self._connection.unsent()
        self._set_timer(self._loop.call_later(seconds, self._drop_stalled, unsent))

    def drained(self) -> None:
        self._congested = False
        if self._ended:
            return
        self._set_timer(None)
        if self._subscription and self._subscription.frame_owed and not self._pending_task:
            self._start_job(None, "subscribe", self._catch_up(self._subscription, None))
        self.readable()

    def closed(self) -> None:
        self._ended, self._subscription = True, None
        self._host.clients.pop(self, None)
        self._host.breakpoints.pop(self, None)
        self._maintenance.owners.release(self, self._owned)
        self._owned = set()
        self._set_timer(None)
        if self._pending_task:
            self._pending_task.cancel()

    # Called by the host

    def offer_frame(self) -> None:
        subscription = self._subscription
        if subscription and self._frames_held:
            subscription.frame_owed = True
        elif subscription and self._congested:
            subscription.skip()
            self.due_at = subscription.due_at
            self._counters.skipped_frames += 1
        elif subscription:
            if subscription.recovering and not self._connection.unsent():
                subscription.recovering = False
            self._send_frame(subscription)

    def resync(self, rewound: bool, loaded: bool) -> None:
        if subscription := self._subscription:
            if loaded:
                subscription.follow_in(self._host.game)
            subscription.move_to(self._host.game, self._host.log)
            if rewound:
                subscription.forget_events()
            self.due_at = subscription.due_at

    def disconnect(self) -> None:
        self._host.flush()
        self.closed()
        self._connection.close()

    def abort(self) -> None:
        self.closed()
        self._connection.abort()

    # Sending and handling messages

    def _set_timer(self, timer: asyncio.TimerHandle | None) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = timer

    def _drop_stalled(self, unsent: int) -> None:
        """Drops the client unless it is still reading: a large message can take a long time."""
        if unsent - self._connection.unsent() >= MIN_PROGRESS_BYTES:
            self.congested()
            return
        log.info("dropped a client that stopped reading")
        self._counters.stalled_clients += 1
        self.abort()

    def _kick(self, code: str, message: str, ref: object = None) -> None:
        self._send_error(ref, code, message)
        self.disconnect()
        self._timer = self._loop.call_later(self._limits.stall_seconds, self._connection.abort)

    def _send(self, message: bytes) -> None:
        self._counters.sent_bytes += len(message)
        self._connection.send(message)

    def _send_frame(self, subscription: Subscription, ref: object = None) -> None:
        self._host.ready_for_frames()
        self._send(subscription.frame(ref))
        self.due_at = subscription.due_at
        self._counters.frames += 1

    def _send_answer(self, ref: object, answer: Answer) -> None:
        code, tick, outcome = answer
        if code is None:
            message = {"op": "result", "ref": ref, "tick": tick, "result": outcome}
        else:
            message = {"op": "error", "ref": ref, "code": code, "message": outcome}
            self._counters.refusals[code] += 1
        try:
            packed = _pack(message)
        except (TypeError, ValueError, OverflowError):
            log.exception("an answer could not be packed")
            self._send_answer(ref, ("internal", 0, INTERNAL))
        else:
            self._send(with_length(packed))

    def _send_error(self, ref: object, code: str, message: str) -> None:
        self._host.flush()  # the error must not overtake the answer to a queued command
        self._send_answer(ref, (code, 0, message))

    def _send_result(self, ref: object, result: object) -> None:
        self._send_answer(ref, (None, self._host.world.tick, result))

    def _take_ownership(self, ref: object, answer: Answer) -> None:
        owners = self._maintenance.owners
        # A key stored in format 1 answers any request, so the answer may have no actor's id.
        if answer[0] is None and isinstance(answer[2], dict) and "id" in answer[2]:
            if len(self._owned) % PRUNE_OWNED_EVERY == 0:
                self._owned = {actor for actor in self._owned if owners.holds(self, actor)}
            owners.claim(self, answer[2]["id"])
            self._owned.add(answer[2]["id"])
            if self._ended:
                owners.release(self, self._owned)
        self._send_answer(ref, answer)

    def _pump(self) -> None:
        self._pump_due = False
        until = monotonic() + SLICE_SECONDS
        while not (self._ended or self._congested or self._pending_task):
            if monotonic() > until:
                self._pump_due = True
                self._loop.call_soon(self._pump)
                return
            began = thread_time() - self._host.throttle.charged_seconds if self._throttled else None
            try:
                message = self._connection.receive()
            except BrokenFrameError as error:
                self._kick(error.code, str(error))
                return
            if message is None:
                return
            self._handle(message)
            if began is not None:
                self._charge_for_message(
                    thread_time() - self._host.throttle.charged_seconds - began
                )

    def _charge_for_message(self, seconds: float) -> None:
        """Charges the time that a large message took to decode or refuse, once that is known."""
        if seconds >= COSTLY:
            self._host.throttle.charge("message", seconds)
            if not (self._pending_task or self._ended):
                self._run_in_background(None, self._host.throttle.wait())

    def _handle(self, message: Message) -> None:
        ref = message.pop("ref", None)
        if not is_valid_ref(ref):
            self._send_error(None, "invalid", "ref: should be a number or a short string")
            return
        try:
            self._check_rate_limit()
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
        elif self._handshake_done:
            self._send_error(ref, error.code, error.message)
        else:
            self._kick(error.code, error.message, ref)

    def _is_bare_command(self, message: Message) -> bool:
        """The fast path: most requests are simple commands, which need no parsing here."""
        key = message.get("key")
        keyed = type(key) is str and 0 < len(key) <= messages.MAX_KEY_LENGTH
        return (
            len(message) == 2 + keyed
            and message.get("op") == "command"
            and type(message.get("command")) is dict
            and "command" in self._allowed_ops
        )

    def _check_rate_limit(self, cost: int = 1) -> None:
        most, now = self._limits.commands_per_second, monotonic()
        self._allowance = min(self._allowance + (now - self._allowed_at) * most, most)
        self._allowed_at = now
        if self._allowance < cost:
            raise CommandError(f"limits.commands_per_second is {most}", "rate_limited")
        self._allowance -= cost

    def _parse(self, message: Message) -> messages.Request:
        op = message.pop("op", None)
        if not self._handshake_done and op != "hello":
            raise CommandError(HELLO_FIRST, "hello_first")
        if not isinstance(op, str) or op not in messages.REQUESTS:
            raise CommandError(f"op: {unknown('op', op, messages.REQUESTS)}", "unknown_op")
        needed = permission_for(op, message)
        if needed in REQUIRED_ROLE and needed not in self._allowed_ops:
            raise CommandError(
                f"{op}: needs the role {REQUIRED_ROLE[needed]}, and this token has {self._role}",
                "forbidden",
            )
        return validate_fields(messages.REQUESTS[op], message, op)

    def _submit(self, ref: object, request: admission.Journalled) -> None:
        entry = admission.entry_of(request, self._limits)
        self._check_rate_limit(max(len(entry.get("commands", ())) - 1, 0))
        self._admit(ref, entry)

    def _admit(self, ref: object, entry: Entry) -> None:
        work = admission.admit(self._host, entry)
        if isinstance(work, asyncio.Task):
            # Shielded, so that all parts are applied even if the client disconnects.
            self._run_in_background(ref, self._answer_with(ref, asyncio.shield(work)))
        else:
            answer = self._take_ownership if "own" in entry else self._send_answer
            self._host.submit(entry, partial(answer, ref), work)

    def _answer(self, ref: object, request: messages.Request) -> None:
        if type(request) in JOURNALLED:
            self._submit(ref, request)  # type: ignore[arg-type]
            return
        host = self._host
        host.flush()
        match request:
            case messages.Query():
                self._start_job(ref, request.what, self._query(ref, request))
            case messages.Subscribe():
                self._start_job(ref, "subscribe", self._subscribe(ref, request))
            case messages.Step():
                if request.ticks > (most := self._limits.step_ticks):
                    raise CommandError(f"ticks: is past limits.step_ticks ({most:,})", "limit")
                self._run_in_background(ref, self._step(ref, request.ticks))
            case messages.Pause() | messages.Resume():
                host.set_pause(BY_CLIENT if isinstance(request, messages.Pause) else None)
                host.publish(forced=True)
                self._send_result(ref, {"paused": host.paused})
            case messages.Speed():
                host.speed = request.speed
                self._send_result(ref, {"speed": host.speed})
            case messages.Break():
                if request.actor is None:
                    host.breakpoints.pop(self, None)
                else:
                    host.set_breakpoint(self, host.game.actors.find(request.actor).handle)
                self._send_result(ref, {})
            case messages.Status():
                self._send_result(ref, self._maintenance.status())
            case messages.Save(slot=None):
                self._run_in_background(ref, self._save(ref))
            case messages.Save() | messages.Load() | messages.Slots() | messages.DeleteSlot():
                answer = self._maintenance.saved_games.answer(request)
                self._run_in_background(ref, self._answer_with(ref, answer))
            case messages.Reload():
                self._send_result(ref, self._maintenance.reload())
            case messages.Seek():
                host.seek(request.tick)
                self._send_result(ref, {"tick": host.state.clock})
            case messages.Timeline():
                self._start_job(ref, "timeline", self._timeline(ref, request))
            case messages.Events():
                self._start_job(ref, "events", self._events(ref, request))
            case messages.Hello():
                self._handshake(ref, request)

    def _handshake(self, ref: object, hello: messages.Hello) -> None:
        role = role_for(hello, self._host.tokens)
        self._handshake_done, self._role, self._allowed_ops = (
            True,
            role,
            self._host.allowed_to(role),
        )
        # Clients that may control the clock are not throttled: games, and viewers of a recording.
        self._throttled = "step" not in self._allowed_ops
        self._set_timer(None)
        host = self._host
        welcome = {
            "op": "welcome",
            "ref": ref,
            "version": VERSION,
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

    # Requests that run in time slices. Each yields where a tick may run.

    def _query(self, ref: object, request: messages.Query) -> Iterator[None]:
        host = self._host
        rest = packed_answer(host.world, {"what": request.what, **(request.model_extra or {})})
        head = _pack({"op": "result", "ref": ref, "tick": host.world.tick, "result": None})
        pieces = [head[:-1], next(rest)]
        if request.after_frame and self._subscription:
            self._send_frame(self._subscription)
            self._frames_held = True
        for piece in rest:
            pieces.append(piece)
            yield
        self._counters.sent_bytes += PREFIX + sum(map(len, pieces))
        self._connection.send_pieces(pieces)

    def _timeline(self, ref: object, request: messages.Timeline) -> Iterator[None]:
        from ..history.timeline import timeline

        host, actor = self._host, request.actor
        if isinstance(actor, str):
            actor = host.game.actors.find(actor).id
        pieces = yield from timeline(host.known_past(), request, actor, host.state.loads)
        self._send_packed_result(ref, pieces)

    def _events(self, ref: object, request: messages.Events) -> Iterator[None]:
        from ..history.event_blocks import search

        for kind in request.kinds or ():
            if kind not in EVENTS:
                raise CommandError(f"kinds: {unknown('event', kind, EVENTS)}", "not_found")
        known = self._host.known_past(with_events=True)
        found = yield from search(known.spans, request)
        self._send_result(ref, found | {"indexed": known.indexed, "gaps": known.gaps})

    def _send_packed_result(self, ref: object, pieces: list[bytes]) -> None:
        head = _pack({"op": "result", "ref": ref, "tick": self._host.world.tick, "result": None})
        self._send(with_length(b"".join([head[:-1], *pieces])))

    def _subscribe(self, ref: object, request: messages.Subscribe) -> Iterator[None]:
        host, old = self._host, self._subscription
        seq = request.since
        if seq is None:
            seq = old.seq if old else host.log.last_seq
        self._subscription = Subscription(host.game, host.log, request, seq)
        yield from self._catch_up(self._subscription, ref)

    def _catch_up(self, subscription: Subscription, ref: object) -> Iterator[None]:
        self._frames_held = True
        yield from subscription.gather()
        self._send_frame(subscription, ref)

    def _run_slice(self, kind: str, job: Iterator[None]) -> bool:
        """Runs a job for one time slice. Returns whether the job is done."""
        self._host.flush()
        until, began, done = (
            monotonic() + SLICE_SECONDS,
            thread_time() if self._throttled else 0,
            True,
        )
        self._host.marker.begin(QUERY, self._host.state.clock)
        try:
            for _ in job:
                if monotonic() > until:
                    done = False
                    break
        finally:
            self._host.marker.end()
            self._frames_held &= not done
            if self._throttled and (kind in QUERIES or kind in THROTTLED):
                self._host.throttle.charge(kind, thread_time() - began)
        return done

    def _start_job(self, ref: object, kind: str, job: Iterator[None]) -> None:
        if (self._throttled and self._host.throttle.must_wait(kind)) or not self._run_slice(
            kind, job
        ):
            self._run_in_background(ref, self._continue_job(kind, job))

    async def _continue_job(self, kind: str, job: Iterator[None]) -> None:
        while True:
            await (self._host.throttle.wait() if self._throttled else asyncio.sleep(0))
            if self._run_slice(kind, job):
                return

    # Asynchronous requests

    def _run_in_background(self, ref: object, work: Awaitable[None]) -> None:
        """Runs one request in the background. The client's later requests wait for it."""

        async def finish() -> None:
            try:
                await work
            except Exception as error:
                if self._host.tick_failed:
                    raise
                self._refuse(ref, error)
            self._pending_task = None
            if self._subscription and self._subscription.frame_owed and not self._congested:
                self._start_job(None, "subscribe", self._catch_up(self._subscription, None))
            self.readable()

        self._pending_task = self._host.start(finish())

    async def _answer_with(self, ref: object, answer: Awaitable[Answer]) -> None:
        self._send_answer(ref, await answer)

    async def _save(self, ref: object) -> None:
        self._send_result(ref, await self._maintenance.save())

    async def _step(self, ref: object, ticks: int) -> None:
        host, until = self._host, monotonic() + SLICE_SECONDS
        loads = host.live_loads
        for left in range(ticks, 0, -1):
            if host.live_loads != loads or host.tick(forced=left == 1):
                break
            if left > 1 and monotonic() > until:
                await asyncio.sleep(0)
                until = monotonic() + SLICE_SECONDS
        # The result must not overtake the frame that shows it, even for a client that lags.
        if self._subscription and self._subscription.frame_owed:
            self._send_frame(self._subscription)
        self._send_result(ref, {"tick": host.world.tick})
