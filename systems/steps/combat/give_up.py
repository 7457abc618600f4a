"""The steps that end a pursuit."""

from pydantic import Field

from ....config.schema.values import Seconds
from ....native import SLOT_BITS, Wake
from ...core import Is, event
from ...map import inside
from ...npc import Npc
from ...planner import Done, Outcome, Step, StepTuning, step

GAVE_UP = event(
    "gave_up",
    "An NPC has ended a hopeless chase, and ignores that target for a while.",
    target="Whom.",
)


class GiveUpTuning(StepTuning):
    seconds: Seconds = Field(1.5, description="How long it stands and glares first.")


@step("give_up_on_player", needs=Is.HAS_TARGET | Is.HOPELESS)
class GiveUpOnPlayer(Step[GiveUpTuning]):
    """Ends a hopeless chase, and ignores that target for a while."""

    def start(self, npc: Npc) -> Outcome:
        npc.say("give_up")
        return npc.act("give_up", self.tuning.seconds)

    def resume(self, npc: Npc, woke: int) -> Outcome:
        npc.emit(GAVE_UP, target=npc.game.tables.target[npc.slot] >> SLOT_BITS)
        npc.give_up(npc.type.pursuit.ignore_seconds)
        return Done("has given up")


class ReturnTuning(StepTuning):
    steady: Seconds = Field(1.2, description="For this long it keeps going, whatever happens.")


@step("return_to_pursuit_constraint", needs=Is.OUT_OF_BOUNDS | Is.ROUSED)
class ReturnToPursuitConstraint(Step[ReturnTuning]):
    """Breaks off at the edge of its area, and goes back."""

    def start(self, npc: Npc) -> Outcome:
        area = npc.area(npc.origin.pursuit_area or "" if npc.origin else "")
        place = npc.job.post if inside(area, npc.job.post) else npc.place_in(area)
        if place is None:
            return Done("can reach no part of its area", False)
        npc.say("give_up")
        # Or it would stop on the very line, where the first jostle would put it out again.
        npc.keep_steady(self.tuning.steady)
        return npc.go_to(place)

    def resume(self, npc: Npc, woke: int) -> Outcome:
        return Done("is back") if woke & Wake.ARRIVED else Done("found no way back", False)
