"""Messages on a byte stream: a 4-byte big-endian length, and then one msgpack map."""

import json
import struct
from collections.abc import Callable
from typing import Any

import msgpack

Message = dict[str, Any]
LENGTH = struct.Struct(">I")
PREFIX = LENGTH.size
# Decoding costs by the value, and a value can be one byte. Real messages have over five to each.
LEAST_VALUES, BYTES_A_VALUE = 200_000, 5


class BrokenFrameError(ValueError):
    """What follows cannot be trusted to be a message, so the connection must close."""

    def __init__(self, message: str, code: str = "bad_frame") -> None:
        super().__init__(message)
        self.code = code


def pack(message: object) -> bytes:
    packed: bytes = msgpack.packb(message)
    return packed


def with_length(payload: bytes) -> bytes:
    return LENGTH.pack(len(payload)) + payload


def check_shape(message: object, nesting: int) -> Message:
    if not isinstance(message, dict):
        raise BrokenFrameError("a message is a map")
    level: list[Any] = [message]
    for _ in range(nesting):
        below = []
        for holder in level:
            if type(holder) is dict:
                for key in holder:
                    if type(key) is not str:
                        raise BrokenFrameError("the keys of a map are strings")
            for value in holder.values() if type(holder) is dict else holder:
                if type(value) is dict or type(value) is list:
                    below.append(value)
        level = below
        if not level:
            return message
    raise BrokenFrameError(f"nested deeper than limits.nesting ({nesting})", "too_deep")


def _counting(most_bytes: int) -> Callable[[Any], Any]:
    most = left = max(most_bytes // BYTES_A_VALUE, LEAST_VALUES)

    def count(holder: Any) -> Any:
        nonlocal left
        left -= len(holder) + 1
        if left < 0:
            message = f"a message has more values than limits.message_bytes allows ({most:,})"
            raise BrokenFrameError(message, "too_large")
        return holder

    return count


def unpack(
    payload: bytes | bytearray, nesting: int | None, most_bytes: int | None = None
) -> Message:
    """With no limit on nesting, the sender is trusted for the shape."""
    count = _counting(most_bytes) if most_bytes and len(payload) > LEAST_VALUES else None
    try:
        message: Message = msgpack.unpackb(payload, list_hook=count, object_hook=count)
    except BrokenFrameError:
        raise
    except (ValueError, TypeError, OverflowError, msgpack.UnpackException) as error:
        reason = str(error) or type(error).__name__
        raise BrokenFrameError(f"not one msgpack map with string keys ({reason})") from None
    return message if nesting is None else check_shape(message, nesting)


def unpack_json(payload: bytes, nesting: int | None, most_bytes: int | None = None) -> Message:
    """Takes only what msgpack could have carried, so that all can be answered in either form."""
    try:
        packed = pack(json.loads(payload))
    except (ValueError, OverflowError, RecursionError) as error:
        raise BrokenFrameError(f"not one JSON object ({error})") from None
    return unpack(packed, nesting, most_bytes)


def too_large(size: int, most_bytes: int) -> BrokenFrameError:
    message = f"a message of {size:,} bytes is past limits.message_bytes ({most_bytes:,})"
    return BrokenFrameError(message, "too_large")


class Decoder:
    """Takes bytes as they come, however they are split."""

    def __init__(self, most_bytes: int | None = None, nesting: int | None = None) -> None:
        self._most_bytes, self._nesting = most_bytes, nesting
        self._buffer = bytearray()

    @property
    def backlog(self) -> int:
        return len(self._buffer)

    def feed(self, data: bytes) -> None:
        self._buffer += data

    def next(self) -> Message | None:
        """None until a whole message has come. One too large is refused on its length alone."""
        buffer = self._buffer
        if len(buffer) < PREFIX:
            return None
        (size,) = LENGTH.unpack_from(buffer)
        if self._most_bytes is not None and size > self._most_bytes:
            raise too_large(size, self._most_bytes)
        if len(buffer) < PREFIX + size:
            return None
        payload = buffer[PREFIX : PREFIX + size]
        del buffer[: PREFIX + size]
        return unpack(payload, self._nesting, self._most_bytes)
