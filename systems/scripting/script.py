"""A scenario's commands, which run at a time or on an event."""

import math
from bisect import insort
from collections.abc import Sequence
from typing import Any

import structlog

from ...config.checks.script import ACTOR_FIELDS
from ...config.schema.scenario import Cue, borrowed, split_cue
from ..core import NOWHERE, CommandError, Game, System, event
from ..core.commands import run_command
from ..core.events import Event

SCRIPT_FAILED = event(
    "script_failed",
    "An entry of the script was refused when its turn came.",
    entry="Its place in the script, from 0.",
    time="Its time, or nil.",
    error="Why.",
)
# A time such as 0.1 s is not quite three ticks in floating point.
ROUNDING = 1e-6
# Entries that cue each other must not bring the world down.
MOST_CUED = 1000
log = structlog.get_logger()


class Script(System):
    """Runs each entry before the first tick that starts at or after its time, or its event."""

    def __init__(self, game: Game) -> None:
        super().__init__(game)
        halves = [split_cue(entry) for entry in game.scenario.script]
        self._cues = [Cue.model_validate(cue) for cue, _ in halves]
        self._commands = [command for _, command in halves]
        times = sorted(
            (cue.time, index) for index, cue in enumerate(self._cues) if cue.time is not None
        )
        self._timed = [(self._tick_of(time), index) for time, index in times]
        self._by_event: dict[str, list[int]] = {}
        for index, cue in enumerate(self._cues):
            if cue.event is not None:
                self._by_event.setdefault(cue.event, []).append(index)
                game.events.watch(cue.event, self._hear)
        self._overflowed = False

    def _tick_of(self, seconds: float) -> int:
        return math.ceil(seconds * self.game.rate - ROUNDING)

    def process(self) -> None:
        game, agenda = self.game, self.game.agenda
        while (
            agenda.script_done < len(self._timed) and self._timed[agenda.script_done][0] < game.tick
        ):
            index = self._timed[agenda.script_done][1]
            agenda.script_done += 1
            self._run(index, self._commands[index])
        while agenda.cued and agenda.cued[0][0] < game.tick:
            _, index, command = agenda.cued.pop(0)
            self._run(index, command)

    def _run(self, index: int, command: dict[str, Any]) -> None:
        try:
            run_command(self.game, command)
        except CommandError as error:
            if self._cues[index].optional:
                return
            log.warning("a script entry was refused", entry=index, error=error.message)
            fields = {"entry": index, "time": self._cues[index].time, "error": error.message}
            self.game.events.emit(SCRIPT_FAILED, NOWHERE, fields)

    def _matches(self, happened: Event, field: str, wanted: object) -> bool:
        if field in ("side", "type"):
            actor = self.game.actors.by_id.get(happened["actor"])
            return actor is not None and wanted == (
                actor.side if field == "side" else actor.archetype.name
            )
        if field == "target_type":
            target = self.game.actors.by_id.get(happened["target"])
            return target is not None and wanted == target.archetype.name
        if field in ACTOR_FIELDS and isinstance(wanted, str):
            named = self.game.actors.by_name.get(wanted)
            return named is not None and named.id == happened.get(field)
        return bool(happened.get(field) == wanted)

    def _hear(self, happened: Event, at: Sequence[float]) -> None:
        game, agenda = self.game, self.game.agenda
        for index in self._by_event[happened["kind"]]:
            cue = self._cues[index]
            if index in agenda.cues_spent or not all(
                self._matches(happened, *pair) for pair in cue.when.items()
            ):
                continue
            if len(agenda.cued) >= MOST_CUED:
                if not self._overflowed:
                    log.warning(
                        "too many script entries are waiting, so some are dropped",
                        entry=index,
                        most=MOST_CUED,
                    )
                self._overflowed = True
                return
            if cue.once:
                agenda.cues_spent.append(index)
            lent = {"at": [round(along, 3) for along in at]} | happened
            command = {
                key: lent.get(field) if (field := borrowed(value)) else value
                for key, value in self._commands[index].items()
            }
            insort(
                agenda.cued,
                (game.tick + self._tick_of(cue.after), index, command),
                key=lambda cued: cued[0],
            )
