"""The blackboard, and the `when` gates that read it."""

import random
from unittest.mock import patch

import pytest

from garrison.config.when import parse_when
from garrison.server import CommandError, ScenarioError, World
from garrison.systems.planner import Gates
from garrison.systems.planner.entry import when_inputs
from scenes import open_ground, scene


def gated(*whens, toml="", drawing="A..........", **details):
    entries = "".join(
        f'{{ name = "e{at}", step = "wait", when = "{when}", tuning = {{ seconds = 999 }} }},'
        for at, when in enumerate(whens)
    )
    tree = f'[trees.t]\nentries = [{entries} {{ step = "idle", tuning = {{ pause = [999, 999] }} }}]\n[types.soldier]\ntree = "t"\n'
    return scene(drawing, tree + toml, **details)


def entry(world):
    world.step()
    return world.why("A")["entry"]


def test_data_comes_from_the_type_the_actor_and_commands():
    world = scene(
        "A.B",
        "[types.soldier]\ndata = { gold = 1, job = 'guard' }",
        A={"data": {"gold": 5, "calm": True}},
    )
    assert world.actor("A")["data"] == {"gold": 5, "job": "guard", "calm": True}
    world.do(
        "set",
        actor="A",
        data={"job": None, "name": "007", "ratio": 0.5},
        add={"gold": 2, "kills": 1},
        unset=["calm"],
    )
    world.do(
        "spawn",
        type="soldier",
        side="watch",
        at=[1.5, 0.5],
        name="C",
        data={"job": None, "x": "$self"},
    )
    restored = World.restore(world.save())
    for one in (world, restored):
        assert (
            one.actor("A")["data"]
            == one.why("A")["data"]
            == {"gold": 7, "name": "007", "ratio": 0.5, "kills": 1}
        )
        assert one.actor("B")["data"] == {"gold": 1, "job": "guard"}
        assert one.actor("C")["data"] == {"gold": 1, "x": "$self"}
    assert type(restored.actor("A")["data"]["gold"]) is int


def test_a_new_actor_in_an_old_slot_has_none_of_the_old_data():
    world = scene("A.", A={"data": {"a": 1}})
    world.do("remove", actor="A")
    assert world.actor(world.do("spawn", type="player", side="x", at=[1, 0])["id"])["data"] == {}


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"data": {"a": [1]}}, "data.a: should be a number, text"),
        ({"data": {"a": float("nan")}}, "data.a: .*finite"),
        ({"data": {"a": 2**60}}, "data.a: .*within"),
        ({"data": {"": 1}}, "data.*cannot be empty"),
        ({"data": {"a": "x" * 4096}}, r"data: .*past limits.data_bytes \(4,096\)"),
        ({"add": {"name": 1}}, 'add: "name" is not a number'),
        ({"add": {"a": True}}, "add.a: should be a number"),
    ],
)
def test_bad_data_is_refused_and_changes_nothing(fields, message):
    world = scene("A", A={"data": {"name": "x"}})
    before = world.digest()
    with pytest.raises(CommandError, match=message):
        world.do("set", actor="A", health=1, **fields)
    assert world.digest() == before


def test_too_much_data_in_a_scenario_is_refused():
    with pytest.raises(ScenarioError, match=r"actors\[0\].data: .*limits.data_bytes"):
        scene("A", "[limits]\ndata_bytes = 20", A={"data": {"words": "x" * 20}})


def test_python_reads_and_writes_data_as_a_dict():
    world = gated("data.count >= 2")
    with world.world._entered():
        data = world._game.actor("A").data
        data["count"] = 1
        data["count"] += 1
        data.update(gone=True)
        del data["gone"]
        with pytest.raises(ValueError, match=r"data\['bad'\]"):
            data["bad"] = object()
        assert data == {"count": 2} and data.get("gone") is None
    assert entry(world) == "e0" and world.actor("A")["data"] == {"count": 2}


@pytest.mark.parametrize(
    ("when", "opens", "shuts"),
    [
        (
            "data.phase == 2",
            {"do": "set", "actor": "A", "data": {"phase": 2}},
            {"do": "set", "actor": "A", "data": {"phase": "2"}},
        ),
        (
            "health <= 40",
            {"do": "damage", "target": "A", "amount": 60},
            {"do": "set", "actor": "A", "health": 40.01},
        ),
        (
            "health_share < 0.5",
            {"do": "set", "actor": "A", "health": 49},
            {"do": "set", "actor": "A", "health": 50},
        ),
        ("hour >= 22 or hour < 6", {"do": "set_hour", "hour": 3}, {"do": "set_hour", "hour": 6}),
        (
            "variables.mood > 1",
            {"do": "set_variable", "variable": "mood", "add": 2},
            {"do": "set_variable", "variable": "mood", "value": "x"},
        ),
        (
            "health < variables.mood",
            {"do": "set_variable", "variable": "mood", "value": 101},
            {"do": "set", "actor": "A", "health": 102},
        ),
    ],
)
def test_a_gate_opens_and_shuts_in_the_tick_after_its_input_changes(when, opens, shuts):
    world = gated(when, toml="[variables]\nmood = 0\n[population]\nhour = 12")
    assert entry(world) == "idle"
    world.command(opens)
    assert entry(world) == "e0"
    world.world = World.restore(world.save(), audit=True)
    world.command(shuts)
    assert entry(world) == "idle"
    assert world.why("A")["history"][-1]["reason"].startswith(f"needs {when}, but ")


def test_the_clock_and_an_approaching_target_open_gates():
    world = gated(
        "target_distance < 4",
        "hour > 13",
        toml="[population]\nhour = 12\nday_seconds = 48",
        drawing="A.........p",
    )
    world.run(1.9)
    assert entry(world) == "idle"
    world.run(0.2)
    assert entry(world) == "e1"
    world.do("move", actor="p", to=[1.5, 0.5])
    world.run_until(lambda: world.why("A")["entry"] == "e0", 8)
    assert 3.7 < world.off("A", "p") < 4


def test_why_shows_a_gate_with_the_values_that_shut_it():
    world = gated(
        "data.phase == 2 and health_share < 0.5",
        "data.gold > 1",
        "data.name > 1",
        A={"data": {"phase": 2, "name": "x"}},
    )
    world.step()
    assert [one["reason"] for one in world.why("A")["refused"]] == [
        "needs data.phase == 2 and health_share < 0.5, but health_share is 1",
        "needs data.gold > 1, but data.gold is not set",
        'needs data.name > 1, but data.name is "x", which is not a number',
    ]


def test_a_gate_on_a_list_shuts_all_its_entries_and_finish_holds_one_open():
    world = scene(
        "A",
        """
        [trees.t]
        entries = [
          { step = "priority", when = "data.a", entries = [
            { name = "brief", step = "wait", when = "data.b", finish = true, tuning = { seconds = 1 } },
            { name = "long", step = "wait", tuning = { seconds = 99 } },
          ] },
          { step = "idle" },
        ]
        [types.soldier]
        tree = "t"
    """,
    )
    world.do("set", actor="A", data={"b": True})
    assert entry(world) == "idle"
    world.do("set", actor="A", data={"a": True})
    assert entry(world) == "brief"
    world.do("set", actor="A", data={"b": False})
    world.run(0.5)
    assert entry(world) == "brief"
    world.run(0.5)
    assert entry(world) == "long"


def test_gates_cost_no_python_until_an_input_crosses_a_bound():
    crowd = [{"type": "soldier", "side": "watch", "within": "map", "count": 50}]
    whens = ["data.a", "health < 50", "hour > 20", "variables.v", "target_distance < 3"]
    world = gated(
        *whens,
        toml="[variables]\nv = false\nw = 0\n[population]\nhour = 12\nday_seconds = 600",
        drawing=open_ground(20, 20),
        actors=crowd,
    )
    with patch.object(Gates, "refresh", autospec=True, side_effect=Gates.refresh) as refresh:
        world.do("set", actor=1, data={"other": 1}, health=60)
        world.do("set_variable", variable="w", value=1)
        world.run(3)
        assert refresh.call_count == 0
        world.do("set", actor=1, health=10)
        world.run(1)
        assert refresh.call_count == 1


def test_the_running_entry_is_always_the_first_whose_gate_is_true():
    rng = random.Random(5)
    whens = [f"data.n == {n} and health < {n}" for n in range(70, 0, -1)]
    whens += [
        "health_share == 0.5",
        "health < hour",
        "data.n < hour <= variables.v",
        "not health > data.n",
    ]
    world = gated(*whens, toml="[variables]\nv = 0\n[population]\nday_seconds = 20")
    for turn in range(300):
        number = rng.choice([1, 5, 12, 23, 50, 70, 100])
        world.command(
            rng.choice(
                [
                    {"do": "set", "actor": "A", "health": number},
                    {"do": "set", "actor": "A", "data": {"n": rng.choice([number, None, "x"])}},
                    {"do": "set_variable", "variable": "v", "value": number},
                ]
            )
        )
        if turn % 100 == 50:
            world.world = World.restore(world.save(), audit=True)
        world.step(rng.choice([1, 9]))
        inputs = when_inputs(world._game.actors.by_name["A"])
        first = next(
            (f"e{at}" for at, when in enumerate(whens) if parse_when(when).holds(inputs)), "idle"
        )
        assert world.why("A")["entry"] == first
