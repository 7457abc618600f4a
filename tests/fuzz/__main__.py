"""Feeds the readers damaged input, with the C library built under the sanitizers: `make fuzz`."""

import argparse
import faulthandler
import importlib.util
import itertools
import random
import sys
import tempfile
import time
import traceback
from pathlib import Path

TARGETS = ("frames", "snapshots", "maps", "meshes")
HANG_SECONDS = 60


def use_library(path):
    spec = importlib.util.spec_from_file_location("garrison.native._core", path)
    sys.modules[spec.name] = importlib.util.module_from_spec(spec)


def fuzz(name, options, folder):
    """Returns how many different faults it met. A sanitizer's report ends the process."""
    target, faults, accepted = importlib.import_module(name).Target(folder), set(), 0
    deadline, last = time.monotonic() + options.seconds, options.library.with_name("last-case")
    for tried, case in enumerate(itertools.count(options.first), 1):
        again = f'make fuzz FUZZ="{name} --seed={options.seed} --first={case} --seconds=0"'
        last.write_text(again + "\n")
        faulthandler.dump_traceback_later(HANG_SECONDS, exit=True)
        try:
            accepted += target.attempt(random.Random(f"{options.seed} {case}"))
        except Exception as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            if (fault := (type(error), place.filename, place.lineno)) not in faults:
                faults.add(fault)
                print(again, "".join(traceback.format_exception(error, limit=-3)), sep="\n")
        faulthandler.cancel_dump_traceback_later()
        if time.monotonic() > deadline:
            print(f"{name}: {tried} cases, {accepted} accepted, {len(faults)} faults")
            break
    return len(faults)


def main():
    parser = argparse.ArgumentParser(prog="fuzz", description=__doc__)
    parser.add_argument("library", type=Path, help="the sanitized build, which make gives")
    parser.add_argument("targets", nargs="*", help=f"of {', '.join(TARGETS)}; by default, all")
    parser.add_argument("--seconds", type=float, default=40, help="for each target")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--first", type=int, default=0, help="the case to start at")
    options = parser.parse_intermixed_args()
    if unknown := set(options.targets) - set(TARGETS):
        parser.error(f"no such target: {', '.join(sorted(unknown))}")
    use_library(options.library)
    sys.path.append(str(Path(__file__).parents[1]))  # the targets use the tests' helpers
    print(f"After a crash, {options.library.with_name('last-case')} has the command to repeat it.")
    with tempfile.TemporaryDirectory() as folder:
        faults = [fuzz(name, options, Path(folder)) for name in options.targets or TARGETS]
    sys.exit(any(faults))


main()
