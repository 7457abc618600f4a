"""What a client with a player's token may see and do."""

from typing import Literal

from pydantic import Field

from .values import Integer, Metres, Record


class PlayerSettings(Record):
    """What a client with a player's token may see and do."""

    radius: Metres = Field(50.0, description="How far round its actor a player is sent, in metres.")
    sees: Literal["near", "senses"] = Field(
        "near",
        description="Which actors, shots and drops within `radius` a player is sent: all with"
        " `near`, or with `senses` only those that its actor could see or hear.",
    )
    fields: list[str] = Field(
        [], description="More fields of actors that players are sent, such as `icon`."
    )
    events: list[str] = Field(
        [], description="More kinds of event that players are sent, such as a plugin's."
    )
    refused: list[str] = Field(
        [], description="More commands that players may not send, such as `steal`."
    )
    requests_per_second: Integer = Field(
        120,
        ge=1,
        le=1 << 20,
        description="The most requests and reports that one connection may send each second.",
    )
    connections: Integer = Field(
        4, ge=1, le=1 << 20, description="The most connections at once for one actor."
    )
    speed_share: float = Field(
        1.1,
        gt=0,
        le=100,
        description="How fast a player may move, as a share of its running speed.",
    )
    burst_seconds: float = Field(
        0.5,
        gt=0,
        le=60,
        description="The seconds of running that a player may save up, for reports that the network"
        " has held back.",
    )
    jump: Metres = Field(
        1.2, description="How high a player's feet may leave the ground, in metres."
    )
