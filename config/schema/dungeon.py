"""Dungeon packs: the squares that they walk, their creatures, and those at the start."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, Literal, Self

from pydantic import Field, ValidationError, model_validator

from ..loading.faults import Complaint, Key, quote, unknown
from .values import Amount, Heading, Name, Place, Record, Seconds, Share, Whole

# How many quarters of a square each takes.
SIZES = {"quarter": 1, "half": 2, "whole": 4}


class DungeonSettings(Record):
    square: float = Field(
        2.0, ge=0.5, le=20, description="The side of a square, rounded to a whole number of cells."
    )
    turn_seconds: Seconds = Field(0.4, description="For a pack to turn and take a look.")
    patience: Seconds = Field(
        3.0,
        description="How long a pack waits for a member or for room, and how long it wanders"
        " once it has lost the way.",
    )
    search: Whole = Field(
        150, ge=1, le=10_000, description="The most squares that it tries in finding a way."
    )
    stray: Whole = Field(
        3, ge=1, le=1000, description="A member more squares off than this leaves its pack."
    )
    flight: Whole = Field(8, ge=1, le=1000, description="How many squares a pack flees.")
    wary_from: Whole = Field(
        10, ge=0, le=16, description="The wariness at which it avoids teleporters."
    )


class Creature(Record):
    size: Literal["quarter", "half", "whole"] = Field(
        "quarter", description="How much of a square it takes."
    )
    move_ticks: Whole = Field(
        36, ge=1, le=100_000, description="From one step to the next. The slowest sets the pace."
    )
    strikes: Literal["nearest", "any"] = Field("nearest", description="Which of the party.")
    prefers_back: bool = Field(False, description="Whether it would rather be in the back row.")
    wariness: Whole = Field(0, ge=0, le=15, description="The wariest speaks for the pack.")
    fear_resistance: Whole = Field(8, ge=0, le=15, description="So does the bravest.")
    badly_hurt: Share = Field(
        0.3, description="A hit that leaves it under this share of its health may rout the pack."
    )
    opens_doors: bool = Field(False, description="Whether its pack opens those in its way.")
    steals: bool = Field(False, description="Whether it takes an item in place of a blow.")
    spells: dict[Name, Amount] = Field(
        {}, description="Ranged weapon parts that it casts in place of attacking, with weights."
    )


class PackSpec(Record):
    creatures: list[str] = Field(
        min_length=1,
        max_length=100,
        description="A type for each, with a `creature` part. They share one square.",
    )
    side: Name = Field(description="Any name.")
    at: Place = Field(
        description="A point or a node in that square.", json_schema_extra={"names": "node"}
    )
    heading: Heading = Field(0.0, description="Rounded to one of the four directions.")
    name: Name | None = Field(
        None, description="Unique among packs. Its creatures get `-1`, `-2` ... after it."
    )

    def member_names(self) -> list[str]:
        count = len(self.creatures) if self.name else 0
        return [f"{self.name}-{number}" for number in range(1, count + 1)]


class PlacedPacks(PackSpec):
    at: Place | None = Field(  # type: ignore[assignment]
        None, description="A point or a node in that square."
    )
    within: str | None = Field(None, description="Or an area, such as `map`, to scatter over.")
    count: Whole = Field(1, ge=0, description="How many such packs, with `within`.")

    @model_validator(mode="after")
    def _has_one_place(self) -> Self:
        if (self.at is None) == (self.within is None):
            raise ValueError("give either at or within")
        if self.count != 1 and (self.name or self.within is None):
            raise ValueError("count: several packs need within, and cannot have a name")
        return self


def named_packs(packs: Sequence[PackSpec], script: list[dict[str, Any]]) -> dict[str, PackSpec]:
    """Those that a script can name: the ones at the start, and the ones that it spawns."""
    found = list(packs)
    for entry in script:
        if entry.get("do") == "spawn_pack":
            own = {key: entry[key] for key in ("name", "creatures") if key in entry}
            # A fault in the entry is reported where the command is checked.
            with suppress(ValidationError):
                found.append(PackSpec.model_validate(own | {"side": "any", "at": [0, 0]}))
    return {pack.name: pack for pack in found if pack.name}


def check_spells(
    creature: Creature | None, weapons: Mapping[str, Mapping[str, Any]], key: Key
) -> Iterator[Complaint]:
    for name, weight in creature.spells.items() if creature else ():
        where = (*key, "creature", "spells", name)
        if name not in weapons:
            yield where, unknown("weapon", name, weapons)
        elif weapons[name].get("kind") != "ranged":
            yield where, f'{quote(name)} should be of the kind "ranged"'
        elif not weight:
            yield where, "can never be cast: its weight is 0"
