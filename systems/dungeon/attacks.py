"""A creature's own event: it shifts to a better quarter, or picks a target and a spell."""

import math

from ...components.dungeon import Member, Pack
from ...native import Wake, level_with, separation
from ..core import HIT_REACTION, Actor
from .behaviours import toward_party
from .dungeon import Dungeon, creature_of, sees_all_round
from .party import attack_range, is_ranged, picked_target, reaches, spell_range, spell_weapon
from .quarters import ROWS, free_place, rotated
from .squares import distance

# The chance that a melee creature that prefers the back row stays there.
STAY_BACK_CHANCE = 3 / 4
# How long a creature waits if it was not in position yet.
RETRY_SECONDS = 0.2
# How long it waits if the party was too far away.
OUT_OF_RANGE_SECONDS = 0.5
# Up to this much is added to its timer, so that a pack does not strike in unison.
MAX_JITTER_SECONDS = 0.25
# A creature that leans out of its quarter comes within this share of its reach.
LEAN_REACH_SHARE = 0.8


def act(dungeon: Dungeon, pack: Pack, member: Member) -> None:
    """Runs a creature's event, and schedules its next one."""
    game, npc = dungeon.game, dungeon.actor_of(member)
    has_new_orders = game.tables.pending[npc.slot] & Wake.ORDERS or game.tick <= pack.sets_off
    busy = has_new_orders or game.tables.travelling[npc.slot] or npc.has(HIT_REACTION)
    if (cooldown := game.tables.ready_at[npc.slot] - game.tick) > 0:
        dungeon.wait(pack, cooldown, member)
    else:
        dungeon.wait(
            pack,
            game.ticks(RETRY_SECONDS if busy else _try_attack(dungeon, pack, member, npc)),
            member,
        )


def _try_attack(dungeon: Dungeon, pack: Pack, member: Member, npc: Actor) -> float:
    """Attacks, or moves into position to attack. Returns the seconds until its next event."""
    if pack.party is None or not reaches(pack, pack.party, attack_range(dungeon, npc)):
        return OUT_OF_RANGE_SECONDS
    creature = creature_of(npc)
    front = toward_party(dungeon, pack)
    ranged = is_ranged(npc)
    # Rows do not matter against an enemy on the pack's own square.
    if pack.party != pack.square:
        if front != pack.facing and not sees_all_round(npc):
            return RETRY_SECONDS
        in_front = member.quarters & ROWS[front]
        if not in_front and not ranged:
            if creature.prefers_back and dungeon.random() < STAY_BACK_CHANCE:
                return npc.in_hand.interval
            moved = _shift(dungeon, pack, member, front, back=False) or _rotate_members(
                dungeon, pack, front
            )
            return RETRY_SECONDS if moved else npc.in_hand.interval
        wants_back = in_front and ranged and creature.prefers_back
        if wants_back and _shift(dungeon, pack, member, front, back=True):
            return RETRY_SECONDS
    victim = _pick_target(dungeon, pack, npc)
    if victim is None or (not ranged and _lean(dungeon, pack, member, npc, victim)):
        return RETRY_SECONDS
    member.victim = victim.handle
    member.spell = _pick_spell(dungeon, pack, npc)
    npc.signal(Wake.ORDERS)
    weapon = spell_weapon(dungeon, member.spell) if member.spell else npc.in_hand
    return weapon.interval + dungeon.random() * MAX_JITTER_SECONDS


def _shift(dungeon: Dungeon, pack: Pack, member: Member, front: int, back: bool) -> bool:
    """Moves a creature to a free place in the front row, or the back row. False if there is
    none."""
    taken = sum(other.quarters for other in pack.members if other is not member)
    place = free_place(member.quarters.bit_count(), taken, front, back, near=member.quarters)
    if place is not None:
        member.quarters, member.lean = place, None
        dungeon.actor_of(member).signal(Wake.ORDERS)
    return place is not None


def _rotate_members(dungeon: Dungeon, pack: Pack, front: int) -> bool:
    """Rotates all members by one quarter, if that brings more melee creatures to the front.

    Returns whether it would help. The members must move together, so it may need another call.
    """
    melee_places = [
        member.quarters for member in pack.members if not is_ranged(dungeon.actor_of(member))
    ]
    turns = max(
        (0, 1, 3),
        key=lambda by: sum(bool(rotated(place, by) & ROWS[front]) for place in melee_places),
    )
    if turns and all(dungeon.is_idle(pack, member) for member in pack.members):
        for member in pack.members:
            member.quarters = rotated(member.quarters, turns)
        dungeon.notify_members(pack)
    return bool(turns)


def _pick_target(dungeon: Dungeon, pack: Pack, npc: Actor) -> Actor | None:
    """One of the enemies that the pack saw at its last event, and that is still on that square."""
    picked = picked_target(npc)
    foes = [
        foe
        for foe in map(dungeon.game.actors.get, [picked] if picked else pack.foes)
        if foe
        and foe.alive
        and not dungeon.game.tables.concealment[foe.slot]
        and dungeon.squares.of(foe.position) == pack.party
        and (picked or dungeon.game.sides.relation(npc, foe) == "hostile")
    ]
    if foes and creature_of(npc).strikes == "any":
        return foes[int(dungeon.random() * len(foes))]
    return min(foes, key=lambda foe: separation(npc.position, foe.position), default=None)


def _lean(dungeon: Dungeon, pack: Pack, member: Member, npc: Actor, victim: Actor) -> bool:
    """Steps toward a target that is out of reach on its square. Returns whether it had to."""
    if npc.in_hand.kind == "ranged":
        dungeon.game.core.combat.wield(npc.handle, True)  # it has no shot left
    reach = npc.in_hand.reach + victim.type.body.radius
    x, y = victim.position
    if separation(npc.position, (x, y)) <= reach:
        return False
    home = dungeon.quarter_point(pack.square, member.quarters)
    share = LEAN_REACH_SHARE * reach / max(separation(home, (x, y)), LEAN_REACH_SHARE * reach)
    member.lean = level_with(home, x + (home[0] - x) * share, y + (home[1] - y) * share)
    npc.signal(Wake.ORDERS)
    return True


def _pick_spell(dungeon: Dungeon, pack: Pack, npc: Actor) -> str | None:
    """A weighted random choice among the spells that have the range."""
    away = distance(pack.square, pack.party or pack.square)
    spells = creature_of(npc).spells
    names = [name for name in spells if spell_range(dungeon, name) >= away]
    if not names:
        return None
    drawn = dungeon.random() * math.fsum(spells[name] for name in names)
    for name in names:
        if (drawn := drawn - spells[name]) < 0:
            break
    return name
