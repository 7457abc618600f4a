"""An alliance's analyser: attack or defence, the objectives, and who goes to each."""

from dataclasses import dataclass, field

from ...components.armies import Alliance, Battle, BattleNodeClaims
from ...native import separation
from . import melee
from .detachment import run_detachment
from .group import Group
from .groups import Groups
from .tactics import Objective
from .vectors import middle, total

# Metres by which a group favours the objective that it has, and how far past its share of the
# strength an objective may be filled.
LOYALTY, OVERFILL = 40.0, 1.25
# An attacker goes back to defence only below this share of the balance at which it attacked.
RELENTS = 0.85


@dataclass(slots=True)
class Situation:
    """What one alliance knows at one decision. Routing groups are left out."""

    table: Groups
    battle: Battle
    alliance: Alliance
    groups: list[Group]
    foes: list[Group]
    strength: float
    against: float
    # Those of its groups that the AI may order.
    led: list[Group] = field(init=False)

    def __post_init__(self) -> None:
        # Or whichever alliance decides last would answer orders that were given in the same tick.
        for foe in self.foes:
            foe.seen_foe = foe.foe
        self.led = [
            group
            for group in self.groups
            if not group.controlled and group.army.commander != "none"
        ]

    @property
    def role(self) -> str | None:
        roles = (self.table.armies[army].role for army in self.alliance.armies)
        return next(filter(None, roles), None)


def _choose_stance(situation: Situation) -> None:
    alliance, game, settings = situation.alliance, situation.table.game, situation.table.settings
    alliance.balance = situation.strength / max(situation.against, 1e-6)
    roles = [situation.table.armies[foe.owner].role for foe in situation.foes[:1]]
    awaits = situation.role == "defender" and roles == ["attacker"]
    bored = game.tick - situation.battle.last_blow >= game.ticks(settings.patience)
    outshot = alliance.provoked or any(one.shot_at and one.morale < 0.9 for one in situation.led)
    alliance.provoked |= (bored and not awaits) or outshot or situation.role == "attacker"
    enough = settings.advantage * (RELENTS if alliance.attacks else 1)
    alliance.attacks = alliance.provoked or (alliance.balance > enough and not awaits)


def _bodies(foes: list[Group], split: float) -> list[list[Group]]:
    """Cuts the enemy wherever a strip of open ground runs right through it."""
    bodies, slots = [foes], foes[0].slots
    for places in (slots.x, slots.y):
        cut: list[list[Group]] = []
        for body in bodies:
            edge = -float("inf")
            for low, number, foe in sorted(
                [
                    (places[foe.number] - slots.width[foe.number] / 2, foe.number, foe)
                    for foe in body
                ]
            ):
                if low - edge > split:
                    cut.append([])
                cut[-1].append(foe)
                if (high := low + slots.width[number]) > edge:
                    edge = high
        bodies = cut
    return bodies


def _node_objectives(situation: Situation, free: list[Group]) -> list[Objective]:
    """One group goes to each battle node that is worth the walk. It is taken out of `free`."""
    game, made = situation.table.game, []
    owners = game.singleton(BattleNodeClaims).owners
    for node in game.places.tagged.get("battle", ()):
        name, owner = f"hold {node.name}", owners.get(node.name)
        if (
            situation.alliance.attacks
            and owner
            and game.sides.allied(owner, situation.led[0].army.side)
        ):
            continue
        able = [group for group in free if group.can("good_in_melee") and not group.can("flanker")]
        if len(able) < 3:
            break
        sent = [group for group in able if group.unit.objective == name]
        group = min(sent or able, key=lambda one: separation(one.at, node.at))
        threat = min(separation(foe.at, node.at) for foe in situation.foes)
        if separation(group.at, node.at) < threat + LOYALTY * (group.unit.objective == name) - 1:
            free.remove(group)
            made.append(Objective(name, False, situation.foes, node.at, [group], node.at))
    return made


def _objectives(situation: Situation) -> list[Objective]:
    alliance, free = situation.alliance, list(situation.led)
    nodes = _node_objectives(situation, free)
    aims = [
        Objective(
            f"{'attack' if alliance.attacks else 'resist'} group {min(foe.number for foe in body)}",
            alliance.attacks,
            body,
            middle(foe.at for foe in body),
        )
        for body in _bodies(situation.foes, situation.table.settings.split)
    ]
    if len(aims) == 1:
        aims[0].groups = free
        return nodes + aims
    own = total(group.strength for group in free) / max(situation.against, 1e-6)
    room = [OVERFILL * own * total(foe.strength for foe in aim.foes) for aim in aims]
    numbers = [{foe.number for foe in aim.foes} for aim in aims]
    choices = [
        (
            separation(group.at, aim.at)
            - LOYALTY
            * bool(
                numbers[at].intersection(alliance.objectives.get(group.unit.objective or "", ()))
            ),
            group.number,
            at,
            group,
        )
        for group in free
        for at, aim in enumerate(aims)
    ]
    given: set[int] = set()
    for fill in (False, True):
        for _, number, at, group in sorted(choices):
            if number not in given and (fill or room[at] > 0):
                given.add(number)
                room[at] -= group.strength
                aims[at].groups.append(group)
    return nodes + aims


def analyse(situation: Situation) -> None:
    if not situation.foes:
        for group in situation.led:
            group.release()
    if not situation.led or not situation.foes:
        situation.alliance.objectives = {}
        return
    _choose_stance(situation)
    objectives = _objectives(situation)
    situation.alliance.objectives = {
        aim.name: [] if aim.post else [foe.number for foe in aim.foes] for aim in objectives
    }
    joined = 4 * sum(group.busy for group in situation.groups) >= len(situation.groups)
    melee.manage(situation.led, situation.groups, joined)
    for objective in objectives:
        if objective.groups:
            run_detachment(objective)
