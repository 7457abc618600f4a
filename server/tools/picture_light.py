"""Draws a picture's lamps, its night, and the light that lamps and torches throw."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

from ...protocol import MapMirror
from ..world.world import World

NIGHT, FLAME, LAMP_RIM = "#1c2a5e", "#ffc94d", "#5c4a1e"
# The opacity of utter darkness, which must leave labels readable, and of a flame's colour in it.
DARKEST, WARMEST = 0.5, 0.35
# The rays that outline one light. Many lights share `ALL_RAYS`, and get fewer each.
MOST_RAYS, FEWEST_RAYS, ALL_RAYS = 360, 24, 20_000
# Metres above the ground: where the query `light` measures, and the lowest that a flame is.
CHEST, MIN_HEIGHT = 1.2, 0.1
# The share of a light's radius, and the share of its brightness that is left there.
FALLOFF = [(away, 1 - away**2) for away in (0, 0.25, 0.5, 0.75, 1)]


class Glow(NamedTuple):
    x: float
    y: float
    z: float
    height: float
    radius: float
    brightness: float


def lamp_mark(lamp: dict[str, Any], unit: float) -> str:
    """A lit lamp is yellow, and one that is out is hollow."""
    return (
        f'<circle class="lamp" cx="{lamp["x"]}" cy="{lamp["y"]}" r="{4.5 * unit:g}"'
        f' fill="{FLAME if lamp["on"] else "none"}" stroke="{LAMP_RIM}"'
        f' stroke-width="{1.5 * unit:g}"/>'
    )


def _glows(world: World) -> Iterator[Glow]:
    for thing in world.query({"what": "things"}):
        if thing["kind"] == "light" and thing["on"]:
            yield Glow(*(thing[key] for key in Glow._fields))
    for actor in world.actors():
        if actor["torch"]:
            body = world._game.scenario.types[actor["type"]].body
            eye = body.eye * {"crouch": body.crouch, "prone": body.prone}.get(actor["stance"], 1)
            yield Glow(actor["x"], actor["y"], actor["z"], eye, actor["torch"], 1)


class Night:
    """The light as it is now. In full daylight, it draws nothing."""

    def __init__(self, world: World, world_map: MapMirror) -> None:
        self._world, self._map = world, world_map
        sky = world.query({"what": "light"})
        self._hour, self._dark = sky["hour"], 1 - sky["ambient"]
        self._glows = list(_glows(world)) if self._dark else []
        self._rays = min(max(ALL_RAYS // max(len(self._glows), 1), FEWEST_RAYS), MOST_RAYS)

    @property
    def caption(self) -> str:
        hours, minutes = divmod(int(self._hour * 60 + 0.01) % (24 * 60), 60)
        return f", at {hours}:{minutes:02} with {1 - self._dark:.0%} light" if self._dark else ""

    def definitions(self) -> Iterator[str]:
        for name, colour in (("flame", FLAME), ("clearing", "#000")) if self._dark else ():
            stops = "".join(
                f'<stop offset="{away}" stop-color="{colour}" stop-opacity="{share:g}"/>'
                for away, share in FALLOFF
            )
            yield (
                f'<defs><radialGradient id="{name}" gradientUnits="userSpaceOnUse" cx="0" cy="0"'
                f' r="1">{stops}</radialGradient></defs>'
            )

    def over(self, floor: int) -> Iterator[str]:
        """What is laid over the cells of a floor."""
        if not self._dark:
            return
        (x, y), cell = self._map.origin[:2], self._map.cell
        box = f'x="{x}" y="{y}" width="{self._map.width * cell}" height="{self._map.height * cell}"'
        yield f'<defs><g id="glows{floor}">'
        yield from (self._lit_by(one) for one in self._glows if self._map.floor_at(one.z) == floor)
        yield "</g></defs>"
        yield (
            f'<mask id="night{floor}"><rect {box} fill="#fff"/>'
            f'<use href="#glows{floor}" fill="url(#clearing)"/></mask>'
        )
        yield f'<use href="#glows{floor}" fill="url(#flame)" opacity="{WARMEST * self._dark:.3f}"/>'
        yield (
            f'<rect class="night" {box} fill="{NIGHT}" opacity="{DARKEST * self._dark:.3f}"'
            f' mask="url(#night{floor})"/>'
        )

    def _lit_by(self, glow: Glow) -> str:
        """The ground that a light reaches, in units of its radius."""
        ways = (math.tau * ray / self._rays for ray in range(self._rays))
        ends = (self._ray_end(glow, math.cos(way), math.sin(way)) for way in ways)
        points = " ".join(
            f"{(x - glow.x) / glow.radius:.3f},{(y - glow.y) / glow.radius:.3f}" for x, y in ends
        )
        return (
            f'<polygon transform="translate({glow.x} {glow.y}) scale({glow.radius})"'
            f' fill-opacity="{glow.brightness}" points="{points}"/>'
        )

    def _ray_end(self, glow: Glow, across: float, down: float) -> tuple[float, float]:
        reach, cell = glow.radius, self._map.cell
        for at, step, low, cells in (
            (glow.x, across, self._map.origin[0], self._map.width),
            (glow.y, down, self._map.origin[1], self._map.height),
        ):
            if step:  # a line must end on the map
                edge = low + (cells - 0.01 if step > 0 else 0.01) * cell
                reach = max(min(reach, (edge - at) / step), 0)
        start = [glow.x, glow.y, glow.z + max(glow.height, MIN_HEIGHT)]
        end = [glow.x + across * reach, glow.y + down * reach, glow.z + CHEST + 0.01]
        x, y, _ = self._world.query({"what": "line", "from": start, "to": end})["at"] or end
        return x, y
