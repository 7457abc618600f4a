"""The handle for light and shadow."""

from ._core import lib
from .binding import Handle, c_function

MAX_LIGHTS: int = lib.MAX_LIGHTS
MAX_LIGHT_RADIUS: int = lib.MAX_LIGHT_RADIUS  # metres


class Lights(Handle):
    @c_function("gar_light_set")
    def set(
        self,
        row: int,
        name: bytes,
        x: float,
        y: float,
        z: float,
        height: float,
        radius: float,
        brightness: float,
        on: bool,
        /,
    ) -> int:
        """Changes a lamp, or adds one if `row` is -1. Gives its row, or -1 for a full table."""

    @c_function("gar_light_remove")
    def remove(self, row: int, /) -> None:
        """Frees a lamp's row."""

    @c_function("gar_light_at")
    def at(self, x: float, y: float, z: float, ambient: float, /) -> float:
        """The light that would fall on a body at a point, from 0 to 1."""

    @c_function("gar_update_exposure")
    def update_exposure(self, ambient: float, /) -> None:
        """Works out the light on the players, and on the other actors that are due."""

    @c_function("gar_onlookers")
    def onlookers(
        self,
        x: float,
        y: float,
        z: float,
        height: float,
        range: float,
        shade: float,
        all_round: float,
        /,
    ) -> list[int]:
        """The slots of the calm NPCs that would notice something out of place at a point."""
