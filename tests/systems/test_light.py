"""Light and shadow, and the guards that keep lamps lit and doors shut."""

import random

import pytest

from garrison.server import CommandError, ScenarioError, World
from scenes import open_ground, scene

YARD = """
    ...............
    .A..........p..
    ...............
"""
LAMP = {"lamp": {"at": [12.5, 0.5], "radius": 5}}


def night(drawing=YARD, toml="", lights=None, **details):
    return scene(drawing, toml, ground={"light": 0, "lights": lights or {}}, **details)


def exposure(world, who="p"):
    return world.actor(who)["exposure"]


def spots(world, seconds=4):
    world.run(seconds)
    return bool(world.events("spotted"))


def test_darkness_shortens_sight_and_a_lamp_gives_it_back():
    assert not spots(night())
    assert spots(night(lights=LAMP))
    assert spots(night(".A.p"))
    assert spots(night(toml="[types.soldier]\nsight = { dark_range = 1 }"))


def test_dim_light_slows_recognition():
    def spotted_at(light):
        world = scene(".A.....p", "[types.soldier]\nsight = { delay = 2 }", ground={"light": light})
        world.run(5)
        return world.events("spotted")[0]["tick"]

    assert spotted_at(0.5) > 1.7 * spotted_at(1)


def test_walls_shut_doors_and_obstacles_cast_shadows():
    world = night(
        "....#....\n.p..+....\n....#....", lights={"lamp": {"at": [6.5, 1.5], "radius": 12}}
    )
    assert exposure(world) == 0
    (door,) = (
        thing["name"] for thing in world.query({"what": "things"}) if thing["kind"] == "door"
    )
    world.do("door", door=door, state="open")
    world.step()
    assert exposure(world) == pytest.approx(1 - 25 / 144, abs=0.001)
    assert world.query({"what": "light", "at": [3.5, 0.2]})["light"] == 0
    world.do("obstacle", name="crate", at=[2.8, 1.5], size=[0.5, 1, 2])
    world.step()
    assert exposure(world) == 0


def test_a_lamp_does_not_shine_through_a_floor():
    lights = {"lamp": {"at": [2.5, 0.5, 3], "radius": 10}}
    world = scene("..p..", ground={"light": 0, "lights": lights}, floors={3: "..q.."})
    assert (exposure(world), exposure(world, "q")) == (0, 1)


def test_a_torch_lights_its_bearer_and_whoever_it_comes_near():
    assert spots(night(p={"torch": 4}))
    world = night(A={"torch": 7, "route": [[1.5, 1.5], [8.5, 1.5]]})
    assert exposure(world, "A") == 1 and exposure(world) == 0
    assert spots(world, 8)


def test_a_game_may_say_how_visible_its_player_is():
    world = night(lights=LAMP)
    world.do("place", actor="p", at=[12.5, 1.5], visibility=0.1)
    assert not spots(world) and exposure(world) == 0.1
    world.do("place", actor="p", at=[12.5, 1.5])
    assert not spots(world, 1)
    world.do("place", actor="p", at=[12.5, 1.5], visibility=None)
    assert spots(world)
    by_day = scene(YARD)
    by_day.do("place", actor="p", at=[12.5, 1.5], visibility=0)
    assert not spots(by_day)


def test_ambient_light_and_lamps_follow_the_hour():
    ground = {
        "light": [{"hour": 6, "light": 0.2}, {"hour": 10, "light": 1}, {"hour": 22, "light": 0.6}],
        "lights": {"lamp": {"at": [0.5, 0.5], "radius": 2, "hours": [20, 5]}},
    }
    world = scene(YARD.replace("A", "."), ground=ground)
    for hour, light, lit in ((8, 0.6, False), (16, 0.8, False), (2, 0.4, True), (6, 0.2, False)):
        world.do("set_hour", hour=hour)
        world.run(0.4)
        assert exposure(world) == pytest.approx(light, abs=0.01)
        assert world.query({"what": "things"})[0]["on"] == lit
    assert [event["on"] for event in world.events("light")] == [True, False]


def test_ambient_light_changes_between_the_hours_0_and_24():
    ground = {"light": [{"hour": 0, "light": 0.2}, {"hour": 24, "light": 1}]}
    world = scene(YARD.replace("A", "."), ground=ground)
    world.do("set_hour", hour=12)
    world.run(0.4)
    assert exposure(world) == pytest.approx(0.6, abs=0.01)


def test_a_lamp_can_be_made_moved_and_removed():
    world = night(YARD.replace("A", "."))
    for command, lit in (
        ({"at": [12.5, 1.5], "radius": 3}, 1),
        ({"at": [2.5, 1.5]}, 0),
        ({"radius": 20, "brightness": 0.4}, 0.3),
        ({"on": False}, 0),
        ({"on": True}, 0.3),
        ({"remove": True}, 0),
    ):
        world.do("light", light="flare", **command)
        world.world = World.restore(world.save(), audit=True)
        world.step()
        assert exposure(world) == pytest.approx(lit, abs=0.001)
    with pytest.raises(CommandError, match='unknown light "flare"'):
        world.do("light", light="flare", on=True)


def test_the_index_of_lamps_finds_every_lamp_that_reaches():
    rng = random.Random(3)
    lamps = [([rng.uniform(0, 1500), rng.uniform(0, 40)], rng.uniform(1, 100)) for _ in range(40)]
    lights = {
        f"l{n}": {"at": at, "radius": radius, "brightness": 0.1}
        for n, (at, radius) in enumerate(lamps)
    }
    world = scene(open_ground(150, 4), ground={"cell": 10, "light": 0, "lights": lights})
    for _ in range(200):
        x, y = rng.uniform(0, 1500), rng.uniform(0, 40)
        light = sum(
            0.1 * max(1 - ((x - at[0]) ** 2 + (y - at[1]) ** 2) / r**2, 0) for at, r in lamps
        )
        assert world.query({"what": "light", "at": [x, y]})["light"] == pytest.approx(
            min(light, 1), abs=0.002
        )


def test_a_body_in_the_dark_is_not_found():
    for lights, found in (({}, False), (LAMP, True)):
        world = night(YARD.replace("p", "B"), lights=lights)
        world.do("set", actor="B", health=0)
        world.run(10)
        assert bool(world.events("body_found")) == found


EMPTY = YARD.replace("p", ".")


def test_one_guard_lights_a_lamp_that_has_been_put_out():
    world = night(EMPTY.replace(".A.", "BA."), lights=LAMP)
    world.do("light", light="lamp", on=False)
    world.run(2)
    world.world = World.restore(world.save(), audit=True)
    assert "light_lamp" in world.story("A", 14, "action")
    assert [(e["actor"], e["on"]) for e in world.events("light")] == [
        (None, False),
        (world.id("A"), True),
    ]
    assert [(e["actor"], e["cause"]) for e in world.events("disturbed")] == [
        (world.id("A"), "out_of_place")
    ]
    world.run(15)
    assert world.off("A", (1.5, 1.5)) < 1


@pytest.mark.parametrize(
    ("drawing", "lamp", "command", "guard"),
    [
        (EMPTY, {}, {"lasting": True}, {}),
        (EMPTY, {"tended": False}, {}, {}),
        (EMPTY, {"on": False}, {}, {}),
        (EMPTY, {}, {}, {"heading": 180}),
        (EMPTY, {}, {}, {"type": "hound"}),
        (".A....#........", {}, {}, {}),
    ],
)
def test_a_dark_lamp_is_left_if_it_is_meant_so_or_unseen(drawing, lamp, command, guard):
    world = night(drawing, lights={"lamp": LAMP["lamp"] | lamp}, A=guard)
    world.do("light", light="lamp", on=False, **command)
    world.run(5)
    assert not world.events("disturbed")


HALL = """
    ........#......
    .A.............
    ........#......
"""


def hall(keep_shut=True, **details):
    return scene(
        HALL, ground={"doors": {"door": {"at": [8.5, 1.5], "keep_shut": keep_shut}}}, **details
    )


@pytest.mark.parametrize("keep_shut", [True, False])
def test_a_guard_shuts_a_door_that_should_be_shut(keep_shut):
    world = hall(keep_shut)
    world.do("door", door="door", state="open")
    world.run(12)
    shut = [(world.id("A"), "closed")] * keep_shut
    assert [(e["actor"], e["state"]) for e in world.events("door")] == [(None, "open"), *shut]
    assert not world.events("pushed")


def test_a_guard_shuts_such_a_door_behind_it_and_thinks_nothing_of_it():
    world = hall(A={"route": [[1.5, 1.5], [13.5, 1.5]]})
    world.run(20)
    assert [event["state"] for event in world.events("door")] == ["open", "closed"] * 2
    assert not world.events("disturbed") and not world.events("pushed")


@pytest.mark.parametrize(
    ("ground", "message"),
    [
        ({"light": 2}, "map.light: "),
        ({"light": [{"hour": 9, "light": 1}, {"hour": 3, "light": 0}]}, "map.light: .*in order"),
        ({"light": [{"hour": 9, "light": 2}]}, r"map.light\[0\].light: "),
        ({"lights": {"a": {"at": [99, 0]}}}, "map.lights.a.at.*off the map"),
        ({"lights": {"a": {"at": [1, 0], "radius": 0}}}, "map.lights.a.radius"),
    ],
)
def test_bad_light_names_its_key(ground, message):
    with pytest.raises(ScenarioError, match=message):
        scene("....", ground=ground)


def test_a_guard_locks_a_door_that_the_map_has_locked():
    door = {"at": [5.5, 1.5], "keep_shut": True, "state": "locked"}
    world = scene(".....#..\n.A......\n.....#..", ground={"doors": {"vault": door}})
    world.do("door", door="vault", state="open")
    world.run(10)
    assert [event["state"] for event in world.events("door")] == ["open", "locked"]


def test_a_restored_world_lists_its_lamps_in_the_same_order():
    world = scene("A....", ground={"lights": {name: {"at": [2, 0.5]} for name in "ab"}})
    world.do("light", light="a", remove=True)
    world.do("light", light="c", at=[3, 0.5])
    for one in (world.world, World.restore(world.save())):
        with pytest.raises(CommandError, match="known: b, c"):
            one.command({"do": "light", "light": "nothing", "on": True})


def test_a_step_reads_the_light_at_a_point():
    world = scene("A..#...", ground={"light": 0.1, "lights": {"lamp": {"at": [1.5, 0.5]}}})
    npc = world._game.actors.find("A")
    assert [npc.light_at((x, 0.5)) for x in (1.5, 4.5)] == pytest.approx([1, 0.1])


def test_a_lamp_with_hours_can_be_removed_made_again_and_removed_again():
    world = night(YARD.replace("A", "."), lights={"lamp": LAMP["lamp"] | {"hours": [20, 5]}})
    world.do("light", light="lamp", remove=True)
    world.do("light", light="lamp", at=[2.5, 1.5], radius=3)
    world.run(1)
    made = world.query({"what": "things"})
    assert (made[0]["x"], made[0]["on"]) == (2.5, True)
    assert World.restore(world.save()).query({"what": "things"}) == made
    world.do("light", light="lamp", remove=True)
    world.do("set_hour", hour=22)
    world.run(1)
    assert not world.query({"what": "things"})
