"""Death, corpses, revival and removal."""

from ...components.lifecycle import Corpses, Respawns
from ...native import SLOT_MASK
from ..core import Actor, Game, Is, System, event, system
from ..targeting import Targeting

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


@system("deaths")
class Deaths(System):
    """Lays down those with no health left, and clears old corpses away."""

    def __init__(self, game: Game, targeting: Targeting) -> None:
        super().__init__(game)
        self._targeting = targeting
        self._corpses, self._respawns = game.singleton(Corpses), game.singleton(Respawns)
        self._lies_for = game.ticks(game.scenario.world.corpse_seconds)

    def process(self) -> None:
        self.process_deaths()
        game, corpses = self.game, self._corpses.oldest_first
        due = 0
        while due < len(corpses) and corpses[due][0] + self._lies_for <= game.tick:
            corpse = game.actors.at(corpses[due][1] & SLOT_MASK)
            due += 1
            game.actors.despawn(corpse)
        del corpses[:due]
        self._cull()
        if game.actors.by_name:
            self._make_way_for_namesakes()

    def _cull(self) -> None:
        """Corpses past the budget go: the oldest that is off screen, and else the oldest."""
        game, corpses, most = self.game, self._corpses.oldest_first, self.game.budget.corpses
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
            # Others may not yet have taken in that it is dead.
            if game.tick - died_at < game.rate or corpse.partner:
                fresh += 1
                self._despawn(corpse)
            else:
                game.actors.despawn(corpse)

    def _is_watched(self, handle: int) -> bool:
        corpse = self.game.actors.at(handle & SLOT_MASK)
        return corpse.on_screen or corpse.partner is not None

    def _forget_corpse(self, actor: Actor) -> None:
        corpses = self._corpses.oldest_first
        corpses[:] = [entry for entry in corpses if entry[1] != actor.handle]

    def _make_way_for_namesakes(self) -> None:
        """A name is unique, so a corpse must go before its replacement comes."""
        game = self.game
        for tick, _, name in self._respawns.soonest_first:
            if tick > game.tick + 1:
                break
            if name in game.actors.by_name and not game.actors.by_name[name].alive:
                self.remove(game.actors.by_name[name])

    def process_deaths(self) -> None:
        """Tells every system of the actors whose health has run out since the last call."""
        game = self.game
        for slot in game.core.combat.deaths():
            actor = game.actors.at(slot)
            # A player stays to be revived, unless another is to take its place.
            if not actor.archetype.spec.player or (actor.job.respawns and actor.name is None):
                self._corpses.oldest_first.append((game.tick, actor.handle))
            for hook in game.hooks.died:
                hook(actor)
            game.tables.conditions[slot] &= LASTING

    def revive(self, actor: Actor) -> None:
        """For a corpse whose health has just been set above 0."""
        self._forget_corpse(actor)
        for hook in self.game.hooks.revived:
            hook(actor)

    def remove(self, actor: Actor, before_senses: bool = False) -> None:
        """`before_senses` is quicker, and is for a system that runs before Senses in a tick."""
        if not actor.alive:
            self._forget_corpse(actor)
        self._despawn(actor, before_senses)

    def _despawn(self, actor: Actor, before_senses: bool = False) -> None:
        self.game.actors.despawn(actor)
        if before_senses:
            self._targeting.lose_track(actor.handle)
        else:
            self._targeting.reconsider(actor.handle, changed_side=False)
