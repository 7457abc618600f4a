"""A plugin with the bugs that users write. A server loads it with --plugin."""

import logging
import os
import re
import sys
import warnings
from collections import Counter
from pathlib import Path

from garrison.systems.core import COMMANDS
from garrison.systems.core.commands import Command
from garrison.systems.steps import Step, StepTuning, Wait, step


def cursed():
    """While the file that CURSE names is there, so that a test can mend the cause."""
    return Path(os.environ.get("CURSE", "/nowhere")).exists()


@step("spin")
class Spin(Step[StepTuning]):
    """Never returns from its second tick, while cursed."""

    def start(self, npc):
        return Wait(seconds=1)

    def resume(self, npc, woke):
        if cursed() and os.environ.get("IN_ONE_CALL"):
            Path(os.environ["CURSE"]).with_suffix(".struck").touch()
            re.match("(a+)+b", "a" * 99)
        while cursed():
            pass
        return Wait(seconds=1)


@step("noisy")
class Noisy(Step[StepTuning]):
    """Complains in every way that Python has."""

    def start(self, npc):
        logging.getLogger("studio").warning("by %s", "logging")
        logging.getLogger("studio").info("by a bad format: %d", "x")
        print("by printing", file=sys.stderr)
        warnings.warn("by warnings", stacklevel=1)
        raise ValueError("by raising")


@step("erratic")
class Erratic(Step[StepTuning]):
    """Keeps odd things, and now and then fails."""

    def start(self, npc):
        return self.resume(npc, None)

    def resume(self, npc, woke):
        cell, luck = tuple(map(int, npc.position)), npc.random()
        npc.state.setdefault("cells", Counter())[cell] += 1
        npc.state.setdefault("seen", set()).add(int(luck * 10))
        if luck < 0.02:
            npc.state["self"] = npc
        elif luck < 0.04:
            raise KeyError(cell)
        elif luck < 0.06:
            raise SystemExit
        npc.go_to((cell[0] + len(npc.state["seen"]) - 5, cell[1] + npc.state["cells"][cell] % 3))
        return Wait(seconds=0.3)


class Hang(Command):
    """Stands for a bug of Garrison's own, as does the next."""

    def apply(self, game):
        while cursed():
            pass


class HalfDone(Command):
    """Changes the world, and then raises."""

    def apply(self, game):
        at = next(game.actors).position
        COMMANDS["spawn"](type="player", side="ghosts", at=at).apply(game)
        raise KeyError("a bug")


class Unsendable(Command):
    """Has a result that msgpack cannot hold."""

    def apply(self, game):
        return {"what": object()}


if os.environ.get("BUGGY_COMMANDS"):
    COMMANDS.update(hang=Hang, half_done=HalfDone, unsendable=Unsendable)
