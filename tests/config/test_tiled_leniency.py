"""A value that an earlier release did not read is a warning, and does not refuse the map."""

import pytest

from garrison.server import ScenarioError
from wire import Wire, serving

from .tiled_editor import Editor, has, objects, rect, tiles, tileset

FIT = {"fillmode": "preserve-aspect-fit"}
DOWN = {"tileoffset": {"x": 0, "y": 10}}
ADA = {"name": "ada", "type": "archer", "x": 5, "y": 5}
BOSS = {"name": "boss", "type": "soldier", "x": 45, "y": 5}
POST = {"name": "post", "type": "node", "x": 5, "y": 5}
YARD = rect(0, 0, 60, 60, name="yard")
ON_THE_TILE = ADA | {"x": 25, "y": 35}


@pytest.fixture(params=["tmx", "tmj"])
def editor(request, tmp_path):
    return Editor(tmp_path, request.param)


@pytest.fixture
def tmx(tmp_path):
    return Editor(tmp_path, "tmx")


def ignored(editor, *layers, **more):
    """The file and key of each warning."""
    found = editor.warnings(*layers, **more)
    return [one.partition(": is ignored: ")[0].removeprefix(f"{editor.folder}/") for one in found]


def test_an_unknown_tag_in_a_list(tmx):
    layer = objects(POST | has(tags=["lookout", "raly"]))
    assert ignored(tmx, layer) == ["maps/a.tmx: object 1 (post): tags[1]"]
    assert tmx.nodes(layer)["post"]["tags"] == ["lookout"]


@pytest.mark.parametrize("key", ["route", "traits", "items", "side", "level", "leader"])
@pytest.mark.parametrize("item", ["nowhere", 99])
def test_an_unusable_list(tmx, key, item):
    layer = objects(ADA | has(**{key: [item]}))
    assert ignored(tmx, layer) == [f"maps/a.tmx: object 1 (ada): {key}"]


def test_a_list_that_tags_a_node_in_a_wall(tmx):
    layer = objects(POST | {"x": 25, "y": 35} | has(tags=["lookout"]))
    assert ignored(tmx, tiles("collision"), layer) == ["maps/a.tmx: object 1 (post): tags"]


@pytest.mark.parametrize(
    "written",
    [
        {"name": "loot", "type": "list", "value": ["a", 1]},
        {"name": "loot", "type": "list", "value": 3},
        {"name": 7, "value": ""},
    ],
)
def test_an_odd_property_that_nothing_reads_in_json(tmp_path, written):
    assert Editor(tmp_path, "tmj").warnings(tiles(properties=[written])) == []


def test_an_item_that_is_not_its_type_in_a_list_that_nothing_reads(tmx):
    loot = {"name": "loot", "type": "list", "value": [{"type": "int", "value": "many"}]}
    assert tmx.warnings(tiles(properties=[loot])) == []


def test_an_unknown_glyph_in_another_case(editor):
    bad, name = has(Glyph="?"), f"maps/a.{editor.form}"
    editor.save("maps/t.tx", "template", {"object": rect(0, 0, 10, 10) | bad})
    things = objects(rect(0, 0, 10, 10) | bad, {"template": "t.tx"})
    assert sorted(ignored(editor, tiles(**bad), things, tileset=tileset(tile=bad))) == [
        f'{name}: layer "ground": Glyph',
        f"{name}: object 1: Glyph",
        f'{name}: tileset "": tile 0: Glyph',
        "maps/t.tx: object: Glyph",
    ]


def test_an_ignored_glyph_does_not_hide_a_good_one(editor):
    assert editor.walls(tiles(**has(glyph="#", GLYPH="?"))) == {(2, 3)}
    assert editor.walls(tiles(**has(glyph="#")), tileset=tileset(tile=has(Glyph="?"))) == {(2, 3)}


@pytest.mark.parametrize(
    ("key", "value"),
    [
        *((key, "nowhere") for key in ("route", "patrol", "work", "menace", "pursuit_area")),
        *((key, "nobody") for key in ("leader", "band", "mount", "confinement", "alarm_post")),
        ("traits", ["odd"]),
        ("count", 900_000_000),
        ("count", 500),
    ],
)
@pytest.mark.parametrize("by_tile", [False, True])
def test_an_unusable_default_leaves_the_others(editor, key, value, by_tile):
    editor.project(archer=has(side="watch", **{key: value}))
    layer = objects({"name": "ada", "gid": 1, "x": 0, "y": 10} if by_tile else ADA)
    drawn = tileset(tile={"type": "archer"})
    assert ignored(editor, layer, tileset=drawn) == [f'game.tiled-project: class "archer": {key}']
    assert editor.load(layer, tileset=drawn).actor("ada")["side"] == "watch"


@pytest.mark.parametrize(
    ("kind", "default", "things"),
    [
        ("node", {"area": "nowhere"}, [POST]),
        ("player", {"patrol": "yard"}, [ADA | {"type": "player"}, YARD]),
        ("archer", {"patrol": "yard"}, [ADA | has(route="yard"), YARD]),
        ("archer", {"route": "yard"}, [ADA | has(patrol="yard"), YARD]),
        ("archer", {"leader": "ada"}, [ADA, ADA | {"name": "bo", "x": 25}]),
        ("archer", {"side": "watch"}, [ADA | has(leader="boss"), BOSS]),
        ("soldier", {"count": 2}, [ADA | has(leader="boss"), BOSS]),
        ("Wall", {"collides": True}, [ADA, rect(0, 0, 10, 10, type="Wall")]),
    ],
)
def test_a_default_that_clashes_with_the_map(editor, kind, default, things):
    editor.project(**{kind: has(**default)})
    (key,) = default
    assert ignored(editor, objects(*things)) == [f'game.tiled-project: class "{kind}": {key}']


def test_a_default_that_needs_a_later_one_is_kept(editor):
    editor.project(archer=has(leader="boss", band="none", side="watch"))
    layer = objects(ADA, BOSS | has(side="watch"))
    assert ignored(editor, layer) == ['game.tiled-project: class "archer": band']


def test_a_glyph_or_a_loose_bool_that_walls_an_actor_in(tmx):
    loose = {"properties": [{"name": "collides", "type": "bool", "value": "1"}]}
    for key, written in {"Glyph": has(Glyph="#"), "collides": loose}.items():
        found = ignored(tmx, tiles(**written), objects(ON_THE_TILE))
        assert found == [f'maps/a.tmx: layer "ground": {key}']


@pytest.mark.parametrize(
    ("key", "drawn", "layer"),
    [
        ("grid", tileset(grid={"orientation": "isometric", "width": "wide"}), tiles()),
        (
            "tileoffset of objects",
            tileset(tileoffset={"x": "far"}),
            objects(rect(0, 10, 9, 9, gid=1)),
        ),
        ("tileoffset of objects", tileset(**DOWN), objects(rect(20, 30, 10, 10, gid=1))),
        ("tilerendersize", tileset(20, 20, rect(8, 8, 4, 4), tilerendersize="grid"), tiles()),
        ("fillmode", tileset(shape=rect(0, 0, 3, 10), **FIT), objects(rect(4, 40, 50, 10, gid=1))),
    ],
)
def test_a_setting_of_a_tileset_that_is_unusable_or_walls_an_actor_in(editor, key, drawn, layer):
    ada = objects(ADA | {"x": 55} if key == "grid" else ON_THE_TILE)
    assert ignored(editor, layer, ada, tileset=drawn) == [
        f'maps/a.{editor.form}: tileset "": {key}'
    ]


def test_a_rule_of_drawing_that_misplaces_an_actor(editor):
    ada, name = objects(ADA | {"id": 9, "x": 25, "y": 15}), f"maps/a.{editor.form}: object 1"
    flipped = objects(rect(20, 30, 20, 10, gid=1 | 1 << 29))
    assert ignored(editor, flipped, ada, tileset=tileset()) == [f"{name}: swap of width and height"]
    editor.save("maps/t.tx", "template", {"object": rect(0, 0, 40, 40)})
    sizeless = objects(rect(0, 0, 0, 0, template="t.tx"), name="collision")
    assert ignored(editor, sizeless, ada) == [f"{name}: redrawing from its template"]
    text = objects(rect(5, 5, 100, 2, type="archer", text={"wrap": 1}))
    assert ignored(editor, text, orientation="isometric", tilewidth=20) == [f"{name}: upright text"]


def test_a_project_that_names_an_impossible_file(editor):
    (editor.folder / "a.tiled-project").write_text(
        f'{{"folders": ["."], "objectTypesFile": "{"x" * 300}"}}'
    )
    assert len(editor.warnings(objects(ADA))) == 1


@pytest.mark.parametrize(
    "thing",
    [POST | has(tags="raly"), ADA | has(patrol="nowhere"), rect(0, 0, 9, 9, **has(glyph="?"))],
)
def test_what_was_always_a_fault_is_the_only_fault(editor, thing):
    editor.project(soldier=has(band="none"))
    with pytest.raises(ScenarioError) as refusal:
        editor.load(objects(thing, BOSS))
    assert len(refusal.value.faults) == 1
    assert "formation" not in str(refusal.value)


def test_a_server_ignores_a_default_count_with_no_room_at_its_start_and_on_a_reload(tmx):
    tmx.project(archer=has(side="watch", count=500))
    tmx.load(objects(ADA))
    with serving(tmx.folder / "s.toml", "--paused") as server:
        wire = Wire(server)
        assert wire.query("actor", actor="ada")["side"] == "watch"
        report = wire.ask(op="reload")["result"]
        assert not report["changed"] and not report["ignored"]
    assert "count: is ignored" in server.logs


def test_a_default_wall_that_leaves_the_scenarios_own_crowd_no_room(editor):
    editor.project(Wall=has(collides=True))
    layer = objects(rect(0, 20, 60, 40, type="Wall"))
    crowd = '[[actors]]\ntype = "soldier"\nside = "watch"\nwithin = "map"\ncount = {}'
    assert ignored(editor, layer, toml=crowd.format(2)) == []
    assert ignored(editor, layer, toml=crowd.format(18)) == [
        'game.tiled-project: class "Wall": collides'
    ]


def test_an_objects_own_count_with_no_room_is_still_a_fault(editor):
    editor.project(archer=has(side="watch"))
    with pytest.raises(ScenarioError, match=r"\(ada\): count: there is room for only"):
        editor.load(objects(ADA | has(count=500)))


def test_a_tiles_own_property_is_still_a_fault(editor):
    drawn = tileset(tile={"type": "archer"} | has(patrol="nowhere"))
    with pytest.raises(ScenarioError, match="unknown area"):
        editor.load(objects(rect(0, 10, 10, 10, gid=1)), tileset=drawn)
