"""Everything that is declared is entered in a shipped scenario, given what a game would send."""

import pytest
from repertoire import Spectator, declared
from tours import TOURS

from garrison.config import shipped_scenarios
from garrison.server import World
from garrison.systems.core.actions import ACTIONS
from scenes import SMALLER


def test_shipped_scenarios_enter_every_step_level_behaviour_select_service_and_tactic():
    unseen = declared()
    assert len(unseen) > 140
    # Some things are a matter of chance.
    for seed in range(3):
        for scenario, tour in TOURS:
            if unseen:
                world = Spectator(scenario, seed, unseen)
                tour(world)
                assert not world.events("step_failed")
                assert world.actions - ACTIONS.keys() <= {"yawn"}  # which a tour asks for
    assert not unseen


@pytest.mark.parametrize("name", shipped_scenarios())
def test_every_action_that_shipped_content_names_is_listed(name):
    def named(value):
        if isinstance(value, list):
            for item in value:
                yield from named(item)
        elif isinstance(value, dict):
            for key, inner in value.items():
                if (key == "action" or key.endswith("_action")) and isinstance(inner, str):
                    yield inner
                elif key != "when":  # which tests events, and plays nothing
                    yield from named(inner)

    scenario = World._read(name, 1, SMALLER.get(name)).scenario
    actions = set(named(scenario.model_dump(mode="json")))
    assert len(actions) > 3 and not actions - ACTIONS.keys()
