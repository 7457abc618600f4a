"""The handle for actors: spawning, removing, placing and finding them."""

from ._core import ffi, lib
from .binding import Binding, Handle, c_function

TRUSTED: object = ffi.NULL


def move_limits(speed_share: float, burst_seconds: float, jump: float) -> object:
    return ffi.new("MoveLimits *", (speed_share, burst_seconds, jump))


class Actors(Handle):
    def __init__(self, binding: Binding) -> None:
        super().__init__(binding)
        self._stream = ffi.new("u64 *")

    @c_function("gar_spawn")
    def spawn(
        self, type: int, side: int, x: float, y: float, z: float, heading: float, name: bytes, /
    ) -> int:
        """The new actor, or 0 if the world is full or the place is solid."""

    @c_function("gar_remove")
    def remove(self, actor: int, /) -> bool:
        """Frees the actor's slot. False if the actor is already gone."""

    @c_function("gar_place")
    def place(
        self,
        actor: int,
        x: float,
        y: float,
        z: float,
        heading: float,
        vx: float,
        vy: float,
        placed: bool,
        /,
    ) -> bool:
        """Teleports the actor. If `placed`, nothing in the world moves it afterwards."""

    @c_function("gar_report")
    def report(
        self,
        actor: int,
        x: float,
        y: float,
        z: float,
        heading: float,
        vx: float,
        vy: float,
        gait: int,
        limits: object,
        /,
    ) -> int:
        """Places a player, and gives a REPORTED. `limits` is TRUSTED, or from `move_limits`."""

    @c_function("gar_set_side")
    def set_side(self, actor: int, side: int, /) -> bool:
        """Moves the actor to another side (faction)."""

    @c_function("gar_set_health")
    def set_health(self, actor: int, health: float, /) -> bool:
        """Above 0 revives a dead actor. At 0 the actor dies in the next pass of deaths."""

    @c_function("gar_act")
    def act(self, actor: int, action: int, ticks: int, hold: bool, /) -> bool:
        """Plays an action for `ticks`, or until the next if 0. `hold` keeps the body in place."""

    @c_function("gar_random")
    def random(self, actor: int, /) -> float:
        """A number from 0 up to 1, from the actor's own random stream."""

    @c_function("gar_set_type")
    def set_type(self, actor: int, type: int, /) -> bool:
        """Gives a living actor another type, with its weapon and the same share of its health."""

    @c_function("gar_has_room")
    def has_room(self, x: float, y: float, z: float, radius: float, /) -> bool:
        """Whether a body fits at a point: on safe ground, clear of walls, touching nobody."""

    @c_function("gar_is_vacant")
    def is_vacant(self, x: float, y: float, z: float, radius: float, /) -> bool:
        """Whether a body at a point would touch nobody. Walls are ignored."""

    @c_function("gar_near")
    def near(self, x: float, y: float, z: float, radius: float, /) -> list[int]:
        """The slots of the living actors within a radius, in order."""

    @c_function("gar_count_engaged")
    def count_engaged(self, /) -> int:
        """How many living actors have a target."""

    def draw(self, stream: int) -> tuple[float, int]:
        """A number from 0 up to 1, and the stream after drawing it."""
        self._stream[0] = stream
        return lib.gar_random_from(self._stream), self._stream[0]
