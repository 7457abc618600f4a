"""The steps of one who wants a mount, and of one who is ridden or carried."""

import contextlib

from pydantic import Field

from ....components.population import FromSummon, Request
from ....config.schema.values import Metres, Seconds, Share
from ....native import Wake, enumeration
from ...core import CommandError, Is
from ...npc import JOURNEY_ENDS, Npc
from ...planner import Done, Outcome, Refusal, Step, StepTuning, Wait, step

DOES_NOT_RIDE = Refusal("does not ride, or is no captain", until=Wake.ORDERS)
RIDDEN = enumeration("BOND")["ridden"]
# Seconds between two looks at the mount, and for which it waits for one that it has summoned.
CHECK, SUMMONED_WITHIN = 0.25, 1.0


class Tuning(StepTuning):
    range: Metres = Field(25.0, description="How far off a free mount may be.")
    longest: Seconds = Field(15.0, description="After which it gives up.")
    seconds: Seconds = Field(0.5, description="To get on.")
    summon_chance: Share = Field(0.25, description="That a captain in flight summons one.")


@step("go_to_and_mount", forbids=Is.RIDING)
class GoToAndMount(Step[Tuning]):
    """Finds a free mount and gets on. One who is afraid does so only if it is of the rank
    `named`."""

    def refuse(self, npc: Npc) -> Refusal | None:
        return (
            None
            if npc.type.rides and (npc.type.rank == "named" or npc.has(Is.WANTS_MOUNT))
            else DOES_NOT_RIDE
        )

    def start(self, npc: Npc) -> Outcome:
        npc.state.update(until=npc.now + self.tuning.longest, hopes_until=0.0, mount=0)
        if npc.has(Is.AFRAID) and npc.random() < self.tuning.summon_chance:
            with contextlib.suppress(CommandError):
                npc._systems.spawn_manager.summon(
                    Request(
                        FromSummon(),
                        npc.position,
                        type=npc.type.rides[0],
                        summon="mount",
                        leader=npc.handle,
                    )
                )
                npc.say("whistle")
                npc.state["hopes_until"] = npc.now + SUMMONED_WITHIN
        return self.resume(npc, 0)

    def resume(self, npc: Npc, woke: int) -> Outcome:
        state, mounts = npc.state, npc._systems.mounts
        mount = npc.game.actors.get(state["mount"])
        if mount and mount.alive and mounts.is_free(mount):
            if "climbing" in state and not woke & JOURNEY_ENDS:
                return (
                    Done("is in the saddle")
                    if mounts.join(npc, mount, "riding")
                    else Done("could not get on", False)
                )
            if woke & Wake.ARRIVED and npc.distance_to(mount.position) < 3:
                state["climbing"] = True
                return npc.act("mount", self.tuning.seconds)
            if woke & JOURNEY_ENDS or npc.now >= state["until"]:
                return Done("could not get to it", False)
            return Wait(JOURNEY_ENDS, CHECK)
        state.pop("climbing", None)
        if free := mounts.free_mounts(npc, self.tuning.range):
            state["mount"] = free[0].handle
            npc.go_to_actor(free[0].handle, gap=0.4)
        elif npc.now >= state["hopes_until"]:
            return Done("found no free mount", False)
        return Wait(JOURNEY_ENDS, CHECK)


@step("mounted", needs=Is.ATTACHED)
class Mounted(Step[StepTuning]):
    """Goes where its rider, or its carrier, goes. A mount strikes at whatever comes within
    reach."""

    def start(self, npc: Npc) -> Outcome:
        if npc.game.tables.bond[npc.slot] != RIDDEN:
            npc.act("borne", 0, hold=False)
            return Wait()
        npc.engage(style="stay")
        return Wait(Wake.IN_REACH)

    def resume(self, npc: Npc, woke: int) -> Outcome:
        npc.strike()
        return Wait(Wake.IN_REACH)
