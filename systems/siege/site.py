"""One city in a running world: its wall pieces and gates, and the state of its siege."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from ...components.siege import Siege
from ...config.maps.city_walls import WallPiece, lay_out_walls, outline, point_in_polygon
from ...config.schema.siege import City
from ...native import SLOT_BITS, Point, enumeration, heading_of, separation
from ..armies import Group
from ..armies.rows import Column, Row
from ..core import Game, event

if TYPE_CHECKING:
    from .works import SiegeWorks

CHANGED = event(
    "piece",
    "A wall piece, gate or siege engine has changed.",
    thing="Its id among things.",
    what="Its `kind`.",
    state="As streamed; a thrown ladder is `destroyed`.",
)
KINDS, REPAIRS = list(enumeration("PIECE")), enumeration("STRUCTURE")
STANDING = REPAIRS["standing"]
# Metres behind the middle of a wall from which one is in the city.
WELL_INSIDE = 6.0


class Piece(Row):
    """A row of the table of pieces."""

    __slots__ = ("game",)

    handle = Column(int)
    kind = Column(int)
    state = Column(int)
    group = Column(int)
    oil = Column(int)
    dockable = Column(int)
    destroyable = Column(int)
    height = Column(float)
    health = Column(float)
    full_health = Column(float)
    battering = Column(float)

    def __init__(self, game: Game, columns: dict[str, Any], number: int) -> None:
        self.game, self.columns, self.number = game, columns, number

    @property
    def id(self) -> int:
        return self.handle >> SLOT_BITS

    @property
    def at(self) -> Point:
        return self.columns["x"][self.number], self.columns["y"][self.number]

    @property
    def what(self) -> str:
        return KINDS[self.kind]

    @property
    def stands(self) -> bool:
        return self.state == STANDING

    def become(self, state: str) -> None:
        self.state = REPAIRS[state]
        self.game.events.emit(
            CHANGED, self.at, {"thing": self.id, "what": self.what, "state": state}
        )


class Wall(Piece):
    """A wall piece or a gate, with its shape."""

    __slots__ = ("index", "shape", "site")

    def __init__(self, site: "Site", index: int, shape: WallPiece) -> None:
        super().__init__(site.game, site.columns, site.first_row + index)
        self.site, self.index, self.shape = site, index, shape

    @property
    def inward(self) -> float:
        return heading_of(-self.shape.out[0], -self.shape.out[1])

    @property
    def door(self) -> int:
        return self.game.core.map.door_at(*self.game.scenario.map.doors[self.shape.door or ""].at)

    def outside(self, by: float, across: float = 0.0) -> Point:
        """So far from its outer face."""
        return self.shape.point(self.site.city.thickness / 2 + by, across)

    def inside(self, by: float) -> Point:
        """The open ground nearest to so far from its inner face."""
        at = self.shape.point(-self.site.city.thickness / 2 - by)
        return self.game.core.navigation.nearest_free(*at, 1.0) or at


class Site:
    def __init__(self, works: "SiegeWorks", name: str, city: City, first_row: int) -> None:
        self.game = game = works.game
        self.works, self.city, self.columns, self.first_row = works, city, works.columns, first_row
        self.settings, self.siege = game.scenario.sieges, Siege(name)
        self.outline = outline(city)
        shapes = lay_out_walls(name, city, game.scenario.map).pieces
        self.pieces = [Wall(self, index, shape) for index, shape in enumerate(shapes)]
        self.walls = [piece for piece in self.pieces if not piece.shape.door]
        self.gates = [piece for piece in self.pieces if piece.shape.door]

    @property
    def victory(self) -> Point:
        return self.siege.victory[0], self.siege.victory[1]

    @property
    def has_way_over(self) -> bool:
        return any(dock.leads_in for dock in self.siege.docks)

    def next_id(self) -> int:
        self.siege.last_id += 1
        return self.siege.last_id

    def nearest(self, pieces: Sequence[Wall], at: Sequence[float]) -> Wall | None:
        x, y = at[0], at[1]

        def away2(piece: Wall) -> float:
            across, down = piece.shape.at[0] - x, piece.shape.at[1] - y
            return across * across + down * down

        return min(pieces, key=away2, default=None)

    def point_in_polygon(self, group: Group) -> bool:
        return point_in_polygon(self.outline, group.at)

    def is_outside(self, group: Group) -> bool:
        """Neither in the city nor on its walls."""
        low = self.game.core.map.ground(*group.at) < self.city.height / 2
        return low and not group.cover and not self.point_in_polygon(group)

    def has_entered(self, group: Group) -> bool:
        """Whether it has reached the settlement graph."""
        wall = self.nearest(self.pieces, group.at) if self.point_in_polygon(group) else None
        return wall is not None and separation(wall.shape.at, group.at) > WELL_INSIDE + 1

    def leads_in(self, piece: Wall) -> bool:
        return self.game.core.navigation.reaches(
            *piece.shape.at, *self.victory, self.game.scenario.map.cell * 0.3, 0
        )

    def heads(self, role: str, at: Sequence[float], z: float, radius: float) -> Point:
        """How many of one role's friends, and of its foes, stand there."""
        side = self.game.sides.index(self.siege.sides[role])
        return self.game.core.groups.head_count(side, at[0], at[1], z, radius) or (0.0, 0.0)
