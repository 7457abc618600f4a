"""The queries about battle groups and battles."""

from typing import Any

from ..core import Game, LongQuery, Query, query
from ..core.queries import packed_rows
from . import explain
from .battles import Battles
from .nodes import BattleNodes


@query("groups")
class GroupsQuery(LongQuery):
    """Lists the battle groups in order of number, each with the fields that it has in frames."""

    def outline(self, game: Game) -> Any:
        return packed_rows(*game.core.replication.rows("groups"))  # a group's row is its number


@query("battles")
class BattlesQuery(Query):
    """Gives the owner of each of the battle `nodes`, and lists the `battles`. Each battle has its
    `name`, whether it is `over`, its `winner` and its `alliances`. Once it is over, it has the
    `reason` in words and the tick that it `ended_at`, which are otherwise nil. Each alliance has
    its `sides`, the numbers of its `groups` (routing ones too), its `stance` (`attack`, `defend` or
    `routed`), its `strength`, the strength that it `mustered`, and the groups on each of its
    `objectives`."""

    def apply(self, game: Game, battles: Battles, nodes: BattleNodes) -> Any:
        return explain.describe_battles(battles, nodes)
