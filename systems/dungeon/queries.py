"""The query that lists dungeon packs."""

from operator import call
from typing import Any

from pydantic import Field

from ...config.schema.values import Box
from ..core import Game, LongQuery, query
from ..core.pieces import packed_items
from ..core.queries import in_box
from .dungeon import Dungeon
from .explain import capture_description

# This many packs take about a millisecond to encode.
PACKS_PER_CHUNK = 50


@query("packs")
class PacksQuery(LongQuery):
    """Lists the dungeon packs. Each has its `name`, `side`, `square` (column and row), that
    square's centre `at` and `width`, its `heading`, its `behaviour` and the `reason` for it, where
    it believes the `party` is, whether it is `frozen`, and the ticks to its `next_event`. Each of
    its `creatures` has its `actor` id, its `quarters` and its own `next_event`."""

    area: Box | None = Field(
        None,
        description="Lists only the packs whose square has its centre in this box; by default, all"
        " packs.",
    )

    def outline(self, game: Game, dungeon: Dungeon) -> Any:
        noted = [
            capture_description(dungeon, pack)
            for pack in dungeon.packs.values()
            if self.area is None or in_box(self.area, *dungeon.squares.centre(pack.square))
        ]
        return packed_items(noted, call, PACKS_PER_CHUNK)
