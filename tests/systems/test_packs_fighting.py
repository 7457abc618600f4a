"""Packs in a fight: rows, shots and spells, thieves, reactions and fear."""

import itertools
from collections import Counter

import pytest

from dungeons import centre, crypt, is_about, kind_of, trials
from garrison.server import CommandError
from scenes import walked

FOUR = ["creature"] * 4
BRAVE = kind_of(health=1000, creature={"fear_resistance": 15})
COWARD = kind_of(health=1000, creature={"fear_resistance": 0, "badly_hurt": 1})


def attackers(world):
    return {world.actor(event["actor"])["name"] for event in world.events("attack")}


def rout(world, by="a"):
    """A coward flees fifteen times in sixteen."""
    world.run(0.1)
    while "flee" not in world.behaviours():
        assert world.tick < 60
        world.do("damage", target="P-1", amount=1, by=by)
        world.run(1 / world.rate)


def test_only_the_front_row_strikes_each_on_its_own_timer():
    quick = kind_of(weapon={"wind_up": 0.2, "duration": 0.4, "interval": 0.6})
    world = crypt("Pa", ["it", "creature", "creature", "creature"], quick)
    world.run(2)
    assert sum(walked(world.track(f"P-{number}", 3)) for number in (1, 2, 3, 4)) == 0
    assert attackers(world) == {"P-1", "P-2"}
    for name, interval in (("P-1", 0.6), ("P-2", 1.4)):
        ticks = [event["tick"] for event in world.events("attack", name)]
        gaps = [(b - a) / world.rate for a, b in itertools.pairwise(ticks)]
        assert interval <= min(gaps) and max(gaps) <= interval + 0.3


def test_they_take_no_turns():
    world = crypt("PaQ", FOUR, Q={"heading": 180})
    world.run(4)
    assert len(attackers(world)) == 4
    assert {actor["role"] for actor in world.actors()} == {None}


def test_one_from_behind_steps_into_the_place_of_the_dead():
    world = crypt("Pa", ["it"] * 3, BRAVE)
    world.run(2)
    place = world.quarters()[0]
    assert "P-3" not in attackers(world)
    world.do("set", actor="P-1", health=0)
    world.run(3)
    assert world.quarters()[-1] == place and "P-3" in attackers(world)


def test_a_full_pack_that_is_taken_from_behind_wheels_its_fighters_to_the_front():
    world = crypt("aP", ["creature", "creature", "quillback", "quillback"])
    world.do("bump_pack", pack="P", by="a")
    assert min(world.closest_pair() for _ in world.ticks(7)) > 0.6
    assert all(place[0].endswith("west") for place in world.quarters()[:2])
    assert len(attackers(world)) == 4


@pytest.mark.parametrize(("prefers", "chance"), [(True, 3 / 4), (False, 0)])
def test_one_that_prefers_the_back_stays_there_three_times_in_four(prefers, chance):
    stayed = []
    toml = kind_of(creature={"prefers_back": prefers}, sight={"angle": 360})
    # Either starts in the row that is farther from the party.
    for world in trials(
        "Pa", ["it"], toml, heading=0 if prefers else 180, seeds=4 if chance else 1
    ):
        world.run(0.8)
        stayed += [pack["creatures"][0]["quarters"][0].endswith("west") for pack in world.packs()]
    assert is_about(stayed, chance)


def test_a_shooter_that_prefers_the_back_goes_there():
    world = crypt("aP", ["quillback"])
    world.do("bump_pack", pack="P", by="a")
    world.run(3)
    assert world.quarters()[0][0].endswith("east") and world.hits_on("a")


def test_a_creature_leans_out_to_reach_the_far_side_of_the_next_square():
    world = crypt("Pa", a={"at": [3.65, 1.65]})
    world.run(5)
    assert len(world.hits_on("a")) >= 2 and world.square() == (0, 0)
    assert walked(world.track("P-1", 3)) == 0


@pytest.mark.parametrize(("strikes", "chance"), [("nearest", 0), ("any", 1 / 2)])
def test_it_strikes_the_nearest_of_the_party_or_any(strikes, chance):
    weapon = {"reach": 3, "wind_up": 0.03, "duration": 0.06, "interval": 0.06}
    toml, far = kind_of(creature={"strikes": strikes}, weapon=weapon), []
    for seed in range(2):
        party = {"a": {"at": [2.5, 1]}, "b": {"at": [3.5, 1]}}
        world = crypt("Pab", ["it"] * 2, toml, seed=seed, audit=False, **party)
        world.run(25)
        far += [event["target"] == world.id("b") for event in world.events("attack")]
    assert is_about(far, chance)


@pytest.mark.parametrize(("angle", "heading"), [(120, 180), (360, 0)])
def test_it_must_turn_to_strike_unless_it_strikes_on_all_sides(angle, heading):
    world = crypt("aP", ["it"], kind_of("cairn_hulk", sight={"angle": angle}))
    if angle < 360:
        world.do("bump_pack", pack="P", by="a")
    world.run_until(lambda: world.hits_on("a"), 5)
    assert world.pack()["heading"] == heading


def test_shots_need_the_same_row_or_column_and_pass_the_front_row():
    world = crypt("P...\n...a", ["quillback"] * 4)
    world.run_until(lambda: world.events("attack"), 5)
    assert world.square() == (0, 1)
    world.run(3)
    assert len({hit["actor"] for hit in world.hits_on("a")}) == 4
    assert len(world.events("hit")) == len(world.hits_on("a"))


def test_a_shooter_comes_only_as_near_as_its_range():
    world = crypt("P.....a", ["quillback"])
    assert world.walk(8)[-1] == (2, 0) and world.hits_on("a")


def test_a_mixed_pack_shoots_as_it_closes_in():
    world = crypt("P...a", ["creature", "quillback"])
    world.run_until(lambda: world.events("attack", "P-1"), 15)
    assert len(world.events("attack", "P-2")) >= 3 and world.behaviours() == ["attack"]


@pytest.mark.parametrize(
    ("room", "palette"),
    [("P.a", {"cinder": 4, "rime": 2, "knell": 1}), ("P..a", {"cinder": 4, "rime": 2})],
)
def test_a_caster_draws_by_weight_from_the_spells_that_reach(room, palette):
    spells = []
    for world in trials(room, ["gloom_cantor"] * 2, rooms=50):
        world.run(5)
        spells += [event["spell"] for event in world.events("cast")]
        assert {event["damage"] for event in world.events("hit")} >= {12, 5}
    assert set(spells) == set(palette)
    for name, weight in palette.items():
        assert is_about([spell == name for spell in spells], weight / sum(palette.values()))


def test_a_thief_steals_a_random_item_and_flees_three_times_in_four():
    fled, items = [], []
    toml = kind_of("filcher", creature={"prefers_back": False})
    for world in trials("Pa", ["it"], toml, a={"items": ["key", "tonic"]}):
        world.run(1.4)
        items += [event["item"] for event in world.events("item") if event["how"] == "stolen"]
        runners = {e["pack"] for e in world.events("pack_behaviour") if e["behaviour"] == "flee"}
        fled += [pack["name"] in runners for pack in world.packs()]
        assert not world.events("hit")
    assert len(items) == len(fled) and is_about(fled, 3 / 4)
    assert is_about([item == "key" for item in items], 1 / 2)


def test_a_thief_bites_one_who_has_nothing_and_drops_its_loot_when_it_dies():
    world = crypt("Pa", ["filcher"], a={"items": ["key"]})
    world.run_until(lambda: world.hits_on("a"), 30)
    assert (world.why("a")["items"], world.why("P-1")["items"]) == ({}, {"key": 1})
    world.do("set", actor="P-1", health=0)
    assert [thing["item"] for thing in world.query({"what": "things"})] == ["key"]


@pytest.mark.parametrize(
    ("drawing", "square"),
    [
        ("a....\n..P..\n.....", (3, 1)),
        ("a....\n..P#.\n.....", (2, 2)),
        ("a....\n..P#.\n..#..", (1, 1)),
        ("a....\n.=P#.\n..#..", (2, 0)),
        ("a.=..\n.=P#.\n..#..", None),
    ],
)
def test_it_flees_straight_away_or_the_second_way_or_the_opposites_or_gives_up(drawing, square):
    world = crypt(drawing, ["it"], COWARD + "sight = { range = 0 }")
    rout(world)
    world.run(0.2)
    assert world.square() == (square or (2, 1))
    assert world.behaviours()[-1] == ("flee" if square else "wander")


def test_it_flees_so_far_and_no_farther_and_turns_at_bay_in_a_dead_end():
    far, cornered = (crypt("aP" + "." * room, ["it"], COWARD) for room in (12, 2))
    for world, square, reason in ((far, 9, "has got away"), (cornered, 3, "has nowhere")):
        rout(world)
        world.run_until(lambda world=world: world.behaviour() == "wander", 12)
        assert world.square() == (square, 0) and world.pack()["reason"].startswith(reason)
    cornered.run_until(lambda: cornered.hits_on("a"), 6)


@pytest.mark.parametrize(
    ("resistance", "count", "amount", "chance"),
    [
        (0, 2, 40, 15 / 16),
        (6, 4, 40, 7 / 16),
        (6, 1, 30, 9 / 16),
        (6, 1, 20, 0),
        (13, 4, 40, 0),
        (14, 2, 40, 1 / 16),
    ],
)
def test_a_death_or_a_bad_wound_may_rout_it(resistance, count, amount, chance):
    fled, toml = [], kind_of(creature={"fear_resistance": resistance})
    for world in trials("P", ["it"] * count, toml, rooms=200 if chance else 50, seeds=2):
        packs = world.packs()
        for pack in packs:
            world.do("damage", target=pack["creatures"][0]["actor"], amount=amount)
        world.run(0.1)
        runners = {e["pack"] for e in world.events("pack_behaviour") if e["behaviour"] == "flee"}
        fled += [pack["name"] in runners for pack in packs]
    assert is_about(fled, chance)


def test_fire_on_its_square_stops_the_attack_and_it_comes_again_another_way():
    world = crypt("...\n.Pa\n...", ["it"] * 4, BRAVE)
    world.run(2)
    world.do("set_cells", rect=[2, 2, 4, 4], glyph="^")
    squares = world.walk(9)
    assert world.reactions() == ["danger"] and (1, 1) not in squares[1:]
    assert world.behaviours() == ["attack", "approach", "attack"]
    assert len(world.quarters()) == 4
    assert min(world.actor(f"P-{number}")["health"] for number in (1, 2, 3, 4)) >= 970


def test_fire_in_a_corridor_does_not_part_a_pack():
    world = crypt(".Pa", ["it"] * 4, BRAVE)
    world.run(2)
    world.do("set_cells", rect=[2, 0, 4, 2], glyph="^")
    world.run(3)
    assert all(world.at(f"P-{number}")[0] < 2 for number in (1, 2, 3, 4))


def test_a_pack_sets_off_together_though_one_is_finishing_a_blow():
    slow = kind_of(weapon={"duration": 1.8, "interval": 2})
    world = crypt("....\n.Pa.\n....", ["it", *FOUR[1:]], slow)
    world.run_until(lambda: world.events("attack", "P-1"), 2)
    world.do("place", actor="a", at=centre(3, 1))
    world.run_until(lambda: world.square() == (2, 1), 1)
    # News that comes while they wait must not make one forget to go.
    world.run(0.1)
    world.do("damage", target="P-2", amount=1, by="a")
    assert min(world.closest_pair() for _ in world.ticks(4)) > 0.9
    assert world.square() == (2, 1)


def test_a_door_that_shuts_on_it_moves_it_off():
    world = crypt(".Pa", ["it"], BRAVE, ground={"doors": {"d": {"at": [3, 1], "state": "open"}}})
    world.run(2)
    world.do("door", door="d", state="locked")
    world.run(3)
    assert world.reactions()[0] == "danger" and world.square() == (0, 0)


def test_a_shot_from_someone_unseen_makes_it_search_three_times_in_four_or_else_sidestep():
    searched = []
    for world in trials("###.#\na==P=\n###.#", ["it"], BRAVE):
        packs, players = world.packs(), [a for a in world.actors() if a["type"] == "player"]
        for pack, player in zip(packs, players, strict=True):
            world.do("damage", target=pack["creatures"][0]["actor"], amount=1, by=player["id"])
        world.run(0.2)
        reactions = {event["pack"]: event["reaction"] for event in world.events("pack_reaction")}
        for before, after in zip(packs, world.packs(), strict=True):
            searched.append(reactions[before["name"]] == "search")
            aside = abs(after["square"][1] - before["square"][1])
            if searched[-1]:
                assert (after["behaviour"], after["heading"], aside) == ("approach", 180, 0)
            else:
                assert (after["behaviour"], aside) == ("wander", 1)
    assert is_about(searched, 3 / 4)


@pytest.mark.parametrize(("heading", "unseen"), [(0, True), (180, False)])
def test_an_arrow_is_answered_only_if_the_archer_is_unseen(heading, unseen):
    world = crypt("A===P", ["it"], BRAVE, heading=heading, A={"type": "archer"})
    world.run_until(lambda: world.hits_on("P-1"), 5)
    world.run(0.2)
    assert (world.reactions() in (["search"], ["sidestep"])) == unseen


@pytest.mark.parametrize("how", ["command", "blow", "touch"])
def test_being_bumped_makes_it_attack(how):
    world = crypt("aP", ["it"], BRAVE + "sight = { close_range = 0 }", a={"at": [1.5, 1]})
    world.run(2)
    assert not world.behaviours()
    if how == "command":
        assert world.do("bump_pack", pack="P", by="a") == {"provoked": True}
    elif how == "blow":
        world.do("attack", actor="a", target="P-1")
    else:
        world.do("place", actor="a", at=[2.4, 1])
    world.run_until(lambda: world.hits_on("a"), 4)
    assert world.reactions() == ["bumped"] and world.behaviours() == ["attack"]


def test_a_bump_is_nothing_to_one_that_is_attacking_or_fleeing():
    attacking, fleeing = crypt("Pa"), crypt("aP.....", ["it"], COWARD)
    attacking.run(2), rout(fleeing)
    for world, behaviour in ((attacking, "attack"), (fleeing, "flee")):
        assert world.do("bump_pack", pack="P", by="a") == {"provoked": False}
        assert world.behaviour() == behaviour
    with pytest.raises(CommandError, match='by: "P-1" is no enemy'):
        attacking.do("bump_pack", pack="P", by="P-1")
    fleeing.do("place", actor="a", at=centre(6, 0))
    with pytest.raises(CommandError, match='by: "a" is not next to the pack'):
        fleeing.do("bump_pack", pack="P", by="a")


@pytest.mark.parametrize("seed", range(2))
def test_a_pack_and_ordinary_soldiers_fight_to_the_end(seed):
    toml = kind_of(health=100, creature={"fear_resistance": 15})
    world = crypt("S.....\n....P.\nT.....", ["it"] * 4, toml, seed=seed)

    def living():
        return Counter(actor["side"] for actor in world.actors() if actor["alive"])

    world.run_until(lambda: len(living()) == 1, 60)
    assert len(world.hits_on("S") + world.hits_on("T")) >= 4 and not world.events("step_failed")


def test_two_hostile_packs_fight_each_other():
    world = crypt("P...Q", ["it"] * 4, BRAVE, Q={"side": "other", "heading": 180})
    assert min(world.closest_pair() for _ in world.ticks(8)) > 0.6
    assert len(attackers(world)) == 4
