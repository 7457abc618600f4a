"""The shipped scenario `village`, as a player would meet it."""

import os

import pytest
from chaos import TELLING, check_random_commands

from garrison.server import World
from scenes import Scene

SECONDS_AN_HOUR = 20


def village(hour=None, at=None, **player):
    world = Scene(World.load("village", audit=True))
    if hour is not None:
        world.do("set_hour", hour=hour)
    if at:
        world.do("spawn", type="player", side="players", name="p", at=at, **player)
    return world


def signals(world):
    return [event["name"] for event in world.events("signal")]


def talk(world):
    world.do("context_action", actor="p", target="elder", action="talk")
    world.run(4)
    return world.events("talk", "elder")[-1]["line"]


def test_a_day_and_a_night():
    world = Scene(World.load("village"))

    def at_hour(hours):
        world.run(hours * SECONDS_AN_HOUR)
        return [world.actor(name)["action"] for name in ("baker", "smith", "innkeeper", "elder")]

    assert at_hour(1.9)[:2] == ["sell", "hammer"] and world.actor("baker")["exposure"] == 1
    at_hour(12.1)
    assert world.events("talk", "baker") and world.actor("night_watch")["torch"] == 5
    assert at_hour(5.5) == ["sleep"] * 4 and world.actor("baker")["exposure"] < 0.1
    gust, relit = [e for e in world.events("light") if e["light"] == "well_lamp"][-2:]
    assert (gust["on"], relit["on"]) == (False, True) and world.actor(relit["actor"])[
        "side"
    ] == "watch"
    assert at_hour(4.4)[0] == "knead"
    assert not any(map(world.events, ("hit", "stuck", "step_failed", "script_failed")))


def test_the_elder_gives_a_quest_and_the_reeve_fights_in_three_phases():
    world = village(at=[7.5, 17.5])
    assert [talk(world), talk(world)] == ["rid_us_of_the_reeve", "he_is_in_the_ruin"]
    phases = []
    for amount in (100, 60, 130):
        world.do("damage", target="reeve", amount=amount, by="p")
        world.run(6)
        reeve = world.actor("reeve")
        phases.append((reeve["data"]["phase"], reeve["weapon"]))
    assert phases == [(1, "sword"), (2, "bow"), (3, "maul")]
    assert [actor["type"] for actor in world.actors()].count("hound") == 2
    world.do("damage", target="reeve", amount=400, by="p")
    world.run(0.5)
    assert talk(world) == "our_thanks" and signals(world) == ["quest_given", "quest_rewarded"]


def test_the_camera_turns_the_watch_on_an_intruder_until_it_is_forgotten():
    world = village(at=[32.5, 21.5])
    world.run_until(lambda: world.events("relation"), 30)
    assert (
        signals(world) == ["intruder"] * 2 and world.events("relation")[0]["relation"] == "hostile"
    )
    world.do("place", actor="p", at=[32.5, 18.5])
    world.run_until(lambda: world.events("hit", "sergeant"), 10)
    world.do("remove", actor="p")
    world.run_until(lambda: world.events("relation")[-1]["relation"] == "neutral", 190)


@pytest.mark.parametrize(("lit", "seen"), [(True, True), (False, False)])
def test_at_night_the_camera_needs_the_candle(lit, seen):
    world = village(hour=22)
    world.run(1)
    world.do("light", light="vault_candle", on=lit)
    world.do("spawn", type="player", side="players", name="p", at=[31.5, 21.5])
    world.run(15)
    assert bool(signals(world)) == seen


@pytest.mark.parametrize("seed", range(int(os.environ.get("CHAOS_SEEDS", 2))))
def test_random_tellings_break_nothing_and_survive_saving(seed):
    taken = check_random_commands(seed, lambda audit: World.load("village", audit=audit), TELLING)
    assert {"job", "relate", "light", "set", "place"} <= {command["do"] for command in taken}
