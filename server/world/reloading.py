"""Carries a running world over to an edited scenario."""

import dataclasses
from collections.abc import Collection
from typing import Any, NamedTuple

from ...components.planner import Frame
from ...config import Grid, Scenario
from ...config.checks.scenario import Checks
from ...config.loading.faults import key_text, quote
from ...config.schema.weapons import Weapon
from ...systems.core import Actor, CommandError, Game
from ...systems.core.commands import run_deferred
from ...systems.core.players import player_issues
from ...systems.planner import Planning
from ...systems.planner.blackboards import Blackboards
from ...systems.planner.tree import Tree
from ...systems.services import Services
from .drawn import DrawnMap, drawn_map
from .leftovers import keep_leftovers
from .patching.likeness import misfit
from .patching.patch import MapPatch, Notes
from .patching.references import drop_lost_places
from .vocabulary import vocabulary
from .world import World

# A reload ignores edits to these: the world was built from them, or its state indexes into them.
FIXED_TABLES = (
    "prefabs", "scale", "actors", "armies", "packs", "spawners", "script",
    "predicates", "sets", "overrides", "categories", "spawn_scenarios", "sim_events", "pits",
)  # fmt: skip
FIXED_KEYS = {
    "world": ("seed", "rate"),
    "battles": ("slots",),
    "dungeon": ("square",),
    "population": ("enabled", "prefill", "hour", "difficulty"),
}


class Edits(NamedTuple):
    """What a running world can take of an edited scenario."""

    scenario: Scenario
    # The map's cells, if anything about the map has changed.
    grid: Grid | None
    changed: list[str]
    ignored: list[str]
    # Why the map is among `ignored`, if it is another level's.
    misfit: str | None


def merge_edits(
    old: Scenario, edited: Scenario, keep_map: bool = False, keep_types: Collection[str] = ()
) -> tuple[Scenario, dict[str, list[str]]]:
    """The edits that a running world can take, and which tables have `changed` or are `ignored`."""
    kept: dict[str, Any] = {name: getattr(old, name) for name in FIXED_TABLES}
    kept["map"] = old.map if keep_map else edited.map
    for name, keys in FIXED_KEYS.items():
        kept[name] = getattr(edited, name).model_copy(
            update={key: getattr(getattr(old, name), key) for key in keys}
        )
    kept["variables"] = {
        name: old.variables.get(name, value) for name, value in edited.variables.items()
    }
    # C's tables never shrink, so neither may the limit.
    max_actors = max(old.limits.actors, edited.limits.actors)
    kept["limits"] = edited.limits.model_copy(update={"actors": max_actors})
    before = old.model_dump(mode="json")
    wanted = edited.model_dump(mode="json")
    after = edited.model_copy(update=kept).model_dump(mode="json")
    keep_leftovers(after, before, FIXED_TABLES, keep_types)
    changed = [name for name in after if after[name] != before[name]]
    if "map" in changed:
        drop_lost_places(after, before["map"])
    if after["map"] == before["map"] and "map" in changed:  # it lacked only places that are in use
        changed.remove("map")
    ignored = [name for name in after if after[name] != wanted[name]]
    return Scenario.model_validate(after), {"changed": changed, "ignored": ignored}


def find_edits(world: World, edited: Scenario, grid: Grid, stored: bool = False) -> Edits:
    """A world that was `stored` keeps its actors' types, if they have gone. To a running one, that
    is more likely a slip, and is refused."""
    old, drawn = world._game.scenario, drawn_map(world._game, world._drawn)
    gone = {actor.archetype.name for actor in world._game.actors} - edited.types.keys()
    if gone and not stored:
        raise CommandError(f"types: {quote(min(gone))} is in use, so it cannot go", "refused")
    reason = misfit(old, drawn.grid, edited, grid)
    scenario, report = merge_edits(old, edited, reason is not None, gone)
    patched = reason is None and not drawn.is_same(DrawnMap(scenario.map, grid))
    # The scenario does not have the map's cells, so it cannot show every edit to the map.
    for key, applies in (("changed", patched), ("ignored", reason is not None)):
        if applies and "map" not in report[key]:
            report[key].insert(0, "map")
    return Edits(scenario, grid if patched else None, report["changed"], report["ignored"], reason)


def check(game: Game, scenario: Scenario) -> None:
    """Raises CommandError if the running world cannot continue under this scenario."""
    for archetype in {actor.archetype.name: actor.archetype for actor in game.actors}.values():
        new = scenario.types.get(archetype.name)
        if new is None or (new.player, new.creature is None) != (
            archetype.spec.player,
            archetype.spec.creature is None,
        ):
            message = "is in use, so it cannot go, or become or stop being a player or a creature"
            raise CommandError(f"types: {quote(archetype.name)} {message}", "refused")
    for key, message in player_issues(scenario.players):
        raise CommandError(f"{key_text(key)}: {message}", "refused")
    for key, message in Checks(scenario, vocabulary(), scenario.types, scenario.trees).all():
        # The script is as it was built, so it may name what has gone. It fails when it runs.
        if key[0] == "script" and message.startswith("unknown "):
            continue
        raise CommandError(f"{key_text(key)}: {message}, in the world as it was built", "refused")


def _weapon_numbers(old: Game, new: Game) -> list[int]:
    """By a weapon's old number: the new number of the weapon with its name, or 0."""
    by_name = {
        weapon.name: number
        for number, weapon in reversed(list(enumerate(new.weapon_table.weapons)))
        if weapon
    }
    by_name |= new.weapon_table.named
    return [by_name.get(weapon.name, 0) if weapon else 0 for weapon in old.weapon_table.weapons]


def _default_weapon(game: Game, actor: Actor) -> Weapon | None:
    """The weapon that the actor's type gives it, which may differ in a battle group."""
    own = actor.type.weapon
    in_ranks = own and own.in_ranks and game.tables.group[actor.slot]
    return (
        game.weapon_table.weapons[game.weapon_table.named[own.in_ranks or ""]]
        if own and in_ranks
        else own
    )


def _rearm(previous: Actor, actor: Actor, numbers: list[int]) -> None:
    """A type's own weapon follows the edited type. A picked-up weapon is matched by name."""
    old, new, slot = previous.game, actor.game, actor.slot
    weapon = (
        _default_weapon(new, actor)
        if previous.weapon == _default_weapon(old, previous)
        else new.weapon_table.weapons[numbers[old.tables.weapon[slot]]]
    )
    number = new.weapon_table.index(weapon) if weapon else 0
    held = old.tables.in_hand[slot] == old.tables.weapon[slot] or not previous.weapon
    new.tables.weapon[slot] = number
    new.tables.in_hand[slot] = (
        number if held and number else new.weapon_table.index(actor.type.sidearm)
    )
    new.tables.ints("fighters.skill")[slot] = new.weapon_table.skill(actor.archetype, weapon)
    if weapon and (
        not previous.weapon
        or (weapon.name, weapon.clip, weapon.clips)
        != (previous.weapon.name, previous.weapon.clip, previous.weapon.clips)
    ):
        new.core.combat.give_weapon(
            actor.handle, number, new.weapon_table.skill(actor.archetype, weapon)
        )


def _add_new_data(previous: Actor, actor: Actor) -> None:
    """The actor takes the keys that its type has gained, unless it has them already."""
    gained = {key: value for key, value in actor.type.data.items() if key not in previous.type.data}
    if gained:
        actor.game.systems.build(Blackboards).replace(actor, gained | dict(actor.data_values))


def _is_stale(tree: Tree, frame: Frame) -> bool:
    """Whether the frame runs a nested entry that has gone, or has changed its step."""
    if frame.entry is None:
        return False
    return frame.entry not in tree.nested or tree.nested[frame.entry].step.name != frame.step


def _replan(planning: Planning, actor: Actor, restart: bool) -> None:
    """Stops the running steps if `restart` is set, or if their entry has gone or changed step."""
    planner, tree = actor.planner, planning.trees[actor.archetype.tree]
    entry = tree.entries.get(planner.entry or "")
    planner.switched_off = {
        name: why
        for name, why in (planner.switched_off or {}).items()
        if name in tree.labels and not why.startswith("it raised")
    } or None
    if planner.entry is not None and (
        restart
        or entry is None
        or entry.step.name != planner.stack[0].step
        or any(_is_stale(tree, frame) for frame in planner.stack[1:])
    ):
        planning.stacks.note(actor, planner.entry, None, "the scenario was reloaded")
        stand_in = dataclasses.replace(
            next(iter(tree.entries.values())), step=planning.stacks.stand_in(planner.stack[0].step)
        )
        planning.stacks.unwind(actor, stand_in, 0, "the scenario was reloaded")
    planner.asks_at = actor.game.tables.wake_at[actor.slot] = 0


def reloaded(world: World, scenario: Scenario, grid: Grid | None = None) -> World:
    """A new world that goes on from this one, which is left as it is. `grid` has the cells of the
    scenario's map, and is needed if that map differs in any way."""
    return apply_edits(world, scenario, grid)[0]


def apply_edits(
    world: World, scenario: Scenario, grid: Grid | None, spare: bool = False
) -> tuple[World, Notes | None]:
    """As `reloaded`, and also gives what an edit of the map took. A `spare` world may be changed,
    which saves a copy."""
    check(world._game, scenario)
    audit = world._audit is not None
    patch = grid and MapPatch(
        world if spare else World.restore(world.save(), audit), scenario, grid
    )
    after = patch.apply() if patch else World._restore(world.save(), audit, scenario)
    _refit_actors(world._game, after)
    after._seconds_spent |= world._seconds_spent
    return after, patch.notes if patch else None


def _refit_actors(old: Game, after: World) -> None:
    """Brings each actor's health, weapons, services and plan into line with its edited type."""
    scenario = after._game.scenario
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
        planning, services = new.systems.build(Planning), new.systems.build(Services)
        floats = new.tables.floats
        for previous, actor in zip(old.actors, new.actors, strict=True):
            name, spec = actor.archetype.name, actor.type
            services.fit(actor)
            _rearm(previous, actor, numbers)
            _replan(planning, actor, name in edited and tactics[0][name] != tactics[1][name])
            if name in edited:
                _add_new_data(previous, actor)
                new.tables.health[actor.slot] = previous.health * spec.health / previous.type.health
                floats("clock.most_visible")[0] = max(
                    floats("clock.most_visible")[0], spec.stimuli.visibility
                )
                floats("clock.keenest_ear")[0] = max(
                    floats("clock.keenest_ear")[0], spec.hearing.keenness
                )
        for table in ("projectiles", "drops"):
            column = new.tables.ints(f"{table}.weapon")
            for row in range(new.tables.used(table)):
                if column[row]:
                    column[row] = numbers[column[row]] or new.weapon_table.index(
                        next(iter(scenario.types.values())).sidearm
                    )
        new.environment.variables = dict(scenario.variables) | new.environment.variables
        run_deferred(new)
