"""The settings of a whole world: its clock, its movement and its limits."""

from pydantic import Field

from .values import Amount, Integer, Metres, Record, Seconds, Share

MEGABYTE = 1 << 20


class WorldSettings(Record):
    """The tick rate, the random seed and other general settings."""

    seed: Integer = Field(
        0, ge=0, lt=1 << 63, description="The seed of every random number in the world."
    )
    rate: Integer = Field(30, ge=5, le=120, description="The tick rate, in ticks a second.")
    look_interval: float = Field(
        0.1, ge=0, le=1, description="Seconds between two sight checks of one NPC."
    )
    near_distance: float = Field(
        4.0,
        ge=0,
        le=50,
        description="Metres within which actors count as near an enemy, for `threat.allies_near`"
        " and `threat.opponents_near`.",
    )
    corpse_seconds: float = Field(
        60.0,
        ge=1,
        le=1_000_000,
        description="Seconds that a corpse or a dropped weapon stays in the world.",
    )
    retry_interval: Seconds = Field(
        0.2,
        description="Seconds before a tree's entry is asked again, if it refused and named nothing"
        " to wait for.",
    )
    failure_pause: Seconds = Field(
        1.0, description="Seconds before a tree's entry that failed is tried again."
    )
    history: Integer = Field(
        8,
        ge=1,
        le=1000,
        description="How many of its latest changes of step each NPC keeps for the `why` query.",
    )


class MovementSettings(Record):
    """Avoidance, pathfinding and falling."""

    personal_space: float = Field(
        0.5,
        ge=0,
        le=5,
        description="The gap that NPCs keep between their bodies where there is room, in metres.",
    )
    squeeze: float = Field(
        0.75,
        ge=0.3,
        le=1,
        description="The share of its width that a body takes when it squeezes past another.",
    )
    passing_gap: float = Field(
        0.25,
        ge=0,
        le=5,
        description="The gap that an NPC tries to leave when it passes another actor or makes way"
        " for it, in metres.",
    )
    look_ahead: float = Field(
        2.0,
        ge=0,
        le=10,
        description="Metres beyond its body within which a moving NPC steers around other actors.",
    )
    look_ahead_seconds: float = Field(
        1.2,
        ge=0,
        le=10,
        description="A moving NPC steers around another actor if they would collide within this"
        " many seconds.",
    )
    make_way_range: float = Field(
        1.2,
        ge=0,
        le=10,
        description="Metres beyond its body within which a standing NPC steps aside for a moving"
        " actor that is not hostile.",
    )
    return_speed: float = Field(
        0.7,
        ge=0.05,
        le=2,
        description="The speed at which a standing NPC returns to its spot after making way, or"
        " drifts out of a crowd, in metres a second.",
    )
    return_after: Seconds = Field(
        1.5,
        description="Seconds for which nobody must have passed a standing NPC that has made way,"
        " before it returns to its spot.",
    )
    place_slack: float = Field(
        0.8,
        ge=0.3,
        le=100,
        description="Metres that a standing NPC lets its place move away before it walks again,"
        " beside a leader or on a ring around a target.",
    )
    replan_distance: Metres = Field(
        0.75,
        description="Metres that a moving goal must move before the NPC plans a new path to it. It"
        " must also move by `replan_share`.",
    )
    replan_share: Share = Field(
        0.2,
        description="The share of its distance from the NPC that a moving goal must move before"
        " the NPC plans a new path to it. It must also move by `replan_distance`.",
    )
    turn_back: float = Field(
        0.8,
        ge=0,
        le=10,
        description="Seconds that an NPC's body waits before it turns back again, once it has"
        " turned back twice in quick succession. Its head still turns. With 0, it never waits.",
    )
    double_back: float = Field(
        1.2,
        ge=0,
        le=10,
        description="Seconds that an NPC stands before it doubles back again, once it has done so"
        " twice in quick succession, or once in a ring. It never waits to dodge, to lunge or to"
        " close on a target that it sees. With 0, it never waits.",
    )
    blocked_after: float = Field(
        2.0,
        ge=0.5,
        le=60,
        description="Seconds without progress after which an NPC backs off and plans its path"
        " again.",
    )
    back_off: float = Field(
        0.4, ge=0, le=10, description="Seconds that a blocked NPC backs off for."
    )
    tries: Integer = Field(
        4, ge=1, le=100, description="How many times an NPC is blocked before it is `stuck`."
    )
    detour: Metres = Field(
        30.0,
        description="Metres by which a way round bodies that block an NPC may be longer, for the"
        " NPC to take it at once. It takes a longer one only after it has waited.",
    )
    remember_blockers: Seconds = Field(
        60.0,
        description="Seconds for which an NPC plans its paths round a body that has blocked it, if"
        " that body stays where it was.",
    )
    crowd_patience: Seconds = Field(
        180.0,
        description="Seconds after which an NPC that is jostled in a crowd is `stuck`, if it has"
        " not moved by `crowd_progress`.",
    )
    crowd_progress: Metres = Field(
        4.0,
        description="Metres that a jostled NPC must move for the wait of `crowd_patience` to start"
        " again.",
    )
    link_spacing: Seconds = Field(
        0.7, description="The fewest seconds between two actors that enter the same link."
    )
    report_seconds: Seconds = Field(
        0.5,
        description="Seconds after a player's last `place` at which the `velocity` that it gave"
        " lapses.",
    )
    position_budget: float = Field(
        1500.0,
        ge=1,
        le=1e9,
        description="The work that NPCs' position queries may do in one tick, in units of about a"
        " microsecond. It is counted and never timed. Further queries wait, in order.",
    )
    path_budget: float = Field(
        8000.0,
        ge=1,
        le=1e9,
        description="The work that path searches may do in one tick. It is counted and never timed,"
        " and the default takes about 3 ms on one core.",
    )
    gravity: float = Field(
        9.8,
        ge=0.1,
        le=1000,
        description="The acceleration of a falling actor, in metres a second squared.",
    )
    safe_fall: Metres = Field(2.5, description="The highest fall that does no damage, in metres.")
    fall_damage: Amount = Field(
        20.0, description="Damage for each metre of a fall beyond `safe_fall`."
    )


class Limits(Record):
    """The limits on files, actors, clients and requests."""

    actors: Integer = Field(
        200_000, ge=1, le=1 << 20, description="The most actors at once, corpses included."
    )
    data_bytes: Integer = Field(
        4096,
        ge=2,
        le=16_384,
        description="The most that one actor's `data` may take, in bytes of JSON.",
    )
    map_side: Integer = Field(
        4096, ge=1, le=16_384, description="The most cells along either side of a map."
    )
    file_bytes: Integer = Field(
        64 * MEGABYTE, ge=1, le=1 << 32, description="The largest scenario or map file, in bytes."
    )
    decompressed_bytes: Integer = Field(
        256 * MEGABYTE,
        ge=1,
        le=1 << 34,
        description="The most bytes of tiles in one Tiled map, at 4 bytes a tile, or of positions"
        " and indexes in one glTF file.",
    )
    mesh_triangles: Integer = Field(
        4_000_000,
        ge=1,
        le=1 << 26,
        description="The most triangles in a map that is a mesh, counting each instance.",
    )
    mesh_cells: Integer = Field(
        1 << 25,
        ge=1,
        le=1 << 30,
        description="The most cells that a mesh is baked into: columns times rows times layers.",
    )
    extends_depth: Integer = Field(
        16, ge=0, le=100, description="The most files in a chain of `extends`."
    )
    message_bytes: Integer = Field(
        MEGABYTE,
        ge=256,
        le=1 << 30,
        description="The largest message from a client, in bytes. A message may hold a fifth as"
        " many values, or 200,000 if that is more; a map or an array counts as two values.",
    )
    nesting: Integer = Field(
        16,
        ge=4,
        le=100,
        description="The deepest nesting of maps and arrays in a client's message.",
    )
    commands_per_second: Integer = Field(
        20_000,
        ge=1,
        le=1 << 30,
        description="The most requests of any kind that one connection may send each second.",
    )
    connections: Integer = Field(
        4000,
        ge=1,
        le=1 << 20,
        description="The most clients connected at once to the server, and to each gateway.",
    )
    hello_seconds: Seconds = Field(
        10.0, gt=0, description="Seconds that a new client has to send `hello`."
    )
    step_ticks: Integer = Field(
        100_000, ge=1, le=1 << 30, description="The most ticks that one `step` message may ask for."
    )
    buffer_bytes: Integer = Field(
        MEGABYTE,
        ge=1024,
        le=1 << 30,
        description="The most unsent bytes for one client. Beyond this, the server skips that"
        " client's frames. All the clients that lag share four times as much.",
    )
    stall_seconds: Seconds = Field(
        30.0,
        gt=0,
        description="Seconds that a client may stay beyond `buffer_bytes` before it is"
        " disconnected.",
    )
    event_seconds: Seconds = Field(
        60.0, gt=0, description="Seconds that the event log keeps an event."
    )
    event_count: Integer = Field(
        100_000, ge=1, le=1 << 30, description="The most events that the event log keeps."
    )
    batch_commands: Integer = Field(
        4096, ge=1, le=1 << 30, description="The most commands in one `batch`."
    )
    request_work: Integer = Field(
        30_000,
        ge=1,
        le=1 << 40,
        description="The most work in one request, in estimated microseconds. A heavier batch or a"
        " large army is spread over several ticks. Any other heavier command is refused.",
    )
    viewer_share: float = Field(
        0.1,
        gt=0,
        le=1,
        description="The share of the server's time that the costly requests of all viewers may"
        " take.",
    )
    transfers: Integer = Field(
        10_000,
        ge=1,
        le=1 << 20,
        description="The most transfers that may be on their way out of the world at once.",
    )
    transfer_seconds: Seconds = Field(
        30.0,
        description="Seconds that a transfer waits for a world whose server is down, or that has"
        " failed, before the actor comes back.",
    )
    slots: Integer = Field(
        100, ge=0, le=10_000, description="The most saved games (slots) in a data folder."
    )
    slot_bytes: Integer = Field(
        256 * MEGABYTE,
        ge=1,
        le=768 * MEGABYTE,
        description="The largest world in a saved game, in bytes before compression.",
    )
    keys: Integer = Field(
        50_000,
        ge=1,
        le=1 << 30,
        description="How many of the latest request keys the server remembers, so that a resent"
        " request is not applied twice.",
    )
    answer_bytes: Integer = Field(
        4 * MEGABYTE,
        ge=1,
        le=1 << 32,
        description="The most bytes of answers that the server keeps for remembered request keys.",
    )
