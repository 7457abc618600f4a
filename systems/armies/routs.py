"""Breaking, running for the edge of the map, and rallying."""

from ...native import heading_of, unit_vector
from ..core import event
from . import orders
from .group import Group
from .groups import ABOUT
from .vectors import along, bearing

ROUTED = event("routed", "A group has broken, and runs for its edge of the map.", **ABOUT)
RALLIED = event("rallied", "A routing group has stopped, and takes orders again.", **ABOUT)
# Metres from the edge at which a figure has got away, and how many do at a time.
AT_THE_EDGE, MOST_GONE_AT_ONCE = 9.0, 12


def _to_the_edge(group: Group, at: tuple[float, float]) -> float:
    """Straight back, the way that its army came."""
    ground, way = group.game.scenario.map, unit_vector(group.army.heading + 180)
    return min(
        (low + cells * ground.cell * (way[axis] > 0) - at[axis]) / way[axis]
        for axis, (low, cells) in enumerate(zip(ground.origin, group.game.size, strict=True))
        if abs(way[axis]) > 1e-6
    )


def rout(group: Group, reason: str) -> None:
    if group.routing:
        return
    table = group.table
    group.routing = True
    group.morale = min(group.morale, table.settings.breaks_below)
    group.release()
    group.unsorted = True
    edge = along(group.at, unit_vector(group.army.heading + 180), _to_the_edge(group, group.at))
    group.emit(ROUTED)
    x, y = group.army.refuge or edge
    orders.give(group, "flee", reason, (x, y), gait="run")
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


def melt_away(group: Group) -> None:
    """For the routed who have found no way out, or have run to a refuge that is lost."""
    for figure in [one for one in group.members() if not one.on_screen][:MOST_GONE_AT_ONCE]:
        group.table.deaths.remove(figure, before_senses=True)


def keep_running(group: Group, may_rally: bool) -> None:
    """For a routing group, ten times a second."""
    settings = group.table.settings
    if (
        may_rally
        and group.morale >= settings.rallies_above
        and group.unit.rallies < settings.rallies
        and group.gap > settings.neighbourhood
    ):
        foe = group.other(group.nearest)
        rally(group, "has rallied", bearing(group.at, foe.at) if foe else heading_of(*group.facing))
    elif (
        not group.army.refuge
        and _to_the_edge(group, group.at) < AT_THE_EDGE + group.depth + group.width / 2
    ):
        near = AT_THE_EDGE + group.depth / 2
        gone = [one for one in group.members() if _to_the_edge(group, one.position) < near]
        for figure in gone[:MOST_GONE_AT_ONCE]:
            group.table.deaths.remove(figure, before_senses=True)
