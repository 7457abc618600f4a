"""The commands for riding and carrying."""

from typing import Self

from pydantic import Field

from ...config.schema.values import ActorRef
from ...native import same_floor, separation, xyz
from ..core import Actor, Command, CommandError, Game, Is, command, names
from ..core.players import check_not_a_player
from ..planner import Planning
from .mounts import Mounts

# In metres, between the edges of two bodies.
REACH = 1.5


def attach_in_reach(mounts: Mounts, driver: Actor, other: Actor, how: str) -> None:
    """Attaches the two actors, or raises CommandError. `how` is as in the `attached` event."""
    game = mounts.game
    if driver is other:
        raise CommandError("target: is the actor itself")
    gap = (
        separation(driver.position, other.position)
        - driver.type.body.radius
        - other.type.body.radius
    )
    if (
        gap > REACH
        or not same_floor(driver.position, other.position)
        or not game.core.map.clear_of_walls(
            *xyz(driver.position), *xyz(other.position), driver.type.body.eye
        )
    ):
        raise CommandError("target: is out of reach", "refused")
    if driver.type.body.fixed or other.type.body.fixed:
        raise CommandError("one of the two is fixed in place", "refused")
    if not mounts.join(driver, other, how):
        raise CommandError(
            "one of the two is attached already, reeling or off the ground", "refused"
        )


@command("mount")
class Mount(Command):
    """Puts an actor on a mount that is within reach, or has an NPC find one."""

    WORK = 60
    FOR_PLAYERS = ("actor", "target")

    actor: ActorRef = names("actor", "The actor that rides.")
    target: ActorRef | None = names(
        "actor",
        "The mount to ride. Without one, an NPC takes any free mount near it,"
        " now and whenever it is on foot.",
        None,
    )

    def apply(self, game: Game, planning: Planning, mounts: Mounts) -> None:
        if self.target is None:
            npc = game.actors.find_npc(self.actor)
            if not npc.type.rides or not planning.has_entry_for(npc, Is.WANTS_MOUNT):
                raise CommandError("actor: its type does not ride", "refused")
            npc.set_condition(Is.WANTS_MOUNT, True)
            planning.give_orders(npc)
            return
        rider = game.actors.find(self.actor, alive=True)
        mount = game.actors.find_npc(self.target, "target")
        if not mount.type.rideable:
            raise CommandError("target: is not rideable", "refused")
        attach_in_reach(mounts, rider, mount, "riding")


@command("carry")
class Carry(Command):
    """Has an actor pick up an ally or a corpse, which slows the carrier."""

    WORK = 80
    FOR_PLAYERS = ("actor", "target", "shield")

    actor: ActorRef = names("actor", "The actor that carries.")
    target: ActorRef = names("actor", "The actor to carry, which must be within reach.")
    shield: bool = Field(
        False,
        description="If true, the target is held in front and takes the blows and shots. It"
        " may then be any actor that is not fighting.",
    )

    def for_player(self, game: Game, player: Actor) -> Self:
        check_not_a_player(game, self.target)
        return self

    def apply(self, game: Game, mounts: Mounts) -> None:
        carrier = game.actors.find(self.actor, alive=True)
        load = game.actors.find(self.target, "target")
        friendly = game.sides.relation(carrier, load) == "allied"
        if load.conscious and not friendly and (not self.shield or load.has(Is.HAS_TARGET)):
            raise CommandError("target: would not let it", "refused")
        attach_in_reach(mounts, carrier, load, "shielded" if self.shield else "carrying")


@command("detach")
class Detach(Command):
    """Separates a rider from its mount, or a carrier from its load."""

    WORK = 50
    FOR_PLAYERS = ("actor",)

    actor: ActorRef = names("actor", "Either of the two attached actors.")

    def apply(self, game: Game, mounts: Mounts) -> None:
        actor = game.actors.find(self.actor)
        if (other := actor.partner) is None:
            raise CommandError("actor: is attached to nobody", "refused")
        for one in (actor, other):
            one.set_condition(Is.WANTS_MOUNT, False)
        mounts.detach(actor)
