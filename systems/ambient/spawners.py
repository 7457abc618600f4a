"""Ambient spawners. C looks them over, and Python hears only of those that want to spawn."""

import math
from collections.abc import Sequence
from functools import partial

from ...components import Request
from ...config.faults import Complaint
from ...config.population import SpawnerSpec
from ...native import Point, enumeration
from ..stage import Actor, Stage, System
from ..terrain import random_point, set_door
from .channels import alarm_area, alarm_level, candidates
from .manager import NO_BUDGET, NO_TEMPLATE, SpawnManager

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
# So few are looked over in every tick, which keeps their delays exact.
FEW = 32
MOST_TRIES = 200


class Spawners(System):
    """Queues a request for each spawner whose checks pass, going round so that none is starved."""

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        scenario, tables = stage.scenario, stage.tables
        self.names = stage.events.names.spawners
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
            stage.core.population.set_predicate(self.predicates[name], rows)
        self._interval = stage.ticks(scenario.population.interval)
        self._each_tick = max(math.ceil(len(self.names) / self._interval), FEW)
        specs = (spec for spec in scenario.spawners for _ in range(spec.count))
        self._urgent = [row for row, spec in enumerate(specs) if spec.urgent]

    def connect(self) -> None:
        self._manager = SpawnManager.current()
        self._manager.on_arrival["spawner"] = self._arrived
        self._manager.on_refusal["spawner"] = self._refused

    def populate(self) -> list[Complaint]:
        """Puts them on the map of a new world, and says for which there was no ground."""
        stage, complaints = self.stage, list[Complaint]()
        for kind, spec in enumerate(stage.scenario.spawners):
            for _ in range(spec.count):
                at = stage.locate(spec.at) if spec.at else self._scatter(spec)
                if at is None:
                    complaints.append((("spawners", kind, "within"), "has no open ground"))
                    break
                stage.core.population.add_spawner(
                    *at, kind, spec.max, self.predicates.get(spec.predicate or "", 0), spec.enabled
                )
        return complaints

    def _scatter(self, spec: SpawnerSpec) -> Point | None:
        stage = self.stage
        places = (
            random_point(stage.areas[spec.within or ""], partial(stage.draw, "spawners"))
            for _ in range(MOST_TRIES)
        )
        return next((at for at in places if at and stage.is_open(at)), None)

    def prefill(self) -> None:
        stage, manager = self.stage, self._manager
        for _ in range(max((spec.max for spec in stage.scenario.spawners), default=0)):
            before = stage.census.living
            for row in range(len(self.names)):
                stage.tables.due_at[row] = 0
            self._look(len(self.names), unseen=True)
            self._look_at_urgent(unseen=True)
            manager.serve(stage.census.requested, unseen=True)
            if stage.census.living == before:
                return

    def process(self) -> None:
        stage = self.stage
        if not self.names or not stage.census.enabled or stage.census.cleared:
            return
        self._look(self._each_tick, unseen=False)
        if stage.tick % self._interval == 0:
            self._look_at_urgent(unseen=False)

    def _room(self, urgent: bool) -> int:
        return self._manager.room - (0 if urgent else self.stage.budget.reserved)

    def _look(self, count: int, unseen: bool) -> None:
        if (room := self._room(urgent=False)) > 0:
            for row in self.stage.core.population.spawners_due(count, room, self._interval, unseen):
                self._request(row)

    def _look_at_urgent(self, unseen: bool) -> None:
        """Those that have waited longest go first."""
        stage = self.stage
        for row in sorted(self._urgent, key=stage.tables.due_at.__getitem__):
            if self._room(urgent=True) <= 0:
                return
            if stage.core.population.spawner_due(row, self._interval, unseen):
                self._request(row)

    def _request(self, row: int) -> None:
        stage, spec, at = self.stage, self.spec(row), self.place(row)
        area = alarm_area(stage, spec.alarm_area, at)
        if not stage.is_open(at) or self._supply_fault(spec, area):
            return
        bands = stage.scenario.predicates.get(spec.predicate or "", ())
        hidden = any(band.off_screen for band in bands) and not stage.core.population.on_screen(
            *at, 1
        )
        self._manager.request(
            Request(
                ("spawner", row),
                at,
                type=spec.type,
                channel=spec.channel,
                side=spec.side,
                origin=len(stage.scenario.actors) + stage.tables.spawner_kind[row],
                area=area,
                removal=spec.removal,
                off_screen=hidden and not spec.closet,
            )
        )
        stage.tables.filled[row] += 1
        stage.tables.due_at[row] = stage.tick + stage.ticks(spec.delay)

    def spec(self, row: int) -> SpawnerSpec:
        return self.stage.scenario.spawners[self.stage.tables.spawner_kind[row]]

    def place(self, row: int) -> Point:
        return self.stage.tables.spawner_x[row], self.stage.tables.spawner_y[row]

    def within(self, area: Sequence[float] | None) -> Sequence[int]:
        """The rows of those in a box, or of all."""
        count, tables = len(self.names), self.stage.tables
        if area is None:
            return range(count)
        x0, y0, x1, y1 = area
        xs, ys = tables.spawner_x[:count], tables.spawner_y
        return [row for row, x in enumerate(xs) if x0 <= x <= x1 and y0 <= ys[row] <= y1]

    def _supply_fault(self, spec: SpawnerSpec, area: str | None) -> tuple[str, str] | None:
        if spec.alarm is not None and (level := alarm_level(self.stage, area)) not in spec.alarm:
            return "alarm", f"the alarm level is {level}"
        if spec.channel and not candidates(self.stage, spec.channel, area):
            return "no_template", NO_TEMPLATE
        return None

    def refusal(self, row: int) -> tuple[str, str] | None:
        """The first check that fails, as a key and in words. Asking changes nothing."""
        stage = self.stage
        spec = self.spec(row)
        at = self.place(row)
        population = self.stage.core.population
        if not (self.enabled[row] and stage.census.enabled):
            return (
                "disabled",
                "it is disabled" if stage.census.enabled else "the spawn manager is disabled",
            )
        if spec.predicate and population.player_distance(*at) == math.inf:
            return "no_player", "there is no player"
        if not stage.is_open(at):
            return "blocked", "it does not stand on walkable ground"
        room = self._room(spec.urgent)
        if not self._evaluated[row] and room > 0:
            return "unevaluated", "it has yet to be evaluated"
        if fault := VERDICTS[
            population.verdict(self.predicates.get(spec.predicate or "", 0), at)[0]
        ]:
            return "predicate", fault
        if stage.tables.filled[row] >= spec.max:
            return "full", f"it has all its {spec.max}"
        if supply := self._supply_fault(spec, alarm_area(stage, spec.alarm_area, at)):
            return supply
        if room <= 0:
            return "budget", NO_BUDGET
        if row in stage.census.setbacks:
            return "setback", stage.census.setbacks[row]
        left = stage.tables.due_at[row] - stage.tick
        return ("waiting", f"its next look is in {left / stage.rate:.1f} s") if left > 0 else None

    def _refused(self, request: Request, reason: str) -> None:
        self.stage.tables.filled[request.source[1]] -= request.count
        self.stage.census.setbacks[request.source[1]] = reason

    def _arrived(self, request: Request, npc: Actor) -> None:
        stage, row = self.stage, request.source[1]
        spec, origin = self.spec(row), stage.scenario.map.origin
        stage.census.setbacks.pop(row, None)
        if spec.closet:
            set_door(stage, list(stage.scenario.map.doors).index(spec.closet), "open", npc)
        if spec.post:
            npc.job.post = stage.locate(spec.post)
        elif not (spec.route or spec.patrol or spec.work or spec.confinement or spec.archer_post):
            stage.tables.leash[npc.slot] = max(spec.leash, 2 * spec.wander) if spec.leash else 0
            for axis, column in enumerate(self._home):
                column[npc.slot] = request.at[axis] - origin[axis]
