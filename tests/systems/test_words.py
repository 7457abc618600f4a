"""Sides, lines, action names and the ends of buffs are freed once nothing uses them."""

import pytest

from garrison.components.causes import MAX_FORMER_NAMES
from garrison.protocol.frames import Mirror
from garrison.protocol.packed import Unpacker
from garrison.server import CommandError, World
from scenes import Scene, load_text, open_ground, scene, scene_text
from wire import Wire, serving

SIDES, ACTIONS = 256, 3584
CHATTY = """
[types.talker]
extends = "soldier"
talk = { cooldown = 0, same_line = 0, any_line = 0 }
"""


def yard(toml="", **details):
    return scene("S" + open_ground(40, 40)[1:], toml, **details)


def visit(side):
    spawn = {"do": "spawn", "type": "player", "side": side, "at": [30, 30], "name": "visitor"}
    return [spawn, {"do": "remove", "actor": "visitor"}]


def visits(world, sides):
    for side in sides:
        for command in visit(f"guest-{side}"):
            world.command(command)


def crowd(world, count, side=lambda number: "watch"):
    places = ([1 + number % 38, 1 + number // 38 * 0.39] for number in range(count))
    return [
        world.do("spawn", type="soldier", side=side(number), at=at)["id"]
        for number, at in enumerate(places)
    ]


def test_sides_that_have_left_make_room_for_new_ones():
    world = yard()
    world.do("spawn", type="player", side="stays", at=[20, 20], name="resident")
    visits(world, range(3 * SIDES))
    world.do("set", actor="S", side="turncoats")
    assert [actor["side"] for actor in world.actors()] == ["turncoats", "stays"]


def test_sides_in_use_fill_the_table_and_a_refusal_changes_nothing():
    world = yard()
    ids = crowd(world, SIDES - 1, "side-{}".format)
    before = world.digest()
    with pytest.raises(CommandError, match="spawn: side: there is room for only 256") as refusal:
        visits(world, ["late"])
    assert refusal.value.code == "limit" and world.digest() == before
    world.do("damage", target=ids[7], amount=1000)
    with pytest.raises(CommandError, match="only 256"):  # a corpse still has its side
        visits(world, ["late"])
    world.do("remove", actor=ids[7])
    visits(world, ["late"])


def test_a_side_takes_over_no_links_from_the_one_that_had_its_number():
    ladder = {"kind": "ladder", "start": [1.5, 0.5], "end": [3.5, 0.5], "sides": ["guest-0"]}
    world = scene("..#..", ground={"links": {"over": ladder}})

    def gets_over(side):
        world.do("spawn", type="soldier", side=side, at=[0.5, 0.5], name="climber")
        world.do("move", actor="climber", to=[4.5, 0.5])
        world.run(10)
        over = world.at("climber")[0] > 3
        world.do("remove", actor="climber")
        return over

    assert gets_over("guest-0")
    for number in range(1, SIDES):
        world.do("spawn", type="player", side=f"guest-{number}", at=[0.5, 0.5], name="visitor")
        world.do("remove", actor="visitor")
    assert not gets_over("stranger")
    assert gets_over("guest-0")


def test_a_shot_in_flight_keeps_the_side_of_a_shooter_who_has_left():
    world = yard()
    world.do("spawn", type="player", side="snipers", at=[5, 20], name="sniper")
    world.do("arm", actor="sniper", weapon="bow")
    world.do("shoot", actor="sniper", at=[35, 20])

    def shots():
        return [one["side"] for one in world.query({"what": "things"}) if "by" in one]

    world.run_until(shots, 5)
    world.do("remove", actor="sniper")
    visits(world, range(2 * SIDES))
    assert shots() == ["snipers"]


def test_every_line_is_reported_as_it_was_said():
    world = yard(CHATTY, S={"type": "talker"})
    lines = [f"line-{number}" for number in range(ACTIONS + 1000)]
    for line in lines:
        assert world.do("say", actor="S", line=line)["said"]
        world.log += world.step()
    assert [event["line"] for event in world.events("talk")] == lines


def test_actions_that_are_playing_or_about_to_keep_their_names():
    world = yard()
    playing, waiting = crowd(world, 2)
    world.do("animate", actor=playing, action="bow", seconds=5)
    world.step()
    world.do("animate", actor=waiting, action="wave", seconds=5)
    for number in range(3 * ACTIONS):
        world.do("animate", actor="S", action=f"pose-{number}")
    world.step()
    assert [actor["action"] for actor in world.actors()] == [f"pose-{number}", "bow", "wave"]


def test_actions_in_use_fill_the_table_until_they_have_been_played():
    world = Scene(load_text(scene_text(open_ground(40, 40))))
    ids, taken = crowd(world, ACTIONS), 0
    with pytest.raises(CommandError, match="animate: action: too many") as refusal:
        for taken, actor in enumerate(ids):
            world.do("animate", actor=actor, action=f"pose-{taken}", seconds=0.1)
    assert refusal.value.code == "limit" and taken > 3500
    world.step()
    shown = [actor["action"] for actor in world.actors()[:taken]]
    assert shown == [f"pose-{number}" for number in range(taken)]
    world.step(6)
    world.do("animate", actor=ids[0], action="encore")


def churn(world, numbers):
    for number in numbers:
        visits(world, [number])
        world.do("say", actor="S", line=f"line-{number}")
        world.do("animate", actor="S", action=f"pose-{number}")
        if number % 50 == 0:
            world.log += world.step()


def test_a_restored_world_frees_the_same_words():
    steady, hopping = (yard(CHATTY, S={"type": "talker"}) for _ in range(2))
    for first in range(0, 1400, 200):
        for world in (steady, hopping):
            churn(world, range(first, first + 200))
        hopping.world = World.restore(hopping.save(), audit=True)
        assert hopping.digest() == steady.digest()
    assert hopping.log == steady.log and hopping.actors() == steady.actors()


def test_a_snapshot_does_not_grow_with_the_words_that_have_been_used():
    world, sizes = yard(), []
    for first in range(10_000, 16_000, 1000):
        churn(world, range(first, first + 1000))
        world.step()
        sizes.append(len(world.save()))
    assert max(sizes) - min(sizes) < 10_000  # one round's words alone are 40,000 bytes


@pytest.fixture
def served(tmp_path):
    path = tmp_path / "yard.toml"
    path.write_text(scene_text("S" + open_ground(40, 40)[1:], CHATTY, S={"type": "talker"}))
    with serving(path, "--paused") as server:
        yield server


def batch(wire, commands):
    answers = wire.ask(op="batch", commands=commands)["result"]
    assert [answer for answer in answers if "code" in answer] == []


def test_clients_see_the_right_words_though_numbers_are_used_again(served):
    driver, plain, packed = Wire(served), Wire(served), Wire(served)
    unpacker, mirror, fulls = Unpacker(packed.welcome), Mirror(), 0
    plain.subscribe(events=[])
    mirror.apply(unpacker.expand(packed.subscribe(encoding="packed", events=[])))
    # With so many sides in use, the actor is given a number that it has had before.
    residents = [visit(f"resident-{number}")[0] | {"name": None} for number in range(SIDES - 3)]
    batch(driver, residents)
    for turn in range(45):
        sides = [f"side-{turn}-{number}" for number in range(200)]
        batch(driver, [{"do": "set", "actor": "S", "side": side} for side in sides])
        plain.ask(op="status")
        packed.send(op="status")
        while (frame := packed.read())["op"] == "frame":
            mirror.apply(unpacker.expand(frame))
            fulls += frame["full"]
        truth = {actor["id"]: actor["side"] for actor in driver.query("actors")}
        assert truth[1] == sides[-1]
        for known in (plain.actors, mirror.actors):
            assert {number: actor["side"] for number, actor in known.items()} == truth
    assert fulls == 1  # its list of words has been emptied once, and so cannot grow for ever


def test_a_client_that_comes_back_hears_old_lines_as_they_were_said(served):
    driver, lines = Wire(served), [f"line-{number}" for number in range(1000)]
    for line in lines:
        driver.do("say", actor="S", line=line)
        driver.ask(op="step", ticks=1)
    late = Wire(served)
    late.subscribe(since=0, events=["talk"])
    assert [event["line"] for event in late.events()] == lines


def test_the_welcome_has_the_sides_of_the_scenario_and_those_in_use(served):
    driver = Wire(served)
    batch(driver, [*visit("gone"), {"do": "set", "actor": "S", "side": "rebels"}])
    assert Wire(served).welcome["sides"] == ["watch", "rebels"]


def test_sides_that_have_left_do_not_stand_in_the_way_of_a_reload():
    world = yard()
    world.do("spawn", type="player", side="stays", at=[20, 20], name="resident")
    visits(world, range(SIDES - 2))
    edited = yard("[sides.newcomers]")._game.scenario
    again = World._restore(world.save(), True, edited)
    assert [actor["side"] for actor in again.actors()] == ["watch", "stays"]


def test_buffs_that_are_renewed_or_whose_bearer_has_left_leave_nothing_behind():
    world, sizes = yard(), []
    # The names that causes keep would otherwise still be growing to their limit.
    for command in list(visit("guests")) * MAX_FORMER_NAMES:
        world.command(command)
    for _ in range(3):
        for _ in range(300):
            spawn, remove = visit("guests")
            world.command(spawn)
            for actor in ("S", "visitor"):
                world.do("buff", actor=actor, buff="enraged", seconds=100)
            world.command(remove)
            world.step()
        sizes.append(len(world.save()))
    assert max(sizes) - min(sizes) < 4000  # one round's ends alone are 5,000 bytes
    world.log += world.step(100 * world.rate)
    assert world.events("buff", "S")[-1]["stacks"] == 0
