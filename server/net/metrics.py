"""What /metrics says. The tick only counts: all else is worked out when someone asks."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import accumulate
from typing import TYPE_CHECKING

from prometheus_client import CollectorRegistry, ProcessCollector
from prometheus_client.core import (
    CounterMetricFamily,
    GaugeMetricFamily,
    HistogramMetricFamily,
    Metric,
)
from prometheus_client.registry import Collector

from ...native import enumeration

if TYPE_CHECKING:
    from .host import Host

TICK_BUCKETS = (0.001, 0.002, 0.005, 0.01, 0.02, 1 / 30, 0.05, 0.1, 0.25, 1.0)


@dataclass(slots=True)
class Counts:
    ticks_by_time: list[int] = field(default_factory=lambda: [0] * (len(TICK_BUCKETS) + 1))
    tick_seconds: float = 0.0
    overruns: int = 0
    lost_seconds: float = 0.0
    commands: int = 0
    frames: int = 0
    skipped_frames: int = 0
    sent_bytes: int = 0
    received_bytes: int = 0
    stalled_clients: int = 0
    reloads: int = 0
    snapshots: int = 0
    snapshot_pause: float = 0.0
    refusals: Counter[str] = field(default_factory=Counter)

    def time_tick(self, seconds: float, period: float) -> None:
        self.ticks_by_time[bisect_left(TICK_BUCKETS, seconds)] += 1
        self.tick_seconds += seconds
        self.overruns += seconds > period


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


class HostCollector(Collector):
    def __init__(self, host: "Host") -> None:
        self._host = host

    def collect(self) -> Iterator[Metric]:
        host, counts, tables = self._host, self._host.counts, self._host.stage.tables
        for name, summary in COUNTERS.items():
            yield CounterMetricFamily(f"garrison_{name}", summary, getattr(counts, name))
        routes = tables.whole("orders.route")[: tables.used("actors")].tolist()
        for name, summary, value in (
            ("tick", "The world's tick.", host.world.tick),
            ("paused", "1 while the clock is stopped.", host.paused),
            ("actors", "Actors, with corpses.", len(host.stage.by_id)),
            (
                "path_queue",
                "Actors waiting for a path.",
                routes.count(enumeration("ROUTE")["waiting"]),
            ),
            ("clients", "Connections.", len(host.guests)),
            ("storage_failing", "1 while commands cannot be stored.", bool(host.keeper.trouble)),
            (
                "snapshot_pause_seconds",
                "The longest that the last snapshot held the loop up.",
                counts.snapshot_pause,
            ),
        ):
            yield GaugeMetricFamily(f"garrison_{name}", summary, value)
        bounds = [*map(str, TICK_BUCKETS), "+Inf"]
        buckets = list(zip(bounds, accumulate(counts.ticks_by_time), strict=True))
        yield HistogramMetricFamily(
            "garrison_tick_seconds", "Whole ticks, with their frames.", buckets, counts.tick_seconds
        )
        for name, summary, label, values in (
            ("system_seconds", "Time spent in each system.", "system", host.seconds_spent()),
            ("refusals", "Errors sent.", "code", counts.refusals),
        ):
            family = CounterMetricFamily(f"garrison_{name}", summary, labels=[label])
            for key, number in values.items():
                family.add_metric([key], number)
            yield family


def registry(host: "Host") -> CollectorRegistry:
    made = CollectorRegistry()
    made.register(HostCollector(host))
    ProcessCollector(registry=made)
    return made
