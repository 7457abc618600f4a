"""The query about sieges."""

from typing import Any

from ..core import Game, Query, query
from .explain import sieges
from .works import SiegeWorks


@query("sieges")
class SiegesQuery(Query):
    """Lists the cities. Each has its name as `city`, the name of its `battle` or nil, its `sides`
    by role, its `perimeter`, its `victory` point with the `hold_radius`, the share of the hold time
    `held` so far, and the `seconds_left`, which stop falling when the battle is over. It also has
    its `lanes` with their scores, the `nodes` and `edges` of its settlement graph, each `influence`
    map over those nodes, its `entries`, and the `assaults` that are making entries. Its
    `closed_entries` are the last 8 that have closed, the oldest first, each with its `id`, its kind
    as `entry`, its position `at` and the `thing` that it went through."""

    def apply(self, game: Game, works: SiegeWorks) -> Any:
        return sieges(works)
