"""The sides (factions) of a world, and how they stand to each other."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from ...native import Limit, enumeration
from .actor import Actor
from .commands import CommandError

if TYPE_CHECKING:
    from .game import Game

RELATIONS = enumeration("RELATION")


class Sides:
    def __init__(self, game: "Game") -> None:
        self._game, self._names = game, game.words["side"]
        # By side: a bit for each of `Archetypes.link_rules` that lets it pass.
        self.link_rules = [0] * Limit.SIDES
        self._allies: set[frozenset[str]] = set()
        self._neutrals: set[frozenset[str]] = set()
        for name in game.scenario.side_names():
            self.index(name)
        for name, side in game.scenario.sides.items():
            for relation in ("allied", "neutral"):
                for other in getattr(side, relation):
                    game.core.relate(self.index(name), self.index(other), RELATIONS[relation])
            self._allies |= {frozenset((name, other)) for other in side.allied}
            self._neutrals |= {frozenset((name, other)) for other in side.neutral}
            game.core.perception.set_side_acuity(self.index(name), side.senses.model_dump())

    def allied(self, side: str, other: str) -> bool:
        return side == other or frozenset((side, other)) in self._allies

    def hostile(self, side: str, other: str) -> bool:
        return not self.allied(side, other) and frozenset((side, other)) not in self._neutrals

    def relation(self, one: Actor, other: Actor) -> str:
        """`allied`, `neutral` or `hostile`."""
        sides = one.side, other.side
        if self.allied(*sides):
            return "allied"
        return "neutral" if frozenset(sides) in self._neutrals else "hostile"

    def check_room(self, *names: str) -> None:
        if not self._names.has_room_for(*names, spare=0):
            raise CommandError(f"side: there is room for only {Limit.SIDES} sides at once", "limit")

    def index(self, name: str) -> int:
        """A new name makes a new side, which is hostile to all others."""
        if name not in self._names.indexes:
            self._names.index(name)
            self._open_links_to(name)
        return self._names.indexes[name]

    def restore(self, saved: Mapping[str, int]) -> None:
        self._names.restore(saved)
        for name in saved:
            self._open_links_to(name)

    def _open_links_to(self, side: str) -> None:
        index, rules = self._names.indexes[side], enumerate(self._game.archetypes.link_rules)
        allowed = sum(1 << bit for bit, (*_, users) in rules if users is None or side in users)
        self.link_rules[index] = allowed
        self._game.core.set_link_rules(index, allowed)

    def numbers_used(self) -> bytearray:
        """A 1 at the number of each side that anything still has, or will need again."""
        used, indexes = self._game.core.replication.numbers_used("sides"), self._names.indexes
        for system in self._game.systems.values():
            for side in system.sides_held():
                if side in indexes:
                    used[indexes[side]] = 1
        return used
