"""What two worlds say to each other about transfers. storage/crossings.py says why that is safe."""

from typing import Annotated, Any, Literal, NamedTuple, Protocol

from pydantic import BaseModel, ConfigDict, Field

Number = Annotated[int, Field(ge=0, lt=1 << 63)]
Seconds = Annotated[float, Field(ge=0, le=1e6)]


class Letter(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    kind: Literal["parties", "verdicts"]
    # The name and the id of the world that it is for, and of the one that it is from.
    world: str
    id: str
    sender: str
    sender_id: str
    # Each has its number, its record, and its owners' graces. All below `below` are settled.
    parties: list[tuple[Number, bytes, list[tuple[Number, Seconds]]]] = []
    below: Number = 0
    verdicts: list[tuple[Number, None, list[Number]] | tuple[Number, str, str]] = []


class Place(NamedTuple):
    """Where a world is."""

    id: str
    # None for this server.
    server: str | None
    is_up: bool
    # A code and a text, if it can never be sent anything.
    refusal: tuple[str, str] | None = None


class BrokerAwayError(Exception):
    """The broker cannot be asked for now."""


class Post(Protocol):
    """The way to the worlds of other servers."""

    async def locate(self, name: str, fresh: bool) -> Place | None:
        """None if the cluster has no such world. Raises BrokerAwayError."""

    async def has_ended(self, name: str, world_id: str) -> bool:
        """True only if it is known to have ended for good. Raises BrokerAwayError."""

    def send(self, server: str, letter: dict[str, Any]) -> None:
        """It may be lost."""
