"""`timeline` sums up a world's past, and `events` searches a recording."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest
from past_wire import indexed

from garrison.server.history.tracks import MAX_CHANGES, _thinned
from scenes import open_ground, scene_text
from wire import Wire, garrison, serving

TICKS = 660
ALARMED = {"areas": {"keep": {"rect": [0, 0, 9, 3], "alarm": {"side": "red"}}}}


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    """A recording of three stretches, and all its events."""
    folder = tmp_path_factory.mktemp("recorded")
    options = "--npcs=60", f"--seconds={TICKS / 30}", "--record=fight.rec", "--events=all.jsonl"
    assert garrison("run", "skirmish", *options, cwd=folder).returncode == 0
    return folder / "fight.rec", list(map(json.loads, (folder / "all.jsonl").open()))


@pytest.fixture(scope="module")
def viewer(recorded):
    with serving(recorded[0], verb="view") as server:
        wire = Wire(server)
        assert wire.ask(op="events")["result"]["indexed"] < 1
        indexed(wire, op="timeline")
        yield wire


def find(wire, **request):
    return wire.ask(op="events", **request)["result"]


def seqs(events):
    return [event["seq"] for event in events]


def test_events_are_found_anywhere_in_a_recording(recorded, viewer):
    events = recorded[1]
    deaths = [event for event in events if event["kind"] == "died"]
    assert find(viewer)["total"] == len(events) > 2048
    assert seqs(find(viewer, limit=500)["events"]) == seqs(events[-500:])
    found = find(viewer, kinds=["died"], limit=500)["events"]
    assert [{key: one[key] for key in deaths[0]} for one in found] == deaths

    middle = deaths[len(deaths) // 2]["tick"]
    before, after = (find(viewer, limit=300, **{key: middle}) for key in ("before", "after"))
    assert seqs(before["events"]) == seqs(one for one in events if one["tick"] <= middle)[-300:]
    assert seqs(after["events"]) == seqs(one for one in events if one["tick"] > middle)[:300]
    assert before["total"] == len(events)


def test_a_search_matches_kinds_texts_and_actors(recorded, viewer):
    events, victim = recorded[1], find(viewer, kinds=["died"], after=0)["events"][0]["actors"][0]

    def total(*terms):
        return find(viewer, match=list(terms))["total"]

    def count(*kinds):
        return sum(event["kind"] in kinds for event in events)

    assert total(["DIED", "called for"]) == count("died", "called_for_help")
    assert total(["hit"], ["melee"]) == sum(one.get("damage_kind") == "melee" for one in events)
    assert total(["died"], [victim["type"]], [victim["side"]], [f"#{victim['id']}"]) >= 1
    assert total(["d.ed"]) == total(["died"], ["nobody"]) == total(["\0"], ["nobody"]) == 0
    assert total(["#1"]) == find(viewer, actor=1)["total"] > 0
    own = [
        event
        for event in events
        if victim["id"] in (*map(event.get, ("actor", "target", "by")), *event.get("told", ()))
    ]
    assert seqs(find(viewer, actor=victim["id"], limit=500)["events"]) == seqs(own)
    (removal,) = find(viewer, actor=victim["id"], kinds=["removed"])["events"]
    assert removal["actors"] == [victim] and len(removal["where"]) == 2


def test_a_search_keeps_to_one_group(tmp_path):
    options = "--npcs=100", "--seconds=8", "--record=field.rec", "--events=all.jsonl"
    assert garrison("run", "field-battle", *options, cwd=tmp_path).returncode == 0
    events = [one for one in map(json.loads, (tmp_path / "all.jsonl").open()) if "group" in one]
    groups = {event["group"] for event in events} - {None}
    assert len(groups) > 1
    with serving(tmp_path / "field.rec", verb="view") as server:
        indexed(wire := Wire(server), op="events")
        for group in (*groups, 9999):
            own = [event for event in events if event["group"] == group]
            assert seqs(find(wire, group=group, limit=500)["events"]) == seqs(own)


def test_marks_count_every_death_once(recorded, viewer):
    deaths = [event for event in recorded[1] if event["kind"] == "died"]
    for first, last, buckets in ((0, TICKS, 400), (0, TICKS, 1), (250, 449, 7)):
        marks = viewer.ask(op="timeline", first=first, last=last, buckets=buckets)["result"][
            "marks"
        ]
        by_bucket = {}
        for event in (one for one in deaths if first <= one["tick"] <= last):
            bucket = (event["tick"] - first) * buckets // (last - first + 1)
            by_bucket.setdefault(bucket, []).append(event["seq"])
        expected = [(each[0], len(each)) for each in by_bucket.values()]
        assert [(mark["event"]["seq"], mark["count"]) for mark in marks] == expected != []
    assert viewer.ask(op="timeline", first=10**15)["result"]["marks"] == []


def test_a_track_is_what_seeking_shows(viewer):
    victim = find(viewer, kinds=["died"], after=330)["events"][0]["actor"]
    track = viewer.ask(op="timeline", actor=victim, first=250)["result"]["track"]
    steps, alerts, present = [], [], []
    for clock in range(250, TICKS + 1):
        viewer.ask(op="seek", tick=clock)
        if actor := viewer.ask(op="query", what="actor", actor=victim).get("result"):
            present.append(clock)
            for changes, value in ((steps, actor["step"]), (alerts, actor["alert"])):
                if not changes or changes[-1][1] != value:
                    changes.append([clock, value])
    assert track == {"steps": steps, "alerts": alerts, "from": present[0], "to": present[-1]}
    nobody = {"steps": [], "alerts": [], "from": None, "to": None}
    assert viewer.ask(op="timeline", actor=10**9)["result"]["track"] == nobody


def test_a_long_track_is_thinned():
    changes = [[clock, str(clock % 7)] for clock in range(30_000)]
    with pytest.raises(StopIteration) as end:
        work = _thinned(changes)
        while True:
            next(work)
    thinned = end.value.value
    assert MAX_CHANGES / 2 < len(thinned) <= MAX_CHANGES
    assert (thinned[0], thinned[-1]) == (changes[0], changes[-1])


@pytest.mark.parametrize(
    ("request_", "key"),
    [
        ({"op": "timeline", "buckets": 0}, "buckets"),
        ({"op": "timeline", "first": 5, "last": 4}, "first"),
        ({"op": "timeline", "actor": -1}, "actor"),
        ({"op": "timeline", "actor": "nobody"}, "actor"),
        ({"op": "events", "limit": 501}, "limit"),
        ({"op": "events", "match": ["died"]}, "match"),
        ({"op": "events", "match": [[]]}, "match"),
        ({"op": "events", "kinds": ["dyed"]}, "kinds"),
    ],
)
def test_a_bad_request_is_named(viewer, request_, key):
    assert key in viewer.ask(**request_)["message"]


def test_a_damaged_stretch_of_another_builds_recording_is_a_gap(recorded, tmp_path):
    shutil.copy(recorded[0], file := tmp_path / "damaged.rec")
    with closing(sqlite3.connect(file)) as db, db:
        db.execute("UPDATE facts SET value = 'another' WHERE name = 'build'")
        db.execute("UPDATE snapshots SET body = x'00' WHERE tick = 300")
    with serving(file, verb="view") as server:
        wire = Wire(server)
        found = indexed(wire, op="events")
        assert found["gaps"] == [[300, 600]]
        assert found["total"] == sum(not 300 < event["tick"] <= 600 for event in recorded[1])
        assert wire.ask(op="seek", tick=400)["code"] == "storage"
        assert wire.ask(op="seek", tick=650)["result"] == {"tick": 650}


def test_the_benchmarks_run(tmp_path):
    garrison("run", "outpost", "--seconds=1", "--record", tmp_path / "short.rec")
    seeks = json.loads(garrison("bench", tmp_path / "short.rec", "--seeks=1", "--json").stdout)
    assert seeks["index"]["events"] > 0
    cost = json.loads(garrison("bench", "outpost", "--seconds=1", "--history=1", "--json").stdout)
    assert (cost["off"]["kept_seconds"], cost["on"]["kept_seconds"]) == (0, 1)


def test_a_live_timeline_marks_deaths_and_rising_alarms(tmp_path):
    guard = {"type": "soldier", "name": "guard", "side": "red", "at": [5, 1]}
    (scenario := tmp_path / "keep.toml").write_text(
        scene_text(open_ground(9, 3), "", ALARMED, [guard])
    )
    with serving(scenario, "--paused") as server:
        wire = Wire(server)
        for level in ("high", "low"):
            wire.ask(op="step", ticks=2)
            assert "result" in wire.do("set_alarm", area="keep", level=level)
        wire.do("damage", target="guard", amount=1e6)
        wire.do("remove", actor="guard")
        wire.ask(op="step", ticks=2)
        alarm, death = wire.ask(op="timeline")["result"]["marks"]
        assert (alarm["class"], alarm["clock"], alarm["event"]["level"]) == ("alarm", 2, "high")
        assert (death["class"], death["clock"], death["count"]) == ("death", 4, 1)
        assert death["event"]["actors"][0]["name"] == "guard"
        assert death["event"]["where"] == pytest.approx([5, 1], abs=1)
