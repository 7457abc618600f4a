"""The commands that change the map while the world runs."""

import math
from collections.abc import Mapping
from typing import Any, Self

from pydantic import Field, model_validator

from ...config.loading.faults import unknown
from ...config.schema.map import Height
from ...config.schema.values import ActorRef, Box, DoorState, Point
from ..core import NOWHERE, CommandError, Game, SweepCommand, command, event, names
from ..planner import Planning
from .doors import set_door

CELLS = event(
    "cells",
    "A rectangle of the map has changed. Every subscriber gets it.",
    cells="The first column and row, and how many of each.",
    glyph="The new glyph, or nil.",
    height="The new height, or nil.",
)
# In microseconds: for each cell, and for each across a wall that someone has to leave.
CELL_WORK, WAY_OUT_WORK = 0.006, 0.05


def paint(
    game: Game, cells: tuple[int, int, int, int], glyph: str | None, height: float | None
) -> None:
    code = -1 if glyph is None else list(game.scenario.map.legend).index(glyph)
    game.events.emit(CELLS, NOWHERE, {"cells": list(cells), "glyph": glyph, "height": height})
    game.core.map.paint(*cells, code, math.nan if height is None else height)


def _check_ground_left(game: Game, column: int, row: int, columns: int, rows: int) -> None:
    width, height = game.size
    count = game.core.map.count_solid
    # A look just round the rectangle nearly always settles it, without counting the whole map.
    for margin in (1, max(width, height)):
        left, top = max(column - margin, 0), max(row - margin, 0)
        across = min(column + columns + margin, width) - left
        down = min(row + rows + margin, height) - top
        solid = count(left, top, across, down)
        if across * down - columns * rows > solid - count(column, row, columns, rows):
            return
    raise CommandError("that would leave no ground to stand on", "refused")


@command("door")
class WorkDoor(SweepCommand):
    """Opens, closes or locks a door. Whoever stands in one that shuts is moved aside."""

    WORK = 40
    EACH = 0.01

    door: str | None = names("door", "Its name.", None)
    at: Point | None = Field(None, description="Or a point in it.")
    state: DoorState = Field(description="What it becomes.")
    by: ActorRef | None = names("actor", "Who works it. With nobody, it makes no sound.", None)

    @model_validator(mode="after")
    def _one_door(self) -> Self:
        if (self.door is None) == (self.at is None):
            raise ValueError("give either door or at")
        return self

    def apply(self, game: Game) -> dict[str, object]:
        ground = game.scenario.map
        if self.door is not None and self.door not in ground.doors:
            raise CommandError(f"door: {unknown('door', self.door, ground.doors)}", "not_found")
        index = game.core.map.door_at(*(self.at or ground.doors[self.door or ""].at))
        if index < 0:
            raise CommandError("at: there is no door there", "not_found")
        name = game.tables.text("doors.name", index)
        if self.state != "open":
            door = ground.doors[name]
            _check_ground_left(game, *ground.cell_of(door.at), *door.size)
        set_door(
            game, index, self.state, None if self.by is None else game.actors.find(self.by, "by")
        )
        return {"door": name}


@command("set_cells")
class SetCells(SweepCommand):
    """Changes the cells whose centres lie in a rectangle. Paths being walked follow at once."""

    WORK = 60
    EACH = 0.1

    rect: Box = Field(description="As x0, y0, x1, y1, in metres.")
    glyph: str | None = names("glyph", "From the map's legend.", None)
    height: Height | None = Field(None, description="By default, each keeps its own.")

    @model_validator(mode="after")
    def _some_change(self) -> Self:
        if self.glyph is None and self.height is None:
            raise ValueError("give glyph, height or both")
        return self

    def _cells(self, game: Game) -> tuple[int, int, int, int]:
        ground, spans = game.scenario.map, []
        for axis in (0, 1):
            low, high = (
                (self.rect[at] - ground.origin[axis]) / ground.cell for at in (axis, axis + 2)
            )
            first = max(math.ceil(low - 0.5), 0)
            spans.append((first, min(math.floor(high - 0.5) + 1, game.size[axis]) - first))
        (column, columns), (row, rows) = spans
        if columns < 1 or rows < 1:
            raise CommandError("rect: holds the centre of no cell")
        return column, row, columns, rows

    def _walls_up(self, game: Game) -> bool:
        terrain = game.scenario.map.legend.get(self.glyph or "")
        return terrain is not None and terrain.blocked

    def _displaced(self, game: Game, cells: tuple[int, int, int, int]) -> int:
        height = math.nan if self.height is None else self.height
        return game.core.map.displaced(*cells, self._walls_up(game), height)

    @classmethod
    def work(cls, game: Game, fields: Mapping[str, Any]) -> float:
        asked = cls.model_validate({key: fields[key] for key in fields.keys() - {"do"}})
        cells = _, _, columns, rows = asked._cells(game)
        # Each who is walled in looks for the nearest way out.
        each = 1 + asked._walls_up(game) * (4 + WAY_OUT_WORK * min(columns, rows))
        own = CELL_WORK * columns * rows + each * asked._displaced(game, cells)
        return super().work(game, fields) + own

    def apply(self, game: Game, planning: Planning) -> dict[str, object]:
        legend, cells = game.scenario.map.legend, self._cells(game)
        if self.glyph is not None:
            if self.glyph not in legend:
                raise CommandError(f"glyph: {unknown('glyph', self.glyph, legend)}", "not_found")
            if legend[self.glyph].door:
                raise CommandError("glyph: doors cannot be added while the world runs", "refused")
            if legend[self.glyph].blocked:
                _check_ground_left(game, *cells)
        planning.stagger(self._displaced(game, cells))
        paint(game, cells, self.glyph, self.height)
        return {"cells": list(cells)}
