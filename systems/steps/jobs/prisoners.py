"""The steps of prisoners, and of the guards that bully them."""

from pydantic import Field

from garrison.systems.steps import (
    Done,
    Is,
    Metres,
    Node,
    Npc,
    Outcome,
    Refusal,
    Seconds,
    Span,
    Step,
    StepTuning,
    Wake,
    same_floor,
    step,
)

# Metres that a prisoner may be from a confinement node with no `radius` of its own.
CONFINEMENT_RADIUS = 1.5


class CowerTuning(StepTuning):
    plead_every: Span = Field((3.0, 6.0), description="Seconds between two pleas.")


@step("cower", needs=Is.COWERING)
class Cower(Step[CowerTuning]):
    """Crouches until the danger passes."""

    def start(self, npc: Npc) -> Outcome:
        npc.say("plead")
        return npc.act("cower", npc.random(*self.tuning.plead_every))

    def resume(self, npc: Npc, woke: int) -> Outcome:
        return self.start(npc)


def _confinement_node(npc: Npc) -> Node:
    return npc.nodes.get(npc.duties.spawn_options.confinement or "")


@step("return_to_confinement_node", needs=Is.CONFINED)
class ReturnToConfinement(Step[StepTuning]):
    """Takes a prisoner back to its confinement node."""

    def refuse(self, npc: Npc) -> Refusal | None:
        node = _confinement_node(npc)
        radius = CONFINEMENT_RADIUS if node.radius is None else node.radius
        room = radius - npc.distance_to(node.at)
        if room < 0 or not same_floor(npc.position, node.at):
            return None if npc.can_reach(node.at) else Refusal("has no way back")
        return Refusal("is where it is kept", Wake.DISPLACED, max(room / npc.type.speed.run, 0.2))

    def start(self, npc: Npc) -> Outcome:
        node = _confinement_node(npc)
        npc.duties.set_post(node.at, node.heading)
        return npc.go_to(node)

    def resume(self, npc: Npc, woke: int) -> Outcome:
        there = self.refuse(npc) is not None
        return Done("is back") if there else Done("found the way blocked", False)


class MenaceTuning(StepTuning):
    reach: Metres = Field(
        4.0, description="Metres from a menace node within which a prisoner must be."
    )
    seconds: Seconds = Field(
        5.0, description="Seconds that the bullying lasts, at a node with no `seconds` of its own."
    )
    cowed_after: Seconds = Field(
        2.0, description="Seconds that the prisoner goes on cowering afterwards."
    )


@step("menace_task", needs=Is.MENACES)
class Menace(Step[MenaceTuning]):
    """Goes to a menace node, and bullies the prisoner beside it. The prisoner cowers."""

    def _prisoner(self, npc: Npc, node: Node) -> Npc | None:
        near = npc.actors_near(self.tuning.reach, node.at)
        prisoners = (other for other in near if other.has(Is.CONFINED))
        return next((one for one in prisoners if same_floor(one.position, node.at)), None)

    def _nodes(self, npc: Npc) -> list[Node]:
        free = npc.nodes.free("menace", npc.duties.spawn_options.menace)
        return [node for node in free if self._prisoner(npc, node)]

    def refuse(self, npc: Npc) -> Refusal | None:
        return None if self._nodes(npc) else Refusal("no free menace node has a prisoner by it")

    def start(self, npc: Npc) -> Outcome:
        node = min(self._nodes(npc), key=lambda node: npc.estimate_walk(node.at), default=None)
        if node is None or not npc.nodes.hold(node):
            return Done("has nobody to menace", False)
        return npc.go_to(node)

    def resume(self, npc: Npc, woke: int) -> Outcome:
        if woke & Wake.TIME:
            return Done("has had its fun")
        node = npc.nodes.held
        prisoner = self._prisoner(npc, node) if node and woke & Wake.ARRIVED else None
        if node is None or prisoner is None:
            return Done("did not get to a prisoner", False)
        seconds = self.tuning.seconds if node.seconds is None else node.seconds
        npc.say("menace")
        npc.look_at(prisoner.position)
        prisoner.mood.cower_for(seconds + self.tuning.cowed_after)
        return npc.act(node.action or "menace", seconds)
