"""The steps of a figure in a battle group."""

from pydantic import Field

from ....config.schema.values import Metres, Seconds
from ....native import Wake
from ...core import HIT_REACTION, Is
from ...npc import JOURNEY_ENDS, Npc
from ...planner import Done, Outcome, Refusal, Step, StepTuning, Wait, step

FIGHTING = Wait(Wake.STRIKE | Wake.TARGET)
SHOOTING = Wait(Wake.STRIKE | Wake.TARGET | Wake.HURT)
NO_NODE = Refusal("has no battle node", until=Wake.ORDERS)


@step("keep_formation", needs=Is.IN_GROUP)
class KeepFormation(Step[StepTuning]):
    """Keeps its place in its battle group, wherever that goes."""

    def start(self, npc: Npc) -> Outcome:
        game, tables = npc.game, npc.game.tables
        if tables.weapon[npc.slot] and tables.in_hand[npc.slot] != tables.weapon[npc.slot]:
            game.core.combat.wield(npc.handle, False)
        game.core.movement.keep_formation(npc.handle)
        return Wait()


class FightTuning(StepTuning):
    hand_to_hand: Metres = Field(2.2, description="Within which a shooter takes to its sidearm.")


@step(
    "fight_in_ranks",
    needs=Is.IN_GROUP | Is.HAS_TARGET,
    forbids=Is.TARGET_LOST | Is.WAITING | HIT_REACTION,
)
class FightInRanks(Step[FightTuning]):
    """Strikes or shoots at whomever its group's order lets it, and never leaves to manoeuvre."""

    def start(self, npc: Npc) -> Outcome:
        weapon, tables, slot = npc.weapon, npc.game.tables, npc.slot
        if weapon is None or weapon.kind == "melee":
            npc.engage("run")
            return FIGHTING
        sidearm = npc.distance_to(npc.target_at) < self.tuning.hand_to_hand or not npc.loaded
        if sidearm == (tables.in_hand[slot] == tables.weapon[slot]):
            npc.game.core.combat.wield(npc.handle, sidearm)
        npc.engage("run", "hold" if sidearm else "stay")
        return SHOOTING

    def resume(self, npc: Npc, woke: int) -> Outcome:
        if woke != Wake.STRIKE:
            return self.start(npc)
        npc.strike()
        return FIGHTING if npc.in_hand.kind == "melee" else SHOOTING


class CaptureTuning(StepTuning):
    seconds: Seconds = Field(4.0, description="To capture a node that does not say.")
    slack: Metres = Field(1.5, description="Any farther from its node, it has been drawn away.")


@step("capture_battle_node", needs=Is.IN_GROUP | Is.BEARER)
class CaptureBattleNode(Step[CaptureTuning]):
    """Takes the battle node that its group is standing by, and holds it."""

    def refuse(self, npc: Npc) -> Refusal | None:
        nodes = npc._systems.battle_nodes
        if (node := nodes.node_of(npc)) is None:
            return NO_NODE
        if any(
            near.holder not in (0, npc.handle) for near in npc.game.places.clusters[node.cluster]
        ):
            return Refusal("another holds its node")
        if nodes.is_ours(node, npc) and npc.distance_to(node.at) > self.tuning.slack:
            return Refusal("has been drawn away from its node")
        return None

    def start(self, npc: Npc) -> Outcome:
        node = npc._systems.battle_nodes.node_of(npc)
        if node is None or not npc.hold_node(node):
            return Done("its node is taken", False)
        return npc.go_to(node.at, "run", self.tuning.slack / 3)

    def resume(self, npc: Npc, woke: int) -> Outcome:
        nodes = npc._systems.battle_nodes
        node = nodes.node_of(npc)
        if (
            node is None
            or node.name != npc.frame.node
            or npc.distance_to(node.at) > self.tuning.slack
        ):
            return Done("is not on its node", not woke & JOURNEY_ENDS)
        if woke & Wake.TIME and not nodes.is_ours(node, npc):
            nodes.capture(node, npc)
        if nodes.is_ours(node, npc):
            return Wait(Wake.DISPLACED | Wake.ORDERS, 1.0)
        return npc.act(node.spec.action or "capture", node.spec.seconds or self.tuning.seconds)


@step("return_to_battle_node", needs=Is.IN_GROUP | Is.BEARER)
class ReturnToBattleNode(Step[StepTuning]):
    """Goes back to a battle node of its side, when a fight has drawn it away."""

    def refuse(self, npc: Npc) -> Refusal | None:
        nodes = npc._systems.battle_nodes
        if (node := nodes.node_of(npc)) is None:
            return NO_NODE
        return None if nodes.is_ours(node, npc) else Refusal("its side does not own its node")

    def start(self, npc: Npc) -> Outcome:
        node = npc._systems.battle_nodes.node_of(npc)
        return npc.go_to(node.at, "run") if node else Done("has no battle node", False)

    def resume(self, npc: Npc, woke: int) -> Outcome:
        return (
            Done("is back at its node") if woke & Wake.ARRIVED else Done("found no way back", False)
        )
