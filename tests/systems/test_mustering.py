"""Large armies come on over several ticks, and those that have gone leave nothing behind."""

import math
from types import SimpleNamespace

import pytest
from battles import army, field, figures, group, groups
from sieges import RAM, TOWN, besiegers, garrison

from garrison.server import CommandError, World
from garrison.systems.core import COMMANDS

TICK = 30_000


def clear(scene, but=()):
    for actor in scene.actors():
        if actor["side"] not in but:
            scene.do("remove", actor=actor["id"])


def come_and_go(scene, numbers, side="red", battle="battle", but=()):
    for number in numbers:
        names = {"side": side.format(number), "battle": battle.format(number)}
        scene.do("raise_army", **army("", group(count=1, at=[100, 70])) | names)
        scene.step()
        clear(scene, but)
        scene.step(2)


def battles(scene):
    return {one["name"]: one for one in scene.query({"what": "battles"})["battles"]}


def work(scene, command):
    with scene.world._entered():
        game = scene.world._game
    return game.systems.call(COMMANDS[command["do"]].work, game, command)


@pytest.mark.parametrize("names", [{}, {"battle": "match-{}"}, {"side": "host-{}"}])
def test_armies_that_have_gone_leave_the_snapshot_no_larger(names):
    scene, sizes = field(army("blue", group(count=2, at=[5, 5])), audit=False), []
    for first in (1000, 1255, 1510):
        come_and_go(scene, range(first, first + 255), but=["blue"], **names)
        sizes.append(len(scene.save()))
    assert max(sizes) - min(sizes) < 1000  # a round's armies alone are 15,000 bytes


def test_a_deserted_battle_can_be_asked_about_for_a_minute():
    scene = field(army("blue", group(count=1), battle="written"))
    for side, at in (("red", [20, 20]), ("green", [100, 20])):
        scene.do("raise_army", **army(side, group(count=1, at=at), battle="match"))
    scene.run(1)
    clear(scene, but=["red"])
    scene.run(1)
    clear(scene)
    scene.run(55)
    assert battles(scene)["match"]["winner"] == "red"
    assert [one["sides"] for one in battles(scene)["match"]["alliances"]] == [["red"], ["green"]]
    scene.run(6)
    assert list(battles(scene)) == ["written"]


def test_a_restored_world_frees_and_numbers_armies_alike():
    steady, hopping = (field(army("blue", group(count=2, at=[5, 5]))) for _ in range(2))
    for first in range(0, 60, 10):
        for scene in (steady, hopping):
            come_and_go(scene, range(first, first + 10), "host-{}", but=["blue"])
            come_and_go(scene, range(first, first + 10), battle="match-{}", but=["blue"])
        hopping.world = World.restore(hopping.save(), audit=True)
        assert hopping.digest() == steady.digest()
    hopping.do("raise_army", **army("late", group(count=2), battle="last"))
    assert [one["side"] for one in groups(hopping).values()] == ["blue", "late"]


def test_engines_that_have_been_left_do_not_pile_up():
    scene = field(garrison(), size=(150, 120), cities={"town": TOWN}, audit=False)
    for _ in range(40):
        scene.do("raise_army", **besiegers(RAM, commander="player"))
        scene.step(3)
        clear(scene, but=["blue"])
        scene.step(6)
    assert sum(one["kind"] == "ram" for one in scene.query({"what": "things"})) == 33


def test_an_army_that_comes_gradually_ends_up_as_one_that_came_at_once():
    troops = army("red", group(count=700), group("archer", 300))
    sudden, gradual = field(size=(200, 200)), field(size=(200, 200))
    assert sudden.do("raise_army", **troops) == gradual.do("raise_army", **troops, gradually=True)
    assert len(gradual.actors()) == 80
    gradual.step(2)
    assert len(gradual.actors()) == 480
    twin = World.restore(gradual.save(), audit=True)
    for world in (sudden, gradual, twin):
        world.step(10)
    assert twin.digest() == gradual.digest()
    assert battles(gradual) == battles(sudden)
    for one, other in zip(groups(gradual).values(), groups(sudden).values(), strict=True):
        assert one["count"] == other["count"]
        assert math.dist((one["x"], one["y"]), (other["x"], other["y"])) < 1


def test_muster_brings_them_on_without_a_tick():
    scene = field()
    scene.do("raise_army", **army("red", group(count=400)), gradually=True)
    assert [scene.do("muster")["waiting"] for _ in range(3)] == [120, 0, 0]
    assert len(figures(scene, 1)) == 400


def test_those_who_have_yet_to_come_count_against_the_limit_and_never_pass_it():
    scene = field(toml="limits.actors = 300")
    scene.do("raise_army", **army("red", group(count=300)), gradually=True)
    with pytest.raises(CommandError, match="the world is full"):
        scene.do("raise_army", **army("blue", group(count=1)))
    scene.do("spawn", type="player", side="red", at=[110, 70])
    scene.step(3)
    assert len(scene.actors()) == 300


def test_a_crew_that_is_still_coming_keeps_its_ram():
    scene = field(garrison(), size=(150, 120), cities={"town": TOWN}, audit=False)
    scene.step(5)  # the next tick looks at every crew
    troops = besiegers(*[group(count=14)] * 39, RAM, commander="player")
    last = scene.do("raise_army", **troops, gradually=True)["groups"][-1]
    scene.step(12)
    scene.do("group_drop", group=last)


def test_a_gradual_regroup_leaves_out_those_who_can_no_longer_join():
    scene = field(army("red", group(count=400)))
    ids = [actor["id"] for actor in scene.actors()]
    new = scene.do("regroup", actors=ids, gradually=True)["group"]
    assert len(figures(scene, new)) == 80
    scene.do("remove", actor=ids[-1])
    scene.do("set", actor=ids[-2], side="blue")
    scene.do("damage", target=ids[-3], amount=1000)
    scene.step(2)
    assert [actor["id"] for actor in figures(scene, new)] == ids[:-3]


def test_a_line_far_wider_than_the_map_finds_room_behind_itself():
    scene = field(size=(60, 60), audit=False)
    scene.do("raise_army", **army("red", group(count=500, width=10_000)))
    assert len(scene.actors()) == 500 and scene.closest_pair() > 0.59
    with pytest.raises(CommandError, match="there is room for only"):
        scene.do("raise_army", **army("red", group(count=10_000, width=10_000)))


def test_a_very_wide_line_closes_its_ranks():
    scene = field(army("red", group(count=1000, width=1000, at=[10, 700])), size=(20, 1400))
    before = groups(scene)[1]["width"]
    scene.do("remove", actor=1)
    scene.step(2)
    assert groups(scene)[1]["count"] == 999 and groups(scene)[1]["width"] < before


def test_the_largest_commands_are_too_heavy_until_they_are_eased():
    scene = field(size=(2000, 2000), audit=False)
    for command in (
        {"do": "raise_army"} | army("red", group(count=10_000, width=10_000)),
        {"do": "raise_army"} | army("red", *[group(count=125)] * 80),
        {"do": "regroup", "actors": list(range(10_000))},
    ):
        assert (
            work(scene, command)
            > TICK
            > work(scene, COMMANDS[command["do"]].incremental_form(command))
        )
    assert work(scene, {"do": "raise_army"} | army("red", *[group(count=30)] * 10)) < TICK


def test_every_alliance_of_a_crowded_battle_gets_its_turn_to_think():
    places = [[5 + 15 * (number % 8), 5 + 15 * (number // 8)] for number in range(30)]
    scene = field(
        *(army(f"host-{n}", group(count=1, at=at), commander="ai") for n, at in enumerate(places)),
        toml="battles.collapse = 0",
    )
    scene.step(9)
    assert all(one["objectives"] for one in battles(scene)["battle"]["alliances"])


def test_a_gradual_regroup_leaves_out_an_npc_whose_type_has_changed():
    scene = field(army("red", group("archer", count=100)))
    ids = [actor["id"] for actor in scene.actors()]
    new = scene.do("regroup", actors=ids, gradually=True)["group"]
    scene.do("set", actor=ids[-1], type="hound")
    weapon = scene.actor(ids[-1])["weapon"]
    scene.step(2)
    assert [actor["id"] for actor in figures(scene, new)] == ids[:-1]
    assert scene.actor(ids[-1])["weapon"] == weapon


def test_running_out_of_memory_is_not_taken_for_a_lack_of_room(monkeypatch):
    core = field(army("blue", group(count=2, at=[5, 5]))).world._game.core
    failing = SimpleNamespace(gar_find_deployment_places=lambda *arguments: False)
    monkeypatch.setattr("garrison.native.groups.lib", failing)
    with pytest.raises(MemoryError):
        core.groups.muster([{"count": 1}], 1)


def test_more_members_than_any_world_holds_find_no_room():
    core = field(army("blue", group(count=2, at=[5, 5]))).world._game.core
    assert core.groups.muster([{"count": 2**20 + 1}], 1) == [[]]
