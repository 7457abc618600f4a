"""What a picture or a terminal shows of one floor of a level. The viewer does the same."""

import re
from collections.abc import Sequence
from typing import Any

from ...protocol import MapMirror, Surface


class ViewError(ValueError):
    """The user asked for a floor or an actor that is not there."""


def actor_ref(typed: str) -> str | int:
    """`#12` is an id, and anything else is a name."""
    return int(typed[1:]) if re.fullmatch(r"#[0-9]{1,18}", typed) else typed


def check_floor(world_map: MapMirror, floor: int) -> None:
    if floor >= len(world_map.floors):
        known = ", ".join(floor_name(world_map, one) for one in range(len(world_map.floors)))
        raise ViewError(f"--floor: there is no floor {floor} (the map has {known})")


def floor_name(world_map: MapMirror, floor: int) -> str:
    return f"floor {floor} at {world_map.floors[floor]['height']:g} m"


def surface_shown(surfaces: list[Surface], cut: float | None) -> Surface | None:
    """The highest of a column's surfaces that is under a floor's cut, or else the lowest."""
    for surface in reversed(surfaces):
        if cut is None or surface.z < cut:
            return surface
    return surfaces[0] if surfaces else None


def floor_of_point(world_map: MapMirror, point: Sequence[float]) -> int:
    """A point with no z is on the lowest surface."""
    if len(point) > 2:
        return world_map.floor_at(point[2])
    surfaces = world_map.surfaces(*point)
    return world_map.floor_at(surfaces[0].z if surfaces else 0)


def box_of(record: dict[str, Any]) -> tuple[float, float] | None:
    """The length and the width of an obstacle, a ram or a tower. None for anything else."""
    if record.get("kind") == "obstacle":
        return record["length"], record["width"]
    return (record["depth"], record["width"]) if record.get("kind") in ("ram", "tower") else None
