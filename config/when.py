"""The small language of `when`: comparisons of named inputs, joined by and, or and not.

It is parsed here, and never given to Python to evaluate.
"""

import json
import operator
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from .loading.faults import unknown
from .schema.data import MAX_NUMBER, Value, is_number

# These change by themselves, and are always numbers.
MEASURES = ("health", "health_share", "hour", "target_distance")
TABLES = ("data", "variables")
MAX_LENGTH, MAX_DEPTH = 1000, 32
COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_TEXT = r"""(?:"[^"]*"|'[^']*')"""
_TOKEN = re.compile(
    rf"""(?P<number>-?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?(?![\w.]))
    |(?P<text>{_TEXT})|(?P<name>\w+(?:\.(?:[\w-]+|{_TEXT}))?)|(?P<sign>[=!<>]=|[<>()])|(?P<bad>\S)""",
    re.VERBOSE,
)
_HINTS = {"=": "==", "&": "and", "|": "or", "!": "not"}
_KINDS = {bool: "true or false", int: "a number", float: "a number", str: "text"}

# By source: a measure, which may be None, or the table of `data` or of `variables`.
Inputs = Mapping[str, Any]


def _shown(value: Value) -> str:
    return f"{value:.6g}" if type(value) is float else json.dumps(value, ensure_ascii=False)


@dataclass(frozen=True, slots=True)
class Input:
    source: str
    key: str | None = None

    def __str__(self) -> str:
        return self.source if self.key is None else f"{self.source}.{self.key}"

    def value(self, inputs: Inputs) -> Any:
        return inputs[self.source] if self.key is None else inputs[self.source].get(self.key)


@dataclass(frozen=True, slots=True)
class Constant:
    given: Value

    def value(self, inputs: Inputs) -> Any:
        return self.given


@dataclass(frozen=True, slots=True)
class Comparison:
    """False if a side is missing, or the two are not of one kind."""

    left: Input | Constant
    sign: str
    right: Input | Constant

    def _suits(self, left: Any, right: Any) -> bool:
        if is_number(left):
            return is_number(right)
        return left is not None and type(left) is type(right) and self.sign in ("==", "!=")

    def holds(self, inputs: Inputs) -> bool:
        left, right = self.left.value(inputs), self.right.value(inputs)
        return self._suits(left, right) and COMPARISONS[self.sign](left, right)

    def deciding(self, inputs: Inputs) -> Iterator[str]:
        """Says what each input is that gives the expression its present truth."""
        for side, other in ((self.left, self.right), (self.right, self.left)):
            if isinstance(side, Constant):
                continue
            value, against = side.value(inputs), other.value(inputs)
            if value is None:
                yield (
                    "there is no target"
                    if side.source == "target_distance"
                    else f"{side} is not set"
                )
            elif against is None or self._suits(value, against):
                yield f"{side} is {_shown(value)}"
            else:
                wanted = _KINDS[type(against) if self.sign in ("==", "!=") else float]
                wrong = f", which is not {wanted}" * (wanted != _KINDS[type(value)])
                yield f"{side} is {_shown(value)}{wrong}"

    def comparisons(self) -> Iterator["Comparison"]:
        yield self


@dataclass(frozen=True, slots=True)
class Negation:
    inner: "When"

    def holds(self, inputs: Inputs) -> bool:
        return not self.inner.holds(inputs)

    def deciding(self, inputs: Inputs) -> Iterator[str]:
        return self.inner.deciding(inputs)

    def comparisons(self) -> Iterator[Comparison]:
        return self.inner.comparisons()


@dataclass(frozen=True, slots=True)
class Junction:
    """An `or` if one true part settles it, and an `and` if one false part does."""

    settled_by: bool
    parts: tuple["When", ...]

    def holds(self, inputs: Inputs) -> bool:
        for part in self.parts:
            if part.holds(inputs) is self.settled_by:
                return self.settled_by
        return not self.settled_by

    def deciding(self, inputs: Inputs) -> Iterator[str]:
        truth = self.holds(inputs)
        for part in self.parts:
            if part.holds(inputs) is truth:
                yield from part.deciding(inputs)

    def comparisons(self) -> Iterator[Comparison]:
        for part in self.parts:
            yield from part.comparisons()


When = Comparison | Negation | Junction


class Token(NamedTuple):
    kind: str
    text: str
    column: int


class _Parser:
    def __init__(self, text: str) -> None:
        found = _TOKEN.finditer(text)
        self._tokens = [Token(one.lastgroup or "", one[0], one.start() + 1) for one in found]
        self._tokens.append(Token("end", "", len(text) + 1))
        self._tokens.reverse()

    def _take(self, *texts: str) -> Token | None:
        return self._tokens.pop() if self._tokens[-1].text in texts else None

    def _unexpected(self, wanted: str) -> ValueError:
        kind, text, column = self._tokens[-1]
        if kind == "end":
            return ValueError(f"ends where {wanted} should come")
        hint = f" (write {_HINTS[text]})" if text in _HINTS else ""
        hint = " (the quotes are never closed)" if text in "\"'" else hint
        return ValueError(f"has {text} at character {column}, where {wanted} should come{hint}")

    def whole(self) -> When:
        parsed = self._junction("or", 0)
        if self._tokens[-1].kind != "end":
            raise self._unexpected("a comparison, and, or or the end")
        return parsed

    def _junction(self, word: str, depth: int) -> When:
        parts: list[When] = []
        while not parts or self._take(word):
            parts.append(self._junction("and", depth) if word == "or" else self._factor(depth))
        return parts[0] if len(parts) == 1 else Junction(word == "or", tuple(parts))

    def _factor(self, depth: int) -> When:
        if depth > MAX_DEPTH:
            raise ValueError(f"is nested more than {MAX_DEPTH} deep")
        if self._take("not"):
            return Negation(self._factor(depth + 1))
        if self._take("("):
            inner = self._junction("or", depth + 1)
            if not self._take(")"):
                raise self._unexpected(")")
            return inner
        left, chain = self._operand(), list[When]()
        while sign := self._take(*COMPARISONS):
            chain.append(Comparison(left, sign.text, left := self._operand()))
        if len(chain) > 1:
            return Junction(False, tuple(chain))
        return chain[0] if chain else Comparison(left, "==", Constant(True))

    def _operand(self) -> Input | Constant:
        kind, text, _ = self._tokens[-1]
        if kind not in ("number", "text", "name") or text in ("and", "or", "not"):
            raise self._unexpected("a name or a value")
        self._tokens.pop()
        if kind == "text":
            return Constant(text[1:-1])
        if kind == "number":
            if abs(float(text)) > MAX_NUMBER:
                raise ValueError(f"has the number {text}, which is too large")
            return Constant(int(text) if text.lstrip("-").isdigit() else float(text))
        if text in ("true", "false"):
            return Constant(text == "true")
        source, _, key = text.partition(".")
        if source in TABLES and key:
            return Input(source, key[1:-1] if key[0] in "\"'" else key)
        if text not in MEASURES:
            known = [*MEASURES, "true", "false", *(f"{table}.{key or 'KEY'}" for table in TABLES)]
            raise ValueError(unknown("name", text, known))
        return Input(text)


def _check_kinds(comparison: Comparison) -> None:
    """Refuses what could never be true, whatever the game sets."""
    kinds = [
        _KINDS[type(side.given)] if isinstance(side, Constant) else _KINDS[float]
        for side in (comparison.left, comparison.right)
        if isinstance(side, Constant) or side.key is None
    ]
    if len(set(kinds)) > 1:
        raise ValueError(f"compares {kinds[0]} with {kinds[1]}")
    if comparison.sign not in ("==", "!=") and set(kinds) - {_KINDS[float]}:
        raise ValueError(f"has {comparison.sign} beside {kinds[0]}, but only numbers have an order")


@lru_cache(4096)
def parse_when(text: str) -> When:
    """Raises ValueError, which says what is wrong and where."""
    if len(text) > MAX_LENGTH:
        raise ValueError(f"is over {MAX_LENGTH} characters long")
    parsed = _Parser(text).whole()
    for comparison in parsed.comparisons():
        _check_kinds(comparison)
    return parsed


def inputs_of(when: When) -> list[Input]:
    sides = (side for one in when.comparisons() for side in (one.left, one.right))
    return list(dict.fromkeys(side for side in sides if isinstance(side, Input)))


def why_false(text: str, inputs: Inputs) -> str:
    values = ", ".join(dict.fromkeys(parse_when(text).deciding(inputs)))
    return f"needs {text}" + (f", but {values}" if values else "")
