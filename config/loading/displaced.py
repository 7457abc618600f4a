"""Keeps shipped content using our own steps and the like, when a plugin has taken their names."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from .layers import CORE_CONTENT, SHIPPED, Layer

# By kind of declaration, and then by the name that a plugin has taken: the name that ours has now.
Displaced = Mapping[str, Mapping[str, str]]
# The kind of declaration that each of these keys names, in its value or in the keys of its table.
IN_VALUE = {
    "step": "step",
    "needs": "condition",
    "forbids": "condition",
    "selects": "select",
    "do": "command",
}
IN_KEYS = {"steps": "step", "services": "service", "tuning": "select"}


def _renamed(value: Any, path: tuple[str, ...], displaced: Displaced) -> Any:
    key = path[-1] if path else ""
    if isinstance(value, str):
        return displaced.get(IN_VALUE.get(key, ""), {}).get(value, value)
    if isinstance(value, list):
        return [_renamed(item, path, displaced) for item in value]
    if not isinstance(value, dict):
        return value
    if path[:2] == ("parts", "services"):
        key = "services" if len(path) == 3 else ""  # one level down are the parts' own names
    elif key == "tuning" and "targeting" not in path:
        key = ""
    if isinstance(value.get("step"), str) and value["step"] in displaced.get("step", ()):
        value = {"name": value["step"]} | value  # an entry is named after its step
    names = displaced.get(IN_KEYS.get(key, ""), {})
    return {
        names.get(name, name): _renamed(item, (*path, name), displaced)
        for name, item in value.items()
    }


def keep_ours(layers: list[Layer], displaced: Displaced) -> list[Layer]:
    """A user's own files are left alone: in those, the name means the plugin's."""
    if not displaced:
        return layers
    return [
        replace(layer, table=_renamed(layer.table, (), displaced))
        if layer.path.parent in (SHIPPED, CORE_CONTENT)
        else layer
        for layer in layers
    ]
