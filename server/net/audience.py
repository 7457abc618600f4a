"""The clients of one server or gateway, and the writing of all their frames for a tick."""

import asyncio
from collections.abc import Callable
from typing import Any, Protocol

import msgpack
import structlog

from ...config.schema.settings import Limits
from ...native.published import FrameWriter, order_by_place
from ...protocol.framing import PREFIX
from ...protocol.messages import Subscribe
from .counters import Counters
from .event_log import EventLog
from .subscription import Source, Subscription

# The clients that lag share so many times `limits.buffer_bytes`.
SHARED_BUFFERS = 4
log = structlog.get_logger()


class Member(Protocol):
    """What the audience needs of a session."""

    subscription: Subscription | None

    def takes_frame(self, subscription: Subscription, tick: int) -> bool:
        """Whether to write the frame that is due. If not, it has noted that the frame is owed."""

    def send(self, message: bytes) -> None: ...
    def send_held(self) -> None: ...
    def disconnect(self) -> None: ...
    def abort(self) -> None: ...


class Audience:
    def __init__(
        self,
        source: Source,
        events: EventLog,
        limits: Limits,
        counters: Counters,
        make_current: Callable[[], None] = lambda: None,
    ) -> None:
        """`make_current` brings the source's state and the log up to date with one another."""
        self.source, self.log, self.limits, self.counters = source, events, limits, counters
        self.make_current = make_current
        self.members: dict[Member, None] = {}
        # While ticks come at least at their usual rate, a `compact` client gets one write in each.
        self.ticking, self.beat = False, 0
        self.holding: list[Member] = []
        self.lagging: set[Member] = set()
        # Clients that are far behind on events catch up one at a time.
        self.catching_up = asyncio.Lock()
        self._writer = FrameWriter()

    def disconnect_all(self) -> None:
        """They come back by themselves, with their keys and `since`."""
        for member in list(self.members):
            member.disconnect()

    def buffer_for(self, member: Member) -> int:
        """The most unsent bytes for a client that has begun to lag."""
        self.lagging.add(member)
        most = self.limits.buffer_bytes
        return min(most, SHARED_BUFFERS * most // len(self.lagging))

    def set_ticking(self, ticking: bool) -> None:
        self.ticking = ticking
        if not ticking:
            self._send_held()

    def _send_held(self) -> None:
        holding, self.holding = self.holding, []
        for member in holding:
            member.send_held()

    def begin_tick(self, tick: int) -> None:
        """Every client may be written to again. What is held goes now, or else with its frame."""
        self.beat += 1
        holding, self.holding = self.holding, []
        for member in holding:
            if (own := member.subscription) and tick >= own.due_at:
                self.holding.append(member)
            else:
                member.send_held()

    def publish(self, tick: int, forced: bool, ticked: bool) -> None:
        """Sends the frames that are due, or if `forced` a frame to every subscriber."""
        due = [
            (member, own)
            for member in self.members
            if (own := member.subscription)
            and (forced or tick >= own.due_at)
            and member.takes_frame(own, tick)
        ]
        try:
            if due:
                self.send_frames(due, whole=forced)
        except Exception:
            log.exception("frames could not be made, and their clients are dropped")
            for member, _ in due:
                member.abort()
        if ticked:
            self._send_held()

    def send_frames(self, due: list[tuple[Member, Subscription]], whole: bool) -> None:
        self.make_current()
        tick, last = self.source.state.tick, self.log.last_seq
        seq = min([own.seq for _, own in due if own.wants_events], default=last)
        views = [own.pointer for _, own in due]
        order = order_by_place(views)
        views, each = [views[index] for index in order], map(due.__getitem__, order)
        for frames in self._writer.frames(views, self.log.window(seq), whole):
            for frame, (member, own) in zip(frames, each, strict=False):
                own.seq, own.frame_owed = last, False
                own.advance(tick)
                if frame:
                    member.send(frame)
                else:
                    log.error("there was no memory for a frame, and its client is dropped")
                    member.abort()
        self.counters.frames += len(due)

    def switch(self, source: Source, loaded: bool, rewound: bool) -> None:
        """Carries every subscription over to another world, after a reload, a load or a seek."""
        self.source = source
        for member in list(self.members):
            if own := member.subscription:
                self.make_current()
                if loaded:
                    own.follow_in(source.state)
                if rewound:
                    own.seq = self.log.last_seq
                own.move_to(source)

    def seen_by(self, player: str) -> dict[str, Any]:
        """A full frame of all that a player may see. Raises CommandError."""
        self.make_current()
        last = self.log.last_seq
        request = Subscribe(events=[], radius=self.source.players.radius)
        own = Subscription(self.source, request, last, player)
        ((packed,),) = self._writer.frames([own.pointer], self.log.window(last), True)
        frame: dict[str, Any] = msgpack.unpackb(packed[PREFIX:])
        return frame
