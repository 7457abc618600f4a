"""Judges how well a crowd walked. Both libraries' samples go through this same code."""

import math
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise, product
from statistics import fmean

from .crowd_plan import Place, Plan
from .programs import Results

# For each walker: x, y, and how many times it has arrived.
Sample = Sequence[tuple[float, float, int]]
# Bodies that only touch, to within these metres, do not overlap.
TOUCHING = 0.01
# A walker is held up if it nears its goal at less than this share of its speed.
HELD_UP = 0.25


def _overlaps(sample: Sample, width: float) -> list[float]:
    """The depth for each pair of bodies that overlap."""
    cells, depths = defaultdict[tuple[int, int], list[Place]](list), list[float]()
    for x, y, _ in sample:
        column, row = int(x // width), int(y // width)
        for near in product(range(column - 1, column + 2), range(row - 1, row + 2)):
            depths += (width - math.dist((x, y), other) for other in cells.get(near, ()))
        cells[column, row].append((x, y))
    return [depth for depth in depths if depth > TOUCHING]


def _progress(plan: Plan, samples: Sequence[Sample]) -> list[float]:
    """How fast each walker neared its goal between two samples, as a share of its speed."""
    stride, shares = plan.speed * plan.sample_ticks / plan.rate, []
    for before, after in pairwise(samples):
        for ends, (*was, legs), (*now, legs_now) in zip(plan.ends, before, after, strict=True):
            if legs == legs_now:
                goal = ends[legs % 2]
                shares.append((math.dist(was, goal) - math.dist(now, goal)) / stride)
    return shares


def judge(plan: Plan, samples: Sequence[Sample]) -> Results:
    shares = _progress(plan, samples)
    depths = [depth for sample in samples for depth in _overlaps(sample, 2 * plan.radius)]
    first, last = (sum(legs for _, _, legs in samples[end]) for end in (0, -1))
    return {
        "arrivals": last - first,
        "progress": 100 * fmean(shares),
        "held_up": 100 * fmean(share < HELD_UP for share in shares),
        "overlaps": 1000 * len(depths) / len(samples) / len(plan.starts),
        "depth_cm": 100 * fmean(depths or [0]),
    }
