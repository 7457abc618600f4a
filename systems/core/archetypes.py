"""The character types of one world, and the numbers that C has for each."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from ...config.loading.faults import unknown
from ...config.pacing import pause_point
from ...config.schema.characters import CharacterType
from ...config.schema.map import CLIMBER_LINK_RULE, MapSpec
from ...config.schema.trees import PLAYER_TREE
from .commands import CommandError
from .tuning import type_tuning

if TYPE_CHECKING:
    from .game import Game


@dataclass(slots=True, frozen=True)
class Archetype:
    """A character type in one world."""

    name: str
    index: int
    spec: CharacterType
    tree: str
    # A bit for each of `Archetypes.link_rules` that lets it pass.
    link_rules: int


def link_rules_of(
    ground: MapSpec,
) -> list[tuple[bool, tuple[str, ...] | None, tuple[str, ...] | None]]:
    """Each different rule about who may use an off-mesh link."""
    rules = [link.rule for link in ground.links.values()]
    return list(dict.fromkeys(rules + [CLIMBER_LINK_RULE] * bool(ground.cities)))


class Archetypes(dict[str, Archetype]):
    """By name, in the order of their indexes."""

    def __init__(self, game: "Game") -> None:
        scenario = game.scenario
        self._core = game.core
        self.link_rules = link_rules_of(scenario.map)
        for name, spec in scenario.types.items():
            pause_point()
            allowed = sum(
                1 << bit
                for bit, (ladder, types, _) in enumerate(self.link_rules)
                if (spec.body.climbs or not ladder) and (types is None or name in types)
            )
            index = game.words["type"].index(name)
            self[name] = Archetype(name, index, spec, spec.tree or PLAYER_TREE, allowed)
            drop = spec.body.highest_drop(scenario.movement.safe_fall)
            tuning = type_tuning(spec, scenario.world, game.ticks)
            tuning |= {"link_rules": allowed, "highest_drop": drop, "widest_jump": spec.body.jump}
            self._core.tune_type(index, tuning)

    def tune(self, archetype: Archetype, **tuning: object) -> None:
        """Lets a system add its own numbers to those that C has for a type."""
        self._core.tune_type(archetype.index, tuning)

    def named(self, name: str) -> Archetype:
        if name not in self:
            raise CommandError(f"type: {unknown('type', name, self)}", "not_found")
        return self[name]
