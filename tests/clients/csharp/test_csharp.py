"""What the C# client promises beyond the conformance suite. Driver/Checks.cs plays the game."""

import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import threading
from contextlib import closing
from pathlib import Path

import pytest

from scenes import open_ground, scene_text
from tools import need
from wire import GARRISON, field, serving

from ..relay import Cut, Relay
from ..tokens import TOKEN, WITH_TOKENS, players_token
from ..worlds import two_worlds
from ..writing import Writer, framed
from .build import BLOCK, NO_PACKAGES, PAGE, PLUGIN, SETTINGS, page_files

pytestmark = pytest.mark.parametrize("driver", ["csharp"], indirect=True)
# Runs a server that is slow to let go of its folder, and fails while another has it.
LAUNCHER = """
import os, pathlib, subprocess, sys, time
folder = pathlib.Path(sys.argv[1])
if (folder / "broken").exists():
    sys.exit("it is broken")
os.mkdir(folder / "held")
with subprocess.Popen(sys.argv[2:]) as server:
    (folder / "pid").write_text(str(server.pid))
time.sleep(0.5)
os.rmdir(folder / "held")
"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    walkers = [
        {"type": "soldier", "side": "players", "at": [5, 1], "route": [[30, 1], [5, 1]]} | more
        for more in ({"name": "walker"}, {"count": 5})
    ]
    scenario = field(tmp_path_factory.mktemp("csharp"), actors=walkers)
    with serving(scenario, "--plugin", PLUGIN, "--speed=4") as server:
        yield server


def check(driver, name, *words):
    return driver.run([("check", name, *words)])


def test_a_steady_frame_makes_no_garbage_on_any_thread(driver, server):
    (seen,) = check(driver, "garbage", server.address)
    assert seen["hits"] == 40 and seen["walked"] > 1 and seen["placed"] == pytest.approx(51.95)
    assert (seen["game_thread"], seen["all_threads"]) == (0, 0)


def test_all_is_delivered_inside_update_and_a_handler_that_throws_loses_nothing(driver, server):
    assert check(driver, "threads", server.address) == [
        {"threads": 1, "early": False, "thrown": 1, "problem": "not_found", "hits": [1, 2]}
    ]


def test_every_handler_gets_every_event_and_every_exception_is_thrown(driver, server):
    (seen,) = check(driver, "handlers", server.address)
    assert seen["bugs"] == seen["thrown"] == seen["heard"] and seen["left"] == seen["in_view"] > 1


@pytest.mark.parametrize(("follow", "outcome"), [("p", "ok"), ("nobody", "not_found")])
def test_following_nobody_never_replaces_a_newer_subscription(driver, server, follow, outcome):
    def meddle(relay, message):
        if len(relay.asked) == 1 and relay.request_of(message) == "query":
            raise Cut

    with closing(Relay(server.port, meddle)) as relay:
        seen = check(driver, "gone", relay.port, follow)
    assert seen == [{"outcome": outcome, "sees": outcome == "ok"}]


def test_typed_and_untyped_values_arrive_as_they_were_sent(driver, server):
    (seen,) = check(driver, "types", server.address)
    assert seen["typed"] == {
        "class": "high",
        "notes": [1, -300, 1 << 40],
        "verse": {"words": "один", "then": [{"words": "two"}]},
        "rests": {"a": [0.5]},
        "tags": ["a"],
        "whistle_command": True,
        "anything": None,
    }
    assert seen["untyped"] == {"class": "low", "notes": [7]}
    assert seen["whistles"] == [
        [tune, 1.5, True, [1, 2], note, {"a": [1]}, tune]
        for tune, note in (("high", 1), ("low", 7))
    ]
    assert seen["things"] == ["crate 2", "no obstacle"]
    assert seen["data"] == {"quest": '"é"\n🗝', "share": 0.25, "done": False}
    assert seen["by_name"] == "players" and "22" in str(seen["job"]) and seen["end"] == [9, 1]
    assert seen["echo"] == {"list": [-(2**63), 1e300, True, "é" * 300, None], "bytes": "AP8="}
    assert seen["refused"].startswith("invalid: move: gait")


def test_a_request_that_the_server_cannot_read_fails_and_is_not_sent_for_ever(driver, server):
    (seen,) = check(driver, "oversized", server.address)
    assert seen["large"].startswith("too_large") and "holds itself" in seen["endless"]
    assert seen["next"] == seen["after"] == "ok"


def test_the_game_hears_of_an_actor_that_cannot_be_owned_again(driver, server):
    def meddle(relay, message):
        if len(relay.asked) == 1 and relay.request_of(message) == "query":
            raise Cut

    with closing(Relay(server.port, meddle)) as relay:
        assert check(driver, "disowned", relay.port) == [{"lost": True}]


def test_an_answer_that_is_always_broken_is_given_up(driver, server):
    def meddle(relay, message):
        return framed(b"\xc1") if relay.request_of(message) == "query" else None

    with closing(Relay(server.port, meddle)) as relay:
        printed = driver.run([("connect", relay.port, 4), ("health", "p")])
    assert [line["error"] for line in printed if "error" in line] == ["disconnected"]


def test_a_server_that_reads_nothing_does_not_block_the_game(driver):
    def welcome():
        accepted.append(listener.accept()[0])
        accepted[0].sendall(framed(Writer().welcome))

    accepted = []
    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=welcome, daemon=True).start()
        (seen,) = check(driver, "unread", listener.getsockname()[1])
    accepted[0].close()
    assert seen == {
        "first": "disconnected: the client was closed",
        "problems": ["limit"],
        "closed": "disconnected: the client is not connected",
    }


def test_each_form_of_address_connects_and_a_wrong_one_is_named(driver, server):
    good = [f"{start}{server.port}" for start in ("", ":", "localhost:", "tcp://127.0.0.1:")]
    bad = ["127.0.0.1:0", "127.0.0.1:65536", "127.0.0.1:http", f"ws://{server.address}/ws"]
    outcomes = [line["outcome"] for line in check(driver, "addresses", *good, *bad)]
    assert outcomes[:4] == ["ok"] * 4
    assert all(f'"{one}" should be' in said for one, said in zip(bad, outcomes[4:], strict=True))


def test_tls_takes_only_the_trusted_authority_and_the_right_host(driver, tmp_path):
    def certify(name, *options):
        key = "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes"
        files = "-keyout", f"{name}.key", "-out", f"{name}.pem"
        command = [need("openssl"), "req", "-x509", *key, *files, *options]
        subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
        return tmp_path / f"{name}.pem"

    authority, stranger = (certify(name, "-subj", "/CN=authority") for name in ("ca", "stranger"))
    signed = "-CA", "ca.pem", "-CAkey", "ca.key", "-addext", "subjectAltName=IP:127.0.0.1"
    leaf = certify("leaf", "-subj", "/CN=garrison", *signed)
    tls = "--tls-cert", leaf, "--tls-key", leaf.with_suffix(".key")
    with serving(field(tmp_path), *tls) as server:
        address = f"tls://{server.address}"
        tries = [
            (address, authority), (address, leaf), (address,), (address, stranger),
            (f"tls://localhost:{server.port}", authority), (server.address,),
        ]  # fmt: skip
        said = [line["outcome"] for line in driver.run([("check", "tls", *one) for one in tries])]
    assert said[:2] == ["ok", "ok"] and all(one.startswith("disconnected") for one in said[2:])
    assert "not trusted" in said[2] and "not trusted" in said[3] and "another host" in said[4]


def test_a_local_server_gets_its_arguments_unchanged(driver):
    odd = ["a b", 'say "hi"', "C:\\é\\", "", '\\"', "$HOME 'x'"]
    echo = sys.executable, "-c", "import json, sys; sys.exit(json.dumps(sys.argv[1:]))"
    (seen,) = check(driver, "arguments", 60, *echo, *odd)
    given = json.loads(seen["outcome"].splitlines()[-1])
    assert given == [*odd, "--port", "0", "--json", "--exit-on-eof"]


def test_a_local_server_that_never_gets_ready_is_ended(driver, tmp_path):
    hang = "import os, sys, time; open(sys.argv[1], 'w').write(str(os.getpid())); time.sleep(99)"
    (note := tmp_path / "pid").touch()
    for seconds in (0.2, 2, 20):  # on a busy machine, it may be ended before it has said who it is
        (seen,) = check(driver, "arguments", seconds, sys.executable, "-c", hang, note)
        assert seen["outcome"].startswith("start_failed") and "not ready" in seen["outcome"]
        if note.read_text():
            break
    with pytest.raises(ProcessLookupError):
        os.kill(int(note.read_text()), 0)


def test_the_unity_steps_lead_to_a_chase_that_survives_a_domain_reload(driver):
    with serving("outpost") as server:
        chase, player, reloaded, end = check(driver, "unity", server.address)
    # The sentry stands at [26.5, 18.5], and faces 160 degrees.
    assert chase["post"] == pytest.approx([-26.5, 1, 18.5, 70], abs=1)
    assert chase["logged"].startswith("Hit for") and {"idle", "move"} <= {*chase["actions"]}
    assert player["actor"] == pytest.approx([-player["player"][0], 20, 0], abs=0.5)
    assert player["heading"] == 90
    assert reloaded["same_actor"] and reloaded["between"] == 0
    assert reloaded["drawn"] == reloaded["in_view"] - 1 > 1
    assert end["gone"].startswith("not_found") and end["warnings"] == []


def test_a_unity_game_starts_its_server_and_finds_its_player_again(driver, tmp_path):
    scenario, python = tmp_path / "field.toml", Path(sys.executable)
    scenario.write_text(scene_text("P" + open_ground(30, 30)[1:], P={"side": "players"}))
    program = python.parents[1], python.relative_to(python.parents[1])
    arguments = *GARRISON[1:], "serve", scenario, "--data", tmp_path / "data"
    seen = check(driver, "unity_local", *program, *arguments)
    assert seen == [{"health": 61, "drawn": ["P"], "warnings": []}]


def test_a_unity_game_lives_through_a_load_a_new_scene_and_a_server_that_dies(driver, tmp_path):
    scenario, launcher = tmp_path / "field.toml", tmp_path / "launcher.py"
    scenario.write_text(scene_text("P" + open_ground(90, 30)[1:], P={"side": "players"}))
    launcher.write_text(LAUNCHER)
    serve = *GARRISON, "serve", scenario, "--data", tmp_path / "data"
    *steps, end = check(
        driver, "unity_mishaps", tmp_path, sys.executable, launcher, tmp_path, *serve
    )
    assert [list(step.values()) for step in steps] == [
        # The object's x, y, z and yaw; how often it was placed; how many warnings; the failures.
        ["started", [-14, 1, 20, 0], 0, 1, []],
        ["loaded", [-10, 1, 20, 45], 1, 1, []],
        ["next scene", [-12, 1, 20, 45], 2, 1, []],
        ["restarted", [-12, 1, 20, 45], 3, 2, []],
        ["given up", [-12, 1, 20, 45], 3, 3, ["start_failed"]],
    ]
    assert end["errors"][0] == "a bug in the game" and "it is broken" in end["errors"][1]


def test_a_unity_player_with_a_players_token_takes_over_its_actor_and_is_put_back(driver, tmp_path):
    (scenario := tmp_path / "field.toml").write_text(scene_text(open_ground(40, 30)))
    with serving(scenario, env=WITH_TOKENS) as server:
        joined, refused, again = check(
            driver, "unity_token", server.address, players_token("ann"), TOKEN
        )
    assert (joined["name"], joined["object"][:3], joined["drawn"]) == ("ann", [-5, 1, 20], 0)
    assert (refused["refused"], refused["object"][:3]) == ("refused", [-5.25, 1, 20])
    assert refused["warnings"] == [] and again["object"][:3] == [-35, 1, 20]


@pytest.mark.parametrize("role", ["game", "player"])
def test_a_unity_player_follows_its_actor_to_another_world(driver, tmp_path, role):
    with two_worlds(tmp_path) as server:
        token = players_token("hero", world="cave") if role == "player" else TOKEN
        moved, arrived, end = check(driver, "unity_worlds", server.address, token, TOKEN)
    assert moved == {"to": "main", "has_new_id": True, "drawn": 0}
    assert (arrived["object"][:3], arrived["actor"]) == ([-30, 1, 9], [30, 9, 0])
    assert arrived["drawn"] == ["M"] and end["warnings"] == []


def test_the_page_leads_from_an_empty_folder_to_a_guard_that_chases(driver, tmp_path):
    folder = tmp_path / "mon jeu é"
    # As if the client had been built on its own, which must not break a project that holds it.
    built = Path(driver.command[1]).parents[4] / "Garrison" / ".build"
    shutil.copytree(built, folder / "Garrison" / built.name)
    (tmp_path / "nuget.config").write_text(NO_PACKAGES)
    env = os.environ | SETTINGS | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    env.setdefault("DOTNET_ROOT", str(Path(driver.command[0]).resolve().parent))
    console = PAGE.read_text(encoding="utf-8").split("\n## ")[1]
    for language, code in BLOCK.findall(console):
        if language == "csharp":
            (folder / "Program.cs").write_text(page_files()["Program.cs"], encoding="utf-8")
            continue
        printed = follow(code, folder, env)
        assert "warning" not in printed
    seen, caught = map(json.loads, re.findall(r"The sentry .* (\[.*])", printed))
    assert seen[0] > 25 and caught[0] < seen[0] - 5 and "You are hit" in printed


def follow(script, folder, env):
    """In a process group, so that a game that never ends can be ended with all that it started."""
    output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    command = ["bash", "-euc", script]
    with subprocess.Popen(command, cwd=folder, env=env, start_new_session=True, **output) as shell:
        try:
            printed = shell.communicate(timeout=180)[0]
        except subprocess.TimeoutExpired:
            os.killpg(shell.pid, signal.SIGKILL)
            raise
    assert shell.returncode == 0, printed
    return printed
