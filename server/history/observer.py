"""Watches a world as it runs, and writes its marks and its actors' changes into spans."""

from dataclasses import replace

import msgpack

from ...native.events import EVENT
from ...systems.alarms.alarms import LEVELS, Alarms
from ...systems.core.events import NATIVE_KINDS, Batch, Event
from ..storage.journal import ServerState
from .labels import Labels, as_found, ids_in
from .spans import ITEM_BYTES, Marks, Span, compress

DIED = NATIVE_KINDS.index("died")
MARKED = {
    "died": "death",
    **dict.fromkeys(("alarm", "alarm_level"), "alarm"),
    **dict.fromkeys(("battle_over", "sim_event"), "result"),
    **dict.fromkeys(("routed", "entry_point"), "turn"),
    **dict.fromkeys(("loaded", "step_failed", "script_failed", "plugin_failed"), "change"),
    "result_failed": "change",
}
# These kinds are marked only in one state.
MARKED_STATES = {"sim_event": "ended", "entry_point": "open"}
# Shared, since creating a packer costs more than packing.
_pack = msgpack.Packer().pack
ROW = EVENT.size
# The first byte of such a list in msgpack.
LIST_OF_FIVE = 0x95


def pack_leniently(event: Event) -> bytes:
    """A plugin's event may hold what msgpack cannot. It then keeps only its usual fields."""
    try:
        packed: bytes = _pack(event)
    except (TypeError, ValueError, OverflowError):
        kept = ("seq", "tick", "kind", "clock", "where", "actors")
        packed = _pack({key: event[key] for key in kept if key in event} | {"actor": None})
    return packed


class Observer:
    """For one `World`. After a load or a reload, make another."""

    def __init__(self, state: ServerState, remembered_actors: int) -> None:
        self._game = game = state.world._game
        self.labels, self._loads = Labels(game, remembered_actors), state.loads
        # What to add to an event's `tick` to get its clock.
        self.rewound = state.clock - game.tick
        alarms = game.systems.build(Alarms)
        self._alarm_levels = {name: alarms.level(game.places.areas[name]) for name in alarms.specs}
        self.begin_span()

    def begin_span(self) -> Span:
        game, clock = self._game, self._game.tick + self.rewound
        self.span = Span(clock, clock - 1, self._loads, game.words["step"].words)
        self._changes = game.core.replication.change_log()
        return self.span

    def end_span(self) -> Span:
        self.span.add_changes(self._changes.rows())
        return self.span

    def span_so_far(self) -> Span:
        return replace(self.span, changes=[*self.span.changes, compress(self._changes.rows())])

    @property
    def bytes_held(self) -> int:
        return self._changes.bytes_held

    def scan(self) -> None:
        """Call it before each tick, once the commands that follow the last tick are applied."""
        span = self.span
        span.last = clock = self._game.tick + self.rewound
        while not self._changes.scan(clock - span.first):
            span.add_changes(self._changes.make_room())

    def mark(self, batch: Batch) -> None:
        """Call it with each batch of events, before the world goes on."""
        for item in batch.items:
            if type(item) is tuple:
                if DIED in (kinds := item[2][::ROW]):  # the kind is the first byte of a row
                    self._add_deaths(item, kinds, batch)
            elif isinstance(item, dict) and item["kind"] in MARKED and self._is_marked(item):
                self._add(item, batch)
        self.labels.end_batch()

    def _is_marked(self, event: Event) -> bool:
        if (kind := event["kind"]) == "alarm_level":
            area, level = event.get("area", ""), event.get("level")
            if area not in self._alarm_levels or level not in LEVELS:
                return False
            before, self._alarm_levels[area] = self._alarm_levels[area], level
            return LEVELS.index(level) > LEVELS.index(before)
        return kind not in MARKED_STATES or event.get("state") == MARKED_STATES[kind]

    def _add(self, event: Event, batch: Batch) -> None:
        marks, clock = self.span.marks[MARKED[event["kind"]]], event["tick"] + self.rewound
        if marks.is_new(clock, 1):
            x, y = batch.places(event["seq"])[:2]
            actors = [self.labels.of(actor) for actor in ids_in(event)]
            self._keep(marks, pack_leniently(as_found(event, clock, x, y, actors)))

    def _add_deaths(self, item: tuple[int, int, bytes], kinds: bytes, batch: Batch) -> None:
        """A battle has deaths in most ticks, so each is kept as a list until it is asked for."""
        (tick, first, rows), marks = item, self.span.marks["death"]
        if marks.is_new(tick + self.rewound, kinds.count(DIED)):
            at, label = kinds.index(DIED), self.labels.of
            _, actor, by, _ = EVENT.unpack_from(rows, at * ROW)
            death = first + at, tick, batch.places(first + at), label(actor), by and label(by)
            self._keep(marks, _pack(death))

    def _keep(self, marks: Marks, event: bytes) -> None:
        marks.events.append(event)
        self.span.size += len(event) + ITEM_BYTES


def marked_event(kept: bytes, clock: int) -> bytes:
    """The msgpack of a mark's event, from what `Marks.events` has."""
    if kept[0] != LIST_OF_FIVE:
        return kept
    seq, tick, places, actor, by = msgpack.unpackb(kept)
    event = {
        "seq": seq,
        "tick": tick,
        "kind": "died",
        "actor": actor[0],
        "by": by[0] if by else None,
    }
    actors = [actor, by] if by and by != actor else [actor]
    return pack_leniently(as_found(event, clock, places[0], places[1], actors))
