"""Measures real servers: many worlds in one, transfers between two, and what a second one adds."""

import asyncio
import statistics
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack, ExitStack
from pathlib import Path
from time import perf_counter
from typing import Any

from ...config.schema.settings import MEGABYTE
from ...protocol import BlockingClient, Client
from ..worlds.opening import RESTING_SECONDS
from .bench import percentile
from .processes import Served, nats_nodes, served

Progress = Callable[[int, int], None]
CPU, MEMORY = "process_cpu_seconds_total", "process_resident_memory_bytes"
LATE, LOST = "garrison_world_late_ticks_total", "garrison_world_lost_seconds_total"
SETTLE_SECONDS, PAUSED_SECONDS = 2.0, 5.0
# Transfers are sent so many times a second, and each actor rests for a second between two.
SENDS_A_SECOND = 100
FIELD = "[map]\nsize = [100, 100]\n"
ROUNDS, FULL_SPEED = 5, 1000


def _milliseconds(seconds: list[float]) -> dict[str, float]:
    shares = ("p50", 0.5), ("p99", 0.99), ("max", 1.0)
    return {name: round(percentile(sorted(seconds), share) * 1000, 1) for name, share in shares}


def _growth(server: Served, seconds: float) -> dict[str, float]:
    """Of each metric, for each second."""
    before, began = server.metrics(), perf_counter()
    time.sleep(seconds)
    after, taken = server.metrics(), perf_counter() - began
    return {name: (value - before.get(name, 0)) / taken for name, value in after.items()}


def bench_worlds(
    options: Sequence[str], scenario: str, count: int, seconds: float, stored: bool, say: Progress
) -> dict[str, Any]:
    """Makes worlds one after another while the earlier ones run, and then watches them all."""
    path = Path(scenario)
    with ExitStack() as stack:
        data = [f"--data={stack.enter_context(tempfile.TemporaryDirectory())}"] * stored
        more = [f"--max-worlds={count}", *[f"--scenarios={path.parent}"] * path.is_file()]
        server = stack.enter_context(served([*options, *data, *more, "--", scenario]))
        client = stack.enter_context(BlockingClient(server.address))
        server.metrics()  # the first request imports the HTTP server
        time.sleep(SETTLE_SECONDS)
        alone, making = server.metrics(), list[float]()
        names = [f"world-{number}" for number in range(1, count)]
        for number, name in enumerate(names, 1):
            began = perf_counter()
            client.create_world(name, path.stem, seed=number)
            making.append(perf_counter() - began)
            say(number, count)
        made = server.metrics()
        time.sleep(SETTLE_SECONDS)
        running, memory, rate = _growth(server, seconds), server.metrics(), client.welcome["rate"]
        for world in ("main", *names):
            with BlockingClient(server.address, world=world) as pausing:
                pausing.pause()
        time.sleep(2 * RESTING_SECONDS if stored else 0)
        paused = _growth(server, PAUSED_SECONDS)
    figures = {
        "worlds": count,
        "make_ms": _milliseconds(making),
        "late_ticks_while_making": round(made[LATE] - alone[LATE]),
        "hz": round(rate * (1 - running[LOST] / count), 2),
        "late_ticks": round(running[LATE] * seconds),
    }
    if MEMORY in memory:  # only Linux tells
        figures["mb_per_world"] = round((memory[MEMORY] - alone[MEMORY]) / MEGABYTE / len(names), 2)
        figures["cores"] = {"running": round(running[CPU], 3), "paused": round(paused[CPU], 4)}
    return figures


def _two_servers(stack: ExitStack, arguments: Sequence[str]) -> dict[str, Served]:
    """Each has a data folder, and they are joined on three NATS nodes."""
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    nats = stack.enter_context(nats_nodes(folder))
    return {
        name: stack.enter_context(
            served([f"--nats={nats}", f"--name={name}", f"--data={folder / name}", *arguments])
        )
        for name in ("east", "west")
    }


async def _time_transfers(
    servers: dict[str, Served], rate: int, seconds: float, say: Progress
) -> dict[str, Any]:
    def point(number: int) -> list[float]:
        return [2 + number % 64 * 1.5, 2 + number // 64 % 64 * 1.5]

    sent: dict[str, float] = {}
    waits: list[float] = []
    resting: asyncio.Queue[tuple[str, str]] = asyncio.Queue()

    async def watch(world: str, client: Client) -> None:
        async for frame in client.frames():
            for event in frame["events"]:
                waits.append(perf_counter() - sent.pop(event["name"]))
                resting.put_nowait((event["name"], world))

    async with AsyncExitStack() as stack:
        clients = {
            name: await stack.enter_async_context(Client(one.address))
            for name, one in servers.items()
        }
        other = dict(zip(clients, reversed(clients), strict=True))
        for number in range(rate):
            world, spawn = list(clients)[number % 2], {"do": "spawn", "type": "soldier"}
            await clients[world].command(
                spawn | {"side": "a", "name": str(number), "at": point(number)}
            )
            resting.put_nowait((str(number), world))
        for world, client in clients.items():
            await client.subscribe(events=["transferred_in"], fields=[])
            stack.callback(asyncio.create_task(watch(world, client)).cancel)
        began, total = perf_counter(), round(rate * seconds)
        for count in range(total):
            if (due := began + count / rate) > perf_counter():
                await asyncio.sleep(max(due - perf_counter(), 1 / SENDS_A_SECOND))
            name, world = await resting.get()
            sent[name] = perf_counter()
            order = {"do": "transfer", "actor": name, "world": other[world], "at": point(int(name))}
            clients[world].send(order)
            say(count + 1, total)
        until = perf_counter() + SETTLE_SECONDS
        while sent and perf_counter() < until:
            await asyncio.sleep(1 / SENDS_A_SECOND)
        taken = perf_counter() - began
    figures = {"transfers": len(waits), "unfinished": len(sent)}
    return figures | {"a_second": round(len(waits) / taken), "transfer_ms": _milliseconds(waits)}


def bench_transfers(
    options: Sequence[str], rate: int, seconds: float, say: Progress
) -> dict[str, Any]:
    """Each is timed from its command until a client of the other server is sent its arrival."""
    with ExitStack() as stack:
        field = Path(stack.enter_context(tempfile.TemporaryDirectory())) / "field.toml"
        field.write_text(FIELD, encoding="utf-8")
        servers = _two_servers(stack, [*options, str(field)])
        return asyncio.run(_time_transfers(servers, rate, seconds, say))


def _npc_ticks(clients: list[BlockingClient], npcs: int, seconds: float) -> float:
    """A second, while these servers run as fast as they can."""
    began, first = perf_counter(), [client.request({"op": "status"})["tick"] for client in clients]
    for client in clients:
        client.resume()
    time.sleep(seconds)
    for client in clients:
        client.pause()
    taken, last = perf_counter() - began, [one.request({"op": "status"})["tick"] for one in clients]
    return float(npcs * (sum(last) - sum(first)) / taken)


def bench_two_servers(arguments: Sequence[str], seconds: float, say: Progress) -> dict[str, Any]:
    """Runs one server alone and then both, in turn. Each has a world of the same size."""
    with ExitStack() as stack:
        quiet = [
            "--paused",
            f"--speed={FULL_SPEED}",
            "--history-seconds=0",
            "--snapshot-seconds=1e6",
        ]
        servers = _two_servers(stack, [*quiet, *arguments]).values()
        clients = [stack.enter_context(BlockingClient(one.address)) for one in servers]
        npcs, rate = clients[0].request({"op": "status"})["actors"], clients[0].welcome["rate"]
        _npc_ticks(clients, npcs, SETTLE_SECONDS)
        rounds = []
        for done in range(ROUNDS):
            one = _npc_ticks([clients[done % 2]], npcs, seconds / ROUNDS)
            rounds.append((one, _npc_ticks(clients, npcs, seconds / ROUNDS)))
            say(done + 1, ROUNDS)
    alone, both = (statistics.median(figures) for figures in zip(*rounds, strict=True))
    return {
        "npcs_in_each": npcs,
        "npcs_in_real_time": {"one": round(alone / rate), "two": round(both / rate)},
        "times": round(statistics.median(two / one for one, two in rounds), 2),
    }
