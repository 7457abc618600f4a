"""The components of a siege. A piece is named by its place among its city's ramparts."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from .declaring import component


@dataclass(slots=True)
class Lane:
    """An assault designation: a deployment line, traced forward to its attack focus."""

    at: Sequence[float]
    heading: float
    focus: Sequence[float]
    # From 0 to 1, for `walls`, `gate` and `breach`.
    scores: dict[str, float] = field(default_factory=dict)


@dataclass(slots=True)
class Dock:
    """A tower or ladders against a wall piece."""

    piece: int
    kind: str
    row: int
    links: list[int]
    # Whether there is a way down into the city from its top.
    leads_in: bool = True


@dataclass(slots=True)
class EntryPoint:
    id: int
    kind: str
    piece: int
    open: bool = False
    # The assault whose work it is; 0 for a player's.
    maker: int = 0
    progress: float = 0.0
    due_at: int = 0
    turns_given: int = 0


@dataclass(slots=True)
class Assault:
    """A tactic that is making an entry point. Its groups have its id in their state."""

    id: int
    tactic: str
    lane: int
    piece: int
    entry: int
    state: str = "marching"
    # The handle of the group that is doing the work.
    sent: int = 0


@component("siege", key="city")
@dataclass(slots=True)
class Siege:
    city: str
    perimeter: list[Sequence[float]] = field(default_factory=list)
    victory: Sequence[float] = (0.0, 0.0)
    lanes: list[Lane] = field(default_factory=list)
    # The settlement graph: its nodes, each one's neighbours, and by name a value for each.
    nodes: list[Sequence[float]] = field(default_factory=list)
    edges: list[list[int]] = field(default_factory=list)
    influence: dict[str, list[float]] = field(default_factory=dict)
    # For each node, the next on the attacker's best way to the victory point.
    onward: list[int] = field(default_factory=list)
    docks: list[Dock] = field(default_factory=list)
    entries: list[EntryPoint] = field(default_factory=list)
    assaults: list[Assault] = field(default_factory=list)
    last_id: int = 0
    # By role.
    sides: dict[str, str] = field(default_factory=dict)
    battle: str | None = None
    began_at: int = 0
    # Seconds for which the victory point has been held, and by piece each gate from inside.
    held: float = 0.0
    capturing: dict[int, float] = field(default_factory=dict)
    # The gates that the defender has opened for a sally.
    opened: list[int] = field(default_factory=list)
