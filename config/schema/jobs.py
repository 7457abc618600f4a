"""The job and equipment that an NPC spawns with, whatever spawns it."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from .values import Gait, Heading, Level, Metres, Name, Place, Record, Seconds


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


class SpawnOptions(Record):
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
    route: Annotated[
        list[Annotated[Waypoint, BeforeValidator(_as_waypoint)]], BeforeValidator(_as_route)
    ] = Field(
        [],
        description="The waypoints that the NPC follows, each a point, a node or a table; or the"
        " name of one of the map's `routes`.",
    )
    route_style: Literal["loop", "to_and_fro"] = Field(
        "loop",
        description="What the NPC does at the end of its route: start again, or walk it backward.",
    )
    patrol: str | None = Field(None, description="The name of an area that the NPC roams.")
    wander: Metres = Field(
        0.0, description="Metres from its post that the NPC strolls when it is idle."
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
    tags: list[Name] = Field(
        [], description="Labels for the game's own use. The `why` query returns them."
    )
