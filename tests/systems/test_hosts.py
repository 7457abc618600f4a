"""What one command does to a host of NPCs, or to much of the map, is bounded or spread."""

import math
import random
from collections import Counter

import pytest

from garrison.server import World
from garrison.systems.core import COMMANDS
from garrison.systems.planner import Planning
from scenes import Scene, load_text

MIDDLE = [100.0, 100.0]


def host(count, kind="soldier", more="", audit=True):
    text = f"""
    map.size = [200, 200]
    sides.players.neutral = ["a"]
    actors = [
        {{ type = "{kind}", side = "a", within = "map", count = {count} }},
        {{ type = "player", side = "players", name = "p", at = [1.5, 1.5] }},
    ]
    {more}
    """
    world = Scene(load_text(text, audit=audit))
    world.run(0.2)
    return world


def work(world, verb, **fields):
    with world._entered():
        return world._game.systems.call(COMMANDS[verb].work, world._game, {"do": verb, **fields})


def assert_restores_midway(world, ticks=20):
    twin, other = (World.restore(world.save()) for _ in range(2))
    assert twin.digest() == world.digest()
    other.step(ticks)
    for _ in range(ticks):
        twin.step()
        twin = World.restore(twin.save())
    assert twin.digest() == other.digest()


def test_a_pile_comes_apart():
    world = Scene(load_text("map.size = [200, 200]"))
    for _ in range(100):
        world.do("spawn", type="soldier", side="a", at=MIDDLE)
    world.run(15)
    assert world.closest_pair() > 0.3


def test_one_in_a_pile_minds_only_a_few():
    """So the first in a deep pile step out of it in the same way, however many more are added."""

    def first_steps(added):
        world = load_text("map.size = [200, 200]")
        pile = [[100.5, 100.5 + number * 5e-4] for number in range(1000)]
        for at in pile + [[100.5001, 100.5]] * added:
            world.command({"do": "spawn", "type": "soldier", "side": "a", "at": at})
        world.step()
        return [(one["x"], one["y"]) for one in world.actors()[:6]]

    assert first_steps(0) == first_steps(2000)
    assert first_steps(0)[5] != (100.5, 100.503)


@pytest.mark.parametrize(
    ("verb", "fields"), [("sound", {"class": "danger"}), ("distract", {"seconds": 9.0})]
)
def test_a_call_to_a_host_spreads_outward_and_reaches_everyone(verb, fields):
    world = host(600)
    away = {one["id"]: math.dist((one["x"], one["y"]), MIDDLE) for one in world.actors()}
    world.do(verb, at=MIDDLE, radius=10_000.0, **fields)
    assert_restores_midway(world, 4)
    told = {}
    for tick in world.ticks(0.5):
        for npc in world._game.actors:
            if npc.tracker.pending or npc.alertness.disturbance:
                told.setdefault(npc.id, tick)
    assert len(told) == 600
    assert max(Counter(told.values()).values()) <= 300
    assert told[min(told, key=away.get)] < told[max(told, key=away.get)]


def test_a_sound_that_few_hear_is_heard_in_the_next_tick_and_a_flood_of_them_is_not():
    world = host(150)
    sound = {"at": MIDDLE, "radius": 300.0, "class": "danger"}
    world.do("sound", **sound)
    assert world._game.tables.used("sounds") == 1
    for _ in range(100):
        world.do("sound", **sound)
    assert world._game.tables.used("sounds") < 30


def test_bait_calls_a_host_a_ring_at_a_time():
    world = host(500, "wolf", "types.wolf.pursuit.range = 1000")

    def called():
        leads = ((npc.tracker.pending, npc.alertness.disturbance) for npc in world._game.actors)
        return sum(map(any, leads))

    world.do("bait", at=MIDDLE, radius=10_000.0)
    assert called() == 200
    assert_restores_midway(world)
    world.run(1.6)
    assert called() == 500


def test_brands_wake_a_few_in_each_tick():
    world = host(100, more='types.soldier.follower_side = "players"')
    branded = [one["id"] for one in world.actors() if one["name"] != "p"]
    for npc in branded:
        world.do("dominate", actor=npc, by="p", dormant=True)

    def turned():
        return sum(one["side"] == "players" for one in world.actors()) - 1

    assert world.do("wake_brands", actor="p") == {"ids": branded}
    assert turned() == 32
    assert_restores_midway(world, 4)
    world.do("remove", actor=branded[-1])
    assert [turned() for _ in world.ticks(0.1)] == [64, 96, 99]


def test_a_host_that_is_woken_together_thinks_over_a_few_ticks(monkeypatch):
    world, thoughts, think = host(2100, audit=False), [], Planning.think

    def counted(self, npc, *rest):
        thoughts.append((self.game.tick, npc.id))
        think(self, npc, *rest)

    world.do("set_cells", rect=[0, 0, 200, 200], height=-50.0)
    assert_restores_midway(world, 2)
    monkeypatch.setattr(Planning, "think", counted)
    world.run(0.1)
    assert max(Counter(tick for tick, _ in thoughts).values()) == 1000
    assert len({npc for _, npc in thoughts}) >= 2100


def test_a_host_of_corpses_is_cleared_over_a_few_ticks():
    world = host(110)
    for one in world.actors():
        if one["name"] != "p":
            world.do("set", actor=one["id"], health=0)
    corpses = [world.query({"what": "population"})["corpses"] for _ in world.ticks(0.17)]
    assert corpses == [78, 46, 14, 10, 10]


def test_a_far_camera_still_finds_who_is_on_screen():
    world = Scene(load_text("map.size = [1200, 9]"))
    npc = world.do("spawn", type="soldier", side="a", at=[1190, 4])["id"]
    world.do("camera", name="far", at=[1, 4], range=10_000.0)
    world.run_until(lambda: world._game.actors.by_id[npc].on_screen, 10)
    world.do("set_cells", rect=[600, 0, 601, 9], glyph="#")
    world.run_until(lambda: not world._game.actors.by_id[npc].on_screen, 10)


@pytest.mark.parametrize("size", [(63, 9), (64, 64), (131, 70)])
def test_an_edited_map_has_the_ways_and_free_places_that_its_cells_give(size):
    rng, (width, height) = random.Random(1), size
    world = load_text(f"map.size = [{width}, {height}]")
    ends = lambda: [rng.uniform(0, width), rng.uniform(0, height)]  # noqa: E731
    asked = [(ends(), ends(), rng.choice([None, "giant"])) for _ in range(40)]
    player = world.command({"do": "spawn", "type": "player", "side": "a", "at": [1, 1]})["id"]
    for _ in range(25):
        world.path(*rng.choice(asked))
        x, y = ends()
        change = rng.choice([{"glyph": rng.choice("##.~")}, {"height": rng.choice([0, 0.3, 4])}])
        world.command({"do": "set_cells", "rect": [x - 1, y - 1, x + 12, y + 5], **change})
    afresh = World.restore(world.save())
    assert [world.path(*one) for one in asked] == [afresh.path(*one) for one in asked]

    rows = world.query({"what": "map"})["rows"]
    free = [(x, y) for y, row in enumerate(rows) for x, glyph in enumerate(row) if glyph != "#"]
    inset = world.query({"what": "types"})["player"]["body"]["radius"]
    for x, y in (at for at, _, _ in asked if rows[int(at[1])][int(at[0])] == "#"):
        gap = lambda cell, along: max(cell + inset - along, along - (cell + 1 - inset), 0)  # noqa: E731
        nearest, column, row = min((math.hypot(gap(c, x), gap(r, y)), c, r) for c, r in free)
        # A blocked point resolves to the actor's own side, so the actor comes from the nearest.
        world.command({"do": "place", "actor": player, "at": [column + 0.5, row + 0.5]})
        at = world.command({"do": "place", "actor": player, "at": [x, y]})["at"]
        assert math.dist(at, (x, y)) == pytest.approx(nearest)


def test_estimates_follow_what_is_asked():
    world = host(2000, audit=False)
    limits = world._game.scenario.limits
    assert work(world, "place") * limits.batch_commands < limits.request_work
    assert work(world, "set", health=1) < work(world, "set", side="b") < limits.request_work
    near, far = (work(world, "distract", at=MIDDLE, radius=radius) for radius in (1, 10_000))
    assert near * 10 < far < limits.request_work
    assert work(world, "set_cells", rect=[0, 0, 200, 200], glyph="~") < 1000
    assert work(world, "set_cells", rect=[0, 0, 199, 200], glyph="#") > limits.request_work


def test_no_command_is_refused_for_the_size_of_the_world_alone():
    world = host(3000, more="limits.request_work = 400", audit=False)
    for verb in ("remove", "forget", "wake_brands", "clear_ambient", "door", "freeze_pack"):
        assert work(world, verb) < 400
