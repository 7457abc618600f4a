"""Writes docs/reference.md from the declarations, so that it cannot drift from the code."""

import inspect
import json
from collections.abc import Iterable, Iterator, Mapping

import click
from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from ...config.schema import (
    alertness,
    armies,
    characters,
    combat,
    dungeon,
    groups,
    inventory,
    jobs,
    melee,
    perception,
    population,
    scenario,
    settings,
    siege,
    sim_events,
    trees,
)
from ...config.schema import map as maps
from ...protocol.messages import REQUESTS
from ...systems.core import COMMANDS, EVENTS
from ...systems.core.conditions import CONDITIONS
from ...systems.core.fields import FIELDS
from ...systems.planner import STEPS
from ...systems.services import SERVICES
from ...systems.targeting import SELECTS
from ..cli import garrison
from ..net import metrics
from ..world.queries import QUERIES
from . import markdown, surface
from .catalogue import CATALOGUES, summary

TABLES: dict[str, type[BaseModel]] = {
    "the top of a file": scenario.Scenario,
    "`[world]`": settings.WorldSettings,
    "`[movement]`": settings.MovementSettings,
    "`[senses]`": perception.SenseSettings,
    "`[senses.alert_delays]`": perception.AlertDelays,
    "`[weathers.NAME]`, and the `senses` of a side or a level": perception.Acuity,
    "`[levels.NAME]`": alertness.Level,
    "`[combat]`": combat.CombatSettings,
    "`[combat.crowd.RANK]`": combat.CrowdLimit,
    "`[traits.NAME]`": inventory.Trait,
    "`[buffs.NAME]`": inventory.Buff,
    "`[items.NAME]`": inventory.Item,
    "`[limits]`": settings.Limits,
    "`[map]`": maps.MapSpec,
    "`[map.blocks]`": maps.Blocks,
    "`[[map.patches]]`": maps.Patch,
    "`[map.legend.GLYPH]`": maps.Terrain,
    "`[map.doors.NAME]`": maps.Door,
    "`[map.links.NAME]`": maps.Link,
    "`[map.nodes.NAME]`": maps.Node,
    "`[map.areas.NAME]`": maps.Area,
    "an area's `alarm`": maps.Alarm,
    "`[sides.NAME]`": scenario.Side,
    "`[[actors]]`": scenario.ActorSpec,
    "a waypoint": jobs.Waypoint,
    "`[formations.NAME]`": scenario.Formation,
    "`[dungeon]`": dungeon.DungeonSettings,
    "`[[packs]]`": dungeon.PlacedPacks,
    "`[population]`": population.Population,
    "`[budget]` and `[budgets.NAME]`": population.Budget,
    "`[templates.NAME]`": population.Template,
    "a template's `models`": population.Model,
    "`[channels.NAME]`": population.Channel,
    "a channel's `templates`": population.Choice,
    "a channel's `tables`": population.DifficultyTable,
    "a predicate's band": population.DistanceBand,
    "`[removals.NAME]`": population.Removal,
    "`[[spawners]]`": population.SpawnerSpec,
    "`[categories.NAME]`": population.Category,
    "`[spawn_scenarios.NAME]`": population.SpawnScenario,
    "`[[overrides]]`": population.Override,
    "`[sets.NAME]`": population.SetSpec,
    "a set's `roles`": population.Role,
    "`[summons.NAME]`": population.SummonData,
    "a trait's `gang`": inventory.Gang,
    "`[sim_events.NAME]`": sim_events.SimEvent,
    "a sim event's `participants`": sim_events.Participant,
    "a sim event's `chance`": sim_events.WinChance,
    "`[pits.NAME]`": sim_events.Pit,
    "a pit's `spectators`": sim_events.Spectators,
    "a pit's `tiers`": sim_events.Tier,
    "a tier's `hazards`": sim_events.TimedHazard,
    "`[[armies]]`": armies.ArmySpec,
    "an army's `groups`": armies.GroupSpec,
    "`[battles]`": armies.BattleSettings,
    "`battles.shocks`": armies.Shocks,
    "`drill.ability`": groups.GroupAbility,
    "`[map.cities.NAME]` and `[prefabs.NAME]`": siege.City,
    "a city's `gates`": siege.Gate,
    "a city's `stretches`": siege.Stretch,
    "a city's `lines`": siege.DeploymentLine,
    "`[sieges]`": siege.SiegeSettings,
    "`sieges.ram` and `sieges.tower`": siege.Engine,
    "`sieges.oil`": siege.Oil,
    "`[[script]]`, beside a command's own keys": scenario.Cue,
    "`[scale]`": scenario.Scale,
    "`[types.NAME]`": characters.CharacterType,
    **{f"the part `{kind}`": model for kind, model in characters.PARTS.items() if model},
    "`memory.allies`": perception.Timers,
    "`alertness.sinks`": alertness.Sinking,
    "`targeting.tuning.SELECT`": alertness.SelectTuning,
    "a technique": melee.Technique,
    "a move": melee.Move,
    "`melee.prospects`": melee.Prospects,
    "`greeting`": combat.Greeting,
    **{
        f"`abilities.{model.__name__.lower()}`": model
        for model in (
            combat.Cloak,
            combat.Teleport,
            combat.Shield,
            combat.Regenerate,
            combat.Beam,
            combat.Volley,
        )
    },
    "`threat.weights`": characters.ThreatWeights,
    "`threat.first`": characters.FirstThreat,
    "`[trees.NAME]`": trees.Tree,
    "an entry (`before` only in `add`)": trees.Addition,
}


def _table(heads: Iterable[str], rows: Iterable[Iterable[str]]) -> Iterator[str]:
    if listed := list(rows):
        yield markdown.table(heads, listed)


def _keys(model: type[BaseModel]) -> Iterator[str]:
    rows = []
    for name, field in model.model_fields.items():
        if field.is_required():
            default = "required"
        elif (
            isinstance(field.default, BaseModel)
            or field.default in (None, [], {}, "")
            or name in ("techniques", "moves")
        ):
            default = ""
        else:
            default = f"`{json.dumps(to_jsonable_python(field.default))}`"
        rows.append((f"`{field.serialization_alias or name}`", default, field.description or ""))
    return _table(("key", "default", "meaning"), rows)


def _models(title: str, table: Mapping[str, type[BaseModel]]) -> Iterator[str]:
    yield f"## {title}"
    for name, model in table.items():
        yield from (f"### `{name}`", summary(model), *_keys(model))


def _command_line() -> Iterator[str]:
    yield "## Command line"
    yield from _paragraphs(garrison.help)[1:]
    yield "A SCENARIO may also be a folder with a `scenario.toml`. Logs go to standard error."
    for command, context in surface.commands():
        usage = " ".join([context.command_path, *command.collect_usage_pieces(context)[1:]])
        options = (one for one in command.params if isinstance(one, click.Option))
        records = filter(None, (option.get_help_record(context) for option in options))
        yield from (f"### `{usage}`", *_paragraphs(command.help))
        rows = ((f"`{flag}`".replace("|", r"\|"), _line(text)) for flag, text in records)
        yield from _table(("option", "meaning"), rows)


def _line(text: str) -> str:
    return " ".join(text.split()).replace("<NAME>", "&lt;NAME>")


def _paragraphs(text: str | None) -> list[str]:
    """Without the examples, which click marks with a backspace."""
    parts = inspect.cleandoc(text or "").split("\n\n")
    return [_line(part) for part in parts if "\b" not in part]


def _python() -> Iterator[str]:
    yield "## Python"
    exports = ((f"`{name}`", _code(surface.exports(name))) for name in surface.MODULES)
    yield from _table(("module", "has"), exports)
    for kind, names in surface.MEMBERS.items():
        yield f"### `{kind.__name__}`"
        rows = ((f"`{surface.call(kind, name)}`", summary(getattr(kind, name))) for name in names)
        yield from _table(("member", "notes"), rows)


def _code(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def _sections() -> Iterator[str]:
    yield "# Reference"
    yield "Written by `make docs` from the declarations in the code. Metres, seconds and degrees."
    yield from _command_line()
    yield "## Scenario keys"
    for title, model in TABLES.items():
        yield from (f"### In {title}", *_keys(model))
    yield "## Steps"
    for name, step in sorted(STEPS.items()):
        needs = [
            f"`{word}`" for word, condition in CONDITIONS.items() if step.needs & condition.bit
        ]
        line = summary(step) + (f" Needs {' and '.join(needs)}." if needs else "")
        yield from (f"### `{name}`", line, *_keys(step.tuning_model))
    yield "## Conditions"
    yield from _table(
        ("name", "meaning"), ((f"`{a}`", b) for a, b in CATALOGUES["conditions"]().items())
    )
    yield "## Target selects"
    yield from _table(
        ("name", "meaning", "stimuli", "delay", "chain_delay", "chain_limit", "keeps"),
        (
            (
                f"`{name}`",
                select.summary,
                " ".join(f"`{cause}`" for cause in select.stimuli),
                *(
                    f"`{json.dumps(value)}`"
                    for value in (
                        select.delay,
                        select.chain_delay,
                        select.chain_limit,
                        select.keeps,
                    )
                ),
            )
            for name, select in SELECTS.items()
        ),
    )
    yield "## Services"
    for name, service in SERVICES.items():
        yield from (f"### `{name}`", summary(service), *_keys(service.tuning_model))
    yield from _models("Commands", dict(sorted(COMMANDS.items())))
    yield from _models("Queries", QUERIES)
    yield from _models("Messages from a client", REQUESTS)
    yield "## Events"
    yield "Each has `seq`, `tick`, `kind` and `actor`, which is nil if it concerns nobody."
    rows = (
        (f"`{kind}`", event.summary, " ".join(f"`{a}`: {b}" for a, b in event.fields.items()))
        for kind, event in sorted(EVENTS.items())
    )
    yield from _table(("kind", "when", "other fields"), rows)
    for sheet, fields in FIELDS.items():
        yield f"## Fields of {sheet}"
        yield from _table(("field", "meaning"), ((f"`{f.name}`", f.summary) for f in fields))
    yield from _python()
    yield "## Metrics"
    yield from _table(("name", "meaning"), ((f"`{a}`", b) for a, b in metrics.summaries().items()))


def _page() -> str:
    title, preface, *rest = _sections()
    headings = (part.removeprefix("## ") for part in rest if part.startswith("## "))
    contents = " · ".join(f"[{name}](#{name.lower().replace(' ', '-')})" for name in headings)
    return "\n\n".join([title, preface, contents, *rest])


if __name__ == "__main__":
    print(_page())
