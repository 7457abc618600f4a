"""Death, corpses, revival and removal."""

from ...native import SLOT_BITS
from ..bands import Bands
from ..combat import Targeting
from ..planner import Planning
from ..senses import Alerting
from ..stage import Actor, Is, Stage, System, event
from .spawning import Spawning

DIED = event("died", "An actor has died, and lies as a corpse.", by="Who killed it, or nil.")
REMOVED = event("removed", "An actor or its corpse has left the world.")
ORDERS = Is.SCRIPTED_TARGET | Is.HAS_ERRAND | Is.STEERED | Is.ANIMATING


class Deaths(System):
    """Lays down those with no health left, and clears old corpses away."""

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        self._lies_for = stage.ticks(stage.scenario.world.corpse_seconds)

    def process(self) -> None:
        self.lay_down()
        stage, corpses = self.stage, self.stage.agenda.corpses
        due = 0
        while due < len(corpses) and corpses[due][0] + self._lies_for <= stage.tick:
            died_at, handle = corpses[due]
            due += 1
            corpse = stage.holder_of(handle)
            if corpse is not None and corpse.job.died_at == died_at:
                corpse.emit(REMOVED)
                stage.strike_off(corpse)
        del corpses[:due]
        if stage.by_name:
            self._make_way_for_namesakes()

    def _make_way_for_namesakes(self) -> None:
        """A name is unique, so a corpse must go before its replacement comes."""
        stage = self.stage
        for tick, _, name in stage.agenda.replacements:
            if tick > stage.tick + 1:
                break
            if name in stage.by_name and not stage.by_name[name].alive:
                self.remove(stage.by_name[name])

    def lay_down(self) -> None:
        stage = self.stage
        slots = stage.core.passes.deaths()
        if not slots:
            return
        planning, alerting, bands = Planning.current(), Alerting.current(), Bands.current()
        for slot in slots:
            actor = stage.at(slot)
            job = actor.job
            actor.emit(DIED, by=stage.tables.hurt_by[slot] >> SLOT_BITS or None)
            planning.reset(actor, "died")
            alerting.calm(actor)
            bands.mourn(actor)
            stage.tables.conditions[slot] &= ~ORDERS
            actor.tracker.select, actor.tracker.scripted = None, 0
            job.errand, job.animation, job.died_at = None, None, stage.tick
            if not actor.breed.spec.player:
                stage.agenda.corpses.append((stage.tick, actor.handle))
            if job.origin is not None:
                delay = stage.ticks(stage.scenario.actors[job.origin].respawn or 0)
                Spawning.current().replace_at(stage.tick + delay, job.origin, actor.name)

    def revive(self, actor: Actor) -> None:
        """For one whose health has just been set above 0."""
        if actor.job.origin is not None and actor.name is None:
            actor.job.origin = None  # its replacement is on the way already
        actor.job.died_at = None
        Planning.current().reset(actor, "revived")

    def remove(self, actor: Actor) -> None:
        Planning.current().reset(actor, "removed")
        Bands.current().leave(actor)
        actor.emit(REMOVED)
        self.stage.strike_off(actor)
        Targeting.current().reconsider(actor.handle, changed_side=False)
