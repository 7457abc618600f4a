"""The mirror: a client's copy of what it has in view, updated by frames."""

from typing import Any

import msgpack

from .framing import Message

_packer = msgpack.Packer()


def array(*runs: tuple[int, bytes]) -> bytes:
    """Builds one msgpack array from runs, each given as its item count and its msgpack."""
    header: bytes = _packer.pack_array_header(sum(count for count, _ in runs))
    return b"".join([header, *(items for _, items in runs)])


class Mirror:
    """What a subscription has in view, by id, kept up to date by applying each frame in order."""

    def __init__(self) -> None:
        self.tick = 0
        self.actors: dict[int, dict[str, Any]] = {}
        self.things: dict[int, dict[str, Any]] = {}

    def apply(self, frame: Message) -> None:
        """Applies a plain frame. The clients call this for their own mirror."""
        self.tick = frame["tick"]
        for records, changes in ((self.actors, frame), (self.things, frame["things"])):
            if frame["full"]:
                records.clear()
            for gone in changes["left"]:
                del records[gone]
            for record in changes["entered"]:
                records[record["id"]] = dict(record)
            for change in changes["changed"]:
                records[change["id"]].update(change)

    def named(self, name: str) -> dict[str, Any] | None:
        """The actor in view that has this name, or None."""
        return next((actor for actor in self.actors.values() if actor["name"] == name), None)
