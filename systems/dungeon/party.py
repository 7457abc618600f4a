"""What a pack knows of the party, from its members' sighting facts, and what it can reach."""

from ...components.dungeon import Pack, Square
from ...config.schema.weapons import Weapon
from ..core import Actor
from ..targeting import SELECTS
from .dungeon import Dungeon, creature_of
from .squares import distance, in_line

# How long a scent stays fresh.
SCENT_SECONDS = 0.5


def picked_target(npc: Actor) -> int:
    """The handle of the target that a plugin's select has given it, or 0."""
    return npc.game.tables.target[npc.slot] if npc.tracker.select in SELECTS.plugins else 0


def look_for_party(dungeon: Dungeon, pack: Pack) -> bool:
    """Whether the pack sees an enemy. If so, it notes the nearest such square, and who is on it."""
    game, squares = dungeon.game, dungeon.squares
    seen: dict[int, Square] = {}
    for npc in dungeon.actors_of(pack):
        for who, at in game.core.perception.in_sight(npc.slot):
            if who not in seen and (enemy := game.actors.get(who)) and enemy.alive:
                square = squares.of(at)
                if distance(pack.square, square) <= squares.within(npc.type.sight.range):
                    seen[who] = square
    # The pack goes after the first target that a plugin's select has given to a member.
    if SELECTS.plugins and (picker := next(filter(picked_target, dungeon.actors_of(pack)), None)):
        seen = {picked_target(picker): squares.of(picker.target_at)}
    if not seen:
        pack.foes = []
        return False
    # If two squares are equally near, the pack keeps the one that it has.
    pack.party = min(
        seen.values(), key=lambda square: (distance(pack.square, square), square != pack.party)
    )
    pack.foes = [who for who, square in seen.items() if square == pack.party]
    return True


def sees(dungeon: Dungeon, pack: Pack, who: int) -> bool:
    facts = (dungeon.game.core.perception.fact(member.handle, who) for member in pack.members)
    return any(fact and fact.visible and fact.awareness == "definite" for fact in facts)


def nearest_scent(dungeon: Dungeon, pack: Pack) -> Square | None:
    """The nearest square on which the pack smells an enemy."""
    game, squares = dungeon.game, dungeon.squares
    since = game.tick - game.ticks(SCENT_SECONDS)
    scents = []
    for npc in dungeon.actors_of(pack):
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
    """A creature's range, in squares."""
    if spells := creature_of(npc).spells:
        return max(spell_range(dungeon, spell) for spell in spells)
    return max(dungeon.squares.within(npc.in_hand.reach), 1) if is_ranged(npc) else 1


def reaches(pack: Pack, square: Square, squares: int) -> bool:
    """Whether a square is in the pack's row or column, and within this many squares."""
    return distance(pack.square, square) <= squares and in_line(pack.square, square)
