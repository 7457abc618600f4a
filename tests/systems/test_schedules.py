"""Jobs that are given while the world runs, daily schedules, and leaving a node to fight."""

import pytest

from garrison.server import CommandError, ScenarioError, World
from scenes import open_ground, scene

TOWN = {
    "nodes": {
        "stall": {"at": [12.5, 1.5], "heading": 90, "action": "sell"},
        "bed": {"at": [1.5, 6.5], "action": "sleep", "stance": "prone"},
        "corner": {"at": [14.5, 7.5]},
    },
    "areas": {"yard": {"rect": [8, 4, 15, 8]}},
    "routes": {"wall": [[2.5, 0.5], [6.5, 0.5]]},
}
DAY = [
    {"hour": 8, "node": "stall"},
    {"hour": 14, "patrol": "yard"},
    {"hour": 18, "route": "wall"},
    {"hour": 22, "node": "bed"},
]


def town(toml="", **keys):
    guard = {"name": "A", "type": "soldier", "side": "watch", "at": [2.5, 2.5]} | keys
    return scene(open_ground(16, 8), toml, ground=TOWN, actors=[guard])


def passes(world, points, seconds):
    track = world.track("A", seconds)
    return all(any(abs(x - px) + abs(y - py) < 0.4 for x, y in track) for px, py in points)


@pytest.mark.parametrize(
    "first", [{}, {"route": [[2.5, 5.5], [4.5, 5.5]]}, {"patrol": "map"}, {"schedule": DAY}]
)
def test_a_job_replaces_whatever_the_npc_was_doing(first):
    world = town(**first)
    world.run(1)
    world.do("job", actor="A", route=["wall", {"at": "corner", "gait": "run"}])
    assert passes(world, [(2.5, 0.5), (6.5, 0.5), (14.5, 7.5)], 12)
    world.do("job", actor="A", post=[3.5, 3.5], heading=270)
    world.run(12)
    assert world.off("A", (3.5, 3.5)) < 0.2 and world.actor("A")["heading"] == 270
    world.do("job", actor="A", patrol="yard")
    world.run(10)
    assert all(x > 7.9 and y > 3.9 for x, y in world.track("A", 8))


def test_spawn_takes_the_same_jobs():
    world = town()
    world.do("remove", actor="A")
    world.do("spawn", type="soldier", side="watch", name="A", at="bed", post="stall")
    world.run(12)
    assert world.off("A", (12.5, 1.5)) < 0.2 and world.actor("A")["action"] == "sell"


def test_a_route_is_resumed_at_its_waypoint_after_two_moves():
    world = town(route=[[2.5, 2.5], [12.5, 2.5], [12.5, 6.5]])
    world.run(2)
    for to in ([6, 6], [7, 6]):
        world.do("move", actor="A", to=to)
        world.run(4)
    world.world = World.restore(world.save(), audit=True)
    assert world.doing("A") == "idle"
    world.do("job", actor="A", resume=True)
    assert passes(world, [(12.5, 2.5)], 6)
    with pytest.raises(CommandError, match="resume: no `move`"):
        world.do("job", actor="A", resume=True)


def test_a_schedule_follows_the_day_through_restores_and_jumps_of_the_clock():
    world = town("[population]\nhour = 7\nday_seconds = 96", schedule=DAY)
    seen = []
    for seconds in (20, 18, 16, 30):
        world.run(seconds)
        world.world = World.restore(world.save(), audit=True)
        seen.append((world.doing("A"), world.actor("A")["stance"]))
    assert seen == [
        ("stay_at_node", "stand"),
        ("patrol", "stand"),
        ("follow_route", "stand"),
        ("stay_at_node", "prone"),
    ]
    world.do("set_hour", hour=15)
    world.run(0.1)
    assert [event["hour"] for event in world.events("shift")] == [22, 8, 14, 18, 22, 14]
    assert world.why("A")["job"]["shift"] == 1 and world.actor("A")["stance"] == "stand"


def test_a_move_holds_a_schedule_and_resume_takes_up_the_present_shift():
    world = town("[population]\nhour = 9", schedule=DAY)
    world.do("move", actor="A", to=[5, 5])
    world.do("set_hour", hour=23)
    world.run(6)
    assert world.off("A", (5, 5)) < 0.3
    world.do("job", actor="A", resume=True)
    world.run(6)
    assert world.actor("A")["action"] == "sleep"


def test_a_sleeper_gets_up_to_fight_and_goes_back_to_bed():
    world = town("[population]\nhour = 23", schedule=DAY)
    world.run(5)
    world.do("spawn", type="player", side="players", name="p", at=[5.5, 6.5])
    world.run_until(lambda: world.events("hit", "A"), 6)
    assert world.actor("A")["stance"] == "stand"
    world.do("remove", actor="p")
    world.run_until(lambda: world.actor("A")["action"] == "sleep", 40)


def test_two_npcs_with_one_node_do_not_share_it():
    world = town(schedule=[{"hour": 0, "node": "stall"}], count=2)
    world.run(14)
    assert sorted(world.actor(f"A-{n}")["action"] == "sell" for n in (1, 2)) == [False, True]


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({}, "give one of"),
        ({"patrol": "yard", "post": "bed"}, "give only one of"),
        ({"patrol": "yrd"}, 'patrol: unknown area "yrd"'),
        ({"route": [[99, 0]]}, "route: .*off the map"),
        ({"route": "wal"}, 'route: unknown node or route "wal"'),
        ({"schedule": [{"hour": 8}]}, "schedule.*give one of node"),
        ({"schedule": [{"hour": 8, "node": "x"}]}, r'schedule\[0\].node: unknown node "x"'),
        ({"schedule": [{"hour": 0, "node": "bed"}, {"hour": 24, "node": "bed"}]}, "same hour"),
    ],
)
def test_a_bad_job_is_refused_and_the_old_one_stays(fields, message):
    world = town(route="wall")
    before = world.digest()
    with pytest.raises(CommandError, match=message):
        world.do("job", actor="A", **fields)
    assert world.digest() == before


def test_check_names_a_bad_shift():
    with pytest.raises(ScenarioError, match=r'actors\[0\].schedule\[0\].node: unknown node "stal"'):
        town(schedule=[{"hour": 1, "node": "stal"}])


def sitting(kind="soldier", **keys):
    world = town(at="stall", type=kind)
    world.do("use_node", actor="A", node="stall", seconds=40, **keys)
    world.run(2)
    world.do("spawn", type="player", side="players", name="p", at=[12.5, 5.5])
    return world


def test_an_npc_leaves_its_node_to_fight_and_comes_back_for_the_time_that_was_left():
    world = sitting()
    world.run_until(lambda: world.events("hit", "A"), 5)
    world.do("remove", actor="p")
    world.run_until(lambda: world.actor("A")["action"] == "sell", 30)
    assert 36 < world.actor("A")["action_seconds"] < 39


def test_a_worker_leaves_its_node_to_cower():
    assert "cower" in sitting("worker").story("A", 6)


def test_an_npc_that_nothing_may_interrupt_stays():
    world = sitting(interruptible=False)
    world.do("damage", target="A", amount=10, by="p")
    assert world.story("A", 5, "action") == ["sell"]


@pytest.mark.parametrize(
    ("verb", "fields"), [("lead", {"player": "p", "to": [4.5, 4.5]}), ("buddy", {"leader": "p"})]
)
def test_a_schedule_waits_for_a_guide_or_a_buddy_and_can_be_resumed(verb, fields):
    world = town(schedule=DAY)
    world.do("spawn", type="player", side="watch", name="p", at=[3.5, 3.5])
    world.do(verb, actor="A", **fields)
    world.do("set_hour", hour=23)
    world.run(12)
    assert world.off("A", "p") < 3.5 and world.actor("A")["action"] != "sleep"
    world.do("job", actor="A", resume=True)
    world.run_until(lambda: world.actor("A")["action"] == "sleep", 12)


def test_an_npc_takes_its_node_as_soon_as_another_leaves_it():
    world = town(at="stall", schedule=[{"hour": 0, "node": "stall"}])
    world.run(1)
    world.do("spawn", type="worker", side="watch", name="B", at=[11.5, 1.5], post="stall")
    world.run(1)
    world.do("remove", actor="A")
    world.run_until(lambda: world.doing("B") == "stay_at_node", 0.3)
