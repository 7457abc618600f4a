"""The greeting of a neutral NPC, which it has by its type and not by its list of services."""

from ..core import Game, System, system
from ..inventory import Inventories
from ..perception import say

ATTENTION_SECONDS = 4.0


@system("greetings")
class Greetings(System):
    """Has each NPC that has not greeted a player yet do so when one comes near."""

    def __init__(self, game: Game, inventories: Inventories) -> None:
        super().__init__(game)
        self._inventories = inventories
        greeters = [
            (archetype, archetype.spec.greeting)
            for archetype in game.archetypes.values()
            if archetype.spec.greeting
        ]
        for archetype, greeting in greeters:
            game.archetypes.tune(archetype, greeting_range=greeting.range)

    def process(self) -> None:
        game = self.game
        for slot, other in game.core.perception.greetings_due():
            npc, player = game.actors.at(slot), game.actors.at(other)
            greeting = npc.type.greeting
            if greeting is None or not (say(npc, greeting.line) or npc.type.talk.silent):
                continue
            self._inventories.set_greets(npc, False)
            game.core.perception.force_attention(
                npc.handle, player.handle, game.ticks(ATTENTION_SECONDS)
            )
            if greeting.item and greeting.item in npc.inventory.items:
                self._inventories.transfer_item(greeting.item, npc, player, "given")
