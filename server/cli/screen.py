"""Draws a running world in the terminal."""

import itertools
import math
from collections import Counter, deque
from typing import Any

from rich.console import Console, Group
from rich.live import Live
from rich.table import Table
from rich.text import Text

from ...protocol import BlockingClient, MapMirror, Mirror, Move
from ..tools.floor_view import actor_ref, box_of, check_floor, floor_name
from ..tools.printable import printable
from .map_letters import FAINT, Letter, covered_letters, map_letters

FRAMES_A_SECOND = 10
FEED_LINES = 6
ROSTER_WIDTH = 34
WHOLE_WORLD = 1e9  # a radius, in metres
SIDE_STYLES = ("bright_cyan", "bright_red", "bright_green", "bright_magenta", "bright_yellow")
DOOR_GLYPHS = {"open": "/", "closed": "+", "locked": "X"}
BOX_GLYPH = "□"


def _thing_glyph(thing: dict[str, Any]) -> str:
    return BOX_GLYPH if box_of(thing) else DOOR_GLYPHS.get(thing.get("state", ""), "·")


class Screen:
    def __init__(
        self, world_map: MapMirror, mirror: Mirror, rate: int, floor: int | None, follow: int | None
    ) -> None:
        self._map, self._mirror, self._rate = world_map, mirror, rate
        self._floor, self._follow = floor, follow
        # The map's letters, and the floor, scale and changes that they were made for.
        self._letters: list[list[Letter]] = []
        self._drawn: tuple[int, ...] = ()
        self._styles: dict[str, str] = {}
        self._feed: deque[str] = deque(maxlen=FEED_LINES)
        self._names: dict[int, str] = {}

    def on_move(self, move: Move, rate: int) -> None:
        self._rate, self._floor, self._follow = rate, None, move.ids.get(self._follow or 0)
        self._names.clear()
        self._feed.append(printable(f"moved from {move.from_world} to {move.to_world}"))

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

    def _followed(self) -> dict[str, Any] | None:
        return self._mirror.actors.get(self._follow or 0)

    def _choose_floor(self) -> int:
        """The followed actor's floor, or else the last one. At first, that is the busiest."""
        floor_at = self._map.floor_at
        if followed := self._followed():
            self._floor = floor_at(followed["z"])
        elif self._floor is None:
            counts = Counter(floor_at(actor["z"]) for actor in self._mirror.actors.values())
            self._floor = counts.most_common(1)[0][0] if counts else floor_at(0)
        return min(self._floor, len(self._map.floors) - 1)

    def _plan(self, floor: int, width: int, height: int) -> Text:
        world_map = self._map
        across = math.ceil(world_map.width / max(width, 1))
        down = math.ceil(world_map.height / max(height, 1))
        if self._drawn != (wanted := (floor, across, down, world_map.changes)):
            self._drawn, self._letters = wanted, map_letters(world_map, floor, across, down)
        letters = [list(line) for line in self._letters]
        marks = [
            (thing, _thing_glyph(thing), "yellow")
            # Boxes go first, so that they hide no smaller thing.
            for thing in sorted(self._mirror.things.values(), key=lambda one: not box_of(one))
            if thing["kind"] not in ("group", "wall", "gate")
        ]
        for actor in sorted(self._mirror.actors.values(), key=lambda actor: actor["alive"]):
            glyph = "@" if actor["type"] == "player" else printable(actor["type"][0]).upper()
            style = self._style(actor["side"]) + (" reverse" if actor["target"] else " bold")
            marks.append((actor, glyph if actor["alive"] else "x", style))
        # What is on another floor goes first, so that it hides nothing on this one.
        for here in (False, True):
            for record, glyph, style in marks:
                if here != ("z" not in record or world_map.floor_at(record["z"]) == floor):
                    continue
                for x, y in covered_letters(world_map, record, across, down):
                    if 0 <= y < len(letters) and 0 <= x < len(letters[y]):
                        letters[y][x] = (glyph, style) if here else (glyph.lower(), FAINT)
        lines = (Text.assemble(*line) for line in letters)
        return Text("\n", no_wrap=True).join(lines)

    def _roster(self, height: int) -> Text:
        actors = sorted(
            self._mirror.actors.values(),
            key=lambda actor: (actor["id"] != self._follow, not actor["name"]),
        )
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
        floor = self._choose_floor()
        if len(self._map.floors) > 1:
            title.append(f"   {floor_name(self._map, floor)}")
        for side, count in alive.items():
            title.append(f"   {printable(side)} {count}", self._style(side))
        rows = max(height - FEED_LINES - 2, 4)
        body = Table.grid(padding=(0, 1))
        body.add_row(self._plan(floor, width - ROSTER_WIDTH - 1, rows), self._roster(rows))
        feed = Text("\n".join(self._feed), no_wrap=True)
        return Group(title, body, feed)


def show(client: BlockingClient, count: int | None, floor: int | None, follow: str | None) -> None:
    """On a terminal it redraws in place. Elsewhere it prints once a second, and at the end."""
    console, world_map = Console(), client.load_map()
    check_floor(world_map, floor or 0)
    followed = None if follow is None else client.query("actor", actor=actor_ref(follow))["id"]
    screen = Screen(world_map, client.mirror, client.welcome["rate"], floor, followed)
    # The server moves a connection with the actor that it follows.
    view = {} if followed is None else {"follow": followed, "radius": WHOLE_WORLD}
    client.subscribe(rate=FRAMES_A_SECOND, **view)
    with Live(console=console, auto_refresh=False, vertical_overflow="crop") as live:
        for number, frame in enumerate(itertools.islice(client.frames(), count), 1):
            for move in client.moves():
                screen.on_move(move, client.welcome["rate"])
                client.load_map()
            screen.on_frame(frame)
            if console.is_terminal:
                live.update(screen.draw(*console.size), refresh=True)
            elif number % FRAMES_A_SECOND == 1 or number == count:
                console.print(screen.draw(*console.size))
