"""The queries that list what is in the world."""

from typing import Any

import msgpack
from pydantic import Field

from ...config.schema.values import ActorRef, Box
from ..core import Game, LongQuery, Query, query
from ..core.fields import THING_TABLES
from ..core.queries import dumped, packed_rows

# This many types take about a millisecond to pack.
TYPES_PER_PIECE = 4


@query("actor")
class ActorQuery(Query):
    """One actor, with all its streamed fields."""

    actor: ActorRef = Field(description="The actor's name or id.")

    def apply(self, game: Game) -> Any:
        return msgpack.unpackb(
            game.core.replication.rows("actors", game.actors.find(self.actor).slot)[1]
        )


@query("actors")
class ActorsQuery(LongQuery):
    """A list of all actors, including corpses, in order of id."""

    area: Box | None = Field(
        None, description="List only the actors in this box, given as x0, y0, x1, y1 in metres."
    )

    def outline(self, game: Game) -> Any:
        return packed_rows(*game.core.replication.listing(["actors"], self.area))


@query("things")
class ThingsQuery(LongQuery):
    """A list of all doors, projectiles, drops, obstacles, groups, wall pieces and siege engines,
    by id."""

    def outline(self, game: Game) -> Any:
        return packed_rows(*game.core.replication.listing(THING_TABLES, None))


@query("types")
class TypesQuery(LongQuery):
    """Each character type by name, with its parts filled in."""

    def outline(self, game: Game) -> Any:
        return dumped(game.scenario.types, TYPES_PER_PIECE)
