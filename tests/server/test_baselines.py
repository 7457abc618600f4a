"""The comparisons with other libraries, with a stand-in for each so that nothing is fetched."""

import json
import os
import subprocess
import sys

import pytest

from garrison.server.tools.baselines import comparisons, programs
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
    return {cells[0]: cells[1:] for cells in lines if cells}


def test_each_ratio_is_the_peers_figure_over_ours(calls, tmp_path, monkeypatch):
    monkeypatch.setenv("GARRISON_DATA", str(tmp_path / "real"))
    write_town(tmp_path, 40)
    table = rows("ratios", "--npcs=40", "--maps", tmp_path, "--limit=5")
    assert table["yuka 0.7.8"] == ["40", "900.0", "1.0", "1.00 to 1.00", "3", "17", "0.5"]
    for name in ("Garrison", "Garrison, 2 threads"):
        assert float(table[name][2]) == round(900 / float(table[name][1]), 2)
    ours, theirs, ratio, _, optimal = table["seeded-town"]
    assert (theirs, float(ratio), optimal) == ("7.0", round(7 / float(ours), 2), "5 and 4 of 5")
    size = float(table["Garrison, compact"][1])
    assert 0 < float(table["Garrison, compact"][4]) < float(table["Garrison, packed"][4])
    assert float(table["@colyseus/schema 5.0.34, quantised"][2]) == round(11 / size, 2)
    ours, theirs, ratio, _, _, bake = table["keep"]
    assert (theirs, bake, float(ratio)) == ("7.0", "250", pytest.approx(7 / float(ours), rel=0.05))
    levels = [cells for case, cells in table.items() if case.endswith((", ms", "per tick"))]
    assert len(levels) == 8 and all(float(times) > 0 for _, _, times in levels)
    installs = [line.split()[-1] for line in calls.read_text().splitlines() if line[:3] == "npm"]
    assert installs == ["yuka@0.7.8", "@colyseus/schema@5.0.34", "recast-navigation@0.43.1"]
    assert not (tmp_path / "real").exists()


def test_the_plot_is_given_the_figures_of_the_table(calls, tmp_path):
    table = rows("cost", "--npcs=500", "--plot", tmp_path / "cost.svg")
    drawn = json.loads(calls.read_text().partition("cost.svg ")[2])["lines"]
    assert len(drawn) == 3
    assert drawn == {name: [[int(table[name][0]), float(table[name][1])]] for name in drawn}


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
    comparisons.run_interleaved(
        "", {name: lambda name=name: order.append(name) for name in "ab"}, 3
    )
    assert "".join(order) == "ababab"


def test_a_ratio_is_of_the_median_runs():
    ours, theirs = ([{"cost": cost} for cost in costs] for costs in ((1, 9, 2), (8, 6, 30)))
    assert comparisons.ratio_columns(ours, theirs, "cost")["ratio"] == 4


def test_a_peer_that_cannot_be_installed_is_one_line_and_is_tried_again(calls, tmp_path):
    (tmp_path / "npm").write_text("#!/bin/sh\nexit 7\n")
    done = baselines("ratios", "--only=skirmish")
    assert done.returncode == 1 and done.stderr.endswith("yuka@0.7.8 failed with status 7\n")
    assert not (programs.YUKA.folder / "installed").exists()
