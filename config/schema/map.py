"""A map as a designer writes it, with its doors, links, nodes and areas."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, ConfigDict, Field, model_validator

from ...native import separation
from ...native.lights import MAX_LIGHTS
from ...native.obstacles import MAX_OBSTACLE_SIZE, MAX_OBSTACLE_SPEED, MAX_OBSTACLES
from .light import Ambient, Light
from .siege import City
from .values import (
    Amount,
    Angle,
    Box,
    DoorState,
    Heading,
    Height,
    Heights,
    Integer,
    Metres,
    Name,
    Pair,
    Place,
    Point,
    Record,
    Seconds,
    Size,
    Stance,
    WorldName,
    numbers,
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
# The keys whose defaults differ when the map is a mesh.
MESH_DEFAULTS = {"cell": 0.25, "max_step": 0.5}
# With the ground, this is the most layers that C keeps.
MAX_FLOORS = 31
MAX_DOORS = 65_536
# A cell keeps its glyph in one byte.
MAX_GLYPHS = 256
# The glyph of the cells where a mesh is solid. They stop bodies, and its triangles stop sight.
MESH_WALL = "\N{FULL BLOCK}"
# The area that every map has.
WHOLE_MAP = "map"
# The `Link.rule` of the links that siege towers and ladders make: any climber may use them.
CLIMBER_LINK_RULE = (True, None, None)


def _glyph(text: str) -> str:
    if len(text) != 1:
        raise ValueError("a glyph is one character")
    return text


class Terrain(Record):
    """What the cells with one glyph are like."""

    blocked: bool = Field(False, description="Whether the cell blocks movement.")
    opaque: bool = Field(
        False,
        description="Whether the cell blocks sight. If it is also `blocked`, it stops blows and"
        " shots too.",
    )
    tall: Metres | None = Field(
        None,
        description="The height in metres up to which an `opaque` cell blocks; by default, any"
        " height.",
    )
    cost: float = Field(
        1.0, ge=1, le=100, description="How many times slower the cell is to cross than open floor."
    )
    edge: bool = Field(
        False,
        description="Whether the cell is a dangerous edge. An NPC enters it only when following a"
        " path.",
    )
    hiding: bool = Field(
        False,
        description="Whether the cell is a hiding place, where an actor is seen only from close"
        " by.",
    )
    harm: Amount = Field(
        0.0,
        description="Damage each second to an actor in the cell. Paths never cross a harmful cell.",
    )
    height: Height = Field(
        0.0,
        description="The height of the cell's ground in metres, counted from its floor. On the"
        " ground floor, the map's `heights` replace it.",
    )
    gap: bool = Field(
        False,
        description="Whether the cell has no floor. Nobody stands there, but sight and shots cross"
        " it, and a type that jumps may leap it.",
    )
    door: DoorState | None = Field(
        None,
        description="Makes each straight run of these cells a door, which starts in this state.",
    )


class Floor(Record):
    """A floor that is drawn above the ground, such as a storey, a bridge or a balcony."""

    height: Height = Field(description="The height of the floor, in metres.")
    rows: list[str] = Field(
        min_length=1,
        description="The floor drawn as text, the same size as the ground. A space is no floor.",
    )


class Blocks(Record):
    """Square obstacles that are scattered over the map at random."""

    count: Integer = Field(
        ge=0,
        le=1_000_000,
        description="How many squares to scatter. A square that would cover a tagged node is left"
        " out.",
    )
    size: Integer = Field(4, ge=1, le=1000, description="The side of each square, in cells.")
    glyph: str = Field("#", description="The glyph that fills the squares.")
    seed: Integer = Field(
        0, ge=0, lt=1 << 63, description="The random seed that places the squares."
    )


class Patch(Record):
    """Cells that are drawn over the map. Give either `rect` or `rows`."""

    rect: Box | None = Field(None, description="The columns and rows to fill with `glyph`.")
    glyph: str = Field("#", description="The glyph that fills `rect`.")
    at: Pair = Field((0.0, 0.0), description="The column and row of the top left corner of `rows`.")
    rows: list[str] = Field(
        [], description="Rows of glyphs to draw at `at`. A space leaves a cell unchanged."
    )


class Door(Record):
    """A rectangle of cells that can open and close."""

    at: Point = Field(description="A point in the door's top left cell. Its z says which floor.")
    size: Size = Field((1, 1), description="The size of the door, in cells.")
    state: DoorState = Field("closed", description="The door's state at the start.")
    keep_shut: bool = Field(
        False,
        description="Whether the door should be shut. NPCs shut it behind them, and a guard that"
        " finds it open comes to shut it.",
    )


def _not_too_fast(velocity: tuple[float, float]) -> tuple[float, float]:
    if separation(velocity, (0, 0)) > MAX_OBSTACLE_SPEED:
        raise ValueError(f"is over {MAX_OBSTACLE_SPEED} metres a second")
    return velocity


_Side = Annotated[float, Field(gt=0, le=MAX_OBSTACLE_SIZE)]
ObstacleSize = Annotated[
    tuple[_Side, _Side, _Side], numbers(3, "three numbers, [length, width, height]")
]
ObstacleVelocity = Annotated[Pair, AfterValidator(_not_too_fast)]


class Obstacle(Record):
    """A box that stops feet, sight and shots, such as a crate. The command `obstacle` moves it."""

    at: Point = Field(description="The middle of the obstacle's base. Its z says which floor.")
    size: ObstacleSize = Field(description="The obstacle's length, width and height, in metres.")
    heading: Heading = Field(0.0, description="The way that its length runs, in degrees.")
    velocity: ObstacleVelocity = Field(
        (0.0, 0.0), description="The obstacle's velocity at the start, in metres a second."
    )


class Link(Record):
    """An off-mesh link: a way between two points other than walking."""

    kind: Literal["ladder", "jump", "teleporter"] = Field(
        description="How the link is crossed. Only a type with `body.climbs` uses a ladder."
    )
    start: Point = Field(description="The point where the link starts.")
    end: Point = Field(description="The point where the link ends.")
    one_way: bool = Field(False, description="Whether the link leads only from `start` to `end`.")
    seconds: Seconds | None = Field(
        None,
        description="Seconds that a crossing takes. By default, this follows from the link's kind"
        " and length.",
    )
    types: list[str] | None = Field(
        None, description="The character types that may use the link; by default, all."
    )
    sides: list[Name] | None = Field(
        None, description="The sides that may use the link; by default, all."
    )

    @property
    def rule(self) -> tuple[bool, tuple[str, ...] | None, tuple[str, ...] | None]:
        """Who may use the link: whether only climbers, which types, and which sides."""
        types, sides = (
            None if by is None else tuple(sorted(by)) for by in (self.types, self.sides)
        )
        return self.kind == "ladder", types, sides


class Node(Record):
    """A named point. With tags, it is a place that NPCs use (a smart object)."""

    at: Point = Field(description="The position of the node.")
    tags: list[NodeTag] = Field([], description="What NPCs use the node for.")
    heading: Heading | None = Field(
        None, description="The direction that an NPC faces at the node, in degrees."
    )
    action: Name | None = Field(
        None,
        description="The action that an NPC plays at the node. By default, this follows from the"
        " node's tag.",
    )
    seconds: Seconds | None = Field(
        None,
        description="Seconds that an NPC plays the node's action; by default, the step decides.",
    )
    stance: Stance | None = Field(
        None, description="The stance that an NPC takes while it uses the node."
    )
    arc: Angle = Field(
        120.0,
        description="For an `archer` node: the full angle around its heading that can be shot"
        " into, in degrees.",
    )
    restricted: bool = Field(
        False,
        description="Whether only an NPC at an alertness level with `restricted_nodes` may choose"
        " the node.",
    )
    state: ConsoleState = Field("active", description="For a console: its state at the start.")
    area: str | None = Field(
        None,
        description="For an alarm console: the area whose alarm it raises; by default, the areas"
        " that it is in.",
    )
    radius: Metres | None = Field(
        None,
        description="In metres. For a `confinement` node: how far the prisoner may be from it (by"
        " default 1.5). For an alarm console with no area: how far it is heard (by default 40).",
    )


class Alarm(Record):
    """The alarm of an area, and how its level rises and falls."""

    side: Name = Field(
        description="The side that owns the alarm. Its allies respond to the alarm too."
    )
    automatic: bool = Field(
        False,
        description="Whether trouble alone, with no console, takes the alarm to `high`. Trouble is"
        " an enemy in sight or a body found.",
    )
    climb_after: Seconds = Field(
        20.0, description="Seconds of trouble for each level that the alarm rises."
    )
    fall_after: Seconds = Field(
        20.0, description="Seconds of quiet for each level that the alarm falls."
    )
    highest: AlarmLevel = Field(
        "high_wave_3", description="The highest level that the alarm reaches by itself."
    )


class Area(Record):
    """A named region of the map. Give either `rect` or `polygon`."""

    rect: Box | None = Field(None, description="The area as a rectangle, in metres.")
    polygon: list[Pair] | None = Field(
        None, min_length=3, description="The corners of the area, in metres."
    )
    heights: Heights | None = Field(
        None,
        description="The lowest and the highest z that are in the area, in metres. By default, it"
        " covers every floor.",
    )
    alarm: Alarm | None = Field(None, description="Gives the area an alarm level.")
    forgets: list[Name] = Field(
        [],
        description="Sides whose members are forgotten, and cannot be sensed, while they are in"
        " the area.",
    )

    @model_validator(mode="after")
    def _one_shape(self) -> Self:
        if (self.rect is None) == (self.polygon is None):
            raise ValueError("give either rect or polygon")
        return self


class Exit(Record):
    """An area that transfers whoever walks into it to another world."""

    area: str | None = Field(
        None, description="The name of the area. By default, the area with the exit's own name."
    )
    world: WorldName = Field(description="The name of the world that the exit leads to.")
    at: Place = Field(description="The point or the node of that world where an actor arrives.")
    types: list[str] | None = Field(
        None, description="The character types that the exit takes; by default, all."
    )
    sides: list[Name] | None = Field(
        None, description="The sides that the exit takes; by default, all."
    )
    chase: Metres = Field(
        20.0,
        description="An NPC whose target takes the exit follows it, whatever its own type and side,"
        " if it is within so many metres. With 0, none does.",
    )
    chase_seconds: Seconds = Field(
        15.0, description="Seconds that such an NPC has to reach the exit, before it gives up."
    )


class MapSpec(Record):
    """The map. Give one of `rows`, `file` and `size`."""

    # Every world needs this schema by itself. Built first, it also serves within the scenario's.
    model_config = ConfigDict(defer_build=False)

    rows: list[str] | None = Field(
        None, min_length=1, description="The map drawn as text, with one glyph for each cell."
    )
    file: str | None = Field(
        None,
        description="The path of a Tiled map, a Moving AI map or a mesh (glTF, GLB or OBJ),"
        " relative to the file that names it.",
    )
    size: Size | None = Field(None, description="The size in cells of a map of open ground.")
    floors: list[Floor] = Field(
        [], max_length=MAX_FLOORS, description="The floors above the ground, from the lowest up."
    )
    blocks: Blocks | None = Field(
        None, description="Square obstacles to scatter over the map at random."
    )
    patches: list[Patch] = Field(
        [], description="Cells to draw over the map and its `blocks`, in order."
    )
    cell: float = Field(
        1.0,
        ge=0.05,
        le=100,
        description="The side of a cell, in metres. For a mesh, the default is 0.25.",
    )
    origin: Pair = Field(
        (0.0, 0.0), description="The position of the map's top left corner, in metres."
    )
    heights: list[list[Height]] | None = Field(
        None, description="The height of each cell in metres, row by row."
    )
    max_step: Metres = Field(
        1.0,
        description="The most that an actor can step up or down between two cells, in metres. For"
        " a mesh, the default is 0.5.",
    )
    legend: dict[Annotated[str, AfterValidator(_glyph)], Terrain] = Field(
        {}, max_length=MAX_GLYPHS, description="The terrain that each glyph stands for."
    )
    collision_layers: list[str] = Field(
        ["collision", "collisions"],
        description="For a Tiled map: the names of the layers that block, in upper or lower case.",
    )
    collision_properties: list[str] = Field(
        ["collides"],
        description="For a Tiled map: the names of the properties that block when they are true.",
    )
    collision_shapes: bool = Field(
        True, description="For a Tiled map: whether the collision shapes of tiles block."
    )
    objects: bool = Field(
        True,
        description="For a Tiled map or a mesh: whether its objects become actors and places.",
    )
    scale: float = Field(
        1.0, ge=1e-6, le=1e6, description="For a mesh: the metres in one of the file's units."
    )
    up: Literal["y", "z"] = Field("y", description="For a mesh: the file's axis that points up.")
    max_slope: float = Field(
        45.0,
        ge=0,
        le=85,
        description="For a mesh: the steepest ground that an actor can stand on, in degrees.",
    )
    headroom: float = Field(
        1.8,
        ge=0.5,
        le=100,
        description="For a mesh or drawn floors: the least free height above ground that an actor"
        " can stand on, in metres.",
    )
    exclude: list[str] = Field(
        [],
        max_length=256,
        description="For a mesh: the names of objects to leave out with their children, such as"
        " `sky` or `tree*`, in upper or lower case.",
    )
    light: Ambient = Field(
        1.0,
        description="The ambient light, from 0 to 1. A list such as `[{ hour = 5, light = 0.1 }, {"
        " hour = 8, light = 1 }]` makes it follow the time of day.",
    )
    lights: dict[Name, Light] = Field(
        {}, max_length=MAX_LIGHTS, description="The map's lamps, by name."
    )
    routes: dict[Name, list[Point]] = Field(
        {}, description="Named lists of points, for an actor's `route`."
    )
    doors: dict[Name, Door] = Field({}, description="The map's doors, by name.")
    links: dict[Name, Link] = Field(
        {}, max_length=4096, description="The map's ladders, jumps and teleporters, by name."
    )
    obstacles: dict[Name, Obstacle] = Field(
        {}, max_length=MAX_OBSTACLES, description="The obstacles at the start, by name."
    )
    nodes: dict[Name, Node] = Field({}, description="The map's nodes, by name.")
    areas: dict[Name, Area] = Field({}, max_length=65_000, description="The map's areas, by name.")
    exits: dict[Name, Exit] = Field(
        {}, max_length=1024, description="The ways to other worlds, by name."
    )
    cities: dict[Name, City] = Field(
        {}, max_length=16, description="The map's walled cities, by name."
    )

    def cell_of(self, point: tuple[float, float]) -> tuple[int, int]:
        per_metre = 1 / self.cell
        x, y = ((point[axis] - self.origin[axis]) * per_metre for axis in (0, 1))
        return int(x // 1), int(y // 1)

    def centre_of(self, column: int, row: int) -> tuple[float, float]:
        return self.origin[0] + (column + 0.5) * self.cell, self.origin[1] + (row + 0.5) * self.cell
