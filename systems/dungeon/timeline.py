"""The events that drive packs: at most one for each pack, and one for each creature."""

from collections.abc import Iterator

from ...components.dungeon import Member, Pack

# A pack's id, and a member's handle or 0.
Entry = tuple[int, int]


class Timeline:
    """An index of the components' `due` ticks. A restored world rebuilds it from them."""

    def __init__(self) -> None:
        self._entries: dict[int, set[Entry]] = {}

    def set(self, pack: Pack, member: Member | None, tick: int) -> None:
        """Moves the one event of a pack or a member to this tick. A tick of 0 cancels it."""
        owner = member or pack
        entry = (pack.id, member.handle if member else 0)
        if old := self._entries.get(owner.due):
            old.discard(entry)
            if not old:
                del self._entries[owner.due]
        owner.due = tick
        if tick:
            self._entries.setdefault(tick, set()).add(entry)

    def due(self, tick: int) -> list[Entry]:
        """Removes and returns the events of this tick, in a fixed order."""
        return sorted(self._entries.pop(tick, ()))

    def __iter__(self) -> Iterator[tuple[int, Entry]]:
        return ((tick, entry) for tick, entries in self._entries.items() for entry in entries)
