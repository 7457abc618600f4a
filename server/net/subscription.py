"""Interest management: which actors and events one client sees, and the frames that carry them."""

from collections.abc import Iterator
from typing import Any

from ...config.loading.faults import unknown
from ...native import SLOT_BITS
from ...protocol.framing import pack
from ...protocol.messages import Subscribe
from ...systems.core import CommandError, Game
from ...systems.core.fields import FIELDS, packed_order
from ..world.loading import same_actor
from .event_log import EventLog, PendingEvents

ACTOR_FIELDS = [field.name for field in FIELDS["actors"]]
USUAL_FIELDS = [field.name for field in FIELDS["actors"] if not field.on_request]
# The name on the wire of each kind of field that `packed` calls by another name.
PACKED_KINDS = {
    "id": "optional",
    "x": "number",
    "y": "number",
    "name": "text",
    "constant": "word",
    "data": "text",
}


def field_table(game: Game) -> list[dict[str, Any]]:
    """The table of fields that a client needs to decode `packed` frames."""
    return [
        {
            "name": table,
            "fields": [
                {
                    "name": field.name,
                    "kind": "step"
                    if field.name in "xy"
                    else PACKED_KINDS.get(field.kind, field.kind),
                }
                | (
                    {"list": game.words[field.words].number}
                    if field.kind in ("word", "words", "constant")
                    else {}
                )
                # A client that does not know this key still reads the text.
                | ({"json": True} if field.kind == "data" else {})
                for field in packed_order(table)
            ],
        }
        for table in FIELDS
    ]


class Subscription:
    def __init__(self, game: Game, log: EventLog, request: Subscribe, seq: int) -> None:
        """Raises CommandError if the request names an unknown actor, field or event."""
        self._request, self.seq = request, seq
        # The events up to `seq` that are not yet sent, and the number that left the log unsent.
        self._pending, self._missed = PendingEvents(), 0
        # True from a full frame until the connection has drained. A skip in that time must not
        # cause another full frame, or a slow client would only ever get full frames.
        self.recovering = False
        for key, given, known in (
            ("event", request.events, log.kinds),
            ("field", request.fields, ACTOR_FIELDS),
            ("extra_field", request.extra_fields, ACTOR_FIELDS),
        ):
            for name in given or ():
                if name not in known:
                    raise CommandError(
                        f"{key}s: {unknown(key.removeprefix('extra_'), name, known)}", "not_found"
                    )
        followed = (game.actors.find(who, "follow") for who in request.follow or [])
        # For each of `follow`: its handle, or 0 while a loaded game lacks it, and its last place.
        self._followed = [(actor.handle, actor.position) for actor in followed]
        self._interval = max(game.rate / request.rate, 1.0) if request.rate else 1.0
        self.move_to(game, log)

    def move_to(self, game: Game, log: EventLog) -> None:
        """Restarts with a full frame, on a game whose actors have the same handles."""
        request, self._game, self._log = self._request, game, log
        names = [
            *(USUAL_FIELDS if request.fields is None else request.fields),
            *request.extra_fields,
        ]
        fields = sum(1 << bit for bit, name in enumerate(ACTOR_FIELDS) if name in names)
        kinds = (
            None if request.events is None else bytes(kind in request.events for kind in log.kinds)
        )
        self._view = game.core.replication.view(request.encoding == "packed", fields, kinds)
        if request.area is not None or request.follow is not None:
            self._view.limit(request.area)
        for handle, at in self._followed:
            self._view.follow(handle, at, request.radius)
        self.due_at, self._full, self.frame_owed = game.tick - 1e-6, True, True

    def follow_in(self, loaded: Game) -> None:
        """Finds the followed actors in a loaded game: by name, or else as the very same actor. The
        view stays where it was for one that is not there."""
        followed = []
        for who, (handle, at) in zip(self._request.follow or [], self._followed, strict=True):
            live = self._game.actors.by_id.get(handle >> SLOT_BITS)
            name = who if isinstance(who, str) else live and live.name
            actor = loaded.actors.by_name.get(name) if name else same_actor(live, loaded)
            place = actor or live
            followed.append((actor.handle if actor else 0, place.position if place else at))
        self._followed = followed

    def forget_events(self) -> None:
        self.seq, self._pending, self._missed = self._log.last_seq, PendingEvents(), 0

    def _schedule_next_frame(self) -> None:
        if (tick := self._game.tick) >= self.due_at:
            self.due_at = max(self.due_at, tick - 1.000001) + self._interval

    def skip(self) -> None:
        self._full |= not self.recovering
        self.frame_owed = True
        self._schedule_next_frame()

    def _note_missed(self) -> None:
        if (missed := self._log.first_seq - self.seq - 1) > 0:
            self._missed, self.seq = self._missed + missed, self.seq + missed

    def gather(self) -> Iterator[None]:
        """For a client that is far behind: packs only the events that it wants, in slices."""
        while self._pending or not self._log.can_share(self.seq):
            self._note_missed()
            if self.seq >= self._log.last_seq:
                return
            self.seq = self._log.gather(self.seq, self._view, self._pending)
            yield

    def frame(self, ref: object = None) -> bytes:
        """Encodes the next frame. Call `Host.ready_for_frames` first."""
        log, extra, keys = self._log, b"", 0
        if ref is not None:
            extra, keys = pack("ref") + pack(ref), 1
        if self._pending or not log.can_share(self.seq):
            for _ in self.gather():
                pass
        if self._missed or self.seq + 1 < log.first_seq:
            self._note_missed()
            extra, keys = extra + pack("missed") + pack(self._missed), keys + 1
        if self._full:
            self._view.reset()
            self.recovering = True
        self._schedule_next_frame()
        if self._pending:
            events, self._pending = self._pending.run(), PendingEvents()
        else:
            events = log.after(self.seq)
        self.seq, self._missed, self._full, self.frame_owed = log.last_seq, 0, False, False
        return self._view.frame(log.last_seq, events, extra, keys)
