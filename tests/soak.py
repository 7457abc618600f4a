"""Serves a fight to one game that places its players in one batch a tick, and prints what grows.

python tests/soak.py [MINUTES]
"""

import contextlib
import random
import sqlite3
import sys
import tempfile
import time
from pathlib import Path

from garrison.protocol import BlockingClient
from wire import metric, serving

NPCS, PLAYERS, KEYS = 5000, 400, 50_000


def figures(server, folder):
    status = Path(f"/proc/{server.pid}/status").read_text()
    with contextlib.closing(sqlite3.connect(f"file:{folder}/world.db?mode=ro", uri=True)) as db:
        (snapshot,) = db.execute("SELECT length(body) FROM snapshots ORDER BY id DESC").fetchone()
    sizes = {
        "process": int(status.partition("VmRSS:")[2].split()[0]) * 1024,
        "folder": sum(file.stat().st_size for file in folder.iterdir()),
        "log": (folder / "world.db-wal").stat().st_size,
        "snapshot": snapshot,
    }
    pause = f"pause {metric(server, 'snapshot_pause_seconds') * 1000:.0f} ms"
    return ", ".join([*(f"{name} {size / 1e6:.1f} MB" for name, size in sizes.items()), pause])


def soak(server, folder, game, minutes):
    rng, size = random.Random(0), game.query("map")["width"]
    near = lambda at: [min(max(x + rng.uniform(-0.2, 0.2), 1), size - 1) for x in at]  # noqa: E731
    anywhere = lambda: [rng.uniform(1, size - 1), rng.uniform(1, size - 1)]  # noqa: E731
    # As on a server that has been up for half an hour: the table of keys grows until it is full.
    for _ in range(KEYS):
        game.batch([])
    game.subscribe(encoding="packed", area=[0, 0, 60, 60])
    game.resume()
    players, began, told = {}, time.monotonic(), 0
    while told < minutes:
        frame = game.frame()
        batch = [{"do": "place", "actor": who, "at": near(at)} for who, at in players.items()]
        if players and frame["tick"] % 10 == 0:
            batch.append({"do": "remove", "actor": rng.choice(list(players))})
        spawn = {"do": "spawn", "type": "player", "side": "players"}
        batch += [spawn | {"at": anywhere()} for _ in range(PLAYERS - len(players))]
        for command, answer in zip(batch, game.batch(batch), strict=True):
            if command["do"] == "spawn" and "result" in answer:
                players[answer["result"]["id"]] = command["at"]
            elif command["do"] == "place" and "result" in answer:
                players[command["actor"]] = command["at"]
            elif players.pop(command.get("actor"), None) and command["do"] == "place":
                game.batch([{"do": "remove", "actor": command["actor"]}])
        if time.monotonic() - began > (told + 1) * 60:
            told += 1
            actors = f"{metric(server, 'actors'):.0f} actors"
            print(f"minute {told}: tick {frame['tick']}, {actors},", figures(server, folder))


if __name__ == "__main__":
    sys.stdout.reconfigure(line_buffering=True)
    with tempfile.TemporaryDirectory() as scratch:
        data, scenario = Path(scratch, "data"), Path(scratch, "soak.toml")
        # A server that has fallen behind catches up quickly, and the game keeps pace with it.
        scenario.write_text('extends = "skirmish"\n[limits]\ncommands_per_second = 200_000\n')
        with (
            serving(scenario, "--npcs", NPCS, "--data", data, "--paused", stderr=None) as served,
            BlockingClient(served.address, timeout=60) as client,
        ):
            soak(served, data, client, int(sys.argv[1]) if sys.argv[1:] else 20)
