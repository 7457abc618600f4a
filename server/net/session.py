"""One client's session, over any transport: its greeting, its limits, and its frames.

It is the same in a server and in a gateway. What it does not answer itself goes to its backend.
"""

import asyncio
import math
import time
from collections.abc import Callable, Sequence
from functools import partial

import structlog
from msgpack import UnpackException, unpackb

from ...protocol import messages
from ...protocol.framing import (
    PLAYER_MESSAGE_BYTES,
    VERSION,
    BrokenFrameError,
    Message,
    with_length,
)
from ...systems.core import CommandError
from ...systems.core.commands import validate_fields
from ..platforms import monotonic, thread_time
from .access import HELLO_FIRST, PLAYER, Identity, check_permission, identify
from .allowance import Allowance, cost_of
from .hub import Backend, Front, Hub, Move, Room, pack, packed_answer, refusal
from .outbox import Connection, Outbox
from .passage import ANSWER_SECONDS, HARMLESS_OPS, Passage, translated
from .subscription import Subscription
from .throttle import COSTLY, SLICE_SECONDS

MAX_REF_LENGTH = 256
# A message that is no longer than this cannot be nested deeply enough to do harm.
SMALL_REPORT = 200
# How long a player that has been closed may go on sending, in seconds.
PLAYER_LINGER = 1.0
# A client that is behind by more events than this catches up in slices, and in its turn.
FAR_BEHIND = 1000
Welcome = Callable[[Message], None]
log = structlog.get_logger()


def is_valid_ref(ref: object) -> bool:
    if isinstance(ref, str):
        return len(ref) <= MAX_REF_LENGTH
    return ref is None or (isinstance(ref, (int, float)) and math.isfinite(ref))


class Session:
    # A server visits thousands in a tick, and each is cold in the cache by then.
    __slots__ = (
        *("_allowance", "_audience", "_backend", "_connection", "_ended", "_frames_held", "_holds"),
        *("_hub", "_identity", "_is_link", "_loop", "_outbox", "_pumping", "_task", "_throttled"),
        *("_timer", "__weakref__", "on_drained", "subscription"),
        *("_carry", "_for_link", "_front", "_passage", "_request", "_room", "_unconfirmed"),
    )
    # From its hello on.
    _hub: Hub

    def __init__(self, front: Front, room: Room, connection: Connection) -> None:
        self._front, self._room, self._connection = front, room, connection
        self._audience = room.audience
        self._outbox, limits = Outbox(room.audience, connection), room.audience.limits
        # As in its hello; the moves that it has yet to confirm; and what it last subscribed to.
        self._carry, self._unconfirmed = "auto", 0
        self._request: messages.Subscribe | None = None
        self._passage: Passage | None = None
        self._loop = asyncio.get_running_loop()
        self._identity = Identity("")
        self._backend: Backend | None = None
        self.subscription: Subscription | None = None
        # How many things the next request waits for.
        self._holds = 0
        self._ended = self._pumping = self._throttled = False
        # Whether its hello was a gateway's, and whether it has become that gateway's link.
        self._for_link = self._is_link = False
        # Frames are held back while they must not overtake an answer that is still being made.
        self._frames_held = False
        self._allowance = Allowance()
        self._timer: asyncio.TimerHandle | None = None
        self._task: asyncio.Task[None] | None = None
        self.on_drained: Callable[[], None] | None = None
        if len(self._audience.members) >= limits.connections:
            self._kick("limit", f"limits.connections is {limits.connections}")
            return
        self._audience.members[self] = None
        if front.tokens.admits_players:  # so anyone at all may have connected
            connection.limit_messages(PLAYER_MESSAGE_BYTES, limits.nesting)
        late = f"no hello within limits.hello_seconds ({limits.hello_seconds:g})"
        self._set_timer(limits.hello_seconds, self._kick, "timeout", late)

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
        self._ended, self.on_drained = True, None
        self._outbox.stop_watching()
        self._set_timer(None)
        if self._task:
            self._task.cancel()
        self._leave()

    def _leave(self) -> None:
        self.subscription = None
        self._audience.members.pop(self, None)
        self._audience.lagging.discard(self)
        if backend := self._backend:
            self._backend = None
            backend.close()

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

    def send_frame(self, only_if_owed: bool) -> None:
        if (own := self.subscription) and (own.frame_owed or not only_if_owed):
            self._send_frame(own)
            self._frames_held = True

    def hold(self) -> None:
        self._holds += 1

    def release(self) -> None:
        self._holds -= 1
        # Later, since this may be called in the middle of a tick.
        self._loop.call_soon(self._resume)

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
        """Closes the connection once the requests so far are answered."""
        self._after_answers(self._move_or_close)

    def abort(self) -> None:
        self.closed()
        self._connection.abort()

    # Ending

    def _set_timer(self, seconds: float | None, *call: object) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = None if seconds is None else self._loop.call_later(seconds, *call)  # type: ignore[arg-type]

    def _move_or_close(self) -> None:
        """A world may end just after its players have left."""
        if self._passage and self._passage.move:
            self._move()
        else:
            self._close()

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

    # Handling messages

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
                self._send_error(None, CommandError("ref: should be a number or a short string"))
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

    def _rows_of(self, message: Message) -> list[object]:
        rows = message.get("places")
        if type(rows) is not list or len(message) != 1:
            rows = validate_fields(messages.Report, message, "report").places
        if len(rows) > (most := self._audience.limits.batch_commands):
            raise CommandError(f"places: is past limits.batch_commands ({most:,})", "limit")
        return rows

    # Greeting

    def _greet(self, ref: object, hello: messages.Hello) -> None:
        if self._backend is None:
            name, self._carry = hello.world or self._front.default_world, hello.carry
            identity = identify(hello, self._front.tokens, name)
            self._set_timer(None)
            self._enter(ref, name, identity, partial(self._welcome, ref), ())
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
        self, ref: object, name: str, identity: Identity, welcome: Welcome, owned: Sequence[int]
    ) -> None:
        def enter(hub: Hub) -> None:
            audience, self._identity = hub.audience, hub.role_for(identity)
            if self not in audience.members:
                if len(audience.members) >= (most := audience.limits.connections):
                    raise CommandError(f"limits.connections is {most}", "limit")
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

    def _stop_expecting(self, passage: Passage) -> None:
        if timer := passage.timer:
            passage.timer = None
            timer.cancel()
            self.release()

    def _send_held_answers(self) -> None:
        if (passage := self._passage) and passage.answers is not None:
            answers, passage.answers = passage.answers, None
            for answer in answers:
                self.send(answer)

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

    # Frames

    def _send_frame(self, own: Subscription) -> None:
        self._audience.send_frames([(self, own)], whole=True)

    def _send_owed_frame(self, own: Subscription) -> None:
        if own is self.subscription and own.frame_owed:
            own.frame_owed = False
            self._send_frame(own)

    def _subscribe(self, ref: object, request: messages.Subscribe, resumes: bool) -> None:
        """One that `resumes` may follow an actor that has left for another world in the
        meantime."""
        audience, follow = self._audience, request.follow or []

        def begin(away: list[str | int]) -> None:
            audience.make_current()
            old, seq = self.subscription, request.since
            if seq is None:
                seq = old.seq if old else audience.log.last_seq
            here = {"follow": [who for who in follow if who not in away]}
            asked = request.model_copy(update=here) if away else request
            own = Subscription(audience.source, asked, seq, self._identity.actor)
            if self._backend and (follow or resumes or (self._request and self._request.follow)):
                self._backend.follow(follow, resumes)
            self._request = request
            if ref is not None:
                own.add_key("ref", ref)
            self.subscription, self._outbox.paced = own, request.encoding == "compact"
            self._send_frame(own)

        def refresh() -> None:
            if self._backend:
                self.hold()
                patient = request.encoding == "compact" or self._identity.actor is not None
                named = {*(request.fields or ()), *request.extra_fields}
                unusual = not named.issubset(audience.source.catalog.usual_fields)
                self._backend.refresh(
                    lambda away: self._go_on(ref, partial(begin, away)),
                    patient,
                    unusual,
                    follow if resumes else (),
                )

        seq = self.subscription.seq if self.subscription else audience.log.last_seq
        since = seq if request.since is None else request.since
        self._catch_up(ref, audience.log.last_seq if request.events == [] else since, refresh)

    def _catch_up(self, ref: object, seq: int, then: Callable[[], None]) -> None:
        """Calls `then`, which writes a frame, once that will not hold up the ticks."""
        audience, throttle = self._audience, self._hub.throttle

        def finish() -> None:
            with throttle.timing("subscribe", self._throttled):
                self._go_on(ref, then)

        async def wait_for_turn() -> None:
            await throttle.run("subscribe", audience.log.prepare(seq), self._throttled)
            async with audience.catching_up:
                await asyncio.sleep(0)
                self._frames_held = False
                finish()

        self.hold()
        waits = self._throttled and throttle.must_wait("subscribe")
        if waits or audience.log.last_seq - max(seq, audience.log.first_seq) > FAR_BEHIND:
            self._frames_held = True
            self._task = self._hub.start(wait_for_turn(), critical=False)
        else:
            finish()
