"""Several worlds: their list, and following an actor from one to another."""

import os
import re

from clusters import Cluster
from playwright.sync_api import expect

from browsing import browser, click_at, find, open_viewer, page, until  # noqa: F401
from scenes import open_ground, scene_text
from wire import Wire, serving

MARKUP = "<img src=x onerror=alert(1)> & #1"
GAME, VIEWER, ADMIN = "a-token-for-a-game", "a-token-for-a-viewer", "a-token-for-an-admin"
TOKENS = {"GARRISON_TOKEN": GAME, "GARRISON_VIEWER_TOKEN": VIEWER, "GARRISON_ADMIN_TOKEN": ADMIN}


def scenarios(folder):
    """A yard, 12 m wide, whose east end leads to the world `cave`, and a cave that is 30 m wide."""
    ground = {
        "areas": {"east": {"rect": [10, 0, 12, 4]}},
        "exits": {"east": {"world": "cave", "at": [20, 3], "chase": 0}},
    }
    yard = scene_text("a........... b........... ............ ............", ground=ground)
    (folder / "yard.toml").write_text(yard)
    (folder / "cave.toml").write_text(scene_text("xyz" + open_ground(30, 6)[3:]))
    return folder / "yard.toml", f"--scenarios={folder}"


def expect_world(page, name, width):
    expect(page.locator("#world-name")).to_have_text(name)
    expect(page).to_have_title(f"{name} · Garrison")
    assert page.evaluate("new URLSearchParams(location.search).get('world')") == name
    until(page, lambda: page.evaluate("globalThis.viewer?.worldMap?.box[2]") == width)


def await_follow(page, who):
    """The answer to a later request shows that the server has the subscription."""
    until(page, lambda: page.evaluate(f"viewer.interest.subscription.follow === {who}"))
    page.evaluate("viewer.client.request({ op: 'status' })")


def follow(page, name):
    find(page, name)
    expect(page.locator("#title")).to_have_text(name)
    page.check("#follow")
    await_follow(page, "viewer.selected")


def test_a_world_is_chosen_from_the_list_wound_back_and_destroyed(page, tmp_path):
    with serving(*scenarios(tmp_path), "--history-seconds=60") as server:
        wire = open_viewer(page, server)
        until(page, lambda: page.evaluate("viewer.directory.worlds.length"))
        expect(page.locator("#world-name")).to_be_hidden()
        expect(page.locator("#legend")).to_contain_text("1 exit")
        assert (page.title(), "?" in page.url) == ("Garrison", False)

        wire.ask(op="create_world", name=MARKUP, scenario="cave")
        wire.do("transfer", actor="a", world=MARKUP, at=[5, 5])
        expect(page.locator("#feed")).to_contain_text(f"a left for {MARKUP}")
        expect_world(page, "main", 12)
        page.click("#world-name")
        row = page.locator("#world-rows a", has_text=MARKUP)
        expect(row.locator("span")).to_have_text([MARKUP, "main", "running", "4", "0"])
        assert page.locator("img").count() == 1
        row.click()
        expect_world(page, MARKUP, 30)

        page.click("#step-back")
        expect(page.locator("#state")).to_contain_text("The past")
        assert page.evaluate("viewer.link.past.welcome.world_name") == MARKUP

        wire.ask(op="destroy_world", name=MARKUP)
        expect(page.locator("#lost")).to_contain_text("has ended")
        page.reload()
        expect(page.locator("#lost")).to_contain_text(f"There is no world “{MARKUP}”")
        page.get_by_text("Choose another world").click()
        page.locator("#world-rows a").click()
        expect(page.locator("#legend")).to_contain_text("1 exit")


def test_the_player_comes_back_from_a_missing_world_and_then_walks_into_it(page, tmp_path):
    with serving(*scenarios(tmp_path), "--speed=2") as server:
        wire = open_viewer(page, server)
        page.get_by_role("radio", name="Play").click()
        click_at(page, 9, 2)
        expect(page.locator("#hint")).to_contain_text("WASD")
        await_follow(page, "viewer.player")
        click_at(page, 11, 2)
        expect(page.locator("#notice")).to_contain_text("your player to cave failed")
        expect(page.locator("#feed")).to_contain_text("could not go to cave, and is back")
        expect(page.locator("#hint")).to_contain_text("WASD")

        wire.ask(op="create_world", name="cave", scenario="cave")
        click_at(page, 8, 2)
        until(page, lambda: wire.query("actor", actor=page.evaluate("viewer.player"))["x"] < 9.5)
        await_follow(page, "viewer.player")
        page.keyboard.down("d")
        expect(page.locator("#notice")).to_have_text("Followed your player from main to cave.")
        expect_world(page, "cave", 30)
        until(page, lambda: page.evaluate("viewer.tools.all.Play.player?.x > 21"))
        page.keyboard.up("d")
        page.reload()
        expect(page.locator("#hint")).to_contain_text("WASD")


def test_a_viewer_follows_through_a_gateway_and_outlasts_a_drain(page, tmp_path):
    (yard, folder), options = scenarios(tmp_path), {"env": os.environ | TOKENS}
    with Cluster(tmp_path) as cluster:
        server = cluster.server("main", yard, folder, **options)
        wire = Wire(server, token=ADMIN)
        wire.ask(op="create_world", name="cave", scenario="cave")
        cluster.server("spare", yard, folder, **options)
        gateway = cluster.gateway(**options)
        page.goto(f"http://127.0.0.1:{gateway.ports['http_port']}/?world=main#token={VIEWER}")
        expect_world(page, "main", 12)

        find(page, "b")
        expect(page.locator("#title")).to_have_text("b")
        wire.do("transfer", actor="b", world="cave", at=[9, 3])
        expect(page.locator("#absent")).to_contain_text("It has left for the world cave")
        follow(page, "a")
        wire.do("move", actor="a", to=[11, 2], gait="run")
        expect(page.locator("#notice")).to_have_text("Followed a from main to cave.")
        expect_world(page, "cave", 30)
        arrived = Wire(server, token=GAME, world="cave").query("actor", actor="a")
        until(page, lambda: page.evaluate("viewer.selection?.actor.id") == arrived["id"])
        until(page, lambda: abs(page.evaluate("viewer.camera.x") - arrived["x"]) < 1)

        page.uncheck("#follow")
        await_follow(page, "undefined")
        Wire(server, token=GAME, world="cave").do("transfer", actor="a", world="main", at=[3, 3])
        expect(page.locator("#absent")).to_contain_text("It has left for the world main")
        page.get_by_text("Follow it").click()
        expect_world(page, "main", 12)
        wire.do("transfer", actor="a", world="cave", at=[3, 3])
        expect_world(page, "cave", 30)

        wire.ask(op="drain", server="main")
        expect(page.locator("#notice")).to_have_text("The world “cave” is back.")
        expect(page.locator("#lost")).to_have_count(0)
        page.click("#world-name")
        expect(page.locator("#world-rows [aria-current]")).to_have_text(re.compile("^cavespare"))
