"""Brings actors into the world: those that a scenario lists, and those that replace its dead."""

import math
from bisect import insort
from collections.abc import Callable, Sequence
from functools import partial
from itertools import count
from operator import itemgetter

from ...components import Alertness, Band, Job, Planner, ServiceSet, TargetTracker
from ...config.duties import Duties
from ...config.faults import Complaint
from ...config.scenario import ActorSpec
from ...native import Point, unit_vector
from ..bands import Bands
from ..kits import Kits
from ..mounts import Mounts
from ..senses import Alerting
from ..stage import Actor, Breed, Is, Stage, System, event
from ..terrain import random_point
from .census import make_ambient

event("spawned", "An actor has come into the world.", spawner="Its spawner's name, if one made it.")
# Each place round a point is this many degrees on from the last, as seeds lie in a sunflower.
GOLDEN_ANGLE = 137.50776405003785
# With that angle, the nth place lies at this share of the spacing, times the root of n.
SUNFLOWER_SPREAD = 0.66
MOST_TRIES = 400
RETRY_SECONDS = 1.0


def spawn(
    stage: Stage,
    breed: Breed,
    side: str,
    at: Point,
    heading: float,
    name: str | None,
    spawner: int | None = None,
) -> Actor:
    """The caller has checked that there is room, that the name is free and the ground open."""
    text = name.encode() if name else b""
    handle = stage.core.actors.spawn(breed.index, stage.side_index(side), *at, heading, text)
    assert handle
    if spawner is not None:
        stage.core.population.credit_spawner(spawner)
    components = Planner(), TargetTracker(), Alertness(), ServiceSet(), Band(), Job(at, heading)
    actor = stage.enrol(handle, breed, name, components)
    Alerting.current().begin(actor)
    if breed.spec.traits or breed.spec.items:
        issue(actor, breed.spec.traits, breed.spec.items)
    if breed.spec.greeting:
        Kits.current().set_greets(actor, True)
    return actor


def issue(actor: Actor, traits: Sequence[str], items: Sequence[str]) -> None:
    """Gives one who has just spawned its traits, and all that they bring."""
    stage = actor.stage
    Kits.current().issue(actor, traits, items)
    specs = [stage.scenario.traits[name] for name in traits]
    if any(spec.gang or spec.mount for spec in specs) and actor.handle not in stage.census.captains:
        stage.census.captains.append(actor.handle)


def give_mount(rider: Actor, kind: str) -> Actor | None:
    """Spawns one under it, if the world and the ground have room."""
    stage, breed = rider.stage, rider.stage.breeds[kind]
    at = stage.core.navigation.nearest_free(*rider.position, breed.spec.body.radius)
    if at is None or stage.is_full or not Mounts.current().is_free(rider):
        return None
    mount = spawn(stage, breed, rider.side, at, rider.job.heading, None)
    Mounts.current().join(rider, mount, "riding")
    return mount


def spiral(
    stage: Stage, centre: Sequence[float], radius: float, number: int, bodies: int = 1
) -> Point | None:
    """One of ever farther places round a point, each with room for so many bodies; None if it lies
    behind a wall from there."""
    spacing = 2 * radius + stage.scenario.movement.personal_space
    away = spacing * SUNFLOWER_SPREAD * math.sqrt((number + 1.3) * bodies) if number else 0.0
    x, y = unit_vector(number * GOLDEN_ANGLE)
    at = centre[0] + x * away, centre[1] + y * away
    return at if stage.core.navigation.reaches(centre[0], centre[1], *at, radius, 0) else None


class Spawning(System):
    """Replaces the dead whose entry of [[actors]] has `respawn`."""

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        self._draw = partial(stage.draw, "spawning")
        self._routes = [self._route(spec) for spec in stage.origins]

    def _route(self, spec: Duties) -> list[tuple[object, ...]]:
        route: list[tuple[object, ...]] = []
        for waypoint in spec.route:
            node = self.stage.nodes[waypoint.at] if isinstance(waypoint.at, str) else None
            heading = node.heading if node and waypoint.heading is None else waypoint.heading
            route.append((*self.stage.locate(waypoint.at), waypoint.wait, heading, waypoint.gait))
        return route

    def populate(self) -> list[Complaint]:
        """Spawns the scenario's actors, and says for which there was no room."""
        stage, complaints, followers = self.stage, [], []
        # Those with a point of their own go first, so that no crowd takes it.
        entries = list(enumerate(stage.scenario.actors))
        for index, spec in sorted(
            entries, key=lambda entry: entry[1].count != 1 or not entry[1].at
        ):
            tries, leader = self._tries(spec), None
            for number, name in enumerate(spec.names()):
                leader = leader if number % spec.band_size else None
                at = self._own_point(spec) or self._find_room(
                    spec, self._round(leader.position, spec) if leader else tries
                )
                if at is None:
                    field = "count" if spec.count > 1 else "at" if spec.at else "within"
                    key: tuple[str | int, ...] = ("actors", index, field)
                    complaints.append((key, f"there is room for only {number} of them there"))
                    break
                actor = self._spawn(index, at, name)
                if leader:
                    Bands.current().join(actor, leader, spec.band)
                elif spec.leader:
                    followers.append((index, actor))
                leader = leader or actor
        for index, actor in sorted(followers, key=lambda follower: follower[0]):
            self._join(actor, stage.scenario.actors[index])
        return complaints

    def process(self) -> None:
        stage, waiting = self.stage, self.stage.agenda.replacements
        due = 0
        while due < len(waiting) and waiting[due][0] <= stage.tick:
            due += 1
        ready, waiting[:due] = waiting[:due], []
        for _, index, name in ready:
            spec = stage.scenario.actors[index]
            if name in stage.by_name:
                continue  # revived, or the name has been given to another
            at = None if stage.is_full else self._find_room(spec, self._tries(spec))
            if at is None:
                self.replace_at(stage.tick + stage.ticks(RETRY_SECONDS), index, name)
            else:
                actor = self._spawn(index, at, name)
                if spec.leader:
                    self._join(actor, spec)

    def replace_at(self, tick: int, index: int, name: str | None) -> None:
        insort(self.stage.agenda.replacements, (tick, index, name), key=itemgetter(0))

    def _tries(self, spec: ActorSpec) -> Callable[[], Point | None]:
        """Gives another place to try each time, or None for a miss."""
        stage = self.stage
        if spec.at is None:
            return partial(random_point, stage.areas[spec.within or ""], self._draw)
        return self._round(stage.locate(spec.at), spec)

    def _round(self, centre: Point, spec: ActorSpec) -> Callable[[], Point | None]:
        place = partial(spiral, self.stage, centre, self.stage.breeds[spec.type].spec.body.radius)
        return map(place, count()).__next__

    def _find_room(self, spec: ActorSpec, tries: Callable[[], Point | None]) -> Point | None:
        radius = self.stage.breeds[spec.type].spec.body.radius
        for _ in range(MOST_TRIES):
            at = tries()
            if at and self.stage.core.actors.has_room(at[0], at[1], radius):
                return at
        return None

    def _own_point(self, spec: ActorSpec) -> Point | None:
        """For one alone at a point: that very point, unless its body does not fit there."""
        if spec.count != 1 or spec.at is None:
            return None
        radius = self.stage.breeds[spec.type].spec.body.radius
        return self.stage.core.navigation.nearest_free(*self.stage.locate(spec.at), radius)

    def _spawn(self, index: int, at: Point, name: str | None) -> Actor:
        stage = self.stage
        spec = stage.scenario.actors[index]
        heading = spec.heading
        if heading is None and isinstance(spec.at, str):
            heading = stage.nodes[spec.at].heading
        if heading is None:
            heading = 360 * self._draw() if spec.at is None else 0.0
        actor = spawn(stage, stage.breeds[spec.type], spec.side, at, heading, name)
        actor.job.respawns = spec.respawn is not None
        self.assign(actor, index)
        if spec.mount and (mount := give_mount(actor, spec.mount)) and spec.respawn is not None:
            # Or each replacement would leave another horse behind.
            make_ambient(mount, ("summon", 0), "off_screen")
        return actor

    def assign(self, actor: Actor, index: int) -> None:
        """Gives a newcomer the duties of an entry."""
        stage, spec, job = self.stage, self.stage.origins[index], actor.job
        stage.tables.level[actor.slot] = spec.level
        job.wander, job.origin = spec.wander, index
        if spec.tags:
            actor.kit.tags += spec.tags
        if spec.finds_mount:
            actor.set_condition(Is.WANTS_MOUNT, True)
        if spec.work or spec.confinement or spec.menace:
            duties = (
                (spec.work, Is.HAS_WORK),
                (spec.confinement, Is.CONFINED),
                (spec.menace, Is.MENACES),
            )
            actor.set_condition(sum(condition for given, condition in duties if given), True)
        if spec.traits or spec.items:
            issue(actor, spec.traits, spec.items)
        if spec.archer_post:
            actor.set_condition(Is.HAS_ARCHER_POST, True)
        if spec.pursuit_area:
            stage.tables.bounds[actor.slot] = stage.areas[spec.pursuit_area].zone + 1
        if spec.route:
            job.route, job.direction = self._routes[index], int(spec.route_style == "to_and_fro")
            actor.set_condition(Is.HAS_ROUTE, True)
        if spec.patrol:
            job.patrol = spec.patrol
            actor.set_condition(Is.HAS_PATROL, True)

    def _join(self, actor: Actor, spec: ActorSpec) -> None:
        leader = self.stage.by_name.get(spec.leader or "")
        if leader and leader.alive and leader.side == spec.side:
            Bands.current().join(actor, leader, spec.band)
