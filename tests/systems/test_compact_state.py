"""The forms in which a crowd's state takes less memory hold what the plain forms would."""

import dataclasses
import random

import esper
import pytest

from garrison.components.jobs import Job
from garrison.components.perception import Alertness
from garrison.components.planner import Planner
from garrison.components.sparse import BLANK_RESTS
from garrison.components.targeting import TargetTracker
from garrison.server import World
from garrison.server.world.copying import copied
from garrison.systems.core.store import MANY_ENTITIES, EntitySet

SPARSE = [lambda: Job((1.0, 2.0), 90.0), TargetTracker, Alertness]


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


@pytest.mark.parametrize("make", SPARSE)
def test_a_field_of_a_sparse_record_changes_for_no_other_record(make):
    blank = dataclasses.asdict(make())
    for name in blank:
        record = make()
        setattr(record, name, 7)
        assert dataclasses.asdict(record) == blank | {name: 7}
        twin = copied(record)
        assert record == dataclasses.replace(make(), **{name: 7}) == twin
        setattr(twin, name, 8)
        assert getattr(record, name) == 7 and dataclasses.asdict(make()) == blank


def test_npcs_share_what_is_alike_before_and_after_a_restore():
    world = World.load("skirmish", npcs=100)
    world.step(10)
    for one in (world, World.restore(world.save())):
        actors = list(one._game.actors)
        assert all(actor.job._rest is BLANK_RESTS[Job] for actor in actors)
        transitions = [each for actor in actors for each in actor.planner.history]
        assert len(set(map(id, transitions))) == len(set(transitions)) < len(transitions)
