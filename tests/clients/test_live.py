"""Every client plays against a real server, over a link that fails in each way."""

import os
import socket
import sys
import zlib
from contextlib import closing
from itertools import count
from unittest.mock import ANY

import pytest
from filelock import FileLock

from garrison.protocol import BlockingClient
from garrison.server.net.catalog import MAIN_WORLD
from scenes import open_ground, scene_text
from wire import field, serving, until

from .drivers import KINDS, recipe
from .relay import Cut, Relay
from .tokens import ADMIN, TOKEN, WITH_TOKENS, players_token
from .writing import framed

NUMBERS = count()
SERVE = sys.executable, "-m", "garrison.server", "serve"
WAYS = "direct", "gateway"
SETTLE = ("settle",)
# Long enough for a client to reconnect. It is only for showing that something does not happen.
LINGER = "wait", 1
EXPIRED = framed({"op": "error", "ref": None, "code": "unauthorized", "message": "has expired"})
# An exit along the east edge, to a world that is not there.
DEAD_END = {
    "areas": {"east": {"rect": [38, 0, 40, 240]}},
    "exits": {"east": {"world": "nowhere", "at": [1, 1]}},
}


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    folder = tmp_path_factory.mktemp("live")
    (folder / "field.toml").write_text(scene_text(open_ground(40, 240), ground=DEAD_END))
    (folder / "cave.toml").write_text(scene_text(open_ground(30, 240)))
    arguments = folder / "field.toml", "--data", folder / "data", "--scenarios", folder
    with serving(*arguments, env=WITH_TOKENS) as server:
        with BlockingClient(server.address, token=ADMIN) as admin:
            admin.create_world("cave", "cave")
        yield server


@pytest.fixture(scope="module")
def gateway(world):
    with serving(world.address, verb="gateway", env=WITH_TOKENS) as gateway:
        yield gateway


@pytest.fixture
def server(request, driver):
    """The clients take turns to go through a gateway in each test, unless CONFORMANCE says."""
    turn = zlib.crc32(request.node.originalname.encode()) + KINDS.index(driver.kind)
    way = os.environ.get("CONFORMANCE") or WAYS[turn % 2]
    assert way in WAYS, f"CONFORMANCE should be one of {WAYS}"
    print(f"The way is {way}.")
    return request.getfixturevalue("gateway" if way == "gateway" else "world")


@pytest.fixture
def hero():
    return f"Zoë 兵 {next(NUMBERS)}"


def at(hero, x):
    """Each hero has a row of its own, since players push each other aside."""
    return hero, x, 1.25 + 2 * (int(hero.split()[-1]) % 119)


def joining(port, hero, patience=20, grace=20):
    spawn = "spawn", *at(hero, 5), grace
    return ("connect", port, patience, TOKEN), spawn, ("subscribe", hero, 10)


@pytest.fixture
def players_hero(server, hero):
    """A hero that the game's own server has spawned, for a client with a player's token."""
    with BlockingClient(server.address, token=TOKEN) as game:
        spawn = {"type": "player", "side": "players", "name": hero, "at": at(hero, 5)[1:]}
        game.command({"do": "spawn", **spawn}, own={"on_close": "remove"})
        yield hero


def problems(printed):
    return [line["problem"] for line in printed if "problem" in line]


def sent(relay, op):
    return [one for asked in relay.asked for one in asked if one["op"] == op]


def answers(printed):
    return [
        line.get("error") or line["result"] for line in printed if {"error", "result"} & {*line}
    ]


def moves(printed):
    return [line for line in printed if "moved" in line]


def to_cave(hero):
    return "transfer", hero, "cave", *at(hero, 20)[1:]


def transfer(server, hero, source, world, x):
    with BlockingClient(server.address, token=TOKEN, world=source) as game:
        game.command({"do": "transfer", "actor": hero, "world": world, "at": at(hero, x)[1:]})


def hits(printed, id):
    events = [line["event"] for line in printed if "event" in line]
    return [one["damage"] for one in events if one["kind"] == "hit" and one["target"] == id]


def shown(printed, hero):
    states = (line for line in printed if "drawn" in line)
    return [next(one for one in state["actors"] if one["name"] == hero) for state in states]


def test_a_player_joins_moves_is_hurt_and_is_removed_after_it_has_gone(driver, server, hero):
    printed = driver.run([
        *joining(server.port, hero, grace=0.5), ("place", *at(hero, 6.5)), ("damage", hero, 7),
        ("damage", "nobody", 1), ("health", hero), SETTLE, ("show",), ("stop",),
    ])  # fmt: skip
    rate, id, *rest = answers(printed)
    assert [rate, *rest] == [30, True, True, True, "not_found", 93, True]
    assert "nobody" in next(line["message"] for line in printed if "error" in line)
    assert printed.count({"entered": id}) == 1 and hits(printed, id) == [7]
    assert shown(printed, hero)[0]["pose"][:2] == [*at(hero, 6.5)[1:]]
    with BlockingClient(server.address, token=TOKEN) as client:
        until(lambda: hero not in [actor["name"] for actor in client.query("actors")])


def test_a_load_puts_the_player_back(driver, server, hero):
    printed = driver.run([
        *joining(server.port, hero), ("save", hero), ("place", *at(hero, 30)), ("damage", hero, 7),
        ("load", hero), SETTLE, ("show",), ("load", "never saved"),
    ])  # fmt: skip
    assert answers(printed)[2:] == [True] * 5 + ["not_found"]
    (actor,) = shown(printed, hero)
    assert (actor["pose"][0], actor["health"]) == (5, 100)
    assert printed.count({"entered": actor["id"]}) == 1 and {"left": actor["id"]} not in printed


@pytest.mark.parametrize("encoding", ["compact", "packed"])
def test_reports_move_a_player_in_the_best_encoding_that_there_is(driver, server, hero, encoding):
    def meddle(relay, message):
        if message["op"] == "welcome" and encoding == "packed":
            return framed({key: message[key] for key in message if key != "shapes"})
        return None

    with closing(Relay(server.port, meddle)) as relay:
        printed = driver.run([
            *joining(relay.port, hero), ("report", *at(hero, 9)), ("report", *at(hero, 6.5)),
            ("health", hero), ("report", "nobody", 1, 1), ("problem", "not_found"), SETTLE,
            ("show",),
        ])  # fmt: skip
    assert answers(printed)[2:] == [True, 100] and problems(printed) == ["not_found"]
    assert shown(printed, hero)[0]["pose"][:2] == [*at(hero, 6.5)[1:]]
    assert [one["encoding"] for one in sent(relay, "subscribe")] == [encoding]
    *_, before, query, after = relay.asked[0]
    assert [one["op"] for one in (before, query, after)] == ["report", "query", "report"]
    assert before.keys() == {"op", "places"} and before["places"][-1][1] == 6.5


def test_a_players_token_may_report_but_not_too_fast(driver, server, players_hero):
    hero = players_hero
    printed = driver.run([
        ("connect", server.port, 20, players_token(hero)), ("subscribe", hero, 10),
        ("report", *at(hero, 5.25)), ("health", hero), ("report", *at(hero, 35)),
        ("problem", "refused"), SETTLE, ("show",), ("damage", hero, 1),
    ])  # fmt: skip
    assert answers(printed) == [30, True, 100, "forbidden"] and problems(printed) == ["refused"]
    assert shown(printed, hero)[0]["pose"][0] == 5.25


def test_a_renewed_token_is_used_to_reconnect_past_a_server_that_is_full(
    driver, server, players_hero
):
    def meddle(relay, message):
        if len(relay.asked) == 1 and relay.request_of(message) == "query":
            raise Cut
        if len(relay.asked) == 2:
            raise Cut(framed({"op": "error", "ref": None, "code": "limit", "message": "full"}))
        if len(relay.asked) == 3:
            raise Cut

    hero = players_hero
    first, second = players_token(hero), players_token(hero, 900)
    with closing(Relay(server.port, meddle)) as relay:
        printed = driver.run([
            ("connect", relay.port, 20, first), ("renew", second), ("renew", "not-a-token"),
            ("renew", players_token("another")), ("health", hero),
        ])  # fmt: skip
    assert answers(printed) == [30, True, "unauthorized", "forbidden", 100]
    assert [one["token"] for one in sent(relay, "hello")] == [first, second, second, second]


def test_a_token_that_has_expired_is_not_tried_again(driver, server, players_hero):
    def meddle(relay, message):
        if message["op"] == "frame":
            raise Cut(framed(message) + EXPIRED)

    hero = players_hero
    with closing(Relay(server.port, meddle)) as relay:
        printed = driver.run([
            ("connect", relay.port, 20, players_token(hero)), ("subscribe", hero, 10),
            ("problem", "unauthorized"), ("wait", 0.5), ("report", *at(hero, 5)), ("health", hero),
        ])  # fmt: skip
    assert problems(printed).count("unauthorized") == 1 and len(relay.asked) == 1
    assert answers(printed)[-1] == "disconnected"


def test_a_token_that_was_renewed_too_late_is_used_to_reconnect(driver, server, players_hero):
    def meddle(relay, message):
        if len(relay.asked) == 1 and relay.request_of(message) == "renew":
            raise Cut(EXPIRED)

    first, second = players_token(players_hero), players_token(players_hero, 900)
    with closing(Relay(server.port, meddle)) as relay:
        printed = driver.run([("connect", relay.port, 20, first), ("renew", second)])
    assert answers(printed) == [30, True] and problems(printed) == []
    assert [one["token"] for one in sent(relay, "hello")] == [first, second]


def test_only_the_latest_of_a_burst_of_reports_is_sent(driver, server, hero):
    def reported():
        return [row[1] for one in sent(relay, "report") for row in one["places"]]

    burst = [("report", *at(hero, 6 + step / 64)) for step in range(65)]
    with closing(Relay(server.port)) as relay:
        driver.run([*joining(relay.port, hero), SETTLE, *burst, SETTLE])
    until(lambda: 7 in reported())  # the relay may not have read all that the client sent
    assert len(reported()) < 20 and reported()[-1] == 7


def test_a_wrong_token_is_refused_once(driver, server):
    with closing(Relay(server.port)) as relay:
        printed = driver.run([("connect", relay.port, 20, "not-the-token-at-all")])
    assert answers(printed) == ["unauthorized"] and len(relay.asked) == 1


def test_a_server_that_comes_back_with_another_version_is_not_tried_again(driver, server, hero):
    def meddle(relay, message):
        if len(relay.asked) > 1:
            refusal = {"op": "error", "code": "unsupported_version", "message": "speaks 2"}
            raise Cut(framed(refusal | {"ref": message.get("ref")}))
        if relay.request_of(message) == "damage":
            raise Cut(framed(message))

    with closing(Relay(server.port, meddle)) as relay:
        refused = "problem", "unsupported_version"
        printed = driver.run([*joining(relay.port, hero), ("damage", hero, 7), refused, LINGER])
    assert problems(printed).count("unsupported_version") == 1 and len(relay.asked) == 2


def test_a_command_whose_answer_is_lost_is_applied_once_and_no_event_is_lost(driver, server, hero):
    def meddle(relay, message):
        if len(relay.asked) == 1 and relay.request_of(message) == "damage":
            raise Cut(framed(message)[:9])
        if len(relay.asked) == 2 and relay.request_of(message) == "step":
            raise Cut
        if len(relay.asked) == 1 and message.get("events") and len(sent(relay, "command")) > 1:
            return b""
        return None

    with closing(Relay(server.port, meddle)) as relay:
        printed = driver.run([
            *joining(relay.port, hero, grace=4), ("damage", hero, 7), ("health", hero), ("step", 1),
            ("wait", 4.5), ("health", hero), SETTLE,
        ])  # fmt: skip
    _, id, *rest = answers(printed)
    # The last answer comes after the `grace`, so the player was owned again.
    assert rest == [True, True, 93, "disconnected", 93]
    assert hits(printed, id) == [7] and printed.count({"entered": id}) == 1
    assert [[one["op"] for one in asked].count("step") for asked in relay.asked] == [0, 1, 0]


@pytest.mark.parametrize("code", ["bad_frame", "too_large"])
def test_it_reports_a_broken_frame_and_mends_itself(driver, server, hero, code):
    def meddle(relay, message):
        if message["op"] == "welcome":  # as from an older server
            return framed({key: message[key] for key in message if key != "world_name"})
        if len(relay.asked) == 1 and message["op"] == "frame" and not message["full"]:
            encoding = "compact" if "compact" in message else "packed"
            return framed(message | {encoding: b"\xff"}) if code == "bad_frame" else b"\xff" * 4
        return None

    with closing(Relay(server.port, meddle)) as relay:
        printed = driver.run([
            *joining(relay.port, hero), ("problem", code), SETTLE, ("place", *at(hero, 6)), SETTLE,
            ("show",),
        ])  # fmt: skip
    assert problems(printed).count(code) == 1
    assert len(relay.asked) == 2 and shown(printed, hero)[0]["pose"][0] == 6


def test_nothing_stale_stays_in_view_if_the_followed_actor_has_gone(driver, server, hero):
    def meddle(relay, message):
        if len(relay.asked) == 1 and relay.request_of(message) == "damage":
            with BlockingClient(server.address, token=TOKEN) as other:
                other.command({"do": "remove", "actor": hero})
            raise Cut(framed(message))

    with closing(Relay(server.port, meddle)) as relay:
        printed = driver.run([
            *joining(relay.port, hero), ("damage", hero, 7), ("problem", "not_found"), SETTLE,
            ("show",),
        ])  # fmt: skip
    assert "not_found" in [line.get("problem") for line in printed]
    assert {"left": answers(printed)[1]} in printed and printed[-1]["actors"] == []


def test_a_request_that_the_server_cannot_read_fails_and_is_not_resent(driver, server, hero):
    def meddle(relay, message):
        if relay.request_of(message) == "damage":
            raise Cut(framed({"op": "error", "ref": None, "code": "too_large", "message": "large"}))

    with closing(Relay(server.port, meddle)) as relay:
        script = *joining(relay.port, hero), ("damage", hero, 7), SETTLE, ("health", hero)
        assert answers(driver.run(script, seconds=30))[2:] == [True, "too_large", 93]


@pytest.mark.parametrize("fate", ["gone", "another world"])
def test_a_request_fails_if_its_world_does_not_come_back(driver, server, hero, fate):
    def meddle(relay, message):
        if relay.request_of(message) == "damage" and len(relay.asked) == 1:
            if fate == "gone":
                relay.close()
            raise Cut(framed(message)[:9])
        if message["op"] == "welcome" and len(relay.asked) > 1:
            return framed(message | {"world": "another"})
        return None

    patience = 4 if fate == "gone" else 20
    with closing(Relay(server.port, meddle)) as relay:
        printed = driver.run([*joining(relay.port, hero, patience), ("damage", hero, 7)])
    assert answers(printed)[2:] == [True, "disconnected"]
    assert not any(one["op"] == "command" for asked in relay.asked[1:] for one in asked)


def test_it_joins_a_world_by_name_and_gives_up_once_that_is_destroyed(driver, server, hero):
    with closing(Relay(server.port)) as relay:
        printed = driver.run([
            ("connect", server.port, 20, ADMIN), ("create", hero, "cave"), ("stop",),
            ("world", hero), ("connect", relay.port, 20, ADMIN), ("worlds",), ("destroy", hero),
            ("problem", "not_found"), ("wait", 0.5), ("stop",), ("connect", relay.port, 20, TOKEN),
        ])  # fmt: skip
    *first, names, destroyed, _, again = answers(printed)
    assert first == [30, True, True, 30] and {MAIN_WORLD, "cave", hero} <= {*names}
    assert (destroyed, again) == (True, "not_found") and "not_found" in problems(printed)
    assert [one["world"] for one in sent(relay, "hello")] == [hero] * 3


def test_an_owner_is_carried_and_comes_back_to_the_new_world(driver, server, hero):
    def meddle(relay, message):
        # The answer comes after the move, and so belongs to a request from before it.
        if len(relay.asked) == 1 and relay.request_of(message) == "transfer":
            raise Cut

    with closing(Relay(server.port, meddle)) as relay:
        printed = driver.run([
            *joining(relay.port, hero), to_cave(hero), SETTLE, ("damage", hero, 7), SETTLE,
            ("show",),
        ])  # fmt: skip
    (_, old, *rest), (actor,) = answers(printed), shown(printed, hero)
    assert rest == [True, "disconnected", True] and actor["pose"][0] == 20
    assert moves(printed) == [{"moved": [MAIN_WORLD, "cave"], "ids": [[old, actor["id"]]]}]
    assert {"left": old} in printed and hits(printed, actor["id"]) == [7]
    hello, own, _, damage = relay.asked[1]
    assert (hello["world"], own["actor"]) == ("cave", actor["id"])
    assert damage["command"]["do"] == "damage"


def test_a_follower_is_carried_there_and_back_with_its_view(driver, server, players_hero):
    def meddle(relay, message):
        if len(relay.asked) == 1 and relay.request_of(message) == "query":
            raise Cut
        # The two moves reach the client together.
        if "moved" in message and held:
            both = b"".join([*held, framed(message)])
            held.clear()
            return both
        if "moved" in message or held:
            held.append(framed(message))
            if message["op"] == "result":
                transfer(server, hero, "cave", MAIN_WORLD, 9)
            return b""
        return None

    hero, held = players_hero, []
    with BlockingClient(server.address, token=TOKEN) as game:
        old = game.query("actor", actor=hero)["id"]
    with closing(Relay(server.port, meddle)) as relay:
        printed = driver.run([
            ("connect", relay.port, 20, TOKEN), ("follow", old), to_cave(hero), ("moves", 2),
            ("health", hero), SETTLE, ("show",),
        ])  # fmt: skip
    assert answers(printed) == [30, True, True, 100] and problems(printed) == []
    (actor,), (there, back) = shown(printed, hero), moves(printed)
    assert there["moved"] == back["moved"][::-1] == [MAIN_WORLD, "cave"] and actor["pose"][0] == 9
    assert [*there["ids"], *back["ids"]] == [[old, back["ids"][0][0]], [ANY, actor["id"]]]
    assert len(sent(relay, "confirm")) == 2
    again = sent(relay, "subscribe")[-1]
    assert again["follow"] == [actor["id"]] and again.get("area") is None


def test_a_player_that_was_away_follows_its_actor_and_keeps_the_new_token(
    driver, server, players_hero
):
    def meddle(relay, message):
        if len(relay.asked) == 1 and message["op"] == "frame":
            transfer(server, hero, MAIN_WORLD, "cave", 20)
            raise Cut(framed(message))
        if len(relay.asked) == 2 and relay.request_of(message) == "query":
            raise Cut
        if len(relay.asked) == 3:
            away = {"op": "error", "ref": None, "code": "unavailable", "message": "is moving"}
            raise Cut(framed(away))

    hero, token = players_hero, players_token(players_hero)
    with closing(Relay(server.port, meddle)) as relay:
        printed = driver.run([
            ("connect", relay.port, 20, token), ("subscribe", hero, 10), ("moves", 1),
            ("report", *at(hero, 20.25)), ("health", hero), SETTLE, ("show",),
        ])  # fmt: skip
    assert answers(printed) == [30, True, 100] and {*problems(printed)} <= {"unavailable"}
    assert len(moves(printed)) == 1 and shown(printed, hero)[0]["pose"][0] == 20.25
    hellos = [(one.get("world"), one["token"] == token) for one in sent(relay, "hello")]
    assert hellos == [(None, True), (MAIN_WORLD, True), ("cave", False), ("cave", False)]


def test_an_actor_that_cannot_be_delivered_comes_back_with_a_new_id(driver, server, hero):
    printed = driver.run([
        *joining(server.port, hero), ("place", *at(hero, 39)), ("moves", 1), ("damage", hero, 7),
        SETTLE, ("show",),
    ])  # fmt: skip
    (_, old, *rest), (actor,) = answers(printed), shown(printed, hero)
    assert moves(printed) == [{"moved": [MAIN_WORLD] * 2, "ids": [[old, actor["id"]]]}]
    assert rest == [True] * 3 and {"left": old} in printed and hits(printed, actor["id"]) == [7]


def test_a_client_that_stays_is_not_carried(driver, server, hero):
    printed = driver.run([
        ("world", MAIN_WORLD, "stay"), *joining(server.port, hero), to_cave(hero), SETTLE,
        ("health", hero),
    ])  # fmt: skip
    _, id, *rest = answers(printed)
    assert rest == [True, True, "not_found"] and {"left": id} in printed and not moves(printed)


@pytest.mark.parametrize("listening", [False, True], ids=["closed", "silent"])
def test_a_port_that_gives_no_welcome_is_given_up(driver, listening):
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        if listening:
            port.listen()
        assert answers(driver.run([("connect", port.getsockname()[1], 0.5)])) == ["disconnected"]


starters = pytest.mark.parametrize(
    "driver",
    [kind for kind in KINDS if "start" not in recipe(kind).get("LACKS", ())],
    indirect=True,
)
# A plugin that shows whether its server lives, and gets in the way of the line with the port.
HOLDER = """
from filelock import FileLock
print("a plugin was here", flush=True)
HELD = FileLock(__file__ + ".lock").acquire(timeout=0)
"""


@starters
def test_a_local_server_saves_when_it_is_stopped_and_ends_with_its_game(driver, tmp_path):
    data, holder = tmp_path / "mes données", tmp_path / "holder.py"
    holder.write_text(HOLDER)
    start = ("start", *SERVE, field(tmp_path), "--data", data, "--plugin", holder)
    printed = driver.run([start, ("damage", "p", 7), ("stop",), start, ("health", "p")])
    assert answers(printed) == [30, True, True, 30, 93]
    # The second server was never stopped.
    with FileLock(f"{holder}.lock", timeout=30):
        assert (data / "world.db").exists()


@starters
def test_a_local_server_that_cannot_start_says_why(driver, tmp_path):
    printed = driver.run([("start", tmp_path / "absent"), ("start", *SERVE, "no-such-scenario")])
    assert answers(printed) == ["start_failed"] * 2
    assert "absent" in printed[0]["message"] and "no-such-scenario" in printed[1]["message"]
