"""Where a connection waits for its hello, in a process that has several worlds or none."""

from ...config.schema.players import PlayerSettings
from ...config.schema.settings import Limits
from ...native.published import Published
from .audience import Audience
from .catalog import Catalog
from .counters import Counters
from .event_log import EventLog
from .subscription import Source
from .throttle import Throttle


class Lobby:
    def __init__(self, limits: Limits, counters: Counters) -> None:
        nothing = Source(
            Published.empty([]), Catalog({}, [], [], [], [], [], b""), PlayerSettings()
        )
        self.audience = Audience(nothing, EventLog(0), limits, counters)
        self.counters, self.throttle = counters, Throttle(1)
