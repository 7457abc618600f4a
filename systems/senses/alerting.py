"""Calm and combat alert."""

from ...native import enumeration
from ..stage import Actor, Is, Stage, System

LULL, COMBAT = enumeration("ALERT")["lull"], enumeration("ALERT")["combat"]


class Alerting(System):
    """Rouses those who have sensed an enemy, and calms those who have sensed none for a while."""

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        levels = stage.words["alertness"].indexes
        self._inactive, self._alert = levels["inactive"], levels["alert"]

    def process(self) -> None:
        stage = self.stage
        for slot, alarmed in stage.core.passes.alert_changes():
            if alarmed:
                self.rouse(stage.at(slot))
            else:
                self.calm(stage.at(slot))

    def rouse(self, npc: Actor) -> None:
        stage, alertness = self.stage, npc.alertness
        tables, slot = stage.tables, npc.slot
        tables.alert[slot], tables.alertness[slot] = COMBAT, self._alert
        tables.conditions[slot] |= Is.ROUSED
        cause = stage.core.minds.latest_fact(slot)
        if cause is not None:
            alertness.disturbance = cause.at
            if cause.sense == "hit" and npc.breed.spec.alertness.strikes_back:
                alertness.provoked_by = cause.who

    def calm(self, npc: Actor) -> None:
        tables, slot = self.stage.tables, npc.slot
        tables.alert[slot], tables.alertness[slot] = LULL, self._inactive
        tables.conditions[slot] &= ~(Is.ROUSED | Is.PROVOKED)
        npc.alertness.disturbance, npc.alertness.provoked_by = None, 0
