"""An order that a game sends in every tick is as good as one that it sends once."""

import pytest

from scenes import scene

ROOMS = """
    S....#.....
    .....#...T.
    .p...#.....
    ...........
"""
FAR = [9.5, 0.5]
NODES = {"desk": {"at": FAR}, "bell": {"at": [7.5, 0.5], "tags": ["alarm_console"]}}
ORDERS = [
    {"do": "move", "to": FAR},
    {"do": "move", "target": "T"},
    {"do": "move", "within": "yard"},
    {"do": "attack", "target": "T"},
    {"do": "use_node", "node": "desk"},
    {"do": "use_console", "console": "bell"},
    {"do": "job", "post": FAR},
    {"do": "job", "route": [[3.5, 0.5], FAR]},
    {"do": "job", "patrol": "yard"},
    {"do": "band", "leader": "T"},
    {"do": "buddy", "leader": "q"},
    {"do": "lead", "player": "p", "to": FAR},
]


def rooms(**ground):
    far_player = {"name": "q", "type": "player", "side": "players", "at": [10.5, 3.5]}
    ground |= {"nodes": NODES, "areas": {"yard": {"rect": [7, 0, 11, 2]}}}
    return scene(
        ROOMS, '[sides]\nwatch = { allied = ["players"] }', ground=ground, actors=[far_player]
    )


@pytest.mark.parametrize("order", ORDERS, ids=lambda order: "-".join([order["do"], [*order][1]]))
def test_a_repeated_order_takes_the_npc_the_same_way(order):
    once, again, order = rooms(), rooms(), order | {"actor": "S"}
    once.command(order)
    for _ in range(4 * once.rate):
        again.command(order)
        once.step(), again.step()
    assert once.off("S", (0.5, 0.5)) > 2
    assert again.off("S", once.at("S")) < 0.2


def test_a_repeated_move_arrives_and_each_one_ends_in_one_event():
    world, sent = rooms(), 0
    while not world.events("arrived") and sent < 6 * world.rate:
        world.do("move", actor="S", to=FAR, gait="run")
        world.log += world.step()
        sent += 1
    assert world.off("S", FAR) < 0.1
    assert len(world.events("move_replaced")) == sent - 1


def test_a_goal_that_is_moved_in_every_tick_is_followed_by_a_link():
    link = {"kind": "ladder", "start": [4.5, 0.5], "end": [6.5, 0.5]}
    world = scene("S....#..... .....#.....", ground={"links": {"way": link}})

    def move_on():
        world.do("move", actor="S", to=[8 + world.tick / 150, 1.5], gait="run")

    assert "speed_jump" not in world.faults(8, move_on)
    assert world.off("S", (9.6, 1.5)) < 0.3


def test_a_player_that_is_steered_in_every_tick_opens_a_door_that_it_brushes():
    world = scene("...#... .p.+... ...+... ...#...", p={"at": [1.5, 1.2]})
    world.faults(4, lambda: world.do("steer", actor="p", heading=0))
    assert world.at("p")[0] > 4
