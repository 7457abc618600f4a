"""The NPC update runs in its order, and each of its passes does only its own job."""

import itertools
from collections import defaultdict

import esper

from scenes import scene

ORDER = [
    "target",
    "aim",
    "movement",
    "plan",
    "avoidance",
    "services",
    "morale",
    "talk",
    "markers",
    "context",
]
FIELDS = {
    "target": ["target"],
    "aim": ["look"],
    "plan": ["step"],
    "avoidance": ["x", "y"],
    "morale": ["morale"],
    "markers": ["icon", "detection"],
    "context": ["context"],
}
# Walkers open doors as they steer.
EVENTS = {"door": "movement", "called_for_help": "services", "talk": "talk"}
YARD = """
    ......#.............
    .D....+.............
    ......#.............
    ####################
    ....................
    .A.B............p...
    ....................
"""


class Probe(esper.Processor):
    """Notes what an observer would see change while the system before it ran."""

    def __init__(self, watcher, place):
        self.watcher, self.place = watcher, place

    def process(self):
        self.watcher.look(self.place)


class Watcher:
    def __init__(self, world):
        self.world, self.places = world, defaultdict(set)
        self.actors, self.seen = world.actors(), 0
        with world._entered():
            for place, system in enumerate(world._game.systems.values()):
                esper.add_processor(Probe(self, place), system.priority)

    def look(self, place):
        before, self.actors = self.actors, self.world.actors()
        for was, now in zip(before, self.actors, strict=True):
            for effect, fields in FIELDS.items():
                if place is not None and any(was[field] != now[field] for field in fields):
                    self.places[effect].add(place)
        self.world._game.events.gather()
        events = self.world._game.events.waiting.events()
        for event in events:
            if event["seq"] > self.seen and event["kind"] in EVENTS:
                self.places[EVENTS[event["kind"]]].add(place)
        self.seen = max([self.seen, *(event["seq"] for event in events)])


def test_each_effect_comes_in_one_place_of_a_tick_and_in_order():
    world = scene(YARD, "[types.player]\nhealth = 1e6", A={"heading": 30})
    world.do("move", actor="D", to=[12, 1.5])
    world.do("morale", actor="B", add=-0.2)
    watcher = Watcher(world.world)
    world.run(5)
    places = [sorted(watcher.places[effect]) for effect in ORDER]
    assert all(len(found) == 1 for found in places), dict(zip(ORDER, places, strict=True))
    assert all(first < second for first, second in itertools.pairwise(places)), places


def test_an_npc_turns_to_its_target_and_starts_its_step_in_the_tick_that_it_takes_it():
    world = scene("A.......\n........\n........\np.......", A={"heading": 0})
    world.do("make_aware", actor="A", target="p")
    before = world.actor("A")
    world.run_until(lambda: world.actor("A")["target"], 1)
    now = world.actor("A")
    assert now["look"] != before["look"] and now["step"] != before["step"]


def test_a_step_that_stops_an_npc_has_it_brake_in_that_very_tick():
    world = scene("A" + "." * 20)
    world.do("move", actor="A", to=[20, 0.5], gait="run")
    before, at = world.track("A", 1)[-2:]
    world.do("animate", actor="A", action="bow")
    world.step()
    assert world.doing("A") == "animate" and world.off("A", at) < 0.85 * (at[0] - before[0])


def test_a_line_and_an_icon_show_in_the_tick_of_their_cause():
    world = scene("A......p")
    world.run_until(lambda: world.actor("A")["target"], 5)
    tick, level = world.tick, world.actor("A")["alertness"]
    assert [one["tick"] for one in world.events("talk") if one["line"] == "spotted"] == [tick]
    assert (
        world.actor("A")["icon"]
        == world.query({"what": "types"})["soldier"]["alertness"]["icons"][level]
    )
