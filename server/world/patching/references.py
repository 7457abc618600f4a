"""Frees the tables that a reload keeps, such as `actors`, from places that the map has lost."""

from collections.abc import Collection, Iterator
from typing import Any

from ....config.schema.map import WHOLE_MAP

Table = dict[str, Any]
# The keys that take a node's name or a point.
PLACE_KEYS = ("at", "post", "alarm_post")
# The script is not among them: an entry that names a lost place fails when it runs, and says so.
TABLES = ("actors", "armies", "packs", "spawners", "sets", "sim_events", "pits")
# The keys of these tables are the scenario's own names, which may happen to be any of ours.
OPAQUE_KEYS = ("when", "unlocked_by", "results", "rewards", "data")


def _names_in(value: object) -> Iterator[tuple[Table, str, str]]:
    """Each piece of text at any depth, with its table and its key."""
    if isinstance(value, list):
        for item in value:
            yield from _names_in(item)
    elif isinstance(value, dict):
        for key, inner in value.items():
            if isinstance(inner, str):
                yield value, key, inner
            elif key not in OPAQUE_KEYS:
                yield from _names_in(inner)


def _optional_names(ground: Table) -> dict[str, Collection[str]]:
    """For each key that can do without its name: the names that the map offers it."""
    nodes, areas = ground["nodes"], ground["areas"]
    return {
        **dict.fromkeys(
            ("patrol", "work", "menace", "pursuit_area"), frozenset((WHOLE_MAP, *areas))
        ),
        **dict.fromkeys(("node", "assemble"), nodes),
        "confinement": {name for name in nodes if "confinement" in nodes[name]["tags"]},
        "archer_post": {name for name in nodes if "archer" in nodes[name]["tags"]},
        "alarm_area": {name for name in areas if areas[name]["alarm"]},
        "closet": ground["doors"],
    }


def _drop_lost_shifts(value: object, offered: dict[str, Collection[str]]) -> None:
    """A shift is nothing without its node or area, so the shift before it goes on instead."""
    if isinstance(value, list):
        for item in value:
            _drop_lost_shifts(item, offered)
    elif isinstance(value, dict):
        for key, inner in value.items():
            if key == "schedule" and isinstance(inner, list):
                inner[:] = [
                    shift
                    for shift in inner
                    if all(shift[one] in (None, *offered[one]) for one in ("node", "patrol"))
                ]
            elif key not in OPAQUE_KEYS:
                _drop_lost_shifts(inner, offered)


def drop_lost_places(scenario: Table, old: Table) -> None:
    """Changes a dumped scenario in place. Its `map` is the new one, and `old` the one before.

    Some entries cannot do without their place: a set's role that borrows an NPC for a node, actors
    that respawn within an area, and a named route. The map keeps those, as a bare point or shape.
    """
    names = list(_names_in([scenario[table] for table in TABLES]))
    nodes, areas = scenario["map"]["nodes"], scenario["map"]["areas"]
    for table, key, name in names:
        if key == "node" and table.get("borrow") and name in old["nodes"]:
            nodes.setdefault(name, old["nodes"][name] | {"tags": [], "area": None})
        elif key == "within" and table.get("respawn") is not None and name in old["areas"]:
            areas.setdefault(name, old["areas"][name] | {"alarm": None, "forgets": []})
        elif key == "at" and name in old["routes"] and name not in nodes:
            scenario["map"]["routes"].setdefault(name, old["routes"][name])
    offered = _optional_names(scenario["map"])
    _drop_lost_shifts([scenario[table] for table in TABLES], offered)
    for table, key, name in names:
        if key in PLACE_KEYS and name in old["nodes"] and name not in nodes:
            table[key] = old["nodes"][name]["at"]
        elif key in offered and name not in offered[key]:
            table[key] = None
        elif key == "within" and name not in areas:
            table[key] = WHOLE_MAP  # it was read only when the world was built
    scenario["overrides"] = [
        one for one in scenario["overrides"] if one["area"] in (WHOLE_MAP, *areas)
    ]
