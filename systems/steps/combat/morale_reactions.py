"""The steps by which an NPC shows fear or fury."""

from dataclasses import dataclass

from pydantic import Field

from garrison.systems.steps import Done, Is, Metres, Npc, Outcome, Seconds, Step, StepTuning, step


class Tuning(StepTuning):
    seconds: Seconds = Field(1.0, description="Seconds for which the NPC shows its feeling.")


@step("react_to_morale_modifier", needs=Is.JOLTED)
class ReactToMorale(Step[Tuning]):
    """Shows fear or fury when the NPC's morale jumps."""

    def start(self, npc: Npc) -> Outcome:
        feeling = "fury" if npc.mood.is_emboldened else "fear"
        npc.say(feeling)
        return npc.act(feeling, self.tuning.seconds)

    def stop(self, npc: Npc, reason: str) -> None:
        npc.set_condition(Is.JOLTED, False)


class CatalystTuning(Tuning):
    bolt: Metres = Field(10.0, description="Metres that a terrified NPC runs.")


@dataclass(slots=True)
class CatalystState:
    has_run: bool = False


@step("trait_catalyst_reaction", needs=Is.CATALYSED)
class ReactToCatalyst(Step[CatalystTuning, CatalystState]):
    """Shows rage or terror at something that one of the NPC's traits names. A terrified NPC then
    runs."""

    def start(self, npc: Npc[CatalystState]) -> Outcome:
        feeling = npc.mood.catalyst_reaction or "terrified"
        npc.say(feeling)
        return npc.act(feeling, self.tuning.seconds)

    def resume(self, npc: Npc[CatalystState], woke: int) -> Outcome:
        if npc.mood.catalyst_reaction == "enraged" or npc.state.has_run:
            return Done("has shown it")
        npc.state.has_run = True
        enemy = npc.latest_enemy()
        away = (npc.bearing_to(enemy.at) if enemy else npc.heading) + 180
        place = npc.map.retreat_point(away, self.tuning.bolt)
        return npc.go_to(place, "run", within=0.5) if place else Done("is cornered")

    def stop(self, npc: Npc[CatalystState], reason: str) -> None:
        npc.set_condition(Is.CATALYSED, False)
