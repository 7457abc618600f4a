"""Sets and vignettes: groups that spawn together, as their scenarios allow."""

from ...components import Request, SetRun
from ...config.schema.population import Role
from ..bands import Bands
from ..core import Actor, Game, Is, System, event
from ..planner import Planning
from . import set_rules
from .channels import alarm_area
from .spawn_manager import SpawnManager

SET = event("set", "A set has started or ended.", set="Its name.", state="`started` or `ended`.")
FOR_EVER = 1e6  # seconds


class Sets(System):
    """Ends the sets that are over, and starts the best of those that nothing holds back."""

    def __init__(self, game: Game) -> None:
        super().__init__(game)
        self.specs = game.scenario.sets
        self._interval = game.ticks(game.scenario.population.interval)
        self._first_role = {
            key[1]: index
            for index, (key, _) in enumerate(game.scenario.duties())
            if key[0] == "sets" and key[-1] == 0
        }

    def connect(self) -> None:
        self._manager = SpawnManager.current()
        self._manager.on_arrival["set"] = self._arrived
        self._manager.on_refusal["set"] = self._refused

    def process(self) -> None:
        game, census = self.game, self.game.census
        if not self.specs or game.tick % self._interval:
            return
        for number, run in list(census.runs.items()):
            self._count(number, run)
            timed_out = run.ends_at is not None and game.tick >= run.ends_at
            if not run.awaited and (timed_out or not (run.members or run.borrowed)):
                self._end(number)
        able = [name for name in self.specs if set_rules.refusal(game, name) is None]
        # Among equals, the one that has waited longest.
        able.sort(
            key=lambda name: (
                self.specs[name].scenario != census.next_scenario,
                -set_rules.setting(game, self.specs[name].scenario, "priority"),
                census.ended_at.get(name, -1),
            )
        )
        for name in able:
            scenario = self.specs[name].scenario
            if (
                scenario == census.next_scenario
                or game.draw("sets")
                < set_rules.frequency(game, scenario) * set_rules.verdict(game, self.specs[name])[1]
            ):
                self.start(name)
                return

    def _count(self, number: int, run: SetRun) -> None:
        members = (
            (self.game.actors.get(handle), role)
            for handle, role in zip(run.members, run.roles, strict=True)
        )
        left = [
            (npc.handle, role)
            for npc, role in members
            if npc and npc.job.source and npc.job.source[1] == number
        ]
        run.members, run.roles = [handle for handle, _ in left], [role for _, role in left]
        run.borrowed = [
            npc.handle for npc in map(self.game.actors.get, run.borrowed) if npc and npc.alive
        ]

    def _end(self, number: int) -> None:
        game, census = self.game, self.game.census
        run = census.runs.pop(number)
        spec = self.specs[run.set]
        nodes = [role.node for role in spec.roles]
        for npc in filter(None, map(game.actors.get, run.members + run.borrowed)):
            if npc.has(Is.HAS_NODE) and (npc.job.task or {}).get("node") in nodes:
                npc.job.task = None
                npc.set_condition(Is.HAS_NODE, False)
            if npc.handle in run.members:
                game.tables.leaves_at[npc.slot] = game.tick
        census.ended_at[run.set] = game.tick
        census.next_scenario = (
            game.scenario.spawn_scenarios[spec.scenario].next or census.next_scenario
        )
        game.events.emit(SET, game.places.locate(spec.at), {"set": run.set, "state": "ended"})

    def start(self, name: str) -> None:
        """The caller has checked the supply."""
        game, census, spec = self.game, self.game.census, self.specs[name]
        census.last_run_id += 1
        run = census.runs[census.last_run_id] = SetRun(
            name, game.tick + game.ticks(spec.seconds) if spec.seconds else None
        )
        census.used[name] = census.used.get(name, 0) + 1
        census.starts[spec.scenario] = [
            *set_rules.recent_starts(game, spec.scenario)[-100:],
            game.tick,
        ]
        if census.next_scenario == spec.scenario:
            census.next_scenario = None
        game.events.emit(SET, game.places.locate(spec.at), {"set": name, "state": "started"})
        for role, npc in set_rules.borrowed(game, spec) or ():
            run.borrowed.append(npc.handle)
            _send_to_node(npc, role.node)
        self.fill(census.last_run_id)

    def missing(self, number: int) -> list[tuple[int, Role, int]]:
        """Each role that has empty places, with its entry among the duties and how many."""
        run = self.game.census.runs[number]
        self._count(number, run)
        roles = enumerate(self.specs[run.set].roles, self._first_role[run.set])
        return [
            (origin, role, short)
            for origin, role in roles
            if not role.borrow and (short := role.count - run.roles.count(origin))
        ]

    def fill(self, number: int) -> None:
        game, run = self.game, self.game.census.runs[number]
        spec = self.specs[run.set]
        at, bands = (
            game.places.locate(spec.at),
            game.scenario.predicates.get(spec.predicate or "", ()),
        )
        shy = not spec.in_view or any(band.off_screen for band in bands)
        # Only a game's `force` starts a shy one on screen.
        hidden = shy and not game.core.population.on_screen(*at, 1)
        area = alarm_area(game, spec.alarm_area, at)
        forced = game.scenario.spawn_scenarios[spec.scenario].forces_places
        for origin, role, short in self.missing(number):
            run.awaited += short
            self._manager.request(
                Request(
                    ("set", number),
                    at,
                    short,
                    role.type,
                    role.channel,
                    role.side,
                    origin,
                    area,
                    spec.removal,
                    hidden,
                    forced,
                )
            )

    def _refused(self, request: Request, reason: str) -> None:
        self.game.census.runs[request.source[1]].awaited -= request.count

    def _arrived(self, request: Request, npc: Actor) -> None:
        game, run = self.game, self.game.census.runs[request.source[1]]
        spec, origin = self.specs[run.set], request.origin or 0
        self._count(request.source[1], run)
        first = game.actors.get(run.members[0]) if run.members else None
        run.awaited -= 1
        run.members.append(npc.handle)
        run.roles.append(origin)
        if (
            spec.band
            and first
            and game.sides.allied((game.actors.get(first.band.leader) or first).side, npc.side)
        ):
            Bands.current().join(npc, first, spec.band)
        if spec.assemble and (first is None or first.has(Is.ASSEMBLING)):
            npc.job.task = {"muster": spec.assemble}
            npc.set_condition(Is.ASSEMBLING, True)
        else:
            _send_to_node(npc, spec.roles[origin - self._first_role[run.set]].node)


def _send_to_node(npc: Actor, node: str | None) -> None:
    if node:
        npc.job.task = {"node": node, "seconds": FOR_EVER}
        npc.set_condition(Is.HAS_NODE, True)
        Planning.current().give_orders(npc)
