"""HTTP, and sessions over WebSocket."""

import asyncio
import json

import aiohttp
import msgpack
import pytest

from wire import Wire, serving


@pytest.fixture(scope="module")
def server():
    with serving("--paused", "--allow-origin=https://game.example") as server:
        yield server


def visit(server, errand):
    async def go():
        base = f"http://127.0.0.1:{server.ports['http_port']}"
        async with asyncio.timeout(60), aiohttp.ClientSession(base) as session:
            return await errand(session)

    return asyncio.run(go())


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("/", 200),
        ("/garrison.mjs", 200),
        ("/healthz", 200),
        ("/readyz", 200),
        ("/%2e%2e/world.py", 404),
    ],
)
def test_pages(server, path, status):
    async def get(session):
        async with session.get(path) as response:
            return response.status

    assert visit(server, get) == status


@pytest.mark.parametrize(
    ("headers", "allowed"),
    [
        ({}, True),
        ({"Host": "localhost:1", "Origin": "http://localhost:1"}, True),
        ({"Origin": "https://game.example"}, True),
        ({"Origin": "https://other.example"}, False),
        ({"Origin": "null"}, False),
        ({"Host": "server:7701"}, True),
        ({"Host": "localhost:1", "Origin": "http://localhost:2"}, False),
        ({"Host": "other.example", "Origin": "http://other.example"}, False),
    ],
)
def test_a_page_elsewhere_cannot_connect(server, headers, allowed):
    async def connect(session):
        try:
            await (await session.ws_connect("/ws", headers=headers)).close()
        except aiohttp.WSServerHandshakeError as error:
            return error.status
        return 101

    assert visit(server, connect) == (101 if allowed else 403)


@pytest.mark.parametrize("as_text", [True, False])
def test_a_websocket_has_the_same_messages_in_the_form_of_its_hello(server, as_text):
    write, read = (json.dumps, json.loads) if as_text else (msgpack.packb, msgpack.unpackb)

    async def talk(session):
        async with session.ws_connect("/ws") as socket:
            send = socket.send_str if as_text else socket.send_bytes
            receive = socket.receive_str if as_text else socket.receive_bytes
            for message in (
                {"op": "hello", "version": 1},
                {"op": "subscribe"},
                {"op": "step", "ref": 1},
                {"op": "x"},
            ):
                await send(write(message))
            await socket.send_str("{")
            answers = [read(await receive()) for _ in range(6)]
            assert (await socket.receive()).type == aiohttp.WSMsgType.CLOSE
            return answers

    answers = visit(server, talk)
    assert [answer.get("code", answer["op"]) for answer in answers] == [
        "welcome",
        "frame",
        "frame",
        "result",
        "unknown_op",
        "bad_frame",
    ]
    assert answers[1]["entered"][0].keys() == Wire(server).query("actors")[0].keys()


def test_a_websocket_that_stops_reading_has_its_frames_skipped():
    with serving("skirmish", "--paused") as server:

        async def stall(session):
            async with session.ws_connect("/ws") as socket:
                for message in ({"op": "hello", "version": 1}, {"op": "subscribe"}):
                    await socket.send_bytes(msgpack.packb(message))
                    await socket.receive()
                Wire(server).ask(op="step", ticks=1500)  # blocks, so nothing is read meanwhile
                frames = [msgpack.unpackb(await socket.receive_bytes())]
                while frames[-1]["tick"] < 1500:
                    frames.append(msgpack.unpackb(await socket.receive_bytes()))
                return len(frames), frames[-1]["full"]

        count, full = visit(server, stall)
        assert count < 1000 and full


def test_a_break_pauses_in_the_tick_that_a_step_changes_and_events_can_be_chosen():
    with serving("--paused") as server:
        wire = Wire(server)
        wire.ask(op="step", ticks=5)
        wire.subscribe(events=["died", "spawned"])
        wire.ask(op="break", actor="sentry")
        wire.do("spawn", type="player", side="players", name="p", at=[2, 24])
        wire.do("move", actor="p", to=[20, 21])
        stopped_at = wire.ask(op="step", ticks=900)["tick"]
        assert wire.query("why", actor="sentry")["history"][-1]["tick"] == stopped_at < 905
        assert [event["kind"] for event in wire.events()] == ["spawned"]
        status = wire.ask(op="status")["result"]
        assert status["paused"] and status["tick_ms"]["senses"] > 0


def test_a_ping_is_answered_during_a_long_step():
    async def talk(session):
        async with session.ws_connect("/ws", autoping=False) as socket:
            await socket.send_json({"op": "hello", "version": 1})
            await socket.receive()
            for _ in range(3000):
                await socket.send_json({"op": "step", "ticks": 10_000})
            await socket.ping()
            return (await socket.receive()).type

    with serving("skirmish", "--npcs=200", "--paused") as server:
        assert visit(server, talk) == aiohttp.WSMsgType.PONG
