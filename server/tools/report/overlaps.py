"""Finds the bodies that stay inside each other."""

import numpy as np

from ....systems.core import Game
from .sample import Array, Sample, among
from .watchers import Change, Findings

SHARE, TOLERANCE = 0.7, 0.01  # of the summed radii, and metres
SAME_FLOOR = 1.0  # metres
LEAST_SECONDS = 0.5
EVERY_TICKS = 3
# In a pile, each body is compared with at most this many of a column's others.
MOST_COMPARED = 32


def _near_pairs(at: Array, reach: float) -> tuple[Array, Array]:
    """The indexes of the pairs of points in the same or adjacent squares of this size."""
    column = 1 << 32
    keys = (at.real // reach).astype(np.int64) * column + (at.imag // reach).astype(np.int64)
    order = keys.argsort(kind="stable")
    keys, own = keys[order], np.arange(len(at))
    # Each point looks at the later points of its own column, and at the next column.
    starts = np.concatenate([own + 1, keys.searchsorted(keys + column - 1)])
    ends = keys.searchsorted(np.concatenate([keys, keys + column]) + 1, side="right")
    counts = np.minimum(ends - starts, MOST_COMPARED)
    others = np.arange(counts.sum()) + np.repeat(starts - (counts.cumsum() - counts), counts)
    return order[np.repeat(np.tile(own, 2), counts)], order[others]


class Overlaps:
    def __init__(self, game: Game, rate: int) -> None:
        self._game, self._least_ticks = game, LEAST_SECONDS * rate
        self._since: dict[tuple[int, int], int] = {}  # by the pair's handles

    def _overlapping(self, now: Sample) -> tuple[Array, Array]:
        grappling = among(self._game, "step", ("perform_sync_action",), now.step)
        (slots,) = (now.on_ground & ~grappling).nonzero()
        if not len(slots):
            return slots, slots
        first, second = _near_pairs(now.at[slots], 2 * SHARE * now.radius[slots].max())
        a, b = np.minimum(slots[first], slots[second]), np.maximum(slots[first], slots[second])
        inside = np.abs(now.at[a] - now.at[b]) < SHARE * (now.radius[a] + now.radius[b]) - TOLERANCE
        inside &= np.abs(now.z[a] - now.z[b]) <= SAME_FLOOR
        return a[inside], b[inside]

    def look(self, change: Change) -> Findings:
        now = change.now
        if now.tick % EVERY_TICKS:
            return
        a, b = self._overlapping(now)
        pairs = zip(now.handle[a].tolist(), now.handle[b].tolist(), strict=True)
        self._since = {pair: self._since.get(pair, now.tick) for pair in pairs}
        if self._since:
            lasting = now.tick - np.array(list(self._since.values())) > self._least_ticks
            slots = np.union1d(a[lasting], b[lasting])
            yield "overlap", slots[now.is_npc[slots]]
