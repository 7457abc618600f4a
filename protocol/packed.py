"""Decodes `packed` frames into the frames that the `plain` encoding gives."""

import json
from collections.abc import Iterator
from typing import Any

from .framing import Message

PARTS = ("left", "entered", "changed")
# A mask of `words` is the longest.
MAX_VARINT_BITS = 8192


class Reader:
    def __init__(self, data: bytes) -> None:
        self.data, self.at = data, 0

    def varint(self) -> int:
        value = shift = 0
        while True:
            byte = self.data[self.at]
            self.at += 1
            value |= (byte & 127) << shift
            if byte < 128:
                return value
            shift += 7
            if shift > MAX_VARINT_BITS:
                raise ValueError("a varint does not end")

    def zigzag(self) -> int:
        value = self.varint()
        return -(value >> 1) - 1 if value & 1 else value >> 1

    def byte(self) -> int:
        self.at += 1
        return self.data[self.at - 1]

    def span(self) -> bytes:
        size = self.varint()
        self.at += size
        if self.at > len(self.data):
            raise ValueError("a text runs past the end")
        return self.data[self.at - size : self.at]

    def text(self) -> str | None:
        return self.span().decode() or None

    def new_words(self) -> Iterator[tuple[int, list[str | None]]]:
        while count := self.varint():
            yield self.varint(), [self.text() for _ in range(count)]

    def sections(self) -> Iterator[tuple[int, str, int, int]]:
        """Yields each section's table, part, count and size, and skips what the caller leaves."""
        while self.at < len(self.data):
            (table, part), count, size = (
                divmod(self.varint(), len(PARTS)),
                self.varint(),
                self.varint(),
            )
            end = self.at + size
            if end > len(self.data):
                raise ValueError("a section runs past the end")
            yield table, PARTS[part], count, size
            if self.at > end:
                raise ValueError("a section is longer than its size")
            self.at = end


class Unpacker:
    """Decodes the frames of one connection. It must be given every frame, in order."""

    def __init__(self, welcome: Message) -> None:
        self._tables, self._rate = welcome["packed"], welcome["rate"]
        self._words: dict[int, list[str | None]] = {}
        # By table and row: the id, and the last value of each `step` field, in hundredths.
        self._rows: dict[tuple[int, int], dict[str, int]] = {}

    def expand(self, frame: Message) -> Message:
        """Decodes a frame in place. A frame that is not packed is left as it is."""
        if "packed" not in frame:
            return frame
        reader = self._begin(frame, "packed")
        for table, part, count, _ in reader.sections():
            if table >= len(self._tables):
                continue
            items, row = (frame["things"] if table else frame)[part], 0
            for _ in range(count):
                row += reader.varint()
                if part == "left":
                    items.append(self._rows.pop((table, row))["id"])
                    continue
                if part == "entered":
                    self._rows[table, row] = {"id": 0}
                items.append(self._record(reader, table, self._rows[table, row], frame["tick"]))
        return frame

    def _begin(self, frame: Message, key: str) -> Reader:
        """Gives the frame empty parts in place of its bytes, and reads as far as the sections."""
        if frame["full"]:
            self._words, self._rows = {}, {}
        reader, things = Reader(frame.pop(key)), {part: list[Any]() for part in PARTS}
        frame |= {part: [] for part in PARTS} | {"things": things}
        for number, words in reader.new_words():
            self._words.setdefault(number, []).extend(words)
        return reader

    def _record(self, reader: Reader, table: int, known: dict[str, int], tick: int) -> Message:
        fields, mask, record = self._tables[table]["fields"], reader.varint(), {"id": known["id"]}
        while mask:
            field = fields[(mask & -mask).bit_length() - 1]
            mask &= mask - 1
            record[field["name"]] = self._value(reader, field, known, tick)
        known["id"] = record["id"]
        return record

    def _value(self, reader: Reader, field: Message, known: dict[str, int], tick: int) -> Any:
        match field["kind"]:
            case "step":
                known[field["name"]] = known.get(field["name"], 0) + reader.zigzag()
                return known[field["name"]] / 100
            case "number":
                return reader.zigzag() / 100
            case "angle":
                return reader.byte() * 360 / 256
            case "tick":
                return tick - reader.zigzag()
            case "seconds":
                return round(reader.varint() / self._rate, 3)
            case "word":
                return self._words[field["list"]][reader.varint()]
            case "words":
                bits, words = reader.varint(), self._words.get(field["list"], [])
                return [words[at] for at in range(bits.bit_length()) if bits >> at & 1]
            case "text" if field.get("json"):
                return json.loads(reader.text() or "{}")
            case "text":
                return reader.text()
            case "flag":
                return bool(reader.varint())
            case "optional":
                return reader.varint() or None
        return reader.varint()
