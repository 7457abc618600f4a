"""Answers one client's requests from the world, in order. The client may be behind a gateway."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

from ...config.loading.faults import unknown
from ...protocol import messages
from ...protocol.framing import Message, with_length
from ...systems.core import COMMANDS, EVENTS, QUERIES, CommandError
from ...systems.core.commands import validate_fields
from ..platforms import monotonic
from ..storage.crash_marker import QUERY
from ..storage.idempotency import Answer
from ..storage.journal import Entry
from ..world import queries
from . import admission, player_requests
from .access import Identity, check_permission
from .escort import Escort
from .host import Hung
from .hub import Peer, pack, packed_answer, refusal
from .maintenance import Maintenance
from .pausing import BY_CLIENT
from .throttle import SLICE_SECONDS

JOURNALLED = (messages.Command, messages.Batch, messages.Own)


class Requests:
    __slots__ = (
        *("_allowed_ops", "_ended", "_host", "_identity", "_maintenance", "_peer", "_player"),
        *("_reported_in", "_task", "_throttled", "escort"),
    )

    def __init__(self, maintenance: Maintenance, peer: Peer, identity: Identity) -> None:
        self._maintenance, self._host, self._peer = maintenance, maintenance.host, peer
        self._player, self._ended = identity.actor, False
        self.escort = Escort(self._host, peer, identity.actor)
        self._task: asyncio.Task[None] | None = None
        # The round of the host's reports that has this client's latest.
        self._reported_in = -1
        self.change_role(identity)
        self._host.add_client(self.escort)
        if self._player is not None:
            self._host.publisher.add_player(self._player)

    def change_role(self, identity: Identity) -> None:
        self._identity, self._allowed_ops = identity, self._host.allowed_to(identity.role)
        # Clients that may control the clock are not throttled: games, and viewers of a recording.
        # Nor are players, who may ask for nothing large.
        self._throttled = "step" not in self._allowed_ops and self._player is None

    def greet(self, then: Callable[[Message], None], stays: bool, owned: Sequence[int]) -> None:
        host, most = self._host, self._host.game.scenario.players.connections
        host.flush()
        if self._player is not None and host.publisher.players[self._player] > most:
            then({"code": "limit", "message": f"players.connections is {most}"})
            return
        self.escort.stays = stays
        for actor in owned if "own" in self._allowed_ops else ():
            self._own_again(actor)
        then(
            {
                "tick": host.world.tick,
                "paused": host.paused,
                "seq": host.audience.log.last_seq,
                "sides": host.game.words["side"].in_use(),
                "throttled": self._throttled,
            }
        )

    def close(self) -> None:
        self._ended = True
        self.escort.close()
        self._host.remove_client(self.escort)
        self._host.breakpoints.pop(self, None)
        if self._player is not None:
            self._host.publisher.remove_player(self._player)
        self._maintenance.owners.release(self.escort)
        if self._task:
            self._task.cancel()

    def follow(self, followed: Sequence[str | int], resumes: bool) -> None:
        self.escort.follow(followed, resumes)

    def report(self, ref: object, rows: list[Any]) -> None:
        reports = self._host.reports
        if self._host.frozen:
            return
        if "report" not in self._allowed_ops:
            reports.forbid(self._peer, ref, self._identity.role)
            return
        self._reported_in = reports.round
        reports.add(self._peer, ref, rows, self._player)

    def _apply_reports(self) -> None:
        """A request comes after the reports that its client sent before it."""
        if self._reported_in == self._host.reports.round:
            self._host.reports.apply()

    def settle(self, then: Callable[[], None]) -> None:
        self._host.flush()
        then()

    def refresh(
        self, then: Callable[[Any], None], patient: bool, all_fields: bool, sought: Sequence[Any]
    ) -> None:
        self._apply_reports()
        if all_fields:
            self._host.publisher.publish_all_fields()
        self._host.publisher.when_published(
            lambda: then([who for who in sought if self.escort.id_if_away(who)]), patient
        )

    def request(self, ref: object, op: object, message: Message) -> None:
        if self._host.frozen:
            self._peer.hold()  # until it is closed; it then asks again, wherever the world is
            self._host.left_waiting = True
            return
        if worlds := self._maintenance.worlds:
            worlds.deliver(self._host)
        self._apply_reports()
        if op == "command" and self._is_bare_command(message):
            self._admit(ref, message)
            return
        if not isinstance(op, str) or op not in messages.REQUESTS:
            raise CommandError(f"op: {unknown('op', op, messages.REQUESTS)}", "unknown_op")
        check_permission(op, message, self._identity, self._allowed_ops)
        request = validate_fields(messages.REQUESTS[op], message, op)
        if isinstance(request, messages.Own) and request.again and self._is_away(request.actor):
            self._send_result(ref, {"id": self._own_again(request.actor)})
        elif isinstance(request, JOURNALLED):
            self._admit(ref, admission.entry_of(request, self._host.limits))
        else:
            self._host.flush()
            self._answer(ref, request)

    def _is_bare_command(self, message: Message) -> bool:
        """The fast path: most requests are simple commands, which need no parsing here."""
        key = message.get("key")
        keyed = type(key) is str and 0 < len(key) <= messages.MAX_KEY_LENGTH
        return (
            len(message) == 1 + keyed
            and type(message.get("command")) is dict
            and "command" in self._allowed_ops
        )

    def _send_answer(self, ref: object, answer: Answer) -> None:
        self._peer.answer(packed_answer(ref, answer, self._host.counters))

    def _send_result(self, ref: object, result: object) -> None:
        self._send_answer(ref, (None, self._host.world.tick, result))

    def _take_ownership(self, ref: object, answer: Answer) -> None:
        owners = self._maintenance.owners
        # A key stored in format 1 answers any request, so the answer may have no actor's id.
        if answer[0] is None and isinstance(answer[2], dict) and "id" in answer[2]:
            owners.claim(self.escort, answer[2]["id"])
            if self._ended:
                owners.release(self.escort)
        self._send_answer(ref, answer)

    def _is_away(self, who: str | int) -> bool:
        self._host.flush()
        return self.escort.id_if_away(who) is not None

    def _own_again(self, who: str | int) -> str | int:
        """For an actor whose terms have travelled with it. It may have gone on already."""
        if away := self.escort.id_if_away(who):
            self.escort.review_soon()
        if isinstance(actor := away or who, int):
            self._maintenance.owners.claim(self.escort, actor)
        return actor

    def _transfer(self, ref: object, entry: Entry, work: float) -> None:
        """What can be known to fail is refused at once, so that the actor need not come back."""
        host, worlds = self._host, self._maintenance.worlds

        def answer(outcome: Answer) -> None:
            left = outcome[2]["ids"] if outcome[0] is None and "ids" in outcome[2] else ()
            if self.escort.goes_with((actor, None) for actor in left):
                self._peer.expect_move()
            self._send_answer(ref, outcome)

        async def after(check: Awaitable[None]) -> None:
            await check
            answer(host.run_command(entry))

        is_new = worlds and host.cached_answer(entry) is None
        if worlds and is_new and (check := worlds.check_transfer(host, entry["command"])):
            self._run_in_background(ref, after(check))
        else:
            host.submit(entry, answer, work)

    def _admit(self, ref: object, entry: Entry) -> None:
        if self._player is not None:
            entry = player_requests.entry_for(self._host.game, entry, self._player)
        work = admission.admit(self._host, entry)
        if isinstance(work, asyncio.Task):
            # Shielded, so that all parts are applied even if the client disconnects.
            self._run_in_background(ref, self._answer_with(ref, asyncio.shield(work)))
        elif "command" in entry and entry["command"].get("do") == COMMANDS.ours("transfer"):
            self._transfer(ref, entry, work)
        else:
            answer = self._take_ownership if "own" in entry else self._send_answer
            self._host.submit(entry, partial(answer, ref), work)

    def _answer(self, ref: object, request: messages.Request) -> None:
        host = self._host
        match request:
            case messages.Query() if self._player is not None:
                self._query_as_player(ref, request, self._player)
            case messages.Query():
                self._start_job(ref, request.what, self._query(ref, request))
            case messages.Step():
                if request.ticks > (most := host.limits.step_ticks):
                    raise CommandError(f"ticks: is past limits.step_ticks ({most:,})", "limit")
                self._run_in_background(ref, self._step(ref, request.ticks))
            case messages.Pause() | messages.Resume():
                host.set_pause(BY_CLIENT if isinstance(request, messages.Pause) else None)
                host.publish(forced=True)
                self._send_result(ref, {"paused": host.paused})
            case messages.Speed():
                host.set_speed(request.speed)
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
                self._run_in_background(ref, self._result_of(ref, self._maintenance.save()))
            case messages.Save() | messages.Load() | messages.Slots() | messages.DeleteSlot():
                answer = self._maintenance.saved_games.answer(request)
                self._run_in_background(ref, self._answer_with(ref, answer))
            case messages.Reload():
                self._run_in_background(ref, self._result_of(ref, self._maintenance.reload()))
            case messages.Seek():
                host.seek(request.tick)
                self._send_result(ref, {"tick": host.state.clock})
            case messages.Timeline():
                self._start_job(ref, "timeline", self._timeline(ref, request))
            case messages.Events():
                self._start_job(ref, "events", self._events(ref, request))
            case (
                messages.Worlds()
                | messages.CreateWorld()
                | messages.DestroyWorld()
                | messages.Drain()
            ):
                if (worlds := self._maintenance.worlds) is None:
                    raise CommandError("this is a recording, and has no other worlds", "refused")
                self._run_in_background(ref, self._result_of(ref, worlds.answer(request, host)))
            case _:
                raise CommandError("op: is for a gateway itself to answer", "unknown_op")

    def _query_as_player(self, ref: object, request: messages.Query, player: str) -> None:
        host, peer = self._host, self._peer
        query = {"what": request.what, **(request.model_extra or {})}
        player_requests.check_query(host.game, query, player)

        def answer() -> None:
            try:
                with self._querying():
                    result = player_requests.answer(host, query, player)
                if request.after_frame:
                    peer.send_frame(only_if_owed=False)
                self._send_result(ref, result)
            except Exception as error:
                self._send_answer(ref, refusal(error))
            peer.release()

        peer.hold()
        host.publisher.when_published(answer, patient=True)

    # Requests that run in time slices. Each yields where a tick may run.

    def _query(self, ref: object, request: messages.Query) -> Iterator[None]:
        host = self._host
        query = {"what": request.what, **(request.model_extra or {})}
        rest = queries.packed_answer(host.world, query)
        head = pack({"op": "result", "ref": ref, "tick": host.world.tick, "result": None})
        pieces = [head[:-1], next(rest)]
        if request.after_frame:
            self._peer.send_frame(only_if_owed=False)
        for piece in rest:
            pieces.append(piece)
            yield
        self._peer.answer_in_pieces(pieces)

    def _timeline(self, ref: object, request: messages.Timeline) -> Iterator[None]:
        from ..history.timeline import timeline

        host, actor = self._host, request.actor
        if isinstance(actor, str):
            actor = host.game.actors.find(actor).id
        pieces = yield from timeline(host.known_past(), request, actor, host.state.loads)
        head = pack({"op": "result", "ref": ref, "tick": host.world.tick, "result": None})
        self._peer.answer(with_length(b"".join([head[:-1], *pieces])))

    def _events(self, ref: object, request: messages.Events) -> Iterator[None]:
        from ..history.event_blocks import search

        for kind in request.kinds or ():
            if kind not in EVENTS:
                raise CommandError(f"kinds: {unknown('event', kind, EVENTS)}", "not_found")
        known = self._host.known_past(with_events=True)
        found = yield from search(known.spans, request)
        self._send_result(ref, found | {"indexed": known.indexed, "gaps": known.gaps})

    @contextmanager
    def _querying(self) -> Iterator[None]:
        self._host.flush()
        self._host.marker.begin(QUERY, self._host.state.clock)
        try:
            yield
        finally:
            self._host.marker.end()

    def _start_job(self, ref: object, kind: str, job: Iterator[None]) -> None:
        throttle = self._host.throttle
        throttled = self._throttled and (kind in QUERIES or kind == "timeline")
        if (throttled and throttle.must_wait(kind)) or not throttle.run_slice(
            kind, job, throttled, self._querying
        ):
            self._run_in_background(ref, throttle.run(kind, job, throttled, self._querying))

    # Asynchronous requests

    def _run_in_background(self, ref: object, work: Awaitable[None]) -> None:
        """Runs one request in the background. The client's later requests wait for it."""

        async def finish() -> None:
            try:
                await work
            except (Exception, Hung) as error:
                if self._host.tick_failed or isinstance(error, Hung):
                    self._host.fail(error)
                    return
                self._host.flush()
                self._send_answer(ref, refusal(error))
            self._task = None
            self._peer.release()

        self._peer.hold()
        self._task = self._host.start(finish())

    async def _answer_with(self, ref: object, answer: Awaitable[Answer]) -> None:
        self._send_answer(ref, await answer)

    async def _result_of(self, ref: object, result: Awaitable[object]) -> None:
        self._send_result(ref, await result)

    async def _step(self, ref: object, ticks: int) -> None:
        host, until = self._host, monotonic() + SLICE_SECONDS
        loads = host.live_loads
        for left in range(ticks, 0, -1):
            if host.live_loads != loads or host.frozen or host.tick(forced=left == 1):
                break
            if left > 1 and monotonic() > until:
                await asyncio.sleep(0)
                until = monotonic() + SLICE_SECONDS
        # The result must not overtake the frame that shows it, even for a client that lags.
        self._peer.send_frame(only_if_owed=True)
        self._send_result(ref, {"tick": host.world.tick})
