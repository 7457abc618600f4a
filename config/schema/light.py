"""The light of a map: that of the sky, and its lamps."""

from itertools import pairwise
from typing import Annotated, Any

from pydantic import AfterValidator, Discriminator, Field, Tag

from ...native.lights import MAX_LIGHT_RADIUS
from .values import Hour, Hours, Point, Record, Share

LightRadius = Annotated[float, Field(gt=0, le=MAX_LIGHT_RADIUS)]
TorchRadius = Annotated[float, Field(ge=0, le=MAX_LIGHT_RADIUS)]
LampHeight = Annotated[float, Field(ge=0, le=100)]


class Daylight(Record):
    """The ambient light at one hour. Between two of these, it changes evenly."""

    hour: Hour = Field(description="The time of day, in hours from 0 to 24.")
    light: Share = Field(description="The ambient light at that hour, from 0 to 1.")


def _in_order(day: list[Daylight]) -> list[Daylight]:
    if any(early.hour >= late.hour for early, late in pairwise(day)):
        raise ValueError("the hours must be in order, with none twice")
    return day


def _shape(value: Any) -> str:
    return "[list]" if isinstance(value, list) else "[number]"


# The tags are in `faults.NOT_KEYS`, so that a fault's key leaves them out.
Ambient = Annotated[
    Annotated[Share, Tag("[number]")]
    | Annotated[
        list[Daylight],
        Field(min_length=1, max_length=256),
        AfterValidator(_in_order),
        Tag("[list]"),
    ],
    Discriminator(_shape),
]


def ambient_at(ambient: float | list[Daylight], hour: float) -> float:
    if not isinstance(ambient, list):
        return ambient
    later = next((at for at, one in enumerate(ambient) if one.hour > hour), 0)
    before, after = ambient[later - 1], ambient[later]
    share = (hour - before.hour) % 24 / ((after.hour - before.hour) % 24 or 24)
    return before.light + (after.light - before.light) * share


class Light(Record):
    """A lamp. Walls, shut doors, obstacles and smoke cast shadows from it."""

    at: Point = Field(description="Where the lamp is. Its z says which floor.")
    radius: LightRadius = Field(
        8.0, description="Metres from the lamp at which its light has faded to nothing."
    )
    on: bool = Field(
        True, description="Whether the lamp is lit at the start, or within its `hours`."
    )
    brightness: Share = Field(
        1.0, description="The light that the lamp adds right under it, from 0 to 1."
    )
    height: LampHeight = Field(1.7, description="Metres from the floor up to the lamp.")
    hours: Hours | None = Field(
        None,
        description="The hours at which the lamp lights itself and goes out, such as [19, 6]. By"
        " default, it does neither.",
    )
    tended: bool = Field(
        True,
        description="Whether guards notice that the lamp has been put out, and light it again.",
    )
