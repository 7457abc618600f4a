"""A type's melee techniques, and how it defends itself."""

from typing import Literal, Self

from pydantic import Field, model_validator

from .perception import Factor
from .values import Amount, Angle, Heading, Metres, Name, Record, Seconds, Share, Span
from .weapons import Effect

MAX_MOVES, MAX_TECHNIQUES = 6, 16
BLOWS = ("attack", "throw")
Zone = Literal["front", "right", "back", "left"]


class Move(Record):
    """One move of a melee technique."""

    kind: Literal["position", "attack", "throw", "evade", "manoeuvre"] = Field(
        "attack", description="What the move does. Only an `attack` or a `throw` deals damage."
    )
    action: Name | None = Field(
        None,
        description="The name to stream as `action`. By default `strike` for an attack, and"
        " otherwise the move's `kind`.",
    )
    seconds: Seconds | None = Field(
        None, description="Seconds that the move lasts; by default, the weapon's `duration`."
    )
    wind_up: Seconds | None = Field(
        None, description="Seconds until the blow lands; by default, the weapon's `wind_up`."
    )
    distance: float = Field(
        0.0,
        ge=0,
        le=50,
        description="Metres that the move carries the NPC, which stops short of the enemy. For a"
        " throw, metres that the enemy is thrown.",
    )
    angle: Heading = Field(
        0.0,
        description="The direction of the move, in degrees: 0 is toward the enemy, 90 to the NPC's"
        " right, and 180 back.",
    )
    damage: Factor = Field(1.0, description="Multiplies the weapon's `damage`.")
    reach: Factor = Field(1.0, description="Multiplies the weapon's `reach`.")
    height: Literal["high", "low"] | None = Field(
        None, description="The guard stance that blocks the move; by default, either stance."
    )
    unblockable: bool = Field(
        False,
        description="Whether the move can be neither blocked nor countered. A throw is always"
        " unblockable.",
    )
    effect: Effect = Field(
        "none", description="What a hit does in addition to its damage. A throw always knocks down."
    )
    on_block: Literal["none", "stagger", "stun"] = Field(
        "none", description="What the move does to an enemy that blocks it."
    )
    drops_shield: bool = Field(
        False, description="Whether the move takes the NPC's own shield down for a time."
    )


class Technique(Record):
    """A sequence of melee moves (a combo), and when an NPC may choose it."""

    branch: Literal["attack", "evade", "manoeuvre", "rising"] = Field(
        "attack",
        description="When the technique is used: to attack, to evade a blow, to manoeuvre between"
        " turns, or when rising from the ground.",
    )
    moves: list[Move] = Field(
        [Move()],
        min_length=1,
        max_length=MAX_MOVES,
        description="The technique's moves, in order.",
    )
    weight: Amount = Field(
        10.0, description="The technique's weight in the random choice, before any multiplier."
    )
    repeat_delay: Seconds = Field(
        0.0, description="Seconds before the technique can be chosen again."
    )
    zones: list[Zone] = Field(
        ["front"], description="The sides of the NPC on which the enemy may be."
    )
    least: Metres = Field(
        0.0,
        description="The least distance to the enemy at which the technique can be chosen, in"
        " metres.",
    )
    against_down: bool = Field(
        False, description="Whether the technique is only for an enemy that is knocked down."
    )
    interruptible: bool = Field(
        False,
        description="Whether the technique follows the enemy, and ends early if the enemy gets"
        " away.",
    )
    generous_direction: bool = Field(
        False,
        description="Whether the technique can be chosen in any zone. The NPC then turns to fit.",
    )

    @property
    def first_blow(self) -> Move | None:
        return next((move for move in self.moves if move.kind in BLOWS), None)

    @property
    def closing(self) -> float:
        """Metres that the technique carries the NPC toward the enemy before its first blow."""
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


class GuardMultipliers(Record):
    """Multipliers on a technique's weight, by how its first blow would meet the enemy's guard."""

    not_blocked: Factor = Field(
        1.0, description="Multiplies the weight if the enemy has no guard up."
    )
    must_change_stance: Factor = Field(
        2.0, description="Multiplies the weight if the enemy's guard is at the wrong height."
    )
    unblockable: Factor = Field(
        2.5, description="Multiplies the weight if the enemy guards, but the blow is unblockable."
    )
    staggers: Factor = Field(
        1.5, description="Multiplies the weight if the enemy would block and be staggered."
    )
    stuns_block: Factor = Field(
        1.8, description="Multiplies the weight if the enemy would block and be stunned."
    )
    blocked: Factor = Field(
        0.4, description="Multiplies the weight if the enemy would block with no ill effect."
    )


class Melee(Record):
    """An NPC's melee techniques, and how it defends itself."""

    techniques: dict[Name, Technique] = Field(
        {"strike": Technique(interruptible=True, generous_direction=True)},
        max_length=MAX_TECHNIQUES,
        description="The NPC's techniques, by name. `false` removes an inherited technique.",
    )
    prospects: GuardMultipliers = Field(
        GuardMultipliers(), description="Multipliers on a technique's weight, by the enemy's guard."
    )
    repeat_penalty: Share = Field(
        0.6,
        gt=0,
        description="Multiplies a technique's weight, once for each time in a row that it has been"
        " used.",
    )
    edge_penalty: Share = Field(
        0.05,
        description="Multiplies a technique's weight if it would end on a dangerous edge, over a"
        " drop or in fire.",
    )
    telegraph: Seconds = Field(
        0.35,
        description="Seconds of warning that the NPC gives a player or a champion before a blow.",
    )
    manoeuvre_every: Span = Field(
        (2.0, 5.0),
        description="Seconds between two manoeuvres in a fight circle, drawn from this range.",
    )
    notice: Share = Field(
        0.9,
        description="The chance that the NPC notices a blow from an attacker that it sees. Only"
        " then can it evade or block.",
    )
    dodge: Share = Field(
        0.0, description="The chance that the NPC evades a blow that it has noticed."
    )
    dodge_extra: Share = Field(
        0.0,
        description="Added to the chance `dodge` for a blow of at least `dodge_threshold` damage.",
    )
    dodge_threshold: Amount = Field(
        30.0, description="The least damage of a blow for which `dodge_extra` applies."
    )
    block: Share = Field(
        0.0,
        description="The chance that the NPC blocks a noticed blow that it does not evade, when it"
        " has one attacker.",
    )
    block_group: Share = Field(
        0.0,
        description="The chance that the NPC blocks a noticed blow that it does not evade, when it"
        " has several attackers.",
    )
    change_stance: Share = Field(
        0.6, description="The chance that a blocking NPC moves its guard to the height of the blow."
    )
    guard_seconds: Seconds = Field(
        0.5,
        description="Seconds that the NPC keeps its guard up after the blow that it raised it for.",
    )
    guard_arc: Angle = Field(
        203.0, description="The full angle in front of the actor that its guard covers, in degrees."
    )
    stop_short: Metres = Field(
        0.35,
        description="The gap that a move toward the enemy leaves between the two bodies, in"
        " metres.",
    )
    break_off: Metres = Field(
        0.8,
        description="Metres beyond the reach of its next move at which an `interruptible`"
        " technique ends early.",
    )
    throw_seconds: float = Field(
        0.35,
        ge=0,
        le=10,
        description="Seconds that an enemy thrown by the actor takes to fly the move's `distance`.",
    )
    rise_attack: Share = Field(
        0.3, description="The chance that the NPC gets up with a `rising` technique."
    )
