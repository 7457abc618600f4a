"""The command that sends an actor to another world."""

from pydantic import Field

from ...config.schema.values import ActorRef, Place, WorldName
from ..core import Game, SweepCommand, command, names
from .travel import Travel


@command("transfer")
class Transfer(SweepCommand):
    """Moves an actor to another world, with its mount or its load, and the band that it leads. The
    result has the `ids` that they had here. Each keeps its name, and gets a new id."""

    WORK = 200

    actor: ActorRef = names("actor", "The living actor that goes.")
    world: WorldName = Field(description="The name of the world to go to.")
    at: Place | None = Field(
        None,
        description="A point or a node of that world to arrive at. By default, the point where the"
        " actor is now.",
    )

    def apply(self, game: Game, travel: Travel) -> dict[str, object]:
        actor = game.actors.find(self.actor, alive=True)
        return {"ids": travel.leave(actor, self.world, self.at or actor.position).ids}
