"""The event loop that a server and a load test run on."""

import asyncio
from collections.abc import Coroutine
from typing import Any, TypeVar

from .. import platforms
from ..world.collector import process_collector

T = TypeVar("T")
GC_SECONDS = 0.25


async def collect_garbage() -> None:
    """Even while no world ticks, since connections still make some."""
    collector = process_collector()
    while True:
        await asyncio.sleep(GC_SECONDS)
        collector.between_ticks()


def run(work: Coroutine[Any, Any, T]) -> T:
    """Runs on the platform's best loop, with the highest limit on open files that is allowed."""
    platforms.raise_open_files_limit()
    with asyncio.Runner(loop_factory=platforms.new_event_loop) as runner:
        return runner.run(work)
