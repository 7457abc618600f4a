"""Runs the clients of a load test, and reports the results."""

import asyncio
import contextlib
import random
import ssl
from collections import Counter
from collections.abc import Callable
from itertools import accumulate
from typing import Any

from ....protocol.client import TLS, split_address
from .bot import Bot, LoadSettings, Stats

# Seconds: between two rounds of commands; between two checks of a mirror; the longest wait for all
# clients to join; and the longest wait for the last answers.
POLL_SECONDS, CHECK_SECONDS, JOIN_TIMEOUT, ANSWER_TIMEOUT = 0.005, 0.5, 60.0, 2.0
JOIN_AT_ONCE, PLACES = 25, 5000
Progress = Callable[[int, int], None]


def _open_places(world_map: dict[str, Any]) -> list[tuple[float, float]]:
    (x, y), cell, rows, places = world_map["origin"], world_map["cell"], world_map["rows"], []
    plain = {
        glyph
        for glyph, own in world_map["legend"].items()
        if not (own["blocked"] or own["door"] or own["harm"])
    }
    for _ in range(PLACES):
        column, row = random.randrange(world_map["width"]), random.randrange(world_map["height"])
        if rows[row][column] in plain:
            places.append((x + (column + 0.5) * cell, y + (row + 0.5) * cell))
    return places or [(x, y)]


def _percentile(latencies: Counter[int], share: float) -> float:
    tenths = sorted(latencies)
    running = zip(tenths, accumulate(latencies[one] for one in tenths), strict=True)
    return next((one / 10 for one, so_far in running if so_far >= share * latencies.total()), 0.0)


async def _connect(load: LoadSettings, bot: Bot) -> None:
    tls = load.tls or (ssl.create_default_context() if load.address.startswith(TLS) else None)
    try:
        await asyncio.get_running_loop().create_connection(
            lambda: bot, *split_address(load.address), ssl=tls
        )
    except OSError:
        bot.stats.counts["dropped"] += 1


async def _connect_all(load: LoadSettings, bots: list[Bot], stats: Stats) -> None:
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(JOIN_TIMEOUT):
            for first in range(0, len(bots), JOIN_AT_ONCE):
                await asyncio.gather(
                    *(_connect(load, bot) for bot in bots[first : first + JOIN_AT_ONCE])
                )
                # Spread over several ticks, as real clients' frames would be.
                await asyncio.sleep(POLL_SECONDS * 3)
            while sum(bot.playing for bot in bots) + stats.counts["dropped"] + stats.counts[
                "stalled_dropped"
            ] < len(bots):
                await asyncio.sleep(POLL_SECONDS)


async def _play(load: LoadSettings, bots: list[Bot], progress: Progress) -> float:
    """Returns the seconds that it took."""
    clock, returning = asyncio.get_running_loop().time, set[asyncio.Task[None]]()
    began, sent, checks, churned, shown = clock(), 0, 0, 0, 0
    while (spent := clock() - began) < load.seconds:
        due = int(spent * load.commands * len(bots))
        for turn in range(max(sent, due - len(bots)), due):
            if (bot := bots[turn % len(bots)]).playing:
                bot.play()
        sent = due
        if load.mirrors and spent > checks * CHECK_SECONDS:
            checks += 1
            if (bot := bots[checks % min(load.mirrors, len(bots))]).playing:
                bot.ask_for_check()
        while churned < int(spent * load.churn):
            churned += 1
            if (bot := random.choice(bots)).playing:
                bot.leave()
                bot.player = bot.player if churned % 2 else None
                returning.add(task := asyncio.create_task(_reconnect(load, bot)))
                task.add_done_callback(returning.discard)
        if (share := int(100 * spent / load.seconds)) > shown:
            progress(shown := share, 100)
        await asyncio.sleep(POLL_SECONDS)
    await asyncio.gather(*returning)
    return clock() - began


async def _reconnect(load: LoadSettings, bot: Bot) -> None:
    await asyncio.sleep(POLL_SECONDS * 20)
    await _connect(load, bot)


async def run_load(
    load: LoadSettings, world_map: dict[str, Any], progress: Progress
) -> dict[str, Any]:
    stats, places = Stats(), _open_places(world_map)
    bots = [
        Bot(load, stats, places, number < load.mirrors, False) for number in range(load.clients)
    ]
    stalled = [Bot(load, stats, places, False, True) for _ in range(load.stalled)]
    await _connect_all(load, bots + stalled, stats)
    await asyncio.sleep(1 / load.rate + POLL_SECONDS)
    stats.counts, first_tick = Counter(dropped=sum(not bot.playing for bot in bots)), stats.tick
    seconds = await _play(load, bots, progress)
    counts, ticks = Counter(stats.counts), stats.tick - first_tick
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(ANSWER_TIMEOUT):
            while any(bot.playing and bot.unanswered for bot in bots):
                await asyncio.sleep(POLL_SECONDS)
    for bot in bots + stalled:
        if hasattr(bot, "transport"):
            bot.count_unanswered()
            bot.leave()
    changed = max(counts["changed"], 1)
    return {
        "clients": load.clients,
        "dropped": stats.counts["dropped"],
        "ticks_per_s": round(ticks / seconds, 2),
        "frames_per_client_s": round(counts["frames"] / seconds / load.clients, 2),
        "commands_per_client_s": round(stats.latencies.total() / seconds / load.clients, 2),
        "command_ms": {
            name: _percentile(stats.latencies, share)
            for name, share in (("p50", 0.5), ("p99", 0.99), ("max", 1))
        },
        "refused": counts["refused"],
        "changed_actors_per_frame": round(counts["changed"] / max(counts["frames"], 1), 1),
        "bytes_per_changed_actor": round(counts["changed_bytes"] / changed, 2),
        "events_per_frame": round(counts["events"] / max(counts["frames"], 1), 1),
        "kb_per_client_s": round(counts["bytes"] / 1000 / seconds / load.clients, 2),
        "missed_events": counts["missed"],
        "checked_mirrors": stats.counts["checked_mirrors"],
        "wrong_mirrors": stats.counts["wrong_mirrors"],
    }
