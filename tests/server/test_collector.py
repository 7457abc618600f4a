"""No collection walks a large world for nothing, which would hold it up for many ticks."""

import subprocess
import sys

# In a process of its own, since a collector takes over the whole process.
START = """
import gc, weakref
from garrison.server import World
from garrison.server.world import collector

collector.YOUNG_OBJECTS = 0
collector.GROWTH = 1.02  # as if the world were far larger than the code that runs it
World.load("skirmish", npcs=4).step(1)
world, own, full = World.load("skirmish", npcs=3000), collector.Collector(), []
gc.callbacks.append(lambda phase, facts: facts["generation"] == 2 and full.append(phase))
"""


def run(code):
    subprocess.run([sys.executable, "-c", START + code], check=True)


def test_a_world_that_grows_causes_no_full_collection():
    run("""
for _ in range(150):
    world.step()
    own.between_ticks()
crowd = World.load("skirmish", npcs=3000)
own.between_ticks()
assert not full
""")


def test_the_young_generation_stays_small_as_a_world_replaces_its_objects():
    run("""
collector.YOUNG_OBJECTS = 10**9
for _ in range(300):
    world.step()
    own.between_ticks()
assert len(gc.get_objects(0)) < 10_000
""")


def test_old_cycles_are_freed_beside_a_large_world():
    run("""
class Connection:
    def __init__(self):
        self.cycle, self.buffers = self, [[] for _ in range(1000)]

ended = []
for _ in range(300):
    connection = Connection()
    ended.append(weakref.ref(connection))
    own.between_ticks()  # while it is open, so that only a full collection can free it
assert ended[0]() is None
""")


def test_a_cycle_that_was_frozen_with_the_young_is_freed_by_a_full_collection():
    run("""
class Connection:
    pass

collector.YOUNG_OBJECTS = 10**9
connection = Connection()
connection.cycle, ended = connection, weakref.ref(connection)
for _ in range(40):
    world.step()
    own.between_ticks()
del connection
assert gc.get_freeze_count() and ended()
own.collect_all()
assert ended() is None
""")


def test_a_world_that_has_gone_leaves_no_allowance_for_garbage():
    run("""
from garrison.server.world.tally import TALLY

assert TALLY.actors() == 3000
other = World.load("skirmish", npcs=100)
assert TALLY.actors() == 3100
world._dismantle()
del other
assert TALLY.actors() == 0
""")
