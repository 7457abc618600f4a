"""The steps of a member of a battle group."""

from pydantic import Field

from garrison.systems.steps import (
    HIT_REACTION,
    MOVE_ENDS,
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
    is_within,
    step,
)

IN_FORMATION = Wait()
FIGHTING = Wait(Wake.STRIKE | Wake.TARGET)
SHOOTING = Wait(Wake.STRIKE | Wake.TARGET | Wake.HURT)
NO_NODE = Refusal("has no battle node", until=Wake.ORDERS)


@step("keep_formation", needs=Is.IN_GROUP)
class KeepFormation(Step[StepTuning]):
    """Keeps the NPC's place in its battle group, wherever the group goes."""

    def start(self, npc: Npc) -> Outcome:
        if not npc.holds_weapon and npc.weapon:
            npc.wield()
        npc.keep_formation()
        return IN_FORMATION


class FightTuning(StepTuning):
    hand_to_hand: Metres = Field(
        2.2, description="Metres within which a target makes a shooter change to its sidearm."
    )


@step(
    "fight_in_ranks",
    needs=Is.IN_GROUP | Is.HAS_TARGET,
    forbids=Is.TARGET_LOST | Is.WAITING | HIT_REACTION,
)
class FightInRanks(Step[FightTuning]):
    """Strikes or shoots at the target that the group's order allows. The NPC never leaves the
    group to find a better position."""

    def start(self, npc: Npc) -> Outcome:
        weapon = npc.weapon
        if weapon is None or weapon.kind == "melee":
            npc.engage("run")
            return FIGHTING
        sidearm = npc.distance_to(npc.target_at) < self.tuning.hand_to_hand or not npc.loaded
        if sidearm == npc.holds_weapon:
            npc.wield(sidearm)
        npc.engage("run", "hold" if sidearm else "stay")
        return SHOOTING

    def resume(self, npc: Npc, woke: int) -> Outcome:
        if woke != Wake.STRIKE:
            return self.start(npc)
        npc.strike()
        return FIGHTING if npc.in_hand.kind == "melee" else SHOOTING


class CaptureTuning(StepTuning):
    seconds: Seconds = Field(
        4.0, description="Seconds that a capture takes, at a node with no `seconds` of its own."
    )
    slack: Metres = Field(
        1.5, description="Metres from its node beyond which the NPC no longer holds the node."
    )


@step("capture_battle_node", needs=Is.IN_GROUP | Is.BEARER)
class CaptureBattleNode(Step[CaptureTuning]):
    """Captures the battle node that the NPC's group is standing by, and holds it."""

    def refuse(self, npc: Npc) -> Refusal | None:
        nodes = npc.nodes
        if (node := nodes.battle_node) is None:
            return NO_NODE
        if any(holder != npc.id for holder in nodes.holders(node)):
            return Refusal("another holds its node")
        if nodes.is_captured(node) and not is_within(npc.position, node.at, self.tuning.slack):
            return Refusal("has been drawn away from its node")
        return None

    def start(self, npc: Npc) -> Outcome:
        node = npc.nodes.battle_node
        if node is None or not npc.nodes.hold(node):
            return Done("its node is taken", False)
        return npc.go_to(node, "run", self.tuning.slack / 3)

    def resume(self, npc: Npc, woke: int) -> Outcome:
        nodes = npc.nodes
        node = nodes.battle_node
        if (
            node is None
            or node is not nodes.held
            or not is_within(npc.position, node.at, self.tuning.slack)
        ):
            return Done("is not on its node", not woke & MOVE_ENDS)
        if woke & Wake.TIME and not nodes.is_captured(node):
            nodes.capture(node)
        if nodes.is_captured(node):
            return Wait(Wake.DISPLACED | Wake.ORDERS, 1.0)
        return npc.act(node.action or "capture", node.seconds or self.tuning.seconds)


@step("return_to_battle_node", needs=Is.IN_GROUP | Is.BEARER)
class ReturnToBattleNode(Step[StepTuning]):
    """Goes back to a captured battle node, after a fight has drawn the NPC away."""

    def refuse(self, npc: Npc) -> Refusal | None:
        if (node := npc.nodes.battle_node) is None:
            return NO_NODE
        return None if npc.nodes.is_captured(node) else Refusal("its side does not own its node")

    def start(self, npc: Npc) -> Outcome:
        node = npc.nodes.battle_node
        return npc.go_to(node, "run") if node else Done("has no battle node", False)

    def resume(self, npc: Npc, woke: int) -> Outcome:
        if woke & Wake.ARRIVED:
            return Done("is back at its node")
        return Done("found no way back", False)
