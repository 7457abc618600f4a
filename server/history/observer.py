"""Watches a world as it runs, and writes its marks and its actors' changes into spans."""

from dataclasses import replace

import msgpack

from ...native.events import EVENT
from ...systems.alarms.alarms import LEVELS, Alarms
from ...systems.core.events import NATIVE_KINDS, Batch, Event
from ..storage.journal import ServerState
from .labels import Labels, as_found, ids_in
from .spans import ITEM_BYTES, Span, compress

DIED = NATIVE_KINDS.index("died")
MARKED = {
    "died": "death",
    **dict.fromkeys(("alarm", "alarm_level"), "alarm"),
    **dict.fromkeys(("battle_over", "sim_event", "routed", "entry_point"), "result"),
    **dict.fromkeys(("loaded", "step_failed", "script_failed", "plugin_failed"), "change"),
    "result_failed": "change",
}
# These kinds are marked only in one state.
MARKED_STATES = {"sim_event": "ended", "entry_point": "open"}


def pack_leniently(event: Event) -> bytes:
    """A plugin's event may hold what msgpack cannot. It then keeps only its usual fields."""
    try:
        packed: bytes = msgpack.packb(event)
    except (TypeError, ValueError, OverflowError):
        kept = ("seq", "tick", "kind", "clock", "where", "actors")
        packed = msgpack.packb({key: event[key] for key in kept if key in event} | {"actor": None})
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
            if isinstance(item, dict):
                if item["kind"] in MARKED and self._is_marked(item):
                    self._add(item, batch, 1)
            elif DIED in (kinds := item[2][:: EVENT.size]):  # the kind is the first byte of a row
                tick, first, rows = item
                at = kinds.index(DIED)
                row = rows[at * EVENT.size : (at + 1) * EVENT.size]
                self._add(batch.unpack(tick, first + at, row, {DIED})[0], batch, kinds.count(DIED))
        self.labels.end_batch()

    def _is_marked(self, event: Event) -> bool:
        if (kind := event["kind"]) == "alarm_level":
            area, level = event.get("area", ""), event.get("level")
            if area not in self._alarm_levels or level not in LEVELS:
                return False
            before, self._alarm_levels[area] = self._alarm_levels[area], level
            return LEVELS.index(level) > LEVELS.index(before)
        return kind not in MARKED_STATES or event.get("state") == MARKED_STATES[kind]

    def _add(self, event: Event, batch: Batch, count: int) -> None:
        marks, clock = self.span.marks[MARKED[event["kind"]]], event["tick"] + self.rewound
        if marks.clocks and marks.clocks[-1] >= clock:
            marks.totals[-1] += count
            return
        x, y = batch.places(event["seq"])[:2]
        actors = [self.labels.of(actor) for actor in ids_in(event)]
        marks.events.append(pack_leniently(as_found(event, clock, x, y, actors)))
        marks.clocks.append(clock)
        marks.totals.append(marks.totals[-1] + count)
        self.span.size += len(marks.events[-1]) + ITEM_BYTES
