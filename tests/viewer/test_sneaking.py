"""Light, stance, data, jobs and saved games, in the real page."""

import pytest
from playwright.sync_api import expect

from browsing import PIXEL, browser, click_at, find, open_viewer, page, until  # noqa: F401
from scenes import scene_text
from wire import Wire, serving

YARD = """
    a...............
    ........#.......
    ........#.......
    ................
    ........#.......
    ........#.......
    ................
"""
NIGHT = {
    "light": [{"hour": 0, "light": 0}, {"hour": 12, "light": 1}],
    "lights": {"porch": {"at": [6.5, 3.5], "radius": 6}},
    "nodes": {"well": {"at": [2.5, 1.5]}},
    "doors": {"gate": {"at": [8.5, 3.5]}},
}
HERMIT = """
    [population]
    hour = 0

    [types.hermit]
    extends = "worker"
    tree = "hermit"

    [trees.hermit]
    extends = "civilian"
    add = [{ name = "boast", before = "passive", step = "wait", when = "data.pails >= 3" }]
"""
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("yard")
    (folder / "s.toml").write_text(scene_text(YARD, HERMIT, NIGHT))
    with serving(folder / "s.toml", "--paused", "--data", folder / "world") as server:
        Wire(server).ask(op="save", slot="start")
        yield server


@pytest.fixture
def wire(server, page):
    """The page is open on the yard at midnight, with one actor in a corner."""
    Wire(server).ask(op="load", slot="start")
    return open_viewer(page, server)


def brightness(page, x, y):
    return sum(page.evaluate(PIXEL, [x, y])[:3])


def play_at(page, x, y):
    page.get_by_role("radio", name="Play").click()
    click_at(page, x, y)
    expect(page.locator("#hint")).to_contain_text("WASD")
    return page.evaluate("viewer.player")


def test_night_is_dark_except_where_a_lamp_or_a_torch_reaches(page, wire):
    day, lit, past_door, past_wall, far = 139, (4.3, 3.5), (10.5, 3.5), (9.5, 1.5), (14.5, 5.5)
    wire.do("spawn", name="post", type="player", side="a", at=[14.5, 3.5])
    expect(page.locator("#hour")).to_have_text("0:00 · light 0%")
    until(page, lambda: brightness(page, *lit) > day)
    dark = brightness(page, *far)
    assert dark < 0.6 * day
    assert brightness(page, *past_door) == brightness(page, *past_wall) == dark

    wire.do("door", door="gate", state="open")
    until(page, lambda: brightness(page, *past_door) > 1.3 * dark)
    wire.do("obstacle", name="cart", at=[5.3, 3.5], size=[0.4, 2, 3])
    until(page, lambda: brightness(page, *lit) == dark)
    assert brightness(page, *past_wall) == dark
    wire.do("set_cells", rect=[8, 1, 9, 3], glyph=".")
    until(page, lambda: brightness(page, *past_wall) > 1.3 * dark)

    flame = brightness(page, 6.5, 3.5)
    wire.do("light", light="porch", on=False)
    until(page, lambda: brightness(page, *past_door) == dark)
    assert brightness(page, 6.5, 3.5) < flame / 4
    wire.do("set", actor="post", torch=4)
    until(page, lambda: brightness(page, *far) > 1.3 * dark)

    toggle = page.get_by_label("Light and shadow")
    toggle.evaluate("box => box.click()")
    until(page, lambda: brightness(page, *lit) == day)
    toggle.evaluate("box => box.click()")
    until(page, lambda: brightness(page, *lit) == dark)
    wire.do("set_hour", hour=12)
    expect(page.locator("#hour")).to_have_text("12:00 · light 100%")
    until(page, lambda: brightness(page, *lit) == brightness(page, *far) == day)


def test_a_player_crouches_puts_out_a_lamp_and_knocks_out_a_guard(page, wire):
    wire.do("spawn", name="guard", type="soldier", side="watch", at=[4.5, 3.5], heading=180)
    wire.do("suspend", actor="guard")
    me = play_at(page, 5.5, 3.5)
    wire.ask(op="step", ticks=1)
    expect(page.locator("#gem")).to_have_text("Exposure 97%")

    def marks(x):
        """Whether the middle of an actor is hollow, and whether its mark reaches far behind."""
        behind = 0.45 if x < 5 else -0.45
        return brightness(page, x, 3.5) < 100, brightness(page, x + behind, 3.5) > 400

    for key, stance, drawn in (
        ("k", "crouch", (True, False)),
        ("p", "prone", (False, True)),
        ("p", "stand", (False, False)),
    ):
        page.keyboard.press(key)
        until(page, lambda drawn=drawn: marks(5.5) == drawn)
        assert wire.query("actor", actor=me)["stance"] == stance

    page.keyboard.press("o")
    until(page, lambda: marks(4.5)[0])
    page.keyboard.press("l")
    expect(page.locator("#feed")).to_contain_text("put out porch")
    wire.ask(op="step", ticks=1)
    expect(page.locator("#gem")).to_have_text("Exposure 0%")
    page.keyboard.press("l")
    expect(page.locator("#feed")).to_contain_text("lit porch")

    wire.do("place", actor=me, at=[14, 5])
    until(page, lambda: page.evaluate("viewer.client.mirror.actors.get(viewer.player).x") == 14)
    page.keyboard.press("l")
    expect(page.locator("#notice")).to_contain_text("no lamp within reach")
    page.get_by_role("radio", name="Inspect").click()
    click_at(page, 4.5, 3.5)
    expect(page.locator("#sneaking")).to_contain_text("unconscious")


def test_the_inspector_shows_data_gates_the_shift_and_who_is_detected(page, wire):
    shifts = [{"hour": 8.2, "node": "well"}, {"hour": 18, "route": [[1, 1], [3, 1]]}]
    wire.do("set_hour", hour=12)
    wire.do("remove", actor="a")
    wire.do("spawn", name="hermit", type="hermit", side="town", at="well", schedule=shifts)
    wire.do("set", actor="hermit", data={"pails": 1}, stance="crouch")
    wire.ask(op="step", ticks=1)
    expect(page.locator("#legend")).to_contain_text("town 1")
    click_at(page, 2.5, 1.5)
    expect(page.locator("#sneaking")).to_have_text("crouching · exposure 100%")
    expect(page.locator("#gates")).to_contain_text("data.pails >= 3, but data.pails is 1")
    expect(page.locator("#job .running span")).to_have_text(["from 8:12", "stays at well"])

    wire.do("set", actor="hermit", data={"pails": 3, MARKUP: MARKUP})
    wire.do("set_hour", hour=19)
    wire.do("spawn", type="player", side="raiders", name="thief", at=[6.5, 1.5])
    wire.ask(op="step", ticks=15)
    expect(page.locator("#data .row span")).to_have_text(["pails", "3", MARKUP, f'"{MARKUP}"'])
    assert page.locator("#inspector img").count() == 0
    expect(page.locator("#gates")).to_have_count(0)
    expect(page.locator("#job .running")).to_contain_text("from 18:00walks a route of 2 stops")
    expect(page.locator("#sneaking")).to_contain_text("detecting thief")


def test_after_a_load_it_shows_that_world_and_takes_nobody_for_another(page, wire):
    until(page, lambda: brightness(page, 4.3, 3.5) > 139)
    lit = brightness(page, 4.3, 3.5)
    wire.ask(op="save", slot="empty")
    me = play_at(page, 12.5, 5.5)
    wire.ask(op="save", slot="played")
    wire.do("set_cells", rect=[5, 2, 6, 5], glyph="#")
    wire.do("set_hour", hour=3)
    wire.ask(op="step", ticks=30)
    until(page, lambda: brightness(page, 4.3, 3.5) < 100)
    page.evaluate("viewer.select(viewer.player)")
    expect(page.locator("#actor-summary")).to_contain_text(f"player #{me}")

    wire.ask(op="load", slot="empty")
    wire.do("spawn", type="soldier", side="b", name="heir", at=[12, 1])
    assert wire.query("actor", actor="heir")["id"] == me
    expect(page.locator("#feed .what")).to_contain_text(["heir spawned", "game empty"])
    expect(page.locator("#feed .what")).to_have_count(2)
    expect(page.locator("#clock")).to_contain_text("tick 0")
    expect(page.locator("#hour")).to_contain_text("0:00")
    expect(page.locator("#hint")).to_contain_text("Click to drop in")
    expect(page.locator("#no-selection")).to_be_visible()
    until(page, lambda: brightness(page, 4.3, 3.5) == lit)

    find(page, "a")
    expect(page.locator("#title")).to_have_text("a")
    wire.ask(op="load", slot="played")
    expect(page.locator("#hint")).to_contain_text("WASD")
    expect(page.locator("#actor-summary h2")).to_be_visible()
    page.keyboard.press("k")
    until(page, lambda: wire.query("actor", actor=me)["stance"] == "crouch")
