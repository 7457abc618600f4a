"""A refusal does little work, however large the table or the message."""

import uuid

import pytest

from garrison.config.loading.faults import quote, suggest
from garrison.systems.core import CommandError
from scenes import open_ground, scene


class Table(dict):
    """Counts the names that are read from it."""

    read = 0

    def __iter__(self):
        for name in super().__iter__():
            self.read += 1
            yield name


@pytest.mark.parametrize(
    ("word", "meant"),
    [
        ("snetry", "sentry"),
        ("sentrry", "sentry"),
        ("sntry", "sentry"),
        ("centry", "sentry"),
        ("SENTRY", "sentry"),
        ("warden", "Warden"),
        ("lookot", "lookout"),
    ],
)
def test_a_mistyped_name_is_recognised(word, meant):
    assert suggest(word, ["scout", "sentry", "Warden", "lookout"]) == f' (did you mean "{meant}"?)'


def test_a_name_that_is_like_none_gets_the_first_few():
    assert suggest("sapper", ["scout", "sentry"]) == " (known: scout, sentry)"


@pytest.mark.parametrize("word", ["player", "p" * 10**6, str(uuid.UUID(int=1))], ids=len)
def test_few_names_of_a_large_table_are_read(word):
    table = Table.fromkeys(f"post_{number}" for number in range(20_000))
    assert suggest(word, table).endswith("post_11, ...)")
    assert table.read < 200


def test_a_slip_is_recognised_anywhere_in_a_large_table():
    table = Table.fromkeys(f"post_{number}" for number in range(20_000))
    assert suggest("psot_19999", table) == ' (did you mean "post_19999"?)'


@pytest.mark.parametrize(
    "value",
    [b"x" * 10**6, dict.fromkeys(map(str, range(10**5))), [[[[0] * 9] * 9] * 9] * 9],
    ids=["bytes", "map", "lists"],
)
def test_a_large_value_is_quoted_briefly(value):
    assert len(quote(value)) < 400


def test_a_flood_of_unknown_keys_is_counted_and_not_listed():
    world = scene(open_ground(3, 3))
    with pytest.raises(CommandError) as refusal:
        world.do("remove", actor=1, **dict.fromkeys(map(str, range(5000))))
    assert str(refusal.value) == "remove: 5,000 keys or values are wrong (its keys are: actor)"
