"""A whole world as versioned msgpack, and the digest of one."""

import dataclasses
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from operator import attrgetter
from typing import Any

import msgpack
import structlog
import xxhash

from ...components import (
    Alertness,
    Band,
    Census,
    Disturbance,
    Frame,
    Job,
    Planner,
    Request,
    Roster,
    ServiceSet,
    SetRun,
    SimEventRun,
    TargetTracker,
)
from ...config import Grid, Scenario
from ...config.schema.trees import walk
from ...systems.bands import Bands
from ...systems.core import Actor, Game
from ...systems.core.events import Batch
from ...systems.planner import STEPS
from ...systems.planner.guard import UNSAVEABLE, is_users
from ...systems.planner.memory import pack_memory, unpack_memory
from .old_columns import rename_old_columns
from .renumbering import forget_idle_sides, numberings, renumber_columns, translators

FORMAT, VERSION = "garrison snapshot", 3
# In the order that an actor takes them.
COMPONENTS: dict[str, type[Any]] = {
    "planner": Planner,
    "tracker": TargetTracker,
    "alertness": Alertness,
    "services": ServiceSet,
    "band": Band,
    "job": Job,
}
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
log = structlog.get_logger()


class SnapshotError(ValueError):
    """A world that cannot be saved, or a snapshot that cannot be restored."""


class UnsupportedError(SnapshotError):
    """A sound snapshot that needs a plugin, or a newer version."""


def _field_names(component: Any) -> list[str]:
    return [field.name for field in dataclasses.fields(component)]


def _as_map(value: object) -> dict[str, object]:
    if not type(value).__module__.startswith("garrison.components."):
        raise TypeError(f"{type(value).__name__} is not plain data")
    return {name: getattr(value, name) for name in _field_names(value)}


def _plugin_steps(game: Game) -> list[str]:
    trees = game.scenario.trees.values()
    used = {entry.step for tree in trees for _, entry in walk(tree.entries, ())}
    used |= {frame.step for actor in game.actors for frame in actor.planner.stack}
    return sorted(name for name in used if is_users(STEPS[name]))


def _memory_of(actor: Actor, frame: Frame) -> bytes:
    """A step is checked whenever it answers, but other code may have reached its state since."""
    with suppress(*UNSAVEABLE):
        return pack_memory(frame.state)
    kept = {}
    for key, value in frame.state.items():
        try:
            pack_memory({key: value})
            kept[key] = value
        except UNSAVEABLE as error:
            where = {"step": frame.step, "actor": actor.id, "key": repr(key)}
            log.error("some of a step's state is not saved", **where, error=str(error))
    return pack_memory(kept)


def _stack_of(actor: Actor, plugin_steps: set[str]) -> list[Any]:
    stack = actor.planner.stack
    if plugin_steps.isdisjoint(frame.step for frame in stack):
        return stack
    return [_as_map(frame) | {"state": _memory_of(actor, frame)} for frame in stack]


def _components(actors: list[Actor], plugin_steps: set[str]) -> dict[str, dict[str, list[object]]]:
    columns = {
        name: {
            field: list(map(attrgetter(f"{name}.{field}"), actors))
            for field in _field_names(component)
        }
        for name, component in COMPONENTS.items()
    }
    if plugin_steps:
        columns["planner"]["stack"] = [_stack_of(actor, plugin_steps) for actor in actors]
    return columns


def _pack_state(game: Game) -> bytes:
    (width, height), plugin_steps = game.size, _plugin_steps(game)
    state = {
        "plugin_steps": plugin_steps,
        "scenario": game.scenario.model_dump(mode="json"),
        "cells": {
            "width": width,
            "height": height,
            "terrains": game.core.map.terrains(),
            "heights": game.core.map.heights(),
        },
        "numberings": numberings(game),
        "tables": game.tables.pack(),
        "components": _components(list(game.actors), set(plugin_steps)),
        "kits": [[actor.slot, actor.own_inventory] for actor in game.actors if actor.own_inventory],
        "agenda": {name: getattr(game.agenda, name) for name in _field_names(game.agenda)},
        "census": game.census,
        "bands": list(Bands.current().rosters.values()),
        "node_holders": {
            name: node.holder for name, node in game.places.nodes.items() if node.holder
        },
        "consoles": {
            name: node.state
            for name, node in game.places.nodes.items()
            if node.state != node.spec.state
        },
        "alarms": {
            name: [area.changed_at, area.news]
            for name, area in game.places.areas.items()
            if area.changed_at or area.news
        },
        "systems": {
            name: saved
            for name, system in game.systems.items()
            if (saved := system.saved()) is not None
        },
        "last_seq": game.events.last_seq,
    }
    try:
        packed: bytes = msgpack.packb(state, default=_as_map)
    except (TypeError, ValueError, OverflowError) as error:
        raise SnapshotError(f"the world holds state that cannot be saved: {error}") from None
    return packed


def digest(game: Game) -> str:
    """Leaves out events yet to be handed over: who has read them must not change it."""
    return xxhash.xxh3_128_hexdigest(_pack_state(game))


def save(game: Game) -> bytes:
    state = _pack_state(game)
    events = msgpack.packb([game.events.waiting.events(), game.events.waiting.event_places])
    saved: bytes = msgpack.packb(
        {
            "format": FORMAT,
            "version": VERSION,
            "checksums": [xxhash.xxh3_128_hexdigest(part) for part in (state, events)],
            "state": state,
            "events": events,
        }
    )
    return saved


def _as_key(value: Any) -> Any:
    return tuple(map(_as_key, value)) if type(value) is list else value


def _with_tuple_keys(pairs: list[tuple[Any, Any]]) -> dict[Any, Any]:
    """Version 1 wrote a key that was a tuple as a list."""
    return {_as_key(key): value for key, value in pairs}


def _read(saved: bytes) -> tuple[dict[str, Any], list[Any]]:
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
    maps = _with_tuple_keys if envelope["version"] == 1 else None
    state, events = (
        msgpack.unpackb(part, strict_map_key=False, object_pairs_hook=maps) for part in parts
    )
    if envelope["version"] < 3:
        rename_old_columns(state)
        tracker = state["components"]["tracker"]
        tracker["defends_against"] = tracker.pop("avenges")
        tracker["buddy_target"] = tracker.pop("bidden")
    if missing := [name for name in state["plugin_steps"] if name not in STEPS]:
        raise UnsupportedError(f"this snapshot needs the plugin with the step {', '.join(missing)}")
    return state, events


def _fill_actors(game: Game, saved: dict[str, Any], wakes: Callable[[int], int] | None) -> None:
    tables, archetypes = game.tables, list(game.archetypes.values())
    types, slots = tables.ints("identities.type"), range(tables.used("actors"))
    game.actors.by_slot = [None] * len(slots)
    for number, slot in enumerate(slot for slot in slots if tables.handle[slot]):
        components: Any = tuple(
            component(**{field: values[number] for field, values in saved[name].items()})
            for name, component in COMPONENTS.items()
        )
        name = tables.text("labels.name", slot)
        planner = game.actors.add(
            tables.handle[slot], archetypes[types[slot]], name, components
        ).planner
        planner.stack = [Frame(**frame) for frame in components[0].stack]
        for frame in planner.stack:
            if isinstance(frame.state, bytes):
                frame.state = unpack_memory(frame.state)
        tracker, alertness = components[1:3]
        tracker.pending = tracker.pending and {
            name: Disturbance(**lead) for name, lead in tracker.pending.items()
        }
        alertness.disturbance = alertness.disturbance and Disturbance(**alertness.disturbance)
        alertness.to_report = alertness.to_report and Disturbance(**alertness.to_report)
        if wakes:
            planner.asks_on = wakes(planner.asks_on)
            for frame in planner.stack:
                frame.waits = wakes(frame.waits)
    # In the order that they came, since a refusal lists the first few, and a key keeps it.
    game.actors.by_name = dict(sorted(game.actors.by_name.items(), key=lambda named: named[1].id))


def _fill_census(census: Census, saved: dict[str, Any]) -> None:
    for name, value in saved.items():
        setattr(census, name, value)
    census.queue = [Request(**request) for request in saved["queue"]]
    census.runs = {number: SetRun(**run) for number, run in saved["runs"].items()}
    census.contests = {name: SimEventRun(**contest) for name, contest in saved["contests"].items()}


def _fill(state: dict[str, Any], events: list[Any], game: Game) -> None:
    forget_idle_sides(game, state)
    by_kind = translators(game, state["numberings"])
    renumber_columns(state["tables"]["columns"], by_kind)
    game.tables.unpack(**state["tables"])
    game.tick = game.tables.tick[0]
    _fill_actors(game, state["components"], by_kind.get("wake"))
    for slot, inventory in state["kits"]:
        for name, value in inventory.items():
            setattr(game.actors.at(slot).inventory, name, value)
    for name, value in state["agenda"].items():
        setattr(game.agenda, name, value)
    _fill_census(game.census, state["census"])
    for roster in state["bands"]:
        Bands.current().enrol(Roster(**roster))
    for name, holder in state["node_holders"].items():
        game.places.nodes[name].holder = holder
    for name, console in state["consoles"].items():
        game.places.nodes[name].state = console
    for name, alarm in state["alarms"].items():
        game.places.areas[name].changed_at, game.places.areas[name].news = alarm
    for name, saved in state["systems"].items():
        game.systems[name].fill(saved)
    game.events.last_seq = state["last_seq"]
    game.events.waiting = Batch(
        state["last_seq"] + 1 - len(events[0]),
        game.events.names,
        events[0],
        bytearray(memoryview(events[1])),  # a number would be taken for a size
    )


@contextmanager
def opening(
    saved: bytes, edited: Scenario | None = None
) -> Iterator[tuple[Scenario, Grid, Callable[[Game], None]]]:
    """Gives what a game is made from, and a function that fills that game with the rest."""
    try:
        state, events = _read(saved)
        scenario = edited or Scenario.model_validate(state["scenario"])
        grid = Grid(**state["cells"])
        if min(grid.width, grid.height) < 1 or grid.width * grid.height != len(grid.terrains):
            raise ValueError("the cells do not fill the map")
        yield scenario, grid, partial(_fill, state, events)
    except SnapshotError:
        raise
    except MISSHAPEN as error:
        raise SnapshotError(f"this snapshot is damaged, or is not one: {error!r:.200}") from None


def _parts(value: object, name: str, depth: int) -> Iterator[tuple[str, object]]:
    if not isinstance(value, dict) or not depth:
        yield name, value
        return
    for key, inner in value.items():
        yield from _parts(inner, f"{name}.{key}".lstrip("."), depth - 1)


def differences(one: bytes, other: bytes) -> list[str]:
    """The parts of the state in which two snapshots differ, such as `tables.columns.bodies.at`."""
    first, second = (dict(_parts(_read(saved)[0], "", 3)) for saved in (one, other))
    return sorted(
        name
        for name in first | second
        if msgpack.packb(first.get(name)) != msgpack.packb(second.get(name))
    )
