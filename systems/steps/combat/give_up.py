"""The steps that end a chase."""

from pydantic import Field

from garrison.systems.steps import Done, Is, Npc, Outcome, Seconds, Step, StepTuning, Wake, step


class GiveUpTuning(StepTuning):
    seconds: Seconds = Field(
        1.5, description="Seconds that the NPC stands and glares before it gives up."
    )


@step("give_up_on_player", needs=Is.HAS_TARGET | Is.HOPELESS)
class GiveUpOnPlayer(Step[GiveUpTuning]):
    """Ends a hopeless chase, and ignores that target for a while."""

    def start(self, npc: Npc) -> Outcome:
        npc.say("give_up")
        return npc.act("give_up", self.tuning.seconds)

    def resume(self, npc: Npc, woke: int) -> Outcome:
        if target := npc.target:
            npc.emit("gave_up", target=target.id)
        npc.give_up(npc.type.pursuit.ignore_seconds)
        return Done("has given up")


class ReturnTuning(StepTuning):
    steady: Seconds = Field(
        1.2, description="Seconds for which nothing can interrupt the NPC after it turns back."
    )


@step("return_to_pursuit_constraint", needs=Is.OUT_OF_BOUNDS | Is.ROUSED)
class ReturnToPursuitConstraint(Step[ReturnTuning]):
    """Breaks off a chase at the edge of the NPC's pursuit area (its leash), and goes back."""

    def start(self, npc: Npc) -> Outcome:
        area, post = npc.duties.spawn_options.pursuit_area or "", npc.duties.post
        place = post if npc.map.is_inside(area, post) else npc.map.random_point(area)
        if place is None:
            return Done("can reach no part of its area", False)
        npc.say("give_up")
        # Without this the NPC would stop on the boundary, and the first push would put it outside.
        npc.keep_steady(self.tuning.steady)
        return npc.go_to(place)

    def resume(self, npc: Npc, woke: int) -> Outcome:
        return Done("is back") if woke & Wake.ARRIVED else Done("found no way back", False)
