"""Requests, channels, the budget, views, spawners and removal."""

import gc
import random
import sys
from collections import Counter

import pytest
from fights import said

from garrison.config import ScenarioError
from garrison.server import CommandError, World
from scenes import Scene, load_text, open_ground, scene, toml_value

FIELD = open_ground(100, 21)
CHANNELS = """
[variables]
night = false
[templates]
grunt = { type = "soldier", side = "raiders" }
bow = { type = "archer", side = "raiders" }
elite = { type = "champion", side = "raiders", unlocked_by = "night" }
[channels]
foot = { templates = ["grunt"] }
"""


def land(toml="", player=None, drawing=FIELD, ground=None, **spawner):
    """A spawner at (50.5, 10.5), and perhaps a player, at peace with all, who looks east."""
    own = {"name": "camp", "at": [50.5, 10.5], "side": "raiders", "delay": 1} | spawner
    own |= {} if "channel" in own else {"type": "soldier"}
    watcher = {"name": "p", "type": "player", "side": "players", "at": [player, 10.5], "heading": 0}
    text = f"spawners = [{toml_value(own)}]\nsides.players.neutral = ['raiders']\n{toml}"
    return scene(drawing, text, ground=ground, actors=[watcher] if player else [])


def ambient(world):
    return [actor for actor in world.actors() if actor["alive"] and actor["type"] != "player"]


def refusal(world, name="camp"):
    return world.query({"what": "spawners", "spawner": name})[0]["refusal"]


def census(world):
    return world.query({"what": "population"})


def test_a_spawner_with_no_predicate_needs_no_player_and_replaces_its_dead():
    world = land(max=3, delay=2)
    assert refusal(world) == "unevaluated"
    world.run(10)
    assert said(world, "spawned", "spawner") == ["camp"] * 3
    assert said(world, "spawned", "tick") == [2, 62, 122]
    assert refusal(world) == "full"
    assert world.closest_pair() > 0.6
    world.do("set", actor=1, health=0)
    world.run(3)
    assert len(ambient(world)) == census(world)["ambient"] == 3


@pytest.mark.parametrize(
    "leave", [{"do": "set", "health": 0}, {"do": "remove"}, {"do": "set", "side": "other"}], ids=str
)
def test_no_count_drifts_whichever_way_an_npc_leaves(leave):
    world = land(max=2)
    world.run(3)
    world.command(leave | {"actor": 1})
    assert census(world)["ambient"] == 1
    world = Scene(World.restore(world.save(), audit=True))
    world.run(1.2)
    assert census(world)["ambient"] == 2


PREDICATE = "[predicates]\nring = [{ distance = [10, 30], off_screen = true }]\n"


def test_its_checks_give_their_reasons_in_order():
    world = land(PREDICATE + CHANNELS, channel="foot", predicate="ring")
    world.run(0.1)
    reasons = [refusal(world)]
    world.do("spawn", type="player", side="players", name="p", at=[5, 10.5])
    world.do("lock_template", template="grunt")
    world.do("set_cells", rect=[50, 10, 51, 11], glyph="#")
    reasons.append(refusal(world))
    world.do("set_cells", rect=[50, 10, 51, 11], glyph=".")
    reasons.append(refusal(world))
    world.do("place", actor="p", at=[70, 10.5])
    world.run(3)
    reasons.append(refusal(world))
    world.do("lock_template", template="grunt", locked=False)
    world.run(2)
    assert [*reasons, refusal(world)] == [
        "no_player",
        "blocked",
        "predicate",
        "no_template",
        "full",
    ]


@pytest.mark.parametrize(("x", "spawns"), [(5, False), (30, False), (45, False), (70, True)])
def test_it_spawns_only_at_the_right_distance_and_off_screen(x, spawns):
    world = land(PREDICATE, x, predicate="ring")
    world.run(3)
    assert bool(ambient(world)) == spawns


def test_any_player_may_be_near_and_no_view_may_hold_it():
    world = land(PREDICATE, 70, predicate="ring")
    world.do("spawn", type="player", side="players", name="q", at=[10, 10.5])
    world.run(3)
    world.do("camera", name="crane", at=[50, 2], heading=90)
    world.do("remove", actor="q")
    world.run(3)
    assert not ambient(world)
    assert world.query({"what": "spawners"})[0]["reason"] == "it is on screen"
    world.do("camera", name="crane")
    world.run(3)
    assert ambient(world)


def test_a_wall_hides_it_and_a_band_may_demand_a_line_of_sight():
    rows = "\n".join(["." * 40 + "#" + "." * 59] * 21)
    for demand, spawns in (("off_screen", True), ("in_sight", False)):
        toml = f"[predicates]\nring = [{{ distance = [10, 30], {demand} = true }}]"
        world = land(toml, 30, rows, predicate="ring")
        world.run(3)
        assert bool(ambient(world)) == spawns


def test_a_band_s_weight_is_its_chance():
    toml = "predicates.ring = [{ distance = [0, 99], weight = 0.2 }]\n[budget]\nambient = 999"
    world = land(toml, 70, predicate="ring", max=999, delay=1)
    world.run(200)
    assert len(ambient(world)) == pytest.approx(40, abs=14)


def test_no_spawner_is_starved_by_those_before_it():
    camps = [
        {"at": [5.5 + 9 * n, 10.5], "type": "soldier", "side": "a", "delay": 0} for n in range(8)
    ]
    world = scene(FIELD, f"spawners = {toml_value(camps)}\nbudget.ambient = 1")
    for _ in range(16):
        world.run_until(lambda: ambient(world), 3)
        assert len(ambient(world)) == 1
        world.do("remove", actor=ambient(world)[0]["id"])
    assert set(Counter(said(world, "spawned", "spawner")).values()) == {2}
    assert len(set(said(world, "spawned", "spawner"))) == 8


def test_a_spawner_with_no_room_says_so_and_does_not_stop_for_good():
    world = land(
        drawing="\n".join(["#" * 50 + glyph + "#" * 49 for glyph in "#" * 10 + "." + "#" * 10]),
        max=2,
    )
    world.run(4)
    assert len(ambient(world)) == 1
    assert refusal(world) == "setback"
    assert "no free place" in said(world, "spawn_refused", "reason")[0]
    world.do("set_cells", rect=[45, 5, 55, 15], glyph=".")
    world.run(2)
    assert len(ambient(world)) == 2


def test_the_manager_can_be_disabled_and_cleared():
    world = land(max=20, delay=0)
    world.do("spawning", enabled=False)
    world.run(2)
    assert not ambient(world)
    world.do("spawning", enabled=True)
    world.run(2)
    world.do("spawning", spawner="camp", enabled=False)
    assert world.do("clear_ambient") == {"count": 20}
    assert [len(ambient(world)) for _ in world.ticks(0.1)] == [12, 4, 0]
    assert refusal(world) == "disabled"


def drawn(world, count=20):
    world.do("clear_ambient")
    world.run(0.2)
    world.do("summon", channel="mixed", count=count, at=[50, 10])
    world.run(0.2)
    return ambient(world)


def test_a_channel_draws_from_its_best_unlocked_templates():
    mixed = 'mixed = { templates = ["grunt", "bow", { template = "elite", priority = 1 }] }'
    world = scene(FIELD, CHANNELS + mixed)
    assert {actor["type"] for actor in drawn(world)} == {"soldier", "archer"}
    world.do("set_variable", variable="night", value=True)
    assert {actor["type"] for actor in drawn(world)} == {"champion"}
    world.do("lock_template", template="elite")
    world.do("lock_template", template="bow")
    assert {actor["type"] for actor in drawn(world)} == {"soldier"}


def test_a_channel_chooses_its_table_by_alarm_and_difficulty():
    mixed = """[channels.mixed]
tables = [{ alarm = ["high"], templates = ["bow"] }, { difficulty = [5, 9], templates = ["elite"] }]
templates = ["grunt"]"""
    areas = {"areas": {"fort": {"rect": [0, 0, 99, 20], "alarm": {"side": "raiders"}}}}
    world = scene(FIELD, CHANNELS.replace("night = false", "night = true") + mixed, ground=areas)
    assert {actor["type"] for actor in drawn(world)} == {"soldier"}
    world.do("difficulty", range=[4, 6])
    assert {(a["type"], a["level"]) for a in drawn(world)} == {("champion", n) for n in (4, 5, 6)}
    world.do("set_alarm", area="fort", level="high")
    assert {actor["type"] for actor in drawn(world)} == {"archer"}


def test_a_template_and_its_channel_fit_an_npc_out():
    toml = (
        CHANNELS
        + """
mixed = { templates = ["rider"], side = "guild", buffs = ["fortified"], items = ["key"] }
[templates.rider]
type = "soldier"
side = "raiders"
weapon = "rifle"
mount = "horse"
model = "plain"
models = [{ model = "hooded", when = { night = true } }]"""
    )
    world = scene(FIELD, toml)
    rider, horse = drawn(world, 1)
    assert [rider[key] for key in ("model", "weapon", "side")] == ["plain", "rifle", "guild"]
    assert (rider["attached_to"], horse["side"]) == (horse["id"], "guild")
    assert [world.why(rider["id"])[key] for key in ("buffs", "items")] == [
        {"fortified": 1},
        {"key": 1},
    ]
    world.do("set_variable", variable="night", value=True)
    assert drawn(world, 1)[0]["model"] == "hooded"


def test_a_budget_past_the_world_s_capacity_is_refused_and_the_old_one_kept():
    toml = "limits.actors = 50\nbudget.ambient = 2\nbudgets.big = { ambient = 40 }"
    world = land(toml, max=9, delay=0)
    world.run(1)
    assert (len(ambient(world)), refusal(world)) == (2, "budget")
    world.do("spawn", type="player", side="players", at=[1, 1], name="p")
    with pytest.raises(CommandError, match=r"past limits\.actors"):
        world.do("budget", budget="big")
    assert census(world)["budget"]["ambient"] == 2
    world.do("remove", actor="p")
    world.do("budget", budget="big")
    world.run(1)
    assert len(ambient(world)) == 9


def test_corpses_past_the_limit_go_off_screen_ones_first_and_then_the_oldest():
    world = scene(
        "A......p....B.C.D",
        "budget.corpses = 2\nsides.players.neutral = ['watch']",
        p={"heading": 0},
    )
    left = []
    for name in "BACD":
        world.do("set", actor=name, health=0)
        world.run(0.1)
        left.append("".join(sorted(a["name"] for a in world.actors() if not a["alive"])))
    assert left == ["B", "AB", "BC", "CD"]


# on_screen.c tests all of up to 256 players, and searches among more.
@pytest.mark.parametrize(("players", "view_range"), [(5, 40), (256, 8), (257, 8), (403, 6)])
def test_the_field_on_screen_agrees_with_a_direct_check(players, view_range):
    chance = random.Random(players)
    cells = chance.sample([(x, y) for x in range(1, 160, 2) for y in range(1, 100, 2)], 1000)
    walls = set(cells[-250:])
    drawing = "\n".join("".join(".#"[(x, y) in walls] for x in range(160)) for y in range(100))
    cast = [{"type": "player", "side": "players"}] * players
    cast += [{"type": "soldier", "side": "watch"}] * 300
    actors = [
        one | {"at": [x + 0.5, y + 0.5], "heading": chance.randrange(360)}
        for one, (x, y) in zip(cast, cells, strict=False)
    ]
    toml = f"sides.players.neutral = ['watch']\npopulation.view_range = {view_range}"
    world = scene(drawing, toml, actors=actors)
    world.run(1.1)
    cached = {npc["id"]: npc["on_screen"] for npc in ambient(world)}
    assert cached == {id: world._game.actors.by_id[id].on_screen for id in cached}
    assert 30 < sum(cached.values()) < 270


def test_presentation_priority_goes_to_the_nearest_on_screen():
    toml = "budget = { high = 1, medium = 2, low = 1 }\nsides.players.neutral = ['watch']"
    world = scene("F....E.....p.A.B.C", toml, p={"heading": 0})
    world.run(1.1)
    assert [world.actor(name)["priority"] for name in "ABCEF"] == [
        "high",
        "medium",
        "medium",
        "low",
        None,
    ]
    assert [world.actor(name)["on_screen"] for name in "AE"] == [True, False]


@pytest.mark.parametrize(
    ("rule", "x", "stays"),
    [
        ("{}", 99, True),
        ("{ off_screen = 2 }", 70, False),
        ("{ off_screen = 2 }", 30, True),
        ("{ beyond = 15 }", 70, False),
        ("{ beyond = 25 }", 70, True),
        ("{ beyond = 15 }", 30, True),
        ("{ after = 3 }", 70, False),
    ],
)
def test_removal_rules(rule, x, stays):
    world = land(f"removals.rule = {rule}", x, removal="rule", delay=99)
    world.run(6)
    assert bool(ambient(world)) == stays


def test_one_in_a_fight_is_not_removed():
    world = land(
        "removals.rule = { after = 1 }\ntypes.soldier.health = 9999", removal="rule", delay=99
    )
    world.do("spawn", type="soldier", side="other", name="foe", at=[48, 10.5])
    world.run(6)
    assert not world.events("removed")
    world.do("remove", actor="foe")
    world.run(2)
    assert not ambient(world)


def test_one_whose_time_is_up_walks_out_of_view_first():
    world = land("removals.rule = { after = 2 }", 44, removal="rule", delay=99)
    world.run(0.1)
    last = None
    for _ in world.ticks(40):
        last = ambient(world)[0] if ambient(world) else last
    assert not ambient(world)
    assert (last["step"], last["on_screen"]) == ("despawn_offscreen", False)


def test_one_who_has_strayed_drifts_home():
    world = land(leash=10)
    world.run(1)
    world.do("place", actor=1, at=[80, 10.5])
    assert world.story(1, 40) == ["idle", "move_toward_spawner", "idle"]
    assert world.off(1, (50.5, 10.5)) < 1


def test_reinforcements_come_out_of_a_closet_while_the_alarm_is_up():
    rows = "\n".join("." * 48 + ("." if row == 10 else "#") + "." * 51 for row in range(21))
    ground = {
        "doors": {"hatch": {"at": [48.5, 10.5], "state": "locked"}},
        "areas": {"fort": {"rect": [0, 0, 99, 20], "alarm": {"side": "raiders"}}},
    }
    world = land("", None, rows, ground, closet="hatch", post=[40, 10], alarm=["high"], max=2)
    world.run(2)
    assert refusal(world) == "alarm"
    world.do("set_alarm", area="fort", level="high")
    world.run(12)
    assert [round(actor["x"]) < 43 for actor in ambient(world)] == [True, True]


@pytest.mark.parametrize(("urgent", "filled"), [(False, 2), (True, 5)])
def test_reserved_places_are_for_urgent_spawners_and_summons(urgent, filled):
    world = land("budget = { ambient = 5, reserved = 3 }" + CHANNELS, max=9, urgent=urgent)
    world.run(10)
    assert (len(ambient(world)), refusal(world)) == (filled, "budget")
    if not urgent:
        assert world.do("summon", channel="foot", count=3, at=[5, 5])["queued"] == 3


def test_frontier_s_alarm_brings_tougher_waves_though_the_wilds_have_all_they_may():
    world, models = Scene(World.load("frontier")), []
    for level in ("high", "high_wave_2", "high_wave_3"):
        world.do("set_alarm", area="fort", level=level)
        world.log.clear()
        world.run(4)
        came = [e["actor"] for e in world.events("spawned") if e.get("spawner") == "barracks"]
        models.append(world.actor(came[-1])["model"])
    assert models == ["raider", "raider_gun", "raider_huge"]


def test_a_larger_frontier_has_wider_wilds_and_the_same_village():
    world = World.load("frontier", npcs=400)
    spawners = world.query({"what": "spawners"})
    wild = [spawner["at"] for spawner in spawners if "-" in spawner["name"]]
    assert (len(wild), census(world)["budget"]["ambient"]) == (400, 395 + 35)
    assert min(y for _, y in wild) >= 75 and max(map(min, wild)) > 300


def test_the_day_goes_round():
    world = scene("S", "population = { hour = 23, day_seconds = 48 }")
    world.run(4)
    assert census(world)["hour"] == 1
    world.do("set_hour", hour=12)
    world.run(1)
    assert census(world)["hour"] == 12.5


def test_memory_is_flat_and_counts_hold_over_thousands_of_spawns_and_deaths():
    world = Scene(load_text(CHURN))
    rng, blocks = random.Random(1), []
    for _ in range(3):
        for _ in range(250):
            world.step()
            for actor in rng.sample(living := ambient(world), min(len(living), 6)):
                world.do("damage", target=actor["id"], amount=500)
        gc.collect()
        blocks.append(sys.getallocatedblocks())
    assert ambient(world)[-1]["id"] > 4000
    assert blocks[2] - blocks[1] < 500
    World.restore(world.save(), audit=True).step()


CHURN = """
map.size = [60, 60]
budget.ambient = 40
spawners = [{ within = "map", count = 40, type = "soldier", side = "a", max = 2, delay = 0 }]
"""


@pytest.mark.parametrize(
    ("toml", "complaint"),
    [
        ("channels.x = {}", r"channels\.x: resolves to nothing"),
        (
            'templates.t = {type = "soldier", locked = true}\nchannels.x.templates = ["t"]',
            "all its templates are locked",
        ),
        ('channels.x.templates = ["t"]', r'templates\[0\].*unknown template "t"'),
        ('templates.t.type = "player"', r"templates\.t\.type: .*has no brain"),
        ('templates.t = {type = "soldier", mount = "wolf"}', 'unknown rideable type "wolf"'),
        ('templates.t = {type = "soldier", unlocked_by = "x"}', 'unknown variable "x"'),
        ("limits.actors = 50\nbudget.ambient = 60", r"budget: .*past limits\.actors"),
        ('spawners = [{at = [0.5, 0.5], type = "soldier"}]', r"spawners\[0\]: needs a side"),
        ('spawners = [{at = [1.5, 0.5], type = "soldier", side = "a"}]', "is in a wall"),
        ('spawners = [{at = [0.5, 0.5], type = "soldier", side = "a", removal = "fra"}]', '"far"'),
    ],
)
def test_what_cannot_work_is_named_at_load(toml, complaint):
    with pytest.raises(ScenarioError, match=complaint):
        scene(".#", toml)


def test_a_band_that_leads_itself_is_named_at_load():
    with pytest.raises(ScenarioError, match="cannot lead itself"):
        scene("S", S={"leader": "S"})


def test_a_mount_stays_as_long_as_it_is_ridden():
    riders = """
    templates.rider = { type = "soldier", side = "raiders", mount = "horse" }
    channels.riders = { templates = ["rider"] }
    """
    world = land(riders, player=90, channel="riders", delay=60)
    world.run_until(lambda: ambient(world), 62)
    world.run(10)
    rider, horse = ambient(world)
    assert (rider["type"], horse["type"]) == ("soldier", "horse")
    world.do("remove", actor=rider["id"])
    world.run(10)
    assert not ambient(world)
