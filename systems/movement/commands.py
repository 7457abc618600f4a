"""The commands that give an actor an order, or move its body directly."""

from functools import partial
from typing import Self

from pydantic import Field, model_validator

from ...components.jobs import Animation, MoveOrder, SteerOrder, UseNodeTask
from ...config.loading.faults import quote
from ...config.schema.values import (
    ActorRef,
    Gait,
    Heading,
    Name,
    Pair,
    Place,
    Seconds,
)
from ...native import as_list, same_floor, separation
from ..bands import Bands
from ..core import Actor, Command, CommandError, Game, Is, command, look_up, names
from ..core.players import check_no_chase
from ..jobs import Jobs
from ..map import random_point
from ..planner import Planning
from ..targeting import Targeting
from .reports import MAX_SPEED

# How many random points `move` tries within an area.
PLACE_TRIES = 50


def _check_tree(planning: Planning, npc: Actor, condition: int, what: str) -> None:
    if not planning.has_entry_for(npc, condition):
        tree = quote(npc.archetype.tree)
        raise CommandError(f"actor: its tree, {tree}, has no entry that would {what}", "refused")


def _drop_tasks(npc: Actor) -> None:
    """A new order ends the NPC's task, and any order to use a console."""
    if npc.job.report and npc.job.report.news.ordered:
        npc.job.report = None
        npc.set_condition(Is.RAISING_ALARM, False)
    npc.job.task = None
    npc.set_condition(Is.HAS_NODE | Is.GUIDING | Is.ASSEMBLING, False)


def drop_orders(npc: Actor, bands: Bands, targeting: Targeting) -> None:
    """Takes the NPC out of its group and its leader's band, and ends all that it was told to do."""
    npc.leave_group()
    if npc.band.leader:
        bands.leave(npc)
    targeting.order_attack(npc, None)
    npc.end_move_order("replaced")
    _drop_tasks(npc)


def _same_height(order: MoveOrder, other: object) -> bool:
    """Two points compare as equal even if they are on different floors."""
    return isinstance(other, MoveOrder) and (
        not (order.to and other.to) or same_floor(order.to, other.to)
    )


def _check_can_move(npc: Actor) -> None:
    if npc.type.body.fixed:
        raise CommandError("actor: is fixed in place", "refused")


@command("move")
class Move(Command):
    """Sends an actor somewhere. It replaces the job, until `job` resumes that. It ends in one
    `arrived` or `stuck`, or in `move_replaced` if a later order takes its place."""

    WORK = 30
    FOR_PLAYERS = ("actor", "to", "target", "gait", "aimed")

    actor: ActorRef = names("actor", "The actor to move.")
    to: Place | None = names(
        "node",
        "Where to go, which becomes the actor's post. Give one of `to`, `target` and `within`.",
        None,
    )
    target: ActorRef | None = names("actor", "An actor to go to, wherever it moves.", None)
    within: str | None = names(
        "area", "The name of an area. The actor goes to a random reachable place in it.", None
    )
    gait: Gait | None = Field(
        None,
        description="The gait to use. By default, the actor walks when calm, and otherwise runs.",
    )
    aimed: bool = Field(
        False,
        description="If true, the actor moves more slowly, and keeps facing the same way or"
        " its target.",
    )

    @model_validator(mode="after")
    def _one_goal(self) -> Self:
        given = sum(goal is not None for goal in (self.to, self.target, self.within))
        if given != 1:
            raise ValueError(
                "give only one of to, target and within" if given else "to: is required"
            )
        return self

    def for_player(self, game: Game, player: Actor) -> Self:
        if self.target is not None:
            check_no_chase(game)
        return self

    def apply(
        self, game: Game, planning: Planning, bands: Bands, targeting: Targeting, jobs: Jobs
    ) -> None:
        npc = game.actors.find(self.actor, alive=True)
        _check_can_move(npc)
        _check_tree(planning, npc, Is.HAS_ERRAND, "move it")
        order, earlier = MoveOrder(gait=self.gait, aimed=self.aimed), npc.job.order
        if self.to is not None:
            post = order.to = game.places.locate(self.to, "to", npc)
        elif self.within is not None:
            area = look_up(game.places.areas, self.within, "within", "area")
            draw = partial(game.random, "moving")
            places = (random_point(game, area, draw, npc.can_reach) for _ in range(PLACE_TRIES))
            kept = earlier.to if isinstance(earlier, MoveOrder) else None
            if kept is None or not game.places.inside(area, kept):
                kept = next(filter(None, places), npc.position)
            post = order.to = kept
        else:
            other = game.actors.find(self.target or 0, "target")
            if other is npc:
                raise CommandError("target: is the actor itself")
            post, order.target = other.position, other.handle
        drop_orders(npc, bands, targeting)
        jobs.set_aside(npc)
        job = npc.job
        job.post, job.spot, job.order = post, None, order
        targeting.alerting.start_job(npc)
        npc.set_condition(Is.HAS_ERRAND, True)
        npc.take_over_body()
        # The step goes on with a repeated order, or it could never hear that it has arrived.
        if order != earlier or not _same_height(order, earlier):
            planning.give_orders(npc)


@command("steer")
class Steer(Command):
    """Moves a player in a direction, until the time is up or another order comes."""

    WORK = 25
    FOR_PLAYERS = ("actor", "heading", "gait", "seconds")

    actor: ActorRef = names("actor", "The player to steer.")
    heading: Heading | None = Field(
        None,
        description="The direction, in degrees: 0 is +x, 90 is +y. Without one, the player stops.",
    )
    gait: Gait = Field("walk", description="The gait to use.")
    seconds: Seconds = Field(
        1.0, description="How long the player keeps going, in seconds. Repeat the command to go on."
    )

    def apply(self, game: Game, planning: Planning, targeting: Targeting) -> None:
        player = game.actors.find(self.actor, alive=True)
        _check_tree(planning, player, Is.STEERED, "steer it")
        targeting.order_attack(player, None)
        player.end_move_order("replaced")
        _drop_tasks(player)
        if self.heading is not None:
            player.job.order = SteerOrder(self.heading, self.gait, self.seconds)
            player.set_condition(Is.STEERED, True)
            player.take_over_body()
        planning.give_orders(player)


@command("attack")
class Attack(Command):
    """Has an actor attack another of any side, until the target dies or another order comes."""

    WORK = 50
    FOR_PLAYERS = ("actor", "target")

    actor: ActorRef = names("actor", "The actor that attacks.")
    target: ActorRef = names("actor", "The actor to attack. The attacker always knows where it is.")

    def for_player(self, game: Game, player: Actor) -> Self:
        check_no_chase(game)
        return self

    def apply(self, game: Game, planning: Planning, targeting: Targeting) -> None:
        npc = game.actors.find(self.actor, alive=True)
        target = game.actors.find(self.target, "target", alive=True)
        if target is npc:
            raise CommandError("target: is the actor itself")
        if game.tables.concealment[target.slot]:
            raise CommandError("target: is hidden", "refused")
        if "scripted" not in npc.type.targeting.selects:
            raise CommandError('actor: its type lacks the "scripted" target select', "refused")
        if not planning.can_attack(npc):
            raise CommandError(
                f"actor: its tree, {quote(npc.archetype.tree)}, has no entry that would attack",
                "refused",
            )
        if npc.type.player:
            npc.end_move_order("replaced")
        if npc.tracker.scripted != target.handle:
            targeting.order_attack(npc, target)
            planning.give_orders(npc)


@command("animate")
class Animate(Command):
    """Has an actor stand and play an action to its end."""

    actor: ActorRef = names("actor", "The actor that plays the action.")
    action: Name = Field(
        description="The action, which may be any name. It is streamed as `action`."
    )
    seconds: Seconds = Field(1.0, gt=0, description="How long the action lasts, in seconds.")

    def apply(self, game: Game, planning: Planning, targeting: Targeting) -> None:
        npc = game.actors.find(self.actor, alive=True)
        _check_tree(planning, npc, Is.ANIMATING, "play an action")
        if not game.words["action"].has_room_for(self.action):
            raise CommandError("action: too many different names are in use at once", "limit")
        game.tables.next_action[npc.slot] = game.words["action"].index(self.action)
        targeting.order_attack(npc, None)
        npc.job.animation = Animation(self.action, self.seconds)
        npc.set_condition(Is.ANIMATING, True)
        planning.give_orders(npc)


@command("use_node")
class UseNode(Command):
    """Sends an actor to a node, where it faces the node's heading and plays the node's action."""

    WORK = 40
    FOR_PLAYERS = ("actor", "node")

    actor: ActorRef = names("actor", "The actor to send.")
    node: str = names("node", "The name of the node.")
    seconds: Seconds | None = Field(
        None, description="How long the action lasts, in seconds. By default, the node's own time."
    )
    interruptible: bool = Field(
        True,
        description="Whether an NPC leaves the node to fight, flee or answer an alarm, and then"
        " comes back. If false, nothing interrupts it.",
    )

    def apply(self, game: Game, planning: Planning, targeting: Targeting) -> None:
        npc = game.actors.find(self.actor, alive=True)
        _check_can_move(npc)
        _check_tree(planning, npc, Is.HAS_NODE, "use a node")
        if not npc.can_reach(game.places.locate(self.node, "node")):
            raise CommandError(f"node: there is no way to {quote(self.node)}", "refused")
        if any(
            node.holder not in (0, npc.handle)
            for node in game.places.clusters[game.places.nodes[self.node].cluster]
        ):
            raise CommandError(f"node: {quote(self.node)} is taken", "refused")
        targeting.order_attack(npc, None)
        npc.job.task = UseNodeTask(self.node, self.seconds, self.interruptible)
        npc.set_condition(Is.GUIDING | Is.ASSEMBLING, False)
        if not self.interruptible:
            npc.set_condition(Is.PROVOKED, False)
        npc.set_condition(Is.HAS_NODE, True)
        npc.take_over_body()
        planning.give_orders(npc)


@command("push")
class PushActor(Command):
    """Pushes an actor. Walls stop it, but the edge of a drop does not. A placed player only gets
    the `pushed` event, and a fixed actor not even that."""

    WORK = 25

    actor: ActorRef = names("actor", "The actor to push.")
    by: Pair = Field(description="How far to push, as [x, y] in metres.")
    seconds: float = Field(0.3, gt=0, le=60, description="How long the push takes, in seconds.")

    def apply(self, game: Game) -> None:
        actor = game.actors.find(self.actor, alive=True)
        if separation(self.by, (0, 0)) > MAX_SPEED * self.seconds:
            raise CommandError(f"by: is over {MAX_SPEED:g} metres a second")
        if actor.type.body.fixed:
            return
        x, y = start = actor.position
        actor.emit(
            "pushed", to=as_list(game.places.beside(start, x + self.by[0], y + self.by[1]), 3)
        )
        game.core.movement.push(actor.handle, *self.by, game.ticks(self.seconds))
