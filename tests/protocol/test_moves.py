"""What the conformance suite cannot ask about a move: the map, and the commands that connect."""

import json
import math
import subprocess
from pathlib import Path

import pytest
import warm_start
from clients.tokens import ADMIN, TOKEN, WITH_TOKENS
from clients.worlds import two_worlds

from garrison.protocol import BlockingClient, ServerError
from tools import need
from wire import Wire, garrison, until


@pytest.fixture
def server(tmp_path):
    with two_worlds(tmp_path) as server:
        yield server


def test_python_fetches_the_new_map_and_a_late_command_is_refused(server):
    with BlockingClient(server.address, token=TOKEN, world="cave") as client:
        client.subscribe(follow="hero")
        world_map, old = client.load_map(), client.mirror.named("hero")["id"]
        client.send({"do": "transfer", "actor": "hero", "world": "main", "at": [45, 9]})
        client.send({"do": "damage", "target": "hero", "amount": 1})
        move = client.next_move()
        assert client.load_map() is world_map and world_map.width == 50
        assert move == ("cave", "main", {old: client.mirror.named("hero")["id"]})
        assert client.welcome["world_name"] == "main" and client.moves() == []
        with pytest.raises(ServerError) as refusal:
            client.poll()
        assert refusal.value.code == "moved"


def test_javascript_does_the_same(server):
    command = [need("node"), Path(__file__).with_name("moves_check.mjs"), str(server.port), TOKEN]
    assert subprocess.check_output(command, text=True, timeout=60) == "moved\n"


def test_watch_goes_with_the_actor_that_send_transfers(server):
    def send(*words):
        ran = garrison("send", "--to", server.address, "--token", ADMIN, *words)
        assert ran.returncode == 0, ran.stderr
        return json.loads(ran.stdout)

    send("create_world", "name=007", "scenario=main", "seed=3")
    assert [one["name"] for one in send("worlds")] == ["007", "cave", "main"]
    arguments = "watch", server.address, "--world", "cave", "--follow", "hero"
    options = {"stdout": subprocess.PIPE, "encoding": "utf-8", "env": WITH_TOKENS}
    with warm_start.start([*arguments, "--frames", "300"], **options) as watch:
        try:
            watch.stdout.readline()
            send("--world", "cave", "transfer", "actor=hero", "world=007", "at=45,9")
            assert any("moved from cave to 007" in line for line in watch.stdout)
        finally:
            watch.kill()
    send("destroy_world", "name=007")


def test_the_load_test_plays_in_the_world_that_it_is_given(server):
    with BlockingClient(server.address, token=TOKEN, world="cave") as client:
        client.subscribe(events=["spawned"])
        load = "--world", "cave", "--clients", "2", "--seconds", "0.5", "--players"
        ran = garrison("loadtest", server.address, *load, env=WITH_TOKENS)
        assert ran.returncode == 0, ran.stderr
        ended = Wire(server, token=TOKEN, world="cave").ask(op="status")["tick"]
        until(lambda: client.poll() or client.mirror.tick > ended)
        assert sum(kind == "event" for kind, _ in client.mirror.due(math.inf)) == 2
