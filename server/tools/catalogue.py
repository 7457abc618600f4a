"""Everything that is shipped or declared, each with its one-line summary."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any

from ...config import Scenario, shipped_scenarios
from ...config.loading.layers import core_layers, merge, read_layer
from ...config.schema.characters import PARTS
from ...config.schema.scenario import ScriptTrigger
from ...config.schema.settings import Limits
from ...systems.core import COMMANDS, EVENTS, QUERIES
from ...systems.core.actions import ACTIONS, Action
from ...systems.core.conditions import CONDITIONS
from ...systems.planner import STEPS
from ...systems.services import SERVICES
from ...systems.targeting import SELECTS


def summary(declared: object) -> str:
    """The first paragraph of a docstring, on one line."""
    return " ".join(inspect.cleandoc(declared.__doc__ or "").split("\n\n")[0].split())


def _summaries(table: Mapping[str, object]) -> dict[str, str]:
    return {name: summary(declared) for name, declared in table.items()}


def _core(table: str) -> dict[str, str]:
    return {name: record["summary"] for name, record in merge(list(core_layers()))[table].items()}


def _scenarios() -> dict[str, str]:
    most = Limits().file_bytes
    return {
        name: read_layer(path, most).table["summary"] for name, path in shipped_scenarios().items()
    }


def _action(action: Action) -> str:
    plays = "Loops" if action.loops else "Plays once"
    return f"{action.summary} {plays}, {'moving' if action.moves else 'in place'}."


def listing(what: str) -> list[dict[str, Any]]:
    """One catalogue, for a program to read."""
    if what == "actions":
        return [{"name": name} | action._asdict() for name, action in ACTIONS.items()]
    return [{"name": name, "summary": text} for name, text in CATALOGUES[what]().items()]


CATALOGUES: dict[str, Callable[[], dict[str, str]]] = {
    "scenarios": _scenarios,
    "types": lambda: _core("types"),
    "trees": lambda: _core("trees"),
    "position_queries": lambda: _core("position_queries"),
    "steps": lambda: dict(sorted(_summaries(STEPS).items())),
    "commands": lambda: dict(sorted(_summaries(COMMANDS).items())),
    "events": lambda: {kind: EVENTS[kind].summary for kind in sorted(EVENTS)},
    "queries": lambda: _summaries(QUERIES),
    "conditions": lambda: {name: bit.summary for name, bit in CONDITIONS.items()},
    "selects": lambda: {name: select.summary for name, select in SELECTS.items()},
    "services": lambda: _summaries(SERVICES),
    "actions": lambda: {name: _action(action) for name, action in ACTIONS.items()},
}


def editor_schema() -> dict[str, Any]:
    """The JSON Schema of a scenario file as it is written, before `extends` is resolved."""
    schema = Scenario.model_json_schema()
    models, name = schema["$defs"], {"type": "string"}
    del schema["required"]
    schema["properties"]["extends"] = {"anyOf": [name, {"type": "array", "items": name}]}
    character = models["CharacterType"]["properties"]
    character["extends"] = name
    for kind, model in PARTS.items():
        shape = {"type": "object"} if model is None else character[kind]
        character[kind] = {"anyOf": [name, shape, {"const": False}]}
        if model is not None:
            models[model.__name__]["properties"]["extends"] = name
    character["sidearm"] = character["weapon"]
    for route in (models[model]["properties"]["route"] for model in ("ActorSpec", "Shift")):
        route["items"] = {"anyOf": [route["items"], models["Waypoint"]["properties"]["at"]]}
        route["type"] = ["array", "string"]
    for entry in (models["Entry"]["properties"], models["Addition"]["properties"]):
        entry["step"] = {"enum": sorted(STEPS)}
        entry["needs"]["items"] = entry["forbids"]["items"] = {"enum": list(CONDITIONS)}
    position_query = models["PositionQuery"]["properties"]
    position_query["extends"] = name
    for table, model_name in (("candidates", "Candidates"), ("tests", "PositionTest")):
        del models[model_name]["required"]
        entries = {"anyOf": [{"$ref": f"#/$defs/{model_name}"}, {"const": False}]}
        position_query[table] = {"type": "object", "additionalProperties": entries}
    script = schema["properties"]["script"]
    cue = ScriptTrigger.model_json_schema()["properties"] | {"event": {"enum": sorted(EVENTS)}}
    script["items"] = {"properties": cue | {"do": {"enum": sorted(COMMANDS)}}, "required": ["do"]}
    return schema
