"""Death, corpses, revival and removal."""

from ...native import SLOT_MASK
from ..bands import Bands
from ..core import Actor, Game, Is, System, event
from ..inventory import Inventories
from ..movement.mounts import Mounts
from ..perception import Alerting
from ..planner import Planning
from ..targeting import Targeting
from .ambient import release
from .spawning import Spawning

event("died", "An actor has died, and lies as a corpse.", by="Who killed it, or nil.")
event("removed", "An actor or its corpse has left the world.")
MOST_LOOKED_AT = 64
# To take away a fresh corpse, everyone is asked what it knew. Past so many in a tick, they wait.
MOST_FRESH_CULLED = 32
# All that death leaves of its conditions.
LASTING = (
    Is.HAS_ROUTE
    | Is.HAS_PATROL
    | Is.HAS_WORK
    | Is.CONFINED
    | Is.MENACES
    | Is.IN_BAND
    | Is.PRESENTING
    | Is.HAS_ARCHER_POST
)


class Deaths(System):
    """Lays down those with no health left, and clears old corpses away."""

    def __init__(self, game: Game) -> None:
        super().__init__(game)
        self._lies_for = game.ticks(game.scenario.world.corpse_seconds)

    def process(self) -> None:
        self.process_deaths()
        game, corpses = self.game, self.game.agenda.corpses
        due = 0
        while due < len(corpses) and corpses[due][0] + self._lies_for <= game.tick:
            corpse = game.actors.at(corpses[due][1] & SLOT_MASK)
            due += 1
            if game.tables.bond[corpse.slot]:
                Mounts.current().part(corpse)
            game.actors.despawn(corpse)
        del corpses[:due]
        self._cull()
        if game.actors.by_name:
            self._make_way_for_namesakes()

    def _cull(self) -> None:
        """Corpses past the budget go: the oldest that is off screen, and else the oldest."""
        game, corpses, most = self.game, self.game.agenda.corpses, self.game.budget.corpses
        watched = 0  # those at the front, which need not be looked at again
        fresh = 0
        for _ in range(len(corpses) - most):
            if fresh == MOST_FRESH_CULLED:
                break
            looked_at = min(len(corpses), MOST_LOOKED_AT)
            while watched < looked_at and self._is_watched(corpses[watched][1]):
                watched += 1
            if watched < looked_at:
                died_at, handle = corpses.pop(watched)
            else:
                died_at, handle = corpses.pop(0)
                watched -= 1
            corpse = game.actors.at(handle & SLOT_MASK)
            corpse.job.died_at = None
            # Others may not yet have taken in that it is dead.
            if game.tick - died_at < game.rate or corpse.partner:
                fresh += 1
                self.remove(corpse)
            else:
                game.actors.despawn(corpse)

    def _is_watched(self, handle: int) -> bool:
        corpse = self.game.actors.at(handle & SLOT_MASK)
        return corpse.on_screen or corpse.partner is not None

    def _forget_corpse(self, actor: Actor) -> None:
        corpses = self.game.agenda.corpses
        if actor.job.died_at is not None:
            corpses[:] = [entry for entry in corpses if entry[1] != actor.handle]

    def _make_way_for_namesakes(self) -> None:
        """A name is unique, so a corpse must go before its replacement comes."""
        game = self.game
        for tick, _, name in game.agenda.replacements:
            if tick > game.tick + 1:
                break
            if name in game.actors.by_name and not game.actors.by_name[name].alive:
                self.remove(game.actors.by_name[name])

    def process_deaths(self) -> None:
        game = self.game
        slots = game.core.combat.deaths()
        if not slots:
            return
        planning, bands = Planning.current(), Bands.current()
        for slot in slots:
            actor = game.actors.at(slot)
            job = actor.job
            planning.reset(actor, "died")
            if job.errand:
                actor.end_move_order("died")
            if job.source:
                release(actor)
            if game.tables.bond[slot]:
                Mounts.current().part(actor)
            if game.tables.band[slot] and not actor.band.leader:
                self._dismay_followers(actor)
            if actor.own_inventory:
                Inventories.current().strip(actor)
            bands.mourn(actor)
            game.report_loss(actor)
            game.tables.conditions[slot] &= LASTING
            tracker, alertness = actor.tracker, actor.alertness
            alertness.lingering = tracker.select = tracker.pending = alertness.disturbance = (
                alertness.to_report
            ) = None
            tracker.defends_against = tracker.buddy_target = tracker.scripted = (
                tracker.acquires_at
            ) = alertness.provoked_by = 0
            job.animation, job.task, job.died_at = None, None, game.tick
            # A player stays to be revived, unless another is to take its place.
            if not actor.archetype.spec.player or (job.respawns and actor.name is None):
                game.agenda.corpses.append((game.tick, actor.handle))
            if job.respawns and job.origin is not None:
                delay = game.ticks(game.scenario.actors[job.origin].respawn or 0)
                Spawning.current().replace_at(game.tick + delay, job.origin, actor.name)

    def _dismay_followers(self, leader: Actor) -> None:
        game = self.game
        for handle in Bands.current().rosters[game.tables.band[leader.slot]].members:
            if (follower := game.actors.get(handle)) and follower.alive:
                game.core.combat.shift_morale(handle, -follower.type.morale.leader_loss)
                Inventories.current().meet_catalyst(follower, "leader_death", 0)

    def revive(self, actor: Actor) -> None:
        """For one whose health has just been set above 0."""
        if actor.name is None:
            actor.job.respawns = False  # its replacement is on the way already
        self._forget_corpse(actor)
        Mounts.current().part(actor)
        actor.job.died_at = actor.job.task = None
        Alerting.current().begin(actor)
        Alerting.current().settle(actor)
        Planning.current().reset(actor, "revived")

    def remove(self, actor: Actor, before_senses: bool = False) -> None:
        Planning.current().reset(actor, "removed")
        actor.end_move_order("removed")
        Bands.current().leave(actor)
        self.game.report_loss(actor)
        release(actor)
        Mounts.current().part(actor)
        self._forget_corpse(actor)
        self.game.actors.despawn(actor)
        if before_senses:
            Targeting.current().lose_track(actor.handle)
        else:
            Targeting.current().reconsider(actor.handle, changed_side=False)


def change_side(actor: Actor, side: str, stays_ambient: bool = False) -> None:
    game = actor.game
    if side == actor.side:
        return
    Bands.current().leave(actor)
    actor.leave_group()
    game.report_loss(actor)
    game.core.actors.set_side(actor.handle, game.sides.index(side))
    Mounts.current().share_side(actor)
    if not stays_ambient:
        release(actor)
        if actor.partner and actor.has(Is.RIDING):
            release(actor.partner)
    Targeting.current().reconsider(actor.handle, changed_side=True)
