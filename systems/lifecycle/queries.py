"""The queries that list what is in the world."""

from typing import Any

import msgpack
from pydantic import Field

from ...config.schema.values import ActorRef, Box
from ..core import Game, LongQuery, Query, look_up, query
from ..core.fields import FIELDS, THING_TABLES
from ..core.queries import dumped, packed_rows

# This many types take about a millisecond to pack.
TYPES_PER_PIECE = 4
ON_REQUEST = {field.name for field in FIELDS["actors"] if field.on_request}


@query("actor")
class ActorQuery(Query):
    """One actor, with the fields that frames have by default."""

    FOR_PLAYERS = ("actor",)

    actor: ActorRef = Field(description="The actor's name or id.")
    extra_fields: list[str] = Field([], description="More fields to give, as in `subscribe`.")

    def apply(self, game: Game) -> Any:
        slot = game.actors.find(self.actor).slot
        record = msgpack.unpackb(game.core.replication.rows("actors", slot)[1])
        for name in self.extra_fields:
            look_up(record, name, "extra_fields", "field")
        for name in ON_REQUEST.difference(self.extra_fields):
            del record[name]
        return record


@query("actors")
class ActorsQuery(LongQuery):
    """A list of all actors, including corpses, in order of id. Each has the fields that frames
    have by default."""

    FOR_PLAYERS = ()

    area: Box | None = Field(
        None, description="List only the actors in this box, given as x0, y0, x1, y1 in metres."
    )

    def outline(self, game: Game) -> Any:
        return packed_rows(*game.core.replication.listing(["actors"], self.area))


@query("things")
class ThingsQuery(LongQuery):
    """A list of all doors, projectiles, drops, obstacles, lamps, groups, wall pieces and siege
    engines, by id."""

    FOR_PLAYERS = ()

    def outline(self, game: Game) -> Any:
        return packed_rows(*game.core.replication.listing(THING_TABLES, None))


@query("types")
class TypesQuery(LongQuery):
    """Each character type by name, with its parts filled in."""

    def outline(self, game: Game) -> Any:
        return dumped(game.scenario.types, TYPES_PER_PIECE)
