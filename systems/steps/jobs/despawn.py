"""The steps by which an ambient NPC goes home, or out of the world."""

from dataclasses import dataclass

from pydantic import Field

from garrison.systems.steps import (
    MOVE_ENDS,
    Done,
    Is,
    Metres,
    Npc,
    Outcome,
    Span,
    Step,
    StepTuning,
    Wait,
    Wake,
    point_toward,
    step,
)

DIRECTIONS = 8


class DriftTuning(StepTuning):
    leg: Metres = Field(8.0, description="Metres that the NPC walks between two pauses, roughly.")
    pause: Span = Field((0.5, 2.0), description="Seconds that each pause lasts.")


@dataclass(slots=True)
class DriftState:
    walking: bool = False


@step("move_toward_spawner", needs=Is.STRAYED)
class MoveTowardSpawner(Step[DriftTuning, DriftState]):
    """Walks home in stages, when the NPC has strayed beyond its leash."""

    def start(self, npc: Npc[DriftState]) -> Outcome:
        home = npc.duties.post
        if not npc.can_reach(home):
            return Done("has no way home", False)
        npc.state.walking = True
        npc.go_to(home, "walk")
        return Wait(MOVE_ENDS, self.tuning.leg / npc.type.speed.walk)

    def resume(self, npc: Npc[DriftState], woke: int) -> Outcome:
        if woke & MOVE_ENDS:
            return Done("is as near home as it can get")
        if not npc.state.walking:
            return self.start(npc)
        npc.state.walking = False
        npc.stand()
        return Wait(0, npc.random(*self.tuning.pause))


class LeaveTuning(StepTuning):
    leg: Metres = Field(
        20.0, description="Metres within which the NPC looks for a point out of view."
    )


@step("despawn_offscreen", needs=Is.LEAVING)
class DespawnOffscreen(Step[LeaveTuning]):
    """Walks out of view, where the NPC is removed."""

    def start(self, npc: Npc) -> Outcome:
        ground, here, first = npc.map, npc.position, npc.random(0, 360)
        places = [
            point_toward(here, first + 360 * number / DIRECTIONS, distance)
            for distance in (self.tuning.leg / 2, self.tuning.leg)
            for number in range(DIRECTIONS)
        ]
        places = [at for at in places if ground.is_open(at) and npc.can_reach(at)]
        if not places:
            return Done("has nowhere to go", False)
        room = 2 * npc.type.body.radius
        hidden = next((at for at in places if not ground.is_on_screen(at, room)), None)
        return npc.go_to(hidden or max(places, key=ground.player_distance), "walk")

    def resume(self, npc: Npc, woke: int) -> Outcome:
        if woke & Wake.STUCK:
            return Done("found the way blocked", False)
        return self.start(npc) if woke & Wake.TIME else Wait(0, 1.0)
