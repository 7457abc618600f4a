"""Sets the worker threads and the SIMD width. Both hold for the process, and change no result."""

from ._core import lib
from .constants import enumeration

MAX_THREADS: int = lib.MOST_THREADS
# From the narrowest. The baseline is SSE2, or whatever else the compiler makes of four lanes.
VECTORS = list(enumeration("VECTORS"))


def set_threads(count: int) -> int:
    """Returns how many there now are."""
    if not 1 <= count <= MAX_THREADS:
        raise ValueError(f"threads should be from 1 to {MAX_THREADS}, not {count!r}")
    started: int = lib.gar_set_threads(count)
    return started


def set_vectors(widest: str = VECTORS[-1]) -> str:
    """Returns those now in use: the widest that the processor has, up to these."""
    chosen: int = lib.gar_set_vectors(VECTORS.index(widest))
    return VECTORS[chosen]


set_vectors()
