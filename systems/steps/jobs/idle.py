"""The step of one with nothing else to do."""

from pydantic import Field

from ....config.schema.values import Angle, Metres, Name, Seconds, Span
from ....native import Wake, unit_vector
from ...npc import JOURNEY_ENDS, Npc
from ...planner import Outcome, Step, StepTuning, Wait, step

DISTURBED = Wake.DISPLACED | Wake.ORDERS
WALKING = Wait(JOURNEY_ENDS | Wake.ORDERS)


class Tuning(StepTuning):
    pause: Span = Field((4.0, 9.0), description="Seconds between two small actions.")
    actions: list[Name] = Field(["shift_weight", "stretch"], description="Those small actions.")
    action_seconds: Seconds = Field(1.5, description="How long each lasts.")
    stroll_pause: Span = Field((0.5, 2.0), description="Seconds between two strolls.")
    blocked_pause: Seconds = Field(20.0, description="Before it tries again to get to its post.")
    slack: Metres = Field(0.7, description="How far from its post it may be left standing.")
    wary: bool = Field(False, description="Stay where it is and look about, rather than go home.")
    sweep: Angle = Field(110.0, description="If wary: how far it turns each time.")
    sweep_seconds: Seconds = Field(0.8, description="If wary: how long it looks each way.")


@step("idle")
class Idle(Step[Tuning]):
    """Stands at its post, or wanders near it, with small idle actions."""

    def start(self, npc: Npc) -> Outcome:
        if self.tuning.wary:
            npc.state["turn"] = self.tuning.sweep if npc.random() < 0.5 else -self.tuning.sweep
            if enemy := npc.latest_enemy():
                npc.look_at(enemy.at)
            return Wait(0, self.tuning.sweep_seconds)
        return self._stroll(npc) if npc.job.wander else self._keep_post(npc)

    def resume(self, npc: Npc, woke: int) -> Outcome:
        if self.tuning.wary:
            if (enemy := npc.latest_enemy()) and enemy.visible:
                npc.look_at(enemy.at)
            else:
                npc.face(npc.heading + npc.state["turn"])
            return Wait(0, self.tuning.sweep_seconds)
        if woke & DISTURBED:
            return self.start(npc)
        if npc.job.wander:
            if woke & Wake.TIME:
                return self._stroll(npc)
            return Wait(DISTURBED, npc.random(*self.tuning.stroll_pause))

        if woke & Wake.STUCK:
            return Wait(DISTURBED, self.tuning.blocked_pause)
        if woke & Wake.ARRIVED:
            npc.job.spot = npc.position
            return self._rest(npc)
        if self._should_go_back(npc):
            return self._go_home(npc)
        if actions := self.tuning.actions:
            action = actions[int(npc.random(0, len(actions)))]
            npc.act(action, self.tuning.action_seconds, hold=False)
        return self._rest(npc)

    def _should_go_back(self, npc: Npc) -> bool:
        """Others may have edged it off its post. While they stand there, it stays where it is."""
        job = npc.job
        if npc.distance_to(job.post) <= self.tuning.slack:
            return False
        if job.spot is not None:
            job.spot = npc.position
        return npc.can_reach(job.post) and (job.spot is None or npc.is_vacant(job.post))

    def _keep_post(self, npc: Npc) -> Outcome:
        job = npc.job
        if npc.distance_to(job.spot or job.post) > self.tuning.slack:
            return self._go_home(npc)
        job.spot = job.spot or job.post
        return self._rest(npc)

    def _go_home(self, npc: Npc) -> Outcome:
        npc.job.spot = None
        npc.look_ahead()
        npc.go_to(npc.job.post)
        return WALKING

    def _rest(self, npc: Npc) -> Outcome:
        npc.stand()
        npc.face(npc.job.heading)
        return Wait(DISTURBED, npc.random(*self.tuning.pause))

    def _stroll(self, npc: Npc) -> Outcome:
        job = npc.job
        x, y = unit_vector(npc.random(0, 360))
        # Far places are likelier, so that it does not hover about the post.
        away = job.wander * (1 - npc.random() * npc.random())
        npc.go_to((job.post[0] + x * away, job.post[1] + y * away))
        return WALKING
