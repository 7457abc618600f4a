"""Carries a running world over to an edited scenario."""

from collections.abc import Collection
from typing import Any, NamedTuple

from ...config import Grid, Scenario
from ...config.checks.scenario import Checks
from ...config.loading.faults import key_text, quote
from ...config.pacing import pause_point
from ...systems.core import CommandError, Game
from ...systems.core.players import player_issues
from .drawn import DrawnMap, drawn_map
from .leftovers import keep_leftovers
from .patching.likeness import misfit
from .patching.patch import MapPatch, Notes
from .patching.references import drop_lost_places
from .refitting import Refit
from .successor import Successor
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
    pause_point()
    wanted = edited.model_dump(mode="json")
    pause_point()
    after = edited.model_copy(update=kept).model_dump(mode="json")
    keep_leftovers(after, before, FIXED_TABLES, keep_types)
    changed = [name for name in after if after[name] != before[name]]
    if "map" in changed:
        drop_lost_places(after, before["map"])
    if after["map"] == before["map"] and "map" in changed:  # it lacked only places that are in use
        changed.remove("map")
    ignored = [name for name in after if after[name] != wanted[name]]
    pause_point()
    return Scenario.model_validate(after), {"changed": changed, "ignored": ignored}


def find_edits(world: World, edited: Scenario, grid: Grid, stored: bool = False) -> Edits:
    """A world that was `stored` keeps its actors' types, if they have gone. To a running one, that
    is more likely a slip, and is refused."""
    old, drawn = world._game.scenario, drawn_map(world._game, world._drawn)
    gone = {actor.archetype.name for actor in world._game.actors} - edited.types.keys()
    if gone and not stored:
        text = "is in use, so it cannot go; remove its actors, and then reload"
        raise CommandError(f"types: {quote(min(gone))} {text}", "refused")
    reason = misfit(old, drawn.grid, edited, grid)
    scenario, report = merge_edits(old, edited, reason is not None, gone)
    patched = reason is None and not drawn.is_same(DrawnMap(scenario.map, grid))
    # The scenario does not have the map's cells, so it cannot show every edit to the map.
    for key, applies in (("changed", patched), ("ignored", reason is not None)):
        if applies and "map" not in report[key]:
            report[key].insert(0, "map")
    return Edits(scenario, grid if patched else None, report["changed"], report["ignored"], reason)


def check_actors(game: Game, scenario: Scenario) -> None:
    """Raises CommandError if an actor cannot continue under this scenario."""
    unfit = {
        name
        for name, old in game.scenario.types.items()
        if (new := scenario.types.get(name)) is None
        or (new.player, new.creature is None) != (old.player, old.creature is None)
    }
    for actor in game.actors if unfit else ():
        if actor.archetype.name in unfit:
            message = "is in use, so it cannot go, or become or stop being a player or a creature"
            raise CommandError(f"types: {quote(actor.archetype.name)} {message}", "refused")


def check_scenario(scenario: Scenario) -> None:
    """Raises CommandError if the edits do not suit what the world was built from."""
    for key, message in player_issues(scenario.players):
        raise CommandError(f"{key_text(key)}: {message}", "refused")
    for key, message in Checks(scenario, vocabulary(), scenario.types, scenario.trees).all():
        # The script is as it was built, so it may name what has gone. It fails when it runs.
        if key[0] == "script" and message.startswith("unknown "):
            continue
        raise CommandError(f"{key_text(key)}: {message}, in the world as it was built", "refused")


def reloaded(world: World, scenario: Scenario, grid: Grid | None = None) -> World:
    """A new world that goes on from this one, which is left as it is. `grid` has the cells of the
    scenario's map, and is needed if that map differs in any way."""
    return apply_edits(world, scenario, grid)[0]


def build_ahead(world: World, dumped: dict[str, Any]) -> Successor:
    """Does all of a reload that the world need not stand still for, unless its map has been edited.
    Raises CommandError or SnapshotError."""
    scenario = Scenario.model_validate(dumped)
    pause_point()
    check_actors(world._game, scenario)
    check_scenario(scenario)
    pause_point()
    return Successor(world, scenario, borrows=True)


def apply_edits(
    world: World,
    scenario: Scenario,
    grid: Grid | None,
    spare: bool = False,
    successor: Successor | None = None,
) -> tuple[World, Notes | None]:
    """As `reloaded`, and also gives what an edit of the map took. A `spare` world may be changed,
    which saves a copy. A `successor` that was built ahead for this scenario saves building one."""
    check_actors(world._game, scenario)
    if successor is None:
        check_scenario(scenario)
    notes = None
    if grid:
        audit = world._audit is not None
        patch = MapPatch(world if spare else World.restore(world.save(), audit), scenario, grid)
        after, notes = patch.apply(), patch.notes
        with after._entered():
            Refit(world._game, after._game).apply()
    else:
        if successor is None or not successor.can_follow(world):
            successor = Successor(world, scenario, borrows=False)
        after = successor.take_over()
    after._seconds_spent |= world._seconds_spent
    return after, notes
