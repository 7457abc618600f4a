"""`make fuzz` is run seldom, so this keeps its targets working."""

import subprocess
import sys
from pathlib import Path

from garrison.native import _core


def test_each_target_runs_a_case(tmp_path):
    # It writes its last case beside the library.
    (library := tmp_path / Path(_core.__file__).name).symlink_to(_core.__file__)
    command = [sys.executable, Path(__file__).with_name("fuzz"), library, "--seconds=0"]
    said = subprocess.check_output(command, text=True, timeout=120)
    assert said.count(": 1 cases") == said.count(" 0 faults") == 4
