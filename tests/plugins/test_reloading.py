"""What plugins keep goes through a reload as it would through a save and a restore."""

import random
from dataclasses import dataclass, field

import pytest
from reload_edits import check_reload, random_edits, stopping_everyone

from garrison.systems.plugins import System, component, service, system
from garrison.systems.steps import Step, StepTuning, Wait, step
from scenes import open_ground, scene

TOML = """
types.soldier = { tree = "tallying", services = { tally = {} } }
trees.tallying.entries = [{ step = "tally" }, { step = "idle" }]
"""


@pytest.mark.parametrize("meddles_in", [None, "on_restored", "stop"])
def test_random_edits_with_plugins_give_the_world_that_the_slow_way_does(meddles_in):
    @component("tally", types=["soldier"])
    @dataclass
    class Tally:
        seen: set[int] = field(default_factory=set)
        health: float = 0.0

    def meddle(game):
        for npc, _ in game.each(Tally):
            npc.data["meddled"] = npc.data.get("meddled", 0) + 1

    @service("tally", every=0.2)
    def tally(npc):
        if own := npc.get(Tally):
            own.seen.add(npc.game.tick % 7)

    @step("tally")
    class Tallying(Step[StepTuning, dict]):
        def start(self, npc):
            npc.state["wakes"] = []
            return Wait(seconds=0.3)

        def resume(self, npc, woke):
            npc.state["wakes"].append((npc.id, npc.game.tick))
            return Wait(seconds=0.3)

        if meddles_in == "stop":

            def stop(self, npc, reason):
                meddle(npc.game)

    @system("caching")
    class Caching(System):
        def __init__(self, game):
            self.health = game.scenario.types["soldier"].health

        def process(self):
            for _, own in self.game.each(Tally):
                own.health = self.health

        if meddles_in == "on_restored":

            def on_restored(self):
                meddle(self.game)

    rng, world = random.Random(1), scene("ABC.p" + open_ground(20, 9)[5:], TOML).world
    for gives_up in (False, True):
        world = check_reload(rng, world, stopping_everyone(world), gives_up)
        world = check_reload(rng, world, random_edits(rng, world), gives_up)
