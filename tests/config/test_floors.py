"""Drawn floors, Tiled groups as floors, and points with a height."""

import random
import textwrap

import pytest

from garrison.config import Scenario
from garrison.config.schema.map import Node
from garrison.server import ScenarioError, World
from scenes import load_text, toml_value

GROUND = ["......"] * 3
DECK = ["      ", "  ... ", "      "]


def text(floors=((3, DECK),), rows=GROUND, at=None, **more):
    drawn = [{"height": height, "rows": drawing} for height, drawing in floors]
    actors = [{"name": "p", "type": "player", "side": "players", "at": at}] if at else []
    ground = toml_value({"rows": rows, "floors": drawn} | more)
    return f"map = {ground}\nactors = {toml_value(actors)}"


def height_of_actor(*arguments, **options):
    return load_text(text(*arguments, **options), audit=True).actor("p")["z"]


def warnings(toml):
    """Without those about islands: no stairs lead to the deck."""
    found = load_text(toml)._warnings()
    return [f"{fault.key}: {fault.message}" for fault in found if "island" not in fault.message]


@pytest.mark.parametrize(
    ("z", "expected"),
    [((), 0), ((0,), 0), ((1.9,), 0), ((2.1,), 3), ((3,), 3), ((50,), 3), ((-9,), 0)],
)
def test_z_means_the_surface_under_it_or_within_a_step_above_it(z, expected):
    assert height_of_actor(at=[3.5, 1.5, *z]) == expected


def test_a_glyph_counts_its_height_from_its_floor():
    dais = [(3, ["      ", " DDD  ", "      "])]
    assert height_of_actor(dais, at=[2.5, 1.5, 3.5], legend={"D": {"height": 0.5}}) == 3.5


def test_a_bridge_at_no_height_crosses_a_ditch():
    ditch = {"rows": ["..vvv."] * 3, "legend": {"v": {"height": -3}}}
    assert height_of_actor([(0, DECK)], at=[3.5, 1.5, 0], **ditch) == 0
    assert height_of_actor([(0, DECK)], at=[3.5, 1.5], **ditch) == -3


def test_nobody_stands_under_a_floor_that_leaves_no_headroom():
    with pytest.raises(
        ScenarioError, match=r"less than map.headroom \(1.8\).*give \[3.5, 1.5, 1.5\]"
    ):
        height_of_actor([(1.5, DECK)], at=[3.5, 1.5])
    assert height_of_actor([(1.8, DECK)], at=[3.5, 1.5]) == 0
    assert height_of_actor([(1.5, DECK)], at=[3.5, 1.5], headroom=1.2) == 0


def test_ground_with_no_headroom_is_blocked_even_if_the_legend_has_no_plain_fence():
    with pytest.raises(ScenarioError, match="headroom"):
        height_of_actor([(1.5, DECK)], at=[3.5, 1.5], legend={"=": {"blocked": False}})


@pytest.mark.parametrize(
    ("options", "fault"),
    [
        ({"floors": [(3, [*DECK[:2], "  "])]}, r"floors\[0\].rows\[2\]: ragged row: it has 2"),
        ({"floors": [(3, DECK[:2])]}, r"floors\[0\].rows: has 2 rows, and should have 3"),
        ({"floors": [(3, ["?     "] * 3)]}, r'rows\[0\]: unknown glyph "\?" in column 0'),
        ({"floors": [(6, DECK), (3, DECK)]}, r"floors\[1\].height: should be above .* at 6"),
        ({"floors": [(3, DECK), (3.5, DECK)]}, r"floors\[1\]: is too close"),
        ({"floors": [(-3, DECK)]}, "in column 2 of row 1, it is under the surface"),
        ({"floors": [(3, [" " * 6] * 3)]}, "has no cell of floor"),
        ({"rows": [". ...."] * 3}, r'map.rows\[0\]: unknown glyph " "'),
        ({"floors": [(3, ["######"] * 3)], "at": [1, 1, 3]}, r"\[1, 1, 3\] is in a wall"),
        ({"rows": ["#....."] * 3, "at": [0.5, 1.5, 0]}, r"open ground is \[1.5, 1.5, 0\]"),
        ({"at": [1, 1, 1e5]}, "z must be finite, and within 10,000"),
        ({"at": [1, 1, 1, 1]}, r"should be \[x, y\], \[x, y, z\] or a node's name"),
        ({"origin": [0, 0, 0]}, "origin: should be two numbers"),
    ],
)
def test_a_fault_says_where_it_is(options, fault):
    with pytest.raises(ScenarioError, match=fault):
        load_text(text(**options))


def test_a_wall_upstairs_does_not_keep_an_actor_from_the_ground_below():
    assert height_of_actor([(3, ["######"] * 3)], at=[1, 1]) == 0


def test_a_gap_in_a_flat_map_has_no_floor():
    chasm = {"floors": (), "rows": ["..  .."] * 3, "legend": {" ": {"gap": True}}}
    world = load_text(text(**chasm))
    assert world.path([0.5, 1.5], [1.5, 0.5]) and not world.path([0.5, 1.5], [5.5, 1.5])
    with pytest.raises(ScenarioError, match=r"\[2.5, 1.5\] has no floor"):
        load_text(text(at=[2.5, 1.5], **chasm))


def test_a_z_that_is_far_from_every_surface_is_reported():
    assert warnings(text(at=[3.5, 1.5, 3.9])) == []
    assert warnings(text(at=[0.5, 1.5, 3])) == [
        "actors[0].at: [0.5, 1.5, 3] has no surface near its z, so it means the one at 0"
        " (the surfaces there: 0)"
    ]


def test_an_area_whose_heights_hold_no_floor_is_reported():
    areas = lambda *heights: {"loft": {"rect": [0, 0, 6, 3], "heights": heights}}  # noqa: E731
    assert warnings(text(areas=areas(2, 4))) == []
    assert warnings(text(areas=areas(4, 6))) == [
        "map.areas.loft.heights: hold no floor of the area"
    ]


def test_doors_above_one_another_have_names_and_states_of_their_own():
    walled = ["..#...", "..+...", "..#..."]
    world = load_text(text([(3, walled)], rows=walled))
    assert set(world._game.scenario.map.doors) == {"door_2_1", "door_2_1_floor_1"}
    lock = {"do": "door", "at": [2.5, 1.5, 3], "state": "locked"}
    assert world.command(lock) == {"door": "door_2_1_floor_1"}
    assert world.path([0.5, 1.5, 0], [5.5, 1.5, 0])
    assert not world.path([0.5, 1.5, 3], [5.5, 1.5, 3])


def test_a_named_door_replaces_only_the_glyph_on_its_own_floor():
    walled = ["..#...", "..+...", "..#..."]
    world = load_text(text([(3, walled)], rows=walled, doors={"attic": {"at": [2.5, 1.5, 3]}}))
    assert set(world._game.scenario.map.doors) == {"door_2_1", "attic"}


@pytest.mark.parametrize("seed", range(3))
def test_a_point_is_dumped_as_it_was_given(seed):
    rng = random.Random(seed)
    for _ in range(100):
        given = [rng.uniform(-9000, 9000) for _ in range(rng.choice([2, 3]))]
        node = Node(at=given)
        assert len(node.at) == 2 and node.model_dump(mode="json")["at"] == given
        assert Node.model_validate(node.model_dump()).model_dump(mode="json")["at"] == given


def test_the_json_schema_allows_two_or_three_numbers():
    at = Scenario.model_json_schema()["$defs"]["Node"]["properties"]["at"]
    assert (at["minItems"], at["maxItems"]) == (2, 3)


def tiled(tmp_path, group='<property name="floor_height" value="3"/>'):
    (tmp_path / "inn.tmx").write_text(
        textwrap.dedent(f"""\
        <map orientation="orthogonal" width="4" height="2" tilewidth="10" tileheight="10">
          <objectgroup name="Below">
            <object id="1" name="cook" type="soldier" x="15" y="5"><point/></object>
          </objectgroup>
          <group name="Upstairs">
            <properties>{group}</properties>
            <layer name="Boards"><data encoding="csv">0,1,1,1,0,1,1,1</data></layer>
            <layer name="Collision"><data encoding="csv">0,0,0,1,0,0,0,0</data></layer>
            <objectgroup name="Things">
              <object id="2" name="guest" type="soldier" x="15" y="15"><point/></object>
              <object id="3" name="room" type="area" x="0" y="0" width="40" height="20"/>
              <object id="4" name="hatch" type="door" x="20" y="0" width="10" height="10"/>
            </objectgroup>
          </group>
        </map>""")
    )
    return World.load(tmp_path / "inn.tmx", audit=True)


def spawn(world, *at):
    return world.actor(
        world.command({"do": "spawn", "type": "player", "side": "a", "at": at})["id"]
    )


def test_a_tiled_group_with_a_floor_height_is_a_floor_that_holds_its_objects(tmp_path):
    world = tiled(tmp_path)
    assert (world.actor("cook")["z"], world.actor("guest")["z"]) == (0, 3)
    assert spawn(world, 0.5, 0.5, 3)["z"] == 0  # no tile, so no floor
    assert spawn(world, 3.5, 0.5)["x"] == 3.5  # the wall is upstairs
    with pytest.raises(ValueError, match="is in a wall"):
        spawn(world, 3.5, 0.5, 3)
    assert world.command({"do": "door", "at": [2.5, 0.5, 3], "state": "open"}) == {"door": "hatch"}
    with pytest.raises(ValueError, match="no door there"):
        world.command({"do": "door", "at": [2.5, 0.5], "state": "open"})
    assert world._game.scenario.map.areas["room"].heights == (2.5, 10_000)


def test_any_other_tiled_group_is_part_of_the_ground(tmp_path):
    world = tiled(tmp_path, '<property name="height" value="3"/>')
    assert world.actor("guest")["z"] == 0
    with pytest.raises(ValueError, match="is in a wall"):
        spawn(world, 3.5, 0.5)


@pytest.mark.parametrize(
    ("height", "fault"),
    [("high", "floor_height"), ("-3", "should be from 0"), ("0.5", "is too close")],
)
def test_a_bad_floor_height_names_its_group(tmp_path, height, fault):
    with pytest.raises(ScenarioError, match=f'layer "Upstairs": .*{fault}'):
        tiled(tmp_path, f'<property name="floor_height" value="{height}"/>')
