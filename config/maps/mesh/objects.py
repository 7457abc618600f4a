"""Turns a mesh's markers into actors, routes, nodes, doors, links and areas."""

from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from ....native import heading_of
from ...loading.faults import Fault, Key, ScenarioError, ValidationIssue, key_text
from ...loading.inheritance import validate
from ...pacing import pause_point
from ...schema.map import MAX_DOORS, Area, Door, Link, MapSpec, Node
from ...schema.scenario import ActorSpec
from ...schema.values import MAX_COORDINATE, MAX_HEIGHT, MAX_NAME_BYTES
from .doors import Doorways
from .geometry import to_world, whole_level
from .markers import LINK_CLASSES, SEPARATOR, Marker, outline_of, settings
from .scene import Floats, SceneObject, compose, transformed

TABLES = ("nodes", "doors", "areas", "routes", "links")
# The keys of an actor that name another object.
REFERENCES = (
    "route",
    "leader",
    "patrol",
    "work",
    "confinement",
    "menace",
    "pursuit_area",
    "alarm_post",
    "archer_post",
    "area",
)
# What an empty stands for when it is an area: the cube that Blender draws for it.
CUBE = np.array(list(product((-1.0, 1.0), repeat=3)))


def _rounded(numbers: Any) -> list[Any]:
    """Takes out the noise of 32-bit floats. Adding 0 turns -0 into 0."""
    rounded: list[Any] = (np.round(numbers, 4) + 0.0).tolist()
    return rounded


def _hull(points: Floats) -> list[list[float]]:
    """The convex outline of some points, as seen from above."""
    ordered, outline = _rounded(np.unique(np.round(points[:, :2], 4), axis=0)), []
    for half in (ordered, ordered[::-1]):
        chain: list[list[float]] = []
        for x, y in half:
            while len(chain) > 1:
                (ax, ay), (bx, by) = chain[-2:]
                if (bx - ax) * (y - ay) > (by - ay) * (x - ax):
                    break
                chain.pop()
            chain.append([x, y])
        outline += chain[:-1]
    return outline


class Objects:
    """`spec` is the scenario's map with the objects added. Raises ScenarioError."""

    def __init__(
        self, path: Path, markers: list[Marker], spec: MapSpec, doorways: Doorways
    ) -> None:
        self._path, self._axes, self._doorways = path, to_world(spec), doorways
        self.spec = spec
        self.actors: list[ActorSpec] = []
        # Which object each actor, door, node and so on came from.
        self.origins: dict[Key, str] = {}
        self._tables: dict[str, dict[str, Any]] = {name: {} for name in (*TABLES, "actors")}
        self._short_names = {m.source.name: m.name for m in markers if SEPARATOR in m.source.name}
        self._faults: list[Fault] = []
        for marker in markers:
            pause_point()
            try:
                self._read(marker)
            except ValueError as error:
                self._faults.append(Fault(str(path), None, marker.source.label, str(error)))
        self._add_to_spec()

    def _add_to_spec(self) -> None:
        issues: list[ValidationIssue] = []
        tables = {name: self._tables[name] for name in TABLES}
        placed = validate(MapSpec, tables, ("map",), issues)
        for key, message in issues:
            self._fault(self.origins.get(key[:3], key_text(key)), key[3:], message)
        if len(doors := self._tables["doors"] | self.spec.doors) > MAX_DOORS:
            self._fault("", (), f"has {len(doors):,} doors; the most is {MAX_DOORS:,}")
        if self._faults:
            raise ScenarioError(self._faults)
        for table in TABLES:
            for name in getattr(self.spec, table):
                self.origins.pop(("map", table, name), None)
        self.spec = self.spec.model_copy(
            update={table: getattr(placed, table) | getattr(self.spec, table) for table in TABLES}
        )

    def _fault(self, label: str, key: Key, message: str) -> None:
        where = f"{label}: {key_text(key)}".removesuffix(": ")
        self._faults.append(Fault(str(self._path), None, where, message))

    def _read(self, marker: Marker) -> None:
        if marker.kind == "actor":
            self._actor(marker)
        elif marker.kind == "node":
            self._node(marker)
        elif marker.kind == "route":
            self._add("routes", marker, self._points(marker, least=1))
        elif marker.kind == "door":
            fitted = self._doorways.fit(self._extent(marker.source, with_children=True))
            self._add("doors", marker, settings(marker, Door, but=()) | fitted)
        elif marker.kind in LINK_CLASSES:
            self._link(marker)
        else:
            self._area(marker)

    def _name(self, table: str, marker: Marker) -> str:
        """A unique name. Of objects that share one, all but the first get their number."""
        name, number = marker.name, marker.source.number
        if not name or name in self._tables[table]:
            name = f"{name or marker.kind}#{number}"
        fits = name.isprintable() and len(name.encode()) <= MAX_NAME_BYTES
        return name if fits else f"object#{number}"

    def _add(self, table: str, marker: Marker, record: object) -> None:
        name = self._name(table, marker)
        self._tables[table][name] = record
        self.origins["map", table, name] = marker.source.label

    def _extent(self, source: SceneObject, with_children: bool = False) -> Floats:
        """The vertices of an object that has a mesh, or else its position."""
        drawn = source.family() if with_children else [source]
        parts = [whole_level([part], self._axes).vertices for part in drawn if part.shape]
        points = np.concatenate(parts or [compose(self._axes, source.transform)[None, :, 3]])
        if not (np.abs(points) <= (MAX_COORDINATE, MAX_COORDINATE, MAX_HEIGHT)).all():
            raise ValueError("is too far from the origin")
        return points

    def _position(self, source: SceneObject) -> list[float]:
        """For a mesh that stands in for something: the middle of its base."""
        points = self._extent(source)
        low, high = points.min(axis=0), points.max(axis=0)
        return _rounded([*(low[:2] + high[:2]) / 2, low[2]])

    def _heading(self, source: SceneObject) -> float:
        x, y = compose(self._axes, source.transform)[:2, 0]
        return round(heading_of(x, y), 3) % 360 if x or y else 0.0

    def _points(self, marker: Marker, least: int) -> list[list[float]]:
        if len(children := outline_of(marker)) < least:
            raise ValueError(f"is a {marker.kind}, so it needs children that are its points")
        return [self._position(child) for child in children]

    def _with_short_names(self, keys: dict[str, Any]) -> dict[str, Any]:
        """Lets a key name an object in full: `area__yard` for `yard`."""
        for key in REFERENCES:
            if isinstance(name := keys.get(key), str):
                keys[key] = self._short_names.get(name, name)
        return keys

    def _actor(self, marker: Marker) -> None:
        keys = self._with_short_names(settings(marker, ActorSpec, but=("name", "at", "within")))
        if isinstance(route := keys.get("route"), list):
            keys["route"] = [self._short_names.get(str(stop), stop) for stop in route]
        if str(keys.get("type", "actor")).casefold() == "actor":
            keys["type"] = "soldier"
        keys.setdefault("side", "players" if keys["type"] == "player" else "npcs")
        keys.setdefault("heading", self._heading(marker.source))
        name = self._name("actors", marker)
        self._tables["actors"][name] = None
        keys |= {"at": self._position(marker.source), "name": name if marker.name else None}
        issues: list[ValidationIssue] = []
        if actor := validate(ActorSpec, keys, (), issues):
            self.origins["actors", len(self.actors)] = marker.source.label
            self.actors.append(actor)
        for key, message in issues:
            self._fault(marker.source.label, key, message)

    def _node(self, marker: Marker) -> None:
        keys = self._with_short_names(settings(marker, Node, but=()))
        if heading := self._heading(marker.source):
            keys.setdefault("heading", heading)
        self._add("nodes", marker, keys | {"at": self._position(marker.source)})

    def _link(self, marker: Marker) -> None:
        *_, start, end = self._position(marker.source), *self._points(marker, least=1)
        keys = settings(marker, Link, but=()) | {"start": start, "end": end}
        self._add("links", marker, keys | ({} if marker.kind == "link" else {"kind": marker.kind}))

    def _area(self, marker: Marker) -> None:
        source, spec = marker.source, self.spec
        if outline_of(marker):
            points = np.array(self._points(marker, least=3))
            polygon = points[:, :2].tolist()
        else:
            transform = compose(self._axes, source.transforms())
            points = self._extent(source) if source.shape else transformed(transform, CUBE)
            polygon = _hull(points)
        low, high = points[:, 2].min(), points[:, 2].max()
        heights = _rounded([low - spec.max_step, max(high, low + spec.headroom)])
        keys = {"heights": heights} | settings(marker, Area, but=("rect",)) | {"polygon": polygon}
        if isinstance(keys.get("alarm"), str):
            keys["alarm"] = {"side": keys["alarm"]}
        self._add("areas", marker, keys)
