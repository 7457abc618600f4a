"""The part of a type that says how an NPC uses cover, and what it does when it is shot at."""

from typing import Literal

from pydantic import Field

from .values import Metres, Record, Seconds, Span


class Cover(Record):
    """How an NPC fights from cover, and how it hides from fire that it cannot return."""

    use: Literal["never", "with_a_gun", "always"] = Field(
        "with_a_gun",
        description="When an NPC whose behaviour is to hold and fire does so from cover. A gun is"
        " a weapon with the sound `gunfire` and no `gravity`.",
    )
    duck: Span = Field((3.0, 4.6), description="Seconds that the NPC stays down between bursts.")
    rise: Span = Field((0.6, 1.0), description="Seconds in which it begins shots when it is up.")
    too_near: Metres = Field(
        4.0, description="Metres within which an enemy makes the NPC leave its cover."
    )
    retry: Seconds = Field(
        2.0, description="Seconds before an NPC that has found no cover looks again."
    )
    patience: Seconds = Field(
        14.0,
        description="Seconds for which an NPC in cover stays sure of a target that it does not"
        " see. Then it goes to search.",
    )
    under_fire: Seconds = Field(
        6.0,
        description="Seconds after a hit or a near miss for which the NPC is under fire. With 0,"
        " it does nothing about being shot at but what its behaviour says.",
    )
    endures: Seconds = Field(
        2.5,
        description="Seconds under fire, in which it neither attacks nor runs, before the NPC is"
        " `pinned`. If it has no way to its shooter, that is at once.",
    )
    shelter: Seconds = Field(
        15.0,
        description="Seconds after the last shot for which the NPC stays `pinned`; 0 for never."
        " That is longer each time, up to four times as long.",
    )
    rush: float = Field(
        1.25,
        ge=1,
        le=3,
        description="Multiplies the speed of an NPC that runs after a shooter which hits it while"
        " running away.",
    )
    warn_radius: float = Field(
        10.0,
        ge=0,
        le=100,
        description="Metres within which allies that see the NPC pinned are under fire too.",
    )
