"""What /metrics says. The tick only counts: all else is worked out when someone asks."""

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
from .counts import TICK_BUCKETS
from .host import Host


def _path_queue(host: Host) -> int:
    tables = host.game.tables
    routes = tables.ints("orders.route")[: tables.used("actors")].tolist()
    return routes.count(enumeration("ROUTE")["waiting"])


TICK_TIMES = "garrison_tick_seconds", "Whole ticks, with their frames."
GAUGES: dict[str, tuple[str, Callable[[Host], float]]] = {
    "tick": ("The world's tick.", lambda host: host.world.tick),
    "paused": ("1 while the clock is stopped.", lambda host: host.paused),
    "actors": ("Actors, with corpses.", lambda host: len(host.game.actors)),
    "path_queue": ("Actors waiting for a path.", _path_queue),
    "clients": ("Connections.", lambda host: len(host.guests)),
    "storage_failing": (
        "1 while commands or snapshots cannot be stored.",
        lambda host: bool(host.keeper.trouble or host.keeper.unsaved),
    ),
    "snapshot_pause_seconds": (
        "The longest that the last snapshot held the loop up.",
        lambda host: host.counts.snapshot_pause,
    ),
}
# Counters with one label.
LABELLED: dict[str, tuple[str, str, Callable[[Host], Mapping[str, float]]]] = {
    "system_seconds": ("Time spent in each system.", "system", lambda host: host.seconds_spent()),
    "refusals": ("Errors sent.", "code", lambda host: host.counts.refusals),
}
COUNTERS = {
    "overruns": "Ticks that took longer than their period.",
    "lost_seconds": "Time by which the world has fallen behind for good.",
    "commands": "Commands carried out or refused.",
    "frames": "Frames sent.",
    "skipped_frames": "Frames not sent, because a client was not reading.",
    "sent_bytes": "Bytes of messages sent.",
    "received_bytes": "Bytes of messages received.",
    "stalled_clients": "Clients dropped for not reading.",
    "reloads": "Reloads applied.",
    "snapshots": "Snapshots stored.",
}


def summaries() -> dict[str, str]:
    """By the name that a query uses."""
    return (
        dict([TICK_TIMES])
        | {f"garrison_{name}": summary for name, (summary, _) in GAUGES.items()}
        | {f"garrison_{name}_total": summary for name, summary in COUNTERS.items()}
        | {f"garrison_{name}_total{{{own[1]}}}": own[0] for name, own in LABELLED.items()}
    )


class HostCollector(Collector):
    def __init__(self, host: Host) -> None:
        self._host = host

    def collect(self) -> Iterator[Metric]:
        host, counts = self._host, self._host.counts
        for name, summary in COUNTERS.items():
            yield CounterMetricFamily(f"garrison_{name}", summary, getattr(counts, name))
        for name, (summary, gauge) in GAUGES.items():
            yield GaugeMetricFamily(f"garrison_{name}", summary, gauge(host))
        bounds = [*map(str, TICK_BUCKETS), "+Inf"]
        buckets = list(zip(bounds, accumulate(counts.ticks_by_time), strict=True))
        yield HistogramMetricFamily(*TICK_TIMES, buckets, counts.tick_seconds)
        for name, (summary, label, values) in LABELLED.items():
            family = CounterMetricFamily(f"garrison_{name}", summary, labels=[label])
            for key, number in values(host).items():
                family.add_metric([key], number)
            yield family


def registry(host: Host) -> CollectorRegistry:
    made = CollectorRegistry()
    made.register(HostCollector(host))
    ProcessCollector(registry=made)
    return made
