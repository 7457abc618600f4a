"""The bulk passes of a tick. Most return who needs a decision, by slot."""

import struct
from collections.abc import Callable

from ._core import ffi
from .binding import Binding

# The kind, the actor's id, the other's id, and an amount.
EVENT = struct.Struct("QQQd")
# The x and y of the actor, and of the other.
WHEREABOUTS = struct.Struct("4f")
assert (EVENT.size, WHEREABOUTS.size) == (ffi.sizeof("Event"), ffi.sizeof("Whereabouts"))

Listing = Callable[[], list[int]]
ListingWithReasons = Callable[[], list[tuple[int, int]]]


class Passes:
    def __init__(self, binding: Binding) -> None:
        call, with_reasons = binding.call, binding.listing_with_reasons
        self.sense: Callable[[], None] = call("sense")
        self.alert_changes: ListingWithReasons = with_reasons("alert_changes")
        self.shelter_changes: ListingWithReasons = with_reasons("shelter_changes")
        self.alarm_news: Listing = binding.listing("alarm_news")
        self.offer_context: Callable[[], None] = call("offer_context")
        self.review_fighters: Callable[[], None] = call("review_fighters")
        self.arrange_circles: Callable[[], None] = call("arrange_circles")
        self.weapons_wanted: Listing = binding.listing("weapons_wanted")
        self.catalysts_met: ListingWithReasons = with_reasons("catalysts_met")
        self.greetings_due: ListingWithReasons = with_reasons("greetings_due")
        self.rank_threats: Listing = binding.listing("rank_threats")
        self.turn_heads: Callable[[], None] = call("turn_heads")
        self.steer: ListingWithReasons = with_reasons("steer")
        self.collect_wakes: ListingWithReasons = with_reasons("collect_wakes")
        self.avoid: Callable[[], None] = call("avoid")
        self.help_wanted: Listing = binding.listing("help_wanted")
        self.resolve_combat: Callable[[], None] = call("resolve_combat")
        self.deaths: Listing = binding.listing("deaths")
        self.audit_begin: Callable[[], None] = call("audit_begin")
        self.audit: ListingWithReasons = with_reasons("audit")
        self.count_events: Callable[[], int] = call("events_take")
        self._events, self._whereabouts = call("events"), call("whereabouts")

    def events(self, count: int) -> tuple[bytes, bytes]:
        """Those that `count_events` has just taken, as EVENT and as WHEREABOUTS."""
        rows = ffi.buffer(self._events(), count * EVENT.size)
        return rows[:], ffi.buffer(self._whereabouts(), count * WHEREABOUTS.size)[:]
