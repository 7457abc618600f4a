"""The queries about the spawn manager and its spawners."""

from itertools import chain
from typing import Any

import msgpack
from pydantic import Field

from ...config.schema.values import Box, Integer
from ..core import Game, LongQuery, Query, look_up, query
from ..core.pieces import packed_list
from ..core.queries import PLACES_A_PIECE
from . import explain
from .pits import Pits
from .set_rules import SetRules
from .sim_events import SimEvents
from .spawners import Spawners

# So many spawners are asked at once why they wait. Any more are asked as their pieces are made.
SPAWNERS_AT_ONCE = 1000


@query("population")
class PopulationQuery(Query):
    """The `budget` in force, how many are `ambient`, `requested` and `corpses`, the `hour`,
    `difficulty` and `variables`, the players' `view` and the `cameras`, the `sim_events` under way,
    each of the `pits`, and each of the `sets` with the `refusal` that holds it back and its
    `reason` in words."""

    def apply(self, game: Game, rules: SetRules, events: SimEvents, pits: Pits) -> Any:
        return explain.population(game, rules, events, pits)


@query("spawners")
class SpawnersQuery(LongQuery):
    """A list of spawners, each with its `name`, `at`, how many places are `filled`, its `max`, and
    the `refusal` that keeps it from spawning with its `reason` in words. Over a connection, those
    after the first 1,000 may be as of a later tick."""

    spawner: str | None = Field(None, description="Only this one.")
    area: Box | None = Field(None, description="Or only those in this, as x0, y0, x1, y1.")
    limit: Integer = Field(1000, ge=1, description="The most that are listed.")

    def outline(self, game: Game, own: Spawners) -> Any:
        if self.spawner is not None:
            return explain.spawners(own, [look_up(own.rows, self.spawner, "spawner")])
        rows = own.within(self.area)[: self.limit]
        described = explain.spawners(own, rows[:SPAWNERS_AT_ONCE])
        later = (
            explain.spawners(own, rows[at : at + PLACES_A_PIECE])
            for at in range(SPAWNERS_AT_ONCE, len(rows), PLACES_A_PIECE)
        )
        runs = chain([described], later)
        return packed_list(len(rows), (b"".join(map(msgpack.packb, run)) for run in runs))
