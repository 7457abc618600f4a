"""The handle for groups: battle groups, formations and siege pieces."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ._core import ffi, lib
from .binding import Handle, c_function, new_struct

# The share of an engine's depth that is ahead of its crew's first rank.
ENGINE_NOSE: float = lib.ENGINE_NOSE_PERCENT / 100


class FormationSize(NamedTuple):
    depth: float
    width: float


class HeadCount(NamedTuple):
    allied: int
    hostile: int


class Groups(Handle):
    """A group is named by its number, from 1, and a siege piece by its row."""

    @c_function("gar_group_new")
    def new(
        self, type: int, side: int, x: float, y: float, z: float, heading: float, name: bytes, /
    ) -> int:
        """The number of a new, empty group, or 0 if the table is full."""

    @c_function("gar_group_add_member")
    def add_member(self, number: int, actor: int, /) -> bool:
        """Moves in a living actor of the group's type and side."""

    @c_function("gar_group_remove_member")
    def remove_member(self, actor: int, /) -> bool:
        """False if the actor was in no group."""

    @c_function("gar_group_recount")
    def recount(self, number: int, /) -> None:
        """Updates one group between two syncs, after members have joined or left."""

    @c_function("gar_group_members")
    def members(self, number: int, /) -> list[int]:
        """The slots of the group's members, in order."""

    @c_function("gar_sync_groups")
    def sync(self, /) -> list[tuple[int, int]]:
        """Updates all groups, and lists each that needs a decision, with its `GROUP_WAKE` bits."""

    @c_function("gar_group_gap")
    def gap(self, number: int, other: int, /) -> float:
        """Metres between the edges of two groups."""

    @c_function("gar_groups_near")
    def near(self, number: int, gap: float, /) -> list[int]:
        """The hostile groups within `gap` metres of the group's edge that are not routing."""

    @c_function("gar_group_in_way")
    def in_way(self, number: int, ignored: int, x: float, y: float, /) -> int:
        """The nearest other group between the group and a point, or 0."""

    @c_function("gar_group_order")
    def order(
        self,
        number: int,
        order: int,
        x: float,
        y: float,
        z: float,
        heading: float,
        gait: int,
        foe: int,
        /,
    ) -> bool:
        """Replaces the group's order. `foe` is a group, or the row of a piece to batter."""

    @c_function("gar_formation_size")
    def block(self, type: int, formation: int, files: int, count: int, /) -> FormationSize:
        """The size in metres of a formation of `count`. With 0 `files`, it chooses its width."""

    @c_function("gar_piece_add")
    def add_piece(
        self, kind: int, x: float, y: float, heading: float, depth: float, width: float, /
    ) -> int:
        """The row of a new wall piece, gate or engine, or -1 if the table is full."""

    @c_function("gar_piece_remove")
    def remove_piece(self, row: int, /) -> None:
        """Frees the piece's row."""

    @c_function("gar_update_pieces")
    def update_pieces(self, /) -> list[int]:
        """Moves each engine with its crew, and lists the pieces that have no health left."""

    @c_function("gar_head_count")
    def head_count(self, side: int, x: float, y: float, z: float, radius: float, /) -> HeadCount:
        """How many allies and enemies of a side stand within a radius, at about height `z`."""

    def set_rules(self, rules: Mapping[str, object]) -> None:
        lib.gar_battle_rules(self._world, new_struct("BattleRules", rules))

    def muster(self, deployments: Sequence[Mapping[str, float]], tries: int) -> list[list[float]]:
        """For each `Deployment`: x, y and z in turn, of as many places as were found for it."""
        rows = ffi.new("Deployment[]", [dict(deployment) for deployment in deployments])
        places = ffi.new("f64[]", 3 * sum(row.count for row in rows))
        if not lib.gar_find_deployment_places(self._world, rows, len(rows), tries, places):
            raise MemoryError
        found, first = [], 0
        for row in rows:
            found.append(ffi.unpack(places + first, 3 * row.found))
            first += 3 * row.found
        return found
