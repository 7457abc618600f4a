"""The commands that add, hurt, change and remove actors."""

import math
from collections.abc import Mapping
from typing import Any

import esper
from pydantic import Field

from ...components.travel import Departures
from ...config.loading.faults import point_text, quote
from ...config.schema.data import DataChanges, DataKeys, DataSums
from ...config.schema.light import TorchRadius
from ...config.schema.values import (
    ActorRef,
    Amount,
    Direction,
    Heading,
    Level,
    Name,
    Place,
    Point,
    Stance,
)
from ...config.schema.weapons import Effect
from ...native import Cell, Spot, enumeration, xyz
from ..core import Command, CommandError, Game, SweepCommand, command, names
from ..jobs import Jobs
from ..movement.job_commands import GivesJob
from ..planner import Blackboards, Planning
from ..planner.blackboards import DataTooLarge
from .deaths import Deaths
from .knockouts import Knockouts
from .retyping import Retyping
from .spawning import Spawning

POSTURES = enumeration("POSTURE")
# The share of its height at which a body is struck, unless the game says where.
CHEST = 0.7


def _merged(
    blackboards: Blackboards,
    values: Mapping[str, Any],
    changes: Mapping[str, Any],
    sums: Mapping[str, float],
) -> dict[str, Any]:
    try:
        return blackboards.merged(values, changes, sums)
    except DataTooLarge as error:
        raise CommandError(f"data: {error}", "limit") from None
    except ValueError as error:
        raise CommandError(f"add: {error}", "refused") from None


@command("spawn")
class Spawn(GivesJob):
    """Adds an actor, with a job if one is given. The result has its `id`."""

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
    data: DataChanges = Field(
        {},
        description="The game's own values for the actor, on top of its type's. Nil leaves one"
        " out.",
    )
    stance: Stance = Field(
        "stand", description="The stance that the actor keeps, unless a step takes another."
    )
    torch: TorchRadius = Field(
        0.0, description="The radius of a light that the actor carries, in metres."
    )

    def apply(
        self,
        game: Game,
        spawning: Spawning,
        planning: Planning,
        jobs: Jobs,
        blackboards: Blackboards,
    ) -> dict[str, object]:
        archetype = game.archetypes.named(self.type)
        job = self.new_job(game, planning, archetype, None)
        data = _merged(blackboards, archetype.spec.data, self.data, {}) if self.data else None
        point = game.places.locate(self.at)
        if self.name in game.actors.by_name:
            raise CommandError(f"name: {quote(self.name)} is taken", "refused")
        if self.name and (away := esper.try_component(game.entity, Departures)):
            for one in away.waiting.values():  # it needs its name if it comes back
                if self.name in one.names:
                    text = f"name: {quote(self.name)} is on its way to {quote(one.world)}"
                    raise CommandError(text, "refused")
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
        if data is not None:
            blackboards.replace(actor, data)
        if job:
            job.give(jobs, actor)
        game.core.poses.set_posture(actor.handle, POSTURES[self.stance], True)
        game.core.poses.set_torch(actor.handle, self.torch)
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
    """Changes an actor's health, side, type, data, stance or torch, or knocks it out."""

    WORK = 30

    actor: ActorRef = names("actor", "The actor to change.")
    health: Amount | None = Field(
        None, description="The new health. 0 kills the actor, and more than 0 revives a corpse."
    )
    side: Name | None = Field(
        None, description="The new side. Targets and bands are updated at once."
    )
    type: str | None = names(
        "type",
        "The new character type of a living actor. It gets that type's tree and weapon, and keeps"
        " its share of health, its job and its data.",
        None,
    )
    data: DataChanges = Field(
        {}, description="Keys to merge into the actor's `data`. Nil deletes a key."
    )
    add: DataSums = Field(
        {}, description="Numbers to add to keys of its `data`. A missing key counts as 0."
    )
    unset: DataKeys = Field(
        [], description="Keys to delete from its `data`, for a script, which has no nil."
    )
    stance: Stance | None = Field(
        None, description="The stance that a living actor keeps, unless a step takes another."
    )
    torch: TorchRadius | None = Field(
        None, description="The radius of a light that the actor carries, in metres; 0 for none."
    )
    unconscious: bool | None = Field(
        None, description="True knocks a living actor out, and false wakes it."
    )

    @classmethod
    def work(cls, game: Game, fields: Mapping[str, Any]) -> float:
        sweeps = any(fields.get(key) is not None for key in ("side", "type", "unconscious"))
        return super().work(game, fields) if sweeps else cls.WORK

    def apply(
        self,
        game: Game,
        deaths: Deaths,
        blackboards: Blackboards,
        retyping: Retyping,
        knockouts: Knockouts,
    ) -> None:
        actor = game.actors.find(self.actor)
        archetype = None if self.type is None else game.archetypes.named(self.type)
        if not (actor.alive or self.health):
            for key in ("type", "stance", "unconscious"):
                if getattr(self, key) is not None:
                    raise CommandError(f"{key}: {quote(self.actor)} is dead", "refused")
        if archetype:
            retyping.check(actor, archetype)
        if self.unconscious and not (archetype or actor.archetype).spec.combat.unconscious_seconds:
            raise CommandError("unconscious: its type cannot be knocked out", "refused")
        values, changes = actor.data_values, dict.fromkeys(self.unset) | self.data
        if changes or self.add or archetype:
            own = archetype.spec.data if archetype and archetype is not actor.archetype else {}
            # The new type's data counts as a change, so that it too must fit the limit.
            new = {key: value for key, value in own.items() if key not in values}
            values = _merged(blackboards, values, new | changes, self.add)
        if self.side is not None and self.side != actor.side:
            game.sides.check_room(self.side)
            game.actors.change_side(actor, self.side)
        if self.health and not actor.alive:
            game.core.actors.set_health(actor.handle, self.health)
            deaths.revive(actor)
        if archetype:
            retyping.change(actor, archetype)
        if changes or self.add:
            blackboards.replace(actor, dict(values))
        if self.stance is not None:
            game.core.poses.set_posture(actor.handle, POSTURES[self.stance], True)
        if self.torch is not None:
            game.core.poses.set_torch(actor.handle, self.torch)
        if self.unconscious is not None:
            knockouts.set_conscious(actor, not self.unconscious)
        if self.health is not None:
            game.core.actors.set_health(actor.handle, self.health)
            deaths.process_deaths()


@command("damage")
class Damage(Command):
    """Hurts an actor, as a blow would. The result has the `health` that is left."""

    WORK = 30

    target: ActorRef = names("actor", "The actor to hurt.")
    amount: Amount = Field(description="The damage, in the units of `health`.")
    by: ActorRef | None = names("actor", "The attacker, which the target then knows of.", None)
    effect: Effect = Field("none", description="The hit reaction that comes with the damage.")
    kind: Name | None = Field(
        None, description="Any name, such as `fire`. The event `hit` has it as `damage_kind`."
    )
    weapon: Name | None = Field(None, description="Any name, for the `weapon` of the event `hit`.")
    at: Point | None = Field(
        None,
        description="Where the target was struck, for the event `hit`. With no z, at the height of"
        " its chest.",
    )
    direction: Direction | None = Field(
        None,
        description="The way that the blow was going, for the event `hit`. By default, from the"
        " attacker.",
    )

    def _told(self) -> dict[str, object]:
        """The fields of `hit` that the game knows better."""
        told: dict[str, object] = {"damage_kind": self.kind, "weapon": self.weapon}
        if self.direction is not None:
            size = math.sqrt(math.fsum(along * along for along in self.direction))
            told["direction"] = [round(along / size, 3) for along in self.direction]
        return {key: value for key, value in told.items() if value is not None}

    def apply(self, game: Game, deaths: Deaths, knockouts: Knockouts) -> dict[str, object]:
        target = game.actors.find(self.target, "target", alive=True)
        attacker = 0 if self.by is None else game.actors.find(self.by, "by").handle
        told = self._told()
        if self.at is not None:
            z = (
                self.at.z
                if isinstance(self.at, Spot)
                else target.z + CHEST * target.type.body.height
            )
            told["at"] = [round(along, 3) for along in (*self.at, z)]
        if told:
            game.events.gather()
        game.core.combat.damage(
            target.handle, attacker, self.amount, enumeration("EFFECT")[self.effect], False
        )
        if told:
            game.events.gather_amended("hit", told)
        knockouts.process()
        deaths.process_deaths()
        return {"health": round(target.health, 3)}
