"""Moving AI maps."""

import pytest

from garrison.server import ScenarioError, World

MAP = "type octile\nheight 2\nwidth 4\nmap\n.G@T\nSW.O\n"


def rows_of(path):
    return World.load(path).query({"what": "map"})["rows"]


@pytest.mark.parametrize(
    "text",
    [
        MAP,
        MAP.replace("\n", "\r\n").strip(),
        "\ufeff" + MAP,
        MAP.replace("\n", " \n\n"),
        MAP.replace("t 2", "t\t2"),
    ],
)
def test_a_map_reads_the_same_however_it_was_saved(tmp_path, text):
    (tmp_path / "a.map").write_text(text, encoding="utf-8", newline="")
    assert rows_of(tmp_path / "a.map") == ["..##", ".=.#"]


def test_a_map_is_found_beside_the_file_that_names_it_and_takes_the_legend(tmp_path):
    (tmp_path / "maps").mkdir()
    (tmp_path / "maps" / "a.map").write_text(MAP)
    (tmp_path / "maps" / "base.toml").write_text('map.file = "a.map"')
    (tmp_path / "top.toml").write_text(
        'extends = "maps/base.toml"\nmap.legend.T = { hiding = true }'
    )
    assert rows_of(tmp_path / "top.toml")[0] == "..#T"


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ("SW.O", "SW.", "6: map: ragged row: it has 3 cells, and should have 4"),
        ("SW.O", "SW.Z", '6: map: unknown glyph "Z" in column 3'),
        ("SW.O\n", "", "4: map: has 1 rows, and its header says 2"),
        ("width 4", "width four", '3: width: should be a whole number above 0, not "four"'),
        ("width 4", "widht 4", '3: unknown header "widht" (did you mean "width"?)'),
        ("width 4", "width 5000", "3: width: 5000 by 2 cells is past limits.map_side (4096)"),
        ("width 4\n", "", "3: width: is required"),
    ],
)
def test_a_wrong_map_is_named_with_its_line(tmp_path, old, new, fault):
    (tmp_path / "a.map").write_text(MAP.replace(old, new))
    with pytest.raises(ScenarioError) as caught:
        World.load(tmp_path / "a.map")
    assert f"a.map:{fault}" in str(caught.value)
