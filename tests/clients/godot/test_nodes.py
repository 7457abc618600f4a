"""The add-on's nodes and its local server, in Godot 3."""

import os
import re
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from scenes import open_ground, scene_text
from wire import serving, until

from ..tokens import SECRETS, TOKEN, players_token
from ..worlds import two_worlds
from .projects import command, empty_project, run


@pytest.fixture
def project(tmp_path):
    (tmp_path / "field.toml").write_text(scene_text(open_ground(40, 20)))
    return empty_project(tmp_path)


def test_the_nodes_against_a_local_server(project):
    assert "exits with no word" in run(project, "--script", "play_nodes.gd")


def test_players_and_connections_that_come_and_go(project, monkeypatch):
    output = run(project, "--script", "play_lives.gd")
    (refusal,) = set(re.findall("Garrison: (.* cannot .*)", output))  # once for each connection
    assert refusal.startswith("misfit cannot join: ") and "no_such_type" in refusal
    monkeypatch.setenv("SECOND_GAME", "yes")
    assert "keeps its player" in run(project, "--script", "play_lives.gd")


def test_a_player_with_a_players_token(project, monkeypatch):
    for name, value in (SECRETS | {"PLAYER_TOKEN": players_token("ann")}).items():
        monkeypatch.setenv(name, value)
    with serving(project / "field.toml", env=dict(os.environ)) as server:
        monkeypatch.setenv("PORT", str(server.port))
        assert "forbidden" not in run(project, "--script", "play_token.gd")


@pytest.mark.parametrize("role", ["game", "player"])
def test_a_player_follows_its_actor_to_another_world(project, monkeypatch, role):
    token = players_token("hero", world="cave") if role == "player" else TOKEN
    with two_worlds(project) as server:
        for name, value in (SECRETS | {"PLAYER_TOKEN": token, "PORT": str(server.port)}).items():
            monkeypatch.setenv(name, value)
        assert "Garrison:" not in run(project, "--script", "play_worlds.gd")


def is_running(process):
    try:
        return ") Z " not in Path(f"/proc/{process}/stat").read_text()
    except OSError:
        return False


@pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")
@pytest.mark.parametrize("early", ["", "yes"], ids=["in play", "while it starts"])
def test_a_server_does_not_outlive_a_game_that_crashes(project, monkeypatch, early):
    monkeypatch.setenv("EARLY", early)
    note = project / "server.pid"
    with subprocess.Popen(**command(project, "--script", "start_and_wait.gd")) as game:
        try:
            until(lambda: note.exists() and note.read_text())
            server = int(note.read_text())
            assert is_running(server)
        finally:
            game.kill()
    until(lambda: not is_running(server))


def test_a_server_whose_game_is_not_there_says_so():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        port = closed.getsockname()[1]
        serve = [sys.executable, "-m", "garrison.server", "serve", "--parent-port", str(port)]
        ran = subprocess.run(serve, capture_output=True, text=True, timeout=60, check=False)
    assert ran.returncode == 2 and f"no game listens on 127.0.0.1:{port}" in ran.stderr
