"""Takes the manual's pictures of the viewer again: `make pictures`. It needs Chromium and pngquant.

With `--survey DIR`, it takes every shipped scenario on a wide and a narrow screen instead, and
lists what overlaps or is cut off.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

from browsing import click_at, open_viewer, show_tab
from garrison.config import shipped_scenarios
from tools import need
from wire import garrison, serving

DOCS = Path(__file__).parents[2] / "docs"
FAULTS = Path(__file__).with_name("layout.js").read_text()
WIDE, NARROW = {"width": 1360, "height": 800}, {"width": 390, "height": 664}
# Long enough for the slowest poll, and for the timeline.
SETTLE_MS = 2000


class Shot:
    """A paused scenario, and the page that shows it."""

    def __init__(self, page, wire):
        self.page, self.wire = page, wire

    def run(self, seconds):
        """In short runs, so that the page gets every event."""
        for _ in range(round(seconds * 2)):
            self.wire.ask(op="step", ticks=self.wire.welcome["rate"] // 2)

    def run_until(self, done):
        for _ in range(1200):
            if found := done():
                return found
            self.run(0.5)
        raise AssertionError("the scenario no longer gives this picture")

    def select(self, actor):
        self.page.evaluate("id => viewer.select(id)", self.wire.query("actor", actor=actor)["id"])

    def look(self, at, scale):
        moved = "([[x, y], scale]) => Object.assign(viewer.camera, { x, y, scale }) && null"
        self.page.evaluate(moved, [at, scale])
        self.page.wait_for_timeout(500)

    def at(self, actor):
        record = self.wire.query("actor", actor=actor)
        return record["x"], record["y"]


@contextmanager
def shooting(browser, scenario, screen=WIDE):
    with (
        serving(scenario, "--paused") as server,
        closing(browser.new_page(viewport=screen)) as page,
    ):
        yield Shot(page, open_viewer(page, server))


def viewer(shot):
    shot.wire.do("spawn", type="player", side="raiders", name="hero", at=[17, 24])
    shot.run(14)
    shot.page.evaluate("viewer.timeline.wind(2.5 * 30)")
    shot.select("rounds")
    expect(shot.page.locator("#history .cause").first).to_be_visible()


def tree(shot):
    shot.wire.do("spawn", type="player", side="raiders", name="hero", at=[17, 24])
    shot.run(1.5)
    shot.select("sentry")
    show_tab(shot.page, "Tree")
    return shot.page.locator("aside")


def village(shot):
    shot.wire.do("set_hour", hour=21)
    shot.run(50)
    shot.page.get_by_role("radio", name="Play").click()
    click_at(shot.page, 38, 28)
    expect(shot.page.locator("#hint")).to_contain_text("WASD")
    shot.page.keyboard.press("k")
    shot.select("smith")
    shot.run(0.5)


def stealth(shot):
    shot.wire.do("force_gait", actor="thief", gait="run")
    shot.run_until(lambda: "find_" in (shot.wire.query("actor", actor="yardman")["step"] or ""))
    shot.run(1)
    shot.select("yardman")


def combat(shot):
    shot.look(shot.at("hero"), 36)
    shot.run(6.5)
    shot.look(shot.at("hero"), 36)


def battles(shot):
    shot.run(50)
    groups = shot.wire.query("groups")
    shot.look([sum(one[axis] for one in groups) / len(groups) for axis in "xy"], 4.5)
    busy = next(one for one in groups if one["target"])
    shot.page.evaluate("group => viewer.selectGroup(group)", busy["group"])
    show_tab(shot.page, "Battles")


def sieges(shot):
    shot.run(52)
    ways = [entry["at"] for entry in shot.wire.query("sieges")[0]["entries"]]
    shot.look([sum(way[axis] for way in ways) / len(ways) for axis in (0, 1)], 4.5)
    show_tab(shot.page, "Battles")


def packs(shot):
    def thieves_flee():
        found = {pack["name"]: pack for pack in shot.wire.query("packs")}
        return found["thieves"]["behaviour"] == "flee" and found

    found = shot.run_until(thieves_flee)
    places = [found[name]["at"] for name in ("thieves", "choir")]
    shot.look([sum(axis) / 2 for axis in zip(*places, strict=True)], 40)


def population(shot):
    shot.run(23.5)
    x, y = shot.at("warden")
    shot.look([x - 18, y + 12], 14)
    show_tab(shot.page, "World")


def positions(shot):
    shot.run(1)
    shot.select("sniper")
    show_tab(shot.page, "Knows")


def perch(folder):
    """The scenario on the page that has the picture."""
    text = re.search(r"```toml\n(.*?)```", (DOCS / "positions.md").read_text(), re.DOTALL)[1]
    (path := folder / "perch.toml").write_text(text)
    return path


def shrink(picture):
    options = ["--force", "--strip", "--speed=1", "--nofs", "--output", picture]
    subprocess.run([need("pngquant"), *options, picture], check=True)


def take_keep(browser, folder):
    """This one is not of the viewer, but of `run --picture`."""
    drawn = folder / "keep.svg"
    garrison("run", "keep", "--seconds=60", "--picture", drawn).check_returncode()
    with closing(browser.new_page(viewport={"width": 1100, "height": 1400})) as page:
        page.set_content(drawn.read_text())
        page.locator("svg").first.screenshot(path=DOCS / "keep.png")
    shrink(DOCS / "keep.png")


def take_all(browser, folder, names):
    scenarios = {
        viewer: "outpost",
        tree: "outpost",
        village: "village",
        stealth: "stealth",
        combat: "brawl",
        battles: "field-battle",
        sieges: "siege",
        packs: "dungeon",
        population: "frontier",
        positions: perch(folder),
    }
    for pose, scenario in scenarios.items():
        if not names or pose.__name__ in names:
            with shooting(browser, scenario) as shot:
                part = pose(shot) or shot.page
                shot.page.mouse.move(0, 0)
                shot.page.wait_for_timeout(SETTLE_MS)
                part.screenshot(path=(picture := DOCS / f"{pose.__name__}.png"))
            shrink(picture)
    if not names or "keep" in names:
        take_keep(browser, folder)


def survey(browser, folder, names):
    faults = []
    for scenario in names or shipped_scenarios():
        with shooting(browser, scenario) as shot:
            shot.run(30)
            npcs = [one for one in shot.wire.query("actors") if one["alive"] and one["step"]]
            shot.select(max(npcs, key=lambda one: bool(one["target"]))["id"])
            for name, screen in (("wide", WIDE), ("narrow", NARROW)):
                shot.page.set_viewport_size(screen)
                shot.page.wait_for_timeout(SETTLE_MS)
                shot.page.screenshot(path=folder / f"{scenario}-{name}.png")
                faults += [f"{scenario}, {name}: {one}" for one in shot.page.evaluate(FAULTS)]
    return "\n".join(faults) or None


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="Only these pictures, or these scenarios.")
    parser.add_argument("--survey", type=Path, metavar="DIR")
    given = parser.parse_args()
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        path = need("chromium", "chromium-browser", "google-chrome")
        browser = playwright.chromium.launch(executable_path=path)
        if given.survey:
            given.survey.mkdir(parents=True, exist_ok=True)
            return survey(browser, given.survey, given.names)
        return take_all(browser, Path(folder), given.names)


if __name__ == "__main__":
    sys.exit(main())
