"""Turns a position query as it is written into the struct that C runs."""

from functools import cache
from math import inf, nan
from typing import Any, NamedTuple

from ...config.loading.inheritance import resolve_position_queries
from ...config.loading.layers import core_layers, merge
from ...config.schema.positions import (
    OF_SELF,
    WITHIN,
    YES_OR_NO,
    Candidates,
    PositionQuery,
    PositionTest,
)
from ...native import enumeration
from ...native.positions import compile_query

ANCHORS, UNITS, POSTURES = enumeration("ANCHOR"), enumeration("UNIT"), enumeration("POSTURE")


class Compiled(NamedTuple):
    spec: PositionQuery
    struct: Any
    # The sets of nodes, each with its index. Python finds their nodes.
    node_sets: list[tuple[int, Candidates]]
    needs_light: bool


def _or(value: float | None, default: float) -> float:
    return default if value is None else value


def _set(spec: Candidates) -> dict[str, object]:
    same = {"radius", "spacing", "arc", "bonus", "count", "rings", "straight"}
    return spec.model_dump(include=same) | {
        "least": _or(spec.least, spec.radius / 2 if spec.pattern == "ring" else 0),
        "pattern": enumeration("PATTERN")[spec.pattern],
        "around": ANCHORS[spec.around],
        "against": ANCHORS[spec.against],
        "unit": UNITS[spec.unit],
    }


def _test(spec: PositionTest) -> dict[str, object]:
    must_hold = spec.test in YES_OR_NO and not spec.weight and spec.most is None
    return {
        "test": enumeration("TEST")[spec.test],
        "of": ANCHORS[spec.of or ("self" if spec.test in OF_SELF else "target")],
        "unit": UNITS[spec.unit],
        "least": _or(spec.least, 1 if must_hold else -inf),
        "most": _or(spec.most, inf),
        "weight": spec.weight,
        "ideal": _or(spec.ideal, nan),
        "cap": _or(spec.cap, inf),
        "within": _or(spec.within, WITHIN.get(spec.test, 0)),
        "stance": POSTURES[spec.stance] if spec.stance else len(POSTURES),
        "inverted": not spec.wanted,
    }


def compiled(spec: PositionQuery) -> Compiled:
    sets = list(spec.candidates.values())
    fields = {
        "sets": [_set(one) for one in sets],
        "tests": [_test(one) for one in spec.tests.values()],
        "set_count": len(sets),
        "test_count": len(spec.tests),
        "enough": _or(spec.enough, inf),
    }
    nodes = [(index, one) for index, one in enumerate(sets) if one.pattern == "nodes"]
    needs_light = any(one.test == "light" for one in spec.tests.values())
    return Compiled(spec, compile_query(fields), nodes, needs_light)


@cache
def shipped_queries() -> dict[str, PositionQuery]:
    """For a world that was saved before its scenario had these: the shipped steps need them."""
    return resolve_position_queries(merge(list(core_layers())), [])
