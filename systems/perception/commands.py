"""The commands that make a sound, or change how NPCs sense and move."""

from collections.abc import Mapping
from typing import Any

from pydantic import Field

from ...config.loading.faults import unknown
from ...config.schema.perception import SoundClass
from ...config.schema.values import ActorRef, Gait, Metres, Name, Place, Seconds
from ...native import enumeration
from ..core import NOWHERE, Command, CommandError, Game, command, event, names
from .broadcasts import call_work
from .senses import Senses
from .talk import say

SOUND = event(
    "sound",
    "The `sound` command has made one; `actor` is its maker, or nil.",
    **{"class": "Its class.", "at": "As [x, y].", "radius": "In metres."},
)
WEATHER = event(
    "weather", "The weather has changed. Every subscriber gets it.", weather="Its name."
)


@command("sound")
class MakeSound(Command):
    """Makes a sound, which NPCs hear in the next tick. Walls and shut doors muffle it. One that
    reaches more than 200 comes to the nearest first, and to the rest in the ticks after."""

    WORK = 30

    kind: SoundClass = Field(
        alias="class", description="`unimportant`, `interesting`, `danger`, `melee` or `gunfire`."
    )
    at: Place = names("node", "A point or a node.")
    radius: Metres = Field(description="How far it carries in the open.")
    by: ActorRef | None = names(
        "actor", "Its maker, of whom they become aware. One who is hidden makes none.", None
    )

    @classmethod
    def work(cls, game: Game, fields: Mapping[str, Any]) -> float:
        return cls.WORK + call_work(game, fields, 0)

    def apply(self, game: Game, senses: Senses) -> None:
        at = game.places.on_the_map(self.at)
        maker = None if self.by is None else game.actors.find(self.by, "by")
        kind = enumeration("SOUND")[self.kind]
        if not senses.make_sound(kind, at, self.radius, maker):
            raise CommandError("too many sounds are waiting for the next tick", "limit")
        fields: dict[str, Any] = {"class": self.kind, "at": list(at), "radius": self.radius}
        game.events.emit(SOUND, at, fields, maker.id if maker else None)


@command("weather")
class Weather(Command):
    """Changes the weather."""

    WORK = 30

    weather: str = names("weather", "One of `[weathers]`.")

    def apply(self, game: Game, senses: Senses) -> None:
        if self.weather not in game.scenario.weathers:
            raise CommandError(
                f"weather: {unknown('weather', self.weather, game.scenario.weathers)}", "not_found"
            )
        if self.weather != game.environment.weather:
            senses.set_weather(self.weather)
            game.events.emit(WEATHER, NOWHERE, {"weather": self.weather})


@command("blind")
class Blind(Command):
    """Takes away an NPC's sight, or gives it back."""

    actor: ActorRef = names("actor", "Who.")
    blind: bool = Field(True, description="False to give it back.")
    deaf: bool | None = Field(None, description="The same for its hearing; by default, as it was.")

    def apply(self, game: Game) -> None:
        npc = game.actors.find_npc(self.actor)
        game.tables.ints("minds.blind")[npc.slot] = self.blind
        if self.deaf is not None:
            game.tables.ints("minds.deaf")[npc.slot] = self.deaf
        game.tables.sense_now[npc.slot] = True


@command("force_gait")
class ForceGait(Command):
    """Has an actor keep to one gait, whatever it is doing."""

    actor: ActorRef = names("actor", "Who.")
    gait: Gait | None = Field(None, description="With none, it chooses again.")

    def apply(self, game: Game) -> None:
        slot, gait = (
            game.actors.find(self.actor, alive=True).slot,
            enumeration("GAIT")[self.gait or "auto"],
        )
        game.tables.ints("orders.forced_gait")[slot] = gait
        if self.gait:
            game.tables.gait[slot] = gait


@command("attend")
class Attend(Command):
    """Overrides an NPC's perception: it sees an actor from any side, and watches it while it
    can."""

    actor: ActorRef = names("actor", "Who.")
    target: ActorRef | None = names("actor", "Whom. With nobody, the override ends.", None)
    seconds: Seconds = Field(10.0, description="How long it lasts.")

    def apply(self, game: Game) -> None:
        npc = game.actors.find_npc(self.actor)
        other = None if self.target is None else game.actors.find(self.target, "target", alive=True)
        if other is npc:
            raise CommandError("target: is the actor itself")
        game.core.perception.force_attention(
            npc.handle, other.handle if other else 0, game.ticks(self.seconds)
        )


@command("say")
class Say(Command):
    """Has an NPC say a line, if its cooldowns allow. The result has whether it was `said`."""

    actor: ActorRef = names("actor", "Who.")
    line: Name = Field(description="Any key.")

    def apply(self, game: Game) -> dict[str, object]:
        npc = game.actors.find_npc(self.actor)
        if not game.words["line"].has_room_for(self.line):
            raise CommandError("line: too many different keys are in use at once", "limit")
        return {"said": say(npc, self.line)}
