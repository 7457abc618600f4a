"""The commands that say whom an NPC follows, or fights for."""

from typing import Literal

from pydantic import Field

from ...config.schema.values import ActorRef
from ..core import (
    Command,
    CommandError,
    Game,
    Is,
    SweepCommand,
    command,
    look_up,
    names,
)
from ..jobs import Jobs
from ..planner import Planning
from ..targeting import Targeting
from .bands import Bands
from .followers import Buddies, check_dominable


@command("band")
class JoinBand(Command):
    """Has an NPC join another's band, or leave its own."""

    WORK = 50

    actor: ActorRef = names("actor", "The NPC that joins or leaves.")
    leader: ActorRef | None = names(
        "actor",
        "An ally whose band the NPC joins. Without one, the NPC leaves its band"
        " and stays where it is.",
        None,
    )
    formation: str = names("formation", "The formation to keep, from `[formations]`.", "mob")

    def apply(self, game: Game, bands: Bands, targeting: Targeting, buddies: Buddies) -> None:
        npc = game.actors.find_npc(self.actor)
        look_up(game.scenario.formations, self.formation, "formation")
        if self.leader is None:
            bands.leave(npc)
            npc.job.post, npc.job.spot = npc.position, None
            targeting.set_follower_targets(npc, 0, 0)
            return
        leader = game.actors.find(self.leader, "leader", alive=True)
        buddies.check_leader(npc, leader)
        buddies.add_follower(npc, leader, self.formation)


@command("buddy")
class Buddy(Command):
    """Makes an NPC a player's buddy, if it is not yet, and gives it an order."""

    WORK = 80

    actor: ActorRef = names("actor", "The NPC that becomes a buddy.")
    leader: ActorRef = names("actor", "The player to follow, which must be an ally.")
    order: Literal["follow", "hold", "attack"] = Field(
        "follow",
        description="What the buddy does. `follow` also calls it off any fight. With `hold`, it"
        " stays where it is, and fights only the enemies that come near.",
    )
    target: ActorRef | None = names(
        "actor",
        "For the order `attack`: the actor to attack, once nothing else threatens the buddy.",
        None,
    )

    def apply(
        self, game: Game, buddies: Buddies, planning: Planning, targeting: Targeting, jobs: Jobs
    ) -> None:
        npc = game.actors.find_npc(self.actor)
        player = game.actors.find_player(self.leader, "leader")
        buddies.check_leader(npc, player)
        if (self.order == "attack") != (self.target is not None):
            raise CommandError("target: goes with the order attack, and with no other")
        target = (
            None if self.target is None else game.actors.find(self.target, "target", alive=True)
        )
        if target and game.sides.relation(npc, target) == "allied":
            raise CommandError("target: is an ally", "refused")
        buddies.add_follower(npc, player, "buddy")
        jobs.set_aside(npc)
        npc.job.post, npc.job.spot = npc.position, None
        npc.set_condition(Is.IN_BAND, self.order != "hold")
        planning.give_orders(npc)
        if self.order == "follow":
            buddies.call_off(npc)
        elif buddy := npc.band.buddy:
            buddy.spared, buddy.returns_until = [], 0
        targeting.order_attack(npc, None)
        if target:
            targeting.set_follower_targets(npc, npc.tracker.defends_against, target.handle)
        else:
            targeting.set_follower_targets(npc, 0, 0)


@command("dominate")
class Dominate(SweepCommand):
    """Has an NPC take its type's `follower_side`, and follow and defend a player."""

    WORK = 100

    actor: ActorRef = names("actor", "The NPC to dominate.")
    by: ActorRef = names("actor", "The player that the NPC will follow.")
    dormant: bool = Field(
        False,
        description="If true, the NPC is only branded, and goes on as before until `wake_brands`.",
    )

    def apply(self, game: Game, buddies: Buddies) -> None:
        npc = game.actors.find_npc(self.actor)
        player = game.actors.find_player(self.by, "by")
        check_dominable(game, npc, "actor")
        buddies.dominate(npc, player, self.dormant)


@command("wake_brands")
class WakeBrands(SweepCommand):
    """Dominates every NPC that bears a player's dormant brand: 32 at once, and 32 more in each
    following tick. The result has their `ids`."""

    WORK = 60
    WORK_PER_ACTOR = 0.2

    actor: ActorRef = names("actor", "The player whose brands wake.")

    def apply(self, game: Game, buddies: Buddies) -> dict[str, object]:
        player = game.actors.find_player(self.actor, "actor")
        branded = [
            npc
            for npc in game.actors
            if npc.alive and npc.own_inventory and npc.own_inventory.branded_by == player.handle
        ]
        for npc in branded:
            check_dominable(game, npc, "actor")
        game.sides.check_room(*{npc.type.follower_side or npc.side for npc in branded})
        buddies.wake_brands(branded, player)
        return {"ids": [npc.id for npc in branded]}


@command("infight")
class Infight(Command):
    """Makes two NPCs of any sides fight each other, until one dies."""

    WORK = 80

    actor: ActorRef = names("actor", "The first of the two NPCs.")
    target: ActorRef = names("actor", "The second of the two NPCs.")

    def apply(self, game: Game, planning: Planning, buddies: Buddies) -> None:
        pair = game.actors.find_npc(self.actor), game.actors.find_npc(self.target, "target")
        if pair[0] is pair[1]:
            raise CommandError("target: is the actor itself")
        for field, npc in zip(("actor", "target"), pair, strict=True):
            if (
                game.tables.concealment[npc.slot]
                or "scripted" not in npc.type.targeting.selects
                or not planning.can_attack(npc)
            ):
                raise CommandError(f"{field}: is hidden, or does not fight", "refused")
        buddies.start_infight(*pair)
