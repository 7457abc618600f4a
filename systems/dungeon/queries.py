"""The query that lists dungeon packs."""

from operator import call
from typing import Any

from pydantic import Field

from ...config.schema.values import Box
from ..core import Game, LongQuery, query
from ..core.pieces import packed_items
from ..core.queries import in_box
from .dungeon import Dungeon
from .explain import describing

# How many take about a millisecond to pack.
PACKS_A_PIECE = 50


@query("packs")
class PacksQuery(LongQuery):
    """A list of dungeon packs, each with its `name`, `side`, `square` (column and row), that
    square's centre `at` and `width`, its `heading`, `behaviour` and the `reason` for it, where it
    takes the `party` to be, whether it is `frozen`, the ticks to its `next_event`, and its
    `creatures` with their `quarters` and their own `next_event`."""

    area: Box | None = Field(None, description="Only those in this, as x0, y0, x1, y1.")

    def outline(self, game: Game, dungeon: Dungeon) -> Any:
        noted = [
            describing(dungeon, pack)
            for pack in dungeon.packs.values()
            if self.area is None or in_box(self.area, *dungeon.squares.centre(pack.square))
        ]
        return packed_items(noted, call, PACKS_A_PIECE)
