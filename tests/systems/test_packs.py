"""Packs on their squares: forming, wandering, approaching, the timeline, and losing members."""

import itertools
import math

import pytest

from dungeons import centre, crypt, crypt_text, is_about, kind_of, trials
from garrison.config import ScenarioError
from garrison.server import CommandError, World
from garrison.systems.dungeon import Packs
from scenes import load_text, open_ground, walked

FOUR = ["creature"] * 4
HALL = """
    .......
    .......
    ...P...
    .......
    .......
"""
STILL = kind_of(creature={"move_ticks": 100_000})


def test_creatures_take_a_quarter_a_half_or_all_of_their_square():
    world = crypt("P#Q", ["gloom_cantor", "shellback", "creature"], Q={"creatures": ["cairn_hulk"]})
    assert world.quarters() == [["north_west"], ["south_east", "south_west"], ["north_east"]]
    assert len(world.quarters("Q")[0]) == 4 and world.at("Q-1") == (5, 1)
    assert [world.at(f"P-{number}")[0] for number in (1, 2, 3)] == [0.5, 1, 1.5]


def test_a_square_may_be_several_cells():
    text = 'map = { size = [6, 3] }\ndungeon = { square = 3 }\n[[packs]]\nside = "a"\nat = [4, 0]\n'
    world = load_text(text + f"creatures = {FOUR}")
    assert {(actor["x"], actor["y"]) for actor in world.actors()} == set(
        itertools.product((3.75, 5.25), (0.75, 2.25))
    )


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"creatures": ["creature"] * 5}, "creatures: the pack is too large for its square"),
        ({"creatures": ["cairn_hulk", "gnawer"]}, "creatures: the pack is too large"),
        ({"creatures": ["shellback"] * 3}, "creatures: the pack is too large"),
        ({"creatures": ["it"]}, 'creatures: "it" is too wide'),
        ({"creatures": ["soldier"]}, 'creatures: "soldier" cannot be in a pack'),
        ({"creatures": ["gnawr"]}, 'creatures: unknown type "gnawr" (did you mean "gnawer"?)'),
        ({"at": [1, 1]}, "at: the square round [1, 1] is taken"),
        ({"at": [3, 1]}, "at: the square round [3, 1] is taken"),
        ({"at": [5, 1]}, "at: the square round [5, 1] is off the map, or has a wall"),
        ({"at": [-1, 1]}, "at: the square round [-1, 1] is off the map"),
        ({"at": "pit"}, 'at: unknown node "pit"'),
        ({"name": "P"}, 'name: "P" is taken'),
    ],
)
def test_a_pack_that_cannot_form_is_refused_in_a_command_and_in_a_file(fields, message):
    wide, pack = kind_of(body={"radius": 0.6}), {"creatures": FOUR, "side": "new", "at": [7, 1]}
    world = crypt("Pa#.", toml=wide)
    before = world.save()
    with pytest.raises(CommandError) as caught:
        world.do("spawn_pack", **pack | fields)
    assert str(caught.value).startswith(f"spawn_pack: {message}")
    assert world.save() == before
    assert len(world.do("spawn_pack", **pack)["ids"]) == 4
    with pytest.raises(ScenarioError) as faults:
        load_text(crypt_text("Pa#Q", toml=wide, Q=fields))
    assert f"scene.toml:3: packs[1].{message}" in str(faults.value)


@pytest.mark.parametrize(
    ("toml", "message"),
    [
        (kind_of(creature={"spells": {"cindr": 1}}), 'spells.cindr: unknown weapon "cindr"'),
        (kind_of(creature={"spells": {"sword": 1}}), 'should be of the kind "ranged"'),
        (kind_of(creature={"spells": {"rime": 0}}), "can never be cast"),
        ('[[script]]\ntime = 1\ndo = "freeze_pack"\npack = "R"', 'unknown pack "R"'),
    ],
)
def test_spells_and_scripts_are_checked(toml, message):
    with pytest.raises(ScenarioError, match=message):
        crypt("P", toml=toml)


def test_a_script_can_name_a_pack_that_it_spawns_and_its_creatures():
    script = """
        [[script]]
        time = 0
        do = "spawn_pack"
        name = "late"
        creatures = ["gnawer", "gnawer"]
        side = "crypt"
        at = [1, 1]
        [[script]]
        event = "pack"
        when = { pack = "late", state = "formed" }
        do = "remove"
        actor = "late-2"
    """
    world = crypt(".", toml=script)
    world.run(0.2)
    assert len(world.quarters("late")) == 1


@pytest.mark.parametrize("creatures", [FOUR, ["shellback", "gnawer", "filcher"], ["cairn_hulk"]])
def test_a_pack_walks_in_four_directions_and_keeps_its_shape(creatures):
    world, names = crypt(HALL, creatures), [f"P-{n + 1}" for n in range(len(creatures))]
    squares, places = [world.square()], [[world.at(name) for name in names]]
    for _ in world.ticks(18):
        squares.append(world.square())
        places.append([world.at(name) for name in names])
    steps = [math.dist(*pair) for pair in itertools.pairwise(squares) if pair[0] != pair[1]]
    assert len(steps) > 3 and set(steps) == {1}
    for track in zip(*places, strict=True):
        assert 2 * len(steps) - 2.1 <= walked(track) <= 2 * len(steps) * 1.02
    assert all(math.dist(*two) > 0.9 for now in places for two in itertools.combinations(now, 2))


def test_a_wandering_pack_steps_half_of_the_time_and_any_way():
    moves = []
    for world in trials("...\n.P.\n...", rooms=100):
        first = world.packs()
        # Each has had its first event, and none its second.
        ticks = [pack["next_event"] for pack in first]
        for tick in world.ticks(max(ticks) / world.rate):
            now = world.packs() if tick in ticks else []
            moves += [
                tuple(b - a for a, b in zip(first[at]["square"], now[at]["square"], strict=True))
                for at in range(len(first))
                if ticks[at] == tick
            ]
    assert is_about([move != (0, 0) for move in moves], 1 / 2)
    for way in ((1, 0), (0, 1), (-1, 0), (0, -1)):
        assert is_about([move == way for move in moves], 1 / 8)


@pytest.mark.parametrize(("creatures", "ticks"), [(["gnawer"], 26), (["gnawer", "shellback"], 46)])
def test_the_slowest_sets_the_ticks_of_a_move(creatures, ticks):
    world = crypt("P....a", creatures)
    moments = {world.square(): tick for tick in world.ticks(8)}
    assert list(moments) == [(column, 0) for column in range(5)]
    assert moments[2, 0] - moments[1, 0] == moments[3, 0] - moments[2, 0] == ticks


def test_it_approaches_round_fire_and_attacks_from_the_next_square():
    world = crypt("P.^.a\n.....", FOUR)
    squares = world.walk(10)
    assert (2, 0) not in squares and len(squares) == 6
    assert world.behaviours() == ["approach", "attack"] and world.hits_on("a")
    assert world.why("P-1")["stack"] == ["keep_quarter"]
    assert world.why("P-1")["pack"] == world.pack() and world.why("a")["pack"] is None
    assert world.pack()["party"] == centre(4, 0)


def test_it_heads_for_where_the_party_was_seen_and_then_wanders():
    world = crypt("P...a#.")
    world.run_until(lambda: world.behaviour() == "approach", 2)
    world.do("place", actor="a", at=centre(6, 0))
    world.run_until(lambda: world.behaviour() == "wander", 8)
    assert world.square() == (4, 0) and world.pack()["reason"] == "found nobody there"


@pytest.mark.parametrize(("between", "gets_there"), [(".", True), ("=", False)])
def test_it_wanders_if_the_way_is_lost(between, gets_there):
    world = crypt(f"P.{between}.a")
    world.run(7)
    assert world.behaviours()[:2] == ["approach", "attack" if gets_there else "wander"]
    assert len(world.behaviours()) <= 4


def test_sight_is_counted_in_rows_plus_columns():
    for drawing, notices in (
        ("P...\n....\n....\n...a", True),
        ("P....\n.....\n.....\n....a", False),
    ):
        world = crypt(drawing, ["it"], STILL, heading=0)
        world.run(1)
        assert world.knows("P-1", "a")["awareness"] == "definite"
        assert (world.behaviours() == ["approach"]) == notices


@pytest.mark.parametrize(("angle", "notices"), [(120, False), (360, True)])
def test_it_sees_only_ahead_or_on_all_sides(angle, notices):
    world = crypt("a=P", ["it"], kind_of(sight={"angle": angle}))
    world.run(3)
    assert bool(world.behaviours()) == notices


@pytest.mark.parametrize(("nose", "follows"), [(12, True), (4, False)])
def test_it_steps_toward_a_party_that_it_smells_round_a_corner(nose, follows):
    blind = kind_of(sight={"range": 0, "close_range": 0}, smell={"range": nose})
    walks = [
        crypt("..P.\n###.\n###.\n###a", ["it"], blind, seed=seed).walk(5)[:4] for seed in range(3)
    ]
    assert all(walk == [(2, 0), (3, 0), (3, 1), (3, 2)] for walk in walks) == follows


def test_a_shut_door_keeps_it_in():
    world = crypt("P+.", FOUR)
    assert world.walk(10) == [(0, 0)]
    world.do("door", at=centre(1, 0), state="open")
    assert (1, 0) in world.walk(10)


@pytest.mark.parametrize(
    ("opens", "state", "follows"),
    [(True, "closed", True), (True, "locked", False), (False, "closed", False)],
)
def test_one_that_opens_doors_follows_the_party_through_any_but_a_locked_one(opens, state, follows):
    world = crypt("P.+.a", ["it"], kind_of(creature={"opens_doors": opens}))
    world.do("door", at=centre(2, 0), state="open")
    world.run_until(lambda: world.behaviour() == "approach", 2)
    world.do("door", at=centre(2, 0), state=state)
    assert ((3, 0) in world.walk(6)) == follows
    assert bool(world.events("door", "P-1")) == follows


@pytest.mark.parametrize(("height", "climbs"), [(0.5, True), (3, False)])
def test_a_cliff_stops_it(height, climbs):
    world = crypt("P.", ground={"heights": [[0, height]]})
    assert ((1, 0) in world.walk(10)) == climbs


@pytest.mark.parametrize(
    ("wariness", "link", "steps_on", "carried"),
    [(9, {}, True, True), (10, {}, False, False), (0, {"sides": ["players"]}, True, False)],
)
def test_a_teleporter_carries_a_pack_off_unless_it_is_wary(wariness, link, steps_on, carried):
    link = link | {"kind": "teleporter", "start": centre(1, 0), "end": centre(3, 0)}
    toml = kind_of(creature={"wariness": wariness})
    world = crypt("P.#.", ["it", "gnawer"], toml, ground={"links": {"well": link}})
    squares = world.walk(12)
    assert ((1, 0) in squares, (3, 0) in squares) == (steps_on, carried)
    assert (world.at("P-2")[0] > 6) == carried and len(world.quarters()) == 2


def test_one_pack_queues_behind_another():
    world = crypt("QP..a", FOUR, Q={"creatures": ["gnawer", "creature"]})
    assert min(world.closest_pair() for _ in world.ticks(12)) > 0.6
    assert (world.square("Q"), world.square("P")) == ((2, 0), (3, 0))
    assert world.behaviours("Q") == ["approach"]


def test_freezing_holds_every_event_and_none_pile_up():
    frozen, steady = crypt("Pa", FOUR), crypt("Pa", FOUR)
    frozen.run(3), steady.run(3)
    frozen.do("freeze_pack", pack="P")
    held = frozen.pack()
    assert held == steady.pack() | {"frozen": True}
    frozen.log.clear()
    frozen.run(8)
    assert frozen.pack() == held and not frozen.events("attack")
    frozen.do("thaw_pack")
    assert frozen.pack() == steady.pack()
    frozen.run(1.3)
    assert len(frozen.events("attack")) in (1, 2)


def test_a_freeze_in_the_very_tick_of_an_event_does_not_lose_it():
    cue = '[[script]]\ntime = {}\ndo = "freeze_pack"\nseconds = 0.03\n'
    world = crypt("Pa", toml="".join(cue.format(tick / 10) for tick in range(10, 60)))
    world.run(9)
    assert world.events("attack")[-1]["tick"] > 7 * world.rate


def test_a_pack_frozen_in_mid_step_stands_takes_no_notice_and_thaws_in_time():
    world = crypt("P...a", ["gnawer", "creature"])
    world.run_until(lambda: world.at("P-1")[0] > 2, 3)
    world.do("freeze_pack", seconds=2)
    world.run(0.1)
    world.do("damage", target="P-2", amount=35)
    assert walked(world.track("P-1", 1.8)) == 0
    world.run_until(lambda: world.hits_on("a"), 6)
    assert [event["state"] for event in world.events("pack")] == ["formed", "frozen", "thawed"]
    assert not world.reactions()


@pytest.mark.parametrize(
    "command",
    [
        {"do": "remove"},
        {"do": "set", "health": 0},
        {"do": "set", "side": "other"},
        {"do": "dominate", "by": "a"},
        {"do": "move", "to": centre(0, 2)},
        {"do": "place", "at": centre(8, 2)},
    ],
    ids=str,
)
def test_the_rest_fight_on_without_a_member_and_the_last_ends_the_pack(command):
    brave = kind_of(health=1000, creature={"fear_resistance": 15})
    world = crypt("Pa.......\n.........\n.........", ["it"] * 3, brave)
    world.run(2)
    world.command(command | {"actor": "P-1"})
    world.run(2)
    assert len(world.quarters()) == 2 and world.behaviour() == "attack"
    world.do("remove", actor="P-2")
    world.do("set", actor="P-3", health=0)
    assert world.packs() == []
    world.run(1)
    assert world.events("pack")[-1]["state"] == "ended" and not world.events("step_failed")


def test_one_who_is_revived_fights_on_alone():
    world = crypt("P..a")
    world.do("set", actor="P-1", health=0)
    world.do("set", actor="P-1", health=40)
    world.run_until(lambda: world.hits_on("a"), 5)
    assert world.doing("P-1") != "keep_quarter"


def test_one_who_is_shoved_goes_back_to_its_quarter():
    world = crypt("..Pa", ["creature"] * 2)
    world.run(2)
    home = world.at("P-1")
    world.do("push", actor="P-1", by=[-3, 0])
    world.run(0.4)
    assert world.off("P-1", home) > 2
    world.run(3)
    assert world.off("P-1", home) < 0.11 and world.square() == (2, 0)


def test_a_pack_whose_members_are_all_moved_takes_their_square():
    world = crypt("P#....#.", ["creature"] * 2)
    for name, y in (("P-1", 0.4), ("P-2", 1.6)):
        world.do("place", actor=name, at=[15, y])
    world.run(3)
    assert world.square() == (7, 0) and len(world.quarters()) == 2


def test_packs_that_are_not_due_cost_a_tick_nothing(monkeypatch):
    world, events = crypt(open_ground(20, 10).replace("..", "P."), audit=False), []
    decide = Packs._decide
    monkeypatch.setattr(Packs, "_decide", lambda *both: events.append(decide(*both)))
    world.run(6)
    assert 100 * 3 < len(events) <= 100 * 6 * world.rate / 36 * 1.1


def test_the_shipped_dungeon_has_things_happen_and_is_restored_in_mid_fight():
    world, log = World.load("dungeon", audit=True), []
    while not any(event["kind"] == "cast" for event in log):
        assert world.tick < 90 * world.rate
        log += world.step(10)
    world.command({"do": "freeze_pack", "pack": "warden", "seconds": 1})
    twin = World.restore(world.save(), audit=True)
    assert twin.query({"what": "packs"}) == world.query({"what": "packs"})
    later = world.step(900)
    assert twin.step(900) == later and twin.digest() == world.digest()
    behaviours = {event.get("behaviour") for event in log + later}
    assert behaviours >= {"wander", "approach", "attack", "flee"}
    assert {"door", "died", "item"} <= {event["kind"] for event in log + later}


def test_the_shipped_dungeon_has_blows_in_every_half_minute():
    world = World.load("dungeon")
    for _ in range(6):
        assert sum(event["kind"] == "hit" for event in world.step(30 * world.rate)) >= 8
