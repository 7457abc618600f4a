"""The plan tree, driven by steps that the tests declare as a user would."""

import itertools
from collections import Counter

import pytest
from structlog.testing import capture_logs

from garrison.server import AuditError, CommandError, World
from garrison.systems.steps import Done, Is, Push, Refusal, Step, StepTuning, Wait, Wake, step
from scenes import scene, toml_value

calls = []


class Tuning(StepTuning):
    seconds: float = 1.0
    steady: bool = False
    child: str = ""
    raises_in: str = ""
    needs_health_under: float = 1000.0
    asks_on: int = 0
    wakes_on: int = 0


@step("test_probe")
class Probe(Step[Tuning]):
    """Does whatever its tuning says, and notes each call."""

    def note(self, npc, call, detail=""):
        calls.append(f"{self.name} {call} {detail}".strip())
        if call == self.tuning.raises_in:
            raise RuntimeError("broken")

    def refuse(self, npc):
        if self.tuning.raises_in == "refuse":
            raise RuntimeError("broken")
        if npc.health >= self.tuning.needs_health_under:
            return Refusal("is too well", until=self.tuning.asks_on)
        return None

    def start(self, npc):
        self.note(npc, "start")
        if self.tuning.steady:
            npc.keep_steady(self.tuning.seconds)
        wait = Wait(self.tuning.wakes_on, self.tuning.seconds)
        if not self.tuning.seconds:
            return Done("at once")
        return Push(self.tuning.child, meanwhile=wait) if self.tuning.child else wait

    def resume(self, npc, woke):
        self.note(npc, "resume")
        return Done("time is up")

    def child_ended(self, npc, done):
        self.note(npc, "heard", done.reason)
        return done

    def stop(self, npc, reason):
        self.note(npc, "stop", reason)


@step("test_child")
class Child(Probe):
    """The same, under another name."""


def planned(entries, toml=""):
    calls.clear()
    tree = f'[trees.mine]\nentries = [{entries}, {{ step = "idle" }}]\n'
    return scene("S..", tree + '[types.soldier]\ntree = "mine"\n' + toml)


def probe(gates="", **tuning):
    settings = ", ".join(f"{key} = {toml_value(value)}" for key, value in tuning.items())
    return f'{{ step = "test_probe", {gates} tuning = {{ {settings} }} }}'


def test_why_gives_the_stack_and_a_reason_for_each_higher_entry():
    world = scene("S.......p")
    world.run(1)
    why = world.why("S")
    assert why["stack"] == ["priority", "attack"]
    assert {entry["entry"]: entry["reason"] for entry in why["refused"]}.items() >= {
        "forced_attack": "has no order to attack",
        "strike_back": "was not struck by surprise",
        "animate": "has no action to play",
        "leave_obstacle": "stands on safe ground",
        "flee": "is not afraid",
    }.items()
    assert "idle" not in [entry["step"] for entry in why["refused"]]
    world.do("remove", actor="p")
    world.run(0.2)
    last = world.why("S")["history"][-1]
    assert (last["from"], last["to"], last["reason"]) == ("attack", "stand_guard", "has no target")


@pytest.mark.parametrize(("asks_on", "within"), [(0, 0.25), (Wake.HURT, 0.04)])
def test_a_refusal_is_asked_again_when_it_said(asks_on, within):
    world = planned(probe(needs_health_under=50.0, asks_on=asks_on))
    world.run(1)
    assert world.why("S")["refused"][0]["reason"] == "is too well"
    world.do("damage", target="S", amount=60)
    world.run(within)
    assert world.doing("S") == "test_probe"


def test_the_audit_catches_a_missed_wake_up():
    world = planned(probe(needs_health_under=50.0, asks_on=Wake.ARRIVED))
    world.run(1)
    world.do("damage", target="S", amount=60)
    with pytest.raises(AuditError, match="missed a wake-up: test_probe"):
        world.run(1)


def test_the_audit_catches_one_inside_a_wall():
    world = scene("S#.")
    world._game.tables.x[0] = 1.5
    with pytest.raises(AuditError, match="inside a wall"):
        world.run(0.1)


def test_a_parent_hears_how_its_child_ended():
    world = planned(probe("cooldown = 9,", seconds=5.0, child="test_child"))
    world.run(0.5)
    assert (world.why("S")["stack"], world.doing("S")) == (
        ["test_probe", "test_child"],
        "test_child",
    )
    world.run(1)
    assert calls[2:] == [
        "test_child resume",
        "test_child stop time is up",
        "test_probe heard time is up",
        "test_probe stop time is up",
    ]
    assert world.why("S")["refused"][0]["reason"] == "is cooling down"


@pytest.mark.parametrize(("steady", "ends_at"), [("false", 16), ("true", 61)])
def test_a_parent_that_ends_waits_for_its_child_to_unwind(steady, ends_at):
    child = f"[steps.test_child]\nseconds = 2.0\nsteady = {steady}"
    world = planned(probe("cooldown = 9,", seconds=0.5, child="test_child"), child)
    world.run_until(lambda: world.doing("S") == "idle", 3)
    assert world.tick == ends_at
    assert [call.split()[0] for call in calls if "stop" in call] == ["test_child", "test_probe"]


@pytest.mark.parametrize("steady", [False, True])
def test_a_steady_step_is_not_interrupted(steady):
    world = planned('{ step = "animate" }, ' + probe(seconds=2.0, steady=steady))
    world.run(0.5)
    world.do("animate", actor="S", action="bow", seconds=5)
    world.run(1)
    assert world.doing("S") == ("test_probe" if steady else "animate")
    world.run(1)
    assert world.actor("S")["action"] == "bow"


@pytest.mark.parametrize(
    "cut_short", [lambda npc: npc.keep_steady(0.5), lambda npc: npc.perform("evade")]
)
def test_what_waits_for_a_steady_step_starts_as_soon_as_that_is_cut_short(cut_short):
    world = planned('{ step = "animate" }, ' + probe(seconds=9.0, steady=True))
    world.do("spawn", type="player", side="players", at=[2.5, 0.5])
    world.run(1)
    world.do("animate", actor="S", action="bow", seconds=5)
    world.run(0.5)
    assert world.doing("S") == "test_probe"
    cut_short(world._game.actors.find("S"))
    world.run(2)
    assert world.doing("S") == "animate"


def test_an_action_is_played_to_its_end_even_before_an_enemy():
    world = scene("S.........")
    world.do("animate", actor="S", action="yawn", seconds=2)
    world.run(0.5)
    world.do("spawn", type="player", side="players", at=[8.5, 0.5])
    world.run(1.4)
    actor = world.actor("S")
    assert (actor["action"], actor["action_tick"], actor["action_seconds"], actor["x"]) == (
        "yawn",
        1,
        2,
        0.5,
    )
    world.run(0.5)
    assert world.doing("S") == "attack"


def test_a_step_that_ends_at_once_does_not_spin():
    planned(probe(seconds=0.0)).run(2)
    assert calls.count("test_probe start") == 10


@pytest.mark.parametrize("call", ["refuse", "start", "resume", "stop"])
def test_a_step_that_raises_is_logged_once_and_switched_off(call):
    world = planned(probe(raises_in=call))
    world.do("spawn", type="soldier", side="watch", at=[2.5, 0.5])
    with capture_logs() as logs:
        world.run(4)
    assert [entry["step"] for entry in logs] == ["test_probe"]
    assert len(world.events("step_failed")) == 2
    assert world.doing("S") == "idle"
    assert "it raised RuntimeError: broken" in world.why("S")["refused"][0]["reason"]


def test_a_step_whose_needs_lapse_while_it_is_steady_is_stopped_and_never_resumed():
    world = planned(probe('needs = ["has_errand"],', steady=True, seconds=2.0, wakes_on=Wake.HURT))
    world.do("move", actor="S", to=[3, 0.5])
    world.run(0.5)
    world._game.actors.find("S").set_condition(Is.HAS_ERRAND, False)
    world.do("damage", target="S", amount=1)
    world.run(1)
    assert world.doing("S") == "test_probe"
    world.run(1)
    assert [call.split()[1] for call in calls] == ["start", "stop"]


def test_a_time_that_has_passed_already_lasts_one_tick():
    world = planned(probe(seconds=-2.0, steady=True))
    world.run(0.1)
    assert "test_probe resume" in calls and not world.events("step_failed")


def test_pushing_a_step_that_does_not_exist_is_such_a_failure():
    world = planned(probe(child="nothing"))
    world.run(1)
    assert 'no step "nothing"' in world.events("step_failed")[0]["error"]


@pytest.mark.parametrize(("forced", "entry"), [("true", "test_probe"), ("false", "idle")])
def test_replan_ticks_at_once_with_only_the_entries_that_allow_it(forced, entry):
    world = planned(probe(f"forced = {forced},"))
    assert world.do("replan", actor="S") == {"entry": entry}
    world.run(1 / 30)
    assert world.doing("S") == "test_probe"


def test_a_reset_stops_even_a_steady_step():
    world = planned(probe(seconds=5.0, steady=True))
    world.run(1)
    world.do("replan", actor="S", reset=True)
    assert calls == ["test_probe start", "test_probe stop the tree was reset", "test_probe start"]


def test_a_scene_unwinds_what_was_running_and_allows_only_its_own_entries():
    world = scene("S" + "." * 18 + "p")
    world.run(1.2)
    world.do("present", actor="S")
    world.run(1)
    assert world.doing("S") == "presentation_idle"
    assert world.why("S")["history"][-1]["reason"] == "a scripted scene began"
    world.do("animate", actor="S", action="orate")
    world.run(0.5)
    assert world.doing("S") == "animate"
    world.do("present", actor="S", on=False)
    world.run(1)
    assert world.doing("S") == "attack"


@pytest.mark.parametrize(
    ("off", "on"),
    [
        ({"do": "suspend"}, {"do": "suspend", "suspended": False}),
        (
            {"do": "switch", "entry": "combat", "on": False},
            {"do": "switch", "entry": "combat", "on": True},
        ),
    ],
)
def test_a_planner_or_an_entry_can_be_stopped_for_one_npc(off, on):
    world = scene("S.................. T.................p", "[types.player]\nhealth = 1000")
    world.run(0.3)
    world.command(off | {"actor": "S"})
    world.run(5)
    assert {event["actor"] for event in world.events("attack")} == {world.id("T")}
    world.command(on | {"actor": "S"})
    world.run(6)
    assert world.events("attack", "S")


def test_an_order_that_the_tree_would_ignore_is_refused():
    with pytest.raises(CommandError, match="no entry that would move it"):
        planned(probe()).do("move", actor="S", to=[1.5, 0.5])


def test_a_tree_can_extend_another():
    tree = '[trees.mine]\nextends = "fighter"\nadd = [{ step = "test_probe", before = "idle" }]\n'
    world = scene("S", tree + '[types.soldier]\ntree = "mine"')
    world.run(0.5)
    assert world.why("S")["stack"] == ["priority", "test_probe"]


def test_steps_do_not_trade_places_and_nobody_stands_for_ever_in_a_long_skirmish():
    world = World.load("skirmish", npcs=60, audit=True)
    steps, active_at, places, spells = {}, {}, {}, Counter()
    for _ in range(1800):
        for event in world.step():
            active_at[event["actor"]] = world.tick
            # The death of its target is a good reason to change step, however soon.
            spells[event["actor"]] += event.get("level") == "target_dead"
        for actor in world.actors():
            steps.setdefault((actor["id"], spells[actor["id"]]), []).append(actor["step"])
            if places.get(actor["id"]) != (place := (actor["x"], actor["y"])):
                places[actor["id"]], active_at[actor["id"]] = place, world.tick
            assert world.tick - active_at[actor["id"]] < 12 * 30
    for history in steps.values():
        lengths = [len(list(run)) for _, run in itertools.groupby(history)]
        assert all(sum(lengths[at : at + 4]) > 12 for at in range(len(lengths) - 4))
