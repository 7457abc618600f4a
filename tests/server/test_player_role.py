"""What a player's token may do and see, from a server and through a gateway."""

import contextlib
import os
import random
import time

import jwt
import msgpack
import pytest
from chaos import random_command
from watching import Watcher

from garrison.config import ScenarioError
from garrison.protocol.messages import REQUESTS, Subscribe
from garrison.server import World
from garrison.server.net.subscription import Subscription
from garrison.systems.core import COMMANDS, EVENTS, QUERIES, CommandError, players
from garrison.systems.core.fields import FIELDS
from scenes import open_ground, scene, scene_text
from wire import Wire, garrison, reached, serving, until

SECRET, GAME = "a secret of more than thirty-two letters", "the-token-of-the-game"
ENV = os.environ | {"GARRISON_PLAYER_SECRET": SECRET, "GARRISON_TOKEN": GAME}
PLUGIN = '''
from garrison.systems.plugins import Command, Query, command, event, query
WAVED = event("waved", "An actor has waved.")
@command("wave")
class Wave(Command):
    """Waves."""
    FOR_PLAYERS = ("actor", "target")
    actor: str
    target: str | None = None
    hard: bool = False
    def apply(self, game):
        game.actor(self.actor).emit(WAVED)
        return {"by": self.actor}
@command("smite")
class Smite(Wave):
    """Is no wave, though it extends one."""
@command("boom")
class Boom(Command):
    """Has a bug."""
    FOR_PLAYERS = ()
    def apply(self, game):
        raise RuntimeError("hunter2")
@command("dither")
class Dither(Command):
    """Has a check that returns nothing."""
    FOR_PLAYERS = ()
    def for_player(self, game, player):
        pass
    def apply(self, game):
        pass
@query("crash")
class Crash(Query):
    """Has a bug."""
    FOR_PLAYERS = ()
    def apply(self, game):
        raise RuntimeError("hunter2")
@query("score")
class Score(Query):
    """Gives a score."""
    FOR_PLAYERS = ()
    def apply(self, game):
        return 7
@query("secrets")
class Secrets(Score):
    """Tells all."""
'''
SLOW = '''
import time
from garrison.systems.plugins import System, system
@system("slow")
class Slow(System):
    """Makes a tick three times too long."""
    def process(self):
        time.sleep(0.1)
'''
# By name: the commands that a player may send. Any other that is ever added must be refused.
ALLOWED = {
    *("attack", "block", "carry", "context_action", "counter", "detach", "door", "drop", "mount"),
    *("move", "pick_up", "place", "shoot", "steal", "steer", "strike", "use_console", "use_node"),
}
MIND = "step target alert alertness icon detection detecting role morale context band group data"


def token(actor="p", key=SECRET, algorithm="HS256", **claims):
    claims = {"actor": actor, "world": "main", "exp": time.time() + 600} | claims
    return jwt.encode({k: v for k, v in claims.items() if v is not None}, key, algorithm)


@pytest.fixture(scope="module")
def world_server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("players")
    drawing = "\n".join(["p.q.N" + "." * 90 + "F", *["." * 96] * 2])
    friends = {"side": "players", "data": {"loot": 1}}
    toml = "[players]\nradius = 30\nrequests_per_second = 400\nconnections = 3"
    (folder / "field.toml").write_text(scene_text(drawing, toml, N=friends, F=friends, p=friends))
    (folder / "waving.py").write_text(PLUGIN)
    arguments = folder / "field.toml", "--plugin", folder / "waving.py", "--data", folder / "data"
    with serving(*arguments, "--record", folder / "rec", env=ENV) as server:
        yield server
    assert SECRET not in server.logs
    assert garrison("verify", folder / "rec", "--plugin", folder / "waving.py").returncode == 0


@pytest.fixture(scope="module", params=[False, True], ids=["server", "gateway"])
def server(world_server, request):
    with reached(world_server, request.param, env=ENV) as front:
        yield front


@pytest.fixture
def connect(server):
    with contextlib.ExitStack() as stack:
        yield lambda token: stack.enter_context(contextlib.closing(Wire(server, token=token)))
    with contextlib.closing(Wire(server, token=GAME)) as game:
        game.do("place", actor="p", at=[0.5, 0.5])
        until(lambda: game.ask(op="status")["result"]["clients"] == 1)


def test_the_command_makes_a_token_that_the_server_takes(connect):
    made = garrison("token", "--actor", "p", env=ENV).stdout.strip()
    claims = jwt.decode(made, SECRET, ["HS256"])
    assert (claims["actor"], claims["world"]) == ("p", "main")
    assert claims["exp"] == pytest.approx(time.time() + 3600, abs=60)
    welcome = connect(made).welcome
    assert (welcome["role"], welcome["actor"], welcome["world_name"]) == ("player", "p", "main")


def test_a_bad_token_is_refused_with_its_reason(connect):
    head, body, signature = token().split(".")
    for bad, reason in [
        (token(exp=time.time() - 1), "expired"),
        (".".join([head, token("q").split(".")[1], signature]), "altered"),
        (token(key="another secret of more than 32 letters"), "another secret"),
        (token(key=None, algorithm="none"), "HS256"),
        (f"{head}.{body}.", "altered"),
        (token(world="other"), "another world"),
        (token(exp=None), '"exp"'),
        (token(exp="soon"), "wrong"),
        (token(7), '"actor"'),
        (token("p\0"), '"actor"'),
        ("a.b.c", "wrong"),
        (None, "missing"),
    ]:
        wire = connect(bad)
        assert wire.welcome["code"] == "unauthorized" and reason in wire.welcome["message"]
        assert wire.read() is None
    assert connect(token(aud="game", iat=time.time() + 99, guild="x")).welcome["role"] == "player"


def test_a_connection_ends_with_its_token_unless_that_is_renewed(connect):
    def renewed_in_time():
        """After a stall the token may have expired first, and then it begins again."""
        brief = token(exp=int(time.time()) + 2)
        pair = connect(brief), connect(brief)
        answer = pair[1].welcome
        if answer["op"] == "welcome":
            answer = pair[1].ask(op="renew", token=token())
        return "expired" not in answer.get("message", "") and (*pair, answer)

    ending, renewing, renewal = until(renewed_in_time)
    assert ending.welcome["op"] == "welcome" and renewal["result"]["expires"] > time.time() + 500
    assert renewing.ask(op="renew", token=token("q"))["code"] == "forbidden"
    assert renewing.ask(op="renew", token=GAME)["code"] == "forbidden"
    assert renewing.ask(op="hello", version=1, token=token("q"))["code"] == "forbidden"
    assert "expired" in ending.read()["message"] and ending.read() is None
    assert renewing.query("actor", actor="p")["name"] == "p"


def test_every_message_command_and_query_is_refused_unless_it_is_for_players(connect):
    wire, game = connect(token()), connect(GAME)
    own = {"hello", "renew", "confirm", "subscribe", "report", "command", "batch", "query"}
    for op in [*REQUESTS.keys() - own, "relay"]:
        assert wire.ask(op=op)["code"] == "forbidden", op
    for verb in [*COMMANDS.keys() - COMMANDS.plugins - ALLOWED, "smite"]:
        assert wire.do(verb, actor="p")["code"] == "forbidden", verb
    for what in [*QUERIES.keys() - QUERIES.plugins - {"actor", "actors", "things"}, "secrets"]:
        assert wire.ask(op="query", what=what)["code"] == "forbidden", what
    for who in ("q", game.query("actor", actor="q")["id"], "nobody"):
        for verb in ALLOWED:
            answer = wire.do(verb, **{COMMANDS[verb].ACTS_AS: who})
            assert answer["code"] == "forbidden" and '"p" alone' in answer["message"], verb
        assert wire.ask(op="query", what="actor", actor=who)["code"] == "forbidden"
    assert wire.do("place", actor="p", at=[1, 1], visibility=0)["code"] == "forbidden"
    batch = [{"do": "block", "actor": "p"}, {"do": "damage", "target": "q", "amount": 9}]
    assert wire.ask(op="batch", commands=batch)["code"] == "forbidden"
    assert wire.ask(op="command", command={"do": "spawn"}, own={})["code"] == "forbidden"


def test_a_plugin_says_which_fields_of_its_own_are_for_players(connect):
    wire = connect(token())
    wire.subscribe()
    assert wire.do("wave")["result"] == {"by": "p"} and wire.query("score", after_frame=True) == 7
    assert "waved" not in [event["kind"] for event in wire.events()]
    assert wire.do("wave", target="q")["op"] == "result"
    assert [wire.do("wave", **more)["code"] for more in ({"hard": True}, {"actor": "q"})] == [
        "forbidden"
    ] * 2
    far, absent = (wire.do("wave", target=who) for who in ("F", "G"))
    assert far == absent and far["code"] == "not_found"


def test_what_a_plugin_raises_is_told_to_the_game_and_not_to_a_player(tmp_path):
    (plugin := tmp_path / "waving.py").write_text(PLUGIN)
    (file := tmp_path / "field.toml").write_text(scene_text("p."))
    with serving(file, "--plugin", plugin, env=ENV, failing=True) as server:
        for given in (token(), GAME):
            wire = Wire(server, token=given)
            for error in (wire.do("boom"), wire.ask(op="query", what="crash")):
                assert error["code"] == "internal"
                assert ("hunter2" in error["message"]) == (given == GAME)
        assert Wire(server, token=token()).do("dither")["code"] == "internal"
    assert "should return what to apply" in server.logs


def test_a_batch_with_a_forbidden_command_names_it_and_applies_nothing(connect):
    wire, commands = connect(token()), [{"do": "place", "at": [1, 1]}, {"do": "remove"}]
    assert wire.ask(op="batch", commands=commands)["message"].startswith("commands[1]: remove:")
    assert wire.query("actor")["x"] == 0.5


def test_a_removed_player_is_told_so_and_then_sees_and_learns_nothing(connect):
    game, wire = connect(GAME), connect(token("gone"))
    own = game.do("spawn", type="player", side="players", name="gone", at=[8, 1])["result"]["id"]
    assert len(wire.subscribe()["entered"]) == 4
    game.do("remove", actor="gone")
    until(lambda: wire.read() and not wire.actors)
    assert [one["actor"] for one in wire.events() if one["kind"] == "removed"] == [own]
    wire.frames.clear()
    game.do("damage", target="q", amount=1)
    game.do("set", actor="q", health=100)
    wire.send(op="report", places=[["gone", 8, 1]])
    assert wire.answer()["message"] == 'report: actor: "gone" is not in the world'
    tick = game.ask(op="status")["tick"]
    until(lambda: wire.read()["tick"] > tick)
    assert not wire.actors and not wire.events()


def test_a_token_for_an_npc_shows_nothing(connect):
    wire = connect(token("N"))
    assert not wire.subscribe()["entered"]
    wire.send(op="report", places=[["N", 4, 1]])
    assert (error := wire.answer())["code"] == "forbidden" and "at" not in error


def test_it_is_sent_what_is_near_and_no_mind(connect):
    wire, game = connect(token()), connect(GAME)
    for asked in (
        {"area": [0, 0, 99, 9]},
        {"follow": "F"},
        {"fields": ["step"]},
        {"events": ["spotted"]},
    ):
        assert wire.subscribe(**asked)["code"] == "forbidden"
    assert wire.subscribe(radius=500)["radius"] == 30
    for who in "NF":
        game.do("damage", target=who, amount=1)
        game.do("set_alert", actor=who, alert="high")
    listed = wire.query("actors", after_frame=True)
    assert listed == sorted(wire.actors.values(), key=lambda actor: actor["id"])
    own, *others = listed
    assert [one["name"] for one in listed] == ["p", "q", "N"] and own["data"] == {"loot": 1}
    assert not any(set(MIND.split()) & one.keys() for one in others)
    assert [(one["kind"], one["target"]) for one in wire.events()] == [("hit", others[1]["id"])]


def test_a_move_too_fast_is_refused_with_where_the_actor_is(connect):
    wire, game = connect(token()), connect(GAME)
    wire.send(op="report", places=[["p", 1.0, 1.0]])
    assert wire.query("actor", actor="p")["x"] == 1
    wire.send(op="report", places=[["p", 20, 1]])
    refusal = wire.read()
    assert (refusal["ref"], refusal["code"], refusal["at"]) == ("report", "refused", [1, 1, 0])
    assert "faster than" in wire.do("place", actor="p", at=[20, 1])["message"]
    for row in (["F", 90, 1], ["p", 1, 1, 0, 0, 0, 0, None, None, None, 0.0]):
        wire.send(op="report", places=[row])
        refusal = wire.read()
        assert refusal["code"] == "forbidden" and refusal.get("at", [1])[0] == 1
    assert [game.query("actor", actor=who)["x"] for who in "pF"] == [1, 95.5]


@pytest.mark.parametrize("overloaded", [True, False])
def test_a_player_is_not_blamed_for_the_ticks_that_a_server_has_lost(tmp_path, overloaded):
    """It covers two ticks' run in each tick. The twin world is stepped, and so loses no time."""
    (tmp_path / "slow.py").write_text(SLOW)
    (tmp_path / "lane.toml").write_text(scene_text("p" + open_ground(60, 3)[1:]))
    how = ("--plugin", tmp_path / "slow.py") if overloaded else ("--paused",)
    with serving(tmp_path / "lane.toml", *how, env=ENV) as server:
        game, wire = Wire(server, token=GAME), Wire(server, token=token())
        stride, refusals = 2 * game.query("types")["player"]["speed"]["run"] / 30, []
        answer = wire.ask(op="query", ref=1, what="actor")
        first = answer["tick"]
        while answer["tick"] < first + 30:
            if not overloaded:
                game.ask(op="step", ticks=1)
            wire.send(op="report", places=[["p", 0.5 + (answer["tick"] - first) * stride, 0.5]])
            answer = wire.ask(op="query", ref=1, what="actor")
            while answer["ref"] == "report":
                refusals.append(answer["message"])
                answer = wire.answer()
        assert bool(refusals) != overloaded and all("faster than" in one for one in refusals)


def test_its_keys_are_its_own(connect, server):
    key, block = f"key {server.port}", {"do": "block", "actor": "p"}
    wire, game = connect(token()), connect(GAME)
    first = wire.ask(op="command", key=key, command=block)
    assert game.ask(op="command", key=key, command=block | {"actor": "q"})["op"] == "result"
    assert connect(token("q")).ask(op="command", key=key, command={"do": "block"})["op"] == "result"
    assert connect(token()).ask(op="command", key=key, command=block) == first


def test_a_flood_a_large_message_and_too_many_connections_harm_only_their_sender(connect):
    flooder, large, other = connect(token()), connect(token()), connect(token("q"))
    connect(token())
    assert "players.connections" in connect(token()).welcome["message"]
    assert large.ask(op="query", what="x" * 6000)["code"] == "too_large"
    body = msgpack.packb({"op": "command", "command": {"do": "block"}})
    with contextlib.suppress(ConnectionError):
        flooder.socket.sendall((len(body).to_bytes(4) + body) * 20_000)
    assert other.do("block")["op"] == "result"
    answers = list(iter(flooder.read, None))
    assert answers[-1]["code"] == "rate_limited" and "far past" in answers[-1]["message"]
    assert 1400 <= len(answers) < 10_000


def test_whatever_a_player_sends_moves_nobody_else_and_no_faster():
    world, rng, done = World.load("stealth"), random.Random(3), set()
    name = next(actor["name"] for actor in world.actors() if actor["type"] == "player")
    for _ in range(2500):
        command, before = random_command(rng, world), world.actors()
        if command["do"] in ALLOWED and rng.random() < 0.7:
            command[COMMANDS[command["do"]].ACTS_AS] = name
        try:
            world._command_as(name, command)
        except CommandError:
            continue
        done.add(command["do"])
        for was, now in zip(before, world.actors(), strict=True):
            assert abs(was["x"] - now["x"]) <= (3 if was["name"] == name else 0)
    assert len(done) >= 3 and done <= ALLOWED


def test_the_lists_name_only_what_there_is():
    for table, names in players.PUBLIC_FIELDS.items():
        assert set(names.split()) <= {field.name for field in FIELDS[table]}
    assert {*players.PUBLIC_EVENTS.split(), *players.OWN_EVENTS.split()} <= EVENTS.keys()
    for model in (*COMMANDS.values(), *QUERIES.values()):
        assert set(players.allowed_fields(model) or ()) <= model.model_fields.keys()
    with pytest.raises(ScenarioError, match=r'players\.fields.*unknown field "icn".*icon'):
        scene("p", '[players]\nfields = ["icn"]')


@pytest.mark.parametrize("key", ["fields", "events", "refused"])
def test_a_reload_with_an_unknown_name_for_players_changes_nothing(tmp_path, key):
    (file := tmp_path / "field.toml").write_text(scene_text("p."))
    with serving(file, "--no-watch") as server:
        file.write_text(scene_text("p.", f'[players]\n{key} = ["stael"]'))
        error = Wire(server).ask(op="reload")
        assert error["code"] == "refused" and f"players.{key}[0]: unknown" in error["message"]


def test_a_server_for_players_alone_says_so_to_another_token(tmp_path):
    (file := tmp_path / "field.toml").write_text(scene_text("p."))
    with serving(file, env=os.environ | {"GARRISON_PLAYER_SECRET": SECRET}) as server:
        error = Wire(server, hello=False).ask(op="hello", version=1, token=GAME)
        assert error["code"] == "unauthorized" and "only a player's token" in error["message"]


def test_a_player_opens_a_door_within_reach_but_no_lock():
    doors = {"near": [2.5, 0.5], "far": [12.5, 0.5], "locked": [0.5, 1.5]}
    states = {name: "locked" if name == "locked" else "closed" for name in doors}
    ground = {"doors": {name: {"at": at, "state": states[name]} for name, at in doors.items()}}
    world = scene("p" + open_ground(20, 3)[1:], ground=ground).world
    assert world._command_as("p", {"do": "door", "door": "near", "state": "open"})
    for door, state, text in (
        ("far", "open", "reach"),
        ("locked", "open", "locked"),
        ("near", "locked", "lock it"),
    ):
        with pytest.raises(CommandError, match=text):
            world._command_as("p", {"do": "door", "door": door, "state": state})


def test_by_senses_it_is_sent_only_whom_it_could_see_or_hear():
    rules = '[players]\nsees = "senses"\nfields = ["icon"]'
    world = scene(
        """
        p....v..................
        ########################
        h.....................f.
        """,
        rules,
    )
    watcher, game = Watcher(world.world, player="p", encoding="compact"), world.world._game

    def looks():
        watcher.step()
        game.core.replication.scan()
        game.core.replication.publish_perceptions([game.actors.find("p").handle], 50, 0)
        hit = [one["target"] for one in watcher.look(scans=False)["events"] if one["kind"] == "hit"]
        return "".join(sorted(actor["name"] for actor in watcher.mirror.actors.values())), hit

    for who in "vh":
        world.do("damage", target=who, amount=1)
    assert looks() == ("pv", [world.id("v")]) and "icon" in watcher.mirror.named("v")
    with pytest.raises(CommandError, match="no such actor in view"):
        world.world._command_as("p", {"do": "attack", "target": "h"})
    for who in "hf":
        world.do("place", actor=who, at=world.at(who), velocity=[4, 0], gait="run")
    assert looks()[0] == "hpv"
    world.do("hide", actor="v")
    world.run(2)
    assert looks()[0] == "p"


def test_a_player_that_is_teleported_is_still_told_of_its_own_death_and_of_no_other():
    world = scene("pq" + open_ground(200, 1)[2:])
    watcher = Watcher(world.world, player="p")
    watcher.look()
    for who in "pq":
        world.do("damage", target=who, amount=1000)
    watcher.step()
    world.do("set", actor="p", health=100)
    world.do("place", actor="p", at=[190, 0.5])
    died = [one["actor"] for one in watcher.look()["events"] if one["kind"] == "died"]
    assert died == [world.id("p")]


def test_since_brings_a_players_own_events_from_far_away_and_no_others():
    world = scene("pq" + open_ground(200, 1)[2:])
    watcher = Watcher(world.world, player="p")
    for who in "pq":
        world.do("damage", target=who, amount=1)
    watcher.step()
    world.do("place", actor="p", at=[190, 0.5])
    back = Watcher(world.world, player="p", beside=watcher)
    back.subscription = Subscription(watcher.audience.source, Subscribe(), 0, "p")
    hit = [one["target"] for one in back.look()["events"] if one["kind"] == "hit"]
    assert hit == [world.id("p")]


@pytest.mark.parametrize(
    ("loudness", "away", "heard"), [(1, 2, True), (0.1, 2, False), (1, 20, False), (8, 20, True)]
)
def test_by_senses_an_attack_is_heard_as_far_as_its_weapon_carries(loudness, away, heard):
    rows = ["p..", "###", *["..."] * (away - 2), "q.."]
    world = scene("\n".join(rows), f"[parts.weapon.sword]\nloudness = {loudness}")
    world.do("strike", actor="q")
    game = world.world._game
    listener, attacker = (game.actors.find(name).handle for name in "pq")
    assert game.core.replication.perceives(listener, attacker) == heard


def test_by_senses_an_unconscious_body_is_not_heard():
    world = scene("p..\n###\nA..")
    world.do("set", actor="A", unconscious=True)
    game = world.world._game
    assert not game.core.replication.perceives(*(game.actors.find(name).handle for name in "pA"))


def test_by_senses_an_old_since_brings_only_its_own_events():
    world = scene("p.v", '[players]\nsees = "senses"')
    watcher, game = Watcher(world.world, player="p"), world.world._game
    for who in "vp":
        world.do("damage", target=who, amount=1)
    watcher.step(90)
    game.core.replication.scan()
    game.core.replication.publish_perceptions([game.actors.find("p").handle], 50, 0)
    frame = watcher.look(scans=False)
    hits = [event["target"] for event in frame["events"] if event["kind"] == "hit"]
    assert len(frame["entered"]) == 2 and hits == [world.id("p")]


def test_a_subscription_waits_for_its_actor_and_a_door_has_a_rate(connect):
    wire, game = connect(token("late", sub=123, jti=5)), connect(GAME)
    assert wire.subscribe(follow=999)["code"] == "not_found" and wire.subscribe()["entered"] == []
    own = game.do("spawn", type="player", side="players", name="late", at=[60, 1])["result"]["id"]
    until(lambda: wire.read() and own in wire.actors)
    game.do("remove", actor="late")
    doors = [{"do": "door", "door": "a", "state": "open"}] * 41
    assert wire.ask(op="batch", commands=doors)["code"] == "rate_limited"
