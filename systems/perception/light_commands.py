"""The command and the query for light."""

from typing import Any

from pydantic import Field

from ...config.loading.faults import point_text
from ...config.schema.light import LampHeight, Light, LightRadius
from ...config.schema.values import ActorRef, Name, Place, Share
from ...native.lights import MAX_LIGHTS
from ..core import Command, CommandError, Game, Query, command, look_up, names, query
from .lights import SHAPE, Lights


@command("light")
class SetLight(Command):
    """Lights a lamp or puts it out, or moves it. With `at`, a new name makes a new lamp."""

    WORK = 25

    light: Name = names("light", "The name of the lamp.")
    on: bool | None = Field(
        None, description="Whether the lamp is lit. By default, no change; a new lamp is lit."
    )
    by: ActorRef | None = names("actor", "The actor that does it, for the event `light`.", None)
    lasting: bool = Field(
        False,
        description="If true, the lamp is meant to be as `on` says, so no guard comes to light it"
        " again.",
    )
    at: Place | None = names("node", "Where the lamp is from now on.", None)
    radius: LightRadius | None = Field(
        None, description="Metres at which its light has faded to nothing."
    )
    brightness: Share | None = Field(
        None, description="The light that it adds right under it, from 0 to 1."
    )
    height: LampHeight | None = Field(None, description="Metres from the floor up to the lamp.")
    remove: bool = Field(False, description="If true, the lamp is taken out of the world.")

    def apply(self, game: Game, lights: Lights) -> None:
        by = None if self.by is None else game.actors.find(self.by, "by")
        shape = {key: value for key in SHAPE if (value := getattr(self, key)) is not None}
        if self.at is None or self.remove:
            look_up(lights.rows, self.light, "light")
        if self.remove:
            lights.remove(self.light)
            return
        if self.at is not None:
            at = shape["at"] = game.places.on_the_map(self.at, near=by)
            if not game.places.is_open(at):
                raise CommandError(f"at: {point_text(at)} is in a wall", "refused")
        if self.light not in lights.rows:
            if len(lights.rows) >= MAX_LIGHTS:
                raise CommandError(f"light: there is room for only {MAX_LIGHTS:,} lamps", "limit")
            lights.add(self.light, Light.model_construct(**shape, on=False), from_scenario=False)
            lights.switch(self.light, self.on is not False, by, lasting=True)
            return
        if shape:
            lights.reshape(self.light, shape)
        if self.on is not None:
            lights.switch(self.light, self.on, by, self.lasting)


@query("light")
class LightQuery(Query):
    """The `hour` and the `ambient` light. With `at`, also the `light` that would fall on a body
    there. Light is from 0 to 1."""

    at: Place | None = Field(None, description="A point or a node's name.")

    def apply(self, game: Game, lights: Lights) -> Any:
        answer = {"hour": round(game.hour, 4), "ambient": round(lights.ambient, 3)}
        if self.at is not None:
            answer["light"] = round(lights.level_at(game.places.on_the_map(self.at)), 3)
        return answer
