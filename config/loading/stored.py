"""Writes and reads the resolved scenario that a snapshot holds."""

from collections.abc import Iterator
from typing import Any
from weakref import WeakValueDictionary

import msgpack
import xxhash

from ..pacing import pause_point
from ..schema.characters import CharacterType
from ..schema.scenario import Scenario
from ..schema.settings import WorldSettings
from ..schema.trees import Entry
from ..schema.values import Record
from ..sharing import keep_alive, once_for_each
from .inheritance import shared_record

# The tables of records that make up nearly all of a scenario.
LARGE_TABLES = ("types", "trees", "position_queries")
# By a hash of all that is stored but the seed.
_validated: WeakValueDictionary[bytes, Scenario] = WeakValueDictionary()


def _pack(value: object) -> bytes:
    packed: bytes = msgpack.packb(value)
    return packed


@once_for_each
def _packed_record(record: Record) -> bytes:
    return _pack(record.model_dump(mode="json"))


def packed_scenario(scenario: Scenario) -> Iterator[bytes]:
    """The msgpack of its `model_dump`, in pieces. The large ones are packed only once."""
    packer = msgpack.Packer()
    small = scenario.model_dump(mode="json", exclude=set(LARGE_TABLES))
    yield packer.pack_map_header(len(Scenario.model_fields))
    for key in Scenario.model_fields:
        yield packer.pack(key)
        if key in small:
            yield packer.pack(small[key])
            continue
        records = getattr(scenario, key)
        yield packer.pack_map_header(len(records))
        for name, record in records.items():
            yield packer.pack(name)
            yield _packed_record(record)


def _validate(table: dict[str, Any]) -> Scenario:
    """Takes types and entries one by one, so that a paced job can pause between them."""
    entries: dict[bytes, Entry] = {}

    def entry(written: object) -> Entry:
        """Trees share the entries that they inherit, as they do when they are loaded."""
        pause_point()
        if (key := _pack(written)) not in entries:
            entries[key] = Entry.model_validate(written)
        return entries[key]

    try:
        types = {name: shared_record(CharacterType, one) for name, one in table["types"].items()}
        trees = {
            name: tree | {"entries": [entry(one) for one in tree["entries"]]}
            for name, tree in table["trees"].items()
        }
    except (ValueError, TypeError, KeyError, AttributeError):
        return Scenario.model_validate(table)  # which says where the fault is
    return Scenario.model_validate(table | {"types": types, "trees": trees})


def stored_scenario(table: dict[str, Any]) -> Scenario:
    """Scenarios that differ only in their seeds share all of their records but `world`.

    Raises ValueError, or what else a table of the wrong shape leads to.
    """
    world = table.get("world", {})
    key = xxhash.xxh3_128_digest(_pack(table | {"world": world | {"seed": 0}}))
    pause_point()
    if (first := _validated.get(key)) is None:
        # Another job may have validated it while this one paused.
        first = _validated.setdefault(key, _validate(table))
    settings = WorldSettings.model_validate(world)
    if settings.seed == first.world.seed:
        return first
    scenario = first.model_copy(update={"world": settings})
    keep_alive(first, scenario)
    return scenario
