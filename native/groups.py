"""The handle for groups: battle groups, formations and siege pieces."""

from collections.abc import Callable, Mapping, Sequence

from ._core import ffi
from .binding import Binding, new_struct
from .geometry import Point


class Groups:
    def __init__(self, binding: Binding) -> None:
        call = self._call = binding.call
        self._answer = binding.answer
        self.new: Callable[[int, int, float, float, float, bytes], int] = call("group_new")
        self.add_member: Callable[[int, int], bool] = call("group_add_member")
        self.remove_member: Callable[[int], bool] = call("group_remove_member")
        self.recount: Callable[[int], None] = call("group_recount")
        self.members: Callable[[int], list[int]] = binding.listing("group_members")
        self.sync = binding.listing_with_reasons("sync_groups")
        self.gap: Callable[[int, int], float] = call("group_gap")
        self.near: Callable[[int, float], list[int]] = binding.listing("groups_near")
        self.in_way: Callable[[int, int, float, float], int] = call("group_in_way")
        self.order: Callable[[int, int, float, float, float, int, int], bool] = call("group_order")
        self.place: Callable[[int, int, int, int, int], Point | None]
        self.place = binding.pointing("formation_place")
        self.add_piece: Callable[[int, float, float, float, float, float], int] = call("piece_add")
        self.remove_piece: Callable[[int], None] = call("piece_remove")
        self.update_pieces: Callable[[], list[int]] = binding.listing("update_pieces")
        self.head_count: Callable[[int, float, float, float, float], Point | None]
        self.head_count = binding.pointing("head_count")

    def set_rules(self, rules: Mapping[str, object]) -> None:
        self._call("battle_rules")(new_struct("BattleRules", rules))

    def block(self, breed: int, formation: int, files: int, count: int) -> Point:
        """The depth and the width of so many."""
        self.place(breed, formation, files, count, 0)
        return self._answer[2], self._answer[3]

    def muster(self, postings: Sequence[Mapping[str, float]], tries: int) -> list[list[float]]:
        """For each `Posting`: x and y in turn, of as many places as were found for it."""
        rows = ffi.new("Posting[]", [dict(posting) for posting in postings])
        places = ffi.new("f64[]", 2 * sum(row.count for row in rows))
        self._call("muster")(rows, len(rows), tries, places)
        found, first = [], 0
        for row in rows:
            found.append(ffi.unpack(places + first, 2 * row.found))
            first += 2 * row.found
        return found
