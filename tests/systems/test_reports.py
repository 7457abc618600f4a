"""`place` in bulk, its quick way, and the checks of a move from a player's machine."""

import math
import random

import pytest
from level_files import LevelFile, load

from garrison.server import World
from garrison.systems.core import CommandError
from garrison.systems.movement.place_commands import PlaceActor
from scenes import Scene, open_ground, scene

ROOMS = """
    ..........#.........
    ..p.......#.....q...
    ..........#.........
    ....................
"""
DOOR = {"doors": {"gate": {"at": [10.5, 3.5], "state": "closed"}}}


def random_place(rng, world, who):
    now, stride = world.actor(who), rng.choice((0.2, 0.2, 1, 9))
    at = [now["x"] + rng.uniform(-stride, stride), now["y"] + rng.uniform(-stride, stride)]
    given = {
        "z": now["z"] + rng.choice((0, 0.1, 0.8, 4)),
        "heading": rng.randrange(360),
        "velocity": [rng.uniform(-3, 3), 1],
        "gait": rng.choice(("creep", "run")),
        "stance": rng.choice(("stand", "crouch")),
        "pitch": rng.uniform(-80, 80),
    }
    given = {key: value for key, value in given.items() if rng.random() < 0.5}
    return {"actor": who, "at": at + ([given.pop("z")] if "z" in given else [])} | given


def as_row(place):
    row = [place["actor"], *[*place["at"], None][:3], place.get("heading")]
    row += [*place.get("velocity", [None] * 2), *map(place.get, ("gait", "stance", "pitch"))]
    while row[-1] is None:
        row.pop()
    return row


@pytest.mark.parametrize("name", ["stealth", "keep", "hill-fort"])
def test_the_quick_ways_leave_the_world_as_the_model_does(name, monkeypatch):
    first = World.load(name, npcs=120 if name == "hill-fort" else None)
    start = next(actor for actor in first.actors() if actor["type"] != "player")
    at = [start["x"], start["y"], start["z"]]
    first.command({"do": "spawn", "type": "player", "side": "players", "name": "hero", "at": at})
    slow, quick, bulk = (World.restore(first.save()) for _ in range(3))
    rng, used_model = random.Random(1), []
    apply = PlaceActor._place
    for turn in range(150):
        place = random_place(rng, slow, "hero" if turn % 10 else start["id"])
        result = slow.command({"do": "place", "checked": False} | place)
        assert quick.command({"do": "place"} | place) == result
        with monkeypatch.context() as patch:
            patch.setattr(PlaceActor, "_place", lambda *a: used_model.append(1) or apply(*a))
            assert bulk.command({"do": "place_all", "places": [as_row(place)]}) == {"refused": []}
        for world in (slow, quick, bulk):
            if turn % 7 == 0 and world.actor("hero")["alive"]:
                world.command({"do": "steer", "actor": "hero", "heading": 0})
            world.step(turn % 2)
        assert slow.actor("hero") == quick.actor("hero") == bulk.actor("hero"), place
    assert slow.digest() == quick.digest() == bulk.digest()
    assert len(used_model) < 75


@pytest.mark.parametrize(
    ("row", "code", "text"),
    [
        (["nobody", 1, 1], "not_found", "nobody"),
        (["p", 1], "invalid", "should be a list"),
        ("p", "invalid", "should be a list"),
        (["p", "1", 1], "invalid", "at"),
        (["p", True, 1], "invalid", "at"),
        (["p", None, 1], "invalid", "at"),
        (["p", 1e9, 1], "invalid", "at"),
        (["p", 1, 1, math.nan], "invalid", "z"),
        (["p", 1, 1, None, math.inf], "invalid", "heading"),
        (["p", 1, 1, None, 0, math.nan, 0], "invalid", "velocity"),
        (["p", 1, 1, None, 0, 5000, 0], "invalid", "velocity"),
        (["p", 1, 1, None, 0, 0, 0, "hop"], "invalid", "gait"),
        (["p", 1, 1, None, 0, 0, 0, None, []], "invalid", "stance"),
        (["p", 1, 1, None, 0, 0, 0, None, None, 91], "invalid", "pitch"),
        ([[], 1, 1], "invalid", "actor"),
    ],
)
def test_a_bad_row_is_named_and_the_others_are_applied(row, code, text):
    world = scene(ROOMS)
    (refused,) = world.do("place_all", places=[row, ["q", 15, 2]])["refused"]
    assert (refused["index"], refused["code"]) == (0, code) and text in refused["message"]
    assert world.at("p") == (2.5, 1.5) and world.at("q") == (15, 2)


def walks(world, speed, seconds, every=3, way=(1, 0), z=None, **more):
    """Reports a steady walk. Returns why it was first refused, or None."""
    x, y = world.at("p")
    for tick in range(every, round(seconds * 30) + 1, every):
        world.world.step(every)
        at = [x + way[0] * speed * tick / 30, y + way[1] * speed * tick / 30]
        try:
            world.do("place", actor="p", at=at, z=z, checked=True, **more)
        except CommandError as error:
            return error.message
    return None


def runner(**details):
    world = scene("p" + open_ground(120, 3)[1:], **details)
    return world, world.query({"what": "types"})["player"]["speed"]["run"]


@pytest.mark.parametrize("every", [1, 3, 12])
def test_a_player_may_run_but_no_faster(every):
    world, run = runner()
    assert walks(world, run, 6, every) is None
    assert "faster than" in walks(world, 1.5 * run, 6, every)


def test_many_small_steps_in_one_tick_gain_nothing():
    world, run = runner()
    world.do("place_all", places=[["p", 0.5 + step / 20, 0.5] for step in range(400)], checked=True)
    assert 0.5 < world.at("p")[0] <= 0.5 + 0.55 * run + 0.01


def test_steering_and_reporting_by_turns_gain_nothing():
    world, run = runner()
    for _ in range(10):
        world.do("steer", actor="p", heading=0, gait="run")
        world.run(0.8)
        x = world.at("p")[0]
        world.do("place_all", places=[["p", x + k / 10, 0.5] for k in range(40)], checked=True)
    assert world.at("p")[0] < 0.5 + 1.1 * run * 8.5


def test_a_teleport_by_the_game_costs_the_player_nothing_and_survives_a_restore():
    world, run = runner()
    assert walks(world, run, 1) is None
    world.do("place", actor="p", at=[60, 0.5])
    assert walks(world, run, 1) is None
    again = World.restore(world.save())
    rows = [["p", world.at("p")[0] + k / 10, 0.5] for k in range(60)]
    outcomes = [
        one.command({"do": "place_all", "places": rows, "checked": True}) for one in (world, again)
    ]
    assert outcomes[0] == outcomes[1] and outcomes[0]["refused"]


def test_a_runner_cannot_claim_to_creep_and_a_crouched_player_is_slower():
    world, run = runner()
    assert walks(world, run, 2, gait="creep") is None and world.actor("p")["gait"] == "run"
    assert walks(world, 0.3, 2, gait="creep") is None and world.actor("p")["gait"] == "creep"
    assert "faster than" in walks(world, run, 4, stance="crouch")


@pytest.mark.parametrize("z", [None, 50])
def test_a_wall_and_a_shut_door_stop_a_player_and_an_open_door_does_not(z):
    world = scene(ROOMS, ground=DOOR)
    assert "wall" in walks(world, 4, 4, z=z) and world.at("p")[0] < 10
    assert world.z("p") == (1.2 if z else 0)
    world.do("place", actor="p", at=[8, 3.5])
    assert "shut door" in walks(world, 4, 2, z=z) and world.at("p")[0] < 10
    world.do("door", door="gate", state="open")
    assert walks(world, 4, 1, z=z) is None and world.at("p")[0] > 12


def test_a_player_climbs_stairs_jumps_a_ledge_and_drops_but_reaches_no_other_floor():
    legend = {str(n): {"height": 0.4 * n} for n in range(1, 10)}
    world = scene("p..1234567......3339999", ground={"legend": legend})
    assert walks(world, 3, 3.4) is None and world.z("p") == 0
    assert "too high" in walks(world, 3, 2.4) and world.at("p")[0] < 16
    assert walks(world, 3, 0.6, z=1.2) is None and world.z("p") == pytest.approx(1.2)
    assert "too high" in walks(world, 3, 2, z=3.6) and world.at("p")[0] < 19
    house = scene("p.......", floors={3: "........"})
    assert walks(house, 2, 1, z=3) is None and house.z("p") == pytest.approx(1.2)


def test_the_dead_the_stunned_and_npcs_make_no_checked_move():
    world = scene("p..S..q", S={"side": "players"})
    world.do("damage", target="p", amount=1, effect="stun")
    world.do("damage", target="q", amount=1000)
    rows = [["p", 0.6, 0.5], ["q", 6.4, 0.5], ["S", 3.6, 0.5]]
    refused = world.do("place_all", places=rows, checked=True)["refused"]
    assert ["cannot move" in one["message"] for one in refused] == [True, True, False]


def test_a_crawler_may_get_up_and_run_but_gains_nothing_by_standing_between_ticks():
    world, run = runner()
    assert walks(world, 0.2 * run, 3, stance="prone") is None
    assert walks(world, run, 3, stance="stand") is None
    with pytest.raises(CommandError, match="faster than"):
        for _ in range(90):
            at = [world.at("p")[0] + run / 30, 0.5]
            for stance in ("stand", "prone"):
                world.do("place", actor="p", at=at, stance=stance, checked=True)
            world.world.step()


def test_a_rider_may_go_at_its_mounts_speed_and_a_carried_player_not_at_all():
    world, run = runner()
    horse = world.do("spawn", type="horse", side="players", at=[1.5, 0.5])["id"]
    gallop = world.query({"what": "types"})["horse"]["speed"]["run"]
    world.do("mount", actor="p", target=horse)
    world.run(1)
    assert gallop > 1.5 * run and walks(world, gallop, 3) is None
    assert "faster than" in walks(world, 1.5 * gallop, 3)
    world = scene("pq")
    world.do("carry", actor="q", target="p")
    assert "cannot move" in walks(world, 1, 1)


def test_standing_up_is_judged_at_the_new_speed_and_a_slow_world_gives_leeway():
    world, run = runner()
    world.do("place", actor="p", at=[0.5, 0.5], stance="prone")
    world.do("place", actor="p", at=[0.5 + 0.4 * run, 0.5], stance="stand", checked=True)
    world.run(1)
    rows = [["p", world.at("p")[0] + 0.8 * run, 0.5]]
    assert world.do("place_all", places=rows, checked=True)["refused"]
    assert not world.do("place_all", places=rows, checked=True, leeway=2)["refused"]


@pytest.mark.parametrize("every", [1, 3])
def test_on_a_mesh_a_player_jumps_up_and_drops_but_passes_no_bars(tmp_path, every):
    level = LevelFile()
    level.box((0, 30), (0, 6), (-0.2, 0))
    level.box((5, 10), (0, 6), (0, 1))
    for bar in range(20):
        level.box((20, 20.05), (0.3 * bar, 0.3 * bar + 0.05), (0, 4))
    world = Scene(load(tmp_path, level))
    world.do("spawn", type="player", side="players", name="p", at=[2, 3.17])
    assert "too high" in walks(world, 3, 2, every) and world.at("p")[0] < 5
    assert walks(world, 3, 1, every, z=1.1) is None and world.z("p") == pytest.approx(1)
    assert walks(world, 3, 2, every) is None and world.at("p")[0] > 13 and world.z("p") == 0
    assert "wall" in walks(world, 3, 4, every, z=1.2) and world.at("p")[0] < 20
