"""All that NPCs can do, from the declarations, and how to tell what a world has shown of it."""

from contextlib import ExitStack, contextmanager
from typing import get_args
from unittest.mock import patch

from garrison.config.schema.abilities import Abilities
from garrison.config.schema.alertness import LEVELS
from garrison.config.schema.combat import Behaviour
from garrison.server import World
from garrison.systems.armies.group import TACTIC_NAMES
from garrison.systems.armies.tactics import TACTICS
from garrison.systems.planner import STEPS
from garrison.systems.services import SERVICES
from garrison.systems.siege.assaults import ASSAULTS
from garrison.systems.targeting import SELECTS
from scenes import SMALLER, Scene

# Ticks between two looks.
GLANCE = 5
AT_ONCE = ("choice", "command", "emit", "say", "set_data")


def declared():
    trees = World.load("outpost")._game.scenario.trees
    kinds = {
        "step": [name for name, step in STEPS.items() if step.__module__.startswith("garrison.")],
        "tree": trees.keys() - {"common"},  # which is only there to be extended
        "level": LEVELS,
        "behaviour": get_args(Behaviour),
        "ability": Abilities.model_fields,
        "select": SELECTS,
        "service": SERVICES,
        "tactic": [*TACTICS, *ASSAULTS, *TACTIC_NAMES],
    }
    return {(kind, name) for kind, names in kinds.items() for name in names}


class Spectator(Scene):
    """Runs a shipped scenario, and strikes off `unseen` whatever that shows."""

    def __init__(self, scenario, seed, unseen):
        super().__init__(World.load(scenario, seed, npcs=SMALLER.get(scenario)))
        self.unseen, self._health = unseen, {}
        self.actions = set()

    def run(self, seconds):
        with self._noting_calls():
            for _ in range(round(seconds * self.world.rate) // GLANCE):
                if not self.unseen:
                    break
                events = self.world.step(GLANCE)
                self.log += events
                self.unseen -= set(self._showing(events))

    @contextmanager
    def _noting_calls(self):
        def noting(kind, name, serve):
            def noted(*arguments):
                self.unseen.discard((kind, name))
                return serve(*arguments)

            return noted

        with ExitStack() as patches:
            for name, service in SERVICES.items():
                patches.enter_context(
                    patch.object(service, "run", noting("service", name, service.run))
                )
            # A step that ends as it starts is in no stack between two ticks.
            for name, step in STEPS.items():
                if ("step", name) in self.unseen and name in AT_ONCE:
                    patches.enter_context(
                        patch.object(step, "start", noting("step", name, step.start))
                    )
            yield

    def _showing(self, events):
        yield from (("ability", event["ability"]) for event in events if "ability" in event)
        yield from (("tactic", group["tactic"]) for group in self.query({"what": "groups"}))
        game = self.world._game
        playing = set(game.tables.ints("acts.action")[: game.tables.used("actors")])
        self.actions |= {
            name for name, number in game.words["action"].indexes.items() if number in playing
        }
        for actor in self.world._game.actors:
            if actor.alive:
                yield from self._doing(actor)

    def _doing(self, actor):
        tables, steps = actor.game.tables, [frame.step for frame in actor.planner.stack]
        yield from (("step", step) for step in steps)
        yield "tree", actor.type.tree or "orders"
        if actor.type.player:
            return
        yield "level", actor.level
        yield "select", actor.tracker.select
        if ("step", "priority") in self.unseen:
            yield from (("step", step) for step in self.why(actor.id)["stack"])
        if actor.target and ("attack" in steps or actor.job.report):
            yield "behaviour", actor.type.combat.behaviours[tables.range[actor.slot]]
        if tables.ints("relevances.on_screen")[actor.slot]:
            yield "service", "on_screen"  # C does all of it
        if tables.ints("combat_stats.shielded")[actor.slot]:
            yield "ability", "shield"
        if actor.type.abilities.regenerate:
            if actor.health > self._health.get(actor.id, actor.health):
                yield "ability", "regenerate"
            self._health[actor.id] = actor.health
