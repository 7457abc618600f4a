"""The JavaScript client, in Node."""

import os
import re
import subprocess
from pathlib import Path

from garrison.systems.stage.fields import FIELDS
from wire import serving

HERE = Path(__file__).parent


def test_it_mirrors_packed_frames_and_reconnects_without_losing_or_repeating_anything():
    env = os.environ | {"GARRISON_TOKEN": "a-token-for-node"}
    with serving("skirmish", "--npcs=100", "--paused", env=env) as server:
        command = ["node", HERE / "client_check.mjs", str(server.port)]
        assert subprocess.check_output(command, text=True, timeout=60, env=env) == "mirrored\n"


def test_its_declarations_have_every_field_of_an_actor():
    text = (HERE.parents[1] / "protocol" / "js" / "garrison.d.mts").read_text()
    declared = re.findall(r"^  (\w+):", text[: text.index("interface Thing")], re.MULTILINE)
    assert sorted(declared) == sorted(field.name for field in FIELDS["actors"])
