"""What follows when an actor passes out, and when it wakes."""

from ...native import enumeration
from ..core import Actor, Game, Is, System, event, system
from ..movement import Mounts
from ..perception import Alerting
from ..perception.alertness import HIGH, LULL
from ..planner import Planning
from ..targeting import Targeting

KNOCKED_OUT = event("knocked_out", "An actor has lost consciousness.")
WOKE = event("woke", "An unconscious actor has woken, and gets up.")
KNOCKOUT = enumeration("EFFECT")["knockout"]


@system("knockouts")
class Knockouts(System):
    """Has an actor that has passed out forget its fight, and its enemies leave it alone."""

    def __init__(
        self,
        game: Game,
        targeting: Targeting,
        alerting: Alerting,
        planning: Planning,
        mounts: Mounts,
    ) -> None:
        super().__init__(game)
        self._targeting, self._alerting, self._planning, self._mounts = (
            targeting,
            alerting,
            planning,
            mounts,
        )
        self._due = game.tables.ints("clock.knockouts_due")

    def process(self) -> None:
        if self._due[0]:
            for slot, unconscious in self.game.core.poses.knockout_changes():
                actor = self.game.actors.at(slot)
                self.game.core.poses.renew_body(actor.handle)
                (self._pass_out if unconscious else self._wake)(actor)

    def set_conscious(self, actor: Actor, conscious: bool) -> None:
        """Wakes an actor, or knocks it out if its type allows."""
        if conscious:
            self.game.core.poses.wake_up(actor.handle)
        else:
            self.game.core.combat.apply_effect(actor.handle, KNOCKOUT)
        self.process()

    def wake_soon(self, actor: Actor) -> None:
        """For a step: the rest follows later in the tick, when no tree is running."""
        self.game.core.poses.wake_up(actor.handle)

    def _pass_out(self, actor: Actor) -> None:
        actor.emit(KNOCKED_OUT)
        self.game.core.combat.notice_fall(actor.handle)
        if actor.partner and not actor.has(Is.ATTACHED):
            self._mounts.detach(actor)
        self._planning.reset(actor, "was knocked out", self._planning.causes.fresh_hit(actor))
        self._targeting.wipe_memory(actor)
        self._targeting.leave_alone(actor)
        if not actor.type.player:
            self._alerting.hold_level(actor, None)
            self._alerting.set_alert(actor, LULL)
            self._alerting.update_level(actor)

    def _wake(self, actor: Actor) -> None:
        actor.emit(WOKE)
        if actor.partner and actor.has(Is.ATTACHED):
            self._mounts.detach(actor)
        if not actor.type.player:
            self._alerting.raise_to(actor, HIGH)
            self._alerting.stand_down(actor, shown=False)
            self._alerting.update_level(actor)
