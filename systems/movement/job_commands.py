"""The command that gives an NPC a job, and the keys that it shares with `spawn`."""

from dataclasses import dataclass
from typing import Self

from pydantic import Field, model_validator

from ...components.jobs import Duty, Shift
from ...config.loading.faults import quote
from ...config.schema.jobs import JobOptions
from ...config.schema.values import ActorRef, Heading, Place
from ...native import xyz
from ..bands import Bands
from ..core import Actor, Archetype, Command, CommandError, Game, Is, command, names
from ..jobs import Jobs, check_on_map, duty_of, shifts_of
from ..planner import Planning
from ..targeting import Targeting
from .commands import drop_orders

JOBS = ("route", "patrol", "post", "schedule")
MAX_WAYPOINTS = 1024


@dataclass(slots=True)
class NewJob:
    duty: Duty
    shifts: list[Shift]

    def give(self, jobs: Jobs, npc: Actor) -> None:
        jobs.assign(npc, self.duty)
        jobs.set_schedule(npc, self.shifts or ())

    def is_all_of(self, npc: Actor) -> bool:
        """Whether the NPC has this very job already, and no order beside it."""
        job, duty = npc.job, self.duty
        if job.order or job.task or job.replaced or npc.band.leader or npc.tracker.scripted:
            return False
        if self.shifts or job.schedule:
            return self.shifts == list(job.schedule)
        return (
            bool(duty.route or duty.patrol or duty.wander or duty.post)
            and not npc.has(Is.IN_GROUP | Is.HAS_WORK | Is.CONFINED | Is.HAS_ARCHER_POST)
            and (list(duty.route), bool(duty.direction)) == (list(job.route), bool(job.direction))
            and (duty.patrol, duty.wander, duty.node) == (job.patrol, job.wander, job.node)
            and (duty.post is None or xyz(duty.post) == xyz(job.post))
            and duty.heading in (None, job.heading)
        )


class GivesJob(Command, JobOptions):
    post: Place | None = names(
        "node",
        "The point or node where the NPC stands when it has nothing to do. It plays any `action`"
        " of that node.",
        None,
    )

    def _given(self) -> list[str]:
        return [name for name in JOBS if getattr(self, name) not in (None, [])]

    @model_validator(mode="after")
    def _one_job(self) -> Self:
        given = self._given()
        if len(given) > 1 or (self.wander and given not in ([], ["post"])):
            raise ValueError(
                "give only one of route, patrol, post and schedule (wander goes with post)"
            )
        if len(self.route) + sum(len(shift.route) for shift in self.schedule) > MAX_WAYPOINTS:
            raise ValueError(f"a job has at most {MAX_WAYPOINTS} waypoints")
        return self

    def new_job(
        self, game: Game, planning: Planning, archetype: Archetype, near: Actor | None
    ) -> NewJob | None:
        """None if no key of a job is given. Raises CommandError, and changes nothing."""
        if not (given := self._given() or ["wander"] * bool(self.wander)):
            return None
        if archetype.spec.player or archetype.spec.body.fixed:
            what = "a player" if archetype.spec.player else "fixed in place"
            raise CommandError(f"{given[0]}: the actor is {what}, so it takes no job", "refused")
        check_on_map(game, self)
        duty, shifts = duty_of(game, self), shifts_of(game, self.schedule)
        if self.post is not None:
            duty.post = game.places.on_the_map(self.post, "post", near)
            duty.node = self.post if isinstance(self.post, str) else None
        for one in (duty, *(shift.duty for shift in shifts)):
            needed = Is.HAS_ROUTE if one.route else Is.HAS_PATROL if one.patrol else 0
            if needed & ~planning.trees[archetype.tree].needed:
                what = "follow a route" if one.route else "patrol"
                raise CommandError(
                    f"{given[0]}: its tree, {quote(archetype.tree)}, has no entry that would"
                    f" {what}",
                    "refused",
                )
        return NewJob(duty, shifts)


@command("job")
class GiveJob(GivesJob):
    """Gives an NPC a route, a patrol, a post or a daily schedule, in place of its job and its
    orders. Give one of those, or `resume`."""

    WORK = 60

    actor: ActorRef = names("actor", "The NPC that takes the job.")
    heading: Heading | None = Field(
        None,
        description="The way that the NPC faces at its post, in degrees. By default, its node's.",
    )
    resume: bool = Field(
        False,
        description="If true, it goes back to the job that `move`, `lead` or `buddy` replaced.",
    )

    @model_validator(mode="after")
    def _job_or_resume(self) -> Self:
        if self.resume == bool(self._given() or self.wander):
            raise ValueError("give one of route, patrol, post, schedule and resume")
        return self

    def apply(
        self, game: Game, planning: Planning, bands: Bands, targeting: Targeting, jobs: Jobs
    ) -> None:
        npc = game.actors.find_npc(self.actor)
        new = self.new_job(game, planning, npc.archetype, npc)
        if new is None and npc.job.replaced is None:
            raise CommandError(
                "resume: no `move`, `lead` or `buddy` has replaced a job of this NPC", "refused"
            )
        if new is not None:
            new.duty.heading = self.heading
            if new.is_all_of(npc):
                return
        drop_orders(npc, bands, targeting)
        if new is None:
            jobs.resume(npc)
        else:
            jobs.clear(npc)
            new.give(jobs, npc)
        targeting.alerting.start_job(npc)
        planning.give_orders(npc)
