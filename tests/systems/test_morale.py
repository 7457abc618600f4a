"""Morale and retreat, traits, buffs, items, and neutral NPCs."""

import pytest
from fights import arena, foe, gaps, put, said, things

from garrison.server import CommandError
from scenes import scene, walked

RALLY = {"nodes": {"flag": {"at": [2.5, 2.5], "tags": ["rally"]}}}


def morale(fight, who="A"):
    return fight.actor(who)["morale"]


def test_morale_falls_with_wounds_and_recovers():
    fight = arena({}, away=40)
    fight.do("damage", target="A", amount=40)
    assert morale(fight) == pytest.approx(0.6)
    fight.run(5)
    assert morale(fight) == pytest.approx(0.8, abs=0.04)


def test_a_death_tells_on_those_who_see_or_hear_it():
    fight = scene(
        "A.B..#C\n.....##\nD......", A={"heading": 0}, C={"heading": 0}, D={"heading": 180}
    )
    fight.run(1)
    fight.do("set_alert", actor="D", alert="high")
    fight.do("set", actor="B", health=0)
    assert [morale(fight, name) for name in "ADC"] == pytest.approx([0.85, 0.85, 1])


def test_the_loss_of_a_leader_frightens_some_and_enrages_the_vengeful():
    fight = scene("A.B.C", B={"leader": "A"}, C={"leader": "A", "traits": ["vengeful"]})
    fight.run(1)
    fight.do("set", actor="A", health=0)
    fight.run(0.2)
    assert morale(fight, "B") < 0.6
    assert [(fight.doing(name), fight.actor(name)["action"]) for name in "BC"] == [
        ("react_to_morale_modifier", "fear"),
        ("trait_catalyst_reaction", "enraged"),
    ]
    assert fight.why("C")["buffs"] == {"enraged": 1}


def test_a_jump_upward_shows_as_fury():
    fight = arena({}, away=40)
    fight.do("damage", target="A", amount=50)
    fight.do("morale", actor="A", add=0.5)
    assert "fury" in fight.story("A", 2, "action")


def test_it_falls_back_facing_the_enemy_rallies_and_returns_with_its_nerve():
    own = {"may_retreat": True, "sight": {"range": 30}, "morale": {"recovery": 0.02}}
    fight = arena(own, away=14, ground=RALLY)
    fight.run(4)
    fight.do("morale", actor="A", add=-0.29)
    fight.do("morale", actor="A", add=-0.29)
    fight.run_until(lambda: fight.doing("A") == "retreat", 2)
    fight.run(1)
    assert fight.off("A", "p") > 2.5
    assert abs((fight.actor("A")["heading"] + 180) % 360 - 180) < 45
    assert fight.story("A", 10) == ["retreat", "go_to_rally_point", "retreat_idle"]
    assert fight.off("A", (2.5, 2.5)) < 3
    fight.log.clear()
    fight.run_until(lambda: fight.events("hit"), 20)


def test_one_who_has_retreated_fights_when_it_is_at_bay():
    fight = arena({"may_retreat": True, "morale": {"recovery": 0, "jump": 1}}, away=15)
    fight.do("morale", actor="A", add=-0.6)
    fight.run(2)
    assert fight.doing("A") == "retreat_idle"
    put(fight, "p", fight.at("A")[0] + 1.5)
    fight.run_until(lambda: fight.events("hit"), 4)


def test_one_that_may_not_retreat_never_does():
    fight = arena({"extends": "bruiser", "may_retreat": True}, away=3)
    fight.do("morale", actor="A", add=-1)
    assert not {"flee", "retreat"} & set(fight.story("A", 5))
    assert fight.events("hit")


@pytest.mark.parametrize("ambusher", [True, False])
def test_an_ambusher_flees_out_of_sight_and_springs(ambusher):
    rows = "\n".join("..." + ("##" if 9 < row < 13 else "..") + "." * 25 for row in range(31))
    fight = arena({"extends": "cutpurse"}, away=3, drawing=rows)
    fight.do("trait", actor="A", trait="ambusher", on=ambusher)
    fight.run(1)
    fight.do("damage", target="A", amount=40, by="p")
    fight.run(1.5)
    assert fight.doing("A") == ("flee_ambush" if ambusher else "flee")
    if ambusher:
        fight.run_until(lambda: fight.actor("A")["action"] == "lurk", 6)
        assert walked(fight.track("A", 10)) == 0
        assert not fight.knows("A", "p")["visible"]
        x, y = fight.at("A")
        put(fight, "p", x + 0.5, y + 1.5)
        fight.log.clear()
        fight.run_until(lambda: fight.events("hit"), 3)


def test_fire_terrifies_one_with_that_trait():
    fight = scene(".......A..^\n" + "...........", A={"type": "wolf", "heading": 0})
    assert "trait_catalyst_reaction" in fight.story("A", 3)
    assert fight.at("A")[0] < 4


def test_beasts_enrage_one_with_that_trait():
    wolf = foe("wolf", (12.5, 15.5), "W", side="wild")
    fight = arena({"extends": "bruiser"}, away=40, others=[wolf])
    assert "enraged" in fight.story("A", 3, "action")


def test_buffs_stack_and_end():
    fight = arena({"melee": {"telegraph": 0}}, away=1.3)
    assert [fight.do("buff", actor="A", buff="fatigue")["stacks"] for _ in range(4)] == [1, 2, 3, 3]
    fight.run(12)
    assert gaps(fight, "attack")[0] == pytest.approx(1.25**3, abs=0.1)
    assert gaps(fight, "attack")[-1] == pytest.approx(1, abs=0.1)
    assert said(fight, "buff", "stacks")[-1] == 0


def test_a_buff_changes_speed_damage_and_harm():
    plain, raging = (arena({"melee": {"telegraph": 0}}, away=17) for _ in range(2))
    raging.do("buff", actor="A", buff="enraged")
    raging.do("buff", actor="p", buff="fortified")
    for fight in (plain, raging):
        fight.run_until(lambda fight=fight: fight.events("hit"), 8)
    assert raging.tick < plain.tick - 8
    assert said(raging, "hit", "damage") == [25 * 1.4 * 0.5]


def test_a_buff_can_change_what_others_know():
    fight = arena({}, away=3)
    fight.run(2)
    fight.do("give", actor="p", item="smoke")
    fight.run(4.5)
    assert fight.actor("A")["target"] is None
    fight.run_until(lambda: fight.actor("A")["target"], 6)


def test_a_bruiser_tires():
    fight = arena({"extends": "bruiser"}, away=2)
    fight.run_until(lambda: fight.events("buff", "A"), 40)
    assert len(fight.events("technique")) == 5


def test_an_item_is_stolen_dropped_and_picked_up():
    fight = scene("pA...q", A={"traits": ["keyholder"], "heading": 0}, q={"side": "watch"})
    with pytest.raises(CommandError, match="out of reach"):
        fight.do("steal", actor="q", target="A", item="key")
    fight.do("steal", actor="p", target="A", item="key")
    assert (fight.why("A")["items"], fight.why("p")["items"]) == ({}, {"key": 1})
    thing = fight.do("drop", actor="p", item="key")["thing"]
    fight.do("pick_up", actor="A", thing=thing)
    fight.do("set", actor="A", health=0)
    assert {(drop["item"], drop["weapon"]) for drop in things(fight, "drop")} == {
        ("key", None),
        (None, "sword"),
    }
    fight.run(0.1)
    assert said(fight, "item", "how") == ["stolen", "dropped", "picked_up", "dropped"]


def test_a_neutral_npc_greets_a_player_once_and_hands_over_an_item():
    market = '[sides]\nwatch = {neutral = ["players"]}'
    fight = scene("A.......p", market, A={"type": "pedlar", "heading": 0})
    fight.run(2)
    assert not fight.events("talk")
    fight.do("move", actor="p", to=[2, 0.5])
    fight.run(30)
    assert said(fight, "talk", "line") == ["greeting"]
    assert fight.why("p")["items"] == {"tonic": 1}


def test_a_non_combatant_cowers_until_it_is_switched():
    fight = arena({"extends": "pedlar"}, away=3)
    fight.run(4)
    assert fight.doing("A") == "cower"
    fight.do("combatant", actor="A")
    fight.run_until(lambda: fight.events("hit"), 4)
    fight.do("combatant", actor="A", on=False)
    fight.run_until(lambda: fight.doing("A") == "cower", 2)


def test_one_hurt_by_nobody_that_it_can_name_is_roused():
    fight = arena({}, away=40)
    fight.do("damage", target="A", amount=5)
    fight.run(0.3)
    assert fight.actor("A")["alert"] == "combat"
