"""The viewer on a recording, and behind tokens."""

import os
import sqlite3
import subprocess
from contextlib import closing
from shutil import copy
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from browsing import browser, click_at, find, open_viewer, page  # noqa: F401
from garrison.server import World
from tools import need
from wire import garrison, serving

TOKENS = {"GARRISON_TOKEN": "for+the/game=%41%1", "GARRISON_VIEWER_TOKEN": "only-to-löök-%41t"}
SCENARIO = """
extends = "outpost"
[[script]]
time = 1.0
do = "spawn"
type = "player"
side = "raiders"
name = "hero"
at = [17, 24]
"""


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    (scenario := tmp_path_factory.mktemp("raid") / "raid.toml").write_text(SCENARIO)
    file = scenario.with_suffix(".rec")
    assert garrison("run", scenario, "--seconds=25", "--record", file).returncode == 0
    return file


def test_a_recording_is_searched_wound_both_ways_and_explained(page, recording):
    world = World.load(recording.with_suffix(".toml"))
    world.step(120)
    sentry, why = world.actor("sentry"), world.why("sentry")
    assert sentry["step"] != "idle"
    death = next(event for event in world.step(600) if event["kind"] == "died")

    with serving(recording, verb="view") as server:
        open_viewer(page, server)
        expect(page.locator("#length")).to_have_text("of 25.00 s")
        expect(page.locator("#inexact")).to_be_hidden()
        expect(page.get_by_role("radio", name="Spawn")).to_be_disabled()
        page.locator("#scrub").fill("120")
        expect(page.locator("#clock")).to_have_text("tick 120")
        click_at(page, sentry["x"], sentry["y"])
        expect(page.locator("#stack")).to_contain_text(why["stack"][-1])
        expect(page.locator("#history .row").first).to_contain_text(why["history"][-1]["to"])
        # What was skipped is listed, and so is what is still to come.
        page.fill("#filter", "hero spawned")
        expect(page.locator("#feed .event:not(.ahead) .what")).to_have_text(["hero spawned"])
        page.fill("#filter", "killed")
        row = page.locator("#feed .ahead", has_text="hero died, killed by")
        shown = row.locator(".moment").inner_text().removesuffix(" s")
        row.locator(".what").click()
        expect(page.locator("#clock")).to_have_text(f"tick {death['tick']}")
        expect(page.locator("#seek")).to_have_value(shown)

        page.fill("#seek", "0.5")
        page.press("#seek", "Enter")
        expect(page.locator("#absent")).to_contain_text("It has not spawned yet")
        expect(page.locator("#title")).to_have_text("hero")
        for key in ("ArrowUp", "ArrowUp", "Shift+ArrowUp", "ArrowDown"):
            page.keyboard.press(key)
        expect(page.locator("#clock")).to_have_text("tick 46")
        expect(page.locator("#seek")).to_be_focused()
        expect(page.locator("#actor-summary")).to_contain_text("player of raiders")

        page.locator("#marks .death").first.click()
        expect(page.locator("#clock")).to_have_text(f"tick {death['tick']}")
        page.locator("#scrub").fill("748")
        expect(page.locator("#clock")).to_have_text("tick 748")
        page.click("#pause")
        expect(page.locator("#clock")).to_have_text("tick 750")
        expect(page.locator("#state")).to_contain_text("end")


def test_a_search_lists_only_the_events_that_have_the_words(page, tmp_path):
    options = "--npcs=100", "--seconds=1", "--record", tmp_path / "field.rec"
    assert garrison("run", "field-battle", *options).returncode == 0
    with serving(tmp_path / "field.rec", verb="view") as server:
        open_viewer(page, server)
        for words, found in (
            ("group 1 formed", "group 1 of red was formed"),
            ("#1 spawned", "#1 "),
        ):
            page.fill("#filter", words)
            expect(page.locator("#feed .what")).to_contain_text([found])
            expect(page.locator("#coverage")).to_have_text("1 event in the whole recording.")


def test_a_viewer_searches_and_winds_a_recording_from_another_build(page, recording, tmp_path):
    with closing(sqlite3.connect(other := copy(recording, tmp_path))) as db, db:
        db.execute("UPDATE facts SET value = 'another' WHERE name = 'build'")
    with serving(other, verb="view", env=os.environ | TOKENS) as server:
        address = f"http://127.0.0.1:{server.ports['http_port']}/"
        page.goto(f"{address}#token={TOKENS['GARRISON_VIEWER_TOKEN']}")
        expect(page.locator("#inexact")).to_be_visible()
        expect(page.get_by_role("radio", name="Spawn")).to_be_disabled()
        page.fill("#filter", "died")
        page.locator("#feed").get_by_text("hero died").click()
        expect(page.locator("#actor-summary")).to_contain_text("dead")
        expect(page.locator("#notice")).to_be_hidden()


def test_tokens_work_over_tls_however_they_are_spelt_and_never_leak(browser, tmp_path):
    key, certificate = tmp_path / "key.pem", tmp_path / "cert.pem"
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost"
    made = [need("openssl"), *request.split(), "-keyout", key, "-out", certificate]
    subprocess.run(made, check=True, capture_output=True)
    page, asked, token = browser.new_page(ignore_https_errors=True), [], TOKENS["GARRISON_TOKEN"]
    page.on("request", lambda request: asked.append(request.url))
    page.on("websocket", lambda link: asked.append(link.url))
    tls = "--tls-cert", certificate, "--tls-key", key
    with serving(*tls, env=os.environ | TOKENS) as server, closing(page):
        address = f"https://127.0.0.1:{server.ports['http_port']}/"
        page.goto(address)
        expect(page.locator("#refused")).to_contain_text("needs a token")
        page.get_by_label("Token").fill(token)
        page.get_by_role("button", name="Connect").click()
        expect(page.locator("#legend")).to_contain_text("watch")
        for spelling in (token, quote(token, safe="")):
            page.goto(f"{address}#token=not-the-right-one")
            expect(page.locator("#refused")).to_contain_text("does not know this token")
            page.goto(f"{address}#token={spelling}")
            expect(page.locator("#legend")).to_contain_text("watch")
            assert page.url == address

        page.goto(f"{address}#token={TOKENS['GARRISON_VIEWER_TOKEN']}")
        expect(page.locator("#state")).to_contain_text("can only watch")
        expect(page.locator("#pause")).to_be_disabled()
        page.click("#step-back")
        expect(page.locator("#state")).to_contain_text("The past")
        expect(page.locator("#pause")).to_be_enabled()
    assert {url.split(":")[0] for url in asked} == {"https", "wss"}
    assert "for+the" not in server.logs + "".join(asked)
