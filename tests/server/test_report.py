"""`garrison run --report`: the faults that a player would notice."""

import json

import pytest

from scenes import open_ground, scene, scene_text
from wire import garrison

# With no inertia, the NPC does at once all that it is told to.
TWITCHY = """
[movement]
turn_back = 0
double_back = 0
[types.soldier]
speed = { acceleration = 1000 }
body = { turn_rate = 5400 }
"""
STOPS_DEAD = """
[[script]]
time = 0
do = "move"
actor = "S"
to = [19.5, 0.5]
gait = "run"
[[script]]
time = 1
do = "suspend"
actor = "S"
"""


def run(tmp_path, toml, *options):
    path = tmp_path / "scene.toml"
    path.write_text(scene_text("S" + "." * 19, toml))
    result = garrison("run", path, "--seconds", 3, *options)
    assert result.returncode == 0, result.stderr
    return result.stdout


def test_it_names_the_npc_the_place_and_the_tick(tmp_path):
    report = json.loads(run(tmp_path, TWITCHY + STOPS_DEAD, "--report", "--json"))["report"]
    episode = report["faults"]["speed_jump"]["episodes"][0]
    assert report["over_limit"] == ["speed_jump"]
    assert report["npc_minutes"] == 0.05
    assert (episode["name"], episode["type"]) == ("S", "soldier")
    x, y, _ = episode["at"]
    line = f"tick {episode['tick']:<7}S (soldier) at [{x:.1f}, {y:.1f}]"
    assert line in run(tmp_path, TWITCHY + STOPS_DEAD, "--report")


def test_smooth_motion_has_no_faults_and_watching_changes_nothing(tmp_path):
    watched = json.loads(run(tmp_path, STOPS_DEAD, "--report", "--json"))
    assert not any(fault["episodes"] for fault in watched.pop("report")["faults"].values())
    assert watched == json.loads(run(tmp_path, STOPS_DEAD, "--json"))


def test_an_npc_that_runs_to_and_fro_has_one_episode_of_each_fault():
    world = scene("." * 10 + "S" + "." * 10, TWITCHY)

    def turn_round():
        if world.tick % 2 == 0:
            world.do("move", actor="S", to=[0.5 + 20 * (world.tick % 4 == 0), 0.5], gait="run")

    faults = ("reversal", "speed_jump", "oscillation", "vibration", "heading_jitter")
    assert world.faults(2, turn_round) == dict.fromkeys(faults, 1)


@pytest.mark.parametrize(("apart", "episodes"), [(0.3, {"overlap": 2}), (0.5, {})])
def test_bodies_that_stay_inside_each_other_overlap(apart, episodes):
    world = scene(open_ground(4, 4), "[types.soldier]\nbody = { fixed = true }")
    for x in (1.9, 1.9 + apart):
        npc = world.do("spawn", type="soldier", side="watch", at=[1, 1])["id"]
        world.do("place", actor=npc, at=[x, 2])
    assert world.faults(2) == episodes


def test_an_npc_that_keeps_changing_step_flips():
    world = scene("S.")

    def send_to_its_own_spot():
        if world.tick % 8 == 0:
            world.do("move", actor="S", to=[0.5, 0.5])

    assert world.faults(2, send_to_its_own_spot) == {"step_flip": 1}


def test_neither_a_teleport_nor_a_new_actor_in_an_old_slot_is_a_jump():
    world = scene("S" + "." * 19)

    def shuffle():
        if world.tick == 10:
            world.do("place", actor="S", at=[10, 0.5])
        if world.tick == 20:
            world.do("remove", actor="S")
            for x in (2, 5, 18):
                world.do("spawn", type="soldier", side="watch", at=[x, 0.5])

    assert not world.faults(1, shuffle)
