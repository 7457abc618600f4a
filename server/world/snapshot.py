"""A whole world as versioned msgpack, and the digest of one."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

import msgpack
import xxhash

from ...components.declaring import COMPONENTS, DECLARED
from ...components.records import as_exact, as_map, from_extension
from ...components.registry import PluginError
from ...config import Grid, Scenario
from ...config.loading.stored import packed_scenario, stored_scenario
from ...config.pacing import pause_point
from ...systems.core import Game
from ...systems.core.events import Batch
from ...systems.core.plugin_systems import give_new_components
from ...systems.map.building import whole_map_call
from . import needs
from .entities import read_entities, write_entities
from .migration import migrate
from .renumbering import forget_idle_sides, numberings, renumber_columns, translators

FORMAT, VERSION = "garrison snapshot", 4
# How many maps deep in a part of the state its large runs of bytes are, and how msgpack marks one.
DEPTH_OF_BYTES, BIN_32 = {"cells": 1, "tables": 3}, b"\xc6"
# What reading a state of the wrong shape raises.
MISSHAPEN = (
    ValueError,
    TypeError,
    LookupError,
    AttributeError,
    ArithmeticError,
    AssertionError,
    msgpack.UnpackException,
)


class SnapshotError(ValueError):
    """A world that cannot be saved, or a snapshot that cannot be restored."""


class UnsupportedError(SnapshotError):
    """A sound snapshot that needs a plugin, or a newer version."""


@dataclass(slots=True)
class Contents:
    """A snapshot that has been read, and brought up to the present version."""

    state: dict[str, Any]
    # The events that wait to be handed over, and their places.
    events: list[Any]
    # The plugins' components that NPCs have been given.
    given: list[str]
    # The cells as the map's files draw them. Versions before 4 do not have them.
    drawn: bytes | None
    seq_offset: int
    # The state's scenario, if the reader has it already. Validating one is slow.
    scenario: Scenario | None = None


def _state(game: Game) -> dict[str, Any]:
    (width, height), entities = game.size, write_entities(game)
    return {
        "needs": needs.plugin_needs(game, entities["plugin_components"]),
        "scenario": game.scenario,
        "cells": {
            "width": width,
            "height": height,
            "terrains": game.core.map.terrains(),
            "heights": game.core.map.heights(),
            "layers": game.level.layers,
            "bases": game.level.bases,
            "vertices": game.level.vertices,
            "triangles": game.level.triangles,
        },
        "numberings": numberings(game),
        "tables": game.tables.pack(),
        **entities,
        "last_seq": game.events.last_seq - game.events.seq_offset,
    }


@contextmanager
def _as_unsaveable() -> Iterator[None]:
    try:
        yield
    except (TypeError, ValueError, OverflowError) as error:
        raise SnapshotError(f"the world holds state that cannot be saved: {error}") from None


def _packed(state: object, has_floors: bool) -> bytes:
    """On a flat map a point's z means nothing, so it is dropped, which is much faster."""
    with _as_unsaveable():
        default = as_exact if has_floors else as_map
        packed: bytes = msgpack.packb(state, default=default, strict_types=has_floors)
    return packed


def _is_large(value: object) -> bool:
    return isinstance(value, bytes | bytearray) and len(value) >= 1 << 16


def _pieces(value: Any, depth: int, packer: msgpack.Packer) -> Iterator[bytes | bytearray]:
    """Packs plain data in pieces, so that the large columns need not be copied again."""
    if type(value) is dict and depth:
        yield packer.pack_map_header(len(value))
        for key, inner in value.items():
            yield packer.pack(key)
            if depth == 2 and type(inner) is dict and not _is_large(inner["values"]):
                yield packer.pack(inner)  # a small column, as most are
            else:
                yield from _pieces(inner, depth - 1, packer)
    elif _is_large(value):
        yield BIN_32 + len(value).to_bytes(4)
        yield value
    else:
        yield packer.pack(value)


def _state_pieces(state: dict[str, Any], has_floors: bool) -> list[bytes | bytearray]:
    packer = msgpack.Packer()
    pieces: list[bytes | bytearray] = [packer.pack_map_header(len(state))]
    for key, part in state.items():
        pieces.append(packer.pack(key))
        if key == "scenario":
            with _as_unsaveable():
                pieces.append(b"".join(packed_scenario(part)))
        elif depth := DEPTH_OF_BYTES.get(key):
            pieces += _pieces(part, depth, packer)
        else:
            pieces.append(_packed(part, has_floors))
    return pieces


def digest(game: Game) -> str:
    """Leaves out events yet to be handed over: who has read them must not change it."""
    hashed = xxhash.xxh3_128()
    for piece in _state_pieces(_state(game), game.has_floors):
        hashed.update(piece)
    return hashed.hexdigest()


def waiting_events(game: Game) -> bytes:
    packed: bytes = msgpack.packb([game.events.waiting.events(), game.events.waiting.event_places])
    return packed


def capture(game: Game, drawn: bytes | None) -> tuple[list[bytes | bytearray], dict[str, Any]]:
    """The part of saving that needs the world to stand still. Returns the state, in pieces, and
    the envelope that `seal` puts it in."""
    state = _state(game)
    pieces = _state_pieces(state, game.has_floors)
    given = [name for name in COMPONENTS.plugins if DECLARED[COMPONENTS[name]].types]
    return pieces, {
        "events": waiting_events(game),
        # Outside the state, so that the digest does not depend on how a plugin was loaded.
        "plugins": {"origins": needs.origins(state["needs"]), "given": sorted(given)},
        # Outside the state too, because no tick depends on them.
        "drawn": drawn,
        "seq_offset": game.events.seq_offset,
    }


def seal(state: bytes, envelope: dict[str, Any]) -> bytes:
    checksums = [xxhash.xxh3_128_hexdigest(part) for part in (state, envelope["events"])]
    saved: bytes = msgpack.packb(
        {"format": FORMAT, "version": VERSION, "checksums": checksums, "state": state} | envelope
    )
    return saved


def save(game: Game, drawn: bytes | None) -> bytes:
    pieces, envelope = capture(game, drawn)
    return seal(b"".join(pieces), envelope)


def _as_key(value: Any) -> Any:
    return tuple(map(_as_key, value)) if type(value) is list else value


def _with_tuple_keys(pairs: list[tuple[Any, Any]]) -> dict[Any, Any]:
    """Version 1 wrote a key that was a tuple as a list."""
    return {_as_key(key): value for key, value in pairs}


def _after_pause(table: dict[Any, Any]) -> dict[Any, Any]:
    """Unpacking a state is one long call, and this hook is its only way to pause."""
    pause_point()
    return table


@contextmanager
def as_snapshot_errors() -> Iterator[None]:
    try:
        yield
    except (SnapshotError, PluginError):
        raise
    except MISSHAPEN as error:
        raise SnapshotError(f"this snapshot is damaged, or is not one: {error!r:.200}") from None


@as_snapshot_errors()
def read(saved: bytes) -> Contents:
    envelope = msgpack.unpackb(saved)
    if not isinstance(envelope, dict) or envelope.get("format") != FORMAT:
        raise SnapshotError("this is not a Garrison snapshot")
    if envelope["version"] not in range(1, VERSION + 1):
        raise UnsupportedError(
            f"this snapshot has version {envelope['version']}, and needs a newer Garrison:"
            f" this one reads up to version {VERSION}"
        )
    parts = envelope["state"], envelope["events"]
    if [xxhash.xxh3_128_hexdigest(part) for part in parts] != envelope["checksums"]:
        raise SnapshotError("this snapshot is damaged: its checksum is wrong")
    pause_point()
    maps: dict[str, Any] = {"object_hook": _after_pause}
    if envelope["version"] == 1:
        maps = {"object_pairs_hook": _with_tuple_keys}
    state, events = (
        msgpack.unpackb(part, strict_map_key=False, ext_hook=from_extension, **maps)
        for part in parts
    )
    migrate(state, envelope["version"])
    plugins = envelope.get("plugins", {"origins": {}, "given": []})
    if lacking := needs.missing(state["needs"], plugins["origins"]):
        raise UnsupportedError(f"this snapshot needs {lacking}")
    drawn, offset = envelope.get("drawn"), envelope.get("seq_offset", 0)
    if not isinstance(drawn, bytes | None) or type(offset) is not int:
        raise ValueError("drawn or seq_offset has the wrong type")
    return Contents(state, events, plugins["given"], drawn, offset)


def resume_events(game: Game, waiting: list[Any], last_seq: int, seq_offset: int) -> None:
    game.events.seq_offset, game.events.last_seq = seq_offset, last_seq
    game.events.waiting = Batch(
        last_seq + 1 - len(waiting[0]),
        game.events.names,
        waiting[0],
        bytearray(memoryview(waiting[1])),  # a number would be taken for a size
    )


def _fill(contents: Contents, is_reload: bool, game: Game) -> None:
    state, events = contents.state, contents.events
    forget_idle_sides(game, state)
    by_kind = translators(game, state["numberings"])
    renumber_columns(state["tables"]["columns"], by_kind)
    game.tables.unpack(**state["tables"], pause=pause_point)
    whole_map_call(game, game.tables.finish_unpacking)
    game.tick = game.tables.tick[0]
    read_entities(game, state)
    for actor in game.actors if (wakes := by_kind.get("wake")) else ():
        assert wakes is not None
        actor.planner.asks_on = wakes(actor.planner.asks_on)
        for frame in actor.planner.stack:
            frame.waits = wakes(frame.waits)
    resume_events(game, events, state["last_seq"] + contents.seq_offset, contents.seq_offset)
    if is_reload:
        game.guard.switch_all_on()
    give_new_components(game, contents.given)


@contextmanager
def opening(
    contents: Contents, edited: Scenario | None = None
) -> Iterator[tuple[Scenario, Grid, Callable[[Game], None]]]:
    """Gives what a game is made from, and a function that fills that game with the rest."""
    with as_snapshot_errors():
        state = contents.state
        scenario = edited or contents.scenario or stored_scenario(state["scenario"])
        grid = Grid(**state["cells"])
        cells = grid.width * grid.height * grid.layers
        if min(grid.width, grid.height, grid.layers) < 1 or cells != len(grid.terrains):
            raise ValueError("the cells do not fill the map")
        yield scenario, grid, partial(_fill, contents, edited is not None)


def _parts(value: object, name: str, depth: int) -> Iterator[tuple[str, object]]:
    if not isinstance(value, dict) or not depth:
        yield name, value
        return
    for key, inner in value.items():
        yield from _parts(inner, f"{name}.{key}".lstrip("."), depth - 1)


def differences(one: bytes, other: bytes) -> list[str]:
    """The parts of the state in which two snapshots differ, such as `tables.columns.bodies.at`."""
    first, second = (dict(_parts(read(saved).state, "", 3)) for saved in (one, other))
    return sorted(
        name
        for name in first | second
        if _packed(first.get(name), True) != _packed(second.get(name), True)
    )
