"""Targets, blows, arrows and death."""

import itertools

import pytest

from garrison.server import CommandError
from scenes import open_ground, scene

ARCHER = {"type": "archer"}
RAIDER = {"side": "raiders", "heading": 180}
TOUGH = "[types.player]\nhealth = 100000\n"


def test_a_soldier_sees_chases_and_kills_and_then_goes_home():
    world = scene("S...........p")
    world.run(30)
    kinds = [
        event["kind"]
        for event in world.log
        if event["kind"] in ("spotted", "attack", "hit", "died")
    ]
    assert kinds[:10] == ["spotted", *["attack", "hit"] * 4, "died"]
    assert world.events("died")[0]["by"] == world.id("S")
    hits = [event["tick"] for event in world.events("hit")]
    assert [after - before for before, after in itertools.pairwise(hits)] == [
        42
    ] * 3  # with the telegraph
    dead = world.actor("p")
    assert (dead["alive"], dead["health"], dead["action"]) == (False, 0, "die")
    assert (world.doing("S"), world.actor("S")["heading"]) == ("idle", 0)
    assert world.off("S", (0.5, 0.5)) < 0.03


def test_a_chase_goes_round_a_corner():
    world = scene("S.......p... ##########.. ##########.. ............ ............")
    world.run(0.3)
    world.do("move", actor="p", to=[1.5, 3.5], gait="run")
    world.run(20)
    assert not world.actor("p")["alive"]


def test_an_npc_goes_only_where_it_last_sensed_its_enemy_and_then_gives_up():
    world = scene("S.......p........... ###################. ....................")
    world.run(0.3)
    world.do("place", actor="p", at=[0.5, 2.5])
    assert all(y < 1 or x > 12 for x, y in world.track("S", 35))
    assert world.actor("S")["target"] is None
    assert world.off("S", (0.5, 0.5)) < 0.03


@pytest.mark.parametrize("at", [[7.999, 0.001], [7.95, 1.5]])
def test_a_target_against_a_wall_is_reached(at):
    world = scene("S.......# ........# ........#")
    world.do("spawn", type="player", side="players", name="p", at=at)
    world.run(8)
    assert not world.actor("p")["alive"]


def test_a_blow_misses_one_who_has_left_its_reach():
    world = scene("Sp.......")
    world.run_until(lambda: world.events("attack"), 2)
    assert world.actor("S")["action"] == "strike"
    world.do("place", actor="p", at=[8.5, 0.5])
    world.run(0.6)
    assert not world.events("hit")


@pytest.mark.parametrize("kind", ["soldier", "archer"])
@pytest.mark.parametrize(("between", "hit"), [("#", False), ("=", True)])
def test_no_blow_or_shot_passes_a_wall(kind, between, hit):
    world = scene(f"S{between}p", S={"type": kind}, p={"at": [2.3, 0.5]})
    world.do("attack", actor="S", target="p")
    world.run(5)
    assert bool(world.events("hit")) == hit


def test_a_walker_is_run_down():
    world = scene("S.....p" + "." * 50)
    world.do("move", actor="p", to=[56.5, 0.5])
    world.run(15)
    assert not world.actor("p")["alive"]


def test_an_arrow_flies_and_is_streamed():
    world = scene("S..............p", S=ARCHER)
    world.run_until(lambda: world.query({"what": "things"}), 2)
    (arrow,) = world.query({"what": "things"})
    assert (arrow["kind"], arrow["by"], arrow["weapon"]) == ("projectile", world.id("S"), "bow")
    assert (arrow["heading"] + 1) % 360 < 2
    loosed = world.tick
    world.run_until(lambda: world.events("hit"), 1)
    assert world.tick - loosed in (9, 10, 11)
    assert world.at("S") == (0.5, 0.5)


def test_the_fastest_arrow_hits_the_first_body_in_its_way():
    world = scene("S...p...q", "[parts.weapon.bow]\nspeed = 1000", S=ARCHER)
    world.do("attack", actor="S", target="q")
    world.run(1.5)
    assert [event["target"] for event in world.events("hit")] == [world.id("p")]


def test_an_archer_moves_rather_than_shoot_through_an_ally():
    rows = "............. " * 4 + "S.....q.....p " + "............. " * 4
    world = scene(rows, S=ARCHER, q={"side": "watch"})
    steps = {tuple(world.why("S")["stack"]) for _ in world.ticks(6)}
    assert ("priority", "attack", "go_to_preferred_attack_position") in steps
    assert {event["target"] for event in world.events("hit")} == {world.id("p")}


def test_an_archer_shoots_down_from_a_wall_that_a_soldier_cannot_strike_up():
    world = scene("S.......T", ground={"heights": [[4] + [0] * 8]}, S=ARCHER, T=RAIDER)
    world.run(15)
    assert world.actor("S")["health"] == 100
    assert world.actor("T")["health"] < 100


def test_an_archer_backs_away_from_one_too_close():
    world = scene("." * 14 + "S.p", TOUGH, S=ARCHER)
    world.run(8)
    assert world.off("S", "p") > 4
    assert len(world.events("hit")) >= 2


@pytest.mark.parametrize(("kind", "flees"), [("archer", True), ("soldier", False)])
def test_only_one_that_may_retreat_flees_when_badly_hurt(kind, flees):
    world = scene("." * 20 + "S..p", TOUGH, S={"type": kind})
    world.do("damage", target="S", amount=80, by="p")
    assert ("flee" in {world.doing("S") for _ in world.ticks(4)}) == flees
    assert (world.off("S", "p") > 12) == flees


def test_one_who_is_cornered_fights():
    world = scene("S.p", TOUGH, S=ARCHER)
    world.do("damage", target="S", amount=80, by="p")
    world.run(8)
    assert len(world.events("hit", "S")) >= 3


def test_two_can_kill_each_other_in_one_tick():
    world = scene("S.T", T=RAIDER | {"at": [2.0, 0.5]})
    world.run(5)
    first, second = world.events("died")
    assert first["tick"] == second["tick"]


def test_a_blow_from_behind_is_answered_at_once():
    world = scene("pS...", p={"at": [0.3, 0.5]}, S={"at": [1.9, 0.5]})
    world.run(1)
    assert world.knows("S", "p") is None
    world.do("attack", actor="p", target="S")
    world.run(1)
    assert world.why("S")["entry"] == "strike_back"
    world.run(1)
    assert world.events("hit", "S")


def test_those_who_fight_in_smoke_see_each_other():
    world = scene("%%%%%%")
    world.do("spawn", type="soldier", side="watch", name="S", at=[2.5, 0.5])
    world.do("spawn", type="player", side="players", name="p", at=[5.5, 0.5])
    world.run(1)
    world.do("attack", actor="p", target="S")
    world.run(4)
    assert world.events("hit", "S")


def test_the_target_does_not_flip_between_equal_enemies():
    world = scene("....=..p S...=... ....=..q", TOUGH)
    for tick in world.ticks(3):
        world.do("place", actor="p", at=[7.5 + tick % 2 * 0.4, 0.5])
    targets = set()
    for tick in world.ticks(10):
        world.do("place", actor="p", at=[7.3 + tick // 3 % 2 * 0.4, 0.5])
        targets.add(world.actor("S")["target"])
    assert len(targets) == 1 and None not in targets


def test_an_enemy_who_hurts_it_outranks_a_nearer_one():
    world = scene("S...p....q", S={"type": "archer"})
    world.run(0.2)
    assert world.actor("S")["target"] == world.id("p")
    world.do("damage", target="S", amount=70, by="q")
    world.run(0.1)
    assert world.actor("S")["target"] == world.id("q")
    assert [threat["name"] for threat in world.why("S")["threats"]] == ["q", "p"]


def test_an_enemy_within_reach_is_preferred_to_one_behind_a_fence():
    world = scene("S..=p......... ...=========== .............q")
    world.run(15)
    assert not world.actor("q")["alive"]


def test_it_does_not_go_home_between_two_enemies_of_one_fight():
    world = scene("S......p..... ...........q.")
    world.run(1)
    entries = set()
    while world.actor("p")["alive"] or world.actor("q")["alive"]:
        entries.add(world.why("S")["entry"])
        world.run(1 / 30)
        assert world.tick < 600
    assert entries == {"attack"}


def test_it_turns_on_an_enemy_met_on_the_way_home():
    world = scene("S............p")
    world.run_until(lambda: world.why("S")["entry"] == "idle" and world.tick > 30, 20)
    world.run(1)
    world.do("spawn", type="player", side="players", name="q", at=[3.5, 0.5])
    world.run(8)
    assert not world.actor("q")["alive"]


def test_a_scripted_target_overrides_threat_until_it_dies():
    world = scene("S.p.......... ............q", q={"side": "watch"})
    world.do("attack", actor="S", target="q")
    assert (world.actor("S")["target"], world.why("S")["select"]) == (world.id("q"), "scripted")
    world.run_until(lambda: world.events("died"), 10)
    assert world.actor("p")["health"] == 100
    with pytest.raises(CommandError, match="is dead"):
        world.do("attack", actor="S", target="q")
    world.run(12)
    assert not world.actor("p")["alive"]


def test_a_fight_interrupts_a_move_which_then_ends():
    world = scene("S.................... ..........p..........")
    world.do("move", actor="S", to=[20.5, 0.5])
    world.run(15)
    assert world.events("died")[0]["tick"] < world.events("arrived")[0]["tick"]
    assert len(world.events("arrived")) == 1


@pytest.mark.parametrize(
    ("relation", "attacked"), [("", True), ("allied", False), ("neutral", False)]
)
def test_only_hostile_sides_fight(relation, attacked):
    world = scene("S...p", relation and f'[sides.players]\n{relation} = ["watch"]')
    world.run(3)
    assert bool(world.events("attack")) == attacked


def test_targets_follow_a_change_of_side_at_once():
    world = scene("S........T", T=RAIDER)
    world.run(0.3)
    assert world.actor("S")["target"] and world.actor("T")["target"]
    world.do("set", actor="T", side="watch")
    assert (world.actor("S")["target"], world.actor("T")["target"]) == (None, None)
    world.run(5)
    assert not world.events("hit")


def test_a_removed_actor_is_forgotten_at_once_and_its_id_is_not_reused():
    world = scene("S....p")
    world.run(0.5)
    old = world.id("p")
    world.do("remove", actor="p")
    assert world.actor("S")["target"] is None
    assert world.do("spawn", type="player", side="players", name="p", at=[5.5, 0.5])["id"] > old
    assert world.knows("S", "p") is None
    with pytest.raises(CommandError):
        world.actor(old)


def test_corpses_go_but_a_dead_player_stays_and_can_be_revived():
    world = scene("S#p", "[world]\ncorpse_seconds = 2")
    world.do("set", actor="S", health=0)
    world.do("damage", target="p", amount=500)
    world.run(3)
    assert [actor["name"] for actor in world.actors()] == ["p"]
    world.do("set", actor="p", health=10)
    world.do("move", actor="p", to=[2.6, 0.5])
    world.run(1)
    assert world.actor("p")["alive"] and world.events("arrived")


def test_players_who_are_replaced_do_not_pile_up():
    roamer = {"type": "player", "side": "players", "at": [1.5, 0.5], "respawn": 0.5}
    world = scene("...", "[world]\ncorpse_seconds = 2", actors=[roamer])
    world.do("set", actor=1, health=0)
    world.run(3)
    assert [actor["alive"] for actor in world.actors()] == [True]


def test_a_revived_npc_thinks_again_and_is_not_cleared_away():
    world = scene("S....p", "[world]\ncorpse_seconds = 2")
    world.do("set", actor="S", health=0)
    world.run(1)
    world.do("set", actor="S", health=50)
    world.run(8)
    assert not world.actor("p")["alive"]


def test_the_dead_are_replaced_under_the_same_name():
    world = scene("S..", S={"respawn": 2})
    first = world.id("S")
    world.do("set", actor="S", health=0)
    world.run(1.9)
    assert not world.actor("S")["alive"]
    world.run(0.2)
    assert world.actor("S")["alive"] and world.id("S") > first


@pytest.mark.parametrize(("x", "comes"), [(8.5, True), (0.5, False)])
def test_a_call_for_help_brings_allies_within_earshot(x, comes):
    world = scene("T" + "." * 15 + "S......=p", T={"heading": 180, "at": [x, 0.5]})
    world.run(1)
    assert (world.knows("T", "p") is not None) == comes
    assert [event["told"] for event in world.events("called_for_help")] == [[world.id("T")]] * comes


def test_many_attackers_surround_a_target_without_overlapping():
    mob = {"type": "soldier", "side": "watch", "at": [5, 10], "count": 10}
    world = scene(open_ground(24, 20), TOUGH, actors=[mob])
    world.do("spawn", type="player", side="players", name="p", at=[18, 10])
    assert min(world.closest_pair() for _ in world.ticks(30)) > 0.4
    assert len({event["actor"] for event in world.events("hit")}) == 10


@pytest.mark.parametrize("speed", [2.0, 3.0])
@pytest.mark.parametrize("reports_velocity", [False, True])
def test_a_placed_player_who_jogs_away_is_run_down(speed, reports_velocity):
    world = scene("S.....p" + "." * 130)
    for tick in world.ticks(40):
        if world.actor("p")["alive"]:
            world.do(
                "place",
                actor="p",
                at=[6.5 + speed * tick / 30, 0.5],
                velocity=[speed * reports_velocity, 0],
            )
    assert not world.actor("p")["alive"]


@pytest.mark.parametrize(
    "order",
    [
        {"do": "attack", "actor": "S", "target": "p"},
        {"do": "damage", "target": "S", "amount": 1, "by": "p"},
    ],
)
def test_an_archer_under_a_wall_top_backs_off_until_it_has_a_line(order):
    world = scene(
        ".p....S" + "." * 16,
        ground={"heights": [[3] * 3 + [0] * 20]},
        S=ARCHER | {"at": [3.6, 0.5]},
    )
    world.command(order)
    world.run(20)
    assert not world.actor("p")["alive"]


def test_a_chase_by_a_long_way_round_is_seen_through():
    world = scene("S.===..p " + "..===... " * 50 + "........")
    world.run(40)
    assert not world.actor("p")["alive"]


def test_a_move_still_ends_after_an_ordered_attack():
    world = scene("S.......... .p.........", p={"side": "watch"})
    world.do("move", actor="S", to=[10.5, 0.5])
    world.do("attack", actor="S", target="p")
    world.run(15)
    assert (len(world.events("died")), len(world.events("arrived"))) == (1, 1)


def test_one_who_turns_from_its_provoker_is_no_longer_striking_back():
    world = scene("pS....", TOUGH, p={"at": [0.3, 0.5]}, S={"at": [1.9, 0.5]})
    world.do("damage", target="S", amount=1, by="p")
    world.run(1)
    assert world.why("S")["entry"] == "strike_back"
    world.do("spawn", type="player", side="players", name="r", at=[2.9, 0.5])
    world.do("damage", target="S", amount=60, by="r")
    world.run(1)
    assert world.actor("S")["target"] == world.id("r")
    assert world.why("S")["entry"] != "strike_back"


def test_one_under_orders_does_not_turn_to_a_greater_threat():
    def targets(ordered):
        world = scene("S" + "." * 17 + "p", TOUGH)
        if ordered:
            world.do("attack", actor="S", target="p")
        world.run(1.5)
        x, y = world.at("S")
        world.do("spawn", type="player", side="players", name="r", at=[x + 3, y])
        names = {world.id(name): name for name in "pr"}
        return {names[world.actor("S")["target"]] for _ in world.ticks(2)}

    assert targets(ordered=False) == {"p", "r"}
    assert targets(ordered=True) == {"p"}
