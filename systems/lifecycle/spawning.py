"""Brings actors into the world: those that a scenario lists, and those that replace its dead."""

import math
from bisect import insort
from collections.abc import Callable, Sequence
from functools import partial
from itertools import count
from operator import itemgetter

from ...components import Alertness, Band, Job, Planner, ServiceSet, TargetTracker
from ...config.loading.faults import Complaint
from ...config.schema.jobs import Duties
from ...config.schema.scenario import ActorSpec
from ...native import Point, unit_vector
from ..bands import Bands
from ..core import Actor, Archetype, Game, Is, System, event
from ..inventory import Inventories
from ..map import random_point
from ..movement.mounts import Mounts
from ..perception import Alerting
from .ambient import make_ambient

event("spawned", "An actor has come into the world.", spawner="Its spawner's name, if one made it.")
# Each place round a point is this many degrees on from the last, as seeds lie in a sunflower.
GOLDEN_ANGLE = 137.50776405003785
# With that angle, the nth place lies at this share of the spacing, times the root of n.
SUNFLOWER_SPREAD = 0.66
MOST_TRIES = 400
RETRY_SECONDS = 1.0


def spawn(
    game: Game,
    archetype: Archetype,
    side: str,
    at: Point,
    heading: float,
    name: str | None,
    spawner: int | None = None,
) -> Actor:
    """The caller has checked that there is room, that the name is free and the ground open."""
    text = name.encode() if name else b""
    handle = game.core.actors.spawn(archetype.index, game.sides.index(side), *at, heading, text)
    assert handle
    if spawner is not None:
        game.core.population.credit_spawner(spawner)
    components = Planner(), TargetTracker(), Alertness(), ServiceSet(), Band(), Job(at, heading)
    actor = game.actors.add(handle, archetype, name, components)
    Alerting.current().begin(actor)
    if archetype.spec.traits or archetype.spec.items:
        issue(actor, archetype.spec.traits, archetype.spec.items)
    if archetype.spec.greeting:
        Inventories.current().set_greets(actor, True)
    return actor


def issue(actor: Actor, traits: Sequence[str], items: Sequence[str]) -> None:
    """Gives one who has just spawned its traits, and all that they bring."""
    game = actor.game
    Inventories.current().issue(actor, traits, items)
    specs = [game.scenario.traits[name] for name in traits]
    if any(spec.gang or spec.mount for spec in specs) and actor.handle not in game.census.captains:
        game.census.captains.append(actor.handle)


def give_mount(rider: Actor, kind: str) -> Actor | None:
    """Spawns one under it, if the world and the ground have room."""
    game, archetype = rider.game, rider.game.archetypes[kind]
    at = game.core.navigation.nearest_free(*rider.position, archetype.spec.body.radius)
    if at is None or game.actors.is_full or not Mounts.current().is_free(rider):
        return None
    mount = spawn(game, archetype, rider.side, at, rider.job.heading, None)
    Mounts.current().join(rider, mount, "riding")
    return mount


def spiral(
    game: Game, centre: Sequence[float], radius: float, number: int, bodies: int = 1
) -> Point | None:
    """One of ever farther places round a point, each with room for so many bodies; None if it lies
    behind a wall from there."""
    spacing = 2 * radius + game.scenario.movement.personal_space
    away = spacing * SUNFLOWER_SPREAD * math.sqrt((number + 1.3) * bodies) if number else 0.0
    x, y = unit_vector(number * GOLDEN_ANGLE)
    at = centre[0] + x * away, centre[1] + y * away
    return at if game.core.navigation.reaches(centre[0], centre[1], *at, radius, 0) else None


class Spawning(System):
    """Replaces the dead whose entry of [[actors]] has `respawn`."""

    def __init__(self, game: Game) -> None:
        super().__init__(game)
        self._draw = partial(game.draw, "spawning")
        self._routes = [self._route(spec) for spec in game.origins]

    def _route(self, spec: Duties) -> list[tuple[object, ...]]:
        route: list[tuple[object, ...]] = []
        for waypoint in spec.route:
            node = self.game.places.nodes[waypoint.at] if isinstance(waypoint.at, str) else None
            heading = node.heading if node and waypoint.heading is None else waypoint.heading
            route.append(
                (*self.game.places.locate(waypoint.at), waypoint.wait, heading, waypoint.gait)
            )
        return route

    def populate(self) -> list[Complaint]:
        """Spawns the scenario's actors, and says for which there was no room."""
        game, complaints, followers = self.game, [], []
        # Those with a point of their own go first, so that no crowd takes it.
        entries = list(enumerate(game.scenario.actors))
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
            self._join(actor, game.scenario.actors[index])
        return complaints

    def process(self) -> None:
        game, waiting = self.game, self.game.agenda.replacements
        due = 0
        while due < len(waiting) and waiting[due][0] <= game.tick:
            due += 1
        ready, waiting[:due] = waiting[:due], []
        for _, index, name in ready:
            spec = game.scenario.actors[index]
            if name in game.actors.by_name:
                continue  # revived, or the name has been given to another
            at = None if game.actors.is_full else self._find_room(spec, self._tries(spec))
            if at is None:
                self.replace_at(game.tick + game.ticks(RETRY_SECONDS), index, name)
            else:
                actor = self._spawn(index, at, name)
                if spec.leader:
                    self._join(actor, spec)

    def replace_at(self, tick: int, index: int, name: str | None) -> None:
        insort(self.game.agenda.replacements, (tick, index, name), key=itemgetter(0))

    def _tries(self, spec: ActorSpec) -> Callable[[], Point | None]:
        """Gives another place to try each time, or None for a miss."""
        game = self.game
        if spec.at is None:
            return partial(random_point, game.places.areas[spec.within or ""], self._draw)
        return self._round(game.places.locate(spec.at), spec)

    def _round(self, centre: Point, spec: ActorSpec) -> Callable[[], Point | None]:
        place = partial(spiral, self.game, centre, self.game.archetypes[spec.type].spec.body.radius)
        return map(place, count()).__next__

    def _find_room(self, spec: ActorSpec, tries: Callable[[], Point | None]) -> Point | None:
        radius = self.game.archetypes[spec.type].spec.body.radius
        for _ in range(MOST_TRIES):
            at = tries()
            if at and self.game.core.actors.has_room(at[0], at[1], radius):
                return at
        return None

    def _own_point(self, spec: ActorSpec) -> Point | None:
        """For one alone at a point: that very point, unless its body does not fit there."""
        if spec.count != 1 or spec.at is None:
            return None
        radius = self.game.archetypes[spec.type].spec.body.radius
        return self.game.core.navigation.nearest_free(*self.game.places.locate(spec.at), radius)

    def _spawn(self, index: int, at: Point, name: str | None) -> Actor:
        game = self.game
        spec = game.scenario.actors[index]
        heading = spec.heading
        if heading is None and isinstance(spec.at, str):
            heading = game.places.nodes[spec.at].heading
        if heading is None:
            heading = 360 * self._draw() if spec.at is None else 0.0
        actor = spawn(game, game.archetypes[spec.type], spec.side, at, heading, name)
        actor.job.respawns = spec.respawn is not None
        self.assign(actor, index)
        if spec.mount and (mount := give_mount(actor, spec.mount)) and spec.respawn is not None:
            # Or each replacement would leave another horse behind.
            make_ambient(mount, ("summon", 0), "off_screen")
        return actor

    def assign(self, actor: Actor, index: int) -> None:
        """Gives a newcomer the duties of an entry."""
        game, spec, job = self.game, self.game.origins[index], actor.job
        game.tables.level[actor.slot] = spec.level
        job.wander, job.origin = spec.wander, index
        if spec.tags:
            actor.inventory.tags += spec.tags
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
            game.tables.bounds[actor.slot] = game.places.areas[spec.pursuit_area].zone + 1
        if spec.route:
            job.route, job.direction = self._routes[index], int(spec.route_style == "to_and_fro")
            actor.set_condition(Is.HAS_ROUTE, True)
        if spec.patrol:
            job.patrol = spec.patrol
            actor.set_condition(Is.HAS_PATROL, True)

    def _join(self, actor: Actor, spec: ActorSpec) -> None:
        leader = self.game.actors.by_name.get(spec.leader or "")
        if leader and leader.alive and leader.side == spec.side:
            Bands.current().join(actor, leader, spec.band)
