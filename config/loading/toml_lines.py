"""Finds the line of every key in a TOML file, which tomllib does not keep."""

import re
import tomllib

from .faults import Key

TOKEN = re.compile(
    r"""\s+|\#[^\n]*|(?P<token>\"\"\"(?:\\.|[^\\])*?\"{3,5}|'''.*?'{3,5}|"(?:\\.|[^"\\])*"|'[^']*'"""
    r"""|\d{4}-\d\d-\d\d\ \d\d:[^\s,\]}]*|[\[\]{},=]|[^\s\[\]{},=\#"']+)""",
    re.DOTALL,
)


class _Walk:
    """Walks a file that is known to be valid."""

    def __init__(self, text: str) -> None:
        self.tokens: list[tuple[str, int]] = []
        line = 1
        for match in TOKEN.finditer(text):
            if match["token"]:
                self.tokens.append((match["token"], line))
            line += match[0].count("\n")
        self.tokens.append(("", line))
        self.at = 0
        self.lines: dict[Key, int] = {}
        self.lengths: dict[Key, int] = {}

    def peek(self) -> str:
        return self.tokens[self.at][0]

    def take(self) -> str:
        token = self.peek()
        self.at = min(self.at + 1, len(self.tokens) - 1)
        return token

    def note(self, key: Key) -> None:
        for length in range(1, len(key) + 1):
            self.lines.setdefault(key[:length], self.tokens[self.at][1])

    def dotted(self, until: str) -> Key:
        written = ""
        while self.peek() not in (until, ""):
            written += self.take()
        parts, table = [], tomllib.loads(f"{written} = 0")
        while table:
            ((part, table),) = table.items()
            parts.append(part)
        return tuple(parts)

    def header(self) -> Key:
        self.take()
        repeated = self.peek() == "[" and self.take()
        *parents, last = self.dotted("]")
        key: Key = ()
        for part in parents:
            key += (part,)
            key += (self.lengths[key] - 1,) if key in self.lengths else ()
        key += (last,)
        if repeated:
            self.lengths[key] = self.lengths.get(key, 0) + 1
            key += (self.lengths[key] - 1,)
            self.take()
        self.note(key)
        self.take()
        return key

    def pair(self, table: Key) -> None:
        key = table + self.dotted("=")
        self.note(key)
        self.take()
        self.value(key)

    def value(self, key: Key) -> None:
        self.note(key)
        closer = {"[": "]", "{": "}"}.get(self.take())
        index = 0
        while closer and self.peek() not in (closer, ""):
            if closer == "]":
                self.value((*key, index))
            else:
                self.pair(key)
            index += 1
            if self.peek() == ",":
                self.take()
        if closer:
            self.take()


def key_lines(text: str) -> dict[Key, int]:
    walk = _Walk(text)
    table: Key = ()
    try:
        while walk.peek():
            if walk.peek() == "[":
                table = walk.header()
            else:
                walk.pair(table)
    except ValueError:
        pass  # on syntax that the walk does not know, keep the lines found so far
    return walk.lines
