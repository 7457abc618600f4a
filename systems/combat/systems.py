"""The three passes of a fight."""

from ..core import System


class Circles(System):
    """Hands out turns, and places on the rings round each target."""

    def process(self) -> None:
        self.game.core.combat.arrange_circles()


class Morale(System):
    """Lets morale and health come back, and keeps up each fighter's range case and shield."""

    def process(self) -> None:
        self.game.core.combat.update_fighters()


class Combat(System):
    """Lands the blows that are due, flies the shots, and applies all damage together."""

    def process(self) -> None:
        self.game.core.combat.resolve_combat()
