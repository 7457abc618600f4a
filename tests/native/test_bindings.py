"""Each method under `@c_function` says the same as its prototype in C."""

import inspect
import re
from functools import partial
from pathlib import Path
from typing import NamedTuple

import pytest

from garrison.native import Point
from garrison.native._core import ffi, lib
from garrison.native.binding import Declaration, Handle
from scenes import scene

HEADERS = "".join(
    path.read_text("utf-8") for path in (Path(__file__).parents[2] / "native/src").glob("*/*.h")
)
DECLARATIONS = {
    f"{handle.__name__}.{name}": declaration
    for handle in Handle.__subclasses__()
    for name, declaration in handle.declarations.items()
}
SCALARS = {"_Bool": bool, "float": float, "double": float, "void": None, "char *": bytes}


def python_type(c_type):
    """`object` stands for any other pointer."""
    if c_type.cname in SCALARS:
        return SCALARS[c_type.cname]
    return int if c_type.kind == "primitive" else object


def result_matches(c_type, result):
    if result in (list[int], list[tuple[int, int]]):
        return c_type is ffi.typeof("u32")
    if result == Point | None:
        return c_type is ffi.typeof("OptionalPoint")
    if c_type.kind == "struct":
        members = {name: python_type(member.type) for name, member in c_type.fields}
        return members == getattr(result, "__annotations__", None)
    return python_type(c_type) is result


def disagreements(declaration):
    c_name, method = declaration
    prototype = re.search(rf"^\w.*\b{c_name}\(([^)]*)\);", HEADERS, re.MULTILINE)
    world, *names = (re.findall(r"\w+", part)[-1] for part in prototype[1].split(","))
    c_type, signature = ffi.typeof(getattr(lib, c_name)), inspect.signature(method)
    own, *parameters = signature.parameters.values()
    checks = {
        "world": world == "w",
        "names": [one.name for one in parameters] == names,
        "types": [one.annotation for one in parameters] == [*map(python_type, c_type.args[1:])],
        "keywords": all(one.kind is one.POSITIONAL_ONLY for one in (own, *parameters)),
        "defaults": all(one.default is one.empty for one in parameters),
        "result": result_matches(c_type.result, signature.return_annotation),
        "docstring": bool(method.__doc__),
    }
    return [name for name, holds in checks.items() if not holds]


@pytest.mark.parametrize("name", DECLARATIONS)
def test_a_declaration_agrees_with_its_prototype(name):
    assert disagreements(DECLARATIONS[name]) == []


def test_a_wrong_declaration_is_noticed():
    class Pair(NamedTuple):
        first: int
        second: int

    def swapped(self, y: float, x: float, z: float, radius: float, /) -> list[int]:
        """."""

    def short(self, x: float, y: float, /) -> list[int]:
        """."""

    def loose(self, x: float, y: float, z: float, radius: int = 1) -> Pair: ...

    assert disagreements(Declaration("gar_near", swapped)) == ["names"]
    assert disagreements(Declaration("gar_near", short)) == ["names", "types"]
    assert disagreements(Declaration("gar_near", loose)) == [
        "types",
        "keywords",
        "defaults",
        "result",
        "docstring",
    ]


def test_a_plain_call_reaches_c_with_no_python_frame():
    world = scene("...\n...\n...").world
    call = world._game.core.actors.is_vacant
    assert type(call) is partial
    assert call.func is lib.gar_is_vacant
    assert call(1, 1, 0, 0.5) is True
