"""Random edits to a scenario, and a check that a reload takes them as the slow way does."""

import contextlib

import pytest
from chaos import random_command
from slow_reload import slowly_reloaded

from garrison.config import Scenario
from garrison.server import CommandError
from garrison.server.world import reloading, snapshot

# A reload ignores most of these, and an edit of the map goes through a snapshot.
UNTUNED = {*reloading.FIXED_TABLES, "map"}


def _leaves(table):
    """The holder and the key of each number and switch, at any depth."""
    for key, value in table.items() if isinstance(table, dict) else enumerate(table):
        if isinstance(value, dict | list):
            yield from _leaves(value)
        elif isinstance(value, int | float):
            yield table, key


def _tune(rng, part):
    leaves = list(_leaves(part))
    for table, key in rng.sample(leaves, min(len(leaves), rng.choice([1, 3]))):
        value = table[key]
        if isinstance(value, bool):
            table[key] = not value
        elif isinstance(value, int):
            table[key] = value + rng.choice([-1, 1, 1])
        else:
            table[key] = (value or 0.1) * rng.uniform(0.6, 1.3)


def _edit(rng, dumped, kinds):
    """Mostly of what the world's actors use. Some edits change the numbers that names have."""
    types, spec = dumped["types"], dumped["types"][rng.choice(kinds)]
    tree = dumped["trees"].get(spec["tree"], {"entries": []})["entries"]
    match rng.randrange(14):
        case 0 | 1 | 2:
            _tune(rng, spec)
        case 3 | 4:
            _tune(rng, [spec["weapon"], spec["health"], spec["combat"]])
        case 5:
            _tune(rng, tree)
        case 6:
            dumped["types"] = {f"added{len(types)}": spec} | types
        case 7:
            spec["data"][f"key{rng.randrange(9)}"] = rng.randrange(9)
        case 8:
            spec["services"] = rng.choice([{}, rng.choice(list(types.values()))["services"]])
        case 9 if len(tree) > 1:
            del tree[rng.choice([-1, rng.randrange(len(tree))])]
        case 10 if tree:
            rng.choice(tree)["when"] = f"health > {rng.randrange(1, 9) / 10}"
        case 11:
            spec["weapon"] = rng.choice(list(types.values()))["weapon"]
        case _:
            _tune(rng, [dumped[rng.choice([name for name in dumped if name not in UNTUNED])]])


def random_edits(rng, world):
    """The dump of a scenario that the world can take, with a few edits."""
    old = world._game.scenario
    kinds = sorted({actor.archetype.name for actor in world._game.actors} or old.types)
    while True:
        dumped = old.model_dump(mode="json")
        for _ in range(rng.choice([1, 2, 4])):
            _edit(rng, dumped, kinds)
        with contextlib.suppress(ValueError, CommandError):
            scenario, report = reloading.merge_edits(old, Scenario.model_validate(dumped))
            reloading.check_actors(world._game, scenario)
            reloading.check_scenario(scenario)
            if report["changed"]:
                return scenario.model_dump(mode="json")


def stopping_everyone(world):
    """The dump of a scenario in which every type is tougher, and has its steps stopped."""
    dumped = world._game.scenario.model_dump(mode="json")
    for spec in dumped["types"].values():
        spec["health"] += 1
        spec["combat"]["poise"] += 1
    return dumped


def play(rng, commands, first, *others):
    for _ in range(commands):
        command, ticks = random_command(rng, first), rng.choice([0, 1, 3, 10])
        for world in (first, *others):
            with contextlib.suppress(CommandError):
                world.command(command)
        if ticks:  # or else the events wait, and a reload must keep them
            events = first.step(ticks)
            assert all(other.step(ticks) == events for other in others)


def assert_same(world, other):
    assert world.digest() == other.digest(), snapshot.differences(world.save(), other.save())


def check_reload(rng, world, dumped, gives_up):
    """Returns the world that goes on. The old one is played with while its successor waits."""
    try:
        successor = reloading.build_ahead(world, dumped)
    except snapshot.SnapshotError:  # `parts` are checked only as a world is built
        with pytest.raises(snapshot.SnapshotError):
            slowly_reloaded(world, Scenario.model_validate(dumped))
        return world
    play(rng, 6, world)
    try:
        reloading.check_actors(world._game, successor.scenario)
    except CommandError:
        return world
    before, slow = world.save(), slowly_reloaded(world, successor.scenario)
    ahead = successor if gives_up or rng.random() < 0.8 else None  # a replay builds nothing ahead
    fast, _ = reloading.apply_edits(world, successor.scenario, None, successor=ahead)
    assert fast.save() == slow.save(), snapshot.differences(fast.save(), slow.save())
    if gives_up:
        successor.give_back()
        assert world.save() == before, snapshot.differences(world.save(), before)
        return world
    play(rng, 3, fast, slow)
    assert fast.step(30) == slow.step(30)
    assert_same(fast, slow)
    return fast
