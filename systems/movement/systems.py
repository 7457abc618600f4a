"""The three passes that turn and move bodies."""

from ...components.jobs import GuideTask
from ..core import Actor, System, system
from ..map import set_door


@system("aim")
class Aim(System):
    """Turns heads, and the bodies of actors that stand still."""

    def process(self) -> None:
        self.game.core.movement.update_aim()


@system("movement")
class Movement(System):
    """Finds paths, steers by standing orders, and opens the doors that walkers come to."""

    ignores_corpses = True

    def process(self) -> None:
        game = self.game
        for slot, door in game.core.movement.steer():
            set_door(game, door, "open", game.actors.at(slot))

    def on_died(self, actor: Actor) -> None:
        job = actor.job
        if job.order:
            actor.end_move_order("died")
        job.animation = None
        if not isinstance(job.task, GuideTask):  # Buddies ends that, and tells the player
            job.task = None

    def on_removed(self, actor: Actor) -> None:
        if actor.job.order:
            actor.end_move_order("removed")

    def on_leaving_side(self, actor: Actor) -> None:
        actor.leave_group()


@system("avoidance")
class Avoidance(System):
    """Steers each moving actor around other bodies, and then moves all actors."""

    def process(self) -> None:
        self.game.core.movement.avoid()
