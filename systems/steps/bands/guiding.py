"""The steps of a guide."""

from pydantic import Field

from ....components.jobs import GuideTask
from ....config.schema.values import Metres, Seconds
from ....native import Wake, separation
from ...bands import GUIDE, end_lead
from ...core import Actor, Is
from ...npc import GAITS, JOURNEY_ENDS, Npc
from ...planner import Done, Outcome, Push, Step, StepTuning, Wait, step

# Seconds between two looks at the player.
CHECK = 0.25


class Tuning(StepTuning):
    lead_range: Metres = Field(
        8.0, description="It waits when the player is farther behind than this."
    )
    return_range: Metres = Field(
        20.0, description="Beyond this it goes back to the player, and plans again from there."
    )
    reach: Metres = Field(3.0, description="They have arrived when both are this near the place.")
    beckon_after: Seconds = Field(4.0, description="Of waiting.")
    talk_every: Seconds = Field(5.0, description="Between two of its lines.")


def _task(npc: Npc) -> GuideTask:
    assert isinstance(npc.job.task, GuideTask)
    return npc.job.task


@step("lead_player", needs=Is.GUIDING)
class LeadPlayer(Step[Tuning]):
    """Guides a player to a place, and keeps within its lead range."""

    def start(self, npc: Npc) -> Outcome:
        npc.state.update(phase=None, talks_at=npc.now)
        return self.resume(npc, 0)

    def _way_left(self, npc: Npc, start: tuple[float, float]) -> float:
        way = npc.game.core.navigation.path_length(
            start, _task(npc).to, npc.type.body.radius, npc.link_rules
        )
        return float("inf") if way is None else way

    def _phase(self, npc: Npc, player: Actor) -> str:
        tuning, old, away = self.tuning, npc.state["phase"], npc.distance_to(player.position)
        if away <= tuning.lead_range * (1 if old == "leading" else 0.6):
            return "leading"
        if self._way_left(npc, player.position) < self._way_left(npc, npc.position):
            return "leading"  # the player has gone on ahead
        return "returning" if away > tuning.return_range or old == "returning" else "waiting"

    def resume(self, npc: Npc, woke: int) -> Outcome:
        state, task, tuning = npc.state, _task(npc), self.tuning
        player = npc.game.actors.get(task.player)
        if (
            player is None
            or not player.alive
            or (woke & Wake.STUCK and state["phase"] == "leading" and not npc.can_reach(task.to))
        ):
            return self._end(npc, "failed")
        there = npc.distance_to(task.to) <= tuning.reach
        if there and separation(player.position, task.to) <= tuning.reach:
            return self._end(npc, "arrived")
        phase = self._phase(npc, player)
        phase = (
            "waiting"
            if there and phase == "leading" and not npc.under_way and state["phase"]
            else phase
        )
        if phase != state["phase"]:
            state["phase"], state["beckons_at"] = phase, npc.now + tuning.beckon_after
            npc.emit(GUIDE, target=player.id, state=phase)
            state.pop("gait", None)
        if phase == "leading":
            self._lead(npc, player, again=bool(woke & Wake.STUCK))
        elif phase == "returning" and npc.can_reach(player.position):
            npc.look_ahead()
            npc.go_to(player.position, "run", within=tuning.reach)
        else:
            npc.stand()
            npc.look_at(player.position)
            if npc.now >= state["beckons_at"]:
                return Push("beckon_with_talk")
        return Wait(JOURNEY_ENDS, CHECK)

    def _lead(self, npc: Npc, player: Actor, again: bool) -> None:
        state, task = npc.state, _task(npc)
        ahead = separation(player.position, task.to) < npc.distance_to(task.to) - 1
        gait = "run" if ahead or npc.game.tables.gait[player.slot] == GAITS["run"] else "walk"
        if again or gait != state.get("gait"):
            state["gait"] = gait
            npc.look_ahead()
            npc.go_to(task.to, "run" if gait == "run" else "walk")
        if (
            task.lines
            and npc.now >= state["talks_at"]
            and npc.distance_to(player.position) <= self.tuning.lead_range
            and npc.say(task.lines[0])
        ):
            del task.lines[0]
            state["talks_at"] = npc.now + self.tuning.talk_every

    def child_ended(self, npc: Npc, done: Done) -> Outcome:
        npc.state["beckons_at"] = npc.now + self.tuning.beckon_after
        return self.resume(npc, 0)

    def _end(self, npc: Npc, how: str) -> Done:
        end_lead(npc, how)
        npc.say(how)
        npc.job.heading = npc.heading
        return Done(
            "has led the player there" if how == "arrived" else "cannot lead the player there"
        )


class BeckonTuning(StepTuning):
    seconds: Seconds = Field(1.5, description="How long it waves.")


@step("beckon_with_talk", needs=Is.GUIDING)
class Beckon(Step[BeckonTuning]):
    """Calls and waves to a player who lags."""

    def start(self, npc: Npc) -> Outcome:
        npc.say("beckon")
        return npc.act("beckon", self.tuning.seconds)
