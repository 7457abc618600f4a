"""Sim events, watched and simulated, and fight pits."""

import pytest
from fights import said

from garrison.server import CommandError, World
from scenes import Scene, open_ground, scene, toml_value

CHAMPIONS = [{"party": "subject", "type": "strong"}, {"party": "other", "type": "soldier"}]
BASE = """
variables = { prize = false, open = false }
sides.crowd.neutral = ["subjects", "others", "wild", "players"]
sides.players.neutral = ["subjects", "others", "wild"]
types.strong = { extends = "soldier", health = 999 }
types.rock = { extends = "soldier", health = 1e6, melee = "brawler", weapon.damage = 10 }
"""
PRIZE = [{"do": "set_variable", "variable": "prize", "value": True}]
ROCKS = [{"party": party, "type": "rock"} for party in ("subject", "other")]


def venue(bout=None, pit=None, watched=True):
    own = {"at": [20, 20], "participants": CHAMPIONS} | (bout or {})
    ring = {"at": [20, 20], "tiers": [{"sim_event": "bout"}]} | (pit or {})
    player = {"name": "p", "type": "player", "side": "players", "at": [20 if watched else 118, 39]}
    text = f"{BASE}sim_events.bout = {toml_value(own)}\npits.ring = {toml_value(ring)}"
    return scene(open_ground(120, 40), text, actors=[player])


def endings(world):
    return [event for event in world.events("sim_event") if event["state"] == "ended"]


def fighting(world, **more):
    world.do("pit", pit="ring", **more)
    before = len(world.events("sim_event"))
    world.run_until(lambda: "fighting" in said(world, "sim_event", "state")[before:], 3)
    return world.events("sim_event")[-1]


def census(world):
    return world.query({"what": "population"})


def test_a_watched_fight_decides_it_and_the_winner_gains_a_level():
    world = venue({"chance": {"start": 0}, "results": {"subject_wins": PRIZE}, "cooldown": 5})
    world.do("sim_event", sim_event="bout")
    world.run_until(lambda: endings(world), 20)
    (end,) = endings(world)
    assert (end["outcome"], end["simulated"], end["at"]) == ("subject_wins", False, [20, 20])
    assert (world.actor(end["subject"])["level"], census(world)["variables"]["prize"]) == (2, True)
    with pytest.raises(CommandError, match="cooling down"):
        world.do("sim_event", sim_event="bout")


def test_simulated_win_rates_match_the_formula():
    cast = [
        {"party": "subject", "type": "soldier", "traits": ["ambusher"]},
        {"party": "other", "type": "soldier", "traits": ["vengeful"]},
        {"party": "subject", "role": "henchman", "type": "soldier", "count": 3},
        {"party": "other", "role": "supporter", "type": "soldier"},
    ]
    rule = {"start": 0.4, "level": 0, "traits": {"ambusher": {"vengeful": 0.15}}}
    world = venue({"participants": cast, "chance": rule, "life": 0}, watched=False)
    for _ in range(1000):
        chance = world.do("sim_event", sim_event="bout", score=10)["chance"]
        world.run(8 / 30)
    assert chance == pytest.approx(0.4 + 3 * 0.04 - 0.08 + 0.15 + 10 * 0.01)
    outcomes = [end["outcome"] for end in endings(world) if end["simulated"]]
    assert outcomes.count("subject_wins") / 1000 == pytest.approx(chance, abs=0.04)
    assert len(world.actors()) == 1


def test_levels_count_and_are_kept_and_the_chance_is_clamped():
    world = venue({"life": 0, "chance": {"start": 1, "range": [1, 1]}}, watched=False)
    world.do("sim_event", sim_event="bout")
    world.run(1)
    world.do("place", actor="p", at=[20, 39])
    assert world.actor(fighting(world)["subject"])["level"] == 2
    cast = [CHAMPIONS[0] | {"level": 4}, CHAMPIONS[1]]
    assert venue({"participants": cast}).do("sim_event", sim_event="bout") == {"chance": 0.65}
    assert venue().do("sim_event", sim_event="bout", score=-999) == {"chance": 0.05}


def test_each_role_is_filled_by_its_chance():
    gang = {"party": "other", "role": "henchman", "type": "soldier", "count": 60, "chance": 0.25}
    world = venue({"participants": [*CHAMPIONS, gang]})
    fighting(world)
    assert 7 <= len(world.actors()) - 3 <= 24


def test_chance_decides_when_the_player_walks_away_and_the_rest_are_cleared():
    world = venue({"participants": ROCKS})
    fighting(world)
    world.do("place", actor="p", at=[118, 39])
    world.run(8)
    assert [end["simulated"] for end in endings(world)] == [True]
    assert len(world.events("died")) == 1
    assert census(world)["ambient"] == 0


def test_a_pit_is_a_draw_on_time_and_damage_grows_meanwhile():
    world = venue({"participants": ROCKS})
    began = fighting(world)["tick"]
    world.run(151)
    assert [(end["outcome"], end["tick"] - began) for end in endings(world)] == [
        ("draw", pytest.approx(4500, abs=8))
    ]

    def hardest(since, until):
        return max(
            hit["damage"]
            for hit in world.events("hit")
            if since < (hit["tick"] - began) / 30 < until
        )

    assert [hardest(0, 19), hardest(21, 29), hardest(31, 39), hardest(141, 149)] == [
        10,
        11.5,
        13,
        29.5,
    ]


@pytest.mark.parametrize(
    ("dead", "turned", "outcome"),
    [
        (["subject"], None, "other_wins"),
        (["subject", "other"], None, "both_dead"),
        ([], "other", "other_dominated"),
        ([], "subject", "subject_dominated"),
    ],
)
def test_the_other_outcomes(dead, turned, outcome):
    world = venue({"participants": ROCKS})
    champions = fighting(world)
    for party in dead:
        world.do("set", actor=champions[party], health=0)
    if turned:
        world.do("dominate", actor=champions[turned], by="p")
    world.run(1)
    assert [end["outcome"] for end in endings(world)] == [outcome]


def test_tiers_unlock_in_order_with_a_reward_for_the_first_win_and_are_saved():
    gift = [{"do": "give", "actor": "p", "item": "key"}]
    tiers = [{"sim_event": "bout", "rewards": gift}, {"sim_event": "bout", "when": {"open": True}}]
    world = venue(pit={"tiers": tiers})
    with pytest.raises(CommandError, match="tier 1 has yet to be won"):
        world.do("pit", pit="ring", tier=2)
    for wins in (1, 2):
        world.do("set", actor=fighting(world)["other"], health=0)
        world.run(0.5)
        assert census(world)["pits"]["ring"]["wins"] == [wins, 0]
    world = Scene(World.restore(world.save(), audit=True))
    assert world.why("p")["items"] == {"key": 1}
    world.do("set_variable", variable="open", value=True)
    assert world.do("pit", pit="ring")["tier"] == 2


def test_a_game_may_send_its_own_follower():
    world = venue()
    own = world.do("spawn", type="strong", side="guild", at=[100, 5], level=7)["id"]
    assert fighting(world, subject=own)["subject"] == own
    world.run_until(lambda: endings(world), 20)
    assert world.actor(own)["level"] == 8


def hazardous(hazard):
    crowd = {"type": "spectator", "side": "crowd", "count": 18}
    world = venue({"participants": ROCKS}, {"spectators": crowd, "radius": 6})
    world.champions = fighting(world)
    world.run(1)
    world.do("hazard", pit="ring", hazard=hazard)
    return world


def test_spectators_stand_round_the_ring_and_a_riot_splits_them_three_ways():
    world = hazardous("gas")
    crowd = [actor for actor in world.actors() if actor["type"] == "spectator"]
    assert {round(world.off(actor["id"], (20, 20)) * 2) for actor in crowd} == {17}
    assert "cheer" in world.story(crowd[0]["id"], 8, "action")
    world.do("hazard", pit="ring", hazard="riot")
    world.run(6)
    assert {world.actor(actor["id"])["side"] for actor in crowd} == {"subjects", "others", "wild"}
    assert {actor["id"] for actor in crowd} & set(said(world, "hit", "actor"))


@pytest.mark.parametrize("hazard", ["arrows", "gas"])
def test_arrows_and_gas_hurt_those_in_the_ring_for_a_while(hazard):
    world = hazardous(hazard)
    world.run(12)
    hurt = [hit for hit in world.events("hit") if hit["actor"] is None]
    assert {hit["target"] for hit in hurt} <= {world.champions["subject"], world.champions["other"]}
    assert 30 < hurt[-1]["tick"] < world.tick - 60


def test_oil_burns_and_goes_out_and_a_restored_pit_goes_on_the_same():
    world = hazardous("oil")
    world.do("hazard", pit="ring", hazard="beasts")
    assert "^" in "".join(world.query({"what": "map"})["rows"])
    copy = Scene(World.restore(world.save(), audit=True))
    assert copy.step(300) == world.step(300)
    assert "^" not in "".join(copy.query({"what": "map"})["rows"])
    assert [actor["side"] for actor in copy.actors() if actor["type"] == "wolf"] == ["wild"] * 3


def test_the_shipped_pit_goes_through_its_tiers_and_hazards():
    world = Scene(World.load("pit"))
    world.run(420)
    assert set(said(world, "hazard", "hazard")) == {"riot", "arrows", "oil", "gas", "beasts"}
    assert not world.events("script_failed") + world.events("result_failed")


def test_clearing_the_ambient_leaves_a_fight_until_it_is_over():
    crowd = {"type": "spectator", "side": "crowd", "count": 2}
    world = venue({"participants": ROCKS}, {"seconds": 1, "spectators": crowd})
    fighting(world)
    assert world.do("clear_ambient") == {"count": 0}
    world.run_until(lambda: endings(world), 2)
    assert (endings(world)[0]["outcome"], world.do("clear_ambient")) == ("draw", {"count": 4})


def test_beasts_that_cannot_come_do_not_stop_the_clock():
    world = venue({"participants": ROCKS}, {"seconds": 1})
    fighting(world)
    world.do("spawning", enabled=False)
    world.do("hazard", pit="ring", hazard="beasts")
    world.run_until(lambda: endings(world), 2)
    assert census(world)["requested"] == 0


def test_the_cast_appears_before_one_who_walks_up_can_see_it():
    world = venue()
    world.do("sim_event", sim_event="bout")
    world.do("place", actor="p", at=[79, 20], heading=180)
    world.run(1)
    assert "fighting" in said(world, "sim_event", "state")
    assert min(world.off("p", (one["x"], one["y"])) for one in world.actors()[1:]) > 50


def test_a_watched_fight_in_which_neither_can_get_at_the_other_is_a_draw():
    bout = toml_value({"at": [20, 10], "participants": CHAMPIONS, "automatic": True})
    player = {"name": "p", "type": "player", "side": "players", "at": [39, 19]}
    drawing = "\n".join(["." * 22 + "#" + "." * 17] * 20)
    world = scene(drawing, f"{BASE}sim_events.bout = {bout}", actors=[player])
    world.run(55)
    assert not endings(world)
    world.run(10)
    assert [(end["outcome"], end["simulated"]) for end in endings(world)] == [("draw", False)]
