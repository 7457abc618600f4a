"""The table of target selects. Its order is their priority, whatever order a type lists them in."""

import inspect
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, TypeVar

from ...components.registry import PluginError, Registry, calling_module, is_plugin
from ...config.schema.alertness import LEVELS, SelectTuning
from ..core import Actor
from ..core.ordering import place
from ..core.system import check_every

T = TypeVar("T")
# Seconds between two calls of a plugin's select, when nothing else has the NPC choose.
DEFAULT_INTERVAL = 0.2


@dataclass(frozen=True, slots=True)
class Select:
    """A select picks an enemy to fight, or listens for disturbances, or both."""

    name: str
    summary: str
    pick: Callable[[Any], Actor | None] | None = None
    # The select that it ranks just above. With none, it ranks below all of ours.
    before: str | None = None
    every: float = DEFAULT_INTERVAL
    # The conditions that it may set while the NPC acts on a disturbance.
    conditions: int = 0
    # The causes that it listens for. `SelectTuning` describes the settings below.
    stimuli: Collection[str] = ()
    delay: Sequence[float] = (0, 0)
    chain_delay: Sequence[float] = (0, 0)
    chain_limit: int = 0
    valid_in: Collection[str] = LEVELS
    keeps: float = 3.0
    respects_area: bool = True

    def tuned(self, tuning: SelectTuning | None) -> "Select":
        return replace(self, **tuning.model_dump(exclude_none=True)) if tuning else self


SELECTS = Registry[Select]("select")
_SETTINGS = [field.name for field in fields(Select)][2:]


def select(
    name: str, before: str | None = None, every: float = DEFAULT_INTERVAL
) -> Callable[[T], T]:
    """Declares a function that gives an NPC its target, or None to leave it to the next select.

    Ours that listen for stimuli are classes, whose attributes are the fields of `Select`.
    """
    module = calling_module()
    SELECTS.check_name(name)

    def declare(declared: T) -> T:
        if not callable(declared) or (isinstance(declared, type) and is_plugin(module)):
            raise PluginError(f'the select "{name}" should be a function of an NPC')
        check_every("select", name, every)
        settings: dict[str, Any] = {"pick": declared}
        if isinstance(declared, type):
            settings = {key: getattr(declared, key) for key in _SETTINGS if key in vars(declared)}
        summary = " ".join((inspect.getdoc(declared) or "").split())
        made = Select(name, summary, before=before, every=every, **settings)
        SELECTS.declare(name, made, module, source=declared)
        return declared

    return declare


def ranked() -> list[str]:
    """The names of all selects, the highest first."""
    ours = [name for name in SELECTS if name not in SELECTS.plugins]
    return place("select", ours, {name: (None, SELECTS[name].before) for name in SELECTS.plugins})
