"""The components of bands. An actor is named by its handle, and nobody by 0."""

from dataclasses import dataclass, field

from .declaring import component


@dataclass(slots=True)
class Buddy:
    """What keeps a player's follower close to that player, or to the spot that it holds."""

    # It is on its way back, and takes no fight before this tick.
    returns_until: int = 0
    # The enemies that it was called off. It spares each until that one strikes after `called_at`.
    spared: list[int] = field(default_factory=list)
    called_at: int = 0
    # It has been made to creep.
    creeps: bool = False
    # The stance to go back to, while it copies its player's.
    own_posture: int | None = None


@component("band")
@dataclass(slots=True)
class Band:
    """An actor's part in its band. The leader's `leader` is 0. An actor in no band has no Band."""

    leader: int = 0
    formation: str | None = None
    place: int = 0
    # Only for a follower of a player.
    buddy: Buddy | None = None


@component("roster", key="id")
@dataclass(slots=True)
class Roster:
    """A band's members, with the leader first."""

    id: int
    members: list[int]


@component("lost_member")
@dataclass(slots=True)
class LostMember:
    """Beside a roster: a member has died, and the band has yet to re-form."""

    band: int


@component("band_ids")
@dataclass(slots=True)
class BandIds:
    """The last id that was given to a band."""

    last: int = 0


@component("waking_brands")
@dataclass(slots=True)
class WakingBrands:
    """The NPCs whose brands have woken and that have yet to change side, with their players."""

    players: dict[int, int] = field(default_factory=dict)
