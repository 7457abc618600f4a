"""The commands that change what NPCs know, how alert they are, and what attracts them."""

from collections.abc import Mapping
from typing import Any, ClassVar, Literal

from pydantic import Field

from ...components.causes import Cause
from ...components.perception import Disturbance
from ...config.schema.alertness import ALERTS, Alert
from ...config.schema.values import ActorRef, Metres, Place, Seconds
from ...native import Cell, enumeration, xyz
from ...native.perception import LEARNT
from ..core import Command, CommandError, Game, SweepCommand, command, names
from ..perception.broadcasts import broadcast_work
from .lures import MAX_LURES, Lures
from .targeting import Targeting

HIDDEN = enumeration("CONCEALMENT")["hidden"]
DEFAULT_RADIUS = 12.0


@command("forget")
class Forget(SweepCommand):
    """Has every enemy forget an actor. An enemy that can still sense the actor notices it again."""

    WORK = 50
    WORK_PER_ACTOR = 0.035

    actor: ActorRef = names("actor", "The actor that is forgotten.")

    def apply(self, game: Game, targeting: Targeting) -> None:
        targeting.forget(game.actors.find(self.actor))


@command("hide")
class Hide(SweepCommand):
    """Has every enemy forget an actor, and keeps the actor from being seen, heard, smelt or felt
    until this is undone."""

    WORK = 50
    WORK_PER_ACTOR = 0.035

    actor: ActorRef = names("actor", "The actor to hide.")
    hidden: bool = Field(True, description="True hides the actor, and false ends the hiding.")

    def apply(self, game: Game, targeting: Targeting) -> None:
        actor = game.actors.find(self.actor)
        concealment = game.tables.concealment
        if not self.hidden:
            concealment[actor.slot] &= ~HIDDEN
        elif not concealment[actor.slot] & HIDDEN:
            concealment[actor.slot] |= HIDDEN
            targeting.forget(actor)


@command("make_aware")
class MakeAware(Command):
    """Tells an NPC, once, where another actor is."""

    WORK = 40

    actor: ActorRef = names("actor", "The NPC that is told.")
    target: ActorRef = names("actor", "The actor that the NPC is told of.")
    awareness: Literal["definite", "strong", "weak"] = Field(
        "definite",
        description="How sure the NPC becomes. At `definite` it attacks an enemy, and"
        " otherwise it goes to look.",
    )

    def apply(self, game: Game, targeting: Targeting) -> None:
        npc = game.actors.find_npc(self.actor)
        other = game.actors.find(self.target, "target", alive=True)
        if other is npc:
            raise CommandError("target: is the actor itself")
        grade = enumeration("AWARENESS")[self.awareness]
        if game.tables.concealment[other.slot]:
            raise CommandError("target: is hidden", "refused")
        at = other.position
        if not game.core.perception.tell(
            npc.handle, other.handle, *xyz(at), grade, LEARNT["command"], 0, game.tick
        ):
            raise CommandError("actor: all that it has in mind matters more", "refused")
        if self.awareness != "definite" and game.sides.relation(npc, other) == "hostile":
            cause = "interesting" if self.awareness == "strong" else "glimpse"
            targeting.alerting.raise_to(npc, ALERTS.index("low"))
            source = Cause("command", game.tick, 0, other.id, at)
            targeting.offer(npc, Disturbance(cause, at, other.handle, game.tick, source=source))


@command("wipe_memory")
class WipeMemory(Command):
    """Has one NPC forget every actor, and drop what it was investigating. Its alert stays."""

    WORK = 40

    actor: ActorRef = names("actor", "The NPC that forgets.")

    def apply(self, game: Game, targeting: Targeting) -> None:
        targeting.wipe_memory(game.actors.find_npc(self.actor))


@command("set_alert")
class SetAlert(Command):
    """Sets an NPC's alert, which then decays as usual. The result has the `alert`, which may be
    higher if the NPC's alertness level has a `floor`."""

    WORK = 30

    actor: ActorRef = names("actor", "The NPC whose alert is set.")
    alert: Alert = Field(description="The new alert grade.")

    def apply(self, game: Game, targeting: Targeting) -> dict[str, object]:
        npc = game.actors.find_npc(self.actor)
        targeting.alerting.set_alert(npc, ALERTS.index(self.alert))
        targeting.alerting.hold_level(npc, None)
        targeting.review(npc)
        return {"alert": ALERTS[game.tables.alert[npc.slot]]}


class BroadcastCommand(Command):
    """A command whose work depends on how many NPCs are within its `radius`."""

    WORK = 60

    @classmethod
    def work(cls, game: Game, fields: Mapping[str, Any]) -> float:
        return cls.WORK + broadcast_work(game, fields, DEFAULT_RADIUS)


class PlaceLureCommand(BroadcastCommand):
    """What `lure` and `bait` have in common."""

    what: ClassVar[str]
    at: Place = names("node", "Where it is put. A blocked point means the nearest free one.")
    radius: Metres = Field(
        DEFAULT_RADIUS, description="How far NPCs notice it, in metres. It carries as a sound does."
    )
    seconds: Seconds = Field(20.0, description="How long it attracts NPCs, in seconds.")
    by: ActorRef | None = names(
        "actor",
        "The thrower, whom an NPC goes after once it has seen through the trick. By default, the"
        " nearest hostile player.",
        None,
    )

    def apply(self, game: Game, lures: Lures) -> dict[str, object]:
        by = 0 if self.by is None else game.actors.find(self.by, "by").handle
        at = game.places.on_the_map(self.at)
        if game.core.map.flags(*xyz(at)) & Cell.SOLID:
            at = game.core.navigation.nearest_free(*xyz(at), game.scenario.map.cell / 4) or at
        if len(lures.state.lures) >= MAX_LURES:
            raise CommandError(f"there is room for only {MAX_LURES} lures and baits", "limit")
        return {"lure": lures.place(self.what, at, self.radius, self.seconds, by)}


@command("lure")
class Lure(PlaceLureCommand):
    """Throws a lure. Only the nearest free NPC goes to it. The result has the lure's id as
    `lure`."""

    what = "lure"


@command("bait")
class Bait(PlaceLureCommand):
    """Lays bait, which beasts go to and eat. The result has the bait's id as `lure`."""

    what = "bait"


@command("distract")
class Distract(BroadcastCommand):
    """Makes the NPCs that hear it turn and stare, without raising their alert. With more than 200
    listeners, it reaches the nearest first, and the rest in the following ticks."""

    at: Place = names("node", "Where the distraction is.")
    radius: Metres = Field(
        DEFAULT_RADIUS, description="How far NPCs notice it, in metres. It carries as a sound does."
    )
    seconds: Seconds = Field(4.0, description="How long the NPCs stare, in seconds.")

    def apply(self, game: Game, lures: Lures) -> None:
        lures.distract(game.places.on_the_map(self.at), self.radius, self.seconds)
