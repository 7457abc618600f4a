"""The part of an Npc that gives and changes its morale and its level of alertness."""

from .arguments import as_finite, as_ticks
from .part import Part


class Mood(Part):
    """`npc.mood`: the NPC's morale, fear and surprise."""

    __slots__ = ()

    def shift_morale(self, by: float) -> None:
        """Adds to the NPC's morale, which runs from 0 to 1. A large change sets `jolted`."""
        self._npc.game.core.combat.shift_morale(self._npc.handle, as_finite(by, "by"))

    @property
    def is_emboldened(self) -> bool:
        """Whether the jump in morale that last set `jolted` was upward."""
        return bool(self._npc.game.tables.ints("combat_stats.emboldened")[self._npc.slot])

    @property
    def catalyst_reaction(self) -> str | None:
        """How the last catalyst left the NPC: `enraged` or `terrified`; None if it has met none."""
        inventory = self._npc.own_inventory
        return inventory.catalyst if inventory else None

    def cower_for(self, seconds: float) -> None:
        """Gives the NPC the condition `cowering` for so many seconds."""
        npc = self._npc
        npc.alertness.menaced_until = npc.game.tick + as_ticks(npc.game, seconds)
        npc._systems.targeting.review(npc)

    @property
    def level_ends_in(self) -> float:
        """Seconds until a passing level of alertness, such as `surprised`, ends; 0 if it has."""
        game = self._npc.game
        return max(self._npc.alertness.lingers_until - game.tick, 0) / game.rate

    def update_level(self) -> None:
        """Brings `npc.level` up to date now, without waiting for the NPC's next look."""
        self._npc._systems.alerting.update_level(self._npc)
