"""Each setting of marches, group morale, battering and views does what its description says."""

import math

import pytest
from battles import army, field, figures, group, groups, place
from sieges import besiegers, garrison, town

from garrison.config import ScenarioError
from scenes import open_ground, scene


def block(toml, kind="soldier", count=16, enemies=(), **ground):
    """Group 1 stands at (20, 40), facing east."""
    others = [army("blue", *enemies)] if enemies else []
    return field(army("red", group(kind, count, [20, 40], 0)), *others, toml=toml, **ground)


def marched(toml, seconds=2, formation=None, gait="walk"):
    world = block(toml)
    if formation:
        world.do("group_form", group=1, formation=formation)
        world.run(4)
    world.do("group_move", group=1, to=[110, 40], gait=gait)
    world.run(seconds)
    return groups(world)[1]["x"]


def ran(toml):
    return marched(toml, seconds=6, gait="run")


def marched_in_square(toml):
    return marched(toml, seconds=5, formation="square")


def turned(toml):
    world = block(toml, count=36)
    world.do("group_move", group=1, to=[20, 75])
    world.run(1)
    return groups(world)[1]["heading"]


def turned_for_a_sidestep(toml):
    world = block(toml)
    world.do("group_move", group=1, to=[20, 50], heading=0)
    world.run(2)
    return groups(world)[1]["heading"]


def marched_with_stragglers(toml):
    world = block(toml)
    for actor in figures(world, 1)[:6]:
        world.do("place", actor=actor["id"], at=[actor["x"] - 15, actor["y"]])
    world.do("group_move", group=1, to=[110, 40])
    world.run(2)
    return max(actor["x"] for actor in figures(world, 1))


def room_at_a_corner(toml):
    world = block(toml, patches=[{"rect": [30, 0, 32, 50]}])
    world.do("group_move", group=1, to=[42, 40])
    return max(groups(world)[1]["y"] for _ in world.ticks(14))


def blocked_beside_a_wall(toml):
    world = block(toml, patches=[{"rect": [25, 41, 40, 60]}])
    world.do("group_move", group=1, to=[30, 40], heading=0)
    world.run_until(lambda: world.events("group_arrived"), 20)
    return groups(world)[1]["blocked"]


def pressed_into_the_enemy(toml):
    few = group(count=4, at=[28, 40], heading=180)
    world = block(f"{toml}\ntypes.soldier.health = 9999", count=36, enemies=[few])
    world.do("group_attack", group=1, target=2)
    world.run(8)
    return groups(world)[1]["x"]


def archers_stop_at(toml):
    world = block(f"{toml}\ntypes.soldier.health = 9999", "archer", 4, [group(at=[70, 40])])
    world.do("group_attack", group=1, target=2, gait="run")
    world.run(15)
    return groups(world)[1]["x"]


def width_of(formation):
    def width(toml):
        own = group(count=36, at=[20, 40], heading=0, formation=formation)
        world = field(army("red", own), toml=toml)
        world.run(0.1)
        return groups(world)[1]["width"]

    return width


def hurt(world, amount):
    for actor in figures(world, 1):
        world.do("damage", target=actor["id"], amount=amount)


def morale_after_wounds(toml):
    world = block(toml)
    hurt(world, 30)
    world.run(5)
    return groups(world)[1]["morale"]


def morale_after_losses(toml):
    world = block(toml)
    for actor in figures(world, 1)[:8]:
        world.do("set", actor=actor["id"], health=0)
    world.run(1)
    return groups(world)[1]["morale"]


def spread_of_a_rout(toml):
    reserve = group(count=60, at=[60, 70])
    red = army("red", group(count=16, at=[60, 30], heading=0), reserve, heading=0)
    world = field(red, army("blue", group(count=4, at=[110, 40])), toml=toml)
    hurt(world, 70)
    world.run_until(lambda: world.events("routed"), 3)
    world.run(5)
    middle = place(groups(world)[1])
    return max(math.dist(place(actor), middle) for actor in figures(world, 1))


def ticks_to_reach_the_gate(**more):
    def ticks(toml):
        own = besiegers(group(count=4, at=[75, 60], heading=0, **more), commander="player")
        world = town(own, garrison(commander="player"), toml=toml)
        world.do("group_batter", group=1, at=[90, 60])
        world.run_until(lambda: groups(world)[1]["siege_engaged"], 20)
        return world.tick

    return ticks


PEACE = "sides.players.neutral = ['raiders']\n"
WATCHER = {"type": "player", "side": "players", "at": [10.5, 5.5], "heading": 0}
CAMP = "[[spawners]]\ntype = 'soldier'\nside = 'raiders'\n"


def seen_at(x, **ground):
    def on_screen(toml):
        npc = {"name": "n", "type": "soldier", "side": "raiders", "at": [x, 5.5]}
        world = scene(open_ground(40, 11), PEACE + toml, ground=ground, actors=[WATCHER, npc])
        world.run(1)
        return world.actor("n")["on_screen"]

    return on_screen


def spawned_just_out_of_range(toml):
    rule = "population.view_range = 15\npredicates.far = [{distance = [0, 99], off_screen = true}]"
    text = f"{PEACE}{toml}\n{rule}\n{CAMP}at = [28.5, 5.5]\npredicate = 'far'"
    world = scene(open_ground(40, 11), text, actors=[WATCHER])
    world.run(2)
    return len(world.events("spawned"))


def ticks_to_come_home(toml):
    world = scene(open_ground(60, 11), f"{toml}\n{CAMP}at = [10.5, 5.5]\nleash = 20")
    world.run(1)
    world.do("place", actor=1, at=[35, 5.5])

    def strayed():
        return "strayed" in world.why(1)["conditions"]

    world.run_until(strayed, 5)
    world.run_until(lambda: not strayed(), 40)
    return world.tick


LOW_WALL = {"legend": {"w": {"blocked": True, "opaque": True, "tall": 1.2}}}
LOW_WALL["patches"] = [{"rect": [19, 0, 20, 11], "glyph": "w"}]
MORE, LESS = 1, -1


@pytest.mark.parametrize(
    ("setting", "measure", "change"),
    [
        ("battles.march.acceleration = 0.2", marched, LESS),
        ("battles.march.run_speed = 0.5", ran, LESS),
        ("battles.march.square_speed = 1", marched_in_square, MORE),
        ("battles.march.wheel_speed = 0.1", turned, LESS),
        ("battles.march.lag_allowed = 3.9", marched_with_stragglers, MORE),
        ("battles.march.lag_limit = 40", marched_with_stragglers, MORE),
        ("battles.march.short_move = 0", turned_for_a_sidestep, MORE),
        ("battles.march.corner_clearance = 0", room_at_a_corner, LESS),
        ("battles.march.room_needed = 0.3", blocked_beside_a_wall, LESS),
        ("battles.march.contact = 1", pressed_into_the_enemy, MORE),
        ("battles.march.shoot_from = 0.4", archers_stop_at, MORE),
        ("battles.line_ratio = 9", width_of("line"), MORE),
        ("battles.column_ratio = 0.1", width_of("column"), LESS),
        ("battles.recovery_delay = 0.5", morale_after_wounds, MORE),
        ("battles.depleted_morale = 0.8", morale_after_losses, MORE),
        ("battles.rout_scatter = 0", spread_of_a_rout, LESS),
        ("sieges.ram_reach = 8", ticks_to_reach_the_gate(equipment="ram"), LESS),
        ("sieges.gate_reach = 5", ticks_to_reach_the_gate(), LESS),
        ("population.view_behind = 8", seen_at(4.5), MORE),
        ("population.view_height = 0.3", seen_at(20.5, **LOW_WALL), LESS),
        ("population.spawn_margin = 5", spawned_just_out_of_range, LESS),
        ("population.leash_return = 0.9", ticks_to_come_home, LESS),
    ],
    ids=lambda value: value.split()[0] if isinstance(value, str) else "",
)
def test_a_setting_moves_what_it_describes(setting, measure, change):
    assert (measure(setting) - measure("")) * change > 0.05


def test_the_lag_limit_must_be_beyond_the_lag_that_is_allowed():
    with pytest.raises(ScenarioError, match="lag_limit should be more than lag_allowed"):
        block("battles.march.lag_allowed = 4")
