"""The steps of those who belong to a band."""

from pydantic import Field

from ....components.jobs import MusterTask
from ....config.schema.values import Metres, Seconds
from ....native import Point, Wake, separation
from ...bands import place_of
from ...core import Actor, Is
from ...npc import JOURNEY_ENDS, Npc
from ...planner import Done, Outcome, Push, Refusal, Step, StepTuning, Wait, step
from ...services.band_upkeep import ask_leader_to_wait

FOLLOWING = Wait(Wake.STUCK | Wake.ORDERS | Wake.DISPLACED)
# Seconds between two looks at where the others are.
CHECK = 0.5


def _lag(follower: Actor, share: float = 1.0) -> float:
    """Above 0 for one who is more than this share of the slack farther off than its place."""
    game = follower.game
    leader = game.actors.get(follower.band.leader)
    if leader is None or not follower.alive:
        return 0.0
    slack = game.scenario.formations[follower.band.formation or ""].slack * share
    return (
        separation(follower.position, leader.position)
        - separation(place_of(follower), (0, 0))
        - slack
    )


class Tuning(StepTuning):
    blocked_pause: Seconds = Field(1.0, description="Before it tries again to reach its place.")


@step("follow_leader", needs=Is.IN_BAND)
class FollowLeader(Step[Tuning]):
    """Keeps its place in the band's formation."""

    def start(self, npc: Npc) -> Outcome:
        if _lag(npc) > 0:
            return Push("return_to_band_leader")
        return self._follow(npc)

    def _follow(self, npc: Npc) -> Outcome:
        formation = npc.game.scenario.formations[npc.band.formation or ""]
        if npc.follow(npc.band.leader, *place_of(npc), formation.delay, formation.slack):
            return FOLLOWING
        return Wait(Wake.ORDERS, self.tuning.blocked_pause)

    def resume(self, npc: Npc, woke: int) -> Outcome:
        if woke == Wake.STUCK:
            return Wait(Wake.ORDERS, self.tuning.blocked_pause)
        return self.start(npc)

    def child_ended(self, npc: Npc, done: Done) -> Outcome:
        return self._follow(npc) if done.succeeded else Wait(Wake.ORDERS, self.tuning.blocked_pause)


@step("return_to_band_leader", needs=Is.IN_BAND)
class ReturnToBandLeader(Step[StepTuning]):
    """Runs to rejoin its band, after a fight or a separation."""

    def refuse(self, npc: Npc) -> Refusal | None:
        return None if _lag(npc) > 0 else Refusal("is with its band")

    def start(self, npc: Npc) -> Outcome:
        leader = npc.game.actors.get(npc.band.leader)
        if leader is None or not npc.can_reach(leader.position):
            return Done("has no way to its leader", False)
        npc.go_to_actor(leader.handle, "run", gap=1.0)
        return self.resume(npc, 0)

    def resume(self, npc: Npc, woke: int) -> Outcome:
        if woke & Wake.STUCK:
            return Done("found the way blocked", False)
        if woke & (Wake.ARRIVED | Wake.ORDERS) or _lag(npc, 0.4) <= 0:
            return Done("is back with its band")
        ask_leader_to_wait(npc._systems.targeting, npc)
        return Wait(JOURNEY_ENDS | Wake.ORDERS, CHECK)


class WaitTuning(StepTuning):
    patience: Seconds = Field(
        20.0, description="After which it goes on, and does not wait again for as long."
    )


@step("follow_wait_for_band", needs=Is.AWAITING_BAND)
class WaitForBand(Step[WaitTuning]):
    """A leader stops, and looks back until a straggler has caught up."""

    def start(self, npc: Npc) -> Outcome:
        npc.state["until"] = npc.now + self.tuning.patience
        npc.keep_at_it(self.tuning.patience)
        return self.resume(npc, 0)

    def resume(self, npc: Npc, woke: int) -> Outcome:
        straggler = npc.game.actors.get(npc.disturbance.who)
        behind = (
            straggler is not None
            and straggler.band.leader == npc.handle
            and _lag(straggler, 0.5) > 0
        )
        if straggler and behind and npc.now < npc.state["until"]:
            npc.peer_at(straggler.position)
            return Wait(0, CHECK)
        if behind:
            npc.set_timer("waited", self.tuning.patience)
        npc.dismiss()
        return Done("has waited long enough" if behind else "the band is together")


class MusterTuning(StepTuning):
    gathered: Metres = Field(6.0, description="Within which of the node one counts as there.")
    patience: Seconds = Field(30.0, description="After which they set out without the rest.")
    pause: Seconds = Field(1.5, description="For which they stand together first.")


def _muster_point(npc: Npc) -> Point:
    assert isinstance(npc.job.task, MusterTask)
    return npc.game.places.locate(npc.job.task.at)


@step("assemble_at_node", needs=Is.ASSEMBLING)
class AssembleAtNode(Step[MusterTuning]):
    """Gathers with its band at a node, before they set out."""

    def start(self, npc: Npc) -> Outcome:
        npc.state["until"] = npc.now + self.tuning.patience
        return npc.go_to(_muster_point(npc), within=1.0)

    def resume(self, npc: Npc, woke: int) -> Outcome:
        game, state = npc.game, npc.state
        if npc.band.leader and npc.now < state["until"]:
            return Wait(Wake.ORDERS, state["until"] - npc.now)
        roster = npc._systems.bands.rosters.get(game.tables.band[npc.slot])
        at = _muster_point(npc)
        members = (
            [npc]
            if npc.band.leader or not roster
            else list(filter(None, map(game.actors.get, roster.members)))
        )
        room = self.tuning.gathered + len(members) ** 0.5
        if (
            all(separation(member.position, at) <= room for member in members)
            and "gathered" not in state
        ):
            state["gathered"], state["until"] = True, npc.now + self.tuning.pause
        if npc.now < state["until"]:
            return Wait(0, CHECK)
        for member in members:
            if member.has(Is.ASSEMBLING):
                member.job.task = None
                member.set_condition(Is.ASSEMBLING, False)
        return Done("sets out")
