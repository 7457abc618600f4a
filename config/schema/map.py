"""A map as a designer writes it, with the doors, links, nodes and areas on it."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from .siege import City
from .values import (
    Amount,
    Angle,
    Box,
    DoorState,
    Heading,
    Metres,
    Name,
    Point,
    Record,
    Seconds,
    Size,
    Whole,
)

NodeTag = Literal[
    "lookout",
    "work",
    "menace",
    "attack",
    "archer",
    "battle",
    "rally",
    "confinement",
    "alarm_console",
    "console",
    "alarm_post",
    "entrance",
    "cover",
]
CONSOLE_TAGS = ("alarm_console", "console")
ConsoleState = Literal["active", "off", "used"]
AlarmLevel = Literal["empty", "low", "high", "high_wave_2", "high_wave_3"]
Height = Annotated[float, Field(ge=-10_000, le=10_000)]
# The area that every map has.
WHOLE_MAP = "map"
# The rule of the links that towers and ladders make.
ANY_CLIMBER = (True, None, None)


def _glyph(text: str) -> str:
    if len(text) != 1:
        raise ValueError("a glyph is one character")
    return text


class Terrain(Record):
    blocked: bool = Field(False, description="Stops feet.")
    opaque: bool = Field(False, description="Stops eyes. With `blocked`, blows and shots too.")
    tall: Metres | None = Field(None, description="How high it stops them; by default, any height.")
    cost: float = Field(1.0, ge=1, le=100, description="How many times slower it is to cross.")
    edge: bool = Field(False, description="A dangerous edge: only a path leads on to it.")
    hiding: bool = Field(False, description="Whoever is in it is seen only from close by.")
    harm: Amount = Field(0.0, description="Damage a second. No path leads through it.")
    height: Height = Field(0.0, description="Of its ground, where `heights` is not given.")
    door: DoorState | None = Field(None, description="Makes a door of each straight run of it.")


class Blocks(Record):
    count: Whole = Field(
        ge=0, le=1_000_000, description="How many squares to strew. None falls on a tagged node."
    )
    size: Whole = Field(4, ge=1, le=1000, description="Of each, in cells.")
    glyph: str = Field("#", description="What they are made of.")
    seed: Whole = Field(0, ge=0, lt=1 << 63, description="Chooses where they fall.")


class Patch(Record):
    rect: Box | None = Field(None, description="Columns and rows, as x0, y0, x1, y1, to fill...")
    glyph: str = Field("#", description="...with this.")
    at: Point = Field((0.0, 0.0), description="Or the column and row of the top left corner...")
    rows: list[str] = Field([], description="...of these. A space leaves a cell as it is.")


class Door(Record):
    at: Point = Field(description="A point in its top left cell.")
    size: Size = Field((1, 1), description="In cells.")
    state: DoorState = Field("closed", description="At the start.")


class Link(Record):
    kind: Literal["ladder", "jump", "teleporter"] = Field(description="Only climbers use ladders.")
    start: Point = Field(description="One end.")
    end: Point = Field(description="The other.")
    one_way: bool = Field(False, description="Whether it leads only from `start` to `end`.")
    seconds: Seconds | None = Field(None, description="To cross; by default from kind and length.")
    types: list[str] | None = Field(None, description="The types that may use it; by default, all.")
    sides: list[Name] | None = Field(None, description="The sides that may; by default, all.")

    @property
    def rule(self) -> tuple[bool, tuple[str, ...] | None, tuple[str, ...] | None]:
        """Equal for links that have the same users."""
        types, sides = (
            None if by is None else tuple(sorted(by)) for by in (self.types, self.sides)
        )
        return self.kind == "ladder", types, sides


class Node(Record):
    at: Point = Field(description="Where it is.")
    tags: list[NodeTag] = Field([], description="What it is for.")
    heading: Heading | None = Field(None, description="The way that its holder faces.")
    action: Name | None = Field(
        None, description="What its holder plays there; by default, as its tag has it."
    )
    seconds: Seconds | None = Field(
        None, description="For how long; by default, as the step has it."
    )
    arc: Angle = Field(
        120.0,
        description="An archer's post: the whole angle about its heading that can be shot into.",
    )
    restricted: bool = Field(False, description="Only for levels of alertness that allow it.")
    state: ConsoleState = Field("active", description="A console: at the start.")
    area: str | None = Field(
        None,
        description="An alarm console: whose alarm it raises; by default, of those that it is in.",
    )
    radius: Metres | None = Field(
        None,
        description="Confinement: how far from it one may be (1.5). An alarm console with no area:"
        " how far it is heard (40).",
    )


class Alarm(Record):
    side: Name = Field(description="Whose alarm it is. Its allies heed it too.")
    automatic: bool = Field(
        False, description="Whether trouble alone takes it to `high`, with no console."
    )
    climb_after: Seconds = Field(20.0, description="Of trouble, for each level that it climbs.")
    fall_after: Seconds = Field(20.0, description="Of quiet, for each level that it falls.")
    highest: AlarmLevel = Field("high_wave_3", description="It climbs no higher by itself.")


class Area(Record):
    rect: Box | None = Field(None, description="A rectangle, as x0, y0, x1, y1.")
    polygon: list[Point] | None = Field(None, min_length=3, description="Or its corners.")
    alarm: Alarm | None = Field(None, description="Gives it an alarm level.")
    forgets: list[Name] = Field(
        [], description="Sides whose members are forgotten in it, and cannot be sensed."
    )

    @model_validator(mode="after")
    def _one_shape(self) -> Self:
        if (self.rect is None) == (self.polygon is None):
            raise ValueError("give either rect or polygon")
        return self


class MapSpec(Record):
    rows: list[str] | None = Field(None, min_length=1, description="A glyph for each cell.")
    file: str | None = Field(None, description="Or a map file, relative to this one.")
    size: Size | None = Field(None, description="Or open ground of so many columns and rows.")
    blocks: Blocks | None = Field(None, description="Squares strewn at random over any of those.")
    patches: list[Patch] = Field([], description="Laid over all that, in order.")
    cell: float = Field(1.0, ge=0.05, le=100, description="The side of a cell, in metres.")
    origin: Point = Field((0.0, 0.0), description="Where the top left corner is.")
    heights: list[list[Height]] | None = Field(None, description="The height of each cell.")
    max_step: Metres = Field(1.0, description="The most that feet can climb or drop between cells.")
    legend: dict[Annotated[str, AfterValidator(_glyph)], Terrain] = Field(
        {}, max_length=256, description="What each glyph means."
    )
    collision_layers: list[str] = Field(
        ["collision", "collisions"], description="Tiled: the layers that block, in any case."
    )
    collision_properties: list[str] = Field(
        ["collides"], description="Tiled: the properties that block when true."
    )
    collision_shapes: bool = Field(
        True, description="Tiled: whether tiles' collision shapes block."
    )
    objects: bool = Field(True, description="Tiled: whether objects become actors and places.")
    routes: dict[Name, list[Point]] = Field(
        {}, description="By name: points for an actor's `route`."
    )
    doors: dict[Name, Door] = Field({}, description="By name.")
    links: dict[Name, Link] = Field({}, max_length=4096, description="By name.")
    nodes: dict[Name, Node] = Field({}, description="By name.")
    areas: dict[Name, Area] = Field({}, max_length=65_000, description="By name.")
    cities: dict[Name, City] = Field({}, max_length=16, description="By name.")

    def cell_of(self, point: tuple[float, float]) -> tuple[int, int]:
        per_metre = 1 / self.cell
        x, y = ((point[axis] - self.origin[axis]) * per_metre for axis in (0, 1))
        return int(x // 1), int(y // 1)

    def centre_of(self, column: int, row: int) -> tuple[float, float]:
        return self.origin[0] + (column + 0.5) * self.cell, self.origin[1] + (row + 0.5) * self.cell
