"""Makes a world let go of what an edited map has lost or changed, while it still has its old map.

Steps are stopped here, so that each can still find the node or the area that it was using.
"""

from collections.abc import Collection, Mapping, Sequence
from copy import copy

from ....components.jobs import Duty, Job, MusterTask, Shift, UseNodeTask
from ....components.plain_data import fields_of
from ....components.planner import Frame
from ....config import Scenario
from ....config.schema.jobs import SpawnOptions
from ....config.schema.map import WHOLE_MAP
from ....config.schema.values import Record
from ....native import Point, Spot, as_list
from ....systems.armies import BattleNodes
from ....systems.core import Actor, Game, Is
from ....systems.core.conditions import bits_of, names_of
from ....systems.map import Obstacles
from ....systems.map.places import node_clusters
from ....systems.planner import Planning
from ..drawn import DrawnMap

REASON = "the map was edited"
# The keys of a scenario's entry that give an NPC a job in a place, each with its condition.
JOB_CONDITIONS = {
    "work": Is.HAS_WORK,
    "confinement": Is.CONFINED,
    "menace": Is.MENACES,
    "archer_post": Is.HAS_ARCHER_POST,
    "pursuit_area": Is.OUT_OF_BOUNDS,
}


def edited_names(old: Mapping[str, Record], new: Mapping[str, Record]) -> set[str]:
    """Those that have gone or changed. They are dumped, since equal points may differ in z."""
    return {
        name
        for name, one in old.items()
        if name not in new or one.model_dump_json() != new[name].model_dump_json()
    }


def _uses(frame: Frame, places: Collection[str]) -> bool:
    """Whether a step holds one of these places, or keeps its name."""
    state = frame.state or {}
    values = (state if isinstance(state, dict) else fields_of(state)).values()
    return any(isinstance(value, str) and value in places for value in (frame.node, *values))


class Release:
    def __init__(self, game: Game, scenario: Scenario, new: DrawnMap) -> None:
        self._game, self._new, old = game, new, game.scenario.map
        self._planning = game.systems.build(Planning)
        self._origins = [options for _, options in scenario.spawn_options()]
        self._areas = {WHOLE_MAP, *new.spec.areas}
        self._alarmed = {name for name, area in new.spec.areas.items() if area.alarm}
        nodes = new.spec.nodes
        self._edited = edited_names(old.nodes, nodes) | edited_names(old.areas, new.spec.areas)
        # A post or a waypoint that was given as a node has only its point.
        self._moved: Mapping[Point, Point] = {
            (node.at[0], node.at[1]): nodes[name].at
            for name, node in old.nodes.items()
            if name in nodes and as_list(nodes[name].at) != as_list(node.at)
        }

    def run(self) -> int:
        """Returns how many NPCs had to choose again."""
        game = self._game
        npcs = [actor for actor in game.actors if not actor.type.player]
        crowded = self._crowded_out()
        stopped = [npc for npc in npcs if self._is_affected(npc) or npc.handle in crowded]
        for npc in stopped:
            self._planning.reset(npc, REASON)
        for npc in npcs:
            self._drop_orders(npc)
            self._move_job(npc)
            self._fit_other_jobs(npc)
        self._release_battle_nodes()
        self._remove_obstacles()
        for request in game.census.queue:
            if request.area not in self._alarmed:
                request.area = None
        return len(stopped)

    def _crowded_out(self) -> set[int]:
        """The holders of nodes that will count as one with a node that another NPC holds."""
        clusters = node_clusters(self._new.spec, self._new.grid.has_floors)
        first: dict[str, int] = {}
        return {
            node.holder
            for name, node in self._game.places.nodes.items()
            if node.holder
            and name in clusters
            and first.setdefault(clusters[name], node.holder) != node.holder
        }

    def _lost_jobs(self, npc: Actor) -> int:
        if npc.job.origin is None:
            return 0
        old: SpawnOptions = self._game.origins[npc.job.origin]
        new = self._origins[npc.job.origin]
        lost = (key for key in JOB_CONDITIONS if getattr(old, key) and not getattr(new, key))
        return sum(JOB_CONDITIONS[key] for key in lost)

    def _is_affected(self, npc: Actor) -> bool:
        job = npc.job
        named = job.patrol, job.node, getattr(job.task, "node", None), getattr(job.task, "at", None)
        return (
            any(isinstance(name, str) and name in self._edited for name in named)
            or any(_uses(frame, self._edited) for frame in npc.planner.stack)
            or bool(job.report and job.report.console in self._edited)
            or bool(self._lost_jobs(npc))
            or any(self._new_point(at) for at in (job.post, *job.route))
        )

    def _drop_orders(self, npc: Actor) -> None:
        job, nodes, lost = npc.job, self._new.spec.nodes, self._lost_jobs(npc)
        if job.patrol is not None and job.patrol not in self._areas:
            job.patrol, lost = None, lost | Is.HAS_PATROL
        match job.task:
            case UseNodeTask(node=name) | MusterTask(at=str(name)) if name not in nodes:
                job.task, lost = None, lost | Is.HAS_NODE | Is.ASSEMBLING
        if job.report and job.report.console not in nodes:
            job.report.console = None
        if npc.alertness.area is not None and npc.alertness.area not in self._alarmed:
            npc.alertness.area, npc.alertness.alarm = None, "empty"
        if lost:
            npc.set_condition(lost, False)

    def _new_point(self, at: Sequence[object]) -> Point | None:
        """Where a point of a job goes, if its node has moved or the map no longer reaches it."""
        x, y = at[0], at[1]
        assert isinstance(x, float | int) and isinstance(y, float | int)
        if moved := self._moved.get((x, y)):
            return moved if self._new.grid.has_floors else (moved[0], moved[1])
        return None if self._new.has((x, y)) else self._new.nearest((x, y))

    def _move_job(self, npc: Actor) -> None:
        job = npc.job
        if post := self._new_point(job.post):
            job.post, job.spot = post, None
        if job.node in self._edited and (node := self._new.spec.nodes.get(job.node or "")):
            job.heading = job.heading if node.heading is None else node.heading
        self._move_route(job)

    def _fit_other_jobs(self, npc: Actor) -> None:
        """Its other shifts, and the job that an order has replaced."""
        job = npc.job
        job.schedule, job.shift = self._fit_schedule(job.schedule, job.shift)
        if replaced := job.replaced:
            replaced.schedule, replaced.shift = self._fit_schedule(
                replaced.schedule, replaced.shift
            )
            duty = replaced.duty
            duty.post = duty.post and (self._new_point(duty.post) or duty.post)
            self._move_route(duty)
            replaced.conditions = names_of(bits_of(replaced.conditions) & ~self._lost_jobs(npc))

    def _fit_schedule(self, shifts: Sequence[Shift], current: int) -> tuple[Sequence[Shift], int]:
        """Drops each shift whose node or area has gone. If that is the current one, none is."""
        kept = [
            at
            for at, shift in enumerate(shifts)
            if shift.duty.node in (None, *self._new.spec.nodes)
            and shift.duty.patrol in (None, *self._areas)
        ]
        # Copies, since the NPCs of one entry share theirs.
        fitted = [Shift(shifts[at].hour, copy(shifts[at].duty)) for at in kept]
        for shift in fitted:
            self._move_route(shift.duty)
        return fitted or (), kept.index(current) if current in kept else -1

    def _move_route(self, job: Job | Duty) -> None:
        # A new list, since the NPCs of one entry share theirs.
        job.route = [
            stop._replace(x=at[0], y=at[1], z=at.z if isinstance(at, Spot) else stop.z)
            if (at := self._new_point(stop))
            else stop
            for stop in job.route
        ]

    def _release_battle_nodes(self) -> None:
        claims = self._game.systems.build(BattleNodes).claims
        kept = {name for name, node in self._new.spec.nodes.items() if "battle" in node.tags}
        for name in sorted({*claims.owners, *claims.bearers} - kept):
            claims.owners.pop(name, None)
            if bearer := self._game.actors.get(claims.bearers.pop(name, 0)):
                self._planning.reset(bearer, REASON)
                bearer.set_condition(Is.BEARER, False)

    def _remove_obstacles(self) -> None:
        game = self._game
        obstacles, (xs, ys) = game.systems.build(Obstacles), game.tables.vectors("obstacles.at")
        removed = game.scenario.map.obstacles.keys() - self._new.spec.obstacles.keys()
        for name, row in list(obstacles.rows.items()):
            if name in removed or not self._new.has((xs[row], ys[row])):
                obstacles.remove(name)
