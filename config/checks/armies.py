"""Checks that a scenario's armies can be raised."""

from collections.abc import Collection, Iterator

from ..loading.faults import Key, ValidationIssue, quote
from ..schema.armies import ArmySpec, GroupSpec
from ..schema.scenario import Scenario
from ..schema.trees import walk
from .combat import check_names

FORMATION_STEP = "keep_formation"


def why_not_a_figure(scenario: Scenario, name: str) -> str | None:
    character = scenario.types.get(name)
    tree = scenario.trees.get(character.tree or "") if character else None
    if character and character.player:
        return "a player cannot be a figure"
    if tree and all(entry.step != FORMATION_STEP for _, entry in walk(tree.entries, ())):
        return f"the tree of {quote(name)} has no {FORMATION_STEP}, so it cannot be a figure"
    return None


def why_cannot_push_engine(scenario: Scenario, name: str) -> str | None:
    character = scenario.types.get(name)
    usage = (character.drill.usage or []) if character else []
    if character and (not character.body.climbs or "flyer" in usage):
        return f"{quote(name)} cannot carry equipment: only foot that climbs can"
    return None


def _equipment_fault(
    scenario: Scenario, army: ArmySpec, group: GroupSpec, late: bool
) -> str | None:
    if army.role != "attacker" or scenario.city_of(army) is None:
        return "is only for the attacker of a city"
    if late:
        return "an army that comes in mid-battle brings no equipment"
    crew = scenario.sieges.engine(group.equipment or "").crew
    few = f"a {group.equipment} needs a crew of {crew}" if group.count < crew else None
    return why_cannot_push_engine(scenario, group.type) or few


def check_army(
    scenario: Scenario,
    army: ArmySpec,
    key: Key,
    types: Collection[str],
    taken: set[str],
    late: bool,
) -> Iterator[ValidationIssue]:
    """Also adds the names of the army's groups to `taken`. A `late` army joins in mid-battle."""
    for index, group in enumerate(army.groups):
        where = (*key, "groups", index)
        yield from check_names("type", [group.type], types, (*where, "type"))
        if reason := why_not_a_figure(scenario, group.type):
            yield (*where, "type"), reason
        if group.equipment and (reason := _equipment_fault(scenario, army, group, late)):
            yield (*where, "equipment"), reason
        if isinstance(group.at, str):
            yield from check_names("node", [group.at], scenario.map.nodes, (*where, "at"))
        if group.name in taken:
            yield (*where, "name"), f"{quote(group.name)} is taken (names are unique)"
        elif group.name:
            taken.add(group.name)


def role_conflict(scenario: Scenario, army: ArmySpec, side: str, role: str | None) -> str | None:
    """Why the army's role conflicts with another army of its battle, given that army's side and
    role. None if it does not."""
    if None in (army.role, role) or (army.side, army.role) == (side, role):
        return None
    if army.side == side:
        return f"{quote(side)} is this battle's {role}, and cannot be its {army.role} too"
    if not scenario.city_of(army):
        return None
    pairs = [
        (own, other)
        for name, other in ((side, army.side), (army.side, side))
        if (own := scenario.sides.get(name))
    ]
    allied = any(other in own.allied for own, other in pairs)
    if army.role == role:
        return None if allied else f"a siege has one {role}: this should be allied to {quote(side)}"
    if allied or any(other in own.neutral for own, other in pairs):
        return f"the {army.role} should be hostile to the {role}, {quote(side)}"
    return None


def check_armies(scenario: Scenario, types: Collection[str]) -> Iterator[ValidationIssue]:
    groups, slots = sum(len(army.groups) for army in scenario.armies), scenario.battles.slots
    if groups > slots:
        yield ("armies",), f"{groups} groups is past battles.slots ({slots})"
    taken: set[str] = set()
    for index, army in enumerate(scenario.armies):
        yield from check_army(scenario, army, ("armies", index), types, taken, army.arrives > 0)
        earlier = (one for one in scenario.armies[:index] if one.battle == army.battle)
        faults = (role_conflict(scenario, army, one.side, one.role) for one in earlier)
        if fault := next(filter(None, faults), None):
            yield ("armies", index, "role"), fault
    for name, character in scenario.types.items():
        replacement = character.weapon.in_ranks if character.weapon else None
        weapons = scenario.parts.get("weapon", {})
        yield from check_names(
            "weapon", [replacement], weapons, ("types", name, "weapon", "in_ranks")
        )
