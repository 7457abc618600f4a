"""An alliance's strategy: attack or defence, its objectives, and the groups for each."""

from dataclasses import dataclass, field

from ...components.armies import Alliance, Battle, BattleNodeClaims
from ...native import separation
from . import melee
from .detachment import run_detachment
from .group import Group
from .groups import Groups
from .tactics import Objective
from .vectors import centroid, total

# A group treats its current objective as this many metres nearer, so that it does not dither.
KEEP_OBJECTIVE_BONUS = 40.0
# An objective may be given this many times its fair share of the alliance's strength.
MAX_OVERFILL = 1.25
# An attacker returns to defence only below this share of the balance that it needed to attack.
STANCE_HYSTERESIS = 0.85


@dataclass(slots=True)
class Situation:
    """What one alliance knows at one decision. Routing groups are left out."""

    table: Groups
    battle: Battle
    alliance: Alliance
    groups: list[Group]
    foes: list[Group]
    strength: float
    # The enemy's total strength.
    enemy_strength: float
    # The groups that the AI may give orders to.
    commanded: list[Group] = field(init=False)

    def __post_init__(self) -> None:
        # Note each enemy's target now. Otherwise the alliance that decides last could react to
        # orders that were given in the same tick.
        for foe in self.foes:
            foe.seen_foe = foe.foe
        self.commanded = [
            group
            for group in self.groups
            if not (group.controlled or group.unit.answer) and group.army.commander != "none"
        ]

    @property
    def role(self) -> str | None:
        roles = (self.table.armies[army].role for army in self.alliance.armies)
        return next(filter(None, roles), None)


def _choose_stance(situation: Situation) -> None:
    alliance = situation.alliance
    game = situation.table.game
    settings = situation.table.settings
    alliance.balance = situation.strength / max(situation.enemy_strength, 1e-6)
    roles = [situation.table.armies[foe.owner].role for foe in situation.foes[:1]]
    waits_for_attacker = situation.role == "defender" and roles == ["attacker"]
    out_of_patience = game.tick - situation.battle.last_blow >= game.ticks(settings.patience)
    under_fire = alliance.provoked or any(
        one.shot_at and one.morale < 0.9 for one in situation.commanded
    )
    alliance.provoked |= (
        (out_of_patience and not waits_for_attacker) or under_fire or situation.role == "attacker"
    )
    needed_balance = settings.advantage * (STANCE_HYSTERESIS if alliance.attacks else 1)
    alliance.attacks = alliance.provoked or (
        alliance.balance > needed_balance and not waits_for_attacker
    )


def _enemy_clusters(foes: list[Group], split: float) -> list[list[Group]]:
    """Splits the enemy into clusters wherever a gap wider than `split` runs right through it."""
    clusters, slots = [foes], foes[0].slots
    for places in (slots.x, slots.y):
        cut: list[list[Group]] = []
        for cluster in clusters:
            edge = -float("inf")
            for low, number, foe in sorted(
                [
                    (places[foe.number] - slots.width[foe.number] / 2, foe.number, foe)
                    for foe in cluster
                ]
            ):
                if low - edge > split:
                    cut.append([])
                cut[-1].append(foe)
                if (high := low + slots.width[number]) > edge:
                    edge = high
        clusters = cut
    return clusters


def _node_objectives(situation: Situation, free: list[Group]) -> list[Objective]:
    """Sends one group to each battle node that is worth the walk, and removes it from `free`."""
    game, made = situation.table.game, []
    owners = game.singleton(BattleNodeClaims).owners
    for node in game.places.tagged.get("battle", ()):
        name = f"hold {node.name}"
        owner = owners.get(node.name)
        if (
            situation.alliance.attacks
            and owner
            and game.sides.allied(owner, situation.commanded[0].army.side)
        ):
            continue
        candidates = [
            group for group in free if group.can("good_in_melee") and not group.can("flanker")
        ]
        if len(candidates) < 3:
            break
        sent = [group for group in candidates if group.unit.objective == name]
        group = min(sent or candidates, key=lambda one: separation(one.at, node.at))
        threat = min(separation(foe.at, node.at) for foe in situation.foes)
        if (
            separation(group.at, node.at)
            < threat + KEEP_OBJECTIVE_BONUS * (group.unit.objective == name) - 1
        ):
            free.remove(group)
            made.append(Objective(name, False, situation.foes, node.at, [group], node.at))
    return made


def _objectives(situation: Situation) -> list[Objective]:
    """Makes an objective for each enemy cluster, and fills each with the nearest groups."""
    alliance = situation.alliance
    free = list(situation.commanded)
    nodes = _node_objectives(situation, free)
    verb = "attack" if alliance.attacks else "resist"
    objectives = [
        Objective(
            f"{verb} group {min(foe.number for foe in cluster)}",
            alliance.attacks,
            cluster,
            centroid(foe.at for foe in cluster),
        )
        for cluster in _enemy_clusters(situation.foes, situation.table.settings.split)
    ]
    if len(objectives) == 1:
        objectives[0].groups = free
        return nodes + objectives
    own = total(group.strength for group in free) / max(situation.enemy_strength, 1e-6)
    room = [
        MAX_OVERFILL * own * total(foe.strength for foe in objective.foes)
        for objective in objectives
    ]
    numbers = [{foe.number for foe in objective.foes} for objective in objectives]
    choices = [
        (
            separation(group.at, objective.at)
            - KEEP_OBJECTIVE_BONUS
            * bool(
                numbers[at].intersection(alliance.objectives.get(group.unit.objective or "", ()))
            ),
            group.number,
            at,
            group,
        )
        for group in free
        for at, objective in enumerate(objectives)
    ]
    assigned: set[int] = set()
    for fill in (False, True):
        for _, number, at, group in sorted(choices):
            if number not in assigned and (fill or room[at] > 0):
                assigned.add(number)
                room[at] -= group.strength
                objectives[at].groups.append(group)
    return nodes + objectives


def analyse(situation: Situation) -> None:
    """Makes one decision for an alliance: stance, objectives, melee targets and then tactics."""
    if not situation.foes:
        for group in situation.commanded:
            group.release()
    if not situation.commanded or not situation.foes:
        situation.alliance.objectives = {}
        return
    _choose_stance(situation)
    objectives = _objectives(situation)
    situation.alliance.objectives = {
        objective.name: [] if objective.post else [foe.number for foe in objective.foes]
        for objective in objectives
    }
    joined = 4 * sum(group.busy for group in situation.groups) >= len(situation.groups)
    melee.assign_targets(situation.commanded, situation.groups, joined)
    for objective in objectives:
        if objective.groups:
            run_detachment(objective)
