"""The settings of a whole world: its clock, its movement and its limits."""

from pydantic import Field

from .values import Amount, Metres, Record, Seconds, Whole

MEGABYTE = 1 << 20


class WorldSettings(Record):
    seed: Whole = Field(0, ge=0, lt=1 << 63, description="Where every random stream starts.")
    rate: Whole = Field(30, ge=5, le=120, description="Ticks a second.")
    look_interval: float = Field(0.1, ge=0, le=1, description="Between two looks of one NPC.")
    near_distance: float = Field(
        4.0, ge=0, le=50, description="Within which allies and opponents count toward threat."
    )
    corpse_seconds: float = Field(
        60.0, ge=1, le=1_000_000, description="How long a dead NPC, or a dropped weapon, lies."
    )
    retry_interval: Seconds = Field(
        0.2, description="Before an entry is asked again, if its refusal names nothing to wait for."
    )
    failure_pause: Seconds = Field(1.0, description="Before an entry that failed is tried again.")
    history: Whole = Field(8, ge=1, le=1000, description="Transitions that each NPC remembers.")


class MovementSettings(Record):
    personal_space: float = Field(
        0.5, ge=0, le=5, description="Kept between bodies where there is room."
    )
    squeeze: float = Field(
        0.7,
        ge=0.3,
        le=1,
        description="The share of its width that a body takes when edging past another.",
    )
    blocked_after: float = Field(2.0, ge=0.5, le=60, description="Without progress, it backs off.")
    back_off: float = Field(0.4, ge=0, le=10, description="How long it backs off.")
    tries: Whole = Field(4, ge=1, le=100, description="Times blocked before it is `stuck`.")
    link_spacing: Seconds = Field(0.7, description="Between two who take the same link.")
    path_budget: float = Field(
        8000.0,
        ge=1,
        le=1e9,
        description="Cells of straight distance that one tick's paths may add up to.",
    )
    gravity: float = Field(9.8, ge=0.1, le=1000, description="In metres a second, each second.")
    safe_fall: Metres = Field(2.5, description="The highest fall that does no harm.")
    fall_damage: Amount = Field(20.0, description="For each metre beyond that.")


class Limits(Record):
    actors: Whole = Field(200_000, ge=1, le=1 << 20, description="Actors at once, with corpses.")
    map_side: Whole = Field(4096, ge=1, le=16_384, description="Cells along either side of a map.")
    file_bytes: Whole = Field(64 * MEGABYTE, ge=1, le=1 << 32, description="The size of a file.")
    decompressed_bytes: Whole = Field(
        256 * MEGABYTE, ge=1, le=1 << 34, description="The tiles of one Tiled map, at 4 bytes each."
    )
    extends_depth: Whole = Field(16, ge=0, le=100, description="Files in a chain of `extends`.")
    message_bytes: Whole = Field(
        MEGABYTE,
        ge=256,
        le=1 << 30,
        description="A client's message. It may hold a fifth as many values, or 200,000 if that"
        " is more; a map or an array counts twice.",
    )
    nesting: Whole = Field(16, ge=4, le=100, description="Maps and arrays within each other.")
    commands_per_second: Whole = Field(
        20_000, ge=1, le=1 << 30, description="Requests of any kind, for each connection."
    )
    connections: Whole = Field(2048, ge=1, le=1 << 20, description="Clients at once.")
    hello_seconds: Seconds = Field(10.0, gt=0, description="For a new client to say hello.")
    step_ticks: Whole = Field(100_000, ge=1, le=1 << 30, description="Ticks in one `step` message.")
    buffer_bytes: Whole = Field(
        MEGABYTE,
        ge=1024,
        le=1 << 30,
        description="Unsent, beyond which a client's frames are skipped.",
    )
    stall_seconds: Seconds = Field(30.0, gt=0, description="Before such a client is dropped.")
    event_seconds: Seconds = Field(60.0, gt=0, description="How long the log keeps an event.")
    event_count: Whole = Field(100_000, ge=1, le=1 << 30, description="Events in that log.")
    batch_commands: Whole = Field(4096, ge=1, le=1 << 30, description="Commands in one `batch`.")
    request_work: Whole = Field(
        30_000,
        ge=1,
        le=1 << 40,
        description="The estimated microseconds of work in one request. A heavier batch is spread"
        " over ticks, as is a large army. Any other heavier command is refused.",
    )
    viewer_share: float = Field(
        0.1,
        gt=0,
        le=1,
        description="The share of the server's time that all viewers' costly requests may take.",
    )
    keys: Whole = Field(
        50_000, ge=1, le=1 << 30, description="The latest keys, for which a resend is not applied."
    )
    answer_bytes: Whole = Field(
        4 * MEGABYTE, ge=1, le=1 << 32, description="The answers that are kept for those keys."
    )
