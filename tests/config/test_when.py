"""The language of `when`, and what `check` says of a bad one."""

import operator
import random

import pytest

from garrison.config.when import parse_when, why_false
from garrison.server import ScenarioError
from scenes import load_text

INPUTS = {
    "data": {
        "phase": 2,
        "name": "Ada O'Neil",
        "met": True,
        "class": 1.5,
        "odd key": 0,
        "quest-1": False,
    },
    "variables": {"alarm": False},
    "health": 40.0,
    "health_share": 0.4,
    "hour": 22.5,
    "target_distance": None,
}


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        ("data.phase == 2 and health_share < 0.5", True),
        ("data.phase==2.0", True),
        ("data.met and not variables.alarm", True),
        ('data.name == "Ada O\'Neil"', True),
        ("data.class > -1e-3 and data.'odd key' == 0 and data.quest-1 == false", True),
        ("6 <= hour < 22", False),
        ("hour >= 22 or hour < 6 and false", True),
        ("(hour >= 22 or hour < 6) and false", False),
        ("health > data.phase", True),
        ("data.missing", False),
        ("not data.missing", True),
        ("data.missing != 1", False),
        ("data.missing == data.other", False),
        ("data.name != 1", False),
        ("data.name > 1", False),
        ("data.met == 1", False),
        ("data.phase", False),
        ("target_distance < 5 or target_distance >= 5", False),
    ],
)
def test_what_an_expression_comes_to(text, holds):
    assert parse_when(text).holds(INPUTS) is holds


@pytest.mark.parametrize(
    ("text", "blamed"),
    [
        ("data.phase == 2 and health_share > 0.5", "health_share is 0.4"),
        ("data.phase == 1 or hour < 6", "data.phase is 2, hour is 22.5"),
        ("not data.met", "data.met is true"),
        ("data.gold > 5", "data.gold is not set"),
        ("data.name > 5", 'data.name is "Ada O\'Neil", which is not a number'),
        ("data.phase", "data.phase is 2, which is not true or false"),
        ("target_distance < 3", "there is no target"),
    ],
)
def test_a_false_expression_says_which_values_made_it_so(text, blamed):
    assert why_false(text, INPUTS) == f"needs {text}, but {blamed}"


def test_random_expressions_agree_with_their_trees():
    rng = random.Random(1)
    signs = {"==": operator.eq, "!=": operator.ne, "<": operator.lt, ">=": operator.ge}

    def made(depth):
        if not depth or rng.random() < 0.3:
            sign, number = rng.choice(list(signs)), rng.randint(0, 4)
            return f"data.phase {sign} {number}", signs[sign](2, number)
        (one, first), (other, second) = made(depth - 1), made(depth - 1)
        return rng.choice(
            [
                (f"({one} and {other})", first and second),
                (f"({one} or {other})", first or second),
                (f"not {one}", not first),
            ]
        )

    for _ in range(500):
        text, holds = made(4)
        assert parse_when(text).holds(INPUTS) is holds


def test_any_text_parses_or_is_refused_plainly():
    rng = random.Random(2)
    pieces = [
        "data.a",
        "hour",
        "(",
        ")",
        " ",
        " and ",
        " or ",
        "not ",
        "==",
        "<",
        "'",
        '"',
        "1",
        ".",
        "-",
        "e9",
        "\0",
        "é",
        "٣",
        "_",
        "true",
    ]
    parsed = 0
    for _ in range(5000):
        try:
            when = parse_when("".join(rng.choices(pieces, k=rng.randint(0, 6))))
        except ValueError as error:
            assert str(error).startswith(("has ", "ends ", "unknown name", "compares "))
        else:
            parsed += when.holds(INPUTS) in (True, False)
    assert parsed > 50


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("data.phase = 2", r"has = at character 12.*\(write ==\)"),
        ("helth < 5", 'unknown name "helth".*"health"'),
        ("variables.alram", 'unknown variable "alram".*"alarm"'),
        ("health <", "ends where a name or a value should come"),
        ("__import__('os').system('x')", "unknown name"),
        ("data.a.b == 1", "has . at character 7"),
        ("health == 'low'", "compares a number with text"),
        ("data.a < 'b'", "only numbers have an order"),
        ("health", "compares a number with true or false"),
        ("(" * 40 + "true" + ")" * 40, "nested more than 32"),
        ("true or " * 200 + "true", "over 1000 characters"),
        ("", "ends where"),
    ],
)
def test_check_gives_the_line_of_a_bad_when(text, message):
    with pytest.raises(ScenarioError, match=rf"scene.toml:9: trees.t.add\[0\].when: .*{message}"):
        load_text(f"""\
            map = {{ size = [4, 4] }}
            variables = {{ alarm = false }}
            [trees.t]
            extends = "fighter"

            [[trees.t.add]]
            step = "wait"
            before = "combat"
            when = "{text}"
        """)
