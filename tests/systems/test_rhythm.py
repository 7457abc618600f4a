"""How many attack at once, and how steady those are that wait."""

import pytest
from fights import arena, foe, mob, npcs, put

from scenes import open_ground, scene, toml_value


def shares(fight, seconds=90):
    """Of the time in which none, one, and two or more attack, in percent."""
    fight.run(5)
    counts = [
        sum(npc["step"] in ("attack", "attack_preview") for npc in npcs(fight))
        for tick in fight.ticks(seconds)
        if tick % 6 == 0
    ]
    return [100 * sum(min(count, 2) == n for count in counts) / len(counts) for n in range(3)]


@pytest.mark.parametrize("kind", ["soldier", "wolf"])
def test_a_ring_rests_for_about_half_of_the_time(kind):
    assert shares(arena(others=[mob(10, kind)])) == pytest.approx([53, 26, 20], abs=10)


def test_settings_and_difficulty_change_the_rhythm():
    assert shares(arena(toml="combat.rest = 0", others=[mob(8)]), 20)[0] < 5
    assert shares(arena(toml="combat.together = 0", others=[mob(8)]), 40)[2] < 3
    hard = arena(toml="population.difficulty = [4, 4]", others=[mob(8)])
    assert shares(hard, 40)[0] < 35


def test_a_ring_round_a_player_in_a_bush_is_steady():
    bush = {"patches": [{"rect": [17, 13, 21, 18], "glyph": "*"}]}
    fight = arena(others=[mob(8)], ground=bush)
    fight.run(3)
    put(fight, "p", 18.5)
    assert sum(fight.faults(30).values()) <= 2 and len(fight.events("hit")) > 5


def test_faster_chasers_land_blows_on_a_runner():
    fight = arena(others=[mob(3, "wolf", (9.5, 15.5))], drawing="\n".join(["." * 100] * 31))
    fight.do("move", actor="p", to=[98, 15.5], gait="run")
    fight.run(15)
    assert fight.doing("p") == "go_to" and len(fight.events("hit")) >= 3


@pytest.mark.parametrize(("kind", "most"), [("soldier", 1), ("trooper", 2), ("constable", 6)])
def test_those_that_take_turns_seldom_dither(kind, most):
    assert arena(others=[mob(6, kind)]).faults(40).get("step_flip", 0) <= most


def test_a_fighter_goes_from_one_target_to_the_next_without_standing_down():
    rivals = [mob(2, at=(9.5, 15.5)) | {"side": "reds", "type": "weak"}]
    weak = {"extends": "soldier", "health": 10, "weapon": {"damage": 1}}
    world = scene(
        open_ground(20, 31), f"types.weak = {toml_value(weak)}", actors=[foe("soldier"), *rivals]
    )
    world.run_until(lambda: world.events("died"), 10)
    steps = set()
    world.run_until(lambda: steps.add(world.doing("A")) or len(world.events("died")) == 2, 10)
    assert not steps & {"idle", "combat_taunt"}
