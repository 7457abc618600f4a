"""The sides (factions) of a world, and how they stand to each other."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from ...components.core import Relation, Relations
from ...config.schema.scenario import Side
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
        # By pair of sides: the relations that the scenario gives, and those that stand now.
        self._given: dict[frozenset[str], str] = {}
        self._changes = game.singleton(Relations)
        for name in game.scenario.side_names():
            self.index(name)
        for name, side in game.scenario.sides.items():
            for relation in ("allied", "neutral"):
                for other in getattr(side, relation):
                    game.core.relate(self.index(name), self.index(other), RELATIONS[relation])
                    self._given[frozenset((name, other))] = relation
            game.core.perception.set_side_acuity(self.index(name), side.senses.model_dump())
        self._now = dict(self._given)

    def between(self, side: str, other: str) -> str:
        """`allied`, `neutral` or `hostile`."""
        return "allied" if side == other else self._now.get(frozenset((side, other)), "hostile")

    def allied(self, side: str, other: str) -> bool:
        return side == other or self._now.get(frozenset((side, other))) == "allied"

    def hostile(self, side: str, other: str) -> bool:
        return self.between(side, other) == "hostile"

    def relation(self, one: Actor, other: Actor) -> str:
        """How their sides stand, but `hostile` if the first holds a grudge against the other."""
        relation = self.between(one.side, other.side)
        return (
            "hostile" if relation == "neutral" and other.handle in self.grudges(one) else relation
        )

    def grudges(self, npc: Actor) -> list[int]:
        """The handles of the neutrals that the NPC treats as enemies."""
        tables, first = self._game.tables, npc.slot * Limit.GRUDGES
        held = tables.grudge_against[first : first + Limit.GRUDGES] if tables.has_grudges[0] else ()
        return [handle for handle in held if handle]

    def relate(self, side: str, other: str, relation: str) -> bool:
        """Returns whether that changed anything. The caller has checked that there is room."""
        pair, changed = frozenset((side, other)), self.between(side, other) != relation
        # The change is kept first, so that the number of one new side is not given to the other.
        kept = [one for one in self._changes.changed if {one.one, one.other} != pair]
        self._changes.changed = [*kept, Relation(side, other, relation)]
        self._set(side, other, relation)
        if relation == self._given.get(pair, "hostile"):
            self._changes.changed = kept
        return changed

    def _set(self, side: str, other: str, relation: str) -> None:
        self._game.core.relate(self.index(side), self.index(other), RELATIONS[relation])
        self._now[frozenset((side, other))] = relation
        if relation == "hostile":
            del self._now[frozenset((side, other))]

    def apply_changes(self) -> None:
        """After a restore."""
        for change in self._changes.changed:
            self._set(*change)

    def described(self) -> dict[str, Any]:
        """The scenario's `sides`, with the changes that `relate` has made."""
        sides = {
            name: side.model_dump(mode="json") for name, side in self._game.scenario.sides.items()
        }
        for one, other, relation in self._changes.changed:
            for name, partner in ((one, other), (other, one)):
                side = sides.setdefault(name, Side().model_dump(mode="json"))
                for key in ("allied", "neutral"):
                    side[key] = [each for each in side[key] if each != partner]
            if relation != "hostile":
                sides[one][relation].append(other)
        return sides

    def related_by_command(self) -> list[str]:
        return [side for change in self._changes.changed for side in change[:2]]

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
