"""The table of target selects. Its order is their priority, whatever order a type lists them in."""

from collections.abc import Callable

from ..stage import Actor

# Gives a handle, or 0 to pass.
Select = Callable[[Actor], int]
SELECTS: dict[str, Select] = {}


def select(function: Select) -> Select:
    SELECTS[function.__name__] = function
    return function


@select
def scripted(npc: Actor) -> int:
    """Whoever the `attack` command named."""
    return npc.tracker.scripted


@select
def combat_threat(npc: Actor) -> int:
    """The known enemy with the highest threat score."""
    return npc.stage.tables.top_threat[npc.slot]
