"""Behaviour that is written in data alone: sequences, choices, their steps, and timed scripts."""

from collections import Counter

import pytest

from garrison.server import ScenarioError, World
from scenes import open_ground, scene

NODES = {"nodes": {"well": {"at": [8.5, 0.5], "heading": 90}, "island": {"at": [11.5, 0.5]}}}


def running(entries, toml="", keys="", drawing="A.........#.", **details):
    """A soldier with a sequence above its search and its job."""
    tree = f"""
        [trees.t]
        extends = "fighter"
        add = [{{ name = "act", before = "search", step = "sequence", {keys} entries = [{entries}] }}]
        [types.soldier]
        tree = "t"
    """
    return scene(drawing, tree + toml, ground=NODES, **details)


def say(line, keys=""):
    return f'{{ step = "say", {keys} tuning = {{ line = "{line}" }} }},'


def lines(world):
    return [event["line"] for event in world.events("talk")]


ERRAND = f"""
    {{ step = "move_to", tuning = {{ to = "well", gait = "run" }} }},
    {{ step = "play", tuning = {{ action = "draw_water", seconds = 1 }} }},
    {say("one")} {say("two")}
    {{ step = "wait", tuning = {{ seconds = [0.5, 0.6] }} }},
    {{ step = "command", tuning = {{ command = {{ do = "set", actor = "$self", health = 55 }} }} }},
    {{ step = "emit", when = "health == 55", tuning = {{ name = "fetched", data = {{ pails = 2 }} }} }},
    {{ step = "set_data", tuning = {{ set = {{ done = true }}, add = {{ trips = 1 }}, unset = ["thirsty"] }} }},
"""


@pytest.mark.parametrize("restores", [False, True])
def test_a_sequence_runs_each_kind_of_step_in_turn(restores):
    world = running(ERRAND, keys='when = "not data.done",', A={"data": {"thirsty": True}})
    world.run_until(lambda: world.actor("A")["action"] == "draw_water", 5)
    assert world.off("A", (8.5, 0.5)) < 0.1 and world.actor("A")["heading"] == pytest.approx(
        90, abs=1
    )
    assert world.why("A")["stack"] == ["sequence", "play"] and not lines(world)
    for _ in range(4):
        if restores:
            world.world = World.restore(world.save(), audit=True)
        world.run(0.6)
    (signal,) = world.events("signal", "A")
    assert (signal["name"], signal["data"]) == ("fetched", {"pails": 2})
    assert lines(world) == ["one", "two"] and world.actor("A")["data"] == {"done": True, "trips": 1}
    assert signal["tick"] - world.events("talk")[0]["tick"] in range(15, 21)
    assert world.doing("A") == "idle"


@pytest.mark.parametrize(
    "second",
    [
        'step = "move_to", tuning = { to = "island" }',
        'step = "wait", when = "data.x"',
        'step = "patrol"',
    ],
)
@pytest.mark.parametrize("optional", [False, True])
def test_a_sequence_stops_at_a_failure_unless_that_entry_is_optional(second, optional):
    world = running(
        say("a") + f"{{ {second}, optional = {str(optional).lower()} }}," + say("b"),
        keys="cooldown = 99,",
    )
    world.run(1)
    assert lines(world) == ["a", "b"][: 1 + optional]


def test_a_nested_entry_stops_when_its_gate_shuts():
    world = running(
        '{ step = "wait", when = "not data.go", optional = true, stance = "crouch", tuning = { seconds = 99 } },'
        + say("off")
        + '{ step = "wait" }',
        keys="cooldown = 99,",
    )
    world.run(1)
    assert not lines(world) and world.actor("A")["stance"] == "crouch"
    world.do("set", actor="A", data={"go": True})
    world.run(0.2)
    assert lines(world) == ["off"] and world.actor("A")["stance"] == "stand"


def test_a_fight_interrupts_a_sequence():
    world = running('{ step = "play", tuning = { action = "pray", seconds = 99 } }')
    world.run(1)
    world.do("spawn", type="player", side="players", at=[4.5, 0.5])
    world.run(4)
    assert world.events("hit", "A")


def test_a_shipped_step_can_be_part_of_a_sequence():
    world = scene(
        "A....p",
        f"""
        [trees.t]
        entries = [{{ step = "sequence", entries = [
          {say("en_garde", 'needs = ["has_target"],')} {{ step = "attack", optional = true }}, {say("won")}
        ] }}, {{ step = "idle" }}]
        [types.soldier]
        tree = "t"
    """,
    )
    world.run(15)
    assert not world.actor("p")["alive"] and not world.events("step_failed")
    assert [line for line in lines(world) if line != "spotted"] == ["en_garde", "won"]


def test_a_choice_picks_by_weight_among_those_that_can_start():
    options = (
        say("often", "weight = 3,")
        + say("seldom")
        + say("never", "weight = 0,")
        + say("shut", 'weight = 99, when = "data.x",')
    )
    world = running(
        f'{{ step = "choice", entries = [{options}] }}, {{ step = "wait", tuning = {{ seconds = 0 }} }}'
    )
    world.run(20)
    counts = Counter(lines(world))
    assert counts.keys() == {"often", "seldom"} and 2.3 < counts["often"] / counts["seldom"] < 3.9


def test_a_priority_within_a_sequence_gives_way_to_its_higher_entry():
    world = running(
        '{ step = "priority", name = "p", entries = ['
        + say("now", 'when = "data.go",')
        + '{ step = "wait", tuning = { seconds = 99 } }] },'
        + say("after"),
        keys="cooldown = 99,",
    )
    world.run(1)
    reasons = {one["entry"]: (one["reason"], one["within"]) for one in world.why("A")["entries"]}
    assert reasons["say-1"] == ("needs data.go, but data.go is not set", ["act", "p"])
    assert reasons["wait"] == (None, ["act", "p"])
    shut = [one["entry"] for one in world.why("A")["entries"] if one["shut"]]
    assert "say-1" in shut and not {"act", "p", "wait", "say-2"} & set(shut)
    world.do("set", actor="A", data={"go": True})
    world.run(0.2)
    assert lines(world) == ["now", "after"]


def test_a_long_sequence_of_instant_steps_runs_in_one_tick():
    world = running(
        '{ step = "set_data", tuning = { add = { n = 1 } } },' * 100, keys="cooldown = 99,"
    )
    world.step()
    assert world.actor("A")["data"] == {"n": 100}


def test_a_refused_command_is_reported_and_the_npc_goes_on():
    world = running(
        '{ step = "command", tuning = { command = { do = "job", actor = "$self", resume = true } } },'
        + say("on"),
        keys="cooldown = 99,",
    )
    world.run(1)
    assert "resume" in world.events("command_refused")[0]["error"] and lines(world) == ["on"]


@pytest.mark.parametrize(
    ("entries", "message"),
    [
        ('{ step = "move_to", tuning = { to = "wel" } }', 'tuning.to: unknown node "wel"'),
        ('{ step = "say" }', "tuning.line: is required"),
        ('{ step = "choice" }', "need entries"),
        (
            '{ step = "command", tuning = { command = { do = "dor" } } }',
            'command.do: unknown command "dor"',
        ),
        (
            '{ step = "command", tuning = { command = { do = "set", actor = "$self", type = "x" } } }',
            'command.type: unknown type "x"',
        ),
    ],
)
def test_check_names_a_bad_entry(entries, message):
    with pytest.raises(ScenarioError, match=rf"trees.t.add\[0\].entries\[0\].*{message}"):
        running(entries)


def scripted(trigger, hour=12):
    count = 'do = "set_variable"\nvariable = "n"\nadd = 1'
    world = scene(
        open_ground(3, 3),
        f"[variables]\nn = 0\nv = 0\n[population]\nhour = {hour}\nday_seconds = 24\n[[script]]\n{trigger}\n{count}",
    )
    world.runs = lambda: world.do("set_variable", variable="n", add=0)["value"]
    return world


@pytest.mark.parametrize(
    ("trigger", "runs"),
    [
        ("hour = 18", [0, 1, 1, 2]),
        ("hour = 12", [1, 1, 2, 2]),
        ("hour = 24", [0, 0, 1, 2]),
        ("hour = 18\nonce = true", [0, 1, 1, 1]),
        ("every = 10", [0, 1, 2, 4]),
        ("every = 10\ntime = 1", [1, 1, 3, 5]),
        ("every = 10\nif = 'hour > 12'", [0, 1, 1, 2]),
        ("if = 'hour > 18'", [0, 1, 1, 2]),
    ],
)
def test_a_script_runs_at_an_hour_or_every_so_often(trigger, runs):
    world, seen = scripted(trigger), []
    for seconds in (5, 5.5, 15, 20):
        world.run(seconds)
        world.world = World.restore(world.save())
        seen.append(world.runs())
    assert seen == runs


def test_an_hour_that_the_clock_jumps_over_runs_but_a_correction_repeats_none():
    world = scripted("hour = 6")
    for hour, runs in ((22, 0), (6.5, 1), (5.8, 1), (6.4, 1), (7, 1)):
        world.do("set_hour", hour=hour)
        world.step()
        assert world.runs() == runs


def test_a_script_tests_the_data_of_its_events_actor():
    world = scene(
        "A.B",
        """
        [[script]]
        event = "died"
        if = "data.cursed"
        do = "set"
        actor = "$actor"
        health = 10
    """,
        A={"data": {"cursed": True}},
    )
    for name in "AB":
        world.do("set", actor=name, health=0)
    world.run(0.2)
    assert [world.actor(name)["alive"] for name in "AB"] == [True, False]


@pytest.mark.parametrize(
    ("trigger", "message"),
    [
        ("hour = 3\ntime = 1", "give either"),
        ("if = 'health < 3'", "needs `event`"),
        ("every = 0", "every"),
        ("if = 'variables.x'", 'unknown variable "x"'),
    ],
)
def test_check_names_a_bad_trigger(trigger, message):
    with pytest.raises(ScenarioError, match=rf"script\[0\].*{message}"):
        scripted(trigger)


def test_a_command_can_name_the_place_of_its_npc_and_a_refusal_names_the_npc():
    summon = '{ do = "spawn", type = "worker", side = "watch", name = "imp", at = "$self" }'
    entry = f'{{ step = "command", cooldown = 1, tuning = {{ command = {summon} }} }}'
    world = scene("......A..", f'trees.t.entries = [{entry}]\ntypes.soldier.tree = "t"')
    world.run(1.5)
    assert world.off("imp", (6.5, 0.5)) < 1 and world.events("command_refused", "A")
