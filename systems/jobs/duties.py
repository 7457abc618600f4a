"""Turns the keys of a job, from a scenario or a command, into what an NPC keeps of it."""

from collections.abc import Sequence

from ...components.jobs import Duty, Shift, Waypoint
from ...config.loading.faults import unknown
from ...config.schema import jobs as written
from ...native import Spot
from ..core import CommandError, Game, look_up


def route_of(game: Game, route: Sequence[written.Waypoint], field: str = "route") -> list[Waypoint]:
    """Raises CommandError for a name that the map lacks."""
    nodes, routes = game.places.nodes, game.scenario.map.routes
    made = []
    for stop in route:
        heading, points = stop.heading, [stop.at]
        if isinstance(stop.at, str) and stop.at in routes:
            points = [*routes[stop.at]]
        elif isinstance(stop.at, str):
            if stop.at not in nodes:
                raise CommandError(
                    f"{field}: {unknown('node or route', stop.at, [*nodes, *routes])}", "not_found"
                )
            heading = nodes[stop.at].heading if heading is None else heading
            points = [nodes[stop.at].at]
        for at in points:
            z = at.z if isinstance(at, Spot) else None
            made.append(Waypoint(float(at[0]), float(at[1]), stop.wait, heading, stop.gait, z))
    return made


def check_on_map(game: Game, spec: written.JobOptions) -> None:
    """For a command. A scenario's routes may be off a map that has since been cut smaller."""
    routes = {f"schedule[{at}].route": one.route for at, one in enumerate(spec.schedule)}
    for field, route in ({"route": spec.route} | routes).items():
        for stop in route:
            if not isinstance(stop.at, str):
                game.places.on_the_map(stop.at, field)


def duty_of(game: Game, spec: written.JobOptions | written.Shift, under: str = "") -> Duty:
    """Its route, patrol or node. `under` goes before a field's name in a CommandError."""
    node = spec.node if isinstance(spec, written.Shift) else None
    if node is not None:
        look_up(game.places.nodes, node, f"{under}node", "node")
    if spec.patrol is not None:
        look_up(game.places.areas, spec.patrol, f"{under}patrol", "area")
    return Duty(
        node=node,
        wander=spec.wander,
        patrol=spec.patrol,
        route=route_of(game, spec.route, f"{under}route") or (),
        direction=int(spec.route_style == "to_and_fro"),
    )


def shifts_of(game: Game, schedule: Sequence[written.Shift]) -> list[Shift]:
    """In the order of the day."""
    shifts = (
        Shift(one.hour % 24, duty_of(game, one, f"schedule[{at}]."))
        for at, one in enumerate(schedule)
    )
    return sorted(shifts, key=lambda shift: shift.hour)
