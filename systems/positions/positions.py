"""Runs position queries, and queues those that a tick has no budget for."""

from collections.abc import Iterable, Iterator
from math import floor

from ...components.map import Node
from ...components.positions import Position, PositionQueue, PositionRequest
from ...config.loading.faults import unknown
from ...config.schema.positions import Candidates
from ...native import Point, Spot, Wake, xyz
from ...native.positions import Answer
from ..core import Actor, Game, System, system
from ..map import is_free
from ..perception import Alerting, Lights
from .compiling import Compiled, compiled, shipped_queries

# In the units of the budget: Python's share of one query, and of looking at one node.
QUERY_WORK, NODE_WORK = 20, 1
# One query tries no more candidates once it has done this much work.
MOST_WORK = 2000.0
# Nodes are sorted into squares with sides of this many metres.
SQUARE = 16
MOST_NODE_SETS = 256
Squares = dict[tuple[int, int], list[str]]


@system("positions")
class Positions(System):
    """Answers the position queries that have waited, in order, while the tick's budget lasts."""

    def __init__(self, game: Game, lights: Lights, alerting: Alerting) -> None:
        super().__init__(game)
        self._lights, self._alerting = lights, alerting
        self._native = game.core.positions
        self._budget = game.scenario.movement.position_budget
        self._queue = game.singleton(PositionQueue)
        self._compiled: dict[str, Compiled] = {}
        # By tag and prefix, and then by square.
        self._nodes: dict[tuple[str | None, str | None], Squares] = {}

    def process(self) -> None:
        queue, served = self._queue, 0
        if queue.spent:
            queue.spent = max(queue.spent - self._budget, 0.0)
        while served < len(queue.waiting) and queue.spent < self._budget:
            npc = self.game.actors.get(queue.waiting[served])
            served += 1
            if npc and (request := npc.tracker.position) and request.waiting:
                self._serve(npc, request)
                npc.signal(Wake.ANSWERED)
        del queue.waiting[:served]

    @property
    def has_budget(self) -> bool:
        """Whether a query that is asked now would be answered at once."""
        return self._queue.spent < self._budget and not self._queue.waiting

    def named(self, name: str) -> Compiled:
        """Raises LookupError for an unknown name."""
        if name not in self._compiled:
            known = self.game.scenario.position_queries
            if name not in known:
                known = shipped_queries() | known
            if name not in known:
                raise LookupError(unknown("position query", name, known))
            self._compiled[name] = compiled(known[name])
        return self._compiled[name]

    def ask(self, npc: Actor, request: PositionRequest) -> bool:
        """Returns whether the request has been answered at once. If not, the NPC is woken later."""
        query, queue = self._compiled.get(request.query) or self.named(request.query), self._queue
        earlier, npc.tracker.position = npc.tracker.position, request
        if queue.spent < self._budget and not queue.waiting:
            request.answer = self.run(npc, query, request, claim=True)[0]
            return True
        request.waiting = True
        if not (earlier and earlier.waiting):
            queue.waiting.append(npc.handle)
        return False

    def _serve(self, npc: Actor, request: PositionRequest) -> None:
        request.waiting = False
        try:
            query = self.named(request.query)
        except LookupError:
            return  # a reload has taken the query away
        request.answer = self.run(npc, query, request, claim=True)[0]

    def run(
        self,
        npc: Actor,
        query: Compiled,
        request: PositionRequest,
        target: int = 0,
        explain: bool = False,
        claim: bool = False,
    ) -> tuple[Position | None, Answer]:
        """Runs a query at once. With `claim`, the NPC claims the answer and the tick's budget pays
        for it. Without, nothing changes."""
        work, nodes, packed = QUERY_WORK, [], []
        for index, spec in query.node_sets:
            for node in self._nodes_near(npc, spec, request, target):
                work += NODE_WORK
                if self._may_use(npc, node):
                    nodes.append(node)
                    packed.append((*xyz(node.at), index))
        ambient = self._lights.ambient if query.needs_light else 0.0
        most = 2 * MOST_WORK if explain else MOST_WORK
        answer = self._native.find(
            npc.handle, query.struct, request, target, packed, ambient, most, explain, claim
        )
        if claim:
            self._queue.spent += answer.work + work
        if not answer.found:
            return None, answer
        at: Point = (answer.x, answer.y)
        fire_from: Point = (answer.fire_x, answer.fire_y)
        if self.game.has_floors:
            at, fire_from = Spot(*at, answer.z), Spot(*fire_from, answer.z)
        name = nodes[answer.node].name if nodes and answer.node >= 0 else None
        return Position(at, fire_from, answer.score, name), answer

    def _may_use(self, npc: Actor, node: Node) -> bool:
        return (node.holder == npc.handle or is_free(self.game, node)) and (
            not node.spec.restricted or self._alerting.level_of(npc).restricted_nodes
        )

    def _squares_of(self, spec: Candidates) -> Squares:
        if (squares := self._nodes.get((spec.tag, spec.prefix))) is None:
            squares = self._nodes[spec.tag, spec.prefix] = {}
            places = self.game.places
            for node in places.tagged.get(spec.tag, ()) if spec.tag else places.nodes.values():
                if node.name.startswith(spec.prefix or ""):
                    square = floor(node.at[0] / SQUARE), floor(node.at[1] / SQUARE)
                    squares.setdefault(square, []).append(node.name)
            # A client can make up any number of prefixes.
            if len(self._nodes) > MOST_NODE_SETS:
                del self._nodes[next(iter(self._nodes))]
        return squares

    def _nodes_near(
        self, npc: Actor, spec: Candidates, request: PositionRequest, target: int
    ) -> Iterator[Node]:
        """The set's nodes that may lie within its radius. C drops the others."""
        if not (squares := self._squares_of(spec)):
            return
        centre = npc.position if spec.around == "self" else None
        if spec.around == "point":
            centre = request.point
        elif spec.around == "target" and not target and npc.game.tables.target[npc.slot]:
            centre = npc.target_at
        scale = {"metres": 1, "given": request.distance}.get(spec.unit)
        near: Iterable[tuple[int, int]] = squares
        if centre and scale is not None and (reach := spec.radius * scale) <= 4 * SQUARE:
            columns, rows = (
                range(floor((along - reach) / SQUARE), floor((along + reach) / SQUARE) + 1)
                for along in centre[:2]
            )
            near = ((column, row) for row in rows for column in columns)
        for square in near:
            yield from map(self.game.places.nodes.__getitem__, squares.get(square, ()))
