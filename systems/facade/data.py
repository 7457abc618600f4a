"""The part of an Npc that holds the game's own values."""

from collections.abc import Iterator, Mapping, MutableMapping
from typing import Any

from ...config.schema.data import as_value
from ...config.schema.values import as_name
from .part import Part


class Data(Part, MutableMapping[str, Any]):
    """`npc.data`: the actor's blackboard. It works as a dict of numbers, text and booleans, by
    name. It is saved and streamed, and a change wakes any `when` that reads it. Setting a key to
    None deletes it. A value of another kind, or too much data, raises ValueError."""

    __slots__ = ()

    def __getitem__(self, key: str) -> Any:
        return self._npc.data_values[key]

    def __setitem__(self, key: str, value: Any) -> None:
        self.change({key: value})

    def __delitem__(self, key: str) -> None:
        if key not in self:
            raise KeyError(key)
        self.change({key: None})

    def __iter__(self) -> Iterator[str]:
        return iter(self._npc.data_values)

    def __len__(self) -> int:
        return len(self._npc.data_values)

    def __repr__(self) -> str:
        return repr(dict(self))

    def change(self, values: Mapping[str, Any], add: Mapping[str, float] | None = None) -> None:
        """Sets several keys at once, and then adds to the numbers in `add`, where a missing key
        counts as 0. If it raises, nothing has changed."""
        npc, blackboards = self._npc, self._npc._systems.blackboards
        npc.game.guard.check_writable("change an actor's data")
        if not isinstance(values, Mapping) or not isinstance(add, Mapping | None):
            raise TypeError("values and add should each be a dict")
        changes = {}
        for key, value in (*(add or {}).items(), *values.items()):
            try:
                as_name(as_value(key) if isinstance(key, str) else "")  # type: ignore[arg-type]
                changes[key] = None if value is None else as_value(value)
            except ValueError as error:
                raise ValueError(f"data[{key!r}]: {error}") from None
        changes = {key: changes[key] for key in values}
        blackboards.replace(npc, blackboards.merged(npc.data_values, changes, add))
