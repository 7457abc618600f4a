"""Sets and vignettes: groups that spawn together, as their scenarios allow."""

from typing import Any

from ...components import Request, SetRun
from ...config.population import Role, SetSpec
from ...native import separation
from ..bands import Bands
from ..planner import Planning
from ..stage import Actor, Is, Stage, System, event
from ..terrain import inside, is_free
from .channels import alarm_area, alarm_level, candidates, hour, unmet
from .manager import NO_BUDGET, NO_TEMPLATE, SpawnManager
from .spawners import VERDICTS, Spawners

SET = event("set", "A set has started or ended.", set="Its name.", state="`started` or `ended`.")
Reason = tuple[str, str]
BUSY = (
    Is.ROUSED
    | Is.HAS_TARGET
    | Is.HAS_NODE
    | Is.HAS_ERRAND
    | Is.IN_BAND
    | Is.GUIDING
    | Is.PRESENTING
    | Is.RIDING
    | Is.ATTACHED
    | Is.CONFINED
)
FOR_EVER = 1e6  # seconds


class Sets(System):
    """Ends the sets that are over, and starts the best of those that nothing holds back."""

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        self.specs = stage.scenario.sets
        self._interval = stage.ticks(stage.scenario.population.interval)
        self._first_role = {
            key[1]: index
            for index, (key, _) in enumerate(stage.scenario.duties())
            if key[0] == "sets" and key[-1] == 0
        }

    def connect(self) -> None:
        self._manager = SpawnManager.current()
        self._manager.on_arrival["set"], self._manager.on_refusal["set"] = (
            self._arrived,
            self._refused,
        )

    def process(self) -> None:
        stage, census = self.stage, self.stage.census
        if not self.specs or stage.tick % self._interval:
            return
        for number, run in list(census.runs.items()):
            self._count(number, run)
            timed_out = run.ends_at is not None and stage.tick >= run.ends_at
            if not run.awaited and (timed_out or not (run.members or run.borrowed)):
                self._end(number)
        able = [name for name in self.specs if self.refusal(name) is None]
        # Among equals, the one that has waited longest.
        able.sort(
            key=lambda name: (
                self.specs[name].scenario != census.next_scenario,
                -self._setting(self.specs[name].scenario, "priority"),
                census.ended_at.get(name, -1),
            )
        )
        for name in able:
            scenario = self.specs[name].scenario
            if (
                scenario == census.next_scenario
                or stage.draw("sets")
                < self.frequency(scenario) * self._verdict(self.specs[name])[1]
            ):
                self.start(name)
                return

    def _count(self, number: int, run: SetRun) -> None:
        members = (
            (self.stage.holder_of(handle), role)
            for handle, role in zip(run.members, run.roles, strict=True)
        )
        left = [
            (npc.handle, role)
            for npc, role in members
            if npc and npc.job.source and npc.job.source[1] == number
        ]
        run.members, run.roles = [handle for handle, _ in left], [role for _, role in left]
        run.borrowed = [
            npc.handle for npc in map(self.stage.holder_of, run.borrowed) if npc and npc.alive
        ]

    def _end(self, number: int) -> None:
        stage, census = self.stage, self.stage.census
        run = census.runs.pop(number)
        spec = self.specs[run.set]
        nodes = [role.node for role in spec.roles]
        for npc in filter(None, map(stage.holder_of, run.members + run.borrowed)):
            if npc.has(Is.HAS_NODE) and (npc.job.task or {}).get("node") in nodes:
                npc.job.task = None
                npc.set_condition(Is.HAS_NODE, False)
            if npc.handle in run.members:
                stage.tables.leaves_at[npc.slot] = stage.tick
        census.ended_at[run.set] = stage.tick
        census.next_scenario = (
            stage.scenario.spawn_scenarios[spec.scenario].next or census.next_scenario
        )
        stage.events.emit(SET, stage.locate(spec.at), {"set": run.set, "state": "ended"})

    def _setting(self, name: str, key: str, kind: str = "scenario") -> Any:
        """By a command, or else by an area that a player is in, or else as written."""
        stage, scenario = self.stage, self.stage.scenario
        if (ordered := stage.census.overrides.get(f"{kind} {name}", {}).get(key)) is not None:
            return ordered
        for override in scenario.overrides:
            if getattr(override, kind) == name and (value := getattr(override, key)) is not None:
                players = map(stage.at, stage.core.living.players())
                if any(inside(stage.areas[override.area], player.position) for player in players):
                    return value
        return getattr(
            scenario.spawn_scenarios[name] if kind == "scenario" else scenario.categories[name], key
        )

    def _recent_starts(self, scenario: str) -> list[int]:
        stage, spec = self.stage, self.stage.scenario.spawn_scenarios[scenario]
        return [
            tick
            for tick in stage.census.starts.get(scenario, ())
            if stage.tick - tick < stage.ticks(spec.recovery)
        ]

    def frequency(self, scenario: str) -> float:
        frequency: float = self._setting(scenario, "frequency")
        for _ in self._recent_starts(scenario):
            frequency *= self.stage.scenario.spawn_scenarios[scenario].decay
        return frequency

    def _verdict(self, spec: SetSpec) -> tuple[int, float]:
        return self.stage.core.living.verdict(
            Spawners.current().predicates.get(spec.predicate or "", 0), self.stage.locate(spec.at)
        )

    def refusal(self, name: str) -> Reason | None:
        """What holds it back, as a key and in words. Asking changes nothing."""
        census, spec = self.stage.census, self.specs[name]
        if not (census.enabled and census.switched.get(name, spec.enabled)) or census.cleared:
            return "disabled", "it, or the spawn manager, is disabled"
        if spec.stock is not None and census.used.get(name, 0) >= spec.stock:
            return "out_of_stock", "it is out of stock"
        return (
            self._in_the_world(spec)
            or self._in_its_scenario(name)
            or self._in_time(name)
            or self._in_place(spec)
            or self.in_supply(spec)
        )

    def _in_the_world(self, spec: SetSpec) -> Reason | None:
        stage, now = self.stage, hour(self.stage)
        if spec.hours and (now - spec.hours[0]) % 24 >= (
            (spec.hours[1] - spec.hours[0]) % 24 or 24
        ):
            return "hour", f"the hour is {now:.1f}"
        if variable := unmet(stage, spec.when):
            return "variable", f"the variable {variable} has another value"
        if (
            spec.alarm is not None
            and (
                level := alarm_level(
                    stage, alarm_area(stage, spec.alarm_area, stage.locate(spec.at))
                )
            )
            not in spec.alarm
        ):
            return "alarm", f"the alarm level is {level}"
        return None

    def _npcs_in(self, scenarios: list[str], more: SetSpec) -> int:
        runs = (
            run
            for run in self.stage.census.runs.values()
            if self.specs[run.set].scenario in scenarios
        )
        return sum(len(run.members) + len(run.borrowed) + run.awaited for run in runs) + sum(
            role.count for role in more.roles
        )

    def _in_its_scenario(self, name: str) -> Reason | None:
        stage, spec, scenarios = self.stage, self.specs[name], self.stage.scenario.spawn_scenarios
        scenario = scenarios[spec.scenario]
        running = [
            run.set
            for run in stage.census.runs.values()
            if self.specs[run.set].scenario == spec.scenario
        ]
        if not self._setting(spec.scenario, "enabled"):
            return "scenario_off", "its scenario is switched off"
        if name in running or len(running) >= scenario.max_running:
            return (
                "running",
                "it is running already" if name in running else "its scenario is running already",
            )
        if (
            scenario.max_npcs is not None
            and self._npcs_in([spec.scenario], spec) > scenario.max_npcs
        ):
            return "scenario_limit", "its scenario has all the NPCs that it may"
        if any(
            separation(stage.locate(self.specs[other].at), stage.locate(spec.at))
            < scenario.min_distance
            for other in running
        ):
            return "too_close", "another set of its scenario is running too near"
        for category in scenario.categories:
            most = stage.scenario.categories[category].max_npcs
            if not self._setting(category, "enabled", "category"):
                return "category_off", f"its category {category} is switched off"
            if (
                most is not None
                and self._npcs_in(
                    [one for one in scenarios if category in scenarios[one].categories], spec
                )
                > most
            ):
                return "category_limit", f"its category {category} is at its limit"
        return None

    def _in_time(self, name: str) -> Reason | None:
        stage, census, spec = self.stage, self.stage.census, self.specs[name]
        scenario = stage.scenario.spawn_scenarios[spec.scenario]
        own = scenario.instance_cooldown if spec.cooldown is None else spec.cooldown
        if name in census.ended_at and stage.tick < census.ended_at[name] + stage.ticks(own):
            return "cooldown", "it is cooling down"
        starts = census.starts.get(spec.scenario)
        if (
            starts
            and spec.scenario != census.next_scenario
            and stage.tick < starts[-1] + stage.ticks(scenario.cooldown)
        ):
            return "scenario_cooldown", "its scenario is cooling down"
        return (
            ("quest_lull", "a quest has just been finished")
            if stage.tick < census.lull_until
            else None
        )

    def _in_place(self, spec: SetSpec) -> Reason | None:
        if fault := VERDICTS[self._verdict(spec)[0]]:
            return "predicate", fault
        return ("on_screen", "it would appear on screen") if self.would_be_seen(spec) else None

    def would_be_seen(self, spec: SetSpec) -> bool:
        """Against its wishes. One that only borrows has nobody to hide."""
        return (
            not spec.in_view
            and not all(role.borrow for role in spec.roles)
            and self.stage.core.living.on_screen(*self.stage.locate(spec.at), 1)
        )

    def in_supply(self, spec: SetSpec) -> Reason | None:
        stage = self.stage
        wanted = sum(role.count for role in spec.roles if not role.borrow)
        if (
            wanted > max(self._manager.room, 0)
            and not stage.scenario.spawn_scenarios[spec.scenario].forces_places
        ):
            return "budget", NO_BUDGET
        area = alarm_area(stage, spec.alarm_area, stage.locate(spec.at))
        if any(role.channel and not candidates(stage, role.channel, area) for role in spec.roles):
            return "no_template", NO_TEMPLATE
        if any(role.node and not is_free(stage, stage.nodes[role.node]) for role in spec.roles):
            return "node_taken", "one of its nodes is taken"
        return (
            None
            if self._borrow(spec) is not None
            else ("nobody_free", "no NPC is free for a role that must be borrowed")
        )

    def _borrow(self, spec: SetSpec) -> list[tuple[Role, Actor]] | None:
        stage, found = self.stage, list[tuple[Role, Actor]]()
        for role in (role for role in spec.roles if role.borrow):
            at = stage.locate(role.node or "")
            free = [
                npc
                for npc in map(stage.at, stage.core.actors.near(*at, role.borrow or 0))
                if (npc.breed.name, npc.side) == (role.type, role.side)
                and not (npc.has(BUSY) or stage.tables.band[npc.slot])
                and all(npc is not taken for _, taken in found)
                and stage.can_reach(npc, at)
            ]
            if not free:
                return None
            found.append((role, min(free, key=lambda npc: separation(npc.position, at))))
        return found

    def start(self, name: str) -> None:
        """The caller has checked the supply."""
        stage, census, spec = self.stage, self.stage.census, self.specs[name]
        census.last_run_id += 1
        run = census.runs[census.last_run_id] = SetRun(
            name, stage.tick + stage.ticks(spec.seconds) if spec.seconds else None
        )
        census.used[name] = census.used.get(name, 0) + 1
        census.starts[spec.scenario] = [*self._recent_starts(spec.scenario)[-100:], stage.tick]
        if census.next_scenario == spec.scenario:
            census.next_scenario = None
        stage.events.emit(SET, stage.locate(spec.at), {"set": name, "state": "started"})
        for role, npc in self._borrow(spec) or ():
            run.borrowed.append(npc.handle)
            _send_to_node(npc, role.node)
        self.fill(census.last_run_id)

    def missing(self, number: int) -> list[tuple[int, Role, int]]:
        """Each role that has empty places, with its entry among the duties and how many."""
        run = self.stage.census.runs[number]
        self._count(number, run)
        roles = enumerate(self.specs[run.set].roles, self._first_role[run.set])
        return [
            (origin, role, short)
            for origin, role in roles
            if not role.borrow and (short := role.count - run.roles.count(origin))
        ]

    def fill(self, number: int) -> None:
        stage, run = self.stage, self.stage.census.runs[number]
        spec = self.specs[run.set]
        at, bands = stage.locate(spec.at), stage.scenario.predicates.get(spec.predicate or "", ())
        shy = not spec.in_view or any(band.off_screen for band in bands)
        # Only a game's `force` starts a shy one on screen.
        hidden = shy and not stage.core.living.on_screen(*at, 1)
        area = alarm_area(stage, spec.alarm_area, at)
        forced = stage.scenario.spawn_scenarios[spec.scenario].forces_places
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
        self.stage.census.runs[request.source[1]].awaited -= request.count

    def _arrived(self, request: Request, npc: Actor) -> None:
        stage, run = self.stage, self.stage.census.runs[request.source[1]]
        spec, origin = self.specs[run.set], request.origin or 0
        self._count(request.source[1], run)
        first = stage.holder_of(run.members[0]) if run.members else None
        run.awaited -= 1
        run.members.append(npc.handle)
        run.roles.append(origin)
        if (
            spec.band
            and first
            and stage.allied((stage.holder_of(first.band.leader) or first).side, npc.side)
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
