"""The record in which actors travel. It names things, since each world numbers them its own way."""

from typing import Annotated, Any, Literal, Self

import msgpack
from pydantic import Field, model_validator

from ...config.schema.data import DataChanges, Value
from ...config.schema.light import TorchRadius
from ...config.schema.values import (
    Amount,
    Heading,
    Level,
    Name,
    Place,
    Point,
    Record,
    Seconds,
    Stance,
)
from ..core import CommandError
from ..core.commands import validate_fields

VERSION = 1
# It must fit in one message of a broker, whose usual limit is twice this.
MAX_PARTY_BYTES = 512 * 1024
Count = Annotated[int, Field(ge=0, lt=1 << 31)]
# A plugin's timer may be far longer than `Seconds` allows: see `Npc.start_timer`.
TimerSeconds = Annotated[float, Field(ge=0, le=100_000_000)]


class Kit(Record):
    """As the component `Inventory`, with the seconds that are left in place of ticks."""

    traits: list[str]
    items: dict[str, Count]
    buffs: dict[str, list[Seconds]]
    timers: dict[str, TimerSeconds]
    tags: list[str]
    combatant: bool | None


class Traveller(Record):
    # Its id and its place in the world that it has left.
    id: int
    at: Point
    name: Name | None
    type: str
    side: Name
    health: Amount
    heading: Heading
    level: Level
    stance: Stance
    torch: TorchRadius
    unconscious: bool
    # A weapon's name, which is empty for its type's own if that has none.
    weapon: str | None
    rounds: Count
    clips: Count
    kit: Kit | None
    data: DataChanges
    # By name: each plugin's component, packed.
    components: dict[str, bytes]
    # Indexes in the party: its band's leader, and what it rides or carries.
    leader: Count | None
    formation: str | None
    partner: Count | None
    bond: Literal["riding", "carrying", "shielded"] | None

    @property
    def values(self) -> dict[str, Value]:
        return {key: value for key, value in self.data.items() if value is not None}


class Party(Record):
    """An actor, and those that go with it."""

    version: int
    # Where they are to arrive.
    at: Place
    travellers: list[Traveller] = Field(min_length=1)
    # The id that the first traveller's target had, if it chases that.
    chases: int | None

    @model_validator(mode="after")
    def _indexes_fit(self) -> Self:
        indexes = (index or 0 for one in self.travellers for index in (one.leader, one.partner))
        if max(indexes) >= len(self.travellers):
            raise ValueError("a leader or a partner is not in the party")
        return self


def pack_party(at: Any, travellers: list[dict[str, Any]], chases: int | None) -> bytes:
    """Raises CommandError if it is too large."""
    party = {"version": VERSION, "at": at, "travellers": travellers, "chases": chases}
    packed: bytes = msgpack.packb(party)
    if len(packed) > MAX_PARTY_BYTES:
        size = f"{len(packed):,} bytes, and the most is {MAX_PARTY_BYTES:,}"
        raise CommandError(f"actor: with those that go with it, it takes {size}", "refused")
    return packed


def unpack_party(packed: bytes) -> Party:
    """Raises CommandError."""
    try:
        fields = msgpack.unpackb(packed)
        version = fields["version"]
    except (ValueError, TypeError, LookupError, msgpack.UnpackException):
        raise CommandError("the actor's record is damaged") from None
    if version != VERSION:
        text = f"the actor's record has version {version!r:.20}, and this server reads {VERSION}"
        raise CommandError(text, "unsupported_version")
    return validate_fields(Party, fields, "the actor's record")
