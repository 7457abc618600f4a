"""Several clients, colliding keys, odd commands, a misbehaving plugin, and kills at any moment.

KILLS sets how many there are, and FAULT_SEED where the seeds begin.
"""

import contextlib
import os
import random
import socket
import threading
from itertools import pairwise
from pathlib import Path

import pytest
from chaos import random_command

from wire import MISBEHAVING, Wire, serving

KILLS, FIRST_SEED = int(os.environ.get("KILLS", "6")), int(os.environ.get("FAULT_SEED", "0"))
KILLS_A_WORLD = 20
WITNESS = "--plugin", Path(__file__).parents[1] / "witness.py"
SCENARIO = """
extends = "{base}"
[limits]
actors = 120
request_work = 3000
[trees.erratic]
entries = [{{ step = "erratic" }}, {{ step = "idle" }}]
[types.oddity]
extends = "soldier"
tree = "erratic"
health = {health}
"""
SLOTS = "one", "two"
DELETE = {"op": "delete_slot", "slot": SLOTS[1]}
NONSENSE = None, -1, 1e308, "", "nobody", [], {}, [[1]], True, b"\xff", 2**63


class Seen:
    """As much of a world as `random_command` asks about, as it was at the start of a life."""

    def __init__(self, wire):
        whats = "actors", "groups", "types", "things", "packs"
        self.answers = {what: wire.query(what) for what in whats}

    def query(self, message):
        return self.answers[message["what"]]

    def actors(self):
        return self.answers["actors"]

    def actor(self, wanted):
        return next(actor for actor in self.actors() if actor["id"] == wanted)


def odd_command(rng, seen):
    luck = rng.random()
    if luck < 0.06:
        return {"do": rng.choice(["half_done", "unsendable"])}
    if luck < 0.14:
        other = rng.choice(seen.actors())
        return {"do": "spawn", "type": "oddity", "side": "odd", "at": [other["x"], other["y"]]}
    command = random_command(rng, seen)
    if luck < 0.3:
        command[rng.choice(list(command))] = rng.choice(NONSENSE)
    return command


def odd_request(rng, seen, life):
    luck = rng.random()
    if luck < 0.2:
        return {"op": "step", "ticks": rng.randint(1, 8)}
    if luck < 0.27:
        return {"op": rng.choice(["pause", "resume", "save", "reload"])}
    if luck < 0.33:
        slot = rng.choice(SLOTS)
        load = {"op": "load", "slot": slot, "key": f"{life}/{rng.randrange(40)}"}
        return rng.choice([{"op": "save", "slot": slot}] * 2 + [load] * 3 + [DELETE])
    if luck < 0.45:
        commands = [odd_command(rng, seen) for _ in range(rng.choice([0, 2, 5, 40]))]
        request = {"op": "batch", "commands": commands}
    else:
        request = {"op": "command", "command": odd_command(rng, seen)}
        if rng.random() < 0.15:
            request["own"] = {"grace": 0}
    # Few enough that they collide, within a life and with the one before.
    return request | (
        {"key": f"{life + rng.randint(0, 1)}/{rng.randrange(40)}"} if luck < 0.8 else {}
    )


def bombard(server, rng, life, settles):
    """Ends with the kill. Returns each request that was answered, with its answer."""
    wires = [Wire(server) for _ in range(3)]
    seen, heard = Seen(wires[0]), []
    scripts = [[odd_request(rng, seen, life) for _ in range(25)] for _ in wires]
    # The clients' threads race, so the kill also falls within ticks, commits and snapshots.
    enough, reached = rng.randint(1, 75), threading.Event()

    def play(wire, script):
        with contextlib.suppress(OSError, TypeError, ValueError):
            for start in range(0, len(script), 5):
                for request in script[start : start + 5]:
                    wire.send(**request)
                for request in script[start : start + 5]:
                    heard.append((request, wire.answer()))
                    if len(heard) >= (75 if settles else enough):
                        reached.set()

    threads = [threading.Thread(target=play, args=one) for one in zip(wires, scripts, strict=True)]
    for thread in threads:
        thread.start()
    assert reached.wait(120), "a request was never answered"
    if settles:
        wires[0].ask(op="pause")
    else:
        threading.Event().wait(rng.uniform(0, 0.02))
    assert server.poll() is None
    server.kill()
    for thread, wire in zip(threads, wires, strict=True):
        thread.join()
        with contextlib.suppress(OSError):
            wire.socket.shutdown(socket.SHUT_RDWR)
        wire.close()
    return heard


def ticks_undone(states):
    """The latest tick that a load went back from, or 0."""
    ticks = [int(state.partition(":")[0]) for state in states]
    return max((before for before, after in pairwise(ticks) if after < before), default=0)


@pytest.mark.parametrize("done", range(0, KILLS, KILLS_A_WORLD))
def test_the_recovered_world_is_the_one_that_was_live(tmp_path, done):
    seed = FIRST_SEED + done // KILLS_A_WORLD
    rng, base = random.Random(seed), ("outpost", "stealth")[seed % 2]
    scenario, states = tmp_path / "s.toml", tmp_path / "states"
    scenario.write_text(SCENARIO.format(base=base, health=100))
    arguments = scenario, *MISBEHAVING, *WITNESS, "--data", tmp_path / "data", "--paused"
    environment = os.environ | {"BUGGY_COMMANDS": "1", "WITNESS": str(states)}
    lived = []
    live, heard, settled, lives = None, [], False, min(KILLS - done, KILLS_A_WORLD)
    for life in range(lives + 1):
        with (
            (tmp_path / "log").open("a") as log,
            serving(
                *arguments, "--snapshot-seconds=1", killed=True, env=environment, stderr=log
            ) as server,
        ):
            wire = Wire(server)
            replayed = states.read_text().split()
            # It may go further, with what had been journalled and not yet applied.
            assert live is None or live in replayed
            # A transfer is settled after its command is answered, even in a paused world.
            assert not settled or live.endswith(":in_transit") or live == replayed[-1]
            latest = max(wire.welcome["tick"], ticks_undone(lived), ticks_undone(replayed))
            assert [slot for slot in wire.ask(op="slots")["result"] if "error" in slot] == []
            for request, answer in heard:
                # A load takes the world's tick back, and so may have undone the answer's tick.
                assert answer.get("tick", 0) <= latest
                if "key" in request and answer["op"] == "result":
                    assert wire.ask(**request) == answer
            if life == lives:
                break
            wire.ask(op="save", slot=SLOTS[0])
            settled = rng.random() < 0.3
            # Not while the server is down, where it would be applied after the replay.
            if settled:
                scenario.write_text(SCENARIO.format(base=base, health=100 + life))
                wire.ask(op="reload")
            heard = bombard(server, rng, life, settled)
        lived = states.read_text().split()
        live = lived[-1]
    logged = (tmp_path / "log").read_text()
    assert "damaged" not in logged and "AttributeError" not in logged
