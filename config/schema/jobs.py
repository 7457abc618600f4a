"""What an NPC is given to do when it comes into the world, however it comes."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from .values import Gait, Heading, Level, Metres, Name, Place, Record, Seconds


class Waypoint(Record):
    at: Place = Field(description="A point, or a node's name.")
    wait: Seconds = Field(0.0, description="How long to stand there.")
    heading: Heading | None = Field(None, description="The way to face meanwhile.")
    gait: Gait | None = Field(None, description="On the way there.")


def _as_waypoint(value: object) -> object:
    return value if isinstance(value, dict) else {"at": value}


def _as_route(value: object) -> object:
    return [value] if isinstance(value, str) else value


class Duties(Record):
    heading: Heading | None = Field(None, description="By default 0, or at random if scattered.")
    level: Level = Field(1, description="Streamed, and counted in a simulated fight.")
    route: Annotated[
        list[Annotated[Waypoint, BeforeValidator(_as_waypoint)]], BeforeValidator(_as_route)
    ] = Field(
        [], description="Points, each alone or as a table; or the name of one of the map's routes."
    )
    route_style: Literal["loop", "to_and_fro"] = Field("loop", description="At the route's end.")
    patrol: str | None = Field(None, description="An area to roam.")
    wander: Metres = Field(0.0, description="How far from its post it strolls when idle.")
    work: str | None = Field(None, description="An area whose work nodes it uses.")
    confinement: str | None = Field(None, description="The node where it is kept.")
    menace: str | None = Field(
        None, description="Beside its job: an area whose menace nodes it visits."
    )
    pursuit_area: str | None = Field(None, description="An area that it does not leave in pursuit.")
    alarm_post: Place | None = Field(None, description="Where it goes while an alarm is elevated.")
    archer_post: str | None = Field(
        None, description="An `archer` node that it holds, and shoots from."
    )
    traits: list[Name] = Field([], description="Beside those of its type.")
    items: list[Name] = Field([], description="The same.")
    mount: str | None = Field(None, description="A type that it starts out riding.")
    finds_mount: bool = Field(False, description="Whether it gets on any free mount near by.")
    tags: list[Name] = Field([], description="For the game's use: `why` gives them.")
