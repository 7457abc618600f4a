"""The check that `make lint` runs on the shipped steps catches any use of what is not public."""

import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
# Each line that ends in a comment is a fault, and the check's message has the comment's text.
SAMPLE = """
import math
import esper  # imports esper
from pydantic import Field
from pydantic import BaseModel  # imports BaseModel
from garrison.native import enumeration  # imports enumeration
from garrison.systems.steps import Npc, Step, StepTuning, Wake
from garrison.systems.steps import combat  # imports combat
from ..core import Actor  # imports Actor


class Sample(Step[StepTuning]):
    def helper(self, npc: Npc, untyped) -> None:
        npc.nodes.near(math.pi)[0].name.upper()
        npc.type.body.radius, npc.game.hour, Wake.TIME, self.tuning, self.helper
        npc.slot  # Npc.slot
        npc._systems  # Npc._systems
        npc.band  # Npc.band
        world = npc.game
        world.tick  # Game.tick
        [other.handle for other in npc.enemies()]  # Npc.handle
        npc.target and npc.target.frame  # Npc.frame
        npc.nodes._npc  # Nodes._npc
        npc.type.combat.behaviours  # CombatProfile.behaviours
        npc.type.model_dump()  # CharacterType.model_dump
        self._state_type  # Sample._state_type
        npc.__class__  # Npc.__class__
        untyped.slot  # whose type is not known
        npc.state.x  # whose type is not known
        getattr(npc, "slot")  # uses getattr
"""


def test_the_check_reports_each_fault_and_nothing_else(tmp_path):
    (sample := tmp_path / "sample.py").write_text(SAMPLE)
    command = [sys.executable, ".ci/check_steps.py", sample]
    run = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    lines = enumerate(SAMPLE.splitlines(), 1)
    wanted = {number: line.partition("  # ")[2] for number, line in lines if "  # " in line}
    reported = [line.split(":", 2)[1:] for line in run.stdout.splitlines()]
    assert run.returncode == 1 and [int(number) for number, _ in reported] == list(wanted)
    assert [text for number, text in reported if wanted[int(number)] not in text] == []
