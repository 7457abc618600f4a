"""Turns a Tiled map into cells, and its objects into actors, routes, nodes, doors and areas."""

from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, get_args

from ...loading.faults import Fault, Key, ScenarioError, ValidationIssue, key_text, quote, unknown
from ...loading.inheritance import validate
from ...schema.map import Door, MapSpec, Node, NodeTag
from ...schema.scenario import ActorSpec
from ...schema.settings import Limits
from ...schema.values import MAX_COORDINATE, MAX_HEIGHT, MAX_NAME_BYTES, Record
from ..floors import DrawnFloor
from ..grid import FLOOR
from .document import Document, TiledObject
from .files import number, reading
from .leniency import Leniency
from .painting import Painter
from .shapes import Point, covered_runs
from .unused import unused_layers

# The keys of [[actors]] that an object's properties may give.
ACTOR_KEYS = set(ActorSpec.model_fields) - {"name", "at", "within"}
DOORS = "doors"
# An area on a floor starts this many metres below it, and ends as far below the next floor.
AREA_MARGIN = 0.5
# By an object's class: the key of a city that it gives.
CITY_CLASSES = {
    "city_wall": "walls",
    "city_gate": "gates",
    "perimeter": "perimeter",
    "deployment_line": "lines",
    "victory_point": "victory",
    "street": "streets",
}
JOBS = ("route", "patrol", "wander", "leader", "work", "confinement")
NUMBER_KEYS = {"heading", "count", "level", "wander", "respawn"}
# By an object's class: what it becomes, and the keys that its properties may give.
READ_AS: dict[str, tuple[type[Record], Collection[str]]] = {
    "actor": (ActorSpec, ACTOR_KEYS),
    "node": (Node, set(Node.model_fields) - {"at"}),
    "door": (Door, ["state"]),
}


@dataclass
class TiledMap:
    width: int
    height: int
    cells: bytearray
    # The cells that each rule has blocked; below 0 for those that doors have opened.
    blocked_by: dict[str, int]
    # The scenario's map, with the origin moved to the first cell and the objects added.
    spec: MapSpec
    floors: list[DrawnFloor] = field(default_factory=list)
    actors: list[ActorSpec] = field(default_factory=list)
    # Which object each actor, door, node and area came from.
    origins: dict[Key, str] = field(default_factory=dict)
    warnings: list[Fault] = field(default_factory=list)


def _settings(obj: TiledObject) -> dict[str, Any]:
    """Drops empty properties and parses numbers, since Tiled makes each new property a string."""
    found = {key: value for key, value in obj.properties.items() if value != ""}
    for key in NUMBER_KEYS & found.keys():
        if isinstance(found[key], str):
            found[key] = number(found, key)
    return found


def _tags(written: object) -> list[Any]:
    return written if isinstance(written, list) else str(written).replace(",", " ").split()


class _Objects:
    def __init__(
        self, document: Document, made: TiledMap, types: Collection[str], leniency: Leniency
    ) -> None:
        self._document, self._made, self._leniency = document, made, leniency
        self._types = {name.casefold(): name for name in types}
        self._origin, self._cell = made.spec.origin, made.spec.cell
        self._objects = [obj for layer in document.layers for obj in layer.objects]
        for obj in self._objects:
            self._drop_unusable_defaults(obj)
        self._by_id = {obj.id: obj for obj in self._objects}
        self._first_named = {(self._role(obj), obj.name): obj for obj in reversed(self._objects)}
        self.tables: dict[str, dict[str, Any]] = {
            name: {} for name in ("doors", "nodes", "areas", "routes", "cities")
        }
        self.actors: list[tuple[TiledObject, dict[str, Any]]] = []
        for obj in self._objects:
            with reading(document.path, obj.label):
                self._read_object(obj)

    def _drop_unusable_defaults(self, obj: TiledObject) -> None:
        for key in obj.inherited:
            if reason := self._why_unusable(obj, key):
                self._document.project.ignore(obj.kind, key, reason)
                del obj.properties[key]

    def _why_unusable(self, obj: TiledObject, key: str) -> str | None:
        kind = "actor" if self._role(obj) == "actor" else obj.kind.casefold()
        value = obj.properties[key]
        if key in NUMBER_KEYS or (kind == "city_gate" and key in ("width", "health")):
            try:
                value = number(obj.properties, key) if isinstance(value, str) else value
            except ValueError:
                return f"should be a number, not {quote(value)}"
        model, keys = READ_AS.get(kind, (Node, ()))
        if key not in keys:
            return None
        if key == "type" and value not in list(self._types.values()):
            return unknown("type", value, self._types.values())
        if kind == "actor" and key in JOBS:
            if key == "leader" and value == obj.name:
                return f"{obj.label} cannot lead itself"
            if any(obj.properties.get(job) for job in JOBS if job not in obj.inherited):
                return "it does not apply to an object that has a job of its own"
        issues: list[ValidationIssue] = []
        validate(model, {key: _tags(value) if key == "tags" else value}, (), issues)
        return next((message for where, message in issues if where[:1] == (key,)), None)

    def _metres(self, point: Point) -> list[float]:
        return [round(self._origin[axis] + point[axis] * self._cell, 4) for axis in (0, 1)]

    def _floor_of(self, obj: TiledObject) -> DrawnFloor | None:
        return next((floor for floor in self._made.floors if floor.height == obj.floor), None)

    def _point(self, obj: TiledObject, point: Point) -> list[float]:
        """In metres. On a map with floors, it has the z of the ground on the object's floor."""
        made, floor = self._made, self._floor_of(obj)
        column = int(point[0] // 1) - self._document.columns.start
        row = int(point[1] // 1) - self._document.rows.start
        if not (made.floors and 0 <= column < made.width and 0 <= row < made.height):
            return self._metres(point)
        if not floor and made.spec.heights:
            return self._metres(point)
        code = (floor or made).cells[row * made.width + column]
        rise = list(made.spec.legend.values())[code].height
        return [*self._metres(point), (obj.floor or 0) + rise]

    def _heights(self, obj: TiledObject) -> list[float] | None:
        """The heights that an area covers: those of its floor, if it is in a floor's group."""
        if obj.floor is None:
            return None
        above = (z - AREA_MARGIN for z in self._document.floors if z > obj.floor)
        return [obj.floor - AREA_MARGIN if obj.floor else -MAX_HEIGHT, next(above, MAX_HEIGHT)]

    def _role(self, obj: TiledObject) -> str:
        kind = obj.kind.casefold()
        return (
            "actor"
            if kind in self._types
            else kind
            if kind in ("actor", "route", "door")
            else "place"
        )

    def _name(self, obj: TiledObject) -> str:
        """A unique name. Where objects of one role share a name, all but the first get their id."""
        name = obj.name or obj.kind.casefold()
        if not obj.name or self._first_named[self._role(obj), name] is not obj:
            name += f"#{obj.id}"
        return name if len(name.encode()) <= MAX_NAME_BYTES else f"object#{obj.id}"

    def _add(self, table: str, obj: TiledObject, record: object) -> None:
        self.tables[table][self._name(obj)] = record
        self._made.origins["map", table, self._name(obj)] = obj.label

    def _read_object(self, obj: TiledObject) -> None:
        kind, props = obj.kind.casefold(), _settings(obj)
        at, outline = self._point(obj, obj.centre), [self._metres(point) for point in obj.outline]
        if self._role(obj) == "actor":
            self._actor(obj, at)
        elif kind == "route":
            self._add("routes", obj, [self._point(obj, point) for point in obj.outline])
        elif kind == "door":
            self._door(obj)
        elif kind in CITY_CLASSES:
            self._city(obj, kind, at[:2], outline)
        elif kind == "node":
            given = {key: props[key] for key in Node.model_fields if key in props}
            self._add("nodes", obj, given | {"at": at, "tags": self._node_tags(obj)})
        elif kind == "area" or obj.name:
            if kind == "area" or obj.solid:
                self._add("areas", obj, {"polygon": outline, "heights": self._heights(obj)})
            if max(map(abs, at)) <= MAX_COORDINATE:
                self._add("nodes", obj, {"at": at})

    def _node_tags(self, obj: TiledObject) -> list[Any]:
        written, known = obj.properties.get("tags", ""), get_args(NodeTag)
        if not isinstance(written, list):
            return _tags(written)
        for index, tag in enumerate(written):
            if tag not in known:
                key = f"{obj.label}: tags[{index}]"
                self._leniency.ignore(self._document.path, key, unknown("tag", tag, known))
        return [tag for tag in written if tag in known]

    def _city(
        self, obj: TiledObject, kind: str, at: list[float], outline: list[list[float]]
    ) -> None:
        props = _settings(obj)
        name = str(props.get("city", "city"))
        self._made.origins.setdefault(("map", "cities", name), obj.label)
        city, ring = self.tables["cities"].setdefault(name, {}), outline + outline[:1] * obj.solid
        if kind == "perimeter" and ring[0] != ring[-1]:
            raise ValueError("is an open perimeter (draw it as a polygon)")
        if kind in ("perimeter", "victory_point"):
            city[CITY_CLASSES[kind]] = ring[:-1] if kind == "perimeter" else at
            return
        keys = {"city_gate": ("width", "health"), "deployment_line": ("heading",)}.get(kind)
        record = {"at": at} | {key: number(props, key) for key in keys or () if key in props}
        city.setdefault(CITY_CLASSES[kind], []).append(record if keys else ring)

    def _named(self, key: str, value: object) -> object:
        """An object's id becomes its name."""
        if not isinstance(value, int | float):
            return value
        if value not in self._by_id:
            raise ValueError(f"{key}: there is no object {value:g}")
        return self._name(self._by_id[int(value)])

    def _actor(self, obj: TiledObject, at: list[float]) -> None:
        record = {key: value for key, value in _settings(obj).items() if key in ACTOR_KEYS}
        for key in ("route", "patrol", "leader"):
            # A property of Tiled's object type holds an id, with 0 for none.
            if isinstance(wanted := record.pop(key, 0), list):
                record[key] = [self._named(key, item) for item in wanted if item != 0]
            elif wanted != 0:
                record[key] = self._named(key, wanted)
        record.setdefault("type", self._types.get(obj.kind.casefold(), "soldier"))
        record.setdefault("side", "players" if record["type"] == "player" else "npcs")
        record.setdefault("heading", obj.rotation)
        self.actors.append(
            (obj, record | {"at": at, "name": self._name(obj) if obj.name else None})
        )

    def _door(self, obj: TiledObject) -> None:
        document, made = self._document, self._made
        runs = [run for run in covered_runs(obj.outline, document.rows) if run[2] > run[1]]
        column, row = (int(along // 1) for along in obj.centre)
        rows, lefts, rights = zip(*runs or [(row, column, column + 1)], strict=True)
        left, right = (
            max(min(lefts), document.columns.start),
            min(max(rights), document.columns.stop),
        )
        if left >= right or rows[0] not in document.rows:
            raise ValueError("is a door that lies off the map")
        if len(set(lefts)) > 1 or len(set(rights)) > 1:
            raise ValueError("is a door, so the cells that it covers should make a rectangle")
        # A door is usually drawn over its wall.
        terrains = list(made.spec.legend.values())
        floor = bytes([list(made.spec.legend).index(FLOOR)]) * (right - left)
        upper = self._floor_of(obj)
        cells = (upper or made).cells
        for row in range(rows[0], rows[-1] + 1):
            start = (row - document.rows.start) * made.width + left - document.columns.start
            if opened := sum(terrains[code].blocked for code in cells[start : start + len(floor)]):
                made.blocked_by[DOORS] = made.blocked_by.get(DOORS, 0) - opened
            cells[start : start + len(floor)] = floor
            if upper:
                upper.present[start : start + len(floor)] = b"\x01" * len(floor)
        record = {
            "at": self._point(obj, (left + 0.5, rows[0] + 0.5)),
            "size": [right - left, rows[-1] + 1 - rows[0]],
        }
        self._add("doors", obj, record | {"state": _settings(obj).get("state", "closed")})


def read_tiled(
    path: Path, spec: MapSpec, limits: Limits, types: Collection[str], leniency: Leniency
) -> TiledMap:
    document = Document(path, limits, spec.legend, leniency)
    layers = dict.fromkeys(name for layer in document.layers for name in layer.names)
    if "collision_layers" in spec.model_fields_set:
        for name in spec.collision_layers:
            if name.casefold() not in (layer.strip().casefold() for layer in layers):
                message = unknown("layer", name, layers)
                raise ScenarioError([Fault(str(path), None, "map.collision_layers", message)])
    painter = Painter(document, spec)
    columns, rows = document.columns, document.rows
    made = TiledMap(len(columns), len(rows), painter.cells, dict(painter.rules), spec)
    made.floors = list(painter.floors.values())
    origin = spec.origin[0] + columns.start * spec.cell, spec.origin[1] + rows.start * spec.cell
    update: dict[str, Any] = {"origin": origin}
    if spec.objects:
        objects, faults = _Objects(document, made, types, leniency), []
        issues: list[ValidationIssue] = []
        placed = validate(MapSpec, objects.tables, ("map",), issues)
        for key, message in issues:
            faults.append(
                Fault(str(path), None, f"{made.origins[key[:3]]}: {key_text(key[3:])}", message)
            )
        for obj, record in objects.actors:
            issues = []
            if actor := validate(ActorSpec, record, (), issues):
                made.origins["actors", len(made.actors)] = obj.label
                made.actors.append(actor)
            faults += [
                Fault(str(path), None, f"{obj.label}: {key_text(key)}", text)
                for key, text in issues
            ]
        if faults:
            raise ScenarioError(faults)
        for table in objects.tables:
            update[table] = getattr(placed, table) | getattr(spec, table)
            for name in getattr(spec, table):
                made.origins.pop(("map", table, name), None)
        for name, drawn in placed.cities.items() if placed else ():
            if name not in spec.cities:
                continue
            own = {
                key: getattr(drawn, key)
                for key in drawn.model_fields_set
                if not getattr(spec.cities[name], key)
            }
            update["cities"][name] = spec.cities[name].model_copy(update=own)
    made.spec = spec.model_copy(update=update)
    made.warnings = [
        *document.project.warnings,
        *leniency.warnings,
        *unused_layers(document, painter, spec),
    ]
    return made
