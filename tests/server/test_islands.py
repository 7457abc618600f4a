"""What `check` says about a level: its floors, and the ground that nobody can reach."""

import json

import pytest
from click.testing import CliRunner
from level_files import LevelFile, load, save

from garrison.server.cli.authoring import check

SOLDIER = '[[actors]]\ntype = "soldier"\nside = "a"\nat = {}\n'


def terrace(height):
    """A yard of 80 square metres, and a terrace of 16."""
    level = LevelFile()
    level.sheet((0, 12), (0, 8), 0)
    level.box((0, 4), (0, 4), (0, height))
    return level


@pytest.mark.parametrize(
    ("height", "settings", "areas"),
    [
        (0.5, "", []),
        (3, "", [16]),
        (3, SOLDIER.format([9, 4]), [16]),
        (9, SOLDIER.format([2, 2]), [80]),
        (1.5, SOLDIER.format([2, 2]), []),
        (3, 'links.l = { kind = "ladder", start = [5, 2], end = [3, 2, 3] }', []),
        (3, 'links.l = { kind = "jump", start = [3, 2], end = [5, 2], one_way = true }', [16]),
        (3, "nodes = { a.at = [9, 4], b.at = [2, 2] }", []),
    ],
)
def test_an_island_is_reported_unless_someone_is_on_it_or_has_a_way(
    tmp_path, height, settings, areas
):
    warnings = load(tmp_path, terrace(height), settings)._warnings()
    assert [warning.message.partition(" m2 at [")[0] for warning in warnings] == [
        f"nobody can reach the island of {area}" for area in areas
    ]


def test_check_counts_floors_and_lists_the_largest_islands_first(tmp_path):
    level = LevelFile()
    level.sheet((0, 40), (0, 12), 0)
    for number in range(7):
        level.sheet((5 * number, 5 * number + 3), (0, 3 + number), 3)
    level.sheet((0, 1), (0, 1), 6)
    result = CliRunner().invoke(check, [str(save(tmp_path, level)), "--json"])
    report = json.loads(result.stdout)
    messages = [warning["message"] for warning in report["warnings"]]
    assert report["floors"] == 3
    assert [message.split()[6] for message in messages[:5]] == ["27", "24", "21", "18", "15"]
    assert messages[5:] == ["nobody can reach 2 more, of 21 m2 in all"]
