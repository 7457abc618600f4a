"""`harbour` and `cellars` exchange actors, and `make cluster` serves them."""

import contextlib
import re
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from clusters import need_nats

from garrison.protocol import BlockingClient
from wire import serving, until

PAIR = "harbour", "cellars"
SCRIPT = Path(__file__).parents[2] / ".ci" / "run_cluster.py"
TRAVELLERS = {"porter-1", "cellar_porter-1", "rider", "sergeant", "marine-1", "thief", "guard-1"}


def test_each_traveller_goes_there_and_back():
    with serving("pit", "--speed=30") as server, contextlib.ExitStack() as stack:
        with BlockingClient(server.address) as client:
            for name in PAIR:
                client.create_world(name, name)
        clients = [stack.enter_context(BlockingClient(server.address, world=one)) for one in PAIR]
        arrived = {client: set() for client in clients}
        for client in clients:
            client.subscribe()
        while not all(names >= TRAVELLERS for names in arrived.values()):
            for client, names in arrived.items():
                frame = client.frame()
                assert frame["tick"] < 20_000, [TRAVELLERS - one for one in arrived.values()]
                for event in frame["events"]:
                    assert event["kind"] not in ("script_failed", "step_failed")
                    if event["kind"] == "transferred_in":
                        names.add(event["name"])


def test_a_player_walks_through_a_cluster_that_stops_at_ctrl_c(tmp_path):
    need_nats()
    command = sys.executable, SCRIPT, "--port=0", "--http-port=0", f"--data={tmp_path}"
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as cluster:
        try:
            gateway, nats = re.findall(r"127\.0\.0\.1:\d+", cluster.stdout.readline())
            with BlockingClient(gateway, world="harbour") as client:
                hero = {"type": "player", "side": "players", "name": "hero", "at": "ramp_top"}
                client.command({"do": "spawn"} | hero)
                client.command({"do": "move", "actor": "hero", "to": [37, 13], "gait": "run"})
            with BlockingClient(gateway, world="cellars") as client:
                until(lambda: "hero" in [one["name"] for one in client.query("actors")])
        finally:
            cluster.send_signal(signal.SIGINT)
            status = cluster.wait(60)
    assert status == 0
    for address in (gateway, nats):
        with pytest.raises(ConnectionError):
            socket.create_connection(("127.0.0.1", int(address.partition(":")[2])))
