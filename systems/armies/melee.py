"""The melee manager: takes over groups near the enemy, picks their targets, and hands them back."""

from collections import Counter

from . import orders
from .group import Group
from .vectors import along, bearing, dot, toward

FRONT, FLANK, REAR = range(3)
# How long a group keeps its choice of target.
COMMIT_SECONDS = 2.5
# How long a group with no target waits before it looks again.
RECHECK_SECONDS = 0.5
# A target's score starts as the predicted outcome, from -1 to 1. These three adjust it.
CURRENT_TARGET_BONUS = 0.3
PENALTY_PER_METRE = 0.008
HIGH_VALUE_BONUS = 0.2
# A group that is free to choose takes no fight with a lower score.
MIN_SCORE = -0.75
# The lowest score that a group takes while it is outflanking.
MIN_OUTFLANK_SCORE = 0.1
# The share of its strength that a busy group can turn on a second attacker.
DISTRACTED_SHARE = 0.35
# Metres within which two groups count as in contact.
CONTACT_DISTANCE = 6.0
# Metres out from an enemy's flank that a group goes to before it attacks there.
FLANK_CLEARANCE = 8.0
# These multiply `battles.engage`: for a flanker, and for a group that already has a target.
FLANKER_RANGE_SCALE = 2.4
ENGAGED_RANGE_SCALE = 1.6
# Once the battle is joined, a group looks this share of `battles.engage` past the nearest enemy.
EXTRA_RANGE_SHARE = 0.75
# Taken off the score for a quarter turn, because infantry exposes its flank as it turns.
TURN_PENALTY = 0.5
# After a charge, a group pulls back this many metres, for at most this many seconds.
PULL_OUT_DISTANCE = 15.0
PULL_OUT_SECONDS = 5.0
# It stays in the fight if the enemy's morale is within this much of breaking.
NEARLY_BROKEN_MARGIN = 0.1
PULL_OUT_REASON = "pulls out, to charge again"


def attack_side(attacker: Group, foe: Group) -> int:
    """The side of the enemy that the attacker would hit: FRONT, FLANK or REAR."""
    x, y = foe.at
    from_x, from_y = attacker.at
    ahead_x, ahead_y = foe.facing
    ahead = (from_x - x) * ahead_x + (from_y - y) * ahead_y
    aside = abs((from_y - y) * ahead_x - (from_x - x) * ahead_y) - foe.width / 2
    return FLANK if aside > abs(ahead) - foe.depth / 2 else FRONT if ahead > 0 else REAR


def _morale_loss_rate(attacker: Group, defender: Group, side: int, head_on: bool) -> float:
    """The share of its remaining morale that the defender would lose each second."""
    own = attacker.troops
    theirs = defender.troops
    shocks = attacker.table.settings.shocks
    front = (
        min(attacker.width, max(defender.depth if side == FLANK else defender.width, 4) + 4)
        / own.spacing
    )
    damage = (
        min(front * own.ranks, attacker.count) * own.melee_dps * attacker.might / defender.might
    )
    if head_on and theirs.charges:
        damage *= own.drill.brace
    if not (side == FRONT and theirs.drill.brace > 1) and not attacker.busy:
        damage *= (1 + own.drill.charge) / 2
    shock = (shocks.front, shocks.flank, shocks.rear)[side] / theirs.drill.nerve
    left = max(defender.morale - attacker.table.settings.breaks_below, 0.05)
    return damage * shock / (theirs.archetype.spec.health * max(defender.mustered, 1) * left)


def predict_outcome(group: Group, foe: Group) -> float:
    """The outcome of a fight with this enemy, from 1 (an easy win) to -1 (a sure loss)."""
    side = attack_side(group, foe)
    mine = _morale_loss_rate(group, foe, side, head_on=True)
    theirs = _morale_loss_rate(foe, group, FRONT, head_on=side == FRONT)
    if side != FRONT and foe.busy:
        theirs *= DISTRACTED_SHARE
    return (mine - theirs) / max(mine + theirs, 1e-9)


def _choose_target(group: Group, joined: bool, crowds: Counter[tuple[int, int]]) -> Group | None:
    """The best target in range. `crowds` counts the allies on each side of each enemy."""
    settings = group.table.settings
    current = group.resolve(group.foe)
    flanker = group.can("flanker")
    reach = settings.engage * (
        FLANKER_RANGE_SCALE if flanker else ENGAGED_RANGE_SCALE if current else 1
    )
    if joined and group.tactic not in ("protect", "outflank"):
        reach = max(reach, group.gap + settings.engage * EXTRA_RANGE_SHARE)
    outcomes = {}
    best = None
    highest = MIN_OUTFLANK_SCORE if group.tactic == "outflank" else MIN_SCORE
    for foe in group.foes_within(reach) if group.gap < reach else ():
        gap = group.gap_to(foe)
        if gap > CONTACT_DISTANCE and group.blocker_toward(foe.at, foe):
            continue
        side = attack_side(group, foe)
        others = crowds[foe.number, side] - (foe is current)
        score = (
            predict_outcome(group, foe)
            - PENALTY_PER_METRE * gap
            - settings.crowding * max(others, 0)
        )
        score += CURRENT_TARGET_BONUS * (foe is current) + HIGH_VALUE_BONUS * (
            foe.can("high_value") or foe.can("avoids_melee")
        )
        if not flanker:
            score -= TURN_PENALTY * (1 - dot(group.facing, toward(group.at, foe.at)))
        outcomes[foe.number] = round(score, 3)
        if group.tactic == "outflank" and foe.troops.drill.brace > 1 and side == FRONT:
            continue
        # A group cannot refuse a fight with an enemy that is in contact and attacking it.
        score += 2 * (
            gap < CONTACT_DISTANCE and (foe.seen_foe == group.handle or foe.handle == group.locked)
        )
        if score > highest:
            best, highest = foe, score
    group.unit.outcomes = outcomes
    return best


def _engage(group: Group, foe: Group) -> None:
    """Orders the attack: braces against a charge, goes round to a flank, or goes straight in."""
    charged = foe.troops.charges and foe.seen_foe == group.handle and not group.busy
    if group.troops.drill.brace > 1 and charged:
        orders.face(group, bearing(group.at, foe.at), "sets its pikes")
        return
    crowded = (
        foe.busy
        and not group.busy
        and attack_side(group, foe) == FRONT
        and foe.locked != group.handle
    )
    flank = group.flank_point(foe, FLANK_CLEARANCE + group.depth / 2)
    if (
        crowded
        and group.gap_to(foe) > CONTACT_DISTANCE
        and abs(dot(toward(foe.at, group.at), foe.facing)) < 0.7
        and not group.blocker_toward(flank)
    ):
        orders.keep_at(group, flank, bearing(flank, foe.at), "goes round to a flank", "run")
        return
    orders.attack(
        group, foe, "has the best predicted outcome", "run" if group.can("flanker") else None
    )


def pull_out(group: Group) -> None:
    """Pulls back a group whose charge has stalled. The melee manager then chooses again."""
    foe, game = group.resolve(group.foe), group.game
    if not (foe and group.troops.charges and group.can("flanker")) or foe.can("avoids_melee"):
        return
    away = along(group.at, toward(foe.at, group.at), PULL_OUT_DISTANCE)
    holding = foe.morale > group.table.settings.breaks_below + NEARLY_BROKEN_MARGIN
    if holding and game.places.is_open(away) and not group.blocker_toward(away):
        orders.fall_back(group, PULL_OUT_REASON, away)
        group.unit.committed_until = game.tick + game.ticks(PULL_OUT_SECONDS)


def assign_targets(commanded: list[Group], allies: list[Group], joined: bool) -> None:
    """Picks melee targets. `joined` means that the battle is under way, so no group waits."""
    crowds: Counter[tuple[int, int]] | None = None
    for group in commanded:
        unit, game = group.unit, group.game
        if group.can("avoids_melee"):
            continue
        current = group.resolve(group.foe)
        if game.tick >= unit.ability_at and group.busy:
            orders.use_ability(group)
        pulled_out = unit.reason == PULL_OUT_REASON and group.order == "hold" and unit.in_melee
        needs_new_target = pulled_out or (current is not None and current.routing)
        if not needs_new_target and (
            game.tick < unit.committed_until
            or (current and group.busy and group.gap_to(current) < CONTACT_DISTANCE)
        ):
            continue
        if crowds is None:
            targets = ((ally, ally.resolve(ally.foe)) for ally in allies if not ally.troops.range)
            crowds = Counter((foe.number, attack_side(ally, foe)) for ally, foe in targets if foe)
        foe = _choose_target(group, joined, crowds)
        unit.in_melee = foe is not None
        unit.committed_until = game.tick + game.ticks(COMMIT_SECONDS if foe else RECHECK_SECONDS)
        if foe:
            crowds[foe.number, attack_side(group, foe)] += foe is not current
            _engage(group, foe)
        elif current:
            orders.hold(group, "is given back to its tactic")
