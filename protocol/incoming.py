"""Reads a server's bytes into messages and the mirror, and trusts none of them."""

from .compact import CompactUnpacker
from .errors import ServerError
from .frames import Mirror
from .framing import BrokenFrameError, Decoder, Message
from .moves import read_move

MAX_MESSAGE_BYTES = 256 << 20
# The keys that a client relies on, by `op`.
NEEDED: dict[str, dict[str, type | tuple[type, ...]]] = {
    "welcome": {"world": str, "rate": (int, float), "seq": int, "packed": list},
    "frame": {"tick": int, "seq": int, "full": bool, "events": (list, bytes)},
    "result": {"result": object},
    "error": {"code": str, "message": str},
}
NEEDED_IN_EVENTS: dict[str, type | tuple[type, ...]] = {"kind": str, "tick": int, "seq": int}
DAMAGE = ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RecursionError


def _check(message: Message, needed: dict[str, type | tuple[type, ...]]) -> None:
    for key, kind in needed.items():
        if key not in message or not isinstance(message[key], kind):
            raise ValueError(f"{key} is missing, or of the wrong type")


class Incoming:
    """One connection's stream. Each frame is applied to the mirror as it is read."""

    def __init__(self, mirror: Mirror) -> None:
        self._mirror, self._decoder = mirror, Decoder(MAX_MESSAGE_BYTES, counts_values=False)
        self._unpacker: CompactUnpacker | None = None
        self._rate, self._broken = 0.0, False

    def feed(self, data: bytes) -> None:
        self._decoder.feed(data)

    def next(self, now: float | None = None) -> Message | None:
        """The next whole message of a known `op`, or None. Bytes that cannot be read raise
        ServerError. The connection then counts as lost, so later calls raise ConnectionError."""
        if self._broken:
            raise ConnectionError("the server sent a message that could not be read")
        try:
            while (message := self._decoder.next()) is not None:
                if message.get("op") in NEEDED:
                    self._take(message, now)
                    return message
        except DAMAGE as error:
            self._broken = True
            if isinstance(error, BrokenFrameError) and error.code == "too_large":
                raise ServerError(error.code, "the server sent a message of over 256 MiB") from None
            reason = f"the server sent a message that cannot be read ({error!r})"
            raise ServerError("bad_frame", reason) from error
        return None

    def _take(self, message: Message, now: float | None) -> None:
        op = message["op"]
        _check(message, NEEDED[op])
        if isinstance(message.get("ref"), list | dict):
            raise ValueError("ref is of the wrong type")
        if op == "welcome":
            if not message["rate"] > 0:
                raise ValueError("rate is not above 0")
            self._unpacker, self._rate = CompactUnpacker(message), message["rate"]
            if message.get("moved") is not None:
                read_move(message)
                self._mirror.clear()
        elif op != "error":
            if self._unpacker is None:
                raise ValueError(f"a {op} came before the welcome")
            if op == "frame":
                self._apply(self._unpacker.expand(message), now)

    def _apply(self, frame: Message, now: float | None) -> None:
        # All is checked first, so that a bad frame leaves the mirror as it was.
        _check(frame, {"events": list})
        for event in frame["events"]:
            _check(event, NEEDED_IN_EVENTS)
        mirror = self._mirror
        for records, changes in ((mirror.actors, frame), (mirror.things, frame["things"])):
            entered, left = {record["id"] for record in changes["entered"]}, set(changes["left"])
            known = set() if frame["full"] else records.keys()
            changed = {change["id"] for change in changes["changed"]} - entered
            if not (known >= left and known >= changed) or changed & left:
                raise ValueError("it names an id that is not in view")
        mirror.apply(frame, self._rate, now)
