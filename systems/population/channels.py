"""From a channel to a template, by the alarm level, the difficulty and the world's variables."""

from collections.abc import Sequence

from ...config.schema.population import Template, Variables
from ..alarms import Alarms
from ..core import Game


def unmet_variable(game: Game, wanted: Variables) -> str | None:
    """The name of the first variable that does not have the wanted value, or None."""
    return next((name for name, value in wanted.items() if game.variable(name) != value), None)


def _is_unlocked(game: Game, name: str) -> bool:
    template = game.scenario.templates[name]
    census = game.census
    key = game.variable(template.unlocked_by) if template.unlocked_by else True
    return not census.locks.get(name, template.locked) and (
        key > 0 if isinstance(key, float) else bool(key)
    )


def model_of(game: Game, template: Template) -> str:
    """The template's first model whose variables match, or else its default."""
    picked = (
        option.model for option in template.models if unmet_variable(game, option.when) is None
    )
    return next(picked, template.model or "")


class Channels:
    """Says which templates a channel gives. That may depend on an area's alarm."""

    def __init__(self, game: Game, alarms: Alarms) -> None:
        self.game = game
        self._alarms = alarms

    def alarm_area(self, named: str | None, at: Sequence[float]) -> str | None:
        """The named area, or else the first alarm area that contains the point."""
        return named or next(
            (
                name
                for name in self._alarms.specs
                if self.game.places.inside(self.game.places.areas[name], at)
            ),
            None,
        )

    def alarm_level(self, area: str | None) -> str:
        return self._alarms.level(self.game.places.areas[area]) if area else "empty"

    def candidates(self, channel: str, area: str | None) -> list[Template]:
        """The unlocked templates of the best priority, in the table that applies."""
        spec = self.game.scenario.channels[channel]
        easiest, hardest = self.game.census.difficulty
        level = self.alarm_level(area) if spec.tables else "empty"
        tables = (
            table.templates
            for table in spec.tables
            if (table.alarm is None or level in table.alarm)
            and table.difficulty[0] <= hardest
            and easiest <= table.difficulty[1]
        )
        unlocked = [
            choice
            for choice in next(tables, spec.templates)
            if _is_unlocked(self.game, choice.template)
        ]
        best = max((choice.priority for choice in unlocked), default=0)
        return [
            self.game.scenario.templates[choice.template]
            for choice in unlocked
            if choice.priority == best
        ]
