"""A subscription's budget of bytes."""

from collections import Counter

import pytest
from watching import Watcher

from garrison.server import World
from scenes import open_ground, scene


@pytest.mark.parametrize(
    ("encoding", "budget"), [("compact", 6000), ("packed", 7000), ("plain", 60_000)]
)
def test_it_is_kept_nobody_starves_and_a_whole_frame_makes_the_mirror_exact(encoding, budget):
    world = World.load("skirmish", npcs=300)
    world.step(150)
    free = Watcher(world, encoding=encoding, events=["died"])
    held = Watcher(world, beside=free, encoding=encoding, events=["died"], budget=budget)
    stale, longest = Counter(), 0
    for _ in range(81):
        assert free.look()["events"] == held.look(scans=False)["events"]
        behind = [
            id for id, true in free.mirror.actors.items() if held.mirror.actors.get(id) != true
        ]
        stale = Counter({id: stale[id] + 1 for id in behind})
        longest = max(longest, *stale.values(), 0)
        assert held.mirror.actors.keys() <= free.mirror.actors.keys()
        free.step(3)
    spent, wanted = (sum(map(len, one.sent[1:])) / 8 for one in (held, free))
    assert 0.9 * budget < spent <= 1.02 * budget < 0.7 * wanted
    assert 1 < longest < 40
    free.look(), held.look(whole=True)
    assert held.mirror.actors == free.mirror.actors


def counted(world, names, **view):
    """How often each of these is sent, while all of them move all the time."""
    watcher, sent = Watcher(world.world, encoding="compact", events=[], **view), Counter()
    homes = {name: world.at(name) for name in names}
    watcher.look()
    for turn in range(300):
        watcher.step()
        for name, (x, y) in homes.items():
            world.do("place", actor=name, at=[x, y + 0.3 * (turn % 7) / 7 + turn / 1000])
        sent.update(watcher.mirror.actors[one["id"]]["name"] for one in watcher.look()["changed"])
    return sent


def test_the_followed_the_near_and_the_fighting_are_sent_most_and_a_tiny_budget_starves_none():
    crowd = {f"n{i}": [30 + 2 * i, 3] for i in range(10)}
    places = {"me": [1, 1], "near": [3, 1], "far": [70, 1], "foe": [72, 3]} | crowd
    actors = [
        {"name": name, "type": "player", "side": "a", "at": at} for name, at in places.items()
    ]
    actors.append({"name": "fighter", "type": "soldier", "side": "b", "at": [70, 5]})
    for budget in (2100, 1):
        world = scene(open_ground(80, 8), actors=actors)
        world.do("attack", actor="fighter", target="foe")
        world.do("set", actor="foe", health=1e6)
        sent = counted(world, [*places, "fighter"], follow="me", radius=99, budget=budget)
        assert sent["me"] >= 299 and sent["near"] > 3 * sent["far"] > 0
        assert sent["fighter"] > 2 * sent["far"]
