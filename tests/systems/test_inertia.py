"""Limits on how a body's velocity and heading change."""

import itertools
import math

import pytest

from scenes import open_ground, scene

LANE = "S" + "." * 29


def speeds(world, who, seconds):
    track = [world.at(who), *world.track(who, seconds)]
    return [math.dist(a, b) * world.rate for a, b in itertools.pairwise(track)]


def running(toml=""):
    world = scene(LANE, toml)
    world.do("move", actor="S", to=[29.5, 0.5], gait="run")
    world.run(2)
    return world


@pytest.mark.parametrize(
    "command",
    [
        {"do": "move", "to": [0.5, 0.5], "gait": "run"},
        {"do": "animate", "action": "cheer"},
        {"do": "damage", "amount": 1, "effect": "stun"},
        {"do": "suspend"},
    ],
    ids=lambda command: command["do"],
)
def test_a_runner_does_not_stop_dead_whatever_stops_it(command):
    world = running()
    world.command(command | {"target" if command["do"] == "damage" else "actor": "S"})
    seen = [4.5, *speeds(world, "S", 0.5)]
    assert min(seen) < 0.5
    assert max(abs(b - a) for a, b in itertools.pairwise(seen)) < 0.9


def test_a_type_that_brakes_harder_stops_at_once():
    world = running("[types.soldier]\nspeed = { braking = 1000 }")
    world.do("suspend", actor="S")
    assert speeds(world, "S", 0.2)[1] == 0


def test_a_body_that_has_stopped_does_not_walk_back_to_where_it_began_to_brake():
    world = running()
    world.do("suspend", actor="S")
    xs = [x for x, _ in world.track("S", 3)]
    assert xs == sorted(xs)


def test_a_runner_brakes_for_a_wall():
    world = scene("p.......#")
    world.do("steer", actor="p", heading=0, gait="run", seconds=3)
    seen = speeds(world, "p", 3)
    assert world.at("p")[0] == pytest.approx(7.7, abs=0.02)
    assert max(a - b for a, b in itertools.pairwise(seen)) < 1.7


def torn_between(places, toml, seconds=0.25):
    """The faults of an NPC that is sent to each of two places in turn."""
    npc = {"name": "S", "type": "soldier", "side": "watch", "at": [15, 15]}
    world, goals = scene(open_ground(60, 30), toml, actors=[npc]), itertools.cycle(places)

    def change_mind():
        if world.tick % round(seconds * world.rate) == 0:
            world.do("move", actor="S", to=next(goals), gait="run")

    return world.faults(5, change_mind)


def test_a_body_does_not_wag():
    forks = [[59, 1], [59, 29]]
    assert "heading_jitter" in torn_between(forks, "[movement]\nturn_back = 0")
    assert not torn_between(forks, "")


def test_a_body_does_not_dither():
    ends, nimble = [[1, 15], [59, 15]], "[types.soldier]\nbody = { turn_rate = 5400 }\n"
    assert "oscillation" in torn_between(ends, nimble + "[movement]\ndouble_back = 0", 0.4)
    assert "oscillation" not in torn_between(ends, nimble, 0.4)


def test_a_body_leaves_harmful_ground_without_a_jerk():
    world = scene("#..S........", ground={"legend": {"~": {"harm": 1}}})
    world.do("set_cells", rect=[1, 0, 7, 1], glyph="~")
    assert not world.faults(4)
    assert world.at("S")[0] > 7
