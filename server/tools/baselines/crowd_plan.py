"""The level and the walkers that both libraries are given in the comparison of crowds."""

import math
import random
from dataclasses import dataclass
from itertools import product

Place = tuple[float, float]

# Metres and seconds. The last is how near to its goal a walker is given the next.
RADIUS, SPEED, ACCELERATION, ARRIVED = 0.3, 1.5, 12.0, 1.0
RATE, WARM_UP_SECONDS, SAMPLE_TICKS = 30, 2, 10
AREA_PER_WALKER, LEG = 6, 30
# Each plot has one block, somewhere clear of its edges.
PLOT, BLOCK, VERGE = 16, 4, 2
STREAMS = ((1, 0), (0, 1), (-1, 0), (0, -1))


@dataclass(frozen=True)
class Plan:
    """A walker goes to the first of its `ends`, and then to and fro between the two."""

    side: int
    blocks: list[tuple[int, int, int, int]]
    starts: list[Place]
    ends: list[tuple[Place, Place]]
    timed_ticks: int
    warm_up_ticks: int = WARM_UP_SECONDS * RATE
    sample_ticks: int = SAMPLE_TICKS
    rate: int = RATE
    radius: float = RADIUS
    speed: float = SPEED
    acceleration: float = ACCELERATION
    arrived: float = ARRIVED


def plan_crowd(walkers: int, seconds: float) -> Plan:
    """Four streams that cross all over the level. Each walker starts part of the way along its
    leg, so that arrivals and new paths come at a steady rate."""
    rng = random.Random(1)
    side = PLOT * math.ceil(max(math.sqrt(walkers * AREA_PER_WALKER), LEG + 2 * VERGE) / PLOT)
    free, blocks = set(product(range(1, side - 1), repeat=2)), []
    for plot in product(range(0, side, PLOT), repeat=2):
        x, y = (edge + rng.randint(VERGE, PLOT - VERGE - BLOCK) for edge in plot)
        blocks.append((x, y, x + BLOCK, y + BLOCK))
        free -= set(product(range(x - 1, x + BLOCK + 1), range(y - 1, y + BLOCK + 1)))
    vacant, starts, ends = sorted(free), list[Place](), []
    while len(starts) < walkers:
        index, (dx, dy) = rng.randrange(len(vacant)), STREAMS[len(starts) % len(STREAMS)]
        (x, y), ahead = vacant[index], rng.randint(2, LEG)
        goal, back = ((x + dx * far, y + dy * far) for far in (ahead, ahead - LEG))
        if goal in free and back in free:
            starts.append(_centre(vacant.pop(index)))
            ends.append((_centre(goal), _centre(back)))
    return Plan(side, blocks, starts, ends, round(seconds * RATE))


def _centre(cell: tuple[int, ...]) -> Place:
    return cell[0] + 0.5, cell[1] + 0.5
