"""Finds cover for gunmen while they fight, so that they need not stop to look for it."""

from ...components.positions import PositionRequest
from ...native import enumeration
from ..core import Game, Is, System, system
from ..planner import Planning
from .positions import Positions

TAKES_COVER = enumeration("TAKES_COVER")


@system("cover")
class CoverSeeking(System):
    """Has gunmen duck and rise. Runs the query `cover` for those that have none, and gives them the
    condition `has_cover` if it finds some."""

    def __init__(self, game: Game, positions: Positions, planning: Planning) -> None:
        super().__init__(game)
        self._positions = positions
        for archetype in game.archetypes.values():
            cover, needed = archetype.spec.cover, planning.trees[archetype.tree].needed
            game.archetypes.tune(
                archetype,
                takes_cover=TAKES_COVER[cover.use if needed & Is.HAS_COVER else "never"],
                shelters=bool(needed & Is.PINNED and cover.shelter),
            )

    def process(self) -> None:
        game, positions = self.game, self._positions
        for slot in game.core.positions.update_cover():
            if not positions.has_budget:
                return  # C lists the rest again at their next look
            npc = game.actors.at(slot)
            if npc.tracker.position and npc.tracker.position.waiting:
                continue
            cover = npc.type.cover
            request = PositionRequest("cover", distance=cover.too_near)
            positions.ask(npc, request)
            if request.answer:
                npc.set_condition(Is.HAS_COVER, True)
            else:
                game.core.positions.leave_cover(npc.handle, game.ticks(cover.retry))
