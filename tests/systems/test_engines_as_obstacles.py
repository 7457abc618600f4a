"""Rams and towers are solid, and still do their work."""

import math

import pytest
from battles import figures, group, groups, place
from fights import things
from sieges import STEADY, besiegers, garrison, town

from garrison.server import World

RADIUS = 0.3


def led(*attackers, defenders=(), toml="", **city):
    armies = besiegers(*attackers, commander="player"), garrison(*defenders, commander="player")
    return town(*armies, toml=STEADY + toml, **city)


def crew(kind, at, heading=0):
    return group(count=8, at=at, heading=heading, equipment=kind)


def gap(engine, actor):
    """Metres from an actor's middle to an engine, and less than 0 inside it."""
    turn, x, y = math.radians(engine["heading"]), actor["x"] - engine["x"], actor["y"] - engine["y"]
    ahead = abs(x * math.cos(turn) + y * math.sin(turn)) - engine["depth"] / 2
    aside = abs(y * math.cos(turn) - x * math.sin(turn)) - engine["width"] / 2
    return math.hypot(ahead, aside) if min(ahead, aside) > 0 else max(ahead, aside)


def least_gap(scene, kind, number, seconds):
    """The nearest that a group's figures come to the engine, tested five times a second."""
    gaps = []
    for _ in range(round(5 * seconds)):
        scene.run(0.2)
        gaps += [gap(things(scene, kind)[0], one) for one in figures(scene, number)]
    return min(gaps)


def comes_true(scene, done, seconds):
    return any(scene.run(1) or done() for _ in range(seconds))


@pytest.mark.parametrize("kind", ["ram", "tower"])
def test_a_crew_starts_beside_its_engine_and_pushes_it_round_a_corner(kind):
    scene = led(crew(kind, [60, 30]))
    assert min(gap(things(scene, kind)[0], one) for one in figures(scene, 1)) > RADIUS - 0.01
    scene.do("group_move", group=1, to=[60, 35])
    assert least_gap(scene, kind, 1, 6) > RADIUS / 2
    engine = things(scene, kind)[0]
    assert math.dist(place(engine), (60, 35)) < 1.5 and engine["heading"] == pytest.approx(90)


def test_a_giant_and_a_ram_batter_a_gate_side_by_side():
    scene = led(crew("ram", [86, 60]), group("giant", 1, [80, 60], 0))
    scene.do("group_batter", group=1, at=[90, 60])
    scene.run(4)
    by_the_ram = 3000 - things(scene, "gate")[0]["health"]
    scene.do("group_batter", group=2, at=[90, 60])
    radius = scene._game.scenario.types["giant"].body.radius
    assert least_gap(scene, "ram", 2, 6) > 0.75 * radius
    assert by_the_ram > 0 and all(groups(scene)[number]["siege_engaged"] for number in (1, 2))


@pytest.mark.parametrize("foot_of_the_wall", [[90, 110], [97, 110]], ids=["straight", "slanting"])
def test_a_crew_docks_its_tower_and_climbs_it_from_behind(foot_of_the_wall):
    walls = [[[90, 10], [140, 10], [140, 110], foot_of_the_wall, [90, 70], [90, 10]]]
    scene = led(crew("tower", [85, 88]), walls=walls, toml="sieges.dock = 1")
    scene.do("group_dock", group=1, at=[92, 88])
    assert comes_true(scene, lambda: things(scene, "tower")[0]["state"] == "docked", 15)
    tower = things(scene, "tower")[0]
    assert min(gap(tower, one) for one in figures(scene, 1)) > 0
    turn = math.radians(tower["heading"])
    top = [tower["x"] + 4 * math.cos(turn), tower["y"] + 4 * math.sin(turn)]
    scene.do("group_move", group=1, to=top, gait="run")
    on_top = lambda one: one["mode"] == "ground" and one["z"] == 5  # noqa: E731
    assert comes_true(scene, lambda: all(map(on_top, figures(scene, 1))), 15)


def test_a_tower_from_an_older_snapshot_gets_links_that_can_be_reached():
    scene = led(crew("tower", [86, 32]), toml="sieges.dock = 0.2")
    scene.do("group_dock", group=1, at=[90, 32])
    assert comes_true(scene, lambda: things(scene, "tower")[0]["state"] == "docked", 5)
    assert World.restore(scene.save()).digest() == scene.digest()
    entry_x, _ = scene._game.tables.vectors("links.entry")
    entry_x[0] = entry_x[1] = entry_x[2] = 86.8
    way_up = {"what": "path", "from": [70, 32], "to": [90, 32], "type": "soldier"}
    assert World.restore(scene.save(), audit=True).query(way_up)["points"][1][0] < 84


def test_a_tower_that_is_left_stands_in_the_way_until_it_is_destroyed():
    scene = led(crew("tower", [60, 30]))
    scene.do("group_drop", group=1)
    scene.run(0.1)
    way = {"what": "path", "from": [55, 30], "to": [65, 30]}
    sight = {"what": "line", "from": [55, 30, 4], "to": [65, 30, 4]}
    assert scene.query(way)["length"] > 11 and not scene.query(sight)["clear"]
    scene.do("damage_piece", thing=things(scene, "tower")[0]["id"], amount=9999)
    scene.run(0.1)
    assert scene.query(way)["length"] == 10 and scene.query(sight)["clear"]


def test_a_tower_that_is_picked_up_neither_jumps_nor_swallows_its_crew():
    scene = led(crew("tower", [60, 30]), group(count=8, at=[66, 30], heading=180))
    scene.do("group_drop", group=1)
    scene.do("group_move", group=1, to=[50, 30], gait="run")
    scene.do("group_pick_up", group=2, thing=things(scene, "tower")[0]["id"])
    for _ in range(25):
        before = things(scene, "tower")[0]
        assert least_gap(scene, "tower", 2, 0.2) > 0
        assert math.dist(place(before), place(things(scene, "tower")[0])) < 0.6
    assert things(scene, "tower")[0]["group"] == 2


@pytest.mark.parametrize("kind", ["ram", "tower"])
def test_the_defender_s_catapults_destroy_an_engine(kind):
    guns = [group("catapult", 3, [65, 30], 180)]
    scene = led(crew(kind, [30, 30]), defenders=guns, toml=f"sieges.{kind}.health = 300")
    scene.do("group_attack", group=2, target=1)
    assert comes_true(scene, lambda: not things(scene, kind), 15)
