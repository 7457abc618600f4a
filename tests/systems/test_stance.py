"""Crouching, lying, jumping, and what a game's reports of its player mean."""

import pytest

from garrison.server import CommandError, World
from scenes import open_ground, scene

COVER = {
    "legend": {
        "-": {"blocked": True, "opaque": True, "tall": 1.2},
        "|": {"blocked": True, "opaque": True, "tall": 2.0},
    }
}
BEHIND = """
    ..........-....
    .A........-p...
    ..........-....
"""


def behind_cover(drawing=BEHIND, **details):
    return scene(drawing, ground=COVER, **details)


@pytest.mark.parametrize(("stance", "seen"), [("stand", True), ("crouch", False), ("prone", False)])
def test_low_cover_hides_only_a_player_that_gets_down(stance, seen):
    world = behind_cover()
    world.do("place", actor="p", at=[11.5, 1.5], stance=stance)
    world.run(4)
    assert bool(world.events("spotted")) == seen
    assert world.actor("p")["stance"] == stance


def test_a_player_that_crouches_in_the_open_is_seen():
    world = scene(".A........p.", p={"stance": "crouch"})
    world.run(3)
    assert world.events("spotted")


@pytest.mark.parametrize("kind", ["rifleman", "archer"])
@pytest.mark.parametrize(("stance", "hit"), [("stand", True), ("crouch", False)])
def test_shots_go_over_a_player_that_crouches_behind_cover(kind, stance, hit):
    world = behind_cover(A={"type": kind}, p={"stance": stance})
    world.do("attack", actor="A", target="p")
    world.run(8)
    assert any(event["target"] == world.id("p") for event in world.events("hit")) == hit


def test_a_shot_in_flight_misses_a_player_that_drops_prone():
    world = scene(".A..............p.", A={"type": "archer"})
    world.run_until(lambda: world.events("shot"), 10)
    world.do("place", actor="p", at=[16.5, 0.5], stance="prone")
    world.run_until(lambda: world.events("impact"), 3)
    assert not world.events("hit")


def test_a_guard_that_crouches_cannot_see_over_its_cover():
    for stance, sees in (("stand", True), ("crouch", False)):
        world = behind_cover(".A-........p.", A={"stance": stance})
        world.run(3)
        assert bool(world.events("spotted")) == sees


@pytest.mark.parametrize("place", [{"at": [11.5, 1.5, 1.0]}, {"at": [11.5, 1.5], "z": 1.0}])
def test_a_jump_shows_a_player_over_a_wall_until_it_lands(place):
    world = behind_cover(BEHIND.replace("-", "|"))
    world.run(2)
    assert not world.events("spotted")
    world.do("place", actor="p", **place)
    world.run(2)
    assert world.events("spotted") and world.z("p") == 1.0
    assert World.restore(world.save()).actor("p")["z"] == 1.0
    world.do("place", actor="p", at=[11.5, 1.5, 0.1])
    world.run(0.2)
    assert world.z("p") == 0 and not world.knows("A", "p")["visible"]


def test_a_jump_under_a_floor_stays_on_the_lower_one():
    world = scene("p....\n1234.", floors={3: ".....\n____."})
    world.do("place", actor="p", at=[2.5, 0.5, 1.6])
    world.run(0.2)
    assert world.z("p") == 1.6
    world.do("move", actor="p", to=[4.5, 0.5])
    world.run(3)
    assert world.z("p") == 0


def test_a_reported_velocity_lapses_when_reports_stop():
    def footsteps_heard(reports):
        world = scene("A#.p....", A={"heading": 180})
        for tick in range(150):
            if tick == 0 or reports:
                world.do("place", actor="p", at=[3.5, 0.5], velocity=[4, 0], gait="run")
            world.step()
        sounds = world.query({"what": "traces", "seconds": 3})["sounds"]
        return bool(sounds), world.extra("p", "velocity_x"), world.actor("p")["action"]

    assert footsteps_heard(True) == (True, 4, "move")
    assert footsteps_heard(False) == (False, 0, "idle")


def test_crouching_is_slower():
    def walked(stance):
        world = scene("p" + "." * 20, p={"stance": stance})
        world.do("steer", actor="p", heading=0, seconds=4)
        world.run(4)
        return world.at("p")[0] - 0.5

    assert walked("crouch") / walked("stand") == pytest.approx(0.6, abs=0.05)


def test_an_entry_takes_a_stance_and_gives_it_back():
    world = scene(
        "A..",
        """
        [trees.t]
        entries = [
          { step = "wait", when = "data.duck", stance = "crouch", tuning = { seconds = 99 } },
          { step = "idle" },
        ]
        [types.soldier]
        tree = "t"
        """,
    )
    world.do("set", actor="A", stance="prone", data={"duck": True})
    world.run(0.1)
    assert world.actor("A")["stance"] == "crouch"
    world.do("set", actor="A", data={"duck": False})
    world.run(0.1)
    assert world.actor("A")["stance"] == "prone"


def test_a_worker_crouches_as_it_cowers():
    world = scene("A...p", A={"type": "worker"})
    world.run_until(lambda: world.doing("A") == "cower", 10)
    assert world.actor("A")["stance"] == "crouch"


@pytest.mark.parametrize(
    "bad", [{"stance": "sit"}, {"visibility": 1.5}, {"pitch": 91}, {"z": "up"}]
)
def test_a_bad_report_names_its_field_and_moves_nobody(bad):
    world = scene("p...")
    with pytest.raises(CommandError, match=next(iter(bad))):
        world.do("place", actor="p", at=[3.5, 0.5], **bad)
    assert world.at("p") == (0.5, 0.5)


def test_each_npc_says_which_player_it_is_detecting():
    world = scene(
        """
        A.............p
        ###############
        B.............q
        ###############
        C..............
        """,
        "[types.soldier]\nsight = { delay = 5 }",
    )
    world.run(1)
    assert [world.actor(name)["detecting"] for name in "ABC"] == [
        world.id("p"),
        world.id("q"),
        None,
    ]
    assert 0 < world.actor("A")["detection"] < 1
    world.do("remove", actor="p")
    world.run(0.5)
    assert world.actor("A")["detecting"] is None


def test_the_nearer_of_two_players_fills_the_meter_first():
    world = scene(
        open_ground(20, 5),
        "[types.soldier]\nsight = { delay = 5 }",
        actors=[
            {"name": "A", "type": "soldier", "side": "watch", "at": [1, 2]},
            {"name": "far", "type": "player", "side": "players", "at": [18, 2]},
            {"name": "near", "type": "player", "side": "players", "at": [9, 3]},
        ],
    )
    world.run(1)
    assert world.actor("A")["detecting"] == world.id("near")
