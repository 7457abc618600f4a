"""Faults in what a user wrote, worded to say what is wrong, where, and what would be right."""

import difflib
import reprlib
import types
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Union, get_args, get_origin

from pydantic import BaseModel, ValidationError

Key = tuple[str | int, ...]
# A fault that has a key but does not yet know its file.
Complaint = tuple[Key, str]
MOST_LISTED = 12
LONGEST_QUOTED = 80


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
    parts = (f"[{part}]" if isinstance(part, int) else f".{part[:LONGEST_QUOTED]}" for part in key)
    return "".join(parts).removeprefix(".")


def quote(word: object) -> str:
    return f'"{word[:LONGEST_QUOTED]}"' if isinstance(word, str) else reprlib.repr(word)


def suggest(word: object, choices: Iterable[str]) -> str:
    """A bracket to end a message with: the nearest choice, or else the first few."""
    known = list(choices)
    text = str(word)[:LONGEST_QUOTED]
    nearest = difflib.get_close_matches(text, known, n=1) or difflib.get_close_matches(
        text.lower(), known, n=1
    )
    if nearest:
        return f' (did you mean "{nearest[0]}"?)'
    more = ", ..." if len(known) > MOST_LISTED else ""
    return f" (known: {', '.join(known[:MOST_LISTED])}{more})" if known else ""


def unknown(what: str, word: object, choices: Iterable[str]) -> str:
    return f"unknown {what} {quote(word)}{suggest(word, choices)}"


def _bare(annotation: Any) -> Any:
    while get_origin(annotation) in (Annotated, Union, types.UnionType):
        annotation = get_args(annotation)[0]
    return annotation


def _annotation_at(model: type[BaseModel], key: Key) -> Any:
    found: Any = model
    for part in key:
        if isinstance(found, type) and issubclass(found, BaseModel):
            fields = {field.alias or name: field for name, field in found.model_fields.items()}
            found = _bare(fields[part].annotation) if part in fields else None
        else:
            found = _bare(get_args(found)[-1]) if get_args(found) else None
    return found


def _wording(model: type[BaseModel], error: Any) -> str:
    key, given = error["loc"], error["input"]
    match error["type"]:
        case "extra_forbidden":
            fields = getattr(_annotation_at(model, key[:-1]), "model_fields", {})
            names = [field.alias or name for name, field in fields.items()]
            return "unknown key" + suggest(key[-1], names)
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


def explain(model: type[BaseModel], failure: ValidationError, under: Key = ()) -> list[Complaint]:
    return [
        ((*under, *(part for part in error["loc"] if part != "[key]")), _wording(model, error))
        for error in failure.errors(include_url=False)
    ]


def explain_briefly(model: type[BaseModel], failure: ValidationError) -> str:
    """The first few faults on one line, for an answer to a message."""
    complaints = explain(model, failure)[:MOST_LISTED]
    return "; ".join(f"{key_text(key)}: {text}" if key else text for key, text in complaints)
