"""Lamps and night, as pictures show them."""

from xml.etree import ElementTree

import pytest

from garrison.server.tools.picture import Picture
from scenes import open_ground, scene

LAMPS = {"porch": {"at": [2, 1.5], "radius": 8}, "spare": {"at": [8, 0.5], "on": False}}


def drawn(world):
    return ElementTree.fromstring(Picture(world.world, 0).svg())


def lit_spans(element):
    """The least and the greatest x that each light reaches."""
    for polygon in element.iterfind(".//{*}polygon"):
        place, scale = polygon.get("transform").split(") scale(")
        x, radius = float(place.removeprefix("translate(").split()[0]), float(scale[:-1])
        xs = [x + radius * float(point.split(",")[0]) for point in polygon.get("points").split()]
        yield pytest.approx((min(xs), max(xs)), abs=0.05)


def test_by_day_there_are_lamps_and_no_night():
    picture = drawn(scene(open_ground(10, 3), ground={"lights": LAMPS}))
    fills = [lamp.get("fill") for lamp in picture.iterfind(".//*[@class='lamp']")]
    assert [fill == "none" for fill in fills] == [False, True]
    assert picture.find(".//*[@class='night']") is None


def test_at_night_a_lamp_and_a_torch_light_the_ground_as_far_as_a_wall():
    rows = ".....#.... .....#..a. .....#...."
    world = scene(rows, "population.hour = 22.5", ground={"lights": LAMPS, "light": 0.2})
    world.do("set", actor="a", torch=1)
    picture = drawn(world)
    assert list(lit_spans(picture)) == [(0, 5), (7.5, 9.5)]
    assert picture.find(".//*[@class='night']") is not None
    assert "at 22:30 with 20% light" in "".join(picture.itertext())


def test_a_lamp_lights_only_the_panel_of_its_floor():
    ground = {"lights": {"attic": {"at": [2, 1, 3]}}, "light": 0}
    picture = drawn(scene(open_ground(6, 3), ground=ground, floors={3: open_ground(6, 3)}))
    panels = picture.iterfind(".//*[@class='panel']")
    assert [len(list(lit_spans(panel))) for panel in panels] == [0, 1]
