"""The steps that play an action at a node."""

from dataclasses import dataclass

from pydantic import Field

from garrison.systems.steps import (
    MOVE_ENDS,
    Done,
    Is,
    Name,
    Npc,
    Outcome,
    Push,
    Refusal,
    Span,
    Step,
    StepTuning,
    Wait,
    Wake,
    step,
)

# With any of these, the NPC has something more pressing to do than use a node.
IN_DANGER = (
    Is.HAS_TARGET
    | Is.ROUSED
    | Is.ALERTED
    | Is.HUNTING
    | Is.AFRAID
    | Is.COWERING
    | Is.RAISING_ALARM
    | Is.FOUND_BODY
)
WAKES = Wake.ORDERS | Wake.CONDITIONS


def _must_leave(npc: Npc) -> bool:
    order = npc.orders.use_node
    return bool(
        order
        and order.interruptible
        and npc.has(IN_DANGER)
        and not npc.has(Is.PRESENTING)
        and not npc.type.player
    )


class NodeTuning(StepTuning):
    seconds: Span = Field(
        (6.0, 12.0),
        description="Seconds that the action lasts, at a node with no `seconds` of its own.",
    )
    action: Name = Field(
        "work", description="The action that the NPC plays, at a node with no `action` of its own."
    )


@dataclass(slots=True)
class NodeState:
    node: str = ""
    seconds: float | None = None
    # True if a `use_node` command chose the node, and not a parent.
    ordered: bool = False
    # None until the action has begun.
    ends_at: float | None = None


def _wakes(state: NodeState) -> int:
    return WAKES if state.ordered else Wake.ORDERS


@step("node_animate", needs=Is.HAS_NODE)
class NodeAnimate(Step[NodeTuning, NodeState]):
    """Goes to the node of a `use_node` command, and plays the node's action. The NPC leaves it
    while it is in danger, unless the command forbids that. A parent may give the name of a `node`
    that it holds instead, and `seconds`."""

    def refuse(self, npc: Npc[NodeState]) -> Refusal | None:
        return Refusal("is in danger") if _must_leave(npc) else None

    def start(self, npc: Npc[NodeState]) -> Outcome:
        state = npc.state
        if not state.node:
            if (order := npc.orders.use_node) is None:
                return Done("has no node to use", False)
            state.node, state.seconds, state.ordered = order.node, order.seconds, True
            if not npc.nodes.hold(state.node):
                return self._end(npc, "the node is taken", False)
        npc.go_to(state.node)
        return Wait(MOVE_ENDS | _wakes(state))

    def resume(self, npc: Npc[NodeState], woke: int) -> Outcome:
        state = npc.state
        order = npc.orders.use_node if state.ordered else None
        if order and (order.node, order.seconds) != (state.node, state.seconds):
            return Done("has a new order")
        if order and _must_leave(npc):
            if state.ends_at is not None:
                npc.orders.shorten_use_node(state.ends_at - npc.now)
                npc.act("idle", 0, hold=False)
            return Done("is in danger")
        if woke & Wake.TIME:
            return self._end(npc, "played to its end", True)
        if woke & Wake.STUCK:
            return self._end(npc, "found no way there", False)
        if not woke & Wake.ARRIVED:
            left = None if state.ends_at is None else state.ends_at - npc.now
            return Wait(MOVE_ENDS | _wakes(state), left)
        node = npc.nodes.get(state.node)
        seconds = state.seconds or node.seconds or npc.random(*self.tuning.seconds)
        state.ends_at = npc.now + seconds
        if node.heading is not None:
            npc.face(node.heading)
        if node.stance:
            npc.take_stance(node.stance)
        npc.act(node.action or self.tuning.action, seconds)
        return Wait(_wakes(state), seconds)

    def stop(self, npc: Npc[NodeState], reason: str) -> None:
        if npc.state.ends_at is not None and npc.nodes.get(npc.state.node).stance:
            npc.take_stance(None)

    def _end(self, npc: Npc[NodeState], reason: str, succeeded: bool) -> Done:
        if npc.state.ordered:
            npc.orders.end_use_node()
        return Done(reason, succeeded)


class WorkTuning(StepTuning):
    pause: Span = Field(
        (2.0, 4.0), description="Seconds before the NPC looks again, when no work node is free."
    )


@step("use_work_node", needs=Is.HAS_WORK)
class UseWorkNode(Step[WorkTuning]):
    """Works for a while at a free work node in the NPC's area, and then picks another."""

    def start(self, npc: Npc) -> Outcome:
        nodes = npc.nodes
        last = nodes.held
        nodes.release()
        free = nodes.free("work", npc.duties.spawn_options.work)
        choice = [node for node in free if node is not last] or free
        if not choice:
            return Wait(0, npc.random(*self.tuning.pause))
        node = choice[int(npc.random(0, len(choice)))]
        nodes.hold(node)
        return Push("node_animate", {"node": node.name})

    def resume(self, npc: Npc, woke: int) -> Outcome:
        return self.start(npc)

    def child_ended(self, npc: Npc, done: Done) -> Outcome:
        return self.start(npc) if done.succeeded else Wait(0, npc.random(*self.tuning.pause))
