"""Checks a scenario's script: its triggers, its commands, and the names that they use."""

from collections.abc import Collection, Iterator
from typing import Any, get_args

from ..loading.faults import Key, ValidationIssue, unknown
from ..loading.inheritance import validate
from ..loading.vocabulary import Vocabulary
from ..schema.alertness import LEVELS
from ..schema.dungeon import named_packs
from ..schema.map import CONSOLE_TAGS, WHOLE_MAP, AlarmLevel, ConsoleState
from ..schema.scenario import Scenario, ScriptTrigger, borrowed, split_trigger
from ..schema.values import Record
from .population import spawner_names

KnownNames = dict[str, Collection[str]]
CHOICES: dict[tuple[str, str], Collection[str]] = {
    ("alarm_level", "level"): get_args(AlarmLevel),
    ("alertness", "level"): LEVELS,
    ("console", "state"): get_args(ConsoleState),
}
ACTOR_FIELDS = ("actor", "target", "by")


def _group_names(entries: object) -> Iterator[str]:
    """The names that the script's `regroup` and `raise_army` commands give to new groups."""
    for entry in entries if isinstance(entries, list) else ():
        if isinstance(entry, dict) and entry.get("do", "regroup") in ("regroup", "raise_army"):
            yield from [entry["name"]] if isinstance(entry.get("name"), str) else ()
            yield from _group_names(entry.get("groups"))


def check_script(
    scenario: Scenario, vocabulary: Vocabulary, actors: Collection[str], types: Collection[str]
) -> Iterator[ValidationIssue]:
    ground = scenario.map
    spawned = [entry.get("name") for entry in scenario.script if entry.get("do") == "spawn"]
    packs = named_packs(scenario.packs, scenario.script)
    spawned += [name for pack in packs.values() for name in pack.member_names()]
    known: KnownNames = {
        "pack": packs,
        "actor": dict.fromkeys([*actors, *(name for name in spawned if isinstance(name, str))]),
        "node": ground.nodes,
        "area": [WHOLE_MAP, *ground.areas],
        "area with an alarm": [name for name, area in ground.areas.items() if area.alarm],
        "console": [
            name for name, node in ground.nodes.items() if set(node.tags) & set(CONSOLE_TAGS)
        ],
        "item": scenario.items,
        "buff": scenario.buffs,
        "trait": scenario.traits,
        "weapon": scenario.parts.get("weapon", {}),
        "type": types,
        "door": ground.doors,
        "glyph": ground.legend,
        "weather": scenario.weathers,
        "channel": scenario.channels,
        "spawner": dict.fromkeys(spawner_names(scenario)),
        "template": scenario.templates,
        "summon": scenario.summons,
        "set": scenario.sets,
        "formation": scenario.formations,
        "variable": scenario.variables,
        "sim event": scenario.sim_events,
        "pit": scenario.pits,
        "group": [
            *(group.name for army in scenario.armies for group in army.groups if group.name),
            *_group_names(scenario.script),
        ],
        "budget": scenario.budgets,
    }
    command_lists: dict[Key, list[dict[str, Any]]] = {}
    for name, sim_event in scenario.sim_events.items():
        command_lists |= {
            ("sim_events", name, "results", outcome): listed
            for outcome, listed in sim_event.results.items()
        }
    for name, pit in scenario.pits.items():
        command_lists |= {
            ("pits", name, "tiers", at, "rewards"): tier.rewards
            for at, tier in enumerate(pit.tiers)
        }
    for key, commands in command_lists.items():
        for index, entry in enumerate(commands):
            if cue := split_trigger(entry)[0]:
                yield (*key, index, min(cue)), "belongs in [[script]]"
            yield from _entry(entry | {"time": 0}, (*key, index), vocabulary, known)
    for index, entry in enumerate(scenario.script):
        yield from _entry(entry, ("script", index), vocabulary, known)


def _entry(
    entry: dict[str, Any], key: Key, vocabulary: Vocabulary, known: KnownNames
) -> Iterator[ValidationIssue]:
    issues: list[ValidationIssue] = []
    written, fields = split_trigger(entry)
    cue, command_name = validate(ScriptTrigger, written, key, issues), fields.pop("do", None)
    from_event: list[str] = []
    if cue and cue.event is not None:
        from_event = [name for name, value in fields.items() if borrowed(value)]
        yield from _trigger(
            cue, {name: fields[name] for name in from_event}, key, vocabulary, known
        )
    if not isinstance(command_name, str) or command_name not in vocabulary.commands:
        yield (
            (*key, "do"),
            unknown("command", command_name, vocabulary.commands)
            if command_name
            else "is required",
        )
    else:
        model, found = vocabulary.commands[command_name], list[ValidationIssue]()
        validate(model, fields, key, found)
        # A value such as "$actor" comes from the event, so it cannot be checked yet.
        issues += [
            (where, message)
            for where, message in found
            if where[len(key) :][:1] not in [(name,) for name in from_event]
            or message.startswith("unknown key")
        ]
        yield from _references(
            model, {name: fields[name] for name in fields if name not in from_event}, known, key
        )
    yield from issues


def _trigger(
    cue: ScriptTrigger,
    from_event: dict[str, str],
    key: Key,
    vocabulary: Vocabulary,
    known: KnownNames,
) -> Iterator[ValidationIssue]:
    if cue.event is None or cue.event not in vocabulary.events:
        yield (*key, "event"), unknown("event", cue.event, vocabulary.events)
        return
    fields = ["actor", *vocabulary.events[cue.event]]
    asked = [*fields, "side", "type", *["target_type"] * ("target" in fields)]
    for name, value in cue.when.items():
        what = "actor" if name in ACTOR_FIELDS else name.removeprefix("target_")
        choices = CHOICES.get((cue.event, name))
        if choices and value not in choices:
            yield (*key, "when", name), unknown(name, value, choices)
        if name not in asked:
            yield (*key, "when", name), unknown("field", name, asked)
        # An actor that a game spawns may have any name.
        elif (
            what in known
            and what != "actor"
            and isinstance(value, str)
            and value not in known[what]
        ):
            yield (*key, "when", name), unknown(what, value, known[what])
    for name, value in from_event.items():
        if borrowed(value) not in (*fields, "at"):
            yield (*key, name), unknown("field of the event", borrowed(value), [*fields, "at"])


def _references(
    command: type[Record], fields: dict[str, Any], known: KnownNames, key: Key
) -> Iterator[ValidationIssue]:
    for name, field in command.model_fields.items():
        extra, value = field.json_schema_extra, fields.get(field.alias or name)
        what = extra.get("names") if isinstance(extra, dict) else None
        if isinstance(what, str) and isinstance(value, str) and value not in known[what]:
            yield (*key, name), unknown(what, value, known[what])
