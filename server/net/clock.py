"""Ticks a served world in real time."""

import asyncio

import structlog

from .host import Host

# It runs at most this many ticks back to back to make up for lost time.
MOST_CATCH_UP = 3
WARN_EVERY = 10.0
# A very slow clock still notices a change of speed this soon, in seconds.
LONGEST_SLEEP = 0.1
log = structlog.get_logger()


async def keep_time(host: Host) -> None:
    """Ticks toward absolute deadlines. When it is too far behind, the world slows down."""
    clock = asyncio.get_running_loop().time
    deadline, lost, warned_at = clock(), 0.0, -WARN_EVERY
    while True:
        if host.paused:
            await host.running.wait()
            deadline = clock()
        period = 1 / (host.world.rate * host.speed)
        deadline += period
        # Clients are served at this await even when there is no time to sleep.
        speed = host.speed
        await asyncio.sleep(min(max(deadline - clock(), 0), LONGEST_SLEEP))
        while clock() < deadline - LONGEST_SLEEP / 10 and host.speed == speed and not host.paused:
            await asyncio.sleep(min(deadline - clock(), LONGEST_SLEEP))
        if host.speed != speed:
            deadline = min(deadline, clock())
        if host.paused:
            continue
        host.tick()
        behind = clock() - deadline - MOST_CATCH_UP * period
        if behind > 0:
            deadline += behind
            host.counts.lost_seconds = lost = lost + behind
            if clock() - warned_at >= WARN_EVERY:
                log.warning("cannot keep up; the world runs slow", seconds_lost=round(lost, 3))
                warned_at = clock()
