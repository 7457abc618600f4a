"""The job and equipment that an NPC spawns with, whatever spawns it."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from .data import Data
from .light import TorchRadius
from .values import Gait, Heading, Hour, Level, Metres, Name, Place, Record, Seconds, Stance


class Waypoint(Record):
    """One stop on a route."""

    at: Place = Field(description="The point or node to go to.")
    wait: Seconds = Field(0.0, description="Seconds that the NPC waits at the waypoint.")
    heading: Heading | None = Field(
        None, description="The direction that the NPC faces while it waits, in degrees."
    )
    gait: Gait | None = Field(
        None, description="The gait that the NPC uses on its way to the waypoint."
    )


def _as_waypoint(value: object) -> object:
    return value if isinstance(value, dict) else {"at": value}


def _as_route(value: object) -> object:
    return [value] if isinstance(value, str) else value


Route = Annotated[
    list[Annotated[Waypoint, BeforeValidator(_as_waypoint)]], BeforeValidator(_as_route)
]
RouteStyle = Literal["loop", "to_and_fro"]


class _Round(Record):
    route: Route = Field(
        [],
        description="The waypoints that the NPC follows, each a point, a node or a table; or the"
        " name of one of the map's `routes`.",
    )
    route_style: RouteStyle = Field(
        "loop",
        description="What the NPC does at the end of its route: start again, or walk it backward.",
    )
    patrol: str | None = Field(
        None,
        description="The name of an area that the NPC roams.",
        json_schema_extra={"names": "area"},
    )
    wander: Metres = Field(
        0.0, description="Metres from its post that the NPC strolls when it is idle."
    )


class Shift(_Round):
    """What an NPC does from one hour of each day. Give one of `node`, `route` and `patrol`."""

    hour: Hour = Field(description="The time of day at which the shift begins.")
    node: str | None = Field(
        None,
        description="The name of a node that the NPC goes to. It plays any `action` of that node.",
    )

    @model_validator(mode="after")
    def _one_job(self) -> Self:
        if sum((self.node is not None, bool(self.route), self.patrol is not None)) != 1:
            raise ValueError("give one of node, route and patrol")
        if self.wander and self.node is None:
            raise ValueError("wander goes with node")
        return self


def _by_hour(shifts: list[Shift]) -> list[Shift]:
    if len({shift.hour % 24 for shift in shifts}) < len(shifts):
        raise ValueError("two shifts begin at the same hour")
    return shifts


class JobOptions(_Round):
    """The keys that give an NPC its job, in a scenario and in commands."""

    schedule: Annotated[list[Shift], AfterValidator(_by_hour)] = Field(
        [],
        max_length=96,
        description="The NPC's day: what it does from each hour, until the next shift begins.",
    )


class SpawnOptions(JobOptions):
    heading: Heading | None = Field(
        None,
        description="The direction that the actor faces, in degrees. By default 0, or random if it"
        " is scattered over an area.",
    )
    level: Level = Field(
        1,
        description="The actor's experience level. It is streamed as `level`, and counts in a"
        " simulated fight.",
    )
    work: str | None = Field(
        None, description="The name of an area whose `work` nodes the NPC uses."
    )
    confinement: str | None = Field(
        None, description="The name of the `confinement` node where the NPC is kept prisoner."
    )
    menace: str | None = Field(
        None,
        description="The name of an area whose `menace` nodes the NPC visits, in addition to its"
        " job.",
    )
    pursuit_area: str | None = Field(
        None,
        description="The name of an area that the NPC does not leave when it chases or"
        " investigates.",
    )
    alarm_post: Place | None = Field(
        None, description="Where the NPC goes while an alarm is raised."
    )
    archer_post: str | None = Field(
        None, description="The name of an `archer` node that the NPC holds and shoots from."
    )
    traits: list[Name] = Field(
        [], description="Traits that the actor has in addition to its type's."
    )
    items: list[Name] = Field(
        [], description="Items that the actor carries in addition to its type's."
    )
    mount: str | None = Field(None, description="The type of a mount that the actor spawns riding.")
    finds_mount: bool = Field(False, description="Whether the NPC gets on any free mount nearby.")
    data: Data = Field(
        {}, description="The game's own values (the actor's blackboard), on top of its type's."
    )
    stance: Stance = Field(
        "stand", description="The stance that the actor keeps, unless a step takes another."
    )
    torch: TorchRadius = Field(
        0.0, description="The radius of a light that the actor carries, in metres."
    )
    tags: list[Name] = Field(
        [], description="Labels for the game's own use. The `why` query returns them."
    )
