"""Position queries: the candidates for a place to stand, and the tests that choose among them."""

import math
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import BeforeValidator, Field, model_validator

from ...native import Limit
from ..loading.faults import unknown
from .map import NodeTag
from .values import Angle, Integer, Name, Record, Stance, Weight

Anchor = Literal["self", "target", "point", "enemies", "allies"]
Unit = Literal["metres", "given", "reach", "preferred_range", "least_range", "sight"]
Pattern = Literal["point", "ring", "grid", "hiding", "cover", "nodes"]
Test = Literal[
    "distance",
    "walk",
    "clearance",
    "along",
    "height",
    "angle_from_allies",
    "light",
    "random",
    "hidden_from",
    "covered_from",
    "line_of_fire",
    "hiding",
    "in_area",
    "taken",
    "searched",
    "avoided",
]
YES_OR_NO: tuple[Test, ...] = get_args(Test)[get_args(Test).index("hidden_from") :]
LENGTHS = ("distance", "walk", "clearance", "along", "height")
# The tests that are about the asker unless they say otherwise. The rest are about its target.
OF_SELF = ("walk", "along", "height")
WITHIN = {"taken": 1.2, "searched": 3.5, "avoided": 2.5}
Length = Annotated[float, Field(ge=0, le=Limit.QUERY_RADIUS)]
Bound = Annotated[float, Field(ge=-1_000_000, le=1_000_000)]


class Candidates(Record):
    """One set of places that a position query chooses among."""

    pattern: Pattern = Field(
        description="How the places are made; by default, the set's name. `point` is the centre"
        " itself. `ring` is round it. `grid` is the ground within a walk of `radius`, and `hiding`"
        " the hiding places there. `cover` is behind walls, crates and rises of the ground."
        " `nodes` are the free nodes with `tag` or `prefix`."
    )
    around: Anchor = Field("self", description="The centre of the set.")
    radius: Length = Field(10.0, description="How far the places lie from the centre, in `unit`.")
    least: Length | None = Field(
        None,
        description="How near the places come to the centre, in `unit`. By default 0, or for a"
        " `ring` half of `radius`.",
    )
    unit: Unit = Field(
        "metres",
        description="What `radius` and `least` are multiples of: `metres`, the distance that the"
        " caller has `given`, a range of the weapon in hand, or the range of `sight`.",
    )
    spacing: float = Field(
        1.0,
        ge=0.1,
        le=Limit.QUERY_RADIUS,
        description="For `grid`, `hiding` and `cover`: metres between two places.",
    )
    against: Anchor = Field("target", description="For `cover`: whom it is cover from.")
    count: Integer = Field(16, ge=1, description="For `ring`: how many places each ring has.")
    rings: Integer = Field(
        1, ge=1, description="For `ring`: how many rings there are, from `radius` in to `least`."
    )
    arc: Angle = Field(
        360.0,
        description="For `ring`: the degrees that it covers. Its middle is the caller's direction."
        " Without one, it is the asker's bearing from the centre, or round `self` the way from the"
        " target.",
    )
    straight: bool = Field(
        False,
        description="For `ring`: whether each place is where a straight walk from the centre ends.",
    )
    tag: NodeTag | None = Field(None, description="For `nodes`: the tag that they have.")
    prefix: Name | None = Field(None, description="For `nodes`: how their names begin.")
    bonus: Weight = Field(0.0, description="Added to the score of each place in the set.")

    @property
    def size(self) -> int:
        """The most places that the set can make. Those whose number depends on the caller or on
        the map are thinned out or cut off at the limit, and count as one here."""
        if self.pattern == "ring":
            return self.count * self.rings
        if self.pattern in ("grid", "hiding", "cover") and self.unit == "metres":
            return int(math.pi * (self.radius / self.spacing) ** 2) + 1
        return 1

    @model_validator(mode="after")
    def _makes_sense(self) -> Self:
        if (self.least or 0) > self.radius:
            raise ValueError("least cannot be more than radius")
        if (self.pattern == "nodes") != bool(self.tag or self.prefix):
            raise ValueError("nodes, and no other pattern, need a tag or a prefix")
        if self.size > Limit.CANDIDATES:
            raise ValueError(
                f"makes up to {self.size:,} candidates, past the limit of {Limit.CANDIDATES:,}"
                " (make it smaller or sparser)"
            )
        return self


class PositionTest(Record):
    """One test of a position query. It rules candidates out, or scores them, or both."""

    test: Test = Field(description="What is measured; by default, the test's name.")
    of: Anchor | None = Field(
        None,
        description="What it is measured against. By default `self` for `walk`, `along` and"
        " `height`, and otherwise `target`. `searched` is by `self`, by `allies`, or else by any.",
    )
    least: Bound | None = Field(None, description="A candidate with a lower value is ruled out.")
    most: Bound | None = Field(None, description="A candidate with a higher value is ruled out.")
    weight: Weight = Field(
        0.0,
        description="The score for each unit of the value, or for a yes. A yes-or-no test with no"
        " weight and no bounds rules out every candidate that fails it.",
    )
    ideal: Bound | None = Field(
        None, description="With this, `weight` is for each unit by which the value differs from it."
    )
    cap: Bound | None = Field(None, description="The most units that `weight` counts for.")
    unit: Unit = Field("metres", description="The unit of a test that gives a length.")
    wanted: bool = Field(True, description="False turns a yes-or-no test round.")
    within: Length | None = Field(
        None,
        description="Metres within which a place is `taken` (1.2), `searched` (3.5) or `avoided`"
        " (2.5). For `line_of_fire`, the metres that the asker may step aside to fire (0).",
    )
    stance: Stance | None = Field(
        None,
        description="The asker's stance for `hidden_from` and `covered_from`, or the target's for"
        " `line_of_fire`. By default, the present one.",
    )

    @model_validator(mode="after")
    def _makes_sense(self) -> Self:
        if self.least is not None and self.most is not None and self.least > self.most:
            raise ValueError("least cannot be more than most")
        if self.unit != "metres" and self.test not in LENGTHS:
            raise ValueError(f"unit is for lengths, and {self.test} is not one")
        if self.of == "self" and self.test == "line_of_fire":
            raise ValueError("of cannot be self for line_of_fire")
        is_share = self.test in (*YES_OR_NO, "light", "random")
        if is_share and ((self.least or 0) > 1 or (self.most or 0) < 0):
            raise ValueError(f"can never pass, since {self.test} is from 0 to 1")
        if self.test not in YES_OR_NO:
            if not self.wanted:
                raise ValueError(f"wanted is for yes-or-no tests, and {self.test} is a number")
            if not self.weight and self.least is None and self.most is None:
                raise ValueError("does nothing (give it least, most or a weight)")
        return self


def _named(key: str, what: str, kinds: tuple[str, ...]) -> BeforeValidator:
    """An entry's name is its kind, unless it gives one. An entry that is `false` is left out."""

    def fill(entries: Any) -> Any:
        if not isinstance(entries, dict):
            return entries
        filled = {
            name: {key: name} | one if isinstance(one, dict) else one
            for name, one in entries.items()
            if one is not False
        }
        for one in filled.values():
            if isinstance(one, dict) and one[key] not in kinds:
                raise ValueError(unknown(what, one[key], kinds))
        return filled

    return BeforeValidator(fill)


class PositionQuery(Record):
    """A search for the best place to stand. Every answer is one that the asker can walk to."""

    summary: str = Field("", description="One line that `garrison list position_queries` shows.")
    candidates: Annotated[
        dict[Name, Candidates], _named("pattern", "pattern", get_args(Pattern))
    ] = Field(
        {}, description="The sets of candidates, by name. `false` leaves an inherited one out."
    )
    tests: Annotated[dict[Name, PositionTest], _named("test", "test", get_args(Test))] = Field(
        {}, description="The tests, by name. `false` leaves an inherited one out."
    )
    enough: Bound | None = Field(
        None,
        description="With this, the sets are tried in order, until a candidate scores this much.",
    )

    @model_validator(mode="after")
    def _has_a_fit_size(self) -> Self:
        if not self.candidates:
            raise ValueError("has no candidates (give it a set, such as candidates.ring = {})")
        sizes = (
            ("sets of candidates", len(self.candidates), Limit.CANDIDATE_SETS),
            ("tests", len(self.tests), Limit.POSITION_TESTS),
            ("candidates", sum(one.size for one in self.candidates.values()), Limit.CANDIDATES),
        )
        for what, size, limit in sizes:
            if size > limit:
                raise ValueError(f"has {size:,} {what}, past the limit of {limit:,}")
        return self
