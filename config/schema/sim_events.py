"""Sim events, which are fights that need no player nearby, and the pits that stage them."""

from typing import Annotated, Any, Literal

from pydantic import Field

from .population import Count, SpawnSource, Variables
from .values import (
    Amount,
    Integer,
    Level,
    Metres,
    Name,
    Place,
    Record,
    Seconds,
    Share,
    Weight,
    pair,
)

Party = Literal["subject", "other"]
Outcome = Literal[
    "subject_wins", "other_wins", "draw", "both_dead", "subject_dominated", "other_dominated"
]
Hazard = Literal["riot", "arrows", "oil", "gas", "beasts"]


class Participant(Record):
    """One or more fighters in a sim event."""

    party: Party = Field(
        description="Which of the two parties the fighter belongs to. Each party has one champion."
    )
    role: Literal["champion", "henchman", "supporter"] = Field(
        "champion", description="The fighter's role in its party."
    )
    type: str = Field(description="The fighter's character type.")
    count: Integer = Field(
        1, ge=1, le=1000, description="How many places there are for such fighters."
    )
    chance: Share = Field(1.0, description="The chance that each of the `count` places is filled.")
    level: Level = Field(
        1, description="The fighter's experience level. A champion keeps the levels that it wins."
    )
    traits: list[Name] = Field(
        [], description="Traits that the fighter has in addition to its type's."
    )


class WinChance(Record):
    """The chance that the party `subject` wins a fight that no player watches."""

    start: Share = Field(
        0.5, description="The chance that the subject wins when both parties are equal."
    )
    level: Weight = Field(
        0.05,
        description="Added to the chance for each level that the subject's champion has over the"
        " other champion.",
    )
    henchmen: Weight = Field(
        0.04,
        description="Added to the chance for each henchman that the subject has more than the"
        " other party.",
    )
    supporters: Weight = Field(
        0.08,
        description="Added to the chance for each supporter that the subject has more than the"
        " other party.",
    )
    score: Weight = Field(
        0.01, description="Added to the chance for each point of the `score` that the game gives."
    )
    traits: dict[Name, dict[Name, Weight]] = Field(
        {},
        description="What a champion adds to its chance, by its own trait and then by the other"
        " champion's trait.",
    )
    range: Annotated[tuple[Share, Share], pair()] = Field(
        (0.05, 0.95), description="The range that the final chance is clamped to."
    )


class SimEvent(Record):
    """A fight between two parties.

    It is fought out if a player is near, and otherwise decided by chance.
    """

    at: Place | None = Field(None, description="Where the fight happens, unless a pit stages it.")
    participants: list[Participant] = Field(description="The fighters of both parties.")
    sides: Annotated[tuple[Name, Name], pair(ordered=False)] = Field(
        ("subjects", "others"), description="The sides of the parties `subject` and `other`."
    )
    watch_radius: Metres = Field(
        60.0,
        gt=0,
        description="Metres within which a player makes the fighters appear and fight. Keep it"
        " above `population.view_range`, or they appear in view.",
    )
    life: Seconds = Field(
        60.0, description="Seconds after which chance decides the fight, if no player has come."
    )
    cooldown: Seconds = Field(
        0.0, description="Seconds after the sim event ends before it may start again."
    )
    automatic: bool = Field(
        False, description="Whether the sim event starts by itself whenever it may."
    )
    chance: WinChance = Field(
        WinChance(), description="How a fight that no player watches is decided."
    )
    removal: str = Field(
        "off_screen", description="The entry of `[removals]` that despawns the survivors afterward."
    )
    results: dict[Outcome, list[dict[str, Any]]] = Field(
        {}, description="The commands to run for each outcome."
    )


class Spectators(SpawnSource):
    """The crowd around a pit."""

    count: Count = Field(20, description="How many spectators there are.")


class TimedHazard(Record):
    """A hazard that starts by itself during a pit fight."""

    time: Seconds = Field(description="Seconds into the fight at which the hazard starts.")
    hazard: Hazard = Field(description="The kind of hazard.")


class Tier(Record):
    """One fight in a pit's series."""

    sim_event: str = Field(description="The name of the sim event that is fought at this tier.")
    when: Variables = Field(
        {}, description="The values that variables must have for the tier to be unlocked."
    )
    rewards: list[dict[str, Any]] = Field(
        [], description="The commands to run the first time that the subject wins this tier."
    )
    hazards: list[TimedHazard] = Field(
        [], description="The hazards that start by themselves during the fight."
    )


class Pit(Record):
    """An arena that stages a series of sim events."""

    at: Place = Field(description="The centre of the pit.")
    radius: float = Field(13.5, ge=3, le=1000, description="The radius of the ring, in metres.")
    seconds: Seconds = Field(150.0, gt=0, description="Seconds after which a fight is a draw.")
    frenzy_below: Seconds = Field(
        135.0,
        description="The frenzy starts once fewer than this many seconds of the fight remain.",
    )
    frenzy_every: Seconds = Field(
        10.0, gt=0, description="Seconds between two increases of the frenzy."
    )
    frenzy: Share = Field(
        0.15,
        description="The share that each increase of the frenzy adds to both champions' damage.",
    )
    tiers: list[Tier] = Field(
        min_length=1, description="The pit's fights. A win in one tier unlocks the next."
    )
    spectators: Spectators | None = Field(
        None, description="The crowd that stands around the ring."
    )
    third_side: Name = Field(
        "wild",
        description="The side of released beasts, and of a third of the rioters. It must be"
        " hostile to both parties.",
    )
    beasts: str = Field("wolf", description="The character type that the hazard `beasts` releases.")
    arrows: str = Field(
        "bow", description="The ranged weapon part whose shots the hazard `arrows` rains down."
    )
    oil: str = Field("^", description="The glyph that the hazard `oil` spreads on the ground.")
    gas_damage: Amount = Field(
        4.0,
        description="Damage that the hazard `gas` deals each second to every actor in the ring.",
    )
    hazard_seconds: Seconds = Field(
        8.0, description="Seconds that the hazards `arrows`, `oil` and `gas` last."
    )
