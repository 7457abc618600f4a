"""Dungeon packs: their grid of squares, their creatures, and the packs present at the start."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, Literal, Self

from pydantic import Field, ValidationError, model_validator

from ..loading.faults import Key, ValidationIssue, quote, unknown
from .values import Amount, Heading, Integer, Name, Place, Record, Seconds, Share

# How many quarters of a square a creature of each size takes.
SIZES = {"quarter": 1, "half": 2, "whole": 4}


class DungeonSettings(Record):
    """How all dungeon packs move."""

    square: float = Field(
        2.0,
        ge=0.5,
        le=20,
        description="The side of a square, in metres. It is rounded to a whole number of cells.",
    )
    turn_seconds: Seconds = Field(0.4, description="Seconds that a pack takes to turn and look.")
    patience: Seconds = Field(
        3.0,
        description="Seconds that a pack waits for a member or for room, and that it wanders after"
        " it finds no path.",
    )
    search: Integer = Field(
        150,
        ge=1,
        le=10_000,
        description="The most squares that a pack tries when it searches for a path.",
    )
    stray: Integer = Field(
        3,
        ge=1,
        le=1000,
        description="A member that is more than this many squares from its pack leaves the pack.",
    )
    flight: Integer = Field(8, ge=1, le=1000, description="How many squares a pack flees.")
    wary_from: Integer = Field(
        10, ge=0, le=16, description="The lowest `wariness` at which a pack avoids teleporters."
    )


class Creature(Record):
    """How an NPC acts as a member of a dungeon pack."""

    size: Literal["quarter", "half", "whole"] = Field(
        "quarter", description="How much of a square the creature takes."
    )
    move_ticks: Integer = Field(
        36,
        ge=1,
        le=100_000,
        description="Ticks from one step to the next. A pack moves at the pace of its slowest"
        " member.",
    )
    strikes: Literal["nearest", "any"] = Field(
        "nearest", description="Which member of the enemy party the creature attacks."
    )
    prefers_back: bool = Field(
        False, description="Whether the creature prefers the back row of its square."
    )
    wariness: Integer = Field(
        0,
        ge=0,
        le=15,
        description="How careful the creature is. A pack avoids teleporters if any member reaches"
        " `dungeon.wary_from`.",
    )
    fear_resistance: Integer = Field(
        8,
        ge=0,
        le=15,
        description="How unlikely the creature is to flee. A pack uses the highest value among its"
        " members.",
    )
    badly_hurt: Share = Field(
        0.3,
        description="A hit that leaves the creature below this share of its health may make its"
        " pack flee.",
    )
    opens_doors: bool = Field(
        False, description="Whether the creature's pack opens doors in its way."
    )
    steals: bool = Field(
        False, description="Whether the creature steals an item instead of striking."
    )
    spells: dict[Name, Amount] = Field(
        {},
        description="The ranged weapon parts that the creature casts instead of attacking, each"
        " with its weight in the random choice.",
    )


class PackSpec(Record):
    creatures: list[str] = Field(
        min_length=1,
        max_length=100,
        description="The type of each creature, which needs a `creature` part. All of them share"
        " one square.",
    )
    side: Name = Field(description="The side that the pack is on. Any name will do.")
    at: Place = Field(
        description="A point or a node in the pack's square.", json_schema_extra={"names": "node"}
    )
    heading: Heading = Field(
        0.0, description="The direction that the pack faces, in degrees, rounded to a quarter turn."
    )
    name: Name | None = Field(
        None,
        description="A name that is unique among packs. The creatures get this name with `-1`,"
        " `-2` and so on after it.",
    )

    def member_names(self) -> list[str]:
        count = len(self.creatures) if self.name else 0
        return [f"{self.name}-{number}" for number in range(1, count + 1)]


class PlacedPacks(PackSpec):
    """One or more dungeon packs that are present at the start."""

    at: Place | None = Field(  # type: ignore[assignment]
        None, description="A point or a node in the pack's square. Give either this or `within`."
    )
    within: str | None = Field(
        None,
        description="An area, such as `map`, to scatter the packs over. Give either this or `at`.",
    )
    count: Integer = Field(
        1, ge=0, description="How many packs to place. More than one needs `within`."
    )

    @model_validator(mode="after")
    def _has_one_place(self) -> Self:
        if (self.at is None) == (self.within is None):
            raise ValueError("give either at or within")
        if self.count != 1 and (self.name or self.within is None):
            raise ValueError("count: several packs need within, and cannot have a name")
        return self


def named_packs(packs: Sequence[PackSpec], script: list[dict[str, Any]]) -> dict[str, PackSpec]:
    """The packs that a script can name: the packs at the start, and the packs that it spawns."""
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
) -> Iterator[ValidationIssue]:
    for name, weight in creature.spells.items() if creature else ():
        where = (*key, "creature", "spells", name)
        if name not in weapons:
            yield where, unknown("weapon", name, weapons)
        elif weapons[name].get("kind") != "ranged":
            yield where, f'{quote(name)} should be of the kind "ranged"'
        elif not weight:
            yield where, "can never be cast: its weight is 0"
