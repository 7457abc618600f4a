"""Brings the state in an older snapshot up to the present version."""

from typing import Any

from .columns import rename_old_columns
from .components import make_entities
from .steps import type_step_states


def migrate(state: dict[str, Any], version: int) -> None:
    """Changes the unpacked state in place. Versions 1 and 2 have the same layout.

    Version 4 only adds to version 3: layers, and heights that choose between them. What an older
    snapshot lacks is zero or absent, which chooses nothing on its one layer.
    """
    if version < 3:
        rename_old_columns(state)
        make_entities(state)
        type_step_states(state)
