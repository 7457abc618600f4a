"""How the clock shares a core between worlds. Its time is simulated, so no test here waits."""

from contextvars import Context
from types import SimpleNamespace

from garrison.server.net import clock
from garrison.server.net.counters import Counters


class Time:
    """Stands in for the event loop, with its one timer."""

    def __init__(self):
        self.now, self.timer = 0.0, None

    def time(self):
        return self.now

    def call_later(self, delay, call):
        self.timer = self.now + delay, call
        return SimpleNamespace(cancel=lambda: None)

    def run(self, until):
        while self.now < until:
            due, call = self.timer
            self.now = max(self.now, due)
            call()


class Host:
    """Its ticks take these seconds, and all the later ones take the last."""

    paused, speed, world = False, 1, SimpleNamespace(rate=30)

    def __init__(self, time, *seconds):
        self.time, self.seconds, self.ticks = time, seconds, 0
        self.counters, self.context = Counters(), Context()

    def tick(self):
        self.time.now += self.seconds[min(self.ticks, len(self.seconds) - 1)]
        self.ticks += 1


def test_a_long_tick_of_its_own_does_not_cost_a_world_the_time_that_another_takes(monkeypatch):
    time = Time()
    monkeypatch.setattr(clock, "asyncio", SimpleNamespace(get_running_loop=lambda: time))
    monkeypatch.setattr(clock, "perf_counter", time.time)
    quick, slow, shared = Host(time, 0.4, 0.001), Host(time, 0.25), clock.Clock()
    shared.add(quick)
    shared.add(slow)
    time.run(until=2)
    ticks, began = quick.ticks, time.now
    time.run(until=5)
    assert quick.ticks - ticks > 27 * (time.now - began)
    assert 0 < slow.ticks <= 20
