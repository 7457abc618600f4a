"""Writes the stored samples of the present snapshot version: `python tests/server/make_samples.py`.

Run it once, before that version is released. The samples of a released version never change.
"""

import gzip
import shutil
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from storeys import HALL, LOFT, friend, guard

from garrison.server import World
from garrison.server.world.snapshot import VERSION
from scenes import open_ground, scene_text
from wire import Wire, serving

FOLDER = Path(__file__).with_name("stored") / str(VERSION)
SPAWN = {"do": "spawn", "type": "player", "side": "watch"}
BEFORE_THE_SNAPSHOT = [
    SPAWN | {"name": "saved", "at": [5, 2, 3]},
    {"do": "move", "actor": "guard", "to": [12.5, 4.5, 3]},
]


def make_worlds(folder):
    """Of two worlds. One actor has arrived, by the journal alone. One is on its way in a snapshot,
    and one in the journal."""
    folder.mkdir()
    rider = {"type": "soldier", "side": "watch", "data": {"gold": 3}}
    actors = [rider | {"name": name, "at": [2 + 2 * at, 2]} for at, name in enumerate("abc")]
    (scenario := folder / "field.toml").write_text(scene_text(open_ground(9, 5), actors=actors))
    (folder / "cave.toml").write_text(scene_text(open_ground(9, 5)))
    arguments = scenario, "--paused", f"--scenarios={folder}", f"--data={folder / 'data'}"
    with serving(*arguments, killed=True) as server:
        Wire(server).ask(op="create_world", name="Cave", scenario="cave", seed=5)
        Wire(server).do("transfer", actor="a", world="Cave")
    cave = folder / "data/worlds/+cave/world.db"
    _close_cleanly(cave)
    whole = cave.read_bytes()
    cave.write_text("so that the others have to wait")
    with serving(*arguments, killed=True) as server:
        wire = Wire(server)
        wire.ask(op="batch", commands=[{"do": "transfer", "actor": "b", "world": "Cave"}])
        wire.ask(op="save")
        wire.ask(op="batch", commands=[{"do": "transfer", "actor": "c", "world": "Cave"}])
    cave.write_bytes(whole)
    _close_cleanly(folder / "data/world.db")


def _close_cleanly(path):
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def main():
    shutil.rmtree(FOLDER, ignore_errors=True)
    FOLDER.mkdir()
    actors = [friend([0.5, 7.5]), guard([12.5, 4.5], "guard")]
    (scenario := FOLDER / "field.toml").write_text(
        scene_text(HALL, floors={3: LOFT}, actors=actors)
    )

    world = World.load(scenario)
    for command in BEFORE_THE_SNAPSHOT:
        world.command(command)
    world.step(30)
    (FOLDER / "snapshot.gz").write_bytes(gzip.compress(world.save(), mtime=0))

    for option, name in (("--data", "data"), ("--record", "recording")):
        with serving(scenario, "--paused", option, FOLDER / name) as server:
            wire = Wire(server)
            wire.ask(op="batch", commands=BEFORE_THE_SNAPSHOT)
            wire.ask(op="step", ticks=30)
            wire.ask(op="save")
            if name == "data":
                wire.ask(op="save", slot="Sample 1", label="In the loft")
            wire.ask(op="command", command=SPAWN | {"name": "journalled", "at": [7, 2, 3]})
            wire.ask(op="step", ticks=15)
    # Without the snapshot that a server takes as it exits, a reader has to replay the journal.
    with closing(sqlite3.connect(FOLDER / "data" / "world.db")) as database, database:
        database.execute("DELETE FROM snapshots WHERE tick > 30")
    make_worlds(FOLDER / "worlds")


if __name__ == "__main__":
    main()
