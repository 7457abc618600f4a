"""The components of corpses that will be removed, and of actors that will respawn."""

from dataclasses import dataclass, field
from typing import NamedTuple

from .declaring import component


@component("corpses")
@dataclass(slots=True)
class Corpses:
    """The tick of death and the handle of each corpse that will be cleared away."""

    oldest_first: list[tuple[int, int]] = field(default_factory=list)


class Respawn(NamedTuple):
    tick: int
    # Its index in the scenario's [[actors]].
    entry: int
    name: str | None
    # The id of its crew, or 0.
    crew: int = 0


@component("respawns")
@dataclass(slots=True)
class Respawns:
    soonest_first: list[Respawn] = field(default_factory=list)


@component("crew")
@dataclass(slots=True)
class Crew:
    """On an actor that started in a band whose members respawn: which of `Crews` it belongs to."""

    id: int


@component("crews")
@dataclass(slots=True)
class Crews:
    """The bands of [[actors]] that form up again as their members respawn."""

    # By id: the handles of the members, but for a named leader.
    members: dict[int, list[int]] = field(default_factory=dict)
    # The id of each crew that has a named leader, by that name.
    led_by: dict[str, int] = field(default_factory=dict)
