"""The part of an Npc that gives the orders which a game's commands have left for it."""

from dataclasses import dataclass

from ...components import jobs
from ...config.schema.values import Gait
from ...native import SLOT_BITS, Point
from ..bands import end_guiding
from ..core import Is
from .arguments import as_ticks
from .part import Part


@dataclass(slots=True)
class MoveOrder:
    """What a `move` command asks for."""

    to: Point | None
    """The point to go to; None if the goal is an actor."""
    actor_id: int | None
    """The id of the actor to go to; None if the goal is a point."""
    gait: Gait | None
    """The gait to go at; None if the NPC's alert decides."""
    aimed: bool
    """Whether the NPC keeps facing its target on the way."""


@dataclass(slots=True)
class SteerOrder:
    """What a `steer` command asks for."""

    heading: float
    """The direction to move in, in degrees."""
    gait: Gait
    """The gait to move at."""
    seconds: float
    """Seconds for which to keep moving."""


@dataclass(slots=True)
class AnimateOrder:
    """What an `animate` command asks for."""

    action: str
    """The name of the action to play."""
    seconds: float
    """Seconds that the action lasts."""


@dataclass(slots=True)
class NodeOrder:
    """What a `use_node` command asks for."""

    node: str
    """The name of the node to use."""
    seconds: float | None
    """Seconds for which to use the node; None if the node or the step decides."""
    interruptible: bool = True
    """Whether the NPC leaves the node when it is in danger."""


@dataclass(slots=True)
class GuideOrder:
    """What a `lead` command asks for."""

    player_id: int
    """The id of the player to guide."""
    to: Point
    """The point to guide the player to."""


class Orders(Part):
    """`npc.orders`: what commands have told the NPC to do. An order is a copy, and stands until a
    step ends it or a later command replaces it."""

    __slots__ = ()

    @property
    def move(self) -> MoveOrder | None:
        """The NPC's `move` order; None if it has none."""
        order = self._npc.job.order
        if not isinstance(order, jobs.MoveOrder):
            return None
        return MoveOrder(order.to, order.target >> SLOT_BITS or None, order.gait, order.aimed)

    def end_move(self, arrived: bool) -> None:
        """Ends any `move` order, and raises the event `arrived` or `stuck`."""
        npc, job = self._npc, self._npc.job
        if not isinstance(job.order, jobs.MoveOrder):
            return
        if job.order.target:
            job.post = npc.position
        job.heading = npc.heading
        job.spot = npc.position if arrived else None
        npc.end_move_order("arrived" if arrived else "no_way")

    @property
    def steer(self) -> SteerOrder | None:
        """The NPC's `steer` order; None if it has none."""
        order = self._npc.job.order
        if not isinstance(order, jobs.SteerOrder):
            return None
        return SteerOrder(order.heading, order.gait, order.seconds)

    def end_steer(self) -> None:
        """Ends any `steer` order."""
        if isinstance(self._npc.job.order, jobs.SteerOrder):
            self._npc.job.order = None
        self._npc.set_condition(Is.STEERED, False)

    @property
    def animate(self) -> AnimateOrder | None:
        """The `animate` order that the NPC has yet to begin; None if there is none."""
        waiting = self._npc.job.animation
        return AnimateOrder(*waiting) if waiting else None

    def end_animate(self) -> None:
        """Drops any `animate` order. Call it as the action begins, so that another can queue."""
        npc = self._npc
        npc.job.animation = None
        npc.game.tables.next_action[npc.slot] = 0

    @property
    def use_node(self) -> NodeOrder | None:
        """The NPC's `use_node` order; None if it has none."""
        task = self._npc.job.task
        return (
            NodeOrder(task.node, task.seconds, task.interruptible)
            if isinstance(task, jobs.UseNodeTask)
            else None
        )

    def shorten_use_node(self, seconds: float) -> None:
        """Leaves so many seconds of any `use_node` order, for when the NPC comes back to it."""
        npc, task = self._npc, self._npc.job.task
        if isinstance(task, jobs.UseNodeTask):
            task.seconds = as_ticks(npc.game, seconds) / npc.game.rate

    def end_use_node(self) -> None:
        """Ends any `use_node` order."""
        if isinstance(self._npc.job.task, jobs.UseNodeTask):
            self._npc.job.task = None
        self._npc.set_condition(Is.HAS_NODE, False)

    @property
    def guide(self) -> GuideOrder | None:
        """The order that a `lead` command gave the NPC; None if it has none."""
        task = self._npc.job.task
        if not isinstance(task, jobs.GuideTask):
            return None
        return GuideOrder(task.player >> SLOT_BITS, task.to)

    def say_guide_line(self) -> bool:
        """Says the next line of the `lead` order. False if none is left, or if the NPC cannot
        speak yet."""
        task = self._npc.job.task
        if not (isinstance(task, jobs.GuideTask) and task.lines and self._npc.say(task.lines[0])):
            return False
        del task.lines[0]
        return True

    def end_guide(self, arrived: bool) -> None:
        """Ends any `lead` order, and raises the event `guide`. Where the NPC stands becomes its
        post."""
        npc = self._npc
        if isinstance(npc.job.task, jobs.GuideTask):
            end_guiding(npc, "arrived" if arrived else "failed")
            npc.job.heading = npc.heading
