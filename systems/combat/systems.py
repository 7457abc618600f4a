"""The passes of a fight."""

from ..bands import Bands
from ..core import Actor, Game, System, system
from ..inventory import Inventories


@system("circles")
class Circles(System):
    """Hands out attack tokens (turns), and places on the rings around each target."""

    def process(self) -> None:
        combat, (easiest, hardest) = self.game.scenario.combat, self.game.census.difficulty
        eagerness = 1 + combat.harder * ((easiest + hardest) / 2 - 1)
        self.game.core.combat.arrange_circles(combat.rest / (1 - combat.rest) / eagerness)


@system("morale")
class Morale(System):
    """Lets morale recover, and marks the NPCs that are shaken or afraid."""

    def __init__(self, game: Game, bands: Bands, inventories: Inventories) -> None:
        super().__init__(game)
        self._bands = bands
        self._inventories = inventories

    def process(self) -> None:
        self.game.core.combat.update_morale()

    def on_died(self, leader: Actor) -> None:
        """The death of a band's leader lowers its members' morale."""
        game = self.game
        if not game.tables.band[leader.slot] or leader.band.leader:
            return
        for handle in self._bands.rosters[game.tables.band[leader.slot]].members:
            if (follower := game.actors.get(handle)) and follower.alive:
                game.core.combat.shift_morale(handle, -follower.type.morale.leader_loss)
                self._inventories.react_to_catalyst(follower, "leader_death", 0)


@system("fighters")
class Fighters(System):
    """Updates each fighter's range case and shield, and regenerates its health."""

    def process(self) -> None:
        self.game.core.combat.update_fighters()


@system("combat")
class Combat(System):
    """Lands the blows that are due, moves the projectiles, and applies all damage together."""

    def process(self) -> None:
        self.game.core.combat.resolve_combat()
