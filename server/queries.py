"""The table of queries, which the Python API and the socket both go through."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, takewhile
from typing import TYPE_CHECKING, Any

import msgpack
from pydantic import AliasChoices, Field

from ..config import Grid
from ..config.maps import CONSOLE_TAGS
from ..config.values import ActorRef, Box, GroupRef, Place, Record, Seconds, Whole
from ..native import SLOT_BITS, enumeration
from ..native.map import ALL_LINKS
from ..protocol.frames import array
from ..systems import ambient, armies, bands, packs
from ..systems.alarms import Alarms
from ..systems.ambient import explain
from ..systems.armies.explain import battles, why_group
from ..systems.combat import fighting
from ..systems.planner import Planning, why
from ..systems.senses import knows
from ..systems.siege.explain import sieges
from ..systems.stage import CommandError, Stage, look_up
from ..systems.stage.commands import parse
from ..systems.stage.fields import THING_SHEETS
from ..systems.targeting import threats
from . import snapshot

if TYPE_CHECKING:
    from .world import World

# The radius, in cells, of the body that a path is for when no type is named.
PLAIN_BODY = 0.3
MOST_MARKS = 2000


def _records(*runs: tuple[int, bytes]) -> list[dict[str, Any]]:
    records: list[dict[str, Any]] = msgpack.unpackb(array(*runs))
    return sorted(records, key=lambda record: record["id"])


def _rounded(points: Iterable[Sequence[float]]) -> list[list[float]]:
    return [[round(x, 3), round(y, 3)] for x, y in points]


def _holds(area: Box | None, x: float, y: float) -> bool:
    return area is None or (area[0] <= x <= area[2] and area[1] <= y <= area[3])


class Query(Record):
    """The docstring of a query is its summary."""

    @abstractmethod
    def answer(self, stage: Stage) -> Any: ...


class Actor(Query):
    """One actor, with the fields that frames have."""

    actor: ActorRef = Field(description="A name or an id.")

    def answer(self, stage: Stage) -> Any:
        return _records(stage.core.stream.rows("actors", stage.find(self.actor).slot))[0]


class Actors(Query):
    """A list of all actors, corpses too, by id."""

    area: Box | None = Field(None, description="Only those in this, as x0, y0, x1, y1.")

    def answer(self, stage: Stage) -> Any:
        rows, (xs, ys) = stage.core.stream.rows, (stage.tables.x, stage.tables.y)
        if self.area is None:
            return _records(rows("actors"))
        slots = (slot for slot in range(len(stage.actors)) if _holds(self.area, xs[slot], ys[slot]))
        return _records(*(rows("actors", slot) for slot in slots))


class Things(Query):
    """A list of all doors, projectiles, drops, groups, wall pieces and siege engines, by id."""

    def answer(self, stage: Stage) -> Any:
        return _records(*(stage.core.stream.rows(sheet) for sheet in THING_SHEETS))


class Why(Query):
    """An NPC's `stack` of steps, each higher entry that `refused` and why, its `threats`, its last
    transitions (`history`), its `tree` and `entry`, all of the tree's `entries`, the target
    `select` in force and those `waiting`, the `disturbance` that it is following up, the `alarm`
    level that it knows of, all that it knows (`facts`), and the `path` that it has yet to walk.
    Of its fight: the `range` case, the `behaviour`, its `ring_place` and the weights of its
    `techniques`. Also its `traits`, `tags`, `items` and `buffs`, and its `pack` as `packs`
    gives it.

    For a group: who it is `led_by`, its `objective`, its `tactic` with that one's `state`, every
    tactic's `bids`, its `order` and the `reason`, its `target`, the predicted `outcomes`, its
    `usage`, `spawn_row`, `timers` and `members`."""

    actor: ActorRef | None = Field(None, description="A name or an id.")
    group: GroupRef | None = Field(None, description="Or a group's name or number.")

    def answer(self, stage: Stage) -> Any:
        if self.group is not None and self.actor is None:
            return why_group(armies.Groups.current().find(self.group))
        if self.actor is None or self.group is not None:
            raise CommandError("give either actor or group")
        npc = stage.find(self.actor)
        lead = npc.alertness.disturbance
        return (
            why(Planning.current(), npc)
            | fighting(npc)
            | {
                "pack": packs.pack_of(npc),
                "select": npc.tracker.select,
                "disturbance": lead
                and {
                    "cause": lead.cause,
                    "at": _rounded([lead.at])[0],
                    "target": lead.who >> SLOT_BITS or None,
                    "chain": lead.chain,
                },
                "waiting": sorted(npc.tracker.pending or ()),
                "alarm": npc.alertness.alarm,
                "threats": threats(npc),
                "facts": [
                    {"actor": other.id, "name": other.name} | (knows(npc, other) or {})
                    for fact in stage.core.minds.enemies(npc.slot)
                    + stage.core.minds.friends(npc.slot)
                    if (other := stage.holder_of(fact.who))
                ],
                "path": _rounded(stage.core.orders.way(npc.handle)),
            }
        )


class Knows(Query):
    """What one actor knows of another: `awareness`, `visible`, `at`, `age` in seconds, `sense`,
    `relation`, `detection`, and whether it has been `startled` by it or has `given_up` on it; nil
    if nothing."""

    actor: ActorRef = Field(description="Who knows.")
    target: ActorRef = Field(description="Of whom.")

    def answer(self, stage: Stage) -> Any:
        return knows(stage.find(self.actor), stage.find(self.target, "target"))


class Path(Query):
    """The `points` of a way, and its `grid_length` in metres before smoothing; nil if there is
    none."""

    start: Place = Field(
        validation_alias=AliasChoices("from", "start"),
        serialization_alias="from",
        description="A point or a node.",
    )
    to: Place = Field(description="The same. In a wall, it means the nearest place within reach.")
    type: str | None = Field(None, description="Whose way; by default, any body one cell wide.")

    def answer(self, stage: Stage) -> Any:
        radius, links = PLAIN_BODY * stage.scenario.map.cell, ALL_LINKS
        if self.type is not None:
            breed = stage.breed_named(self.type)
            radius, links = breed.spec.body.radius, breed.link_rules
        start, goal = stage.locate(self.start, "from"), stage.locate(self.to, "to")
        length = stage.core.map.path_length(start, goal, radius, links)
        if length is None:
            return None
        return {"points": _rounded(stage.core.map.path_points()), "grid_length": length}


class Map(Query):
    """The map as it is now: `width`, `height`, `cell`, `origin`, `rows` of glyphs, their `legend`,
    `heights` or nil, and its `links`, `nodes`, `areas` and `routes` by name."""

    def answer(self, stage: Stage) -> Any:
        ground = stage.scenario.map
        grid = Grid(*stage.size, stage.core.map.terrains(), stage.core.map.heights())
        named = {"cell", "origin", "legend", "links", "nodes", "areas", "routes"}
        return ground.model_dump(mode="json", include=named) | {
            "width": grid.width,
            "height": grid.height,
            "rows": grid.rows(ground.legend),
            "heights": grid.height_rows(),
        }


class Types(Query):
    """Each character type by name, with its parts filled in."""

    def answer(self, stage: Stage) -> Any:
        return stage.scenario.model_dump(mode="json", include={"types"})["types"]


class Security(Query):
    """The `weather`, each area's level under `alarms`, each console's state under `consoles`, the
    `lures` and bait that are lying about, and the scenario's `weathers`, `levels`, `sides`,
    `combat`
    and the shapes of its `weapons`."""

    def answer(self, stage: Stage) -> Any:
        alarms = Alarms.current()
        return stage.scenario.model_dump(
            mode="json", include={"weathers", "levels", "sides", "combat"}
        ) | {
            "weather": stage.agenda.weather,
            "weapons": {
                weapon.name: weapon.model_dump(include={"reach", "arc", "wind_up", "spread"})
                for weapon in reversed(stage.armoury.weapons)
                if weapon
            },
            "alarms": {name: alarms.level(stage.areas[name]) for name in alarms.specs},
            "consoles": {
                node.name: node.state
                for tag in CONSOLE_TAGS
                for node in stage.nodes_tagged.get(tag, ())
            },
            "lures": [
                {key: lure[key] for key in ("id", "what", "radius")} | {"at": list(lure["at"])}
                for lure in stage.agenda.lures
            ],
        }


class Traces(Query):
    """For drawing: the latest `sounds`, each with `at`, `radius`, `class` and `tick`; the marks of
    `trails`, each as x, y and a freshness up to 1; and the `disturbances` that NPCs are following
    up. Sounds are not kept in a snapshot."""

    area: Box | None = Field(None, description="As x0, y0, x1, y1; by default, everywhere.")
    seconds: Seconds = Field(1.0, description="How far back the sounds go.")

    def answer(self, stage: Stage) -> Any:
        senses, classes, since = (
            stage.core.senses,
            list(enumeration("SOUND")),
            stage.tick - stage.ticks(self.seconds),
        )
        sounds = [
            {
                "at": [round(x, 3), round(y, 3)],
                "radius": round(radius, 3),
                "class": classes[int(kind)],
                "tick": int(tick),
            }
            for x, y, radius, kind, tick in takewhile(lambda echo: echo[4] > since, senses.echoes())
            if _holds(self.area, x, y)
        ]
        marks = (
            [round(number, 2) for number in mark]
            for mark in senses.scents()
            if _holds(self.area, *mark[:2])
        )
        leads = (
            {"actor": npc.id, "cause": lead.cause, "at": _rounded([lead.at])[0]}
            for npc in stage.present()
            if (lead := npc.alertness.disturbance) and _holds(self.area, *lead.at)
        )
        return {
            "sounds": sounds,
            "trails": list(islice(marks, MOST_MARKS)),
            "disturbances": list(islice(leads, MOST_MARKS)),
        }


class Population(Query):
    """The `budget` in force, how many are `ambient`, `requested` and `corpses`, the `hour`,
    `difficulty` and `variables`, the players' `view` and the `cameras`, the `sim_events` under way,
    each of the `pits`, and each of the `sets` with the `refusal` that holds it back and its
    `reason` in words."""

    def answer(self, stage: Stage) -> Any:
        return explain.population(stage)


class Spawners(Query):
    """A list of spawners, each with its `name`, `at`, how many places are `filled`, its `max`, and
    the `refusal` that keeps it from spawning with its `reason` in words."""

    spawner: str | None = Field(None, description="Only this one.")
    area: Box | None = Field(None, description="Or only those in this, as x0, y0, x1, y1.")
    limit: Whole = Field(1000, ge=1, description="The most that are listed.")

    def answer(self, stage: Stage) -> Any:
        own = ambient.Spawners.current()
        if self.spawner is not None:
            return explain.spawners(stage, [look_up(own.rows, self.spawner, "spawner")])
        rows = (row for row in range(len(own.names)) if _holds(self.area, *own.place(row)))
        return explain.spawners(stage, islice(rows, self.limit))


class Bands(Query):
    """A list of bands, each with its `id`, `leader`, and `members` with their `formation` and
    `place` behind and to the right."""

    def answer(self, stage: Stage) -> Any:
        return [
            {
                "id": roster.id,
                "leader": roster.members[0] >> SLOT_BITS,
                "members": [
                    {
                        "actor": member.id,
                        "formation": member.band.type,
                        "place": list(bands.place_of(member)),
                    }
                    for member in filter(None, map(stage.holder_of, roster.members[1:]))
                ],
            }
            for roster in bands.Bands.current().rosters.values()
        ]


class Groups(Query):
    """A list of battle groups, with the fields that frames have, by number."""

    def answer(self, stage: Stage) -> Any:
        return sorted(_records(stage.core.stream.rows("groups")), key=lambda group: group["group"])


class Battles(Query):
    """Who owns each of the battle `nodes`, and the `battles`: each one's `name`, whether it is
    `over`, its `winner`, and its `alliances` with their `sides`, `stance`, `strength`, what they
    `mustered`, and the groups on each of their `objectives`."""

    def answer(self, stage: Stage) -> Any:
        return battles(stage)


class Sieges(Query):
    """A list with each `city`: its `sides`, `perimeter`, `victory` point with its `hold_radius`,
    the share `held`, `seconds_left`, `lanes` with their scores, the `nodes` and `edges` of its
    settlement graph and each `influence` over them, its `entries`, and the `assaults` that are
    making those."""

    def answer(self, stage: Stage) -> Any:
        return sieges()


class Packs(Query):
    """A list of dungeon packs, each with its `name`, `side`, `square` (column and row), that
    square's centre `at` and `width`, its `heading`, `behaviour` and the `reason` for it, where it
    takes the `party` to be, whether it is `frozen`, the ticks to its `next_event`, and its
    `creatures` with their `quarters` and their own `next_event`."""

    area: Box | None = Field(None, description="Only those in this, as x0, y0, x1, y1.")

    def answer(self, stage: Stage) -> Any:
        dungeon = packs.Packs.current().dungeon
        return [
            packs.describe(pack)
            for pack in dungeon.packs.values()
            if _holds(self.area, *dungeon.squares.centre(pack.square))
        ]


class Digest(Query):
    """A hex string that covers the whole state of the world."""

    def answer(self, stage: Stage) -> Any:
        try:
            return snapshot.digest(stage)
        except snapshot.SnapshotError as error:
            raise CommandError(str(error), "refused") from None


QUERIES: dict[str, type[Query]] = {
    query.__name__.lower(): query
    for query in (
        Actor,
        Actors,
        Things,
        Why,
        Knows,
        Path,
        Map,
        Types,
        Security,
        Traces,
        Population,
        Spawners,
        Bands,
        Groups,
        Battles,
        Sieges,
        Packs,
        Digest,
    )
}


def answer(stage: Stage, message: object) -> Any:
    return parse(QUERIES, "what", message, "query").answer(stage)


def packed_answer(world: "World", message: dict[str, Any]) -> Iterator[bytes]:
    """The answer as msgpack, in pieces, so that a server can run ticks between them.

    It shows the world as of the first piece, and only that piece may raise CommandError.
    """
    yield msgpack.packb(world.query(message))
