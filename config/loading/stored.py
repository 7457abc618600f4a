"""Reads the resolved scenario that a snapshot holds."""

from typing import Any

from ..pacing import pause_point
from ..schema.characters import CharacterType
from ..schema.scenario import Scenario
from ..schema.trees import Tree
from ..schema.values import Record
from .inheritance import shared_record

# Most of a scenario. Validating these one by one lets a paced job pause between them.
LARGE_TABLES: dict[str, type[Record]] = {"types": CharacterType, "trees": Tree}


def _record(model: type[Record], table: object) -> object:
    try:
        return shared_record(model, table)
    except ValueError:
        return table  # validating the whole then says where the fault is


def stored_scenario(table: dict[str, Any]) -> Scenario:
    """Raises ValueError, or what else a table of the wrong shape leads to."""
    records = {
        key: {name: _record(model, one) for name, one in table[key].items()}
        for key, model in LARGE_TABLES.items()
        if key in table
    }
    pause_point()
    return Scenario.model_validate(table | records)
