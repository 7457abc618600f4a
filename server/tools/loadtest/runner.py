"""Runs the clients of a load test, and reports the results."""

import asyncio
import contextlib
import gc
import random
from collections.abc import AsyncIterator, Callable, Sequence
from itertools import cycle
from time import perf_counter, process_time
from typing import Any, TypeVar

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
C = TypeVar("C", bound=Connection)


async def _all(clients: Sequence[C], is_done: Callable[[C], bool], seconds: float) -> bool:
    """Waits until each client is done or lost. Returns whether that was in time."""
    end = perf_counter() + seconds
    for one in clients:
        while not (one.lost or is_done(one)):
            if perf_counter() > end:
                return False
            await asyncio.sleep(POLL_SECONDS)
    return True


async def _connect_all(clients: Sequence[Connection]) -> None:
    """All join before any subscribes, since a busy server is slow to let clients in."""
    groups = [clients[at : at + JOIN_AT_ONCE] for at in range(0, len(clients), JOIN_AT_ONCE)]
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(JOIN_TIMEOUT):
            for group in groups:
                await asyncio.gather(*(one.connect() for one in group))
                await _all(group, lambda one: one.joined, JOIN_TIMEOUT)
            for group in groups:
                for one in group:
                    if not one.lost:
                        one.subscribe()
                # Spread over several ticks, as real clients' frames would be.
                await asyncio.sleep(POLL_SECONDS * 3)
            await _all(clients, _has_started, JOIN_TIMEOUT)
    for one in clients:
        if not (one.lost or _has_started(one)):
            one.fail(f"a client had no frame within {JOIN_TIMEOUT:g} s")


def _has_started(one: Connection) -> bool:
    return one.playing and (not isinstance(one, Bot) or one.reader.seq is not None)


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
        if not await _all(asked, lambda bot: not bot.awaits_check, CHECK_TIMEOUT):
            break
    stats.counts["unanswered_checks"] = sum(bot.awaits_check for bot in bots)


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

        await _all(bots, lambda bot: bot.playing and not bot.unanswered, ANSWER_TIMEOUT)
        for bot in bots:
            bot.count_unanswered()
        await _check_all(bots[: load.mirrors], stats)
        for one in everyone:
            one.leave()
    stats.fault = stats.fault or next(filter(None, (bot.reader.fault for bot in bots)), "")
    return stats.figures(load.clients, *measured)
