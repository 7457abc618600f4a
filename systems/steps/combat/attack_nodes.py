"""The steps that shoot from a node."""

from dataclasses import dataclass

from pydantic import Field

from garrison.systems.steps import (
    HIT_REACTION,
    Done,
    Is,
    Metres,
    Node,
    Npc,
    Outcome,
    Push,
    Refusal,
    Seconds,
    Span,
    Step,
    StepTuning,
    Wait,
    Wake,
    distance_between,
    step,
)

NO_VANTAGE = Refusal("no attack node would serve", seconds=0.25)
NONE_ON_THE_MAP = Refusal("the map has no attack nodes", until=Wake.ORDERS)
NOTHING_TO_SHOOT = Refusal("has nothing in hand to shoot with", until=Wake.TACTICS, seconds=0.25)
# Seconds between two checks that the node still gives a shot.
CHECK = 0.5
# Seconds for which an archer fights back at a target that has hurt it from outside its arc.
FIGHTS_BACK = 6.0


def _can_shoot(npc: Npc) -> bool:
    return npc.in_hand.kind == "ranged" and npc.loaded and not npc.combat.prefers_melee


def _would_hold_and_shoot(npc: Npc) -> bool:
    return _can_shoot(npc) and npc.combat.tactic == "shoot"


def _shoot(npc: Npc) -> Push | None:
    """Gives the step that draws the weapon, if that must come first."""
    if npc.in_hand.draw and not npc.combat.is_drawn:
        return Push("combat_weapon_change", {"sidearm": False})
    npc.attack(npc.combat.behaviour)
    return None


class Tuning(StepTuning):
    range: Metres = Field(12.0, description="Metres within which the NPC looks for an attack node.")
    patience: Seconds = Field(
        3.0, description="Seconds that the NPC stays at a node from which it has no shot."
    )
    shun: Span = Field(
        (40.0, 80.0), description="Seconds for which the NPC avoids a node where it was hurt."
    )


@dataclass(slots=True)
class State:
    arrived_at: float | None = None
    had_shot_at: float = 0.0


@step("use_attack_node", needs=Is.HAS_TARGET, forbids=Is.TARGET_LOST | HIT_REACTION)
class UseAttackNode(Step[Tuning, State]):
    """Shoots from the node that the position query `vantage` finds. For a while afterwards, the
    NPC avoids a node where it was hurt."""

    def _has_shot(self, npc: Npc[State], node: Node) -> bool:
        weapon, at = npc.in_hand, npc.target_at
        in_range = weapon.least_range <= distance_between(node.at, at) <= weapon.reach
        return in_range and npc.line_of_sight(node.at, at)

    def _best(self, npc: Npc[State]) -> Node | None:
        near, positions = npc.nodes.near(self.tuning.range, "attack"), npc.positions
        shunned = [node.at for node in near if npc.timer_running(f"node {node.name}")]
        if len(shunned) == len(near):
            return None
        place = positions.find("vantage", distance=self.tuning.range, avoid=shunned)
        return npc.nodes.get(place.node) if place and place.node else None

    def refuse(self, npc: Npc[State]) -> Refusal | None:
        if not npc.nodes.has_any("attack"):
            return NONE_ON_THE_MAP
        if not _would_hold_and_shoot(npc):
            return NOTHING_TO_SHOOT
        return None if self._best(npc) else NO_VANTAGE

    def start(self, npc: Npc[State]) -> Outcome:
        node = self._best(npc)
        if node is None or not npc.nodes.hold(node):
            return Done("no attack node would serve", False)
        return npc.go_to(node, "run", within=0.2)

    def resume(self, npc: Npc[State], woke: int) -> Outcome:
        state, node = npc.state, npc.nodes.held
        if node is None or woke & Wake.STUCK or not _would_hold_and_shoot(npc):
            return Done("cannot use it", False)
        if woke & Wake.ARRIVED:
            state.arrived_at = state.had_shot_at = npc.now
            npc.engage(style="stay")
        if woke & Wake.HURT:
            return Done("was hurt there")
        if woke & Wake.IN_REACH and (draws := _shoot(npc)):
            return draws
        if npc.sees_target and self._has_shot(npc, node) and not woke & Wake.NO_LINE:
            state.had_shot_at = npc.now
        elif npc.now - state.had_shot_at > self.tuning.patience:
            npc.start_timer(f"node {node.name}", self.tuning.patience * 2)
            return Done("it no longer serves")
        return Wait(Wake.IN_REACH | Wake.NO_LINE | Wake.HURT, CHECK)

    def child_ended(self, npc: Npc[State], done: Done) -> Outcome:
        npc.engage(style="stay")
        return self.resume(npc, 0)

    def stop(self, npc: Npc[State], reason: str) -> None:
        node, arrived_at = npc.nodes.held, npc.state.arrived_at
        if node and arrived_at is not None and npc.combat.hurt_at >= arrived_at:
            npc.start_timer(f"node {node.name}", npc.random(*self.tuning.shun))


def _post(npc: Npc) -> Node:
    return npc.nodes.get(npc.duties.spawn_options.archer_post or "")


def _keeps_post(npc: Npc) -> bool:
    """An archer leaves for a tactic that it cannot use at its post, but never to charge."""
    at_post = ("none", "stare", "shoot", "charge")
    return _can_shoot(npc) and (not npc.has(Is.HAS_TARGET) or npc.combat.tactic in at_post)


def _covers_target(npc: Npc, post: Node) -> bool:
    if post.heading is None:
        return True
    return abs((npc.bearing_to(npc.target_at) - post.heading + 180) % 360 - 180) <= post.arc / 2


def _is_outflanked(npc: Npc, post: Node) -> bool:
    return npc.combat.hurt_by_target(FIGHTS_BACK) and not _covers_target(npc, post)


@step("use_fixed_archer_node", needs=Is.HAS_ARCHER_POST, forbids=Is.SHAKEN | HIT_REACTION)
class UseFixedArcherNode(Step[StepTuning]):
    """Holds an archer's post, and shoots at targets within the post's arc."""

    def refuse(self, npc: Npc) -> Refusal | None:
        if not _keeps_post(npc):
            return NOTHING_TO_SHOOT
        post = _post(npc)
        if _is_outflanked(npc, post):
            return Refusal("is attacked from outside its arc", seconds=0.25)
        if not npc.can_reach(post.at):
            return Refusal("cannot reach its post")
        return Refusal("its post is taken") if npc.nodes.holders(post) else None

    def start(self, npc: Npc) -> Outcome:
        post = _post(npc)
        npc.nodes.hold(post)
        return npc.go_to(post)

    def resume(self, npc: Npc, woke: int) -> Outcome:
        post, has_target = _post(npc), npc.has(Is.HAS_TARGET)
        if (
            woke & (Wake.STUCK | Wake.DISPLACED)
            or not _keeps_post(npc)
            or _is_outflanked(npc, post)
        ):
            return Done("cannot hold its post", False)
        tactic = npc.combat.tactic if has_target else "none"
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
        return Wait(Wake.IN_REACH | Wake.TARGET | Wake.DISPLACED, CHECK if has_target else None)

    def child_ended(self, npc: Npc, done: Done) -> Outcome:
        return self.resume(npc, 0)
