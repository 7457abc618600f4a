"""The kinds of value that scenarios and commands hold, each strict, finite and bounded."""

import unicodedata
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainSerializer,
    PlainValidator,
    WithJsonSchema,
)

from ...native import Spot

MAX_COORDINATE = 1_000_000
MAX_HEIGHT = 10_000
MAX_NAME_BYTES = 63


class Record(BaseModel):
    model_config = ConfigDict(
        strict=True, extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True
    )

    def __deepcopy__(self, memo: dict[int, Any] | None = None) -> Self:
        """A record is frozen, so a default need not be copied for each use."""
        return self


def _whole(value: object) -> object:
    return int(value) if isinstance(value, float) and value.is_integer() else value


def as_name(text: str) -> str:
    if not text or "\0" in text:
        raise ValueError("a name cannot be empty or hold a zero byte")
    if len(text.encode("utf-8", "replace")) > MAX_NAME_BYTES:
        raise ValueError(f"a name is at most {MAX_NAME_BYTES} bytes of UTF-8")
    return text


def numbers(count: int, shape: str) -> BeforeValidator:
    def as_tuple(value: object) -> tuple[object, ...]:
        if not isinstance(value, list | tuple) or len(value) != count:
            raise ValueError(f"should be {shape}")
        return tuple(value)

    return BeforeValidator(as_tuple)


def _ordered(box: tuple[float, ...]) -> tuple[float, ...]:
    half = len(box) // 2
    if any(low > high for low, high in zip(box[:half], box[half:], strict=True)):
        raise ValueError("the lower bound must come first")
    return box


def pair(ordered: bool = True) -> BeforeValidator:
    def as_pair(value: Any) -> Any:
        if not isinstance(value, list | tuple) or len(value) != 2:
            raise ValueError("should be a list of two")
        comparable = all(isinstance(number, int | float) for number in value)
        return _ordered(tuple(value)) if ordered and comparable else tuple(value)

    return BeforeValidator(as_pair)


def named(key: str) -> BeforeValidator:
    """Lets a bare name stand for a table with only this key."""
    return BeforeValidator(lambda value: {key: value} if isinstance(value, str) else value)


def _actor(value: object) -> str | int:
    value = _whole(value)
    if isinstance(value, str) or (isinstance(value, int) and not isinstance(value, bool)):
        return value
    raise ValueError("should be an actor's name or id")


def _group(value: object) -> str | int:
    try:
        return _actor(value)
    except ValueError:
        raise ValueError("should be a group's name or number") from None


def _point(value: Any) -> tuple[float, float]:
    if type(value) is Spot:
        value = (*value, value.z)
    if not isinstance(value, list | tuple) or not 2 <= len(value) <= 3:
        raise ValueError("should be two numbers, [x, y], or three, [x, y, z]")
    for number in value:
        if type(number) is not float and (
            isinstance(number, bool) or not isinstance(number, int | float)
        ):
            raise ValueError("should be two numbers, [x, y], or three, [x, y, z]")
    x, y = value[0], value[1]
    if not (abs(x) <= MAX_COORDINATE and abs(y) <= MAX_COORDINATE):
        raise ValueError(f"x and y must be finite, and within {MAX_COORDINATE:,} of 0")
    if len(value) == 2:
        return float(x), float(y)
    if not abs(value[2]) <= MAX_HEIGHT:
        raise ValueError(f"z must be finite, and within {MAX_HEIGHT:,} of 0")
    return Spot(float(x), float(y), float(value[2]))


def _place(value: Any) -> Any:
    if isinstance(value, str):
        return value
    if not isinstance(value, list | tuple) or not 2 <= len(value) <= 3:
        raise ValueError("should be [x, y], [x, y, z] or a node's name")
    return _point(value)


def _with_no_rise(value: object) -> object:
    if not isinstance(value, list | tuple) or not 2 <= len(value) <= 3:
        raise ValueError("should be two numbers, [x, y], or three, [x, y, z]")
    return (*value, 0.0)[:3]


def _not_zero(way: tuple[float, ...]) -> tuple[float, ...]:
    if max(map(abs, way)) < 1e-9:
        raise ValueError("has no length, so it points nowhere")
    return way


def _with_z(place: Any) -> Any:
    return (*place, place.z) if type(place) is Spot else place


_POINT_SCHEMA = {
    "type": "array",
    "description": "[x, y] or [x, y, z], in metres",
    "prefixItems": [
        {"type": "number", "minimum": -most, "maximum": most}
        for most in (MAX_COORDINATE, MAX_COORDINATE, MAX_HEIGHT)
    ],
    "minItems": 2,
    "maxItems": 3,
}


Integer = Annotated[int, BeforeValidator(_whole)]
Name = Annotated[str, Field(min_length=0), AfterValidator(as_name)]
# One spelling for text that looks the same, as a server gives its worlds' names.
WorldName = Annotated[Name, AfterValidator(lambda name: unicodedata.normalize("NFC", name))]
# A field's own `ge` or `le` is ignored where its type below has one. Use `float` to change a bound.
Coordinate = Annotated[float, Field(ge=-MAX_COORDINATE, le=MAX_COORDINATE)]
Metres = Annotated[float, Field(ge=0, le=10_000)]
Speed = Annotated[float, Field(gt=0, le=1000)]
Seconds = Annotated[float, Field(ge=0, le=1_000_000)]
Heading = Annotated[float, Field(ge=-1_000_000, le=1_000_000)]
Angle = Annotated[float, Field(ge=0, le=360)]
Share = Annotated[float, Field(ge=0, le=1)]
Amount = Annotated[float, Field(ge=0, le=1_000_000_000)]
Weight = Annotated[float, Field(ge=-10_000, le=10_000)]
Level = Annotated[Integer, Field(ge=0, le=1_000_000)]
Height = Annotated[float, Field(ge=-MAX_HEIGHT, le=MAX_HEIGHT)]
# What has no height: a velocity, an offset, or a corner of a shape that is drawn from above.
Pair = Annotated[tuple[Coordinate, Coordinate], numbers(2, "two numbers, [x, y]")]
# [x, y, z] becomes a `Spot`, which is still a tuple of two, and is dumped with its z again.
Point = Annotated[
    tuple[float, float],
    PlainValidator(_point),
    PlainSerializer(_with_z),
    WithJsonSchema(_POINT_SCHEMA),
]
Direction = Annotated[
    tuple[Coordinate, Coordinate, Coordinate],
    BeforeValidator(_with_no_rise),
    AfterValidator(_not_zero),
]
Heights = Annotated[
    tuple[Height, Height], numbers(2, "two numbers, [lowest, highest]"), AfterValidator(_ordered)
]
Box = Annotated[
    tuple[Coordinate, Coordinate, Coordinate, Coordinate],
    numbers(4, "four numbers, [x0, y0, x1, y1]"),
    AfterValidator(_ordered),
]
Span = Annotated[
    tuple[Seconds, Seconds], numbers(2, "two numbers, [least, most]"), AfterValidator(_ordered)
]
# One number stands for a range of no width.
TimeOrSpan = Annotated[
    Span,
    BeforeValidator(lambda given: (given, given) if isinstance(given, int | float) else given),
]
Size = Annotated[
    tuple[Annotated[Integer, Field(ge=1)], Annotated[Integer, Field(ge=1)]],
    numbers(2, "two whole numbers, [columns, rows]"),
]
Place = Annotated[
    tuple[float, float] | str,
    PlainValidator(_place),
    PlainSerializer(_with_z),
    WithJsonSchema({"anyOf": [_POINT_SCHEMA, {"type": "string"}]}),
]
ActorRef = Annotated[str | int, BeforeValidator(_actor)]
GroupRef = Annotated[str | int, BeforeValidator(_group)]
Hour = Annotated[float, Field(ge=0, le=24)]
Hours = Annotated[tuple[Hour, Hour], pair(ordered=False)]
Gait = Literal["creep", "walk", "run"]
Stance = Literal["stand", "crouch", "prone"]
Rank = Literal["grunt", "named", "beast", "giant", "flyer"]
DoorState = Literal["open", "closed", "locked"]
