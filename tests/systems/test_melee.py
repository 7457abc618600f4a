"""Techniques and their weights, blocking, evading, throws, and what a player can do."""

import contextlib
import itertools
from collections import Counter

import pytest
from fights import ENDLESS, arena, foe, mob, put, said, things

from garrison.config import ScenarioError
from garrison.server import CommandError, World
from scenes import Scene, open_ground, scene

QUICK = {"wind_up": 0.1, "duration": 0.15, "interval": 0.2}
STARING = dict.fromkeys(("short", "medium", "long"), "stare")


def technique(**move):
    return {"moves": [move]}


def knowing(techniques, stares=False, **melee):
    plain = {"plain": {}} | techniques
    own = {
        "melee": {"extends": "bare", "techniques": plain, "telegraph": 0} | melee,
        "health": ENDLESS,
    }
    return own | ({"combat": STARING} if stares else {})


def weights(fight):
    return {own["name"]: round(own["final"], 3) for own in fight.why("A")["techniques"]}


def test_techniques_are_chosen_in_proportion_to_their_final_weights():
    techniques = {"rare": {"weight": 2}, "low": {"weight": 4} | technique(height="low")}
    fight = arena(knowing(techniques, repeat_penalty=1) | {"weapon": QUICK}, away=1.3)
    fight.do("block", actor="p", stance="high", seconds=1000)
    fight.run(1)
    assert weights(fight) == {"plain": 4, "rare": 0.8, "low": 8}
    fight.run(240)
    chosen = Counter(said(fight, "technique", "technique"))
    assert chosen.total() > 900
    for name, weight in weights(fight).items():
        assert chosen[name] / chosen.total() == pytest.approx(weight / 12.8, abs=0.035)


def test_a_weight_is_multiplied_by_what_would_happen():
    techniques = {
        "low": technique(height="low"),
        "crusher": technique(unblockable=True),
        "staggering": technique(on_block="stagger"),
        "stunning": technique(on_block="stun"),
    }
    fight = arena(knowing(techniques, stares=True), away=1.3)
    fight.run(1)
    assert set(weights(fight).values()) == {10}
    fight.do("block", actor="p")
    assert weights(fight) == {
        "plain": 4,
        "low": 20,
        "crusher": 25,
        "staggering": 15,
        "stunning": 18,
    }


def test_repeating_is_penalised_and_a_repeat_delay_is_kept():
    fight = arena(knowing({}), away=1.3)
    fight.run_until(lambda: len(fight.events("technique")) == 2, 4)
    assert weights(fight) == {"plain": 3.6}
    fight = arena(knowing({"rare": {"weight": 1000, "repeat_delay": 3}}) | {"weapon": QUICK}, 1.3)
    fight.run(11)
    used = [event["tick"] for event in fight.events("technique") if event["technique"] == "rare"]
    assert len(used) == 4


def test_ending_over_an_edge_is_penalised():
    rows = "\n".join(("!" if row == 17 else ".") * 30 for row in range(31))

    def sidestep(angle):
        return {"branch": "manoeuvre"} | technique(kind="manoeuvre", distance=2, angle=angle)

    own = knowing({"right": sidestep(90), "left": sidestep(-90)}, stares=True)
    fight = arena(own, away=1.3, drawing=rows)
    fight.run(1)
    assert weights(fight) == {"plain": 10, "right": 0.5, "left": 10}


def test_a_technique_is_offered_only_in_its_zone_and_reach():
    techniques = {zone: {"zones": [zone]} for zone in ("left", "right", "back")} | {
        "any": {"generous_direction": True},
        "lunge": {"least": 2} | technique(distance=2),
    }
    own = knowing(techniques) | {"combat": dict.fromkeys(STARING, "none")}
    fight = arena(own, away=1.3)
    fight.run(1)
    offered = []
    for x, y in ((1.3, 0), (0, 1.3), (0, -1.3), (-1.3, 0), (3, 0), (5, 0)):
        put(fight, "p", 5.5 + x, 15.5 + y)
        offered.append({name for name, weight in weights(fight).items() if weight} - {"any"})
        assert bool(weights(fight)["any"]) == (x < 2)
    assert offered == [{"plain"}, {"right"}, {"left"}, {"back"}, {"lunge"}, set()]


@pytest.mark.parametrize("interruptible", [True, False])
def test_an_interruptible_technique_homes_in_and_ends_if_the_enemy_leaves(interruptible):
    combo = {"interruptible": interruptible, "moves": [{"wind_up": 0.5}] * 3}
    own = knowing({"plain": combo}) | {"weapon": {"arc": 40, "interval": 9}}
    for place, hits, blows in (((5.5, 16.8), 3, 3), ((12, 15.5), 0, 1)):
        fight = arena(own, away=1.3)
        fight.run_until(lambda fight=fight: fight.events("attack"), 2)
        put(fight, "p", *place)
        fight.run(2)
        assert len(fight.events("attack")) == (blows if interruptible else 3)
        assert (len(fight.events("hit")) == hits) == (interruptible or not hits)


@pytest.mark.parametrize(
    ("move", "stance", "heading", "outcome"),
    [
        ({}, "high", 180, "block"),
        ({}, "high", 0, "hit"),
        ({"height": "low"}, "high", 180, "hit"),
        ({"height": "low"}, "low", 180, "block"),
        ({"height": "high"}, "low", 180, "hit"),
        ({"unblockable": True}, "high", 180, "hit"),
        ({"on_block": "stagger"}, "high", 180, "recoil"),
        ({"on_block": "stun"}, "high", 180, "stunned"),
    ],
)
def test_a_block_needs_the_matching_stance(move, stance, heading, outcome):
    fight = arena(knowing({"plain": technique(**move)}), away=1.3)
    put(fight, "p", 6.8, heading=heading)
    fight.do("block", actor="p", stance=stance, seconds=5)
    fight.run_until(lambda: fight.events("hit") or fight.events("blocked"), 3)
    assert ("hit" if fight.events("hit") else fight.actor("p")["action"]) == outcome


def defences(damage=10, others=(), technique="cut", **melee):
    """How 100 blows by the player end."""
    hop = {
        "branch": "evade",
        "generous_direction": True,
        "moves": [{"kind": "evade", "distance": 2, "angle": 180, "seconds": 0.3}],
    }
    fight = arena(
        knowing({"hop": hop}, True, **melee),
        1.3,
        player={"weapon": {"damage": damage}},
        others=others,
        drawing=open_ground(260, 31),
    )
    fight.do("remove", actor="A")
    fight.do("spawn", type="foe", side="watch", at=[250, 15.5], name="A")
    for _ in range(100):
        put(fight, "p", fight.at("A")[0] + 1.3, fight.at("A")[1], heading=180)
        fight.run(0.6)
        fight.do("strike", actor="p", target="A", technique=technique)
        fight.run(0.6)
    return [len(fight.events(kind)) for kind in ("hit", "blocked", "dodged")]


def test_a_defender_notices_by_chance_and_then_dodges_or_blocks():
    assert defences(notice=0, dodge=1, block=1) == [100, 0, 0]
    assert defences(notice=1, dodge=0.3, block=0.5) == pytest.approx([35, 35, 30], abs=12)


def test_it_dodges_more_readily_above_a_threshold():
    assert defences(29, notice=1, dodge_extra=1) == [100, 0, 0]
    assert defences(30, notice=1, dodge_extra=1) == [0, 0, 100]


def test_it_must_change_its_stance_for_a_low_blow():
    assert defences(technique="sweep", notice=1, block=1, change_stance=1)[:2] == [0, 100]
    assert defences(technique="sweep", notice=1, block=1, change_stance=0)[1] == 0


@pytest.mark.parametrize(("attackers", "blocks"), [(1, True), (3, False)])
def test_blocking_a_group_is_another_skill(attackers, blocks):
    own = knowing({}, True, notice=1, block=1, block_group=0) | {"sight": {"angle": 360}}
    gang = mob(attackers, at=(12.5, 15.5)) | {"side": "players", "heading": 180}
    fight = arena(own, away=40, others=[gang])
    fight.run(10)
    assert fight.events("attack")
    assert bool(fight.events("blocked")) == blocks


def test_a_blow_at_a_player_is_telegraphed_and_can_be_countered():
    fight = arena({}, away=3)
    with pytest.raises(CommandError, match="no blow to counter"):
        fight.do("counter", actor="p")
    fight.run_until(lambda: "counter" in fight.actor("A")["context"], 4)
    assert fight.doing("A") == "attack_preview"
    assert fight.do("counter", actor="p") == {"target": fight.id("A")}
    assert fight.story("A", 1.4) == ["combat_state"]
    assert not fight.events("hit")


def test_a_stagger_spoils_a_blow_unless_it_has_the_poise():
    for poise, lands in ((0, False), (20, True)):
        fight = arena(knowing({}) | {"combat": {"poise": poise}}, away=1.3)
        fight.run_until(lambda fight=fight: fight.events("attack"), 2)
        fight.do("damage", target="A", amount=10, by="p", effect="stagger")
        assert ("combat_recoil" in fight.story("A", 0.4)) != lands
        assert bool(fight.events("hit", "A")) == lands


def test_one_knocked_down_stays_down_unless_struck_and_may_rise_with_an_attack():
    def floored(rise_attack):
        own = {
            "combat": {"down_seconds": [2, 3]},
            "melee": {"extends": "swordsman", "rise_attack": rise_attack},
        }
        fight = arena(own, away=1.3)
        fight.run(0.5)
        fight.do("damage", target="A", amount=1, effect="knockdown")
        return fight

    fight = floored(0)
    assert 60 <= sum(fight.actor("A")["action"] == "down" for _ in fight.ticks(4)) + 1 <= 91
    assert "rising_cut" not in said(fight, "technique", "technique")
    fight = floored(1)
    fight.do("strike", actor="p", target="A")
    assert fight.story("A", 0.9, "action")[:3] == ["down", "get_up", "rising_cut"]


THROWER = knowing({"plain": technique(kind="throw", seconds=1, distance=4)})


def test_a_throw_holds_both_and_then_flings_and_floors_the_enemy():
    victim = foe("soldier", (6.8, 15.5), "V", side="other")
    fight = arena(THROWER, away=40, others=[victim])
    fight.run_until(lambda: fight.events("thrown"), 4)
    fight.run(0.1)
    assert fight.doing("A") == fight.doing("V") == "perform_sync_action"
    assert fight.story("V", 1.6) == ["perform_sync_action", "fall", "combat_state"]
    assert fight.at("V")[0] > 10
    assert fight.actor("V")["health"] == 75


@pytest.mark.parametrize("who", "Ap")
@pytest.mark.parametrize("mishap", [{"do": "remove"}, {"do": "set", "health": 0}])
def test_a_throw_lets_go_when_either_is_gone(who, mishap):
    fight = arena(THROWER, away=1.3)
    fight.run_until(lambda: fight.events("thrown"), 4)
    fight.command(mishap | {"actor": who})
    fight.run(1.2)
    assert fight.actor("p" if who == "A" else "A")["action"] not in ("thrown", "throw")
    assert not fight.events("hit")


def test_a_throw_comes_to_nothing_if_the_game_moves_its_player():
    fight = arena(THROWER, away=1.3)
    fight.run_until(lambda: fight.events("thrown"), 4)
    put(fight, "p", 25)
    fight.run(1.2)
    assert not fight.events("hit")


@pytest.mark.parametrize("kind", ["bruiser", "bombardier"])
def test_a_player_cannot_be_kept_down(kind):
    fight = arena(others=[mob(3, kind)], player={"combat": {"down_seconds": [1.5, 1.5]}})
    held = [
        fight.actor("p")["action"] in ("down", "get_up", "thrown", "stunned", "fall")
        for _ in fight.ticks(40)
    ]
    assert 30 < max(len(list(run)) for is_held, run in itertools.groupby(held) if is_held) < 7 * 30
    assert sum(held) < 0.6 * len(held)


def test_countering_every_blow_does_not_keep_an_enemy_helpless():
    fight = arena({"extends": "champion"}, away=2)
    for _ in fight.ticks(15):
        with contextlib.suppress(CommandError):
            fight.do("counter", actor="p")
    assert len(fight.events("context_action")) >= 2 <= len(fight.events("hit"))


def test_one_thrown_off_a_ledge_falls_and_is_hurt_by_it():
    rows = "\n".join(["." * 8 + "_" * 42] * 31)
    fight = arena(THROWER, away=1.3, drawing=rows, ground={"legend": {"_": {"height": -8}}})
    fight.run(4)
    assert fight.actor("p")["z"] == -8
    assert fight.actor("p")["health"] < ENDLESS - 25


def test_a_restored_world_goes_on_the_same_with_arrows_in_the_air_and_a_throw_half_done():
    archers = mob(3, "archer", (6.5, 3.5)) | {"heading": 90}
    fight = arena(THROWER, away=1.3, others=[archers])
    fight.run_until(
        lambda: things(fight, "projectile") and fight.actor("p")["action"] == "thrown", 60
    )
    copy = Scene(World.restore(fight.save(), audit=True))
    assert copy.step(150) == fight.step(150)
    assert copy.digest() == fight.digest()


def test_a_game_may_resolve_the_damage_to_its_own_players():
    fight = arena({"extends": "bruiser"}, 2, "combat = {game_resolves_players = true}")
    fight.run(6)
    assert sum(said(fight, "hit", "damage")) > 0
    assert fight.actor("p")["health"] == ENDLESS
    assert fight.do("damage", target="p", amount=5)["health"] == ENDLESS - 5


def test_an_inherited_technique_can_be_taken_away():
    fight = arena({"melee": {"techniques": {"lunge": False}}})
    fight.run(1)
    assert {"cut", "lunge"} & set(weights(fight)) == {"cut"}


def test_a_player_strikes_whoever_is_in_front_and_must_then_recover():
    fight = scene("...\nBpA\n...", '[types.soldier]\ntree = "idle"', p={"heading": 0})
    assert fight.do("strike", actor="p") == {"target": fight.id("A"), "technique": "cut"}
    with pytest.raises(CommandError, match="is not ready for another"):
        fight.do("strike", actor="p")
    fight.run(1)
    assert [fight.actor(name)["health"] for name in "AB"] == [75, 100]


def test_no_blow_passes_through_a_wall():
    fight = scene("p#A", '[types.player]\nweapon = {reach = 3}\n[types.soldier]\ntree = "idle"')
    fight.do("strike", actor="p", target="A")
    fight.run(1)
    assert fight.events("attack")
    assert not fight.events("hit")


@pytest.mark.parametrize("gone", ["dead", "missing"])
@pytest.mark.parametrize(
    "command",
    [
        {"do": "strike", "actor": "q"},
        {"do": "strike", "actor": "p", "target": "q"},
        {"do": "shoot", "actor": "q", "at": [1, 1]},
        {"do": "shoot", "actor": "p", "target": "q"},
        {"do": "block", "actor": "q"},
        {"do": "counter", "actor": "q"},
        {"do": "counter", "actor": "p", "target": "q"},
        {"do": "duel", "actor": "p", "target": "q"},
        {"do": "morale", "actor": "q", "add": 1},
        {"do": "arm", "actor": "q", "weapon": "bow"},
        {"do": "give", "actor": "q", "item": "key"},
        {"do": "buff", "actor": "q", "buff": "fatigue"},
        {"do": "trait", "actor": "q", "trait": "vengeful"},
        {"do": "drop", "actor": "q"},
    ],
    ids=str,
)
def test_a_command_on_the_dead_or_missing_changes_nothing(command, gone):
    fight = scene("p.q")
    fight.do("set", actor="q", health=0) if gone == "dead" else fight.do("remove", actor="q")
    before = fight.digest()
    with pytest.raises(CommandError, match=r'(actor|target): .*"q"'):
        fight.command(command)
    assert fight.digest() == before


@pytest.mark.parametrize(
    ("own", "complaint"),
    [
        (knowing({"far": {"least": 5}}), r"techniques\.far.*can never be offered"),
        (knowing({"idle": {"weight": 0}}), r"techniques\.idle.*can never be offered"),
        (knowing({"lost": {"zones": []}}), r"techniques\.lost.*can never be offered"),
        (knowing({"plain": {"zones": ["back"]}}), "none is an attack on an enemy in front"),
        ({"combat": {"short_range": 12}}, r"combat.*must each be more than the one before"),
        ({"weapon": {"extends": "bow", "least_range": 15}}, "must each be at least"),
        ({"weapon": {"extends": "mortar", "speed": 10}}, "carries only 10.2 m"),
        ({"combat": {"long": "channel_beam"}}, r"combat\.long.*needs abilities\.beam"),
        ({"traits": ["ambuser"]}, "ambusher"),
    ],
)
def test_what_cannot_work_is_named_at_load(own, complaint):
    with pytest.raises(ScenarioError, match=complaint):
        arena(own)
