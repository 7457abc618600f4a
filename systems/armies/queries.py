"""The queries about battle groups and battles."""

from typing import Any

from ..core import Game, LongQuery, Query, query
from ..core.queries import packed_rows
from . import explain
from .battles import Battles
from .nodes import BattleNodes


@query("groups")
class GroupsQuery(LongQuery):
    """A list of battle groups, with the fields that frames have, by number."""

    def outline(self, game: Game) -> Any:
        return packed_rows(*game.core.replication.rows("groups"))  # a group's row is its number


@query("battles")
class BattlesQuery(Query):
    """Who owns each of the battle `nodes`, and the `battles`: each one's `name`, whether it is
    `over`, its `winner`, and its `alliances` with their `sides`, `stance`, `strength`, what they
    `mustered`, and the groups on each of their `objectives`."""

    def apply(self, game: Game, battles: Battles, nodes: BattleNodes) -> Any:
        return explain.battles(battles, nodes)
