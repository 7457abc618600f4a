"""What a game shows of each NPC."""

from ..core import System


class Markers(System):
    """Works out the context actions. The icon and the meter are kept up as they change."""

    def process(self) -> None:
        self.game.core.combat.offer_context()
