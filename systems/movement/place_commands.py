"""The commands by which a game says where its players are."""

import math
from collections.abc import Mapping
from typing import Any, Self

from pydantic import Field

from ...config.schema.values import ActorRef, Gait, Heading, Height, Pair, Place, Share, Stance
from ...native import Spot, as_list, separation, xyz
from ...native.actors import TRUSTED
from ..core import Actor, Command, CommandError, Game, command, names
from ..core.commands import Result, validate_fields
from .placing import free_point
from .reports import GAITS, MAX_SPEED, POSTURES, ROW, limits_of, place_checked, place_quickly

# Metres. A player whose feet are no higher above the floor stands on it: engines and baked cells
# never agree exactly.
LEAST_JUMP = 0.3
QUICK_KEYS = frozenset(("do", "actor", "at", "heading", "velocity", "gait", "stance", "pitch"))
SEQUENCES = list, tuple


@command("place")
class PlaceActor(Command):
    """Puts an actor somewhere at once. A player then stays there until told to `move`."""

    # The least that it takes, so that a whole batch of them stays in one tick.
    WORK = 7
    FOR_PLAYERS = "actor", "at", "z", "heading", "gait", "velocity", "stance", "pitch"

    actor: ActorRef = names("actor", "The actor to place.")
    at: Place = names(
        "node",
        "Where to put the actor. A blocked point means the nearest free one on the side that the"
        " actor came from. A z above the floor is a player's jump.",
    )
    z: Height | None = Field(
        None, description="The height of the actor's feet, in place of any in `at`."
    )
    heading: Heading | None = Field(
        None, description="The way that the actor faces, in degrees. By default, no change."
    )
    gait: Gait | None = Field(
        None, description="The gait to stream for the actor. By default, no change."
    )
    velocity: Pair = Field(
        (0.0, 0.0),
        description="A player's velocity in metres a second, which NPCs take into account. It"
        " lapses after `movement.report_seconds`.",
    )
    stance: Stance | None = Field(None, description="The actor's stance. By default, no change.")
    pitch: float | None = Field(
        None,
        ge=-90,
        le=90,
        description="Degrees above level that a player aims. By default, no change.",
    )
    visibility: Share | None = Field(
        None,
        description="How well the actor can be seen, from 0 to 1, for a game that works out light"
        " itself. It stands in for the light on the actor until it is given as nil.",
    )
    teleport: bool | None = Field(
        None,
        description="Whether the actor's streamed `teleports` goes up, so that clients snap it to"
        " the place. By default it does if the move is over 1 m, unless a placed player could have"
        " run there since its last `place`.",
    )
    checked: bool = Field(
        False,
        description="Refuse the move unless the player could have made it: at its type's speed, and"
        " not through walls. A `place` with a player's token is always checked.",
    )

    @staticmethod
    def shortcut(game: Game, message: Any) -> Result | None:
        get = message.get
        at, velocity = get("at"), get("velocity", (0, 0))
        if not (
            QUICK_KEYS.issuperset(message)
            and type(at) in SEQUENCES
            and type(velocity) in SEQUENCES
            and len(velocity) == 2
            and (len(at) == 2 or (len(at) == 3 and at[2] is not None))
            and None not in velocity
            and not game.has_floors  # there, the result has more digits of z than a row has
        ):
            return None
        z = at[2] if len(at) == 3 else None
        row = [get("actor"), at[0], at[1], z, get("heading"), *velocity]
        actor = place_quickly(game, [*row, get("gait"), get("stance"), get("pitch")], TRUSTED)
        return None if actor is None else {"at": list(actor.position)}

    def for_player(self, game: Game, player: Actor) -> Self:
        return self.model_copy(update={"checked": True})

    def apply(self, game: Game) -> dict[str, object]:
        return self._place(game, limits_of(game))

    def _place(self, game: Game, limits: object) -> dict[str, object]:
        actor = game.actors.find(self.actor)
        if separation(self.velocity, (0, 0)) > MAX_SPEED:
            raise CommandError(f"velocity: is over {MAX_SPEED:g} metres a second")
        teleports = game.tables.teleports
        before = teleports[actor.slot]
        at = self._move_checked(actor, limits) if self.checked else self._move(actor)
        if self.teleport is not None:
            teleports[actor.slot] = (before + self.teleport) % 2**32
        if self.pitch is not None and actor.type.player:
            game.core.poses.set_lift_and_pitch(actor.handle, math.nan, self.pitch)
        if self.stance is not None:
            game.core.poses.set_posture(actor.handle, POSTURES[self.stance], True)
        if "visibility" in self.model_fields_set:
            given = self.visibility
            game.core.poses.set_visibility(actor.handle, math.nan if given is None else given)
        return {"at": as_list(at)}

    def _move_checked(self, actor: Actor, limits: object) -> tuple[float, float]:
        if isinstance(self.at, str):
            raise CommandError("at: should be a point, since the move is checked")
        x, y, z = xyz(self.at)
        heading = math.nan if self.heading is None else self.heading
        pose = x, y, z if self.z is None else self.z, heading
        place_checked(actor, pose, self.velocity, self.gait, limits)
        return actor.position

    def _move(self, actor: Actor) -> tuple[float, float]:
        game, place = actor.game, self.at
        if self.z is not None:
            place = Spot(*game.places.locate(place), self.z)
        if (at := free_point(actor, place)) is None:
            raise CommandError("at: the map has no room for this body", "refused")
        heading = math.nan if self.heading is None else self.heading
        player = actor.type.player
        game.core.actors.place(actor.handle, *xyz(at), heading, *self.velocity, player)
        if self.gait is not None:
            game.tables.gait[actor.slot] = GAITS[self.gait]
        if player:
            actor.end_move_order("replaced")
            if type(place) is Spot and (lift := place.z - actor.z) > LEAST_JUMP:
                game.core.poses.set_lift_and_pitch(actor.handle, lift, math.nan)
        return at


def _as_place(row: object, checked: bool) -> PlaceActor:
    """The `place` that a row stands for. Raises CommandError."""
    if not isinstance(row, list | tuple) or not 3 <= len(row) <= len(ROW):
        raise CommandError(f"should be a list of 3 or more of: {', '.join(ROW)}")
    given = {name: value for name, value in zip(ROW, row, strict=False) if value is not None}
    given["at"] = [given.pop("x", None), given.pop("y", None)]
    given["velocity"] = [given.pop("velocity_x", 0), given.pop("velocity_y", 0)]
    if checked and not given.keys().isdisjoint(("visibility", "teleport")):
        raise CommandError("a checked move has no visibility or teleport", "forbidden")
    return validate_fields(PlaceActor, given | {"checked": checked}, "place")


@command("place_all")
class PlaceAll(Command):
    """Does a `place` for each row, in a few microseconds for each player. A row that is refused
    does not stop the others. The result's `refused` has the `index`, `code` and `message` of each
    such row."""

    places: list[Any] = Field(
        description=f"The rows. Each is a list of {', '.join(f'`{name}`' for name in ROW)}. It may"
        " end anywhere after `y`, and nil leaves a value out."
    )
    checked: bool = Field(
        False, description="Refuse each move that its player could not have made."
    )

    leeway: float = Field(
        1.0,
        ge=1,
        le=100,
        description="How many times its usual limit a checked move's speed may be.",
    )

    @classmethod
    def work(cls, game: Game, fields: Mapping[str, Any]) -> float:
        return cls.WORK + 3 * len(fields["places"])

    def apply(self, game: Game) -> dict[str, object]:
        limits = limits_of(game, self.leeway) if self.checked else TRUSTED
        refused = []
        for index, row in enumerate(self.places):
            if place_quickly(game, row, limits) is None:
                try:
                    _as_place(row, self.checked)._place(game, limits)
                except CommandError as error:
                    refused.append({"index": index, "code": error.code, "message": error.message})
        return {"refused": refused}
