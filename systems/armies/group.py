"""A battle group as Python holds it: its slot in C, and its component."""

from typing import TYPE_CHECKING

from ...components.armies import Army, Unit
from ...native import SLOT_MASK, Point, enumeration, heading_of
from ..core import Actor, Game
from .rows import Column, Row
from .troops import Troops
from .vectors import along, dot, right_of, toward

if TYPE_CHECKING:
    from .groups import Groups

ORDERS = list(enumeration("GROUP_ORDER"))


class Slots:
    """Views of the table's columns, by group number."""

    def __init__(self, game: Game) -> None:
        tables = game.tables
        self.by_name = Group.columns_of(game, "groups")
        self.x, self.y = tables.vectors("groups.centroid")
        self.goal_x, self.goal_y = tables.vectors("groups.goal")
        self.facing_x, self.facing_y = tables.vectors("groups.facing")
        self.wanted_x, self.wanted_y = tables.vectors("groups.goal_facing")
        self.depth, self.width = tables.vectors("groups.size")
        self.order, self.tactic = tables.ints("groups.order"), tables.ints("groups.tactic")


class Group(Row):
    """Good until its slot is freed. native/src/core/world_rows.h says what each column holds."""

    __slots__ = ("army", "game", "name", "seen_foe", "slots", "table", "troops", "unit")

    handle = Column(int)
    foe = Column(int)
    locked = Column(int)
    nearest = Column(int)
    struck_by = Column(int)
    owner = Column(int)
    count = Column(int)
    mustered = Column(int)
    files = Column(int)
    asked_files = Column(int)
    formation = Column(int)
    unsorted = Column(int)
    order_type = Column(int)
    move_mode = Column(int)
    spawn_row = Column(int)
    phase = Column(int)
    controlled = Column(int)
    busy = Column(int)
    blocked = Column(int)
    routing = Column(int)
    steadied = Column(int)
    struck_at = Column(int)
    shot_at = Column(int)
    stalk_timer = Column(int)
    lane_timer = Column(int)
    boost_until = Column(int)
    boost_damage = Column(float)
    boost_harm = Column(float)
    morale = Column(float)
    health = Column(float)
    might = Column(float)
    gap = Column(float)
    front = Column(float)
    cover = Column(float)
    top_speed = Column(float)
    piece = Column(int)
    engine = Column(int)
    siege_engaged = Column(int)
    lane_flag = Column(int)

    def __init__(self, table: "Groups", unit: Unit, army: Army, troops: Troops) -> None:
        self.table, self.game, self.slots = table, table.game, table.slots
        self.columns = table.slots.by_name
        self.number, self.unit, self.army, self.troops = unit.number, unit, army, troops
        self.name = self.game.tables.text("groups.name", self.number) or None
        # Its `foe` as the decision in hand began, which is all that an enemy's commander may know.
        self.seen_foe = 0

    @property
    def at(self) -> Point:
        return self.slots.x[self.number], self.slots.y[self.number]

    @property
    def goal(self) -> Point:
        return self.slots.goal_x[self.number], self.slots.goal_y[self.number]

    @property
    def facing(self) -> Point:
        return self.slots.facing_x[self.number], self.slots.facing_y[self.number]

    @property
    def wanted_heading(self) -> float:
        return heading_of(self.slots.wanted_x[self.number], self.slots.wanted_y[self.number])

    @property
    def depth(self) -> float:
        return self.slots.depth[self.number]

    @property
    def width(self) -> float:
        return self.slots.width[self.number]

    @property
    def order(self) -> str:
        return ORDERS[self.slots.order[self.number]]

    @property
    def tactic(self) -> str:
        """Empty while it is left to itself."""
        return self.game.words["tactic"].words[self.slots.tactic[self.number]]

    def hand_to(self, tactic: str) -> None:
        index = self.game.words["tactic"].index(tactic)
        if index != self.slots.tactic[self.number]:
            self.slots.tactic[self.number] = index
            self.unit.state = {}

    def release(self) -> None:
        """Takes it from its objective, its tactic and the melee manager."""
        self.hand_to("")
        unit = self.unit
        unit.stands_until = unit.committed_until = 0
        unit.objective, unit.bids, unit.outcomes, unit.in_melee = None, {}, {}, False

    @property
    def strength(self) -> float:
        return self.health * self.might * self.troops.worth

    @property
    def is_free(self) -> bool:
        """Whether its tactic may give it another order."""
        return not self.unit.in_melee and self.game.tick >= self.unit.stands_until

    def can(self, usage: str) -> bool:
        return usage in self.troops.usage

    def other(self, handle: int) -> "Group | None":
        """The group that one of its columns names, unless that one is gone."""
        group = self.table.by_number.get(handle & SLOT_MASK)
        return group if group and group.count and group.handle == handle else None

    def gap_to(self, other: "Group") -> float:
        return self.game.core.groups.gap(self.number, other.number)

    def beside(self, foe: "Group", out: float) -> Point:
        """So far out from whichever of an enemy's flanks is the nearer."""
        flank = right_of(foe.facing)
        side = 1 if dot(flank, toward(foe.at, self.at)) >= 0 else -1
        return along(foe.at, flank, side * (foe.width / 2 + out))

    def foes_within(self, gap: float) -> list["Group"]:
        """Those that are not routing."""
        by_number = self.table.by_number
        return [by_number[number] for number in self.game.core.groups.near(self.number, gap)]

    def in_way_to(self, point: Point, ignored: "Group | None" = None) -> "Group | None":
        number = self.game.core.groups.in_way(self.number, ignored.number if ignored else 0, *point)
        return self.table.by_number.get(number)

    def members(self) -> list[Actor]:
        """It looks at every actor, so it is not for each tick."""
        return [self.game.actors.at(slot) for slot in self.game.core.groups.members(self.number)]

    def emit(self, kind: str, /, **fields: object) -> None:
        self.game.events.emit(
            kind, self.at, {"group": self.number, "side": self.army.side} | fields
        )
