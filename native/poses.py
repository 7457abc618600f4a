"""The handle for how bodies are held and lit, and for knockouts."""

from .binding import Handle, c_function


class Poses(Handle):
    @c_function("gar_set_posture")
    def set_posture(self, actor: int, posture: int, own: bool, /) -> bool:
        """Has an actor stand, crouch or lie. If `own`, that outlasts its tree's running entry."""

    @c_function("gar_set_lift_and_pitch")
    def set_lift_and_pitch(self, actor: int, lift: float, pitch: float, /) -> bool:
        """Sets how far a placed body is off the ground, and how it aims. NaN keeps a value."""

    @c_function("gar_set_visibility")
    def set_visibility(self, actor: int, visibility: float, /) -> bool:
        """Sets the light on an actor for good, or with NaN leaves it to the lamps again."""

    @c_function("gar_set_torch")
    def set_torch(self, actor: int, radius: float, /) -> bool:
        """Gives an actor a light to carry, or takes it away with 0."""

    @c_function("gar_wake_up")
    def wake_up(self, actor: int, /) -> bool:
        """Has an unconscious actor get up."""

    @c_function("gar_knockout_changes")
    def knockout_changes(self, /) -> list[tuple[int, int]]:
        """The slot of each actor that has passed out, with 1, or woken, with 0."""

    @c_function("gar_renew_body")
    def renew_body(self, actor: int, /) -> None:
        """Makes an actor a new find for allies that have seen it lying before."""
