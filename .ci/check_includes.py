"""Checks that the C library's includes point down, and that no modules include each other.

A module is a `.c` file and its `.h` file. Usage: check_includes.py native/src
"""

import re
import sys
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

# A folder may include itself and the folders before it.
FOLDERS = [
    "core",
    "map",
    "navigation",
    "perception",
    "movement",
    "combat",
    "positions",
    "groups",
    "population",
    "replication",
    "simulation",
]
INCLUDE = re.compile(r'^\s*#\s*include\s*"(.*?)"', re.MULTILINE)
# A declaration of a function that is not static. `make format` starts it in the first column.
PROTOTYPE = re.compile(r"^(?!static\b|typedef\b)\w[\w ]*[ *](\w+)\([^;{]*\);", re.MULTILINE)


def faults(root: Path) -> Iterator[str]:
    files = {
        path.relative_to(root).as_posix(): path.read_text("utf-8") for path in root.rglob("*.[ch]")
    }
    needs: dict[str, set[str]] = {}
    for name, text in sorted(files.items()):
        folder, module = name.partition("/")[0], name[:-2]
        if folder not in FOLDERS:
            yield f"{name}: should be in one of the folders {', '.join(FOLDERS)}"
            continue
        for header in INCLUDE.findall(text):
            if header not in files:
                yield f'{name}: should include "{header}" as "folder/file.h"'
            elif header.partition("/")[0] in FOLDERS[FOLDERS.index(folder) + 1 :]:
                yield f"{name}: includes {header}, which is in a higher folder"
            elif header[:-2] != module:
                needs.setdefault(module, set()).add(header[:-2])
        # Such a prototype would let a module call another without including it.
        for function in PROTOTYPE.findall(text):
            definition = rf"^\w[\w ]*[ *]{function}\([^;{{]*\{{"
            if not re.search(definition, files.get(f"{module}.c", ""), re.MULTILINE):
                yield f"{name}: declares {function}, which {module}.c does not define"
    try:
        TopologicalSorter(needs).prepare()
    except CycleError as error:
        yield f"a cycle of includes: {' -> '.join(reversed(error.args[1]))}"


if __name__ == "__main__":
    sys.exit("\n".join(faults(Path(sys.argv[1]))) or 0)
