"""Messages on a byte stream: a 4-byte big-endian length, and then one msgpack map."""

import json
import struct
from collections.abc import Callable
from typing import Any

import msgpack

VERSION = 1
Message = dict[str, Any]
LENGTH = struct.Struct(">I")
PREFIX = LENGTH.size
# Decoding time grows with the number of values, and a value can be a single byte, so their number
# is limited too. Real messages have over five bytes for each value.
MIN_VALUES, BYTES_A_VALUE = 200_000, 5
# The largest message from a player. It has room for a new token.
PLAYER_MESSAGE_BYTES = 5000


class BrokenFrameError(ValueError):
    """The rest of the stream cannot be trusted, so the connection must close."""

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
        for container in level:
            if type(container) is dict:
                for key in container:
                    if type(key) is not str:
                        raise BrokenFrameError("the keys of a map are strings")
            for value in container.values() if type(container) is dict else container:
                if type(value) is dict or type(value) is list:
                    below.append(value)
        level = below
        if not level:
            return message
    raise BrokenFrameError(f"nested deeper than limits.nesting ({nesting})", "too_deep")


def _value_counter(max_bytes: int) -> Callable[[Any], Any]:
    most = left = max(max_bytes // BYTES_A_VALUE, MIN_VALUES)

    def count(container: Any) -> Any:
        nonlocal left
        left -= len(container) + 1
        if left < 0:
            message = f"a message has more values than limits.message_bytes allows ({most:,})"
            raise BrokenFrameError(message, "too_large")
        return container

    return count


def unpack(
    payload: bytes | bytearray, nesting: int | None, max_bytes: int | None = None
) -> Message:
    """Decodes one message. If `nesting` is None, the sender is trusted and the shape is not
    checked."""
    count = _value_counter(max_bytes) if max_bytes and len(payload) > MIN_VALUES else None
    try:
        message: Message = msgpack.unpackb(payload, list_hook=count, object_hook=count)
    except BrokenFrameError:
        raise
    except (ValueError, TypeError, OverflowError, msgpack.UnpackException) as error:
        reason = str(error) or type(error).__name__
        raise BrokenFrameError(f"not one msgpack map with string keys ({reason})") from None
    return message if nesting is None else check_shape(message, nesting)


def unpack_json(payload: bytes, nesting: int | None, max_bytes: int | None = None) -> Message:
    """Accepts only what msgpack can also carry, so that an answer can be sent in either form."""
    try:
        packed = pack(json.loads(payload))
    except (ValueError, OverflowError, RecursionError) as error:
        raise BrokenFrameError(f"not one JSON object ({error})") from None
    return unpack(packed, nesting, max_bytes)


def too_large(size: int, max_bytes: int) -> BrokenFrameError:
    limit = (
        "what a player may send" if max_bytes == PLAYER_MESSAGE_BYTES else "limits.message_bytes"
    )
    message = f"a message of {size:,} bytes is past {limit} ({max_bytes:,})"
    return BrokenFrameError(message, "too_large")


def unpack_either(payload: bytes, as_text: bool, nesting: int | None, max_bytes: int) -> Message:
    """Decodes one message of a WebSocket, which is JSON if it came `as_text`."""
    if len(payload) > max_bytes:
        raise too_large(len(payload), max_bytes)
    return (unpack_json if as_text else unpack)(payload, nesting, max_bytes)


class Decoder:
    """Splits a byte stream into messages, however its bytes arrive."""

    def __init__(
        self, max_bytes: int | None = None, nesting: int | None = None, counts_values: bool = True
    ) -> None:
        self.limit(max_bytes, nesting, counts_values)
        self._buffer = bytearray()

    def limit(self, max_bytes: int | None, nesting: int | None, counts_values: bool) -> None:
        self._max_bytes, self._nesting = max_bytes, nesting
        self._counted_bytes = max_bytes if counts_values else None

    @property
    def backlog(self) -> int:
        return len(self._buffer)

    def feed(self, data: bytes) -> None:
        self._buffer += data

    def next(self) -> Message | None:
        """The next whole message, or None. A message that is too large is refused by its prefix."""
        buffer = self._buffer
        if len(buffer) < PREFIX:
            return None
        (size,) = LENGTH.unpack_from(buffer)
        if self._max_bytes is not None and size > self._max_bytes:
            raise too_large(size, self._max_bytes)
        if len(buffer) < PREFIX + size:
            return None
        payload = buffer[PREFIX : PREFIX + size]
        del buffer[: PREFIX + size]
        message = unpack(payload, self._nesting, self._counted_bytes)
        if not isinstance(message, dict):
            raise BrokenFrameError("a message is a map")
        return message
