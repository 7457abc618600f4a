"""A gateway's Prometheus metrics. Those that a server has too keep their names."""

from collections.abc import Callable, Iterator

from prometheus_client import CollectorRegistry
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from ..net.metrics import COUNTERS, GAUGES, LABELLED, LINKED, registry
from .hub import GatewayHub

SHARED_COUNTERS = "frames writes skipped_frames sent_bytes received_bytes stalled_clients"
OWN_GAUGES: dict[str, tuple[str, Callable[[GatewayHub], float]]] = {
    "linked": (LINKED, lambda hub: hub.is_open),
    "tick": (GAUGES["tick"][0], lambda hub: hub.links and hub.audience.source.state.tick),
    "clients": (GAUGES["clients"][0], lambda hub: hub.links and len(hub.audience.members)),
}


class GatewayCollector(Collector):
    def __init__(self, hub: GatewayHub) -> None:
        self._hub = hub

    def collect(self) -> Iterator[Metric]:
        counters = self._hub.counters
        for name in SHARED_COUNTERS.split():
            yield CounterMetricFamily(f"garrison_{name}", COUNTERS[name], getattr(counters, name))
        for name, (summary, gauge) in OWN_GAUGES.items():
            yield GaugeMetricFamily(f"garrison_{name}", summary, gauge(self._hub))
        refusals = CounterMetricFamily(
            "garrison_refusals", LABELLED["refusals"][0], labels=["code"]
        )
        for code, number in counters.refusals.items():
            refusals.add_metric([code], number)
        yield refusals


def gateway_metrics(hub: GatewayHub) -> CollectorRegistry:
    return registry(GatewayCollector(hub))
