"""The Prometheus metrics. A tick only updates counters; the rest is computed on each scrape."""

from collections.abc import Callable, Iterator, Mapping
from itertools import accumulate

from prometheus_client import CollectorRegistry, ProcessCollector
from prometheus_client.core import (
    CounterMetricFamily,
    GaugeMetricFamily,
    HistogramMetricFamily,
    Metric,
)
from prometheus_client.registry import Collector

from ...native import enumeration
from ..storage.crossings import waiting
from ..worlds.front import WorldsFront
from ..worlds.worlds import Worlds
from .counters import TICK_BUCKETS
from .host import Host
from .local_hub import OneWorld


def _path_queue(host: Host) -> int:
    tables = host.game.tables
    routes = tables.ints("orders.route")[: tables.used("actors")].tolist()
    return routes.count(enumeration("ROUTE")["waiting"])


LINKED = "Only at a gateway: 1 while it has a link to its server, or to NATS."
TICK_TIMES = "garrison_tick_seconds", "The time that each tick takes, including its frames."
GAUGES: dict[str, tuple[str, Callable[[Host], float]]] = {
    "tick": ("The world's tick.", lambda host: host.world.tick),
    "paused": ("1 while the clock is stopped.", lambda host: host.paused),
    "actors": ("Actors in the world, including corpses.", lambda host: len(host.game.actors)),
    "path_queue": ("Actors waiting for a path.", _path_queue),
    "clients": ("Open client connections.", lambda host: len(host.audience.members)),
    "gateways": ("Gateways that are linked to the world.", lambda host: len(host.publisher.feeds)),
    "storage_failing": (
        "1 while commands or snapshots cannot be stored.",
        lambda host: bool(host.persistence.write_error or host.persistence.snapshot_error),
    ),
    "snapshot_pause_seconds": (
        "The longest time for which the last snapshot blocked the server.",
        lambda host: host.counters.snapshot_pause,
    ),
}
# Counters with one label.
LABELLED: dict[str, tuple[str, str, Callable[[Host], Mapping[str, float]]]] = {
    "system_seconds": ("Time spent in each system.", "system", lambda host: host.seconds_spent()),
    "refusals": ("Errors sent to clients, by code.", "code", lambda host: host.counters.refusals),
}
COUNTERS = {
    "overruns": "Ticks that took longer than their period.",
    "late_ticks": "Ticks that began only when the next was due already.",
    "lost_seconds": "Time by which the world fell behind real time, and will not catch up.",
    "commands": "Commands carried out or refused.",
    "reports": "Rows of reports received.",
    "frames": "Frames sent to clients.",
    "writes": "Writes to clients, each of one or more messages.",
    "skipped_frames": "Frames not sent, because a client was not reading.",
    "sent_bytes": "Bytes of messages sent.",
    "received_bytes": "Bytes of messages received.",
    "stalled_clients": "Clients dropped for not reading.",
    "reloads": "Reloads of the scenario that were applied.",
    "snapshots": "Snapshots that have been written to the data folder or the recording.",
}
OF_THE_SERVER: dict[str, tuple[str, Callable[[Worlds], float]]] = {
    "worlds": ("Worlds in the server.", lambda worlds: len(worlds.by_name)),
    "failed_worlds": (
        "Worlds that are closed, since they have failed.",
        lambda worlds: sum(hosted.has_failed for hosted in worlds.by_name.values()),
    ),
    "broker_away": (
        "1 while the server is in a cluster, and NATS does not answer.",
        lambda worlds: bool(worlds.cluster and worlds.cluster.is_away),
    ),
}
TRANSFERS = "Actors that the server's worlds have `sent`, `taken` in, or had `returned` to them."
OF_EACH_WORLD: dict[str, tuple[str, Callable[[Host], float]]] = {
    "actors": ("Actors in each world.", GAUGES["actors"][1]),
    "clients": ("Clients of each world, at gateways too.", lambda host: len(host.clients)),
    "departures": (
        "Transfers that are on their way out of each world.",
        lambda host: len(waiting(host.world)),
    ),
    "busy_seconds_total": (
        "Time that each world's ticks have taken.",
        lambda host: host.counters.tick_seconds,
    ),
    "late_ticks_total": (
        "Ticks of each world that began only when the next was due already.",
        lambda host: host.counters.late_ticks,
    ),
    "lost_seconds_total": (
        "Time by which each world fell behind real time.",
        lambda host: host.counters.lost_seconds,
    ),
}


def summaries() -> dict[str, str]:
    """The description of each metric, by its name in Prometheus."""
    return (
        dict([TICK_TIMES])
        | {f"garrison_{name}": summary for name, (summary, _) in GAUGES.items()}
        | {"garrison_linked": LINKED}
        | {f"garrison_{name}_total": summary for name, summary in COUNTERS.items()}
        | {f"garrison_{name}_total{{{own[1]}}}": own[0] for name, own in LABELLED.items()}
        | {f"garrison_{name}": summary for name, (summary, _) in OF_THE_SERVER.items()}
        | {"garrison_transfers_total{outcome}": TRANSFERS}
        | {f"garrison_world_{name}{{world}}": own[0] for name, own in OF_EACH_WORLD.items()}
    )


class HostCollector(Collector):
    def __init__(self, host: Host) -> None:
        self._host = host

    def collect(self) -> Iterator[Metric]:
        host, counters = self._host, self._host.counters
        for name, summary in COUNTERS.items():
            yield CounterMetricFamily(f"garrison_{name}", summary, getattr(counters, name))
        for name, (summary, gauge) in GAUGES.items():
            yield GaugeMetricFamily(f"garrison_{name}", summary, gauge(host))
        bounds = [*map(str, TICK_BUCKETS), "+Inf"]
        buckets = list(zip(bounds, accumulate(counters.ticks_by_time), strict=True))
        yield HistogramMetricFamily(*TICK_TIMES, buckets, counters.tick_seconds)
        for name, (summary, label, values) in LABELLED.items():
            family = CounterMetricFamily(f"garrison_{name}", summary, labels=[label])
            for key, number in values(host).items():
                family.add_metric([key], number)
            yield family


class ServerCollector(Collector):
    """All of the first world's, and a few of every world's. All of all would take many ticks."""

    def __init__(self, worlds: Worlds) -> None:
        self._worlds = worlds

    def collect(self) -> Iterator[Metric]:
        worlds = self._worlds
        if (first := worlds.by_name.get(worlds.name)) and first.maintenance:
            yield from HostCollector(first.maintenance.host).collect()
        for name, (summary, value) in OF_THE_SERVER.items():
            yield GaugeMetricFamily(f"garrison_{name}", summary, value(worlds))
        transfers = CounterMetricFamily("garrison_transfers", TRANSFERS, labels=["outcome"])
        for outcome in ("sent", "taken", "returned"):
            transfers.add_metric([outcome], worlds.courier.counts[outcome])
        yield transfers
        hosts = [host for hosted in worlds.by_name.values() if (host := hosted.live)]
        for name, (summary, gauge) in OF_EACH_WORLD.items():
            kind = CounterMetricFamily if name.endswith("_total") else GaugeMetricFamily
            family = kind(f"garrison_world_{name}", summary, labels=["world"])
            for host in hosts:
                family.add_metric([host.name], gauge(host))
            yield family


def registry(collector: Collector) -> CollectorRegistry:
    made = CollectorRegistry()
    made.register(collector)
    ProcessCollector(registry=made)
    return made


def server_metrics(front: WorldsFront | OneWorld, name: str | None) -> Collector | None:
    if isinstance(front, OneWorld):
        return HostCollector(front.hub.maintenance.host)
    if name is None:
        return ServerCollector(front.worlds)
    hosted = front.worlds.by_name.get(name)
    return HostCollector(hosted.live) if hosted and hosted.live else None
