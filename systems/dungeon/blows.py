"""A creature's own event: it shifts to a better quarter, or picks a victim and a spell."""

from ...components.dungeon import Member, Pack
from ...native import Wake, separation
from ..core import HIT_REACTION, Actor
from .behaviours import toward_party
from .dungeon import Dungeon, creature_of, has_all_sides
from .party import attack_range, is_ranged, reaches, spell_range, spell_weapon
from .quarters import ROWS, free_place, wheeled
from .squares import distance

STAY_BACK_CHANCE = 3 / 4
# Seconds before it tries again: if it was not yet in place, and if the party was too far off.
RETRY, OUT_OF_RANGE = 0.2, 0.5
# Up to this many seconds are added to its timer, so that a pack does not strike in unison.
RAGGED = 0.25
# One who must lean out of its quarter comes to within this share of its reach.
LEANS_TO = 0.8


def act(dungeon: Dungeon, pack: Pack, member: Member) -> None:
    game, npc = dungeon.game, dungeon.body(member)
    called = game.tables.pending[npc.slot] & Wake.ORDERS or game.tick <= pack.sets_off
    busy = called or game.tables.travelling[npc.slot] or npc.has(HIT_REACTION)
    if (unready := game.tables.ready_at[npc.slot] - game.tick) > 0:
        dungeon.wait(pack, unready, member)
    else:
        dungeon.wait(pack, game.ticks(RETRY if busy else _try(dungeon, pack, member, npc)), member)


def _try(dungeon: Dungeon, pack: Pack, member: Member, npc: Actor) -> float:
    """Returns the seconds until its next event."""
    if pack.party is None or not reaches(pack, pack.party, attack_range(dungeon, npc)):
        return OUT_OF_RANGE
    creature, front, ranged = creature_of(npc), toward_party(dungeon, pack), is_ranged(npc)
    # Against one who has pushed in among them, there are no rows.
    if pack.party != pack.square:
        if front != pack.facing and not has_all_sides(npc):
            return RETRY
        in_front = member.quarters & ROWS[front]
        if not in_front and not ranged:
            if creature.prefers_back and dungeon.draw() < STAY_BACK_CHANCE:
                return npc.in_hand.interval
            moved = _shift(dungeon, pack, member, front, back=False) or _wheel(dungeon, pack, front)
            return RETRY if moved else npc.in_hand.interval
        wants_back = in_front and ranged and creature.prefers_back
        if wants_back and _shift(dungeon, pack, member, front, back=True):
            return RETRY
    victim = _pick_victim(dungeon, pack, npc)
    if victim is None or (not ranged and _lean(dungeon, pack, member, npc, victim)):
        return RETRY
    member.victim, member.spell = victim.handle, _pick_spell(dungeon, pack, npc)
    npc.signal(Wake.ORDERS)
    weapon = spell_weapon(dungeon, member.spell) if member.spell else npc.in_hand
    return weapon.interval + dungeon.draw() * RAGGED


def _shift(dungeon: Dungeon, pack: Pack, member: Member, front: int, back: bool) -> bool:
    taken = sum(other.quarters for other in pack.members if other is not member)
    place = free_place(member.quarters.bit_count(), taken, front, back, near=member.quarters)
    if place is not None:
        member.quarters, member.lean = place, None
        dungeon.body(member).signal(Wake.ORDERS)
    return place is not None


def _wheel(dungeon: Dungeon, pack: Pack, front: int) -> bool:
    """With no quarter free, they all move round by one, if that brings more blows to bear.
    They must set off together, so it may have to be asked again."""
    biters = [member.quarters for member in pack.members if not is_ranged(dungeon.body(member))]
    turns = max(
        (0, 1, 3), key=lambda by: sum(bool(wheeled(place, by) & ROWS[front]) for place in biters)
    )
    if turns and all(dungeon.is_at_ease(pack, member) for member in pack.members):
        for member in pack.members:
            member.quarters = wheeled(member.quarters, turns)
        dungeon.call(pack)
    return bool(turns)


def _pick_victim(dungeon: Dungeon, pack: Pack, npc: Actor) -> Actor | None:
    """From those whom the pack saw at its last event, and who are still there."""
    foes = [
        foe
        for foe in map(dungeon.game.actors.get, pack.foes)
        if foe
        and foe.alive
        and not dungeon.game.tables.concealment[foe.slot]
        and dungeon.squares.of(foe.position) == pack.party
        and dungeon.game.sides.relation(npc, foe) == "hostile"
    ]
    if foes and creature_of(npc).strikes == "any":
        return foes[int(dungeon.draw() * len(foes))]
    return min(foes, key=lambda foe: separation(npc.position, foe.position), default=None)


def _lean(dungeon: Dungeon, pack: Pack, member: Member, npc: Actor, victim: Actor) -> bool:
    """The party may stand anywhere on its square. Returns whether it must first step closer."""
    if npc.in_hand.kind == "ranged":
        dungeon.game.core.combat.wield(npc.handle, True)  # it has no shot left
    reach, (x, y) = npc.in_hand.reach + victim.type.body.radius, victim.position
    if separation(npc.position, (x, y)) <= reach:
        return False
    home = dungeon.quarter_point(pack.square, member.quarters)
    share = LEANS_TO * reach / max(separation(home, (x, y)), LEANS_TO * reach)
    member.lean = x + (home[0] - x) * share, y + (home[1] - y) * share
    npc.signal(Wake.ORDERS)
    return True


def _pick_spell(dungeon: Dungeon, pack: Pack, npc: Actor) -> str | None:
    """By weight, from those that carry far enough."""
    away = distance(pack.square, pack.party or pack.square)
    spells = creature_of(npc).spells
    names = [name for name in spells if spell_range(dungeon, name) >= away]
    if not names:
        return None
    drawn = dungeon.draw() * sum(spells[name] for name in names)
    for name in names:
        if (drawn := drawn - spells[name]) < 0:
            break
    return name
