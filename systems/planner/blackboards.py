"""Keeps each actor's `data`, and tells its tree and the stream of each change."""

from collections.abc import Mapping

import esper
import msgpack

from ...components.blackboard import Blackboard
from ...config.loading.faults import quote
from ...config.schema.data import Value, as_json, as_value, is_number, too_long
from ..core import Actor, Game, System, system
from .gates import Gates


class DataTooLarge(ValueError):
    pass


@system("blackboards")
class Blackboards(System):
    """Gives each new actor the `data` of its type. It does nothing in a tick."""

    def __init__(self, game: Game, gates: Gates) -> None:
        super().__init__(game)
        self._gates = gates
        self._pack = msgpack.Packer().pack

    def merged(
        self,
        values: Mapping[str, Value],
        changes: Mapping[str, Value | None],
        sums: Mapping[str, float] | None = None,
    ) -> dict[str, Value]:
        """The values after the changes, in which None deletes a key, and then after the sums.
        Raises ValueError if a sum is to no number, or the result is too large."""
        merged = {key: value for key, value in {**values, **changes}.items() if value is not None}
        for key, amount in (sums or {}).items():
            if not is_number(old := merged.get(key, 0)):
                raise ValueError(f"{quote(key)} is not a number, so nothing can be added to it")
            merged[key] = as_value(old + amount)  # type: ignore[operator]
        size, most = len(as_json(merged)), self.game.scenario.limits.data_bytes
        # A lower limit in a later scenario must not keep an actor's data from shrinking.
        if size > most and size > len(as_json(values)):
            raise DataTooLarge(too_long(size, most))
        return merged

    def replace(self, actor: Actor, values: dict[str, Value]) -> None:
        old = actor.data_values
        changed = [
            key
            for key in old.keys() | values.keys()
            if old.get(key) != values.get(key) or type(old.get(key)) is not type(values.get(key))
        ]
        if not changed:
            return
        if actor.blackboard is None:
            actor.blackboard = Blackboard()
            esper.add_component(actor.entity, actor.blackboard)
        actor.blackboard.values = values
        self._stream(actor, values)
        self._gates.on_data_changed(actor, changed)

    def _stream(self, actor: Actor, values: Mapping[str, Value]) -> None:
        encoded = (self._pack(values), as_json(values)) if values else (b"", b"")
        self.game.core.replication.set_data(actor.handle, *encoded)

    def on_spawned(self, actor: Actor) -> None:
        if data := actor.archetype.spec.data:
            self.replace(actor, {**data, **actor.data_values})

    def on_type_changed(self, actor: Actor) -> None:
        self.on_spawned(actor)

    def on_removed(self, actor: Actor) -> None:
        if actor.blackboard:
            self._stream(actor, {})

    def on_restored(self) -> None:
        for actor, blackboard in self.game.each(Blackboard):
            self._stream(actor, blackboard.values)
