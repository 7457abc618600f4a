"""The steps of one who shoots from a node."""

from pydantic import Field

from ....components.map import Node
from ....config.schema.values import Metres, Seconds, Span
from ....native import NEVER, Wake, separation
from ...core import HIT_REACTION, Is
from ...map import is_free
from ...npc import Npc
from ...planner import Done, Outcome, Push, Refusal, Step, StepTuning, Wait, step
from .attack import strike
from .tactics import TACTICS, behaviour_of, hurt_by_target, melee_overrides

NO_VANTAGE = Refusal("no attack node would serve", seconds=0.25)
NONE_ON_THE_MAP = Refusal("the map has no attack nodes", until=Wake.ORDERS)
NOTHING_TO_SHOOT = Refusal("has nothing in hand to shoot with", until=Wake.TACTICS, seconds=0.25)
# Seconds between two looks at whether the node still serves.
CHECK = 0.5
# Seconds for which it fights back at one who has hurt it from outside the arc of its post.
FIGHTS_BACK = 6.0


def _can_shoot(npc: Npc) -> bool:
    return npc.in_hand.kind == "ranged" and npc.loaded and not melee_overrides(npc)


def _would_hold_and_shoot(npc: Npc) -> bool:
    return _can_shoot(npc) and TACTICS[behaviour_of(npc)] == "shoot"


def _shoot(npc: Npc) -> Push | None:
    """Answers with the step that draws its weapon, if that comes first."""
    if npc.in_hand.draw and not npc.game.tables.drawn[npc.slot]:
        return Push("combat_weapon_change", {"sidearm": False})
    strike(npc, behaviour_of(npc))
    return None


class Tuning(StepTuning):
    range: Metres = Field(12.0, description="How far it goes to one.")
    patience: Seconds = Field(3.0, description="How long it stays at one that no longer serves.")
    shun: Span = Field(
        (40.0, 80.0), description="Seconds for which it avoids one where it was hurt."
    )


@step("use_attack_node", needs=Is.HAS_TARGET, forbids=Is.TARGET_LOST | HIT_REACTION)
class UseAttackNode(Step[Tuning]):
    """Shoots from a vantage, and for a while shuns one where it was hurt."""

    def _serves(self, npc: Npc, node: Node) -> bool:
        weapon, at = npc.in_hand, npc.target_at
        return weapon.least_range <= separation(node.at, at) <= weapon.reach and npc.line_of_sight(
            node.at, at
        )

    def _best(self, npc: Npc) -> Node | None:
        nodes = [
            node
            for node in npc.free_nodes("attack")
            if npc.distance_to(node.at) <= self.tuning.range
            and not npc.is_waiting_on(f"node {node.name}")
            and self._serves(npc, node)
        ]
        return min(nodes, key=lambda node: npc.distance_to(node.at), default=None)

    def refuse(self, npc: Npc) -> Refusal | None:
        if "attack" not in npc.game.places.tagged:
            return NONE_ON_THE_MAP
        if not _would_hold_and_shoot(npc):
            return NOTHING_TO_SHOOT
        return None if self._best(npc) else NO_VANTAGE

    def start(self, npc: Npc) -> Outcome:
        node = self._best(npc)
        if node is None or not npc.hold_node(node):
            return Done("no attack node would serve", False)
        return npc.go_to(node.at, "run", within=0.2)

    def resume(self, npc: Npc, woke: int) -> Outcome:
        state, node = npc.state, npc.game.places.nodes[npc.frame.node or ""]
        if woke & Wake.STUCK or not _would_hold_and_shoot(npc):
            return Done("cannot use it", False)
        if woke & Wake.ARRIVED:
            state["arrived"], state["served_at"] = npc.game.tick, npc.now
            npc.engage(style="stay")
        if woke & Wake.HURT:
            return Done("was hurt there")
        if woke & Wake.IN_REACH and (draws := _shoot(npc)):
            return draws
        if npc.sees_target and self._serves(npc, node) and not woke & Wake.NO_LINE:
            state["served_at"] = npc.now
        elif npc.now - state["served_at"] > self.tuning.patience:
            npc.set_timer(f"node {node.name}", self.tuning.patience * 2)
            return Done("it no longer serves")
        return Wait(Wake.IN_REACH | Wake.NO_LINE | Wake.HURT, CHECK)

    def child_ended(self, npc: Npc, done: Done) -> Outcome:
        npc.engage(style="stay")
        return self.resume(npc, 0)

    def stop(self, npc: Npc, reason: str) -> None:
        if npc.frame.node and npc.game.tables.hurt_at[npc.slot] >= npc.state.get("arrived", NEVER):
            npc.set_timer(f"node {npc.frame.node}", npc.random(*self.tuning.shun))


def _post(npc: Npc) -> Node:
    return npc.game.places.nodes[npc.origin.archer_post or "" if npc.origin else ""]


def _keeps_post(npc: Npc) -> bool:
    """It leaves for a behaviour that it cannot carry out there, but never to charge."""
    at_post = ("none", "stare", "shoot", "charge")
    return _can_shoot(npc) and (not npc.has(Is.HAS_TARGET) or TACTICS[behaviour_of(npc)] in at_post)


def _covers_target(npc: Npc, post: Node) -> bool:
    if post.heading is None:
        return True
    return (
        abs((npc.bearing_to(npc.target_at) - post.heading + 180) % 360 - 180) <= post.spec.arc / 2
    )


def _is_outflanked(npc: Npc) -> bool:
    return hurt_by_target(npc, FIGHTS_BACK) and not _covers_target(npc, _post(npc))


@step("use_fixed_archer_node", needs=Is.HAS_ARCHER_POST, forbids=Is.SHAKEN | HIT_REACTION)
class UseFixedArcherNode(Step[StepTuning]):
    """Holds an archer's post, and shoots within its arc."""

    def refuse(self, npc: Npc) -> Refusal | None:
        if not _keeps_post(npc):
            return NOTHING_TO_SHOOT
        if _is_outflanked(npc):
            return Refusal("is attacked from outside its arc", seconds=0.25)
        if not npc.can_reach(_post(npc).at):
            return Refusal("cannot reach its post")
        return None if is_free(npc.game, _post(npc)) else Refusal("its post is taken")

    def start(self, npc: Npc) -> Outcome:
        npc.hold_node(_post(npc))
        return npc.go_to(_post(npc).at)

    def resume(self, npc: Npc, woke: int) -> Outcome:
        post = _post(npc)
        if woke & (Wake.STUCK | Wake.DISPLACED) or not _keeps_post(npc) or _is_outflanked(npc):
            return Done("cannot hold its post", False)
        tactic = TACTICS[behaviour_of(npc)] if npc.has(Is.HAS_TARGET) else "none"
        if tactic != "none" and npc.sees_target and _covers_target(npc, post):
            npc.look_ahead()
            if tactic == "stare":
                npc.stand()
            else:
                npc.engage(style="stay")
                if woke & Wake.IN_REACH and (draws := _shoot(npc)):
                    return draws
        else:
            npc.stand()
            npc.face(npc.heading if post.heading is None else post.heading)
        return Wait(
            Wake.IN_REACH | Wake.TARGET | Wake.DISPLACED, CHECK if npc.has(Is.HAS_TARGET) else None
        )

    def child_ended(self, npc: Npc, done: Done) -> Outcome:
        return self.resume(npc, 0)
