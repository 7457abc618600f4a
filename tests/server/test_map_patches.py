"""A world goes on in an edited map. PATCH_SEEDS sets how many random edits each scenario gets."""

import os
import random
import tempfile
from contextlib import suppress
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import pytest
from chaos import random_command
from level_files import LevelFile, save

from garrison.config import Scenario, shipped_scenarios
from garrison.server import World
from garrison.server.world.loading import loaded
from garrison.server.world.patching.likeness import misfit
from garrison.server.world.reloading import apply_edits, find_edits
from garrison.systems.core import CommandError
from scenes import SMALLER, Scene, open_ground, scene, scene_text

SEEDS = int(os.environ.get("PATCH_SEEDS", "1"))
GUARD = {"name": "A", "type": "soldier", "side": "watch", "at": [1.5, 1.5]}
YARD = """
    ............
    .A..........
    ............
    ..........p.
    ............
"""


def take(world, scenario, grid):
    """The world after the edit, and the notes on it."""
    edits = find_edits(world, scenario, grid)
    assert edits.misfit is None and "map" in edits.changed
    return apply_edits(world, edits.scenario, edits.grid)


def patched(before, drawing, toml="", **details):
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder) / "scene.toml").write_text(scene_text(drawing, toml, **details))
        edited = World._read(path, 1, None)
    before.step(0)
    world, notes = take(before.world, edited.scenario, edited.grid)
    after = Scene(world)
    after.notes = notes
    return after


def rows(world):
    return world.query({"what": "map"})["rows"]


def doors(world):
    things = world.query({"what": "things"})
    return {one["name"]: (one["id"], one["state"]) for one in things if one["kind"] == "door"}


def test_changed_cells_are_kept_through_two_edits_and_an_actor_leaves_the_new_wall():
    world = scene(YARD)
    world.do("set_cells", rect=[5, 0, 7, 1], glyph="#")
    world.do("set_cells", rect=[9, 0, 10, 1], height=0.5)
    world.do("place", actor="p", at=[3.5, 2.5])
    digest = world.digest()
    after = patched(world, YARD, ground={"patches": [{"rect": [3, 2, 4, 4]}]})
    assert world.digest() == digest
    assert rows(after)[0] == ".....##....." and rows(after)[2] == "...#........"
    assert after.notes == {"cells_kept": 3, "actors_moved": 1}
    after.run(1)
    assert not 3 < after.at("p")[0] < 4 or after.at("p")[1] < 2
    assert len(after.events("pushed", "p")) == 1
    # The wall of the first edit is the map's, and not the game's, so it goes with the second.
    again = patched(after, YARD)
    assert rows(again)[:3] == [".....##.....", "." * 12, "." * 12]
    assert again.query({"what": "map"})["heights"][0][9] == 0.5


def test_a_changed_cell_keeps_its_glyph_when_the_legend_changes_unless_that_has_gone():
    mud, bog = {"m": {"cost": 2}}, {"b": {"cost": 3}}
    world = scene(YARD, ground={"legend": mud | bog})
    world.do("set_cells", rect=[0, 0, 1, 1], glyph="m")
    world.do("set_cells", rect=[1, 0, 2, 1], glyph="b")
    after = patched(world, YARD, ground={"legend": bog})
    assert rows(after)[0].startswith(".b.")
    assert after.notes == {"legend_removed": ["m"], "cells_kept": 1, "cells_lost": 1}


def test_a_path_through_a_new_wall_is_planned_again():
    world = scene(YARD.replace("p", "."))
    world.do("move", actor="A", to=[10.5, 1.5])
    world.run(0.5)
    after = patched(world, YARD.replace("p", "."), ground={"patches": [{"rect": [6, 0, 7, 4]}]})
    after.run(0.1)
    assert max(y for _, y in after.why("A")["path"]) > 4
    after.run_until(lambda: after.off("A", (10.5, 1.5)) < 0.6, 15)


def test_doors_keep_their_ids_and_the_states_that_the_game_gave_them():
    def drawn(**states):
        at = {"kept": 3.5, "idle": 5.5, "gone": 7.5, "new": 9.5}
        return {"doors": {name: {"at": [at[name], 0.5], "state": states[name]} for name in states}}

    world = scene(YARD, ground=drawn(gone="locked", kept="closed", idle="closed"))
    world.do("door", door="kept", state="open")
    before = doors(world)
    after = patched(world, YARD, ground=drawn(new="locked", idle="locked", kept="locked"))
    now = doors(after)
    assert now.pop("new")[0] not in [thing for thing, _ in before.values()]
    assert now == {"kept": before["kept"], "idle": (before["idle"][0], "locked")}
    assert after.path([1.5, 0.5], [7.5, 0.5])["points"][-1] == [7.5, 0.5]
    assert after.do("door", door="new", state="open") == {"door": "new"}


def test_a_map_that_grows_to_the_left_keeps_all_in_its_place():
    hall = "A...+....p\n" + open_ground(10, 3)
    world = scene(
        hall.replace("p", "."),
        actors=[{"name": "p", "type": "player", "side": "x", "at": [2.5, 2.5]}],
    )
    world.do("door", at=[4.5, 0.5], state="open")
    world.do("set_cells", rect=[7, 3, 8, 4], glyph="#")
    world.run_until(lambda: world.knows("A", "p"), 5)
    wider = "\n".join("..." + row for row in hall.replace("p", ".").replace("A", ".").split())
    after = patched(world, wider, ground={"origin": [-3, 0]})
    assert rows(after)[3] == "..........#.." and after.notes["size"] == [13, 4]
    assert after.knows("A", "p") == world.knows("A", "p")
    assert [state for _, state in doors(after).values()] == ["open"]
    after.run(1)


def test_a_map_that_shrinks_brings_everyone_in():
    world = scene(YARD, actors=[{"name": "B", "type": "soldier", "side": "players", "at": [11, 1]}])
    world.do("obstacle", name="crate", at=[10.5, 0.5], size=[1, 1, 1])
    world.do("set_cells", rect=[11, 4, 12, 5], glyph="#")
    after = patched(world, open_ground(8, 5))
    assert after.notes["actors_moved"] == 2 and after.notes["cells_lost"] == 1
    after.run(2)
    assert all(x < 8 for x, _ in after.places()) and len(after.events("pushed", "p")) == 1
    assert after.query({"what": "things"}) == []


def test_removed_nodes_and_areas_are_let_go_and_new_ones_can_be_used():
    cast = {"B": {"route": ["stall", [5, 4]]}, "C": {"patrol": "market"}}
    places = {
        "nodes": {"stall": {"at": [8.5, 0.5]}, "anvil": {"at": [2.5, 1.5], "tags": ["work"]}},
        "areas": {
            "market": {"rect": [0, 0, 6, 5]},
            "vault": {"rect": [6, 0, 12, 5], "alarm": {"side": "watch"}},
        },
    }
    script = '[[script]]\ntime = 3\ndo = "move"\nactor = "A"\nto = "stall"'
    drawing = "A.B.C.......\n" + open_ground(12, 4)
    world = scene(drawing, script, ground=places, **cast)
    world.do("use_node", actor="A", node="anvil", seconds=60)
    world.do("set_alarm", area="vault", level="low")
    world.run(2)
    assert (world.doing("A"), world.why("C")["entry"]) == ("node_animate", "patrol")
    edited = {"nodes": {"well": {"at": [9.5, 3.5]}}, "areas": {"vault": places["areas"]["vault"]}}
    after = patched(world, drawing, ground=edited)
    assert after.notes["nodes_removed"] == ["anvil", "stall"]
    assert list(after.query({"what": "map"})["nodes"]) == ["well"]
    assert after.query({"what": "security"})["alarms"] == {"vault": "low"}
    after.run(2)
    assert after.doing("A") != "node_animate" and after.why("C")["entry"] != "patrol"
    assert after.why("B")["entry"] == world.why("B")["entry"]
    assert not after.events("step_failed") and len(after.events("script_failed")) == 1
    after.do("move", actor="A", to="well")
    after.run_until(lambda: after.off("A", (9.5, 3.5)) < 0.6, 15)


def test_a_post_follows_its_node():
    guard = {"name": "G", "type": "soldier", "side": "watch", "at": "gate"}
    world = scene(
        open_ground(12, 5), ground={"nodes": {"gate": {"at": [1.5, 1.5]}}}, actors=[guard]
    )
    world.run(1)
    moved = {"nodes": {"gate": {"at": [9.5, 3.5]}}}
    after = patched(world, open_ground(12, 5), ground=moved, actors=[guard])
    after.run_until(lambda: after.off("G", (9.5, 3.5)) < 0.6, 15)


def test_links_come_and_go_and_a_climber_stays_on_one_that_is_unchanged():
    split = "A..#...\n...#...\n...#..."
    ladder = {"kind": "ladder", "start": [2.5, 0.5], "end": [4.5, 0.5], "seconds": 3}
    jump = {"kind": "jump", "start": [2.5, 2.5], "end": [4.5, 2.5], "types": ["archer"]}
    world = scene(split, ground={"links": {"ladder": ladder}})
    world.do("move", actor="A", to=[6.5, 0.5])
    world.run_until(lambda: world.at("A")[0] > 3.2, 10)
    both = patched(world, split, ground={"links": {"jump": jump, "ladder": ladder}})
    assert both.at("A") == world.at("A")
    both.run_until(lambda: both.off("A", (6.5, 0.5)) < 0.6, 10)
    only_jump = patched(world, split, ground={"links": {"jump": jump}})
    only_jump.run(5)
    assert only_jump.at("A")[0] < 3
    assert only_jump.path([0.5, 0.5], [6.5, 0.5], "archer")
    assert not only_jump.path([0.5, 0.5], [6.5, 0.5], "soldier")


def test_the_obstacles_of_the_map_follow_the_edit_and_those_of_the_game_stay():
    def crates(**xs):
        return {"obstacles": {key: {"at": [x, 4.5], "size": [1, 1, 1]} for key, x in xs.items()}}

    world = scene(YARD, ground=crates(pushed=1, edited=3, gone=5))
    world.do("obstacle", name="pushed", at=[2, 4.5])
    world.do("obstacle", name="own", at=[9, 4.5], size=[1, 1, 1])
    after = patched(world, YARD, ground=crates(pushed=1, edited=4, new=7))
    places = {one["name"]: one["x"] for one in after.query({"what": "things"})}
    assert places == {"pushed": 2, "edited": 4, "new": 7, "own": 9}


def test_a_change_stays_on_its_floor_when_floors_come_and_go():
    flat = scene(
        open_ground(6, 3), actors=[{"name": "p", "type": "player", "side": "x", "at": [1, 1]}]
    )
    upper = patched(flat, open_ground(6, 3), floors={6: open_ground(6, 3)})
    upper.do("set_cells", rect=[4, 0, 5, 1], glyph="#", z=6)
    upper.do("place", actor="p", at=[1, 1, 6])
    both = patched(upper, open_ground(6, 3), floors={3: open_ground(6, 3), 6: open_ground(6, 3)})
    both.run(0.2)
    assert both.z("p") == 6
    assert [both._game.places.is_open((4.5, 0.5, z)) for z in (0, 3, 6)] == [True, True, False]
    again = patched(both, open_ground(6, 3))
    again.run(0.2)
    assert again.z("p") == 0 and again.notes["cells_lost"] == 1


def test_a_wall_that_is_added_to_a_mesh_moves_an_actor_and_keeps_the_changed_cells(tmp_path):
    def level(*more):
        mesh = LevelFile()
        mesh.box((0, 10), (0, 6), (-0.2, 0))
        for corners in more:
            mesh.box(*corners)
        return World._read(save(tmp_path, mesh), 1, None)

    world = Scene(World._build(level(), audit=True))
    world.do("spawn", type="player", side="x", name="p", at=[5.1, 3])
    world.do("set_cells", rect=[1, 1, 2, 2], glyph="#")
    edited = level(((4.9, 5.4), (1, 5), (0, 3)), ((-2, 0), (0, 6), (-0.2, 0)))
    after = Scene(take(world.world, edited.scenario, edited.grid)[0])
    after.run(0.2)
    assert not 4.9 < after.at("p")[0] < 5.4 and after.z("p") == 0
    assert not after.query({"what": "line", "from": [3, 3, 1], "to": [7, 3, 1]})["clear"]
    is_open = after._game.places.is_open
    assert [is_open((x, 1.5, 0)) for x in (-1, 0.8, 1.1, 1.9, 2.2)] == [1, 1, 0, 0, 1]


def test_a_shipped_level_does_not_pass_for_an_edit_of_another():
    names = "outpost", "stealth", "skirmish", "keep", "dungeon", "pit", "brawl"
    levels = {name: World._read(name, None, SMALLER.get(name)) for name in names}
    alike = [
        (first, second)
        for (first, one), (second, two) in combinations(levels.items(), 2)
        if not misfit(one.scenario, one.grid, two.scenario, two.grid)
    ]
    assert alike == []


def test_two_mazes_of_one_size_are_not_one_level():
    def maze(seed):
        rng = random.Random(seed)
        drawing = "\n".join("".join(rng.choice("...#") for _ in range(30)) for _ in range(30))
        return scene(drawing).world

    one, two = maze(1), maze(2)
    with pytest.raises(CommandError, match="was made for another map"):
        loaded(one, two.save(), "maze")


def _recut(cells, size, grid, left, top, width, height):
    """Each layer from a new corner and at a new size. The edge goes on where it has grown."""
    columns = [min(max(left + x, 0), grid.width - 1) for x in range(width)]
    lines = [min(max(top + y, 0), grid.height - 1) for y in range(height)]
    starts = [grid.index(layer, 0, row) for layer in range(grid.layers) for row in lines]
    view = memoryview(cells).cast("B" if size == 1 else "I")
    return b"".join(view[start + x].to_bytes(size, "little") for start in starts for x in columns)


def random_edit(rng, scenario, grid):
    """New walls, fewer places in another order, and on some maps another corner and size."""
    dumped = scenario.model_dump(mode="json")
    ground = dumped["map"]
    for table in ("nodes", "areas", "links") + ("doors",) * (not ground["cities"]):
        kept = [pair for pair in ground[table].items() if rng.random() < 0.75]
        ground[table] = dict(rng.sample(kept, len(kept)))
    exits = ground["exits"].items()
    ground["exits"] = {name: one for name, one in exits if one["area"] in ground["areas"]}
    for node in ground["nodes"].values():
        if not ground["areas"].get(node["area"]):
            node["area"] = None
    terrains = bytearray(grid.terrains)
    for index in rng.sample(range(len(terrains)), min(len(terrains) // 30, 500)):
        terrains[index] = list(ground["legend"]).index("#")
    grid = replace(grid, terrains=bytes(terrains))
    if not (ground["cities"] or grid.triangles) and len(terrains) < 100_000:
        left, top, right, bottom = (rng.randint(-4, 4) for _ in range(4))
        cut = grid, left, top, grid.width - left - right, grid.height - top - bottom
        ground["origin"] = [
            at + by * ground["cell"] for at, by in zip(ground["origin"], (left, top), strict=True)
        ]
        heights = grid.heights and _recut(grid.heights, 4, *cut)
        grid = replace(
            grid,
            width=cut[3],
            height=cut[4],
            terrains=_recut(grid.terrains, 1, *cut),
            heights=heights,
        )
        spec = scenario.map.model_copy(update={"origin": ground["origin"]})
        for table, keys in (
            ("doors", ("at",)),
            ("links", ("start", "end")),
            ("obstacles", ("at",)),
        ):
            ground[table] = {
                name: one
                for name, one in ground[table].items()
                if all(grid.contains(*spec.cell_of(one[key])) for key in keys)
            }
    return Scenario.model_validate(dumped), grid


def play(world, seed, commands):
    rng, events = random.Random(seed), []
    for _ in range(commands):
        with suppress(CommandError):
            world.command(random_command(rng, world))
        events += world.step(rng.randint(0, 3))
    return events


@pytest.mark.parametrize("seed", range(SEEDS))
@pytest.mark.parametrize("name", shipped_scenarios() if SEEDS > 1 else ["stealth", "village"])
def test_a_random_edit_passes_the_audit_and_gives_the_same_world_from_a_save(name, seed):
    source = World._read(name, seed, SMALLER.get(name))
    world = World._build(source, audit=True)
    play(world, seed, 30 if SEEDS == 1 else 200)
    saved, edit = world.save(), random_edit(random.Random(seed), source.scenario, source.grid)
    live, _ = take(world, *edit)
    from_save, _ = loaded(live, saved, "slot")
    assert from_save.digest() == live.digest()
    restored = World.restore(live.save())
    runs = [play(one, seed + 1, 15 if SEEDS == 1 else 100) for one in (live, from_save, restored)]
    assert live.digest() == from_save.digest() == restored.digest()
    assert [event for event in runs[0] if event["kind"] == "step_failed"] == []


def test_a_map_may_be_cut_short_of_a_route_that_the_world_was_built_with():
    day = [{"hour": 0, "route": [[2.5, 1.5], [18.5, 3.5]]}]
    walker = {"type": "soldier", "side": "watch", "at": [3.5, 3.5], "respawn": 0}
    jobs = {"name": "A", "route": [[1.5, 3.5], [18.5, 1.5]]}, {"name": "B", "schedule": day}
    world = scene(open_ground(20, 5), actors=[walker | job for job in jobs])
    after = patched(world, open_ground(16, 5))
    for name in "AB":
        after.do("set", actor=name, health=0)
    after.run(30)
    assert all(after.actor(name)["alive"] for name in "AB")


def test_a_schedule_follows_a_moved_node_and_skips_a_lost_one():
    day = [
        {"hour": 0, "node": "bed"},
        {"hour": 8, "node": "stall"},
        {"hour": 16, "route": ["bed", "well"]},
    ]
    nodes = {"bed": {"at": [1.5, 1.5]}, "stall": {"at": [6.5, 1.5]}, "well": {"at": [9.5, 3.5]}}
    ground = {"nodes": nodes, "lights": {"kept": {"at": [2, 2]}, "lost": {"at": [8, 2]}}}
    world = scene(open_ground(12, 5), ground=ground, actors=[GUARD | {"schedule": day}])
    world.do("set_hour", hour=9)
    world.do("light", light="kept", on=False, lasting=True)
    world.run(6)
    ground = {
        "nodes": {"bed": {"at": [1.5, 3.5]}, "well": {"at": [10.5, 0.5]}},
        "lights": {"kept": {"at": [3, 2]}, "new": {"at": [8, 2]}},
    }
    after = patched(world, open_ground(12, 5), ground=ground, actors=[GUARD])
    lamps = {one["name"]: (one["x"], one["on"]) for one in after.query({"what": "things"})}
    assert lamps == {"kept": (3, False), "new": (8, True)}
    after.run(6)
    assert after.off("A", (1.5, 3.5)) < 0.3
    after.do("set_hour", hour=17)
    after.run_until(lambda: after.off("A", (10.5, 0.5)) < 0.5, 12)


def test_a_saved_game_keeps_what_it_needs_of_what_a_patch_has_renamed():
    def game(boss, mood, lamp, data=""):
        toml = f"""
            variables.{mood} = 0
            trees.{boss}.entries = [{{ step = "wait", when = "variables.{mood} > 0" }}]
            types.{boss} = {{ tree = "{boss}" }}
            types.{boss}_2 = {{ extends = "{boss}" }}
            types.soldier.data = {{ {data} }}
            script = [
              {{ time = 1, do = "light", light = "{lamp}", on = false }},
              {{ time = 1, do = "set_variable", variable = "{mood}", value = 1 }},
              {{ time = 1, do = "set", actor = "A", type = "{boss}_2" }},
            ]
        """
        return scene("A...B", toml, ground={"lights": {lamp: {"at": [2, 0.5]}}}, A={"type": boss})

    live = game("troll", "fury", "torch", "gold = 3").world
    world, report = loaded(live, game("ogre", "rage", "lamp").save(), "slot")
    assert {"actors", "script", "types", "variables"} <= set(report["ignored"])
    after = Scene(world)
    after.run(2)
    assert (after.actor("A")["type"], after.doing("A")) == ("ogre_2", "wait")
    assert after.actor("B")["data"] == {"gold": 3}
    assert [event["entry"] for event in after.events("script_failed")] == [0]
