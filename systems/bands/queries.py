"""The query that lists bands."""

from collections.abc import Iterator
from itertools import chain, starmap
from typing import Any

from ...components.bands import Roster
from ...native import SLOT_BITS
from ..core import Game, LongQuery, query
from ..core.entities import find_all
from ..core.pieces import in_pieces, packed_items, packed_list
from ..core.queries import SMALL_A_PIECE
from .bands import place_in


@query("bands")
class BandsQuery(LongQuery):
    """A list of bands, each with its `id`, `leader` and `members`. Each member has its `formation`,
    and its `place` in metres behind and to the right of the leader."""

    def outline(self, game: Game) -> Any:
        formations, rosters = game.scenario.formations, find_all(Roster)

        def member(row: tuple[int, str | None, int]) -> dict[str, Any]:
            place = place_in(formations[row[1] or ""], row[2])
            return {"actor": row[0] >> SLOT_BITS, "formation": row[1], "place": place}

        def band(number: int, leader: int, rows: list[Any]) -> Iterator[bytes]:
            members = packed_items(rows, member, SMALL_A_PIECE)
            return in_pieces({"id": number, "leader": leader >> SLOT_BITS, "members": members})

        copied = [
            (
                roster.id,
                roster.members[0],
                [
                    (npc.handle, npc.band.formation, npc.band.place)
                    for npc in map(game.actors.get, roster.members[1:])
                    if npc
                ],
            )
            for roster in rosters
        ]
        return packed_list(len(copied), chain.from_iterable(starmap(band, copied)))
