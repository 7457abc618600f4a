"""The commands that add, hurt, change and remove actors."""

from collections.abc import Mapping
from typing import Any

from pydantic import Field

from ...config.loading.faults import point_text, quote
from ...config.schema.values import ActorRef, Amount, Heading, Level, Name, Place
from ...config.schema.weapons import Effect
from ...native import Cell, enumeration, xyz
from ..core import Command, CommandError, Game, SweepCommand, command, names
from .deaths import Deaths
from .spawning import Spawning


@command("spawn")
class Spawn(Command):
    """Adds an actor. The result has its `id`."""

    WORK = 40

    type: str = names("type", "The actor's character type.")
    side: Name = Field(
        description="The actor's side (faction). A new name makes a new side, hostile to"
        " all others."
    )
    at: Place = names("node", "Where the actor appears, on open ground. This becomes its post.")
    name: Name | None = Field(
        None, description="A name for the actor, which no other present actor may have."
    )
    heading: Heading = Field(
        0.0, description="The way that the actor faces, in degrees: 0 is +x, 90 is +y."
    )
    level: Level = Field(1, description="The actor's level, which is streamed for the game's use.")

    def apply(self, game: Game, spawning: Spawning) -> dict[str, object]:
        archetype = game.archetypes.named(self.type)
        point = game.places.locate(self.at)
        if self.name in game.actors.by_name:
            raise CommandError(f"name: {quote(self.name)} is taken", "refused")
        if len(game.actors) >= (most := game.scenario.limits.actors):
            raise CommandError(f"the world is full: limits.actors is {most}", "limit")
        game.sides.check_room(self.side)
        at = game.core.navigation.nearest_free(*xyz(point), archetype.spec.body.radius)
        if at is None or game.core.map.flags(*xyz(point)) & Cell.SOLID:
            hint = f" (the nearest open ground is {point_text(at)})" if at else ""
            where = point_text(point)
            raise CommandError(f"at: {where} is in a wall or off the map{hint}", "refused")
        actor = spawning.spawn(archetype, self.side, at, self.heading, self.name)
        game.tables.level[actor.slot] = self.level
        return {"id": actor.id}


@command("remove")
class Remove(SweepCommand):
    """Takes an actor or a corpse out of the world."""

    WORK = 40

    actor: ActorRef = names("actor", "The actor or corpse to remove.")

    def apply(self, game: Game, deaths: Deaths) -> None:
        deaths.remove(game.actors.find(self.actor))


@command("set")
class Set(SweepCommand):
    """Changes an actor's health or side."""

    WORK = 30

    actor: ActorRef = names("actor", "The actor to change.")
    health: Amount | None = Field(
        None, description="The new health. 0 kills the actor, and more than 0 revives a corpse."
    )
    side: Name | None = Field(
        None, description="The new side. Targets and bands are updated at once."
    )

    @classmethod
    def work(cls, game: Game, fields: Mapping[str, Any]) -> float:
        return cls.WORK if fields.get("side") is None else super().work(game, fields)

    def apply(self, game: Game, deaths: Deaths) -> None:
        actor = game.actors.find(self.actor)
        if self.side is not None and self.side != actor.side:
            game.sides.check_room(self.side)
            game.actors.change_side(actor, self.side)
        if self.health is not None:
            was_alive = actor.alive
            game.core.actors.set_health(actor.handle, self.health)
            if actor.alive and not was_alive:
                deaths.revive(actor)
            deaths.process_deaths()


@command("damage")
class Damage(Command):
    """Hurts an actor, as a blow would. The result has the `health` that is left."""

    WORK = 30

    target: ActorRef = names("actor", "The actor to hurt.")
    amount: Amount = Field(description="The damage, in the units of `health`.")
    by: ActorRef | None = names("actor", "The attacker, which the target then knows of.", None)
    effect: Effect = Field("none", description="The hit reaction that comes with the damage.")

    def apply(self, game: Game, deaths: Deaths) -> dict[str, object]:
        target = game.actors.find(self.target, "target", alive=True)
        attacker = 0 if self.by is None else game.actors.find(self.by, "by").handle
        game.core.combat.damage(
            target.handle, attacker, self.amount, enumeration("EFFECT")[self.effect], False
        )
        deaths.process_deaths()
        return {"health": round(target.health, 3)}
