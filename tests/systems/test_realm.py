"""Everything in one world, and the places where two systems meet."""

import math
from collections import Counter

import pytest
from battles import army, field, figures, group, groups

from garrison.config import ScenarioError
from garrison.native import set_threads, set_vectors
from garrison.server import World
from scenes import Scene, load_text

OPEN = "map.size = [80, 80]\n"


@pytest.mark.parametrize("npcs", [1500, 6000])
def test_the_realm_keeps_its_mix_at_any_size(npcs):
    world = World.load("realm", npcs=npcs)
    actors = [one for one in world.actors() if one["side"] != "players"]
    kinds = Counter("figure" if one["group"] else one["side"] for one in actors)
    assert len(actors) == pytest.approx(npcs, rel=0.03)
    assert kinds["figure"] / npcs == pytest.approx(0.35, abs=0.02)
    assert kinds["crypt"] / npcs == pytest.approx(0.05, abs=0.01)


def test_threads_and_vectors_change_neither_digest_nor_events():
    def run(threads, vectors):
        set_threads(threads)
        set_vectors(vectors)
        world = World.load("realm", npcs=3000)
        return world.step(60), world.digest()

    assert run(3, "scalar") == run(1, "avx512")


def test_the_realms_pit_is_fought_out_bout_after_bout():
    realm = Scene(World.load("realm", npcs=600))
    while len(realm.events("hazard")) < 2:
        assert realm.tick < 180 * 30
        realm.run(5)
    ended = [event for event in realm.events("sim_event") if event["state"] == "ended"]
    assert ended and not ended[0]["simulated"] and not realm.events("script_failed")


def test_an_alarm_calls_out_a_band():
    realm = Scene(World.load("realm", npcs=1000))
    realm.run(1)
    assert not realm.events("set")
    realm.do("set_alarm", area="town", level="high")
    realm.run_until(lambda: any(event["set"] == "relief" for event in realm.events("set")), 20)


def test_a_patrol_hears_a_battle_behind_it():
    scene = field(army("red", group(at=[50, 40])), army("blue", group(at=[60, 40], heading=180)))
    scene.do("spawn", type="soldier", side="red", name="patrol", at=[55, 31], heading=270)
    scene.do("group_attack", group=2, target=1)
    scene.run_until(lambda: scene.events("disturbed", "patrol"), 15)
    scene.run_until(lambda: scene.events("attack", "patrol"), 20)


def test_wolves_hunt_the_routed():
    scene = field(army("red", group(at=[60, 40], heading=0)), army("blue", group(at=[110, 10])))
    routed = {actor["id"] for actor in figures(scene, 1)}
    for figure in routed:
        scene.do("damage", target=figure, amount=90)
    scene.run_until(lambda: scene.events("routed"), 3)
    wolf = scene.do("spawn", type="wolf", side="beasts", at=[25, 43], heading=0)["id"]
    scene.run_until(lambda: any(hit["target"] in routed for hit in scene.events("hit", wolf)), 30)


def test_a_dominated_guard_joins_a_siege():
    city = {
        "walls": [[[60, 15], [110, 15], [110, 65], [60, 65], [60, 15]]],
        "gates": [{"at": [60, 40]}],
    }
    scene = field(
        army("players", group(at=[20, 40]), role="attacker"),
        army("city", group(count=8), role="defender"),
        cities={"keep": city},
    )
    scene.do("spawn", type="player", side="players", name="p", at=[30, 20])
    guard = scene.do("spawn", type="soldier", side="city", at=[32, 20])["id"]
    scene.do("dominate", actor=guard, by="p")
    scene.do("regroup", actors=[guard], into=1)
    scene.do("group_batter", group=1, at=[60, 40])
    scene.run_until(lambda: scene.off(guard, (60, 40)) < 12, 40)
    assert groups(scene)[1]["count"] == 21


def test_bands_of_a_size_start_together_and_follow_their_first():
    entry = 'type = "soldier", side = "a", within = "map", count = 9, band_size = 3'
    scene = Scene(load_text(f"{OPEN}actors = [{{{entry}}}]", audit=True))
    scene.run(1)
    actors = scene.actors()
    for first in (0, 3, 6):
        leader, *members = actors[first : first + 3]
        for member in members:
            assert member["step"] == "follow_leader" != leader["step"]
            assert math.dist(scene.at(member["id"]), scene.at(leader["id"])) < 4


@pytest.mark.parametrize(
    ("keys", "fault"),
    [
        ('within = "map", count = 9999', "there is room for only"),
        ('within = "cellar"', "unknown area"),
        ("at = [5, 5], count = 2", "several packs need within"),
        ("count = 1", "either at or within"),
    ],
)
def test_packs_that_cannot_be_scattered_are_named(keys, fault):
    with pytest.raises(ScenarioError, match=fault):
        load_text(f'map.size = [12, 12]\npacks = [{{creatures = ["gnawer"], side = "a", {keys}}}]')


def test_a_script_can_ask_for_the_targets_type_and_let_a_refusal_pass():
    scene = Scene(
        load_text(
            OPEN
            + """
actors = [
  { name = "p", type = "player", side = "a", at = [5, 5] },
  { name = "s", type = "soldier", side = "a", at = [9, 5] },
]
script = [
  { event = "hit", when = { target_type = "player" }, do = "remove", actor = "$target" },
  { time = 0.5, optional = true, do = "remove", actor = "p" },
]"""
        )
    )
    for name in "ps":
        scene.do("damage", target=name, amount=1)
    scene.run(1)
    assert [actor["name"] for actor in scene.actors()] == ["s"]
    assert not scene.events("script_failed")
