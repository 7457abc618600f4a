"""The commands for the spawn manager, spawners, sets, summons, variables, time and cameras."""

from collections.abc import Mapping
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from ...components.lifecycle import Corpses
from ...components.population import FromSummon, Request
from ...config.checks.population import budget_fault
from ...config.schema.data import is_number
from ...config.schema.population import MAX_VARIABLE, Levels, Variable
from ...config.schema.sets import SpawnAdjustment
from ...config.schema.values import (
    ActorRef,
    Angle,
    Heading,
    Hour,
    Integer,
    Metres,
    Name,
    Place,
    Point,
)
from ...native import xyz
from ..core import Command, CommandError, Game, SweepCommand, capped_work, command, look_up, names
from ..planner import Gates
from .sets import Sets
from .spawn_manager import SpawnManager
from .spawners import Spawners


@command("spawning")
class SwitchSpawning(Command):
    """Enables or disables the spawn manager, or one spawner. Requests wait while the manager is
    disabled."""

    enabled: bool = Field(description="True enables spawning, and false disables it.")
    spawner: str | None = names(
        "spawner", "The name of one spawner to switch; by default, the whole spawn manager.", None
    )

    def apply(self, game: Game, spawners: Spawners) -> None:
        if self.spawner is None:
            game.census.enabled = self.enabled
        else:
            spawners.enabled[look_up(spawners.rows, self.spawner, "spawner")] = self.enabled


@command("clear_ambient")
class ClearAmbient(SweepCommand):
    """Drops all spawn requests, and removes every ambient NPC, a few in each tick. A sim event that
    is under way goes on. The result has the `count` of NPCs to be removed."""

    WORK = 40
    WORK_PER_ACTOR = 1

    def apply(self, game: Game, manager: SpawnManager) -> dict[str, object]:
        return {"count": manager.clear()}


@command("budget")
class SwitchBudget(Command):
    """Switches to another population budget. NPCs over the new budget stay until they leave."""

    budget: str | None = names(
        "budget", "The name of one of `[budgets]`; by default, `[budget]`.", None
    )

    def apply(self, game: Game) -> None:
        scenario = game.scenario
        budget = (
            scenario.budget
            if self.budget is None
            else look_up(scenario.budgets, self.budget, "budget")
        )
        others = len(game.actors) - game.census.living - len(game.singleton(Corpses).oldest_first)
        if fault := budget_fault(budget, scenario, others):
            raise CommandError(f"budget: {fault}", "limit")
        game.census.budget = self.budget


@command("set_variable")
class SetVariable(Command):
    """Changes a world variable. The result has its new `value`."""

    variable: str = names("variable", "The name of one of `[variables]`.")
    value: Variable | None = Field(
        None,
        description="The new value: true or false, a number, or text. Give either this or `add`.",
    )
    add: float | None = Field(
        None, ge=-MAX_VARIABLE, le=MAX_VARIABLE, description="A number to add to the variable."
    )

    @model_validator(mode="after")
    def _value_or_add(self) -> Self:
        if (self.value is None) == (self.add is None):
            raise ValueError(
                "value: is required" if self.add is None else "give either value or add"
            )
        return self

    def apply(self, game: Game, gates: Gates) -> dict[str, object]:
        old, value = look_up(game.environment.variables, self.variable, "variable"), self.value
        if self.add is not None:
            if not is_number(old):
                raise CommandError("add: the variable is not a number", "refused")
            value = max(-MAX_VARIABLE, min(old + self.add, MAX_VARIABLE))
        game.environment.variables[self.variable] = value
        if value != old or type(value) is not type(old):
            gates.on_variable_changed(self.variable)
        return {"value": value}


@command("set_hour")
class SetHour(Command):
    """Changes the time of day."""

    hour: Hour = Field(description="The new time of day, in hours from 0 to 24.")

    def apply(self, game: Game) -> None:
        game.environment.first_hour += self.hour - game.hour


@command("difficulty")
class SetDifficulty(Command):
    """Changes the difficulty range. It picks each channel's table, and the levels of NPCs from
    those tables are drawn from it."""

    range: Levels = Field(description="The new range of levels, as [lowest, highest].")

    def apply(self, game: Game) -> None:
        game.census.difficulty = self.range


@command("lock_template")
class LockTemplate(Command):
    """Locks a template so that no channel picks it, or unlocks it."""

    template: str = names("template", "The name of one of `[templates]`.")
    locked: bool = Field(True, description="True locks the template, and false unlocks it.")

    def apply(self, game: Game) -> None:
        look_up(game.scenario.templates, self.template, "template")
        game.census.locks[self.template] = self.locked


@command("camera")
class SetCamera(Command):
    """Adds, moves or removes a camera. What a camera sees counts as on screen, like what a player
    sees."""

    name: Name = Field(description="The name of the camera. A new name adds a camera.")
    at: Point | None = Field(
        None, description="Where the camera is. Leave it out to remove the camera."
    )
    heading: Heading = Field(0.0, description="The direction that the camera looks in, in degrees.")
    angle: Angle = Field(90.0, description="The camera's whole field of view, in degrees.")
    range: Metres = Field(50.0, gt=0, description="How far the camera sees, in metres.")
    height: Metres = Field(2.0, description="The camera's height above the ground, in metres.")

    def apply(self, game: Game) -> None:
        at, reach = (game.places.on_the_map(self.at), self.range) if self.at else ((0.0, 0.0), 0.0)
        if not game.core.population.set_camera(
            self.name.encode(), *xyz(at), self.height, self.heading, self.angle, reach
        ):
            if self.at:
                raise CommandError("there is no room for more cameras", "limit")
            raise CommandError("name: there is no such camera", "not_found")


@command("spawn_set")
class ControlSet(Command):
    """Starts, enables, disables, restocks or refills a set."""

    WORK = 100

    set: str = names("set", "The name of one of `[sets]`.")
    action: Literal["force", "enable", "disable", "restock", "replenish"] = Field(
        "force",
        description="What to do. `force` starts the set whatever holds it back, unless it is"
        " running or its NPCs or nodes cannot be supplied. `enable` and `disable` switch it on and"
        " off. `restock` restores its `stock`. `replenish` replaces the lost members of a running"
        " set.",
    )

    @classmethod
    def work(cls, game: Game, fields: Mapping[str, Any]) -> float:
        members = sum(role.count for role in game.scenario.sets[fields["set"]].roles)
        return cls.WORK + capped_work(game, 10 * members)

    def apply(self, game: Game, sets: Sets, manager: SpawnManager) -> None:
        spec = look_up(sets.specs, self.set, "set")
        running = next((run for run in sets.runs.values() if run.set == self.set), None)
        if self.action == "restock":
            sets.history.used.pop(self.set, None)
        elif self.action in ("enable", "disable"):
            sets.history.switched[self.set] = self.action == "enable"
        elif self.action == "force":
            if (
                reason := ("", "it is running already")
                if running
                else sets.rules.check_supply(spec)
            ):
                raise CommandError(f"set: {reason[1]}", "refused")
            sets.start(self.set)
        else:
            if running is None or running.awaited:
                raise CommandError("set: is not running, or has yet to fill", "refused")
            if sets.rules.would_be_seen(spec):
                raise CommandError("set: they would appear on screen", "refused")
            missing = sum(count for *_, count in sets.missing(running))
            if (
                missing > max(manager.room, 0)
                and not game.scenario.spawn_scenarios[spec.scenario].forces_places
            ):
                raise CommandError("set: there is no room in the budget", "limit")
            sets.fill(running)


@command("override")
class Override(SpawnAdjustment, Command):
    """Overrides the settings of a spawn scenario or a category. A setting that is left out goes
    back to how it was written."""

    WORK = 40

    def apply(self, game: Game, sets: Sets) -> None:
        if self.scenario is not None:
            look_up(game.scenario.spawn_scenarios, self.scenario, "scenario")
        else:
            look_up(game.scenario.categories, self.category or "", "category")
        key = f"category {self.category}" if self.scenario is None else f"scenario {self.scenario}"
        sets.history.overrides[key] = self.model_dump(include={"enabled", "priority", "frequency"})


@command("quest_finished")
class QuestFinished(Command):
    """Says that a quest has finished, which holds all sets back for `population.quest_lull`
    seconds."""

    def apply(self, game: Game, sets: Sets) -> None:
        sets.history.lull_until = game.tick + game.ticks(game.scenario.population.quest_lull)


@command("summon")
class Summon(Command):
    """Requests NPCs from a channel. The result has how many are `queued`, and the name of the
    `ambush` set that started instead, or nil."""

    WORK = 100

    channel: str = names("channel", "The name of the channel that the NPCs are drawn from.")
    count: Integer = Field(1, ge=1, le=1 << 20, description="How many NPCs to summon.")
    summon: str = names(
        "summon", "The name of one of `[summons]`, which says how the NPCs appear.", "plain"
    )
    by: ActorRef | None = names(
        "actor", "The actor that summons the NPCs. Give this, `at` or both.", None
    )
    at: Place | None = names(
        "node", "The place that the NPCs are summoned to; by default, where the summoner is.", None
    )

    @model_validator(mode="after")
    def _needs_a_place(self) -> Self:
        if self.by is None and self.at is None:
            raise ValueError("give by, at or both")
        return self

    def apply(self, game: Game, sets: Sets, manager: SpawnManager) -> dict[str, object]:
        look_up(game.scenario.channels, self.channel, "channel")
        summon_spec = look_up(game.scenario.summons, self.summon, "summon")
        summoner = None if self.by is None else game.actors.find(self.by, "by", alive=True)
        at = (
            summoner.position
            if summoner and self.at is None
            else game.places.on_the_map(self.at or "", near=summoner)
        )
        streams = dict(game.streams.states)
        if (
            summon_spec.ambush
            and sets.rules.refusal(summon_spec.ambush) is None
            and game.random("sets") < summon_spec.ambush_chance
        ):
            sets.start(summon_spec.ambush)
            return {"queued": 0, "ambush": summon_spec.ambush}
        request = Request(
            FromSummon(),
            at,
            self.count,
            channel=self.channel,
            summon=self.summon,
            leader=summoner.handle if summoner else 0,
        )
        try:
            manager.summon(request)
        except CommandError:
            game.streams.states = streams  # a refused command changes nothing
            raise
        return {"queued": self.count, "ambush": None}
