"""What a game draws over each NPC's head."""

from ...config.schema.alertness import LEVELS
from ..core import Game, System, system


@system("markers")
class Markers(System):
    """Updates the streamed `icon` from the level of alertness, and `detection` from the facts."""

    def __init__(self, game: Game) -> None:
        super().__init__(game)
        for archetype in game.archetypes.values():
            named = archetype.spec.alertness.icons
            icons = [game.words["icon"].index(named.get(level, "")) for level in LEVELS]
            game.archetypes.tune(archetype, icons=icons)

    def process(self) -> None:
        self.game.core.perception.update_markers()
