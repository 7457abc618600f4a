"""Posts, routes, patrols, bands, nodes and the script."""

import itertools
import math

import pytest

from scenes import open_ground, scene, walked

CORNERS = [[1.5, 1.5], [8.5, 1.5], [8.5, 6.5]]


def visits(track):
    near = (
        next((n for n, at in enumerate(CORNERS) if math.dist(at, p) < 0.2), None) for p in track
    )
    return [n for n, _ in itertools.groupby(near) if n is not None]


def walker(toml="", rows=None, **job):
    actor = {"name": "S", "type": "soldier", "side": "watch", "at": CORNERS[0]}
    return scene(rows or open_ground(10, 8), toml, actors=[actor | job])


def test_an_idle_npc_keeps_its_post_with_small_actions():
    world = scene("...S...", S={"heading": 30})
    actors = [world.actor("S") for _ in world.ticks(30)]
    assert {(actor["x"], actor["heading"], actor["look"]) for actor in actors} == {(3.5, 30, 30)}
    assert {actor["action"] for actor in actors} > {"idle"}


def test_a_wanderer_strolls_near_its_post():
    world = walker(rows=open_ground(30, 30), at=[15, 15], wander=5)
    track = world.track("S", 60)
    assert walked(track) > 30
    assert max(math.dist(at, (15, 15)) for at in track) < 5.1


@pytest.mark.parametrize(
    ("style", "order"), [("loop", [0, 1, 2, 0, 1]), ("to_and_fro", [0, 1, 2, 1, 0])]
)
def test_a_route_is_walked_in_order(style, order):
    world = walker(route=CORNERS, route_style=style)
    assert visits(world.track("S", 25))[:5] == order
    assert world.doing("S") == "follow_route"


def test_a_waypoint_has_a_wait_a_facing_and_a_gait():
    world = walker(route=[{"at": CORNERS[1], "wait": 3, "heading": 270, "gait": "run"}, CORNERS[2]])
    world.run(3)
    assert (world.at("S"), world.actor("S")["heading"]) == (
        pytest.approx((8.5, 1.5), abs=0.03),
        270,
    )
    world.run(4)
    assert world.at("S")[1] > 2 and world.actor("S")["gait"] == "walk"


def test_a_route_is_resumed_where_it_was_left():
    world = walker(route=CORNERS)
    world.run(6)
    world.do("animate", actor="S", action="sneeze", seconds=2)
    assert visits(world.track("S", 12))[:2] == [2, 0]


def test_an_unreachable_waypoint_is_passed_over():
    rows = ".......... " * 5 + ".......### .......#.# .......###"
    assert visits(walker(rows=rows, route=CORNERS).track("S", 22))[:4] == [0, 1, 0, 1]


def test_a_patrol_stays_within_its_polygon():
    areas = {"yard": {"polygon": [[1, 1], [19, 1], [1, 19]]}}
    world = scene(
        "S" + open_ground(20, 20)[1:], ground={"areas": areas}, S={"patrol": "yard", "at": [2, 2]}
    )
    track = world.track("S", 90)
    assert walked(track) > 40
    assert max(x + y for x, y in track) < 20.1


@pytest.mark.parametrize(("apart", "most"), [(1.1, 1), (3.0, 2)])
def test_one_npc_at_a_time_holds_a_cluster_of_nodes(apart, most):
    nodes = {name: {"at": [x, 4], "tags": ["lookout"]} for name, x in (("a", 3), ("b", 3 + apart))}
    guards = {"type": "soldier", "side": "watch", "at": [8, 4], "count": 4, "patrol": "map"}
    world = scene(
        open_ground(12, 8),
        "[steps.patrol]\nnode_chance = 1",
        ground={"nodes": nodes},
        actors=[guards],
    )
    held = world._game.places.nodes.values()
    assert max(sum(bool(node.holder) for node in held) for _ in world.ticks(30)) == most
    for actor in world.actors():
        world.do("set", actor=actor["id"], health=0)
    assert not any(node.holder for node in held)


def band(formation="two_columns", rows=None, route=((36.5, 8.5), (3.5, 8.5))):
    captain = {"name": "C", "type": "soldier", "side": "watch", "at": [8.5, 8.5], "route": route}
    men = {"name": "m", "type": "soldier", "side": "watch", "at": [5, 8.5], "count": 4}
    return scene(
        rows or open_ground(40, 17), actors=[captain, men | {"leader": "C", "band": formation}]
    )


@pytest.mark.parametrize(
    ("formation", "places"),
    [
        ("two_columns", [(1.5, -0.7), (1.5, 0.7), (3, -0.7), (3, 0.7)]),
        ("single_file", [(1.4, 0), (2.8, 0), (4.2, 0), (5.6, 0)]),
    ],
)
def test_a_band_marches_in_formation(formation, places):
    world = band(formation)
    world.run(15)
    x, y = world.at("C")
    for number, (behind, right) in enumerate(places, 1):
        assert world.off(f"m-{number}", (x - behind, y + right)) < 0.3
    assert len({actor["band"] for actor in world.actors()} - {None}) == 1
    assert world.doing("m-1") == "follow_leader"


def test_a_band_gets_through_a_gap_and_round_about_without_overlapping():
    rows = "\n".join("." * 20 + ("." if y == 12 else "#") + "." * 19 for y in range(17))
    world = band(rows=rows)
    for _ in world.ticks(100):
        assert world.closest_pair() > 0.36
        assert max(world.off(f"m-{number}", "C") for number in range(1, 5)) < 10


def test_a_band_rests_when_its_leader_does():
    world = band("mob", route=[{"at": [20.5, 8.5], "wait": 100}])
    world.run(18)
    before = world.places()
    world.run(10)
    assert world.places() == before


@pytest.mark.parametrize(
    "loss", [{"do": "set", "health": 0}, {"do": "remove"}, {"do": "set", "side": "gone"}]
)
def test_a_band_that_loses_its_leader_goes_on_under_another(loss):
    world = band()
    world.run(3)
    world.command(loss | {"actor": "C"})
    if "side" in loss:
        assert world.actor("C")["band"] is None
        world.do("remove", actor="C")
    assert max(x for x, _ in world.track("m-1", 50)) > 36
    assert (world.doing("m-1"), world.doing("m-2")) == ("follow_route", "follow_leader")


def test_a_follower_who_is_sent_away_leaves_the_band():
    world = band()
    world.do("move", actor="m-1", to=[2.5, 2.5])
    world.run(15)
    assert world.actor("m-1")["band"] is None
    assert world.off("m-1", (2.5, 2.5)) < 0.1


def test_a_script_entry_runs_before_the_first_tick_that_starts_at_its_time():
    script = "".join(
        f'[[script]]\ntime = {time}\ndo = "damage"\ntarget = "p"\namount = 1\n'
        for time in (0.11, 0, 0.1)
    )
    world = scene("p", script)
    world.run(1)
    assert [event["tick"] for event in world.events("hit")] == [1, 4, 5]


def test_a_script_entry_that_is_refused_says_so_and_the_rest_run():
    script = '[[script]]\ntime = 0\ndo = "remove"\nactor = "p"\n' * 2
    world = scene("pq", script + '[[script]]\ntime = 0\ndo = "remove"\nactor = "q"\n')
    world.run(0.1)
    assert "unknown actor" in world.events("script_failed")[0]["error"]
    assert world.actors() == []
