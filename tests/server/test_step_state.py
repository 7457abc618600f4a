"""Whatever a user's step keeps, the world can be saved and restored."""

import asyncio
import gzip
import random
from collections import Counter, OrderedDict, defaultdict
from enum import Enum
from pathlib import Path
from typing import NamedTuple

import pytest

from garrison.components.plain_data import pack_plain, unpack_plain
from garrison.server import World
from garrison.systems.steps import Done, Step, StepTuning, Wait, Wake, event, step
from scenes import scene
from wire import using


class Cell(NamedTuple):
    x: int
    y: int

    def east(self):
        return Cell(self.x + 1, self.y)


class Mood(Enum):
    CALM = "calm"


@step("test_keep")
class Keep(Step[StepTuning]):
    """Does what a test gives it to do, and tells of its state."""

    act = told = None

    def start(self, npc):
        return Keep.act(npc) or Wait(seconds=0.1)

    def resume(self, npc, woke):
        Keep.told = npc.state
        return Wait(seconds=0.1)


def hashable(rng, depth):
    if depth and rng.random() < 0.5:
        kind = rng.choice([tuple, frozenset])
        return kind(hashable(rng, depth - 1) for _ in range(rng.randint(0, 3)))
    return rng.choice(
        [
            None,
            True,
            -3,
            2**70,
            -(2**64),
            0.5,
            "",
            "é",
            b"\0",
            Cell(1, 2),
            Mood.CALM,
            Wake.STRIKE | Wake.IN_REACH,
        ]
    )


def anything(rng, depth):
    if not depth:
        return hashable(rng, 2)
    pairs = [(hashable(rng, 2), anything(rng, depth - 1)) for _ in range(rng.randint(0, 3))]
    keys = [key for key, _ in pairs]
    kinds = dict(pairs), OrderedDict(pairs), defaultdict(list, pairs), Counter(keys), set(keys)
    return rng.choice([*kinds, pairs, tuple(pairs), [kinds[0], kinds], bytearray(b"ab")])


def shape(value):
    """Tells a list from a tuple, and a Counter from a dict."""
    if isinstance(value, set | frozenset):
        return type(value).__name__, sorted(map(repr, map(shape, value)))
    if isinstance(value, dict | list | tuple):
        parts = value.items() if isinstance(value, dict) else value
        return type(value).__name__, list(map(shape, parts))
    return repr(value)


def test_any_mixture_of_the_usual_containers_comes_back_as_it_was():
    for seed in range(300):
        state = anything(random.Random(seed), 3)
        again = unpack_plain(pack_plain(state))
        assert shape(again) == shape(state) and pack_plain(again) == pack_plain(state)


def test_what_was_one_thing_stays_one_and_keeps_its_methods():
    first, seen = {"hits": 0}, set()
    state = {"all": [first, {"hits": 0}], "now": first, "both": (seen, seen), "at": Cell(1, 2)}
    state = unpack_plain(pack_plain(state))
    state["now"]["hits"] += 1
    assert state["all"] == [{"hits": 1}, {"hits": 0}] and state["both"][0] is state["both"][1]
    assert state["at"].east() == (2, 2)


def test_sets_and_tuples_as_keys_go_through_a_snapshot(monkeypatch):
    state = {"seen": {3, "a"}, "cells": {(1, 2): 5}, "at": (1.5, 2)}
    monkeypatch.setattr(Keep, "act", lambda npc: npc.state.update(state))
    world = scene("S", using("test_keep"))
    world.run(0.5)
    restored, Keep.told = World.restore(world.save()), None
    restored.step(10)
    assert shape(Keep.told) == shape(state)
    world.step(10)
    assert restored.digest() == world.digest()


def test_a_tuple_that_version_1_wrote_as_a_key_comes_back():
    saved = gzip.decompress((Path(__file__).parent / "stored/1/tuple-key.gz").read_bytes())
    World.restore(saved).step(10)
    assert Keep.told == {"cells": {(1, 2): 5}}


def test_the_state_that_version_2_wrote_comes_back():
    saved = gzip.decompress((Path(__file__).parent / "stored/2/step-state.gz").read_bytes())
    World.restore(saved).step(10)
    assert Keep.told == {"cells": {Cell(1, 2): {5}}, "a": [(2**70,)], "b": [(2**70,)]}
    assert Keep.told["a"] is Keep.told["b"]


def circular():
    loop = []
    loop.append(loop)
    return loop


event("test_kept", "A step has told of something.", what="Anything.")
FAULTS = {
    "object": lambda npc: npc.state.update(x=object()),
    "actor": lambda npc: npc.state.update(x=[npc]),
    "loop": lambda npc: npc.state.update(x=circular()),
    "surrogate": lambda npc: npc.state.update(x="\ud800"),
    "factory": lambda npc: npc.state.update(x=defaultdict(lambda: 1)),
    "cancelled": lambda npc: (_ for _ in ()).throw(asyncio.CancelledError()),
    "reason": lambda npc: Done(reason=object()),
    "event": lambda npc: npc.emit("test_kept", what={1, 2}),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_what_cannot_be_saved_switches_off_that_step_for_that_npc(monkeypatch, fault):
    monkeypatch.setattr(Keep, "act", lambda npc: FAULTS[fault](npc) if npc.name == "S" else None)
    world = scene("S.T", using("test_keep"))
    saved_before_the_events_are_taken = world.save()
    world.run(0.5)
    (failure,) = world.events("step_failed")
    assert failure["actor"] == world.id("S") and "test_keep" in str(failure)
    assert world.actor("T")["step"] == "test_keep" != world.actor("S")["step"]
    restored = World.restore(saved_before_the_events_are_taken)
    restored.step(15)
    assert restored.digest() == World.restore(world.save()).digest() == world.digest()
