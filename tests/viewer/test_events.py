"""Events read as English, and the filter and Find lead to what was asked for."""

import re

import pytest
from playwright.sync_api import expect

from browsing import browser, find, open_viewer, page, until  # noqa: F401
from garrison.server import World
from garrison.systems.core import EVENTS
from scenes import SMALLER
from wire import serving

WORDS = """async (events) => {
    const { wordsFor } = await import("./events/wording.js");
    return events.map((event) => wordsFor({ actors: [{ id: 1, name: "sentry" }], ...event }));
}"""
SENTENCES = "async () => (await import('./events/sentences.js')).SENTENCES"


@pytest.fixture(scope="module")
def realm():
    with serving("realm", f"--npcs={SMALLER['realm']}", "--paused") as server:
        yield server


def camera(page):
    return page.evaluate("[viewer.camera.x, viewer.camera.y]")


def test_every_kind_of_event_has_sentences_that_name_only_its_own_fields(page, realm):
    open_viewer(page, realm)
    sentences = page.evaluate(SENTENCES)
    assert sentences.keys() == EVENTS.keys() - EVENTS.plugins.keys()
    for kind, texts in sentences.items():
        named = re.findall(r"\{[~@]?(\w+)\}|(\w+)=", " ".join(texts))
        assert {"".join(pair) for pair in named} <= {"actor", *EVENTS[kind].fields}, kind

    events = []
    for scenario in ("brawl", "dungeon", "pit", "siege", "village"):
        run = World.load(scenario, npcs=SMALLER.get(scenario)).step(900)
        events += {str([v for v in e.values() if type(v) is str]): e for e in run}.values()
    for event, text in zip(events, page.evaluate(WORDS, events), strict=True):
        assert not re.search(r"undefined|null|\d\.\d{3}|[{}\[\]]|^(\S+ #\d+|sentry): ", text), event


def test_the_wording_of_some_events(page, realm):
    open_viewer(page, realm)
    way = {"kind": "entry_point", "entry": "gate", "city": "Ely", "id": 2}
    expected = {
        "sentry took the lure": {"kind": "lure", "actor": 1, "what": "lure", "state": "taken"},
        "sentry hit actor #2 for 3.7": {"kind": "hit", "actor": 1, "target": 2, "damage": 3.7333},
        "a stretch of wall fell": {"kind": "piece", "what": "wall", "state": "destroyed"},
        "work began on way 2 into Ely, by gate": way | {"state": "started"},
        "way 2 into Ely, by gate, is open": way | {"state": "open"},
        "way 2 into Ely, by gate, has closed": way | {"state": "closed"},
        "sentry: got fed (grams 2.3)": {"kind": "got_fed", "actor": 1, "grams": 2.2888},
        "the door {by}$& was locked": {"kind": "door", "door": "{by}$&", "state": "locked"},
    }
    assert page.evaluate(WORDS, list(expected.values())) == list(expected)


def test_a_refusal_reads_as_a_sentence(page, realm):
    open_viewer(page, realm)
    expected = {
        "shoot: actor: has no gun": "The actor has no gun.",
        "group_pour: group: it is not on a wall": "The group is not on a wall.",
        "spawn: at: [1, 2] is in a wall": "[1, 2] is in a wall.",
    }
    words = "async (all) => all.map((await import('./events/wording.js')).refusalInWords)"
    assert page.evaluate(words, list(expected)) == list(expected.values())


def test_the_filter_matches_kinds_works_under_the_pointer_and_a_click_goes_there(page):
    with serving("--paused") as server:
        wire = open_viewer(page, server)
        wire.do("lure", at=[5, 30])
        wire.do("door", door=wire.query("things")[0]["name"], state="open")
        wire.do("suspend", actor="sentry")
        wire.do("damage", target="sentry", amount=1e5)
        wire.do("relate", sides=["watch", "raiders"], relation="neutral")
        wire.ask(op="step", ticks=1)
        rows = page.locator("#feed .what")
        expect(rows.filter(has_text="sentry died")).to_have_count(1)
        # Under the pointer the list takes in nothing new, so the last event must be there first.
        expect(rows.filter(has_text="now neutral")).to_have_count(1)

        rows.first.hover()
        page.fill("#filter", "relation")
        expect(rows).to_have_text(["watch and raiders are now neutral"])
        page.fill("#filter", "thrown")
        rows.first.click()
        assert camera(page) == [5, 30]

        wire.do("lure", at=[6, 30])
        expect(page.locator("#coverage")).to_contain_text("1 newer")
        expect(rows).to_have_count(1)
        page.mouse.move(0, 0)
        expect(rows).to_have_count(2)


def test_find_goes_to_groups_spawners_packs_and_nodes_that_are_out_of_view(page, realm):
    wire = open_viewer(page, realm)
    name, node = next(iter(wire.query("map")["nodes"].items()))
    for place in (wire.query("spawners")[0], wire.query("packs")[0], node | {"name": name}):
        find(page, place["name"].upper())
        until(page, lambda at=place["at"][:2]: camera(page) == pytest.approx(at, abs=0.01))

    group = wire.query("groups")[-1]
    page.fill("#name", f"group {group['group']}")
    page.get_by_role("option").filter(has_text="group").first.click()
    expect(page.locator("#title")).to_contain_text(f"Group {group['group']}")
    assert camera(page) == pytest.approx([group["x"], group["y"]], abs=0.01)
    page.fill("#name", "no such name")
    expect(page.locator("#found")).to_have_text("Nothing has that name.")
