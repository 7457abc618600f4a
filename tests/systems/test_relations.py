"""Sides whose relations change, and neutrals that hold a grudge."""

import pytest

from garrison.server import CommandError, World
from scenes import scene

NEUTRAL = '[sides.watch]\nneutral = ["players"]\n[types.player]\nhealth = 100000\n'
MARKET = """
    .B.................
    .A.p.q.........#..C
    ...............#...
"""


def targets(world, names):
    return [world.actor(name)["target"] for name in names]


def test_a_neutral_and_its_friends_turn_on_the_attacker_alone():
    world = scene(MARKET, NEUTRAL)
    world.run(1)
    world.do("damage", target="A", amount=5, by="p")
    world.run(5)
    assert targets(world, "AB") == [world.id("p")] * 2
    assert {event["target"] for event in world.events("attack")} == {world.id("p")}
    assert (
        world.knows("A", "p")["relation"] == "hostile"
        and world.knows("A", "q")["relation"] == "neutral"
    )
    assert world.why("B")["grudges"] == [world.id("p")]


def test_a_grudge_fades_unless_the_attacks_go_on():
    world = scene(MARKET, NEUTRAL + "[types.soldier]\nalertness = { grudge = 4 }")
    for _ in range(3):
        world.do("damage", target="A", amount=5, by="p")
        world.run(3)
        world.world = World.restore(world.save(), audit=True)
        assert targets(world, "A") == [world.id("p")]
    world.run(2)
    assert targets(world, "ABC") == [None] * 3
    attacks = len(world.events("attack"))
    world.run(30)
    assert len(world.events("attack")) == attacks and world.actor("A")["alert"] != "combat"
    assert [event["held"] for event in world.events("grudge", "A")] == [True, False]


def test_each_of_two_attackers_is_remembered():
    world = scene(MARKET, NEUTRAL)
    for player in "pq":
        world.do("damage", target="A", amount=5, by=player)
    world.run(1)
    world.do("remove", actor="p")
    world.run(1)
    assert targets(world, "A") == [world.id("q")]


@pytest.mark.parametrize(("heading", "avenged"), [(180, True), (0, False)])
def test_a_silent_kill_is_avenged_only_if_it_is_seen(heading, avenged):
    world = scene("pA.....B", NEUTRAL, B={"heading": heading})
    world.do("context_action", actor="p", target="A", action="stealth_kill")
    world.run(2)
    assert (targets(world, "B") == [world.id("p")]) == avenged


def test_an_unarmed_neutral_cowers_and_one_with_no_grudge_takes_it():
    world = scene(
        "A.p\n###\nB.q",
        NEUTRAL + '[types.monk]\nextends = "soldier"\nalertness = { grudge = 0 }',
        A={"type": "worker"},
        B={"type": "monk"},
    )
    world.do("damage", target="A", amount=5, by="p")
    world.do("damage", target="B", amount=5, by="q")
    assert "cower" in world.story("A", 4)
    assert not world.events("attack")


def test_a_stray_shot_of_an_npc_starts_no_feud():
    world = scene(
        "A.........B........C",
        '[sides.watch]\nneutral = ["town"]\n[sides.town]\nneutral = ["raiders"]\n'
        '[types.post]\ntree = "idle"\nhealth = 9999\n'
        '[types.archer]\nweapon = { extends = "bow", blast = 4 }',
        A={"type": "archer"},
        B={"side": "raiders", "type": "post"},
        C={"side": "town", "type": "post"},
    )
    world.run_until(lambda: world.events("shot"), 5)
    world.do("place", actor="C", at=[12.5, 0.5])
    world.run(3)
    assert world.actor("C")["health"] < 9999 and not world.events("grudge")


def test_relate_starts_and_stops_a_fight_and_is_saved():
    world = scene(MARKET, NEUTRAL)
    for relation, fights in (
        ("hostile", True),
        ("allied", False),
        ("hostile", True),
        ("neutral", False),
    ):
        world.do("relate", sides=["players", "watch"], relation=relation)
        assert fights or targets(world, "AB") == [None, None]
        world.run(1)
        world.world = World.restore(world.save(), audit=True)
        attacks = len(world.events("attack"))
        world.run(5)
        assert (len(world.events("attack")) > attacks) == fights
    assert len(world.events("relation")) == 4


def test_relate_forgives_a_grudge():
    world = scene(MARKET, NEUTRAL)
    world.do("damage", target="A", amount=5, by="p")
    world.run(1)
    world.do("relate", sides=["players", "watch"], relation="neutral")
    world.run(2)
    assert targets(world, "AB") == [None, None]


def test_sides_can_be_related_before_they_have_members():
    world = scene("A....")
    world.do("relate", sides=["guests", "watch"], relation="neutral")
    for number in range(300):
        world.do(
            "remove", actor=world.do("spawn", type="player", side=f"s{number}", at=[3, 0])["id"]
        )
    world.do("spawn", type="player", side="guests", at=[3, 0])
    world.run(2)
    assert not world.events("spotted")


def test_a_band_of_two_sides_splits_when_they_fall_out():
    world = scene("A.B", '[sides.watch]\nallied = ["guild"]', B={"side": "guild"})
    world.do("band", actor="B", leader="A")
    world.do("relate", sides=["guild", "watch"], relation="neutral")
    world.run(1)
    assert world.actor("B")["band"] is None


def test_armies_stop_fighting_when_they_make_peace():
    world = World.load("field-battle", npcs=160, audit=True)
    while not any(event["kind"] == "hit" for event in world.step(30)):
        pass
    sides = sorted({actor["side"] for actor in world.actors()})
    world.command({"do": "relate", "sides": sides, "relation": "allied"})
    world.step(150)
    assert not [event for event in world.step(300) if event["kind"] in ("attack", "step_failed")]


@pytest.mark.parametrize("bad", [{"sides": ["a", "a"]}, {"sides": ["a"]}, {"relation": "friendly"}])
def test_a_bad_relate_names_its_field(bad):
    with pytest.raises(CommandError, match=next(iter(bad))):
        scene("A").do("relate", **{"sides": ["a", "b"], "relation": "allied"} | bad)


def test_the_security_query_has_the_relations_as_they_stand():
    world = scene(MARKET, NEUTRAL)
    world.do("relate", sides=["players", "watch"], relation="hostile")
    world.do("relate", sides=["players", "guild"], relation="allied")
    sides = world.query({"what": "security"})["sides"]
    assert (sides["watch"]["neutral"], sides["players"]["allied"]) == ([], ["guild"])
