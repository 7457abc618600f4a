"""The examples in the docs run, and the reference is the one that the code would write."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from garrison.server import World
from wire import serving

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.DOTALL | re.MULTILINE)
# A block that starts with a file's name in a comment is saved under it.
NAMED = re.compile(r"(?:#|//|<!--) (\S+\.(?:py|toml|mjs|tmx))( -->)?\n")
# What a reader runs by hand: these install, wait for ever or measure.
BY_HAND = re.compile(r"^(make |pip |source |garrison (serve|bench|watch$)).*", re.MULTILINE)
RUNNERS = {"python": [sys.executable, "-c"], "sh": ["bash", "-euc"]}


@pytest.mark.parametrize("page", [p for p in PAGES if "```" in p.read_text()], ids=lambda p: p.name)
def test_examples_run(page, tmp_path):
    tools = {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    (tmp_path / "protocol").symlink_to(ROOT / "protocol")
    with serving("--speed=10") as server:
        for language, code in BLOCK.findall(page.read_text()):
            if named := NAMED.match(code):
                (tmp_path / named[1]).write_text(code.replace("7700", str(server.port)))
            elif language == "toml":
                (tmp_path / "block.toml").write_text(code)
                World.load(tmp_path / "block.toml", audit=True).step(90)
            elif language != "text":
                script = BY_HAND.sub("", re.sub(r" +#.*", "", code)) if language == "sh" else code
                script = script.replace("7700", str(server.port))
                script = script.replace("garrison send ", f"garrison send --to {server.address} ")
                command = [*RUNNERS[language], script.replace(".venv/bin/", "")]
                subprocess.run(
                    command, cwd=tmp_path, env=os.environ | tools, check=True, timeout=120
                )


def test_the_reference_is_up_to_date():
    written = subprocess.check_output(
        [sys.executable, "-m", "garrison.server.tools.reference"], text=True
    )
    assert (ROOT / "docs" / "reference.md").read_text() == written, "run `make docs`"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
