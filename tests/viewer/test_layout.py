"""Everything on the page can be reached and read, on any screen."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from browsing import browser, find, open_viewer, page, show_tab, until  # noqa: F401
from wire import Wire, serving

FAULTS = Path(__file__).with_name("layout.js").read_text()
SCREENS = {"laptop": (1366, 650), "tablet": (820, 1100), "phone": (390, 664), "turned": (844, 390)}


@pytest.fixture(scope="module")
def siege():
    with serving("siege", "--npcs=300", "--paused") as server:
        Wire(server).ask(op="step", ticks=1500)
        yield server


def resize(page, screen):
    page.set_viewport_size(dict(zip(("width", "height"), SCREENS[screen], strict=True)))
    # The page hears of its new size a little later, and is laid out in the frame after that.
    until(page, lambda: page.evaluate("[innerWidth, innerHeight]") == list(SCREENS[screen]))
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")


def box(page, selector):
    return page.locator(selector).bounding_box()


def test_nothing_overlaps_or_is_cut_off_on_any_tab_of_any_screen(page, siege):
    wire = open_viewer(page, siege)
    figure = next(one for one in wire.query("actors") if one["alive"] and one["group"])
    find(page, f"#{figure['id']}")
    expect(page.locator("#history")).to_be_visible()
    page.get_by_role("radio", name="Spawn").click()
    for screen in SCREENS:
        resize(page, screen)
        for tab, filled in (
            ("State", "#group"),
            ("Tree", "#tree .running"),
            ("Knows", "#knowledge h3"),
            ("Events", "#coverage"),
            ("Battles", "#battles-tab .way"),
            ("World", "#timings .row"),
        ):
            show_tab(page, tab)
            expect(page.locator(filled).first).to_be_visible()
            assert page.evaluate(FAULTS) == [], (screen, tab)

        page.get_by_role("button", name="Overlays").click()
        page.locator("#overlays input").last.click()
        assert page.evaluate(FAULTS) == [], screen
        page.keyboard.press("Escape")


def test_the_check_of_the_layout_finds_what_is_cut_off_and_what_overlaps(page, siege):
    open_viewer(page, siege)
    page.evaluate("document.querySelector('#step').style.marginLeft = '-20px'")
    page.evaluate("document.querySelector('#state').style.width = '20px'")
    faults = " ".join(page.evaluate(FAULTS))
    assert "overlaps step" in faults and "cut off: state" in faults


def test_state_and_events_are_both_in_sight_and_the_tree_folds_what_does_not_matter(page):
    with serving("--paused") as server:
        resize(page, "laptop")
        wire = open_viewer(page, server)
        wire.do("spawn", type="player", side="raiders", name="hero", at=[17, 24])
        wire.ask(op="step", ticks=30)
        find(page, "sentry")
        show_tab(page, "Tree")
        for part in ("#stack", "#tree .running", "#feed .event"):
            expect(page.locator(part).first).to_be_in_viewport()
        entries = [one["entry"] for one in wire.query("why", actor="sentry")["entries"]]
        assert page.locator("#tree > *").count() < len(entries) / 3

        flee = page.locator("#tree .row", has_text="flee")
        expect(flee).to_have_count(0)
        page.locator("#tree .fold", has_text="flee").click()
        expect(flee).to_contain_text("is not afraid")
        page.check("#whole-tree")
        expect(page.locator("#tree .fold")).to_have_count(0)
        assert set(entries) <= set(page.locator("#tree .row > :first-child").all_text_contents())


def test_a_phone_has_room_for_the_inspector_and_hints_leave_the_map_clear(page):
    with serving("--paused") as server:
        resize(page, "phone")
        open_viewer(page, server)
        page.get_by_role("radio", name="Play").click()
        page.locator("#map").click(position={"x": 60, "y": 100})
        expect(page.locator("#hint")).to_contain_text("WASD")
        assert box(page, "footer")["height"] < box(page, "#map")["height"] / 6
        find(page, "sentry")
        expect(page.locator("#stack")).to_be_in_viewport()
        assert box(page, "aside")["height"] > 230
        page.click("#enlarge")
        assert box(page, "aside")["height"] > 360
        page.get_by_role("button", name="Keys").click()
        expect(page.locator("#keys")).to_contain_text("lure")
        assert page.evaluate(FAULTS) == []


def test_only_the_overlays_that_a_world_has_are_offered_and_choices_are_kept(page, siege):
    open_viewer(page, siege)
    expect(page.locator("#overlays h3", has_text="Sieges")).to_have_count(1)
    with serving("--paused") as server:
        open_viewer(page, server)
        page.get_by_role("button", name="Overlays").click()
        page.get_by_label("Everyone's sight").check()
        groups = page.locator("#overlays h3").all_text_contents()
        assert "Senses" in groups and not {"Sieges", "Battles", "Packs"} & set(groups)
        page.reload()
        expect(page.get_by_label("Everyone's sight")).to_be_checked()


def test_the_timeline_narrows_with_its_lanes_before_it_is_drawn_again(page, siege):
    wire = open_viewer(page, siege)
    find(page, f"#{next(one for one in wire.query('actors') if one['alive'])['id']}")
    expect(page.locator(".track > span").first).to_be_attached()
    beyond = """() => {
        const lanes = document.querySelector("#lanes");
        lanes.style.width = "100px";
        const lefts = [...lanes.querySelectorAll(".track > span, #marks > *")];
        return Math.max(...lefts.map((one) => one.offsetLeft + one.offsetWidth)) - 100;
    }"""
    assert page.evaluate(beyond) < 15
