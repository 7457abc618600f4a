"""The query about sieges."""

from typing import Any

from ..core import Game, Query, query
from .explain import sieges
from .works import SiegeWorks


@query("sieges")
class SiegesQuery(Query):
    """A list with each `city`: its `sides`, `perimeter`, `victory` point with its `hold_radius`,
    the share `held`, `seconds_left`, `lanes` with their scores, the `nodes` and `edges` of its
    settlement graph and each `influence` over them, its `entries`, and the `assaults` that are
    making those."""

    def apply(self, game: Game, works: SiegeWorks) -> Any:
        return sieges(works)
