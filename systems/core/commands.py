"""The table of commands, which scripts, the Python API and the socket all go through."""

import inspect
from abc import abstractmethod
from collections.abc import Callable, Mapping
from itertools import islice
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeVar

import structlog
from pydantic import BaseModel, Field, ValidationError
from pydantic_core import PydanticUndefined

from ...components.registry import PluginError, Registry
from ...config.loading.faults import explain_briefly, unknown
from ...config.loading.nils import without_nils
from ...config.schema.values import Record
from .events import NOWHERE, event
from .guard import check_sendable, error_text
from .list_fields import with_lists_fitted

if TYPE_CHECKING:
    from .actor import Actor
    from .game import Game

Result = dict[str, Any]
T = TypeVar("T")
R = TypeVar("R", bound=Record)
M = TypeVar("M", bound=BaseModel)
# Hooks whose commands set off more hooks must not keep a tick from ending.
MAX_DEFERRED = 10_000
COMMAND_REFUSED = event(
    "command_refused",
    "A command from a step, a select or a hook was refused when the tick ended; `actor`"
    " is the NPC that sent it, or nil.",
    error=(str, "Why the command was refused."),
)
log = structlog.get_logger()


class CommandError(ValueError):
    """A command or query that was refused, and changed nothing."""

    def __init__(self, message: str, code: str = "invalid") -> None:
        super().__init__(message)
        self.message = message
        self.code = code


class Request(Record):
    """What commands and queries share: whether a client with a player's token may send one."""

    # The fields that such a client may give, or None if it may not send this at all. A class does
    # not inherit it.
    FOR_PLAYERS: ClassVar[tuple[str, ...] | None] = None
    # The field that must be the player's own actor, if there is such a field.
    ACTS_AS: ClassVar[str] = "actor"

    def for_player(self, game: "Game", player: "Actor") -> Self:
        """Gives what to apply when a player sends this. Raises CommandError to refuse it."""
        return self


class Command(Request):
    """The first line of a command's docstring is its summary.

    After `game`, its methods may take systems: each is given by its annotation.
    """

    # Roughly how many microseconds it takes. A server spreads a heavy batch over ticks by this.
    WORK: ClassVar[float] = 20

    @staticmethod
    def shortcut(game: "Game", message: Any) -> Result | None:
        """For a very frequent command: applies its usual form with no model, and gives the same
        result. If it returns None it has changed nothing, and the command is applied as usual."""
        return None

    @classmethod
    def work(cls, game: "Game", fields: Mapping[str, Any], *systems: Any, **_: Any) -> float:
        """Override it where the cost depends on the fields. They have not been validated: if
        this raises, the command counts as `WORK`, and validation then refuses it."""
        return cls.WORK

    @classmethod
    def incremental_form(cls, fields: Mapping[str, Any]) -> dict[str, Any] | None:
        """For a command that is too heavy for one tick: a command with the same answer, which
        leaves most of the work for later. None if there is no such form."""
        return None

    @classmethod
    def next_increment(cls, game: "Game", *systems: Any, **_: Any) -> dict[str, Any] | None:
        """A command that does some of the work that `incremental_form` left, or None when done."""
        return None

    @abstractmethod
    def apply(self, game: "Game", *systems: Any, **_: Any) -> Result | None:
        """Does the command. It must raise any CommandError before it changes anything."""


def capped_work(game: "Game", work: float) -> float:
    """Caps work that follows from the size of the world. A client cannot ask for less of it, so it
    counts enough to spread a batch, but never enough to refuse a command."""
    return min(work, game.scenario.limits.request_work / 4)


class SweepCommand(Command):
    """A command that visits every actor, so that its work grows with the world."""

    # In microseconds.
    WORK_PER_ACTOR: ClassVar[float] = 0.015

    @classmethod
    def work(cls, game: "Game", fields: Mapping[str, Any]) -> float:
        return cls.WORK + capped_work(game, cls.WORK_PER_ACTOR * len(game.actors))


C = TypeVar("C", bound=type[Command])
COMMANDS = Registry[type[Command]]("command")


def check_model(what: str, name: str, model: object, base: type[Record]) -> None:
    if not (isinstance(model, type) and issubclass(model, base)) or inspect.isabstract(model):
        raise PluginError(
            f'the {what} "{name}" should be a class that extends {base.__name__}, and has `apply`'
        )


def command(name: str) -> Callable[[C], C]:
    """Declares a command, which clients and scripts can then send."""
    COMMANDS.check_name(name)

    def declare(model: C) -> C:
        check_model("command", name, model, Command)
        COMMANDS.declare(name, model, model.__module__)
        return model

    return declare


def names(what: str, description: str, default: Any = PydanticUndefined) -> Any:
    """A field that may name an actor, node, type, door or glyph, so that a script's is checked."""
    return Field(default, description=description, json_schema_extra={"names": what})


def validate_fields(model: type[M], fields: dict[str, Any], name: str) -> M:
    """Builds the model, or raises CommandError. Nil counts as leaving a field out, unless the field
    gives nil a meaning of its own. A list counts as a tuple or a set, where one is wanted."""
    tried = fields
    while True:
        try:
            parsed: M = model.__pydantic_validator__.validate_python(tried)
        except ValidationError as failure:
            if (fewer := without_nils(model, fields, failure)) is not None:
                tried = fields = fewer
            elif (fitted := with_lists_fitted(tried, failure)) is not None:
                tried = fitted
            else:
                raise CommandError(f"{name}: {explain_briefly(model, failure)}") from None
        else:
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
    return validate_fields(table[verb], fields, verb)


def apply_plugins(game: "Game", what: str, name: str, parsed: Any) -> Any:
    """Applies a plugin's command or query. A bug in it is logged, and raised as a CommandError."""
    try:
        result = game.guard.call(f"the {what} {name}", False, game.systems.call, parsed.apply, game)
        if what == "command" and not isinstance(result, dict | None):
            raise TypeError(f"a result should be a dict or None, not {type(result).__name__}")
        check_sendable(result)
    except CommandError:
        raise
    except Exception as error:
        log.error(f"a plugin's {what} raised", name=name, exc_info=error)
        raise CommandError(f"the plugin raised {error_text(error)}", "internal") from error
    return result


def run_command(game: "Game", message: Any) -> Result:
    """Validates and applies a command. Raises CommandError."""
    verb = message.get("do") if type(message) is dict else None
    model = COMMANDS.get(verb) if type(verb) is str else None
    if model and (result := model.shortcut(game, message)) is not None:
        game.events.gather()
        return result
    parsed = parse(COMMANDS, "do", message, "command")
    return apply_command(game, message["do"], parsed)


def apply_command(game: "Game", verb: str, parsed: Command) -> Result:
    try:
        if verb in COMMANDS.plugins:
            result = apply_plugins(game, "command", verb, parsed)
        else:
            result = game.systems.call(parsed.apply, game)
    except CommandError as error:
        raise CommandError(f"{verb}: {error.message}", error.code) from error.__cause__
    finally:
        # After a failure too, or the world would depend on when its events are next read.
        game.events.gather()
    return result or {}


def run_deferred(game: "Game") -> None:
    """Runs the commands that came from steps, selects and hooks."""
    deferred = game.guard.deferred
    for message, sender in islice(deferred, MAX_DEFERRED):
        try:
            run_command(game, message)
        except CommandError as error:
            log.warning("a deferred command was refused", error=error.message, actor=sender)
            game.events.emit(COMMAND_REFUSED, NOWHERE, {"error": error.message}, sender)
    if len(deferred) > MAX_DEFERRED:
        log.error("too many deferred commands, so some are dropped", most=MAX_DEFERRED)
    deferred.clear()


def look_up(table: Mapping[str, T], name: str, field: str, what: str | None = None) -> T:
    """The table's entry with this name, or a CommandError that suggests a near name."""
    if name not in table:
        raise CommandError(f"{field}: {unknown(what or field, name, table)}", "not_found")
    return table[name]
