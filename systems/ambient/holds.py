"""What holds a set back, and how likely it is otherwise. Asking changes nothing."""

from typing import Any

from ...config.population import Role, SetSpec
from ...native import separation
from ..stage import Actor, Is, Stage
from ..terrain import inside, is_free
from .channels import alarm_area, alarm_level, candidates, hour, unmet
from .manager import NO_BUDGET, NO_TEMPLATE, SpawnManager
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


def setting(stage: Stage, name: str, key: str, kind: str = "scenario") -> Any:
    """By a command, or else by an area that a player is in, or else as written."""
    scenario = stage.scenario
    if (ordered := stage.census.overrides.get(f"{kind} {name}", {}).get(key)) is not None:
        return ordered
    for override in scenario.overrides:
        if getattr(override, kind) == name and (value := getattr(override, key)) is not None:
            players = map(stage.at, stage.core.population.players())
            if any(inside(stage.areas[override.area], player.position) for player in players):
                return value
    return getattr(
        scenario.spawn_scenarios[name] if kind == "scenario" else scenario.categories[name], key
    )


def recent_starts(stage: Stage, scenario: str) -> list[int]:
    spec = stage.scenario.spawn_scenarios[scenario]
    return [
        tick
        for tick in stage.census.starts.get(scenario, ())
        if stage.tick - tick < stage.ticks(spec.recovery)
    ]


def frequency(stage: Stage, scenario: str) -> float:
    chance: float = setting(stage, scenario, "frequency")
    for _ in recent_starts(stage, scenario):
        chance *= stage.scenario.spawn_scenarios[scenario].decay
    return chance


def verdict(stage: Stage, spec: SetSpec) -> tuple[int, float]:
    return stage.core.population.verdict(
        Spawners.current().predicates.get(spec.predicate or "", 0), stage.locate(spec.at)
    )


def refusal(stage: Stage, name: str) -> Reason | None:
    """What holds it back, as a key and in words."""
    census, spec = stage.census, stage.scenario.sets[name]
    if not (census.enabled and census.switched.get(name, spec.enabled)) or census.cleared:
        return "disabled", "it, or the spawn manager, is disabled"
    if spec.stock is not None and census.used.get(name, 0) >= spec.stock:
        return "out_of_stock", "it is out of stock"
    return (
        _in_the_world(stage, spec)
        or _in_its_scenario(stage, name)
        or _in_time(stage, name)
        or _in_place(stage, spec)
        or in_supply(stage, spec)
    )


def _in_the_world(stage: Stage, spec: SetSpec) -> Reason | None:
    now = hour(stage)
    if spec.hours and (now - spec.hours[0]) % 24 >= ((spec.hours[1] - spec.hours[0]) % 24 or 24):
        return "hour", f"the hour is {now:.1f}"
    if variable := unmet(stage, spec.when):
        return "variable", f"the variable {variable} has another value"
    if spec.alarm is not None:
        level = alarm_level(stage, alarm_area(stage, spec.alarm_area, stage.locate(spec.at)))
        if level not in spec.alarm:
            return "alarm", f"the alarm level is {level}"
    return None


def _npcs_in(stage: Stage, scenarios: list[str], more: SetSpec) -> int:
    runs = (
        run
        for run in stage.census.runs.values()
        if stage.scenario.sets[run.set].scenario in scenarios
    )
    return sum(len(run.members) + len(run.borrowed) + run.awaited for run in runs) + sum(
        role.count for role in more.roles
    )


def _in_its_scenario(stage: Stage, name: str) -> Reason | None:
    spec, scenarios = stage.scenario.sets[name], stage.scenario.spawn_scenarios
    scenario = scenarios[spec.scenario]
    running = [
        run.set
        for run in stage.census.runs.values()
        if stage.scenario.sets[run.set].scenario == spec.scenario
    ]
    if not setting(stage, spec.scenario, "enabled"):
        return "scenario_off", "its scenario is switched off"
    if name in running or len(running) >= scenario.max_running:
        return (
            "running",
            "it is running already" if name in running else "its scenario is running already",
        )
    if scenario.max_npcs is not None and _npcs_in(stage, [spec.scenario], spec) > scenario.max_npcs:
        return "scenario_limit", "its scenario has all the NPCs that it may"
    if any(
        separation(stage.locate(stage.scenario.sets[other].at), stage.locate(spec.at))
        < scenario.min_distance
        for other in running
    ):
        return "too_close", "another set of its scenario is running too near"
    for category in scenario.categories:
        most = stage.scenario.categories[category].max_npcs
        if not setting(stage, category, "enabled", "category"):
            return "category_off", f"its category {category} is switched off"
        kin = [one for one in scenarios if category in scenarios[one].categories]
        if most is not None and _npcs_in(stage, kin, spec) > most:
            return "category_limit", f"its category {category} is at its limit"
    return None


def _in_time(stage: Stage, name: str) -> Reason | None:
    census, spec = stage.census, stage.scenario.sets[name]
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
        ("quest_lull", "a quest has just been finished") if stage.tick < census.lull_until else None
    )


def _in_place(stage: Stage, spec: SetSpec) -> Reason | None:
    if fault := VERDICTS[verdict(stage, spec)[0]]:
        return "predicate", fault
    return ("on_screen", "it would appear on screen") if would_be_seen(stage, spec) else None


def would_be_seen(stage: Stage, spec: SetSpec) -> bool:
    """Against its wishes. One that only borrows has nobody to hide."""
    return (
        not spec.in_view
        and not all(role.borrow for role in spec.roles)
        and stage.core.population.on_screen(*stage.locate(spec.at), 1)
    )


def in_supply(stage: Stage, spec: SetSpec) -> Reason | None:
    wanted = sum(role.count for role in spec.roles if not role.borrow)
    if (
        wanted > max(SpawnManager.current().room, 0)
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
        if borrowed(stage, spec) is not None
        else ("nobody_free", "no NPC is free for a role that must be borrowed")
    )


def borrowed(stage: Stage, spec: SetSpec) -> list[tuple[Role, Actor]] | None:
    found = list[tuple[Role, Actor]]()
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
