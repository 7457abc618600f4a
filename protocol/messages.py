"""What a client may send. Each model's docstring is its summary."""

import unicodedata
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

MAX_FOLLOWED = 64
MAX_KEY_LENGTH, MAX_TOKEN_LENGTH = 64, 4096
MAX_SLOT_BYTES, MAX_LABEL_LENGTH = 63, 1024
MAX_ID = (1 << 53) - 1


def _whole(value: object) -> object:
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _followed(value: object) -> list[object]:
    followed = [_whole(item) for item in (value if isinstance(value, list) else [value])]
    if any(isinstance(item, bool) or not isinstance(item, str | int) for item in followed):
        raise ValueError("should be an actor's name or id, or a list of them")
    return followed


def slot_name(text: str) -> str:
    """Gives one spelling for text that looks the same. Raises ValueError if it is no name."""
    name = unicodedata.normalize("NFC", text)
    if name.startswith((".", "~")) or name[1:2] == ":" or "/" in name or "\\" in name:
        raise ValueError("should be a name and not a path: no / or \\, and no . ~ or C: to start")
    if name != name.strip() or any(unicodedata.category(one) in ("Cc", "Cs") for one in name):
        raise ValueError("should have no control character, and no space at either end")
    if not 0 < len(name.encode()) <= MAX_SLOT_BYTES:
        raise ValueError(f"should be 1 to {MAX_SLOT_BYTES} bytes of UTF-8")
    return name


SlotName = Annotated[str, AfterValidator(slot_name)]
# The names of worlds, servers and scenarios follow the same rules.
WorldName = SlotName
Whole = Annotated[int, BeforeValidator(_whole)]
Who = Annotated[str | int, BeforeValidator(lambda value: _followed([value])[0])]
Coordinate = Annotated[float, Field(ge=-1e9, le=1e9)]


class Request(BaseModel):
    model_config = ConfigDict(
        strict=True, extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True
    )


class Hello(Request):
    """Opens the session, and must be the first message. The server answers with `welcome`. Other
    keys are ignored, so that a newer client can learn which version this server speaks."""

    model_config = ConfigDict(extra="ignore")
    version: Whole = Field(description="The protocol version, which must be 1.")
    token: str | None = Field(
        None,
        max_length=MAX_TOKEN_LENGTH,
        description="The access token. A server with no tokens ignores it.",
    )
    world: WorldName | None = Field(
        None,
        description="The name of the world; by default, the one that `serve` was started with.",
    )
    carry: Literal["auto", "confirm", "never"] = Field(
        "auto",
        description="Whether the connection goes along when its actors are transferred. With"
        " `confirm` it does, and must answer each such welcome with `confirm`.",
    )


class Confirm(Request):
    """Says that the client has read the welcome of a move. It is not answered. Until it comes,
    reports are dropped, and requests that would change the world get the error `moved`."""


class Renew(Request):
    """Gives a new token for the same player, since a connection is closed when its token expires.
    The result has the time at which it now `expires`, in seconds since 1970."""

    token: str = Field(max_length=MAX_TOKEN_LENGTH, description="The new token.")


class Subscribe(Request):
    """Starts frames, and replaces any earlier subscription. With no `area` and no `follow`, the
    whole world is in view."""

    area: list[Coordinate] | None = Field(
        None, min_length=4, max_length=4, description="The rectangle to see, as x0, y0, x1, y1."
    )
    follow: Annotated[list[str | int], BeforeValidator(_followed)] | None = Field(
        None, max_length=MAX_FOLLOWED, description="An actor, or a list of actors, to see around."
    )
    radius: float = Field(
        50.0, ge=0, le=1e9, description="How far to see around each followed actor, in metres."
    )
    rate: float | None = Field(
        None,
        gt=0,
        description="Frames a second; by default, every tick. Frames are a whole number of ticks"
        " apart. If that gives another rate, the first frame has it in `rate`.",
    )
    budget: float | None = Field(
        None,
        ge=1,
        le=1e12,
        description="The bytes to send in each simulated second. Within it, near and fighting"
        " actors are sent more often than far and idle ones.",
    )
    events: list[str] | None = Field(
        None, max_length=256, description="The kinds of event to send; by default, all."
    )
    fields: list[str] | None = Field(
        None,
        max_length=256,
        description="The fields of an actor to send, as well as `id`. By default, all but"
        " those that are sent only on request.",
    )
    extra_fields: list[str] = Field(
        [],
        max_length=256,
        description="Fields to send as well, such as `velocity_x`, `velocity_y` and `pitch`.",
    )
    encoding: Literal["plain", "packed", "compact"] = Field(
        "plain",
        description="The encoding of frames: `plain` maps, the smaller `packed` bytes, or"
        " `compact`, which is smaller still and packs events too.",
    )
    since: Whole | None = Field(None, ge=0, description="Send the events after this `seq`.")

    @model_validator(mode="after")
    def _corners_in_order(self) -> "Subscribe":
        if self.area and (self.area[0] > self.area[2] or self.area[1] > self.area[3]):
            raise ValueError("area: should be [x0, y0, x1, y1], with the lower bounds first")
        return self


class Keyed(Request):
    key: str | None = Field(
        None,
        min_length=1,
        max_length=MAX_KEY_LENGTH,
        description="An idempotency key, unique among all clients. If the server has seen it,"
        " nothing is applied: the same request gets its first answer again, and a different"
        " request gets an error.",
    )


class Ownership(Request):
    on_close: Literal["remove", "stay"] = Field(
        "remove",
        description="What happens to the actor when this connection ends: `remove` or `stay`.",
    )
    grace: float = Field(
        0.0,
        ge=0,
        le=1e6,
        description="Seconds before the actor is removed, in which another client may `own` it.",
    )


class Command(Keyed):
    """Carries out a command."""

    command: dict[str, Any] = Field(description="The command: its name in `do`, and its fields.")
    own: Ownership | None = Field(
        None, description="For `spawn`: `on_close` and `grace`, to own the actor from the start."
    )

    @model_validator(mode="after")
    def _owns_a_spawn(self) -> "Command":
        if self.own and self.command.get("do") != "spawn":
            raise ValueError("own: goes only with spawn")
        return self


class Batch(Keyed):
    """Carries out commands in order, between the same two ticks unless they are past
    `limits.request_work`. The result is a list with `{result}` or `{code, message}` for each."""

    commands: list[dict[str, Any]] = Field(
        description="The commands, each with `do` and its fields."
    )


class Report(Request):
    """Says where players are. It is not answered, and of each actor only the latest counts. It is
    applied before the next tick, and before this client's next request. If a row is refused, an
    error comes with the `ref` "report", and with the `actor` and where it is, `at`."""

    places: list[Any] = Field(description="The rows, as for the command `place_all`.")


class Own(Ownership):
    """Makes this connection an actor's owner, in place of any other."""

    actor: Who = Field(description="The name or id of the actor to own.")
    again: bool = Field(
        False,
        description="Set this after a lost connection. The request then fails if a `load` has"
        " ended the ownership, since the id may now be another actor's.",
    )


class Query(Request):
    """Asks about the world, and changes nothing."""

    model_config = ConfigDict(extra="allow")
    what: str = Field(description="The query's name. Its fields go in this same message.")
    after_frame: bool = Field(
        False, description="Send a frame first, so that a mirror can be compared with the answer."
    )


class Pause(Request):
    """Stops the clock."""


class Resume(Request):
    """Starts the clock again."""


class Step(Request):
    """Runs ticks as fast as possible. The server answers once they are done."""

    ticks: Whole = Field(1, ge=0, description="The number of ticks to run.")


class Speed(Request):
    """Sets how fast the clock runs."""

    speed: float = Field(ge=0.001, le=1000, description="The speed, as a multiple of real time.")


class Break(Request):
    """Sets a breakpoint, which pauses the world in each tick in which an actor's step changes, and
    when the actor dies or leaves. Each connection has one breakpoint."""

    actor: Who | None = Field(
        None, description="The name or id of the actor. Leave it out to clear the breakpoint."
    )


class Status(Request):
    """Asks about the server: `paused`, `speed`, `actors`, `clients`, and `tick_ms`, the mean time
    of each system, and of writing `frames`, over the last simulated second. `tick` is the world's,
    and `clock` is the tick as `seek` counts it, which a load does not take back. `loaded_at` is the
    world's tick just after the last load, or nil. `pause` says why the world is paused, `reload`
    what became of edits to its files, and `failures` what has gone wrong in it. `history` is the
    span that can be wound back, or else `no_history` says why there is none. For a recording, also
    `recording`, with its `first`, `last` and present `tick`, and whether it is replayed
    `exactly`."""


class Save(Request):
    """With `slot`, saves the game under that name, in place of any that has it. The result is as in
    `slots`. Without, takes a snapshot now, and gives its `tick`. Answered once it is stored."""

    slot: SlotName | None = Field(None, description="The name of the slot, which is never a path.")
    label: str | None = Field(
        None,
        max_length=MAX_LABEL_LENGTH,
        description="With `slot`: any text to show in a list of saved games.",
    )

    @model_validator(mode="after")
    def _labels_a_slot(self) -> "Save":
        if self.label is not None and self.slot is None:
            raise ValueError("label: goes only with slot")
        return self


class Load(Keyed):
    """Replaces the world with a saved game. Every client's next frame is full. The result has the
    `slot`, its `tick`, the tables of the scenario that have `changed` since it was saved, any
    edits that are `ignored`, and under
    `map`, what an edit of the map took."""

    slot: SlotName = Field(description="The name of the slot.")


class Slots(Request):
    """Lists the saved games by name. Each has `slot`, `tick`, `saved_at` in seconds since 1970,
    `bytes` and `label`. One whose header cannot be read also has `error`."""


class DeleteSlot(Request):
    """Deletes a saved game."""

    slot: SlotName = Field(description="The name of the slot.")


class Reload(Request):
    """Reads the scenario's files again. The result names the tables that have `changed`, and those
    whose edits are `ignored` until a new world is made. After an edit of the map, `map` says what
    that took."""


class Seek(Request):
    """Goes to any tick of a recording."""

    tick: Whole = Field(ge=0, description="The tick to go to.")


class Timeline(Request):
    """Sums up a recording, or the history of a live world. The result has `first` and `last`;
    `indexed`, the share that is known so far; `marks`, each with `class`, `clock`, `count` and
    `event`; and the actor's `track`, with `steps`, `alerts`, `from` and `to`."""

    actor: Who | None = Field(
        None, description="The actor to give a track of: any id, or the name of one that is there."
    )
    first: Whole | None = Field(None, ge=0, description="The first tick; by default, the earliest.")
    last: Whole | None = Field(None, ge=0, description="The last tick; by default, the latest.")
    buckets: Whole = Field(
        400,
        ge=1,
        le=2000,
        description="The number of equal spans, each with at most one mark of each class.",
    )

    @model_validator(mode="after")
    def _is_possible(self) -> "Timeline":
        if self.last is not None and (self.first or 0) > self.last:
            raise ValueError("first: should not be after last")
        if isinstance(self.actor, int) and not 0 <= self.actor <= MAX_ID:
            raise ValueError(f"actor: an id is from 0 to {MAX_ID}")
        return self


class Events(Request):
    """Searches all the events of a recording. The result has `events`, oldest first, each with
    `clock`, `where` and `actors`; `total`, the matches in the whole recording; and `indexed`, the
    share of it that has been searched."""

    match: list[
        Annotated[list[Annotated[str, Field(max_length=256)]], Field(min_length=1, max_length=256)]
    ] = Field(
        [],
        max_length=32,
        description="Terms that must all hold. A term is a list of texts, one of which must be in"
        " the event's kind, its text, or the name, type, side or `#id` of one of its actors. Case"
        " is ignored, and `_` is a space. A number matches only whole, and may be its `group`.",
    )
    kinds: list[str] | None = Field(
        None, max_length=256, description="The kinds of event to find; by default, all."
    )
    actor: Whole | None = Field(None, ge=0, description="The id of an actor that they must name.")
    group: Whole | None = Field(None, ge=0, description="The battle group that they must be of.")
    before: Whole | None = Field(None, description="Give the latest events up to this tick.")
    after: Whole | None = Field(None, description="Give the earliest events after this tick.")
    limit: Whole = Field(100, ge=0, le=500, description="The most events to give.")


class Worlds(Request):
    """Lists the worlds by name, across a cluster too. Each has `name`, `server`, `scenario`, and
    its `state`: `running`, `paused`, `moving`, `failed` or `unreachable`. One that is up also has
    the number of its `actors` and `clients`, and one that has failed has the `error`."""


class CreateWorld(Keyed):
    """Makes a world, and starts its clock. The result has its `name` and its `server`."""

    name: WorldName = Field(description="A name that no world has.")
    scenario: WorldName = Field(
        description="The name of a scenario in `--scenarios`, or of a shipped one. Never a path."
    )
    seed: Whole | None = Field(
        None, ge=0, lt=1 << 63, description="A random seed to replace the scenario's."
    )
    empty_seconds: float | None = Field(
        None,
        gt=0,
        le=1e9,
        description="The world ends itself once it has had no client and no arrival for so many"
        " seconds. By default, it never does.",
    )


class DestroyWorld(Request):
    """Ends a world, closes its clients, and deletes its stored state and its slots. It first waits
    for the transfers that are under way to or from it."""

    name: WorldName = Field(description="The name of the world.")
    force: bool = Field(
        False,
        description="End it even if such transfers cannot finish, its server is down, or its"
        " cluster has lost track of it. Those actors may then be lost, or be in two worlds.",
    )


class Drain(Request):
    """Moves every world of a server of a cluster to the others. That server takes no new world
    until it is started again. The result has `moved`, with the new server of each world by name."""

    server: WorldName = Field(description="The name of the server.")


REQUESTS: dict[str, type[Request]] = {
    "hello": Hello,
    "renew": Renew,
    "subscribe": Subscribe,
    "command": Command,
    "batch": Batch,
    "report": Report,
    "own": Own,
    "query": Query,
    "pause": Pause,
    "resume": Resume,
    "step": Step,
    "speed": Speed,
    "break": Break,
    "status": Status,
    "save": Save,
    "load": Load,
    "slots": Slots,
    "delete_slot": DeleteSlot,
    "reload": Reload,
    "seek": Seek,
    "timeline": Timeline,
    "events": Events,
    "confirm": Confirm,
    "worlds": Worlds,
    "create_world": CreateWorld,
    "destroy_world": DestroyWorld,
    "drain": Drain,
}
