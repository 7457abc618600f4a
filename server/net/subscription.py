"""What one client watches, and the making of its frames."""

import math

from ...config.faults import unknown
from ...protocol.frames import encode_frame
from ...protocol.messages import Subscribe
from ...systems.stage import EVENTS, CommandError, Stage
from ...systems.stage.fields import THING_SHEETS
from .event_log import EventLog

# Metres beyond its edge that an actor in view must go to leave it, so that none flickers.
EDGE_SLACK = 1.0
Shape = tuple[float, float, float, float, float]


def _concerns(shapes: list[Shape], where: tuple[float, ...]) -> bool:
    if math.isnan(where[0]):
        return True
    for x, y in (where[:2], where[2:]):
        for x0, y0, x1, y1, radius in shapes:
            across, down = max(x0 - x, x - x1, 0), max(y0 - y, y - y1, 0)
            if across * across + down * down <= (radius + EDGE_SLACK) ** 2:
                return True
    return False


class Subscription:
    def __init__(self, stage: Stage, request: Subscribe, seq: int) -> None:
        """Raises CommandError if it names an actor or an event that there is not."""
        self._stage, self._request = stage, request
        for kind in request.events or []:
            if kind not in EVENTS:
                raise CommandError(f"events: {unknown('event', kind, EVENTS)}", "not_found")
        self._kinds = None if request.events is None else frozenset(request.events)
        followed = (stage.find(who, "follow") for who in request.follow or [])
        # Each is watched round where it last was, even once it has gone.
        self._followed = {actor.handle: actor.position for actor in followed}
        self._view = stage.core.stream.view()
        self._interval = max(stage.rate / request.rate, 1.0) if request.rate else 1.0
        self._due = float(stage.tick)
        self.seq = seq
        self.full = True

    @property
    def due(self) -> bool:
        return self._stage.tick >= self._due - 1e-6

    def _shapes(self) -> list[Shape] | None:
        request = self._request
        if request.area is None and request.follow is None:
            return None
        shapes: list[Shape] = []
        if request.area:
            x0, y0, x1, y1 = request.area
            shapes.append((x0, y0, x1, y1, 0))
        for handle, at in self._followed.items():
            actor = self._stage.holder_of(handle)
            x, y = self._followed[handle] = actor.position if actor else at
            shapes.append((x, y, x, y, request.radius))
        return shapes

    def frame(self, log: EventLog, extra: dict[str, object]) -> bytes:
        """The stream must have been scanned since the world last changed."""
        tick = self._stage.tick
        missed, events, shapes = log.missed_after(self.seq), [], self._shapes()
        for batch, found in log.after(self.seq, self._kinds):
            events += (
                found
                if shapes is None
                else [event for event in found if _concerns(shapes, batch.places(event["seq"]))]
            )
        if shapes is not None:
            self._view.limit(shapes, EDGE_SLACK)
        if self.full:
            self._view.reset()
        fields = {
            "op": "frame",
            "tick": tick,
            "seq": log.last_seq,
            "full": self.full,
            "events": events,
            **extra,
        }
        if missed:
            fields["missed"] = missed
        if self.due:
            self._due = max(self._due, tick - 1.0) + self._interval
        self.seq, self.full = log.last_seq, False
        things = [self._view.frame(sheet) for sheet in THING_SHEETS]
        return encode_frame(fields, self._view.frame("actors"), things)
