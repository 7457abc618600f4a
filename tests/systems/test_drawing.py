"""What a game needs to draw a fight: shots, impacts, hits, velocity and pitch."""

import json
import math

import pytest

from garrison.systems.core.actions import ACTIONS
from scenes import scene
from wire import garrison

TOUGH = "[types.player]\nhealth = 100000\n"


def test_a_shot_too_brief_for_any_frame_has_both_its_events():
    world = scene(
        "A..p",
        TOUGH + '[types.rifleman]\nweapon = { extends = "rifle", speed = 900, least_range = 0 }',
        A={"type": "rifleman"},
    )
    for _ in world.ticks(3):
        assert not world.query({"what": "things"})
    shot, impact, hit = (world.events(kind, "A")[0] for kind in ("shot", "impact", "hit"))
    assert (
        shot["tick"] == impact["tick"] == hit["tick"] and shot["seq"] < impact["seq"] < hit["seq"]
    )
    assert shot["projectile"] == impact["projectile"] and impact["target"] == world.id("p")
    assert math.hypot(*shot["velocity"]) == pytest.approx(900, abs=0.1) and shot["from"][2] == 1.26
    assert hit["at"] == impact["at"] and math.dist(hit["at"][:2], world.at("p")) == pytest.approx(
        0.3, abs=0.01
    )
    assert (hit["weapon"], hit["damage_kind"]) == ("rifle", "shot") and hit["direction"][0] > 0.99


def test_every_shot_ends_in_one_impact_on_a_wall_the_ground_or_nothing():
    world = scene("p" + "." * 8 + "#" + "." * 200 + "q", '[types.player]\nweapon = "rifle"')
    world.do("shoot", actor="p", at=[30, 0.5])
    world.do("shoot", actor="q", at=[20, 0.5])
    world.run(4)
    wall, spent = world.events("impact")
    assert [event["projectile"] for event in world.events("shot")] == [
        wall["projectile"],
        spent["projectile"],
    ]
    assert (wall["at"][0], wall["target"], wall["spent"]) == (9, None, False) and spent["spent"]


def test_a_blow_says_where_it_landed_and_with_what():
    world = scene(
        "p..A",
        TOUGH
        + '[types.soldier]\nweapon = { extends = "sword", name = "brand", damage_kind = "fire" }',
        A={"heading": 180},
    )
    world.run_until(lambda: world.events("hit"), 5)
    hit = world.events("hit")[0]
    assert (hit["weapon"], hit["damage_kind"]) == ("brand", "fire")
    assert hit["at"] == pytest.approx([0.8, 0.5, 1.26], abs=0.05) and hit["direction"][0] < -0.95


def test_harmful_ground_has_no_direction_or_weapon():
    world = scene("p^")
    world.do("place", actor="p", at=[1.5, 0.5])
    world.run(1)
    hit = world.events("hit")[0]
    assert (hit["damage_kind"], hit["direction"], hit["weapon"]) == ("ground", None, None)


def test_damage_passes_on_what_the_game_says_and_a_script_can_test_it():
    world = scene(
        "p.A",
        '[[script]]\nevent = "hit"\nwhen = { damage_kind = "frost" }\n'
        'do = "set"\nactor = "$target"\ndata = { frozen = true }',
    )
    world.do("damage", target="A", amount=1, by="p")
    world.do(
        "damage",
        target="A",
        amount=1,
        kind="frost",
        weapon="wand",
        at=[2, 0.5, 1.7],
        direction=[0, 3],
    )
    world.run(0.1)
    told = [(e["damage_kind"], e["weapon"], e["at"], e["direction"]) for e in world.events("hit")]
    assert told == [
        ("other", None, [2.2, 0.5, 1.26], [1, 0, 0]),
        ("frost", "wand", [2, 0.5, 1.7], [0, 1, 0]),
    ]
    assert world.actor("A")["data"] == {"frozen": True}


def test_velocity_is_how_far_the_actor_moved():
    world = scene("A.......\n........\n........")
    world.do("move", actor="A", to=[6.5, 2.5])
    before = world.at("A")
    for _ in world.ticks(6):
        now = world.at("A")
        moved = [(now[axis] - before[axis]) * world.rate for axis in (0, 1)]
        assert [world.extra("A", f"velocity_{axis}") for axis in "xy"] == pytest.approx(
            moved, abs=0.04
        )
        before = now


def test_pitch_follows_the_target_up_and_down():
    world = scene(
        "A.........B",
        "[types.rifleman]\nhealth = 9999",
        ground={"heights": [[0] * 8 + [5] * 3]},
        A={"type": "rifleman"},
        B={"type": "rifleman", "side": "other", "heading": 180, "at": [8.5, 0.5]},
    )
    world.run_until(lambda: world.actor("A")["target"] and world.actor("B")["target"], 4)
    slope = math.degrees(math.atan2(5, world.off("A", "B")))
    assert [world.extra(name, "pitch") for name in "AB"] == pytest.approx([slope, -slope], abs=3)
    player = scene("p")
    player.do("place", actor="p", at=[0.5, 0.5], pitch=-30)
    assert player.extra("p", "pitch") == -30 and "pitch" not in player.actor("p")


def test_the_command_line_lists_each_action_with_whether_it_loops_and_moves():
    listed = json.loads(garrison("list", "actions", "--json").stdout)
    kinds = {one["name"]: (one["loops"], one["moves"]) for one in listed}
    assert kinds.keys() == ACTIONS.keys()
    expected = {"sleep": (True, False), "move": (True, True), "wave": (False, False)}
    assert expected.items() <= kinds.items()
