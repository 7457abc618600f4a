"""The commands that change the map while the world runs."""

import math
from collections.abc import Mapping
from typing import Any, Self

from pydantic import Field, model_validator

from ...config.schema.values import ActorRef, Box, DoorState, Height, Point
from ...native import enumeration, separation, xyz
from ...native.geometry import STOREY
from ..core import Actor, CommandError, Game, SweepCommand, command, look_up, names
from ..planner import Planning
from .doors import set_door
from .painting import Cells, check_ground_left, find_patches, paint

# In microseconds: for each cell, and for each cell of wall that an actor must cross to get out.
CELL_WORK, WAY_OUT_WORK = 0.006, 0.05
# In microseconds, on a level with floors: to find which of a cell's surfaces is meant.
SURFACE_WORK = 15
# Metres from a door's end within which a player can work it, and above its feet.
DOOR_REACH, HAND_HEIGHT = 2.0, 1.0


@command("door")
class SetDoor(SweepCommand):
    """Opens, closes or locks a door. An actor that stands in a closing door is moved aside."""

    WORK = 40
    WORK_PER_ACTOR = 0.01
    FOR_PLAYERS = ("door", "at", "state", "by")
    ACTS_AS = "by"

    door: str | None = names("door", "The name of the door. Give either this or `at`.", None)
    at: Point | None = Field(
        None, description="A point inside the door, in metres. Give either this or `door`."
    )
    state: DoorState = Field(description="The door's new state.")
    by: ActorRef | None = names(
        "actor", "The actor that works the door. Without one, the door makes no sound.", None
    )

    @model_validator(mode="after")
    def _one_door(self) -> Self:
        if (self.door is None) == (self.at is None):
            raise ValueError("give either door or at")
        return self

    def _find(self, game: Game) -> tuple[int, Actor | None]:
        """The door's index, and the actor that works it."""
        spec = game.scenario.map
        if self.door is not None:
            look_up(spec.doors, self.door, "door")
        by = None if self.by is None else game.actors.find(self.by, "by")
        at = game.places.locate(self.at, near=by) if self.at else spec.doors[self.door or ""].at
        index = game.core.map.door_at(*xyz(at))
        if index < 0:
            raise CommandError("at: there is no door there", "not_found")
        return index, by

    def for_player(self, game: Game, player: Actor) -> Self:
        """One answer for a door that is absent or out of reach, so that a player learns nothing."""
        tables, beyond = game.tables, CommandError("no such door is within reach", "not_found")
        try:
            index = self._find(game)[0]
        except CommandError:
            raise beyond from None
        centre = game.places.from_row(tables.door_x, tables.door_y, tables.door_z, index)
        widths, heights = tables.vectors("doors.size")
        half, away = max(widths[index], heights[index]) / 2, separation(player.position, centre)
        hands, rise = player.z + HAND_HEIGHT, tables.door_z[index] - player.z
        ends = *player.position, hands, *centre, hands + rise
        # The door itself may stop the line, but nothing before it.
        unreached = away * (1 - game.core.map.line_reach(*ends, True))
        if away > DOOR_REACH + half or abs(rise) > STOREY or unreached > half * math.sqrt(2) + 0.01:
            raise beyond
        if self.state == "locked":
            raise CommandError("state: a player may open or close a door, not lock it", "forbidden")
        if tables.door_state[index] == enumeration("DOOR")["locked"]:
            raise CommandError("it is locked", "refused")
        return self

    def apply(self, game: Game) -> dict[str, object]:
        spec, (index, by) = game.scenario.map, self._find(game)
        name = game.tables.text("doors.name", index)
        if self.state != "open":
            door = spec.doors[name]
            layer = game.core.map.layer(*xyz(door.at))
            check_ground_left(game, [(layer, (*spec.cell_of(door.at), *door.size))])
        set_door(game, index, self.state, by)
        return {"door": name}


@command("set_cells")
class SetCells(SweepCommand):
    """Changes the cells whose centres lie in a rectangle. Paths that actors are walking adapt at
    once."""

    WORK = 60
    WORK_PER_ACTOR = 0.1

    rect: Box = Field(description="The rectangle, as x0, y0, x1, y1 in metres.")
    glyph: str | None = names(
        "glyph",
        "The cells' new glyph, from the map's legend. By default, each keeps its own.",
        None,
    )
    height: Height | None = Field(
        None, description="The cells' new height, in metres. By default, each keeps its own."
    )
    z: Height | None = Field(
        None,
        description="On a level with floors: a height on the floor to change. By default, each"
        " cell's lowest surface changes.",
    )

    @model_validator(mode="after")
    def _some_change(self) -> Self:
        if self.glyph is None and self.height is None:
            raise ValueError("give glyph, height or both")
        return self

    def _cells(self, game: Game) -> Cells:
        spec, spans = game.scenario.map, []
        for axis in (0, 1):
            low, high = ((self.rect[at] - spec.origin[axis]) / spec.cell for at in (axis, axis + 2))
            first = max(math.ceil(low - 0.5), 0)
            spans.append((first, min(math.floor(high - 0.5) + 1, game.size[axis]) - first))
        (column, columns), (row, rows) = spans
        if columns < 1 or rows < 1:
            raise CommandError("rect: holds the centre of no cell")
        return column, row, columns, rows

    def _blocks(self, game: Game) -> bool:
        terrain = game.scenario.map.legend.get(self.glyph or "")
        return terrain is not None and terrain.blocked

    def _displaced(self, game: Game, layer: int, cells: Cells) -> int:
        height = math.nan if self.height is None else self.height
        return game.core.map.displaced(layer, *cells, self._blocks(game), height)

    @classmethod
    def work(cls, game: Game, fields: Mapping[str, Any]) -> float:
        parsed = cls.model_validate({key: fields[key] for key in fields.keys() - {"do"}})
        cells = _, _, columns, rows = parsed._cells(game)
        # Each actor that is walled in searches for the nearest way out.
        each = 1 + parsed._blocks(game) * (4 + WAY_OUT_WORK * min(columns, rows))
        displaced = sum(parsed._displaced(game, layer, cells) for layer in range(game.level.layers))
        own = (SURFACE_WORK if game.has_floors else CELL_WORK) * columns * rows + each * displaced
        return super().work(game, fields) + own

    def apply(self, game: Game, planning: Planning) -> dict[str, object]:
        legend, cells = game.scenario.map.legend, self._cells(game)
        if self.glyph is not None:
            terrain = look_up(legend, self.glyph, "glyph")
            if terrain.door:
                raise CommandError("glyph: doors cannot be added while the world runs", "refused")
            if terrain.gap:
                raise CommandError("glyph: gaps cannot be added while the world runs", "refused")
        patches = find_patches(game, cells, self.z, self.height)
        if self._blocks(game):
            check_ground_left(game, patches)
        planning.stagger(sum(self._displaced(game, *patch) for patch in patches))
        for layer, part in patches:
            paint(game, part, self.glyph, self.height, layer)
        return {"cells": list(cells)}
