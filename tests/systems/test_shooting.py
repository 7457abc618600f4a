"""Aim, clips, lobs, vantages and dodging."""

import math

import pytest
from fights import ENDLESS, arena, foe, gaps, put, said, things

from scenes import open_ground, scene, walked

GUN = {"kind": "ranged", "reach": 30, "preferred_range": 25, "damage": 10, "speed": 60}
EXACT = {"group": 0, "centre": 0}


def shooter(skill=EXACT, **weapon):
    return {"tree": "archer", "weapon": GUN | weapon, "skill": skill, "sight": {"range": 40}}


def hit_share(fight):
    return len(fight.events("hit")) / len(fight.events("attack"))


def crossing(prediction, jinks=False):
    """The share of shots that hit one who runs round the shooter, 20 m off."""
    own = {"extends": "rifleman", "skill": {"prediction": prediction}}
    fight = arena(own, drawing=open_ground(50, 50))
    fight.do("remove", actor="A")
    fight.do("spawn", type="foe", side="watch", at=[25, 25], name="A")
    angle = 0
    for tick in fight.ticks(30):
        angle += 4.5 / 20 / 30 * (-1 if jinks and tick // 7 % 2 else 1)
        put(fight, "p", 25 + 20 * math.cos(angle), 25 + 20 * math.sin(angle))
    assert len(fight.events("attack")) >= 20
    return hit_share(fight)


def test_a_skilled_shooter_leads_a_steady_runner_but_not_a_jinking_one():
    assert crossing(1) >= 0.8
    assert crossing(0) <= 0.2
    assert crossing(1, jinks=True) <= 0.6


def test_a_clip_is_reloaded_with_a_pause_until_none_is_left():
    skill = EXACT | {"pause": [0.5, 0.5]}
    own = shooter(skill, clip=3, clips=1, reload=2, interval=0.6) | {
        "combat": {"no_weapon": "retreat"}
    }
    fight = arena(own, away=15)
    assert "reload" in fight.story("A", 12, "action")
    assert gaps(fight, "attack") == pytest.approx([0.6, 0.6, 3.1, 0.6, 0.6], abs=0.15)
    assert fight.actor("A")["rounds"] == 0


def test_it_backs_off_to_its_least_distance_and_closes_to_its_greatest():
    fight = arena(shooter(reach=12, preferred_range=9, least_range=4), away=25)
    fight.run_until(lambda: fight.events("attack"), 8)
    assert fight.off("A", "p") <= 12.3
    put(fight, "p", fight.at("A")[0] + 2)
    assert "retreat_to_distance" in fight.story("A", 4)
    assert fight.off("A", "p") >= 4


def test_it_holds_its_fire_until_it_faces_its_target():
    fight = arena(shooter(aim_error=5) | {"body": {"turn_rate": 20}})
    fight.run(0.2)
    put(fight, "p", 15.5, 25.5)
    fight.run_until(lambda: fight.tick > 30 and fight.actor("A")["action"] == "shoot", 5)
    assert fight.actor("A")["heading"] > 39


def heights(fight, seconds):
    return [shot["z"] for _ in fight.ticks(seconds) for shot in things(fight, "projectile")]


def test_a_lob_takes_the_quicker_arc():
    fight = arena(shooter(speed=20, gravity=9.8, interval=5), away=20)
    flight = heights(fight, 4)
    assert len(fight.events("hit")) == 1
    assert 2 < max(flight) < 3.5  # the other arc rises to 20 m


@pytest.mark.parametrize("share", [0.1, 0.9])
def test_it_aims_at_the_aim_point(share):
    fight = arena(shooter(aim_point=share, speed=15, interval=9))
    assert heights(fight, 3)[-1] == pytest.approx(1.8 * share, abs=0.15)


@pytest.mark.parametrize(
    ("skill", "recoil"),
    [({"group": 6}, 0), ({"centre": 6}, 0), ({"compensation": 0}, 2)],
    ids=["group", "centre", "recoil"],
)
def test_each_want_of_skill_costs_hits(skill, recoil):
    shares = []
    for own in ({}, skill):
        times = {"wind_up": 0.1, "duration": 0.2, "interval": 0.3 if recoil else 1}
        fight = arena(shooter(EXACT | {"compensation": 1} | own, recoil=recoil, **times), away=20)
        fight.run(20)
        shares.append(hit_share(fight))
    assert shares[0] > 0.9
    assert shares[1] < 0.6


def test_skill_is_by_weapon():
    own = {"extends": "rifleman", "skill": {"group": 8}}
    shares = []
    for weapon in ("rifle", "bow"):
        fight = arena(own, away=16)
        fight.do("arm", actor="A", weapon=weapon)
        fight.run(30)
        shares.append(hit_share(fight))
    assert shares[0] > 0.85 > 0.6 > shares[1]


def test_one_who_is_startled_shoots_wild_at_first():
    fight = arena(shooter(EXACT | {"wild_shots": 4, "wild": 60}), away=-4.5)
    fight.run(1)
    put(fight, "p", 8.5)
    fight.run_until(lambda: len(fight.events("attack")) == 5, 9)
    assert len(fight.events("hit")) <= 1
    fight.log.clear()
    fight.run(3)
    assert len(fight.events("hit")) == 3


def test_a_stunning_gun_has_its_user_close_in_by_hand():
    fight = arena({"extends": "constable", "combat": {"medium": "hold_and_fire"}}, away=4)
    fight.run_until(lambda: fight.actor("p")["action"] == "stunned", 5)
    assert fight.story("A", 3, "weapon") == ["jolt_gun", "fists"]
    assert fight.events("technique")


def test_the_fastest_shot_stops_at_the_first_body_or_wall():
    rows = "\n".join(["." * 30 + "#" + "." * 9] * 31)
    posts = [foe("foe", (x, 15.5), name) for name, x in (("B", 20.5), ("C", 25.5), ("D", 35.5))]
    still = {"tree": "idle", "health": 10}
    fight = arena(still, others=posts, drawing=rows, player={"weapon": GUN | {"speed": 1000}})
    for _ in range(4):
        fight.do("shoot", actor="p", at=[39, 15.5])
        fight.run(1.1)
    assert said(fight, "died", "actor") == [fight.id("B"), fight.id("C")]
    assert fight.actor("D")["health"] == 10


VANTAGES = {
    "nodes": {
        "near": {"at": [5.5, 12.5], "tags": ["attack"]},
        "far": {"at": [5.5, 22.5], "tags": ["attack"]},
    }
}


def test_it_shoots_from_a_vantage_and_shuns_one_where_it_was_hurt():
    fight = arena(shooter() | {"health": ENDLESS}, ground=VANTAGES)
    fight.run(4)
    assert fight.doing("A") == "use_attack_node"
    assert fight.off("A", (5.5, 12.5)) < 0.4
    assert fight.events("hit")
    fight.do("damage", target="A", amount=1, by="p")
    fight.run(5)
    assert fight.off("A", (5.5, 22.5)) < 0.4
    fight.do("damage", target="A", amount=1, by="p")
    assert "use_attack_node" not in fight.story("A", 34)[1:]
    fight.run_until(lambda: fight.doing("A") == "use_attack_node", 42)


def test_an_archer_holds_its_post_and_shoots_only_within_its_arc():
    post = {"nodes": {"slit": {"at": [5.5, 15.5], "tags": ["archer"], "heading": 0, "arc": 40}}}
    fight = arena(others=[foe("archer", archer_post="slit")], ground=post)
    fight.run(5)
    assert fight.events("hit")
    put(fight, "p", 15.5, 22.5)
    fight.run(1)
    fight.log.clear()
    assert walked(fight.track("A", 6)) == 0
    assert not fight.events("attack")
    assert fight.doing("A") == "use_fixed_archer_node"


SLOW = GUN | {"speed": 12, "dodge_radius": 8, "interval": 1.5}


# It does not go for its shooter, so that only its dodges move it.
UNMOVED = {"cover": {"under_fire": 0}}


def under_fire(dodge, gun=SLOW, drawing=None, seconds=30, **own):
    watcher = {"health": ENDLESS, "dodge": dodge, "sight": {"range": 40}} | UNMOVED
    staring = {"combat": dict.fromkeys(("short", "medium", "long"), "stare")}
    fight = arena(watcher | (own or staring), 12, drawing=drawing, player={"weapon": gun})
    fight.run(1)
    fight.track = []
    for _ in range(int(seconds / 2)):
        fight.do("shoot", actor="p", target="A")
        fight.track += [fight.at("A") for _ in fight.ticks(2)]
    fight.taken = len(fight.events("hit", "p"))
    return fight


def test_dodging_at_least_halves_the_hits_from_slow_shots():
    assert under_fire({"weight": 0}).taken == 15
    assert under_fire({}).taken <= 3
    assert under_fire({"delay": 0.9}).taken > 7


def test_quick_fire_tells_on_a_dodger():
    own = {"health": ENDLESS, "combat": {"long": "stare"}} | UNMOVED
    fight = arena(own, 12, player={"weapon": "rifle"})
    fight.run(1)
    for _ in range(6):
        fight.do("shoot", actor="p", target="A")
        fight.run(0.9)
    assert 2 <= len(fight.events("hit", "p")) <= 4


def test_it_leaves_the_spread_of_a_gun_that_is_aimed_at_it():
    aimed = GUN | {"spread": 1, "wind_up": 0.6}
    assert walked(under_fire({}, aimed, seconds=2).track) > 0.8
    assert walked(under_fire({}, aimed | {"spread": 0}, seconds=2).track) == 0


@pytest.mark.parametrize("glyph", "#!")
def test_by_a_wall_or_a_ledge_it_goes_the_other_way(glyph):
    for seed in range(4):
        rows = "\n".join((glyph if row == 16 else ".") * 30 for row in range(31))
        fight = under_fire({"delay": 0.1 + seed / 30}, drawing=rows, seconds=2)
        assert fight.taken == 0
        assert max(y for _, y in fight.track) < 15.7


def test_flags_say_whether_it_dodges_while_closing_or_shooting():
    def strayed(dodge, **own):
        return max(abs(y - 15.5) for _, y in under_fire(dodge, seconds=2, **own).track)

    slow = {"speed": {"run": 2.5}}
    assert strayed({"closing": True}, **slow) > 0.4 > strayed({"closing": False}, **slow)
    assert strayed({"shooting": "stops"}, **shooter()) > 0.4
    assert strayed({"shooting": "never"}, **shooter()) == 0
    quick = shooter(wind_up=0.1, duration=0.1, interval=0.2)
    stops, shoots = (
        len(under_fire({"shooting": how}, seconds=10, **quick).events("attack", "A"))
        for how in ("stops", "shoots")
    )
    assert stops < shoots - 4


def test_an_archer_shoots_one_in_a_hiding_place_that_it_knows_of():
    fight = scene("..........\nA.......p.\n..........", A={"type": "archer", "heading": 0})
    fight.do("set_cells", rect=[8, 1, 9, 2], glyph="*")
    fight.do("damage", target="A", amount=1, by="p")
    fight.run_until(lambda: fight.events("hit", "A"), 12)


@pytest.mark.parametrize(("tag", "duty"), [("archer", {"archer_post": "n"}), ("attack", {})])
@pytest.mark.parametrize(("behaviour", "shots"), [("stare", 0), ("slow_fire", 3)])
def test_at_a_node_it_keeps_to_its_behaviour_and_draws_first(tag, duty, behaviour, shots):
    gunner = f'types.gunner = {{extends = "rifleman", combat = {{long = "{behaviour}"}}}}'
    fight = scene(
        open_ground(30, 31),
        f"types.player.health = 1e6\n{gunner}",
        ground={"nodes": {"n": {"at": [5.5, 15.5], "tags": [tag]}}},
        actors=[foe("gunner", **duty), foe("player", (18.5, 15.5), "p", side="players")],
    )
    actions = fight.story("A", 9, "action")
    assert len(fight.events("attack")) == shots
    assert ("draw" in actions) == bool(shots)


@pytest.mark.parametrize("walled", [False, True])
def test_a_wall_shelters_from_a_blast(walled):
    shell = {"kind": "ranged", "reach": 18, "blast": 5}
    rows = "\n".join(["." * 12 + "#."[not walled] + "." * 8] * 31)
    bystander = foe("player", (13.5, 15.5), "q", side="players")
    fight = arena(away=0, others=[bystander], drawing=rows, player={"weapon": shell})
    fight.do("place", actor="q", at=[13.5, 17.5])
    fight.do("shoot", actor="p", at=[20, 15.5])
    fight.do("spawn", type="player", side="players", at=[11.5, 15.5])
    fight.run(1)
    assert (fight.id("q") in said(fight, "hit", "target")) != walled


@pytest.mark.parametrize("walled", [False, True])
def test_it_does_not_dodge_a_gun_beyond_a_wall(walled):
    rows = "\n".join(["." * 12 + "#."[not walled] + "." * 8] * 31)
    own = {"combat": dict.fromkeys(("short", "medium", "long"), "stare")}
    fight = arena(own, drawing=rows, player={"weapon": "rifle"})
    fight.do("attack", actor="A", target="p")
    fight.run(2)
    fight.do("shoot", actor="p", target="A")
    assert (walked(fight.track("A", 1)) > 0.5) != walled


def test_a_posted_archer_answers_one_who_hurts_it_from_behind_and_then_goes_back():
    post = {"nodes": {"slit": {"at": [5.5, 15.5], "tags": ["archer"], "heading": 0, "arc": 40}}}
    fight = arena(away=-1.2, others=[foe("archer", archer_post="slit")], ground=post)
    fight.run(1)
    fight.do("damage", target="A", amount=1, by="p")
    fight.run_until(lambda: fight.events("hit", "A"), 6)
    fight.do("remove", actor="p")
    fight.run(20)
    assert fight.doing("A") == "use_fixed_archer_node" and fight.off("A", (5.5, 15.5)) < 0.3


def test_a_post_that_cannot_be_reached_does_not_interrupt_a_fight():
    post = {"nodes": {"slit": {"at": [45.5, 15.5], "tags": ["archer"]}}}
    drawing = "\n".join(["." * 40 + "=" + "." * 9] * 31)
    fight = arena(others=[foe("archer", archer_post="slit")], ground=post, drawing=drawing)
    fight.run(8)
    assert fight.events("hit")
    assert "use_fixed_archer_node" not in str(fight.why("A")["history"])
    assert "cannot reach its post" in str(fight.why("A")["refused"])


def test_a_shot_gives_away_where_it_came_from_and_not_where_the_shooter_has_gone():
    drawing = "\n".join(["." * 50] * 20 + ["#" * 50] + ["." * 50] * 10)
    fight = arena(away=15, others=[foe("soldier", heading=180)], drawing=drawing)
    fight.do("arm", actor="p", weapon="mortar")
    fight.do("shoot", actor="p", target="A")
    fight.run_until(lambda: things(fight, "projectile"), 2)
    put(fight, "p", 45, 28)
    fight.run_until(lambda: fight.events("hit"), 5)
    (fact,) = fight.why("A")["facts"]
    assert math.dist(fact["at"], (20.5, 15.5)) < 0.1
