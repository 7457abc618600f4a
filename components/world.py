"""The components of what belongs to no one actor."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any


@dataclass(slots=True)
class Roster:
    """A band: its members' handles, with the leader first."""

    id: int
    members: list[int]
    # Someone has died, and the rest have yet to close ranks.
    shaken: bool = False


@dataclass(slots=True)
class Agenda:
    """What the world has yet to do, and its own counters."""

    script_done: int = 0
    # A tick and a handle for each corpse, oldest first.
    corpses: list[Sequence[int]] = field(default_factory=list)
    # A tick, an entry of [[actors]] and a name for each replacement, soonest first.
    replacements: list[Sequence[Any]] = field(default_factory=list)
    streams: dict[str, int] = field(default_factory=dict)
    last_band_id: int = 0
    # A tick, an entry of the script and its command, for each that an event has cued; soonest
    # first.
    cued: list[Sequence[Any]] = field(default_factory=list)
    cues_spent: list[int] = field(default_factory=list)
    weather: str = ""
    # Lures and bait that lie on the ground.
    lures: list[dict[str, Any]] = field(default_factory=list)
    last_lure_id: int = 0
    # A tick and a handle for each buff or cloak that will end, soonest first.
    buff_ends: list[Sequence[int]] = field(default_factory=list)
