"""The entry point manager: every way into a city, open or being made, and whoever made it."""

from ...components.siege import EntryPoint
from ...native import enumeration
from ..armies import Group, orders
from ..core import event
from .influence import weigh_ground
from .site import Site

CHANGED = event(
    "entry_point",
    "A way into a city has been started, opened or closed.",
    entry="`gate`, `tower`, `ladder` or `breach`.",
    state="`started`, `open` or `closed`.",
    id="The same for one entry point's events.",
    city="Its name.",
    thing="The id of its wall piece or gate.",
)
# How many groups each kind can use at once.
CAPACITY = {"gate": 3, "breach": 3, "tower": 2, "ladder": 2}
CLIMBED = ("tower", "ladder")
# Seconds, until its makers have a better idea.
UNKNOWN_WAIT = 120.0
OPEN_DOOR = enumeration("DOOR")["open"]


def _announce(site: Site, entry: EntryPoint, state: str) -> None:
    piece = site.pieces[entry.piece]
    fields = {"entry": entry.kind, "state": state, "id": entry.id, "city": site.siege.city}
    site.game.events.emit(CHANGED, piece.at, fields | {"thing": piece.id})
    weigh_ground(site)


def can_use(group: Group, entry: EntryPoint) -> bool:
    return not group.can("wall_breaker") and (entry.kind not in CLIMBED or group.can("climber"))


def given_to(entry: EntryPoint, groups: list[Group]) -> list[Group]:
    return [group for group in groups if group.unit.state.get("entry") == entry.id]


def takers(site: Site, entry: EntryPoint, groups: list[Group]) -> list[Group]:
    """Those who are to go through it, in order. Its makers may have brought more than it can use,
    who only support them."""
    sent = [assault.sent for assault in site.siege.assaults if assault.entry == entry.id]
    able = [group for group in given_to(entry, groups) if can_use(group, entry)]
    able.sort(
        key=lambda group: (
            group.unit.state.get("turn", 0),
            group.handle not in sent,
            not group.siege_engaged,
            group.can("avoids_melee"),
        )
    )
    return able[: CAPACITY[entry.kind]]


def start(site: Site, kind: str, piece: int, maker: int) -> EntryPoint:
    entry = EntryPoint(
        site.next_id(),
        kind,
        piece,
        maker=maker,
        due_at=site.game.tick + site.game.ticks(UNKNOWN_WAIT),
    )
    site.siege.entries.append(entry)
    _announce(site, entry, "started")
    return entry


def to_reserves(group: Group, reason: str) -> None:
    group.hand_to("reserves")
    group.unit.state, group.unit.in_melee = {}, False
    orders.hold(group, reason)
    group.unit.stands_until = 0


def close(site: Site, entry: EntryPoint) -> None:
    """Its assault ends, and its groups go to the reserves at once."""
    siege = site.siege
    siege.entries.remove(entry)
    siege.assaults = [assault for assault in siege.assaults if assault.entry != entry.id]
    _announce(site, entry, "closed")
    for group in given_to(entry, list(site.works.table.by_number.values())):
        to_reserves(group, "its entry point has closed")


def scan(site: Site) -> None:
    """Brings the entry points into line with the walls, whoever has changed those."""
    doors = site.game.tables.door_state
    ways = [("breach", wall.index) for wall in site.walls if not wall.stands]
    ways += [("gate", gate.index) for gate in site.gates if doors[gate.door] == OPEN_DOOR]
    ways += [(dock.kind, dock.piece) for dock in site.siege.docks if dock.leads_in]
    for entry in list(site.siege.entries):
        if (entry.kind, entry.piece) not in ways and (
            entry.open or not site.pieces[entry.piece].stands
        ):
            close(site, entry)
    known = {(entry.kind, entry.piece): entry for entry in site.siege.entries}
    for way in ways:
        entry = known.get(way) or EntryPoint(site.next_id(), *way)
        if not entry.open:
            entry.open, entry.progress, entry.due_at = True, 1.0, site.game.tick
            site.siege.entries += [entry] * (way not in known)
            _announce(site, entry, "open")
