"""A session's subscription, and the frames that it is sent out of turn."""

import asyncio
from collections.abc import Callable
from functools import partial

from ....protocol import messages
from ..hub import Room
from ..outbox import Connection
from ..subscription import Subscription
from .channel import Channel

# A client that is behind by more events than this catches up in slices, and in its turn.
FAR_BEHIND = 1000


class Subscribing(Channel):
    __slots__ = ("_request",)

    def __init__(self, room: Room, connection: Connection) -> None:
        super().__init__(room, connection)
        # What it last subscribed to.
        self._request: messages.Subscribe | None = None

    def send_frame(self, only_if_owed: bool) -> None:
        if (own := self.subscription) and (own.frame_owed or not only_if_owed):
            self._send_frame(own)
            self._frames_held = True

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
