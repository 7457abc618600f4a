"""The viewer on a recording, behind tokens."""

import os
import sqlite3
from contextlib import closing

from playwright.sync_api import expect

from browsing import browser, click_at, page  # noqa: F401
from garrison.server import World
from wire import garrison, serving

TOKENS = {"GARRISON_TOKEN": "for+the/game=%1", "GARRISON_VIEWER_TOKEN": "only-to-look-at"}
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


def test_a_token_opens_a_recording_that_is_wound_both_ways_and_explained(page, tmp_path):
    scenario, recording = tmp_path / "raid.toml", tmp_path / "raid.rec"
    scenario.write_text(SCENARIO)
    assert garrison("run", scenario, "--seconds=6", "--record", recording).returncode == 0
    world = World.load(scenario)
    world.step(120)
    sentry, why = world.actor("sentry"), world.why("sentry")
    assert sentry["step"] != "idle"

    asked, sent = [], []
    page.on("request", lambda request: asked.append(request.url))
    page.on("websocket", lambda link: (asked.append(link.url), link.on("framesent", sent.append)))
    with serving(recording, verb="view", env=os.environ | TOKENS) as server:
        address = f"http://127.0.0.1:{server.ports['http_port']}/"
        page.goto(address)
        expect(page.locator("#refused")).to_contain_text("needs a token")
        page.goto(f"{address}#token=not-the-right-one")
        expect(page.locator("#refused")).to_contain_text("does not know this token")

        page.goto(f"{address}#token={TOKENS['GARRISON_TOKEN']}")
        expect(page.locator("#length")).to_have_text("of 180 (6.0 s)")
        expect(page.locator("#inexact")).to_be_hidden()
        expect(page.get_by_role("radio", name="Spawn")).to_be_disabled()
        assert page.url == address
        expect(page.locator("#legend")).to_contain_text("watch")
        page.locator("#scrub").fill("120")
        expect(page.locator("#clock")).to_contain_text("tick 120")
        click_at(page, sentry["x"], sentry["y"])
        expect(page.locator("#stack")).to_have_text(" › ".join(why["stack"]))  # noqa: RUF001
        expect(page.locator("#history .row").first).to_contain_text(why["history"][-1]["reason"])

        page.fill("#seek", "30")
        page.press("#seek", "Enter")
        expect(page.locator("#stack")).to_contain_text("idle")
        page.click("#step")
        expect(page.locator("#feed")).to_contain_text("hero spawned")
        page.locator("#scrub").fill("5")
        expect(page.locator("#feed")).not_to_contain_text("hero spawned")
        expect(page.locator("#legend")).not_to_contain_text("raiders")
    assert any(b"packed" in message for message in sent)
    assert TOKENS["GARRISON_TOKEN"] not in server.logs + "".join(asked)

    with closing(sqlite3.connect(recording)) as db, db:
        db.execute("UPDATE facts SET value = 'another' WHERE name = 'build'")
    with serving(recording, verb="view", env=os.environ | TOKENS) as server:
        page.goto(f"http://127.0.0.1:{server.ports['http_port']}/#token=only-to-look-at")
        expect(page.locator("#inexact")).to_be_visible()
        expect(page.get_by_role("radio", name="Spawn")).to_be_disabled()
        expect(page.locator("#legend")).to_contain_text("watch")
        click_at(page, 26.5, 18.5)
        expect(page.locator("#actor-summary")).to_contain_text("sentry")
        page.locator("#scrub").fill("20")
        expect(page.locator("#clock")).to_contain_text("tick 20")
        expect(page.locator("#notice")).to_be_hidden()
