"""A plugin on a server, through a kill and a restart."""

from wire import Wire, field, garrison, serving

PLUGIN = """
from dataclasses import dataclass

from garrison.systems.plugins import Command, Query, System, command, component, query, system


@component("tally")
@dataclass
class Tally:
    ticks: int = 0


@system("counting")
class Counting(System):
    def process(self):
        tally = self.game.singleton(Tally)
        assert tally.ticks != {fails_at}
        tally.ticks += 1


@command("skip")
class Skip(Command):
    by: int

    def apply(self, game):
        game.singleton(Tally).ticks += self.by


@query("tally")
class TallyQuery(Query):
    def apply(self, game):
        return game.singleton(Tally).ticks
"""


def test_its_state_is_recovered_and_a_mended_system_runs_again(tmp_path):
    plugin = tmp_path / "counting.py"
    stored = field(tmp_path), "--paused", "--data", tmp_path / "data"
    plugin.write_text(PLUGIN.format(fails_at=105))
    with serving(*stored, "--plugin", plugin, killed=True, failing=True) as server:
        wire = Wire(server)
        assert garrison("send", "skip", "by=100", "--to", server.address).returncode == 0
        wire.ask(op="step", ticks=10)
        assert garrison("send", "tally", "--to", server.address).stdout.strip() == "105"
        wire.ask(op="save")
    refused = garrison("serve", *stored, "--port=0")
    assert refused.returncode and "the plugin counting, with the component tally" in refused.stderr
    plugin.write_text(PLUGIN.format(fails_at=-1))
    with serving(*stored, "--plugin", plugin) as server:
        wire = Wire(server)
        wire.ask(op="step", ticks=10)
        assert wire.query("tally") == 115
