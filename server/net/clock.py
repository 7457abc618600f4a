"""Ticks a served world in real time."""

import asyncio

import structlog

from .host import Host

# The most ticks that run back to back to make up for lost time.
MAX_CATCH_UP = 3
WARN_EVERY = 10.0
# Seconds. Sleeps are short so that even a very slow clock soon notices a change of speed.
MAX_SLEEP = 0.1
log = structlog.get_logger()


async def tick_loop(host: Host) -> None:
    """Runs ticks at absolute deadlines. If the server falls too far behind, the world slows."""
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
        await asyncio.sleep(min(max(deadline - clock(), 0), MAX_SLEEP))
        while clock() < deadline - MAX_SLEEP / 10 and host.speed == speed and not host.paused:
            await asyncio.sleep(min(deadline - clock(), MAX_SLEEP))
        if host.speed != speed:
            deadline = min(deadline, clock())
        if host.paused:
            continue
        host.tick()
        behind = clock() - deadline - MAX_CATCH_UP * period
        if behind > 0:
            deadline += behind
            host.counters.lost_seconds = lost = lost + behind
            if clock() - warned_at >= WARN_EVERY:
                log.warning("cannot keep up; the world runs slow", seconds_lost=round(lost, 3))
                warned_at = clock()
