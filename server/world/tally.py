"""How many actors the worlds of this process have, and how much those have run."""

from dataclasses import dataclass, field

from ...systems.core import Game


@dataclass(slots=True)
class Tally:
    # By esper's name for each world that is still in use.
    games: dict[str, Game] = field(default_factory=dict)
    # One for each actor in each tick.
    actor_ticks: int = 0

    def actors(self) -> int:
        return sum([len(game.actors) for game in list(self.games.values())])


TALLY = Tally()
