"""Bodies among other bodies."""

import math

import pytest

from scenes import open_ground, scene, walked

# Two bodies edging past each other, less a little for a hard press.
NEAREST = 0.36


def crowd(name, at, count):
    return {"name": name, "type": "soldier", "side": "watch", "at": at, "count": count}


def send(world, name, count, to, **order):
    for number in range(1, count + 1):
        world.do("move", actor=f"{name}-{number}", to=to, **order)


def movement_in(world, seconds):
    before, total = world.places(), 0
    for _ in world.ticks(seconds):
        now = world.places()
        total, before = total + sum(map(math.dist, before, now)), now
    return total


def test_two_who_meet_head_on_pass_without_touching():
    world = scene("........... S.........T ...........", T={"heading": 180})
    world.do("move", actor="S", to=[10.5, 1.5])
    world.do("move", actor="T", to=[0.5, 1.5])
    assert min(world.off("S", "T") for _ in world.ticks(8)) > 0.6
    assert len(world.events("arrived")) == 2


def test_one_who_stands_makes_way_and_goes_back():
    world = scene(
        "########### ........... S....T..... ###########",
        T={"at": [5.5, 2.0]},
        S={"at": [0.5, 2.0]},
    )
    world.do("move", actor="S", to=[10.5, 2.0])
    assert max(math.dist(at, (5.5, 2.0)) for at in world.track("T", 10)) > 0.15
    assert world.events("arrived")
    assert world.off("T", (5.5, 2.0)) < 0.03


def test_nobody_is_wedged_by_one_who_stands_in_a_narrow_passage():
    world = scene("S....T.....")
    world.do("move", actor="S", to=[10.5, 0.5])
    assert min(world.off("S", "T") for _ in world.ticks(12)) > NEAREST
    assert world.events("arrived")


def test_one_who_cannot_get_past_waits_and_then_gives_up():
    world = scene("S....p.....", p={"side": "watch"})
    world.do("place", actor="p", at=[5.5, 0.5])
    world.do("move", actor="S", to=[10.5, 0.5])
    track = world.track("S", 15)
    assert (len(world.events("stuck")), len(world.events("arrived"))) == (1, 0)
    assert max(x for x, _ in track) < 5.5
    assert walked(track[4 * world.rate : 12 * world.rate]) == 0


@pytest.mark.parametrize("gait", ["walk", "run"])
@pytest.mark.parametrize(("width", "each"), [(1, 3), (1, 10), (2, 15), (3, 40)])
def test_two_crowds_get_through_one_corridor(width, each, gait):
    rows = ["." * 12 + ("." if 5 <= y < 5 + width else "#") * 10 + "." * 12 for y in range(12)]
    world = scene("\n".join(rows), actors=[crowd("a", [5, 6], each), crowd("b", [29, 6], each)])
    send(world, "a", each, [29, 6], gait=gait)
    send(world, "b", each, [5, 6], gait=gait)
    closest = math.inf
    for _ in world.ticks(90):
        closest = min(closest, world.closest_pair())
        if len(world.events("arrived")) + len(world.events("stuck")) == 2 * each:
            break
    assert len(world.events("arrived")) == 2 * each
    assert all((actor["x"] > 22) == actor["name"].startswith("a") for actor in world.actors())
    assert closest > NEAREST


def test_a_long_queue_at_a_door_is_not_stuck():
    rows = ["." * 20 + ("+" if y == 10 else "#") + "." * 20 for y in range(20)]
    world = scene("\n".join(rows), actors=[crowd("a", [9, 10], 80)])
    send(world, "a", 80, [33, 10])
    world.run_until(lambda: len(world.events("arrived")) == 80, 120)
    assert min(x for x, _ in world.places()) > 21


@pytest.mark.parametrize("gait", ["walk", "run"])
@pytest.mark.parametrize("count", [2, 7, 40])
def test_a_group_settles_at_a_shared_goal(count, gait):
    world = scene(open_ground(40, 24), actors=[crowd("a", [7, 12], count)])
    send(world, "a", count, [28, 12], gait=gait)
    assert min(world.closest_pair() for _ in world.ticks(40)) > NEAREST
    assert len(world.events("arrived")) == count
    assert movement_in(world, 20) < 0.01
    assert world.closest_pair() > 0.9
    assert max(math.dist(at, (28, 12)) for at in world.places()) < 1.2 + math.sqrt(count)


def test_a_packed_room_comes_to_rest():
    world = scene(open_ground(4, 4))
    for number in range(24):
        world.do(
            "spawn", type="soldier", side="watch", at=[1 + number % 5 / 2, 1 + number // 5 / 2]
        )
    world.run(40)
    assert world.closest_pair() > 0.5
    assert movement_in(world, 10) < 0.5


@pytest.mark.parametrize("kind", ["soldier", "player"])
@pytest.mark.parametrize("count", [2, 9])
def test_bodies_on_one_spot_part(kind, count):
    world = scene(open_ground(12, 12))
    for _ in range(count):
        world.do("spawn", type=kind, side="watch", at=[6, 6])
    world.run(15)
    assert world.closest_pair() > (0.9 if kind == "soldier" else 0.55)
    assert movement_in(world, 20) < 0.01


def test_a_count_is_spread_on_its_own_side_of_a_wall():
    world = scene("......#..... " * 8, actors=[crowd("a", [5.5, 4], 14)])
    assert max(x for x, _ in world.places()) < 6
    assert world.closest_pair() > 0.9


@pytest.mark.parametrize(("radius", "width"), [(0.4, 1), (0.45, 1), (0.5, 1), (0.9, 2)])
def test_bodies_that_barely_fit_a_corridor_still_get_past_each_other(radius, width):
    rows = ["." * 12 + ("." if 5 <= y < 5 + width else "#") * 8 + "." * 12 for y in range(12)]
    body = f"[types.soldier]\nbody = {{ radius = {radius} }}"
    world = scene("\n".join(rows), body, actors=[crowd("a", [5, 6], 6), crowd("b", [27, 6], 6)])
    send(world, "a", 6, [27, 6])
    send(world, "b", 6, [5, 6])
    world.run_until(lambda: len(world.events("arrived")) == 12, 120)
    assert all((actor["x"] > 20) == actor["name"].startswith("a") for actor in world.actors())
