"""Reads a scenario and all that it extends, merges them, and traces a key back to its file."""

import re
import tomllib
import unicodedata
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from ..pacing import pause_point
from ..schema.settings import Limits
from .faults import Fault, Key, ScenarioError, ValidationIssue, key_text, quote, suggest
from .text import file_error, read_text
from .toml_lines import key_lines

Table = dict[str, Any]
SHIPPED = Path(__file__).parents[1] / "scenarios"
# Spaces and quotes from a web page or word processor, which look like the plain ones.
LOOKALIKES = re.compile(r"[\u00a0\u2000-\u200b\u2018\u2019\u201c\u201d\u202f\u3000\ufeff]")
CORE_CONTENT = Path(__file__).parents[1] / "content"
MAP_SOURCES = ("rows", "file", "size")
# A file that gives a new map does not inherit these keys, which describe the old map.
MAP_CONTENTS = (
    *MAP_SOURCES,
    "floors",
    "blocks",
    "patches",
    "heights",
    "doors",
    "links",
    "nodes",
    "areas",
    "cities",
    "routes",
    "lights",
    "obstacles",
    "exits",
)


@dataclass(frozen=True)
class Layer:
    path: Path
    text: str
    table: Table

    @cached_property
    def lines(self) -> dict[Key, int]:
        return key_lines(self.text)

    def depth(self, key: Key) -> tuple[int, bool]:
        """How many parts of the key this file has, and whether they pass through a list."""
        found: Any = self.table
        listed = False
        for depth, part in enumerate(key):
            listed |= isinstance(found, list)
            if isinstance(found, list):
                found = dict(enumerate(found))
            if not isinstance(found, dict) or part not in found:
                return depth, listed
            found = found[part]
        return len(key), listed

    def fault(self, key: Key, message: str) -> Fault:
        prefixes = (key[:length] for length in range(len(key), 0, -1))
        line = next((self.lines[prefix] for prefix in prefixes if prefix in self.lines), 1)
        return Fault(str(self.path), line, key_text(key), message)


def shipped_scenarios() -> dict[str, Path]:
    return {path.stem: path for path in sorted(SHIPPED.glob("*.toml"))}


def find_scenario(name: str, folder: Path) -> Path | None:
    """A bare name means a shipped scenario first, and then a file. A folder means the
    scenario.toml in it."""
    if shipped := shipped_scenarios().get(name):
        return shipped
    path = folder / name
    try:
        choices = (path, path / "scenario.toml", folder / f"{name}.toml")
        return next((choice for choice in choices if choice.is_file()), None)
    except (OSError, ValueError):
        return None


def no_such_scenario(name: str, folder: Path) -> str:
    beside = (folder / name).parent
    try:
        files = [str(Path(name).with_name(path.name)) for path in sorted(beside.glob("*.toml"))]
    except (OSError, ValueError):
        files = []
    return "no such file or shipped scenario" + suggest(name, [*shipped_scenarios(), *files])


def read_layer(path: Path, max_bytes: int) -> Layer:
    pause_point()
    text = read_text(path, max_bytes)
    try:
        return Layer(path, text, tomllib.loads(text))
    except RecursionError:
        raise file_error(path, "is nested too deeply") from None
    except ValueError as error:
        where = re.search(r" \(at (?:line (\d+), column \d+|end of document)\)", str(error))
        line = int(where[1]) if where and where[1] else text.count("\n") + 1
        reason = str(error)[: where.start()] if where else str(error)
        if pasted := LOOKALIKES.search(text.split("\n")[line - 1]):
            reason += f" (the line has a {unicodedata.name(pasted[0]).lower()})"
        raise file_error(path, f"is not valid TOML: {reason}", line) from None


@cache
def core_layers() -> tuple[Layer, ...]:
    return tuple(
        read_layer(path, Limits().file_bytes) for path in sorted(CORE_CONTENT.glob("*.toml"))
    )


def _parents(layer: Layer) -> list[str]:
    named = layer.table.get("extends", [])
    parents = [named] if isinstance(named, str) else named
    if not isinstance(parents, list) or not all(isinstance(parent, str) for parent in parents):
        raise ScenarioError([layer.fault(("extends",), "should be a scenario, or a list of them")])
    return parents


def gather_layers(top: Layer, limits: Limits) -> list[Layer]:
    """The layers to merge, in order. A file that is extended twice counts only the first time."""
    done: dict[Path, Layer] = {}

    def visit(layer: Layer, chain: tuple[Path, ...]) -> None:
        def refuse(message: str) -> ScenarioError:
            return ScenarioError([layer.fault(("extends",), message)])

        chain += (layer.path.resolve(),)
        for name in _parents(layer):
            path = find_scenario(name, layer.path.parent)
            if path is None:
                raise refuse(f"{quote(name)}: {no_such_scenario(name, layer.path.parent)}")
            if path.resolve() in chain:
                cycle = " -> ".join(step.name for step in (*chain, path))
                raise refuse(f"a cycle of extends: {cycle} (remove one of them)")
            if len(chain) > limits.extends_depth:
                raise refuse(f"is deeper than limits.extends_depth ({limits.extends_depth})")
            if path.resolve() not in done:
                visit(read_layer(path, limits.file_bytes), chain)
        done[chain[-1]] = layer

    visit(top, ())
    return [*core_layers(), *done.values()]


def merge_tables(under: Table, over: Table) -> Table:
    merged = dict(under)
    for key, value in over.items():
        below = merged.get(key)
        both = isinstance(below, dict) and isinstance(value, dict)
        merged[key] = merge_tables(merged[key], value) if both else value
    return merged


def merge_type(under: Table, over: Table) -> Table:
    """Merges two types. A table changes the inherited part, unless it has its own `extends`."""
    kept = dict(under)
    for key, value in over.items():
        if isinstance(value, dict) and "extends" in value:
            kept.pop(key, None)
        elif isinstance(value, dict) and isinstance(under.get(key), str):
            kept[key] = {"extends": under[key]}
    return merge_tables(kept, over)


def _table(parent: Table, key: str) -> Table:
    found = parent.get(key)
    return found if isinstance(found, dict) else {}


def merge(layers: list[Layer]) -> Table:
    merged: Table = {}
    for layer in layers:
        pause_point()
        over = {key: value for key, value in layer.table.items() if key != "extends"}
        if any(source in _table(over, "map") for source in MAP_SOURCES):
            old = _table(merged, "map")
            if any(source in old for source in MAP_SOURCES):
                merged["map"] = {key: old[key] for key in old if key not in MAP_CONTENTS}
        types = {
            name: merge_type(_table(_table(merged, "types"), name), table)
            for name, table in _table(over, "types").items()
            if isinstance(table, dict)
        }
        # A tree that gives `entries` replaces an earlier tree of its name, and is not merged.
        fresh = [name for name in _table(over, "trees") if "entries" in _table(over["trees"], name)]
        merged["trees"] = {
            name: tree for name, tree in _table(merged, "trees").items() if name not in fresh
        }
        merged = merge_tables(merged, over)
        if types:
            merged["types"] = merged["types"] | types
    return merged


def layer_of(layers: list[Layer], key: Key) -> Layer:
    """The user's file that sets the key, or else the file that has the longest prefix of it."""
    best, deepest = layers[-1], 0
    for layer in reversed(layers[len(core_layers()) :]):
        depth, listed = layer.depth(key)
        if depth == len(key) or listed:
            return layer
        if depth > deepest:
            best, deepest = layer, depth
    return best


def locate_errors(layers: list[Layer], issues: list[ValidationIssue]) -> ScenarioError:
    faults = [layer_of(layers, key).fault(key, message) for key, message in issues]
    return ScenarioError(sorted(faults, key=lambda fault: (fault.file, fault.line or 0)))
