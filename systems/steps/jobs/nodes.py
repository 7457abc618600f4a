"""The steps that are played at a node."""

from pydantic import Field

from ....components.jobs import UseNodeTask
from ....config.schema.values import Name, Span
from ....native import Wake
from ...core import Is
from ...npc import JOURNEY_ENDS, Npc
from ...planner import Done, Outcome, Push, Step, StepTuning, Wait, step


class NodeTuning(StepTuning):
    seconds: Span = Field((6.0, 12.0), description="At a node that does not say.")
    action: Name = Field("work", description="The same.")


@step("node_animate", needs=Is.HAS_NODE)
class NodeAnimate(Step[NodeTuning]):
    """Plays a node's action in its place and facing.

    As a child, its state gives the `node`, which its parent holds.
    """

    def start(self, npc: Npc) -> Outcome:
        state = npc.state
        if "node" not in state or "ordered" in state:
            state.clear()
            task = npc.job.task
            assert isinstance(task, UseNodeTask)
            state.update(node=task.node, seconds=task.seconds, ordered=True)
            if not npc.hold_node(npc.game.places.nodes[state["node"]]):
                return self._end(npc, "the node is taken", False)
        npc.go_to(npc.game.places.nodes[state["node"]].at)
        return Wait(JOURNEY_ENDS | Wake.ORDERS)

    def resume(self, npc: Npc, woke: int) -> Outcome:
        state = npc.state
        node, task = npc.game.places.nodes[state["node"]], npc.job.task
        if (
            "ordered" in state
            and isinstance(task, UseNodeTask)
            and (task.node, task.seconds) != (state["node"], state["seconds"])
        ):
            return Done("has a new order")
        if woke & Wake.TIME:
            return self._end(npc, "played to its end", True)
        if woke & Wake.STUCK:
            return self._end(npc, "found no way there", False)
        if not woke & Wake.ARRIVED:
            return Wait(
                JOURNEY_ENDS | Wake.ORDERS, state["until"] - npc.now if "until" in state else None
            )
        seconds = state.get("seconds") or node.spec.seconds or npc.random(*self.tuning.seconds)
        state["until"] = npc.now + seconds
        if node.heading is not None:
            npc.face(node.heading)
        npc.act(node.spec.action or self.tuning.action, seconds)
        return Wait(Wake.ORDERS, seconds)

    def _end(self, npc: Npc, reason: str, succeeded: bool) -> Done:
        if "ordered" in npc.state:
            npc.job.task = None
            npc.set_condition(Is.HAS_NODE, False)
        return Done(reason, succeeded)


class WorkTuning(StepTuning):
    pause: Span = Field(
        (2.0, 4.0), description="Seconds before it looks again, when no node is free."
    )


@step("use_work_node", needs=Is.HAS_WORK)
class UseWorkNode(Step[WorkTuning]):
    """Takes a free work node in its area and works for a while, and then another."""

    def start(self, npc: Npc) -> Outcome:
        last = npc.frame.node
        npc.leave_node()
        free = npc.free_nodes("work", npc.area(npc.origin.work or "" if npc.origin else ""))
        choice = [node for node in free if node.name != last] or free
        if not choice:
            return Wait(0, npc.random(*self.tuning.pause))
        node = choice[int(npc.random(0, len(choice)))]
        npc.hold_node(node)
        return Push("node_animate", {"node": node.name})

    def resume(self, npc: Npc, woke: int) -> Outcome:
        return self.start(npc)

    def child_ended(self, npc: Npc, done: Done) -> Outcome:
        return self.start(npc) if done.succeeded else Wait(0, npc.random(*self.tuning.pause))
