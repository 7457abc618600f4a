"""Everything that is declared is entered in a shipped scenario, given what a game would send."""

from repertoire import Spectator, declared
from tours import TOURS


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
    assert not unseen
