"""Which paths are planned again after an edit, and the budget for planning."""

import pytest

from scenes import load_text, scene

# S walks round the foot of the wall to the far side. The room on the right is apart.
YARD = """
    S...#....#..
    ....#....#..
    ....#....#..
    ....#....#..
    ....#....#..
    ....#....#..
    .........#..
    .........#..
"""
GOAL = [7.5, 0.5]


def walking():
    world = scene(YARD)
    world.do("move", actor="S", to=GOAL)
    world.run(0.2)
    return world


def searches(world):
    return world._game.core.navigation.search_count()


@pytest.mark.parametrize(
    ("rect", "glyph", "replans"),
    [
        ([10, 7, 11, 8], "#", False),
        ([10, 7, 11, 8], ".", False),
        ([0, 7, 1, 8], "#", False),
        ([4, 6, 5, 7], "#", True),
        ([4, 1, 5, 2], ".", True),
    ],
)
def test_an_edit_replans_only_a_way_that_it_blocks_or_shortens(rect, glyph, replans):
    world = walking()
    before = searches(world)
    world.do("set_cells", rect=rect, glyph=glyph)
    world.run(0.2)
    assert searches(world) - before == replans
    world.run_until(lambda: world.events("arrived"), 15)
    assert world.off("S", GOAL) < 0.1


def test_a_chase_that_fell_short_goes_on_when_a_far_door_is_unlocked():
    rows = "S...........,p " + "............,. " * 3 + "............+."
    world = scene(rows, ground={"legend": {",": {"blocked": True}}})
    world.do("door", door="door_12_4", state="locked")
    world.run_until(lambda: world.why("S")["path"] and world.at("S")[0] > 2, 5)
    assert max(y for _, y in world.why("S")["path"]) < 1
    world.do("door", door="door_12_4", state="closed")
    world.run(0.2)
    assert max(y for _, y in world.why("S")["path"]) > 4


def served_in_a_tick(blocks):
    world = load_text(f"""
        map.size = [300, 300]
        map.blocks = {{ count = {blocks}, size = 1, glyph = "~" }}
        actors = [{{ name = "n", type = "soldier", side = "a", at = [9, 9], count = 40 }}]
    """)
    for number in range(1, 41):
        world.command({"do": "move", "actor": f"n-{number}", "to": [290, 250 + number]})
    world.step(2)
    return sum(bool(world.why(f"n-{number}")["path"]) for number in range(1, 41))


def test_the_budget_serves_fewer_of_the_same_requests_where_they_take_more_work():
    assert served_in_a_tick(20) == 40 > 20 > served_in_a_tick(20_000) > 0
