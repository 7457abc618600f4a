"""The page says what has happened: mistakes, reloads, results, deaths and restarts."""

from playwright.sync_api import expect

from browsing import browser, click_at, find, open_viewer, page, show_tab, until  # noqa: F401
from scenes import scene_text
from wire import MISBEHAVING, Wire, serving, using

MARKUP = "<img src=x onerror=alert(1)>"


def test_a_mistake_is_shown_as_text_until_it_is_mended_and_a_reload_is_reported(page, tmp_path):
    def write(toml):
        (tmp_path / "s.toml").write_text(scene_text("S....\n.....", toml))

    write("")
    with serving(tmp_path / "s.toml", "--paused") as server:
        open_viewer(page, server)
        write(f'[types.soldier]\nhelth = 500\ntree = "{MARKUP}"')
        expect(page.locator("#scenario-error")).to_contain_text("helth")
        page.reload()
        expect(page.locator("#scenario-error")).to_contain_text("s.toml:")
        write(f'[types.soldier]\ntree = "{MARKUP}"')
        expect(page.locator("#scenario-error")).to_contain_text(MARKUP)
        assert page.locator("img").count() == 1

        write("[types.soldier]\nhealth = 500")
        expect(page.locator("#reloaded")).to_contain_text("the edits to types were applied")
        expect(page.locator("#scenario-error, #ignored")).to_have_count(0)
        (tmp_path / "s.toml").write_text(
            scene_text("S...p\n.....", "[types.soldier]\nhealth = 500")
        )
        expect(page.locator("#ignored")).to_contain_text("actors")
        write("[types.soldier]\nhealth = 500")
        expect(page.locator("#ignored")).to_have_count(0)


def test_a_step_that_fails_is_reported_once_even_if_the_page_missed_it(page, tmp_path):
    (tmp_path / "s.toml").write_text(scene_text("S.T..", using("erratic")))
    with serving(tmp_path / "s.toml", "--paused", *MISBEHAVING, failing=True) as server:
        Wire(server).ask(op="step", ticks=900)
        open_viewer(page, server)
        expect(page.locator("#failures pre")).to_have_count(1)
        expect(page.locator("#failures")).to_contain_text("erratic failed for")
        page.locator("#failures").get_by_label("Close").click()
        expect(page.locator("#failures")).to_have_count(0)


def test_a_siege_has_a_panel_whose_result_outlasts_a_reload_of_the_page(page):
    with serving("siege", "--npcs=200", "--paused") as server:
        wire = open_viewer(page, server)
        wire.ask(op="step", ticks=60)
        show_tab(page, "Battles")
        panel, (siege,) = page.locator("#battles-tab"), wire.query("sieges")
        expect(panel).to_contain_text("The siege of harrowgate")
        expect(panel.locator(".way")).to_have_count(len(siege["entries"]))
        gate = next(one for one in siege["entries"] if one["entry"] == "gate")
        number = str(gate["groups"][0])
        panel.locator(".way", has_text="Gate").get_by_text(number, exact=True).click()
        expect(page.locator("#title")).to_contain_text(f"Group {number}")

        defenders = [one["id"] for one in wire.query("actors") if one["side"] == "city"]
        find(page, f"#{defenders[0]}")
        theirs = wire.query("actor", actor=defenders[0])["group"]
        expect(page.locator("#group h3")).to_have_text(f"In group {theirs}")

        blows = [{"do": "damage", "target": one, "amount": 1e5} for one in defenders]
        wire.ask(op="batch", commands=blows)
        until(
            page,
            lambda: wire.ask(op="step", ticks=60) and wire.query("battles")["battles"][0]["over"],
        )
        page.reload()
        expect(page.locator("#outcome")).to_contain_text("besiegers won: ")
        expect(panel.locator(".outcome")).to_contain_text("besiegers won: ")
        assert "won the battle" in page.locator("#marks .result").get_attribute("title")


def test_it_says_why_the_world_paused_that_the_player_died_and_that_the_world_is_new(
    page, tmp_path
):
    with serving("--data", tmp_path) as server:
        wire = open_viewer(page, server)
        expect(page.locator("#legend")).to_contain_text("In view:")
        expect(page.locator("#coverage")).to_contain_text("in view")
        page.get_by_role("radio", name="Play").click()
        click_at(page, 3, 12)
        player = until(page, lambda: page.evaluate("viewer.player"))
        expect(page.locator("#hint")).to_contain_text("WASD")
        wire.do("damage", target=player, amount=1e5)
        expect(page.locator("#player-died")).to_be_visible()

        find(page, "sentry")
        page.check("#break")
        until(page, lambda: page.evaluate("viewer.selection"))
        page.evaluate("viewer.client.request({ op: 'status' })")  # answered after the break is set
        wire.do("move", actor="sentry", to=[20, 18])
        expect(page.locator("#state")).to_contain_text("Paused · sentry went from")

    port = f"--http-port={server.ports['http_port']}"
    with serving("--data", tmp_path, port):
        expect(page.locator("#state")).to_contain_text("Paused · the world was paused when")
        expect(page.locator("#lost, #new-world")).to_have_count(0)
    with serving(port):
        expect(page.locator("#new-world")).to_contain_text("another world")
        expect(page.locator("#state")).to_contain_text("Live")
        expect(page.locator("#player-died")).to_have_count(0)


def test_the_budget_shows_its_reserved_places(page):
    with serving("frontier", "--paused") as server:
        wire = open_viewer(page, server)
        wire.ask(op="step", ticks=150)
        show_tab(page, "World")
        population = wire.query("population")
        ambient, budget = population["ambient"], population["budget"]
        stop = budget["ambient"] - budget["reserved"]
        expected = f"{ambient} of {budget['ambient']}; spawners stop at {stop}"
        expect(page.locator("#budget")).to_have_text(expected)
        room = page.locator("#population .row", has_text="Room for spawners").locator(".bar")
        expect(room).to_have_text(str(max(population["room"], 0)))
