"""A step that declares a dataclass for its state, and what it may push."""

import dataclasses
from dataclasses import dataclass, field

import pytest

from garrison.components.records import read_record
from garrison.components.reserved_names import RESERVED
from garrison.server import World
from garrison.server.world.migration.steps import KEYS, typed_state
from garrison.systems.planner.step import state_type_of
from garrison.systems.plugins import PluginError
from garrison.systems.steps import Push, Step, StepTuning, Wait, step
from scenes import scene
from wire import using


@dataclass(slots=True)
class Count:
    wakes: int = 0
    seen: set[tuple[int, int]] = field(default_factory=set)


def counting(state_type=Count):
    """Declares the step `count`, and gives the list of the states that it is resumed with."""
    states = []

    @step("count")
    class Counter(Step[StepTuning, state_type]):
        def refuse(self, npc):
            npc.state.wakes += 100

        def start(self, npc):
            return Wait(seconds=1)

        def resume(self, npc, woke):
            npc.state.wakes += 1
            npc.state.seen.add((npc.id, npc.state.wakes))
            states.append(npc.state)
            return Wait(seconds=1)

    return states


def pushing(push):
    @step("parent")
    class Parent(Step[StepTuning]):
        def start(self, npc):
            return push(npc) if callable(push) else push

        def child_ended(self, npc, done):
            return Wait()

    return using("parent")


def test_each_npc_has_a_state_of_its_own_that_is_restored():
    states = counting()
    world = scene("S.T", using("count"))
    world.run(1.5)
    restored = World.restore(world.save())
    restored.step(restored.rate)
    assert states[-2:] == [Count(2, {(n, 1), (n, 2)}) for n in (world.id("S"), world.id("T"))]
    world.run(1)
    assert restored.digest() == world.digest()


def test_a_field_that_a_later_version_of_the_plugin_adds_takes_its_default():
    counting()
    world = scene("S", using("count"))
    world.run(1.5)
    saved, later = (
        world.save(),
        dataclasses.make_dataclass("Later", [("new", int, 7)], bases=(Count,)),
    )
    states = counting(later)
    World.restore(saved).step(world.rate)
    assert (states[0].wakes, states[0].new) == (2, 7)


def test_a_step_that_is_only_asked_does_not_touch_the_running_state():
    states = counting()
    tree = '[trees.t]\nentries = [{ step = "count" }, { step = "count", name = "b" }]'
    world = scene("S", tree + '\n[types.soldier]\ntree = "t"')
    world.run(0.5)
    world.why("S")
    world.run(1)
    assert states[0].wakes == 1


@pytest.mark.parametrize("given", [{"wakes": 5}, Count(5)])
def test_a_child_starts_from_a_dict_or_from_a_copy_of_a_state(given):
    states = counting()
    scene("S.T", pushing(Push("count", given))).run(1.5)
    assert [state.wakes for state in states] == [6, 6]


@pytest.mark.parametrize(
    "goal",
    [
        lambda npc: {"to": (8.5, 0.5), "gait": "run", "a key that go_to lacks": 1},
        lambda npc: {"to": [8, 0.5]},
        lambda npc: {"to": "bed"},
        lambda npc: {"actor": npc.find_actor("T").id},
    ],
)
def test_a_plugin_pushes_go_to_with_a_dict(goal):
    tree = pushing(lambda npc: Push("go_to", goal(npc)) if npc.name == "S" else Wait())
    world = scene("S........T", tree, ground={"nodes": {"bed": {"at": [8.5, 0.5]}}})
    world.run(1)
    restored = World.restore(world.save())
    restored.step(9 * world.rate)
    world.run(9)
    assert world.off("S", (8.3, 0.5)) < 0.7 and restored.digest() == world.digest()


@pytest.mark.parametrize(
    ("push", "error"),
    [
        (Push("go_to", {"to": (1, 1), "gait": "fly"}), "pushes go_to with a bad gait"),
        (Push("attack", {"cornered": {1}}), "pushes attack with a bad cornered"),
        (Push("go_to", {"to": "nowhere"}), 'unknown node "nowhere"'),
        (Push("count", {"wake": 1}), "unexpected keyword argument 'wake'"),
        (Push("count", 3), "count takes a dict or a Count"),
    ],
)
def test_a_bad_push_fails_the_step_and_says_why(push, error):
    counting()
    world = scene("S", pushing(push))
    world.run(0.2)
    assert error in world.events("step_failed")[0]["error"]
    assert World.restore(world.save()).digest() == world.digest()


def test_a_typed_state_that_cannot_be_saved_fails_the_step():
    @step("keeps_an_npc")
    class Keep(Step[StepTuning, Count]):
        def start(self, npc):
            npc.state.wakes = npc
            return Wait()

    world = scene("S", using("keeps_an_npc"))
    world.run(0.2)
    assert "what cannot be saved" in world.events("step_failed")[0]["error"]


@pytest.mark.parametrize(
    ("state_type", "error"),
    [
        (dataclasses.make_dataclass("Bare", ["x"]), 'needs a default for "x"'),
        (type("Plain", (), {}), "needs @dataclass"),
    ],
)
def test_a_bad_state_type_is_refused_where_it_is_declared(state_type, error):
    with pytest.raises(PluginError, match=error):
        counting(state_type)


def test_a_shipped_step_with_no_state_keeps_none():
    world = scene("S", using("presentation_idle"))
    world.do("present", actor="S")
    world.run(0.2)
    (frame,) = world._game.actor("S").planner.stack
    assert frame.state is None


def test_the_migration_fills_the_record_of_each_released_step_that_has_one():
    # In those versions `priority` was always laid out flat, so no stack holds it.
    assert KEYS.keys() == set(filter(state_type_of, RESERVED["step"] - {"priority"}))
    for name, keys in KEYS.items():
        old = {key.partition(":")[0]: [] for key in keys.split()}
        read_record(state_type_of(name), typed_state(name, old, 30))  # raises for an unknown field


def test_the_migration_turns_handles_into_ids_and_ticks_into_seconds():
    assert typed_state("go_to_and_mount", {"mount": 7 << 20 | 3}, 30) == {"mount_id": 7}
    assert typed_state("use_attack_node", {"arrived": 45}, 30) == {"arrived_at": 1.5}
