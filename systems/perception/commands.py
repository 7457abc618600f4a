"""The commands that make a sound, or change how NPCs sense and move."""

from collections.abc import Mapping
from typing import Any

from pydantic import Field

from ...config.schema.perception import SoundClass
from ...config.schema.values import ActorRef, Gait, Metres, Name, Place, Seconds
from ...native import Point, as_list, enumeration
from ..core import NOWHERE, Command, CommandError, Game, command, event, look_up, names
from .broadcasts import broadcast_work
from .senses import Senses
from .talk import say_now

SOUND = event(
    "sound",
    "The `sound` command has made a sound; `actor` is its maker, or nil.",
    **{
        "class": (
            str,
            "The sound's class: `unimportant`, `interesting`, `danger`, `melee` or `gunfire`.",
        ),
        "at": (Point, "Where the sound was made, as [x, y] or [x, y, z] in metres."),
        "radius": (float, "How far the sound carries in the open, in metres."),
    },
)
WEATHER = event(
    "weather",
    "The weather has changed. Every subscriber gets this event.",
    weather=(str, "The name of the new weather, from `[weathers]`."),
)


@command("sound")
class MakeSound(Command):
    """Makes a sound, which NPCs hear in the next tick. Walls and shut doors muffle it. A sound with
    more than 200 listeners reaches the nearest first, and the rest in the following ticks."""

    WORK = 30

    kind: SoundClass = Field(
        alias="class", description="The kind of sound, which decides how NPCs react to it."
    )
    at: Place = names("node", "Where the sound is made.")
    radius: Metres = Field(description="How far the sound carries in the open, in metres.")
    by: ActorRef | None = names(
        "actor", "The maker, which listeners become aware of. A hidden actor makes no sound.", None
    )

    @classmethod
    def work(cls, game: Game, fields: Mapping[str, Any]) -> float:
        return cls.WORK + broadcast_work(game, fields, 0)

    def apply(self, game: Game, senses: Senses) -> None:
        maker = None if self.by is None else game.actors.find(self.by, "by")
        at = game.places.on_the_map(self.at, near=maker)
        kind = enumeration("SOUND")[self.kind]
        if not senses.make_sound(kind, at, self.radius, maker):
            raise CommandError("too many sounds are waiting for the next tick", "limit")
        fields: dict[str, Any] = {"class": self.kind, "at": as_list(at), "radius": self.radius}
        game.events.emit(SOUND, at, fields, maker.id if maker else None)


@command("weather")
class Weather(Command):
    """Changes the weather."""

    WORK = 30

    weather: str = names("weather", "The name of the new weather, from `[weathers]`.")

    def apply(self, game: Game, senses: Senses) -> None:
        look_up(game.scenario.weathers, self.weather, "weather")
        if self.weather != game.environment.weather:
            senses.set_weather(self.weather)
            game.events.emit(WEATHER, NOWHERE, {"weather": self.weather})


@command("blind")
class Blind(Command):
    """Takes away an NPC's sight, or gives it back."""

    actor: ActorRef = names("actor", "The NPC whose senses change.")
    blind: bool = Field(
        True, description="True takes the NPC's sight away, and false gives it back."
    )
    deaf: bool | None = Field(
        None,
        description="True deafens the NPC, and false restores its hearing. By default, no change.",
    )

    def apply(self, game: Game) -> None:
        npc = game.actors.find_npc(self.actor)
        game.tables.ints("minds.blind")[npc.slot] = self.blind
        if self.deaf is not None:
            game.tables.ints("minds.deaf")[npc.slot] = self.deaf
        game.tables.sense_now[npc.slot] = True


@command("force_gait")
class ForceGait(Command):
    """Forces an actor to use one gait, whatever it is doing."""

    actor: ActorRef = names("actor", "The actor whose gait is forced.")
    gait: Gait | None = Field(
        None, description="The gait to use. Without one, the actor chooses its own again."
    )

    def apply(self, game: Game) -> None:
        slot = game.actors.find(self.actor, alive=True).slot
        gait = enumeration("GAIT")[self.gait or "auto"]
        game.tables.ints("orders.forced_gait")[slot] = gait
        if self.gait:
            game.tables.gait[slot] = gait


@command("attend")
class Attend(Command):
    """Overrides an NPC's perception: the NPC sees an actor in any direction, and watches that
    actor while it can."""

    actor: ActorRef = names("actor", "The NPC that is to watch.")
    target: ActorRef | None = names(
        "actor", "The actor to watch. Without one, the override ends.", None
    )
    seconds: Seconds = Field(10.0, description="How long the override lasts, in seconds.")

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
    """Has an NPC say a line, if its cooldowns allow. The result's `said` is true if it spoke."""

    actor: ActorRef = names("actor", "The NPC that speaks.")
    line: Name = Field(
        description="The key of the line, which the `talk` event carries. It may be any name."
    )

    def apply(self, game: Game) -> dict[str, object]:
        npc = game.actors.find_npc(self.actor)
        if not game.words["line"].has_room_for(self.line):
            raise CommandError("line: too many different keys are in use at once", "limit")
        return {"said": say_now(npc, self.line)}
