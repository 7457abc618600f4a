"""Queues at doors and links."""

import itertools
import math

import pytest

from scenes import open_ground, scene

COUNT = 16
WALL = ["." * 12 + "#" + "." * 12] * 13
FOOT = (11.5, 6.5)


def sent_across(rows, gait, **ground):
    crowd = {"name": "a", "type": "soldier", "side": "watch", "at": [4, 6.5], "count": COUNT}
    world = scene("\n".join(rows), actors=[crowd], ground=ground)
    for number in range(1, COUNT + 1):
        world.do("move", actor=f"a-{number}", to=[21, 6.5], gait=gait)
    return world


def with_door():
    return [*WALL[:6], WALL[6].replace("#", "+"), *WALL[7:]]


def most_near(world, point, radius, seconds):
    """The most that stand near a point at once. There must be no fault meanwhile."""
    counts = []

    def count():
        on_foot = [(one["x"], one["y"]) for one in world.actors() if one["mode"] == "ground"]
        counts.append(sum(math.dist(at, point) < radius for at in on_foot))

    assert not world.faults(seconds, count)
    return max(counts)


@pytest.mark.parametrize("gait", ["walk", "run"])
def test_a_crowd_goes_through_a_door_one_at_a_time(gait):
    world = sent_across(with_door(), gait)
    assert most_near(world, (12.5, 6.5), 0.5, 30 if gait == "walk" else 16) == 1
    assert len(world.events("arrived")) == COUNT


@pytest.mark.parametrize("gait", ["walk", "run"])
@pytest.mark.parametrize("kind", ["ladder", "teleporter"])
def test_a_crowd_queues_at_a_link(kind, gait):
    world = sent_across(
        WALL, gait, links={"way": {"kind": kind, "start": FOOT, "end": [13.5, 6.5]}}
    )
    assert most_near(world, FOOT, 1.3, 36) <= 2
    assert len(world.events("arrived")) == COUNT


def test_two_crowds_take_turns_at_one_door():
    world = sent_across(with_door(), "walk")
    for x, y in itertools.product((18, 19.2, 20.4), (5, 6.2, 7.4)):
        npc = world.do("spawn", type="soldier", side="watch", at=[x, y])["id"]
        world.do("move", actor=npc, to=[3, 6.5])
    assert "overlap" not in world.faults(50)
    assert len(world.events("arrived")) == COUNT + 9


def test_climbers_keep_apart_on_a_ladder_and_never_meet_on_it():
    ground = {
        "legend": {"T": {"height": 4}},
        "patches": [{"rect": [15, 0, 30, 14], "glyph": "T"}],
        "links": {"l": {"kind": "ladder", "start": [14.5, 7.5], "end": [15.5, 7.5]}},
    }
    bands = [
        {"name": name, "type": "soldier", "side": "w", "at": [x, 7], "count": 4}
        for name, x in (("up", 8), ("down", 22))
    ]
    world = scene(open_ground(30, 14), ground=ground, actors=bands)
    goals = {
        f"{name}-{n}": (x, 2 * n) for name, x in (("up", 26), ("down", 3)) for n in range(1, 5)
    }
    for name, goal in goals.items():
        world.do("move", actor=name, to=goal, gait="run")
    for _ in world.ticks(30):
        heights = sorted(one["z"] for one in world.actors() if one["mode"] == "link")
        assert all(b - a > 1.5 for a, b in itertools.pairwise(heights))
    assert all(world.off(name, goal) < 1 for name, goal in goals.items())
