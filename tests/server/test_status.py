"""`status` says why a world is paused, and what became of the edits to its files."""

import resource
import sys

import pytest

from wire import Wire, field, garrison, serving, status, until

SENTRY = {"type": "soldier", "name": "sentry", "side": "red", "at": [50, 1]}


def test_a_pause_says_why(tmp_path):
    with serving(field(tmp_path), "--paused") as server:
        wire = Wire(server)
        assert status(wire)["pause"]["why"] == "start"
        wire.ask(op="resume")
        assert status(wire)["pause"] is None
        wire.ask(op="pause")
        assert status(wire)["pause"]["why"] == "client"

        sentry = wire.do("spawn", **SENTRY)["result"]["id"]
        wire.ask(op="break", actor="sentry")
        wire.ask(op="step", ticks=30)
        step = wire.query("actor", actor="sentry")["step"]
        text = f"sentry went from no step to {step}"
        assert status(wire)["pause"] == {"why": "breakpoint", "text": text, "actor": sentry}
        wire.ask(op="step")
        assert status(wire)["pause"]["why"] == "client"
        assert "result" in wire.do("damage", target="sentry", amount=1e6)
        wire.ask(op="step", ticks=30)
        assert status(wire)["pause"]["text"] == "sentry died"


def test_a_recording_is_paused_at_its_start_and_at_its_end(tmp_path):
    garrison("run", field(tmp_path), "--seconds=1", "--record", tmp_path / "one.rec")
    with serving(tmp_path / "one.rec", verb="view") as server:
        wire = Wire(server)
        assert (status(wire)["pause"]["why"], status(wire)["reload"]) == ("start", None)
        wire.ask(op="step", ticks=99)
        assert (status(wire)["pause"]["why"], status(wire)["clock"]) == ("end", 30)
        wire.ask(op="seek", tick=3)
        assert status(wire)["pause"]["why"] == "client"


def test_a_clients_pause_outlives_a_kill_but_not_a_resume_or_a_restore(tmp_path):
    scenario, data = field(tmp_path), tmp_path / "data"

    def why_then(op, *options):
        with serving(scenario, "--data", data, *options, killed=True) as server:
            pause = status(wire := Wire(server))["pause"]
            wire.ask(op=op)
        return pause and pause["why"]

    assert why_then("step", "--paused") == "start"
    assert why_then("pause") is None
    assert why_then("step") == "restart"
    assert garrison("backup", data, tmp_path / "copy").returncode == 0
    assert why_then("resume") == "restart"
    assert why_then("pause") is None
    assert garrison("restore", tmp_path / "copy", data).returncode == 0
    assert why_then("status") is None


@pytest.mark.skipif(sys.platform != "linux", reason="needs prlimit")
def test_a_pause_is_remembered_on_a_full_disk(tmp_path):
    arguments = field(tmp_path), "--data", tmp_path / "data"
    with serving(*arguments, killed=True) as server:
        wire = Wire(server)
        resource.prlimit(server.pid, resource.RLIMIT_FSIZE, (1024, 1024))
        assert wire.do("spawn", **SENTRY)["code"] == "storage"
        assert wire.ask(op="pause")["result"] == {"paused": True}
    with serving(*arguments) as server:
        assert status(Wire(server))["pause"]["why"] == "restart"


def test_a_mistake_in_the_files_is_shown_until_it_is_mended(tmp_path):
    with serving(field(tmp_path), "--paused") as server:
        wire = Wire(server)
        field(tmp_path, "[types.soldier]\nhelth = 500\n")
        error = until(lambda: status(wire)["reload"]["error"])
        assert "field.toml:" in error and "helth" in error
        field(tmp_path, "[types.soldier]\nhealth = 500\n")
        until(lambda: not status(wire)["reload"]["error"])
        mended = {"error": None, "count": 1, "changed": ["types"], "ignored": [], "notes": []}
        assert status(wire)["reload"] == mended


def test_an_edit_is_ignored_for_as_long_as_the_files_have_it(tmp_path):
    with serving(path := field(tmp_path), "--paused", "--no-watch") as server:
        wire = Wire(server)

        def reloaded():
            wire.ask(op="reload")
            return status(wire)["reload"]

        field(tmp_path, actors=[SENTRY])
        assert reloaded().items() >= {"count": 1, "ignored": ["actors"]}.items()
        field(tmp_path)
        assert reloaded().items() >= {"count": 1, "ignored": []}.items()
        path.write_text(path.read_text().replace("." * 59, "." * 62))
        assert any(note.startswith("The map is now 63 by") for note in reloaded()["notes"])
        path.write_text("[")
        assert "field.toml" in reloaded()["error"]
