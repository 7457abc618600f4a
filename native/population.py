"""The handle for population: spawners, cameras, removal rules and attachments."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ._core import lib
from .binding import Handle, c_function, new_struct
from .geometry import xyz


class PredicateResult(NamedTuple):
    verdict: int
    # Of the best band that passed.
    weight: float


class Population(Handle):
    @c_function("gar_attach")
    def attach(self, driver: int, other: int, bond: int, /) -> bool:
        """Puts a rider on a mount, or a load on a carrier. `bond` is the driver's."""

    @c_function("gar_detach")
    def detach(self, actor: int, /) -> bool:
        """Frees one actor of an attached pair."""

    @c_function("gar_update_attachments")
    def update_attachments(self, /) -> list[int]:
        """Moves mounts and loads, and lists the slots of those whose attachment must end."""

    @c_function("gar_camera_set")
    def set_camera(
        self,
        name: bytes,
        x: float,
        y: float,
        z: float,
        height: float,
        heading: float,
        degrees: float,
        range: float,
        /,
    ) -> bool:
        """Adds or moves a camera. A `range` of 0 removes it."""

    @c_function("gar_on_screen")
    def on_screen(self, x: float, y: float, z: float, radius: float, /) -> bool:
        """Whether any player or camera would see a body that stands at a point."""

    @c_function("gar_player_distance")
    def player_distance(self, x: float, y: float, z: float, /) -> float:
        """Metres to the nearest player; infinite if there is none."""

    @c_function("gar_within_walk")
    def within_walk(
        self,
        x0: float,
        y0: float,
        z0: float,
        x1: float,
        y1: float,
        z1: float,
        radius: float,
        metres: float,
        /,
    ) -> bool:
        """Whether a body of this radius walks between two points in at most so many metres."""

    @c_function("gar_players")
    def players(self, /) -> list[int]:
        """The slots of all players, living or dead."""

    @c_function("gar_check_screens")
    def check_screens(self, /) -> None:
        """Updates `on_screen` for the NPCs whose check is due."""

    @c_function("gar_removals_due")
    def removals_due(self, /) -> list[tuple[int, int]]:
        """The slot of each NPC whose removal rule is met, with 1 if it is still on screen."""

    @c_function("gar_rank_priorities")
    def rank_priorities(self, high: int, medium: int, low: int, /) -> None:
        """Gives each priority to so many NPCs: first those on screen, then the nearest."""

    @c_function("gar_stragglers")
    def stragglers(self, /) -> list[int]:
        """The slots of the followers that are far behind their places."""

    @c_function("gar_spawner_add")
    def add_spawner(
        self, x: float, y: float, z: float, kind: int, most: int, predicate: int, enabled: bool, /
    ) -> bool:
        """Adds a spawner in the next row. False if the table is full."""

    @c_function("gar_spawner_due")
    def spawner_due(self, row: int, ticks: int, unseen: bool, /) -> bool:
        """Whether a spawner wants to spawn now. It then waits `ticks` for its next check."""

    @c_function("gar_spawners_due")
    def spawners_due(self, count: int, room: int, ticks: int, unseen: bool, /) -> list[int]:
        """Checks the next `count` spawners, and lists up to `room` that want to spawn."""

    @c_function("gar_event_from_spawner")
    def credit_spawner(self, row: int, /) -> None:
        """Makes the latest event name this spawner."""

    @c_function("gar_predicate_verdict")
    def _verdict(self, index: int, x: float, y: float, z: float, /) -> PredicateResult:
        """Tests a spawn predicate at a point. Predicate 0 always passes."""

    def verdict(self, predicate: int, at: Sequence[float]) -> PredicateResult:
        return self._verdict(predicate, *xyz(at))

    def set_predicate(self, index: int, bands: Sequence[Mapping[str, object]]) -> None:
        predicate = new_struct("Predicate", {"bands": bands, "count": len(bands)})
        lib.gar_predicate_set(self._world, index, predicate)
