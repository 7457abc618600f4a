"""Times a server's start, as a game that starts one would see it."""

import statistics
from collections.abc import Callable, Sequence
from time import perf_counter
from typing import Any

from ...protocol import BlockingClient
from .processes import children_seconds, served


def _start(arguments: Sequence[str]) -> tuple[float, float]:
    """The seconds from the start of the process to `welcome`, and its CPU time."""
    cpu, began = children_seconds(), perf_counter()
    with served(arguments) as server, BlockingClient(server.address):
        seconds = perf_counter() - began
    return seconds, children_seconds() - cpu


def _summary(seconds: Sequence[float]) -> dict[str, int]:
    figures = {"min": min(seconds), "p50": statistics.median(seconds), "max": max(seconds)}
    return {name: round(figure * 1000) for name, figure in figures.items()}


def bench_starts(
    arguments: Sequence[str], starts: int, progress: Callable[[int, int], None]
) -> dict[str, Any]:
    """Starts `garrison serve` with these arguments, one server at a time."""
    timed = []
    for done in range(starts):
        timed.append(_start(arguments))
        progress(done + 1, starts)
    waits, cpu = zip(*timed, strict=True)
    # Windows does not report the CPU time of a child.
    return {"starts": starts, "welcome_ms": _summary(waits)} | (
        {"cpu_ms": _summary(cpu)} if any(cpu) else {}
    )
