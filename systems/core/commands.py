"""The table of commands, which scripts, the Python API and the socket all go through."""

from abc import abstractmethod
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

from pydantic import BaseModel, Field, ValidationError
from pydantic_core import PydanticUndefined

from ...config.loading.faults import explain_briefly, unknown
from ...config.loading.nils import without_nils
from ...config.schema.values import Record

if TYPE_CHECKING:
    from .game import Game

Result = dict[str, Any]
T = TypeVar("T")
R = TypeVar("R", bound=Record)
M = TypeVar("M", bound=BaseModel)


class CommandError(ValueError):
    """A command or query that was refused, and changed nothing."""

    def __init__(self, message: str, code: str = "invalid") -> None:
        super().__init__(message)
        self.message = message
        self.code = code


class Command(Record):
    """The first line of a command's docstring is its summary."""

    # Roughly how many microseconds it takes. A server spreads a heavy batch over ticks by this.
    WORK: ClassVar[float] = 20

    @classmethod
    def work(cls, game: "Game", fields: Mapping[str, Any]) -> float:
        """Override it where the cost depends on the fields. They have not been validated: if
        this raises, the command counts as `WORK`, and validation then refuses it."""
        return cls.WORK

    @classmethod
    def eased(cls, fields: Mapping[str, Any]) -> dict[str, Any] | None:
        """For one that is too heavy: a command with the same answer, which leaves work to ticks."""
        return None

    @classmethod
    def sequel(cls, game: "Game") -> dict[str, Any] | None:
        """A command that does some of the work which `eased` has left, or None if it is done."""
        return None

    @abstractmethod
    def apply(self, game: "Game") -> Result | None:
        """Checks all that it must before it changes anything."""


def capped_work(game: "Game", work: float) -> float:
    """For work that follows from the size of the world. Nobody can ask for less of it, so it counts
    for enough to spread a batch, and never for enough to refuse a command."""
    return min(work, game.scenario.limits.request_work / 4)


class SweepCommand(Command):
    """One that looks at every actor."""

    # Microseconds for each.
    EACH: ClassVar[float] = 0.015

    @classmethod
    def work(cls, game: "Game", fields: Mapping[str, Any]) -> float:
        return cls.WORK + capped_work(game, cls.EACH * len(game.actors))


C = TypeVar("C", bound=type[Command])
COMMANDS: dict[str, type[Command]] = {}


def command(name: str) -> Callable[[C], C]:
    def declare(model: C) -> C:
        COMMANDS[name] = model
        return model

    return declare


def names(what: str, description: str, default: Any = PydanticUndefined) -> Any:
    """A field that may name an actor, node, type, door or glyph, so that a script's is checked."""
    return Field(default, description=description, json_schema_extra={"names": what})


def filled(model: type[M], fields: dict[str, Any], name: str) -> M:
    """Nil for a field that gives it no meaning of its own counts as leaving the field out."""
    try:
        parsed: M = model.__pydantic_validator__.validate_python(fields)
    except ValidationError as failure:
        if (fewer := without_nils(model, fields, failure)) is not None:
            return filled(model, fewer, name)
        raise CommandError(f"{name}: {explain_briefly(model, failure)}") from None
    return parsed


def parse(table: Mapping[str, type[R]], key: str, message: object, what: str) -> R:
    """Picks a model from a table by one of the message's keys, and fills it from the rest."""
    if not isinstance(message, (dict, Mapping)):
        raise CommandError(f'a {what} is a map with "{key}" in it')
    verb = message.get(key)
    if verb is None:
        raise CommandError(f"{key}: is required")
    if not isinstance(verb, str) or verb not in table:
        raise CommandError(f"{key}: {unknown(what, verb, table)}", f"unknown_{what}")
    fields = dict(message)
    del fields[key]
    return filled(table[verb], fields, verb)


def run_command(game: "Game", message: object) -> Result:
    parsed = parse(COMMANDS, "do", message, "command")
    try:
        result = parsed.apply(game)
    except CommandError as error:
        assert isinstance(message, Mapping)
        raise CommandError(f"{message['do']}: {error.message}", error.code) from None
    finally:
        # After a failure too, or the world would depend on when its events are next read.
        game.events.gather()
    return result or {}


def look_up(table: Mapping[str, T], name: str, field: str, what: str | None = None) -> T:
    if name not in table:
        raise CommandError(f"{field}: {unknown(what or field, name, table)}", "not_found")
    return table[name]
