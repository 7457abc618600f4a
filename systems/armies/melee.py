"""The melee manager: takes groups near the enemy, picks their targets, and gives them back."""

from collections import Counter

from . import orders
from .group import Group
from .vectors import along, bearing, dot, toward

FRONT, FLANK, REAR = range(3)
# Seconds for which a choice stands, and between two looks at a group that has none.
COMMITS, LOOKS = 2.5, 0.5
# What an outcome, which runs from -1 to 1, is changed by: for the target that it has, for each
# metre away, and for prey that is worth riding for.
LOYALTY, PER_METRE, PRIZE = 0.3, 0.008, 0.2
# A group that is free to choose takes no fight worse than this; a flanker, than the second.
BEARABLE, WORTH_RIDING_FOR = -0.75, 0.1
# How much of its strength one who is fighting another has left to answer with.
DISTRACTED = 0.35
# In metres.
AT_ONE_S_THROAT, ROUND_THE_FLANK = 6.0, 8.0
# Multiply `battles.engage`: for a flanker, and for one that has a target already.
FLANKERS_RANGE, HOLDS_ON = 2.4, 1.6
# The share of it that it looks beyond the nearest enemy, once the battle is under way.
PAST_THE_NEAREST = 0.75
# Taken off an outcome for a quarter turn, in which foot bares its flank.
WHEELING = 0.5
# Chargers pull out so many metres, for so many seconds at most, unless the enemy has less than so
# much morale to lose before it wavers.
RUN_UP, BREAKS_OFF, ALL_BUT_BROKEN = 15.0, 5.0, 0.1
PULLS_OUT = "pulls out, to charge again"


def quarter(attacker: Group, foe: Group) -> int:
    """From which the blows would fall."""
    (x, y), (from_x, from_y), (ahead_x, ahead_y) = foe.at, attacker.at, foe.facing
    ahead = (from_x - x) * ahead_x + (from_y - y) * ahead_y
    aside = abs((from_y - y) * ahead_x - (from_x - x) * ahead_y) - foe.width / 2
    return FLANK if aside > abs(ahead) - foe.depth / 2 else FRONT if ahead > 0 else REAR


def _wear(one: Group, other: Group, side: int, head_on: bool) -> float:
    """The share of the morale that it has left that the other would lose each second."""
    own, theirs, shocks = one.troops, other.troops, one.table.settings.shocks
    front = min(one.width, max(other.depth if side == FLANK else other.width, 4) + 4) / own.spacing
    blows = min(front * own.ranks, one.count) * own.blows * one.might / other.might
    if head_on and theirs.charges:
        blows *= own.drill.brace
    if not (side == FRONT and theirs.drill.brace > 1) and not one.busy:
        blows *= (1 + own.drill.charge) / 2
    shock = (shocks.front, shocks.flank, shocks.rear)[side] / theirs.drill.nerve
    left = max(other.morale - one.table.settings.breaks_below, 0.05)
    return blows * shock / (theirs.archetype.spec.health * max(other.mustered, 1) * left)


def predict(group: Group, foe: Group) -> float:
    """From 1, for a walkover, to -1."""
    side = quarter(group, foe)
    mine = _wear(group, foe, side, head_on=True)
    theirs = _wear(foe, group, FRONT, head_on=side == FRONT)
    if side != FRONT and foe.busy:
        theirs *= DISTRACTED
    return (mine - theirs) / max(mine + theirs, 1e-9)


def _choose(group: Group, joined: bool, crowds: Counter[tuple[int, int]]) -> Group | None:
    settings, old, flanker = group.table.settings, group.other(group.foe), group.can("flanker")
    reach = settings.engage * (FLANKERS_RANGE if flanker else HOLDS_ON if old else 1)
    if joined and group.tactic not in ("protect", "outflank"):
        reach = max(reach, group.gap + settings.engage * PAST_THE_NEAREST)
    outcomes, best, highest = {}, None, WORTH_RIDING_FOR if group.tactic == "outflank" else BEARABLE
    for foe in group.foes_within(reach) if group.gap < reach else ():
        gap = group.gap_to(foe)
        if gap > AT_ONE_S_THROAT and group.in_way_to(foe.at, foe):
            continue
        side = quarter(group, foe)
        others = crowds[foe.number, side] - (foe is old)
        score = predict(group, foe) - PER_METRE * gap - settings.crowding * max(others, 0)
        score += LOYALTY * (foe is old) + PRIZE * (foe.can("high_value") or foe.can("avoids_melee"))
        if not flanker:
            score -= WHEELING * (1 - dot(group.facing, toward(group.at, foe.at)))
        outcomes[foe.number] = round(score, 3)
        if group.tactic == "outflank" and foe.troops.drill.brace > 1 and side == FRONT:
            continue
        # There is no declining a fight with one who is upon it.
        score += 2 * (
            gap < AT_ONE_S_THROAT and (foe.seen_foe == group.handle or foe.handle == group.locked)
        )
        if score > highest:
            best, highest = foe, score
    group.unit.outcomes = outcomes
    return best


def _commit(group: Group, foe: Group) -> None:
    charged = foe.troops.charges and foe.seen_foe == group.handle and not group.busy
    if group.troops.drill.brace > 1 and charged:
        orders.face(group, bearing(group.at, foe.at), "sets its pikes")
        return
    crowded = (
        foe.busy and not group.busy and quarter(group, foe) == FRONT and foe.locked != group.handle
    )
    flank = group.beside(foe, ROUND_THE_FLANK + group.depth / 2)
    if (
        crowded
        and group.gap_to(foe) > AT_ONE_S_THROAT
        and abs(dot(toward(foe.at, group.at), foe.facing)) < 0.7
        and not group.in_way_to(flank)
    ):
        orders.station(group, flank, bearing(flank, foe.at), "goes round to a flank", "run")
        return
    orders.attack(
        group, foe, "has the best predicted outcome", "run" if group.can("flanker") else None
    )


def pull_out(group: Group) -> None:
    """For one whose charge is spent. The melee manager keeps it, and chooses again afterward."""
    foe, game = group.other(group.foe), group.game
    if not (foe and group.troops.charges and group.can("flanker")) or foe.can("avoids_melee"):
        return
    away = along(group.at, toward(foe.at, group.at), RUN_UP)
    holding = foe.morale > group.table.settings.breaks_below + ALL_BUT_BROKEN
    if holding and game.places.is_open(away) and not group.in_way_to(away):
        orders.fall_back(group, PULLS_OUT, away)
        group.unit.committed_until = game.tick + game.ticks(BREAKS_OFF)


def manage(led: list[Group], allies: list[Group], joined: bool) -> None:
    """`joined` says that the battle is under way, and nobody is to hang back."""
    crowds: Counter[tuple[int, int]] | None = None
    for group in led:
        unit, game = group.unit, group.game
        if group.can("avoids_melee"):
            continue
        old = group.other(group.foe)
        if game.tick >= unit.ability_at and group.busy:
            orders.use_ability(group)
        pulled_out = unit.reason == PULLS_OUT and group.order == "hold" and unit.in_melee
        lapsed = pulled_out or (old is not None and old.routing)
        if not lapsed and (
            game.tick < unit.committed_until
            or (old and group.busy and group.gap_to(old) < AT_ONE_S_THROAT)
        ):
            continue
        if crowds is None:
            targets = ((ally, ally.other(ally.foe)) for ally in allies if not ally.troops.range)
            crowds = Counter((foe.number, quarter(ally, foe)) for ally, foe in targets if foe)
        foe = _choose(group, joined, crowds)
        unit.in_melee = foe is not None
        unit.committed_until = game.tick + game.ticks(COMMITS if foe else LOOKS)
        if foe:
            crowds[foe.number, quarter(group, foe)] += foe is not old
            _commit(group, foe)
        elif old:
            orders.hold(group, "is given back to its tactic")
