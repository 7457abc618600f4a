"""A Tiled map is read as the editor draws it. Each map here is saved as JSON and as XML."""

import json
import random

import pytest

from garrison.server import ScenarioError
from wire import garrison

from .tiled_editor import Editor, group, has, objects, points, rect, tiles, tileset

FLIP_X, FLIP_Y, FLIP_DIAGONAL = 1 << 31, 1 << 30, 1 << 29


@pytest.fixture(params=["tmx", "tmj"])
def editor(request, tmp_path):
    return Editor(tmp_path, request.param)


ISOMETRIC = {"orientation": "isometric", "tilewidth": 20}
DIAMOND = {"orientation": "isometric", "width": 20, "height": 10}
FIT = {"fillmode": "preserve-aspect-fit"}
DOWN = {"tileoffset": {"x": 0, "y": 10}}


@pytest.mark.parametrize(
    ("height", "shape", "expected"),
    [
        (10, rect(0, 0, 10, 10), {(2, 3)}),
        (40, rect(0, 0, 10, 10), {(2, 3)}),
        (10, rect(10, 0, 20, 10), {(3, 3), (4, 3)}),
        (10, rect(0, 0, 20, 10, rotation=180), {(0, 2), (1, 2)}),
    ],
)
def test_shapes_on_an_isometric_grid_lie_on_the_ground(editor, height, shape, expected):
    drawn = tileset(20, height, shape, grid=DIAMOND)
    assert editor.walls(tiles(), tileset=drawn, **ISOMETRIC) == expected


@pytest.mark.parametrize(
    ("drawn", "gid", "expected"),
    [
        (tileset(20, 20), 1, {(2, 2), (3, 2), (2, 3), (3, 3)}),
        (tileset(20, 20, tilerendersize="grid"), 1, {(2, 3)}),
        (tileset(20, 20, tilerendersize="grid", tileoffset={"x": 40, "y": -20}), 1, {(4, 2)}),
        (tileset(40, 10, rect(0, 0, 40, 30), tilerendersize="grid"), 1, {(2, 3), (2, 4), (2, 5)}),
        (tileset(40, 10, rect(0, 0, 40, 30), tilerendersize="grid", **FIT), 1, {(2, 3)}),
        (tileset(**DOWN), 1 | FLIP_Y, {(2, 4)}),
        (tileset(30, 10, **DOWN), 1 | FLIP_DIAGONAL, {(2, 2), (2, 3), (2, 4)}),
    ],
)
def test_a_tile_is_scaled_and_moved_by_its_tileset(editor, drawn, gid, expected):
    assert editor.walls(tiles(gid=gid), tileset=drawn) == expected


@pytest.mark.parametrize("layer", ["things", "collision"])
@pytest.mark.parametrize(
    ("drawn", "thing", "expected"),
    [
        (tileset(**DOWN), {}, {(2, 3)}),
        (tileset(**DOWN), {"height": 20}, {(2, 3), (2, 4)}),
        (tileset(**DOWN), {"rotation": 90}, {(1, 3)}),
        (tileset(**DOWN), {"gid": 1 | FLIP_Y}, {(2, 3)}),
        (tileset(objectalignment="topright", **DOWN), {}, {(1, 4)}),
        (tileset(), {"width": 30}, {(2, 2), (3, 2), (4, 2)}),
        (tileset(**FIT), {"width": 30}, {(3, 2)}),
        (tileset(**FIT, **DOWN), {"height": 30}, {(2, 2)}),
        (tileset(), {"width": 20, "gid": 1 | FLIP_DIAGONAL}, {(2, 1), (2, 2)}),
    ],
)
def test_a_tile_object_is_scaled_and_moved_by_its_tileset(editor, layer, drawn, thing, expected):
    things = objects(rect(20, 30, 10, 10, gid=1) | thing, name=layer)
    assert editor.walls(things, tileset=drawn) == expected


def test_a_tile_object_names_the_place_where_it_is_drawn(editor):
    well = objects(rect(20, 30, 10, 10, gid=1, name="well"))
    assert editor.nodes(well, tileset=tileset(**DOWN))["well"]["at"] == [2.5, 3.5]


def test_text_stands_upright_on_an_isometric_map(editor):
    sign = objects(rect(20, 20, 40, 20, name="sign", text={"wrap": 1}))
    assert editor.nodes(sign, **ISOMETRIC)["sign"]["at"] == [4, 2]


@pytest.mark.parametrize("seed", range(8))
def test_a_tile_blocks_the_same_as_an_object_and_at_any_resolution(editor, seed):
    rng = random.Random(seed)
    gid = 1 | rng.choice([0, FLIP_X]) | rng.choice([0, FLIP_Y]) | rng.choice([0, FLIP_DIAGONAL])
    corners = [(0, 0), (30, rng.randint(0, 8)), (rng.randint(20, 30), 20), (rng.randint(0, 9), 16)]
    x, y = rng.randint(-9, 9), rng.randint(-9, 9)

    def drawn(scale):
        shape = {"polygon": points(*((x * scale, y * scale) for x, y in corners))}
        return tileset(30 * scale, 20 * scale, shape, tileoffset={"x": x * scale, "y": y * scale})

    expected = editor.walls(tiles(gid=gid), tileset=drawn(1))
    placed = objects(rect(20, 40, 30, 20, gid=gid))
    assert expected
    assert editor.walls(placed, tileset=drawn(rng.randint(2, 13))) == expected


SQUARE = {"polygon": points((0, 0), (20, 0), (20, 20), (0, 20))}
FOUR = {(0, 0), (1, 0), (0, 1), (1, 1)}


@pytest.mark.parametrize(
    ("template", "own", "expected"),
    [
        (SQUARE, {}, FOUR),
        (SQUARE | {"x": 30, "y": 30}, {}, FOUR),
        (SQUARE, {"polyline": points((0, 0), (20, 0), (20, 20))}, set()),
        (SQUARE, {"ellipse": True, "width": 10, "height": 10}, {(0, 0)}),
        ({"polyline": points((0, 0), (9, 9))}, SQUARE, FOUR),
        ({"point": True}, {"capsule": True, "width": 20, "height": 10}, {(0, 0), (1, 0)}),
        ({"width": 20, "height": 20}, {"width": 0, "height": 0}, FOUR),
    ],
)
def test_an_instance_has_its_own_shape_or_else_its_templates(editor, template, own, expected):
    editor.save("maps/t.tx", "template", {"object": template})
    assert editor.walls(objects({"template": "t.tx"} | own, name="collision")) == expected


WALL_TILE = tileset(tile={"type": "Wall"})


def test_a_class_lends_its_defaults_to_tiles_objects_and_layers(editor):
    plain = tileset(tile=has(note="none"))
    assert editor.walls(tiles(), tileset=WALL_TILE) == set()
    editor.project(Wall=has(collides=True, glyph=""))
    assert editor.walls(tiles(), tileset=WALL_TILE) == {(2, 3)}
    assert editor.walls(objects(rect(0, 10, 10, 10, gid=1)), tileset=WALL_TILE) == {(0, 0)}
    assert editor.walls(objects(rect(0, 0, 20, 20, type="Wall"))) == FOUR
    assert editor.walls(group("all", tiles(), **{"class": "Wall"}), tileset=plain) == {(2, 3)}
    assert editor.walls(tiles(), tileset=plain) == set()


def test_what_is_set_by_hand_outweighs_a_class(editor):
    editor.project(Wall=has(collides=True), Grass=has(collides=False))
    editor.save("maps/t.tx", "template", {"object": {"type": "Wall"} | has(Collides=False)})
    assert editor.walls(objects(rect(0, 0, 20, 20, template="t.tx"))) == set()
    assert editor.walls(objects(rect(0, 0, 20, 20, template="t.tx", **has(collides=True)))) == FOUR
    grass = tileset(tile={"type": "Grass"})
    assert editor.walls(tiles(**has(collides=True)), tileset=grass) == {(2, 3)}


def test_a_class_gives_an_actor_its_keys(editor):
    editor.project(archer=has(side="watch", patrol="", route=0))
    world = editor.load(objects({"name": "ada", "type": "archer", "x": 5, "y": 5}))
    assert world.actor("ada")["side"] == "watch"


def test_a_member_that_nobody_filled_in_changes_nothing(editor):
    editor.project(archer=has(count=0, band_size=0, heading=0))
    ada = objects({"name": "ada", "type": "archer", "x": 5, "y": 5, "rotation": 90})
    assert editor.load(ada).actor("ada")["heading"] == pytest.approx(90)
    assert editor.warnings(ada) == []


@pytest.mark.parametrize(
    ("kind", "key", "value"),
    [
        ("archer", "type", "Boss"),
        ("archer", "patrol", True),
        ("archer", "band_size", 100),
        ("node", "tags", "shiny"),
        ("door", "state", "ajar"),
        ("Portal", "level", "forest.tmx"),
        ("Goblin", "glyph", "g"),
    ],
)
def test_a_default_that_cannot_be_used_is_a_warning_and_an_own_value_a_fault(
    editor, kind, key, value
):
    editor.project(**{kind: has(**{key: value})})
    things = [rect(x, 0, 10, 10, type=kind) for x in (0, 20)]
    (found,) = editor.warnings(objects(*things))
    assert f'game.tiled-project: class "{kind}": {key}: is ignored: ' in found
    with pytest.raises(ScenarioError):
        editor.load(objects(rect(0, 0, 10, 10, id=5, type=kind, **has(**{key: value}))))


@pytest.mark.parametrize(
    ("project", "expected"),
    [
        ({"folders": ["maps"]}, {(2, 3)}),
        ({"folders": ["other"]}, set()),
        ({"folders": [], "name": "maps/game"}, {(2, 3)}),
        ({"uses": ["layer", "property"]}, set()),
    ],
)
def test_a_class_counts_only_where_its_project_uses_it(editor, project, expected):
    (editor.folder / "maps").mkdir()
    editor.project(Wall=has(collides=True), **project)
    assert editor.walls(tiles(), tileset=WALL_TILE) == expected


@pytest.mark.parametrize(
    "types",
    [
        '<objecttypes><objecttype name="Wall"><property name="collides" type="bool"'
        ' default="true"/><property name="hits" type="int"/></objecttype></objecttypes>',
        json.dumps([{"name": "Wall"} | has(collides=True)]),
    ],
    ids=["xml", "json"],
)
def test_an_older_project_has_its_classes_in_a_file_of_object_types(editor, types):
    (editor.folder / "types").write_text(types)
    (editor.folder / "a.tiled-project").write_text('{"folders": ["."], "objectTypesFile": "types"}')
    assert editor.walls(tiles(), tileset=WALL_TILE) == {(2, 3)}


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("{", "a.tiled-project:1: is not valid JSON"),
        ('{"folders": ["."], "propertyTypes": [{"type": "class"}]}', "propertyTypes: lacks 'name'"),
        ("[]", "a.tiled-project: folders: is not laid out as Tiled writes it"),
    ],
)
def test_a_damaged_project_is_a_warning_for_a_map_that_has_classes(editor, text, warning):
    (editor.folder / "a.tiled-project").write_text(text)
    (found,) = editor.warnings(tiles(), tileset=WALL_TILE)
    assert warning in found
    assert editor.warnings(tiles(), tileset=tileset()) == []


def test_projects_that_disagree_are_a_warning(editor):
    editor.project("a", Wall=has(collides=True))
    editor.project("b", Wall=has(collides=False))
    (found,) = editor.warnings(tiles(), tileset=WALL_TILE)
    assert found.endswith("b.tiled-project: is ignored: the classes of a.tiled-project are used")


def test_properties_match_in_any_case(editor):
    assert editor.walls(objects(rect(0, 0, 20, 20, **has(Glyph="#")))) == FOUR
    gap = rect(0, 0, 20, 20, **has(COLLIDES=False))
    assert editor.walls(objects(gap, rect(30, 0, 10, 10), **has(Collides=True))) == {(3, 0)}


def test_a_list_gives_tags(editor):
    def post(*tags):
        return objects({"name": "post", "type": "node", "x": 5, "y": 5} | has(tags=list(tags)))

    assert editor.nodes(post("lookout", "cover"))["post"]["tags"] == ["lookout", "cover"]
    assert editor.nodes(post("lookout", "raly"))["post"]["tags"] == ["lookout"]


def test_a_list_of_objects_gives_a_route(editor):
    ada = {"name": "ada", "type": "soldier", "x": 5, "y": 5} | has(route=[2, "gate"])
    stops = {"name": "well", "x": 55, "y": 5}, {"name": "gate", "x": 55, "y": 55}
    world, cells = editor.load(objects(ada, *stops)), []
    for _ in range(60):
        world.step(10)
        cells.append((int(world.actor("ada")["x"]), int(world.actor("ada")["y"])))
    assert cells.index((5, 0)) < cells.index((5, 5))


@pytest.mark.parametrize(
    "layer",
    [
        tiles("ground-collisions"),
        objects(rect(20, 30, 10, 10), name="ObjectsOnCollide"),
        group("Colliders ", tiles("trees"), tiles("rocks")),
        tiles('The "Walls"'),
        tiles("no_walk"),
    ],
    ids=lambda layer: layer["name"],
)
def test_an_unused_collision_layer_is_named_with_a_setting_that_uses_it(editor, layer):
    layers = objects(rect(0, 0, 10, 10), name="Collision"), layer
    (found,) = editor.warnings(*layers)
    assert f'a.{editor.form}: layer "{layer["name"]}": is not used as collision' in found
    setting = found.partition("set map.")[2].removesuffix(")")
    assert editor.walls(*layers, toml=setting) == {(0, 0), (2, 3)}
    assert editor.warnings(*layers, toml=setting) == []


def test_a_collision_layer_that_is_only_partly_used_is_named(editor):
    layer = objects(rect(0, 10, 10, 10, gid=1), rect(20, 20, 10, 10), name="colliders")
    assert len(editor.warnings(layer, tileset=tileset())) == 1


def test_layers_that_are_used_or_are_not_collision_are_not_named(editor):
    layers = [
        tiles("collision shapes"),
        tiles("colliding", 2, **has(collides=True)),
        tiles("old collisions", 2, **has(collides=False)),
        group("Collision", tiles("colliders", 2)),
        tiles("NoCollision", 2),
        tiles("Wallpaper", 2),
        tiles("Coliseum", 2),
        objects(rect(0, 0, 10, 10, type="door"), name="Walls"),
        {"type": "imagelayer", "name": "collision sketch"},
    ]
    assert editor.warnings(*layers, tileset=tileset()) == []


def test_check_prints_the_warning_and_still_passes(tmp_path):
    Editor(tmp_path, "tmx").load(tiles("ground-collisions"))
    done = garrison("check", "maps/a.tmx", "--json", cwd=tmp_path)
    assert (done.returncode, done.stderr) == (
        0,
        'maps/a.tmx: layer "ground-collisions": warning: is not used as collision'
        ' (to use it, set map.collision_layers = ["ground-collisions"])\n',
    )
    assert [one["key"] for one in json.loads(done.stdout)["warnings"]] == [
        'layer "ground-collisions"'
    ]


def test_a_tile_may_be_any_whole_number_and_another_is_named(editor):
    assert editor.walls(tiles("collision", gid=1.0)) == {(2, 3)}
    for gid in (1.5, -1, 1 << 32):
        with pytest.raises(ScenarioError, match=rf'layer "ground": .* tile.s number: "?{gid}'):
            editor.load(tiles(gid=gid))


@pytest.mark.parametrize("layer", [tiles(), objects(rect(0, 10, 10, 10, gid=1))])
def test_a_fault_in_a_tile_names_its_tileset_if_the_tile_is_used(editor, layer):
    editor.save("maps/rocks", "tileset", tileset(shape=rect("n/a", 0, 5, 5), name="rocks"))
    source = {"firstgid": 1, "source": "rocks"}
    assert editor.walls(tiles(gid=2), tileset=source) == set()
    with pytest.raises(ScenarioError, match='maps/rocks: tileset "rocks": tile 0: x should be a'):
        editor.load(layer, tileset=source)
