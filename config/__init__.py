"""What a designer writes: the schema, the loaders, and the shipped packs and scenarios."""

from .faults import Fault, ScenarioError
from .grid import Grid
from .loader import load_scenario, shipped_scenarios
from .scenario import Scenario
from .vocabulary import Vocabulary

__all__ = [
    "Fault",
    "Grid",
    "Scenario",
    "ScenarioError",
    "Vocabulary",
    "load_scenario",
    "shipped_scenarios",
]
