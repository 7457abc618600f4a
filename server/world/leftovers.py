"""Keeps what an edited scenario has dropped, where a world may still refer to it by name."""

from collections.abc import Collection, Iterator
from typing import Any

Table = dict[str, Any]
# The state refers to their entries by name, and nothing says which are in use.
NAMED_TABLES = (
    "weathers", "traits", "buffs", "items", "formations", "variables", "budgets", "templates",
    "channels", "removals", "summons",
)  # fmt: skip


def _texts(value: object) -> Iterator[str]:
    """Each key and each piece of text, at any depth."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from value
        yield from _texts(list(value.values()))
    elif isinstance(value, list):
        for item in value:
            yield from _texts(item)


def keep_leftovers(
    scenario: Table, old: Table, kept_tables: Collection[str], types: Collection[str]
) -> None:
    """Changes a dumped scenario in place. It keeps each of `types`, and any other type that its
    `kept_tables` or the leftovers name, with its tree."""
    named = [scenario[table] for table in kept_tables]
    for table in NAMED_TABLES:
        gone = {name: entry for name, entry in old[table].items() if name not in scenario[table]}
        scenario[table] |= gone
        named += gone.values()
    wanted = {*types, *_texts(named)} if old["types"].keys() - scenario["types"].keys() else set()
    while missing := sorted(wanted & old["types"].keys() - scenario["types"].keys()):
        for name in missing:
            scenario["types"][name] = spec = old["types"][name]
            if spec["tree"] in old["trees"]:
                scenario["trees"].setdefault(spec["tree"], old["trees"][spec["tree"]])
            wanted.update(_texts([spec, scenario["trees"].get(spec["tree"])]))
