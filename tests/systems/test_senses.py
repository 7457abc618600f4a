"""Recognising, glimpsing, hearing and smelling, and what changes how well."""

import pytest

from garrison.server import CommandError
from scenes import open_ground, scene

STILL = '[types.still]\nextends = "soldier"\ntree = "idle"\n'
SLOW = STILL + "sight = { delay = 2 }\n"
NOSE = STILL + 'sensors = "beast"\n'
WATCHER = {"type": "still"}


def watch(toml, at, **player):
    sentry = {"name": "S", "type": "still", "side": "watch", "at": [20.5, 20.5]}
    hero = {"name": "p", "type": "player", "side": "players", "at": at}
    world = scene(open_ground(64, 40), toml, actors=[sentry, hero])
    world.do("place", actor="p", at=at, **player)
    return world


def awareness(world, who="S", about="p"):
    return (world.knows(who, about) or {}).get("awareness")


def time_to_recognise(world):
    world.run_until(lambda: awareness(world) == "definite", 20)
    return world.tick / world.rate


def test_recognition_takes_the_delay_at_full_range_and_less_close_by():
    far, near = (time_to_recognise(watch(SLOW, [20.5 + away, 20.5])) for away in (19.9, 3))
    assert 1.5 < far <= 2 and 0.5 < near < 0.8


def test_the_meter_fills_while_it_is_only_suspected_and_empties_after():
    world = watch(SLOW, [39, 20.5])
    world.run(0.8)
    sentry = world.actor("S")
    assert (awareness(world), sentry["alert"], sentry["target"]) == ("weak", "low", None)
    assert 0.3 < sentry["detection"] < 0.7
    world.do("place", actor="p", at=[5, 20.5])
    world.run(4)
    assert world.actor("S")["detection"] == 0 and not world.events("spotted")


@pytest.mark.parametrize(
    ("order", "toml", "least", "most"),
    [
        ({"do": "set_alert", "actor": "S", "alert": "high"}, "", 0.3, 0.65),
        ({"do": "place", "actor": "p", "at": [28, 20.5], "gait": "creep"}, "", 1.7, 2.3),
        ({"do": "place", "actor": "p", "at": [28, 20.5], "gait": "run"}, "", 0.3, 0.65),
        ({"do": "weather", "weather": "night"}, "", 1.7, 2.5),
        ({"do": "weather", "weather": "clear"}, "[sides.watch]\nsenses = { delay = 3 }", 2.5, 3.5),
        ({"do": "make_aware", "actor": "S", "target": "p", "awareness": "strong"}, "", 0.3, 0.65),
    ],
)
def test_what_changes_the_delay(order, toml, least, most):
    world = watch(SLOW + toml, [28, 20.5])
    world.command(order)
    assert least < time_to_recognise(world) / time_to_recognise(watch(SLOW, [28, 20.5])) < most


def test_a_gathering_is_recognised_sooner_and_cannot_sneak():
    alone, together = (watch(SLOW, [35, 20.5], gait="creep") for _ in range(2))
    for number in range(3):
        together.do("spawn", type="player", side="players", at=[36, 19.5 + number])
    alone.run(3), together.run(1.5)
    assert (awareness(alone), awareness(together)) == (None, "definite")


@pytest.mark.parametrize(
    ("toml", "at", "player", "known"),
    [
        ("", [21, 28], {}, "weak"),
        ("", [21, 34], {}, None),
        ("", [15, 24], {}, None),
        ("", [19.3, 20.5], {}, "definite"),
        ("", [19.3, 20.5], {"gait": "creep"}, None),
        ("", [29, 20.5], {"gait": "creep"}, "definite"),
        ("", [32, 20.5], {"gait": "creep"}, None),
        ("[levels.inactive]\nsneaking_works = false", [32, 20.5], {"gait": "creep"}, "definite"),
        ("[levels.inactive]\nsenses = { sight = 0.5 }", [32, 20.5], {}, None),
        ("[senses]\nweather = 'fog'", [32, 20.5], {}, None),
        ("[sides.watch]\nsenses = { sight = 1.5 }", [48, 20.5], {}, "definite"),
        ("[types.player]\nstimuli = { visibility = 2 }", [58, 20.5], {}, "definite"),
        ("[types.player]\nstimuli = { visibility = 0.2 }", [26, 20.5], {}, None),
        ("sight = { recognise_range = 8 }", [32, 20.5], {}, "weak"),
        ("sensors = { observers = ['sight_range', 'recognise_range'] }", [9, 20.5], {}, "definite"),
        ("sensors = { observers = ['field_of_view', 'recognise_range'] }", [25, 20.5], {}, None),
        ("sensors = { observers = ['field_of_view', 'sight_range'] }", [25, 20.5], {}, "weak"),
    ],
)
def test_who_is_seen_and_how_well(toml, at, player, known):
    world = watch(STILL + toml, at, **player)
    world.run(3)
    assert awareness(world) == known


@pytest.mark.parametrize(("x", "seen"), [(4.5, False), (8.5, True)])
def test_one_on_a_tower_does_not_see_what_is_right_below(x, seen):
    tower = {"heights": [[6] + [0] * 9]}
    world = scene("S.........", STILL, ground=tower, S=WATCHER | {"at": [0.99, 0.5]})
    world.do("spawn", type="player", side="players", name="p", at=[x, 0.5])
    world.run(2)
    assert (awareness(world) is not None) == seen


@pytest.mark.parametrize(("between", "seen"), [("%", True), ("#", False)])
def test_without_the_obscured_observer_it_sees_through_smoke_and_still_not_walls(between, seen):
    toml = STILL + "sensors = { observers = ['sight_range', 'recognise_range'] }"
    world = scene(f"S..{between}..p", toml, S=WATCHER)
    world.run(1)
    assert (awareness(world) is not None) == seen


def test_sensor_sets_include_others():
    toml = STILL + 'sensors = "all"\n[parts.sensors.all]\nincludes = ["person", "beast"]'
    sensors = scene("S", toml, S=WATCHER).query({"what": "types"})["still"]["sensors"]
    assert {"smell", "gathering", "audible"} <= set(sensors["observers"])
    assert {"bait", "lure"} <= set(sensors["interpreters"])


@pytest.mark.parametrize(
    ("kind", "alert"),
    [
        ("unimportant", "lull"),
        ("interesting", "low"),
        ("danger", "medium"),
        ("melee", "medium"),
        ("gunfire", "high"),
    ],
)
def test_each_class_of_sound_raises_its_own_alert(kind, alert):
    world = watch(STILL, [5, 20.5])
    world.command({"do": "sound", "class": kind, "at": [15, 20], "radius": 8, "by": "p"})
    world.run(1 / 30)
    assert world.actor("S")["alert"] == alert
    fact = world.knows("S", "p")
    assert (fact and (fact["awareness"], fact["at"], fact["sense"])) == (
        None if alert == "lull" else ("strong", [15, 20], "hearing")
    )


@pytest.mark.parametrize(("apart", "alert"), [(0.5, "low"), (4, "lull")])
def test_an_unimportant_sound_counts_if_it_keeps_up(apart, alert):
    world = watch(STILL, [5, 20.5])
    for _ in range(6):
        world.command({"do": "sound", "class": "unimportant", "at": [15, 20], "radius": 8})
        world.run(apart)
    assert world.actor("S")["alert"] == alert


@pytest.mark.parametrize(("sounds", "alert"), [(1, "lull"), (6, "low")])
def test_one_who_is_preoccupied_is_disturbed_only_by_what_keeps_up(sounds, alert):
    world = watch(STILL + 'sensors = "preoccupied"', [5, 20.5])
    for _ in range(sounds):
        world.command({"do": "sound", "class": "interesting", "at": [15, 20], "radius": 8})
        world.run(0.5)
    assert world.actor("S")["alert"] == alert


@pytest.mark.parametrize(
    ("between", "radius", "heard"),
    [
        ("...", 7, False),
        ("...", 9, True),
        (".=.", 9, True),
        (".%.", 9, True),
        (".+.", 12, False),
        (".+.", 15, True),
        (".#.", 18, False),
        ("###", 21, True),
        ("#.#", 45, False),
    ],
)
def test_walls_and_doors_muffle_a_sound(between, radius, heard):
    world = scene(f"S..{between}...", STILL, S=WATCHER)
    world.command({"do": "sound", "class": "gunfire", "at": [8.5, 0.5], "radius": radius})
    world.run(0.2)
    assert (world.actor("S")["alert"] == "high") == heard


@pytest.mark.parametrize(
    ("gait", "behind", "weather", "heard"),
    [
        ("creep", 2, "clear", False),
        ("walk", 2, "clear", True),
        ("walk", 6, "clear", False),
        ("run", 6, "clear", True),
        ("run", 6, "storm", False),
    ],
)
def test_footsteps_carry_by_gait(gait, behind, weather, heard):
    world = watch(STILL + "sight = { range = 0 }", [20.5 - behind, 14])
    world.do("weather", weather=weather)
    world.do("move", actor="p", to=[20.5 - behind, 27], gait=gait)
    world.run(20)
    assert (awareness(world) is not None) == heard


def test_a_placed_player_is_heard_to_run_but_not_to_be_put_somewhere():
    world = watch(STILL, [2, 2], gait="run")
    world.run(1)
    world.do("place", actor="p", at=[15, 20])
    world.run(2)
    assert awareness(world) is None
    for tick in world.ticks(1):
        world.do("place", actor="p", at=[15, 20 + (tick - 90) * 0.12])
    assert awareness(world) == "strong"


@pytest.mark.parametrize(("gait", "heard"), [("walk", True), ("creep", False)])
def test_a_door_is_heard_unless_it_is_eased_open(gait, heard):
    world = scene("p.+.....S", STILL, S=WATCHER)
    world.do("move", actor="p", to=[2.5, 0.5], gait=gait)
    world.run(5)
    assert world.events("door") and (awareness(world) == "strong") == heard


def test_a_shot_that_strikes_a_wall_is_a_danger_there():
    world = scene(
        "A.........p..# .............# ##########===# ...........T..",
        A={"type": "archer"},
        T={"heading": 180},
    )
    world.run_until(lambda: world.query({"what": "things"}), 3)
    world.do("place", actor="p", at=[0.5, 1.5])
    world.do("hide", actor="p")
    world.run(1.5)
    assert [event["cause"] for event in world.events("disturbed", "T")][-1] == "danger"


def test_one_who_is_deaf_or_blind_senses_nothing_until_it_is_undone():
    world = watch(STILL, [25, 20.5])
    world.do("blind", actor="S", deaf=True)
    world.command({"do": "sound", "class": "gunfire", "at": [15, 20], "radius": 30, "by": "p"})
    world.run(2)
    assert (awareness(world), world.actor("S")["alert"]) == (None, "lull")
    world.do("blind", actor="S", blind=False)
    world.run(1)
    assert awareness(world) == "definite"


@pytest.mark.parametrize(
    ("drawing", "smelt"),
    [
        ("S.+.p", True),
        ("S.#.p", False),
        ("S#p ...", True),
        ("S#p .#. .#. ...", False),
        ("S.+.....p", False),
    ],
)
def test_smell_goes_round_corners_and_through_doors(drawing, smelt):
    world = scene(drawing, NOSE, S=WATCHER)
    world.run(1)
    assert (world.knows("S", "p") or {}).get("sense") == ("smell" if smelt else None)


MAZE = """
    ....................
    ##################..
    ....................
    ..##################
    ....................
"""


@pytest.mark.parametrize(
    ("wait", "weather", "found"), [(0, "clear", True), (70, "clear", False), (0, "storm", False)]
)
def test_a_hound_follows_a_trail_until_it_fades(wait, weather, found):
    world = scene(MAZE, "[types.player]\nhealth = 9999")
    world.do("weather", weather=weather)
    world.do("spawn", type="player", side="players", name="p", at=[0.5, 0.5])
    world.do("move", actor="p", to=[19.5, 4.5], gait="run")
    world.run(20 + wait)
    world.do("spawn", type="hound", side="watch", name="D", at=[2.5, 0.5], heading=180)
    world.run(45)
    assert bool(world.events("hit", "D")) == found


@pytest.mark.parametrize("forgotten", [False, True])
def test_forget_takes_the_trail_too(forgotten):
    world = scene("p" + "." * 20, NOSE)
    world.run(0.5)
    world.do("place", actor="p", at=[20.5, 0.5])
    if forgotten:
        world.do("forget", actor="p")
    world.do("spawn", type="still", side="watch", name="S", at=[2.5, 0.5], heading=180)
    world.run(1)
    assert awareness(world) == (None if forgotten else "weak")


@pytest.mark.parametrize(
    ("bidden", "verb", "actor"),
    [(True, "forget", "q"), (False, "forget", "q"), (True, "wipe_memory", "B")],
)
def test_a_buddy_forgets_one_whom_it_is_after_for_its_player(bidden, verb, actor):
    world = scene("B.p.#q", B={"side": "players"}, q={"side": "foes"})
    order = {"order": "attack", "target": "q"} if bidden else {}
    world.do("buddy", actor="B", leader="p", **order)
    if not bidden:
        world.do("damage", target="p", amount=5, by="q")
    world.run(1)
    assert world.actor("B")["target"] == world.id("q")
    world.do(verb, actor=actor)
    assert world.story("B", 2, "target") == [None] and world.knows("B", "q") is None


def test_news_for_which_there_is_no_room_changes_nothing():
    world = scene("S.abcdefghijklmnopqrst#z", STILL, S=WATCHER)
    world.run(3)
    before = world.digest()
    with pytest.raises(CommandError, match="matters more"):
        world.do("make_aware", actor="S", target="z", awareness="weak")
    assert world.digest() == before


def test_allies_have_facts_with_timers_of_their_own_and_no_events():
    world = scene("S...T#.", STILL, S=WATCHER, T=WATCHER)
    world.run(0.5)
    assert (
        world.knows("S", "T").items()
        >= {"awareness": "definite", "relation": "allied", "visible": True}.items()
    )
    world.do("place", actor="T", at=[6.5, 0.5])
    for seconds, expected in [(1.5, "definite"), (1, "strong"), (5, "weak"), (10, "forgotten")]:
        world.run(seconds)
        assert awareness(world, "S", "T") == expected
    assert not world.events("spotted") and world.actor("S")["alert"] == "lull"


def test_a_level_may_keep_facts():
    world = watch(STILL + "[levels.inactive]\nkeeps_facts = true", [25, 20.5])
    world.run(1)
    world.do("place", actor="p", at=[2, 2])
    world.run(60)
    assert awareness(world) == "weak"


def test_a_player_is_seen_at_once_across_a_crowd_that_is_too_dense_to_take_in():
    crowd = {
        "type": "still",
        "side": "watch",
        "at": [22, 20],
        "count": 400,
        "name": "c",
        "heading": 0,
    }
    world = scene(open_ground(60, 40), STILL + "services = false", actors=[crowd])
    world.do("spawn", type="player", side="players", name="p", at=[40, 20])
    world.do("spawn", type="still", side="raiders", name="r", at=[40, 22])
    world.run(0.7)
    assert awareness(world, "c-1") == "definite"
    world.run(2)
    assert awareness(world, "c-1", "r") == "definite"


def test_after_forget_nobody_keeps_the_actor_not_even_one_that_it_hit():
    world = scene("S.....#.. T.....#.p")
    world.do("damage", target="S", amount=5, by="p")
    world.do("attack", actor="T", target="p")
    world.command({"do": "sound", "class": "gunfire", "at": [8, 1], "radius": 90, "by": "p"})
    world.do("forget", actor="p")
    for _ in world.ticks(3):
        assert [(awareness(world, who), world.actor(who)["target"]) for who in "ST"] == [
            (None, None)
        ] * 2
    assert not any(event["target"] for event in world.events("disturbed"))


def test_one_who_is_hidden_is_not_seen_heard_smelt_or_felt():
    world = scene("S..p....", NOSE, S=WATCHER)
    world.run(1)
    world.do("hide", actor="p", hidden=True)
    world.do("move", actor="p", to=[7, 0.5], gait="run")
    world.do("damage", target="S", amount=5, by="p")
    assert not any(awareness(world) for _ in world.ticks(3)) and world.actor("p")["hidden"]
    with pytest.raises(CommandError, match="is hidden"):
        world.do("make_aware", actor="S", target="p")
    world.do("hide", actor="p", hidden=False)
    world.run(1)
    assert awareness(world) == "definite"


def test_an_area_forgets_those_of_a_side_while_they_are_in_it():
    areas = {"vault": {"rect": [14, 0, 18, 1], "forgets": ["players"]}}
    world = scene("S.........p.......", STILL, ground={"areas": areas}, S=WATCHER)
    world.run(1)
    for x, known in [(15, None), (12, "definite")]:
        world.do("place", actor="p", at=[x, 0.5])
        world.run(1)
        assert awareness(world) == known


def test_wiping_a_memory_leaves_the_others():
    world = scene("S.#.p T.#..")
    for who in "ST":
        world.do("make_aware", actor=who, target="p")
    world.run(0.2)
    world.do("wipe_memory", actor="S")
    assert [(awareness(world, who), bool(world.actor(who)["target"])) for who in "ST"] == [
        (None, False),
        ("definite", True),
    ]


@pytest.mark.parametrize(("follows", "known"), [(True, "definite"), (False, None)])
def test_a_follower_watches_its_leaders_back(follows, known):
    blind = {"type": "still", "heading": 180}
    world = scene(
        "..S.L..p",
        STILL + "sight = { range = 0 }",
        L=blind,
        S={"heading": 180} | ({"leader": "L", "band": "single_file"} if follows else {}),
    )
    world.run(0.6)
    assert awareness(world) == known


@pytest.mark.parametrize(("follows", "known"), [(True, "definite"), (False, None)])
def test_what_one_of_a_band_sees_the_rest_know(follows, known):
    toml = "[types.soldier]\nservices = false\nspeed = { walk = 0.01, run = 0.01 }"
    world = scene("S#.L.....p", toml, S={"leader": "L"} if follows else {})
    world.run(1)
    assert awareness(world) == known


def test_a_perception_override_has_it_watch_someone_behind_it():
    world = scene("p.....S..", p={"side": "watch"})
    world.do("attend", actor="S", target="p", seconds=3)
    world.run(2)
    assert world.actor("S")["look"] == 180
    world.run(3)
    assert world.actor("S")["look"] == 0


def test_a_gait_can_be_forced():
    world = scene("S" + "." * 30)
    world.do("force_gait", actor="S", gait="creep")
    world.do("move", actor="S", to=[30, 0.5], gait="run")
    world.run(3)
    assert world.actor("S")["gait"] == "creep" and world.at("S")[0] < 3
    world.do("force_gait", actor="S")
    world.run(2)
    assert world.at("S")[0] > 9
