"""Writes compact frames from docs/protocol.md alone."""

import msgpack

from .writing import ACTOR, Writer, section, text, varint, zigzag

HEAD = "x", "y", "heading", "look"


def _event_value(field, value):
    def number(one):
        return zigzag(round(one * field["scale"]))

    match field["kind"]:
        case "text":
            return text(value)
        case "number":
            return number(value)
        case "point":
            return varint(len(value or ())) + b"".join(map(number, value or ()))
    return varint(int(value or 0))


class CompactWriter(Writer):
    encoding = "compact"

    def __init__(self):
        super().__init__()
        self.moves = {}

    def _values(self, table, id, record, tick):
        """By the field's bit."""
        return {
            bit: self._value(field, record[field["name"]], (table, id, field["name"]), tick)
            for bit, field in enumerate(self.welcome["packed"][table]["fields"])
            if field["name"] in record
        }

    def _move(self, id, record):
        """The head's two lowest bits, and what they call for."""
        move = [0, 0]
        for axis, name in enumerate("xy"):
            if name in record:
                last, self.steps[0, id, name] = self.steps[0, id, name], round(record[name] * 100)
                move[axis] = self.steps[0, id, name] - last
        if not any(move):
            return 0, b""
        x, y = (now - last for now, last in zip(move, self.moves[id], strict=True))
        self.moves[id] = move if max(map(abs, move)) <= 127 else [0, 0]
        if x == y == 0:
            return 3, b""
        if min(x, y) >= -8 and max(x, y) < 8:
            return 1, bytes([(x + 8) * 16 + y + 8])
        return 2, zigzag(x) + zigzag(y)

    def _change(self, id, skip, record, tick):
        head, body = self._move(id, record)
        values = self._values(0, id, {key: record[key] for key in record.keys() - {"x", "y"}}, tick)
        heading, look = values.pop(2, b""), values.pop(3, b"")
        head |= 4 * bool(heading) | (8 if look == heading else 16) * bool(look) | 32 * bool(values)
        body += heading + look * (look != heading)
        body += _masked(values, len(HEAD)) if values else b""
        return bytes([head | min(skip, 3) << 6]) + (varint(skip - 3) if skip >= 3 else b"") + body

    def _section(self, table, part, records, tick):
        body, row, implied = b"", -1, None
        for id, record in sorted(records.items()):
            if part == "left":
                body += varint(id)
            elif part == "changed" and table == 0:
                body, row = body + self._change(id, id - row - 1, record, tick), id
            elif part == "changed":
                body += varint(id) + _masked(self._values(table, id, record, tick))
            else:
                self.steps = {key: at for key, at in self.steps.items() if key[:2] != (table, id)}
                self.moves |= {} if table else {id: [0, 0]}
                whole = (ACTOR if table == 0 else {}) | record | {"id": id}
                values = self._values(table, id, whole, tick)
                if implied is None:
                    implied = set(values)
                    body += varint(sum(1 << bit for bit in implied))
                sent = {
                    bit: one for bit, one in values.items() if one != b"\0" or bit not in implied
                }
                body += varint(id) + _masked(sent)
        return section(table, part, len(records), body) if records else b""

    def _events(self, events, tick):
        """An event has a shape if one has just its keys."""
        shapes = {
            (shape["kind"], *sorted(field["name"] for field in shape["fields"])): number
            for number, shape in enumerate(self.welcome["shapes"], 1)
        }
        data, seq = b"", 0
        for event in events:
            rest = {key: event[key] for key in event if key not in ("seq", "tick")}
            number = shapes.get((event["kind"], *sorted(rest.keys() - {"kind"})), 0)
            later = event["tick"] - tick
            data += varint(2 * number + bool(later)) + (zigzag(later) if later else b"")
            data += varint(event["seq"] - seq)
            tick, seq = event["tick"], event["seq"]
            if number:
                fields = self.welcome["shapes"][number - 1]["fields"]
                data += b"".join(_event_value(field, event[field["name"]]) for field in fields)
            else:
                data += varint(len(packed := msgpack.packb(rest))) + packed
        return data


def _masked(values, first=0):
    return varint(sum(1 << bit - first for bit in values)) + b"".join(values.values())
