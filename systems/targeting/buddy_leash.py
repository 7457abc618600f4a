"""Which enemies a player's buddy may fight."""

from collections.abc import Sequence

from ...components.bands import Buddy
from ...native import distance_between, enumeration
from ..core import Actor, Is

# For how long after a player is hurt its followers go for the attacker.
DEFEND_SECONDS = 5.0
# A buddy starts a fight only within this share of its leash, so that it does not dither at the end.
STARTING_SHARE = 0.75
CREEP, STAND = enumeration("GAIT")["creep"], enumeration("POSTURE")["stand"]


def tether_of(npc: Actor, player: Actor) -> tuple[Sequence[float], float]:
    """The point that a buddy keeps near, and how near, in metres."""
    settings = npc.game.scenario.population.buddies
    if npc.has(Is.IN_BAND):
        return player.position, settings.leash
    return npc.job.post, settings.hold_leash


def has_struck(enemy: int, victims: tuple[Actor, ...], since: int) -> bool:
    """Whether the enemy with this handle was the last to hurt one of them, after a tick."""
    tables = victims[0].game.tables
    return any(
        tables.hurt_by[one.slot] == enemy and tables.hurt_at[one.slot] > since for one in victims
    )


def _would_give_away(npc: Actor, player: Actor, enemy: Actor) -> bool:
    """Whether the player is sneaking, and no fight with this enemy has begun."""
    game, tables = npc.game, npc.game.tables
    if tables.gait[player.slot] != CREEP and tables.posture[player.slot] == STAND:
        return False
    ours, lately = (npc.handle, player.handle), game.tick - game.ticks(DEFEND_SECONDS)
    return not (
        tables.target[enemy.slot] in ours
        or has_struck(enemy.handle, (npc, player), lately)
        or has_struck(npc.handle, (enemy,), lately)
    )


def may_fight(npc: Actor, buddy: Buddy, enemy: Actor) -> bool:
    game = npc.game
    player = game.actors.get(npc.band.leader)
    if player is None or npc.tracker.buddy_target:
        return True
    if game.tick < buddy.returns_until or enemy.handle in buddy.spared:
        return False
    if npc.has(Is.IN_BAND) and _would_give_away(npc, player, enemy):
        return False
    lately = game.tick - game.ticks(DEFEND_SECONDS)
    begun = game.tables.target[npc.slot] == enemy.handle or has_struck(
        enemy.handle, (npc, player), lately
    )
    centre, leash = tether_of(npc, player)
    weapon = npc.weapon if npc.weapon and npc.loaded else npc.in_hand
    reach = weapon.preferred_range if weapon.kind == "ranged" and not begun else weapon.reach
    limit = reach + leash * (1 if begun else STARTING_SHARE)
    return distance_between(centre, enemy.position) <= limit


def buddy_threat(npc: Actor, buddy: Buddy) -> Actor | None:
    """The buddy's greatest threat, or else another enemy in its sight, that it may fight."""
    game = npc.game
    top = game.actors.get(game.tables.top_threat[npc.slot])
    if top is None or may_fight(npc, buddy, top):
        return top
    facts = game.core.perception.enemies(npc.slot)
    seen = (game.actors.get(one.who) for one in facts if one.visible and one.standing == "threat")
    return min(
        (one for one in seen if one and one.conscious and may_fight(npc, buddy, one)),
        key=lambda one: (
            one.handle != game.tables.target[npc.slot],
            distance_between(npc.position, one.position),
        ),
        default=None,
    )
