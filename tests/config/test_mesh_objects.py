"""The objects of a mesh that become nodes, actors, doors, routes, links and areas."""

import pytest
from level_files import LevelFile, ground_at, load, read, refusal

from garrison.native import unit_vector, xyz


def house():
    """Two floors, with a wall across the upper one that has a doorway from y = 3 to 5."""
    level = LevelFile()
    level.sheet((0, 12), (0, 10), 0)
    level.box((0, 12), (0, 10), (3.75, 4))
    for y in ((0, 3), (5, 10)):
        level.box((6, 6.5), y, (4, 7))
    return level


def test_a_named_empty_is_a_node_but_a_group_a_camera_or_a_light_is_not(tmp_path):
    level = house()
    group = level.empty("props", (1, 1, 4), heading=90)
    level.empty("well", (2, 0, 0), heading=30, parent=group, Tags="lookout, cover", restricted=1)
    level.empty("well", (3, 3, 0))
    level.node("camera", camera=0)
    level.node("lamp", extensions={"KHR_lights_punctual": {"light": 0}})
    nodes = read(tmp_path, level).scenario.map.nodes
    assert {name: (xyz(node.at), node.heading) for name, node in nodes.items()} == {
        "well": ((1, 3, 4), 120),
        "well#6": ((3, 3, 0), None),
    }
    assert (nodes["well"].tags, nodes["well"].restricted) == (["lookout", "cover"], True)
    assert not read(tmp_path, level, "objects = false").scenario.map.nodes


@pytest.mark.parametrize(
    ("name", "extras"),
    [
        ("Archer__bo", {"side": "red", "level": "3"}),
        ("bo", {"class": "archer", "side": "red", "level": 3.0, "loot": "gold", "patrol": ""}),
        ("bo", {"class": "actor", "type": "archer", "side": "red", "level": 3}),
        ("bo", {"extras": {"type": "archer", "side": "red", "level": 3}}),
    ],
)
def test_an_actor_is_marked_by_its_name_or_its_extras(tmp_path, name, extras):
    level = house()
    level.empty(name, (2, 3, 4), heading=270, **extras)
    (actor,) = read(tmp_path, level).scenario.actors
    assert (actor.name, actor.type, actor.side, actor.level) == ("bo", "archer", "red", 3)
    assert (xyz(actor.at), actor.heading) == ((2, 3, 4), 270)


def test_a_model_that_stands_in_for_an_actor_is_not_solid(tmp_path):
    level = house()
    level.box((1, 2), (1, 2), (4, 6), "player__.001")
    level.box((3, 4), (1, 2), (4, 6), "player_statue")
    loaded = read(tmp_path, level)
    (actor,) = loaded.scenario.actors
    assert (actor.name, actor.side, xyz(actor.at)) == (None, "players", (1.5, 1.5, 4))
    assert [ground_at(loaded, x, 1.5) for x in (1.5, 3.5)] == [[0, 4], [0, 6]]


@pytest.mark.parametrize(
    ("names", "xs"), [(["p10", "p.002", "p"], [3, 2, 1]), (["well", "gate", "door"], [1, 2, 3])]
)
def test_a_routes_children_are_its_points(tmp_path, names, xs):
    level = house()
    route = level.empty("route__beat", (0, 1, 4))
    for x, name in enumerate(names, 1):
        level.empty(name, (x, 0, 0), parent=route)
    level.empty("soldier__", (1, 1, 0), route={"name": "route__beat", "type": "Object"})
    scenario = read(tmp_path, level).scenario
    assert [xyz(stop.at) for stop in scenario.actors[0].route] == [(x, 1, 4) for x in xs]
    assert not scenario.map.nodes


def test_a_door_fills_its_doorway(tmp_path):
    level = house()
    level.empty("door__d", (6.1, 3.5, 5), state="locked")
    door = read(tmp_path, level).scenario.map.doors["d"]
    assert (xyz(door.at), door.size, door.state) == ((6.125, 3.125, 4), (1, 8), "locked")


def test_a_door_that_is_a_mesh_covers_its_own_cells_and_stops_at_its_frame(tmp_path):
    level = house()
    level.box((6, 6.5), (2.5, 4.5), (4, 6), "leaf", parent=level.empty("d", **{"class": "door"}))
    door = read(tmp_path, level).scenario.map.doors["d"]
    assert (xyz(door.at), door.size) == ((6.125, 3.125, 4), (2, 6))


def test_an_area_is_a_box_or_has_corners(tmp_path):
    level = house()
    level.empty("area__cube", (3, 3, 5), heading=90, half_size=(2, 1, 1), alarm="red")
    level.box((1, 2), (1, 3), (0, 3), "area__box", extras={"forgets": "players"})
    corners = level.empty("area__corners")
    for at in ((0, 0, 4), (4, 0, 4), (1, 1, 4), (0, 4, 4)):
        level.empty("", at, parent=corners)
    areas = read(tmp_path, level).scenario.map.areas
    assert {name: (area.polygon, area.heights) for name, area in areas.items()} == {
        "cube": ([(2, 1), (4, 1), (4, 5), (2, 5)], (3.5, 6)),
        "box": ([(1, 1), (2, 1), (2, 3), (1, 3)], (-0.5, 3)),
        "corners": ([(0, 0), (4, 0), (1, 1), (0, 4)], (3.5, 5.8)),
    }
    assert (areas["cube"].alarm.side, areas["box"].forgets) == ("red", ["players"])


def test_a_link_leads_to_its_child(tmp_path):
    level = house()
    level.empty("top", (1, 0, 4), parent=level.empty("ladder__l", (1, 1, 0), one_way="true"))
    link = read(tmp_path, level).scenario.map.links["l"]
    assert (link.kind, xyz(link.start), xyz(link.end)) == ("ladder", (1, 1, 0), (2, 1, 4))
    assert link.one_way


def test_the_scenarios_own_node_replaces_the_meshs(tmp_path):
    level = house()
    level.empty("well", (1, 1, 4))
    assert read(tmp_path, level, "nodes.well.at = [5, 5]").scenario.map.nodes["well"].at == (5, 5)


@pytest.mark.parametrize(
    ("name", "at", "extras", "fault"),
    [
        ("n", (1, 1, 0), {"tags": "lookuot"}, 'did you mean "lookout"'),
        ("soldier__s", (6.2, 1, 4), {}, "is in a wall"),
        ("soldier__s", (1, 1, 0), {"patrol": "nowhere"}, "patrol: unknown area"),
        ("soldier__s", (1, 1, 0), {"level": "high"}, "level: should be a whole number"),
        ("door__d", (6.2, 1, 4), {}, "should be in an opening"),
        ("door__d", (6, 5, 0), {}, "not between walls"),
        ("route__r", (1, 1, 0), {}, "needs children"),
    ],
)
def test_a_fault_names_the_file_and_the_object(tmp_path, name, at, extras, fault):
    level = house()
    level.empty(name, at, **extras)
    message = refusal(tmp_path, level)
    assert f'a.glb: object "{name}"' in message
    assert fault in message


def turned_wall(degrees, doorway):
    """A yard that a thin wall parts, with a locked door at the origin."""
    level = LevelFile()
    level.box((-6, 6), (-6, 6), (-1, 0))
    wall = level.empty("", heading=degrees)
    for span in ((-9, -doorway / 2), (doorway / 2, 9)):
        level.box(span, (-0.1, 0.1), (0, 3), parent=wall)
    level.empty("door__gate", state="locked")
    return level


@pytest.mark.parametrize("degrees", [0, 10, 25, 45, 70, 90, 120])
@pytest.mark.parametrize("doorway", [1.5, 2.5])
def test_an_empty_shuts_a_doorway_in_a_wall_at_any_angle(tmp_path, degrees, doorway):
    world = load(tmp_path, turned_wall(degrees, doorway))
    start, end = ([4 * along for along in unit_vector(degrees + turn)] for turn in (90, -90))
    [door] = world.query({"what": "things"})
    assert max(door["width"], door["height"]) <= doorway
    assert not world.path(start, end, "soldier")
    assert not world.query({"what": "line", "from": start, "to": end})["clear"]
    world.command({"do": "door", "door": "gate", "state": "open"})
    assert world.path(start, end, "soldier")


def test_small_cells_let_a_soldier_through_a_narrow_doorway_at_a_slant(tmp_path):
    world = load(tmp_path, turned_wall(30, 1), "cell = 0.1")
    world.command({"do": "door", "door": "gate", "state": "open"})
    assert world.path([-2, 3], [2, -3], "soldier")


def test_a_misspelt_class_and_a_node_off_the_map_are_warned_of(tmp_path):
    level = LevelFile()
    level.box((0, 6), (0, 6), (-1, 0), "SM__floor")
    level.empty("solider__bo", (3, 3, 0))
    level.empty("rig", (90, 3, 0))
    misspelt, outside = (fault.message for fault in read(tmp_path, level).warnings)
    assert '"solider" (did you mean "soldier"?)' in misspelt
    assert '"rig" is a node that lies off the map' in outside
