"""A battle group in Python: a view of its slot in C, and its component."""

from typing import TYPE_CHECKING

from ...components.armies import Army, Unit
from ...native import SLOT_MASK, Point, Spot, enumeration, heading_of
from ..core import Actor, Game
from .rows import Column, Row
from .troops import TroopStats
from .vectors import along, dot, right_of, toward

if TYPE_CHECKING:
    from .groups import Groups

ORDERS = list(enumeration("GROUP_ORDER"))
# Every tactic that a group can be given. The reference lists these, and the audit refuses others.
TACTIC_NAMES = (
    *("advance", "hold", "outflank", "skirmish", "protect"),  # in the field
    *("gate_assault", "wall_assault", "wall_breach"),  # making a way into a city
    *("reserves", "storm", "flyers", "settlement"),  # taking a city
    *("man_walls", "guard", "plug", "sally", "last_stand", "relief"),  # defending a city
)


class GroupColumns:
    """Views of the C group table's columns, indexed by group number."""

    def __init__(self, game: Game) -> None:
        tables = game.tables
        self.by_name = Group.columns_of(game, "groups")
        self.x, self.y = tables.vectors("groups.centroid")
        self.goal_x, self.goal_y = tables.vectors("groups.goal")
        self.facing_x, self.facing_y = tables.vectors("groups.facing")
        self.wanted_x, self.wanted_y = tables.vectors("groups.goal_facing")
        self.shooter_x, self.shooter_y = tables.vectors("groups.shooter_at")
        self.depth, self.width = tables.vectors("groups.size")
        self.order = tables.ints("groups.order")
        self.tactic = tables.ints("groups.tactic")


class Group(Row):
    """A battle group. It is valid until its slot is freed.

    native/src/core/group_rows.h says what each column holds.
    """

    __slots__ = ("army", "game", "name", "seen_foe", "slots", "table", "troops", "unit")

    handle = Column(int)
    foe = Column(int)
    locked = Column(int)
    nearest = Column(int)
    struck_by = Column(int)
    shooter = Column(int)
    shooter_z = Column(float)
    shooter_hit_at = Column(int)
    pursues = Column(int)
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
    heart_z = Column(float)
    goal_z = Column(float)
    piece = Column(int)
    engine = Column(int)
    siege_engaged = Column(int)
    lane_flag = Column(int)

    def __init__(self, table: "Groups", unit: Unit, army: Army, troops: TroopStats) -> None:
        self.table = table
        self.game = table.game
        self.slots = table.slots
        self.columns = table.slots.by_name
        self.number = unit.number
        self.unit = unit
        self.army = army
        self.troops = troops
        self.name = self.game.tables.text("groups.name", self.number) or None
        # Its `foe` at the start of the current decision. An enemy commander may read only this.
        self.seen_foe = 0

    @property
    def at(self) -> Point:
        x, y = self.slots.x[self.number], self.slots.y[self.number]
        return Spot(x, y, self.heart_z) if self.game.has_floors else (x, y)

    @property
    def goal(self) -> Point:
        x, y = self.slots.goal_x[self.number], self.slots.goal_y[self.number]
        return Spot(x, y, self.goal_z) if self.game.has_floors else (x, y)

    @property
    def shooter_at(self) -> Point:
        x, y = self.slots.shooter_x[self.number], self.slots.shooter_y[self.number]
        return self.game.places.on_surface(Spot(x, y, self.shooter_z))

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
        """Empty while no tactic controls the group."""
        return self.game.words["tactic"].words[self.slots.tactic[self.number]]

    def set_tactic(self, tactic: str) -> None:
        """Gives the group to a tactic. A change of tactic empties the tactic's state."""
        index = self.game.words["tactic"].index(tactic)
        if index != self.slots.tactic[self.number]:
            self.slots.tactic[self.number] = index
            self.unit.state = {}

    def release(self) -> None:
        """Takes the group away from its objective, its tactic and the melee manager."""
        self.set_tactic("")
        unit = self.unit
        unit.stands_until = unit.committed_until = 0
        unit.objective = None
        unit.bids = {}
        unit.outcomes = {}
        unit.in_melee = False

    @property
    def strength(self) -> float:
        return self.health * self.might * self.troops.strength_per_health

    @property
    def running_speed(self) -> float:
        """Metres a second at which it runs in formation, with no engine to push."""
        return self.troops.archetype.spec.speed.run * self.table.settings.march.run_speed

    @property
    def can_take_order(self) -> bool:
        """Whether its tactic may give it another order."""
        return not self.unit.in_melee and self.game.tick >= self.unit.stands_until

    @property
    def link_rules(self) -> int:
        """The bits of the link rules that its figures pass."""
        sides = self.game.sides
        return self.troops.archetype.link_rules & sides.link_rules[sides.index(self.army.side)]

    def can(self, usage: str) -> bool:
        """Whether its type has a usage flag, such as `flanker`."""
        return usage in self.troops.usage

    def resolve(self, handle: int) -> "Group | None":
        """The group with this handle, such as `self.foe`, or None if that group is gone."""
        group = self.table.by_number.get(handle & SLOT_MASK)
        return group if group and group.count and group.handle == handle else None

    def gap_to(self, other: "Group") -> float:
        """Metres between the two formations."""
        return self.game.core.groups.gap(self.number, other.number)

    def flank_point(self, foe: "Group", out: float) -> Point:
        """The point `out` metres beyond the nearer of an enemy's flanks."""
        flank = right_of(foe.facing)
        side = 1 if dot(flank, toward(foe.at, self.at)) >= 0 else -1
        return along(foe.at, flank, side * (foe.width / 2 + out))

    def foes_within(self, gap: float) -> list["Group"]:
        """The hostile groups within `gap` metres that are not routing."""
        by_number = self.table.by_number
        return [by_number[number] for number in self.game.core.groups.near(self.number, gap)]

    def blocker_toward(self, point: Point, ignored: "Group | None" = None) -> "Group | None":
        """A group that blocks the straight line to a point."""
        number = self.game.core.groups.in_way(self.number, ignored.number if ignored else 0, *point)
        return self.table.by_number.get(number)

    def members(self) -> list[Actor]:
        """Its figures. This scans every actor, so do not call it on every tick."""
        return [self.game.actors.at(slot) for slot in self.game.core.groups.members(self.number)]

    def emit(self, kind: str, /, **fields: object) -> None:
        self.game.events.emit(
            kind, self.at, {"group": self.number, "side": self.army.side} | fields
        )
