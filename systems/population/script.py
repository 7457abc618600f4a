"""A scenario's timed commands."""

import math

import structlog

from ..stage import NOWHERE, CommandError, Stage, System, event
from ..stage.commands import carry_out

SCRIPT_FAILED = event(
    "script_failed",
    "An entry of the script was refused when its time came.",
    time="The entry's time.",
    error="Why.",
)
# A time such as 0.1 s is not quite three ticks in floating point.
ROUNDING = 1e-6
log = structlog.get_logger()


class Script(System):
    """Runs each entry of the script before the first tick that starts at or after its time."""

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        self._entries = sorted(stage.scenario.script, key=lambda entry: entry["time"])
        self._ticks = [math.ceil(entry["time"] * stage.rate - ROUNDING) for entry in self._entries]

    def process(self) -> None:
        stage, agenda = self.stage, self.stage.agenda
        while (
            agenda.script_done < len(self._ticks) and self._ticks[agenda.script_done] < stage.tick
        ):
            entry = dict(self._entries[agenda.script_done])
            agenda.script_done += 1
            time = entry.pop("time")
            try:
                carry_out(stage, entry)
            except CommandError as error:
                log.warning("a script entry was refused", time=time, error=error.message)
                stage.events.emit(SCRIPT_FAILED, NOWHERE, {"time": time, "error": error.message})
