"""The query about sieges."""

from typing import Any

from ..core import Game, Query, query
from .explain import sieges
from .works import SiegeWorks


@query("sieges")
class SiegesQuery(Query):
    """Lists the cities. Each has its name as `city`, its `sides` by role, its `perimeter`, its
    `victory` point with the `hold_radius`, the share of the hold time `held` so far, and the
    `seconds_left`. It also has its `lanes` with their scores, the `nodes` and `edges` of its
    settlement graph, each `influence` map over those nodes, its `entries`, and the `assaults` that
    are making entries."""

    def apply(self, game: Game, works: SiegeWorks) -> Any:
        return sieges(works)
