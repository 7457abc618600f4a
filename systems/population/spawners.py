"""Ambient spawners. C checks them, and Python hears only of those that want to spawn."""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice, repeat

from ...components.population import FromSpawner, Request
from ...config.loading.faults import ValidationIssue
from ...config.schema.population import SpawnerSpec
from ...native import Point, enumeration, xyz
from ..core import Actor, Game, System, system
from ..map import set_door, spawn_points
from .channels import Channels
from .spawn_manager import NO_BUDGET, NO_TEMPLATE, SpawnManager

# Why a predicate fails, by the VERDICT number from C. None is a pass.
VERDICTS = dict(
    enumerate(
        (
            None,
            "no player is at the right distance",
            "it is on screen",
            "no player has a line of sight to it",
        )
    )
)
assert len(VERDICTS) == len(enumeration("VERDICT"))
# With this many spawners or fewer, all are checked in every tick, so their delays are exact.
MIN_CHECKS_PER_TICK = 32
# Metres. A spawner may make any type, so its ground is judged for a body of the usual size.
WALKER_RADIUS = 0.35
# How many random points are tried for a spawner that is placed `within` an area.
MAX_SCATTER_TRIES = 200


@system("spawners")
class Spawners(System):
    """Queues a request for each spawner whose checks pass. It goes round, so none is starved."""

    def __init__(self, game: Game, manager: SpawnManager, channels: Channels) -> None:
        super().__init__(game)
        self._channels = channels
        scenario, tables = game.scenario, game.tables
        self.names = game.events.names.spawners
        self.rows = {name: row for row, name in enumerate(self.names)}
        self.enabled = tables.ints("spawners.enabled")
        self._evaluated = tables.ints("spawners.evaluated")
        self._home = tables.floats("relevances.home_x"), tables.floats("relevances.home_y")
        self.predicates = {name: index for index, name in enumerate(scenario.predicates, 1)}
        for name, bands in scenario.predicates.items():
            rows = [
                band.model_dump(exclude={"distance"})
                | dict(zip(("least", "most"), band.distance, strict=True))
                for band in bands
            ]
            game.core.population.set_predicate(self.predicates[name], rows)
        self._interval = game.ticks(scenario.population.interval)
        self._checks_per_tick = max(
            math.ceil(len(self.names) / self._interval), MIN_CHECKS_PER_TICK
        )
        specs = (spec for spec in scenario.spawners for _ in range(spec.count))
        self._urgent = [row for row, spec in enumerate(specs) if spec.urgent]
        self._manager = manager
        self._manager.on_arrival["spawner"] = self._on_arrival
        self._manager.on_refusal["spawner"] = self._on_refusal

    def populate(self) -> list[ValidationIssue]:
        """Places the spawners in a new world, and reports those that found no open ground."""
        game, issues = self.game, list[ValidationIssue]()
        for kind, spec in enumerate(game.scenario.spawners):
            places = repeat(game.places.locate(spec.at)) if spec.at else self._scatter(spec)
            for at in islice(places, spec.count):
                if at is None:
                    issues.append((("spawners", kind, "within"), "has no open ground"))
                    break
                game.core.population.add_spawner(
                    *xyz(at),
                    kind,
                    spec.max,
                    self.predicates.get(spec.predicate or "", 0),
                    spec.enabled,
                )
        return issues

    def _scatter(self, spec: SpawnerSpec) -> Iterator[Point | None]:
        """Open points in the spawner's area without end, or None when the tries find none."""
        game, draw = self.game, partial(self.game.random, "spawners")
        point = spawn_points(game, game.places.areas[spec.within or ""], draw, WALKER_RADIUS)
        while True:
            places = (point() for _ in range(MAX_SCATTER_TRIES))
            yield next((at for at in places if at and game.places.is_open(at)), None)

    def on_started(self) -> None:
        if self.game.scenario.population.prefill:
            self._prefill()

    def _prefill(self) -> None:
        """Fills the spawners before the first tick, ignoring delays and what is on screen."""
        game = self.game
        for _ in range(max((spec.max for spec in game.scenario.spawners), default=0)):
            before = game.census.living
            for row in range(len(self.names)):
                game.tables.due_at[row] = 0
            self._check_next(len(self.names), unseen=True)
            self._check_urgent(unseen=True)
            self._manager.serve(game.census.requested, unseen=True)
            if game.census.living == before:
                return

    def process(self) -> None:
        game = self.game
        if not self.names or not game.census.enabled or game.census.cleared:
            return
        self._check_next(self._checks_per_tick, unseen=False)
        if game.tick % self._interval == 0:
            self._check_urgent(unseen=False)

    def room(self, urgent: bool) -> int:
        """How many more places a spawner may fill. It may be negative."""
        return self._manager.room - (0 if urgent else self.game.budget.reserved)

    def _check_next(self, count: int, unseen: bool) -> None:
        if (room := self.room(urgent=False)) > 0:
            for row in self.game.core.population.spawners_due(count, room, self._interval, unseen):
                self._request(row)

    def _check_urgent(self, unseen: bool) -> None:
        """Checks the urgent spawners. Those that have waited longest go first."""
        game = self.game
        for row in sorted(self._urgent, key=game.tables.due_at.__getitem__):
            if self.room(urgent=True) <= 0:
                return
            if game.core.population.spawner_due(row, self._interval, unseen):
                self._request(row)

    def _request(self, row: int) -> None:
        game = self.game
        spec = self.spec(row)
        at = self.place(row)
        area = self._channels.alarm_area(spec.alarm_area, at)
        if not game.places.is_open(at) or self._supply_fault(spec, area):
            return
        bands = game.scenario.predicates.get(spec.predicate or "", ())
        hidden = any(band.off_screen for band in bands) and not game.core.population.on_screen(
            *xyz(at), 1
        )
        self._manager.request(
            Request(
                FromSpawner(row),
                at,
                type=spec.type,
                channel=spec.channel,
                side=spec.side,
                origin=len(game.scenario.actors) + game.tables.spawner_kind[row],
                area=area,
                removal=spec.removal,
                off_screen=hidden and not spec.closet,
            )
        )
        game.tables.filled[row] += 1
        game.tables.due_at[row] = game.tick + game.ticks(spec.delay)

    def spec(self, row: int) -> SpawnerSpec:
        return self.game.scenario.spawners[self.game.tables.spawner_kind[row]]

    def place(self, row: int) -> Point:
        tables = self.game.tables
        return self.game.places.from_row(tables.spawner_x, tables.spawner_y, tables.spawner_z, row)

    def within(self, area: Sequence[float] | None) -> Sequence[int]:
        """The rows of the spawners in a box, or of all spawners."""
        count, tables = len(self.names), self.game.tables
        if area is None:
            return range(count)
        x0, y0, x1, y1 = area
        xs, ys = tables.spawner_x[:count], tables.spawner_y
        return [row for row, x in enumerate(xs) if x0 <= x <= x1 and y0 <= ys[row] <= y1]

    def _supply_fault(self, spec: SpawnerSpec, area: str | None) -> tuple[str, str] | None:
        if spec.alarm is not None and (level := self._channels.alarm_level(area)) not in spec.alarm:
            return "alarm", f"the alarm level is {level}"
        if spec.channel and not self._channels.candidates(spec.channel, area):
            return "no_template", NO_TEMPLATE
        return None

    def refusal(self, row: int) -> tuple[str, str] | None:
        """The first check that fails, as a key and in words. It changes nothing."""
        game = self.game
        spec = self.spec(row)
        at = self.place(row)
        population = game.core.population
        if not (self.enabled[row] and game.census.enabled):
            return (
                "disabled",
                "it is disabled" if game.census.enabled else "the spawn manager is disabled",
            )
        if spec.predicate and population.player_distance(*xyz(at)) == math.inf:
            return "no_player", "there is no player"
        if not game.places.is_open(at):
            return "blocked", "it does not stand on walkable ground"
        room = self.room(spec.urgent)
        if not self._evaluated[row] and room > 0:
            return "unevaluated", "it has yet to be evaluated"
        if fault := VERDICTS[
            population.verdict(self.predicates.get(spec.predicate or "", 0), at)[0]
        ]:
            return "predicate", fault
        if game.tables.filled[row] >= spec.max:
            return "full", f"it has all its {spec.max}"
        if supply := self._supply_fault(spec, self._channels.alarm_area(spec.alarm_area, at)):
            return supply
        if room <= 0:
            return "budget", self._why_no_room()
        if row in game.census.setbacks:
            return "setback", game.census.setbacks[row]
        left = game.tables.due_at[row] - game.tick
        return ("waiting", f"its next look is in {left / game.rate:.1f} s") if left > 0 else None

    def _why_no_room(self) -> str:
        left = self._manager.room
        if left <= 0:
            return NO_BUDGET
        places = (
            "the last place in the budget is"
            if left == 1
            else f"the last {left} places in the budget are"
        )
        return f"{places} reserved for sets, summons and urgent spawners"

    def _on_refusal(self, request: Request, reason: str) -> None:
        assert isinstance(request.source, FromSpawner)
        self.game.tables.filled[request.source.row] -= request.count
        self.game.census.setbacks[request.source.row] = reason

    def _on_arrival(self, request: Request, npc: Actor) -> None:
        assert isinstance(request.source, FromSpawner)
        game, row = self.game, request.source.row
        spec = self.spec(row)
        origin = game.scenario.map.origin
        game.census.setbacks.pop(row, None)
        if spec.closet:
            set_door(game, list(game.scenario.map.doors).index(spec.closet), "open", npc)
        if spec.post:
            npc.job.post = game.places.locate(spec.post, near=npc)
        elif not (spec.route or spec.patrol or spec.work or spec.confinement or spec.archer_post):
            game.tables.leash[npc.slot] = max(spec.leash, 2 * spec.wander) if spec.leash else 0
            for axis, column in enumerate(self._home):
                column[npc.slot] = request.at[axis] - origin[axis]
