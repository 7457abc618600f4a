"""Walls, gates, engines and hints, under a player's orders."""

import math

import pytest
from battles import figures, group, groups, place, why
from fights import things
from sieges import besiegers, garrison, town

from garrison.config import ScenarioError
from garrison.server import CommandError, World
from scenes import load_text


def ordered(*attackers, defenders=(), **options):
    return town(
        besiegers(*attackers, commander="player"),
        garrison(*defenders, commander="player"),
        **options,
    )


def entries(scene):
    return [(event["entry"], event["state"]) for event in scene.events("entry_point")]


def hints(scene):
    return scene.query({"what": "sieges"})[0]


def piece(scene, kind, at):
    return min(things(scene, kind), key=lambda one: math.dist(place(one), at))


def climbers(scene):
    return [actor for actor in scene.actors() if actor["mode"] == "link"]


def inside(scene, number=1):
    return sum(actor["x"] > 92 for actor in figures(scene, number))


def test_missing_hints_are_derived_and_lanes_are_scored():
    stretch = {"rect": [85, 75, 95, 115], "dockable": False}
    found = hints(ordered(group(), stretches=[stretch]))
    assert found["victory"] == [115, 60] and min(found["perimeter"], key=sum) == pytest.approx(
        [86, 6], abs=0.1
    )
    lanes = {round(lane["focus"][1]): lane for lane in found["lanes"]}
    assert sorted(lanes) == [28, 60, 92] and {lane["heading"] for lane in lanes.values()} == {0}
    assert lanes[60]["scores"]["gate"] > 0.8 and lanes[28]["scores"] == {
        "walls": 1,
        "gate": 0,
        "breach": 1,
    }
    assert lanes[92]["scores"] == {"walls": 0, "gate": 0, "breach": 1}
    assert (
        all(90 < x < 140 and 10 < y < 110 for x, y in found["nodes"]) and len(found["nodes"]) > 20
    )


@pytest.mark.parametrize(
    ("city", "message"),
    [
        (
            {"walls": [[[90, 30], [90, 110], [140, 110], [140, 10], [100, 10]]]},
            r"town\.walls: the perimeter is open: one can walk in at \[9\d, ",
        ),
        (
            {"perimeter": [[80, 0], [130, 0], [130, 119], [80, 119]]},
            r"perimeter: is open: it leaves out the wall at \[140, 10\]",
        ),
        ({"lines": [{"at": [20, 60], "heading": 90}]}, r"lines\[0\]: its lane misses the city"),
        ({"streets": [[[115, 60], [115, 30]], [[105, 90], [125, 90]]]}, "the graph is in pieces"),
        (
            {"victory": [115, 60], "buildings": [[110, 55, 120, 65]]},
            r"victory: the victory point \[115, 60\] cannot be reached",
        ),
        ({"victory": [40, 60]}, "cannot be reached"),
        ({"walls": [[[90, 10], [900, 10], [90, 110]]]}, "all on the map"),
        ({"gates": [{"at": [40, 60]}]}, r"gates\[0\].at: is on no wall .* at \[90, 60\]"),
        (
            {"walls": [[[90, 10], [140, 110], [140, 10], [90, 110], [90, 10]]]},
            r"walls: cross at \[115, 60\]",
        ),
        ({"toml": 'sides.red.allied = ["blue"]'}, "role: the defender should be hostile"),
        ({"prefab": "squire"}, 'unknown prefab "squire"'),
    ],
)
def test_hints_that_cannot_work_are_named(city, message):
    with pytest.raises(ScenarioError, match=message):
        ordered(group(), **city)


@pytest.mark.parametrize(
    ("armies", "message"),
    [
        ([besiegers(group("knight", equipment="ram"))], '"knight" cannot carry equipment'),
        ([besiegers(group(count=2, equipment="tower"))], "needs a crew of 4"),
        ([garrison(group(equipment="ram"))], "only for the attacker"),
        ([besiegers(group(equipment="ram"), arrives=5)], "brings no equipment"),
    ],
)
def test_equipment_that_cannot_be_carried_is_named(armies, message):
    with pytest.raises(ScenarioError, match=rf"groups\[0\]\.equipment: .*{message}"):
        town(*armies)


@pytest.mark.parametrize("city", [{"piece": 40}, {"gates": [{"at": [90, 60], "width": 1}]}])
def test_a_gatehouse_within_one_piece_has_wall_on_both_sides(city):
    assert ordered(group(), **city).path([80, 60], [110, 60]) is None


def test_a_prefab_is_placed_and_turned():
    world = load_text("""
        map.size = [200, 120]
        map.cities.east = { prefab = "keep", at = [150, 40] }
        map.cities.west = { prefab = "keep", at = [60, 60], turn = 90, height = 7 }
        prefabs.keep.walls = [[[0, 0], [40, 0], [40, 30], [0, 30], [0, 0]]]
        prefabs.keep.gates = [{ at = [0, 15] }]
    """)
    gates = [
        (round(one["x"]), round(one["y"]), one["heading"], one["height"])
        for one in things(world, "gate")
    ]
    assert gates == [(150, 55, 180, 5), (45, 60, 270, 7)]


def test_hints_can_be_drawn_in_tiled(tmp_path):
    def drawn(perimeter):
        (tmp_path / "town.tmx").write_text(
            f"""
<map orientation="orthogonal" width="100" height="60" tilewidth="1" tileheight="1"><objectgroup>
<object id="1" class="city_wall" x="50" y="10"><polygon points="0,0 40,0 40,40 0,40"/></object>
<object id="2" class="city_gate" x="50" y="30"><point/></object>
<object id="3" class="perimeter" x="45" y="5"><{perimeter} points="0,0 50,0 50,50 0,50"/></object>
<object id="4" class="deployment_line" x="10" y="15"><polyline points="0,0 0,10"/></object>
<object id="5" class="victory_point" x="70" y="30"><point/></object>
<object id="6" class="street" x="70" y="30"><polyline points="0,0 -8,0"/></object>
</objectgroup></map>""".strip()
        )
        return World.load(tmp_path / "town.tmx")

    found = hints(drawn("polygon"))
    assert (found["lanes"][0]["focus"], found["nodes"]) == ([45, 20], [[70, 30], [62, 30]])
    with pytest.raises(ScenarioError, match="is an open perimeter"):
        drawn("polyline")


def test_artillery_brings_a_piece_down_which_drops_those_on_it_and_opens_the_map():
    scene = ordered(
        group("catapult", 4, [10, 30]),
        group("culverin", 3, [30, 45]),
        defenders=[group(count=3, at=[90, 32]), group(at=[130, 90])],
        toml="types.soldier.health = 9999",
    )
    wall, nodes = piece(scene, "wall", (90, 32)), len(hints(scene)["nodes"])
    assert scene.path([80, 32], [110, 32]) is None
    for number in (1, 2):
        scene.do("group_batter", group=number, thing=wall["id"])
    scene.run_until(lambda: scene.log and entries(scene), 90)
    scene.run(2)
    assert entries(scene) == [("breach", "open")] and len(scene.events("landed")) == 3
    assert (
        scene.path([80, 32], [110, 32])["grid_length"] < 32
        and len(hints(scene)["nodes"]) == nodes + 1
    )
    assert {groups(scene)[number]["order"] for number in (1, 2)} == {"hold"}


@pytest.mark.parametrize(
    ("spec", "least", "most"),
    [(group(equipment="ram"), 35, 55), (group("giant", 1), 35, 55), (group("knight"), 70, 200)],
)
def test_a_ram_or_a_giant_breaks_a_gate_sooner_than_hands_do(spec, least, most):
    scene = ordered(spec | {"at": [75, 60]})
    scene.do("group_batter", group=1, at=[90, 60])
    scene.run_until(lambda: scene.tick % 30 == 0 and entries(scene), most)
    assert scene.tick > least * 30 and entries(scene) == [("gate", "open")]
    assert scene.path([80, 60], [110, 60])


def test_what_cannot_be_done_to_a_wall_is_refused():
    stretch = {"rect": [85, 75, 95, 115], "dockable": False, "destroyable": False}
    scene = ordered(group(), group("knight"), group("catapult", 1), stretches=[stretch])
    before = scene.save()
    for order, message in [
        ({"do": "group_batter", "group": 1, "at": [90, 30]}, "only artillery"),
        ({"do": "group_batter", "group": 3, "at": [90, 95]}, "cannot be destroyed"),
        ({"do": "group_dock", "group": 1, "at": [90, 95]}, "nothing more can be put to it"),
        ({"do": "group_dock", "group": 2, "at": [90, 30]}, "cannot climb"),
        ({"do": "group_dock", "group": 1, "thing": 9999}, "there is no such wall"),
        ({"do": "group_pour", "group": 1}, "not on a wall"),
        ({"do": "group_drop", "group": 1}, "has no ram"),
    ]:
        with pytest.raises(CommandError, match=message):
            scene.command(order)
    assert scene.save() == before


def test_an_engine_goes_with_its_crew_and_can_be_left_and_picked_up():
    scene = ordered(group(at=[20, 60], equipment="ram"), group(at=[20, 30]))
    scene.do("group_move", group=1, to=[60, 60], gait="run")
    scene.run(10)
    assert things(scene, "ram")[0]["x"] == pytest.approx(32, abs=2)
    scene.do("group_drop", group=1)
    scene.do("group_pick_up", group=2, at=[32, 60])
    scene.run(15)
    assert things(scene, "ram")[0]["group"] == 2
    assert [groups(scene)[number]["order_type"] for number in (1, 2)] == ["sword", "ram"]


@pytest.mark.parametrize("kind", ["ladder", "tower"])
def test_figures_dock_climb_and_go_down_into_the_city_and_horsemen_cannot(kind):
    scene = ordered(
        group(at=[75, 32], **({"equipment": "tower"} if kind == "tower" else {})),
        group("knight", 4, [60, 20]),
    )
    scene.do("group_dock", group=1, at=[90, 32])
    scene.run_until(lambda: entries(scene), 25)
    for number in (1, 2):
        scene.do("group_move", group=number, to=[108, 32], gait="run")
    scene.run_until(lambda: len(climbers(scene)) > 3, 15)
    twin = World.restore(scene.save(), audit=True)
    scene.run(30)
    twin.step(900)
    assert entries(scene) == [(kind, "open")] and twin.digest() == scene.digest()
    assert (inside(scene), inside(scene, 2)) == (20, 0) and groups(scene)[2]["blocked"]


def test_ladders_expose_and_tire_and_a_tower_shelters():
    def damages(by_attacker, *defenders, **equipment):
        scene = ordered(
            group(at=[78, 32], **equipment),
            defenders=defenders,
            toml="types.soldier.health = 9999\ntypes.archer.health = 9999",
        )
        scene.do("group_dock", group=1, at=[90, 32])
        scene.run_until(lambda: entries(scene), 25)
        scene.do("group_move", group=1, to=[90, 32])
        scene.run(14)
        return {
            event["damage"]
            for event in scene.events("hit")
            if (event["actor"] <= 20) == by_attacker
        }

    bows, swords = (
        group("archer", 21, [90, 80], 180, width=7),
        group(count=6, at=[90, 35], heading=180),
    )
    assert min(damages(False, bows, equipment="tower")) == pytest.approx(4.8)
    assert max(damages(False, bows | {"at": [90, 18]})) == 24
    assert 15 in damages(True, swords) and 15 not in damages(True, swords, equipment="tower")


def test_ladders_are_thrown_down_with_whoever_is_on_them():
    scene = ordered(
        group(count=60, at=[75, 32]),
        defenders=[group(count=30, at=[90, 32], heading=180, width=10)],
        toml="types.soldier.health = 9999",
    )
    scene.do("group_dock", group=1, at=[90, 32])
    scene.run_until(lambda: entries(scene), 25)
    scene.do("group_throw_down", group=2, at=[90, 32])
    scene.run(5)
    scene.do("group_move", group=1, to=[112, 32])
    scene.run(6)
    assert entries(scene) == [("ladder", "open"), ("ladder", "closed")]
    assert scene.events("landed") and not climbers(scene) and not things(scene, "ladder")


def test_oil_needs_three_at_the_foot():
    scene = ordered(
        group(count=2, at=[86.5, 32]),
        group(count=4, at=[60, 32]),
        defenders=[group(count=6, at=[90, 32], heading=180)],
    )
    with pytest.raises(CommandError, match="no oil over 3 enemies"):
        scene.do("group_pour", group=3)
    scene.do("group_move", group=2, to=[85, 32], gait="run")
    scene.run(10)
    scene.do("group_pour", group=3)
    scene.run(0.1)
    assert len(scene.events("hit")) >= 5 and piece(scene, "wall", (90, 32))["oil"] == 2
    with pytest.raises(CommandError, match="not hot yet"):
        scene.do("group_pour", group=3)


def test_flyers_cross_the_wall_and_a_gate_is_captured_from_inside():
    scene = ordered(group("flyer", 6, [40, 30]))
    scene.do("group_move", group=1, to=[96, 60])
    assert scene.story(1, 14, "mode")[-2:] == ["flying", "ground"]
    scene.run(7)
    assert things(scene, "gate")[0]["state"] == "captured" and entries(scene) == [("gate", "open")]


def test_holding_the_victory_point_wins_and_so_does_the_clock():
    scene = ordered(group(at=[115, 60]), toml="sieges.hold = 5\nbattles.collapse = 0")
    scene.run(5.1)
    assert [(event["winner"], event["reason"]) for event in scene.events("battle_over")] == [
        ("red", "the victory point has been held")
    ]
    scene = ordered(group(), toml="sieges.time_limit = 5")
    scene.run(5.1)
    assert [event["winner"] for event in scene.events("battle_over")] == ["blue"]


def test_groups_left_to_themselves_go_by_their_siege_order_types():
    scene = town(
        besiegers(
            group(at=[60, 60], equipment="ram"),
            group(at=[60, 30], equipment="tower"),
            group("catapult", 2, [30, 95]),
            commander="none",
        ),
        garrison(
            group(count=9, at=[90, 70], heading=180, width=3),
            group("archer", 9, [90, 20], 180, width=3),
            commander="none",
        ),
        toml="types.soldier.health = 999",
    )
    assert [one["order_type"] for one in groups(scene).values()] == [
        "ram",
        "tower",
        "artillery",
        "oil",
        "defend_wall",
    ]
    scene.run(4)
    assert why(scene, 5)["target"] == 2 and why(scene, 1)["reason"] == "has had no order"
    scene.run(46)
    assert [groups(scene)[number]["siege_engaged"] for number in (1, 3)] == [True, True]
    assert ("tower", "open") in entries(scene) and scene.events("oil")


def test_a_siege_has_no_room_for_a_rival_attacker():
    rivals = besiegers(group(count=2)) | {"side": "green"}
    with pytest.raises(CommandError, match='should be allied to "red"'):
        ordered(group(count=2)).do("raise_army", **rivals)
    allies = town(
        besiegers(group(count=2)), rivals, garrison(), toml="sides.red.allied = ['green']"
    )
    assert {one["side"] for one in allies.query({"what": "groups"})} >= {"red", "green"}


def test_one_side_cannot_have_both_roles():
    turncoats = garrison() | {"side": "red"}
    with pytest.raises(ScenarioError, match="cannot be its defender too"):
        town(besiegers(group(count=2)), turncoats)
    with pytest.raises(CommandError, match="cannot be its defender too"):
        ordered(group(count=2)).do("raise_army", **turncoats)
