"""Carries a running world over to an edited scenario."""

import dataclasses
from typing import Any

import esper

from ...components.services import ServiceSet
from ...config import Scenario
from ...config.checks.scenario import Checks
from ...config.loading.faults import key_text, quote
from ...config.schema.weapons import Weapon
from ...systems.core import Actor, CommandError, Game
from ...systems.core.commands import run_deferred
from ...systems.planner import Planning
from ...systems.services import Services
from .vocabulary import vocabulary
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


def merge_edits(old: Scenario, edited: Scenario) -> tuple[Scenario, dict[str, list[str]]]:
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


def check(game: Game, scenario: Scenario) -> None:
    """Raises CommandError if the world cannot go on under it."""
    old = game.scenario
    for table in NAMED:
        if gone := getattr(old, table).keys() - getattr(scenario, table).keys():
            raise CommandError(
                f"{table}: {quote(min(gone))} cannot be taken from a running world", "refused"
            )
    for archetype in {actor.archetype.name: actor.archetype for actor in game.actors}.values():
        new = scenario.types.get(archetype.name)
        if new is None or (new.player, new.creature is None) != (
            archetype.spec.player,
            archetype.spec.creature is None,
        ):
            message = "is in use, so it cannot go, or become or stop being a player or a creature"
            raise CommandError(f"types: {quote(archetype.name)} {message}", "refused")
    for key, message in Checks(scenario, vocabulary(), scenario.types, scenario.trees).all():
        raise CommandError(f"{key_text(key)}: {message}, in the world as it was built", "refused")


def _weapon_numbers(old: Game, new: Game) -> list[int]:
    by_name = {
        weapon.name: number
        for number, weapon in reversed(list(enumerate(new.weapon_table.weapons)))
        if weapon
    }
    by_name |= new.weapon_table.named
    return [by_name.get(weapon.name, 0) if weapon else 0 for weapon in old.weapon_table.weapons]


def _issued(game: Game, actor: Actor) -> Weapon | None:
    own = actor.type.weapon
    in_ranks = own and own.in_ranks and game.tables.group[actor.slot]
    return (
        game.weapon_table.weapons[game.weapon_table.named[own.in_ranks or ""]]
        if own and in_ranks
        else own
    )


def _rearm(was: Actor, actor: Actor, numbers: list[int]) -> None:
    """Its type's own weapon follows the type, and one that it picked up goes by name."""
    old, new, slot = was.game, actor.game, actor.slot
    weapon = (
        _issued(new, actor)
        if was.weapon == _issued(old, was)
        else new.weapon_table.weapons[numbers[old.tables.weapon[slot]]]
    )
    number = new.weapon_table.index(weapon) if weapon else 0
    held = old.tables.in_hand[slot] == old.tables.weapon[slot] or not was.weapon
    new.tables.weapon[slot] = number
    new.tables.in_hand[slot] = (
        number if held and number else new.weapon_table.index(actor.type.sidearm)
    )
    new.tables.ints("fighters.skill")[slot] = new.weapon_table.skill(actor.archetype, weapon)
    if weapon and (
        not was.weapon
        or (weapon.name, weapon.clip, weapon.clips)
        != (was.weapon.name, was.weapon.clip, was.weapon.clips)
    ):
        new.core.combat.give_weapon(
            actor.handle, number, new.weapon_table.skill(actor.archetype, weapon)
        )


def _fit_services(actor: Actor) -> None:
    """Its type may have gained its first service, or lost its last."""
    wanted = bool(actor.type.services) and not actor.type.player
    if wanted and actor.services is None:
        actor.services = ServiceSet()
        esper.add_component(actor.entity, actor.services)
        actor.game.systems.build(Services).on_spawned(actor)
    elif actor.services and not wanted:
        actor.services = None
        esper.remove_component(actor.entity, ServiceSet)


def _replan(planning: Planning, actor: Actor, disturbed: bool) -> None:
    planner, tree = actor.planner, planning.trees[actor.archetype.tree]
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
    planner.asks_at = actor.game.tables.wake_at[actor.slot] = 0


def reloaded(world: World, scenario: Scenario) -> World:
    """A new world that goes on from this one, which is left as it is."""
    check(old := world._game, scenario)
    after = World._restore(world.save(), False, scenario)
    new, numbers = after._game, _weapon_numbers(old, after._game)
    edited = {
        name
        for name, archetype in old.archetypes.items()
        if name in new.archetypes
        and new.archetypes[name].spec.model_dump() != archetype.spec.model_dump()
    }
    tactics = [
        {
            name: (archetype.spec.weapon, archetype.spec.combat, archetype.spec.abilities)
            for name, archetype in game.archetypes.items()
        }
        for game in (old, new)
    ]
    with after._entered():
        planning, clock = new.systems.build(Planning), new.tables.floats
        for was, actor in zip(old.actors, new.actors, strict=True):
            name, spec = actor.archetype.name, actor.type
            _fit_services(actor)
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
                    column[row] = numbers[column[row]] or new.weapon_table.index(
                        next(iter(scenario.types.values())).sidearm
                    )
        new.environment.variables = dict(scenario.variables) | new.environment.variables
        run_deferred(new)
    after._seconds_spent |= world._seconds_spent
    return after
