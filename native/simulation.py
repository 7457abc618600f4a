"""The handle for the passes that span every subject: waking planners, and the audit."""

from .binding import Handle, c_function


class Simulation(Handle):
    @c_function("gar_collect_wakes")
    def collect_wakes(self, /) -> list[tuple[int, int]]:
        """The slot of each NPC whose planner must wake, with its `Wake` bits."""

    @c_function("gar_set_ticking")
    def set_ticking(self, ticking: bool, /) -> None:
        """Keeps the worker threads awake for the length of a large world's tick."""

    @c_function("gar_audit_begin")
    def audit_begin(self, /) -> None:
        """Notes where each body is, so that `audit` can tell how it moved in the tick."""

    @c_function("gar_audit")
    def audit(self, /) -> list[tuple[int, int]]:
        """The slot of each actor that breaks an invariant, with its `Fault`."""

    @c_function("gar_target_distance")
    def target_distance(self, actor: int, /) -> float:
        """Metres to where the actor last knew its target to be; -1 if it has none."""

    @c_function("gar_watches_tripped")
    def watches_tripped(self, hour: float, most: int, /) -> list[int]:
        """The slots of up to `most` NPCs for which an input of a `when` may have changed it."""

    @c_function("gar_expire_watches")
    def expire_watches(self, type: int, /) -> None:
        """Has `watches_tripped` list every NPC of a type."""
