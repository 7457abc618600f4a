"""Routs: a group breaks, runs for the edge of the map, and may rally."""

from ...native import heading_of, level_with, unit_vector
from ..core import event
from . import orders
from .group import Group
from .groups import GROUP_EVENT_FIELDS
from .vectors import along, bearing

ROUTED = event(
    "routed",
    "A battle group's morale has broken. It runs for its edge of the map, or to the victory point"
    " of a city that it defends.",
    **GROUP_EVENT_FIELDS,
)
RALLIED = event(
    "rallied",
    "A routing battle group has stopped running, and takes orders again.",
    **GROUP_EVENT_FIELDS,
)
# A routing figure despawns within this many metres of the edge.
ESCAPE_DISTANCE = 9.0
MAX_DESPAWNS_PER_UPDATE = 12


def _distance_to_edge(group: Group, at: tuple[float, float]) -> float:
    """Metres to the edge of the map, straight back along the army's heading."""
    map_spec = group.game.scenario.map
    back = unit_vector(group.army.heading + 180)
    return min(
        (low + cells * map_spec.cell * (back[axis] > 0) - at[axis]) / back[axis]
        for axis, (low, cells) in enumerate(zip(map_spec.origin, group.game.size, strict=True))
        if abs(back[axis]) > 1e-6
    )


def rout(group: Group, reason: str) -> None:
    """Makes a group flee, and lowers the morale of the allies near it."""
    if group.routing:
        return
    table = group.table
    group.routing = True
    group.morale = min(group.morale, table.settings.breaks_below)
    group.release()
    group.unsorted = True
    edge = along(
        group.at, unit_vector(group.army.heading + 180), _distance_to_edge(group, group.at)
    )
    group.emit(ROUTED)
    to = group.army.refuge or edge
    orders.give(group, "flee", reason, level_with(to, to[0], to[1]), gait="run")
    for other in table.by_number.values():
        if (
            not other.routing
            and group.game.sides.allied(other.army.side, group.army.side)
            and group.gap_to(other) < table.settings.neighbourhood
        ):
            other.morale = max(other.morale - table.settings.panic / other.troops.drill.nerve, 0)


def rally(group: Group, reason: str, heading: float | None = None) -> None:
    group.routing, group.unsorted = False, True
    group.morale = max(group.morale, group.table.settings.rallies_above)
    group.unit.rallies += 1
    group.emit(RALLIED)
    orders.hold(group, reason, heading)


def despawn_routed(group: Group) -> None:
    """Despawns off-screen figures of a routing group that has no way out, or a lost refuge."""
    for figure in [one for one in group.members() if not one.on_screen][:MAX_DESPAWNS_PER_UPDATE]:
        group.table.deaths.remove(figure, before_senses=True)


def update_routing(group: Group, may_rally: bool) -> None:
    """Rallies a routing group, or despawns its figures at the edge. Runs ten times a second."""
    settings = group.table.settings
    if (
        may_rally
        and group.morale >= settings.rallies_above
        and group.unit.rallies < settings.rallies
        and group.gap > settings.neighbourhood
    ):
        foe = group.resolve(group.nearest)
        rally(group, "has rallied", bearing(group.at, foe.at) if foe else heading_of(*group.facing))
    elif (
        not group.army.refuge
        and _distance_to_edge(group, group.at) < ESCAPE_DISTANCE + group.depth + group.width / 2
    ):
        near = ESCAPE_DISTANCE + group.depth / 2
        gone = [one for one in group.members() if _distance_to_edge(group, one.position) < near]
        for figure in gone[:MAX_DESPAWNS_PER_UPDATE]:
            group.table.deaths.remove(figure, before_senses=True)
