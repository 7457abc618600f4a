"""The handle for position queries, and for the cover that they find."""

from collections.abc import Iterator, Mapping, Sequence
from math import nan
from typing import Any, NamedTuple, Protocol

from ._core import ffi, lib
from .binding import Handle, c_function, flat_points, new_struct
from .geometry import Point, xyz

NOWHERE = (nan, nan, nan)


class Question(Protocol):
    """What the caller of a position query gives."""

    point: Point | None
    direction: Point | None
    distance: float
    avoid: list[Point]


class Answer(Protocol):
    """See `PositionAnswer`."""

    found: bool
    x: float
    y: float
    z: float
    fire_x: float
    fire_y: float
    score: float
    node: int
    work: float
    complete: bool


class Candidate(NamedTuple):
    at: tuple[float, float, float]
    score: float
    set: int
    # The index of the test that it failed, or a `TRIAL`.
    failed: int
    values: list[float]


class FireTeam(NamedTuple):
    holding: int
    flanking: int
    spread: float


def compile_query(fields: Mapping[str, object]) -> Any:
    """Makes the `PositionQuery` that `Positions.find` takes."""
    return new_struct("PositionQuery", fields)


class Positions(Handle):
    @c_function("gar_take_cover")
    def take_cover(
        self,
        actor: int,
        x: float,
        y: float,
        z: float,
        fire_x: float,
        fire_y: float,
        flanking: bool,
        /,
    ) -> bool:
        """Orders the actor to fight its target from this cover."""

    @c_function("gar_leave_cover")
    def leave_cover(self, actor: int, ticks: int, /) -> bool:
        """Clears `has_cover`, and keeps the actor from looking for cover for `ticks`."""

    @c_function("gar_update_cover")
    def update_cover(self, /) -> list[int]:
        """Has gunmen duck and rise. Lists the slots that want cover, and have none."""

    @c_function("gar_fire_team")
    def fire_team(self, actor: int, radius: float, /) -> FireTeam:
        """Counts the allies that shoot at the actor's target."""

    def find(
        self,
        actor: int,
        query: object,
        question: Question,
        target: int,
        nodes: Sequence[Sequence[float]],
        ambient: float,
        most_work: float,
        explain: bool,
        claim: bool,
    ) -> Answer:
        """Runs a position query: see `PositionAsk`."""
        point, direction, avoid = question.point, question.direction, question.avoid
        x, y, z = NOWHERE if point is None else xyz(point)
        way = NOWHERE if direction is None else direction
        # These two must outlive the call, and the struct does not keep them.
        packed_nodes = flat_points(nodes) if nodes else ffi.NULL
        packed_avoid = flat_points([xyz(one) for one in avoid]) if avoid else ffi.NULL
        place = x, y, z, way[0], way[1], question.distance, target, packed_nodes, packed_avoid
        ask = (*place, len(nodes), len(avoid), ambient, most_work, explain, claim)
        answer: Answer = lib.gar_find_position(self._world, actor, query, (ask,))
        return answer

    def candidates(self, tests: int) -> Iterator[Candidate]:
        """Those of the latest query, which had so many tests."""
        index = 0
        while one := lib.gar_candidate(self._world, index):
            values = ffi.unpack(one.values, tests)
            yield Candidate((one.x, one.y, one.z), one.score, one.set, one.failed, values)
            index += 1
