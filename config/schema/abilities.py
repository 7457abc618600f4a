"""The part of a type that gives an NPC special abilities."""

from typing import Self

from pydantic import Field, model_validator

from .values import Amount, Metres, Record, Seconds, Share
from .weapons import Weapon


class Cloak(Record):
    """An ability that makes an NPC hard to see for a time."""

    seconds: Seconds = Field(10.0, description="Seconds that the cloak lasts.")
    cooldown: Seconds = Field(20.0, description="Seconds from one use of the cloak to the next.")
    visibility: Share = Field(
        0.12, description="Multiplies the range at which other NPCs see the cloaked NPC."
    )
    beyond: Metres = Field(
        5.0, description="The NPC cloaks only when its enemy is more than this many metres away."
    )


class Teleport(Record):
    """An ability that moves an NPC away from its enemy, or behind it, at once."""

    distance: Metres = Field(
        10.0,
        description="Metres that the NPC teleports to escape. If its enemy is farther than this,"
        " it teleports behind the enemy.",
    )
    cooldown: Seconds = Field(6.0, description="Seconds from one teleport to the next.")


class Shield(Record):
    """An ability that absorbs damage."""

    absorbs: Share = Field(
        1.0,
        gt=0,
        description="The share of damage that the shield stops. It does not stop a throw.",
    )
    down_seconds: Seconds = Field(
        10.0, description="Seconds that the shield stays down after a move with `drops_shield`."
    )


class Regenerate(Record):
    """An ability that heals an NPC while it is not being hurt."""

    rate: Amount = Field(10.0, description="Health regained each second.")
    after: Seconds = Field(4.0, description="Seconds without being hurt before healing starts.")
    up_to: Share = Field(1.0, description="The share of its full health that the NPC can heal to.")


class Beam(Record):
    """An ability that damages an enemy continuously from a distance."""

    damage: Amount = Field(20.0, description="Damage that the beam deals each second.")
    range: Metres = Field(20.0, description="Metres that the beam reaches.")
    seconds: Seconds = Field(10.0, description="Seconds that the NPC keeps the beam on.")
    rest: Seconds = Field(5.0, description="Seconds that the NPC advances between two beams.")


class Volley(Record):
    """An ability that fires a special shot."""

    shot: Weapon = Field(
        description="The ranged weapon that the volley fires. The NPC need not hold it."
    )
    cooldown: Seconds = Field(20.0, description="Seconds from one volley to the next.")

    @model_validator(mode="after")
    def _shot_is_ranged(self) -> Self:
        if self.shot.kind != "ranged":
            raise ValueError('shot.kind should be "ranged"')
        return self


class Abilities(Record):
    """An NPC's special abilities. It has only the abilities that are given."""

    cloak: Cloak | None = Field(None, description="Lets the NPC become hard to see.")
    teleport: Teleport | None = Field(
        None, description="Lets the NPC teleport away from its enemy, or behind it."
    )
    shield: Shield | None = Field(None, description="Gives the NPC a shield that absorbs damage.")
    regenerate: Regenerate | None = Field(
        None, description="Lets the NPC heal while it is not being hurt."
    )
    beam: Beam | None = Field(None, description="Lets the NPC attack with a continuous beam.")
    volley: Volley | None = Field(None, description="Lets the NPC fire a special shot.")
