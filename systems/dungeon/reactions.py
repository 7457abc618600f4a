"""What breaks in on a pack's behaviour: danger, a shot, a bump and fear."""

from ...components.dungeon import Pack
from ...native import enumeration, separation
from ..core import Actor, event
from .dungeon import Dungeon, creature_of
from .party import sees
from .squares import beside, directions, distance

REACTION = event(
    "pack_reaction",
    "A pack has reacted to something.",
    pack="Its name.",
    reaction="`danger`, `search` or `sidestep` (to a shot), or `bumped`.",
)
DEFINITE = enumeration("AWARENESS")["definite"]
SEARCH_CHANCE = 3 / 4
# Metres between two bodies that count as touching.
TOUCH = 0.2


def feel_hits(dungeon: Dungeon, pack: Pack) -> None:
    """Reacts to whatever has hurt its members since it last did."""
    game, tables = dungeon.game, dungeon.game.tables
    for member in pack.members:
        npc = dungeon.body(member)
        if member.hurt_at == tables.hurt_at[npc.slot]:
            continue
        member.hurt_at = tables.hurt_at[npc.slot]
        attacker = game.actors.get(tables.hurt_by[npc.slot])
        if npc.health < creature_of(npc).badly_hurt * npc.type.health:
            try_nerve(dungeon, pack, attacker, "is badly hurt")
        if attacker is None:
            if not tables.hurt_by[npc.slot] and pack.leaving is None:
                shun_danger(dungeon, pack)
        elif game.sides.relation(npc, attacker) == "hostile":
            by_hand = tables.punched_at[npc.slot] == member.hurt_at
            if by_hand or distance(pack.square, dungeon.squares.of(attacker.position)) <= 1:
                bump(dungeon, pack, attacker)
            elif not sees(dungeon, pack, attacker.handle):
                _answer_shot(dungeon, pack, attacker)


def feel_bodies(dungeon: Dungeon, pack: Pack) -> None:
    """An enemy who is on its square, or touches one of its members, has bumped it."""
    if pack.behaviour in ("attack", "flee"):
        return
    game = dungeon.game
    for other in dungeon.strangers(pack.square, pack, margin=dungeon.squares.side / 4):
        bodies = dungeon.bodies(pack)
        if (
            game.tables.concealment[other.slot]
            or game.sides.relation(bodies[0], other) != "hostile"
        ):
            continue
        gaps = (separation(npc.position, other.position) - npc.type.body.radius for npc in bodies)
        touches = min(gaps) <= other.type.body.radius + TOUCH
        if touches or dungeon.squares.of(other.position) == pack.square:
            bump(dungeon, pack, other)
            return


def bump(dungeon: Dungeon, pack: Pack, by: Actor) -> bool:
    """Returns whether that has made it attack."""
    if pack.behaviour in ("attack", "flee"):
        return False
    for member in pack.members:
        dungeon.game.core.perception.tell(member.handle, by.handle, *by.position, DEFINITE)
    pack.party, pack.foes = dungeon.squares.of(by.position), [by.handle]
    dungeon.emit(pack, REACTION, reaction="bumped")
    dungeon.become(pack, "attack", "was bumped")
    if pack.leaving is None:
        dungeon.turn(pack, directions(dungeon.squares.centre(pack.square), by.position)[0])
    return True


def shun_danger(dungeon: Dungeon, pack: Pack) -> None:
    # A door that shuts on it has already put its members out on one side.
    thrown_to = dungeon.squares.of(dungeon.body(pack.members[0]).position)
    direction: int | None = directions(pack.square, thrown_to)[0]
    if distance(pack.square, thrown_to) != 1 or not dungeon.can_step(pack, direction or 0):
        direction = dungeon.any_step(pack)
    if direction is None:
        return
    dungeon.emit(pack, REACTION, reaction="danger")
    if pack.behaviour == "attack":
        dungeon.become(pack, "approach", "is in danger where it stands")
    dungeon.step(pack, direction, urgent=True)


def _answer_shot(dungeon: Dungeon, pack: Pack, shooter: Actor) -> None:
    if pack.behaviour == "flee":
        return
    source = dungeon.squares.of(shooter.position)
    direction = directions(pack.square, source)[0]
    if dungeon.draw() < SEARCH_CHANCE:
        pack.party = source
        dungeon.emit(pack, REACTION, reaction="search")
        dungeon.become(pack, "approach", "was shot by someone unseen")
        # Only once, or quick fire from beyond its sight would pin it down.
        if pack.leaving is None and direction != pack.facing:
            dungeon.turn(pack, direction)
    else:
        pack.sidestep = direction
        dungeon.emit(pack, REACTION, reaction="sidestep")
        dungeon.hurry(pack)


def step_aside(dungeon: Dungeon, pack: Pack) -> bool:
    shot, pack.sidestep = pack.sidestep, None
    direction = None if shot is None else dungeon.any_step(pack, ((shot + 1) % 4, (shot + 3) % 4))
    if direction is not None:
        dungeon.step(pack, direction)
    return direction is not None


def try_nerve(dungeon: Dungeon, pack: Pack, attacker: Actor | None, reason: str) -> None:
    survivors = [npc for npc in dungeon.bodies(pack) if npc.alive]
    if not survivors or pack.behaviour == "flee":
        return
    nerve = max(creature_of(npc).fear_resistance for npc in survivors) + len(survivors) - 1
    if dungeon.draw() < (15 - nerve) / 16:
        take_flight(dungeon, pack, attacker, reason)


def take_flight(dungeon: Dungeon, pack: Pack, enemy: Actor | None, reason: str) -> None:
    if enemy:
        pack.party = dungeon.squares.of(enemy.position)
    elif pack.behaviour == "wander":
        pack.party = beside(pack.square, pack.facing)
    pack.sidestep = None
    dungeon.become(pack, "flee", reason)
    dungeon.hurry(pack)
