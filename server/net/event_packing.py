"""Packs a world's batches of events into the blocks that frames are cut from."""

from collections.abc import Iterator

import msgpack
import structlog

from ...config.schema.alertness import LEVELS
from ...native.events import EVENT, EVENT_PLACES
from ...native.logged_events import LOGGED, EventBlock, EventPacker
from ...systems.core.events import DAMAGE_KINDS, EVENTS, NATIVE_KINDS, Batch, Event, Names

# A block takes at most about a millisecond: C packs an event this many times as fast as Python.
BLOCK_WORK, PYTHON_WORK = 8192, 20
MAX_ID = (1 << 64) - 1
log = structlog.get_logger()


def _varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)


def _id(value: object) -> int:
    return value if type(value) is int and 0 < value <= MAX_ID else 0


class BatchPacker:
    def __init__(self) -> None:
        self._kinds = {kind: number for number, kind in enumerate(EVENTS)}
        self._pack = msgpack.Packer().pack
        self._made_for: tuple[Names, int] | None = None

    def _native_packer(self, names: Names) -> EventPacker:
        """Only a world's weapons grow: the names of its techniques are there from the start."""
        made = self._made_for
        if made is None or made[0] is not names or made[1] != len(names.weapons):
            texts = {
                "weapons": [weapon.name if weapon else "" for weapon in names.weapons],
                "weapon_damage": [(one and one.damage_kind) or "" for one in names.weapons],
                "damage_kinds": DAMAGE_KINDS,
                "lines": names.lines,
                "spawners": names.spawners,
                "levels": LEVELS,
            }
            kinds = [self._kinds[kind] for kind in NATIVE_KINDS]
            self._native = EventPacker(texts, kinds, names.origin, names.has_floors)
            self._made_for = names, len(names.weapons)
        return self._native

    def _add(self, event: Event, logged: bytearray, bodies: bytearray) -> None:
        rest = event.copy()
        del rest["seq"], rest["tick"]
        try:
            packed = self._pack(rest)
        except (TypeError, ValueError, OverflowError):
            log.exception("an event is sent without its fields", kind=event["kind"])
            packed = self._pack({"kind": event["kind"], "actor": _id(event["actor"]) or None})
        bodies += _varint(len(packed)) + packed
        ids = _id(event["actor"]), _id(event.get("target"))
        logged += LOGGED.pack(*ids, event["tick"], len(bodies), self._kinds[event["kind"]], 0)

    def _pieces(self, batch: Batch, logged: bytearray, bodies: bytearray) -> Iterator[int]:
        """Appends the events a few at a time, and yields the work that each few took."""
        places, step = memoryview(batch.event_places), BLOCK_WORK * EVENT.size
        for item in batch.items:
            if isinstance(item, dict):
                self._add(item, logged, bodies)
                yield PYTHON_WORK
                continue
            tick, seq, rows = item
            for start in range(0, len(rows), step):
                some = rows[start : start + step]
                first, count = seq - batch.first_seq + start // EVENT.size, len(some) // EVENT.size
                at = places[first * EVENT_PLACES.size : (first + count) * EVENT_PLACES.size]
                self._native_packer(batch.names).pack(tick, some, bytes(at), logged, bodies)
                yield count

    def blocks(self, batch: Batch) -> Iterator[EventBlock]:
        logged, bodies, done, work, total = bytearray(), bytearray(), 0, 0, len(batch)
        for more in self._pieces(batch, logged, bodies):
            end, work = done + len(logged) // LOGGED.size, work + more
            if work >= BLOCK_WORK or end == total:
                places = batch.event_places[done * EVENT_PLACES.size : end * EVENT_PLACES.size]
                yield EventBlock(batch.first_seq + done, *map(bytes, (places, logged, bodies)))
                logged.clear()
                bodies.clear()
                done, work = end, 0
