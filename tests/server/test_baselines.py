"""The comparisons with other libraries, with a stand-in for each so that nothing is fetched."""

import json
import math
import os
import subprocess
import sys

import pytest

from garrison.server.tools.baselines import crowd, figures, machine, programs, ticks
from garrison.server.tools.baselines.crowd_plan import Plan, plan_crowd
from garrison.server.tools.baselines.crowd_quality import judge
from garrison.server.tools.baselines.town import write_town

# One answer serves for every peer.
PEER = {
    "npcs": 40,
    "us_per_npc_tick": 900.0,
    "deaths": 3,
    "hits": 17,
    "engaged_share": 0.5,
    "ms_per_path": 7.0,
    "optimal": 4,
    "bake_ms": 250.0,
    "seconds": 0.6,
    "waiting": 2.5,
    "samples": [[[walker, 0, legs * (walker < 7)] for walker in range(40)] for legs in (0, 1)],
    "quantised": {"bytes_per_changed_entity": 11.0},
    "float32": {"bytes_per_changed_entity": 22.0},
}


@pytest.fixture
def calls(tmp_path, monkeypatch):
    """The file in which each stand-in notes how it was called."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    log, pythons = tmp_path / "calls", []
    for library in (programs.W9, programs.MATPLOTLIB):
        (library.folder / "bin").mkdir(parents=True)
        (library.folder / "installed").touch()
        pythons.append(library.folder / "bin/python")
    for path in (tmp_path / "npm", tmp_path / "node", *pythons):
        path.write_text(f"#!/bin/sh\necho {path.name} \"$@\" >>{log}\necho '{json.dumps(PEER)}'\n")
        path.chmod(0o755)
    return log


def baselines(*arguments):
    command = [sys.executable, "-m", "garrison.server.tools.baselines", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)


def rows(*arguments):
    done = baselines(*arguments, "--rounds=1", "--seconds=0.5")
    assert done.returncode == 0, done.stderr
    lines = ([cell.strip() for cell in line.split("|")[1:-1]] for line in done.stdout.splitlines())
    table = {}
    for name, *cells in filter(None, lines):
        table.setdefault(name, []).extend(cells)
    return table


def number(cell):
    return float(cell.replace(",", ""))


def about(value):
    """Allows for the rounding of the cells."""
    return pytest.approx(value, rel=0.05)


def test_each_ratio_is_the_peers_figure_over_ours(calls, tmp_path, monkeypatch):
    monkeypatch.setenv("GARRISON_DATA", str(tmp_path / "real"))
    write_town(tmp_path, 40)
    table = rows("ratios", "--npcs=40", "--maps", tmp_path, "--limit=5")
    assert table["yuka 0.7.8"] == ["40", "900.00", "1.00", "3", "17", "0.50"]
    for name in ("Garrison", "Garrison, 2 threads"):
        assert number(table[name][2]) == about(900 / number(table[name][1]))
    ours, theirs, ratio, optimal = table["seeded-town"]
    assert (theirs, number(ratio), optimal) == ("7.0000", about(7 / number(ours)), "5 and 4 of 5")
    size = number(table["Garrison, compact"][1])
    assert 0 < number(table["Garrison, compact"][4]) < number(table["Garrison, packed"][4])
    assert number(table["@colyseus/schema 5.0.34, quantised"][2]) == about(11 / size)
    ours, theirs, ratio, _, bake = table["keep"]
    assert (theirs, bake, number(ratio)) == ("7.0000", "250", about(7 / number(ours)))
    cost, ratio, *_ = table["Garrison, movement alone"]
    assert number(ratio) == about(1000 / number(cost))
    assert table["DetourCrowd, tuned"][:4] == ["1,000.00", "1.00", "1.00", "7"]
    levels = [cells for case, cells in table.items() if case.endswith((", ms", "per tick"))]
    assert len(levels) == 8 and all(number(times) > 0 for _, _, times in levels)
    installs = [line.split()[-1] for line in calls.read_text().splitlines() if line[:3] == "npm"]
    assert installs == ["yuka@0.7.8", "recast-navigation@0.43.1", "@colyseus/schema@5.0.34"]
    assert not (tmp_path / "real").exists()


def test_the_plot_is_given_the_figures_of_the_table(calls, tmp_path):
    table = rows("cost", "--npcs=500", "--plot", tmp_path / "cost.svg")
    drawn = json.loads(calls.read_text().partition("cost.svg ")[2])["lines"]
    assert len(drawn) == 3
    for name, points in drawn.items():
        assert points == [pytest.approx(list(map(number, table[name][:2])), abs=0.006)]


def test_the_cost_of_players_is_read_from_a_server_and_a_gateway():
    table = rows(
        "players",
        "--npcs=40",
        "--gateway-clients=4",
        "--only=gateway",
        "--players",
        "--gateway-speed=1",
    )
    assert table["gateway"][0] == "4" and float(table["gateway"][2]) > 0
    idle, gross, net = (float(cells[0]) for name, cells in table.items() if name[:6] == "world,")
    assert net == pytest.approx(gross - idle / 4, abs=0.2)


def test_runs_alternate():
    order = []
    figures.run_interleaved("", {name: lambda name=name: order.append(name) for name in "ab"}, 3)
    assert "".join(order) == "ababab"


def test_a_ratio_is_the_median_of_those_within_each_round():
    ours, theirs = ([{"cost": cost} for cost in costs] for costs in ((1, 3, 2), (8, 6, 30)))
    assert str(figures.ratio(theirs, ours, "cost")) == "8.00 (2.00 to 15.00)"


def test_tables_of_ticks_share_one_baseline_in_each_round(monkeypatch):
    ran = []

    def ours(_bench, scenario, *options):
        npcs, _, threads = (int(option.partition("=")[2]) for option in options)
        ran.append((scenario, npcs, threads))
        return PEER | {
            "npcs": npcs - 1,
            "us_per_npc_tick": npcs / 4,
            "tick_ms": {"p50": 6, "p99": 9},
            "kb_per_npc": 7,
        }

    monkeypatch.setattr(ticks, "garrison", ours)
    monkeypatch.setattr(programs.Library, "run", lambda *_: ran.append("peer") or PEER)
    _, realm, scale = (
        [[str(cell) for cell in row.values()] for row in table]
        for table in ticks.tables(ticks.TABLES, 40, 1, 2)
    )
    each = ["peer", ("skirmish", 40, 1), ("skirmish", 40, 2)]
    each += [("realm", npcs, 2) for npcs in (80, 160, 240)]
    assert ran == 2 * [*each, ("skirmish", 400, 1), ("realm", 40, 1), ("realm", 400, 1)]
    assert realm[2] == ["240", "239", "6.0", "9.0", "1.50", "36.0", "0.25", "7.00"]
    assert scale[3] == ["realm, 400", "399", "100.00", "10.00", "9.00", "7.00"]


def test_the_processor_is_named_with_its_numbers():
    text = "cpu family\t: 26\nmodel\t\t: 2\nmodel name\t: AMD EPYC\n\nmodel\t\t: 9\n"
    assert machine.processor(text) == "AMD EPYC (cpu family 26, model 2)"
    assert machine.processor("")


def test_a_crowd_is_judged_by_its_progress_and_overlaps():
    ends = [((9, 0), (0, 0)), ((9, 0), (0, 0)), ((5, 5), (0, 5))]
    plan = Plan(16, [], [(0, 0), (1, 0), (4, 5)], ends, timed_ticks=10)
    samples = [[(0, 0, 0), (1, 0, 0), (4, 5, 0)], [(0.5, 0, 0), (1, 0, 0), (4.5, 5, 1)]]
    assert judge(plan, samples) == pytest.approx(
        {"arrivals": 1, "progress": 50, "held_up": 50, "overlaps": 1000 / 6, "depth_cm": 10}
    )


def test_the_crowd_walks_its_plan_alike_with_senses_and_without(tmp_path):
    plan = plan_crowd(200, 4)
    alone, whole = (crowd.walk(plan, tmp_path, whole)["samples"] for whole in (False, True))
    assert alone == whole
    quality = judge(plan, alone)
    assert quality["arrivals"] > 10 and 70 < quality["progress"] < 100
    assert all(
        math.dist(start, now[:2]) < 4 for start, now in zip(plan.starts, alone[0], strict=True)
    )
    assert not any(
        left < x < right and top < y < bottom
        for left, top, right, bottom in plan.blocks
        for sample in alone
        for x, y, _ in sample
    )


def test_a_peer_that_cannot_be_installed_is_one_line_and_is_tried_again(calls, tmp_path):
    (tmp_path / "npm").write_text("#!/bin/sh\nexit 7\n")
    done = baselines("ratios", "--only=skirmish")
    assert done.returncode == 1 and done.stderr.endswith("yuka@0.7.8 failed with status 7\n")
    assert not (programs.YUKA.folder / "installed").exists()
