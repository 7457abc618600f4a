"""What a group with a siege order type does when it has no commander."""

from ...native import separation
from ..armies import Group
from ..armies import orders as field
from ..armies.dispatch import STRUCK
from ..armies.groups import ORDER_TYPES
from . import orders
from .battlements import man_wall
from .entries import can_use
from .site import Site
from .works import SiegeWorks


def _site_of(works: SiegeWorks, group: Group) -> Site | None:
    sites = works.sites.values()
    return next((site for site in sites if site.siege.battle == group.army.battle), None)


def batter_if_shut_out(site: Site, group: Group) -> bool:
    """Sends swords or knights with no way in to attack the nearest gate, if no other group is."""
    foe = group.resolve(group.nearest)
    gate = site.nearest([gate for gate in site.gates if gate.stands], group.at)
    if (
        gate is None
        or group.army.role != "attacker"
        or group.order_type not in (ORDER_TYPES["sword"], ORDER_TYPES["knight"])
        or group.can("flyer")
        or group.busy
        or not site.is_outside(group)
        or (foe and site.is_outside(foe))
        or any(entry.open and can_use(group, entry) for entry in site.siege.entries)
    ):
        return False
    others = (one for one in group.table.by_number.values() if one is not group)
    if any(one.piece == gate.handle or one.order_type == ORDER_TYPES["ram"] for one in others):
        return False
    orders.batter(group, gate, "hacks at the gate, for want of a way in")
    return True


def _artillery(works: SiegeWorks, group: Group, notices: int) -> None:
    site = _site_of(works, group)
    foe = group.resolve(group.nearest)
    walls = [wall for wall in site.pieces if not orders.batter_refusal(group, wall)] if site else []
    if (
        site
        and group.army.role == "attacker"
        and not group.piece
        and not any(entry.open for entry in site.siege.entries)
        and (wall := site.nearest(walls, group.at))
    ):
        orders.batter(group, wall, "bombards the nearest wall")
    elif foe and not group.piece and not notices & STRUCK:
        field.attack(group, foe, "shoots at the nearest enemy")


def _ram(works: SiegeWorks, group: Group, notices: int) -> None:
    site = _site_of(works, group)
    if site and (gate := site.nearest([gate for gate in site.gates if gate.stands], group.at)):
        orders.batter(group, gate, "takes its ram to the nearest gate")
    else:
        works.leave_engine(group)


def _tower(works: SiegeWorks, group: Group, notices: int) -> None:
    if (site := _site_of(works, group)) and not group.unit.task:
        walls = [wall for wall in site.walls if not orders.dock_refusal(group, wall)]
        if wall := site.nearest(walls, group.at):
            orders.dock(group, wall, "takes its tower to the nearest wall")


def _defend_wall(works: SiegeWorks, group: Group, notices: int) -> None:
    if site := _site_of(works, group):
        man_wall(
            site,
            group,
            [one for one in group.table.by_number.values() if one.cover and not one.engine],
        )


def _oil(works: SiegeWorks, group: Group, notices: int) -> None:
    """Stays by its gate and pours oil for as long as the gate stands."""
    site = _site_of(works, group)
    gate = site.nearest(site.gates, group.at) if site else None
    if gate and gate.stands and gate.oil and separation(gate.at, group.at) < group.width + 20:
        orders.pour(works, group)
    else:
        _defend_wall(works, group, notices)


HANDLERS = {
    "artillery": _artillery,
    "ram": _ram,
    "tower": _tower,
    "defend_wall": _defend_wall,
    "oil": _oil,
}
