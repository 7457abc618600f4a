"""Ways that bodies block, and followers that are cut off."""

import pytest

from garrison.server import World
from scenes import scene, walked

TWO_PASSAGES = """
    .....######.....
    S.......p.......
    .....######.....
    .....######.....
    ................
    .....######.....
"""
ONE_PASSAGE = ".....######..... S.......p....... .....######....."
GOAL = [15.5, 1.5]


def blocked(drawing, toml="", **details):
    world = scene(drawing, '[sides]\nwatch = { allied = ["players"] }\n' + toml, **details)
    for actor in world.actors():
        if actor["type"] == "player":
            world.do("place", actor=actor["id"], at=[actor["x"], actor["y"]])
    return world


def detours(world):
    return [event["detour"] for event in world.events("way_blocked")]


@pytest.mark.parametrize("gait", ["walk", "run"])
@pytest.mark.parametrize("radius", [0.2, 0.3, 0.45])
def test_a_blocked_passage_is_given_up_for_another(gait, radius):
    world = blocked(TWO_PASSAGES, f"[types.soldier]\nbody = {{ radius = {radius} }}")
    world.do("move", actor="S", to=GOAL, gait=gait)
    assert not world.faults(22)
    assert world.events("arrived") and not world.events("stuck")
    assert radius < 0.3 or detours(world) == [True]


def test_it_sees_from_afar_that_a_player_blocks_the_passage():
    world = blocked(TWO_PASSAGES)
    world.do("move", actor="S", to=GOAL)
    assert all(x < 5 or y > 4 or x > 11 for x, y in world.track("S", 14))
    assert world.events("arrived")


def test_it_keeps_to_its_way_behind_a_player_that_walks_on():
    world = blocked(TWO_PASSAGES)
    world.do("move", actor="S", to=[13.5, 1.5])
    world.faults(5, lambda: world.do("place", actor="p", at=[8.5 + world.tick / 22, 1.5]))
    assert not detours(world) and world.at("S")[1] == 1.5


def test_the_npc_says_who_is_in_its_way():
    world = blocked(TWO_PASSAGES)
    world.do("move", actor="S", to=GOAL, gait="run")
    world.run(4)
    assert world.events("way_blocked", "S")[0]["target"] == world.id("p")
    assert [event["line"] for event in world.events("talk")] == ["blocked"]


def test_with_no_other_way_it_stands_and_goes_on_when_the_way_is_clear():
    world = blocked(ONE_PASSAGE)
    world.do("move", actor="S", to=GOAL, gait="run")
    world.run(4)
    assert detours(world) == [False]
    assert walked(world.track("S", 4)) == 0 and world.actor("S")["action"] == "idle"
    world.do("place", actor="p", at=[0.5, 0.5])
    world.run_until(lambda: world.events("arrived"), 3)


def test_it_waits_a_moment_before_it_takes_a_long_way_round():
    world = blocked(TWO_PASSAGES, "[movement]\ndetour = 1")
    world.do("move", actor="S", to=GOAL, gait="run")
    world.run_until(lambda: world.events("arrived"), 14)
    assert detours(world) == [False, True]


def test_it_does_not_go_to_and_fro_between_two_blocked_passages():
    world = blocked(TWO_PASSAGES.replace("................", "........q......."))
    world.do("move", actor="S", to=GOAL, gait="run")
    assert not world.faults(25)
    assert len(world.events("stuck")) == 1 and len(detours(world)) <= 3


def test_a_row_of_bodies_blocks_a_wide_passage():
    row = [{"type": "player", "side": "players", "at": [5.5, y]} for y in (1.4, 2.2, 3.0, 3.7)]
    rows = "....###.... ........... S.......... ........... ....###.... ..........."
    world = blocked(rows, actors=row)
    world.do("move", actor="S", to=[10.5, 2.5], gait="run")
    world.run_until(lambda: world.events("arrived"), 8)


def test_a_patrol_remembers_the_blocked_passage_on_its_next_lap():
    world = blocked(TWO_PASSAGES, S={"route": [GOAL, [0.5, 1.5]]})
    assert not world.faults(50)
    assert detours(world) == [True]


def test_those_behind_wait_too():
    behind = {"name": "a", "type": "soldier", "side": "watch", "at": [2, 1.5], "count": 3}
    world = blocked(ONE_PASSAGE, actors=[behind])
    for name in ("S", "a-1", "a-2", "a-3"):
        world.do("move", actor=name, to=GOAL)
    assert not world.faults(11)
    world.do("place", actor="p", at=[0.5, 0.5])
    world.run_until(lambda: len(world.events("arrived")) == 4, 12)


def test_a_restored_world_takes_the_same_detour():
    world = blocked(TWO_PASSAGES)
    world.do("move", actor="S", to=GOAL, gait="run")
    world.run_until(lambda: detours(world), 4)
    restored = World.restore(world.save())
    world.run(6)
    restored.step(6 * world.rate)
    assert restored.digest() == world.digest()


def test_followers_that_are_locked_in_stand_and_call_out_and_their_leader_goes_on():
    doors = {
        "west": {"at": [0.5, 1.5], "state": "locked"},
        "east": {"at": [8.5, 1.5], "state": "locked"},
    }
    men = {letter: {"leader": "L", "band": "single_file"} for letter in "ABC"}
    world = scene(
        f"{'#' * 9}{'.' * 21} ..A.B.C...L{'.' * 19} {'#' * 9}{'.' * 21}",
        ground={"doors": doors},
        L={"route": [[29.5, 1.5], [10.5, 1.5]]},
        **men,
    )
    assert not world.faults(10)
    assert "follow_wait_for_band" not in world.story("L", 8)
    assert all(walked(world.track(name, 1)) == 0 for name in men)
    assert "cut_off" in [event["line"] for event in world.events("talk")]
    assert world.actor("A")["alert"] == "low"
    world.do("door", door="east", state="closed")
    world.run_until(lambda: all(world.at(name)[0] > 9 for name in men), 10)


def test_it_takes_the_other_stairs_when_a_player_stands_on_these():
    upstairs = "____.... ____.... ____...."
    player = {"name": "p", "type": "player", "side": "players", "at": [2.5, 0.5]}
    world = blocked("S123#### .####### .123####", floors={3: upstairs}, actors=[player])
    world.do("move", actor="S", to=[7.5, 0.5, 3])
    world.run_until(lambda: world.events("arrived"), 15)
    assert detours(world) == [True] and world.z("S") == 3
