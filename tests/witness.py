"""A plugin that writes down each state that the server's world goes through, live or replayed."""

import os
import zlib
from types import SimpleNamespace
from weakref import WeakKeyDictionary

from garrison.server import World
from garrison.server.storage.ledger import Ledger
from garrison.server.storage.trail import Trail

FILE = os.open(os.environ["WITNESS"], os.O_WRONLY | os.O_CREAT | os.O_TRUNC | os.O_APPEND)
apply, step, end, ticked = Ledger.apply, World._step, Trail.end, []
# Most of a small world's digest is its scenario, so a checksum stands in for that.
scenarios = WeakKeyDictionary()


def note(world):
    game, scenario = world._game, world._game.scenario
    if world not in scenarios:
        checksum = zlib.crc32(scenario.model_dump_json().encode())
        scenarios[world] = SimpleNamespace(trees={}, model_dump=lambda mode: checksum)
    game.scenario = scenarios[world]
    try:
        os.write(FILE, f"{world.tick}:{world.digest()}\n".encode())
    finally:
        game.scenario = scenario


def witnessed_apply(ledger, entry):
    if ledger.world not in scenarios:
        note(ledger.world)
    answer = apply(ledger, entry)
    note(ledger.world)
    return answer


def witnessed_step(world, ticks):
    if world not in scenarios:
        note(world)
    if ticks:
        ticked.append(world)
    return step(world, ticks)


def witnessed_end(trail):
    """Until then nobody has heard of the tick, and a recovery leaves it out."""
    end(trail)
    if ticked:
        note(ticked.pop())


Ledger.apply, World._step, Trail.end = witnessed_apply, witnessed_step, witnessed_end
