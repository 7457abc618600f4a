"""Obstacles: boxes such as crates and carts, which a game adds, moves and removes by name."""

import math
from collections.abc import Mapping
from typing import Any

from pydantic import Field

from ...config.loading.faults import ValidationIssue, unknown
from ...config.schema.map import ObstacleSize, ObstacleVelocity
from ...config.schema.values import Heading, Name, Place
from ...native import SLOT_BITS, Point, xyz
from ...native.obstacles import MAX_OBSTACLES
from ..core import Command, CommandError, Game, System, command, names, system
from ..core.commands import capped_work

KEEP = math.nan
# In microseconds, for an obstacle that paths go round: to repair navigation, for each cell that
# it covers, and for each actor whose route is checked.
PARKING_WORK, CELL_WORK, ROUTE_WORK = 100, 0.05, 0.03


@system("obstacles")
class Obstacles(System):
    """Moves obstacles and those of siege engines, and pushes aside what they overlap."""

    def __init__(self, game: Game) -> None:
        super().__init__(game)
        self._core = game.core.obstacles
        self._handles = game.tables.ints("obstacles.handle")
        self._parked = game.tables.ints("obstacles.parked")
        self._lengths, self._widths = game.tables.vectors("obstacles.size")
        # The row of each name. The table has the names too, so this is not saved.
        self.rows: dict[str, int] = {}

    def populate(self) -> list[ValidationIssue]:
        issues: list[ValidationIssue] = []
        for name, spec in self.game.scenario.map.obstacles.items():
            try:
                self.put(name, spec.at, spec.size, spec.heading, spec.velocity)
            except CommandError as error:
                issues.append(
                    (("map", "obstacles", name, "at"), error.message.removeprefix("at: "))
                )
        return issues

    def on_started(self) -> None:
        self._core.follow_engines()

    def on_restored(self) -> None:
        tables = self.game.tables
        rows = [row for row in range(tables.used("obstacles")) if self._handles[row]]
        # In the order that they were made, which an error's list of known names shows.
        rows.sort(key=self._handles.__getitem__)
        self.rows = {tables.text("obstacles.name", row): row for row in rows}
        if len(self.rows) < len(rows) or not all(self.rows):
            raise ValueError("each obstacle needs a name of its own")

    def process(self) -> None:
        self._core.update()

    def put(
        self,
        name: str,
        at: Point | None,
        size: tuple[float, float, float] | None,
        heading: float | None,
        velocity: Point | None,
    ) -> int:
        """Adds or changes an obstacle, and returns its id. None keeps what it has."""
        row = self.rows.get(name)
        if row is None and (at is None or size is None):
            missing = "at" if at is None else "size"
            raise CommandError(f"{missing}: is required, as {unknown('obstacle', name, self.rows)}")
        if row is None and len(self.rows) == MAX_OBSTACLES:
            raise CommandError(f"a world has at most {MAX_OBSTACLES:,} obstacles", "limit")
        values = (
            *(xyz(at) if at else (KEEP, KEEP, KEEP)),
            *(size or (KEEP, KEEP, KEEP)),
            KEEP if heading is None else heading,
            *(velocity or (KEEP, KEEP)),
        )
        if row is None:
            row = self._core.add(name.encode(), *values)
        elif not self._core.change(row, *values):
            row = -1
        if row < 0:
            raise CommandError("at: is off the map")
        self.rows[name] = row
        return self._handles[row] >> SLOT_BITS

    def remove(self, name: str) -> int:
        """Returns the id that it had."""
        if name not in self.rows:
            raise CommandError(f"name: {unknown('obstacle', name, self.rows)}", "not_found")
        row = self.rows.pop(name)
        thing = self._handles[row] >> SLOT_BITS
        self._core.remove(row)
        return thing

    def parking_work(self, name: str, size: list[float] | None) -> float:
        """The microseconds that a change costs navigation. One that is on the move costs none."""
        row = self.rows.get(name)
        if row is not None and not self._parked[row]:
            return 0
        length, width = (self._lengths[row], self._widths[row]) if row is not None else (0, 0)
        across = max(length + width, sum(size[:2]) if size else 0) / self.game.scenario.map.cell
        work = CELL_WORK * across**2 / 2 + ROUTE_WORK * len(self.game.actors)
        return PARKING_WORK + capped_work(self.game, work)


@command("obstacle")
class SetObstacle(Command):
    """Adds, moves or removes a box that stops feet, sight and shots, such as a crate or a cart.
    Sent again with the same `name`, it changes what is given and keeps the rest."""

    WORK = 10

    name: Name = Field(description="The name of the obstacle. A new name adds one.")
    at: Place | None = names(
        "node",
        "The middle of the obstacle's base, which stands on the ground. A new one needs it.",
        None,
    )
    size: ObstacleSize | None = Field(
        None, description="The obstacle's length, width and height, in metres. A new one needs it."
    )
    heading: Heading | None = Field(
        None, description="The way that its length runs, in degrees. A new one has 0."
    )
    velocity: ObstacleVelocity | None = Field(
        None,
        description="Moves it on every tick, in metres a second, until it meets a wall, a shut"
        " door, a ledge or the edge of the map. A new one stands still.",
    )
    remove: bool = Field(False, description="Removes the obstacle. Other fields are then ignored.")

    @classmethod
    def work(cls, game: Game, fields: Mapping[str, Any], obstacles: Obstacles) -> float:
        return cls.WORK + obstacles.parking_work(fields["name"], fields.get("size"))

    def apply(self, game: Game, obstacles: Obstacles) -> dict[str, object]:
        if self.remove:
            return {"thing": obstacles.remove(self.name)}
        # A point is passed as it is, so that one with no z stays on the obstacle's own floor.
        at = game.places.locate(self.at) if isinstance(self.at, str) else self.at
        return {"thing": obstacles.put(self.name, at, self.size, self.heading, self.velocity)}
