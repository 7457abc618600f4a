"""The counters behind /metrics."""

from bisect import bisect_left
from collections import Counter
from dataclasses import dataclass, field

TICK_BUCKETS = (0.001, 0.002, 0.005, 0.01, 0.02, 1 / 30, 0.05, 0.1, 0.25, 1.0)


@dataclass(slots=True)
class Counters:
    ticks_by_time: list[int] = field(default_factory=lambda: [0] * (len(TICK_BUCKETS) + 1))
    tick_seconds: float = 0.0
    overruns: int = 0
    late_ticks: int = 0
    lost_seconds: float = 0.0
    commands: int = 0
    reports: int = 0
    frames: int = 0
    writes: int = 0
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
