"""What many clients need: packed frames, keys, owners, batches, reconnects and the load test."""

import random
import urllib.request

import pytest
from chaos import TELLING, random_command
from clusters import free_ports

from garrison.protocol import BlockingClient
from garrison.protocol.frames import Mirror
from garrison.protocol.packed import Unpacker
from garrison.server import World
from scenes import scene_text
from wire import Wire, by_id, field, serving, until

PLAYER = {"do": "spawn", "type": "player", "side": "players", "at": [5, 1]}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with serving(field(tmp_path_factory.mktemp("field")), "--paused") as server:
        yield server


def assert_alike(packed, plain):
    assert packed.keys() == plain.keys()
    for number, record in plain.items():
        assert packed[number].keys() == record.keys()
        for name, value in record.items():
            if name in ("heading", "look"):
                assert abs((packed[number][name] - value + 180) % 360 - 180) < 0.71
            else:
                near = pytest.approx(value, abs=0.0061) if isinstance(value, float) else value
                assert packed[number][name] == near, name


@pytest.mark.parametrize(
    ("scenario", "view"),
    [
        (["brawl"], {}),
        (["village"], {"extra_fields": ["velocity_x", "velocity_y", "pitch"]}),
        (["stealth"], {"area": [20, 0, 45, 30]}),
        (["siege", "--npcs=360"], {}),
    ],
)
def test_packed_frames_say_what_plain_ones_do(scenario, view):
    rng, twin = random.Random(1), World.load("village" if "village" in scenario else "brawl")
    verbs = TELLING if "village" in scenario else None
    with serving(*scenario, "--paused") as server:
        plain, packed, mirror = Wire(server), Wire(server), Mirror()
        unpacker, events = Unpacker(packed.welcome), []
        plain.subscribe(**view)
        mirror.apply(unpacker.expand(packed.subscribe(encoding="packed", **view)))
        for _ in range(40):
            plain.ask(op="command", command=random_command(rng, twin, verbs))
            plain.ask(op="step", ticks=rng.randint(1, 9))
            packed.send(op="status")
            while (message := packed.read())["op"] == "frame":
                mirror.apply(unpacker.expand(message))
                events += message["events"]
            assert_alike(mirror.actors, plain.actors)
            assert_alike(mirror.things, plain.things)
        assert mirror.actors and events
        assert events[-20:] == plain.events()[-20:]


def test_a_subscription_can_choose_its_fields(server):
    wire = Wire(server)
    player = wire.do("spawn", type="player", side="players", at=[9, 1])
    number = player["result"]["id"]
    wire.subscribe(fields=["x"])
    assert wire.actors[number] == {"id": number, "x": 9}
    wire.do("set", actor=number, health=5)
    assert wire.frames[-1]["changed"] == []
    assert "fields" in wire.ask(op="subscribe", fields=["hue"])["message"]


def test_a_key_is_applied_once_on_any_connection(server):
    first = Wire(server).ask(op="command", key="once", command=PLAYER)
    wire = Wire(server)
    before = wire.query("actors")
    assert wire.ask(op="command", key="once", command=PLAYER) == first
    assert wire.query("actors") == before


def test_a_batch_answers_each_command_and_goes_on_past_a_bad_one(server):
    wire = Wire(server)
    commands = [PLAYER | {"name": "b"}, {"do": "fly"}, {"do": "place", "actor": "b", "at": [7, 1]}]
    answers = wire.ask(op="batch", commands=commands)["result"]
    assert [answer.get("code") for answer in answers] == [None, "unknown_command", None]
    assert wire.query("actor", actor="b")["x"] == 7
    assert wire.ask(op="batch", commands=[{}] * 4097)["code"] == "limit"


def test_an_owned_actor_goes_or_stays_with_its_connection_as_asked(server):
    owner, heir = Wire(server), Wire(server)
    terms = {"goes": {}, "stays": {"on_close": "stay"}, "passes": {}, "waits": {"grace": 600}}
    for name, own in terms.items():
        owner.ask(op="command", command=PLAYER | {"name": name}, own=own)
    heir.ask(op="own", actor="passes")
    owner.close()
    names = lambda: {actor["name"] for actor in heir.query("actors")} & terms.keys()  # noqa: E731
    until(lambda: "goes" not in names())
    assert names() == {"stays", "passes", "waits"}


def test_a_client_comes_through_a_kill_with_every_event_and_its_actor(tmp_path):
    arguments = field(tmp_path), "--paused", "--data", tmp_path / "data"
    arguments += (f"--port={free_ports(1)[0]}",)
    with serving(*arguments, killed=True) as first:
        client = BlockingClient(first.address)
        client.subscribe(encoding="packed")
        mine = client.command(PLAYER, own={})["id"]
        client.step(3)
    with serving(*arguments) as second:
        Wire(second).ask(op="command", command=PLAYER | {"name": "meanwhile"})
        client.command(PLAYER | {"name": "after"})
        assert client.mirror.actors.keys() == by_id(client.query("actors")).keys()
        events = []
        while len(events) < 3:
            events += [event for event in client.frame()["events"] if event["kind"] == "spawned"]
        assert [event["actor"] for event in events] == sorted(client.mirror.actors)[-3:]
        wire = Wire(second)
        client.close()
        until(lambda: mine not in by_id(wire.query("actors")))


def test_metrics_count_what_happened(server):
    def read():
        with urllib.request.urlopen(
            f"http://127.0.0.1:{server.ports['http_port']}/metrics"
        ) as page:
            lines = page.read().decode().splitlines()
        return {line.split()[0]: float(line.split()[1]) for line in lines if line[0] != "#"}

    wire, before = Wire(server), read()
    wire.subscribe()
    wire.ask(op="step", ticks=5)
    wire.ask(op="dance")
    grown = {name: value - before.get(name, 0) for name, value in read().items()}
    assert grown["garrison_tick"] == grown["garrison_tick_seconds_count"] == 5
    assert grown['garrison_refusals_total{code="unknown_op"}'] == 1
    assert grown["garrison_sent_bytes_total"] > 0
    assert grown['garrison_system_seconds_total{system="frames"}'] > 0


def test_actors_and_things_on_an_upper_floor_stream_its_height_in_both_encodings(tmp_path):
    upstairs = scene_text("......... .........", floors={3: "A.......p +........"})
    (tmp_path / "a.toml").write_text(upstairs + "[types.soldier]\nweapon = 'bow'")
    with serving(tmp_path / "a.toml", "--paused") as server:
        for encoding in ("plain", "packed"):
            with BlockingClient(server.address) as client:
                client.subscribe(encoding=encoding)
                if encoding == "plain":
                    while len(client.mirror.things) < 2:
                        assert client.step()["tick"] < 200
                    client.command({"do": "drop", "actor": "A"})
                heights = {thing["kind"]: thing["z"] for thing in client.mirror.things.values()}
                assert 3.5 < heights.pop("projectile") < 5
                assert heights == {"door": 3, "drop": 3} and client.mirror.named("p")["z"] == 3


@pytest.mark.parametrize("encoding", ["plain", "packed"])
def test_an_obstacle_enters_moves_turns_and_leaves(encoding, tmp_path):
    cart = {"do": "obstacle", "name": "cart"}
    with serving(field(tmp_path), "--paused") as server, BlockingClient(server.address) as client:
        client.subscribe(encoding=encoding)
        for change in ({"at": [5, 1], "size": [2, 1, 1.5]}, {"velocity": [-3, 0]}, {"heading": 45}):
            client.command(cart | change)
            client.step(3)
            (streamed,), (wanted,) = client.mirror.things.values(), client.query("things")
            assert streamed == pytest.approx(wanted, abs=0.02)
        assert (wanted["x"], wanted["heading"]) == (4.4, 45)
        client.command(cart | {"remove": True})
        client.step()
        assert not client.mirror.things
