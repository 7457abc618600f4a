"""The components of a siege. A `piece` here is an index into its city's wall pieces and gates."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from .declaring import component


@dataclass(slots=True)
class Lane:
    """A line of attack: from a deployment line straight ahead to its `focus` on the perimeter."""

    at: Sequence[float]
    heading: float
    focus: Sequence[float]
    # How well the lane suits each kind of assault, from 0 to 1: `walls`, `gate` and `breach`.
    scores: dict[str, float] = field(default_factory=dict)


@dataclass(slots=True)
class Dock:
    """A tower or ladders against a wall piece."""

    piece: int
    kind: str
    # The row of the tower or ladders in the table of pieces.
    row: int
    # The off-mesh links that lead up it.
    links: list[int]
    # Whether there is a way down into the city from its top.
    leads_in: bool = True


@dataclass(slots=True)
class EntryPoint:
    """A way into the city, open or being made: a `gate`, `tower`, `ladder` or `breach`."""

    id: int
    kind: str
    piece: int
    open: bool = False
    # The id of the assault that is making it, or 0 if a player made it.
    maker: int = 0
    progress: float = 0.0
    # The tick at which it is expected to open.
    due_at: int = 0
    # How many groups have been given a place in its queue.
    turns_given: int = 0


@dataclass(slots=True)
class ClosedEntry:
    """An entry point that has closed, with the place and the id of its piece."""

    id: int
    kind: str
    at: Sequence[float]
    thing: int


@dataclass(slots=True)
class Assault:
    """A tactic that is making an entry point. Its groups have the entry point's id in their
    state."""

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
    """One city's AI hints, and the state of the siege against it."""

    city: str
    perimeter: list[Sequence[float]] = field(default_factory=list)
    victory: Sequence[float] = (0.0, 0.0)
    lanes: list[Lane] = field(default_factory=list)
    # The settlement graph: its nodes, each node's neighbours, and each influence map by name.
    nodes: list[Sequence[float]] = field(default_factory=list)
    edges: list[list[int]] = field(default_factory=list)
    influence: dict[str, list[float]] = field(default_factory=dict)
    # For each node, the next on the attacker's best way to the victory point.
    onward: list[int] = field(default_factory=list)
    docks: list[Dock] = field(default_factory=list)
    entries: list[EntryPoint] = field(default_factory=list)
    # The last few that have closed, the oldest first.
    closed_entries: list[ClosedEntry] = field(default_factory=list)
    assaults: list[Assault] = field(default_factory=list)
    last_id: int = 0
    # The side in each role, `attacker` and `defender`.
    sides: dict[str, str] = field(default_factory=dict)
    battle: str | None = None
    began_at: int = 0
    # The tick at which its battle ended. The battle itself may be freed after that.
    ended_at: int | None = None
    # Seconds for which the attacker has held the victory point.
    held: float = 0.0
    # By piece: seconds for which the attacker has held a gate from inside.
    capturing: dict[int, float] = field(default_factory=dict)
    # The gates that the defender has opened for a sally.
    opened: list[int] = field(default_factory=list)
