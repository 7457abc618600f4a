"""Turns, places on the ring, the combat space, and targets out of reach."""

import itertools
import math
from collections import Counter

import pytest
from fights import ENDLESS, arena, foe, mob, npcs, said

from scenes import open_ground, scene, walked

ATTACKING = ("attack", "attack_preview")
# All turns are always in use. test_rhythm.py has the rests.
RESTLESS = "combat.rest = 0"


def widest_gap(fight, who="p"):
    """In degrees, between two neighbours on the ring."""
    x, y = fight.at(who)
    ways = sorted(math.degrees(math.atan2(a["y"] - y, a["x"] - x)) for a in npcs(fight))
    return max(b - a for a, b in itertools.pairwise([*ways, ways[0] + 360]))


def roles(fight):
    return Counter(actor["role"] for actor in npcs(fight))


@pytest.mark.parametrize("seed", [1, 2])
def test_ten_take_turns_two_at_a_time_and_stand_all_round(seed):
    fight = arena(others=[mob(10)], seed=seed, toml=RESTLESS)
    attacking, widest, nearest = Counter(), [], 9
    for tick in fight.ticks(60):
        attacking[sum(actor["step"] in ATTACKING for actor in npcs(fight))] += 1
        if tick > 300 and tick % 30 == 0:
            widest.append(widest_gap(fight))
            nearest = min(nearest, fight.closest_pair())
    assert max(attacking) == 2
    assert attacking[0] < 60
    turns = Counter(said(fight, "attack", "actor"))
    assert len(turns) == 10
    assert max(turns.values()) - min(turns.values()) <= 2
    assert max(widest) < 75
    assert nearest > 0.55
    assert {"step_left", "step_right"} <= set(said(fight, "technique", "technique"))
    assert "taunt" in said(fight, "talk", "line")


def test_those_who_wait_keep_still_between_manoeuvres():
    calm = {"combat": {"ring_taunt": 0}, "melee": {"manoeuvre_every": [900, 900]}}
    fight = arena(calm, others=[mob(7, "foe")], toml="combat = {turns = 1}")
    fight.run(10)
    fight.run_until(lambda: fight.actor("A")["role"] == "turn", 20)
    fight.run_until(lambda: fight.actor("A")["role"] == "waiting", 5)
    fight.run(2.5)
    assert walked(fight.track("A", 3)) < 1


def test_of_fourteen_four_stand_off_and_cheer_and_step_in_for_the_dead():
    fight = arena(others=[mob(14)], toml=RESTLESS)
    fight.run(12)
    assert roles(fight) == {"turn": 2, "waiting": 8, "standing_off": 4}
    outside = [actor for actor in npcs(fight) if actor["role"] == "standing_off"]
    assert all(fight.off(actor["id"], "p") > 5.5 for actor in outside)
    assert {actor["step"] for actor in outside} == {"cheer_exit_combat_space_source"}
    assert "cheer" in said(fight, "talk", "line")
    for actor in [actor for actor in npcs(fight) if actor not in outside][:3]:
        fight.do("set", actor=actor["id"], health=0)
    fight.run(1)
    assert roles(fight) == {"turn": 2, "waiting": 8, "standing_off": 1}


def test_a_scenario_sets_the_turns_and_the_space():
    fight = arena(others=[mob(8)], toml="combat = {turns = 3, space_opponents = 5, rest = 0}")
    fight.run(6)
    assert roles(fight) == {"turn": 3, "waiting": 2, "standing_off": 3}


def test_only_so_many_allies_fight_beside_a_player():
    allies = mob(6, at=(22.5, 15.5)) | {"side": "players", "heading": 180}
    own = {"health": ENDLESS, "threat": {"damage": 0}, "weapon": {"damage": 0}}
    fight = arena(own, others=[allies], toml="combat = {space_allies = 2}")
    fight.do("attack", actor="A", target="p")
    fight.run(8)
    friends = [actor for actor in fight.actors() if actor["type"] == "soldier"]
    assert Counter(actor["role"] for actor in friends) == {None: 2, "standing_off": 4}


@pytest.mark.parametrize(
    "mishap",
    [
        {"do": "damage", "amount": 1, "by": "p"},
        {"do": "damage", "amount": 500},
        {"do": "remove"},
        {"do": "set", "side": "players"},
    ],
    ids=["hit", "killed", "removed", "turned"],
)
def test_a_turn_is_handed_on_when_its_holder_is(mishap):
    fight = arena(others=[mob(5)], toml="combat = {turns = 1}")
    fight.run(5)
    fight.run_until(lambda: any(a["step"] == "attack_preview" for a in npcs(fight)), 5)
    (holder,) = (actor["id"] for actor in npcs(fight) if actor["role"] == "turn")
    fight.command(mishap | {"target" if mishap["do"] == "damage" else "actor": holder})
    fight.run(0.1)
    (heir,) = (actor["id"] for actor in npcs(fight) if actor["role"] == "turn")
    assert heir != holder


def test_shots_have_turns_of_their_own():
    archers = mob(5, "archer", (15.5, 5.5)) | {"heading": 90}
    fight = arena(others=[mob(2), archers])
    most = Counter()
    for _ in fight.ticks(20):
        now = Counter(a["action"] for a in npcs(fight) if a["role"] == "turn")
        most |= now + Counter(turns=now.total())
    assert (most["shoot"], most["turns"]) == (2, 4)
    assert len(set(said(fight, "attack", "actor"))) == 7


def test_with_its_back_to_a_wall_they_share_the_open_side():
    rows = "\n".join(["." * 16 + "#" + "." * 5] * 31)
    fight = arena(others=[mob(6)], drawing=rows)
    fight.run(30)
    assert len(set(said(fight, "attack", "actor"))) == 6
    assert 170 < widest_gap(fight) < 250
    assert fight.closest_pair() > 0.55


@pytest.mark.parametrize(("width", "count"), [(1, 3), (1, 10), (2, 10)])
def test_in_a_passage_all_get_turns_and_the_front_fights_on(width, count):
    rows = "\n".join(
        "." * 30 if 0 <= row - 15 < width else "." * 11 + "#" * 19 for row in range(31)
    )
    fight = arena(others=[mob(count)], drawing=rows)
    fight.run(9 * count)
    assert len(set(said(fight, "hit", "actor"))) == count
    assert len(fight.events("hit")) > 5 * count


def test_in_the_open_those_who_fight_go_round_each_other():
    hero = foe("champion", (25.5, 15.5), "H", side="other", heading=180)
    tough = f"types.champion.health = {ENDLESS}"
    fight = scene(open_ground(50, 31), tough, actors=[hero, mob(14, at=(16, 15))])
    assert min(fight.closest_pair() for _ in fight.ticks(12)) > 0.54


def test_a_champion_does_not_drive_the_ring_across_the_map():
    hero = foe("champion", (25.5, 15.5), "H", side="other", heading=180)
    fight = scene(
        open_ground(50, 31),
        f"types.champion.health = {ENDLESS}",
        actors=[hero, mob(12, at=(18, 15))],
    )
    assert max(math.dist(at, (22, 15)) for at in fight.track("H", 20)) < 9


def test_the_ring_keeps_up_with_a_player_who_walks():
    fight = arena(others=[mob(6)])
    fight.run(5)
    fight.do("move", actor="p", to=[45, 15.5], gait="walk")
    fight.run(20)
    assert fight.at("p")[0] > 30
    assert all(fight.off(actor["id"], "p") < 6 for actor in npcs(fight))


@pytest.mark.parametrize(
    ("attacker", "rank", "let_in"),
    [("grunt", "grunt", 4), ("named", "grunt", 1), ("grunt", "beast", 8), ("beast", "giant", 5)],
)
def test_others_have_only_the_crowd_limit(attacker, rank, let_in):
    types = f"""
    [types]
    dummy = {{ extends = "soldier", tree = "idle", rank = "{rank}", health = {ENDLESS} }}
    foe = {{ extends = "soldier", rank = "{attacker}" }}
    """
    dummy = foe("dummy", (15.5, 15.5), "D", side="other")
    fight = scene(open_ground(30, 31), types, actors=[dummy, mob(10, "foe")])
    fight.run(8)
    assert roles(fight) == {None: let_in, "waiting": 10 - let_in}


def test_the_rest_keep_out_of_a_duel_until_it_ends():
    fight = arena({}, others=[mob(3, at=(8.5, 12.5))])
    fight.do("duel", actor="p", target="A")
    fight.run(10)
    assert set(said(fight, "attack", "actor")) == {fight.id("A")}
    assert roles(fight)["standing_off"] == 3
    fight.do("set", actor="A", health=0)
    fight.run(6)
    assert len(set(said(fight, "attack", "actor"))) == 4


def test_those_who_wait_guard_an_ally_who_is_down():
    fight = arena({"combat": {"down_seconds": [3, 3]}}, others=[mob(5, at=(8.5, 12.5))])
    fight.run(8)
    fight.do("damage", target="A", amount=1, effect="knockdown")
    seen = [a for _ in fight.ticks(3) for a in npcs(fight) if "ally" in (a["step"] or "")]
    assert {actor["step"] for actor in seen} == {"go_to_circle_ally", "circle_ally"}
    assert any(actor["guard"] for actor in seen)
    fight.run(3)
    assert not any("ally" in actor["step"] for actor in npcs(fight))


def test_it_jeers_at_one_out_of_reach_and_tries_other_places_ever_less_often():
    rows = "\n".join(["." * 11 + "~~~" + "." * 8] * 31)
    moat = {"legend": {"~": {"blocked": True}}}
    patient = {"pursuit": {"give_up_out_of_reach": 0, "give_up_after": 0}}
    fight = arena(patient, drawing=rows, ground=moat)
    fight.run_until(lambda: fight.doing("A") == "taunt_opponent_non_attackable", 5)
    fight.run(0.3)
    began, moving = fight.tick, [fight.actor("A")["action"] == "move" for _ in fight.ticks(45)]
    starts = [at / 30 for at in range(1, len(moving)) if moving[at] and not moving[at - 1]]
    assert 2 <= starts[0] <= 6.5
    assert 15 <= starts[1] - starts[0] <= 31
    assert "jeer" in said(fight, "talk", "line")
    fight.do("place", actor="p", at=[6, 15.5])
    fight.run(5)
    assert said(fight, "hit", "tick")[0] > began + len(moving)


def ledge(height):
    return {"heights": [[0] * 15 + [height] * 35] * 31}


@pytest.mark.parametrize(("kind", "count"), [("soldier", 1), ("wolf", 1), ("hound", 4)])
def test_under_a_ledge_they_keep_their_target_in_sight_and_in_the_end_give_up(kind, count):
    own = {"extends": kind, "sight": {"range": 14}, "pursuit": {"give_up_out_of_reach": 15}}
    fight = arena(own, away=11, others=[mob(count - 1, "foe")] * (count > 1), ground=ledge(2.5))
    steps = {actor["step"] for _ in fight.ticks(14) for actor in npcs(fight)}
    assert "taunt_opponent_non_attackable" in steps
    assert "find_perceived_opponent" not in steps
    fight.run(8)
    assert len(fight.events("gave_up")) == count


def test_a_shooter_does_not_put_its_weapon_away_for_one_that_it_cannot_get_at():
    own = {"extends": "rifleman", "combat": {"melee_override": "always"}}
    fight = arena(own, ground=ledge(2))
    fight.run(6)
    assert (fight.actor("A")["weapon"], bool(fight.events("hit"))) == ("rifle", True)


def test_those_who_swap_weapons_in_their_turn_still_get_to_attack():
    fight = arena(others=[mob(8, "constable", (11.5, 15.5))])
    fight.run(30)
    assert len(set(said(fight, "attack", "actor"))) == 8


def test_an_empty_gun_takes_no_turn():
    own = {"extends": "bombardier", "weapon": {"extends": "mortar", "clips": 0}}
    fight = arena(own)
    fight.run_until(lambda: fight.actor("A")["role"] == "turn", 2)
    fight.run(4)
    assert (len(fight.events("attack")), fight.actor("A")["role"]) == (1, None)


@pytest.mark.parametrize("rank", ["named", "grunt"])
def test_one_left_over_does_not_flip_between_two_who_are_taken(rank):
    types = f"""
    [types]
    dummy = {{ extends = "soldier", health = {ENDLESS}, combat = {{ short = "stare" }} }}
    heavy = {{ extends = "soldier", rank = "named", health = {ENDLESS} }}
    foe = {{ extends = "soldier", rank = "{rank}" }}
    """
    taken = [
        actor
        for y in (13.5, 17.5)
        for actor in (
            foe("dummy", (15.5, y), f"D{y:.0f}", side="other"),
            foe("heavy", (16.8, y), f"H{y:.0f}", heading=180),
        )
    ]
    fight = scene(open_ground(30, 31), types, actors=[*taken, foe(at=(10.5, 15.5))])
    fight.run(3)
    assert len(fight.story("A", 10, "target")) == 1
    assert fight.actor("A")["role"] == "waiting"


@pytest.mark.parametrize("walled", [False, True])
def test_an_ally_who_is_floored_beyond_a_wall_is_not_guarded(walled):
    rows = "\n".join(["." * 10 + "#."[not walled] + "." * 20] * 31)
    ward = foe("soldier", (9.5, 15.5), "W", heading=180)
    fight = arena(others=[mob(6, at=(13, 15.5)), ward], drawing=rows)
    fight.do("suspend", actor="W")
    fight.run(5)
    fight.do("suspend", actor="W", suspended=False)
    fight.do("damage", target="W", amount=1, effect="knockdown")
    steps = {actor["step"] for _ in fight.ticks(1.5) for actor in npcs(fight)}
    assert ("go_to_circle_ally" in steps) != walled
