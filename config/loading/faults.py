"""Faults in what a user wrote, worded to say what is wrong, where, and what would be right."""

import reprlib
import types
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Annotated, Any, Union, get_args, get_origin

from pydantic import BaseModel, ValidationError

from ...native import as_list
from .spelling import nearest

Key = tuple[str | int, ...]
# A key and a message. It becomes a Fault once its file and line are known.
ValidationIssue = tuple[Key, str]
MAX_LISTED = 12
MAX_QUOTED_LENGTH = 80
# Pydantic builds all its errors at once, at 1 or 2 microseconds each, so more are only counted.
MAX_ERRORS_READ = 1000
# Parts of an error's location that no user wrote: Pydantic's mark for a key, and tags of unions.
NOT_KEYS = "[key]", "[list]", "[number]"


@dataclass(frozen=True)
class Fault:
    file: str
    line: int | None
    key: str
    message: str

    def __str__(self) -> str:
        where = self.file if self.line is None else f"{self.file}:{self.line}"
        return ": ".join(part for part in (where, self.key, self.message) if part)


class ScenarioError(ValueError):
    """A scenario or map that cannot be used. `faults` has everything found wrong with it."""

    def __init__(self, faults: Sequence[Fault]) -> None:
        self.faults = list(dict.fromkeys(faults))
        super().__init__("\n".join(map(str, self.faults)))


def key_text(key: Key) -> str:
    parts = (
        f"[{part}]" if isinstance(part, int) else f".{part[:MAX_QUOTED_LENGTH]}" for part in key
    )
    return "".join(parts).removeprefix(".")


class _Brief(reprlib.Repr):
    """Truncates early. The standard Repr sorts a whole dict, or formats all bytes, first."""

    def repr_dict(self, x: dict[Any, Any], level: int) -> str:
        return super().repr_dict(dict(islice(x.items(), self.maxdict + 1)), level)

    def repr_bytes(self, x: bytes, level: int) -> str:
        return self.repr_instance(x[:MAX_QUOTED_LENGTH], level)


_brief = _Brief()
_brief.maxlevel = 2


def quote(word: object) -> str:
    return f'"{word[:MAX_QUOTED_LENGTH]}"' if isinstance(word, str) else _brief.repr(word)


def point_text(point: Sequence[float]) -> str:
    return f"[{', '.join(f'{along:g}' for along in as_list(point))}]"


def suggest(word: object, choices: Iterable[str]) -> str:
    """A hint in brackets for the end of a message: the nearest choice, or else the first few.

    Give a large table as a dict or a set: then its size does not add to the cost.
    """
    known = choices if isinstance(choices, Collection) else list(choices)
    if isinstance(word, str) and (meant := nearest(word, known)):
        return f' (did you mean "{meant}"?)'
    more = ", ..." if len(known) > MAX_LISTED else ""
    return f" (known: {', '.join(islice(known, MAX_LISTED))}{more})" if known else ""


def unknown(what: str, word: object, choices: Iterable[str]) -> str:
    return f"unknown {what} {quote(word)}{suggest(word, choices)}"


def _unwrap(annotation: Any) -> Any:
    while get_origin(annotation) in (Annotated, Union, types.UnionType):
        annotation = get_args(annotation)[0]
    return annotation


def _annotation_at(model: type[BaseModel], key: Key) -> Any:
    found: Any = model
    for part in key:
        if isinstance(found, type) and issubclass(found, BaseModel):
            fields = {field.alias or name: field for name, field in found.model_fields.items()}
            found = _unwrap(fields[part].annotation) if part in fields else None
        else:
            found = _unwrap(get_args(found)[-1]) if get_args(found) else None
    return found


def _keys(model: Any) -> list[str]:
    return [field.alias or name for name, field in getattr(model, "model_fields", {}).items()]


def _error_message(model: type[BaseModel], error: Any) -> str:
    key, given = error["loc"], error["input"]
    match error["type"]:
        case "extra_forbidden":
            return "unknown key" + suggest(key[-1], _keys(_annotation_at(model, key[:-1])))
        case "missing":
            return "is required"
        case "value_error":
            return str(error["ctx"]["error"])
        case "literal_error" if isinstance(given, str):
            choices = error["ctx"]["expected"].replace(" or ", ", ").replace("'", "").split(", ")
            return unknown("value", given, choices)
        case "model_type" | "dict_type":
            return f"should be a table, not {quote(given)}"
        case "too_short" | "too_long":
            return str(error["msg"]).replace(" after validation", "").removeprefix("List ")
    wording = str(error["msg"]).removeprefix("Input ").replace("a valid ", "a ")
    return f"{wording.replace('a integer', 'a whole number')}, not {quote(given)}"


def _issue(model: type[BaseModel], error: Any, under: Key = ()) -> ValidationIssue:
    key = (part for part in error["loc"] if part not in NOT_KEYS)
    return (*under, *key), _error_message(model, error)


def explain(
    model: type[BaseModel], failure: ValidationError, under: Key = ()
) -> list[ValidationIssue]:
    return [_issue(model, error, under) for error in failure.errors(include_url=False)]


def explain_briefly(model: type[BaseModel], failure: ValidationError) -> str:
    """The first few faults on one line, for an answer to a message."""
    if (count := failure.error_count()) > MAX_ERRORS_READ:
        return f"{count:,} keys or values are wrong (its keys are: {', '.join(_keys(model))})"
    errors = failure.errors(include_url=False)[:MAX_LISTED]
    issues = (_issue(model, error) for error in errors)
    return "; ".join(f"{key_text(key)}: {text}" if key else text for key, text in issues)
