"""Draws a run as SVG: the map, each actor's track, and where actors died."""

import itertools
import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple
from xml.sax.saxutils import escape

from ...config.loading.faults import quote
from ...protocol import MapMirror
from ..world.world import World
from .floor_view import ViewError, actor_ref, box_of, check_floor, floor_name, floor_of_point
from .picture_cells import FLOOR, FloorImages, cell_paths
from .picture_light import Night, lamp_mark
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
OBSTACLE, EXIT = "#a98a62", "#c2338f"
# In pixels: the longer side of a picture's one panel, the least for each of several, and the height
# of a line of text.
WIDTH, MIN_PANEL_WIDTH, CAPTION = 1200, 500, 30
FONT_SIZE = 13
# The opacity of what is on another floor.
FAINT = 0.15
MAX_POINTS = 400_000
SAMPLES_A_SECOND = 10
MAX_LABELS = 60
# Keeps a label readable over a wall.
HALO = f'stroke="{FLOOR}" stroke-width="3" paint-order="stroke"'
# Metres a second. A faster move between two samples is a teleport, and is not drawn.
TELEPORT_SPEED = 25


def side_colours(sides: Collection[str]) -> dict[str, str]:
    """A side that is named after a colour gets it. The other sides share the remaining colours."""
    taken = {side.lower() for side in sides}
    spare = [colour for name, colour in SIDE_COLOURS.items() if name not in taken]
    others = itertools.cycle(spare or SIDE_COLOURS.values())
    return {side: SIDE_COLOURS.get(side.lower()) or next(others) for side in sides}


class Stroke(NamedTuple):
    """A part of a track that is all on one floor."""

    floor: int
    points: list[tuple[float, float]]


@dataclass
class Track:
    last: dict[str, Any]
    strokes: list[Stroke]


# An SVG element, and the floor that it is on.
Mark = tuple[int, str]


class Picture:
    """A level with floors gets a panel for each, on which the other floors are faint."""

    def __init__(
        self, world: World, ticks: int, floor: int | None = None, follow: str | None = None
    ) -> None:
        """It raises ViewError for a floor that is not there, and so does `svg` for an actor."""
        self._world, self._floor = world, floor
        self._follow = None if follow is None else actor_ref(follow)
        self._map = MapMirror()
        self._fetch_map()
        check_floor(self._map, floor or 0)
        self._tracks: dict[int, Track] = {}
        self._deaths: list[dict[str, Any]] = []
        actor_count = len(world.actors())
        self._every = max(world.rate // SAMPLES_A_SECOND, ticks * actor_count // MAX_POINTS, 1)
        self._sample()

    def _fetch_map(self) -> None:
        query = self._map.request()
        del query["op"]
        self._map.load(self._world.query(query))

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
        has_floors = len(self._map.floors) > 1
        for actor in self._world.actors():
            at, floor = (
                (actor["x"], actor["y"]),
                self._map.floor_at(actor["z"]) if has_floors else 0,
            )
            track = self._tracks.setdefault(actor["id"], Track(actor, [Stroke(floor, [at])]))
            teleported = actor["teleports"] != track.last["teleports"]
            track.last, stroke = actor, track.strokes[-1]
            moved = math.inf if teleported else math.dist(stroke.points[-1], at)
            if 0 < moved <= max_move:
                stroke.points.append(at)
            if moved > max_move or floor != stroke.floor:
                track.strokes.append(Stroke(floor, [at]))

    def _is_followed(self, track: Track) -> bool:
        return self._follow is not None and self._follow in (track.last["id"], track.last["name"])

    def _floors_to_draw(self) -> list[int]:
        followed = [track for track in self._tracks.values() if self._is_followed(track)]
        if self._follow is not None and not followed:
            raise ViewError(f"--follow: the run had no actor {quote(str(self._follow))}")
        if self._floor is not None:
            return [self._floor]
        visited = {stroke.floor for track in followed for stroke in track.strokes}
        return sorted(visited or range(len(self._map.floors)))

    def svg(self) -> str:
        self._sample()
        # The tracks are already divided among the floors that the level began with.
        first_floors = self._map.floors
        self._fetch_map()
        self._map.floors = first_floors
        floors, (x, y), cell = self._floors_to_draw(), self._map.origin[:2], self._map.cell
        width, height = self._map.width * cell, self._map.height * cell
        columns = min(math.ceil(math.sqrt(len(floors) * height / width)), len(floors))
        rows = math.ceil(len(floors) / columns)
        columns = math.ceil(len(floors) / rows)
        unit = max(width, height) / max(WIDTH / math.sqrt(len(floors)), MIN_PANEL_WIDTH)
        title, caption = (CAPTION * unit if len(first_floors) > 1 else 0), CAPTION * unit
        across, down = columns * (width + title) - title, rows * (height + title)
        sides = dict.fromkeys(track.last["side"] for track in self._tracks.values())
        colours = side_colours(sides)
        parts = [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{across / unit:.0f}"'
            f' height="{(down + caption) / unit:.0f}" viewBox="{x} {y} {across} {down + caption}"'
            f' font-family="sans-serif" font-size="{FONT_SIZE}"'
            ' stroke-linejoin="round" stroke-linecap="round">',
            f'<rect x="{x}" y="{y}" width="{across}" height="{down + caption}" fill="{FLOOR}"/>',
        ]
        night = Night(self._world, self._map)
        parts += night.definitions()
        marks = [*self._things(unit), *self._places(unit), *self._actors(colours, unit)]
        if title:
            parts += _marks_by_floor(marks, len(first_floors))
        for index, (floor, cells) in enumerate(zip(floors, self._cells(floors), strict=True)):
            if title:
                left, top = index % columns * (width + title), index // columns * (height + title)
                parts.append(f'<g class="panel" transform="translate({left} {top + title})">')
                parts += [cells, *night.over(floor), *self._panel(floor, unit), "</g>"]
            else:
                parts += [cells, *night.over(floor), *(mark for _, mark in marks)]
        words = self._caption(colours, night)
        parts.append(_text(x + 8 * unit, y + down + 20 * unit, unit, words))
        return "\n".join([*parts, "</svg>\n"])

    def _cells(self, floors: list[int]) -> Iterator[str]:
        (x, y), cell = self._map.origin[:2], self._map.cell
        group = f'<g transform="translate({x} {y}) scale({cell})" shape-rendering="crispEdges">'
        if self._map.mesh or self._map.layers > 1:
            images = FloorImages(self._map)
            yield from (f"{group}{images.image(floor)}</g>" for floor in floors)
        else:
            yield "\n".join([group, *cell_paths(self._world.query({"what": "map"})), "</g>"])

    def _panel(self, floor: int, unit: float) -> Iterator[str]:
        x, y = self._map.origin[:2]
        yield _text(x + 8 * unit, y - 8 * unit, unit, floor_name(self._map, floor))
        for other in range(len(self._map.floors)):
            if other != floor:
                # Labels inherit this size, so only those of the panel's own floor show.
                yield f'<use href="#floor{other}" opacity="{FAINT}" font-size="0"/>'
        yield f'<use href="#floor{floor}"/>'

    def _caption(self, colours: dict[str, str], night: Night) -> str:
        sides = (
            f'<tspan dx="16" fill="{colour}">{escape(printable(side))}</tspan>'
            for side, colour in colours.items()
        )
        seconds = self._world.tick / self._world.rate
        return f"{seconds:g} s{night.caption}; a ring is a start, a cross is a death" + "".join(
            sides
        )

    def _things(self, unit: float) -> Iterator[Mark]:
        for thing in self._world.query({"what": "things"}):
            x, y, floor = thing["x"], thing["y"], self._map.floor_at(thing.get("z", 0))
            if thing["kind"] == "door":
                box = _box(x, y, thing["width"], thing["height"])
                yield floor, f'<rect {box} fill="{DOOR_COLOURS[thing["state"]]}"/>'
            elif thing["kind"] == "light":
                yield floor, lamp_mark(thing, unit)
            elif size := box_of(thing):
                box = _box(x, y, *size)
                turn = f"rotate({thing['heading']} {x} {y})"
                yield floor, f'<rect {box} transform="{turn}" fill="{OBSTACLE}"/>'

    def _places(self, unit: float) -> Iterator[Mark]:
        places = self._map.places
        for area in places["areas"].values():
            x0, y0, x1, y1 = area["rect"] or (0, 0, 0, 0)
            corners = area["polygon"] or [(x0, y0), (x1, y0), (x1, y1), (x0, y1)]
            low, high = map(self._map.floor_at, area.get("heights") or (-math.inf, math.inf))
            for floor in range(low, high + 1):
                if "exits" in area:
                    yield floor, self._exit(corners, area["exits"], unit)
                else:
                    yield floor, _dashed(corners + corners[:1], "#4d9a8c", unit)
        for route in places["routes"].values():
            yield from self._way(route, "#b0569b", unit)
        for name, node in itertools.islice(places["nodes"].items(), MAX_LABELS):
            (x, y), floor = node["at"][:2], floor_of_point(self._map, node["at"])
            yield floor, f'<circle cx="{x}" cy="{y}" r="{3 * unit:g}" fill="#4d9a8c"/>'
            label = f'<tspan fill="#2f7468">{escape(printable(name))}</tspan>'
            yield floor, _text(x + 5 * unit, y + 14 * unit, unit, label)
        for link in places["links"].values():
            yield from self._way([link["start"], link["end"]], "#555", unit)

    def _exit(self, corners: list[Any], exits: dict[str, Any], unit: float) -> str:
        """Exits are often at the map's edge, so the label is on the side towards its middle."""
        worlds = ", ".join(dict.fromkeys(one["world"] for one in exits.values()))
        xs, ys = zip(*corners, strict=True)
        middle = self._map.origin[0] + self._map.width * self._map.cell / 2
        on_right = min(xs) + max(xs) > 2 * middle
        x, anchor = (min(xs) - 5 * unit, "end") if on_right else (max(xs) + 5 * unit, "start")
        label = f'<tspan fill="{EXIT}">to {escape(printable(worlds))}</tspan>'
        points = " ".join(f"{x},{y}" for x, y in corners)
        return (
            f'<g class="exit" text-anchor="{anchor}"><polygon points="{points}" fill="{EXIT}"'
            f' fill-opacity="0.2" stroke="{EXIT}" stroke-width="{1.5 * unit:g}"/>'
            f"{_text(x, (min(ys) + max(ys)) / 2 + 4 * unit, unit, label)}</g>"
        )

    def _way(self, points: list[Any], colour: str, unit: float) -> Iterator[Mark]:
        """A leg from one floor to another is drawn on both."""
        floors = [floor_of_point(self._map, point) for point in points]
        start = 0
        for floor, run in itertools.groupby(floors):
            end = start + len(list(run))
            yield floor, _dashed(points[max(start - 1, 0) : end + 1], colour, unit)
            start = end

    def _actors(self, colours: dict[str, str], unit: float) -> Iterator[Mark]:
        types = self._world._game.scenario.types
        labels = MAX_LABELS
        for track in self._tracks.values():
            actor, colour = track.last, colours[track.last["side"]]
            radius = max(types[actor["type"]].body.radius, 1.5 * unit)
            pixels = 3 if self._is_followed(track) else 1.2
            line = f'stroke="{colour}" stroke-width="{pixels * unit:g}"'
            for floor in sorted({stroke.floor for stroke in track.strokes}):
                runs = (stroke.points for stroke in track.strokes if stroke.floor == floor)
                way = "".join("M" + "L".join(f"{x} {y}" for x, y in run) for run in runs)
                yield floor, f'<path d="{way}" fill="none" {line} opacity="0.55"/>'
            floor, ((x, y), *_) = track.strokes[0]
            yield floor, f'<circle cx="{x}" cy="{y}" r="{radius / 2:g}" fill="none" {line}/>'
            x, y, angle = actor["x"], actor["y"], math.radians(actor["heading"])
            floor = track.strokes[-1].floor
            if actor["alive"]:
                ahead = 1.8 * radius
                nose = f"M{x} {y}l{ahead * math.cos(angle):g} {ahead * math.sin(angle):g}"
                yield floor, f'<circle cx="{x}" cy="{y}" r="{radius:g}" fill="{colour}"/>'
                yield floor, f'<path d="{nose}" {line}/>'
            if actor["name"] and labels:
                labels -= 1
                name = escape(printable(actor["name"]))
                yield floor, _text(x + radius * 1.5, y - radius, unit, name)
        for dead in self._deaths:
            size = max(0.7, 5 * unit)
            x, y = dead["x"] - size / 2, dead["y"] - size / 2
            yield (
                self._map.floor_at(dead["z"]),
                (
                    f'<path d="M{x:.3f} {y:.3f}l{size:g} {size:g}m0 {-size:g}l{-size:g} {size:g}"'
                    f' stroke="{colours.get(dead["side"], "#000")}" stroke-width="{2 * unit:g}"/>'
                ),
            )


def _marks_by_floor(marks: list[Mark], floors: int) -> Iterator[str]:
    """Each floor's marks are written once, and every panel uses them."""
    yield "<defs>"
    for floor in range(floors):
        yield f'<g id="floor{floor}">'
        yield from (mark for own, mark in marks if own == floor)
        yield "</g>"
    yield "</defs>"


def _box(x: float, y: float, width: float, height: float) -> str:
    return f'x="{x - width / 2}" y="{y - height / 2}" width="{width}" height="{height}"'


def _dashed(points: list[Any], colour: str, unit: float) -> str:
    way = "L".join(f"{x} {y}" for x, y, *_ in points)
    dashes = f'stroke-width="{1.5 * unit:g}" stroke-dasharray="{4 * unit:g}"'
    return f'<path d="M{way}" fill="none" stroke="{colour}" {dashes}/>'


def _text(x: float, y: float, unit: float, markup: str) -> str:
    # Scaled with a transform, because renderers draw very small font sizes badly.
    place = f"translate({x:.3f} {y:.3f}) scale({unit:g})"
    return f'<text transform="{place}" {HALO}>{markup}</text>'
