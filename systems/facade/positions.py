"""The part of an Npc that runs position queries."""

from collections.abc import Sequence

from ...components.positions import Position, PositionRequest
from ...native import Wake
from ..planner import Wait
from .arguments import as_finite, as_point, as_spot
from .part import Part

Point = Sequence[float]


class Positions(Part):
    """`npc.positions`: runs the scenario's position queries, by name.

    A query may use a `point`, a `direction` as a vector, a `distance` in metres, and points to
    `avoid`. Without a point it uses the target, and without a target the point.
    """

    __slots__ = ()

    def _request(
        self,
        query: str,
        point: Point | None,
        direction: Point | None,
        distance: float,
        avoid: Sequence[Point],
    ) -> PositionRequest:
        npc = self._npc
        return PositionRequest(
            query,
            None if point is None else as_spot(npc, point),
            None if direction is None else as_point(direction),
            as_finite(distance, "distance"),
            [as_spot(npc, one) for one in avoid] if avoid else [],
        )

    def ask(
        self,
        query: str,
        point: Point | None = None,
        direction: Point | None = None,
        distance: float = 10.0,
        avoid: Sequence[Point] = (),
    ) -> Wait | None:
        """Runs a query under the tick's budget, and claims the answer. Gives None if `answer` is
        ready now, and otherwise the `Wait` for `Wake.ANSWERED`."""
        npc = self._npc
        npc.game.guard.check_writable("ask for a position")
        request = self._request(query, point, direction, distance, avoid)
        return None if npc._systems.positions.ask(npc, request) else Wait(Wake.ANSWERED)

    @property
    def answer(self) -> Position | None:
        """The answer to the NPC's last `ask`; None if no place passed, or it is still to come."""
        request = self._npc.tracker.position
        return request.answer if request else None

    @property
    def asked(self) -> str | None:
        """The name of the query that `answer` is for; None if the NPC has never asked."""
        request = self._npc.tracker.position
        return request.query if request else None

    def find(
        self,
        query: str,
        point: Point | None = None,
        direction: Point | None = None,
        distance: float = 10.0,
        avoid: Sequence[Point] = (),
    ) -> Position | None:
        """Runs a query at once, whatever the budget; None if no place passes. It changes nothing,
        so `refuse` may call it. Prefer `ask` for what many NPCs may do in one tick."""
        positions = self._npc._systems.positions
        request = self._request(query, point, direction, distance, avoid)
        return positions.run(self._npc, positions.named(query), request)[0]
