"""Edits to a scenario reach a running world."""

import pytest

from garrison.config import shipped_scenarios
from garrison.server import World
from garrison.server.world.reloading import merge_edits, reloaded
from scenes import SMALLER, load_text
from wire import Wire, field, garrison, serving, until

SCOUT = """
[types.scout]
extends = "soldier"
health = {health}
tree = "{tree}"
"""


def scouting(tmp_path, health=100, tree="idle", more=""):
    scout = {"name": "scout", "type": "scout", "side": "players", "at": [40, 1]}
    return field(tmp_path, SCOUT.format(health=health, tree=tree) + more, [scout])


def test_an_edit_reaches_living_npcs_a_bad_one_changes_nothing_and_both_are_kept(tmp_path):
    arguments = scouting(tmp_path), "--paused", "--no-watch", "--data", tmp_path / "data"
    with serving(*arguments, "--record", tmp_path / "run.rec", killed=True) as server:
        wire = Wire(server)
        wire.subscribe()
        wire.ask(op="step", ticks=5)
        scouting(tmp_path, health=250)
        assert wire.ask(op="reload")["result"] == {"changed": ["types"], "ignored": []}
        wire.ask(op="step", ticks=5)
        assert 250 in [actor["health"] for actor in wire.actors.values()]
        before = wire.query("actors")
        scouting(tmp_path, health=-1)
        assert "field.toml" in (refusal := wire.ask(op="reload")["message"]) and "health" in refusal
        field(tmp_path)
        assert "is in use" in wire.ask(op="reload")["message"]
        assert wire.query("actors") == before
        wire.ask(op="save")
    assert garrison("verify", tmp_path / "run.rec").returncode == 0
    scouting(tmp_path, health=500)
    with serving(*arguments) as server:
        assert Wire(server).query("actor", actor="scout")["health"] == 500


def test_saving_the_file_reloads_and_resets_whoever_has_lost_its_entry(tmp_path):
    with serving(scouting(tmp_path, tree="prisoner")) as server:
        wire = Wire(server)
        why = lambda: wire.query("why", actor="scout")  # noqa: E731
        until(lambda: why()["entry"])
        tree = '[trees.stand]\nentries = [{ name = "stand_about", step = "idle" }]\n'
        scouting(tmp_path, tree="stand", more=tree)
        until(lambda: why()["entry"] == "stand_about")


@pytest.mark.parametrize("name", shipped_scenarios())
def test_every_shipped_world_goes_on_through_a_reload(name):
    world = World.load(name, npcs=SMALLER.get(name))
    world.step(60)
    scenario = world._game.scenario
    tougher = {
        key: spec.model_copy(update={"health": spec.health * 2})
        for key, spec in scenario.types.items()
    }
    after = reloaded(world, scenario.model_copy(update={"types": tougher}))
    assert [actor["health"] for actor in after.actors()] == pytest.approx(
        [2 * actor["health"] for actor in world.actors()], abs=0.01
    )
    World.restore(after.save(), audit=True).step(60)


def test_edits_to_starting_values_are_reported_as_ignored():
    text = "map.size = [9, 9]\npopulation.hour = {}\nvariables.night = {}"
    old, edited = (
        load_text(text.format(*own))._game.scenario for own in ((9, "false"), (22, "true"))
    )
    scenario, report = merge_edits(old, edited)
    assert (report["changed"], sorted(report["ignored"])) == ([], ["population", "variables"])
    assert (scenario.population.hour, scenario.variables) == (9, {"night": False})


@pytest.mark.parametrize(
    "middle", ['{ step = "play", name = "nap", tuning = { action = "yawn", seconds = 1 } },', ""]
)
def test_a_sequence_starts_again_when_its_running_entry_is_edited_away(middle):
    def text(middle, gate):
        return f"""
            map.size = [5, 5]
            types.clerk = {{ tree = "clerk", data = {{ mood = 1 }} }}
            actors = [{{ name = "A", type = "clerk", side = "a", at = [1, 1] }}]
            trees.clerk.entries = [{{ step = "sequence", when = "{gate}", entries = [
              {middle} {{ step = "say", tuning = {{ line = "done" }} }}, {{ step = "wait" }},
            ] }}, {{ step = "idle" }}]
        """

    world = load_text(
        text('{ step = "wait", name = "nap", tuning = { seconds = 60 } },', "data.mood == 1")
    )
    world.step(5)
    after = reloaded(world, load_text(text(middle, "data.mood > 0"))._game.scenario)
    assert {event["kind"] for event in after.step(45)} & {"talk", "step_failed"} == {"talk"}
    after = reloaded(after, load_text(text(middle, "data.mood > 1"))._game.scenario)
    after.step(3)
    assert after.actor("A")["step"] == "idle"
