"""What the clients of a load test count, and the figures that are made of it."""

from collections import Counter
from itertools import accumulate
from typing import Any

from ....native.frame_reader import Tally


class Stats:
    def __init__(self) -> None:
        self.counts, self.tally = Counter[str](), Tally()
        # A histogram in tenths of a millisecond, so that a long test takes no more memory.
        self.latencies = Counter[int]()
        # Why the first client that failed did so.
        self.fault = ""

    def totals(self) -> Counter[str]:
        totals = Counter(self.tally.read())
        totals.update(self.counts)
        return totals

    def percentile(self, share: float) -> float:
        tenths, wanted = sorted(self.latencies), share * self.latencies.total()
        running = zip(tenths, accumulate(self.latencies[one] for one in tenths), strict=True)
        return next((one / 10 for one, so_far in running if so_far >= wanted), 0.0)

    def figures(
        self, clients: int, measured: Counter[str], seconds: float, cpu: float
    ) -> dict[str, Any]:
        """`measured` is what was counted in those seconds. Faults count whenever they came."""
        totals, frames, each = self.totals(), max(measured["frames"], 1), seconds * clients
        answers = self.latencies.total()
        shares = {"p50": 0.5, "p99": 0.99, "max": 1}
        return {
            "clients": clients,
            "dropped": totals["dropped"],
            "ticks_per_s": round(measured["tick"] / seconds, 2),
            "frames_per_client_s": round(measured["frames"] / each, 2),
            "commands_per_client_s": round(measured["turns"] / each, 2),
            "answers": answers,
            "command_ms": {name: self.percentile(share) for name, share in shares.items()},
            "refused": measured["refused"],
            "refused_reports": measured["refused_reports"],
            "changed_actors_per_frame": round(measured["changed"] / frames, 1),
            "bytes_per_changed_actor": round(
                measured["changed_bytes"] / max(measured["changed"], 1), 2
            ),
            "events_per_frame": round(measured["events"] / frames, 1),
            "kb_per_client_s": round(measured["bytes"] / 1000 / each, 2),
            "missed_events": totals["missed"],
            "disordered_events": totals["disordered"],
            "checked_mirrors": totals["checked_mirrors"],
            "wrong_mirrors": totals["wrong_mirrors"],
            "unanswered_checks": totals["unanswered_checks"],
            "own_cpu_share": round(cpu / seconds, 3),
            "first_fault": self.fault or None,
        }
