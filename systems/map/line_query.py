"""The query for a line of sight or of fire."""

from typing import Any, Literal

from pydantic import AliasChoices, Field

from ...config.schema.characters import Body
from ...config.schema.values import Place
from ...native import Point, Spot, xyz
from ..core import Game, Query, query


@query("line")
class LineQuery(Query):
    """Whether a straight line is `clear`, and the point `at` where it is first stopped, as
    [x, y, z], or nil. Actors do not stop it."""

    start: Place = Field(
        validation_alias=AliasChoices("from", "start"),
        serialization_alias="from",
        description="Where the line starts. [x, y, z] is that very point. [x, y] and a node mean"
        " the height of a person's eyes above the ground there.",
    )
    to: Place = Field(description="Where the line ends, given as `from` is.")
    kind: Literal["sight", "shot"] = Field(
        "sight", description="What travels along the line. Smoke stops `sight`, but not a `shot`."
    )

    def apply(self, game: Game) -> Any:
        start, end = _end(game, self.start, "from"), _end(game, self.to, "to")
        share = game.core.map.line_reach(*start, *end, self.kind == "shot")
        if share > 1:
            return {"clear": True, "at": None}
        at = [round(a + (b - a) * share, 3) for a, b in zip(start, end, strict=True)]
        return {"clear": False, "at": at}


def _end(game: Game, place: Point | str, field: str) -> tuple[float, float, float]:
    if isinstance(place, Spot):
        return xyz(place)
    x, y, z = xyz(game.places.locate(place, field))
    return x, y, game.core.map.ground(x, y, z) + Body.model_fields["eye"].default
