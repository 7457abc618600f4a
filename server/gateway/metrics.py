"""A gateway's Prometheus metrics. Those that a server has too keep their names."""

from collections.abc import Callable, Iterator

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from ..net.metrics import COUNTERS, GAUGES, LABELLED, LINKED
from .front import GatewayFront

SHARED_COUNTERS = "frames writes skipped_frames sent_bytes received_bytes stalled_clients"


def _tick(front: GatewayFront) -> float:
    hub = front.links.hubs.get(front.default_world)
    return hub.audience.source.state.tick if hub else 0


def _clients(front: GatewayFront) -> float:
    linked = sum(len(hub.audience.members) for hub in front.links.hubs.values())
    return linked + len(front.lobby.audience.members)


OWN_GAUGES: dict[str, tuple[str, Callable[[GatewayFront], float]]] = {
    "linked": (LINKED, lambda front: front.is_linked),
    "tick": (GAUGES["tick"][0], _tick),
    "clients": (GAUGES["clients"][0], _clients),
}


class GatewayCollector(Collector):
    def __init__(self, front: GatewayFront) -> None:
        self._front = front

    def collect(self) -> Iterator[Metric]:
        counters = self._front.counters
        for name in SHARED_COUNTERS.split():
            yield CounterMetricFamily(f"garrison_{name}", COUNTERS[name], getattr(counters, name))
        for name, (summary, gauge) in OWN_GAUGES.items():
            yield GaugeMetricFamily(f"garrison_{name}", summary, gauge(self._front))
        refusals = CounterMetricFamily(
            "garrison_refusals", LABELLED["refusals"][0], labels=["code"]
        )
        for code, number in counters.refusals.items():
            refusals.add_metric([code], number)
        yield refusals


def gateway_metrics(front: GatewayFront, name: str | None) -> Collector | None:
    """A gateway counts for all of its worlds together."""
    return GatewayCollector(front) if name is None else None
