"""The queries that list what is in the world."""

from typing import Any

import msgpack
from pydantic import Field

from ...config.schema.values import ActorRef, Box
from ..core import Game, LongQuery, Query, query
from ..core.fields import THING_SHEETS
from ..core.queries import dumped, packed_rows

# How many take about a millisecond to pack.
TYPES_A_PIECE = 4


@query("actor")
class ActorQuery(Query):
    """One actor, with the fields that frames have."""

    actor: ActorRef = Field(description="A name or an id.")

    def apply(self, game: Game) -> Any:
        return msgpack.unpackb(
            game.core.replication.rows("actors", game.actors.find(self.actor).slot)[1]
        )


@query("actors")
class ActorsQuery(LongQuery):
    """A list of all actors, corpses too, by id."""

    area: Box | None = Field(None, description="Only those in this, as x0, y0, x1, y1.")

    def outline(self, game: Game) -> Any:
        return packed_rows(*game.core.replication.listing(["actors"], self.area))


@query("things")
class ThingsQuery(LongQuery):
    """A list of all doors, projectiles, drops, groups, wall pieces and siege engines, by id."""

    def outline(self, game: Game) -> Any:
        return packed_rows(*game.core.replication.listing(THING_SHEETS, None))


@query("types")
class TypesQuery(LongQuery):
    """Each character type by name, with its parts filled in."""

    def outline(self, game: Game) -> Any:
        return dumped(game.scenario.types, TYPES_A_PIECE)
