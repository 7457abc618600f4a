"""The handle for population: spawners, cameras, removal rules and attachments."""

from collections.abc import Callable, Mapping, Sequence

from .binding import Binding, new_struct


class Population:
    def __init__(self, binding: Binding) -> None:
        call = self._call = binding.call
        self._answer = binding.answer
        self.attach: Callable[[int, int, int], bool] = call("attach")
        self.detach: Callable[[int], bool] = call("detach")
        self.update_attachments: Callable[[], list[int]] = binding.listing("update_attachments")
        self.set_camera: Callable[[bytes, float, float, float, float, float, float], bool] = call(
            "camera_set"
        )
        self.on_screen: Callable[[float, float, float], bool] = call("on_screen")
        self.player_distance: Callable[[float, float], float] = call("player_distance")
        self.players: Callable[[], list[int]] = binding.listing("players")
        self.check_screens: Callable[[], None] = call("check_screens")
        self.removals_due = binding.listing_with_reasons("removals_due")
        self.rank_priorities: Callable[[int, int, int], None] = call("rank_priorities")
        self.stragglers: Callable[[], list[int]] = binding.listing("stragglers")
        self.add_spawner: Callable[[float, float, int, int, int, bool], bool] = call("spawner_add")
        self.spawner_due: Callable[[int, int, bool], bool] = call("spawner_due")
        self.spawners_due: Callable[[int, int, int, bool], list[int]] = binding.listing(
            "spawners_due"
        )
        self.credit_spawner: Callable[[int], None] = call("event_from_spawner")
        self._verdict = call("predicate_verdict")

    def set_predicate(self, index: int, bands: Sequence[Mapping[str, object]]) -> None:
        self._call("predicate_set")(
            index, new_struct("Predicate", {"bands": bands, "count": len(bands)})
        )

    def verdict(self, predicate: int, at: Sequence[float]) -> tuple[int, float]:
        """And the weight of the band that passed."""
        return self._verdict(predicate, at[0], at[1]), self._answer[0]
