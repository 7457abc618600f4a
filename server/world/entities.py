"""Writes every entity in esper's store as plain data, and makes them again from that."""

from collections.abc import Iterator
from functools import partial
from itertools import chain
from operator import attrgetter
from typing import Any

import esper
import structlog

from ...components.declaring import COMPONENTS, DECLARED
from ...components.plain_data import UNSAVEABLE, fields_of, make_record, pack_plain, unpack_plain
from ...components.planner import Frame, Planner, Transition
from ...components.records import as_map, field_readers, read_record
from ...config.pacing import pause_point
from ...systems.core import Game
from ...systems.planner import STEPS
from ...systems.planner.guard import plain_state
from ...systems.planner.step import state_type_of

# Of one type of component: the numbers of the `entities` that have it, and their `values`.
Columns = dict[str, Any]
# Of one entity: the fields of each type of component.
Rows = dict[type[Any], dict[str, Any]]
log = structlog.get_logger()


def _plugin_data(data: Any, **where: str) -> bytes:
    """A plugin may have put anything in it. What cannot be saved is left out, and logged."""
    try:
        return pack_plain(data)
    except UNSAVEABLE:
        kept = {}
    for key, value in (data if isinstance(data, dict) else fields_of(data)).items():
        try:
            pack_plain({key: value})
            kept[key] = value
        except UNSAVEABLE as error:
            what = "a step's state" if "step" in where else "a component"
            log.error(f"some of {what} is not saved", **where, key=repr(key), error=str(error))
    return pack_plain(kept)


def _stack(frames: list[Frame]) -> list[Any]:
    return [
        as_map(frame) | {"state": _plugin_data(plain_state(frame.state), step=frame.step)}
        if frame.step in STEPS.plugins
        else frame
        for frame in frames
    ]


def _values(cls: type[Any], components: list[Any]) -> Any:
    """Ours are a list for each field. A plugin's are msgpack of their own, one for each entity."""
    declared = DECLARED[cls]
    if declared.by_plugin:
        return [_plugin_data(fields_of(one), component=declared.name) for one in components]
    columns = {name: list(map(attrgetter(name), components)) for name in declared.saved}
    if cls is Planner:
        columns["history"] = list(map(list, map(chain.from_iterable, columns["history"])))
        if STEPS.plugins:
            columns["stack"] = list(map(_stack, columns["stack"]))
    return columns


def _history(shared: dict[Transition, Transition], saved: list[Any]) -> tuple[Transition, ...]:
    """A snapshot has the items of all the transitions in one flat list."""
    items = iter(saved)
    transitions = zip(items, items, items, items, strict=True)
    return tuple(
        [shared.setdefault(one, one) if type(one[3]) is str else one for one in transitions]
    )


def write_entities(game: Game) -> dict[str, Any]:
    """Entities are numbered from 0, oldest first: esper's own numbers do not survive a restore."""
    entities = sorted(esper.get_entities())
    found: dict[type[Any], tuple[list[int], list[Any]]] = {}
    for number, entity in enumerate(entities):
        components: tuple[object, ...] = esper.components_for_entity(entity)
        for component in components:
            if (lists := found.get(type(component))) is None:
                lists = found[type(component)] = [], []
            lists[0].append(number)
            lists[1].append(component)
    for cls in [cls for cls in found if cls not in DECLARED]:
        log.error("a class without @component is not saved", name=cls.__name__)
        del found[cls]
    slots = {actor.entity: actor.slot for actor in game.actors}
    state: dict[str, Any] = {
        "slots": list(map(slots.get, entities)),
        "components": {},
        "plugin_components": {},
    }
    for cls in sorted(found, key=lambda cls: DECLARED[cls].name):
        part = state["plugin_components" if DECLARED[cls].by_plugin else "components"]
        part[DECLARED[cls].name] = {
            "entities": found[cls][0],
            "values": _values(cls, found[cls][1]),
        }
    return state


def _rows(cls: Any, saved: Columns) -> Iterator[dict[str, Any]]:
    if DECLARED[cls].by_plugin:
        return map(unpack_plain, saved["values"])
    readers = field_readers(cls)
    if cls is Planner:
        readers = readers | {"history": partial(_history, {})}
    columns = [
        map(readers[name], values) if name in readers else values
        for name, values in saved["values"].items()
    ]
    return (dict(zip(saved["values"], row, strict=True)) for row in zip(*columns, strict=True))


def make_component(cls: type[Any], fields: dict[str, Any]) -> Any:
    return make_record(cls, fields) if DECLARED[cls].by_plugin else cls(**fields)


def built_already() -> dict[tuple[type[Any], Any], int]:
    """The entities that a world has from its scenario, such as nodes, by type and key."""
    return {
        (cls, getattr(component, declared.key)): entity
        for cls, declared in DECLARED.items()
        if declared.key
        for entity, component in esper.get_component(cls)
    }


def entity_for(built: dict[tuple[type[Any], Any], int], rows: Rows) -> int:
    """The entity among those `built` that these components belong on, or else a new one."""
    keys = ((cls, fields.get(DECLARED[cls].key or "")) for cls, fields in rows.items())
    entity = next((built[key] for key in keys if key in built), None)
    return esper.create_entity() if entity is None else entity


def fill_entity(entity: int, rows: Rows) -> None:
    """In place, since systems may have kept a reference to its components."""
    for cls, fields in rows.items():
        component = esper.try_component(entity, cls)
        if component is None:
            esper.add_component(entity, make_component(cls, fields))
        elif DECLARED[cls].by_plugin:
            for name, value in fields_of(make_component(cls, fields)).items():
                object.__setattr__(component, name, value)
        else:
            for name, value in fields.items():
                setattr(component, name, value)


def _step_state(step: str, saved: Any) -> Any:
    """Version 1 wrote a plugin's state as a map, and later versions as msgpack of its own."""
    state_type = state_type_of(step)
    if state_type is None:
        return None
    if step not in STEPS.plugins:
        return read_record(state_type, saved)
    fields = unpack_plain(saved) if isinstance(saved, bytes) else saved
    return fields if state_type is dict else make_record(state_type, fields)


def restored_fields(component: Any) -> dict[str, Any]:
    """Of a plugin's component: the fields that a snapshot would give back."""
    name = DECLARED[type(component)].name
    fields: dict[str, Any] = unpack_plain(_plugin_data(fields_of(component), component=name))
    return fields


def restored_state(frame: Frame) -> Any:
    """Of a plugin's step: the state that a snapshot would give back."""
    return _step_state(frame.step, _plugin_data(plain_state(frame.state), step=frame.step))


def _add_actor(game: Game, types: Any, slot: int, components: list[Any]) -> None:
    tables = game.tables
    if not tables.handle[slot] or game.actors.by_slot[slot]:
        raise ValueError("the entities do not agree with the actors' rows")
    archetype = game.archetypes[game.words["type"].words[types[slot]]]
    name = tables.text("labels.name", slot)
    actor = game.actors.add(tables.handle[slot], archetype, name, components)
    assert actor.job and actor.tracker
    for frame in actor.planner.stack:
        frame.state = _step_state(frame.step, frame.state)


def read_entities(game: Game, state: dict[str, Any]) -> None:
    """For a world that has just been assembled, and whose C tables have been filled."""
    slots = state["slots"]
    entities: list[Rows] = [{} for _ in slots]
    named = [(COMPONENTS.ours(name), saved) for name, saved in state["components"].items()]
    for name, saved in (*named, *state["plugin_components"].items()):
        cls = COMPONENTS[name]
        for number, row in zip(saved["entities"], _rows(cls, saved), strict=True):
            pause_point()
            entities[number][cls] = row
    built, used = built_already(), game.tables.used("actors")
    types = game.tables.ints("identities.type")
    game.actors.by_slot = [None] * used
    fill_entity(game.entity, entities[0])
    for slot, rows in zip(slots[1:], entities[1:], strict=True):
        if slot is not None:
            _add_actor(
                game, types, slot, [make_component(cls, fields) for cls, fields in rows.items()]
            )
            continue
        pause_point()
        fill_entity(entity_for(built, rows), rows)
    if len(game.actors) != used - game.tables.handle[:used].tolist().count(0):
        raise ValueError("an actor has no entity")
    for index in game.indexes.values():
        index.rebuild()
