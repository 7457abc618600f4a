"""Frames: put together from parts that are already msgpack, and applied to a mirror."""

from collections.abc import Mapping, Sequence
from typing import Any

import msgpack

from .framing import Message, pack

# For each of entered, changed and left: how many items, and their msgpack one after another.
Parts = Sequence[tuple[int, bytes]]
PART_NAMES = ("entered", "changed", "left")
_packer = msgpack.Packer()


def array(*runs: tuple[int, bytes]) -> bytes:
    header: bytes = _packer.pack_array_header(sum(count for count, _ in runs))
    return b"".join([header, *(items for _, items in runs)])


def _lists(sheets: Sequence[Parts]) -> list[bytes]:
    chunks = []
    for index, name in enumerate(PART_NAMES):
        chunks += [pack(name), array(*(parts[index] for parts in sheets))]
    return chunks


def encode_frame(fields: Mapping[str, object], actors: Parts, things: Sequence[Parts]) -> bytes:
    chunks = [_packer.pack_map_header(len(fields) + len(PART_NAMES) + 1)]
    for key, value in fields.items():
        chunks += [pack(key), pack(value)]
    chunks += _lists([actors])
    chunks += [pack("things"), _packer.pack_map_header(len(PART_NAMES)), *_lists(things)]
    return b"".join(chunks)


class Mirror:
    """What a subscription has in view, by id, kept up to date by applying each frame in order."""

    def __init__(self) -> None:
        self.tick = 0
        self.actors: dict[int, dict[str, Any]] = {}
        self.things: dict[int, dict[str, Any]] = {}

    def apply(self, frame: Message) -> None:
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
        return next((actor for actor in self.actors.values() if actor["name"] == name), None)
