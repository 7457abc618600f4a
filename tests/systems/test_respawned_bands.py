"""A band forms up again as its members respawn."""

import pytest

from scenes import open_ground, scene

MAN = {"type": "soldier", "side": "watch", "at": [5.5, 5.5], "respawn": 1}
ROUTE = [[25, 5], [5, 5]]


def kill_in_turn(world, names):
    for name in names:
        world.do("set", actor=name, health=0)
        world.run(0.3)
    world.run(2)


@pytest.mark.parametrize("formation", ["mob", "bodyguard"])
@pytest.mark.parametrize("order", ["F-1 F-2 L", "L F-1 F-2", "F-1 L F-2", "L"])
def test_followers_rejoin_their_leader_in_any_order(order, formation):
    actors = [
        MAN | {"name": "L", "route": ROUTE},
        MAN | {"name": "F", "count": 2, "leader": "L", "band": formation},
    ]
    world = scene(open_ground(30, 12), actors=actors)
    kill_in_turn(world, order.split())
    (band,) = world.query({"what": "bands"})
    assert band["leader"] == world.id("L")
    assert [world.doing(name) != "idle" for name in ("F-1", "F-2")] == [True, True]


def test_the_members_of_a_band_size_rejoin_their_own_band():
    world = scene(open_ground(30, 12), actors=[MAN | {"name": "M", "count": 6, "band_size": 3}])
    kill_in_turn(world, ["M-2", "M-4", "M-1", "M-3"])
    bands = [world.actor(f"M-{number}")["band"] for number in range(1, 7)]
    assert all(bands) and bands == [bands[0]] * 3 + [bands[3]] * 3 and bands[0] != bands[3]


def test_a_named_actor_that_a_command_kills_is_replaced_with_no_delay():
    guard = {"type": "soldier", "side": "watch", "name": "A", "at": [3.5, 3.5], "respawn": 0}
    world = scene(open_ground(10, 5), actors=[guard])
    first = world.id("A")
    world.do("set", actor="A", health=0)
    world.step(2)
    assert world.actor("A")["alive"] and world.id("A") != first
