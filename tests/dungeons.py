"""Scenes for packs: a glyph for each square.

`P` and `Q` are packs, another capital is a soldier, and a small letter is a player that cannot
be killed in the time that a test takes. Each is named by its letter.
"""

import itertools
import textwrap

from scenes import Scene, load_text, toml_value

STURDY = "[types.player]\nhealth = 100000\n"


def centre(column, row):
    return [2 * column + 1, 2 * row + 1]


class Crypt(Scene):
    def packs(self):
        return self.query({"what": "packs"})

    def pack(self, name="P"):
        return next((pack for pack in self.packs() if pack["name"] == name), None)

    def square(self, name="P"):
        return tuple(self.pack(name)["square"])

    def behaviour(self, name="P"):
        return self.pack(name)["behaviour"]

    def quarters(self, name="P"):
        return [creature["quarters"] for creature in self.pack(name)["creatures"]]

    def walk(self, seconds, name="P"):
        """The squares that a pack is on, without repeats."""
        squares = [self.square(name), *(self.square(name) for _ in self.ticks(seconds))]
        return [square for square, _ in itertools.groupby(squares)]

    def behaviours(self, name="P"):
        return [e["behaviour"] for e in self.events("pack_behaviour") if e["pack"] == name]

    def reactions(self):
        return [event["reaction"] for event in self.events("pack_reaction")]

    def hits_on(self, who):
        return [event for event in self.events("hit") if event["target"] == self.id(who)]


def crypt_text(drawing, creatures=("creature",), toml="", heading=0, ground=None, **changes):
    rows, actors, packs = textwrap.dedent(drawing).split(), [], []
    for row, glyphs in enumerate(rows):
        for column, letter in enumerate(glyphs):
            # One that is drawn more than once has no name.
            entry = {"at": centre(column, row)}
            entry |= {"name": letter} if drawing.count(letter) == 1 else {}
            if letter in "PQ":
                entry |= {"creatures": list(creatures), "side": "crypt", "heading": heading}
                packs.append(entry | changes.get(letter, {}))
            elif letter.isalpha():
                kind = "soldier" if letter.isupper() else "player"
                actors.append(entry | {"type": kind, "side": "players"} | changes.get(letter, {}))
    floor = ["".join("." if glyph.isalpha() else glyph for glyph in row) for row in rows]
    tables = {
        "map": {"rows": floor, "cell": 2.0} | (ground or {}),
        "actors": actors,
        "packs": packs,
    }
    heads = "".join(f"{key} = {toml_value(value)}\n" for key, value in tables.items())
    return heads + STURDY + textwrap.dedent(toml)


def crypt(drawing, creatures=("creature",), toml="", seed=1, audit=True, **details):
    text = crypt_text(drawing, creatures, toml, **details)
    return Crypt(load_text(text, seed=seed, audit=audit))


def trials(drawing, creatures=("creature",), toml="", rooms=100, seeds=4, **details):
    """Worlds of so many copies of a room, walled off from each other. The nth pack is in the nth
    room, as is the nth player."""
    rows = textwrap.dedent(drawing).split()
    tower = "\n".join([*rows, "#" * len(rows[0])] * rooms)
    for seed in range(seeds):
        yield crypt(tower, creatures, toml, seed=seed, audit=False, **details)


def is_about(outcomes, chance):
    """Within three and a half standard deviations of it."""
    count = len(outcomes)
    assert count >= (400 if chance else 100)
    return abs(sum(outcomes) / count - chance) <= 3.5 * (chance * (1 - chance) / count) ** 0.5


def kind_of(base="creature", name="it", **keys):
    fields = "".join(f"{key} = {toml_value(value)}\n" for key, value in keys.items())
    return f'[types.{name}]\nextends = "{base}"\n{fields}'
