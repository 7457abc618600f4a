"""Work in the background."""

import asyncio
import contextvars
from collections.abc import Awaitable, Coroutine
from typing import Any, TypeVar

T = TypeVar("T")


class Tasks:
    """Keeps each task until it ends, since the loop holds only a weak reference to it."""

    def __init__(self, afresh: bool = False) -> None:
        """With `afresh`, a task does not log as the world that happened to start it."""
        self._afresh, self._running = afresh, set[asyncio.Task[Any]]()

    def start(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        task = asyncio.create_task(work, context=contextvars.Context() if self._afresh else None)
        self._running.add(task)
        task.add_done_callback(self._running.discard)
        return task

    def cancel(self) -> None:
        for task in self._running:
            task.cancel()


def shielded(task: asyncio.Task[T]) -> Awaitable[T]:
    """The task goes on if its caller is cancelled. Its error then needs nobody to take it."""
    task.add_done_callback(lambda done: done.cancelled() or done.exception())
    return asyncio.shield(task)


async def first_to_end(*works: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
    """Runs them side by side until one ends, and cancels the rest."""
    tasks = list(map(asyncio.create_task, works))
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
    return done.pop()
