"""The three passes that turn and move bodies."""

from ..core import System
from ..map import set_door


class Aim(System):
    """Turns heads, and the bodies of those who stand."""

    def process(self) -> None:
        self.game.core.movement.update_aim()


class Movement(System):
    """Finds paths, steers by standing orders, and opens the doors that walkers come to."""

    def process(self) -> None:
        game = self.game
        for slot, door in game.core.movement.steer():
            set_door(game, door, "open", game.actors.at(slot))


class Avoidance(System):
    """Bends each walk round other bodies, and moves everyone."""

    def process(self) -> None:
        self.game.core.movement.avoid()
