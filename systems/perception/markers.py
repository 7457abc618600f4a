"""Keeps up the markers that a game shows for each NPC."""

from ..core import System, system


@system("markers")
class Markers(System):
    """Works out the context actions. The icon and the meter are set elsewhere, as they change."""

    def process(self) -> None:
        self.game.core.combat.offer_context()
