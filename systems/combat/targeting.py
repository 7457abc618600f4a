"""Keeps each NPC's target in step with its target selects."""

from typing import Any

from ..stage import Actor, Is, Stage, System
from .selects import SELECTS


class Targeting(System):
    """Chooses again for those whose top threat has changed, or whose target has died."""

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        self._set_target = stage.core.minds.set_target
        self._selects = [
            [(name, SELECTS[name]) for name in SELECTS if name in breed.spec.targeting.selects]
            for breed in stage.breeds.values()
        ]

    def process(self) -> None:
        actors, choose = self.stage.actors, self.choose
        for slot in self.stage.core.passes.rank_threats():
            if (npc := actors[slot]) is not None:
                choose(npc)

    def choose(self, npc: Actor) -> None:
        tracker = npc.tracker
        if tracker.scripted and not self._may_attack(tracker.scripted):
            self._script(npc, 0)
        for name, pick in self._selects[npc.breed.index]:
            if target := pick(npc):
                tracker.select = name
                break
        else:
            target, tracker.select = 0, None
        self._set_target(npc.handle, target)
        if provoker := npc.alertness.provoked_by:
            npc.set_condition(Is.PROVOKED, target == provoker)
            npc.alertness.provoked_by = provoker if target == provoker else 0

    def _may_attack(self, handle: int) -> bool:
        target = self.stage.holder_of(handle)
        return target is not None and target.alive

    def _script(self, npc: Actor, handle: int) -> None:
        npc.tracker.scripted = handle
        npc.set_condition(Is.SCRIPTED_TARGET, bool(handle))
        self.stage.core.minds.keep_told(npc.handle, handle)

    def script(self, npc: Actor, target: Actor | None) -> None:
        """Gives an order to attack, or withdraws it."""
        if target is not None or npc.tracker.scripted:
            self._script(npc, target.handle if target else 0)
            self.choose(npc)

    def reconsider(self, handle: int, changed_side: bool) -> None:
        """Has everyone who knew of an actor choose again, now that it has gone or changed side."""
        stage = self.stage
        for slot in stage.core.actors.sweep_knowledge(handle):
            npc = stage.at(slot)
            ordered = stage.holder_of(npc.tracker.scripted)
            turned = changed_side and ordered and handle in (npc.handle, ordered.handle)
            if turned and ordered and stage.allied(npc.side, ordered.side):
                self._script(npc, 0)
            self.choose(npc)


def threats(npc: Actor) -> list[dict[str, Any]]:
    """The enemies that score, highest first."""
    stage, scored = npc.stage, []
    for index, fact in enumerate(stage.core.minds.facts(npc.slot)):
        score, enemy = stage.core.minds.threat_score(npc.handle, index), stage.holder_of(fact.who)
        if score and enemy:
            scored.append((-score, enemy.id, enemy.name))
    return [
        {"actor": id_, "name": name, "score": round(-score, 2)}
        for score, id_, name in sorted(scored)
    ]
