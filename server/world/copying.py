"""Copies components as a trip through a snapshot would, and much faster."""

import dataclasses
from collections.abc import Callable, Sequence
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from ...components.declaring import DECLARED
from ...components.planner import Frame, Planner
from ...native import Spot
from ...systems.planner import STEPS
from .entities import make_component, restored_fields, restored_state

Copier = Callable[[Any], Any]
UNCHANGING = (int, float, str, bytes, NoneType, Spot)
# Tuples whose items are never changed, though their annotations cannot say so.
LOGS = {(Planner, "history"), (Planner, "causes")}


def _choices(hint: Any) -> tuple[Any, ...]:
    return get_args(hint) if get_origin(hint) in (Union, UnionType) else (hint,)


def _is_unchanging(hint: Any) -> bool:
    return all(
        get_origin(one) is Literal or (isinstance(one, type) and issubclass(one, UNCHANGING))
        for one in _choices(hint)
    )


def _is_flat(hint: Any) -> bool:
    """Whether it is a run of numbers or texts, as a point is."""
    return all(
        one is NoneType or (get_origin(one) in (list, Sequence) and _is_unchanging(*get_args(one)))
        for one in _choices(hint)
    )


def _record_copier(cls: type[Any]) -> Copier:
    """Compiles a function for the class, since a loop over its fields is several times slower."""
    hints, lines = get_type_hints(cls), ["def copy(old):", "made = new(cls)"]
    for name in (field.name for field in dataclasses.fields(cls)):
        if _is_unchanging(hints[name]) or (cls, name) in LOGS:
            lines.append(f"made.{name} = old.{name}")
            continue
        if _is_flat(hints[name]):
            copied = "value.copy() if type(value) is list else value"
        else:
            copied = "value if value is None or value is empty else copiers[type(value)](value)"
        lines += f"value = old.{name}", f"made.{name} = {copied}"
    names: dict[str, Any] = {"new": object.__new__, "cls": cls, "copiers": _COPIERS, "empty": ()}
    exec("\n    ".join([*lines, "return made"]), names)
    copier: Copier = names["copy"]
    return copier


def _items(values: Any) -> list[Any]:
    return [_COPIERS[type(value)](value) for value in values]


class _Copiers(dict[type[Any], Copier]):
    def __missing__(self, cls: Any) -> Copier:
        copier: Copier
        if issubclass(cls, UNCHANGING):
            copier = lambda value: value  # noqa: E731
        elif issubclass(cls, list):
            copier = _items
        elif issubclass(cls, tuple):
            copier = lambda values: tuple.__new__(cls, _items(values))  # noqa: E731
        elif issubclass(cls, dict):
            copier = lambda table: dict(zip(table, _items(table.values()), strict=True))  # noqa: E731
        elif not (hasattr(cls, "__dataclass_params__") and cls.__module__.startswith("garrison.")):
            raise TypeError(f"{cls.__name__} is not plain data")
        elif cls.__dataclass_params__.frozen:
            copier = lambda old: cls(  # noqa: E731
                *_items(getattr(old, field.name) for field in dataclasses.fields(cls))
            )
        else:
            copier = _record_copier(cls)
        self[cls] = copier
        return copier


# By the exact type of a value. It raises TypeError for one that a snapshot could not hold either.
_COPIERS = _Copiers()


def copied_fields(component: Any) -> dict[str, Any]:
    """Those that are saved."""
    declared = DECLARED[type(component)]
    if declared.by_plugin:
        return restored_fields(component)
    values = _items(getattr(component, name) for name in declared.saved)
    return dict(zip(declared.saved, values, strict=True))


def runs_plugins_step(planner: Planner) -> bool:
    return any(frame.step in STEPS.plugins for frame in planner.stack)


def _copied_frame(frame: Frame) -> Any:
    if frame.step in STEPS.plugins:
        return dataclasses.replace(frame, state=restored_state(frame))
    return _COPIERS[Frame](frame)


def copied(component: Any) -> Any:
    """Of an actor's component. The copy shares nothing that either could change."""
    cls = type(component)
    if cls is Planner and STEPS.plugins and runs_plugins_step(component):
        made = _COPIERS[cls](dataclasses.replace(component, stack=[]))
        made.stack = list(map(_copied_frame, component.stack))
        return made
    if DECLARED[cls].by_plugin:
        return make_component(cls, restored_fields(component))
    return _COPIERS[cls](component)
