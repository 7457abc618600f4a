"""Writes frames from docs/protocol.md alone, for streams that no server of ours sends."""

import copy
import json

import msgpack

from .recordings import stored

PARTS = "left", "entered", "changed"
ACTOR = {
    "name": None, "type": "soldier", "side": "watch", "x": 0, "y": 0, "z": 0, "heading": 0,
    "look": 0, "health": 100, "alive": True, "action": "idle", "action_tick": 0,
    "action_seconds": 0, "target": None, "context": [], "data": {}, "teleports": 0,
}  # fmt: skip


def framed(message):
    body = message if isinstance(message, bytes) else msgpack.packb(message)
    return len(body).to_bytes(4, "big") + body


def varint(value):
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + varint(value >> 7)


def zigzag(value):
    return varint(2 * value if value >= 0 else -2 * value - 1)


def text(value):
    return varint(len((value or "").encode())) + (value or "").encode()


def section(table, part, count, body):
    return varint(3 * table + PARTS.index(part)) + varint(count) + varint(len(body)) + body


class Writer:
    """A record's row is its id."""

    encoding = "packed"

    def __init__(self):
        self.welcome, self.seq = copy.deepcopy(stored("keep", self.encoding)[0]), 0

    def _word(self, field, word):
        words = self.words.setdefault(field["list"], [])
        if word not in words:
            words.append(word)
            self.new_words += varint(1) + varint(field["list"]) + text(word)
        return words.index(word)

    def _value(self, field, value, key, tick):
        match field["kind"]:
            case "step":
                last, self.steps[key] = self.steps.get(key, 0), round(value * 100)
                return zigzag(self.steps[key] - last)
            case "number":
                return zigzag(round(value * 100))
            case "angle":
                return bytes([round(value * 256 / 360) % 256])
            case "tick":
                return zigzag(tick - value)
            case "seconds":
                return varint(round(value * self.welcome["rate"]))
            case "word":
                return varint(self._word(field, value))
            case "words":
                return varint(sum(1 << self._word(field, word) for word in value))
            case "text":
                return text(json.dumps(value) if field.get("json") else value)
        return varint(int(value or 0))

    def _section(self, table, part, records, tick):
        body, row = b"", 0
        for id, record in sorted(records.items()):
            body, row = body + varint(id - row), id
            if part == "entered":
                record = (ACTOR if table == 0 else {}) | record | {"id": id}
                self.steps = {key: at for key, at in self.steps.items() if key[:2] != (table, id)}
            if part != "left":
                fields = self.welcome["packed"][table]["fields"]
                sent = [(bit, one) for bit, one in enumerate(fields) if one["name"] in record]
                body += varint(sum(1 << bit for bit, _ in sent))
                for _, one in sent:
                    body += self._value(one, record[one["name"]], (table, id, one["name"]), tick)
        return section(table, part, len(records), body) if records else b""

    def frame(self, tick, changed=None, entered=None, left=(), events=(), table=0, **keys):
        """`changed` and `entered` give fields by id. An event needs only its `kind`."""
        if keys.get("full"):
            self.words, self.steps = {}, {}
        self.new_words, parts = b"", (dict.fromkeys(left), entered or {}, changed or {})
        sections = [self._section(table, *one, tick) for one in zip(PARTS, parts, strict=True)]
        events = [
            {"seq": seq, "tick": tick, "actor": None} | event
            for seq, event in enumerate(events, self.seq + 1)
        ]
        self.seq += len(events)
        packed = self.new_words + varint(0) + b"".join(sections)
        frame = {"op": "frame", "tick": tick, "seq": self.seq, "full": False}
        return frame | {self.encoding: packed, "events": self._events(events, tick)} | keys

    def _events(self, events, tick):
        return events
