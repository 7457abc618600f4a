"""The event loop that a server and a load test run on."""

import asyncio
import resource
from collections.abc import Coroutine
from typing import Any, TypeVar

MOST_FILES = 1 << 20
T = TypeVar("T")


def run(work: Coroutine[Any, Any, T]) -> T:
    """On the fastest loop that there is, with as many sockets as the system allows."""
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(
        resource.RLIMIT_NOFILE, (most if 0 < most < MOST_FILES else MOST_FILES, most)
    )
    try:
        from uvloop import new_event_loop
    except ImportError:
        return asyncio.run(work)
    with asyncio.Runner(loop_factory=new_event_loop) as runner:
        return runner.run(work)
