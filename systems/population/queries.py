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

# This many spawners are described at once. The rest are described as their chunks are encoded.
FIRST_CHUNK_SPAWNERS = 1000


@query("population")
class PopulationQuery(Query):
    """Describes the ambient population: whether spawning is `enabled`, the `budget` in force, and
    the counts of `ambient` NPCs, `requested` NPCs and `corpses`. It also has the `hour`, the
    `difficulty`, the `variables`, the players' `view`, the `cameras`, the `sim_events` under way
    and the `pits`. Each of the `sets` has the `refusal` that holds it back, and the `reason` in
    words.

    `room` is how many places an ordinary spawner may still fill: the budget's `ambient`, less its
    `reserved`, less the NPCs that live or are requested, and at least 0. Only sets, summons and
    `urgent` spawners may fill the last `reserved` places."""

    def apply(
        self, game: Game, rules: SetRules, events: SimEvents, pits: Pits, spawners: Spawners
    ) -> Any:
        return explain.describe_population(rules, events, pits, spawners)


@query("spawners")
class SpawnersQuery(LongQuery):
    """Lists the spawners. Each has its `name`, its position `at`, how many places are `filled`, its
    `max`, the `refusal` that keeps it from spawning, and the `reason` in words. Over a connection,
    spawners after the first 1,000 may be described at a later tick."""

    spawner: str | None = Field(
        None, description="The name of the only spawner to list; by default, all spawners."
    )
    area: Box | None = Field(
        None,
        description="Lists only the spawners in this box. It is ignored if `spawner` is given.",
    )
    limit: Integer = Field(1000, ge=1, description="The largest number of spawners to list.")

    def outline(self, game: Game, spawners: Spawners) -> Any:
        if self.spawner is not None:
            return explain.describe_spawners(
                spawners, [look_up(spawners.rows, self.spawner, "spawner")]
            )
        rows = spawners.within(self.area)[: self.limit]
        described = explain.describe_spawners(spawners, rows[:FIRST_CHUNK_SPAWNERS])
        later = (
            explain.describe_spawners(spawners, rows[at : at + PLACES_A_PIECE])
            for at in range(FIRST_CHUNK_SPAWNERS, len(rows), PLACES_A_PIECE)
        )
        runs = chain([described], later)
        return packed_list(len(rows), (b"".join(map(msgpack.packb, run)) for run in runs))
