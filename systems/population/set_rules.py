"""What keeps a set from starting, and how likely it is to start. It changes nothing."""

from typing import Any

from ...components.population import SetHistory, SetRun
from ...config.schema.sets import Role, SetSpec
from ...native import distance_between, walk_estimate, xyz
from ..core import Actor, Game, Is
from ..core.entities import find_all
from ..map import is_free
from .channels import Channels, unmet_variable
from .spawn_manager import NO_BUDGET, NO_TEMPLATE, SpawnManager
from .spawners import VERDICTS, Spawners

# Why a set cannot start: a key, and the same in words.
Reason = tuple[str, str]
# A set does not borrow an NPC that has any of these conditions.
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


class SetRules:
    """The checks that a set must pass before it starts."""

    def __init__(
        self, game: Game, spawners: Spawners, channels: Channels, manager: SpawnManager
    ) -> None:
        self.game = game
        self._spawners = spawners
        self._channels = channels
        self._manager = manager
        self.history = game.singleton(SetHistory)

    def setting(self, name: str, key: str, kind: str = "scenario") -> Any:
        """A scenario's or category's setting: from a command, a player's area, or as written."""
        scenario = self.game.scenario
        if (commanded := self.history.overrides.get(f"{kind} {name}", {}).get(key)) is not None:
            return commanded
        for override in scenario.overrides:
            if getattr(override, kind) == name and (value := getattr(override, key)) is not None:
                players = map(self.game.actors.at, self.game.core.population.players())
                if any(
                    self.game.places.inside(self.game.places.areas[override.area], player.position)
                    for player in players
                ):
                    return value
        return getattr(
            scenario.spawn_scenarios[name] if kind == "scenario" else scenario.categories[name], key
        )

    def recent_starts(self, scenario: str) -> list[int]:
        spec = self.game.scenario.spawn_scenarios[scenario]
        return [
            tick
            for tick in self.history.starts.get(scenario, ())
            if self.game.tick - tick < self.game.ticks(spec.recovery)
        ]

    def frequency(self, scenario: str) -> float:
        """The chance that a scenario's set starts, lowered by each of its recent starts."""
        chance: float = self.setting(scenario, "frequency")
        for _ in self.recent_starts(scenario):
            chance *= self.game.scenario.spawn_scenarios[scenario].decay
        return chance

    def verdict(self, spec: SetSpec) -> tuple[int, float]:
        """The result of the set's predicate: an index into VERDICTS, and a weight."""
        return self.game.core.population.verdict(
            self._spawners.predicates.get(spec.predicate or "", 0), self.game.places.locate(spec.at)
        )

    def refusal(self, name: str) -> Reason | None:
        """The first check that the set fails, or None."""
        census = self.game.census
        spec = self.game.scenario.sets[name]
        if not (census.enabled and self.history.switched.get(name, spec.enabled)) or census.cleared:
            return "disabled", "it, or the spawn manager, is disabled"
        if spec.stock is not None and self.history.used.get(name, 0) >= spec.stock:
            return "out_of_stock", "it is out of stock"
        return (
            self._check_world(spec)
            or self._check_scenario(name)
            or self._check_cooldowns(name)
            or self._check_place(spec)
            or self.check_supply(spec)
        )

    def _check_world(self, spec: SetSpec) -> Reason | None:
        if not self.game.is_within_hours(spec.hours):
            return "hour", f"the hour is {self.game.hour:.1f}"
        if variable := unmet_variable(self.game, spec.when):
            return "variable", f"the variable {variable} has another value"
        if spec.alarm is not None:
            level = self._channels.alarm_level(
                self._channels.alarm_area(spec.alarm_area, self.game.places.locate(spec.at))
            )
            if level not in spec.alarm:
                return "alarm", f"the alarm level is {level}"
        return None

    def _npc_count(self, scenarios: list[str], more: SetSpec) -> int:
        """How many NPCs these scenarios would have if one more set started."""
        runs = (
            run
            for run in find_all(SetRun)
            if self.game.scenario.sets[run.set].scenario in scenarios
        )
        return sum(len(run.members) + len(run.borrowed) + run.awaited for run in runs) + sum(
            role.count for role in more.roles
        )

    def _check_scenario(self, name: str) -> Reason | None:
        spec = self.game.scenario.sets[name]
        scenarios = self.game.scenario.spawn_scenarios
        scenario = scenarios[spec.scenario]
        running = [
            run.set
            for run in find_all(SetRun)
            if self.game.scenario.sets[run.set].scenario == spec.scenario
        ]
        if not self.setting(spec.scenario, "enabled"):
            return "scenario_off", "its scenario is switched off"
        if name in running or len(running) >= scenario.max_running:
            return (
                "running",
                "it is running already" if name in running else "its scenario is running already",
            )
        if (
            scenario.max_npcs is not None
            and self._npc_count([spec.scenario], spec) > scenario.max_npcs
        ):
            return "scenario_limit", "its scenario has all the NPCs that it may"
        if any(
            distance_between(
                self.game.places.locate(self.game.scenario.sets[other].at),
                self.game.places.locate(spec.at),
            )
            < scenario.min_distance
            for other in running
        ):
            return "too_close", "another set of its scenario is running too near"
        for category in scenario.categories:
            limit = self.game.scenario.categories[category].max_npcs
            if not self.setting(category, "enabled", "category"):
                return "category_off", f"its category {category} is switched off"
            in_category = [one for one in scenarios if category in scenarios[one].categories]
            if limit is not None and self._npc_count(in_category, spec) > limit:
                return "category_limit", f"its category {category} is at its limit"
        return None

    def _check_cooldowns(self, name: str) -> Reason | None:
        spec = self.game.scenario.sets[name]
        scenario = self.game.scenario.spawn_scenarios[spec.scenario]
        cooldown = scenario.instance_cooldown if spec.cooldown is None else spec.cooldown
        if name in self.history.ended_at and self.game.tick < self.history.ended_at[
            name
        ] + self.game.ticks(cooldown):
            return "cooldown", "it is cooling down"
        starts = self.history.starts.get(spec.scenario)
        if (
            starts
            and spec.scenario != self.history.next_scenario
            and self.game.tick < starts[-1] + self.game.ticks(scenario.cooldown)
        ):
            return "scenario_cooldown", "its scenario is cooling down"
        return (
            ("quest_lull", "a quest has just been finished")
            if self.game.tick < self.history.lull_until
            else None
        )

    def _check_place(self, spec: SetSpec) -> Reason | None:
        if fault := VERDICTS[self.verdict(spec)[0]]:
            return "predicate", fault
        return ("on_screen", "it would appear on screen") if self.would_be_seen(spec) else None

    def would_be_seen(self, spec: SetSpec) -> bool:
        """Whether a set that must spawn unseen is on screen. One that only borrows spawns no
        NPC."""
        return (
            not spec.in_view
            and not all(role.borrow for role in spec.roles)
            and self.game.core.population.on_screen(*xyz(self.game.places.locate(spec.at)), 1)
        )

    def check_supply(self, spec: SetSpec) -> Reason | None:
        """Checks that the budget, templates, nodes and NPCs to borrow are all available."""
        wanted = sum(role.count for role in spec.roles if not role.borrow)
        if (
            wanted > max(self._manager.room, 0)
            and not self.game.scenario.spawn_scenarios[spec.scenario].forces_places
        ):
            return "budget", NO_BUDGET
        area = self._channels.alarm_area(spec.alarm_area, self.game.places.locate(spec.at))
        if any(
            role.channel and not self._channels.candidates(role.channel, area)
            for role in spec.roles
        ):
            return "no_template", NO_TEMPLATE
        if any(
            role.node and not is_free(self.game, self.game.places.nodes[role.node])
            for role in spec.roles
        ):
            return "node_taken", "one of its nodes is taken"
        return (
            None
            if self.find_borrowed(spec) is not None
            else ("nobody_free", "no NPC is free for a role that must be borrowed")
        )

    def find_borrowed(self, spec: SetSpec) -> list[tuple[Role, Actor]] | None:
        """The nearest free NPC for each role that borrows one, or None if a role has none."""
        found = list[tuple[Role, Actor]]()
        for role in (role for role in spec.roles if role.borrow):
            at = self.game.places.locate(role.node or "")
            free = [
                npc
                for npc in map(
                    self.game.actors.at, self.game.core.actors.near(*xyz(at), role.borrow or 0)
                )
                if (npc.archetype.name, npc.side) == (role.type, role.side)
                and not (npc.has(BUSY) or self.game.tables.band[npc.slot])
                and all(npc is not taken for _, taken in found)
                and npc.can_reach(at)
            ]
            if not free:
                return None
            found.append((role, min(free, key=lambda npc: walk_estimate(npc.position, at))))
        return found
