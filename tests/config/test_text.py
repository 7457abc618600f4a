"""Every kind of file reads the same, however an editor saved it."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from garrison.config.loading.text import decode
from garrison.server import ScenarioError, World

LAYER = {"type": "tilelayer", "name": "collision", "data": [0, 1]}
SIZES = {"width": 2, "height": 1, "tilewidth": 8, "tileheight": 8}
FILES = {
    "a.toml": '# größe\n[map]\nrows = [".#"]\n',
    "a.map": "type octile\nheight 1\nwidth 2\nmap\n.@\n",
    "a.tmj": json.dumps(SIZES | {"layers": [LAYER], "class": "兵"}, indent=1, ensure_ascii=False),
    "a.tmx": """<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE map SYSTEM "map.dtd">
<map class="兵" width="2" height="1" tilewidth="8" tileheight="8">
<layer name="collision"><data encoding="csv">
0,1
</data></layer></map>""",
}
ENCODINGS = ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"]


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("encoding", ENCODINGS[:3])
@pytest.mark.parametrize(("mark", "newline"), [("", "\r"), ("\ufeff", "\r\n")])
def test_each_format_in_each_encoding(tmp_path, name, encoding, mark, newline):
    (tmp_path / name).write_text(mark + FILES[name], encoding, newline=newline)
    assert World.load(tmp_path / name).query({"what": "map"})["rows"] == [".#"]


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(
    st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\r\n\0"))),
    st.sampled_from(ENCODINGS),
    st.sampled_from(["", "\ufeff"]),
    st.sampled_from(["\n", "\r\n", "\r"]),
)
def test_any_text_comes_back(lines, encoding, mark, newline):
    lines = ["# first", *lines]
    assert decode((mark + newline.join(lines)).encode(encoding)) == "\n".join(lines)


@pytest.mark.parametrize("mark", [b"", b"\xef\xbb\xbf"])
def test_a_legacy_encoding_is_refused_at_its_line(tmp_path, mark):
    (tmp_path / "a.toml").write_bytes(mark + "[map]\n\n#é\n".encode("cp1252"))
    with pytest.raises(ScenarioError, match=r"a\.toml:3: is not UTF-8 text"):
        World.load(tmp_path / "a.toml")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("size =\u00a0[2, 2]", "no-break space"),
        ("file = \u201ca.map\u201d", "left double quotation"),
    ],
)
def test_a_pasted_character_that_breaks_toml_is_named(tmp_path, line, cause):
    (tmp_path / "a.toml").write_text(f"[map]\n{line}\n", "utf-8")
    with pytest.raises(ScenarioError, match=rf"a\.toml:2: is not valid TOML.* has a {cause}"):
        World.load(tmp_path / "a.toml")
