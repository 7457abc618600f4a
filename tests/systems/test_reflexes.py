"""Each setting of a reflex reaches C: a small scene goes differently when the setting changes."""

import re
from functools import cache
from pathlib import Path

import pytest
from battles import army, field, group

from garrison.config import ScenarioError
from garrison.config.schema.combat import CASES
from garrison.native import enumeration
from garrison.systems.core.tuning import by_enum, half_arc_cosine
from scenes import open_ground, scene

TOUGH = "types.player.health = 1000000\n"
SLOW_TO_SEE = "types.soldier.sight.delay = 2\n"
STAYS = "types.soldier.pursuit.range = 0\n"
FRIENDS = 'sides.watch.allied = ["players"]\n'
STARING = "".join(f'types.soldier.combat.{case} = "stare"\n' for case in CASES)
ONE_STRIKE = 'parts.melee.bare = {}\ntypes.soldier.melee = "bare"\n'
WEST = {"heading": 180}


def watch(world, seconds):
    """All that a game would see."""
    looks = (tick for tick in world.ticks(seconds) if tick % 3 == 0)
    return [(world.actors(), world.query({"what": "things"})) for _ in looks], world.log


def sound(world, kind, at, radius, **more):
    world.do("sound", at=at, radius=radius, **{"class": kind}, **more)


def yard(*rows):
    """The rows, with open ground to the north and the south."""
    margin = open_ground(len(rows[0]), 5)
    return "\n".join([margin, *rows, margin])


def sighting(toml):
    return watch(scene("S.....p", SLOW_TO_SEE + toml), 2)


def runner(toml):
    world = scene("S..............p", SLOW_TO_SEE + toml)
    world.do("move", actor="p", to=[3.5, 0.5], gait="run")
    return watch(world, 2)


def undergrowth(toml):
    hidden = {"name": "p", "type": "player", "side": "players", "at": [2.3, 0.5]}
    return watch(scene("S.*", SLOW_TO_SEE + toml, actors=[hidden]), 2)


def suspect(toml):
    world = scene("S.......p", SLOW_TO_SEE + toml)
    sound(world, "interesting", [8.5, 0.5], 20, by="p")
    return watch(world, 2)


def gathering(toml):
    return watch(scene("S.......pq\n........rs", SLOW_TO_SEE + toml), 2)


def far_shape(toml):
    return watch(scene("S..........p", "types.soldier.sight.recognise_range = 5\n" + toml), 2)


def smoke(toml):
    return watch(scene("S.%.p", toml), 2)


def footsteps(toml):
    world = scene("p........\n.........\n....S....", toml, S={"heading": 90})
    world.do("move", actor="p", to=[8.5, 0.5], gait="walk")
    return watch(world, 5)


def faint_sounds(toml):
    world = scene("S.....", toml, S=WEST)
    for _ in range(2):
        sound(world, "unimportant", [4.5, 0.5], 10)
        world.run(3)
    return watch(world, 1)


def sound_behind_a_low_wall(toml):
    low_wall = {"legend": {"-": {"blocked": True, "opaque": True, "tall": 2.0}}}
    world = scene("S...-...", toml, ground=low_wall, S=WEST)
    sound(world, "interesting", [7.5, 0.5], 9)
    return watch(world, 1)


def two_sounds(toml):
    world = scene(yard("....S...."), toml)
    for x in (0.5, 8.5):
        sound(world, "interesting", [x, 1.5], 20)
        world.run(1)
    return watch(world, 1)


def ally_runs_behind(toml):
    world = scene("p........\n%%%%%%%%%\n%%%%%%%%%\n....S....", FRIENDS + toml)
    world.do("move", actor="p", to=[8.5, 0.5], gait="run")
    world.run(8)
    world.do("move", actor="p", to=[0.5, 0.5], gait="run")
    return watch(world, 3)


def ally_is_hurt(toml):
    world = scene("S......a#X", FRIENDS + STAYS + TOUGH + toml, X={"side": "other"})
    for pause in (1.1, 10):
        world.run(pause)
        world.do("damage", target="a", amount=1, by="X")
    return watch(world, 8)


def death_in_a_fight(toml):
    """S sees A's body only once the wall has gone."""
    world = scene("p...S.#.A", TOUGH + STARING + toml, S=WEST)
    world.run(2)
    world.do("set", actor="A", health=0)
    world.run(3)
    world.do("set_cells", rect=[6, 0, 7, 1], glyph=".")
    world.run(1)
    world.do("remove", actor="p")
    world.do("place", actor="S", at=[4.5, 0.5], heading=0)
    return watch(world, 8)


def enemy_after_a_noise(toml):
    world = scene("S.......#p", STAYS + toml)
    sound(world, "melee", [6.5, 0.5], 20)
    world.run(1)
    world.do("place", actor="p", at=[6.5, 0.5])
    return watch(world, 2)


def into_smoke(toml):
    world = scene("\n".join(["S.............p", *["..........%%%%%"] * 8]), toml)
    world.run(1)
    world.do("move", actor="p", to=[14.5, 8.5], gait="run")
    return watch(world, 3)


def shape_beyond_a_fence(toml):
    world = scene("S...=..........p", "types.soldier.sight.recognise_range = 5\n" + toml)
    world.run(35)
    world.do("set_cells", rect=[4, 0, 5, 1], glyph=".")
    return watch(world, 4)


def follower(toml):
    world = scene(yard("B...A" + "." * 30), toml)
    world.do("band", actor="B", leader="A")
    world.do("move", actor="A", to=[30.5, 5.5], gait="walk")
    return watch(world, 5)


def wheeling(toml, kind="soldier"):
    world = field(army("red", group(kind, 12, [20, 20], 0)), size=(60, 60), toml=toml)
    world.do("group_move", group=1, to=[20, 55], gait="walk")
    return watch(world, 4)


def flight(toml):
    return wheeling(toml, "flyer")


def clash(toml):
    red, blue = group("soldier", 24, [20, 20], 0), group("soldier", 6, [30, 20], 180)
    world = field(army("red", red), army("blue", blue), size=(50, 40), toml=toml)
    world.do("group_attack", group=1, target=2)
    return watch(world, 5)


def mob(toml):
    men = {"type": "soldier", "side": "watch", "at": [4.5, 5.5], "count": 8, "heading": 0}
    toml = TOUGH + "combat.space_opponents = 4\n" + toml
    world = scene(yard("...........p......"), toml, actors=[men])
    world.run(4)
    x, y = max(world.places(), key=lambda place: world.off("p", place))
    world.do("place", actor="p", at=[x + 1, y])
    return watch(world, 3)


def choice_of_enemy(toml):
    drawing = ["......pq", "......rs", *["." * 8] * 3, "S......."] + ["." * 8] * 4 + [".......t"]
    toml = "types.soldier.threat.opponents_near = -5\n" + toml
    return watch(scene("\n".join(drawing), toml), 2)


def approach(toml):
    return watch(scene("S.....p", TOUGH + ONE_STRIKE + toml), 3)


def at_the_end_of_its_reach(toml):
    return watch(scene("S.p", TOUGH + ONE_STRIKE + toml, p={"at": [2.2, 0.5]}), 2)


def backing_away(toml):
    combo = "{ weight = 1000, interruptible = true, moves = [{}, {}, {}] }"
    world = scene("Sp" + "." * 12, f"{TOUGH}types.soldier.melee.techniques.combo = {combo}\n{toml}")
    world.run_until(lambda: world.events("attack"), 3)
    world.do("place", actor="p", at=[5.5, 0.5])
    return watch(world, 2)


def lunge(toml):
    move = "{ weight = 1000, moves = [{ distance = 4 }] }"
    return watch(scene("S....p", f"{TOUGH}types.soldier.melee.techniques.leap = {move}\n{toml}"), 3)


def throw(toml):
    move = '{ weight = 1000, moves = [{ kind = "throw", seconds = 1, distance = 4 }] }'
    return watch(
        scene("Sp......", f"{TOUGH}types.soldier.melee.techniques.toss = {move}\n{toml}"), 4
    )


def block(toml):
    guards = "types.soldier.melee.block = 1\ntypes.soldier.melee.notice = 1\n"
    world = scene("Sp", TOUGH + STARING + guards + toml, p=WEST)
    world.run(2)
    world.do("strike", actor="p", target="S")
    return watch(world, 3)


def guard_from_the_side(toml):
    world = scene("Sp", TOUGH + toml, p={"heading": 120})
    world.do("block", actor="p", stance="high", seconds=100)
    return watch(world, 6)


def human_shield(toml):
    world = scene("S........Bp", TOUGH + toml, S={"type": "archer"}, p={"heading": 140})
    world.do("set", actor="B", health=0)
    world.do("carry", actor="p", target="B", shield=True)
    return watch(world, 5)


def charge(toml):
    charges = "".join(f'types.rifleman.combat.{case} = "firing_charge"\n' for case in CASES)
    return watch(scene("S.........p", TOUGH + charges + toml, S={"type": "rifleman"}), 5)


def run_down(toml):
    world = scene(
        yard("S" + "." * 17 + "p"),
        TOUGH + "types.wolf.sight.range = 25\n" + toml,
        S={"type": "wolf"},
    )
    world.run_until(lambda: world.doing("S") == "beast_chase_target", 5)
    world.do("move", actor="p", to=[18.5, 0.5], gait="run")
    return watch(world, 3)


def ally_near_the_line(toml):
    rows = ("S..........p", "............", "........W...")
    world = scene(yard(*rows), TOUGH + toml, S={"type": "archer"}, W={"type": "prisoner"})
    return watch(world, 4)


def lofted_near_an_ally(toml):
    lofts = "types.archer.weapon.gravity = 9.8\ntypes.archer.weapon.loft = 40\n"
    return ally_near_the_line(lofts + toml)


def rifleman(toml):
    return watch(scene("S..........p", TOUGH + toml, S={"type": "rifleman"}), 4)


def firing_squad(toml):
    shooters = {name: {"type": "rifleman"} for name in "ABC"}
    world = scene(yard("A...........", "B..........p", "C..........."), TOUGH + toml, **shooters)
    return watch(world, 5)


def under_fire(toml, aside=0.0, north="."):
    gun = '{ kind = "ranged", reach = 20, speed = 12, dodge_radius = 8 }'
    rows = [north * 12, "." * 12, "S..........p", *["." * 12] * 4]
    world = scene("\n".join(rows), f"{STARING}types.player.weapon = {gun}\n{toml}", p=WEST)
    world.run(2)
    world.do("shoot", actor="p", at=[0.5, 2.5 + aside])
    return watch(world, 2)


def shot_passes_by(toml):
    return under_fire(toml, aside=1.5)


def dodging_by_a_wall(toml):
    return under_fire(toml, aside=0.2, north="#")


def stray_shot(toml):
    gun = '{ kind = "ranged", reach = 12, speed = 40 }'
    world = scene("p" + "." * 20 + "S", f"types.player.weapon = {gun}\n{toml}")
    world.do("shoot", actor="p", at=[21.5, 0.5])
    return watch(world, 2)


def fire(toml):
    return watch(scene(yard(".....S....^"), toml, S={"type": "wolf"}), 3)


def beast(toml):
    hater = 'types.soldier.traits = ["beast_hater"]\n'
    world = scene("S.....=......W", hater + toml, W={"type": "hound", "side": "other"})
    return watch(world, 3)


def passing(toml):
    world = scene(yard("A.....C.....B"), toml, B=WEST)
    world.do("move", actor="A", to=[12.5, 5.5], gait="run")
    return watch(world, 6)


def chase_past_a_pillar(toml):
    rows = ("S......=.........", ".......=.p.......", ".......=.........")
    world = scene(yard(*rows), TOUGH + toml)
    world.run(0.5)
    world.do("move", actor="p", to=[16.5, 0.5], gait="walk")
    return watch(world, 4)


def shuffling_leader(toml):
    world = scene(yard("B...A......"), toml)
    world.do("band", actor="B", leader="A")
    world.run(6)
    world.do("place", actor="A", at=[6.0, 5.5])
    return watch(world, 2)


def queue(toml):
    men = {"type": "soldier", "side": "watch", "at": [3.5, 2.5], "count": 10}
    rows = ["........#......"] * 2 + ["." * 15] + ["........#......"] * 2
    world = scene("\n".join(rows), toml, actors=[men])
    for actor in world.actors():
        world.do("move", actor=actor["id"], to=[13.5, 2.5], gait="walk")
    return watch(world, 6)


def impatient_queue(toml):
    return queue("movement.crowd_patience = 2\n" + toml)


SOLDIER = "types.soldier."
CHANGES = {
    SOLDIER + "sight.near_delay = 1": sighting,
    SOLDIER + "sight.running_delay = 2": runner,
    SOLDIER + "sight.hiding_delay = 1": undergrowth,
    SOLDIER + "sight.suspect_delay = 1": suspect,
    SOLDIER + "sight.gathering_delay = 1": gathering,
    SOLDIER + "sight.gathering_allies = 4": gathering,
    SOLDIER + "sight.glimpse_detection = 0.2": far_shape,
    SOLDIER + "sight.glimpse_grace = 5": sighting,
    SOLDIER + "sight.smoke_range = 6": smoke,
    SOLDIER + "hearing.patience_gap = 5": faint_sounds,
    "senses.footstep_speed = 3": footsteps,
    "senses.sound_height = 5": sound_behind_a_low_wall,
    "senses.witness_seconds = 20": death_in_a_fight,
    SOLDIER + "alertness.ally_hurt_seconds = 0": ally_is_hurt,
    SOLDIER + "alertness.ally_news_seconds = 20": ally_is_hurt,
    SOLDIER + "alertness.ally_noise_interval = 60": ally_runs_behind,
    SOLDIER + "alertness.notice_interval = 5": two_sounds,
    SOLDIER + "alertness.forewarned_seconds = 0": enemy_after_a_noise,
    SOLDIER + "pursuit.guess_ahead = 0": into_smoke,
    SOLDIER + "pursuit.recheck_out_of_reach = 100": shape_beyond_a_fence,
    SOLDIER + "speed.follow_hurry = 2": follower,
    SOLDIER + "speed.follow_run_beyond = 1": follower,
    SOLDIER + "speed.formation_hurry = 1": wheeling,
    SOLDIER + "speed.formation_run_beyond = 0.5": wheeling,
    "types.flyer.speed.ascent = 1": flight,
    SOLDIER + "threat.most_near = 0": choice_of_enemy,
    SOLDIER + "combat.close_to = 0.5": approach,
    SOLDIER + "combat.attack_within = 0.75": at_the_end_of_its_reach,
    "types.rifleman.combat.point_blank = 6": charge,
    "types.wolf.combat.run_down_turn = 0.02": run_down,
    "types.archer.combat.ally_clearance = 3": ally_near_the_line,
    "types.archer.combat.lofted_clearance = 8": lofted_near_an_ally,
    SOLDIER + "combat.formation_leash = 1": clash,
    SOLDIER + "combat.formation_ranks = 0": clash,
    "types.player.combat.human_shield_arc = 20": human_shield,
    "types.wolf.morale.fire_range = 8": fire,
    SOLDIER + "morale.beast_range = 2": beast,
    "combat.turn_range = 0": mob,
    "combat.place_margin = 0": mob,
    "combat.burst_gap = 0": firing_squad,
    "combat.near_miss = 3": shot_passes_by,
    "combat.overshoot = 3": stray_shot,
    SOLDIER + "melee.guard_seconds = 2": block,
    "types.player.melee.guard_arc = 20": guard_from_the_side,
    SOLDIER + "melee.stop_short = 0.9": lunge,
    SOLDIER + "melee.break_off = 10": backing_away,
    SOLDIER + "melee.throw_seconds = 1": throw,
    "types.rifleman.skill.settle_seconds = 0": rifleman,
    SOLDIER + "dodge.room = 3": dodging_by_a_wall,
    "movement.passing_gap = 1": passing,
    "movement.look_ahead = 0": passing,
    "movement.look_ahead_seconds = 0.1": passing,
    "movement.make_way_range = 0": passing,
    "movement.return_speed = 0.1": passing,
    "movement.place_slack = 5": shuffling_leader,
    "movement.replan_distance = 50": chase_past_a_pillar,
    "movement.replan_share = 1": chase_past_a_pillar,
    "movement.crowd_patience = 2": queue,
    "movement.crowd_progress = 0.2": impatient_queue,
}


@cache
def by_default(play):
    return play("")


@pytest.mark.parametrize("change", CHANGES)
def test_a_setting_changes_its_scene(change):
    play = CHANGES[change]
    differs = play(change) != by_default(play)
    assert differs


@pytest.mark.parametrize("play", dict.fromkeys(CHANGES.values()))
def test_an_unrelated_setting_does_not(play):
    differs = play("movement.link_spacing = 9") != by_default(play)
    assert not differs


def test_the_manual_names_each_setting():
    manual = (Path(__file__).parents[2] / "docs/reflexes.md").read_text("utf-8")
    keys = {change.split()[0].split(".")[-1] for change in CHANGES}
    assert keys - set(re.findall(r"(\w+)`", manual)) == set()


def test_an_npc_cannot_stop_farther_off_than_it_attacks_from():
    with pytest.raises(ScenarioError, match="close_to cannot be more than attack_within"):
        scene("S", SOLDIER + "combat.close_to = 0.95")


def test_values_are_placed_by_name_whatever_their_order():
    assert by_enum("GAIT", {"run": 3, "creep": 1}) == [1, 0, 3]
    with pytest.raises(KeyError):
        by_enum("GAIT", {"gallop": 9})


def test_the_schema_and_c_number_the_range_cases_alike():
    assert list(CASES) == list(enumeration("RANGE"))


def test_an_arc_becomes_the_cosine_of_its_half():
    assert [half_arc_cosine(arc) for arc in (0, 120, 180, 360)] == [1, 0.5, 0, -1]
