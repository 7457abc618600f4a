"""The query `find`."""

import pytest
from battles import army, field, group

from garrison.server import World
from garrison.systems.core import CommandError
from scenes import Scene, open_ground, scene


def find(world, text, **more):
    return world.query({"what": "find", "text": text, **more})


def names(world, text, **more):
    return [one["name"] for one in find(world, text, **more)]


def named(*given):
    actors = [
        {"name": name, "type": "soldier", "side": "watch", "at": [x + 0.5, 0.5]}
        for x, name in enumerate(given)
    ]
    return scene(open_ground(30, 3), actors=actors)


def test_exact_matches_come_first_then_prefixes_then_the_rest_in_any_case():
    world = named("old_gate_gate", "cook", "Gatekeeper", "gate")
    assert names(world, " GATE ") == ["gate", "Gatekeeper", "old_gate_gate"]
    assert find(world, "cook") == [{"kind": "actor", "name": "cook", "id": 2, "at": [1.5, 0.5]}]


def test_a_name_that_grows_in_small_letters_does_not_shift_the_others():
    assert names(named("Straße", "İİİ", "cook"), "cook") == ["cook"]
    assert names(named("Straße"), "STRASSE") == ["Straße"]


def test_a_space_and_an_underscore_find_each_other():
    world = named("roof_archer", "old tom")
    assert names(world, "roof archer") + names(world, "old_tom") == ["roof_archer", "old tom"]


def test_no_match_spans_two_names():
    world = named("ab", "cd")
    assert [names(world, text) for text in ("bc", "b\0c", "\0", "", " ")] == [[]] * 5


def test_the_limit_is_20_unless_it_is_given():
    world = named(*(f"guard{number}" for number in range(25)))
    assert [len(find(world, "guard", **more)) for more in ({}, {"limit": 3})] == [20, 3]


@pytest.mark.parametrize("more", [{"limit": 0}, {"limit": 101}, {"text": "x" * 257}, {"text": 3}])
def test_bad_input_is_refused(more):
    with pytest.raises(CommandError):
        named().query({"what": "find", "text": "a"} | more)


def test_a_number_finds_an_actor_or_a_group():
    world = field(army("red", group(count=4), group(count=4, name="2nd foot")))
    assert [(one["kind"], one["name"], one["id"]) for one in find(world, "#5")] == [
        ("actor", None, 5)
    ]
    for text in ("2", "Group 2", "foot"):
        assert [(one["kind"], one["id"]) for one in find(world, text)] == [("group", 2)]
    assert find(world, "#99") == find(world, "group 9") == find(world, "#" + "9" * 255) == []


def test_a_removed_actor_is_not_found():
    world = named("cook")
    world.do("remove", actor="cook")
    assert find(world, "cook") == find(world, "#1") == []


@pytest.mark.parametrize(
    ("scenario", "kinds", "size"),
    [
        ("stealth", {"actor", "node", "area", "door"}, 2),
        ("frontier", {"spawner", "set"}, 2),
        ("dungeon", {"pack"}, 2),
        ("keep", {"actor"}, 3),
    ],
)
def test_each_kind_is_found_with_its_place(scenario, kinds, size):
    world = Scene(World.load(scenario))
    before = world.digest()
    texts = [one + other for one in "aeiou" for other in "lmnrst"]
    found = [one for text in texts for one in find(world, text, limit=100)]
    assert kinds <= {one["kind"] for one in found}
    assert {len(one["at"]) for one in found} == {size}
    assert world.digest() == before


def test_a_light_is_found():
    world = scene("...", ground={"lights": {"lamp": {"at": [1.5, 0.5]}}})
    assert find(world, "lamp") == [{"kind": "light", "name": "lamp", "id": None, "at": [1.5, 0.5]}]
