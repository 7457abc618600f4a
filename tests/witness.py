"""A plugin that writes down each state that the server's world goes through, live or replayed."""

import os
import zlib
from types import SimpleNamespace
from weakref import WeakKeyDictionary

from garrison.server import World
from garrison.server.storage.crash_marker import CrashMarker
from garrison.server.storage.journal import ServerState

FILE = os.open(os.environ["WITNESS"], os.O_WRONLY | os.O_CREAT | os.O_TRUNC | os.O_APPEND)
apply, step, end, ticked = ServerState.apply, World._step, CrashMarker.end, []
# Most of a small world's digest is its scenario, so a checksum stands in for that.
scenarios = WeakKeyDictionary()


def note(world):
    game, scenario = world._game, world._game.scenario
    if world not in scenarios:
        checksum = zlib.crc32(scenario.model_dump_json().encode())
        scenarios[world] = SimpleNamespace(
            trees={}, types={}, script=[], model_dump=lambda mode: checksum
        )
    game.scenario = scenarios[world]
    try:
        os.write(FILE, f"{world.tick}:{world.digest()}\n".encode())
    finally:
        game.scenario = scenario


def witnessed_apply(state, entry):
    if state.world not in scenarios:
        note(state.world)
    answer = apply(state, entry)
    note(state.world)
    return answer


def witnessed_step(world, ticks):
    if world not in scenarios:
        note(world)
    if ticks:
        ticked.append(world)
    return step(world, ticks)


def witnessed_end(marker):
    """Until then nobody has heard of the tick, and a recovery leaves it out."""
    end(marker)
    if ticked:
        note(ticked.pop())


ServerState.apply, World._step, CrashMarker.end = witnessed_apply, witnessed_step, witnessed_end
