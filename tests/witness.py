"""A plugin that writes down each state that the server's world goes through, live or replayed."""

import os
from weakref import WeakSet

from garrison.server import World
from garrison.server.storage.crash_marker import CrashMarker
from garrison.server.storage.crossings import waiting
from garrison.server.storage.journal import ServerState

FILE = os.open(os.environ["WITNESS"], os.O_WRONLY | os.O_CREAT | os.O_TRUNC | os.O_APPEND)
apply, step, end, ticked = ServerState.apply, World._step, CrashMarker.end, []
noted = WeakSet()


def note(world):
    noted.add(world)
    in_transit = ":in_transit" * bool(waiting(world))
    os.write(FILE, f"{world.tick}:{world.digest()}{in_transit}\n".encode())


def witnessed_apply(state, entry):
    if state.world not in noted:
        note(state.world)
    answer = apply(state, entry)
    note(state.world)
    return answer


def witnessed_step(world, ticks):
    if world not in noted:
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
