"""`compact` gives what the other encodings do, and frames are the same however they are made."""

import math
import random

import msgpack
import pytest
from watching import Watcher

from garrison.native import set_threads
from garrison.native.logged_events import event_shapes
from garrison.native.published import Published, Relay
from garrison.protocol.messages import Subscribe
from garrison.server import World
from garrison.server.net.subscription import Subscription, frame_interval
from garrison.systems.core.events import NATIVE_KINDS
from scenes import open_ground, scene


@pytest.mark.parametrize(
    ("name", "npcs", "view"),
    [
        ("skirmish", 200, {}),
        ("skirmish", 200, {"area": [0, 0, 40, 40], "fields": ["y", "look", "health"]}),
        ("keep", None, {"extra_fields": ["velocity_x", "pitch"]}),
        ("pit", None, {}),
    ],
)
def test_it_gives_the_actors_of_packed_and_the_events_of_the_python_api(name, npcs, view):
    world = World.load(name, npcs=npcs)
    plain = Watcher(world, **view)
    packed, compact = (
        Watcher(world, beside=plain, encoding=one, **view) for one in ("packed", "compact")
    )
    for turn in range(70):
        events = plain.step(1 + turn % 11)
        frames = [one.look(scans=one is plain) for one in (plain, packed, compact)]
        assert compact.mirror.actors == packed.mirror.actors
        assert compact.mirror.things == packed.mirror.things
        assert frames[0]["events"] == frames[1]["events"] == frames[2]["events"]
        assert "area" in view or frames[2]["events"] == events
    assert sum(map(len, compact.sent)) < sum(map(len, packed.sent))


def test_every_event_that_c_raises_has_a_shape_and_keeps_its_digits():
    assert [shape["kind"] for shape in event_shapes()] == [*NATIVE_KINDS, "spawned"]
    world = scene("p....q" + open_ground(20, 3)[6:], actors=[])
    watcher = Watcher(world, encoding="compact")
    # Halves, which a product with 10,000 would round the other way.
    for amount in (0.00005, 0.00015, 0.03125, 1.00005, 2.67505, 0.28125):
        world.command({"do": "damage", "target": "p", "amount": amount})
    events = watcher.step()
    assert len(events) >= 6 and watcher.look()["events"] == events


def test_a_far_jump_and_a_reused_row_are_followed():
    world = scene("p" + open_ground(400, 3)[1:])
    watcher, spawn = Watcher(world, encoding="compact"), {"do": "spawn", "type": "player"}
    watcher.look()
    for x in (1.0, 1.4, 1.8, 1.83, 3.1, 4.37, 300.0, 300.0, 299.99, 2.0):
        world.command({"do": "place", "actor": "p", "at": [x, 1.5]})
        other = world.command(spawn | {"side": "a", "at": [350, 1]})["id"]
        watcher.look()
        assert watcher.mirror.named("p")["x"] == x and len(watcher.mirror.actors) == 2
        assert other in watcher.mirror.actors
        world.command({"do": "remove", "actor": other})


def views_of(source, count):
    def view(i):
        area = [i * 3, 0, i * 3 + 30, 60] if i % 4 else None
        budget = 3000 if i % 5 == 0 else None
        return Subscribe(encoding=("plain", "packed", "compact")[i % 3], area=area, budget=budget)

    return [Subscription(source, view(i), 0, None) for i in range(count)]


def test_threads_and_a_relayed_state_write_the_same_frames():
    world = World.load("skirmish", npcs=200)
    watcher, replication = Watcher(world), world._game.core.replication
    source, relay = watcher.audience.source, Relay(replication.published)
    copy = source._replace(state=Published.empty(replication.layout))
    copy.state.read_relay(relay.write())
    sets = [(1, views_of(source, 40)), (3, views_of(source, 40)), (1, views_of(copy, 40))]
    try:
        for turn in range(25):
            watcher.step(3)
            world.command({"do": "set", "actor": world.actors()[0]["id"], "data": {"n": turn}})
            replication.scan()
            copy.state.read_relay(relay.write())
            written = []
            for threads, views in sets:
                set_threads(threads)
                watcher.sent.clear()
                watcher.audience.send_frames([(watcher, view) for view in views], whole=False)
                written.append(list(watcher.sent))
            assert written[0] == written[1] == written[2] and len(written[0]) == 40
    finally:
        set_threads(1)


def test_each_of_a_crowd_gets_its_own_frame_with_just_the_events_in_its_view():
    rng = random.Random(3)
    spots = [(rng.randrange(2, 198) + 0.5, rng.randrange(2, 98) + 0.5) for _ in range(150)]
    actors = [
        {"name": f"a{i}", "type": "player", "side": "a", "at": list(at)}
        for i, at in enumerate(spots)
    ]
    world = scene(open_ground(200, 100), actors=actors)
    first = Watcher(world)
    first.step()
    crowd = [Watcher(world, beside=first, follow=f"a{i}", radius=20.3) for i in range(40)]
    ids = [world.query({"what": "actor", "actor": one["name"]})["id"] for one in actors]
    for count in (1, 3, 4, 63, 64, 65, 150):
        struck = rng.sample(range(len(spots)), count)
        for i in struck:
            world.command({"do": "damage", "target": ids[i], "amount": 1})
        first.step()
        world._game.core.replication.scan()
        first.audience.send_frames([(one, one.subscription) for one in crowd], whole=False)
        for one, at in zip(crowd, spots, strict=False):
            events = msgpack.unpackb(one.sent[-1][4:])["events"]
            near = [ids[i] for i in struck if math.dist(spots[i], at) <= 21.3]
            assert [event["target"] for event in events if event["kind"] == "hit"] == near


def test_a_frame_shows_the_published_state_and_not_the_world():
    world = scene("p" + open_ground(20, 3)[1:])
    watcher = Watcher(world)
    world.command({"do": "set", "actor": "p", "health": 1, "data": {"a": 1}})
    world.command({"do": "remove", "actor": "p"})
    (actor,) = watcher.look(scans=False)["entered"]
    assert (actor["name"], actor["health"], actor["data"]) == ("p", 100, {})


@pytest.mark.parametrize(
    ("rate", "ticks"), [(None, 1), (99, 1), (23, 1), (20, 2), (12, 3), (10, 3), (7, 4), (0.1, 300)]
)
def test_a_rate_is_rounded_to_the_nearest_that_is_even(rate, ticks):
    assert frame_interval(30, rate) == ticks
