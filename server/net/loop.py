"""The event loop that a server and a load test run on."""

import asyncio
import resource
from collections.abc import Coroutine
from typing import Any, TypeVar

MAX_FILES = 1 << 20
T = TypeVar("T")


def run(work: Coroutine[Any, Any, T]) -> T:
    """Runs on uvloop if it is installed, with the highest limit on open files that is allowed."""
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most if 0 < most < MAX_FILES else MAX_FILES, most))
    try:
        from uvloop import new_event_loop
    except ImportError:
        return asyncio.run(work)
    with asyncio.Runner(loop_factory=new_event_loop) as runner:
        return runner.run(work)
