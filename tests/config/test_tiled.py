"""Maps saved by Tiled."""

import base64
import gzip
import json
import struct
import zlib

import pytest
import zstandard

from garrison.server import ScenarioError, World
from wire import garrison

TILES = [1, 0, 0, 0, 0, 1 | 1 << 31, 0, 0, 0, 0, 0, 2]
ROWS = ["#...", ".#..", "...#"]
RAW = struct.pack("<12I", *TILES)
SQUEEZERS = {"": bytes, "zlib": zlib.compress, "gzip": gzip.compress, "zstd": zstandard.compress}
TILESET = (
    '<tileset firstgid="1" tilewidth="10" tileheight="10"><image source="gone.png"/>{}</tileset>'
)


def tmx(body, tiles="", **attributes):
    attributes = {
        "orientation": "orthogonal",
        "width": 4,
        "height": 3,
        "tilewidth": 10,
        "tileheight": 10,
    } | attributes
    head = " ".join(f'{key}="{value}"' for key, value in attributes.items())
    return f"<map {head}>{'' if tiles is None else TILESET.format(tiles)}{body}</map>"


def csv(tiles):
    return '<data encoding="csv">\n' + ",".join(map(str, tiles)) + "\n</data>"


def layer(data, name="Collision", more=""):
    return f'<layer name="{name}" width="4" height="3" {more}>{data}</layer>'


def packed(raw, compression):
    text = base64.b64encode(SQUEEZERS[compression](raw)).decode()
    return f'<data encoding="base64" compression="{compression}">\n {text}\n</data>'


def props(**values):
    kinds = {bool: "bool", int: "int", str: "string"}
    each = (
        f'<property name="{k}" type="{kinds[type(v)]}" value="{str(v).lower()}"/>'
        for k, v in values.items()
    )
    return f"<properties>{''.join(each)}</properties>"


@pytest.fixture
def load(tmp_path):
    def load(text, toml="", name="a.tmx", **files):
        for file, content in ({name: text} | files).items():
            (tmp_path / file.replace("_", ".")).write_text(content, encoding="utf-8")
        (tmp_path / "s.toml").write_text(f'[map]\nfile = "{name}"\n{toml}')
        return World.load(tmp_path / "s.toml", audit=True)

    return load


def rows(world):
    return world.query({"what": "map"})["rows"]


@pytest.mark.parametrize(
    "data",
    [
        csv(TILES),
        "<data>"
        + "".join(f'<tile gid="{gid}"/>' if gid else "<tile/>" for gid in TILES)
        + "</data>",
        *(packed(RAW, compression) for compression in SQUEEZERS),
    ],
    ids=range(6),
)
def test_every_encoding_of_a_hidden_collision_layer(load, data):
    assert rows(load(tmx(layer(data, "COLLISIONS", 'visible="0"')))) == ROWS


@pytest.mark.parametrize("form", ["{},", "{},\n", " {} ", "{:04}, ", '"{}",', "{}\t,,"])
def test_csv_is_read_as_scripts_and_spreadsheets_write_it(load, form):
    data = '<data encoding="csv">' + "".join(map(form.format, TILES)) + "</data>"
    assert rows(load(tmx(layer(data)))) == ROWS


@pytest.mark.parametrize("word", ["x", "-1", "1.5", str(1 << 32), "1" * 200_000], ids=range(5))
def test_csv_that_holds_anything_but_tiles_is_refused(load, word):
    with pytest.raises(ScenarioError, match='"Collision": its data holds something that is not'):
        load(tmx(layer(csv([word, *TILES[1:]]))))


@pytest.mark.parametrize(
    "data",
    [
        {"data": TILES},
        {
            "data": base64.b64encode(gzip.compress(RAW)).decode(),
            "encoding": "base64",
            "compression": "gzip",
        },
    ],
)
def test_json_with_a_tileset_in_xml(load, data):
    tiles = "".join(f'<tile id="{n}">{props(collides=True)}</tile>' for n in (0, 1))
    ground = {"type": "tilelayer", "name": "ground", "width": 4, "height": 3} | data
    sizes = {"width": 4, "height": 3, "tilewidth": 10, "tileheight": 10}
    text = json.dumps(
        sizes | {"layers": [ground], "tilesets": [{"firstgid": 1, "source": "t.tsx"}]}
    )
    assert rows(load("\ufeff" + text, name="a.tmj", t_tsx=TILESET.format(tiles))) == ROWS


def test_xml_with_a_tileset_in_json_and_settings_that_name_other_rules(load):
    tileset = {
        "tilewidth": 10,
        "tiles": [{"id": 1, "properties": [{"name": "solid", "value": True}]}],
    }
    text = tmx('<tileset firstgid="1" source="t.tsj"/>' + layer(csv(TILES), "walls"), None)
    files = {"t_tsj": json.dumps(tileset)}
    assert rows(load(text, **files)) == ["...."] * 3
    assert rows(load(text, 'collision_properties = ["solid"]', **files)) == ["....", "....", "...#"]
    assert rows(load(text, 'collision_layers = ["Walls"]', **files)) == ROWS


def test_groups_pass_on_their_names_and_offsets(load):
    inner = layer(csv(TILES), "a", 'offsetx="4"')
    text = tmx(f'<group name="collision" offsetx="4">{inner}</group>')
    assert rows(load(text)) == [".#..", "..#.", "...."]


def test_an_infinite_map_is_as_large_as_its_tiles_and_keeps_their_places(load):
    chunks = '<chunk x="-2" y="-2" width="2" height="2">0,0,0,1</chunk><chunk x="0" y="0" width="2" height="2">0,1,0,0</chunk>'
    ground = load(tmx(layer(f'<data encoding="csv">{chunks}</data>'), infinite=1)).query(
        {"what": "map"}
    )
    assert (ground["rows"], ground["origin"]) == (["#..", "..#"], [-1, -1])


@pytest.mark.parametrize(
    ("shape", "expected"),
    [
        ('x="4" y="4" width="12" height="10">', ["##..", "....", "...."]),
        ('x="30" y="0" width="30" height="10" rotation="90">', ["..#.", "..#.", "..#."]),
        ('x="0" y="0" width="40" height="30"><ellipse/>', [".##.", "####", ".##."]),
        ('x="0" y="0"><polygon points="0,0 32,0 0,32"/>', ["###.", "##..", "#..."]),
        ('x="0" y="0"><polyline points="0,0 32,0 0,32"/>', ["....", "....", "...."]),
        ('gid="1" x="10" y="30" width="20" height="10">', ["....", "....", ".##."]),
        ('template="t.tx" x="20" y="10" height="20">', ["....", "..#.", "..#."]),
    ],
)
def test_a_shape_blocks_the_cells_whose_centres_it_covers(load, shape, expected):
    text = tmx(f'<objectgroup name="collision"><object id="1" {shape}</object></objectgroup>')
    assert (
        rows(load(text, t_tx='<template><object width="10" height="10"/></template>')) == expected
    )


def test_a_collision_shape_is_flipped_with_its_tile(load):
    # A tile two cells wide, solid only on its left.
    tile = '<tile id="0"><image width="20" height="10"/><objectgroup><object width="10" height="10"/></objectgroup></tile>'
    text = tmx(layer(csv([1, 0, 0, 0, 1 | 1 << 31, 0, 0, 0, 0, 0, 0, 1 | 1 << 29]), "trees"), tile)
    assert rows(load(text)) == ["#...", ".#.#", "...."]
    assert rows(load(text, "collision_shapes = false")) == ["...."] * 3


def test_a_glyph_property_gives_any_terrain(load):
    assert (
        rows(load(tmx(layer(csv(TILES), "a"), f'<tile id="1">{props(glyph="~")}</tile>')))[2]
        == "...~"
    )


def test_an_isometric_map_is_its_grid(load):
    thing = '<objectgroup name="collision"><object id="1" x="20" y="0" width="10" height="10"/></objectgroup>'
    assert rows(load(tmx(layer(csv(TILES)) + thing, orientation="isometric", tilewidth=20))) == [
        "#.#.",
        *ROWS[1:],
    ]


OBJECTS = f"""<objectgroup name="things">
<object id="1" name="beat" class="route" x="5" y="25"><polyline points="0,0 20,0"/></object>
<object id="2" name="ada" type="actor" x="5" y="25"><point/>{props(type="archer", side="watch", route=1)}</object>
<object id="3" name="gate" class="Door" x="10" y="10" width="10" height="10">{props(state="locked")}</object>
<object id="4" name="post" class="node" x="35" y="5">{props(tags="lookout, rally", heading=90)}</object>
<object id="5" name="yard" class="area" x="20" y="0" width="20" height="20"/>
<object id="6" name="Spawn Point" x="25" y="15"><point/></object>
<object id="7" name="statue" class="scenery" x="5" y="5"/>
</objectgroup>"""


def test_objects_become_actors_routes_doors_nodes_and_areas(load):
    guard = '[[actors]]\nname = "bo"\ntype = "soldier"\nside = "watch"\nat = "Spawn Point"\npatrol = "yard"'
    world = load(tmx(layer(csv(TILES)) + OBJECTS), "cell = 2.0\n" + guard)
    assert [(a["name"], a["type"], a["x"], a["y"]) for a in world.actors()] == [
        ("bo", "soldier", 5, 3),
        ("ada", "archer", 1, 5),
    ]
    (door,) = world.query({"what": "things"})
    assert (door["name"], door["state"], door["x"]) == ("gate", "locked", 3)
    post = world.query({"what": "map"})["nodes"]["post"]
    assert {key: post[key] for key in ("at", "tags", "heading")} == {
        "at": [7, 1],
        "tags": ["lookout", "rally"],
        "heading": 90,
    }
    world.step(45)
    assert (world.actor("ada")["step"], world.actor("ada")["x"] > 2) == ("follow_route", True)
    assert World.restore(world.save()).digest() == world.digest()
    assert load(tmx(OBJECTS), "objects = false").actors() == []


BOMB = '<!DOCTYPE m [<!ENTITY a "aaaaaaaaaa"><!ENTITY b "&a;&a;&a;&a;&a;">]>'


@pytest.mark.parametrize(
    ("text", "toml", "fault"),
    [
        (tmx('<tileset firstgid="9" source="gone.tsx"/>'), "", 'the tileset "gone.tsx" is missing'),
        (
            tmx(layer(csv(TILES[:-1]))),
            "",
            'layer "Collision": its data is truncated: it has 11 tiles',
        ),
        (
            tmx(layer(packed(RAW, "zlib").replace("eJ", "eJAAAA"))),
            "",
            'layer "Collision": its zlib data is damaged',
        ),
        (tmx(layer(packed(bytes(10**7), "zstd"))), "", "its data inflates past the 12 tiles"),
        (
            tmx(layer(csv(TILES)) * 3),
            "[limits]\ndecompressed_bytes = 100",
            "past limits.decompressed_bytes (100)",
        ),
        (BOMB + tmx("&b;"), "", "declares XML entities"),
        (tmx("", orientation="hexagonal"), "", "map: is hexagonal"),
        (tmx("", orientation="staggered"), "", "map: is staggered"),
        (tmx("", width=5000), "", "past limits.map_side"),
        (tmx("", tilewidth="nan"), "", 'tilewidth should be a number, not "nan"'),
        (tmx("")[:-3], "", "1: is not valid XML"),
        ('{"name": "a package"}', "", "is not a Tiled map"),
        (
            tmx(layer(csv(TILES))),
            'collision_layers = ["Colision"]',
            'unknown layer "Colision" (did you mean "Collision"?)',
        ),
        (tmx(OBJECTS.replace("archer", "archr")), "", 'object 2 (ada): type: unknown type "archr"'),
        (
            tmx(OBJECTS.replace("rally", "raly")),
            "",
            'object 4 (post): tags[1]: unknown value "raly"',
        ),
        (tmx(layer(csv([1] * 12)) + OBJECTS), "", "object 2 (ada): at: [0.5, 2.5] is in a wall"),
    ],
    ids=range(16),
)
def test_a_wrong_map_is_named_with_the_cause(load, text, toml, fault):
    with pytest.raises(ScenarioError) as caught:
        load(text, toml)
    assert any(
        found.file.endswith("a.tmx") and fault in str(found) for found in caught.value.faults
    )


def test_any_one_damaged_place_either_loads_or_is_explained(load):
    text = tmx(layer(csv(TILES)) + OBJECTS, f'<tile id="0">{props(collides=True)}</tile>')
    quotes = [at for at, letter in enumerate(text) if letter == '"']
    outcomes = set()
    for number, (start, end) in enumerate(zip(quotes[::2], quotes[1::2], strict=True)):
        for odd in ("", ["-1", "1e99", "x", "0", "999999"][number % 5]):
            try:
                outcomes.add(bool(rows(load(text[: start + 1] + odd + text[end:]))))
            except ScenarioError:
                outcomes.add(False)
    assert outcomes == {True, False}


def test_check_says_which_rule_it_used_and_draws_the_map(tmp_path):
    (tmp_path / "a.tmx").write_text(tmx(layer(csv(TILES)) + OBJECTS))
    done = garrison("check", "a.tmx", "--picture=a.svg", cwd=tmp_path)
    assert 'blocked by the layer "Collision"' in done.stdout
    assert "Spawn Point" in (tmp_path / "a.svg").read_text()


def test_objects_are_read_as_designers_type_them(load):
    typed = props(Side="watch", Heading="90", route="guard", patrol="")
    objects = f'<object id="1" name="guard" type="Archer" x="5" y="5">{typed}</object><object id="2" name="guard" type="ROUTE" x="5" y="5"><polyline points="0,0 9,0"/></object>'
    built_in = '<tileset firstgid="9" source=":/automap-tiles.tsx"/>'
    guard = load(tmx(f"{built_in}<objectgroup>{objects}</objectgroup>")).actor("guard")
    assert (guard["type"], guard["side"], guard["heading"]) == ("archer", "watch", 90)


@pytest.mark.parametrize(
    ("where", "fault"),
    [('x="0" y="0" rotation="40"', "make a rectangle"), ('x="90" y="0"', "off the map")],
)
def test_a_door_that_cannot_be_made_is_refused(load, where, fault):
    with pytest.raises(ScenarioError, match=fault):
        load(
            tmx(
                f'<objectgroup><object id="1" type="door" width="40" height="10" {where}/></objectgroup>'
            )
        )
