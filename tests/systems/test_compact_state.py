"""The forms in which a crowd's state takes less memory hold what the plain forms would."""

import random

import esper

from garrison.components.jobs import Job
from garrison.components.planner import Planner
from garrison.server import World
from garrison.server.world.reloading import reloaded
from garrison.systems.core.store import MANY_ENTITIES, EntitySet


def test_an_entity_set_agrees_with_a_set():
    rng, bits, plain = random.Random(1), EntitySet(), set()
    for _ in range(5000):
        entity, change = rng.randrange(700), rng.choice(["add", "discard"])
        getattr(bits, change)(entity), getattr(plain, change)(entity)
        assert (entity in bits, len(bits)) == (entity in plain, len(plain))
    assert sorted(bits) == sorted(plain)
    for entity in plain:
        bits.discard(entity)
    assert not bits and not bits._runs


def test_esper_finds_the_actors_of_a_crowd_as_they_come_and_go():
    world = World.load("skirmish", npcs=MANY_ENTITIES + 100)
    first = set(world._game.actors.by_id)
    world.step(200)
    assert first - world._game.actors.by_id.keys()
    with world._entered():
        assert type(esper._components[Planner]) is EntitySet
        found = dict(esper.get_components(Planner, Job))
    assert found == {one.entity: (one.planner, one.job) for one in world._game.actors}


def test_npcs_share_their_transitions_before_and_after_a_restore():
    world = World.load("skirmish", npcs=100)
    world.step(10)
    for one in (world, World.restore(world.save())):
        actors = list(one._game.actors)
        transitions = [each for actor in actors for each in actor.planner.history]
        assert len(set(map(id, transitions))) == len(set(transitions)) < len(transitions)


def test_a_reload_that_lowers_the_length_of_histories_shortens_them():
    world = World.load("brawl")
    world.step(600)
    planners = [npc.planner for npc in world._game.actors]
    assert max(len(planner.history) for planner in planners) > 3
    scenario = world._game.scenario
    shorter = scenario.world.model_copy(update={"history": 1})
    world = reloaded(world, scenario.model_copy(update={"world": shorter}))
    world.step(300)
    histories = [world.why(npc["id"])["history"] for npc in world.actors() if npc["alive"]]
    changed = [history for history in histories if history and history[-1]["tick"] > 600]
    assert changed and {len(history) for history in changed} == {1}
