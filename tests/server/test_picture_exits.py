"""Exits, as the `map` query gives them and pictures show them."""

from xml.etree import ElementTree

from garrison.server.tools.picture import Picture
from scenes import open_ground, scene

GROUND = {
    "areas": {"east": {"rect": [8, 0, 10, 3]}, "yard": {"rect": [0, 0, 2, 3]}},
    "exits": {
        "east": {"world": "<cave>", "at": [1, 1], "types": ["player"]},
        "patrol": {"area": "east", "world": "fort", "at": "gate"},
    },
}


def test_an_area_has_its_exits():
    areas = scene(open_ground(10, 3), ground=GROUND).query({"what": "map"})["areas"]
    worlds = {name: one["world"] for name, one in areas["east"]["exits"].items()}
    assert worlds == {"east": "<cave>", "patrol": "fort"}
    assert "exits" not in areas["yard"]


def test_a_picture_says_where_an_exit_leads():
    picture = ElementTree.fromstring(
        Picture(scene(open_ground(10, 3), ground=GROUND).world, 0).svg()
    )
    labels = ["".join(one.itertext()) for one in picture.iterfind(".//*[@class='exit']")]
    assert labels == ["to <cave>, fort"]
