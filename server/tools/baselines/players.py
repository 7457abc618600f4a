"""What players cost a server and a gateway, by their metrics. It needs Linux."""

import os
import secrets
import statistics
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from http.client import HTTPConnection
from typing import Any

import click
from prometheus_client.parser import text_string_to_metric_families

from ....protocol import BlockingClient
from ...cli.loadtest import loadtest
from ...net.access import SECRET_VARIABLE
from ...net.loop import run
from ..loadtest import LoadSettings, run_load
from .figures import Row, run_interleaved
from .programs import Listener, Results, listening

# The server has the first core to itself, since its systems are timed by the wall clock.
WORLD_CORE, GATEWAY_CORE, LOAD_CORE = range(3)
WARM_UP_SECONDS, FRAMES_A_SECOND, STALLED = 2.0, 10, 100
CPU, MEMORY, SIMULATING = "process_cpu_seconds_total", "process_resident_memory_bytes", "simulating"
PARTS = ("direct", "gateway", "stalled")


@contextmanager
def _pinned(number: int) -> Iterator[None]:
    """Keeps this process, and any that it starts, to a core. With too few, the last is shared."""
    cores = sorted(os.sched_getaffinity(0))
    os.sched_setaffinity(0, {cores[min(number, len(cores) - 1)]})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def _metrics(server: Listener) -> dict[str, float]:
    connection = HTTPConnection("127.0.0.1", server.http_port, timeout=60)
    connection.request("GET", "/metrics", headers={"Authorization": f"Bearer {server.token}"})
    text = connection.getresponse().read().decode()
    connection.close()
    values = {SIMULATING: 0.0}
    for family in text_string_to_metric_families(text):
        for sample in family.samples:
            values[sample.name] = sample.value
            if sample.labels.get("system", "frames") != "frames":
                values[SIMULATING] += sample.value
    return values


def _grown(before: dict[str, float], after: dict[str, float]) -> dict[str, float]:
    return {name: value - before.get(name, 0) for name, value in after.items()}


def _us_beyond_simulating(grown: dict[str, float]) -> float:
    """In each tick."""
    return (grown[CPU] - grown[SIMULATING]) / max(grown["garrison_tick"], 1) * 1e6


@dataclass(frozen=True)
class Bench:
    npcs: int
    clients: int
    gateway_clients: int
    gateway_speed: float
    seconds: float
    # Whether the clients have players' tokens.
    players: bool
    secret: str

    @contextmanager
    def _started(self, core: int, *arguments: str) -> Iterator[Listener]:
        pin, variables = partial(_pinned, core), {SECRET_VARIABLE: self.secret}
        with listening(*arguments, token=self.secret[::-1], around=pin, **variables) as server:
            yield server

    @contextmanager
    def _world(self, speed: float = 1) -> Iterator[Listener]:
        arguments = "serve", "skirmish", f"--npcs={self.npcs}", "--no-watch", f"--speed={speed}"
        with self._started(WORLD_CORE, *arguments) as world:
            time.sleep(min(WARM_UP_SECONDS, self.seconds))
            yield world

    def _load(
        self, server: Listener, *watched: Listener, **changes: Any
    ) -> tuple[Results, list[list[dict[str, float]]]]:
        """The load test's figures, and the metrics of `watched` at its start and at its end."""
        given: dict[str, Any] = loadtest.make_context("loadtest", []).params | {
            "addresses": (server.address,),
            "token": server.token,
            "tls": None,
            "player_secret": self.secret if self.players else None,
            "seconds": self.seconds,
            "mirrors": changes["clients"],
        }
        load = LoadSettings(
            **{name: given[name] for name in LoadSettings.__annotations__} | changes
        )
        with BlockingClient(server.address, token=server.token) as client:
            world_map = client.query("map")
        readings = []

        def progress(done: int, total: int) -> None:
            if done in (0, total):
                readings.append(list(map(_metrics, watched)))

        with _pinned(LOAD_CORE):
            figures = run(run_load(load, world_map, progress))
        faults = "dropped", "wrong_mirrors", "unanswered_checks", "disordered_events"
        if failed := {name: figures[name] for name in faults if figures[name]}:
            raise click.ClickException(f"the load test failed: {failed}: {figures['first_fault']}")
        return figures, readings

    def idle(self) -> Results:
        with self._world(self.gateway_speed) as world:
            before = _metrics(world)
            time.sleep(self.seconds)
            after = _metrics(world)
        return {"us": _us_beyond_simulating(_grown(before, after))}

    def direct(self) -> Results:
        with self._world() as world:
            figures, _ = self._load(world, clients=self.clients)
        return _service(figures)

    def gateway(self) -> Results:
        """The world and the clients are slowed alike, so that two cores can hold it all."""
        clients, speed = self.gateway_clients, self.gateway_speed
        slowed = {"commands": FRAMES_A_SECOND * speed, "seconds": self.seconds / speed}
        with (
            self._world(speed) as world,
            self._started(GATEWAY_CORE, "gateway", world.address) as gate,
        ):
            figures, (before, after) = self._load(gate, world, gate, clients=clients, **slowed)
        of_world, of_gateway = map(_grown, before, after)
        a_frame = of_gateway[CPU] / max(of_gateway["garrison_frames_total"], 1)
        return _service(figures) | {
            "us": _us_beyond_simulating(of_world),
            "gateway": a_frame * FRAMES_A_SECOND * 1e6,
        }

    def _after(self, stalled: int) -> dict[str, float]:
        with self._world() as world:
            _, (_, (after,)) = self._load(world, world, clients=1, stalled=stalled)
        return after

    def stalled(self) -> Results:
        grown = _grown(self._after(0), self._after(STALLED))
        return {"MB": grown[MEMORY] / 1e6, "dropped": grown["garrison_stalled_clients_total"]}


def _service(figures: Results) -> Results:
    return {
        "ticks a second": figures["ticks_per_s"],
        "frames a second": figures["frames_per_client_s"],
        "99% of answers, ms": figures["command_ms"]["p99"],
        "KB a second": figures["kb_per_client_s"],
        "load test's CPU": figures["own_cpu_share"],
    }


def measure(parts: tuple[str, ...], rounds: int, **sizes: Any) -> Iterator[list[Row]]:
    """Yields tables, in which each figure is the median of its rounds."""
    bench = Bench(**sizes, secret=secrets.token_hex(16))
    names = dict.fromkeys([*parts, *["idle"] * ("gateway" in parts)])
    runs = run_interleaved("players", {name: getattr(bench, name) for name in names}, rounds)
    usual = {
        name: {key: statistics.median(one[key] for one in each) for key in each[0]}
        for name, each in runs.items()
    }
    rows, clients = [], {"direct": bench.clients, "gateway": bench.gateway_clients}
    for name in filter(usual.__contains__, clients):
        shown = {key: round(value, 2) for key, value in usual[name].items() if " " in key}
        rows.append({"way": name, "clients": clients[name], **shown})
    if rows:
        yield rows
    if costs := _costs(usual, bench.gateway_clients):
        yield [{"cost": name, "median": round(value, 1)} for name, value in costs.items()]


def _costs(usual: dict[str, Results], clients: int) -> dict[str, float]:
    costs: dict[str, float] = {}
    if own := usual.get("gateway"):
        world, idle = "world, µs a tick beyond simulating", usual["idle"]["us"]
        if min(idle, own["us"]) < 0:
            click.echo("The world had to share its core, so its figures are too low.", err=True)
        costs |= {
            f"{world}, with no clients": idle,
            f"{world}, for each player, gross": own["us"] / clients,
            f"{world}, for each player, net": (own["us"] - idle) / clients,
            f"gateway, µs for each client and {FRAMES_A_SECOND} frames": own["gateway"],
            "gateway, clients for one core at that cost": 1e6 / max(own["gateway"], 1),
        }
    if own := usual.get("stalled"):
        costs[f"{STALLED} stalled clients, MB"] = own["MB"]
        costs["stalled clients already dropped by then"] = own["dropped"]
    return costs
