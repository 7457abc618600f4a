"""Decodes `compact` frames into the frames that the `plain` encoding gives."""

from typing import Any

import msgpack

from .framing import Message
from .packed import PARTS, Reader, Unpacker

# The bits of the first byte of an actor's change.
MOVE, SMALL_MOVE, LARGE_MOVE = 3, 1, 2
HEADING, LOOKS_AHEAD, LOOK, MASK, SKIP_SHIFT, LONG_SKIP = 4, 8, 16, 32, 6, 3
# x, y, heading and look are in that byte, so the mask starts after them.
HEAD_FIELDS = 4
# In hundredths. A longer move is not used to predict the next.
LONGEST_KEPT_MOVE = 127


class CompactUnpacker(Unpacker):
    """Decodes both `packed` and `compact` frames."""

    def __init__(self, welcome: Message) -> None:
        super().__init__(welcome)
        self._shapes = welcome.get("shapes", [])

    def expand(self, frame: Message) -> Message:
        if "compact" not in frame:
            return super().expand(frame)
        if not isinstance(frame["events"], bytes):
            raise ValueError("events is of the wrong type")
        reader = self._begin(frame, "compact")
        for table, part, count, _ in reader.sections():
            if table >= len(self._tables):
                continue
            items = (frame["things"] if table else frame)[part]
            if part == PARTS[1]:
                items += self._entered(reader, table, count, frame["tick"])
            elif part == PARTS[0]:
                items += (self._rows.pop((table, reader.varint()))["id"] for _ in range(count))
            elif table:
                for _ in range(count):
                    known = self._rows[table, reader.varint()]
                    items.append(self._record(reader, table, known, frame["tick"]))
            else:
                items += self._moved(reader, count, frame["tick"])
        frame["events"] = self._events(Reader(frame["events"]), frame["tick"])
        return frame

    def _entered(self, reader: Reader, table: int, count: int, tick: int) -> list[Message]:
        fields, implied, records = self._tables[table]["fields"], reader.varint(), []
        for _ in range(count):
            known = self._rows[table, reader.varint()] = {"id": 0}
            mask, zeros, record = reader.varint(), Reader(bytes(len(fields))), {"id": 0}
            for bit in range((mask | implied).bit_length()):
                if (mask | implied) >> bit & 1:
                    source = reader if mask >> bit & 1 else zeros
                    record[fields[bit]["name"]] = self._value(source, fields[bit], known, tick)
            known["id"] = record["id"]
            records.append(record)
        return records

    def _moved(self, reader: Reader, count: int, tick: int) -> list[Message]:
        fields, row, records = self._tables[0]["fields"], -1, []
        for _ in range(count):
            head = reader.byte()
            skip = head >> SKIP_SHIFT
            row += 1 + skip + (reader.varint() if skip == LONG_SKIP else 0)
            known = self._rows[0, row]
            record: Message = {"id": known["id"]}
            if head & MOVE:
                _move(reader, head & MOVE, known, record)
            if head & HEADING:
                record["heading"] = reader.byte() * 360 / 256
            if head & LOOKS_AHEAD:
                record["look"] = record["heading"]
            if head & LOOK:
                record["look"] = reader.byte() * 360 / 256
            mask = reader.varint() << HEAD_FIELDS if head & MASK else 0
            while mask:
                field = fields[(mask & -mask).bit_length() - 1]
                mask &= mask - 1
                record[field["name"]] = self._value(reader, field, known, tick)
            records.append(record)
        return records

    def _events(self, reader: Reader, tick: int) -> list[Message]:
        events, seq = [], 0
        while reader.at < len(reader.data):
            number, new_tick = divmod(reader.varint(), 2)
            tick += reader.zigzag() if new_tick else 0
            seq += reader.varint()
            event: Message = {"seq": seq, "tick": tick}
            if number:
                shape = self._shapes[number - 1]
                event["kind"] = shape["kind"]
                for field in shape["fields"]:
                    event[field["name"]] = _event_value(reader, field)
            else:
                event = event | msgpack.unpackb(reader.span())
            events.append(event)
        return events


def _move(reader: Reader, how: int, known: dict[str, int], record: Message) -> None:
    x, y = known.get("move x", 0), known.get("move y", 0)
    if how == SMALL_MOVE:
        more_x, more_y = divmod(reader.byte(), 16)
        x, y = x + more_x - 8, y + more_y - 8
    elif how == LARGE_MOVE:
        x, y = x + reader.zigzag(), y + reader.zigzag()
    kept = max(abs(x), abs(y)) <= LONGEST_KEPT_MOVE
    known["move x"], known["move y"] = (x, y) if kept else (0, 0)
    for name, step in (("x", x), ("y", y)):
        if step:
            known[name] += step
            record[name] = known[name] / 100


def _event_value(reader: Reader, field: Message) -> Any:
    match field["kind"]:
        case "optional":
            return reader.varint() or None
        case "flag":
            return bool(reader.varint())
        case "text":
            return reader.text()
        case "number":
            return reader.zigzag() / field["scale"]
        case "point":
            return [reader.zigzag() / field["scale"] for _ in range(reader.varint())] or None
    return reader.varint()
