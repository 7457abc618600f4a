"""Sim events, and the fight pits that stage them."""

from typing import Annotated, Any, Literal

from pydantic import Field

from .population import Count, Supply, Variables
from .values import Amount, Level, Metres, Name, Place, Record, Seconds, Share, Weight, Whole, pair

Party = Literal["subject", "other"]
Outcome = Literal[
    "subject_wins", "other_wins", "draw", "both_dead", "subject_dominated", "other_dominated"
]
Hazard = Literal["riot", "arrows", "oil", "gas", "beasts"]


class Participant(Record):
    party: Party = Field(description="`subject` or `other`. Each has one champion.")
    role: Literal["champion", "henchman", "supporter"] = Field(
        "champion", description="`champion`, `henchman` or `supporter`."
    )
    type: str = Field(description="A character type.")
    count: Whole = Field(1, ge=1, le=1000, description="How many places.")
    chance: Share = Field(1.0, description="That each is filled.")
    level: Level = Field(1, description="A champion keeps the levels that it wins.")
    traits: list[Name] = Field([], description="Beside those of its type.")


class WinChance(Record):
    start: Share = Field(0.5, description="That the subject wins, between equals.")
    level: Weight = Field(0.05, description="For each level that its champion has over the other.")
    henchmen: Weight = Field(0.04, description="For each henchman more.")
    supporters: Weight = Field(0.08, description="For each supporter more.")
    score: Weight = Field(0.01, description="For each point of the game's `score`.")
    traits: dict[Name, dict[Name, Weight]] = Field(
        {}, description="By one champion's trait, and then the other's: what the first gains."
    )
    range: Annotated[tuple[Share, Share], pair()] = Field(
        (0.05, 0.95), description="That it is clamped to."
    )


class SimEvent(Record):
    at: Place | None = Field(None, description="Where it happens, unless in a pit.")
    participants: list[Participant] = Field(description="In their roles.")
    sides: Annotated[tuple[Name, Name], pair(ordered=False)] = Field(
        ("subjects", "others"), description="Of the two parties."
    )
    watch_radius: Metres = Field(
        60.0,
        gt=0,
        description="With a player this near, its cast appears and it is fought out. Keep it over"
        " `view_range`, or they appear in view.",
    )
    life: Seconds = Field(
        60.0, description="After which it is decided by chance, if nobody has come."
    )
    cooldown: Seconds = Field(0.0, description="After it ends.")
    automatic: bool = Field(False, description="Whether it starts by itself whenever it may.")
    chance: WinChance = Field(WinChance(), description="For a fight that nobody watches.")
    removal: str = Field("off_screen", description="For those who are left when it is over.")
    results: dict[Outcome, list[dict[str, Any]]] = Field({}, description="By outcome: commands.")


class Spectators(Supply):
    count: Count = Field(20, description="How many.")


class TimedHazard(Record):
    time: Seconds = Field(description="Into the fight.")
    hazard: Hazard = Field(description="`riot`, `arrows`, `oil`, `gas` or `beasts`.")


class Tier(Record):
    sim_event: str = Field(description="The fight.")
    when: Variables = Field({}, description="The values that variables must have.")
    rewards: list[dict[str, Any]] = Field([], description="Commands, for the subject's first win.")
    hazards: list[TimedHazard] = Field([], description="That come by themselves.")


class Pit(Record):
    at: Place = Field(description="Its centre.")
    radius: float = Field(13.5, ge=3, le=1000, description="Of the ring.")
    seconds: Seconds = Field(150.0, gt=0, description="After which it is a draw.")
    frenzy_below: Seconds = Field(135.0, description="Once fewer than so many seconds remain...")
    frenzy_every: Seconds = Field(10.0, gt=0, description="...each so many...")
    frenzy: Share = Field(0.15, description="...add this share to both champions' damage.")
    tiers: list[Tier] = Field(
        min_length=1, description="Each is unlocked by a win in the one before."
    )
    spectators: Spectators | None = Field(None, description="Who stand round the ring.")
    third_side: Name = Field(
        "wild", description="Hostile to both: that of loosed beasts, and of a third of rioters."
    )
    beasts: str = Field("wolf", description="The type that is loosed.")
    arrows: str = Field("bow", description="The weapon whose shots rain down.")
    oil: str = Field("^", description="The glyph of burning oil.")
    gas_damage: Amount = Field(4.0, description="A second, to all in the ring.")
    hazard_seconds: Seconds = Field(8.0, description="How long arrows, oil and gas last.")
