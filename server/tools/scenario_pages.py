"""Says which page of the reference has each table of a scenario file, and under what heading."""

from typing import NamedTuple

from pydantic import BaseModel

from ...config.schema import (
    abilities,
    alertness,
    armies,
    characters,
    combat,
    dungeon,
    groups,
    inventory,
    jobs,
    light,
    melee,
    perception,
    players,
    population,
    positions,
    scenario,
    sets,
    settings,
    siege,
    sim_events,
    trees,
    weapons,
)
from ...config.schema import map as maps


class ScenarioPage(NamedTuple):
    title: str
    summary: str
    # By heading.
    tables: dict[str, type[BaseModel]]


def _parts(*kinds: str) -> dict[str, type[BaseModel]]:
    return {f"The part `{kind}`": model for kind in kinds if (model := characters.PARTS[kind])}


# By file name.
SCENARIO_PAGES = {
    "world": ScenarioPage(
        "the world",
        "The top of a file, general settings, limits, sides, actors and the script.",
        {
            "The top of a file": scenario.Scenario,
            "`[world]`": settings.WorldSettings,
            "`[movement]`": settings.MovementSettings,
            "`[limits]`": settings.Limits,
            "`[players]`": players.PlayerSettings,
            "`[sides.NAME]`": scenario.Side,
            "`[[actors]]`": scenario.ActorSpec,
            "A waypoint": jobs.Waypoint,
            "A shift of a `schedule`": jobs.Shift,
            "`[formations.NAME]`": scenario.Formation,
            "`[[script]]`": scenario.ScriptTrigger,
            "`[scale]`": scenario.Scale,
        },
    ),
    "maps": ScenarioPage(
        "maps",
        "Cells, floors, terrain, doors, links, obstacles, light, nodes and areas.",
        {
            "`[map]`": maps.MapSpec,
            "`[[map.floors]]`": maps.Floor,
            "`[map.blocks]`": maps.Blocks,
            "`[[map.patches]]`": maps.Patch,
            "`[map.legend.GLYPH]`": maps.Terrain,
            "`[map.doors.NAME]`": maps.Door,
            "`[map.links.NAME]`": maps.Link,
            "`[map.obstacles.NAME]`": maps.Obstacle,
            "`[map.lights.NAME]`": light.Light,
            "An hour of the map's `light`": light.Daylight,
            "`[map.nodes.NAME]`": maps.Node,
            "`[map.areas.NAME]`": maps.Area,
            "An area's `alarm`": maps.Alarm,
            "`[map.exits.NAME]`": maps.Exit,
        },
    ),
    "characters": ScenarioPage(
        "characters",
        "Character types, bodies, plan trees, traits, buffs and items.",
        {
            "`[types.NAME]`": characters.CharacterType,
            **_parts("body", "speed", "talk", "context"),
            "A type's `greeting`": combat.Greeting,
            "`[trees.NAME]`": trees.Tree,
            "A tree's entry": trees.Entry,
            "An entry in a tree's `add`": trees.Addition,
            "`[traits.NAME]`": inventory.Trait,
            "A trait's `gang`": inventory.Gang,
            "`[buffs.NAME]`": inventory.Buff,
            "`[items.NAME]`": inventory.Item,
        },
    ),
    "perception": ScenarioPage(
        "perception",
        "Senses, memory, alertness, searches, alarm runs and the choice of a target.",
        {
            "`[senses]`": perception.SenseSettings,
            "`[senses.alert_delays]`": perception.AlertDelays,
            "`[weathers.NAME]`, and the `senses` of a side or a level": perception.Acuity,
            "`[levels.NAME]`": alertness.Level,
            **_parts("sight", "hearing", "smell", "sensors", "stimuli", "memory"),
            "`memory.allies`": perception.AllyMemory,
            **_parts("alertness"),
            "`alertness.sinks`": alertness.AlertDecay,
            **_parts("pursuit", "alarm", "targeting"),
            "`targeting.tuning.SELECT`": alertness.SelectTuning,
            **_parts("threat"),
            "`threat.weights`": characters.ThreatWeights,
            "`threat.first`": characters.BaseThreat,
        },
    ),
    "combat": ScenarioPage(
        "combat",
        "Turns, weapons, melee techniques, shooting, abilities and morale.",
        {
            "`[combat]`": combat.CombatSettings,
            "`[combat.crowd.RANK]`": combat.CrowdLimit,
            **_parts("combat", "weapon"),
            "`weapon.second`": weapons.FireMode,
            **_parts("melee"),
            "A technique": melee.Technique,
            "A move": melee.Move,
            "`melee.prospects`": melee.GuardMultipliers,
            **_parts("skill"),
            "`skill.weapons.NAME`": weapons.Accuracy,
            **_parts("cover", "dodge", "morale", "abilities"),
            "`abilities.cloak`": abilities.Cloak,
            "`abilities.teleport`": abilities.Teleport,
            "`abilities.shield`": abilities.Shield,
            "`abilities.regenerate`": abilities.Regenerate,
            "`abilities.beam`": abilities.Beam,
            "`abilities.volley`": abilities.Volley,
        },
    ),
    "positions": ScenarioPage(
        "position queries",
        "Candidates for a place to stand, and the tests that choose among them.",
        {
            "`[position_queries.NAME]`": positions.PositionQuery,
            "A query's `candidates`": positions.Candidates,
            "A query's `tests`": positions.PositionTest,
        },
    ),
    "population": ScenarioPage(
        "population",
        "Budgets, channels, spawners, sets, summons, sim events and pits.",
        {
            "`[population]`": population.Population,
            "`[population.buddies]`": population.BuddySettings,
            "`[budget]` and `[budgets.NAME]`": population.Budget,
            "`[templates.NAME]`": population.Template,
            "A template's `models`": population.Model,
            "`[channels.NAME]`": population.Channel,
            "A channel's `templates`": population.Choice,
            "A channel's `tables`": population.DifficultyTable,
            "A predicate's band": population.DistanceBand,
            "`[removals.NAME]`": population.Removal,
            "`[[spawners]]`": population.SpawnerSpec,
            "`[categories.NAME]`": sets.Category,
            "`[spawn_scenarios.NAME]`": sets.SpawnScenario,
            "`[[overrides]]`": sets.Override,
            "`[sets.NAME]`": sets.SetSpec,
            "A set's `roles`": sets.Role,
            "`[summons.NAME]`": population.SummonSpec,
            "`[sim_events.NAME]`": sim_events.SimEvent,
            "A sim event's `participants`": sim_events.Participant,
            "A sim event's `chance`": sim_events.WinChance,
            "`[pits.NAME]`": sim_events.Pit,
            "A pit's `spectators`": sim_events.Spectators,
            "A pit's `tiers`": sim_events.Tier,
            "A tier's `hazards`": sim_events.TimedHazard,
        },
    ),
    "armies": ScenarioPage(
        "armies and sieges",
        "Armies, battle groups, walled cities and siege engines.",
        {
            "`[[armies]]`": armies.ArmySpec,
            "An army's `groups`": armies.GroupSpec,
            "`[battles]`": armies.BattleSettings,
            "`[battles.march]`": armies.March,
            "`[battles.under_fire]`": armies.UnderFire,
            "`[battles.shocks]`": armies.MoraleDamage,
            **_parts("drill"),
            "`drill.ability`": groups.GroupAbility,
            "`[map.cities.NAME]` and `[prefabs.NAME]`": siege.City,
            "A city's `gates`": siege.Gate,
            "A city's `stretches`": siege.Stretch,
            "A city's `lines`": siege.DeploymentLine,
            "`[sieges]`": siege.SiegeSettings,
            "`[sieges.ram]` and `[sieges.tower]`": siege.Engine,
            "`[sieges.oil]`": siege.Oil,
        },
    ),
    "dungeon": ScenarioPage(
        "dungeon packs",
        "Packs, their squares and their creatures.",
        {
            "`[dungeon]`": dungeon.DungeonSettings,
            "`[[packs]]`": dungeon.PlacedPacks,
            **_parts("creature"),
        },
    ),
}
