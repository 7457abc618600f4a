"""The steps that look for an enemy that the NPC has lost, or has been told of."""

from garrison.systems.steps import Done, Is, Npc, Outcome, step
from garrison.systems.steps.search.investigate import Investigate, State

# Seconds that the NPC looks around before it searches.
FIRST_LOOK = 2.0


@step("find_alertness_source", needs=Is.ALERTED)
class FindAlertnessSource(Investigate):
    """Goes to what alarmed an ally, or to where an alarm reported an enemy."""

    def start(self, npc: Npc[State]) -> Outcome:
        if not npc.disturbance.is_worth_pursuing:
            return self.search(npc, FIRST_LOOK, "none")
        npc.say("coming")
        return super().start(npc)

    def on_arrival(self, npc: Npc[State]) -> Outcome:
        return self.search(npc, FIRST_LOOK, npc.type.pursuit.strong_roused)


@step("find_perceived_opponent", needs=Is.HUNTING)
class FindPerceivedOpponent(Investigate):
    """Hunts from a lost enemy's last known position, or does what the type's `pursuit.lost`
    says."""

    def start(self, npc: Npc[State]) -> Outcome:
        disturbance, lost = npc.disturbance, npc.type.pursuit.lost
        npc.say("lost_target")
        if lost == "find_alarm":
            disturbance.run_for_alarm()
        if lost != "keep_looking":
            disturbance.dismiss(calm=lost == "return_to_job")
            return Done("does not look for those that it loses")
        if not disturbance.is_worth_pursuing:
            return self.search(npc, FIRST_LOOK, "none")
        return super().start(npc)

    def on_arrival(self, npc: Npc[State]) -> Outcome:
        return self.search(npc, 0.0, npc.type.pursuit.strong_roused)
