"""The queries by which a client lists position queries, and runs one."""

from collections.abc import Iterator
from math import isnan
from typing import Any

from pydantic import Field

from ...components.positions import PositionRequest
from ...config.schema.positions import Length, PositionQuery
from ...config.schema.values import ActorRef, Pair, Place
from ...native import as_list, enumeration
from ...native.positions import Candidate
from ..core import Actor, CommandError, Game, LongQuery, query
from ..core.pieces import packed_items
from ..core.queries import PLACES_A_PIECE, dumped
from .compiling import Compiled, compiled, shipped_queries
from .positions import Positions

QUERIES_A_PIECE = 16
NEED_AN_ANCHOR = ("distance", "clearance", "hidden_from", "covered_from", "line_of_fire")
TRIALS = {number: name for name, number in enumeration("TRIAL").items()}


def _anchors(spec: PositionQuery) -> Iterator[str]:
    for one in spec.candidates.values():
        yield from (one.around, one.against) if one.pattern == "cover" else (one.around,)
    for test in spec.tests.values():
        if test.test in NEED_AN_ANCHOR:
            yield test.of or "target"


def _shown(spec: PositionQuery, with_z: bool, one: Candidate) -> dict[str, Any]:
    tests, trial = list(spec.tests), TRIALS.get(one.failed)
    return {
        "at": [round(along, 3) for along in one.at[: 2 + with_z]],
        "set": list(spec.candidates)[one.set],
        "score": round(one.score, 3) if trial == "passed" else None,
        "failed": None if trial == "passed" else trial or tests[one.failed],
        "values": {
            name: round(value, 3)
            for name, value in zip(tests, one.values, strict=True)
            if not isnan(value)
        },
    }


@query("position_queries")
class PositionQueries(LongQuery):
    """Each position query by name, with what it `extends` filled in."""

    def outline(self, game: Game) -> Any:
        return dumped(shipped_queries() | game.scenario.position_queries, QUERIES_A_PIECE)


@query("position")
class FindPosition(LongQuery):
    """Runs a position query for an actor. The answer has the `query`'s name, the best place `at`
    (nil if there is none), its `score`, the `node` there, and where to `fire_from`. `complete` is
    false if the query ran out of work.

    With `explain`, it also has all `candidates`. Each has `at`, its `set`, its `score` or why it
    `failed`, and the `values` of its tests. It fails by a test's name, or by `no_room`, `no_way`
    or `untried`. The whole answer is nil if there is no query to run.
    """

    actor: ActorRef = Field(description="The actor that would stand there.")
    query: str | None = Field(
        None,
        description="The name of one of `[position_queries]`. With neither this nor `definition`,"
        " it is the last that the NPC has asked, with what the NPC gave it.",
    )
    definition: PositionQuery | None = Field(
        None, description="A query of the client's own, as in a scenario but with no `extends`."
    )
    target: ActorRef | None = Field(
        None, description="The actor that stands for `target`. By default, the actor's own."
    )
    point: Place | None = Field(None, description="The place that stands for `point`.")
    direction: Pair | None = Field(
        None, description="The vector for `along` and for the middle of a ring."
    )
    distance: Length | None = Field(
        None, description="The metres in the unit `given`. By default 10, or what the NPC gave."
    )
    avoid: list[Place] = Field([], max_length=256, description="The places that are `avoided`.")
    explain: bool = Field(False, description="Whether to give every candidate and its score.")

    def _request(self, game: Game, npc: Actor) -> PositionRequest | None:
        if self.query is not None and self.definition is not None:
            raise CommandError("give either query or definition")
        last = npc.tracker.position
        if self.definition is not None or self.query is not None:
            name = self.query or ""
            last = last if last and last.query == name else PositionRequest(name, distance=10.0)
        if last is None:
            return None
        locate = game.places.locate
        return PositionRequest(
            last.query,
            last.point if self.point is None else locate(self.point, "point", npc),
            self.direction or last.direction,
            last.distance if self.distance is None else self.distance,
            [locate(place, "avoid", npc) for place in self.avoid] or last.avoid,
        )

    def _compiled(self, positions: Positions, name: str) -> Compiled:
        try:
            return compiled(self.definition) if self.definition else positions.named(name)
        except LookupError as error:
            raise CommandError(f"query: {error}", "not_found") from None

    def outline(self, game: Game, positions: Positions) -> Any:
        npc = game.actors.find(self.actor, alive=True)
        target = 0 if self.target is None else game.actors.find(self.target, "target").handle
        if (request := self._request(game, npc)) is None:
            return None
        asked = self._compiled(positions, request.query)
        aimless = not (target or request.point or game.tables.target[npc.slot])
        needed = {"target", "point"}.intersection(_anchors(asked.spec))
        if aimless and needed and (self.query or self.definition):
            raise CommandError(f"{min(needed)}: is required, since the actor has no target")
        best, answer = positions.run(npc, asked, request, target, self.explain)
        shown: dict[str, Any] = {
            "query": request.query or None,
            "at": best and as_list(best.at, 3),
            "fire_from": best and as_list(best.fire_from, 3),
            "score": best and round(best.score, 3),
            "node": best and best.node,
            "complete": answer.complete,
        }
        if self.explain:
            spec, with_z = asked.spec, game.has_floors
            shown["candidates"] = packed_items(
                list(game.core.positions.candidates(len(spec.tests))),
                lambda one: _shown(spec, with_z, one),
                PLACES_A_PIECE,
            )
        return shown
