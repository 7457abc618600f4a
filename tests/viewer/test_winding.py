"""Winding a live world back, and following causes through it."""

from playwright.sync_api import expect

from browsing import browser, find, open_viewer, page, until  # noqa: F401
from wire import serving


def test_a_cause_leads_to_who_told_at_that_moment_while_the_game_goes_on(page):
    with serving("--paused") as server:
        wire = open_viewer(page, server)
        wire.do("spawn", type="player", side="raiders", name="hero", at=[17, 24])
        wire.ask(op="step", ticks=60)
        causes = [one["cause"] for one in wire.query("why", actor="rounds")["history"]]
        told = next(one for one in causes if one and one["kind"] == "told")
        wire.do("damage", target="hero", amount=1e5)
        wire.ask(op="step", ticks=30)
        find(page, "rounds")
        expect(page.locator("#alert-track span[title^=combat]")).to_be_visible()
        expect(page.locator("#step-track span[title^=follow_route]").first).to_be_visible()
        assert "hero died" in page.locator("#marks .death").get_attribute("title")

        page.locator("#history").get_by_text("told of hero by lookout").first.click()
        expect(page.locator("#title")).to_have_text("lookout")
        expect(page.locator("#clock")).to_have_text(f"tick {told['tick']}")
        expect(page.locator("#actor-summary .cause")).to_contain_text("hero")
        expect(page.locator("#legend")).to_contain_text("raiders 1")
        expect(page.get_by_role("radio", name="Play")).to_be_disabled()
        assert wire.ask(op="status")["tick"] == 90

        wire.ask(op="resume")
        expect(page.locator("#state")).to_contain_text("The live world runs on")
        page.click("#step")
        expect(page.locator("#clock")).to_have_text(f"tick {told['tick'] + 1}")
        page.fill("#filter", "died")
        page.locator("#feed .ahead").get_by_text("hero died").click()
        expect(page.locator("#title")).to_have_text("hero")
        expect(page.locator("#actor-summary")).to_contain_text("dead")
        assert not wire.ask(op="status")["result"]["paused"]

        page.click("#back")
        expect(page.locator("#state")).to_contain_text("Live")
        expect(page.locator("#title")).to_have_text("rounds")
        expect(page.get_by_role("radio", name="Play")).to_be_enabled()
        until(page, lambda: page.evaluate("viewer.clock") > 100)
        page.fill("#filter", "")
        page.locator("#marks .alarm").first.click()
        until(page, lambda: page.evaluate("document.querySelector('#feed').scrollTop"))
        page.click("#live")
        wire.do("spawn", type="player", side="watch", name="latecomer", at=[30, 20])
        expect(page.locator("#feed")).to_contain_text("latecomer spawned")


def test_a_cause_from_before_a_load_never_leads_into_the_abandoned_run(page, tmp_path):
    with serving("--paused", "--data", tmp_path) as server:
        wire = open_viewer(page, server)
        wire.do("spawn", type="player", side="raiders", name="hero", at=[17, 24])
        wire.ask(op="step", ticks=45)
        wire.ask(op="save", slot="quick")
        wire.ask(op="step", ticks=200)
        wire.ask(op="load", slot="quick")
        expect(page.locator("#clock")).to_have_text("tick 45")
        find(page, "rounds")
        expect(page.locator("#history .moment")).to_have_text(["saved", "saved"])
        page.locator("#history").get_by_text("told of hero by lookout").click()
        expect(page.locator("#title")).to_have_text("lookout")
        expect(page.locator("#notice")).to_contain_text("before the saved game")
        expect(page.locator("#clock")).to_have_text("tick 45")


def test_a_world_with_no_history_says_so_and_a_cause_still_leads_to_its_actor(page):
    with serving("--paused", "--history-seconds=0") as server:
        wire = open_viewer(page, server)
        wire.do("spawn", type="player", side="raiders", name="hero", at=[17, 24])
        wire.ask(op="step", ticks=60)
        expect(page.locator("#scrub")).to_be_disabled()
        find(page, "rounds")
        page.locator("#history").get_by_text("told of hero by lookout").first.click()
        expect(page.locator("#title")).to_have_text("lookout")
        expect(page.locator("#notice")).to_contain_text("cannot be wound back")
