"""Why a world is paused, and what a breakpoint watches."""

from typing import Literal, NamedTuple

from ...native import SLOT_BITS
from ...systems.core import Game


class Pause(NamedTuple):
    why: Literal["client", "breakpoint", "start", "restart", "end", "fatal_tick"]
    text: str
    actor: int | None = None


BY_CLIENT = Pause("client", "a client paused the world")
AT_START = Pause("start", "the server was started paused")
OPENED = Pause("start", "the recording has just been opened")
AS_BEFORE = Pause("restart", "the world was paused when the server last stopped")
AT_END = Pause("end", "the recording ends here")


class Watched(NamedTuple):
    """An actor with a breakpoint, at one moment."""

    id: int
    label: str
    step: str
    alive: bool

    @classmethod
    def find(cls, game: Game, handle: int) -> "Watched | None":
        if (actor := game.actors.by_id.get(handle >> SLOT_BITS)) is None:
            return None
        step = game.words["step"].words[game.tables.step[actor.slot]] or "no step"
        return cls(actor.id, actor.name or f"{actor.type_name} #{actor.id}", step, actor.alive)

    def pause_if_changed(self, now: "Watched | None") -> Pause | None:
        if now is None:
            change = "left the world"
        elif self.alive and not now.alive:
            change = "died"
        elif now.step != self.step:
            change = f"went from {self.step} to {now.step}"
        else:
            return None
        return Pause("breakpoint", f"{self.label} {change}", self.id)
