"""Tokens, roles and TLS, and commands with nonsense in them."""

import math
import os
import random
import ssl
import urllib.request

import pytest
from chaos import random_command

from garrison.protocol import BlockingClient
from garrison.server import CommandError, World
from garrison.systems.core import COMMANDS
from tools import certificate
from wire import Wire, field, garrison, serving

VIEWER, GAME, ADMIN = "only-for-watching", "for-the-game-itself", "for-the-operator"


def test_each_role_may_do_its_own_and_no_token_is_logged(tmp_path):
    (tmp_path / "tokens").write_text(f"# ours\nviewer {VIEWER}\r\n\nadmin {ADMIN}\n")
    environment = os.environ | {"GARRISON_TOKEN": GAME}
    requests = [{"op": "query", "what": "actors"}, {"op": "step"}, {"op": "reload"}]
    with serving(field(tmp_path), "--tokens", tmp_path / "tokens", env=environment) as server:
        for token in (None, "not-one-of-the-tokens"):
            wire = Wire(server, token=token)
            assert wire.welcome["code"] == "unauthorized" and wire.read() is None
        for allowed, token in enumerate((VIEWER, GAME, ADMIN), 1):
            wire = Wire(server, token=token)
            codes = [wire.ask(**request).get("code") for request in requests]
            assert codes == [None] * allowed + ["forbidden"] * (3 - allowed)
        viewer = Wire(server, token=VIEWER)
        for op in ("command", "batch", "own", "pause", "speed", "break", "seek", "save"):
            assert viewer.ask(op=op)["code"] == "forbidden"
    assert not any(token in server.logs for token in (VIEWER, GAME, ADMIN, "not-one-of"))


def test_a_viewer_may_wind_a_recording_and_do_nothing_else(tmp_path):
    recording = tmp_path / "run.rec"
    assert garrison("run", field(tmp_path), "--seconds=1", "--record", recording).returncode == 0
    environment = os.environ | {"GARRISON_VIEWER_TOKEN": VIEWER}
    with serving(recording, verb="view", env=environment) as server:
        assert Wire(server, hello=False).ask(op="seek", tick=5)["code"] == "hello_first"
        viewer = Wire(server, token=VIEWER)
        assert viewer.ask(op="seek", tick=20)["tick"] == 20
        assert viewer.ask(op="step", ticks=2)["tick"] == 22
        for op in ("command", "batch", "own", "save", "reload"):
            assert viewer.ask(op=op)["code"] == "forbidden"


@pytest.mark.parametrize("line", ["game short", "king secret-enough-token", "secret-enough-token"])
def test_a_bad_token_file_is_named_without_its_token(tmp_path, line):
    (tmp_path / "tokens").write_text(f"\n{line}\n")
    run = garrison("serve", "--port=0", "--tokens", tmp_path / "tokens")
    assert run.returncode and "tokens:2" in run.stderr and line.split()[-1] not in run.stderr


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_token_file_may_be_saved_by_windows(tmp_path, encoding):
    (tmp_path / "tokens").write_text(f"viewer {VIEWER}\n", encoding, newline="\r\n")
    with serving(field(tmp_path), "--tokens", tmp_path / "tokens") as server:
        assert Wire(server, token=VIEWER).ask(op="step")["code"] == "forbidden"


def test_both_ports_speak_tls(tmp_path):
    cert, key = certificate(tmp_path)
    trust = ssl.create_default_context(cafile=cert)
    with serving(field(tmp_path), "--tls-cert", cert, "--tls-key", key) as server:
        with BlockingClient(f"tls://{server.address}", tls=trust) as client:
            assert client.query("actors")
        url = f"https://127.0.0.1:{server.ports['http_port']}/healthz"
        with urllib.request.urlopen(url, context=trust) as page:
            assert page.status == 200
        with pytest.raises(OSError), BlockingClient(server.address, reconnect=0):
            pass


def test_nonsense_in_any_field_of_any_command_is_named_and_changes_nothing():
    world, rng, samples = World.load("stealth"), random.Random(0), {}
    while len(samples) < len(COMMANDS):
        command = random_command(rng, world)
        samples[command["do"]] = command
    before = world.digest()
    for verb, command in samples.items():
        for name, declared in COMMANDS[verb].model_fields.items():
            key = declared.alias or name
            for nonsense in (math.nan, -math.inf, [math.nan, 1], {"a": {}}, b"\xff", [[[]]]):
                if key == "places" and isinstance(nonsense, list):  # each row has its own answer
                    refused = world.command(command | {key: nonsense})["refused"]
                    assert [one["code"] for one in refused] == ["invalid"] * len(nonsense)
                    continue
                with pytest.raises(CommandError) as refusal:
                    world.command(command | {key: nonsense})
                assert refusal.value.code == "invalid", (verb, key, nonsense)
                assert key in refusal.value.message, (verb, key, nonsense)
    assert world.digest() == before
