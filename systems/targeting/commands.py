"""The commands that change what NPCs know, how roused they are, and what draws them."""

from collections.abc import Mapping
from typing import Any, ClassVar, Literal

from pydantic import Field

from ...components.perception import Disturbance
from ...config.schema.alertness import ALERTS, Alert
from ...config.schema.values import ActorRef, Metres, Place, Seconds
from ...native import Cell, enumeration
from ..core import Command, CommandError, Game, SweepCommand, command, names
from ..perception.broadcasts import broadcast_work
from .lures import MOST_LURES, Lures
from .targeting import Targeting

HIDDEN = enumeration("CONCEALMENT")["hidden"]
CARRIES = 12.0


@command("forget")
class Forget(SweepCommand):
    """Has every enemy forget an actor. One that can still sense it will notice it afresh."""

    WORK = 50
    EACH = 0.035

    actor: ActorRef = names("actor", "Who is forgotten.")

    def apply(self, game: Game, targeting: Targeting) -> None:
        targeting.forget(game.actors.find(self.actor))


@command("hide")
class Hide(SweepCommand):
    """Has an actor forgotten, and keeps it from being seen, heard, smelt or felt until undone."""

    WORK = 50
    EACH = 0.035

    actor: ActorRef = names("actor", "Who.")
    hidden: bool = Field(True, description="False to undo it.")

    def apply(self, game: Game, targeting: Targeting) -> None:
        actor, veils = game.actors.find(self.actor), game.tables.concealment
        if not self.hidden:
            veils[actor.slot] &= ~HIDDEN
        elif not veils[actor.slot] & HIDDEN:
            veils[actor.slot] |= HIDDEN
            targeting.forget(actor)


@command("make_aware")
class MakeAware(Command):
    """Tells an NPC, once, where another actor is."""

    WORK = 40

    actor: ActorRef = names("actor", "Who is told.")
    target: ActorRef = names("actor", "Of whom.")
    awareness: Literal["definite", "strong", "weak"] = Field(
        "definite", description="At `definite` it attacks an enemy, and otherwise goes to look."
    )

    def apply(self, game: Game, targeting: Targeting) -> None:
        npc, other = (
            game.actors.find_npc(self.actor),
            game.actors.find(self.target, "target", alive=True),
        )
        if other is npc:
            raise CommandError("target: is the actor itself")
        grade = enumeration("AWARENESS")[self.awareness]
        if game.tables.concealment[other.slot]:
            raise CommandError("target: is hidden", "refused")
        if not game.core.perception.tell(npc.handle, other.handle, *other.position, grade):
            raise CommandError("actor: all that it has in mind matters more", "refused")
        if self.awareness != "definite" and game.sides.relation(npc, other) == "hostile":
            cause = "interesting" if self.awareness == "strong" else "glimpse"
            targeting.alerting.raise_to(npc, ALERTS.index("low"))
            targeting.offer(npc, Disturbance(cause, other.position, other.handle, game.tick))


@command("wipe_memory")
class WipeMemory(Command):
    """Has one NPC forget everyone, and drop what it was following up. Its alert stays."""

    WORK = 40

    actor: ActorRef = names("actor", "Who.")

    def apply(self, game: Game, targeting: Targeting) -> None:
        targeting.wipe_memory(game.actors.find_npc(self.actor))


@command("set_alert")
class SetAlert(Command):
    """Sets an NPC's alert, which then sinks as usual. The result has the `alert`, which its level
    may hold up."""

    WORK = 30

    actor: ActorRef = names("actor", "Who.")
    alert: Alert = Field(description="`lull`, `low`, `medium`, `high` or `combat`.")

    def apply(self, game: Game, targeting: Targeting) -> dict[str, object]:
        npc = game.actors.find_npc(self.actor)
        targeting.alerting.set_alert(npc, ALERTS.index(self.alert))
        targeting.alerting.hold_level(npc, None)
        targeting.review(npc)
        return {"alert": ALERTS[game.tables.alert[npc.slot]]}


class Calling(Command):
    WORK = 60

    @classmethod
    def work(cls, game: Game, fields: Mapping[str, Any]) -> float:
        return cls.WORK + broadcast_work(game, fields, CARRIES)


class Laying(Calling):
    what: ClassVar[str]
    at: Place = names("node", "A point or a node. A blocked one means the nearest free one.")
    radius: Metres = Field(CARRIES, description="How far it carries, as a sound would.")
    seconds: Seconds = Field(20.0, description="How long it keeps calling.")

    def apply(self, game: Game, lures: Lures) -> dict[str, object]:
        at = game.places.on_the_map(self.at)
        if game.core.map.flags(*at) & Cell.SOLID:
            at = game.core.navigation.nearest_free(*at, game.scenario.map.cell / 4) or at
        if len(lures.state.lures) >= MOST_LURES:
            raise CommandError(f"there is room for only {MOST_LURES} lures and baits", "limit")
        return {"lure": lures.lay(self.what, at, self.radius, self.seconds)}


@command("lure")
class Lure(Laying):
    """Throws a lure. The nearest NPC who is free goes to it, alone. The result has its id as
    `lure`."""

    what = "lure"


@command("bait")
class Bait(Laying):
    """Lays bait, to which beasts go and feed. The result has its id as `lure`."""

    what = "bait"


@command("distract")
class Distract(Calling):
    """Has the NPCs who hear it turn and stare, without being roused. If it reaches more than
    200, it comes to the nearest first, over the next ticks."""

    at: Place = names("node", "A point or a node.")
    radius: Metres = Field(CARRIES, description="How far it carries, as a sound would.")
    seconds: Seconds = Field(4.0, description="How long they stare.")

    def apply(self, game: Game, lures: Lures) -> None:
        lures.distract(game.places.on_the_map(self.at), self.radius, self.seconds)
