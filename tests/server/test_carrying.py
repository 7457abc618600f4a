"""A connection goes along with its actors, at a server and through a gateway."""

import os
import threading

import pytest

from garrison.server.net import player_tokens
from scenes import open_ground, scene_text
from wire import Wire, field, reached, serving, until

ADMIN, SECRET = "the-token-of-the-admin", "a secret of more than thirty-two letters"
ENV = os.environ | {"GARRISON_ADMIN_TOKEN": ADMIN, "GARRISON_PLAYER_SECRET": SECRET}
# Gives a client that has come back as long to say what it follows as there is a file "resuming".
PATIENT = """
import pathlib
from garrison.server.net.escort import Escort

def review(escort, settled, review=Escort.review):
    if not settled and pathlib.Path("resuming").exists():
        escort.review_soon()
    else:
        review(escort, settled)

Escort.review = review
"""


@pytest.fixture(scope="module", params=["server", "gateway"])
def front(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("carrying")
    (folder / "room.toml").write_text(scene_text(open_ground(20, 5)))
    (folder / "patient.py").write_text(PATIENT)
    arguments = field(folder), f"--scenarios={folder}", "--plugin=patient.py"
    with (
        serving(*arguments, env=ENV, cwd=folder) as server,
        reached(server, request.param == "gateway", env=ENV) as front,
    ):
        front.folder = folder
        yield front


class Rooms:
    """Two new worlds, with `hero` in the first."""

    count = 0

    def __init__(self, front):
        Rooms.count += 1
        self.front, self.names = front, [f"{name}-{Rooms.count}" for name in ("here", "there")]
        for name in self.names:
            Wire(front, token=ADMIN).ask(op="create_world", name=name, scenario="room")
        self.games = [self.join(index, carry="never") for index in (0, 1)]
        self.spawn("filler", 1)  # so that ids differ between the two
        self.spawn("filler2", 1)
        self.hero = self.spawn("hero")

    def join(self, index=0, token=ADMIN, **hello):
        return Wire(self.front, token=token, world=self.names[index], **hello)

    def spawn(self, name, index=0):
        spawn = {"type": "player", "side": "players", "name": name, "at": [3, 3]}
        return self.games[index].do("spawn", **spawn)["result"]["id"]

    def transfer(self, actor="hero", start=0):
        return self.games[start].do(
            "transfer", actor=actor, world=self.names[1 - start], at=[15, 2]
        )

    def has(self, index, name):
        return name in [one["name"] for one in self.games[index].query("actors")]


@pytest.fixture
def rooms(front):
    return Rooms(front)


def world_of(wire):
    """After all that the server has to say so far."""
    wire.send(op="hello", version=1, token=ADMIN, ref="where")
    while (message := wire.read()).get("ref") != "where":
        pass
    return message["world_name"]


def test_a_follower_gets_the_last_events_a_welcome_and_a_full_frame(rooms):
    wire = rooms.join()
    wire.subscribe(follow=rooms.hero, radius=1, area=[0, 0, 5, 5], rate=1)
    rooms.transfer()
    welcome, frame = wire.answer(), wire.read()
    assert "transferred" in [event["kind"] for event in wire.frames[-2]["events"]]
    assert welcome["world_name"] == rooms.names[1]
    assert welcome["moved"] == {"from": rooms.names[0], "ids": [[rooms.hero, 3]]}
    assert frame["full"] and [(one["name"], one["x"]) for one in frame["entered"]] == [("hero", 15)]
    assert "result" in wire.do("place", actor=3, at=[10, 2])

    rooms.transfer(start=1)
    assert wire.answer()["world_name"] == rooms.names[0]
    assert [one["name"] for one in wire.read()["entered"]] == ["hero"]


def test_a_report_of_an_actor_that_has_just_left_is_no_fault(rooms):
    game = rooms.games[0]
    game.ask(op="pause")  # since it is excused for only so many ticks
    rooms.transfer()
    assert rooms.has(1, "hero")
    game.send(op="report", places=[["hero", 4, 4]])
    assert game.ask(op="status")["op"] == "result"
    game.ask(op="step", ticks=90)
    assert game.ask(op="report", places=[["hero", 4, 4]])["code"] == "not_found"


def test_an_owner_is_answered_after_its_move_and_goes_on_owning(rooms):
    wire = rooms.join()
    wire.ask(op="own", actor="hero")
    assert wire.do("transfer", actor="hero", world=rooms.names[1])["op"] == "welcome"
    assert wire.answer()["result"] == {"ids": [rooms.hero]}
    assert wire.query("actor", actor="hero")["id"] == 3
    wire.close()
    until(lambda: not rooms.has(1, "hero"))


def test_one_that_has_others_here_or_asks_to_stay_is_not_carried_and_loses_nobody(rooms):
    rooms.spawn("squire")
    owner, follower, staying = rooms.join(), rooms.join(), rooms.join(carry="never")
    for name in ("hero", "squire"):
        owner.ask(op="own", actor=name)
    follower.subscribe(follow=["hero", "squire"])
    staying.subscribe(follow="hero")
    rooms.transfer()
    assert {world_of(wire) for wire in (owner, follower, staying)} == {rooms.names[0]}
    rooms.transfer("squire")
    assert {wire.answer()["world_name"] for wire in (owner, follower)} == {rooms.names[1]}
    owner.close()
    until(lambda: not rooms.has(1, "squire"))
    assert rooms.has(1, "hero") and world_of(staying) == rooms.names[0]


def test_what_was_sent_for_the_old_world_does_not_change_the_new(rooms):
    wire = rooms.join(carry="confirm")
    wire.subscribe(follow=rooms.hero)
    rooms.transfer()
    assert wire.answer()["op"] == "welcome"
    wire.send(op="report", places=[["hero", 4, 4]])
    assert wire.do("remove", actor=rooms.hero)["code"] == "moved"
    wire.send(op="subscribe", follow=rooms.hero, radius=1, ref=9)
    until(lambda: wire.read().get("ref") == 9)
    assert [(one["name"], one["x"]) for one in wire.actors.values()] == [("hero", 15)]
    wire.send(op="confirm")
    wire.send(op="report", places=[["hero", 4, 4]])
    assert wire.query("actor", actor="hero")["x"] == 4
    assert wire.ask(op="confirm")["code"] == "refused"


def test_a_player_gets_a_token_for_the_new_world_and_no_other(rooms):
    token = player_tokens.make(SECRET, "hero", rooms.names[0], 60)
    assert rooms.join(1, token).welcome["code"] == "unauthorized"
    wire = rooms.join(0, token)
    assert wire.do("transfer", world=rooms.names[1])["code"] == "forbidden"
    assert wire.ask(op="worlds")["code"] == "forbidden"
    wire.subscribe()
    rooms.transfer()
    welcome = wire.answer()
    assert "hero" in [one["name"] for one in wire.read()["entered"]]
    assert "result" in wire.do("steer", heading=0)
    expiry = player_tokens.read(SECRET, token, rooms.names[0])
    assert player_tokens.read(SECRET, welcome["token"], rooms.names[1]) == expiry
    assert rooms.join(0, welcome["token"]).welcome["code"] == "unauthorized"


def test_one_that_was_away_is_led_after_its_actor_over_two_moves(rooms):
    first = rooms.join()
    first.ask(op="own", actor="hero", grace=60)
    first.close()
    until(lambda: rooms.games[0].ask(op="status")["result"]["clients"] == 1)
    rooms.transfer()
    rooms.transfer(start=1)
    rooms.transfer()
    wire = rooms.join()
    (resuming := rooms.front.folder / "resuming").touch()
    assert "result" in wire.ask(op="own", actor=rooms.hero, again=True, grace=60)
    assert wire.subscribe(follow=rooms.hero, radius=1, since=0)["entered"] == []
    resuming.unlink()
    assert [wire.answer()["world_name"] for _ in range(3)] == [rooms.names[i] for i in (1, 0, 1)]
    assert [one["name"] for one in wire.read()["entered"]] == ["hero"]
    assert rooms.join().subscribe(follow="hero")["code"] == "not_found"


def test_an_actor_that_comes_back_keeps_its_owner_and_its_follower(rooms):
    wire = rooms.join()
    wire.ask(op="own", actor="hero")
    wire.subscribe(follow=rooms.hero, radius=1)
    rooms.games[0].ask(
        op="batch", commands=[{"do": "transfer", "actor": "hero", "world": "nowhere"}]
    )
    assert wire.answer()["moved"] == {"from": rooms.names[0], "ids": [[rooms.hero, rooms.hero + 1]]}
    assert [one["name"] for one in wire.read()["entered"]] == ["hero"]
    wire.close()
    until(lambda: not rooms.has(0, "hero"))


def test_a_match_may_end_as_soon_as_its_players_are_sent_away(rooms):
    wire = rooms.join()
    wire.subscribe(follow="hero")
    rooms.games[0].send(
        op="command", command={"do": "transfer", "actor": "hero", "world": rooms.names[1]}
    )
    rooms.games[0].send(op="destroy_world", name=rooms.names[0])
    assert wire.answer()["world_name"] == rooms.names[1]
    assert [rooms.games[0].answer()["op"] for _ in range(2)] == ["result", "result"]
    assert rooms.games[0].read() is None
    assert wire.query("actor", actor="hero")


def test_no_request_slips_in_between_a_clients_own_transfer_and_its_move(rooms):
    wire, moved = rooms.join(carry="confirm"), threading.Event()
    wire.subscribe(follow="hero")

    def keep_sending():
        for _ in range(400):
            wire.send(op="command", ref=2, command={"do": "damage", "target": "hero", "amount": 1})
            if moved.wait(0.00005):
                return

    transfer = {"do": "transfer", "actor": "hero", "world": rooms.names[1], "at": [15, 2]}
    wire.send(op="command", ref=1, command=transfer)
    (sender := threading.Thread(target=keep_sending)).start()
    while (answer := wire.answer()).get("ref") != 2:
        pass
    moved.set()
    sender.join()
    assert answer["code"] == "moved"
