"""Warnings about a scenario that runs, but not as its writer can have meant."""

from collections.abc import Iterator
from difflib import get_close_matches

from ..config.faults import Complaint, Key, quote, suggest
from ..config.scenario import ActorSpec
from ..config.vigilance import ALERTS
from .stage import Actor, Stage
from .terrain import inside


def doubts(stage: Stage) -> Iterator[Complaint]:
    """For a world that has just been filled. They concern only the types that it has in it."""
    yield from _sides(stage)
    firsts: dict[int, Actor] = {}
    for actor in stage.present():
        if actor.job.origin is not None and not actor.job.source:
            firsts.setdefault(actor.job.origin, actor)
    for index, actor in sorted(firsts.items()):
        spec, key = stage.scenario.actors[index], ("actors", index)
        yield from _ways(stage, actor, spec, key)
        yield from _duties(stage, actor, spec, key)
    for name in dict.fromkeys(
        actor.breed.name for actor in firsts.values() if not actor.type.player
    ):
        character = stage.scenario.types[name]
        if (
            character.sight.peripheral_angle < character.sight.angle
            and character.sight.peripheral_reach < character.sight.range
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


def _sides(stage: Stage) -> Iterator[Complaint]:
    """A game may bring in a side of any name, so only one that looks like a slip is doubted."""
    scenario = stage.scenario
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


def _ways(stage: Stage, actor: Actor, spec: ActorSpec, key: Key) -> Iterator[Complaint]:
    places = [((*key, "route", number), waypoint.at) for number, waypoint in enumerate(spec.route)]
    places += [
        ((*key, field), place)
        for field in ("alarm_post", "confinement")
        if (place := getattr(spec, field))
    ]
    radius = actor.type.body.radius
    for where, place in places:
        x, y = stage.locate(place)
        if (
            stage.core.navigation.path_length(
                actor.position, (x, y), radius, stage.links_open_to(actor)
            )
            is None
        ):
            doors = stage.scenario.map.doors
            locked = sorted(
                (name for name in doors if doors[name].state == "locked"),
                key=lambda name: (doors[name].at[0] - x) ** 2 + (doors[name].at[1] - y) ** 2,
            )
            hint = f" (the nearest locked door is {quote(locked[0])})" if locked else ""
            yield where, f"it has no way to [{x:g}, {y:g}]{hint}"


def _duties(stage: Stage, actor: Actor, spec: ActorSpec, key: Key) -> Iterator[Complaint]:
    character = actor.type
    combat = character.combat
    if (
        character.alarm.when
        or character.pursuit.lost == "find_alarm"
        or "run_for_alarm" in (*combat.behaviours, combat.no_weapon)
    ):
        consoles = stage.nodes_tagged.get("alarm_console", [])
        if not any(stage.can_reach(actor, console.at) for console in consoles):
            lack = (
                "it has no way to any" if consoles else 'the map has no node tagged "alarm_console"'
            )
            yield (*key, "type"), f"{quote(spec.type)} runs for an alarm console, but {lack}"
    for duty in ("work", "menace"):
        if (area := getattr(spec, duty)) and not any(
            inside(stage.areas[area], node.at) and stage.can_reach(actor, node.at)
            for node in stage.nodes_tagged.get(duty, ())
        ):
            yield (*key, duty), f'it has no way to any node tagged "{duty}" in {quote(area)}'
    if spec.pursuit_area and not inside(stage.areas[spec.pursuit_area], actor.position):
        yield (*key, "pursuit_area"), "it starts outside that area, where it will not fight"
