"""The steps of an NPC that keeps to one place: at a node, or turning on the spot."""

from dataclasses import dataclass

from pydantic import Field

from garrison.systems.steps import (
    Angle,
    Done,
    Is,
    Metres,
    Npc,
    Outcome,
    Refusal,
    Seconds,
    Step,
    StepTuning,
    Wait,
    Wake,
    step,
)


class StationTuning(StepTuning):
    seconds: Seconds = Field(
        60.0,
        gt=0,
        description="Seconds after which the action starts again, at a node with no `seconds` of"
        " its own.",
    )
    slack: Metres = Field(
        0.7, description="Metres from the node beyond which the NPC walks back to it."
    )


@step("stay_at_node", needs=Is.HAS_STATION)
class StayAtNode(Step[StationTuning]):
    """Stays at the node that the NPC's `post` or its shift names, and plays the node's action in
    the node's stance."""

    def refuse(self, npc: Npc) -> Refusal | None:
        node = npc.duties.station
        if node is None or not (node.action or node.stance):
            return Refusal("has nothing to do at its node", until=Wake.ORDERS)
        if not npc.can_reach(node.at):
            return Refusal("has no way to its node")
        if not npc.nodes.is_free(node):
            return Refusal("its node is taken")
        return None

    def start(self, npc: Npc) -> Outcome:
        node = npc.duties.station
        if node is None or not npc.nodes.hold(node):
            return Done("its node is taken", False)
        npc.take_stance(None)
        npc.look_ahead()
        return npc.go_to(node)

    def resume(self, npc: Npc, woke: int) -> Outcome:
        node = npc.duties.station
        if node is None or woke & Wake.STUCK:
            return Done("found no way there", False)
        if not woke & Wake.ARRIVED and npc.distance_to(node.at) > self.tuning.slack:
            return self.start(npc)
        seconds = node.seconds or self.tuning.seconds
        npc.stand()
        npc.face(npc.duties.post_heading)
        npc.take_stance(node.stance)
        if node.action:
            npc.act(node.action, seconds)
        return Wait(Wake.DISPLACED, seconds)


class SweepTuning(StepTuning):
    arc: Angle = Field(
        90.0,
        description="The full angle that the NPC sweeps, about the heading of its post, in"
        " degrees. With 360, it keeps going round.",
    )
    pause: Seconds = Field(1.0, description="Seconds that the NPC waits at each end of the arc.")


@dataclass(slots=True)
class SweepState:
    # The end of the arc that it is turning toward: 1 or -1.
    way: int = 1


# Degrees. A longer turn is made in parts, so that it cannot go the other way round.
LONGEST_TURN = 120.0


@step("sweep")
class Sweep(Step[SweepTuning, SweepState]):
    """Turns from side to side at the body's `turn_rate`, as a camera does."""

    def start(self, npc: Npc[SweepState]) -> Outcome:
        state, half, rate = npc.state, self.tuning.arc / 2, npc.type.body.turn_rate
        off = (npc.heading - npc.duties.post_heading + 180) % 360 - 180
        left = half * state.way - off if half < 180 else 360.0
        turn = max(-LONGEST_TURN, min(left, LONGEST_TURN))
        npc.face(npc.heading + turn)
        if turn != left:
            return Wait(0, abs(turn) / rate)
        state.way = -state.way
        return Wait(0, abs(turn) / rate + self.tuning.pause + npc.time_step)

    def resume(self, npc: Npc[SweepState], woke: int) -> Outcome:
        return self.start(npc)
