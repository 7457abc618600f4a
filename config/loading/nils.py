"""Treats nil in an optional field as left out, since C# and Rust encoders send it that way."""

from functools import cache
from typing import Any, get_args

from pydantic import BaseModel, ValidationError

# A message with more faults than this is refused without looking for nils.
MAX_FAULTS = 4096


@cache
def _optional_names(model: type[BaseModel]) -> frozenset[str]:
    """The names of the model's optional fields, and those of every nested model."""
    names, seen, waiting = set[str](), set[type](), list[Any]([model])
    while waiting:
        kind = waiting.pop()
        waiting += get_args(kind)
        if isinstance(kind, type) and issubclass(kind, BaseModel) and kind not in seen:
            seen.add(kind)
            for name, field in kind.model_fields.items():
                waiting.append(field.annotation)
                if not field.is_required():
                    names.add(field.alias or name)
    return frozenset(names)


def _without(holder: Any, paths: list[tuple[str | int, ...]], names: frozenset[str]) -> Any:
    """A copy without the nils at these paths. Returns `holder` itself if there are none."""
    if not isinstance(holder, dict | list):
        return holder
    keys = holder if isinstance(holder, dict) else range(len(holder))
    below: dict[Any, list[tuple[str | int, ...]]] = {}
    for path in paths:
        # A path also names the members of unions that were tried, which are not keys.
        at = next((at for at, key in enumerate(path) if key in keys), None)
        if at is not None:
            below.setdefault(path[at], []).append(path[at + 1 :])
    fewer: Any = holder
    for key, rest in below.items():
        gone = holder[key] is None and key in names
        inner = _without(holder[key], rest, names)
        if gone or inner is not holder[key]:
            fewer = holder.copy() if fewer is holder else fewer
            fewer[key] = inner
            if gone:
                del fewer[key]
    return fewer


def without_nils(
    model: type[BaseModel], fields: dict[str, Any], failure: ValidationError
) -> dict[str, Any] | None:
    """A copy of the fields without the nils that failed validation. None if there were none."""
    if failure.error_count() > MAX_FAULTS:
        return None
    errors = failure.errors(include_url=False, include_context=False)
    paths = [
        one["loc"] for one in errors if one["input"] is None and one["type"] != "extra_forbidden"
    ]
    fewer: dict[str, Any] = _without(fields, paths, _optional_names(model))
    return None if fewer is fields else fewer
