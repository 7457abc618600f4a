"""A paced job takes turns with the event loop, and ends as it would have without it."""

import asyncio
import gc
import subprocess
import sys
import threading

import esper
import pytest

from garrison.config import ScenarioError
from garrison.config.pacing import beside_loop, pause_point
from garrison.server import World
from garrison.server.worlds import pacing
from garrison.server.worlds.pacing import paced


@pytest.fixture(autouse=True)
def pause_at_every_point(monkeypatch):
    monkeypatch.setattr(pacing, "TURN_SECONDS", 0)


def test_worlds_are_made_while_another_ticks_and_no_digest_changes():
    live, twin = World.load("outpost"), World.load("outpost")
    saved = World.load("keep").save()

    async def main():
        outer = esper.current_world, gc.isenabled()
        jobs = asyncio.gather(
            paced(lambda: World.load("outpost", seed=5)), paced(lambda: World.restore(saved))
        )
        while not jobs.done():
            assert (esper.current_world, gc.isenabled()) == outer
            if live.tick < 1000:
                live.step()
            await asyncio.sleep(0)
        return jobs.result()

    built, restored = asyncio.run(main())
    assert live.tick > 100
    twin.step(live.tick)
    assert live.digest() == twin.digest()
    assert built.digest() == World.load("outpost", seed=5).digest()
    assert restored.digest() == World.restore(saved).digest()


def test_an_error_reaches_the_caller():
    with pytest.raises(ScenarioError):
        asyncio.run(paced(lambda: World.load("no-such-scenario")))


def test_a_small_job_passes_an_endless_one_which_unwinds_when_cancelled():
    ended = []

    def endless():
        try:
            while True:
                pause_point()
        finally:
            ended.append(True)

    async def main():
        task = asyncio.create_task(paced(endless))
        await asyncio.sleep(0)
        assert await paced(lambda: 7) == 7
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task
        assert ended

    asyncio.run(main())


def test_the_loop_runs_beside_a_long_call_and_a_cancel_waits_for_it():
    begun, may_end = threading.Event(), threading.Event()

    def long_call():
        begun.set()
        may_end.wait(30)

    async def main():
        task = asyncio.create_task(paced(lambda: beside_loop(long_call)))
        while not begun.is_set():
            await asyncio.sleep(0)
        task.cancel()
        assert await paced(lambda: 7) == 7
        assert not task.done()
        may_end.set()
        with pytest.raises(asyncio.CancelledError):
            await task

    asyncio.run(main())


def test_a_process_exits_with_a_job_under_way():
    program = """
import asyncio
from garrison.config.pacing import pause_point
from garrison.server.worlds.pacing import paced

def endless():
    while True:
        pause_point()

loop = asyncio.new_event_loop()
task = loop.create_task(paced(endless))
loop.run_until_complete(asyncio.sleep(0.02))
"""
    subprocess.run([sys.executable, "-c", program], check=True, timeout=60)


@pytest.mark.parametrize(("urgent", "least", "most"), [(False, 0.0, 0.03), (True, 0.25, 0.4)])
def test_an_urgent_job_gets_a_share_of_a_loop_that_is_never_idle(monkeypatch, urgent, least, most):
    clock = [0.0]
    monkeypatch.setattr(pacing, "perf_counter", lambda: clock[0])

    def work():
        for _ in range(100):
            clock[0] += 0.001
            pause_point()

    async def main():
        job = asyncio.ensure_future(paced(work, urgent))
        while not job.done():
            clock[0] += 0.02
            await asyncio.sleep(0)

    asyncio.run(main())
    assert least < 0.1 / clock[0] < most
