"""The viewer's tools do what they say."""

import pytest
from battles import army, group
from playwright.sync_api import expect
from sieges import TOWN

from browsing import browser, click_at, open_viewer, page, until  # noqa: F401
from scenes import scene_text, toml_value
from wire import Wire, serving

YARD = """
    ....................
    ......#.............
    ...W..#.............
    ......#.............
    ....................
    ....................
    ....................
    ....................
"""
SIDES = """
    [sides.players]
    allied = ["friends"]
    [sides.town]
    neutral = ["players"]
"""
ARCHERS, FOOT, KNIGHTS, GUNS, TOWER, RAM, ON_WALL, INSIDE = range(1, 9)
ARMIES = [
    army(
        "red",
        group("archer", 6, [60, 20]),
        group("soldier", 6, [60, 35]),
        group("knight", 4, [60, 50]),
        group("catapult", 1, [60, 65]),
        group("soldier", 20, [60, 80], equipment="tower"),
        group("soldier", 20, [60, 100], equipment="ram"),
        role="attacker",
    ),
    army("blue", group("archer", 6, [110, 30]), group("soldier", 6, [120, 80]), role="defender"),
]
# Notes each command that the page sends, and lets a test wait for what a click or a key began.
LISTEN = """() => {
    const { client, tools } = viewer, [command, order] = [client.command, tools.order];
    Object.assign(globalThis, { sent: [], begun: [] });
    client.command = (given) => (sent.push(given), command.call(client, given));
    tools.order = (decide) => begun.push(order.call(tools, decide));
}"""
FRAMES = "() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"


def saved_server(folder, text):
    (folder / "s.toml").write_text(text)
    with serving(folder / "s.toml", "--paused", "--data", folder / "world") as server:
        Wire(server).ask(op="save", slot="start")
        yield server


@pytest.fixture(scope="module")
def yard_server(tmp_path_factory):
    yield from saved_server(tmp_path_factory.mktemp("yard"), scene_text(YARD, SIDES))


@pytest.fixture(scope="module")
def town_server(tmp_path_factory):
    ground = {"size": [150, 120], "cities": {"town": TOWN}}
    text = f"armies = {toml_value(ARMIES)}\nmap = {toml_value(ground)}\nbattles.collapse = 0"
    yield from saved_server(tmp_path_factory.mktemp("town"), text)


def opened(page, server, tool):
    Wire(server).ask(op="load", slot="start")
    wire = open_viewer(page, server)
    page.get_by_role("radio", name=tool).click()
    page.evaluate(LISTEN)
    return wire


@pytest.fixture
def yard(page, yard_server):
    """A player stands at 8.5, 2.5. The only NPC is an enemy behind a wall."""
    wire = opened(page, yard_server, "Play")
    expect(page.locator("#hint")).to_contain_text("Click to drop in")
    click_at(page, 8.5, 2.5)
    expect(page.locator("#hint")).to_contain_text("WASD")
    wire.player = page.evaluate("viewer.player")
    sent(page)
    return wire


@pytest.fixture
def town(page, town_server):
    wire = opened(page, town_server, "Command")
    until(page, lambda: page.evaluate("viewer.sieges.length"))
    return wire


def sent(page):
    """The commands since it was last asked."""
    return page.evaluate("Promise.all(begun).then(() => sent.splice(0))")


def pressed(page, key):
    page.keyboard.press(key)
    return sent(page)


def clicked(page, x, y):
    page.evaluate("(at) => void viewer.tools.click(viewer.worldMap.pointAt(at))", [x, y])
    return sent(page)


def await_actor(page, actor, test):
    known = f"(id) => {{ const a = viewer.client.mirror.actors.get(id); return Boolean({test}) }}"
    until(page, lambda: page.evaluate(known, actor))


def spawn(page, wire, side, at):
    actor = wire.do("spawn", type="soldier", side=side, at=at)["result"]["id"]
    await_actor(page, actor, "a")
    return actor


def look_at(page, x, y, scale):
    view = {"x": x, "y": y, "scale": scale}
    page.evaluate("(view) => void Object.assign(viewer.camera, view)", view)
    page.evaluate(FRAMES)


def test_a_lure_bait_and_a_shot_go_to_where_the_pointer_is_now(page, yard):
    page.locator("#map").hover()
    for key, verb, at in (("q", "lure", [12, 5]), ("b", "bait", [10, 4]), ("r", "shoot", [9, 6])):
        look_at(page, *at, 25)
        (command,) = pressed(page, key)
        assert (command["do"], command["at"]) == (verb, pytest.approx(at, abs=0.1))
    page.get_by_role("radio", name="Play").hover()
    assert pressed(page, "q") == []
    expect(page.locator("#notice")).to_contain_text("Point at the map")


def test_a_block_lasts_while_its_key_is_held(page, yard):
    def guard():
        return yard.query("actor", actor=yard.player)["guard"]

    page.keyboard.down("g")
    page.keyboard.press("c")
    until(page, lambda: guard() == "high")
    yard.do("remove", actor="W")
    yard.ask(op="step", ticks=60)
    until(page, lambda: guard() == "high")
    page.keyboard.down("v")
    until(page, lambda: guard() == "low")
    page.keyboard.up("v")
    until(page, lambda: guard() == "high")
    page.keyboard.up("g")
    until(page, lambda: guard() is None)
    page.keyboard.down("g")
    until(page, lambda: guard() == "high")
    page.evaluate("dispatchEvent(new Event('blur'))")
    until(page, lambda: guard() is None)


def test_keys_and_near_clicks_pick_only_enemies_in_sight(page, yard):
    neutral = spawn(page, yard, "town", [9.5, 2.5])
    spawn(page, yard, "friends", [8.5, 3.5])
    yard.do("place", actor="W", at=[5.5, 2.5])
    await_actor(page, yard.query("actor", actor="W")["id"], "a.x === 5.5")
    for key, said in (
        ("f", "see no enemy"),
        ("o", "to knock out"),
        ("z", "see no"),
        ("1", "reach"),
    ):
        assert pressed(page, key) == []
        expect(page.locator("#notice")).to_contain_text(said)
    look_at(page, 10, 4, 20)
    assert clicked(page, 4.8, 2.5)[0]["do"] == "move"
    assert clicked(page, 5.5, 2.5)[0]["do"] == "attack"
    assert clicked(page, 10.2, 2.5)[0]["do"] == "move"

    enemy = spawn(page, yard, "watch", [16.5, 2.5])
    assert [pressed(page, key)[0]["target"] for key in "fz"] == [enemy, enemy]
    assert clicked(page, 17.2, 2.5)[0]["target"] == enemy
    assert clicked(page, 9.5, 2.5)[0]["target"] == neutral

    yard.do("attack", actor=neutral, target=yard.player)
    yard.ask(op="step", ticks=3)
    await_actor(page, neutral, "a.target === viewer.player")
    assert [pressed(page, key)[0]["target"] for key in "fo1"] == [neutral] * 3


def test_hints_are_short_and_say_that_the_player_has_died(page, yard):
    assert "everyone forgets the player" in dict(page.evaluate("viewer.tools.keys"))["H"]
    hints = page.evaluate("Object.values(viewer.tools.all).map(({ hint }) => hint)")
    assert max(map(len, hints)) <= 70
    assert not page.evaluate("viewer.tools.playerDied")
    yard.do("damage", target=yard.player, amount=10_000)
    expect(page.locator("#hint")).to_contain_text("has died. Click to drop in again")
    yard.do("remove", actor=yard.player)
    await_actor(page, yard.player, "!a")
    assert page.evaluate("viewer.tools.playerDied")
    click_at(page, 12, 5)
    expect(page.locator("#hint")).to_contain_text("WASD")
    assert not page.evaluate("viewer.tools.playerDied")


def forbid_orders(page):
    """The page would allow them again at its next poll."""
    page.evaluate("() => { viewer.tools.allow(false); viewer.tools.allow = () => {} }")


def test_a_player_takes_no_keys_where_orders_are_not_allowed(page, yard):
    forbid_orders(page)
    page.locator("#map").hover()
    for key in "wfgqhk1":
        page.keyboard.press(key)
    assert clicked(page, 12, 5) == []
    expect(page.get_by_role("radio", name="Play")).to_be_disabled()
    page.evaluate("() => { delete viewer.tools.allow }")
    expect(page.get_by_role("radio", name="Play")).to_be_checked()


def test_spawn_keeps_its_choices_and_makes_no_second_side(page, yard_server):
    wire = opened(page, yard_server, "Spawn")
    page.select_option("#spawn-type", "archer")
    for x, typed in enumerate((" Watch ", "sea  wolves ", "Sea Wolves")):
        page.fill("#spawn-side", typed)
        page.evaluate("(at) => viewer.tools.click(at)", [10 + x, 5])
    assert [one["side"] for one in wire.query("actors")] == ["watch"] * 2 + ["sea wolves"] * 2
    page.reload()
    until(page, lambda: page.evaluate("globalThis.viewer?.types?.archer !== undefined"))
    page.evaluate("viewer.tools.showTypes({ newcomer: { player: false }, ...viewer.types })")
    expect(page.get_by_role("radio", name="Spawn")).to_be_checked()
    expect(page.locator("#spawn-type")).to_have_value("archer")
    expect(page.locator("#spawn-side")).to_have_value("sea wolves")


def put(page, wire, number, at):
    """Moves one figure of a group."""
    figure = next(one["id"] for one in wire.query("actors") if one["group"] == number)
    wire.do("place", actor=figure, at=at)
    wire.ask(op="step", ticks=1)
    await_actor(page, figure, f"a && Math.abs(viewer.client.mirror.pose(a).y - {at[1]}) < 0.2")


def hide_numbers(page):
    """A click on a group's number means that group, and may lie where a test means to click."""
    page.evaluate("() => { viewer.painter.labels.at = () => undefined }")


def test_each_kind_of_group_gets_the_order_that_suits_its_target(page, town):
    def orders(x, y):
        found = []
        for number in (ARCHERS, FOOT, KNIGHTS, GUNS, TOWER, RAM):
            page.evaluate("(number) => viewer.selectGroup(number)", number)
            found += [one["do"].removeprefix("group_") for one in clicked(page, x, y)] or [None]
        return found

    hide_numbers(page)
    put(page, town, ON_WALL, [90, 35])
    assert orders(90, 35) == ["attack", "dock", "attack", "attack", "dock", "attack"]
    assert orders(90, 60) == ["batter"] * 6
    assert orders(120, 80) == ["attack"] * 6
    assert orders(90, 95) == ["dock", "dock", None, "batter", "dock", None]
    expect(page.locator("#notice")).to_contain_text("cannot climb")


def test_a_click_picks_the_nearest_group_and_orders_one_out_of_view(page, town):
    hide_numbers(page)
    put(page, town, ARCHERS, [30, 50])
    put(page, town, FOOT, [30, 51.5])
    for y, number in ((51, FOOT), (50.5, ARCHERS)):
        page.evaluate("viewer.selectGroup(null)")
        clicked(page, 30, y)
        assert page.evaluate("viewer.group") == number

    page.evaluate("(number) => viewer.selectGroup(number)", KNIGHTS)
    look_at(page, 15, 110, 60)
    until(page, lambda: page.evaluate("viewer.client.mirror.actors.size") == 0)
    assert [(one["do"], one["group"]) for one in clicked(page, 15, 110)] == [("group_move", 3)]
    assert pressed(page, "h") == [{"do": "group_hold", "group": KNIGHTS}]


def test_command_only_selects_where_orders_are_not_allowed(page, town):
    forbid_orders(page)
    boxes = "viewer.painter.labels.placed.find(({ group }) => group === 2)?.box"
    x, y, width, height = until(page, lambda: page.evaluate(boxes))
    page.locator("#map").click(position={"x": x + width / 2, "y": y + height / 2})
    assert page.evaluate("viewer.group") == FOOT
    assert pressed(page, "h") == []
    words = page.evaluate("[viewer.tools.hint, viewer.tools.keys]")
    assert words == ["Click a group to select it.", [["Click", "Select a group"]]]
    assert clicked(page, 120, 80) == []
    assert page.evaluate("viewer.group") == INSIDE

    page.get_by_role("radio", name="Inspect").click()
    hide_numbers(page)
    clicked(page, 60, 20)
    assert page.evaluate("[viewer.group, viewer.selected !== null]") == [None, True]
