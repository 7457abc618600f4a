"""The shipped scenarios show a game just what they showed when they were pinned."""

import json

import pins
import pytest

RUNS = pins.runs()


@pytest.mark.parametrize("name", RUNS)
def test_a_run_is_as_it_was_pinned(name):
    pinned = json.loads(pins.FILE.read_text())
    assert RUNS[name]() == pinned[name], "if behaviour was meant to change, run `make pins`"
