"""The steps of prisoners, and of those who bully them."""

from pydantic import Field

from ....components.map import Node
from ....config.schema.values import Metres, Seconds, Span
from ....native import Wake
from ...core import Actor, Is
from ...npc import Npc
from ...planner import Done, Outcome, Refusal, Step, StepTuning, step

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


def _kept_at(npc: Npc) -> Node:
    return npc.game.places.nodes[npc.origin.confinement or "" if npc.origin else ""]


@step("return_to_confinement_node", needs=Is.CONFINED)
class ReturnToConfinement(Step[StepTuning]):
    """Goes back to where it is kept."""

    def refuse(self, npc: Npc) -> Refusal | None:
        node = _kept_at(npc)
        room = (
            CONFINEMENT_RADIUS if node.spec.radius is None else node.spec.radius
        ) - npc.distance_to(node.at)
        if room < 0:
            return None if npc.can_reach(node.at) else Refusal("has no way back")
        return Refusal("is where it is kept", Wake.DISPLACED, max(room / npc.type.speed.run, 0.2))

    def start(self, npc: Npc) -> Outcome:
        node = _kept_at(npc)
        npc.job.post, npc.job.spot = node.at, None
        npc.job.heading = npc.job.heading if node.heading is None else node.heading
        return npc.go_to(node.at)

    def resume(self, npc: Npc, woke: int) -> Outcome:
        there = self.refuse(npc) is not None
        return Done("is back") if there else Done("found the way blocked", False)


class MenaceTuning(StepTuning):
    reach: Metres = Field(4.0, description="How near a menace node a prisoner must be.")
    seconds: Seconds = Field(5.0, description="At a node that does not say.")
    cowed_after: Seconds = Field(2.0, description="How long the prisoner goes on cowering.")


@step("menace_task", needs=Is.MENACES)
class Menace(Step[MenaceTuning]):
    """Goes to a menace node and bullies the prisoner by it, who cowers."""

    def _victim(self, npc: Npc, node: Node) -> Actor | None:
        game = npc.game
        near = map(game.actors.at, game.core.actors.near(*node.at, self.tuning.reach))
        return next((other for other in near if other is not npc and other.has(Is.CONFINED)), None)

    def _nodes(self, npc: Npc) -> list[Node]:
        area = npc.area(npc.origin.menace or "" if npc.origin else "")
        return [node for node in npc.free_nodes("menace", area) if self._victim(npc, node)]

    def refuse(self, npc: Npc) -> Refusal | None:
        return None if self._nodes(npc) else Refusal("no free menace node has a prisoner by it")

    def start(self, npc: Npc) -> Outcome:
        node = min(self._nodes(npc), key=lambda node: npc.distance_to(node.at), default=None)
        if node is None or not npc.hold_node(node):
            return Done("has nobody to menace", False)
        return npc.go_to(node.at)

    def resume(self, npc: Npc, woke: int) -> Outcome:
        if woke & Wake.TIME:
            return Done("has had its fun")
        game = npc.game
        node = game.places.nodes[npc.frame.node or ""]
        victim = self._victim(npc, node) if woke & Wake.ARRIVED else None
        if victim is None:
            return Done("did not get to a prisoner", False)
        seconds = self.tuning.seconds if node.spec.seconds is None else node.spec.seconds
        npc.say("menace")
        npc.look_at(victim.position)
        victim.alertness.menaced_until = game.tick + game.ticks(seconds + self.tuning.cowed_after)
        npc._systems.targeting.review(victim)
        return npc.act(node.spec.action or "menace", seconds)
