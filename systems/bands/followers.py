"""Those who are told whom to follow or fight: band members, buddies and the dominated."""

from contextlib import suppress
from itertools import islice
from typing import Any, Literal

from pydantic import Field

from ...config.schema.values import ActorRef
from ...native import separation
from ..core import (
    Actor,
    Command,
    CommandError,
    Game,
    Is,
    SweepCommand,
    System,
    command,
    event,
    look_up,
    names,
)
from ..lifecycle.deaths import change_side
from ..planner import Planning
from ..targeting import Targeting
from . import Bands, end_lead

DOMINATED = event(
    "dominated",
    "A player has branded an NPC, or woken its brand.",
    by="The player.",
    dormant="Whether the brand has yet to be woken.",
)
# In seconds: how often players are looked at, and for how long an attack on one is answered.
EVERY, FRESH = 0.25, 5.0
LEAST_DEFENDED = 5.0  # metres
TURNED_AT_ONCE = 32


def enlist(npc: Actor, leader: Actor, formation: str) -> None:
    if npc.has(Is.GUIDING):
        end_lead(npc, "failed")
    if npc.band.leader != leader.handle or npc.band.type != formation:
        Bands.current().leave(npc)
        Bands.current().join(npc, leader, formation)


def dominate(npc: Actor, player: Actor, dormant: bool) -> None:
    game = npc.game
    npc.emit(DOMINATED, by=player.id, dormant=dormant)
    npc.inventory.branded_by = player.handle if dormant else 0
    if dormant:
        return
    Targeting.current().script(npc, None)
    change_side(npc, npc.type.follower_side or npc.side)
    job = npc.job
    job.post, job.spot, job.route, job.patrol, job.task = npc.position, None, (), None, None
    job.origin, job.respawns = None, False
    npc.set_condition(
        Is.HAS_ROUTE
        | Is.HAS_PATROL
        | Is.HAS_WORK
        | Is.CONFINED
        | Is.MENACES
        | Is.HAS_ARCHER_POST
        | Is.HAS_NODE
        | Is.ASSEMBLING
        | Is.GUIDING
        | Is.OUT_OF_BOUNDS,
        False,
    )
    game.tables.bounds[npc.slot] = 0
    game.core.combat.shift_morale(npc.handle, 1)
    Planning.current().reset(npc, "was dominated")
    if game.sides.allied(npc.side, player.side):
        enlist(npc, player, "buddy")


def check_dominable(game: Game, npc: Actor, field: str) -> None:
    if npc.type.follower_side is None:
        raise CommandError(f"{field}: its type names no follower_side", "refused")
    game.sides.check_room(npc.type.follower_side)


class Buddies(System):
    """Sets a player's followers on whoever has just hurt it, and tells it of a lost guide."""

    def __init__(self, game: Game) -> None:
        super().__init__(game)
        self._every = game.ticks(EVERY)
        # Those whose brands have been woken and who have yet to turn, each with its player.
        self._waking: dict[int, int] = {}

    def saved(self) -> Any:
        return list(self._waking.items()) or None

    def fill(self, saved: Any) -> None:
        self._waking = {int(npc): int(player) for npc, player in saved}

    def wake(self, branded: list[Actor], player: Actor) -> None:
        for npc in branded[:TURNED_AT_ONCE]:
            dominate(npc, player, dormant=False)
        self._waking |= {npc.handle: player.handle for npc in branded[TURNED_AT_ONCE:]}

    def _turn_some(self) -> None:
        game = self.game
        for handle in list(islice(self._waking, TURNED_AT_ONCE)):
            npc, player = game.actors.get(handle), game.actors.get(self._waking.pop(handle))
            if npc and player and npc.alive and npc.inventory.branded_by == player.handle:
                with suppress(CommandError):
                    check_dominable(game, npc, "actor")
                    dominate(npc, player, dormant=False)

    def process(self) -> None:
        game, tables = self.game, self.game.tables
        if self._waking:
            self._turn_some()
        if game.tick % self._every:
            return
        for slot in game.core.population.players():
            if tables.band[slot]:
                player = game.actors.at(slot)
                fresh = game.tick - tables.hurt_at[slot] <= game.ticks(FRESH)
                self._defend(player, game.actors.get(tables.hurt_by[slot]) if fresh else None)

    def lose(self, actor: Actor) -> None:
        if actor.has(Is.GUIDING):
            end_lead(actor, "failed")

    def _defend(self, player: Actor, attacker: Actor | None) -> None:
        game = self.game
        away = (
            separation(player.position, attacker.position) if attacker and attacker.alive else None
        )
        for handle in Bands.current().rosters[game.tables.band[player.slot]].members[1:]:
            npc = game.actors.get(handle)
            if not npc or not npc.alive or "defend_player" not in npc.type.sensors.interpreters:
                continue
            near = away is not None and away <= max(npc.type.sight.leader_range, LEAST_DEFENDED)
            wanted = (
                attacker.handle
                if attacker and near and game.sides.relation(npc, attacker) != "allied"
                else 0
            )
            if wanted != npc.tracker.defends_against:
                Targeting.current().set_on(npc, wanted, npc.tracker.buddy_target)


def _check_leader(game: Game, npc: Actor, leader: Actor) -> None:
    if leader is npc or leader.band.leader == npc.handle:
        raise CommandError("leader: a band cannot lead itself", "refused")
    head = game.actors.get(leader.band.leader) or leader
    if not game.sides.allied(npc.side, head.side):
        raise CommandError("leader: is no ally", "refused")
    if not Planning.current().has_entry_for(npc, Is.IN_BAND):
        raise CommandError("actor: its tree has no entry that would follow", "refused")


@command("band")
class JoinBand(Command):
    """Has an NPC join another's band, or leave its own."""

    WORK = 50

    actor: ActorRef = names("actor", "Who.")
    leader: ActorRef | None = names(
        "actor", "An ally. With none, it leaves, and stays where it is.", None
    )
    formation: str = names("formation", "One of `[formations]`.", "mob")

    def apply(self, game: Game) -> None:
        npc = game.actors.find_npc(self.actor)
        look_up(game.scenario.formations, self.formation, "formation")
        if self.leader is None:
            Bands.current().leave(npc)
            npc.job.post, npc.job.spot = npc.position, None
            Targeting.current().set_on(npc, 0, 0)
            return
        leader = game.actors.find(self.leader, "leader", alive=True)
        _check_leader(game, npc, leader)
        enlist(npc, leader, self.formation)


@command("buddy")
class Buddy(Command):
    """Makes an NPC a player's buddy, if it is not yet, and gives it an order."""

    WORK = 80

    actor: ActorRef = names("actor", "The NPC.")
    leader: ActorRef = names("actor", "The player, an ally.")
    order: Literal["follow", "hold", "attack"] = Field(
        "follow", description="`follow`, `hold` where it is, or `attack`."
    )
    target: ActorRef | None = names(
        "actor", "Whom to attack, once nothing else threatens it.", None
    )

    def apply(self, game: Game) -> None:
        npc, player = (
            game.actors.find_npc(self.actor),
            game.actors.find_player(self.leader, "leader"),
        )
        _check_leader(game, npc, player)
        if (self.order == "attack") != (self.target is not None):
            raise CommandError("target: goes with the order attack, and with no other")
        target = (
            None if self.target is None else game.actors.find(self.target, "target", alive=True)
        )
        if target and game.sides.relation(npc, target) == "allied":
            raise CommandError("target: is an ally", "refused")
        enlist(npc, player, "buddy")
        npc.job.post, npc.job.spot = npc.position, None
        npc.job.route, npc.job.patrol, npc.job.wander = (), None, 0.0
        npc.set_condition(Is.HAS_ROUTE | Is.HAS_PATROL | Is.HAS_WORK | Is.CONFINED, False)
        npc.set_condition(Is.IN_BAND, self.order != "hold")
        Planning.current().give_orders(npc)
        Targeting.current().set_on(npc, npc.tracker.defends_against, target.handle if target else 0)


@command("dominate")
class Dominate(SweepCommand):
    """Has an NPC take its type's `follower_side`, and follow and defend a player."""

    WORK = 100

    actor: ActorRef = names("actor", "The NPC.")
    by: ActorRef = names("actor", "The player.")
    dormant: bool = Field(False, description="It goes on as before, until `wake_brands`.")

    def apply(self, game: Game) -> None:
        npc, player = game.actors.find_npc(self.actor), game.actors.find_player(self.by, "by")
        check_dominable(game, npc, "actor")
        dominate(npc, player, self.dormant)


@command("wake_brands")
class WakeBrands(SweepCommand):
    """Turns all who bear a player's dormant brand: 32 at once, and as many in each tick after. The
    result has their `ids`."""

    WORK = 60
    EACH = 0.2

    actor: ActorRef = names("actor", "The player.")

    def apply(self, game: Game) -> dict[str, object]:
        player = game.actors.find_player(self.actor, "actor")
        branded = [
            npc
            for npc in game.actors
            if npc.alive and npc.own_inventory and npc.own_inventory.branded_by == player.handle
        ]
        for npc in branded:
            check_dominable(game, npc, "actor")
        game.sides.check_room(*{npc.type.follower_side or npc.side for npc in branded})
        Buddies.current().wake(branded, player)
        return {"ids": [npc.id for npc in branded]}


@command("infight")
class Infight(Command):
    """Sets two NPCs of any sides on each other, until one dies."""

    WORK = 80

    actor: ActorRef = names("actor", "One.")
    target: ActorRef = names("actor", "The other.")

    def apply(self, game: Game) -> None:
        pair = game.actors.find_npc(self.actor), game.actors.find_npc(self.target, "target")
        if pair[0] is pair[1]:
            raise CommandError("target: is the actor itself")
        for field, npc in zip(("actor", "target"), pair, strict=True):
            if (
                game.tables.concealment[npc.slot]
                or "scripted" not in npc.type.targeting.selects
                or not Planning.current().runs(npc, "attack")
            ):
                raise CommandError(f"{field}: is hidden, or does not fight", "refused")
        set_against(*pair)


def set_against(one: Actor, other: Actor) -> None:
    for npc, enemy in ((one, other), (other, one)):
        Targeting.current().script(npc, enemy)
        Planning.current().give_orders(npc)
