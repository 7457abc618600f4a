"""A plugin's systems, hooks, commands and queries."""

import random

import esper
import pytest
from chaos import random_command
from structlog.testing import capture_logs

from garrison.server import CommandError, World
from garrison.server.world.reloading import reloaded
from garrison.systems.plugins import (
    Command,
    PluginError,
    Query,
    System,
    command,
    event,
    query,
    system,
)
from garrison.systems.schedule import system_names
from scenes import SMALLER, Scene, scene


def declare(name, process=lambda self: None, members=None, **place):
    members = {"process": process, "__module__": __name__} | (members or {})
    return system(name, **place)(type(name, (System,), members))


def test_esper_runs_it_in_its_place_and_as_often_as_it_asks():
    calls = []

    def note(self):
        assert esper.get_processor(type(self)) is self
        calls.append((type(self).__name__, round(self.game.now, 3)))

    declare("last", note, every=0.5)
    declare("second", note, after="early", every=1.0)
    declare("early", note, before="senses", every=1.0)
    scene("A").run(1)
    assert calls == [("last", 0.5), ("early", 1), ("second", 1), ("last", 1)]
    names = system_names()
    assert names[names.index("early") :][:3] == ["early", "second", "senses"]


def test_systems_that_want_one_place_go_by_name_whatever_was_loaded_first():
    for name in ("b", "c", "a"):
        declare(name, after="services")
    names = system_names()
    assert names[names.index("services") :][:5] == ["services", "a", "b", "c", "greetings"]


@pytest.mark.parametrize(
    ("places", "message"),
    [
        ({"a": {"after": "servces"}}, 'unknown system "servces".*services'),
        ({"a": {"after": "b"}, "b": {"after": "a"}}, "a, b cannot be put in any order"),
        ({"a": {"after": "morale", "before": "aim"}}, 'cannot be after "morale" and before "aim"'),
    ],
)
def test_a_place_that_cannot_be_had_is_refused(places, message):
    for name, place in places.items():
        declare(name, **place)
    with pytest.raises(PluginError, match=message):
        scene("A")


def test_systems_and_commands_are_given_the_systems_that_they_name():
    @system("bell")
    class Bell(System):
        def ring(self):
            return f"rung at {self.game.now:g}"

    @system("ringer")
    class Ringer(System):
        def __init__(self, game, bell: Bell):
            self.bell = bell

    @command("ring")
    class Ring(Command):
        def apply(self, game, ringer: Ringer):
            return {"said": ringer.bell.ring()}

    world = scene("A")
    world.run(1)
    assert world.do("ring") == {"said": "rung at 1"}


def test_hooks_hear_of_every_turn_in_an_actors_life():
    heard = []
    hooks = "spawned died revived removed leaving_side side_changed"
    members = {
        f"on_{hook}": lambda _, npc, hook=hook: heard.append((hook, npc.side))
        for hook in hooks.split()
    }
    members["on_started"] = lambda _: heard.append("started")
    members["on_restored"] = lambda _: heard.append("restored")
    declare("listener", members=members)
    world = scene("A", "[world]\ncorpse_seconds = 1")
    world.do("set", actor="A", side="rebels")
    for health in (0, 5, 0):
        world.do("set", actor="A", health=health)
    Scene(World.restore(world.save())).run(2)
    assert heard == [
        ("spawned", "watch"),
        "started",
        ("leaving_side", "watch"),
        ("side_changed", "rebels"),
        ("died", "rebels"),
        ("revived", "rebels"),
        ("died", "rebels"),
        "restored",
        ("removed", "rebels"),
    ]


def test_a_command_from_a_hook_waits_until_the_other_hooks_have_run():
    def on_died(self, npc):
        assert self.game.command({"do": "remove", "actor": npc.id}) == {}

    declare("undertaker", members={"on_died": on_died})
    world = scene("A.B", B={"leader": "A"})
    world.do("damage", target="A", amount=1000)
    assert [actor["name"] for actor in world.actors()] == ["B"]
    world.run(1)
    assert not world.events("plugin_failed")


@pytest.mark.parametrize("failing", ["process", "on_died"])
@pytest.mark.parametrize("error", [ValueError("oops"), SystemExit("oops")])
def test_a_system_that_raises_is_logged_once_and_off_until_a_reload(failing, error):
    calls = []

    def fail(self, *_):
        calls.append(self.game.now)
        raise error

    declare("clumsy", members={failing: fail})
    world = scene("A.B.C......")
    world.do("move", actor="C", to=[10, 0.5])
    with capture_logs() as logs:
        world.do("damage", target="A", amount=1000)
        world.run(6)
        restored = Scene(World.restore(world.save()))
        restored.do("damage", target="B", amount=1000)
        restored.run(1)
    assert len(calls) == len(logs) == 1 and logs[0]["name"] == "clumsy"
    (failed,) = world.events("plugin_failed")
    assert (failed["what"], failed["name"]) == ("system", "clumsy") and "oops" in failed["error"]
    assert world.events("arrived", "C")
    again = Scene(reloaded(world.world, world._game.scenario))
    again.do("damage", target="B", amount=1000)
    again.run(1)
    assert len(calls) == 2


def test_an_event_that_could_not_be_sent_switches_its_system_off():
    kind = event("omen", "A sign.", of="What it is of.")
    declare("seer", lambda self: self.game.emit(kind, of=object()))
    world = scene("A")
    world.run(1)
    assert [one["of"] for one in world.events("omen")] == [None]
    assert "omen with a bad of" in world.events("plugin_failed")[0]["error"]


def test_a_command_and_a_query_are_checked_like_ours_and_a_script_can_send_one():
    @command("heal")
    class Heal(Command):
        actor: str
        to: float = 50

        def apply(self, game):
            was = game.query({"what": "health", "actor": self.actor})["health"]
            game.command({"do": "set", "actor": self.actor, "health": self.to})
            return {"was": was}

    @query("health")
    class Health(Query):
        actor: str

        def apply(self, game):
            return {"health": game.actor(self.actor).health}

    world = scene("A", '[[script]]\ntime = 0.5\ndo = "heal"\nactor = "A"\nto = 7')
    world.run(1)
    assert world.do("heal", actor="A") == {"was": 7}
    assert world.query({"what": "health", "actor": "A"}) == {"health": 50}
    with pytest.raises(CommandError, match=r"heal: .*unknown actor \"Z\"") as refusal:
        world.do("heal", actor="Z")
    assert refusal.value.code == "not_found"
    with pytest.raises(CommandError, match="heal: to: "):
        world.do("heal", actor="A", to="much")


@pytest.mark.parametrize("result", [lambda: 1 / 0, lambda: {"x": object()}, lambda: [1]])
def test_a_bug_in_a_command_is_an_error_and_does_not_stop_a_script(result):
    @command("botch")
    class Botch(Command):
        def apply(self, game):
            return result()

    world = scene("A", '[[script]]\ntime = 0.1\ndo = "botch"')
    with pytest.raises(CommandError, match="botch: the plugin raised") as refusal:
        world.do("botch")
    assert refusal.value.code == "internal"
    world.run(1)
    assert len(world.events("script_failed")) == 1


@pytest.mark.parametrize(
    ("seed", "name"), [*enumerate(["brawl", "frontier", "dungeon", "field-battle", "stealth"])]
)
def test_a_system_may_send_any_command_from_any_place_in_the_schedule(seed, name):
    rng = random.Random(seed)

    def meddle(self):
        if rng.random() < 0.04:
            try:
                self.game.command(random_command(rng, world))
                if rng.random() < 0.1:
                    self.game.command({"do": "remove", "actor": rng.choice(world.actors())["id"]})
            except (CommandError, IndexError):
                pass

    for ours in system_names():
        declare(f"after {ours}", meddle, after=ours)
    world = World.load(name, audit=True, npcs=SMALLER.get(name) and 120)
    events = world.step(150)
    assert not [one for one in events if one["kind"] in ("plugin_failed", "step_failed")]
