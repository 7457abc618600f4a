"""The greeting of a neutral NPC, which it has by its type and not by its list of services."""

from ..kits import Kits
from ..senses import say
from ..stage import Stage, System

ATTENTION_SECONDS = 4.0


class Greetings(System):
    """Has each who has yet to greet a player do so, when one comes near."""

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        greeters = [
            (breed, breed.spec.greeting) for breed in stage.breeds.values() if breed.spec.greeting
        ]
        for breed, greeting in greeters:
            stage.tune(breed, greeting_range=greeting.range)

    def process(self) -> None:
        stage = self.stage
        for slot, other in stage.core.combat.greetings_due():
            npc, player = stage.at(slot), stage.at(other)
            greeting = npc.type.greeting
            if greeting is None or not (say(npc, greeting.line) or npc.type.talk.silent):
                continue
            Kits.current().set_greets(npc, False)
            stage.core.perception.force_attention(
                npc.handle, player.handle, stage.ticks(ATTENTION_SECONDS)
            )
            if greeting.item and greeting.item in npc.kit.items:
                Kits.current().hand_over(greeting.item, npc, player, "given")
