"""The steps of a rider that wants a mount, and of an NPC that is ridden or carried."""

from dataclasses import dataclass

from pydantic import Field

from garrison.systems.steps import (
    MOVE_ENDS,
    Done,
    Is,
    Metres,
    Npc,
    Outcome,
    Refusal,
    Seconds,
    Share,
    Step,
    StepTuning,
    Wait,
    Wake,
    is_within,
    step,
)

DOES_NOT_RIDE = Refusal("does not ride, or is no captain", until=Wake.ORDERS)
# Seconds between two checks on the mount, and for which the rider waits for a summoned one.
CHECK, SUMMONED_WITHIN = 0.25, 1.0
# Metres from its mount within which a rider can climb on.
CLIMBS_WITHIN = 3.0


class Tuning(StepTuning):
    range: Metres = Field(25.0, description="Metres within which the NPC looks for a free mount.")
    longest: Seconds = Field(
        15.0, description="Seconds after which the NPC gives up getting to a mount."
    )
    seconds: Seconds = Field(0.5, description="Seconds that the NPC takes to climb on.")
    summon_chance: Share = Field(
        0.25, description="The chance that an NPC that is afraid summons a mount."
    )


@dataclass(slots=True)
class State:
    mount_id: int | None = None
    climbing: bool = False
    gives_up_at: float = 0.0
    awaits_summoned_until: float = 0.0


@step("go_to_and_mount", forbids=Is.RIDING)
class GoToAndMount(Step[Tuning, State]):
    """Finds a free mount and gets on. The NPC must want a mount, or have the rank `named`."""

    def refuse(self, npc: Npc[State]) -> Refusal | None:
        spec = npc.type
        wants_one = spec.rides and (spec.rank == "named" or npc.has(Is.WANTS_MOUNT))
        return None if wants_one else DOES_NOT_RIDE

    def start(self, npc: Npc[State]) -> Outcome:
        npc.state.gives_up_at = npc.now + self.tuning.longest
        summons = npc.has(Is.AFRAID) and npc.random() < self.tuning.summon_chance
        if summons and npc.riding.summon_mount():
            npc.say("whistle")
            npc.state.awaits_summoned_until = npc.now + SUMMONED_WITHIN
        return self.resume(npc, 0)

    def resume(self, npc: Npc[State], woke: int) -> Outcome:
        state = npc.state
        mount = npc.find_actor(state.mount_id)
        if mount and mount.riding.is_free:
            return self._get_on(npc, mount, woke)
        state.climbing = False
        if free := npc.riding.free_mounts(self.tuning.range):
            state.mount_id = free[0].id
            npc.go_to_actor(free[0], gap=0.4)
        elif npc.now >= state.awaits_summoned_until:
            return Done("found no free mount", False)
        return Wait(MOVE_ENDS, CHECK)

    def _get_on(self, npc: Npc[State], mount: Npc, woke: int) -> Outcome:
        state = npc.state
        if state.climbing and not woke & MOVE_ENDS:
            if npc.riding.mount(mount):
                return Done("is in the saddle")
            return Done("could not get on", False)
        if woke & Wake.ARRIVED and is_within(npc.position, mount.position, CLIMBS_WITHIN):
            state.climbing = True
            return npc.act("mount", self.tuning.seconds)
        if woke & MOVE_ENDS or npc.now >= state.gives_up_at:
            return Done("could not get to it", False)
        return Wait(MOVE_ENDS, CHECK)


@step("mounted", needs=Is.ATTACHED)
class Mounted(Step[StepTuning]):
    """Goes where the NPC's rider, or its carrier, goes. A mount also strikes at enemies within its
    reach."""

    def start(self, npc: Npc) -> Outcome:
        if not npc.riding.is_ridden:
            npc.act("borne", 0, hold=False)
            return Wait()
        npc.engage(style="stay")
        return Wait(Wake.IN_REACH)

    def resume(self, npc: Npc, woke: int) -> Outcome:
        npc.strike()
        return Wait(Wake.IN_REACH)
