"""A battle group charges an enemy that shoots it, or withdraws if it cannot get there."""

import math

import pytest
from battles import army, field, figures, group, groups, place

from garrison.server import World
from scenes import Scene

HERO = """
types.hero = { extends = "player", health = 100000, weapon = "bow" }
actors = [{ name = "p", type = "hero", side = "players", at = [42.5, 30.5], heading = 180 }]
"""
HOME = 30, 30


def ledge(*rect):
    return {"legend": {"L": {"height": 3}}, "patches": [{"rect": rect, "glyph": "L"}]}


def shot_at(kind="soldier", commander="ai", **ground):
    red = army("red", group(kind, 12, list(HOME), 0), commander=commander)
    return field(red, size=(130, 60), toml=HERO, **ground)


def snipe(world, seconds):
    """The player hurts a figure every two seconds, if one is within 18 m."""
    for _ in range(seconds // 2):
        victim = min(figures(world, 1), key=lambda one: world.off("p", place(one)))
        if world.off("p", place(victim)) < 18:
            world.do("damage", target=victim["id"], amount=1, by="p")
        world.run(2)


def hits_on_player(world):
    return [event for event in world.events("hit") if event["target"] == world.id("p")]


def centre(world):
    return place(groups(world)[1])


@pytest.mark.parametrize(
    ("kind", "commander"), [("soldier", "ai"), ("pikeman", "none"), ("knight", "ai")]
)
def test_a_group_charges_a_lone_shooter_and_then_goes_back(kind, commander):
    world = shot_at(kind, commander)
    snipe(world, 2)
    world = Scene(World.restore(world.save(), audit=True))
    world.run_until(lambda: hits_on_player(world), 6)
    world.do("remove", actor="p")
    world.run(12)
    assert math.dist(centre(world), HOME) < 1.5


def test_a_group_withdraws_from_a_shooter_on_a_ledge():
    world = shot_at(**ledge(41, 28, 46, 33))
    snipe(world, 10)
    assert min(world.off("p", place(one)) for one in figures(world, 1)) > 18


def test_a_group_gives_up_on_a_shooter_that_it_cannot_catch():
    world = shot_at()
    world.do("move", actor="p", to=[128, 30], gait="run")
    snipe(world, 20)
    assert centre(world)[0] < 95 and groups(world)[1]["order"] != "attack"


@pytest.mark.parametrize("commander", ["ai", "player"])
def test_shooters_shoot_back_at_an_enemy_behind_them(commander):
    world = shot_at("archer", commander)
    world.do("place", actor="p", at=[14, 30])
    snipe(world, 8)
    assert hits_on_player(world)


def test_a_players_group_keeps_to_its_order_and_reports_the_fire():
    world = shot_at(commander="player")
    snipe(world, 6)
    assert math.dist(centre(world), HOME) < 0.5
    assert [event["by"] for event in world.events("group_under_fire")] == [world.id("p")]


@pytest.mark.parametrize("commander", ["ai", "none"])
def test_a_group_withdraws_from_a_group_of_shooters_on_a_ledge(commander):
    world = field(
        army("red", group("pikeman", 20, [85, 30], 0), commander=commander),
        army("blue", group("archer", 4, [115, 30], 180)),
        size=(130, 60),
        **ledge(110, 24, 120, 36),
    )
    world.run(30)
    assert centre(world)[0] < 58
