"""What holds a set back, and how likely it is otherwise. Asking changes nothing."""

from typing import Any

from ...config.schema.population import Role, SetSpec
from ...native import separation
from ..core import Actor, Game, Is
from ..map import inside, is_free
from .channels import alarm_area, alarm_level, candidates, hour, unmet
from .spawn_manager import NO_BUDGET, NO_TEMPLATE, SpawnManager
from .spawners import VERDICTS, Spawners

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


def setting(game: Game, name: str, key: str, kind: str = "scenario") -> Any:
    """By a command, or else by an area that a player is in, or else as written."""
    scenario = game.scenario
    if (ordered := game.census.overrides.get(f"{kind} {name}", {}).get(key)) is not None:
        return ordered
    for override in scenario.overrides:
        if getattr(override, kind) == name and (value := getattr(override, key)) is not None:
            players = map(game.actors.at, game.core.population.players())
            if any(inside(game.places.areas[override.area], player.position) for player in players):
                return value
    return getattr(
        scenario.spawn_scenarios[name] if kind == "scenario" else scenario.categories[name], key
    )


def recent_starts(game: Game, scenario: str) -> list[int]:
    spec = game.scenario.spawn_scenarios[scenario]
    return [
        tick
        for tick in game.census.starts.get(scenario, ())
        if game.tick - tick < game.ticks(spec.recovery)
    ]


def frequency(game: Game, scenario: str) -> float:
    chance: float = setting(game, scenario, "frequency")
    for _ in recent_starts(game, scenario):
        chance *= game.scenario.spawn_scenarios[scenario].decay
    return chance


def verdict(game: Game, spec: SetSpec) -> tuple[int, float]:
    return game.core.population.verdict(
        Spawners.current().predicates.get(spec.predicate or "", 0), game.places.locate(spec.at)
    )


def refusal(game: Game, name: str) -> Reason | None:
    """What holds it back, as a key and in words."""
    census, spec = game.census, game.scenario.sets[name]
    if not (census.enabled and census.switched.get(name, spec.enabled)) or census.cleared:
        return "disabled", "it, or the spawn manager, is disabled"
    if spec.stock is not None and census.used.get(name, 0) >= spec.stock:
        return "out_of_stock", "it is out of stock"
    return (
        _in_the_world(game, spec)
        or _in_its_scenario(game, name)
        or _in_time(game, name)
        or _in_place(game, spec)
        or in_supply(game, spec)
    )


def _in_the_world(game: Game, spec: SetSpec) -> Reason | None:
    now = hour(game)
    if spec.hours and (now - spec.hours[0]) % 24 >= ((spec.hours[1] - spec.hours[0]) % 24 or 24):
        return "hour", f"the hour is {now:.1f}"
    if variable := unmet(game, spec.when):
        return "variable", f"the variable {variable} has another value"
    if spec.alarm is not None:
        level = alarm_level(game, alarm_area(game, spec.alarm_area, game.places.locate(spec.at)))
        if level not in spec.alarm:
            return "alarm", f"the alarm level is {level}"
    return None


def _npcs_in(game: Game, scenarios: list[str], more: SetSpec) -> int:
    runs = (
        run
        for run in game.census.runs.values()
        if game.scenario.sets[run.set].scenario in scenarios
    )
    return sum(len(run.members) + len(run.borrowed) + run.awaited for run in runs) + sum(
        role.count for role in more.roles
    )


def _in_its_scenario(game: Game, name: str) -> Reason | None:
    spec, scenarios = game.scenario.sets[name], game.scenario.spawn_scenarios
    scenario = scenarios[spec.scenario]
    running = [
        run.set
        for run in game.census.runs.values()
        if game.scenario.sets[run.set].scenario == spec.scenario
    ]
    if not setting(game, spec.scenario, "enabled"):
        return "scenario_off", "its scenario is switched off"
    if name in running or len(running) >= scenario.max_running:
        return (
            "running",
            "it is running already" if name in running else "its scenario is running already",
        )
    if scenario.max_npcs is not None and _npcs_in(game, [spec.scenario], spec) > scenario.max_npcs:
        return "scenario_limit", "its scenario has all the NPCs that it may"
    if any(
        separation(game.places.locate(game.scenario.sets[other].at), game.places.locate(spec.at))
        < scenario.min_distance
        for other in running
    ):
        return "too_close", "another set of its scenario is running too near"
    for category in scenario.categories:
        most = game.scenario.categories[category].max_npcs
        if not setting(game, category, "enabled", "category"):
            return "category_off", f"its category {category} is switched off"
        kin = [one for one in scenarios if category in scenarios[one].categories]
        if most is not None and _npcs_in(game, kin, spec) > most:
            return "category_limit", f"its category {category} is at its limit"
    return None


def _in_time(game: Game, name: str) -> Reason | None:
    census, spec = game.census, game.scenario.sets[name]
    scenario = game.scenario.spawn_scenarios[spec.scenario]
    own = scenario.instance_cooldown if spec.cooldown is None else spec.cooldown
    if name in census.ended_at and game.tick < census.ended_at[name] + game.ticks(own):
        return "cooldown", "it is cooling down"
    starts = census.starts.get(spec.scenario)
    if (
        starts
        and spec.scenario != census.next_scenario
        and game.tick < starts[-1] + game.ticks(scenario.cooldown)
    ):
        return "scenario_cooldown", "its scenario is cooling down"
    return (
        ("quest_lull", "a quest has just been finished") if game.tick < census.lull_until else None
    )


def _in_place(game: Game, spec: SetSpec) -> Reason | None:
    if fault := VERDICTS[verdict(game, spec)[0]]:
        return "predicate", fault
    return ("on_screen", "it would appear on screen") if would_be_seen(game, spec) else None


def would_be_seen(game: Game, spec: SetSpec) -> bool:
    """Against its wishes. One that only borrows has nobody to hide."""
    return (
        not spec.in_view
        and not all(role.borrow for role in spec.roles)
        and game.core.population.on_screen(*game.places.locate(spec.at), 1)
    )


def in_supply(game: Game, spec: SetSpec) -> Reason | None:
    wanted = sum(role.count for role in spec.roles if not role.borrow)
    if (
        wanted > max(SpawnManager.current().room, 0)
        and not game.scenario.spawn_scenarios[spec.scenario].forces_places
    ):
        return "budget", NO_BUDGET
    area = alarm_area(game, spec.alarm_area, game.places.locate(spec.at))
    if any(role.channel and not candidates(game, role.channel, area) for role in spec.roles):
        return "no_template", NO_TEMPLATE
    if any(role.node and not is_free(game, game.places.nodes[role.node]) for role in spec.roles):
        return "node_taken", "one of its nodes is taken"
    return (
        None
        if borrowed(game, spec) is not None
        else ("nobody_free", "no NPC is free for a role that must be borrowed")
    )


def borrowed(game: Game, spec: SetSpec) -> list[tuple[Role, Actor]] | None:
    found = list[tuple[Role, Actor]]()
    for role in (role for role in spec.roles if role.borrow):
        at = game.places.locate(role.node or "")
        free = [
            npc
            for npc in map(game.actors.at, game.core.actors.near(*at, role.borrow or 0))
            if (npc.archetype.name, npc.side) == (role.type, role.side)
            and not (npc.has(BUSY) or game.tables.band[npc.slot])
            and all(npc is not taken for _, taken in found)
            and npc.can_reach(at)
        ]
        if not free:
            return None
        found.append((role, min(free, key=lambda npc: separation(npc.position, at))))
    return found
