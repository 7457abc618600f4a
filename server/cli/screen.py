"""Draws a running world in the terminal."""

import itertools
import math
from collections import Counter, deque
from typing import Any

from rich.console import Console, Group
from rich.live import Live
from rich.table import Table
from rich.text import Text

from ...protocol import BlockingClient, Mirror
from ..tools.printable import printable

FRAMES_A_SECOND = 10
FEED_LINES = 6
ROSTER_WIDTH = 34
SIDE_STYLES = ("bright_cyan", "bright_red", "bright_green", "bright_magenta", "bright_yellow")
DOOR_GLYPHS = {"open": "/", "closed": "+", "locked": "X"}


class Screen:
    def __init__(self, world_map: dict[str, Any], mirror: Mirror, rate: int) -> None:
        self.world_map, self._mirror, self._rate = world_map, mirror, rate
        self._styles: dict[str, str] = {}
        self._feed: deque[str] = deque(maxlen=FEED_LINES)
        self._names: dict[int, str] = {}

    def _style(self, side: str) -> str:
        return self._styles.setdefault(side, SIDE_STYLES[len(self._styles) % len(SIDE_STYLES)])

    def _label(self, actor: int | None) -> str:
        return "someone" if actor is None else self._names.get(actor, f"#{actor}")

    def on_frame(self, frame: dict[str, Any]) -> None:
        for actor in frame["entered"]:
            self._names[actor["id"]] = printable(actor["name"] or f"{actor['type']} #{actor['id']}")
        for event in frame["events"][-FEED_LINES:]:
            words = [self._label(event["actor"])] if "actor" in event else []
            words.append(event["kind"].replace("_", " "))
            for key, value in event.items():
                if key in ("target", "by") and value is not None:
                    words.append(("by " if key == "by" else "") + self._label(value))
                elif key not in ("seq", "tick", "kind", "actor", "thing") and value is not None:
                    words.append(f"{key}={value}")
            self._feed.append(printable(f"{event['tick'] / self._rate:7.1f}s  {' '.join(words)}"))
        for gone in frame["left"]:
            self._names.pop(gone, None)

    def _glyph(self, column: int, row: int, across: int, down: int) -> str:
        """One character for a block of cells: its main terrain, if that covers a quarter of it."""
        world_map = self.world_map
        stride = max(across // 4, down // 4, 1)
        block = "".join(
            line[column : column + across : stride]
            for line in world_map["rows"][row : row + down : stride]
        )
        marked = Counter(block.replace(".", "")).most_common(1)
        return printable(marked[0][0]) if marked and marked[0][1] * 4 >= len(block) else " "

    def _map(self, width: int, height: int) -> Text:
        world_map = self.world_map
        across = math.ceil(world_map["width"] / max(width, 1))
        down = math.ceil(world_map["height"] / max(height, 1))
        if world_map.get("scale") != (across, down):
            world_map["scale"] = across, down
            world_map["letters"] = [
                [
                    (self._glyph(x, y, across, down), "bright_black")
                    for x in range(0, world_map["width"], across)
                ]
                for y in range(0, world_map["height"], down)
            ]
        letters = [list(line) for line in world_map["letters"]]

        def put(record: dict[str, Any], glyph: str, style: str) -> None:
            x = int((record["x"] - world_map["origin"][0]) / world_map["cell"] / across)
            y = int((record["y"] - world_map["origin"][1]) / world_map["cell"] / down)
            if 0 <= y < len(letters) and 0 <= x < len(letters[y]):
                letters[y][x] = glyph, style

        for thing in self._mirror.things.values():
            if thing["kind"] not in ("group", "wall", "gate"):
                put(thing, DOOR_GLYPHS.get(thing.get("state", ""), "·"), "yellow")
        for actor in sorted(self._mirror.actors.values(), key=lambda actor: actor["alive"]):
            glyph = "@" if actor["type"] == "player" else printable(actor["type"][0]).upper()
            style = self._style(actor["side"]) + (" reverse" if actor["target"] else " bold")
            put(actor, glyph if actor["alive"] else "x", style)
        lines = (Text.assemble(*line) for line in letters)
        return Text("\n", no_wrap=True).join(lines)

    def _roster(self, height: int) -> Text:
        actors = sorted(self._mirror.actors.values(), key=lambda actor: not actor["name"])
        lines = [
            Text(
                f"{self._label(actor['id']):<12.12} {actor['health']:>4.0f} "
                f"{printable(actor['step'] or '-') if actor['alive'] else 'dead':.15}",
                self._style(actor["side"]),
            )
            for actor in actors[:height]
        ]
        return Text("\n", no_wrap=True).join(lines)

    def draw(self, width: int, height: int) -> Group:
        alive = Counter(actor["side"] for actor in self._mirror.actors.values() if actor["alive"])
        title = Text(f"tick {self._mirror.tick}  {self._mirror.tick / self._rate:.1f} s", "bold")
        for side, count in alive.items():
            title.append(f"   {printable(side)} {count}", self._style(side))
        rows = max(height - FEED_LINES - 2, 4)
        body = Table.grid(padding=(0, 1))
        body.add_row(self._map(width - ROSTER_WIDTH - 1, rows), self._roster(rows))
        feed = Text("\n".join(self._feed), no_wrap=True)
        return Group(title, body, feed)


def show(client: BlockingClient, count: int | None) -> None:
    """On a terminal it redraws in place. Elsewhere it prints once a second, and at the end."""
    console = Console()
    screen = Screen(client.query("map"), client.mirror, client.welcome["rate"])
    client.subscribe(rate=FRAMES_A_SECOND)
    with Live(console=console, auto_refresh=False, vertical_overflow="crop") as live:
        for number, frame in enumerate(itertools.islice(client.frames(), count), 1):
            screen.on_frame(frame)
            if any(event["kind"] == "cells" for event in frame["events"]):
                screen.world_map = client.query("map")
            if console.is_terminal:
                live.update(screen.draw(*console.size), refresh=True)
            elif number % FRAMES_A_SECOND == 1 or number == count:
                console.print(screen.draw(*console.size))
