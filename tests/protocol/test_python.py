"""What the Python client does beyond the conformance suite, and how clients are written out."""

import asyncio
import time
import tomllib
from contextlib import closing
from pathlib import Path

import pytest
from clients.relay import Cut, Relay
from clients.tokens import WITH_TOKENS, players_token

from garrison.protocol import Axes, BlockingClient, Client, Mirror, ServerError
from wire import field, garrison, serving, until

ROOT = Path(__file__).parents[2]
NO_THINGS = {"entered": [], "changed": [], "left": []}


def test_a_game_that_only_polls_gets_frames_and_is_not_held_up_by_a_lost_server():
    with serving(killed=True) as server, BlockingClient(server.address, 20, reconnect=60) as client:
        client.subscribe(encoding="packed")
        first = client.mirror.tick
        until(lambda: client.poll() or client.mirror.tick > first + 3)
        assert client.query("actor", actor="sentry")["name"] == "sentry"
        server.kill()
        server.wait()
        # It would outlast the client's timeout if it waited for the server to come back.
        for _ in range(5):
            client.send({"do": "set_hour", "hour": 1})
            client.poll(0.05)


def renewed_briefly(client):
    """None if the token expired on its way, as it may on a busy machine."""
    try:
        return client.renew(players_token("p", 1))
    except ServerError as error:
        if "has expired" not in error.message:
            raise
        return None


def test_a_refused_report_says_where_its_actor_is_and_a_token_that_expires_ends_it(tmp_path):
    with (
        serving(field(tmp_path), env=WITH_TOKENS) as server,
        BlockingClient(server.address, token=players_token("p")) as client,
    ):
        me = client.query("actor", actor="p")
        client.report(["p", 50, 1])
        with pytest.raises(ServerError, match="too far") as refused:
            until(client.poll)
        assert (refused.value.actor, refused.value.at) == (me["id"], [me["x"], me["y"], 0])
        with pytest.raises(TypeError):
            client.report(["p", object(), 1])
        assert until(lambda: renewed_briefly(client))["expires"] < time.time() + 2
        with pytest.raises(ServerError, match="has expired"):
            until(client.poll)
        client.report(["p", 1, 1])
        with pytest.raises(ConnectionError):
            client.query("actors")


def test_what_is_sent_is_applied_in_order_through_a_reconnection_and_refusals_reach_poll():
    def meddle(relay, message):
        if len(relay.asked) == 1 and relay.request_of(message) == "damage":
            raise Cut

    with serving("--paused") as server, closing(Relay(server.port, meddle)) as relay:
        with BlockingClient(str(relay.port)) as client:
            health, blow = client.query("actor", actor="sentry")["health"], {"do": "damage"}
            for amount in range(1, 9):
                client.send(blow | {"target": "sentry", "amount": amount})
                client.poll(0.03)
            client.send(blow | {"target": "nobody", "amount": 1})
            assert client.query("actor", actor="sentry")["health"] == health - 36
            with pytest.raises(ServerError, match="nobody"):
                client.poll()
            client.connect().poll()
        amounts = [one["command"]["amount"] for one in relay.asked[1] if "command" in one]
        assert amounts == [*range(1, 9), 1]


def test_an_owned_actor_that_has_gone_is_asked_for_only_once():
    def meddle(relay, message):
        if relay.request_of(message) == "query" and message["ref"] not in cut:
            cut.add(message["ref"])
            raise Cut

    cut, spawn = set(), {"do": "spawn", "type": "player", "side": "players", "at": [30, 20]}
    with serving("--paused") as server, closing(Relay(server.port, meddle)) as relay:
        with BlockingClient(str(relay.port)) as client:
            kept, gone = (client.command(spawn, own={"grace": 60})["id"] for _ in range(2))
            client.command({"do": "remove", "actor": gone})
            for _ in range(2):
                client.query("digest")
        owned = [[one["actor"] for one in asked if one["op"] == "own"] for asked in relay.asked]
        assert owned == [[], [kept, gone], [kept]]


def test_polling_says_when_the_server_has_gone_for_good():
    async def play(server):
        async with Client(server.address, reconnect=0) as client:
            await client.poll()
            await asyncio.gather(*(client.query("actors") for _ in range(3)))
            server.kill()
            with pytest.raises(ConnectionError):
                await client.poll(30)

    with serving(killed=True) as server:
        asyncio.run(play(server))


def test_events_do_not_pile_up_for_a_program_that_never_takes_them():
    mirror, frame = Mirror(), {"full": False, "things": NO_THINGS, **NO_THINGS}
    mirror.apply(frame | {"tick": 0, "entered": [{"id": 1, "x": 0, "y": 0}]}, 30)
    for tick in range(1, 300):
        mirror.apply(frame | {"tick": tick, "events": [{"tick": tick}] * 100}, 30)
    due = mirror.due(float("inf"))
    assert due[0] == ("entered", mirror.actors[1]) and 100 <= len(due) < 5000


def test_nobody_is_found_by_name_if_names_are_not_streamed():
    mirror, frame = Mirror(), {"tick": 0, "full": True, "things": NO_THINGS, **NO_THINGS}
    mirror.apply(frame | {"entered": [{"id": 1, "x": 0, "y": 0}]})
    assert mirror.named("sentry") is None


def test_an_unknown_engine_is_refused_with_those_that_there_are():
    with pytest.raises(ValueError, match='"Unity" should be one of garrison, godot, unity'):
        Axes("Unity")


def test_the_client_alone_has_the_version_of_the_whole():
    whole, alone = (ROOT / folder / "pyproject.toml" for folder in ("", "protocol"))
    assert (
        len({tomllib.loads(one.read_text())["project"]["version"] for one in (whole, alone)}) == 1
    )


def test_writing_a_client_again_replaces_its_files_and_keeps_the_users(tmp_path):
    for name in ("garrison.mjs", "mine.mjs"):
        (tmp_path / name).write_text("old")
    assert garrison("client", "js", tmp_path).returncode == 0
    assert (tmp_path / "mine.mjs").read_text() == "old"
    assert "class Client" in (tmp_path / "garrison.mjs").read_text()
    refused = garrison("client", "js", tmp_path / "mine.mjs" / "below")
    assert refused.returncode == 2 and "mine.mjs" in refused.stderr
