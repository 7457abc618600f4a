"""From a channel to a template, and the world variables and time of day that decide it."""

from collections.abc import Sequence

from ...config.schema.population import Template, Variables
from ..alarms import Alarms
from ..core import Game
from ..map import inside


def hour(game: Game) -> float:
    day = game.scenario.population.day_seconds
    return (game.census.first_hour + (24 * game.tick / game.rate / day if day else 0)) % 24


def unmet(game: Game, wanted: Variables) -> str | None:
    """The first variable that has another value."""
    return next(
        (name for name, value in wanted.items() if game.census.variables[name] != value), None
    )


def alarm_area(game: Game, named: str | None, at: Sequence[float]) -> str | None:
    return named or next(
        (name for name in Alarms.current().specs if inside(game.places.areas[name], at)), None
    )


def alarm_level(game: Game, area: str | None) -> str:
    return Alarms.current().level(game.places.areas[area]) if area else "empty"


def _is_unlocked(game: Game, name: str) -> bool:
    template, census = game.scenario.templates[name], game.census
    key = census.variables[template.unlocked_by] if template.unlocked_by else True
    return not census.locks.get(name, template.locked) and (
        key > 0 if isinstance(key, float) else bool(key)
    )


def candidates(game: Game, channel: str, area: str | None) -> list[Template]:
    """The unlocked templates of the best priority, in the table that applies."""
    spec, (easiest, hardest) = game.scenario.channels[channel], game.census.difficulty
    level = alarm_level(game, area) if spec.tables else "empty"
    tables = (
        table.templates
        for table in spec.tables
        if (table.alarm is None or level in table.alarm)
        and table.difficulty[0] <= hardest
        and easiest <= table.difficulty[1]
    )
    unlocked = [
        choice for choice in next(tables, spec.templates) if _is_unlocked(game, choice.template)
    ]
    best = max((choice.priority for choice in unlocked), default=0)
    return [
        game.scenario.templates[choice.template] for choice in unlocked if choice.priority == best
    ]


def model_of(game: Game, template: Template) -> str:
    picked = (option.model for option in template.models if unmet(game, option.when) is None)
    return next(picked, template.model or "")
