"""A melee profile: the techniques that a type fights by hand with, and how it defends itself."""

from typing import Literal, Self

from pydantic import Field, model_validator

from .perception import Factor
from .values import Amount, Heading, Metres, Name, Record, Seconds, Share, Span
from .weapons import Effect

MOST_MOVES, MOST_TECHNIQUES = 6, 16
BLOWS = ("attack", "throw")
Zone = Literal["front", "right", "back", "left"]


class Move(Record):
    kind: Literal["position", "attack", "throw", "evade", "manoeuvre"] = Field(
        "attack", description="Only an attack or a throw hurts."
    )
    action: Name | None = Field(
        None,
        description="Streamed as `action`; by default `strike` for an attack, and else its kind.",
    )
    seconds: Seconds | None = Field(
        None, description="How long it lasts; by default, the weapon's `duration`."
    )
    wind_up: Seconds | None = Field(None, description="Until it lands; by default, the weapon's.")
    distance: float = Field(
        0.0,
        ge=0,
        le=50,
        description="How far it carries the NPC, stopping short of the enemy; or how far it"
        " throws.",
    )
    angle: Heading = Field(
        0.0, description="Which way: 0 is toward the enemy, 90 to its own right, and 180 back."
    )
    damage: Factor = Field(1.0, description="Multiplies the weapon's.")
    reach: Factor = Field(1.0, description="Multiplies the weapon's.")
    height: Literal["high", "low"] | None = Field(
        None, description="The stance that blocks it; by default, either."
    )
    unblockable: bool = Field(False, description="Nor can it be countered. A throw always is.")
    effect: Effect = Field(
        "none", description="What a hit does beside its damage. A throw knocks down."
    )
    on_block: Literal["none", "stagger", "stun"] = Field(
        "none", description="What it does to one who blocks it."
    )
    drops_shield: bool = Field(
        False, description="Whether it leaves its maker unshielded for a while."
    )


class Technique(Record):
    branch: Literal["attack", "evade", "manoeuvre", "rising"] = Field(
        "attack",
        description="When it is used: to attack, to get out of a blow's way, between turns, or on"
        " getting up.",
    )
    moves: list[Move] = Field(
        [Move()], min_length=1, max_length=MOST_MOVES, description="In order."
    )
    weight: Amount = Field(10.0, description="Its share of the draw, before the multipliers.")
    repeat_delay: Seconds = Field(0.0, description="Before it is offered again.")
    zones: list[Zone] = Field(["front"], description="Where the enemy must be.")
    least: Metres = Field(0.0, description="How far off the enemy must be.")
    against_down: bool = Field(False, description="Offered only against one who is knocked down.")
    interruptible: bool = Field(False, description="It homes in, and ends if the enemy leaves.")
    generous_direction: bool = Field(
        False, description="It is offered in any zone, and the NPC turns to fit."
    )

    @property
    def first_blow(self) -> Move | None:
        return next((move for move in self.moves if move.kind in BLOWS), None)

    @property
    def closing(self) -> float:
        """How far it carries the NPC toward the enemy before its first blow lands."""
        total = 0.0
        for move in self.moves:
            total += move.distance if move.angle == 0 and move.kind != "throw" else 0
            if move.kind in BLOWS:
                break
        return total

    @model_validator(mode="after")
    def _suits_its_branch(self) -> Self:
        if (self.first_blow is None) == (self.branch in ("attack", "rising")):
            need = "needs" if self.first_blow is None else "cannot have"
            raise ValueError(
                f'a technique of the branch "{self.branch}" {need} an attack or a throw'
            )
        if not self.zones and not self.generous_direction:
            raise ValueError("can never be offered: it has no zones")
        return self


class Prospects(Record):
    not_blocked: Factor = Field(
        1.0, description="Multiplies a technique's weight, if the enemy has no guard up."
    )
    must_change_stance: Factor = Field(2.0, description="If its guard is at the other height.")
    unblockable: Factor = Field(2.5, description="If its guard is no use.")
    staggers: Factor = Field(1.5, description="If it would block, and stagger.")
    stuns_block: Factor = Field(1.8, description="If it would block, and be stunned.")
    blocked: Factor = Field(0.4, description="If it would block.")


class Melee(Record):
    techniques: dict[Name, Technique] = Field(
        {"strike": Technique(interruptible=True, generous_direction=True)},
        max_length=MOST_TECHNIQUES,
        description="By name; `false` takes an inherited one away.",
    )
    prospects: Prospects = Field(Prospects(), description="By what would come of the first blow.")
    repeat_penalty: Share = Field(
        0.6, gt=0, description="Multiplies a weight, for each time in a row that it has been used."
    )
    edge_penalty: Share = Field(
        0.05, description="The same if it would end over an edge, a drop or fire."
    )
    telegraph: Seconds = Field(
        0.35, description="How long it shows a player or a champion that a blow is coming."
    )
    manoeuvre_every: Span = Field((2.0, 5.0), description="Seconds between two, in the ring.")
    notice: Share = Field(
        0.9, description="The chance that it notices a blow from one whom it sees. Then:"
    )
    dodge: Share = Field(0.0, description="The chance that it evades...")
    dodge_extra: Share = Field(0.0, description="...and this much more...")
    dodge_threshold: Amount = Field(30.0, description="...for a blow of at least this damage.")
    block: Share = Field(
        0.0, description="Or else the chance that it blocks, against one attacker."
    )
    block_group: Share = Field(0.0, description="The same against several.")
    change_stance: Share = Field(
        0.6, description="The chance that it also gets its guard to the right height."
    )
    rise_attack: Share = Field(
        0.3, description="The chance that it gets up with a `rising` technique."
    )
