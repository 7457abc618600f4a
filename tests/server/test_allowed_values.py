"""The values that the reference lists for a key are the values that its model accepts."""

import enum
import re
from typing import Annotated, Literal

import pytest
from pydantic import Field, TypeAdapter, ValidationError, create_model

from garrison.config import Scenario
from garrison.config.schema.values import Integer, Metres, Name, Pair, Place, Point, Span
from garrison.server.tools import allowed_values
from garrison.server.tools.scenario_pages import SCENARIO_PAGES
from garrison.systems.core.fields import FIELDS

MODELS = [model for page in SCENARIO_PAGES.values() for model in page.tables.values()]
Colour = enum.Enum("Colour", {"RED": "red", "BLUE": "blue"})


def shown(field):
    return allowed_values.of_field(field, lambda model: model.__name__)


@pytest.mark.parametrize(
    ("annotation", "bounds", "text"),
    [
        (Literal["a", "b"] | None, {}, "`a`, `b`"),
        (Colour, {}, "`red`, `blue`"),
        (list[Literal["a", "b"]] | None, {"max_length": 3}, "list (at most 3) of `a`, `b`"),
        (dict[Literal["a", "b"], bool], {}, "by key (`a`, `b`): boolean"),
        (dict[Name, Scenario], {}, "by name: Scenario"),
        (str | Literal[False], {}, "text or `false`"),
        (Integer | None, {"ge": 1, "lt": 10}, "integer 1 to 9"),
        (Metres | None, {"gt": 0}, "number above 0 and at most 10,000"),
        (Span, {}, "pair of number 0 to 1,000,000"),
        (list[Point], {"min_length": 3}, "list (3 or more) of [x, y] or [x, y, z]"),
        (Pair, {}, "[x, y]"),
        (Place | None, {}, "[x, y], [x, y, z] or a node's name"),
    ],
)
def test_values_come_from_the_annotation(annotation, bounds, text):
    model = create_model("Example", key=(annotation, Field(**bounds)))
    assert shown(model.model_fields["key"]) == text


def test_every_range_of_a_scenario_key_is_the_one_that_is_enforced():
    checked = 0
    for field in (field for model in MODELS for field in model.model_fields.values()):
        if found := re.fullmatch(r"(integer|number) (\S+) to (\S+)", shown(field)):
            number, step = (int, 1) if found[1] == "integer" else (float, 1e-4)
            low, high = (number(text.replace(",", "")) for text in found.groups()[1:])
            adapter = TypeAdapter(Annotated[field.annotation, Field(), *field.metadata])
            for inside, outside in ((low, low - step), (high, high + step)):
                adapter.validate_python(inside)
                with pytest.raises(ValidationError):
                    adapter.validate_python(outside)
            checked += 1
    assert checked > 300


def test_every_table_of_a_scenario_is_on_a_page():
    annotations = [field.annotation for model in MODELS for field in model.model_fields.values()]
    nested = {inner for one in annotations for inner in allowed_values.nested_models(one)}
    assert {Scenario, *nested} <= set(MODELS)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("gait", "`creep`, `walk`, `run`"),
        ("guard", "`high`, `low`, or nil"),
        ("context", "list of `stealth_kill`, .*`mount`.*"),
        ("action", "`idle`, .*, or other text"),
        ("side", "text"),
    ],
)
def test_a_streamed_field_lists_its_words_if_they_are_fixed(name, text):
    (field,) = (field for field in FIELDS["actors"] if field.name == name)
    assert re.fullmatch(text, allowed_values.of_streamed_field(field))


def test_a_groups_tactic_lists_the_tactics_of_field_and_siege():
    (field,) = (field for field in FIELDS["groups"] if field.name == "tactic")
    assert re.fullmatch("`advance`, .*`storm`.*, or nil", allowed_values.of_streamed_field(field))
