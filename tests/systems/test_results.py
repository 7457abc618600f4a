"""What the queries say of how battles and sieges ended, and of the room in the budget."""

from battles import army, field, fight_out, group
from sieges import FOOT, attacked, siege

from garrison.server import World
from scenes import Scene, open_ground, scene


def battle(world):
    return world.query({"what": "battles"})["battles"][0]


def test_a_battle_that_is_over_says_why_and_when_and_keeps_its_sides():
    world = field(
        army("red", group(count=20, at=[20, 20]), group(count=4, at=[20, 30])),
        army("blue", group(count=2, at=[30, 20])),
        size=(50, 40),
    )
    assert (battle(world)["reason"], battle(world)["ended_at"]) == (None, None)
    assert [one["groups"] for one in battle(world)["alliances"]] == [[1, 2], [3]]
    over = fight_out(world, chargers=["red"])
    world.run(20)
    ended = battle(Scene(World.restore(world.save())))
    assert (ended["reason"], ended["ended_at"]) == (over["reason"], over["tick"])
    assert [(one["sides"], one["groups"]) for one in ended["alliances"]] == [
        (["red"], [1, 2]),
        (["blue"], []),
    ]
    world.do("raise_army", **army("blue", group(count=4, at=[45, 5])))
    assert (battle(world)["reason"], battle(world)["ended_at"]) == (None, None)


def test_a_siege_names_its_battle_and_its_clock_stops_with_it():
    world = attacked(FOOT)
    world.run(2)
    assert siege(world)["battle"] == battle(world)["name"]
    for actor in world.actors():
        if actor["side"] == "blue":
            world.do("remove", actor=actor["id"])
    world.run_until(lambda: battle(world)["over"], 5)
    left = siege(world)["seconds_left"]
    world.run(3)
    assert siege(world)["seconds_left"] == left > 0
    assert siege(World.restore(world.save()))["seconds_left"] == left


def test_a_siege_lists_the_last_eight_ways_in_that_have_closed():
    world = attacked(FOOT)
    for state in ("open", "closed") * 10:
        world.do("door", door="town_gate_1", state=state)
        world.run(0.5)
    events = [one for one in world.events("entry_point") if one["state"] == "closed"]
    closed = siege(world)["closed_entries"]
    assert len(events) > 8
    assert [(one["id"], one["entry"], one["thing"]) for one in closed] == [
        (one["id"], one["entry"], one["thing"]) for one in events[-8:]
    ]
    assert siege(World.restore(world.save()))["closed_entries"] == closed


def test_a_spawner_says_when_only_reserved_places_are_left():
    def filled(reserved):
        toml = f"""
            budget = {{ ambient = 5, reserved = {reserved} }}
            spawners = [{{ name = "camp", at = [5, 5], type = "soldier", side = "watch", max = 9 }}]
        """
        world = scene(open_ground(12, 12), toml)
        world.run(30)
        return world.query({"what": "population"}), world.query({"what": "spawners"})[0]

    population, spawner = filled(3)
    assert (population["ambient"], population["budget"]["reserved"], population["room"]) == (
        2,
        3,
        0,
    )
    assert spawner["refusal"] == "budget"
    assert spawner["reason"].startswith("the last 3 places in the budget are reserved")
    assert filled(0)[1]["reason"] == "there is no room in the budget"


def test_the_room_leaves_out_the_reserved_places():
    world = scene("...", "budget = { ambient = 5, reserved = 3 }")
    assert world.query({"what": "population"})["room"] == 2
