"""The three passes that turn and move bodies."""

from ..stage import System
from ..terrain import set_door


class Aim(System):
    """Turns heads, and the bodies of those who stand."""

    def process(self) -> None:
        self.stage.core.movement.update_aim()


class Movement(System):
    """Finds paths, steers by standing orders, and opens the doors that walkers come to."""

    def process(self) -> None:
        stage = self.stage
        for slot, door in stage.core.movement.steer():
            set_door(stage, door, "open", stage.at(slot))


class Avoidance(System):
    """Bends each walk round other bodies, and moves everyone."""

    def process(self) -> None:
        self.stage.core.movement.avoid()
