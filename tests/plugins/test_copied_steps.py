"""A shipped step's file, copied out and renamed, is a plugin that does just what the step did."""

import re
from pathlib import Path

import pytest

from garrison.server import CommandError, World
from garrison.server.world.plugins import load_plugin
from garrison.systems import steps
from garrison.systems.planner import STEPS
from scenes import SMALLER, load_text, scene, toml_value
from wire import using

SHIPPED = Path(steps.__file__).parent
DECLARATION = re.compile(r'(@step\(\s*")')
PREFIX = "my_"


def load_copy(source, folder):
    """Changes nothing in the file but the names of its steps."""
    copy = folder / f"copied_{source.name}"
    copy.write_text(DECLARATION.sub(rf"\1{PREFIX}", source.read_text()))
    load_plugin(str(copy))


def with_copies(name, copied):
    """A shipped scenario whose trees run the copies, in entries with the old names."""

    def swapped(entry):
        if entry["step"] in copied:
            entry = entry | {
                "step": PREFIX + entry["step"],
                "name": entry.get("name", entry["step"]),
            }
        return entry | {"entries": list(map(swapped, entry.get("entries", ())))}

    spec = World.load(name, npcs=SMALLER.get(name))._game.scenario.model_dump(
        mode="json", exclude_none=True
    )
    text = f'extends = "{name}"\n'
    for tree, table in spec["trees"].items():
        text += f"trees.{tree} = {toml_value({'entries': list(map(swapped, table['entries']))})}\n"
    for step in spec["steps"].keys() & copied:
        text += f"steps.{PREFIX}{step} = {toml_value(spec['steps'][step])}\n"
    return load_text(text, npcs=SMALLER.get(name), audit=True)


def trouble(world, second):
    """Noises for the NPCs to look into, and later an enemy for them to fight."""
    npcs = [actor for actor in world.actors() if actor["alive"] and actor["type"] != "player"]
    at = [npcs[second % len(npcs)][axis] for axis in "xy"]
    if second in (1, 4):
        yield {"do": "sound", "at": at, "radius": 25, "class": "gunfire"}
    if second == 10:
        yield {"do": "spawn", "type": "soldier", "side": "strangers", "at": at}


def compare(name, copied, seconds):
    """Restores the copy's world after every second. Gives the copied steps that ran then."""
    shipped, copy = World.load(name, npcs=SMALLER.get(name)), with_copies(name, copied)
    seen = set()
    for second in range(seconds):
        for command in trouble(shipped, second):
            assert copy.command(command) == shipped.command(command)
        assert copy.step(copy.rate) == shipped.step(shipped.rate)
        seen |= {frame.step for npc in copy._game.actors for frame in npc.planner.stack[:1]}
        copy = World.restore(copy.save())
    actors = [
        actor | {"step": actor["step"] and actor["step"].removeprefix(PREFIX)}
        for actor in copy.actors()
    ]
    assert actors == shipped.actors() and not seen & copied
    return {step.removeprefix(PREFIX) for step in seen if step.startswith(PREFIX)}


@pytest.mark.parametrize(
    ("scenario", "seconds", "runs"),
    [("brawl", 25, {"attack"}), ("stealth", 30, {"attack", "investigate"})],
)
def test_copies_of_attack_and_investigate_give_the_same_run(tmp_path, scenario, seconds, runs):
    load_copy(SHIPPED / "combat/attack.py", tmp_path)
    load_copy(SHIPPED / "search/investigate.py", tmp_path)
    assert {"my_attack", "my_investigate"} <= STEPS.plugins.keys()
    assert compare(scenario, {"attack", "investigate"}, seconds) >= runs


@pytest.mark.parametrize("scenario", ["dungeon", "frontier"])
def test_every_shipped_step_can_be_copied_at_once(tmp_path, scenario):
    shipped = {name for name, step in STEPS.items() if step.__module__.startswith(steps.__name__)}
    for source in sorted(SHIPPED.glob("*/[a-z]*.py")):
        load_copy(source, tmp_path)
    assert {PREFIX + name for name in shipped} <= STEPS.plugins.keys()
    assert compare(scenario, shipped, 15)


def test_a_copy_of_attack_obeys_the_attack_command(tmp_path):
    load_copy(SHIPPED / "combat/attack.py", tmp_path)
    world = scene("S....T", using("my_attack"))
    world.do("attack", actor="S", target="T")
    world.run_until(lambda: world.events("hit"), 10)


def test_a_tree_with_no_step_that_attacks_refuses_the_attack_command(tmp_path):
    load_copy(SHIPPED / "jobs/idle.py", tmp_path)
    with pytest.raises(CommandError, match="has no entry that would attack"):
        scene("S....T", using("my_idle")).do("attack", actor="S", target="T")
