"""Carries a running world over to an edited scenario."""

import dataclasses
from typing import Any

from ..config import Scenario
from ..config.checks import Checks
from ..config.faults import key_text, quote
from ..config.weapons import Weapon
from ..systems.planner import Planning
from ..systems.stage import Actor, CommandError, Stage
from ..systems.vocabulary import vocabulary
from .world import World

# What the world was built from, or has state that goes by its position.
FIXED = (
    "map", "prefabs", "scale", "actors", "armies", "packs", "spawners", "script",
    "predicates", "sets", "overrides", "categories", "spawn_scenarios", "sim_events", "pits",
)  # fmt: skip
FIXED_KEYS = {
    "world": ("seed", "rate"),
    "battles": ("slots",),
    "dungeon": ("square",),
    "population": ("enabled", "prefill", "hour", "difficulty"),
}
# The state names these, so they can be changed or added to, but not taken away.
NAMED = (
    "weathers", "traits", "buffs", "items", "formations", "variables", "budgets", "templates",
    "channels", "removals", "summons",
)  # fmt: skip


def merged(old: Scenario, edited: Scenario) -> tuple[Scenario, dict[str, list[str]]]:
    """The edits that a running world can take, and which tables have `changed` or are `ignored`."""
    kept: dict[str, Any] = {name: getattr(old, name) for name in FIXED}
    for name, keys in FIXED_KEYS.items():
        kept[name] = getattr(edited, name).model_copy(
            update={key: getattr(getattr(old, name), key) for key in keys}
        )
    kept["variables"] = {
        name: old.variables.get(name, value) for name, value in edited.variables.items()
    }
    # The tables have rows for as many as there have ever been.
    most = max(old.limits.actors, edited.limits.actors)
    kept["limits"] = edited.limits.model_copy(update={"actors": most})
    before, wanted = old.model_dump(mode="json"), edited.model_dump(mode="json")
    after = edited.model_copy(update=kept).model_dump(mode="json")
    report = {
        "changed": [name for name in after if after[name] != before[name]],
        "ignored": [name for name in after if after[name] != wanted[name]],
    }
    return Scenario.model_validate(after), report


def check(stage: Stage, scenario: Scenario) -> None:
    """Raises CommandError if the world cannot go on under it."""
    old = stage.scenario
    for table in NAMED:
        if gone := getattr(old, table).keys() - getattr(scenario, table).keys():
            raise CommandError(
                f"{table}: {quote(min(gone))} cannot be taken from a running world", "refused"
            )
    for breed in {actor.breed.name: actor.breed for actor in stage.present()}.values():
        new = scenario.types.get(breed.name)
        if new is None or (new.player, new.creature is None) != (
            breed.spec.player,
            breed.spec.creature is None,
        ):
            message = "is in use, so it cannot go, or become or stop being a player or a creature"
            raise CommandError(f"types: {quote(breed.name)} {message}", "refused")
    for key, message in Checks(scenario, vocabulary(), scenario.types, scenario.trees).all():
        raise CommandError(f"{key_text(key)}: {message}, in the world as it was built", "refused")


def _weapon_numbers(old: Stage, new: Stage) -> list[int]:
    by_name = {
        weapon.name: number
        for number, weapon in reversed(list(enumerate(new.armoury.weapons)))
        if weapon
    }
    by_name |= new.armoury.named
    return [by_name.get(weapon.name, 0) if weapon else 0 for weapon in old.armoury.weapons]


def _issued(stage: Stage, actor: Actor) -> Weapon | None:
    own = actor.type.weapon
    in_ranks = own and own.in_ranks and stage.tables.group[actor.slot]
    return (
        stage.armoury.weapons[stage.armoury.named[own.in_ranks or ""]] if own and in_ranks else own
    )


def _rearm(was: Actor, actor: Actor, numbers: list[int]) -> None:
    """Its type's own weapon follows the type, and one that it picked up goes by name."""
    old, new, slot = was.stage, actor.stage, actor.slot
    weapon = (
        _issued(new, actor)
        if was.weapon == _issued(old, was)
        else new.armoury.weapons[numbers[old.tables.weapon[slot]]]
    )
    number = new.armoury.index(weapon) if weapon else 0
    held = old.tables.in_hand[slot] == old.tables.weapon[slot] or not was.weapon
    new.tables.weapon[slot] = number
    new.tables.in_hand[slot] = number if held and number else new.armoury.index(actor.type.sidearm)
    new.tables.ints("fighters.skill")[slot] = new.armoury.skill(actor.breed, weapon)
    if weapon and (
        not was.weapon
        or (weapon.name, weapon.clip, weapon.clips)
        != (was.weapon.name, was.weapon.clip, was.weapon.clips)
    ):
        new.core.combat.give_weapon(actor.handle, number, new.armoury.skill(actor.breed, weapon))


def _replan(planning: Planning, actor: Actor, disturbed: bool) -> None:
    planner, tree = actor.planner, planning.trees[actor.breed.tree]
    entry = tree.entries.get(planner.entry or "")
    planner.switched_off = {
        name: why
        for name, why in (planner.switched_off or {}).items()
        if name in tree.labels and not why.startswith("it raised")
    } or None
    if planner.entry is not None and (
        disturbed or entry is None or entry.step.name != planner.stack[0].step
    ):
        planning.stacks.note(actor, planner.entry, None, "the scenario was reloaded")
        stand_in = dataclasses.replace(
            next(iter(tree.entries.values())), step=planning.stacks.child(planner.stack[0].step)
        )
        planning.stacks.unwind(actor, stand_in, 0, "the scenario was reloaded")
    planner.asks_at = actor.stage.tables.wake_at[actor.slot] = 0


def reloaded(world: World, scenario: Scenario) -> World:
    """A new world that goes on from this one, which is left as it is."""
    check(old := world._stage, scenario)
    after = World._restore(world.save(), False, scenario)
    new, numbers = after._stage, _weapon_numbers(old, after._stage)
    edited = {
        name
        for name, breed in old.breeds.items()
        if name in new.breeds and new.breeds[name].spec.model_dump() != breed.spec.model_dump()
    }
    tactics = [
        {
            name: (breed.spec.weapon, breed.spec.combat, breed.spec.abilities)
            for name, breed in stage.breeds.items()
        }
        for stage in (old, new)
    ]
    with after._entered():
        planning, clock = Planning.current(), new.tables.floats
        for was, actor in zip(old.present(), new.present(), strict=True):
            name, spec = actor.breed.name, actor.type
            _rearm(was, actor, numbers)
            _replan(planning, actor, name in edited and tactics[0][name] != tactics[1][name])
            if name in edited:
                new.tables.health[actor.slot] = was.health * spec.health / was.type.health
                clock("clock.most_visible")[0] = max(
                    clock("clock.most_visible")[0], spec.stimuli.visibility
                )
                clock("clock.keenest_ear")[0] = max(
                    clock("clock.keenest_ear")[0], spec.hearing.keenness
                )
        for sheet in ("projectiles", "drops"):
            column = new.tables.ints(f"{sheet}.weapon")
            for row in range(new.tables.used(sheet)):
                if column[row]:
                    column[row] = numbers[column[row]] or new.armoury.index(
                        next(iter(scenario.types.values())).sidearm
                    )
        new.census.variables = dict(scenario.variables) | new.census.variables
    after._seconds_spent |= world._seconds_spent
    return after
