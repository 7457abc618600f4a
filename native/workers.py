"""The handle for workers.h."""

from ._core import lib

MOST_THREADS: int = lib.MOST_THREADS


def set_threads(count: int) -> int:
    """For every world in the process. Returns how many there now are. No result depends on it."""
    if not 1 <= count <= MOST_THREADS:
        raise ValueError(f"threads should be from 1 to {MOST_THREADS}, not {count!r}")
    started: int = lib.gar_set_threads(count)
    return started
