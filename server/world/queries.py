"""The table of queries, which the Python API and the socket both go through."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, starmap, takewhile
from operator import call
from typing import TYPE_CHECKING, Any

import msgpack
from pydantic import AliasChoices, Field

from ...config.schema.map import CONSOLE_TAGS
from ...config.schema.values import ActorRef, Box, GroupRef, Place, Record, Seconds, Whole
from ...native import SLOT_BITS, Point, enumeration
from ...native.map import Strip
from ...native.navigation import ALL_LINKS, SlicedPath
from ...systems import armies, bands, population
from ...systems import dungeon as dungeons
from ...systems.alarms import Alarms
from ...systems.armies.explain import battles, why_group
from ...systems.combat import fighting
from ...systems.core import CommandError, Game, look_up
from ...systems.core.commands import parse
from ...systems.core.fields import THING_SHEETS
from ...systems.perception import knows
from ...systems.planner import Planning, why
from ...systems.population import explain
from ...systems.siege.explain import sieges
from ...systems.targeting import threats
from . import snapshot
from .pieces import Pieces, cut, in_pieces, keyed, listed, packed_list

if TYPE_CHECKING:
    from .world import World

# The radius, in cells, of the body that a path is for when no type is named.
PLAIN_BODY = 0.3
MOST_MARKS = 2000
# How many of each kind of item take about a millisecond.
SMALL_A_PIECE, PLACES_A_PIECE, PACKS_A_PIECE, ROUTES_A_PIECE, TYPES_A_PIECE = 250, 100, 50, 20, 4
# So many spawners are asked at once why they wait. Any more are asked as their pieces are made.
SPAWNERS_AT_ONCE = 1000


def _listing(count: int, packed: bytes) -> Pieces:
    return packed_list(count, cut(packed))


def _tuples(numbers: Sequence[float], size: int, digits: int) -> Pieces:
    """Numbers that come so many to an item."""

    def item(at: int) -> list[float]:
        return [round(number, digits) for number in numbers[at : at + size]]

    return listed(range(0, len(numbers), size), item, SMALL_A_PIECE)


def _dumped(table: Mapping[str, Record], each: int) -> Pieces:
    """A table of the scenario, which never changes."""
    return keyed(table, lambda name: table[name].model_dump(mode="json"), each)


def _rounded(points: Iterable[Sequence[float]]) -> list[list[float]]:
    return [[round(x, 3), round(y, 3)] for x, y in points]


def _holds(area: Box | None, x: float, y: float) -> bool:
    return area is None or (area[0] <= x <= area[2] and area[1] <= y <= area[3])


class Query(Record):
    """The docstring of a query is its summary."""

    @abstractmethod
    def answer(self, game: Game) -> Any: ...

    def pieces(self, game: Game) -> Iterator[bytes]:
        """The answer as msgpack. It takes what it needs of the world before it returns."""
        return in_pieces(self.answer(game))


class LongQuery(Query):
    """One whose answer can be too long to make between two ticks."""

    @abstractmethod
    def outline(self, game: Game) -> Any:
        """The answer, with Pieces for its long parts."""

    def pieces(self, game: Game) -> Iterator[bytes]:
        return in_pieces(self.outline(game))

    def answer(self, game: Game) -> Any:
        return msgpack.unpackb(b"".join(self.pieces(game)))


class Actor(Query):
    """One actor, with the fields that frames have."""

    actor: ActorRef = Field(description="A name or an id.")

    def answer(self, game: Game) -> Any:
        return msgpack.unpackb(
            game.core.replication.rows("actors", game.actors.find(self.actor).slot)[1]
        )


class Actors(LongQuery):
    """A list of all actors, corpses too, by id."""

    area: Box | None = Field(None, description="Only those in this, as x0, y0, x1, y1.")

    def outline(self, game: Game) -> Any:
        return _listing(*game.core.replication.listing(["actors"], self.area))


class Things(LongQuery):
    """A list of all doors, projectiles, drops, groups, wall pieces and siege engines, by id."""

    def outline(self, game: Game) -> Any:
        return _listing(*game.core.replication.listing(THING_SHEETS, None))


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

    def answer(self, game: Game) -> Any:
        if self.group is not None and self.actor is None:
            return why_group(armies.Groups.current().find(self.group))
        if self.actor is None or self.group is not None:
            raise CommandError("give either actor or group")
        npc = game.actors.find(self.actor)
        lead = npc.alertness.disturbance
        return (
            why(Planning.current(), npc)
            | fighting(npc)
            | {
                "pack": dungeons.pack_of(npc),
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
                    for fact in game.core.perception.enemies(npc.slot)
                    + game.core.perception.friends(npc.slot)
                    if (other := game.actors.get(fact.who))
                ],
                "path": _rounded(game.core.movement.way(npc.handle)),
            }
        )


class Knows(Query):
    """What one actor knows of another: `awareness`, `visible`, `at`, `age` in seconds, `sense`,
    `relation`, `detection`, and whether it has been `startled` by it or has `given_up` on it; nil
    if nothing."""

    actor: ActorRef = Field(description="Who knows.")
    target: ActorRef = Field(description="Of whom.")

    def answer(self, game: Game) -> Any:
        return knows(game.actors.find(self.actor), game.actors.find(self.target, "target"))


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

    def _asked(self, game: Game) -> tuple[Point, Point, float, int]:
        radius, links = PLAIN_BODY * game.scenario.map.cell, ALL_LINKS
        if self.type is not None:
            archetype = game.archetypes.named(self.type)
            radius, links = archetype.spec.body.radius, archetype.link_rules
        return (
            game.places.locate(self.start, "from"),
            game.places.locate(self.to, "to"),
            radius,
            links,
        )

    def answer(self, game: Game) -> Any:
        length = game.core.navigation.path_length(*self._asked(game))
        if length is None:
            return None
        return {"points": _rounded(game.core.navigation.path_points()), "grid_length": length}

    def pieces(self, game: Game) -> Iterator[bytes]:
        return self._found(game.core.navigation.sliced_path(*self._asked(game)))

    def _found(self, sliced: SlicedPath) -> Iterator[bytes]:
        while sliced.in_progress:
            yield b""
            sliced.advance()
        if (way := sliced.way()) is None:
            yield from in_pieces(None)
        else:
            points = _tuples(way[1], 2, 3)
            yield from in_pieces({"points": points, "grid_length": way[0]})


class Map(LongQuery):
    """The map as it is now: `width`, `height`, `cell`, `origin`, `rows` of glyphs, their `legend`,
    `heights` or nil, and its `links`, `nodes`, `areas` and `routes` by name."""

    def outline(self, game: Game) -> Any:
        ground, (width, height) = game.scenario.map, game.size
        strips, glyphs = game.core.map.strips(), dict(enumerate(ground.legend))

        def rows(strip: Strip) -> bytes:
            text = str(strip.terrains, "latin-1").translate(glyphs)
            return b"".join(
                msgpack.packb(text[at : at + width]) for at in range(0, len(text), width)
            )

        heights = packed_list(height, (strip.packed_heights() for strip in strips))
        return (
            ground.model_dump(mode="json", include={"cell", "origin", "legend"})
            | {
                name: _dumped(getattr(ground, name), PLACES_A_PIECE)
                for name in ("links", "nodes", "areas")
            }
            | {
                "routes": keyed(ground.routes, ground.routes.__getitem__, ROUTES_A_PIECE),
                "width": width,
                "height": height,
                "rows": packed_list(height, map(rows, strips)),
                "heights": heights if game.core.map.has_heights else None,
            }
        )


class Types(LongQuery):
    """Each character type by name, with its parts filled in."""

    def outline(self, game: Game) -> Any:
        return _dumped(game.scenario.types, TYPES_A_PIECE)


class Security(Query):
    """The `weather`, each area's level under `alarms`, each console's state under `consoles`, the
    `lures` and bait that are lying about, and the scenario's `weathers`, `levels`, `sides`,
    `combat`
    and the shapes of its `weapons`."""

    def answer(self, game: Game) -> Any:
        alarms = Alarms.current()
        return game.scenario.model_dump(
            mode="json", include={"weathers", "levels", "sides", "combat"}
        ) | {
            "weather": game.agenda.weather,
            "weapons": {
                weapon.name: weapon.model_dump(include={"reach", "arc", "wind_up", "spread"})
                for weapon in reversed(game.weapon_table.weapons)
                if weapon
            },
            "alarms": {name: alarms.level(game.places.areas[name]) for name in alarms.specs},
            "consoles": {
                node.name: node.state
                for tag in CONSOLE_TAGS
                for node in game.places.tagged.get(tag, ())
            },
            "lures": [
                {key: lure[key] for key in ("id", "what", "radius")} | {"at": list(lure["at"])}
                for lure in game.agenda.lures
            ],
        }


class Traces(LongQuery):
    """For drawing: the latest `sounds`, each with `at`, `radius`, `class` and `tick`; the marks of
    `trails`, each as x, y and a freshness up to 1; and the `disturbances` that NPCs are following
    up. Sounds are not kept in a snapshot."""

    area: Box | None = Field(None, description="As x0, y0, x1, y1; by default, everywhere.")
    seconds: Seconds = Field(1.0, description="How far back the sounds go.")

    def outline(self, game: Game) -> Any:
        perception, classes, since = (
            game.core.perception,
            list(enumeration("SOUND")),
            game.tick - game.ticks(self.seconds),
        )
        sounds = [
            {
                "at": [round(x, 3), round(y, 3)],
                "radius": round(radius, 3),
                "class": classes[int(kind)],
                "tick": int(tick),
            }
            for x, y, radius, kind, tick in takewhile(
                lambda echo: echo[4] > since, perception.recent_sounds()
            )
            if _holds(self.area, x, y)
        ]
        leads = [
            (npc.handle, lead.cause, lead.at)
            for npc in game.actors.by_slot
            if npc and (lead := npc.alertness.disturbance) and _holds(self.area, *lead.at)
        ]
        return {
            "sounds": sounds,
            "trails": _tuples(perception.scents(self.area, MOST_MARKS), 3, 2),
            "disturbances": listed(
                leads[:MOST_MARKS],
                lambda lead: {
                    "actor": lead[0] >> SLOT_BITS,
                    "cause": lead[1],
                    "at": _rounded([lead[2]])[0],
                },
                SMALL_A_PIECE,
            ),
        }


class Population(Query):
    """The `budget` in force, how many are `ambient`, `requested` and `corpses`, the `hour`,
    `difficulty` and `variables`, the players' `view` and the `cameras`, the `sim_events` under way,
    each of the `pits`, and each of the `sets` with the `refusal` that holds it back and its
    `reason` in words."""

    def answer(self, game: Game) -> Any:
        return explain.population(game)


class Spawners(LongQuery):
    """A list of spawners, each with its `name`, `at`, how many places are `filled`, its `max`, and
    the `refusal` that keeps it from spawning with its `reason` in words. Over a connection, those
    after the first 1,000 may be as of a later tick."""

    spawner: str | None = Field(None, description="Only this one.")
    area: Box | None = Field(None, description="Or only those in this, as x0, y0, x1, y1.")
    limit: Whole = Field(1000, ge=1, description="The most that are listed.")

    def outline(self, game: Game) -> Any:
        own = population.Spawners.current()
        if self.spawner is not None:
            return explain.spawners(game, [look_up(own.rows, self.spawner, "spawner")])
        rows = own.within(self.area)[: self.limit]
        described = explain.spawners(game, rows[:SPAWNERS_AT_ONCE])
        later = (
            explain.spawners(game, rows[at : at + PLACES_A_PIECE])
            for at in range(SPAWNERS_AT_ONCE, len(rows), PLACES_A_PIECE)
        )
        runs = chain([described], later)
        return packed_list(len(rows), (b"".join(map(msgpack.packb, run)) for run in runs))


class Bands(LongQuery):
    """A list of bands, each with its `id`, `leader`, and `members` with their `formation` and
    `place` behind and to the right."""

    def outline(self, game: Game) -> Any:
        formations, rosters = game.scenario.formations, bands.Bands.current().rosters.values()

        def member(seat: tuple[int, str | None, int]) -> dict[str, Any]:
            place = bands.place_in(formations[seat[1] or ""], seat[2])
            return {"actor": seat[0] >> SLOT_BITS, "formation": seat[1], "place": place}

        def band(number: int, leader: int, seats: list[Any]) -> Iterator[bytes]:
            members = listed(seats, member, SMALL_A_PIECE)
            return in_pieces({"id": number, "leader": leader >> SLOT_BITS, "members": members})

        noted = [
            (
                roster.id,
                roster.members[0],
                [
                    (npc.handle, npc.band.type, npc.band.place)
                    for npc in map(game.actors.get, roster.members[1:])
                    if npc
                ],
            )
            for roster in rosters
        ]
        return packed_list(len(noted), chain.from_iterable(starmap(band, noted)))


class Groups(LongQuery):
    """A list of battle groups, with the fields that frames have, by number."""

    def outline(self, game: Game) -> Any:
        return _listing(*game.core.replication.rows("groups"))  # a group's row is its number


class Battles(Query):
    """Who owns each of the battle `nodes`, and the `battles`: each one's `name`, whether it is
    `over`, its `winner`, and its `alliances` with their `sides`, `stance`, `strength`, what they
    `mustered`, and the groups on each of their `objectives`."""

    def answer(self, game: Game) -> Any:
        return battles(game)


class Sieges(Query):
    """A list with each `city`: its `sides`, `perimeter`, `victory` point with its `hold_radius`,
    the share `held`, `seconds_left`, `lanes` with their scores, the `nodes` and `edges` of its
    settlement graph and each `influence` over them, its `entries`, and the `assaults` that are
    making those."""

    def answer(self, game: Game) -> Any:
        return sieges()


class Packs(LongQuery):
    """A list of dungeon packs, each with its `name`, `side`, `square` (column and row), that
    square's centre `at` and `width`, its `heading`, `behaviour` and the `reason` for it, where it
    takes the `party` to be, whether it is `frozen`, the ticks to its `next_event`, and its
    `creatures` with their `quarters` and their own `next_event`."""

    area: Box | None = Field(None, description="Only those in this, as x0, y0, x1, y1.")

    def outline(self, game: Game) -> Any:
        dungeon = dungeons.Packs.current().dungeon
        noted = [
            dungeons.describing(dungeon, pack)
            for pack in dungeon.packs.values()
            if self.area is None or _holds(self.area, *dungeon.squares.centre(pack.square))
        ]
        return listed(noted, call, PACKS_A_PIECE)


class Digest(Query):
    """A hex string that covers the whole state of the world."""

    def answer(self, game: Game) -> Any:
        try:
            return snapshot.digest(game)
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


def answer(game: Game, message: object) -> Any:
    return parse(QUERIES, "what", message, "query").answer(game)


def packed_answer(world: "World", message: dict[str, Any]) -> Iterator[bytes]:
    """The answer as msgpack, in pieces, so that a server can run ticks between them.

    It shows the world as of the first piece, and only that piece may raise CommandError. A
    piece may be empty.
    """
    with world._entered():
        pieces = parse(QUERIES, "what", message, "query").pieces(world._game)
        piece = next(pieces, None)
    while piece is not None:
        yield piece
        with world._entered():
            piece = next(pieces, None)
