"""A plugin's conditions gate a tree like ours."""

import pytest

from garrison.server import SnapshotError, World
from garrison.systems.plugins import Command, command, condition
from garrison.systems.steps import Is, Step, StepTuning, Wait, step
from scenes import Scene, scene

TREE = """
[trees.t]
entries = [{{ name = "rest", step = "{step}", {gate} }}, {{ step = "idle" }}]
[types.soldier]
tree = "t"
"""


def declare(names):
    flags = {name: condition(name, "A mood.") for name in names}

    @command("mood")
    class Mood(Command):
        name: str
        on: bool = True

        def apply(self, game):
            game.actor("A").set_condition(flags[self.name], self.on)
            return {"has": game.actor("A").has(flags[self.name] | Is.AFRAID)}

    return flags


MOODS = [f"mood_{number}" for number in range(200)]
GATE = 'needs = ["mood_199"], forbids = ["mood_0", "has_target"]'


def entry_after(world, name, on=True):
    assert world.do("mood", name=name, on=on) == {"has": on}
    world.step()
    return world.why("A")["entry"]


def test_any_of_two_hundred_wakes_the_tree_in_the_next_tick():
    declare(MOODS)
    world = scene("A", TREE.format(step="idle", gate=GATE))
    world.run(1)
    assert world.why("A")["refused"][0]["reason"] == 'lacks the condition "mood_199"'
    assert entry_after(world, "mood_199") == "rest"
    assert 'has the condition "mood_199"' in world.why("A")["cause"]["text"]
    assert entry_after(world, "mood_0") == "idle"
    assert world.why("A")["cause"]["text"] == 'has the condition "mood_0"'
    assert world.why("A")["refused"][0]["reason"] == 'has the condition "mood_0"'
    assert world.why("A")["conditions"] == ["mood_0", "mood_199"]
    assert entry_after(world, "mood_0", on=False) == "rest"


def test_a_step_can_need_one():
    flags = declare(["sleepy"])

    @step("nap", needs=flags["sleepy"], forbids=Is.HAS_TARGET)
    class Nap(Step[StepTuning]):
        def start(self, npc):
            return Wait()

    world = scene("A", TREE.format(step="nap", gate="cooldown = 0"))
    assert entry_after(world, "sleepy") == "rest"
    assert entry_after(world, "sleepy", on=False) == "idle"


def test_they_are_saved_by_name(unload):
    declare(MOODS)
    world = scene("A", TREE.format(step="idle", gate=GATE))
    entry_after(world, "mood_199")
    saved, digest = world.save(), world.digest()
    unload()
    with pytest.raises(SnapshotError, match="the condition mood_0 and the condition mood_199"):
        World.restore(saved)
    declare(reversed(MOODS))
    restored = Scene(World.restore(saved, audit=True))
    assert restored.digest() == digest and restored.why("A")["conditions"] == ["mood_199"]
    assert entry_after(restored, "mood_5") == "rest"
    assert entry_after(restored, "mood_0") == "idle"
