"""The check that `make lint` makes of the C library's includes."""

import subprocess
import sys
from pathlib import Path

import pytest

CHECK = Path(__file__).parents[2] / ".ci" / "check_includes.py"
SOUND = {
    "core/base.h": "",
    "map/map.h": '#include "core/base.h"\nint map_width(void);\n',
    "map/map.c": '#include "map/map.h"\nint map_width(void) { return 1; }\n',
    "map/ray.h": '#include "map/map.h"\n',
    "combat/melee.h": '#include "map/ray.h"\n',
}


def check(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    done = subprocess.run([sys.executable, CHECK, folder], capture_output=True, text=True)
    return done.returncode, done.stderr


def test_includes_that_point_down_pass(tmp_path):
    assert check(tmp_path, SOUND) == (0, "")


@pytest.mark.parametrize(
    ("name", "added", "said"),
    [
        ("map/ray.c", '#include "combat/melee.h"', "includes combat/melee.h, which is in a higher"),
        ("map/map.c", '#include "map/ray.h"', "map/map -> map/ray"),
        ("map/ray.c", '#include "map.h"', 'should include "map.h" as "folder/file.h"'),
        ("core/base.c", "int map_width(void);", "declares map_width, which core/base.c does not"),
        ("stray.c", "", "stray.c: should be in one of the folders core, map"),
    ],
)
def test_a_fault_fails_the_check_and_is_named(tmp_path, name, added, said):
    status, errors = check(tmp_path, SOUND | {name: f"{SOUND.get(name, '')}{added}\n"})
    assert status == 1 and said in errors and errors.count("\n") == 1
