"""The steps by which an NPC shows fear or fury."""

from pydantic import Field

from ....config.schema.values import Metres, Seconds
from ...core import Is
from ...npc import Npc
from ...planner import Done, Outcome, Step, StepTuning, step


class Tuning(StepTuning):
    seconds: Seconds = Field(1.0, description="How long it shows it.")


@step("react_to_morale_modifier", needs=Is.JOLTED)
class ReactToMorale(Step[Tuning]):
    """Shows fear or fury when its morale jumps."""

    def start(self, npc: Npc) -> Outcome:
        feeling = "fury" if npc.game.tables.ints("combat_stats.emboldened")[npc.slot] else "fear"
        npc.say(feeling)
        return npc.act(feeling, self.tuning.seconds)

    def stop(self, npc: Npc, reason: str) -> None:
        npc.set_condition(Is.JOLTED, False)


class CatalystTuning(Tuning):
    bolt: Metres = Field(10.0, description="How far one who is terrified runs.")


@step("trait_catalyst_reaction", needs=Is.CATALYSED)
class ReactToCatalyst(Step[CatalystTuning]):
    """Is enraged or terrified by what a trait names."""

    def start(self, npc: Npc) -> Outcome:
        feeling = npc.inventory.catalyst or "terrified"
        npc.say(feeling)
        return npc.act(feeling, self.tuning.seconds)

    def resume(self, npc: Npc, woke: int) -> Outcome:
        if npc.inventory.catalyst == "enraged" or "bolted" in npc.state:
            return Done("has shown it")
        npc.state["bolted"] = True
        enemy = npc.latest_enemy()
        place = npc.back_toward(
            (npc.bearing_to(enemy.at) if enemy else npc.heading) + 180, self.tuning.bolt
        )
        return npc.go_to(place, "run", within=0.5) if place else Done("is cornered")

    def stop(self, npc: Npc, reason: str) -> None:
        npc.set_condition(Is.CATALYSED, False)
