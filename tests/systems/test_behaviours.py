"""Range cases, the fourteen behaviours, abilities, and weapons changing hands."""

import pytest
from fights import arena, foe, gaps, put, said, things

from scenes import walked

CONSOLE = {"nodes": {"bell": {"at": [2.5, 8.5], "tags": ["alarm_console"]}}}
GUN = {"kind": "ranged", "reach": 22, "preferred_range": 20, "damage": 10, "name": "gun"}


def always(behaviour, **own):
    cases = dict.fromkeys(("short", "medium", "long"), behaviour) | own.pop("combat", {})
    return {"weapon": GUN, "melee": "brawler", "sight": {"range": 30}, "combat": cases} | own


def abilities(fight):
    return said(fight, "ability", "ability")


def test_the_range_case_follows_the_enemy_with_slack_and_knows_a_retreat():
    fight = arena(always("stare"), away=20)
    cases = []
    for away in (20, 9.9, 10.3, 2, 2.8, 4, 2.4, 5, 11, 9, 12, 28, 20):
        put(fight, "p", 5.5 + away)
        fight.run(1)
        cases.append(fight.why("A")["range"])
    assert cases == [
        *("long", "medium", "medium", "short", "short", "medium_retreat", "short"),
        *("medium_retreat", "long_retreat", "medium", "long_retreat", "long", "long"),
    ]


@pytest.mark.parametrize(("behaviour", "turns"), [("none", False), ("stare", True)])
def test_none_does_nothing_and_stare_watches(behaviour, turns):
    fight = arena(always(behaviour))
    fight.run(2)
    put(fight, "p", 13.5, 20.5)
    assert walked(fight.track("A", 3)) == 0
    assert (fight.actor("A")["heading"] > 20) == turns
    assert not fight.events("attack")


def test_hold_and_fire_shoots_standing():
    fight = arena(always("hold_and_fire"))
    assert walked(fight.track("A", 5)) == 0
    assert len(fight.events("hit")) >= 3


def test_firing_charge_shoots_while_it_closes():
    fight = arena(always("firing_charge"), away=20)
    shot_from = [
        fight.off("A", "p") for _ in fight.ticks(10) if fight.actor("A")["action"] == "shoot"
    ]
    assert max(shot_from) > 17
    assert len({round(away) for away in shot_from}) > 8
    assert fight.off("A", "p") < 3.5


@pytest.mark.parametrize("behaviour", ["hold_and_fire", "firing_charge"])
def test_unarmed_a_shooter_fights_by_hand(behaviour):
    fight = arena(always(behaviour, weapon=False))
    fight.run(6)
    assert fight.events("hit")
    assert fight.actor("A")["weapon"] == "fists"


def test_melee_fights_by_hand_though_armed():
    fight = arena(always("melee"))
    assert fight.story("A", 6, "weapon") == ["gun", "fists"]
    assert fight.events("technique")


def test_slow_fire_shoots_every_three_seconds():
    fight = arena(always("slow_fire"))
    fight.run(12)
    assert gaps(fight, "attack") == pytest.approx([3] * 3, abs=0.15)


def test_heavy_advance_closes_with_the_second_fire_mode():
    fight = arena(always("heavy_advance", weapon=GUN | {"second": {"damage": 3}}), away=15)
    fight.run(8)
    assert set(said(fight, "hit", "damage")) == {3}
    assert fight.off("A", "p") < 4


@pytest.mark.parametrize(
    ("behaviour", "heals"),
    [("slow_fire", True), ("heavy_advance", True), ("regenerating_melee", True), ("stare", False)],
)
def test_three_behaviours_regenerate_when_left_alone(behaviour, heals):
    mixed = {"long_retreat": "slow_fire"}
    fight = arena(always(behaviour, abilities={"regenerate": {"rate": 20}}, combat=mixed), away=8)
    fight.run(1)
    fight.do("damage", target="A", amount=40, by="p")
    fight.run(3.5)
    assert fight.actor("A")["health"] == 60
    fight.run(3.5)
    assert fight.actor("A")["health"] == (100 if heals else 60)


def test_phantom_volley_shoots_cloaks_and_is_suddenly_behind():
    fight = arena({"extends": "phantom"}, away=18)
    fight.run_until(lambda: "teleport" in abilities(fight), 5)
    assert abilities(fight) == ["volley", "cloak", "teleport"]
    assert 0.8 < fight.at("A")[0] - fight.at("p")[0] < 2.5
    assert fight.actor("A")["cloaked"]
    fight.run(10)
    assert not fight.actor("A")["cloaked"]


def test_the_volley_homes_and_comes_only_every_twenty_seconds():
    rooted = {"teleport": {"distance": 100}}
    own = {
        "extends": "phantom",
        "abilities": rooted,
        "speed": {"creep": 0.01, "walk": 0.01, "run": 0.01},
    }
    fight = arena(own, away=18)
    fight.run_until(lambda: things(fight, "projectile"), 3)
    put(fight, "p", 23.5, 19.5)
    fight.run(22)
    assert fight.events("hit")
    assert gaps(fight, "attack") == pytest.approx([20], abs=0.5)


@pytest.mark.parametrize(("away", "cloaks"), [(9, True), (4.5, False)])
def test_phantom_advance_closes_and_cloaks_beyond_five_metres(away, cloaks):
    fight = arena({"extends": "phantom"}, away=away)
    fight.run(4)
    assert abilities(fight) == ["cloak"] * cloaks
    assert fight.events("hit")


def test_one_who_is_cloaked_is_seen_only_from_near_by():
    watcher = foe("soldier", (5.5, 27.5), "W", side="players", heading=270)
    own = {"extends": "phantom", "speed": {"creep": 0.01, "walk": 0.01, "run": 0.01}}
    fight = arena(own, away=8, others=[watcher])
    fight.run_until(lambda: abilities(fight), 3)
    fight.run(0.4)
    assert not (fight.knows("W", "A") or {}).get("visible")


def punish(fight, how):
    if how == "throw":
        fight.run_until(
            lambda: fight.off("A", "p") < 1.9 and fight.actor("A")["action"] == "idle", 9
        )
        put(fight, "p", fight.at("A")[0] + 1.2, fight.at("A")[1], heading=180)
        fight.do("set", actor="p", health=1e6)
        fight.do("strike", actor="p", target="A", technique="throw")
    else:
        for _ in range(2):
            fight.do("damage", target="A", amount=18, by="p")
            fight.run(0.5 if how == "quick" else 2)


HARMLESS = {"extends": "bare", "techniques": {"poke": {"generous_direction": True}}, "telegraph": 0}


@pytest.mark.parametrize(("how", "breaks_off"), [("quick", True), ("throw", True), ("slow", False)])
def test_phantom_melee_teleports_away_when_punished(how, breaks_off):
    own = always(
        "phantom_melee", weapon={"interval": 3}, melee=HARMLESS, abilities={"teleport": {}}
    )
    fight = arena(own, away=3)
    fight.run(2)
    punish(fight, how)
    farthest = max(fight.off("A", "p") for _ in fight.ticks(5))
    assert ("teleport" in abilities(fight)) == breaks_off
    assert not breaks_off or how == "quick" or farthest == pytest.approx(10, abs=1)


def test_run_for_alarm_runs_and_then_fights():
    fight = arena(always("run_for_alarm"), ground=CONSOLE)
    assert "elevate_transient_alarm" in fight.story("A", 12)
    assert said(fight, "alarm", "tick")[0] < said(fight, "attack", "tick")[0]


def test_shielded_melee_can_be_hurt_only_after_a_move_that_drops_the_shield():
    fight = arena({"extends": "warder"}, away=3)
    fight.run(0.8)
    assert fight.actor("A")["shielded"]
    assert fight.do("damage", target="A", amount=10)["health"] == 450
    fight.run_until(lambda: "slam" in said(fight, "technique", "technique"), 90)
    fight.run(0.3)
    assert fight.do("damage", target="A", amount=10)["health"] == 440
    assert fight.story("A", 9, "shielded") == [False]
    fight.run_until(lambda: fight.actor("A")["shielded"], 90)


def test_shielded_melee_leaps_back_from_quick_damage():
    fight = arena({"extends": "warder"}, away=3)
    fight.run(1)
    before = fight.off("A", "p")
    punish(fight, "quick")
    fight.run_until(lambda: "leap" in abilities(fight), 4)
    fight.run(0.55)
    assert fight.off("A", "p") > before + 2


def test_channel_beam_channels_for_ten_seconds_and_advances_for_five():
    slow = {"creep": 0.3, "walk": 0.3, "run": 0.5}
    fight = arena(always("channel_beam", abilities={"beam": {}}, speed=slow), away=18)
    fight.run_until(lambda: abilities(fight), 2)
    assert walked(fight.track("A", 9.9)) < 0.1
    fight.run(0.6)
    assert sum(said(fight, "hit", "damage")) == pytest.approx(200, abs=10)
    assert walked(fight.track("A", 5)) > 2
    assert gaps(fight, "ability") == pytest.approx([15], abs=0.6)
    put(fight, "p", fight.at("A")[0] + 2)
    fight.run(1)
    assert fight.actor("A")["action"] != "beam"


@pytest.mark.parametrize("boss", ["warder", "phantom"])
def test_a_boss_uses_its_abilities_on_one_out_of_reach(boss):
    rows = "\n".join(["." * 8 + "_" * 20] * 31)
    fight = arena({"extends": boss}, 5, drawing=rows, ground={"legend": {"_": {"height": 1.2}}})
    fight.run(6)
    assert fight.events("hit")


def test_a_wolf_catches_one_who_jogs():
    fight = arena({"extends": "wolf"}, away=4)
    for tick in fight.ticks(12):
        put(fight, "p", 9.5 + tick / 10, velocity=[3, 0])
    assert len(fight.events("hit")) >= 2


def test_any_type_can_be_given_an_ability():
    fight = arena({"abilities": {"cloak": {}, "shield": {"absorbs": 0.5}}})
    fight.run(2)
    assert fight.actor("A")["cloaked"]
    assert fight.do("damage", target="A", amount=20)["health"] == 90


@pytest.mark.parametrize(
    ("override", "by_hand_at"),
    [("none", ()), ("short_range", (2,)), ("medium_range", (2, 8)), ("always", (2, 8, 15))],
)
def test_melee_override(override, by_hand_at):
    for away in (2, 8, 15):
        fight = arena(always("hold_and_fire", combat={"melee_override": override}), away=away)
        fight.run(2)
        assert fight.actor("A")["weapon"] == ("fists" if away in by_hand_at else "gun")


def test_one_who_is_punched_fights_by_hand_for_ten_seconds():
    own = always("hold_and_fire", combat={"melee_override": "if_punched"}, health=500)
    fight = arena(own | {"melee": HARMLESS}, away=1.5)
    fight.run(2)
    assert fight.actor("A")["weapon"] == "gun"
    fight.do("strike", actor="p")
    fight.run(1.5)
    assert fight.story("A", 8.5, "weapon") == ["fists"]
    fight.run_until(lambda: fight.actor("A")["weapon"] == "gun", 5)


@pytest.mark.parametrize("instead", ["retreat", "run_for_alarm"])
def test_melee_override_beats_retreating_and_an_alarm_run(instead):
    combat = {"no_weapon": instead, "melee_override": "medium_range"}
    fight = arena(always("hold_and_fire", weapon=False, combat=combat), away=6, ground=CONSOLE)
    fight.run(5)
    assert fight.events("hit")
    assert not fight.events("alarm")


@pytest.mark.parametrize("then", ["melee", "retreat", "run_for_alarm"])
def test_with_its_last_shot_gone(then):
    own = always("hold_and_fire", weapon=GUN | {"clip": 2, "clips": 0}, combat={"no_weapon": then})
    fight = arena(own, away=4, ground=CONSOLE)
    put(fight, "A", 20.5, heading=180)
    fight.do("move", actor="A", to=[20.5, 15.5])
    put(fight, "p", 16.5)
    fight.run(12)
    assert bool(fight.events("alarm")) == (then == "run_for_alarm")
    assert (fight.off("A", "p") > 8 and not fight.events("technique")) == (then == "retreat")


def orphaned_weapon(weapon, away, **combat):
    """A, who is unarmed, fights p; and one who had this weapon dies so far from it."""
    types = '[parts.weapon.relic]\nextends = "rifle"\npicked_up = false'
    own = always("stare", weapon=False, combat={"pickup_chance": 1} | combat)
    fight = arena(own, toml=types, others=[foe("soldier", (5.5, 15.5 - away), "B")])
    fight.do("arm", actor="B", weapon=weapon)
    fight.do("set", actor="B", health=0)
    assert [drop["weapon"] for drop in things(fight, "drop")] == [weapon]
    return fight


@pytest.mark.parametrize(("running", "stoops"), [(0, True), (1, False)])
def test_it_takes_up_the_weapon_of_the_dead(running, stoops):
    fight = orphaned_weapon("rifle", 5, running_pickup=running)
    assert ("pick_up" in fight.story("A", 5, "action")) == stoops
    assert fight.actor("A")["weapon"] == "rifle"
    assert not things(fight, "drop")


@pytest.mark.parametrize(
    ("weapon", "away", "combat"),
    [
        ("rifle", 8, {}),
        ("relic", 3, {}),
        ("rifle", 3, {"pickup_chance": 0}),
        ("rifle", 3, {"melee_override": "always"}),
    ],
)
def test_it_leaves_a_weapon_lying(weapon, away, combat):
    fight = orphaned_weapon(weapon, away, **combat)
    fight.run(5)
    assert things(fight, "drop")


def test_a_weapon_is_drawn_before_the_first_shot():
    fight = arena({"extends": "rifleman"})
    actions = fight.story("A", 4, "action")
    assert actions.index("draw") < actions.index("shoot")
    assert actions.count("draw") == 1


@pytest.mark.parametrize("kind", ["soldier", "rifleman"])
def test_a_winner_stands_over_the_body(kind):
    own = {"extends": kind, "combat": {"body_taunt": 1}}
    fight = arena(own, away=6, player={"health": 10})
    fight.run_until(lambda: fight.events("died"), 8)
    fight.run_until(lambda: fight.actor("A")["action"] == "check_body", 6)
    assert fight.off("A", "p") < 2
    actions = fight.story("A", 4, "action")
    assert ("taunt" in actions) == (kind == "soldier")
    fired_on = said(fight, "attack", "tick")[-1] > said(fight, "died", "tick")[0]
    assert fired_on == (kind == "rifleman")


def test_a_beast_runs_its_prey_down_and_stalks_between_lunges():
    fight = arena({"extends": "wolf"}, away=18)
    steps = fight.story("A", 12)
    assert steps.index("beast_chase_target") < steps.index("attack")
    assert steps.count("beast_circle_target") >= 2
    assert "pounce" in said(fight, "technique", "technique")
    assert len(fight.events("hit")) >= 3


def test_a_spider_waits_for_its_prey_to_come():
    fight = arena({"extends": "spider"}, away=13)
    assert walked(fight.track("A", 5)) == 0
    put(fight, "p", 13.5)
    fight.run(6)
    assert fight.events("hit")


@pytest.mark.parametrize(("boss", "escape"), [("phantom", "teleport"), ("warder", "leap")])
def test_a_boss_breaks_off_after_a_throw_that_flings_it_out_of_short_range(boss, escape):
    fight = arena({"extends": boss, "melee": {"notice": 0, "telegraph": 3}}, away=1.3)
    fight.run(1)
    fight.do("strike", actor="p", target="A", technique="throw")
    fight.run(5)
    assert said(fight, "ability", "ability")[0] == escape


def test_a_prisoner_fights_only_when_it_is_told_to():
    fight = arena({"extends": "prisoner"}, away=3)
    fight.run(4)
    assert not fight.events("attack")
    fight.do("attack", actor="A", target="p")
    fight.run(4)
    assert fight.events("hit", "A")


@pytest.mark.parametrize(("override", "flees"), [("none", True), ("short_range", False)])
def test_melee_override_beats_flight(override, flees):
    fight = arena({"extends": "archer", "combat": {"melee_override": override}}, away=1.5)
    fight.do("damage", target="A", amount=80, by="p")
    assert ("flee" in fight.story("A", 3)) == flees
    assert bool(fight.events("technique")) != flees


def test_a_beam_that_a_friend_blocks_is_broken_off():
    friend = foe("player", (12.5, 15.5), "B")
    fight = arena(always("channel_beam", abilities={"beam": {}}), away=18, others=[friend])
    fight.run_until(lambda: abilities(fight), 2)
    fight.run(2)
    assert not fight.events("hit") and fight.actor("A")["action"] != "beam"
