"""Gives NPCs their jobs, keeps one that an order replaces, and changes shifts by the hour."""

from bisect import bisect_right, insort
from collections.abc import Iterator, Sequence
from operator import attrgetter

from ...components.jobs import Duty, ReplacedJob, Shift
from ..core import Actor, Game, Is, System, event, system
from ..core.conditions import bits_of, names_of
from ..planner import Planning

SHIFT = event(
    "shift",
    "An NPC has begun a shift of its schedule.",
    hour=(float, "The hour at which that shift begins."),
)
# The conditions that say which job an NPC has. The last three go with its spawn options.
OF_A_DUTY = Is.HAS_ROUTE | Is.HAS_PATROL | Is.HAS_STATION
OF_A_JOB = OF_A_DUTY | Is.HAS_WORK | Is.CONFINED | Is.HAS_ARCHER_POST


@system("schedules")
class Jobs(System):
    """Starts the next shift of each NPC whose schedule has one at this hour."""

    ignores_corpses = True

    def __init__(self, game: Game, planning: Planning) -> None:
        super().__init__(game)
        self._planning = planning
        # By hour: the handles of the NPCs that have a shift then. It follows from their Jobs.
        self._changing: dict[float, set[int]] = {}
        self._hours: list[float] = []
        # How many of those hours had passed at the last look; None if any NPC may be out of date.
        self._passed: int | None = None

    def assign(self, npc: Actor, duty: Duty) -> None:
        """Makes this what the NPC does when it is left in peace. With no post or node in it, the
        post stays where it is."""
        job, node = npc.job, self.game.places.nodes.get(duty.node or "")
        if post := node.at if node else duty.post:
            job.post, job.spot = post, None
        if (heading := node.heading if node and duty.heading is None else duty.heading) is not None:
            job.heading = heading
        job.node, job.wander = node.name if node else None, duty.wander
        job.patrol = duty.patrol if duty.patrol in self.game.places.areas else None
        job.route, job.waypoint, job.direction = duty.route, duty.waypoint, duty.direction
        self._planning.restart_if_needing(npc, OF_A_JOB, "its job has changed")
        npc.set_condition(Is.HAS_ROUTE, bool(job.route))
        npc.set_condition(Is.HAS_PATROL, job.patrol is not None)
        npc.set_condition(Is.HAS_STATION, job.node is not None and not job.wander)

    def duty_now(self, npc: Actor) -> Duty:
        job = npc.job
        return Duty(
            job.post,
            job.heading,
            job.node,
            job.wander,
            job.patrol,
            job.route,
            job.waypoint,
            job.direction,
        )

    def set_schedule(self, npc: Actor, shifts: Sequence[Shift], current: int = -1) -> None:
        """`current` is the shift that the NPC's present duty belongs to, if any."""
        self._unlist(npc)
        npc.job.schedule, npc.job.shift = shifts, current
        self._list(npc)
        self._keep_hours(npc)

    def clear(self, npc: Actor) -> None:
        """Leaves the NPC with its post alone, and nothing to resume."""
        job = npc.job
        self.set_schedule(npc, ())
        job.route, job.patrol, job.wander, job.node, job.replaced = (), None, 0.0, None, None
        npc.set_condition(OF_A_JOB | Is.STRAYED, False)
        self.game.tables.leash[npc.slot] = 0

    def set_aside(self, npc: Actor) -> None:
        """As `clear`, but `resume` brings the job back. A second call keeps the first job."""
        job, tables, replaced = npc.job, self.game.tables, npc.job.replaced
        if replaced is None and not npc.archetype.spec.player:
            held = names_of(tables.conditions[npc.slot] & OF_A_JOB & ~OF_A_DUTY)
            replaced = ReplacedJob(
                self.duty_now(npc), job.schedule, job.shift, held, tables.leash[npc.slot]
            )
        self.clear(npc)
        job.replaced = replaced

    def resume(self, npc: Actor) -> None:
        replaced, npc.job.replaced = npc.job.replaced, None
        assert replaced is not None
        self.assign(npc, replaced.duty)
        self.set_schedule(npc, replaced.schedule, replaced.shift)
        npc.set_condition(bits_of(replaced.conditions), True)
        self.game.tables.leash[npc.slot] = replaced.leash if npc.job.source else 0

    def _list(self, npc: Actor) -> None:
        for shift in npc.job.schedule:
            if shift.hour not in self._changing:
                self._changing[shift.hour], self._passed = set(), None
                insort(self._hours, shift.hour)
            self._changing[shift.hour].add(npc.handle)

    def _unlist(self, npc: Actor) -> None:
        for shift in npc.job.schedule:
            listed = self._changing.get(shift.hour, set())
            listed.discard(npc.handle)
            if not listed and shift.hour in self._changing:
                del self._changing[shift.hour]
                self._hours.remove(shift.hour)
                self._passed = None

    def _keep_hours(self, npc: Actor) -> bool:
        """Starts the shift that the hour calls for, and says whether that is a new one."""
        job = npc.job
        if not job.schedule or not npc.alive:
            return False
        due = (bisect_right(job.schedule, self.game.hour, key=attrgetter("hour")) - 1) % len(
            job.schedule
        )
        if due == job.shift:
            return False
        job.shift = due
        self.assign(npc, job.schedule[due].duty)
        self._planning.give_orders(npc, at_once=False)
        npc.emit(SHIFT, hour=job.schedule[due].hour)
        return True

    def process(self) -> None:
        if not self._hours:
            return
        game, hours = self.game, self._hours
        before, now = self._passed, bisect_right(hours, game.hour) % len(hours)
        if before == now:
            return
        self._passed = now
        # A shift changes only if the NPC has an hour in this part of the day, either way round.
        crossed = (
            hours
            if before is None
            else hours[before:now]
            if before < now
            else hours[before:] + hours[:now]
        )
        handles = sorted(set().union(*(self._changing[hour] for hour in crossed)))
        npcs = [npc for handle in handles if (npc := game.actors.get(handle))]
        self._planning.stagger(sum([self._keep_hours(npc) for npc in npcs]))

    def faults(self) -> Iterator[str]:
        recount: dict[float, set[int]] = {}
        for npc in self.game.actors:
            for shift in npc.job.schedule if npc.alive else ():
                recount.setdefault(shift.hour, set()).add(npc.handle)
        if recount != self._changing or self._hours != sorted(recount):
            yield "the list of shifts differs from a recount"

    def on_died(self, actor: Actor) -> None:
        if actor.job.schedule:
            self._unlist(actor)

    def on_removed(self, actor: Actor) -> None:
        self.on_died(actor)

    def on_revived(self, actor: Actor) -> None:
        self._list(actor)
        self._keep_hours(actor)

    def on_restored(self) -> None:
        nodes = self.game.places.nodes
        for npc in self.game.actors:
            job = npc.job
            if job.schedule and npc.alive:
                self._list(npc)
            if job.node is not None and job.node not in nodes:
                job.node = None
                npc.set_condition(Is.HAS_STATION, False)
