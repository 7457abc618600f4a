"""The table of events, and the queue that they wait in until the world hands them over."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ...components.registry import PluginError, Registry, calling_module
from ...config.schema.alertness import LEVELS
from ...config.schema.weapons import Weapon
from ...native import Core, Point, as_list, enumeration
from ...native.events import EVENT, EVENT_DETAILS, EVENT_PLACES

Event = dict[str, Any]
# The place of an event that has none.
NOWHERE = math.nan, math.nan
HIT = enumeration("EVENT")["hit"]
NATIVE_KINDS = list(enumeration("EVENT"))
DAMAGE_KINDS = list(enumeration("DAMAGE"))
# The kinds whose rows also have a point, a way and a weapon.
PLACED_KINDS = {enumeration("EVENT")[kind] for kind in ("hit", "shot", "impact")}


class EventKind(NamedTuple):
    summary: str
    # The description of each field, and its type.
    fields: Mapping[str, str]
    types: Mapping[str, Any]


EVENTS = Registry[EventKind]("event")


def event(kind: str, summary: str, /, **fields: str | tuple[Any, str]) -> str:
    """Declares a kind of event. Each field beyond seq, tick, kind and actor is a line about it, or
    a type and that line: `damage=(float, "The damage.")`. Typed clients are made from the types."""
    typed = {name: one if isinstance(one, tuple) else (Any, one) for name, one in fields.items()}
    for name, one in typed.items():
        if len(one) != 2 or isinstance(one[0], str):
            raise PluginError(
                f'the field "{name}" of the event "{kind}" should be a description, or a type and a'
                ' description such as (float, "The damage.")'
            )
    declared = EventKind(
        summary,
        {name: text for name, (_, text) in typed.items()},
        {name: annotation for name, (annotation, _) in typed.items()},
    )
    # Two plugins may share an event, if they agree on it.
    if not (kind in EVENTS.plugins and EVENTS[kind] == declared):
        EVENTS.declare(kind, declared, calling_module(), again=True)
    return kind


# C raises these.
event(
    "spotted",
    "An NPC has become definitely aware of an enemy.",
    target=(int, "The enemy that was spotted."),
)
event(
    "lost",
    "An NPC is no longer definitely aware of an enemy.",
    target=(int, "The enemy that was lost."),
)
event(
    "attack",
    "An actor begins a blow or a shot.",
    target=(int | None, "The actor that the attack is meant for, or nil."),
)
event(
    "hit",
    "An actor is hurt; `actor` is the attacker, or nil.",
    target=(int, "The actor that is hurt."),
    damage=(float, "The damage, in the units of `health`."),
    at=(Point, "Where the target was struck, as [x, y, z] in metres."),
    direction=(
        Point | None,
        "The way that the blow or shot was going, as a unit vector [x, y, z]; nil if it had none.",
    ),
    weapon=(str | None, "The name of the weapon, or nil."),
    damage_kind=(
        str,
        "`melee`, `shot`, `blast`, `beam`, `fall`, `ground`, `execution` or `other`; or"
        " what the weapon's `damage_kind` or the command `damage` gives.",
    ),
)
event(
    "shot",
    "A projectile has left its weapon; `actor` is the shooter, or nil.",
    projectile=(int, "Its `id` among the streamed things. It may end before any frame has it."),
    **{"from": (Point, "Where it starts, as [x, y, z] in metres.")},
    velocity=(Point, "Its velocity, as [x, y, z] in metres a second."),
    weapon=(str, "The name of the weapon."),
)
event(
    "impact",
    "A projectile has ended; `actor` is the shooter, or nil. Each `shot` has one.",
    projectile=(int, "The `projectile` of its `shot`."),
    at=(Point, "Where it ended, as [x, y, z] in metres."),
    velocity=(Point, "Its velocity there, as [x, y, z] in metres a second."),
    target=(int | None, "The actor that it struck, or nil."),
    spent=(bool, "True if it struck nothing, and ran out of range or left the map."),
    weapon=(str, "The name of the weapon."),
)
event(
    "pushed",
    "A push, a new wall or a closing door moves an actor.",
    to=(Point, "Where the actor is moved to, as [x, y] or [x, y, z] in metres."),
)
event(
    "technique",
    "An actor begins a melee technique.",
    target=(int | None, "The actor that the technique is aimed at, or nil."),
    technique=(str, "The name of the technique."),
)
event(
    "blocked", "An actor has blocked a blow.", target=(int, "The attacker whose blow was blocked.")
)
event(
    "dodged",
    "An NPC has begun to evade a blow.",
    target=(int, "The attacker whose blow is evaded."),
)
event(
    "thrown",
    "An actor has taken hold of another, to throw it.",
    target=(int, "The actor that is being thrown."),
)
event(
    "landed",
    "An actor has landed after a fall.",
    drop=(float, "How far the actor fell, in metres."),
)


class Names(NamedTuple):
    """What the numbers in C's events stand for."""

    # The names of techniques are among these words.
    lines: Sequence[str]
    spawners: Sequence[str]
    # Whether a point has z. The amount of `pushed` is that z.
    has_floors: bool
    # By index, and the point from which the rows measure x and y.
    weapons: list[Weapon | None]
    origin: Point


@dataclass(slots=True)
class Batch:
    """Events in order. Those from C stay packed until someone reads them: a server's log mostly
    holds events that nobody has subscribed to."""

    first_seq: int
    names: Names
    # Each is an event, or a tick, a first `seq` and the rows that C wrote.
    items: list[Event | tuple[int, int, bytes]] = field(default_factory=list)
    event_places: bytearray = field(default_factory=bytearray)

    def __len__(self) -> int:
        return len(self.event_places) // EVENT_PLACES.size

    def places(self, seq: int) -> tuple[float, ...]:
        """The x and y of each of the two actors that an event concerns."""
        return EVENT_PLACES.unpack_from(
            self.event_places, (seq - self.first_seq) * EVENT_PLACES.size
        )

    def events(self, kinds: Collection[str] | None = None) -> list[Event]:
        wanted = {at for at, kind in enumerate(NATIVE_KINDS) if kinds is None or kind in kinds}
        events: list[Event] = []
        for item in self.items:
            if isinstance(item, dict):
                if kinds is None or item["kind"] in kinds:
                    events.append(item)
            elif wanted:
                events += self.unpack(*item, wanted)
        return events

    def unpack(self, tick: int, first: int, rows: bytes, wanted: set[int]) -> list[Event]:
        kinds = NATIVE_KINDS
        return [
            {"seq": seq, "tick": tick, "kind": kinds[kind], "actor": actor, "target": other or None}
            if kind < HIT
            else {"seq": seq, "tick": tick, "kind": kinds[kind], "actor": actor or None}
            | (
                self._placed(kind, other, amount, rows, seq - first)
                if kind in PLACED_KINDS
                else self._details(seq, kind, other, amount)
            )
            for seq, (kind, actor, other, amount) in enumerate(EVENT.iter_unpack(rows), first)
            if kind in wanted
        ]

    def _placed(self, kind: int, other: int, amount: float, rows: bytes, row: int) -> Event:
        how, index, x, y, z, way_x, way_y, way_z = EVENT_DETAILS.unpack_from(rows, row * EVENT.size)
        weapon, (left, top) = self.names.weapons[index], self.names.origin
        at = [round(left + x, 3), round(top + y, 3), round(z, 3)]
        way = [round(way_x, 3), round(way_y, 3), round(way_z, 3)]
        name = (weapon and weapon.name) or None
        if kind == HIT:
            return {
                "target": other,
                "damage": round(amount, 4),
                "at": at,
                "direction": way if way_x or way_y or way_z else None,
                "weapon": name,
                "damage_kind": (weapon and weapon.damage_kind) or DAMAGE_KINDS[how],
            }
        if NATIVE_KINDS[kind] == "shot":
            return {"projectile": int(amount), "from": at, "velocity": way, "weapon": name}
        ended = {"projectile": int(amount), "at": at, "velocity": way, "target": other or None}
        return ended | {"spent": DAMAGE_KINDS[how] == "other", "weapon": name}

    def _details(self, seq: int, kind: int, other: int, amount: float) -> Event:
        match NATIVE_KINDS[kind]:
            case "grudge":
                return {"target": other, "held": bool(amount)}
            case "alertness":
                return {"level": LEVELS[int(amount)]}
            case "technique":
                return {"target": other or None, "technique": self.names.lines[int(amount)]}
            case "blocked" | "dodged" | "thrown":
                return {"target": other}
            case "spawned" if amount:
                return {"spawner": self.names.spawners[int(amount) - 1]}
            case "died":
                return {"by": other or None}
            case "pushed":
                to = (*self.places(seq)[:2], amount)
                return {"to": as_list(to if self.names.has_floors else to[:2], 3)}
            case "landed":
                return {"drop": round(amount, 3)}
        return {}


class Events:
    """Numbers the events from C and from Python in one order, and holds them until read."""

    def __init__(self, core: Core, names: Names) -> None:
        self.names = names
        self._count, self._read = core.events.take, core.events.read
        self._tick = core.tables.tick
        self.last_seq = 0
        # What loads of saved games have added to `seq`, so that it never goes back.
        self.seq_offset = 0
        self.waiting = Batch(1, names)
        # By kind: the function that is called with each event, and its place, as it happens.
        self._watchers: dict[str, Callable[[Event, Sequence[float]], None]] = {}
        self._watched_kinds: set[int] = set()
        self.watches_native = False

    def watch(self, kind: str, watcher: Callable[[Event, Sequence[float]], None]) -> None:
        """Calls `watcher` with each event of this kind and its place. A kind has one watcher."""
        self._watchers[kind] = watcher
        if kind in NATIVE_KINDS:
            self._watched_kinds.add(NATIVE_KINDS.index(kind))
            self.watches_native = True

    def _gather(self, count: int) -> None:
        rows, event_places = self._read(count)
        self.waiting.items.append((self._tick[0], self.last_seq + 1, rows))
        self.waiting.event_places += event_places
        # The kind is the first byte of a row.
        kinds = rows[:: EVENT.size]
        self.last_seq += count
        if self.watches_native and not self._watched_kinds.isdisjoint(kinds):
            self._tell_watchers(rows)

    def _tell_watchers(self, rows: bytes) -> None:
        batch, tick = self.waiting, self._tick[0]
        first = self.last_seq + 1 - len(rows) // EVENT.size
        for made in batch.unpack(tick, first, rows, self._watched_kinds):
            self._watchers[made["kind"]](made, batch.places(made["seq"])[:2])

    def gather(self) -> None:
        """Collects the events that C has raised, so that all events stay in order."""
        if count := self._count():
            self._gather(count)

    def gather_amended(self, kind: str, fields: Event) -> None:
        """As `gather`, but each event of this kind gets these fields in place of C's."""
        if not (count := self._count()):
            return
        rows, event_places = self._read(count)
        batch, first = self.waiting, self.last_seq + 1
        batch.event_places += event_places
        self.last_seq += count
        made = batch.unpack(self._tick[0], first, rows, set(range(len(NATIVE_KINDS))))
        batch.items += (made := [one | fields if one["kind"] == kind else one for one in made])
        for one in made:
            if one["kind"] in self._watchers:
                self._watchers[one["kind"]](one, batch.places(one["seq"])[:2])

    def emit(self, kind: str, at: Point, fields: Event, actor: int | None = None) -> None:
        if kind not in EVENTS:
            raise ValueError(f"the event {kind!r} has not been declared")
        if count := self._count():
            self._gather(count)
        self.last_seq += 1
        made: Event = {"seq": self.last_seq, "tick": self._tick[0], "kind": kind, "actor": actor}
        self.waiting.items.append(made | fields if fields else made)
        self.waiting.event_places += EVENT_PLACES.pack(*at, *at)
        if kind in self._watchers:
            self._watchers[kind](made | fields, at)

    def hand_over(self) -> Batch:
        """Returns the waiting events, and starts a new batch."""
        self.gather()
        handed, self.waiting = self.waiting, Batch(self.last_seq + 1, self.names)
        return handed
