"""The entry point manager: tracks every way into a city, whether the AI or a player made it."""

from ...components.siege import ClosedEntry, EntryPoint
from ...native import enumeration
from ..armies import Group, orders
from ..core import event
from .influence import update_static_influence
from .site import Site

CHANGED = event(
    "entry_point",
    "Work on a way into a city has started, or the way has opened or closed.",
    entry=(str, "The kind of entry point: `gate`, `tower`, `ladder` or `breach`."),
    state=(str, "What has happened to the entry point: `started`, `open` or `closed`."),
    id=(int, "The id of the entry point, which all of its events share."),
    city=(str, "The name of the city."),
    thing=(int, "The id of the wall piece or gate that the entry point goes through."),
)
# How many groups can use each kind at once.
CAPACITY = {"gate": 3, "breach": 3, "tower": 2, "ladder": 2}
CLIMBED = ("tower", "ladder")
# When a new entry point is expected to open, until its assault makes an estimate.
DEFAULT_DUE_SECONDS = 120.0
MAX_CLOSED_ENTRIES = 8
OPEN_DOOR = enumeration("DOOR")["open"]


def _emit_change(site: Site, entry: EntryPoint, state: str) -> None:
    piece = site.pieces[entry.piece]
    fields = {"entry": entry.kind, "state": state, "id": entry.id, "city": site.siege.city}
    site.game.events.emit(CHANGED, piece.at, fields | {"thing": piece.id})
    update_static_influence(site)


def can_use(group: Group, entry: EntryPoint) -> bool:
    return not group.can("wall_breaker") and (entry.kind not in CLIMBED or group.can("climber"))


def assigned_to(entry: EntryPoint, groups: list[Group]) -> list[Group]:
    return [group for group in groups if group.unit.state.get("entry") == entry.id]


def queue_for(site: Site, entry: EntryPoint, groups: list[Group]) -> list[Group]:
    """The groups that will go through an entry point, in order.

    Its assault may have more groups than it can take. The extra groups only give support.
    """
    sent = [assault.sent for assault in site.siege.assaults if assault.entry == entry.id]
    usable = [group for group in assigned_to(entry, groups) if can_use(group, entry)]
    usable.sort(
        key=lambda group: (
            group.unit.state.get("turn", 0),
            group.handle not in sent,
            not group.siege_engaged,
            group.can("avoids_melee"),
        )
    )
    return usable[: CAPACITY[entry.kind]]


def start(site: Site, kind: str, piece: int, maker: int) -> EntryPoint:
    entry = EntryPoint(
        site.next_id(),
        kind,
        piece,
        maker=maker,
        due_at=site.game.tick + site.game.ticks(DEFAULT_DUE_SECONDS),
    )
    site.siege.entries.append(entry)
    _emit_change(site, entry, "started")
    return entry


def to_reserves(group: Group, reason: str) -> None:
    group.set_tactic("reserves")
    group.unit.state, group.unit.in_melee = {}, False
    orders.hold(group, reason)
    group.unit.stands_until = 0


def close(site: Site, entry: EntryPoint) -> None:
    """Removes an entry point. Its assault ends, and its groups go to the reserves at once."""
    siege = site.siege
    siege.entries.remove(entry)
    piece = site.pieces[entry.piece]
    siege.closed_entries.append(ClosedEntry(entry.id, entry.kind, piece.at, piece.id))
    del siege.closed_entries[:-MAX_CLOSED_ENTRIES]
    siege.assaults = [assault for assault in siege.assaults if assault.entry != entry.id]
    _emit_change(site, entry, "closed")
    for group in assigned_to(entry, list(site.works.table.by_number.values())):
        to_reserves(group, "its entry point has closed")


def sync_with_walls(site: Site) -> None:
    """Opens and closes entry points to match the walls, gates and docks as they are now."""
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
            entry.open = True
            entry.progress = 1.0
            entry.due_at = site.game.tick
            site.siege.entries += [entry] * (way not in known)
            _emit_change(site, entry, "open")
