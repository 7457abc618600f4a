"""The real page, in Chromium."""

import signal

import pytest
from playwright.sync_api import expect

from browsing import PIXEL, browser, click_at, find, open_viewer, page, show_tab, until  # noqa: F401
from scenes import scene_text
from wire import serving


def step_until(page, wire, done):
    """Looks at each tick of a paused world, so that no passing state is missed."""
    until(page, lambda: wire.ask(op="step", ticks=1) and done())


def test_an_edit_to_the_size_and_the_nodes_of_the_map_is_shown(page, tmp_path):
    (path := tmp_path / "s.toml").write_text(scene_text("p....\n....."))
    with serving(path, "--no-watch") as server:
        wire = open_viewer(page, server)
        shown = "[viewer.worldMap?.box[2], Object.keys(viewer.worldMap?.nodes ?? {})]"
        until(page, lambda: page.evaluate(shown) == [5, []])
        path.write_text(scene_text("p.....#\n.......", ground={"nodes": {"well": {"at": [5, 1]}}}))
        wire.ask(op="reload")
        until(page, lambda: page.evaluate(shown) == [7, ["well"]])


def test_select_read_a_reason_pause_step_and_break(page):
    with serving() as server:
        wire = open_viewer(page, server)
        click_at(page, 26.5, 18.5)
        expect(page.locator("#actor-summary")).to_contain_text("sentry")
        expect(page.locator("#stack")).to_have_text("idle")
        expect(page.locator("#hour:visible, #gem:visible, #sneaking")).to_have_count(0)
        show_tab(page, "Tree")
        page.check("#whole-tree")
        expect(page.locator("#tree .row", has_text="follow_route")).to_contain_text("has no route")
        show_tab(page, "State")
        page.get_by_role("button", name="Overlays").click()
        for box in page.locator("#overlays input").all():
            box.check()
        page.keyboard.press("Escape")

        page.click("#pause")
        expect(page.locator("#pause")).to_have_text("Resume")
        tick = wire.ask(op="status")["tick"]
        page.click("#step")
        expect(page.locator("#clock")).to_contain_text(f"tick {tick + 1}")
        page.select_option("#speed", "4")
        until(page, lambda: wire.ask(op="status")["result"]["speed"] == 4)

        page.check("#break")
        page.keyboard.press(" ")
        expect(page.locator("#pause")).to_have_text("Pause")
        wire.do("spawn", type="player", side="raiders", name="hero", at=[17, 24])
        expect(page.locator("#pause")).to_have_text("Resume")
        expect(page.locator("#history .row").first).to_contain_text("idle → react_to")
        expect(page.locator("#why")).to_contain_text("hero")

        page.fill("#filter", "spawned")
        page.get_by_role("button", name="hero spawned").click()
        expect(page.locator("#actor-summary")).to_contain_text("hero")
        assert page.evaluate("[viewer.camera.x, viewer.camera.y]") == [17, 24]


def test_play_spawn_remove_and_work_a_door(page):
    with serving("--speed=2") as server:
        wire = open_viewer(page, server)
        for actor in wire.query("actors"):
            wire.do("suspend", actor=actor["id"])
        page.get_by_role("radio", name="Doors").click()
        click_at(page, 34.5, 26.5)
        until(page, lambda: "locked" not in [thing["state"] for thing in wire.query("things")])

        page.get_by_role("radio", name="Play").click()
        click_at(page, 8, 14)
        click_at(page, 8, 14)
        expect(page.locator("#hint")).to_contain_text("WASD")
        page.reload()
        expect(page.locator("#legend")).to_contain_text("players 1")
        page.get_by_role("radio", name="Play").click()
        expect(page.locator("#hint")).to_contain_text("WASD")
        (me,) = [actor["id"] for actor in wire.query("actors") if actor["type"] == "player"]
        page.keyboard.press("c")
        page.keyboard.down("s")
        until(page, lambda: wire.query("actor", actor=me)["y"] > 15)
        assert wire.query("actor", actor=me)["gait"] == "creep"
        page.keyboard.up("s")
        until(page, lambda: wire.query("actor", actor=me)["step"] is None)
        page.keyboard.press("c")
        click_at(page, 9, 19)
        until(page, lambda: wire.query("actor", actor=me)["y"] > 18.5)
        click_at(page, 26.5, 18.5)
        page.fill("#filter", "hit")
        expect(page.locator("#feed")).to_contain_text("hit sentry")

        page.get_by_role("radio", name="Spawn").click()
        click_at(page, 39.5, 19.5)
        expect(page.locator("#notice")).to_contain_text("is in a wall")
        page.select_option("#spawn-type", "player")
        click_at(page, 3, 12)
        expect(page.locator("#legend")).to_contain_text("raiders 1")
        page.get_by_role("radio", name="Remove").click()
        click_at(page, 3, 12)
        expect(page.locator("#legend")).not_to_contain_text("raiders")


def test_a_player_throws_a_lure_hides_and_changes_the_weather(page):
    with serving("stealth") as server:
        wire = open_viewer(page, server)
        page.get_by_role("radio", name="Play").click()
        click_at(page, 3, 20)
        expect(page.locator("#keys .row", has_text="lure")).to_contain_text("Q")
        me = wire.query("actors")[-1]["id"]
        page.keyboard.press("h")
        until(page, lambda: wire.query("actor", actor=me)["hidden"])
        click_at(page, 4, 15)
        wire.ask(op="pause")  # the sentry soon loses interest
        page.keyboard.press("q")
        step_until(page, wire, lambda: wire.query("actor", actor="sentry")["step"] == "attract")
        expect(page.locator("#feed")).to_contain_text("sentry heard a lure")
        show_tab(page, "World")
        page.select_option("#weather", "fog")
        until(page, lambda: wire.query("security")["weather"] == "fog")


def test_a_name_is_only_ever_text(page):
    name = "<img src=x onerror=alert(1)>"
    with serving("--paused") as server:
        open_viewer(page, server).do("spawn", type="soldier", side=name, name=name, at=[3, 12])
        find(page, name)
        for panel in ("#actor-summary h2", "#feed", "#legend"):
            expect(page.locator(panel)).to_contain_text(name)
        assert page.locator("img").count() == 1


def test_it_subscribes_only_to_what_is_in_view(page):
    with serving("skirmish", "--paused") as server:
        open_viewer(page, server)
        until(page, lambda: page.evaluate("viewer.client.mirror.actors.size") == 400)
        page.mouse.move(300, 300)
        page.mouse.wheel(0, -900)
        until(page, lambda: 0 < page.evaluate("viewer.client.mirror.actors.size") < 100)


def test_it_says_when_the_server_has_gone_and_recovers(page):
    with serving() as server:
        open_viewer(page, server)
        click_at(page, 26.5, 18.5)
        expect(page.locator("#actor-summary")).to_contain_text("sentry")
    expect(page.locator("#lost")).to_be_visible()
    with serving("skirmish", f"--http-port={server.ports['http_port']}"):
        expect(page.locator("#lost")).to_be_hidden()
        expect(page.locator("#legend")).to_contain_text("blue")
        expect(page.locator("#no-selection")).to_be_visible()


def test_it_notices_a_server_that_has_gone_silent_and_finds_by_any_beginning(page):
    with serving() as server:
        open_viewer(page, server)
        server.send_signal(signal.SIGSTOP)
        try:
            expect(page.locator("#lost")).to_be_visible()
        finally:
            server.send_signal(signal.SIGCONT)
        expect(page.locator("#lost")).to_be_hidden()
        find(page, " Sent")
        expect(page.locator("#actor-summary")).to_contain_text("sentry")


def test_a_fight_shows_its_weights_and_the_player_blocks_and_strikes(page):
    with serving("brawl") as server:
        wire = open_viewer(page, server)
        find(page, "hero")
        show_tab(page, "Knows")
        expect(page.locator("#techniques")).to_contain_text("flurry")
        page.keyboard.press("0")
        page.get_by_role("radio", name="Play").click()
        click_at(page, 5, 23)
        player = until(
            page, lambda: page.evaluate("viewer.client.mirror.actors.get(viewer.player)?.id")
        )
        wire.ask(op="pause")  # a blow is over in a moment
        page.keyboard.down("v")
        until(page, lambda: wire.query("actor", actor=player)["guard"] == "low")
        page.keyboard.up("v")
        page.keyboard.press("3")
        step_until(page, wire, lambda: wire.query("actor", actor=player)["action"] == "overhead")


def test_a_group_is_read_ordered_and_handed_back(page):
    with serving("field-battle", "--npcs=200", "--paused") as server:
        wire = open_viewer(page, server)
        wire.ask(op="step", ticks=6)
        own = wire.query("groups")[0]
        page.get_by_role("radio", name="Command").click()
        click_at(page, own["x"], own["y"])
        expect(page.locator("#group")).to_contain_text("bid of hold")
        click_at(page, 10, 10)  # clear of every group: a click on a friend would choose that one
        expect(page.locator("#group")).to_contain_text("was told to by a player")
        assert wire.query("groups")[0]["goal_x"] == pytest.approx(10, abs=1)
        page.keyboard.press("a")
        until(page, lambda: not wire.query("groups")[0]["controlled"])


def test_a_siege_shows_its_overlays_and_a_group_is_sent_at_the_gate(page):
    record = """() => {
        globalThis.drawn = new Set();
        for (const name of ["fill", "fillText"]) {
            const draw = CanvasRenderingContext2D.prototype[name];
            CanvasRenderingContext2D.prototype[name] = function (...given) {
                drawn.add(name === "fill" ? this.fillStyle : given[0]);
                draw.apply(this, given);
            };
        }
    }"""
    with serving("siege", "--npcs=300", "--paused") as server:
        wire = open_viewer(page, server)
        page.evaluate(record)
        wire.ask(op="step", ticks=30)
        page.get_by_label("Influence: threat").evaluate("box => box.click()")
        influence = "rgba(217, 155, 255"
        marks = ["wall assault: marching", "gate 0%", "walls 1.0, gate 0.5", influence]
        marks.append("defence: man walls")
        # Tactics and scores are labelled only when there is room for them.
        page.set_viewport_size({"width": 1600, "height": 1200})
        shown = "marks => marks.every((mark) => [...drawn].join().includes(mark))"
        until(page, lambda: page.evaluate(shown, marks))

        own = next(one for one in wire.query("groups") if one["type"] == "knight")
        gate = next(one for one in wire.query("things") if one["kind"] == "gate")
        page.get_by_role("radio", name="Command").click()
        click_at(page, own["x"], own["y"])
        expect(page.locator("#group")).to_contain_text("reserves")
        click_at(page, gate["x"], gate["y"])
        expect(page.locator("#group")).to_contain_text("Order: batter")


SATCHEL_PLUGIN = '''
from dataclasses import dataclass, field

from garrison.systems.plugins import Command, command, component, condition

LADEN = condition("laden", "The NPC carries a satchel.")


@component("satchel")
@dataclass
class Satchel:
    coins: int = 0
    letters: dict[str, list[str]] = field(default_factory=dict)


@command("give_satchel")
class GiveSatchel(Command):
    """Gives an NPC a satchel with one letter in it."""

    actor: str
    letter: str

    def apply(self, game):
        npc = game.actor(self.actor)
        npc.add(Satchel(3, {self.letter: [self.letter]}))
        npc.set_condition(LADEN, True)


@command("take_satchel")
class TakeSatchel(Command):
    """Takes an NPC's satchel away."""

    actor: str

    def apply(self, game):
        npc = game.actor(self.actor)
        npc.remove(Satchel)
        npc.set_condition(LADEN, False)
'''


def test_the_inspector_shows_a_plugins_components_and_conditions_as_text(page, tmp_path):
    (plugin := tmp_path / "satchel.py").write_text(SATCHEL_PLUGIN)
    markup = "<img src=x onerror=alert(1)>"
    with serving("--paused", "--plugin", plugin) as server:
        wire = open_viewer(page, server)
        click_at(page, 26.5, 18.5)
        expect(page.locator("#actor-summary")).to_contain_text("sentry")
        expect(page.locator("#components, #conditions")).to_have_count(0)

        wire.do("give_satchel", actor="sentry", letter=markup)
        expect(page.locator("#conditions")).to_contain_text("laden")
        expect(page.locator("#components h4")).to_have_text("satchel")
        cells = ["coins", "3", "letters", f'{{"{markup}":["{markup}"]}}']
        expect(page.locator("#components .row span")).to_have_text(cells)
        assert page.locator("#inspector img").count() == 0

        wire.do("take_satchel", actor="sentry")
        expect(page.locator("#components, #conditions")).to_have_count(0)


def test_it_follows_a_player_upstairs_and_clicks_on_the_floor_shown(page, tmp_path):
    ground, upper = "........ .123.... ........ ........", "________ ____.... ____.b.. ________"
    (tmp_path / "a.toml").write_text(scene_text(ground, floors={3: upper}))
    asked = []
    page.on("websocket", lambda socket: socket.on("framesent", asked.append))
    with serving(tmp_path / "a.toml", "--speed=4") as server:
        wire = open_viewer(page, server)
        expect(page.locator("#floor")).to_have_value("1")
        page.get_by_role("radio", name="Spawn").click()
        page.select_option("#spawn-type", "player")
        for key, count in (("]", 2), ("[", 3)):
            page.keyboard.press(key)
            click_at(page, 7.5, 2.5)
            until(page, lambda count=count: len(wire.query("actors")) == count)
        assert [actor["z"] for actor in wire.query("actors")] == [3, 3, 0]

        page.get_by_role("radio", name="Play").click()
        click_at(page, 0.5, 1.5)
        expect(page.locator("#hint")).to_contain_text("WASD")
        page.keyboard.down("d")
        expect(page.locator("#floor")).to_have_value("1")
        page.keyboard.up("d")

        page.get_by_role("radio", name="Inspect").click()
        page.keyboard.press("[")
        click_at(page, 5.5, 2.5)
        expect(page.locator("#title")).to_have_text("b")
        expect(page.locator("#floor")).to_have_value("1")
        wire.do("place", actor="b", at=[5.5, 2.5, 0])
        expect(page.locator("#floor")).to_have_value("0")

        page.evaluate("viewer.scene.draw()")  # or the change of floor could pass for the edit
        before = page.evaluate(PIXEL, [1.5, 3.5])
        wire.do("set_cells", rect=[0, 3, 3, 4], glyph="#")
        until(page, lambda: page.evaluate(PIXEL, [1.5, 3.5]) != before)
    assert sum(b"compact" in message for message in asked) == 1


def test_an_obstacle_is_a_turned_box_that_is_faint_from_another_floor(page, tmp_path):
    hall, brown = "........ " * 6, [0x7A, 0x62, 0x48, 0xFF]
    (tmp_path / "a.toml").write_text(scene_text("a" + hall[1:], floors={3: hall}))
    with serving(tmp_path / "a.toml") as server:
        wire = open_viewer(page, server)
        wire.do("obstacle", name="cart", at=[4, 3, 0], size=[5, 1, 1], heading=45)
        until(page, lambda: page.evaluate(PIXEL, [5.3, 4.3]) == brown)
        assert page.evaluate(PIXEL, [5.3, 1.7]) != brown
        page.keyboard.press("]")
        faint = until(page, lambda: (seen := page.evaluate(PIXEL, [5.3, 4.3])) != brown and seen)
        wire.do("obstacle", name="cart", remove=True)
        until(page, lambda: page.evaluate(PIXEL, [5.3, 4.3]) != faint)


def test_the_candidates_of_a_position_query_are_shown_with_their_scores(page, tmp_path):
    drawing = "..........\n..S..#....\n.....#...p\n.........."
    still = "types.soldier.tree = 'still'\ntrees.still.entries = [{ step = 'wait' }]"
    (path := tmp_path / "s.toml").write_text(scene_text(drawing, still))
    with serving(path, "--no-watch") as server:
        open_viewer(page, server)
        click_at(page, 2.5, 1.5)
        show_tab(page, "Knows")
        expect(page.locator("#position-result")).to_have_text("none yet")
        page.select_option("#position-query", "retreat")
        expect(page.locator("#position-result")).to_contain_text("retreat: ")
        best = page.evaluate("viewer.selection.position.at")
        until(page, lambda: (seen := page.evaluate(PIXEL, best))[1] > 1.5 * seen[0])
