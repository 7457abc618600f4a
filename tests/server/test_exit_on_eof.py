"""A game starts the server, and the server ends with the game."""

import json
import os
import socket
import subprocess
import sys
from contextlib import closing

import pytest

from garrison.server.storage.store import Store
from wire import MISBEHAVING, Wire, await_log, field, started, until, using

POSIX_ONLY = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such input")
CHATTY = """
from garrison.systems.plugins import Command, command
print("loading")

@command("chatter")
class Chatter(Command):
    "Prints more than a pipe holds."
    def apply(self, game):
        import sys
        for _ in range(700):
            print("x" * 200)
            print("y" * 200, file=sys.stderr)
"""


@pytest.fixture
def start(tmp_path):
    servers = []

    def start(*arguments, stdin=subprocess.PIPE, scenario=None, **options):
        common = (
            scenario or field(tmp_path),
            "--exit-on-eof",
            "--paused",
            "--data",
            tmp_path / "data",
        )
        servers.append(started(*common, *arguments, stdin=stdin, **options))
        return servers[-1]

    yield start
    for server in servers:
        with server:
            server.kill()


def snapshot_tick(tmp_path):
    with closing(Store(tmp_path / "data" / "world.db")) as store:
        return store.snapshots()[-1].tick


@pytest.mark.parametrize("crashes", [False, True])
def test_it_saves_and_exits_though_the_game_reads_only_the_first_line(tmp_path, start, crashes):
    (plugin := tmp_path / "chatty.py").write_text(CHATTY)
    server = start("--plugin", plugin)
    server.stdin.write(b"input is ignored\n")
    server.stdin.flush()
    if crashes:
        server.stdout.close()
        server.stderr.close()
    with closing(Wire(server)) as game:
        assert game.do("chatter")["op"] == "result"
        game.ask(op="step", ref=1, ticks=7)
    server.stdin.close()
    assert server.wait(30) == 0
    assert snapshot_tick(tmp_path) == 7


@pytest.mark.parametrize("stdin", ["file", "null", pytest.param("closed", marks=POSIX_ONLY)])
def test_input_that_has_already_ended_stops_it(tmp_path, start, stdin):
    (tmp_path / "input").write_text("a line\n")
    with (tmp_path / "input").open() as file:
        options = {
            "file": {"stdin": file},
            "null": {"stdin": subprocess.DEVNULL},
            "closed": {"preexec_fn": lambda: os.close(0)},
        }
        server = start(waits=False, **options[stdin])
    assert server.wait(30) == 0


@POSIX_ONLY
@pytest.mark.parametrize("closed", [0, 2])
def test_a_server_whose_launcher_closed_a_standard_file_stops_cleanly(closed):
    with started("--paused", preexec_fn=lambda: os.close(closed)) as server:
        server.terminate()
        assert server.wait(30) == 0


@POSIX_ONLY
def test_ctrl_d_at_a_terminal_stops_it(start):
    keyboard, terminal = os.openpty()
    server = start(stdin=terminal)
    os.write(keyboard, b"\x04")
    assert server.wait(30) == 0
    os.close(keyboard)
    os.close(terminal)


@POSIX_ONLY
def test_input_that_does_not_block_has_not_ended(start):
    read_end, write_end = os.pipe()
    os.set_blocking(read_end, False)
    server = start(stdin=read_end)
    with pytest.raises(subprocess.TimeoutExpired):
        server.wait(0.5)
    os.close(write_end)
    assert server.wait(30) == 0
    os.close(read_end)


def test_a_server_that_is_stuck_in_one_call_still_ends_with_its_game(tmp_path, start):
    (curse := tmp_path / "curse").touch()
    soldier = {"type": "soldier", "side": "watch", "at": [30.5, 1.5]}
    server = start(
        *MISBEHAVING,
        scenario=field(tmp_path, using("spin"), [soldier]),
        env=os.environ | {"CURSE": str(curse), "IN_ONE_CALL": "1"},
    )
    with closing(Wire(server)) as game:
        game.send(op="step", ticks=99)
        until(curse.with_suffix(".struck").exists, 60)
        game.socket.settimeout(0.5)
        with pytest.raises(TimeoutError):
            game.read()
        server.stdin.close()
        await_log(server, "told to stop, but stuck")
    assert server.wait(30) == 1


def test_a_game_with_no_pipes_stops_it_through_a_socket(tmp_path, start):
    with socket.create_server(("127.0.0.1", 0)) as game:
        game.settimeout(60)
        port = game.getsockname()[1]
        server = start(f"--parent-port={port}", stdin=subprocess.DEVNULL, waits=False)
        link, _ = game.accept()
    with link, link.makefile() as lines:
        server.port = json.loads(lines.readline())["port"]
        with closing(Wire(server)) as wire:
            wire.ask(op="step", ref=1, ticks=3)
    assert server.wait(30) == 0
    assert snapshot_tick(tmp_path) == 3
