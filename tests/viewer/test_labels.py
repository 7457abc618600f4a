"""What the viewer draws on the map: labels, marks and overlays, at any size."""

import itertools

import pytest

from browsing import PIXEL, browser, open_viewer, page, until  # noqa: F401
from scenes import open_ground, scene_text
from wire import serving

LONG_NAME = "the keeper of " + "all " * 10 + "gates"
GROUND = {"nodes": {"old_well": {"at": [15, 9]}}}
CROWD = [
    {"name": f"night_watch_{n}", "type": "soldier", "side": "watch", "at": [1 + n % 4, 1 + n // 4]}
    for n in range(12)
] + [{"name": LONG_NAME, "type": "soldier", "side": "watch", "at": [19.5, 5]}]
PIKES = """
    [[armies]]
    side = "watch"
    groups = [{ type = "pikeman", count = 4, name = "pikes", at = [9, 9] }]
"""
DRAW = """async () => {
    const { OVERLAYS } = await import("./overlays/overlays.js");
    SET_THE_SCENE;
    viewer.scene.draw();
    return viewer.painter.labels.placed.map(({ text, box }) => ({ text, box }));
}"""
OFFERED = """async () => {
    const { OVERLAYS } = await import("./overlays/overlays.js");
    return OVERLAYS.filter((one) => one.offered(viewer)).map(({ group, name }) => [group, name]);
}"""
ALL_ON = "for (const overlay of OVERLAYS) overlay.on = true;"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    path = tmp_path_factory.mktemp("crowd") / "s.toml"
    path.write_text(scene_text(open_ground(20, 12), PIKES, GROUND, CROWD))
    with serving(path, "--paused") as server:
        yield server


def draw(page, code=""):
    """Runs some code and draws a frame, with no poll between them. Returns the labels."""
    return page.evaluate(DRAW.replace("SET_THE_SCENE", code))


def texts(labels):
    return [label["text"] for label in labels]


def resize(page, width, height):
    fix = """([width, height]) => viewer.camera.canvas.style.cssText =
        `width: ${width}px; height: ${height}px; min-height: 0; flex: none`"""
    page.evaluate(fix, [width, height])
    size = "[viewer.camera.width, viewer.camera.height]"
    until(page, lambda: page.evaluate(size) == [width, height])


def overlap(one, other):
    return all(one[i] < other[i] + other[i + 2] and other[i] < one[i] + one[i + 2] for i in (0, 1))


def assert_readable(labels, width, height):
    assert labels
    for one, other in itertools.combinations(labels, 2):
        assert not overlap(one["box"], other["box"]), (one, other)
    for label in labels:
        x, y, across, down = label["box"]
        assert 0 <= x <= width - across and 0 <= y <= height - down, label
        assert "_" not in label["text"] and "undefined" not in label["text"]


def select(page, actor):
    page.evaluate("(id) => viewer.select(id)", actor)
    until(page, lambda: page.evaluate("viewer.selection?.actor.id") == actor)


@pytest.mark.parametrize(
    ("arguments", "group"), [(("siege", "--npcs=300"), "Sieges"), (("dungeon",), "Packs")]
)
def test_nothing_overprints_wide_or_narrow(page, arguments, group):
    with serving(*arguments, "--paused") as server:
        wire = open_viewer(page, server)
        wire.ask(op="step", ticks=30)
        until(page, lambda: group in dict(page.evaluate(OFFERED)))
        for size in ((880, 620), (390, 380)):
            resize(page, *size)
            for zoom in (1, 2):
                view = f"viewer.camera.fit(viewer.worldMap.box); viewer.camera.zoom({zoom});"
                assert_readable(draw(page, ALL_ON + view), *size)


def test_labels_are_english_shortened_steady_and_clear_of_the_corners(page, server):
    wire = open_viewer(page, server)
    resize(page, 390, 380)
    labels = until(page, lambda: "1 pikes" in texts(found := draw(page)) and found)
    assert_readable(labels, 390, 380)
    assert "old well" in texts(labels)
    assert any(text.startswith("the keeper") and text.endswith("…") for text in texts(labels))
    assert sum(text.startswith("night watch") for text in texts(labels)) < 12

    select(page, wire.query("actor", actor="night_watch_5")["id"])
    assert "night watch 5" in texts(draw(page))
    boxes = "viewer.scene.draw(), viewer.painter.labels.placed.map(({ box }) => box).sort()"
    first, second = page.evaluate(f"[0, 1].map(() => ({boxes}))")
    assert first == second
    corner = [0, 0, 200, 200]
    assert not any(
        overlap(one["box"], corner) for one in draw(page, f"viewer.reserved = [{corner}]")
    )


def test_a_marked_place_and_a_cause_are_drawn(page, server):
    wire = open_viewer(page, server)
    mark = "viewer.marked = {{ at: [12, 3], label: 'here', when: performance.now() - {} }}"
    assert "here" in texts(draw(page, mark.format(0)))
    assert "here" not in texts(draw(page, mark.format(60_000)))

    keeper, teller = (wire.query("actor", actor=name) for name in (LONG_NAME, "night_watch_3"))
    select(page, keeper["id"])
    on_the_way = [0.75 * teller[axis] + 0.25 * keeper[axis] for axis in "xy"]
    with_cause = f"""([actor, at]) => {{
        viewer.selection.why.cause = {{ text: "told of hero", actor }};
        viewer.scene.draw();
        return [viewer.painter.labels.placed.map(({{ text }}) => text), ({PIXEL})(at)];
    }}"""
    written, pixel = page.evaluate(with_cause, [teller["id"], on_the_way])
    assert "told of hero" in written and pixel[0] > 150


def test_only_what_the_world_has_is_offered_and_the_unknown_is_drawn(page, server):
    wire = open_viewer(page, server)
    select(page, wire.query("actor", actor="night_watch_0")["id"])
    offered = page.evaluate(OFFERED)
    assert [name for group, name in offered if group == "Map"] == ["Nodes and links"]
    assert set(dict(offered)) == {"Map", "Selected NPC", "Senses", "Combat", "Battles"}
    unknown = """
        viewer.types = {};
        viewer.security.alarms.gone = "high_wave_2";
        viewer.security.consoles.gone = "active";
        viewer.worldMap.areas.yard = { rect: [6, 2, 14, 6] };
        viewer.security.alarms.yard = "high_wave_2";
    """
    assert "yard: high alarm, second wave" in texts(draw(page, ALL_ON + unknown))
    assert draw(page, "viewer.types = null")


def test_a_fitted_view_stays_fitted_until_it_is_moved(page, server):
    open_viewer(page, server)
    for width in (600, 300):
        resize(page, width, 400)
        assert page.evaluate("viewer.camera.scale") == pytest.approx(0.96 * width / 20)
    page.evaluate("viewer.camera.x += 1")
    resize(page, 500, 400)
    assert page.evaluate("viewer.camera.scale") == pytest.approx(0.96 * 300 / 20)
