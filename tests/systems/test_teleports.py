"""The streamed field `teleports` marks every jump from one place to another."""

import pytest

from scenes import open_ground, scene


def teleports(world, who):
    return world.actor(who)["teleports"]


@pytest.mark.parametrize(("kind", "count"), [("teleporter", 1), ("ladder", 0), ("jump", 0)])
def test_only_a_teleporter_is_marked_among_links(kind, count):
    link = {"kind": kind, "start": [2.5, 0.5], "end": [7.5, 0.5]}
    world = scene("S..####...", ground={"links": {"way": link}})
    world.do("move", actor="S", to=[9.5, 0.5], gait="run")
    seen = {(teleports(world, "S"), world.at("S")[0] > 5) for _ in world.ticks(8)}
    assert world.events("arrived") and teleports(world, "S") == count
    assert not count or seen == {(0, False), (1, True)}


def test_an_npc_that_is_put_somewhere_else_is_marked():
    world = scene("S.........")
    world.do("place", actor="S", at=[0.9, 0.5])
    assert teleports(world, "S") == 0
    world.do("place", actor="S", at=[3.5, 0.5])
    assert teleports(world, "S") == 1


@pytest.mark.parametrize("seconds", [1 / 30, 0.1, 0.4])
def test_a_player_that_the_game_reports_as_it_runs_is_not_marked_until_it_jumps(seconds):
    world = scene("p" + "." * 39)
    for report in range(8):
        world.do("place", actor="p", at=[0.5 + 6 * seconds * report, 0.5])
        world.run(seconds)
    assert teleports(world, "p") == 0
    world.do("place", actor="p", at=[39, 0.5])
    assert teleports(world, "p") == 1


def test_a_short_hop_through_a_wall_is_marked():
    world = scene("p#.")
    world.do("place", actor="p", at=[0.5, 0.5])
    world.run(1)
    world.do("place", actor="p", at=[2.5, 0.5])
    assert teleports(world, "p") == 1


def test_the_game_may_say_what_is_a_teleport():
    world = scene("p.........")
    world.do("place", actor="p", at=[9.5, 0.5], teleport=False)
    assert teleports(world, "p") == 0
    world.do("place", actor="p", at=[9.3, 0.5], teleport=True)
    assert teleports(world, "p") == 1


def test_a_mount_is_marked_with_its_rider():
    world = scene("SH........", H={"type": "horse"})
    world.do("mount", actor="S", target="H")
    before = teleports(world, "H")
    world.do("place", actor="S", at=[9.5, 0.5])
    world.run(0.1)
    assert teleports(world, "H") == before + 1 and world.at("H")[0] > 9


def test_a_body_that_a_new_wall_throws_out_is_marked():
    world = scene(
        open_ground(9, 9),
        actors=[{"name": "S", "type": "soldier", "side": "watch", "at": [4.5, 4.5]}],
    )
    world.do("set_cells", rect=[2, 2, 7, 7], glyph="#")
    assert teleports(world, "S") == 1
