"""Brings actors into the world: those that a scenario lists, and those that replace its dead."""

from bisect import insort
from collections.abc import Callable, Sequence
from functools import partial
from operator import itemgetter

from ...components.jobs import Job
from ...components.lifecycle import Respawn, Respawns
from ...components.perception import Alertness
from ...components.planner import Planner
from ...components.population import FromSummon
from ...components.services import ServiceSet
from ...components.targeting import TargetTracker
from ...config.loading.faults import ValidationIssue
from ...config.schema.scenario import ActorSpec
from ...native import Point, enumeration, xyz
from ..bands import Bands
from ..core import Actor, Archetype, Game, Is, System, event, system
from ..inventory import Inventories
from ..jobs import Jobs, duty_of, shifts_of
from ..map import spawn_points
from ..movement import Mounts
from ..planner import Blackboards
from .ambient import make_ambient
from .crews import CrewKeeper, crew_of
from .placement import crowd_places

event(
    "spawned",
    "An actor has come into the world.",
    spawner=(
        str | None,
        "The name of the spawner that made the actor. It is left out if none did.",
    ),
)
MAX_PLACEMENT_TRIES = 400
RETRY_SECONDS = 1.0
# C's queue of events never shrinks, so a crowd's `spawned` events must not all wait in it.
SPAWNS_BETWEEN_GATHERS = 256


@system("spawning")
class Spawning(System):
    """Spawns actors, and replaces the dead whose entry of [[actors]] has `respawn`."""

    def __init__(
        self,
        game: Game,
        inventories: Inventories,
        mounts: Mounts,
        bands: Bands,
        jobs: Jobs,
        blackboards: Blackboards,
    ) -> None:
        super().__init__(game)
        self._inventories = inventories
        self._mounts = mounts
        self._bands = bands
        self._crews = CrewKeeper(game, bands)
        self._respawns = game.singleton(Respawns)
        self._draw = partial(game.random, "spawning")
        self._jobs, self._blackboards = jobs, blackboards
        self._duties = [duty_of(game, spec) for spec in game.origins]
        self._schedules = [shifts_of(game, spec.schedule) for spec in game.origins]

    def spawn(
        self,
        archetype: Archetype,
        side: str,
        at: Point,
        heading: float,
        name: str | None,
        spawner: int | None = None,
    ) -> Actor:
        """The caller has checked that there is room, that the name is free and the ground open."""
        game = self.game
        text = name.encode() if name else b""
        handle = game.core.actors.spawn(
            archetype.index, game.sides.index(side), *xyz(at), heading, text
        )
        assert handle
        if spawner is not None:
            game.core.population.credit_spawner(spawner)
        spec = archetype.spec
        components: list[object] = [Planner(), TargetTracker(), Job(at, heading)]
        if not spec.player:
            components.append(Alertness())
            if spec.services:
                components.append(ServiceSet())
        actor = game.actors.add(handle, archetype, name, components)
        if spec.traits or spec.items:
            self.equip(actor, spec.traits, spec.items)
        if spec.greeting:
            self._inventories.set_greets(actor, True)
        for hook in game.hooks.spawned:
            hook(actor)
        return actor

    def equip(self, actor: Actor, traits: Sequence[str], items: Sequence[str]) -> None:
        """Gives a new actor its traits and items, and queues any gang or mount that they bring."""
        game = actor.game
        self._inventories.equip(actor, traits, items)
        specs = [game.scenario.traits[name] for name in traits]
        if (
            any(spec.gang or spec.mount for spec in specs)
            and actor.handle not in game.census.captains
        ):
            game.census.captains.append(actor.handle)

    def give_mount(self, rider: Actor, kind: str) -> Actor | None:
        """Spawns a mount under the rider, if the world and the ground have room."""
        game, archetype = rider.game, rider.game.archetypes[kind]
        at = game.core.navigation.nearest_free(*xyz(rider.position), archetype.spec.body.radius)
        if at is None or game.actors.is_full or not self._mounts.is_free(rider):
            return None
        mount = self.spawn(archetype, rider.side, at, rider.job.heading, None)
        self._mounts.join(rider, mount, "riding")
        return mount

    def populate(self) -> list[ValidationIssue]:
        """Spawns the scenario's actors, and says for which there was no room."""
        game, issues, followers = self.game, [], []
        # Single actors with an exact point go first, so that no crowd takes their place.
        entries = list(enumerate(game.scenario.actors))
        for index, spec in sorted(
            entries, key=lambda entry: entry[1].count != 1 or not entry[1].at
        ):
            candidates, leader = self._candidates(spec), None
            for number, name in enumerate(spec.names()):
                leader = leader if number % spec.band_size else None
                at = self._exact_point(spec) or self._find_room(
                    spec, self._spiral_around(leader.position, spec) if leader else candidates
                )
                if at is None:
                    field = "count" if spec.count > 1 else "at" if spec.at else "within"
                    key: tuple[str | int, ...] = ("actors", index, field)
                    issues.append((key, f"there is room for only {number} of them there"))
                    break
                actor = self._spawn(index, at, name)
                if leader:
                    self._bands.join(actor, leader, spec.band)
                elif spec.leader:
                    followers.append((index, actor))
                if spec.band_size > 1 and spec.respawn is not None and not spec.leader:
                    self._crews.enrol(actor, crew_of(leader) if leader else 0)
                leader = leader or actor
                if not actor.id % SPAWNS_BETWEEN_GATHERS and not game.events.watches_native:
                    game.events.gather()
        for index, actor in sorted(followers, key=lambda follower: follower[0]):
            self._join_leader(actor, game.scenario.actors[index])
        return issues

    def process(self) -> None:
        game, waiting = self.game, self._respawns.soonest_first
        due = 0
        while due < len(waiting) and waiting[due][0] <= game.tick:
            due += 1
        ready, waiting[:due] = waiting[:due], []
        for _, index, name, crew in ready:
            spec = game.scenario.actors[index]
            if holder := game.actors.by_name.get(name or ""):
                # It was revived, or the name was given to another. But if a command has only just
                # killed it, `Deaths` clears the corpse away in this tick.
                if not holder.alive:
                    self._schedule_respawn(game.tick + 1, index, name, crew)
                continue
            at = None if game.actors.is_full else self._find_room(spec, self._candidates(spec))
            if at is None:
                self._schedule_respawn(game.tick + game.ticks(RETRY_SECONDS), index, name, crew)
            else:
                actor = self._spawn(index, at, name)
                if crew or name or spec.leader:
                    self._crews.rejoin(actor, spec, crew)

    def on_died(self, actor: Actor) -> None:
        game, job = self.game, actor.job
        if job.respawns and job.origin is not None:
            delay = game.ticks(game.scenario.actors[job.origin].respawn or 0)
            self._schedule_respawn(game.tick + delay, job.origin, actor.name, crew_of(actor))

    def on_revived(self, actor: Actor) -> None:
        if actor.name is None:
            actor.job.respawns = False  # its replacement is on the way already

    def _schedule_respawn(self, tick: int, index: int, name: str | None, crew: int) -> None:
        insort(self._respawns.soonest_first, Respawn(tick, index, name, crew), key=itemgetter(0))

    def _candidates(self, spec: ActorSpec) -> Callable[[], Point | None]:
        """A function that gives another place to try at each call, or None for a miss."""
        game = self.game
        if spec.at is None:
            radius = game.archetypes[spec.type].spec.body.radius
            return spawn_points(game, game.places.areas[spec.within or ""], self._draw, radius)
        return self._spiral_around(game.places.locate(spec.at), spec)

    def _spiral_around(self, centre: Point, spec: ActorSpec) -> Callable[[], Point | None]:
        radius = self.game.archetypes[spec.type].spec.body.radius
        return crowd_places(self.game, centre, radius).__next__

    def _find_room(self, spec: ActorSpec, candidates: Callable[[], Point | None]) -> Point | None:
        radius = self.game.archetypes[spec.type].spec.body.radius
        for _ in range(MAX_PLACEMENT_TRIES):
            at = candidates()
            if at and self.game.core.actors.has_room(*xyz(at), radius):
                return at
        return None

    def _exact_point(self, spec: ActorSpec) -> Point | None:
        """For a single actor with `at`: that point, or the nearest one where its body fits."""
        if spec.count != 1 or spec.at is None:
            return None
        radius = self.game.archetypes[spec.type].spec.body.radius
        return self.game.core.navigation.nearest_free(
            *xyz(self.game.places.locate(spec.at)), radius
        )

    def _spawn(self, index: int, at: Point, name: str | None) -> Actor:
        game = self.game
        spec = game.scenario.actors[index]
        heading = spec.heading
        if heading is None and isinstance(spec.at, str):
            heading = game.places.nodes[spec.at].heading
        if heading is None:
            heading = 360 * self._draw() if spec.at is None else 0.0
        actor = self.spawn(game.archetypes[spec.type], spec.side, at, heading, name)
        actor.job.respawns = spec.respawn is not None
        self.assign(actor, index)
        if (
            spec.mount
            and (mount := self.give_mount(actor, spec.mount))
            and spec.respawn is not None
        ):
            # Or each replacement would leave another horse behind.
            make_ambient(mount, FromSummon(), "off_screen")
        return actor

    def assign(self, actor: Actor, index: int) -> None:
        """Applies the `SpawnOptions` with this index in `game.origins` to a new actor."""
        game, spec, job = self.game, self.game.origins[index], actor.job
        game.tables.level[actor.slot] = spec.level
        job.wander, job.origin = spec.wander, index
        if spec.tags:
            actor.inventory.tags += spec.tags
        if spec.finds_mount:
            actor.set_condition(Is.WANTS_MOUNT, True)
        if spec.work or spec.confinement or spec.menace:
            job_conditions = (
                (spec.work, Is.HAS_WORK),
                (spec.confinement, Is.CONFINED),
                (spec.menace, Is.MENACES),
            )
            actor.set_condition(
                sum(condition for given, condition in job_conditions if given), True
            )
        if spec.traits or spec.items:
            self.equip(actor, spec.traits, spec.items)
        if spec.archer_post:
            actor.set_condition(Is.HAS_ARCHER_POST, True)
        if spec.pursuit_area:
            game.tables.bounds[actor.slot] = game.places.areas[spec.pursuit_area].zone + 1
        if spec.route or spec.patrol:
            self._jobs.assign(actor, self._duties[index])
        if spec.schedule:
            self._jobs.set_schedule(actor, self._schedules[index])
        if spec.data:
            self._blackboards.replace(actor, {**actor.data_values, **spec.data})
        if spec.stance != "stand":
            game.core.poses.set_posture(actor.handle, enumeration("POSTURE")[spec.stance], True)
        if spec.torch:
            game.core.poses.set_torch(actor.handle, spec.torch)

    def _join_leader(self, actor: Actor, spec: ActorSpec) -> None:
        leader = self.game.actors.by_name.get(spec.leader or "")
        if leader and leader.alive and leader.side == spec.side:
            self._bands.join(actor, leader, spec.band)
            if spec.respawn is not None or leader.job.respawns:
                self._crews.enrol(actor, leader=spec.leader)
