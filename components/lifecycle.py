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


@component("respawns")
@dataclass(slots=True)
class Respawns:
    soonest_first: list[Respawn] = field(default_factory=list)
