"""The handle for the passes that span every subject: waking planners, and the audit."""

from collections.abc import Callable

from .binding import Binding


class Simulation:
    def __init__(self, binding: Binding) -> None:
        call = binding.call
        self.collect_wakes = binding.listing_with_reasons("collect_wakes")
        self.audit_begin: Callable[[], None] = call("audit_begin")
        self.audit = binding.listing_with_reasons("audit")
