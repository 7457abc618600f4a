"""Takes back whatever a test declares, since a plugin's systems run in every later world."""

import copy
import sys

import pytest

from garrison.components.declaring import DECLARED
from garrison.components.registry import REGISTRIES
from garrison.server.world import plugins
from garrison.systems.core.conditions import BY_BIT


@pytest.fixture(autouse=True)
def unload(tmp_path):
    """Gives a function that does so at once."""
    tables = [(table, dict(table)) for table in (*REGISTRIES.values(), DECLARED, BY_BIT)]
    members = [(table, copy.deepcopy(vars(table))) for table in REGISTRIES.values()]
    modules, sources, path = set(sys.modules), list(plugins.SOURCES), list(sys.path)

    def unload():
        for table, entries in tables:
            table.clear()
            table.update(entries)
        for table, attributes in members:
            vars(table).update(copy.deepcopy(attributes))
        for name in sys.modules.keys() - modules:
            if str(tmp_path) in (getattr(sys.modules[name], "__file__", None) or ""):
                del sys.modules[name]
        plugins.SOURCES[:], sys.path[:] = sources, path

    yield unload
    unload()
