"""Runs the clients of a load test, and reports the results."""

import asyncio
import contextlib
import gc
import random
from collections.abc import AsyncIterator, Callable, Sequence
from itertools import cycle
from time import perf_counter, process_time
from typing import Any

from .bot import Bot
from .connection import Connection, Stalled
from .endpoints import find_endpoints
from .keeper import Keeper
from .settings import LoadSettings
from .stats import Stats
from .walking import Ground

# Seconds: between two rounds of commands, and between two checks of a mirror.
POLL_SECONDS, CHECK_SECONDS = 0.005, 0.25
# The longest waits: for all clients to join, for the last answers, and for a round of checks.
JOIN_TIMEOUT, ANSWER_TIMEOUT, CHECK_TIMEOUT = 60.0, 2.0, 30.0
JOIN_AT_ONCE, CHECKS_AT_ONCE = 25, 25
# Is told the hundredths of the measuring that are done: 0 at its start, and 100 at its end.
Progress = Callable[[int, int], None]


async def _until(is_done: Callable[[], bool], seconds: float) -> bool:
    end = perf_counter() + seconds
    while not (done := is_done()) and perf_counter() < end:
        await asyncio.sleep(POLL_SECONDS)
    return done


async def _connect_all(clients: Sequence[Connection]) -> None:
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(JOIN_TIMEOUT):
            for first in range(0, len(clients), JOIN_AT_ONCE):
                joining = clients[first : first + JOIN_AT_ONCE]
                await asyncio.gather(*(one.connect() for one in joining))
                # Spread over several ticks, as real clients' frames would be.
                await asyncio.sleep(POLL_SECONDS * 3)
            await _until(lambda: all(map(_has_settled, clients)), JOIN_TIMEOUT)
    for one in clients:
        if not _has_settled(one):
            one.fail(f"a client had no frame within {JOIN_TIMEOUT:g} s")


def _has_settled(one: Connection) -> bool:
    return one.lost or (one.playing and (not isinstance(one, Bot) or one.reader.seq is not None))


async def _reconnect(bot: Bot) -> None:
    await asyncio.sleep(POLL_SECONDS * 20)
    await bot.connect()


async def _play(load: LoadSettings, bots: list[Bot], stats: Stats, progress: Progress) -> None:
    returning, checked = set[asyncio.Task[None]](), cycle(bots[: load.mirrors])
    began, sent, checks, churned, shown = perf_counter(), 0, 0, 0, -1
    while (spent := perf_counter() - began) < load.seconds:
        if (share := int(100 * spent / load.seconds)) > shown:
            progress(shown := share, 100)
        due = int(spent * load.commands * len(bots)) + bool(load.commands)
        turns = (bots[turn % len(bots)] for turn in range(max(sent, due - len(bots)), due))
        playing, sent = [bot for bot in turns if bot.playing], due
        stats.counts["turns"] += len(playing)
        for bot in playing:
            bot.play()
        if load.mirrors and spent > checks * CHECK_SECONDS:
            checks += 1
            if (bot := next(checked)).playing:
                bot.ask_for_check()
        while churned < int(spent * load.churn):
            churned += 1
            if (bot := random.choice(bots)).playing:
                bot.leave()
                bot.player = bot.player if churned % 2 or bot.keeper else None
                returning.add(task := asyncio.create_task(_reconnect(bot)))
                task.add_done_callback(returning.discard)
        await asyncio.sleep(POLL_SECONDS)
    progress(100, 100)
    await asyncio.gather(*returning)


async def _check_all(bots: list[Bot], stats: Stats) -> None:
    """A few at a time, each round after the answers to the last."""
    for first in range(0, len(bots), CHECKS_AT_ONCE):
        asked = [bot for bot in bots[first : first + CHECKS_AT_ONCE] if bot.playing]
        for bot in asked:
            bot.ask_for_check()
        if not await _answered(asked):
            break
    stats.counts["unanswered_checks"] = sum(bot.awaits_check for bot in bots)


async def _answered(bots: list[Bot]) -> bool:
    return await _until(lambda: not any(bot.awaits_check for bot in bots), CHECK_TIMEOUT)


@contextlib.asynccontextmanager
async def _kept(load: LoadSettings, bots: list[Bot]) -> AsyncIterator[None]:
    """Gives each bot a player and its token, if the test is of players' tokens."""
    if load.player_secret is None:
        yield
        return
    keeper = Keeper(load, load.player_secret)
    players = await keeper.spawn([(bot.walker.x, bot.walker.y) for bot in bots])
    for bot, (player, token) in zip(bots, players, strict=True):
        bot.keeper, bot.player, bot.token = keeper, player, token
    reviving = asyncio.create_task(keeper.keep_alive())
    try:
        yield
    finally:
        reviving.cancel()
        await asyncio.gather(reviving, return_exceptions=True)
        with contextlib.suppress(OSError):  # the clients have been dropped too, which is reported
            await asyncio.wait_for(keeper.remove_all(), CHECK_TIMEOUT)


async def run_load(
    load: LoadSettings, world_map: dict[str, Any], progress: Progress
) -> dict[str, Any]:
    stats, ground, endpoints = Stats(), Ground(world_map), cycle(await find_endpoints(load))
    bots = [Bot(load, stats, next(endpoints), ground, number) for number in range(load.clients)]
    everyone = [*bots, *(Stalled(load, stats, next(endpoints)) for _ in range(load.stalled))]
    async with _kept(load, bots):
        await _connect_all(everyone)
        gc.freeze()  # or a collection's pause would count as the server's
        await asyncio.sleep(1 / load.rate + POLL_SECONDS)

        before, began, cpu = stats.totals(), perf_counter(), process_time()
        await _play(load, bots, stats, progress)
        measured = stats.totals() - before, perf_counter() - began, process_time() - cpu

        await _until(
            lambda: all(bot.lost or (bot.playing and not bot.unanswered) for bot in bots),
            ANSWER_TIMEOUT,
        )
        for bot in bots:
            bot.count_unanswered()
        await _check_all(bots[: load.mirrors], stats)
        for one in everyone:
            one.leave()
    stats.fault = stats.fault or next(filter(None, (bot.reader.fault for bot in bots)), "")
    return stats.figures(load.clients, *measured)
