"""A type that opens no doors takes a closed one for a wall."""

import pytest

from scenes import scene

HOUSE = "....#.... .W..+..p. ....#...."
TOUGH = "[types.player]\nhealth = 100000\n"
DOOR = {"doors": {"front": {"at": [4.5, 1.5]}}}


def hunt(kind, toml="", drawing=HOUSE):
    world = scene(drawing.replace("+", "."), TOUGH + toml, ground=DOOR, W={"type": kind})
    world.do("make_aware", actor="W", target="p")
    return world


@pytest.mark.parametrize("kind", ["wolf", "hound"])
def test_a_closed_door_keeps_a_beast_out(kind):
    world = hunt(kind)
    assert "stall" not in world.faults(6)
    assert not world.events("door") and world.at("W")[0] < 4


def test_a_key_lets_it_open_doors():
    world = hunt("wolf", "[types.wolf]\nbody = { opens_doors = true }")
    world.run_until(lambda: world.events("door"), 4)


def test_it_comes_in_when_the_door_is_opened():
    world = hunt("wolf")
    world.run(1)
    world.do("door", door="front", state="open")
    world.run_until(lambda: world.at("W")[0] > 5, 4)


@pytest.mark.parametrize("shuts_after", [0, 0.3])
def test_it_goes_round_a_door_that_is_closed_or_closes(shuts_after):
    world = scene(
        f"{HOUSE} ....#.... .........".replace("+", ".").replace("p", "."),
        ground=DOOR,
        W={"type": "wolf"},
    )
    world.do("door", door="front", state="open")
    world.do("move", actor="W", to=[7.5, 1.5])
    world.run(shuts_after)
    world.do("door", door="front", state="closed")
    assert max(y for _, y in world.track("W", 8)) > 4
    assert world.events("arrived")


@pytest.mark.parametrize("radius", [0.3, 0.8])
def test_paths_know_which_types_a_door_stops(radius):
    door = {"doors": {"front": {"at": [4.5, 1.5], "size": [1, 2]}}}
    body = f"[types.wolf]\nbody = {{ radius = {radius} }}"
    world = scene("....#.... ......... ......... ....#....", body, ground=door)
    assert world.path([1, 2], [8, 2], "soldier")
    assert not world.path([1, 2], [8, 2], "wolf")
    world.do("door", door="front", state="open")
    assert world.path([1, 2], [8, 2], "wolf")
