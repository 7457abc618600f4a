"""What a designer writes: the schema, the loaders, and the shipped content and scenarios."""

from .loading.faults import Fault, ScenarioError
from .loading.loader import load_scenario, shipped_scenarios
from .loading.vocabulary import Vocabulary
from .maps.grid import Grid
from .schema.scenario import Scenario

__all__ = [
    "Fault",
    "Grid",
    "Scenario",
    "ScenarioError",
    "Vocabulary",
    "load_scenario",
    "shipped_scenarios",
]
