"""What interrupts a pack's behaviour: danger, a shot, a bump and fear."""

from ...components.dungeon import Pack
from ...native import distance_between, enumeration, xyz
from ...native.perception import LEARNT
from ..core import Actor, event
from .dungeon import Dungeon, creature_of
from .party import sees
from .squares import directions, distance

REACTION = event(
    "pack_reaction",
    "A dungeon pack has reacted to danger, a shot or a bump.",
    pack=(str, "The name of the pack."),
    reaction=(
        str,
        "The reaction: `danger` (it leaves a harmful square), `search` or `sidestep` (after a"
        " shot from an unseen enemy), or `bumped`.",
    ),
)
DEFINITE = enumeration("AWARENESS")["definite"]
# The chance that a pack searches for an unseen shooter, instead of stepping aside.
SEARCH_CHANCE = 3 / 4
# Two bodies within this many metres count as touching.
TOUCH_DISTANCE = 0.2


def react_to_hits(dungeon: Dungeon, pack: Pack) -> None:
    """Reacts to each member's latest hit, if that is new since the last call."""
    game, tables = dungeon.game, dungeon.game.tables
    for member in pack.members:
        npc = dungeon.actor_of(member)
        if member.hurt_at == tables.hurt_at[npc.slot]:
            continue
        member.hurt_at = tables.hurt_at[npc.slot]
        attacker = game.actors.get(tables.hurt_by[npc.slot])
        if npc.health < creature_of(npc).badly_hurt * npc.type.health:
            check_morale(dungeon, pack, attacker, "is badly hurt")
        if attacker is None:
            if not tables.hurt_by[npc.slot] and pack.leaving is None:
                avoid_danger(dungeon, pack)
        elif game.sides.relation(npc, attacker) == "hostile":
            by_hand = tables.punched_at[npc.slot] == member.hurt_at
            if by_hand or distance(pack.square, dungeon.squares.of(attacker.position)) <= 1:
                bump(dungeon, pack, attacker)
            elif not sees(dungeon, pack, attacker.handle):
                _react_to_shot(dungeon, pack, attacker)


def react_to_contact(dungeon: Dungeon, pack: Pack) -> None:
    """Counts an enemy on the pack's square, or touching a member, as a bump."""
    if pack.behaviour in ("attack", "flee"):
        return
    game = dungeon.game
    for other in dungeon.outsiders(pack.square, pack, margin=dungeon.squares.side / 4):
        bodies = dungeon.actors_of(pack)
        if (
            game.tables.concealment[other.slot]
            or game.sides.relation(bodies[0], other) != "hostile"
        ):
            continue
        gaps = (
            distance_between(npc.position, other.position) - npc.type.body.radius for npc in bodies
        )
        touches = min(gaps) <= other.type.body.radius + TOUCH_DISTANCE
        if touches or dungeon.squares.of(other.position) == pack.square:
            bump(dungeon, pack, other)
            return


def bump(dungeon: Dungeon, pack: Pack, by: Actor) -> bool:
    """Turns the pack on an enemy that bumped it. False if it was already attacking or fleeing."""
    if pack.behaviour in ("attack", "flee"):
        return False
    for member in pack.members:
        dungeon.game.core.perception.tell(
            member.handle,
            by.handle,
            *xyz(by.position),
            DEFINITE,
            LEARNT["bump"],
            by.id,
            dungeon.game.tick,
        )
    pack.party = dungeon.squares.of(by.position)
    pack.foes = [by.handle]
    dungeon.emit(pack, REACTION, reaction="bumped")
    dungeon.set_behaviour(pack, "attack", "was bumped")
    if pack.leaving is None:
        dungeon.turn(pack, directions(dungeon.squares.centre(pack.square), by.position)[0])
    return True


def avoid_danger(dungeon: Dungeon, pack: Pack) -> None:
    """Steps off a dangerous square, if the pack can."""
    # A closing door has already pushed the members out on one side, so prefer that side.
    thrown_to = dungeon.squares.of(dungeon.actor_of(pack.members[0]).position)
    direction: int | None = directions(pack.square, thrown_to)[0]
    if distance(pack.square, thrown_to) != 1 or not dungeon.can_step(pack, direction or 0):
        direction = dungeon.random_direction(pack)
    if direction is None:
        return
    dungeon.emit(pack, REACTION, reaction="danger")
    if pack.behaviour == "attack":
        dungeon.set_behaviour(pack, "approach", "is in danger where it stands")
    dungeon.step(pack, direction, urgent=True)


def _react_to_shot(dungeon: Dungeon, pack: Pack, shooter: Actor) -> None:
    """Searches for an unseen shooter, or prepares to step out of the line of fire."""
    if pack.behaviour == "flee":
        return
    source = dungeon.squares.of(shooter.position)
    direction = directions(pack.square, source)[0]
    if dungeon.random() < SEARCH_CHANCE:
        pack.party = source
        dungeon.emit(pack, REACTION, reaction="search")
        dungeon.set_behaviour(pack, "approach", "was shot by someone unseen")
        # Turn only once, or rapid fire from out of sight would keep the pack from moving.
        if pack.leaving is None and direction != pack.facing:
            dungeon.turn(pack, direction)
    else:
        pack.sidestep = direction
        dungeon.emit(pack, REACTION, reaction="sidestep")
        dungeon.decide_soon(pack)


def step_aside(dungeon: Dungeon, pack: Pack) -> bool:
    """Takes the sidestep that is pending, if any. Returns whether the pack stepped."""
    shot, pack.sidestep = pack.sidestep, None
    direction = (
        None if shot is None else dungeon.random_direction(pack, ((shot + 1) % 4, (shot + 3) % 4))
    )
    if direction is not None:
        dungeon.step(pack, direction)
    return direction is not None


def check_morale(dungeon: Dungeon, pack: Pack, attacker: Actor | None, reason: str) -> None:
    """A morale check: the pack may flee, less often the braver and the more its survivors are."""
    survivors = [npc for npc in dungeon.actors_of(pack) if npc.alive]
    if not survivors or pack.behaviour == "flee":
        return
    nerve = max(creature_of(npc).fear_resistance for npc in survivors) + len(survivors) - 1
    if dungeon.random() < (15 - nerve) / 16:
        start_fleeing(dungeon, pack, attacker, reason)


def start_fleeing(dungeon: Dungeon, pack: Pack, enemy: Actor | None, reason: str) -> None:
    if enemy:
        pack.party = dungeon.squares.of(enemy.position)
    elif pack.behaviour == "wander":
        pack.party = dungeon.squares.neighbour(pack.square, pack.facing)
    pack.sidestep = None
    dungeon.set_behaviour(pack, "flee", reason)
    dungeon.decide_soon(pack)
