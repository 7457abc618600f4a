"""Draws a run as SVG: the map, each actor's track, and where actors died."""

import itertools
import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import Any
from xml.sax.saxutils import escape

from ..world.world import World
from .printable import printable

SIDE_COLOURS = {
    "blue": "#1f6fd0",
    "red": "#d1372b",
    "green": "#1b9145",
    "purple": "#a23bc4",
    "orange": "#d9830f",
    "cyan": "#0f9aa8",
    "brown": "#7a5a3a",
}
DOOR_COLOURS = {"open": "#e2cfa4", "closed": "#a9741f", "locked": "#6b2f0c"}
FLOOR, HIGH_GROUND = "#f6f3ea", "#8a7a55"
WIDTH = 1200
MAX_POINTS = 400_000
SAMPLES_A_SECOND = 10
MAX_LABELS = 60
# Metres a second. A faster move between two samples is a teleport, and is not drawn.
TELEPORT_SPEED = 25


def terrain_colour(terrain: dict[str, Any]) -> str | None:
    if terrain["blocked"]:
        return "#3b3f47" if terrain["opaque"] else "#9db7cc"
    marks = (("harm", "#f2a07b"), ("opaque", "#c9c9cf"), ("hiding", "#b5d3a0"), ("edge", "#efd9a0"))
    rough = "#ddd0b3" if terrain["cost"] > 1 else None
    return next((colour for mark, colour in marks if terrain[mark]), rough)


def side_colours(sides: Collection[str]) -> dict[str, str]:
    """A side that is named after a colour gets it. The other sides share the remaining colours."""
    taken = {side.lower() for side in sides}
    spare = [colour for name, colour in SIDE_COLOURS.items() if name not in taken]
    others = itertools.cycle(spare or SIDE_COLOURS.values())
    return {side: SIDE_COLOURS.get(side.lower()) or next(others) for side in sides}


@dataclass
class Track:
    last: dict[str, Any]
    strokes: list[list[tuple[float, float]]] = field(default_factory=list)


class Picture:
    def __init__(self, world: World, ticks: int) -> None:
        self._world = world
        self._tracks: dict[int, Track] = {}
        self._deaths: list[dict[str, Any]] = []
        actor_count = len(world.actors())
        self._every = max(world.rate // SAMPLES_A_SECOND, ticks * actor_count // MAX_POINTS, 1)
        self._sample()

    def watch(self, events: list[dict[str, Any]]) -> None:
        """Call after each tick."""
        for event in events:
            if event["kind"] == "died" and event["actor"] in self._world._game.actors.by_id:
                self._deaths.append(self._world.actor(event["actor"]))
            elif event["kind"] == "removed" and event["actor"] in self._tracks:
                self._tracks[event["actor"]].last["alive"] = False
        if self._world.tick % self._every == 0:
            self._sample()

    def _sample(self) -> None:
        max_move = TELEPORT_SPEED * self._every / self._world.rate
        for actor in self._world.actors():
            at = actor["x"], actor["y"]
            track = self._tracks.setdefault(actor["id"], Track(actor, [[at]]))
            track.last = actor
            moved = math.dist(track.strokes[-1][-1], at)
            if moved > max_move:
                track.strokes.append([at])
            elif moved:
                track.strokes[-1].append(at)

    def svg(self) -> str:
        self._sample()
        world_map = self._world.query({"what": "map"})
        (x, y), cell = world_map["origin"], world_map["cell"]
        width, height = world_map["width"] * cell, world_map["height"] * cell
        unit = max(width, height) / WIDTH
        sides = dict.fromkeys(track.last["side"] for track in self._tracks.values())
        colours = side_colours(sides)
        caption = 30 * unit
        box = f"{x} {y} {width} {height + caption}"
        parts = [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width / unit:.0f}"'
            f' height="{(height + caption) / unit:.0f}" viewBox="{box}"'
            f' font-family="sans-serif" stroke-linejoin="round" stroke-linecap="round">',
            f'<rect x="{x}" y="{y}" width="{width}" height="{height + caption}" fill="{FLOOR}"/>',
            f'<g transform="translate({x} {y}) scale({cell})" shape-rendering="crispEdges">',
            *_cells(world_map),
            "</g>",
            *self._map_features(world_map, unit),
            *self._actors(colours, unit),
            _text(x + 8 * unit, y + height + 20 * unit, unit, self._caption(colours)),
            "</svg>\n",
        ]
        return "\n".join(parts)

    def _caption(self, colours: dict[str, str]) -> str:
        sides = (
            f'<tspan dx="16" fill="{colour}">{escape(printable(side))}</tspan>'
            for side, colour in colours.items()
        )
        seconds = self._world.tick / self._world.rate
        return f"{seconds:g} s; a ring is a start, a cross is a death" + "".join(sides)

    def _map_features(self, world_map: dict[str, Any], unit: float) -> Iterator[str]:
        for door in self._world.query({"what": "things"}):
            if door["kind"] == "door":
                width, height = door["width"], door["height"]
                yield (
                    f'<rect x="{door["x"] - width / 2}" y="{door["y"] - height / 2}"'
                    f' width="{width}" height="{height}" fill="{DOOR_COLOURS[door["state"]]}"/>'
                )
        for area in world_map["areas"].values():
            x0, y0, x1, y1 = area["rect"] or (0, 0, 0, 0)
            corners = area["polygon"] or [(x0, y0), (x1, y0), (x1, y1), (x0, y1)]
            yield _dashed(corners + corners[:1], "#4d9a8c", unit)
        for route in world_map["routes"].values():
            yield _dashed(route, "#b0569b", unit)
        for name, node in itertools.islice(world_map["nodes"].items(), MAX_LABELS):
            x, y = node["at"]
            yield f'<circle cx="{x}" cy="{y}" r="{3 * unit:g}" fill="#4d9a8c"/>'
            label = f'<tspan fill="#2f7468">{escape(printable(name))}</tspan>'
            yield _text(x + 5 * unit, y + 14 * unit, unit, label)
        for link in world_map["links"].values():
            yield _dashed([link["start"], link["end"]], "#555", unit)

    def _actors(self, colours: dict[str, str], unit: float) -> Iterator[str]:
        types = self._world._game.scenario.types
        labels = MAX_LABELS
        for track in self._tracks.values():
            actor, colour = track.last, colours[track.last["side"]]
            radius = max(types[actor["type"]].body.radius, 1.5 * unit)
            line = f'stroke="{colour}" stroke-width="{1.2 * unit:g}"'
            way = "".join("M" + "L".join(f"{x} {y}" for x, y in run) for run in track.strokes)
            x, y = track.strokes[0][0]
            yield f'<path d="{way}" fill="none" {line} opacity="0.55"/>'
            yield f'<circle cx="{x}" cy="{y}" r="{radius / 2:g}" fill="none" {line}/>'
            x, y, angle = actor["x"], actor["y"], math.radians(actor["heading"])
            if actor["alive"]:
                ahead = 1.8 * radius
                nose = f"M{x} {y}l{ahead * math.cos(angle):g} {ahead * math.sin(angle):g}"
                yield f'<circle cx="{x}" cy="{y}" r="{radius:g}" fill="{colour}"/>'
                yield f'<path d="{nose}" {line}/>'
            if actor["name"] and labels:
                labels -= 1
                yield _text(x + radius * 1.5, y - radius, unit, escape(printable(actor["name"])))
        for dead in self._deaths:
            size = max(0.7, 5 * unit)
            x, y = dead["x"] - size / 2, dead["y"] - size / 2
            yield (
                f'<path d="M{x:g} {y:g}l{size:g} {size:g}m0 {-size:g}l{-size:g} {size:g}"'
                f' stroke="{colours.get(dead["side"], "#000")}" stroke-width="{2 * unit:g}"/>'
            )


def _dashed(points: list[Any], colour: str, unit: float) -> str:
    way = "L".join(f"{x} {y}" for x, y in points)
    dashes = f'stroke-width="{1.5 * unit:g}" stroke-dasharray="{4 * unit:g}"'
    return f'<path d="M{way}" fill="none" stroke="{colour}" {dashes}/>'


def _text(x: float, y: float, unit: float, markup: str) -> str:
    # Scaled with a transform, because renderers draw very small font sizes badly.
    return (
        f'<text transform="translate({x:g} {y:g}) scale({unit:g})" font-size="13">{markup}</text>'
    )


def _runs(rows: list[Any]) -> dict[Any, str]:
    """For each value, a path that covers its cells."""
    paths: dict[Any, list[str]] = {}
    for y, row in enumerate(rows):
        x = 0
        for value, run in itertools.groupby(row):
            length = len(list(run))
            paths.setdefault(value, []).append(f"M{x} {y}h{length}v1h-{length}z")
            x += length
    return {value: "".join(path) for value, path in paths.items()}


def _cells(world_map: dict[str, Any]) -> Iterator[str]:
    heights = _runs(world_map["heights"] or [])
    lowest, highest = min(heights, default=0), max(heights, default=0)
    for height, path in heights.items():
        if height > lowest:
            shade = 0.6 * (height - lowest) / (highest - lowest)
            yield f'<path d="{path}" fill="{HIGH_GROUND}" opacity="{shade:.2f}"/>'
    for glyph, path in _runs(world_map["rows"]).items():
        if colour := terrain_colour(world_map["legend"][glyph]):
            yield f'<path d="{path}" fill="{colour}"/>'
