"""What a pack knows of the party, from its members' sighting facts, and what it can reach."""

from ...components.dungeon import Pack, Square
from ...config.schema.weapons import Weapon
from ..core import Actor
from .dungeon import Dungeon, creature_of
from .squares import distance, in_line

# Seconds for which a scent is fresh.
SCENT_LASTS = 0.5


def look(dungeon: Dungeon, pack: Pack) -> bool:
    """Whether it sees a party. If so, the pack notes the nearest, and who is in it."""
    game, squares = dungeon.game, dungeon.squares
    seen: dict[int, Square] = {}
    for npc in dungeon.bodies(pack):
        for who, at in game.core.perception.in_sight(npc.slot):
            if who not in seen and (enemy := game.actors.get(who)) and enemy.alive:
                square = squares.of(at)
                if distance(pack.square, square) <= squares.within(npc.type.sight.range):
                    seen[who] = square
    if not seen:
        pack.foes = []
        return False
    # Of two as near, it keeps to the one that it has.
    pack.party = min(
        seen.values(), key=lambda square: (distance(pack.square, square), square != pack.party)
    )
    pack.foes = [who for who, square in seen.items() if square == pack.party]
    return True


def sees(dungeon: Dungeon, pack: Pack, who: int) -> bool:
    facts = (dungeon.game.core.perception.fact(member.handle, who) for member in pack.members)
    return any(fact and fact.visible and fact.awareness == "definite" for fact in facts)


def sniff(dungeon: Dungeon, pack: Pack) -> Square | None:
    """The nearest square from which it smells an enemy."""
    game, squares = dungeon.game, dungeon.squares
    since = game.tick - game.ticks(SCENT_LASTS)
    scents = []
    for npc in dungeon.bodies(pack):
        for square in map(squares.of, game.core.perception.smelt_at(npc.slot, since)):
            if 0 < (away := distance(pack.square, square)) <= squares.within(npc.type.smell.range):
                scents.append((away, square))
    return min(scents)[1] if scents else None


def is_ranged(npc: Actor) -> bool:
    return bool(creature_of(npc).spells) or (npc.in_hand.kind == "ranged" and npc.loaded)


def spell_weapon(dungeon: Dungeon, spell: str) -> Weapon:
    weapon_table = dungeon.game.weapon_table
    weapon = weapon_table.weapons[weapon_table.named[spell]]
    assert weapon is not None
    return weapon


def spell_range(dungeon: Dungeon, spell: str) -> int:
    return max(dungeon.squares.within(spell_weapon(dungeon, spell).reach), 1)


def attack_range(dungeon: Dungeon, npc: Actor) -> int:
    if spells := creature_of(npc).spells:
        return max(spell_range(dungeon, spell) for spell in spells)
    return max(dungeon.squares.within(npc.in_hand.reach), 1) if is_ranged(npc) else 1


def reaches(pack: Pack, square: Square, squares: int) -> bool:
    return distance(pack.square, square) <= squares and in_line(pack.square, square)
