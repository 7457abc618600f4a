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
from .counters import TICK_BUCKETS
from .host import Host


def _path_queue(host: Host) -> int:
    tables = host.game.tables
    routes = tables.ints("orders.route")[: tables.used("actors")].tolist()
    return routes.count(enumeration("ROUTE")["waiting"])


LINKED = "Only at a gateway: 1 while it has a link to its world."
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


def summaries() -> dict[str, str]:
    """The description of each metric, by its name in Prometheus."""
    return (
        dict([TICK_TIMES])
        | {f"garrison_{name}": summary for name, (summary, _) in GAUGES.items()}
        | {"garrison_linked": LINKED}
        | {f"garrison_{name}_total": summary for name, summary in COUNTERS.items()}
        | {f"garrison_{name}_total{{{own[1]}}}": own[0] for name, own in LABELLED.items()}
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


def registry(collector: Collector) -> CollectorRegistry:
    made = CollectorRegistry()
    made.register(collector)
    ProcessCollector(registry=made)
    return made


def world_metrics(host: Host) -> CollectorRegistry:
    return registry(HostCollector(host))
