"""Warnings about a scenario that runs, but probably not as its author meant."""

from collections.abc import Iterator
from difflib import get_close_matches

from ...config.loading.faults import Key, ValidationIssue, point_text, quote, suggest
from ...config.schema.alertness import ALERTS
from ...config.schema.scenario import ActorSpec
from ...systems.core import Actor, Game
from .islands import island_warnings


def scenario_warnings(game: Game) -> Iterator[ValidationIssue]:
    """For a world that has just been populated. Only the types that are in it are checked."""
    yield from _misspelt_sides(game)
    yield from island_warnings(game)
    first_of_entry: dict[int, Actor] = {}
    for actor in game.actors:
        if actor.job.origin is not None and not actor.job.source:
            first_of_entry.setdefault(actor.job.origin, actor)
    for index, actor in sorted(first_of_entry.items()):
        spec, key = game.scenario.actors[index], ("actors", index)
        yield from _unreachable_places(game, actor, spec, key)
        yield from _impossible_jobs(game, actor, spec, key)
    for name in dict.fromkeys(
        actor.archetype.name for actor in first_of_entry.values() if not actor.type.player
    ):
        character = game.scenario.types[name]
        if (
            character.sight.peripheral_angle < character.sight.angle
            and character.sight.effective_peripheral_range < character.sight.range
            and "peripheral_angle" in character.sight.model_fields_set
        ):
            yield (
                ("types", name, "sight", "peripheral_angle"),
                "is narrower than angle, so its peripheral vision adds nothing",
            )
        if ALERTS.index(character.alertness.least) == len(ALERTS) - 1:
            yield (
                ("types", name, "alertness", "least"),
                "is combat, so it will always stand guard and never do its job",
            )


def _misspelt_sides(game: Game) -> Iterator[ValidationIssue]:
    """A game may add a side of any name, so only a name that looks like a typo is reported."""
    scenario = game.scenario
    present = list(
        dict.fromkeys(
            filter(
                None,
                (
                    getattr(spec, "side", None)
                    for spec in (*scenario.actors, *scenario.spawners, *scenario.channels.values())
                ),
            )
        )
    )
    named: list[tuple[Key, object]] = [
        (("script", index, "when", "side"), entry.get("when", {}).get("side"))
        for index, entry in enumerate(scenario.script)
    ]
    for name, area in scenario.map.areas.items():
        named += [
            (("map", "areas", name, "forgets", index), side)
            for index, side in enumerate(area.forgets)
        ]
        named.append((("map", "areas", name, "alarm", "side"), area.alarm and area.alarm.side))
    for key, side in named:
        if isinstance(side, str) and side not in present and get_close_matches(side, present):
            yield key, f"nobody is on the side {quote(side)}{suggest(side, present)}"


def _unreachable_places(
    game: Game, actor: Actor, spec: ActorSpec, key: Key
) -> Iterator[ValidationIssue]:
    places = [((*key, "route", number), waypoint.at) for number, waypoint in enumerate(spec.route)]
    places += [
        ((*key, field), place)
        for field in ("alarm_post", "confinement")
        if (place := getattr(spec, field))
    ]
    radius = actor.type.body.radius
    for where, place in places:
        x, y = at = game.places.locate(place, near=actor)
        if (
            game.core.navigation.path_length(
                actor.position, at, radius, actor.link_rules, actor.type.body.opens_doors
            )
            is None
        ):
            doors = game.scenario.map.doors
            locked = sorted(
                (name for name in doors if doors[name].state == "locked"),
                key=lambda name: (doors[name].at[0] - x) ** 2 + (doors[name].at[1] - y) ** 2,
            )
            hint = f" (the nearest locked door is {quote(locked[0])})" if locked else ""
            yield where, f"it has no way to {point_text(at)}{hint}"


def _impossible_jobs(
    game: Game, actor: Actor, spec: ActorSpec, key: Key
) -> Iterator[ValidationIssue]:
    character = actor.type
    combat = character.combat
    if (
        character.alarm.when
        or character.pursuit.lost == "find_alarm"
        or "run_for_alarm" in (*combat.behaviours, combat.no_weapon)
    ):
        consoles = game.places.tagged.get("alarm_console", [])
        if not any(actor.can_reach(console.at) for console in consoles):
            lack = (
                "it has no way to any" if consoles else 'the map has no node tagged "alarm_console"'
            )
            yield (*key, "type"), f"{quote(spec.type)} runs for an alarm console, but {lack}"
    for job in ("work", "menace"):
        if (area := getattr(spec, job)) and not any(
            game.places.inside(game.places.areas[area], node.at) and actor.can_reach(node.at)
            for node in game.places.tagged.get(job, ())
        ):
            yield (*key, job), f'it has no way to any node tagged "{job}" in {quote(area)}'
    if spec.pursuit_area and not game.places.inside(
        game.places.areas[spec.pursuit_area], actor.position
    ):
        yield (*key, "pursuit_area"), "it starts outside that area, where it will not fight"
