"""The published state, the views of it, and the writing of their frames."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from ._core import ffi, lib
from .constants import enumeration
from .logged_events import EventWindow

RELAY_VERSION: int = lib.RELAY_VERSION


class FieldLayout(NamedTuple):
    """The arguments of gar_published_add_field."""

    table: int
    capacity: int
    name: str
    kind: int
    word_list: int
    bit: int
    usual: bool


class PublishedActor(NamedTuple):
    handle: int
    position: tuple[float, float]
    name: str
    type: str


def _owned(pointer: Any, free: Any) -> Any:
    if not pointer:
        raise MemoryError
    return ffi.gc(pointer, free)


def _mask(bits: int) -> dict[str, int]:
    return {"low": bits & ((1 << 64) - 1), "high": bits >> 64}


class Published:
    """What frames are written from. It lasts as long as this does."""

    def __init__(self, pointer: Any, owner: object) -> None:
        self.pointer, self._owner = pointer, owner

    @classmethod
    def empty(cls, layout: Sequence[FieldLayout]) -> "Published":
        """A state for `read_relay` to fill. Raises ValueError."""
        pointer = _owned(lib.gar_published_new(), lib.gar_published_free)
        for table, capacity, name, *rest in layout:
            if not lib.gar_published_add_field(pointer, table, capacity, name.encode(), *rest):
                raise ValueError(f"the field {name} cannot be added")
        return cls(pointer, None)

    @property
    def tick(self) -> int:
        tick: int = lib.gar_published_tick(self.pointer)
        return tick

    def actor(self, who: str | int) -> PublishedActor | None:
        """Finds an actor by its name or its id."""
        if isinstance(who, str):
            name, number = b"" if "\0" in who else who.encode(errors="replace"), 0
        else:
            name, number = b"", who if 0 < who < 1 << 64 else 0
        found = lib.gar_published_actor(self.pointer, name, number)
        if not found.handle:
            return None
        texts = (ffi.string(text).decode(errors="replace") for text in (found.name, found.type))
        return PublishedActor(found.handle, (found.x, found.y), *texts)

    def read_relay(self, packed: bytes) -> None:
        """Applies what a `Relay` wrote. Raises ValueError."""
        if not lib.gar_relay_read(self.pointer, packed, len(packed)):
            raise ValueError("the relayed state is damaged")


class Relay:
    """Writes one state for one gateway: whole at first, and then its changes."""

    def __init__(self, state: Published) -> None:
        self.state, self._cursor = state, ffi.new("RelayCursor *")
        self._writer = _owned(lib.gar_relay_writer_new(), lib.gar_relay_writer_free)

    def write(self) -> bytes:
        if not (size := lib.gar_relay_write(self._writer, self.state.pointer, self._cursor)):
            raise MemoryError
        packed: bytes = ffi.buffer(lib.gar_relay_bytes(self._writer), size)[:]
        return packed


class View:
    """What one subscriber has been shown. A mask of fields has a bit for each, by its index."""

    __slots__ = ("_state", "pointer")

    def __init__(self, state: Published, encoding: str) -> None:
        self._state, code = state, enumeration("ENCODING")[encoding]
        self.pointer = _owned(lib.gar_view_new(state.pointer, code), lib.gar_view_free)

    def set_fields(self, table: int, fields: int) -> None:
        lib.gar_view_set_fields(self.pointer, table, _mask(fields))

    def set_events(self, wanted: bytes, seq: int) -> None:
        """`wanted` has a WANTED for each kind."""
        lib.gar_view_set_events(self.pointer, wanted, len(wanted), seq)

    def reset(self) -> None:
        lib.gar_view_reset(self.pointer)

    def limit(self, area: Sequence[float] | None) -> None:
        lib.gar_view_limit(self.pointer)
        if area:
            lib.gar_view_add_area(self.pointer, *area)

    def follow(self, actor: int, at: Sequence[float], radius: float) -> None:
        lib.gar_view_follow(self.pointer, actor, at[0], at[1], radius)

    def set_player(self, name: str, own_fields: int, by_senses: bool) -> None:
        lib.gar_view_set_player(self.pointer, name.encode(), _mask(own_fields), by_senses)

    def set_budget(self, per_tick: float) -> None:
        lib.gar_view_set_budget(self.pointer, per_tick)

    def add_key(self, packed: bytes) -> None:
        """Adds the msgpack of a key and its value to the next frame."""
        lib.gar_view_add_keys(self.pointer, packed, len(packed), 1)


def order_by_place(views: list[Any]) -> list[int]:
    """The indexes of these views' `pointer`s, in the order that is quickest to write them in."""
    order = ffi.new("u64[]", len(views))
    lib.gar_order_views(views, len(views), order)
    indexes: list[int] = ffi.unpack(order, len(views))
    return indexes


class FrameWriter:
    """Writes frames, on the worker threads if there are any."""

    def __init__(self) -> None:
        self._writer = _owned(lib.gar_frame_writer_new(), lib.gar_frame_writer_free)

    def frames(self, views: list[Any], events: EventWindow, whole: bool) -> Iterator[list[bytes]]:
        """The next frame of each view's `pointer`, some at a time, each with its length before it.
        A frame is empty if memory ran out. `whole` frames ignore their budgets."""
        pointers, ends = ffi.new("View *[]", views), ffi.new("u64[]", len(views))
        done = 0
        while done < len(views):
            count = lib.gar_write_frames(
                self._writer, pointers + done, len(views) - done, events.pointer, whole, ends
            )
            done += count
            cuts = ffi.unpack(ends, count)
            written = ffi.buffer(lib.gar_frame_bytes(self._writer), cuts[-1])
            yield [written[start:end] for start, end in zip([0, *cuts], cuts, strict=False)]
