"""Small scenes for tests: a map drawn in text, with letters for actors.

A capital is a soldier of the watch, and a small letter is a player; each is named by its letter.
`floors={3: drawing}` draws a floor at a height of 3 m, where `_` is no floor. On a scene with
floors, the digits 1 to 9 are stairs, each 0.75 m higher than the last.
"""

import itertools
import json
import math
import tempfile
import textwrap
from pathlib import Path

from garrison.server import World
from garrison.server.tools.report import Report

# Sizes at which the shipped scenarios that scale are quick to run.
SMALLER = {"skirmish": 100, "field-battle": 320, "siege": 360, "hill-fort": 360, "realm": 600}


def toml_value(value):
    if isinstance(value, dict):
        return (
            "{"
            + ", ".join(
                f'"{key.strip(chr(34))}" = {toml_value(item)}' for key, item in value.items()
            )
            + "}"
        )
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(toml_value, value)) + "]"
    return json.dumps(value)


def load_text(text, **options):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "scene.toml"
        path.write_text(textwrap.dedent(text), encoding="utf-8")
        return World.load(path, **options)


STAIRS = {str(step): {"height": 0.75 * step} for step in range(1, 10)}


def _drawn(drawing, cast, changes, *z):
    """The rows of one floor. Its letters are added to `cast`."""
    rows = textwrap.dedent(drawing).split()
    for y, row in enumerate(rows):
        for x, letter in enumerate(row):
            if letter.isalpha():
                kind = ("soldier", "watch") if letter.isupper() else ("player", "players")
                at = [x + 0.5, y + 0.5, *z]
                actor = {"name": letter, "type": kind[0], "side": kind[1], "at": at}
                cast.append(actor | changes.get(letter, {}))
    return ["".join("." if glyph.isalpha() else glyph for glyph in row) for row in rows]


def scene_text(drawing, toml="", ground=None, actors=(), floors=None, **changes):
    cast = []
    spec = {"rows": _drawn(drawing, cast, changes)} | (ground or {})
    if floors:
        spec["legend"] = STAIRS | spec.get("legend", {})
        spec["floors"] = [
            {"height": z, "rows": [row.replace("_", " ") for row in _drawn(text, cast, changes, z)]}
            for z, text in floors.items()
        ]
    ground = toml_value(spec)
    return f"map = {ground}\nactors = {toml_value([*cast, *actors])}\n{textwrap.dedent(toml)}"


def open_ground(width, height):
    return "\n".join(["." * width] * height)


class Scene:
    """An audited world that remembers its events."""

    def __init__(self, world):
        self.world = world
        self.log = []

    def __getattr__(self, name):
        return getattr(self.world, name)

    def do(self, verb, **fields):
        return self.world.command({"do": verb, **fields})

    def ticks(self, seconds):
        """Yields after each tick."""
        for _ in range(round(seconds * self.world.rate)):
            self.log += self.world.step()
            yield self.world.tick

    def run(self, seconds):
        self.log += self.world.step(round(seconds * self.world.rate))

    def run_until(self, done, seconds):
        assert any(done() for _ in self.ticks(seconds)), f"not within {seconds} s"

    def events(self, kind, actor=None):
        wanted = None if actor is None else self.id(actor)
        return [e for e in self.log if e["kind"] == kind and wanted in (None, e["actor"])]

    def extra(self, who, field):
        return self.world.query({"what": "actor", "actor": who, "extra_fields": [field]})[field]

    def id(self, who):
        return self.world.actor(who)["id"]

    def at(self, who):
        actor = self.world.actor(who)
        return actor["x"], actor["y"]

    def z(self, who):
        return self.world.actor(who)["z"]

    def off(self, who, point):
        return math.dist(self.at(who), self.at(point) if isinstance(point, str) else point)

    def doing(self, who):
        return self.world.actor(who)["step"]

    def track(self, who, seconds):
        return [self.at(who) for _ in self.ticks(seconds)]

    def story(self, who, seconds, field="step"):
        """The values that a field takes, without repeats."""
        values = (self.world.actor(who)[field] for _ in self.ticks(seconds))
        return [value for value, _ in itertools.groupby(values)]

    def faults(self, seconds, each_tick=lambda: None):
        """How often each fault that `run --report` knows occurs in this time, if at all."""
        report = Report(self.world)
        for _ in self.ticks(seconds):
            report.watch()
            each_tick()
        return {fault: len(found) for fault, found in report.episodes.items() if found}

    def places(self):
        return [(actor["x"], actor["y"]) for actor in self.world.actors() if actor["alive"]]

    def closest_pair(self):
        return min(itertools.starmap(math.dist, itertools.combinations(self.places(), 2)))


def scene(drawing, toml="", seed=1, **details):
    return Scene(load_text(scene_text(drawing, toml, **details), seed=seed, audit=True))


def walked(track):
    return sum(map(math.dist, track, track[1:]))
