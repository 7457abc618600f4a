"""A reload that is built ahead gives the world that a save and a restore would, or else nothing."""

import asyncio
import os
import random

import pytest
from reload_edits import assert_same, check_reload, play, random_edits, stopping_everyone
from slow_reload import slowly_reloaded

from garrison.config import shipped_scenarios
from garrison.server import CommandError, World
from garrison.server.history.ring import DEFAULT_WINDOW
from garrison.server.net.access import Tokens
from garrison.server.net.host import Host
from garrison.server.net.maintenance import Maintenance
from garrison.server.storage.crash_marker import CrashMarker
from garrison.server.storage.journal import ServerState
from garrison.server.storage.persistence import Persistence
from garrison.server.world import refitting
from scenes import SMALLER, open_ground, scene_text
from wire import garrison

SCENARIOS = sorted(shipped_scenarios())
ROUNDS = int(os.environ.get("RELOAD_ROUNDS", "1"))


@pytest.mark.parametrize("seed", range(int(os.environ.get("RELOAD_SEEDS", len(SCENARIOS)))))
def test_random_edits_give_the_world_that_the_slow_way_does(seed):
    name, rng = SCENARIOS[seed % len(SCENARIOS)], random.Random(seed)
    world = World.load(name, seed, npcs=SMALLER.get(name))
    world.step(rng.choice([30, 100, 300]))
    play(rng, 5, world)
    check_reload(rng, world, stopping_everyone(world), gives_up=True)
    for _ in range(ROUNDS):
        world = check_reload(rng, world, random_edits(rng, world), rng.random() < 0.25)


class Files:
    """A fight, whose soldiers' weapon has been edited since it began."""

    def __init__(self, tmp_path):
        self.path = tmp_path / "fight.toml"
        self.write(10)
        self.world = World.load(self.path)
        self.world.step(40)
        self.write(11)

    def write(self, damage):
        drawing = "AB.p" + open_ground(12, 3)[4:]
        self.path.write_text(scene_text(drawing, f"types.soldier.weapon.damage = {damage}"))

    def load(self):
        return World._read(self.path, None, None)


def hosted(files, work):
    async def main():
        state, persistence, tokens = ServerState(files.world), Persistence(), Tokens(None, {})
        host = Host(state, "", persistence, tokens, [], CrashMarker(""), DEFAULT_WINDOW)
        try:
            await work(host, Maintenance(host, files, 0))
        finally:
            await host.kept_history()  # or a snapshot could still be on its way
            host.cancel_tasks()
            persistence.encoder.close()

    asyncio.run(main())


@pytest.fixture(autouse=True)
def collector_left_alone(monkeypatch):
    """A host's own collector would switch the automatic one off for the tests that follow."""

    class Idle:
        def between_ticks(self):
            pass

    monkeypatch.setattr("garrison.server.net.host.process_collector", Idle)


@pytest.mark.parametrize("fault", ["bug", "disk"])
def test_a_reload_that_fails_at_its_very_end_changes_nothing(tmp_path, monkeypatch, fault):
    async def work(host, maintenance):
        before = host.world.save()
        with monkeypatch.context() as patch:
            if fault == "bug":
                patch.setattr(refitting, "run_deferred", lambda game: 1 / 0)
            else:
                patch.setattr(host, "_stores", True)
                patch.setattr(Persistence, "commit", lambda *_: "the disk is full")
            with pytest.raises(ZeroDivisionError if fault == "bug" else CommandError):
                await maintenance.reload()
        assert (host.world, host.world.save()) == (files.world, before)
        assert (await maintenance.reload())["changed"] == ["types"]
        assert_same(host.world, slowly_reloaded(World.restore(before), host.game.scenario))

    hosted(files := Files(tmp_path), work)


@pytest.mark.parametrize("paints", [False, True])
def test_the_world_goes_on_while_a_reload_is_made_ready(tmp_path, paints):
    async def work(host, maintenance):
        twin, reloading = (
            World.restore(host.world.save()),
            asyncio.create_task(maintenance.reload()),
        )
        began, number = twin.tick, 0
        while host.world is files.world:
            number += 1
            commands = [{"do": "spawn", "type": "soldier", "side": "watch", "at": [8, 1]}]
            commands += [{"do": "remove", "actor": 3 + number}] * (number % 10 > 0)
            if paints:  # each plan is then out of date by the time that it is ready
                commands.append(
                    {"do": "set_cells", "rect": [11, 2, 12, 3], "height": number / 1000}
                )
            for command in commands:
                assert host.run_command({"command": command})[2] == twin.command(command)
            host.tick()
            twin.step()
            await asyncio.sleep(0)
            assert not (reloading.done() and reloading.exception())
        await reloading
        assert twin.tick > began + 1
        assert_same(host.world, slowly_reloaded(twin, host.game.scenario))

    hosted(files := Files(tmp_path), work)


def test_the_benchmark_reloads_as_often_as_it_says():
    done = garrison("bench", "outpost", "--seconds=0.1", "--reloads=1", "--json")
    assert '"edits_applied": 2' in done.stdout
