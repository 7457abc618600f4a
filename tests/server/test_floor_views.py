"""A level with floors, as the `map` query, pictures and the terminal show it."""

import base64
import io
import zlib
from collections import Counter
from xml.etree import ElementTree

import pytest
from rich.console import Console
from sieges import RAM, attacked

from garrison.protocol import MapMirror, Mirror
from garrison.server import World
from garrison.server.cli.screen import Screen
from garrison.server.tools.floor_view import ViewError
from garrison.server.tools.picture import Picture
from garrison.systems.map.display_floors import HEIGHT_STEP, mesh_floors
from scenes import open_ground, scene

GROUND = """
    ........
    .123....
    ....a...
    ...~....
"""
UPPER = """
    ____###_
    ____..#_
    ____.b._
    ________
"""


@pytest.fixture
def house():
    return scene(GROUND, floors={3: UPPER})


def test_the_plain_answer_has_the_lowest_surfaces_and_the_floors(house):
    answer = house.query({"what": "map"})
    assert answer["rows"] == ["........", ".123....", "........", "...~...."]
    assert answer["heights"][1] == [0, 0.75, 1.5, 2.25, 0, 0, 0, 0]
    assert answer["floors"] == [{"height": 0, "cut": 2.5}, {"height": 3, "cut": None}]
    assert "floors" not in scene("..").query({"what": "map"})


# A yard, a strip of ground past a gap, and a bridge 4 m over the yard; all far from the origin.
SLABS = [(-3000, 5000, 12, 8, -20), (-2986, 5000, 2, 8, -20), (-2996, 5000, 3, 8, -16)]


def test_a_mesh_is_sent_with_all_its_surfaces_and_gets_a_floor_for_its_bridge(tmp_path):
    obj = ""
    for x, y, across, down, z in SLABS:
        corners = [(x, y), (x, y + down), (x + across, y + down), (x + across, y)]
        obj += "".join(f"v {x} {z} {y}\n" for x, y in corners) + "f -4 -3 -2 -1\n"
    (tmp_path / "a.obj").write_text(obj)
    (tmp_path / "a.toml").write_text('map.file = "a.obj"')
    world, mirror = World.load(tmp_path / "a.toml"), MapMirror()
    mirror.load(world.query({"what": "map", "compact": True}))
    found = [[surface.z for surface in mirror.surfaces(x, 5004)] for x in (-2999, -2995, -2987)]
    assert found == [[-20], [-20, -16], []]
    assert mirror.floors == [{"height": -20, "cut": -16.5}, {"height": -16, "cut": None}]
    plain = world.query({"what": "map"})
    blocked = [plain["legend"][plain["rows"][16][column]]["blocked"] for column in (20, 52)]
    assert (plain["heights"][16][20], blocked) == (-20, [False, True])
    assert plain["floors"] == mirror.floors and len(Picture(world, 0).svg()) < 5000


def floors_of(*patches):
    """Each patch is a height, the height of what covers it or None, and square metres."""
    cover = Counter()
    for z, above, area in patches:
        cover[round(z / HEIGHT_STEP), above and round(above / HEIGHT_STEP)] += area
    return [(floor["height"], floor["cut"]) for floor in mesh_floors(cover, 1.0)]


def test_hills_are_one_floor_until_a_bridge_hides_some_of_them():
    hills = [(z, None, 100 - z) for z in range(20)]
    assert floors_of(*hills) == floors_of(*hills, (0, 6, 1)) == [(0, None)]
    assert floors_of(*hills, (0, 6, 30), (6, None, 30)) == [(0, 5.5), (6, None)]


def test_every_part_of_a_spiral_ramp_shows_on_one_of_a_few_floors():
    ramp = [(z / 4, z / 4 + 4 if z < 48 else None, 5) for z in range(64)]
    cuts = [cut for _, cut in floors_of(*ramp)[:-1]]
    assert len(cuts) <= 4
    hidden = [z for z, above, _ in ramp if above and not any(z < cut <= above for cut in cuts)]
    assert hidden == []


def drawn(world, **view):
    picture = Picture(world.world, 1, **view)
    return ElementTree.fromstring(picture.svg())


def titles(svg):
    return [panel.find("{*}text").text for panel in svg.findall("{*}g[@class='panel']")]


def test_a_picture_has_a_panel_for_each_floor_with_its_own_actors_and_cells(house):
    svg = drawn(house)
    assert titles(svg) == ["floor 0 at 0 m", "floor 1 at 3 m"]
    names = ["".join(group.itertext()).split() for group in svg.find("{*}defs")]
    assert names == [["a"], ["b"]]
    walls = []
    for image in svg.findall(".//{*}image"):
        png = base64.b64decode(image.get("href").partition(",")[2])
        pixels = zlib.decompress(png[png.index(b"IDAT") + 4 :])
        walls.append(sum(red < 100 for row in range(4) for red in pixels[25 * row + 1 :][:24:3]))
    assert walls == [0, 4]


def test_a_picture_can_show_one_floor_or_those_of_one_actor(house):
    assert titles(drawn(house, floor=0)) == titles(drawn(house, follow="a")) == ["floor 0 at 0 m"]
    assert titles(drawn(house, follow=f"#{house.actor('b')['id']}")) == ["floor 1 at 3 m"]
    picture = Picture(house.world, 1, follow="a")
    house.do("place", actor="a", at=[4.5, 2.5, 3])
    assert len(titles(ElementTree.fromstring(picture.svg()))) == 2
    with pytest.raises(ViewError, match=r"no floor 2 .*floor 1 at 3 m"):
        drawn(house, floor=2)
    with pytest.raises(ViewError, match='no actor "nobody"'):
        drawn(house, follow="nobody")


def test_the_terminal_follows_an_actor_upstairs_and_shows_an_edit(house):
    world_map, mirror = MapMirror(), Mirror()
    world_map.request()
    world_map.load(house.query({"what": "map", "compact": True}))
    screen = Screen(world_map, mirror, 30, None, house.actor("a")["id"])

    def shown():
        mirror.actors = {actor["id"]: actor for actor in house.actors()}
        console = Console(file=io.StringIO(), width=80)
        console.print(screen.draw(80, 24))
        title, *lines = console.file.getvalue().splitlines()
        return title, [line[:8] for line in lines[:4]]

    title, rows = shown()
    assert "floor 0" in title and rows[:2] == ["        ", " 123    "]
    house.do("set_cells", rect=[0, 0, 2, 1], glyph="#")
    events = house.step(0)
    world_map.apply({"full": False, "seq": events[-1]["seq"], "events": events})
    assert shown()[1][0] == "##      "
    house.do("place", actor="a", at=[4.5, 1.5, 3])
    title, rows = shown()
    assert "floor 1" in title and rows[:2] == ["····###·", "····@ #·"]


def test_a_picture_has_a_turned_obstacle_on_its_own_floor(house):
    house.do("obstacle", name="cart", at=[5, 2, 3], size=[2, 1, 1], heading=30)
    below, above = (floor.findall("{*}rect") for floor in drawn(house).find("{*}defs"))
    assert below == [] and [box.get("transform") for box in above] == ["rotate(30.0 5.0 2.0)"]
    assert [float(above[0].get(key)) for key in ("x", "y", "width", "height")] == [4, 1.5, 2, 1]


def test_a_picture_has_siege_engines():
    boxes = drawn(attacked(RAM)).findall("{*}rect[@transform]")
    assert [(box.get("width"), box.get("height")) for box in boxes] == [("5.0", "2.0")]


@pytest.mark.parametrize(
    ("size", "heading", "floor", "wanted"),
    [
        ([3, 1, 1], 0, 0, "(3,2) (4,2) (5,2)"),
        ([3, 0.02, 1], 90, 0, "(4,1) (4,2) (4,3)"),
        ([4, 0.5, 1], 45, 0, "(3,1) (4,2) (5,3)"),
        ([0.1, 0.1, 1], 0, 1, "(4,2)"),
    ],
)
def test_the_terminal_fills_an_obstacle_s_box_faintly_from_another_floor(
    size, heading, floor, wanted
):
    hall = scene(open_ground(8, 5), floors={3: open_ground(8, 5)})
    hall.do("obstacle", name="cart", at=[4.5, 2.5, 0], size=size, heading=heading)
    world_map, mirror = MapMirror(), Mirror()
    world_map.load(hall.query({"what": "map", "compact": True}))
    mirror.things = {thing["id"]: thing for thing in hall.query({"what": "things"})}
    console = Console(file=io.StringIO(), width=80)
    lines = console.render_lines(Screen(world_map, mirror, 30, floor, None).draw(80, 24))[1:]
    rows = [[(glyph, part.style) for part in line for glyph in part.text] for line in lines]
    boxes = {
        f"({x},{y})": bool(style.dim)
        for y, row in enumerate(rows)
        for x, (glyph, style) in enumerate(row)
        if glyph == "□"
    }
    assert boxes == dict.fromkeys(wanted.split(), floor == 1)
