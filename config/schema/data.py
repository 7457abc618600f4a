"""The values of a blackboard: the game's own `data` on an actor."""

import json
from collections.abc import Mapping
from typing import Annotated

from pydantic import Field, PlainValidator, WithJsonSchema

from .values import Name

Value = bool | int | float | str
# Every client can hold a whole number up to this exactly.
MAX_NUMBER = 2**53
_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def as_value(value: object) -> Value:
    """Raises ValueError for anything that a blackboard cannot hold."""
    if isinstance(value, bool):
        return value
    if isinstance(value, str):
        try:
            value.encode()
        except UnicodeEncodeError:
            raise ValueError("is not valid Unicode") from None
        return str.__str__(value)
    if not isinstance(value, int | float):
        raise ValueError("should be a number, text, true or false")
    if not abs(value) <= MAX_NUMBER:
        raise ValueError(f"a number must be finite, and within {MAX_NUMBER:,} of 0")
    return int(value) if isinstance(value, int) else float(value)


def is_number(value: object) -> bool:
    return type(value) is float or type(value) is int


def _number(value: object) -> Value:
    if not is_number(value):
        raise ValueError("should be a number")
    return as_value(value)


def as_json(values: Mapping[str, Value]) -> bytes:
    """`packed` frames carry this, and `limits.data_bytes` measures it."""
    return _encode(values).encode()


def too_long(size: int, most: int) -> str:
    return f"comes to {size:,} bytes as JSON, which is past limits.data_bytes ({most:,})"


DataValue = Annotated[
    Value, PlainValidator(as_value), WithJsonSchema({"type": ["boolean", "number", "string"]})
]
DataNumber = Annotated[int | float, PlainValidator(_number), WithJsonSchema({"type": "number"})]
# No more keys than this fit in the largest `limits.data_bytes`.
_Bounded = Field(max_length=4096)
Data = Annotated[dict[Name, DataValue], _Bounded]
DataChanges = Annotated[dict[Name, DataValue | None], _Bounded]
DataSums = Annotated[dict[Name, DataNumber], _Bounded]
DataKeys = Annotated[list[Name], _Bounded]
