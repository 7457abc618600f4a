"""What a game shows of each NPC."""

from ..stage import System


class Markers(System):
    """Works out the context actions. The icon and the meter are kept up as they change."""

    def process(self) -> None:
        self.stage.core.combat.offer_context()
