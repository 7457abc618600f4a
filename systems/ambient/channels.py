"""From a channel to a template, and the world variables and time of day that decide it."""

from collections.abc import Sequence

from ...config.population import Template, Variables
from ..alarms import Alarms
from ..stage import Stage
from ..terrain import inside


def hour(stage: Stage) -> float:
    day = stage.scenario.population.day_seconds
    return (stage.census.first_hour + (24 * stage.tick / stage.rate / day if day else 0)) % 24


def unmet(stage: Stage, wanted: Variables) -> str | None:
    """The first variable that has another value."""
    return next(
        (name for name, value in wanted.items() if stage.census.variables[name] != value), None
    )


def alarm_area(stage: Stage, named: str | None, at: Sequence[float]) -> str | None:
    return named or next(
        (name for name in Alarms.current().specs if inside(stage.areas[name], at)), None
    )


def alarm_level(stage: Stage, area: str | None) -> str:
    return Alarms.current().level(stage.areas[area]) if area else "empty"


def _is_unlocked(stage: Stage, name: str) -> bool:
    template, census = stage.scenario.templates[name], stage.census
    key = census.variables[template.unlocked_by] if template.unlocked_by else True
    return not census.locks.get(name, template.locked) and (
        key > 0 if isinstance(key, float) else bool(key)
    )


def candidates(stage: Stage, channel: str, area: str | None) -> list[Template]:
    """The unlocked templates of the best priority, in the table that applies."""
    spec, (easiest, hardest) = stage.scenario.channels[channel], stage.census.difficulty
    level = alarm_level(stage, area) if spec.tables else "empty"
    tables = (
        table.templates
        for table in spec.tables
        if (table.alarm is None or level in table.alarm)
        and table.difficulty[0] <= hardest
        and easiest <= table.difficulty[1]
    )
    unlocked = [
        choice for choice in next(tables, spec.templates) if _is_unlocked(stage, choice.template)
    ]
    best = max((choice.priority for choice in unlocked), default=0)
    return [
        stage.scenario.templates[choice.template] for choice in unlocked if choice.priority == best
    ]


def model_of(stage: Stage, template: Template) -> str:
    picked = (option.model for option in template.models if unmet(stage, option.when) is None)
    return next(picked, template.model or "")
