"""Remembers what has failed in a world, for a client that did not get the event."""

from ...systems.core import Game
from ...systems.core.events import Batch, Event
from ..history.labels import as_found, ids_in

KINDS = frozenset(
    ("step_failed", "script_failed", "plugin_failed", "result_failed", "command_refused")
)
# Two failures are the same if they agree in these.
IDENTITY = ("kind", "entry", "name", "sim_event")
MAX_KEPT = 8


class Failures:
    """The first event of each of the last few things that have failed."""

    def __init__(self) -> None:
        self._first: dict[str, Event] = {}

    def add(self, batch: Batch, game: Game, rewound: int) -> None:
        for event in batch.items:
            if type(event) is dict and event["kind"] in KINDS:
                self._keep(event, batch, game, event["tick"] + rewound)

    def _keep(self, event: Event, batch: Batch, game: Game, clock: int) -> None:
        if (key := repr([event.get(field) for field in IDENTITY])) in self._first:
            return
        present = filter(None, map(game.actors.by_id.get, ids_in(event)))
        labels = [(one.id, one.name, one.type_name, one.side) for one in present]
        x, y = batch.places(event["seq"])[:2]
        self._first[key] = as_found(event, clock, x, y, labels)
        if len(self._first) > MAX_KEPT:
            del self._first[next(iter(self._first))]

    def as_list(self) -> list[Event]:
        return list(self._first.values())
