"""A whole scenario: the tables at the top of a file, and who is in the world at the start."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from .characters import CharacterType
from .maps import MapSpec
from .settings import Limits, MovementSettings, WorldSettings
from .trees import Tree
from .values import Gait, Heading, Level, Metres, Name, Place, Point, Record, Seconds, Whole


class Waypoint(Record):
    at: Place = Field(description="A point, or a node's name.")
    wait: Seconds = Field(0.0, description="How long to stand there.")
    heading: Heading | None = Field(None, description="The way to face meanwhile.")
    gait: Gait | None = Field(None, description="On the way there.")


def _as_waypoint(value: object) -> object:
    return value if isinstance(value, dict) else {"at": value}


def _as_route(value: object) -> object:
    return [value] if isinstance(value, str) else value


class ActorSpec(Record):
    type: str = Field(description="A character type.")
    side: Name = Field(description="Any name.")
    name: Name | None = Field(None, description="Unique. Several get `-1`, `-2` ... after it.")
    at: Place | None = Field(None, description="Where it starts, which is also its post.")
    within: str | None = Field(None, description="Or an area, such as `map`, to scatter over.")
    heading: Heading | None = Field(None, description="By default 0, or at random if scattered.")
    count: Whole = Field(1, ge=0, description="How many, spread round the point.")
    level: Level = Field(1, description="Streamed for the game's use.")
    route: Annotated[
        list[Annotated[Waypoint, BeforeValidator(_as_waypoint)]], BeforeValidator(_as_route)
    ] = Field(
        [], description="Points, each alone or as a table; or the name of one of the map's routes."
    )
    route_style: Literal["loop", "to_and_fro"] = Field("loop", description="At the route's end.")
    patrol: str | None = Field(None, description="An area to roam.")
    wander: Metres = Field(0.0, description="How far from its post it strolls when idle.")
    leader: str | None = Field(None, description="The actor whose band it joins.")
    band: str = Field("mob", description="That band's formation.")
    respawn: Seconds | None = Field(None, description="After which one who dies is replaced.")

    def names(self) -> list[str | None]:
        if self.name is None or self.count == 1:
            return [self.name] * self.count
        return [f"{self.name}-{number}" for number in range(1, self.count + 1)]


class Side(Record):
    allied: list[Name] = Field([], description="The sides that it helps.")
    neutral: list[Name] = Field([], description="The sides that it leaves alone.")


class Formation(Record):
    places: list[Point] = Field(min_length=1, description="Metres behind and right of the leader.")
    repeat: Metres = Field(gt=0, description="How much farther back each further set of them is.")


class Scale(Record):
    grows: list[Literal["actors", "map"]] = Field(
        min_length=1,
        description="What `--npcs` resizes: every `count` of NPCs, and a map's `size` and blocks.",
    )


class Scenario(Record):
    summary: str = Field("", description="One line for `garrison list scenarios`.")
    world: WorldSettings = Field(WorldSettings(), description="The clock and the like.")
    movement: MovementSettings = Field(MovementSettings(), description="How bodies get about.")
    limits: Limits = Field(Limits(), description="What is refused.")
    map: MapSpec = Field(description="The ground.")
    sides: dict[Name, Side] = Field({}, description="Sides that are not hostile to all others.")
    parts: dict[str, dict[Name, dict[str, Any]]] = Field(
        {}, description="By kind and then by name: records that types share."
    )
    types: dict[Name, CharacterType] = Field({}, max_length=1024, description="By name.")
    trees: dict[Name, Tree] = Field({}, description="By name.")
    steps: dict[str, dict[str, Any]] = Field({}, description="Each step's tuning in every tree.")
    formations: dict[Name, Formation] = Field({}, description="By name.")
    actors: list[ActorSpec] = Field([], description="Who is there at the start.")
    script: list[dict[str, Any]] = Field([], description="Commands, each with its `time`.")
    scale: Scale | None = Field(None, description="Lets `--npcs` resize the scenario.")

    def side_names(self) -> list[str]:
        named = [actor.side for actor in self.actors]
        for name, side in self.sides.items():
            named += [name, *side.allied, *side.neutral]
        return list(dict.fromkeys(named))
