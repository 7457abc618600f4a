"""A player's followers: buddies, and the NPCs that it has dominated."""

from contextlib import suppress
from itertools import islice

from ...components.bands import Buddy, WakingBrands
from ...components.causes import Cause
from ...native import distance_between
from ..core import (
    Actor,
    CommandError,
    Game,
    Is,
    System,
    event,
    system,
)
from ..jobs import Jobs
from ..planner import Planning
from ..targeting import Targeting
from ..targeting.buddy_leash import DEFEND_SECONDS, has_struck, may_fight, tether_of
from .bands import Bands
from .guides import end_guiding
from .sneaking import copy_player, stop_sneaking

DOMINATED = event(
    "dominated",
    "A player has branded an NPC, or woken its brand.",
    by=(int, "The player that branded the NPC."),
    dormant=(bool, "True if the brand has not been woken yet."),
)
CHECK_INTERVAL = 0.25  # seconds
MIN_DEFEND_RANGE = 5.0  # metres
MAX_DOMINATED_PER_TICK = 32
# Metres beyond its leash at which a buddy breaks off whatever it is doing, and goes back.
LEASH_SLACK = 2.0


def check_dominable(game: Game, npc: Actor, field: str) -> None:
    if npc.type.follower_side is None:
        raise CommandError(f"{field}: its type names no follower_side", "refused")
    game.sides.check_room(npc.type.follower_side)


@system("buddies")
class Buddies(System):
    """Keeps a player's followers near it, has them sneak with it, and sends them against the actor
    that has just hurt it. It also wakes brands, and reports a guide that is lost."""

    ignores_corpses = True

    def __init__(
        self, game: Game, jobs: Jobs, bands: Bands, targeting: Targeting, planning: Planning
    ) -> None:
        super().__init__(game)
        self._jobs = jobs
        self._bands = bands
        self._targeting = targeting
        self._planning = planning
        self._every = game.ticks(CHECK_INTERVAL)
        self._waking = game.singleton(WakingBrands)

    def add_follower(self, npc: Actor, leader: Actor, formation: str) -> None:
        if npc.has(Is.GUIDING):
            end_guiding(npc, "failed")
        if npc.band.leader != leader.handle or npc.band.formation != formation:
            self._bands.leave(npc)
            self._bands.join(npc, leader, formation)

    def dominate(self, npc: Actor, player: Actor, dormant: bool) -> None:
        """Brands the NPC. Unless `dormant`, the NPC also changes side and drops its job."""
        game = npc.game
        npc.emit(DOMINATED, by=player.id, dormant=dormant)
        npc.inventory.branded_by = player.handle if dormant else 0
        if dormant:
            return
        self._targeting.order_attack(npc, None)
        game.actors.change_side(npc, npc.type.follower_side or npc.side)
        job = npc.job
        job.post, job.spot, job.task = npc.position, None, None
        job.origin, job.respawns = None, False
        self._jobs.clear(npc)
        npc.set_condition(
            Is.MENACES | Is.HAS_NODE | Is.ASSEMBLING | Is.GUIDING | Is.OUT_OF_BOUNDS, False
        )
        game.tables.bounds[npc.slot] = 0
        game.core.combat.shift_morale(npc.handle, 1)
        self._planning.reset(npc, "was dominated", Cause("dominated", None, player.id, player.id))
        if game.sides.allied(npc.side, player.side):
            self.add_follower(npc, player, "buddy")

    def start_infight(self, one: Actor, other: Actor) -> None:
        for npc, enemy in ((one, other), (other, one)):
            self._targeting.order_attack(npc, enemy)
            self._planning.give_orders(npc)

    def check_leader(self, npc: Actor, leader: Actor) -> None:
        """Raises CommandError if the NPC cannot follow this leader."""
        if leader is npc or leader.band.leader == npc.handle:
            raise CommandError("leader: a band cannot lead itself", "refused")
        head = self.game.actors.get(leader.band.leader) or leader
        if not self.game.sides.allied(npc.side, head.side):
            raise CommandError("leader: is no ally", "refused")
        if not self._planning.has_entry_for(npc, Is.IN_BAND):
            raise CommandError("actor: its tree has no entry that would follow", "refused")

    def wake_brands(self, branded: list[Actor], player: Actor) -> None:
        for npc in branded[:MAX_DOMINATED_PER_TICK]:
            self.dominate(npc, player, dormant=False)
        self._waking.players |= {
            npc.handle: player.handle for npc in branded[MAX_DOMINATED_PER_TICK:]
        }

    def _wake_next_brands(self) -> None:
        game = self.game
        for handle in list(islice(self._waking.players, MAX_DOMINATED_PER_TICK)):
            npc = game.actors.get(handle)
            player = game.actors.get(self._waking.players.pop(handle))
            if npc and player and npc.alive and npc.inventory.branded_by == player.handle:
                with suppress(CommandError):
                    check_dominable(game, npc, "actor")
                    self.dominate(npc, player, dormant=False)

    def process(self) -> None:
        game, tables = self.game, self.game.tables
        if self._waking.players:
            self._wake_next_brands()
        if game.tick % self._every:
            return
        for slot in game.core.population.players():
            if tables.band[slot]:
                self._review_followers(game.actors.at(slot))

    def on_died(self, actor: Actor) -> None:
        if actor.has(Is.GUIDING):
            end_guiding(actor, "failed")

    on_removed = on_leaving_side = on_died

    def call_off(self, npc: Actor) -> None:
        """Ends a buddy's fight. It comes back, and spares the enemies that it knows of."""
        game, buddy = self.game, npc.band.buddy
        if buddy and (target := game.tables.target[npc.slot]):
            known = (fact.who for fact in game.core.perception.enemies(npc.slot))
            buddy.spared = sorted({target, *known})
            self._send_back(npc, buddy)

    def _send_back(self, npc: Actor, buddy: Buddy) -> None:
        game = self.game
        buddy.called_at = game.tick
        buddy.returns_until = game.tick + game.ticks(
            game.scenario.population.buddies.recall_seconds
        )
        self._targeting.disturbances.drop_all(npc)

    def _review_followers(self, player: Actor) -> None:
        game, tables = self.game, self.game.tables
        recent = game.tick - tables.hurt_at[player.slot] <= game.ticks(DEFEND_SECONDS)
        attacker = game.actors.get(tables.hurt_by[player.slot]) if recent else None
        for handle in self._bands.rosters[tables.band[player.slot]].members[1:]:
            npc = game.actors.get(handle)
            if not npc or not npc.alive or npc.type.player:
                continue
            if npc.band.leader == player.handle:
                # A follower from an older snapshot has no Buddy yet.
                buddy = npc.band.buddy = npc.band.buddy or Buddy()
                self._keep_on_leash(npc, buddy, player)
            if "defend_player" in npc.type.sensors.interpreters:
                self._defend(npc, player, attacker)

    def _keep_on_leash(self, npc: Actor, buddy: Buddy, player: Actor) -> None:
        game, tables = self.game, self.game.tables
        centre, leash = tether_of(npc, player)
        away, target = distance_between(npc.position, centre), tables.target[npc.slot]
        if game.tick < buddy.returns_until:
            buddy.called_at = game.tick
            if away <= min(game.scenario.population.buddies.rejoined, leash / 2):
                buddy.returns_until = 0
        elif target and away > leash + LEASH_SLACK and not npc.tracker.buddy_target:
            self._send_back(npc, buddy)
        elif buddy.spared:
            buddy.spared = [
                one
                for one in buddy.spared
                if game.actors.get(one) and not has_struck(one, (npc, player), buddy.called_at)
            ]
        if target or tables.top_threat[npc.slot]:
            self._targeting.choose(npc)
        if target and not tables.target[npc.slot] and npc.alertness.disturbance:
            self._targeting.dismiss(npc, calm=False)
        if tables.target[npc.slot] or away > leash + LEASH_SLACK or npc.has(Is.HAS_ERRAND):
            stop_sneaking(npc, buddy)
        elif npc.has(Is.IN_BAND):  # a buddy that holds keeps the stance that it had
            copy_player(npc, buddy, player)

    def _defend(self, npc: Actor, player: Actor, attacker: Actor | None) -> None:
        reach, buddy = max(npc.type.sight.leader_range, MIN_DEFEND_RANGE), npc.band.buddy
        reach = max(reach, npc.in_hand.reach)
        wanted = (
            attacker.handle
            if attacker
            and attacker.alive
            and distance_between(player.position, attacker.position) <= reach
            and self.game.sides.relation(npc, attacker) != "allied"
            and (buddy is None or may_fight(npc, buddy, attacker))
            else 0
        )
        if wanted != npc.tracker.defends_against:
            self._targeting.set_follower_targets(npc, wanted, npc.tracker.buddy_target)
