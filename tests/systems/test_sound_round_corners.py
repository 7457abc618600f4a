"""Sound goes by the shortest open way, as well as muffled through walls."""

import heapq
import math
import random

import pytest

from garrison.server import World
from scenes import scene

# From the guard to the sound is 4 m straight, and about 9 m by the doorway.
ROOMS = """
    ....#....
    .........
    ....#....
    ....#....
    ....#....
    ..G.#....
    ....#....
"""
SOUND = [6.5, 5.5]
DOOR = {"doors": {"door": {"at": [4.5, 1.5]}}}
THICK = "senses.wall_muffling = 0.1\n"


def hears(world, radius, at=SOUND, who="G"):
    npc = world._game.actors.find_npc(who)
    return world._game.core.perception.in_earshot(npc.handle, *at, math.nan, radius)


@pytest.mark.parametrize(("radius", "heard"), [(8, False), (9.9, True)])
def test_a_sound_comes_through_a_doorway_if_it_carries_that_far(radius, heard):
    world = scene(ROOMS)
    world.do("sound", at=SOUND, radius=radius, **{"class": "interesting"})
    world.run(0.3)
    assert (world.actor("G")["alert"] != "lull") == heard


def test_the_muffled_sound_counts_where_there_is_no_way():
    world = scene(ROOMS.replace(".........", "....#...."))
    assert not hears(world, 9.9)
    assert hears(world, 10.1)


@pytest.mark.parametrize(("share", "radius"), [(0.5, 20), (0, 41)])
def test_corner_muffling_shortens_the_way_round(share, radius):
    world = scene(ROOMS, f"{THICK}senses.corner_muffling = {share}")
    assert hears(world, radius)
    assert not hears(world, 0.8 * radius)


def test_a_door_on_the_way_muffles_while_it_is_shut():
    world = scene(ROOMS, THICK, ground=DOOR)
    assert (hears(world, 12), hears(world, 18)) == (False, True)
    world.do("door", door="door", state="open")
    assert hears(world, 12)
    world.do("door", door="door", state="closed")
    assert not hears(world, 12)


@pytest.mark.parametrize(
    ("gap", "heard"),
    [
        ({"blocked": True}, True),
        ({"height": -1}, True),
        ({"blocked": True, "opaque": True, "tall": 1}, True),
        ({"blocked": True, "opaque": True}, False),
    ],
)
def test_sound_goes_where_feet_cannot(gap, heard):
    world = scene(ROOMS.replace(".........", "....7...."), THICK, ground={"legend": {"7": gap}})
    assert hears(world, 12) == heard


@pytest.mark.parametrize(("doorway", "told"), [(".", True), ("#", False)])
def test_a_call_for_help_goes_round_a_corner(doorway, told):
    drawing = ROOMS.replace(".........", f"....{doorway}....").replace("G.#....", "G.#H..p")
    toml = THICK + "types.player.health = 1e6\ntypes.soldier.stimuli = { fight = 0, run = 0 }"
    world = scene(drawing, toml)
    world.run(2)
    assert bool(world.query({"what": "knows", "actor": "G", "target": "p"})) == told


def open_way(rows, start, end):
    """The length of the shortest way, where a diagonal step needs one open side."""

    def is_open(x, y):
        return 0 <= y < len(rows) and 0 <= x < len(rows[0]) and rows[y][x] == "."

    waiting, done = [(0.0, start)], set()
    while waiting:
        length, (x, y) = heapq.heappop(waiting)
        if (x, y) == end:
            return length
        if (x, y) not in done:
            done.add((x, y))
            for dx, dy in ((dx, dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1)):
                if is_open(x + dx, y + dy) and (is_open(x + dx, y) or is_open(x, y + dy)):
                    heapq.heappush(waiting, (length + math.hypot(dx, dy), (x + dx, y + dy)))
    return math.inf


@pytest.mark.parametrize("fine", [1, 3])
@pytest.mark.parametrize("seed", range(3))
def test_sound_takes_the_shortest_way_through_a_maze_that_changes(seed, fine):
    rng = random.Random(seed)
    rows = [rng.choices(".#", [2, 1], k=14) for _ in range(14)]
    rows[7][7] = "."
    # With finer cells, the walls no longer line up with the blocks of the search.
    cell = 1 if fine == 1 else 0.25
    size = cell * fine
    drawing = "\n".join("".join(glyph * fine for glyph in row) for row in rows for _ in range(fine))
    listener = {"name": "G", "type": "soldier", "side": "watch", "at": [7.5 * size] * 2}
    world = scene(drawing, "senses.wall_muffling = 0", ground={"cell": cell}, actors=[listener])
    for _ in range(40):
        x, y = rng.randrange(14), rng.randrange(14)
        if (x, y) != (7, 7):
            rows[y][x] = "#" if rows[y][x] == "." else "."
            rect = [x * size, y * size, (x + 1) * size, (y + 1) * size]
            world.do("set_cells", rect=rect, glyph=rows[y][x])
        restored = World.restore(world.save()) if rng.random() < 0.1 else None
        for x, y in [(rng.randrange(14), rng.randrange(14)) for _ in range(5)]:
            if rows[y][x] == "#":
                continue
            at, way = [(x + 0.5) * size, (y + 0.5) * size], open_way(rows, (x, y), (7, 7)) * size
            if way < math.inf:
                assert hears(world, way + 0.01 if fine == 1 else 1.3 * way + 1, at)
            if not world.query({"what": "line", "from": at, "to": listener["at"]})["clear"]:
                assert not hears(world, min(0.8 * way - 1, 99), at)
            if restored:
                radii = range(2, 20)
                assert [hears(world, r, at) for r in radii] == [
                    hears(restored, r, at) for r in radii
                ]
