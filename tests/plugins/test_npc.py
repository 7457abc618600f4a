"""What a plugin's step can ask of its NPC, and what comes of asking badly."""

import inspect
import math
import random

import pytest

from garrison.components.reserved_names import RESERVED
from garrison.server import World
from garrison.server.tools import surface
from garrison.systems.facade.part import Part
from garrison.systems.steps import Done, Push, Step, StepTuning, Wait, step
from scenes import SMALLER, Scene, load_text, scene
from wire import using

NODES = {
    "nodes": {
        "bed": {"at": [8.5, 0.5]},
        "anvil": {"at": [5.5, 0.5], "tags": ["work"], "action": "hammer"},
        "bench": {"at": [2.5, 0.5], "tags": ["work"]},
    }
}


def doing(act, drawing="S.........", toml="", **details):
    """A scene in which S has just run `act` as a step. `world.gave` is what `act` returned."""
    gave = []

    @step("probe")
    class Probe(Step[StepTuning]):
        def start(self, npc):
            if npc.name == "S":
                gave.append(act(npc))
            return Wait()

    world = scene(drawing, toml + using("probe"), ground=NODES, **details)
    world.run(0.1)
    world.gave = gave[0] if gave else world.events("step_failed")[0]["error"]
    return world


def names(found):
    return [one.name for one in found]


def test_a_step_goes_to_a_node_by_its_name():
    world = doing(lambda npc: npc.go_to("bed"))
    world.run(10)
    assert world.off("S", (8.5, 0.5)) < 0.1


def test_a_step_finds_nodes_by_name_and_by_tag():
    anvil, work = doing(lambda npc: (npc.nodes.get("anvil"), npc.nodes.tagged("work"))).gave
    assert (anvil.at, anvil.action, sorted(names(work))) == (
        (5.5, 0.5),
        "hammer",
        ["anvil", "bench"],
    )
    with pytest.raises(AttributeError):
        anvil.at = (0, 0)


def test_a_step_lists_the_nodes_near_nearest_first():
    gave = doing(lambda npc: (npc.nodes.near(6), npc.nodes.near(4, "work", (8, 0.5)))).gave
    assert list(map(names, gave)) == [["bench", "anvil"], ["anvil"]]


def test_a_step_lists_the_other_actors_near():
    world = doing(lambda npc: (npc.actors_near(3), npc.actors_near(1, (9, 0.5))), "S.T......U")
    assert list(map(names, world.gave)) == [["T"], ["U"]]


def test_a_step_reads_the_hour_and_variables():
    toml = "population = { hour = 9 }\nvariables = { curfew = true }\n"
    hour, curfew = doing(lambda npc: (npc.game.hour, npc.game.variable("curfew")), toml=toml).gave
    assert round(hour) == 9 and curfew is True


def test_a_node_is_held_until_the_step_ends():
    world = doing(lambda npc: npc.nodes.hold("anvil"), "S.T.......")
    other = world._game.actor("T")
    assert world.gave and names(other.nodes.free("work")) == ["bench"]
    world.do("suspend", actor="S")
    assert len(other.nodes.free("work")) == 2
    with pytest.raises(RuntimeError, match="can be held only from"):
        world._game.actor("S").nodes.hold("anvil")


def test_enemies_are_ignored_beyond_a_distance_until_the_entry_ends():
    world = doing(lambda npc: npc.ignore_enemies_beyond(2), "S......p..")
    world.run(3)
    assert world.actor("S")["target"] is None
    world.do("switch", actor="S", entry="probe", on=False)
    world.run(3)
    assert world.actor("S")["target"] == world.id("p")


@pytest.mark.parametrize(
    ("act", "error"),
    [
        (lambda npc: npc.go_to("bad"), 'unknown node "bad"'),
        (lambda npc: npc.go_to((math.nan, 0)), "go_to needs finite numbers"),
        (
            lambda npc: npc.go_to("bed", "fly"),
            "unknown gait 'fly': it should be one of creep, walk",
        ),
        (lambda npc: npc.act("bow", math.inf), "seconds should be finite"),
        (lambda npc: npc.nodes.near(math.nan), "radius should be finite"),
        (lambda npc: npc.duties.set_post((0, math.inf)), "a point should be two finite numbers"),
        (lambda npc: npc.map.random_point("moon"), 'unknown area "moon"'),
        (lambda npc: npc.go_to_actor(npc.id), "an actor should be an Npc, not int"),
        (lambda npc: npc.disturbance.at, "has no disturbance"),
        (lambda npc: npc.pack.post, "is in no pack"),
    ],
)
def test_a_bad_argument_says_what_is_wrong(act, error):
    assert error in doing(act).gave


def test_an_actor_that_has_been_removed_is_refused():
    world = doing(lambda npc: npc.find_actor("T"), "S.T.......")
    npc, gone = world._game.actor("S"), world.gave
    world.do("remove", actor="T")
    assert npc.find_actor(gone.id) is None
    for act in (lambda: npc.go_to_actor(gone), lambda: gone.duties, lambda: gone.keep_steady(1)):
        with pytest.raises(LookupError, match="has left the world"):
            act()


# Those of the entity have tests of their own, and `emit` takes a declared event.
NOT_FUZZED = ("get", "add", "remove", "set_condition", "emit")
ODD = (
    math.nan,
    math.inf,
    -math.inf,
    1e300,
    -1,
    0,
    2**70,
    None,
    "",
    "\ud800",
    (),
    (math.nan, 1),
    {1},
)


def argument(rng, npc, others, parameter):
    """Mostly of the right type, so that the call gets past its first check."""
    hint, game = str(parameter.annotation), npc.game
    if rng.random() < 0.15:
        return rng.choice(ODD)
    if "Npc" in hint:
        return rng.choice([npc, *others])
    if parameter.name in ("node", "console", "area"):
        return rng.choice(
            ["", *(game.places.areas if parameter.name == "area" else game.places.nodes)]
        )
    if "Sequence" in hint:
        return rng.choice([npc.position, (rng.uniform(-50, 200), rng.uniform(-50, 200))])
    if "bool" in hint:
        return rng.random() < 0.5
    if "float" in hint or "int" in hint:
        return rng.choice([0, 1, 3, 40, -5, 999_999])
    return rng.choice(["run", "work", "evade", "melee", "slow_fire", "stay", "orbit", "fireball"])


def call_at_random(rng, npc, others):
    owner = rng.choice([npc, npc, npc, npc, *others])
    while True:
        name = rng.choice([one for one in surface.MEMBERS[type(owner)] if one not in NOT_FUZZED])
        member = getattr(owner, name)
        if not isinstance(member, Part):
            break
        owner = member
    if inspect.ismethod(member):
        parameters = inspect.signature(member).parameters.values()
        member(*(argument(rng, npc, others, parameter) for parameter in parameters))


def wild(scenario, act):
    """A shipped scenario in which, every two seconds, each fighter runs `act` above all else."""

    @step("wild")
    class Wild(Step[StepTuning]):
        def start(self, npc):
            return act(npc)

    trees = World.load(scenario, npcs=SMALLER.get(scenario))._game.scenario.trees
    first = {name: tree.entries[0].label for name, tree in trees.items()}
    text = f'extends = "{scenario}"\n[trees.common]\n'
    text += f'add = [{{ step = "wild", cooldown = 2, before = "{first["common"]}" }}]'
    return Scene(load_text(text, npcs=SMALLER.get(scenario), audit=True))


@pytest.mark.parametrize("scenario", ["stealth", "dungeon", "frontier", "brawl"])
def test_no_call_with_any_argument_harms_the_world(scenario):
    rng, others, calls = random.Random(1), [], []

    def act(npc):
        for _ in range(20):
            try:
                call_at_random(rng, npc, others)
                calls.append(True)
            except (ValueError, TypeError, LookupError, RuntimeError, OverflowError):
                calls.append(False)
        return Done("has been wild")

    world = wild(scenario, act)
    for _ in range(6):
        others += rng.sample([actor for actor in world._game.actors if actor.alive], 3)
        world.do("damage", target=others[-1].id, amount=1e6)
        world.do("remove", actor=others[-2].id)
        world.run(2)
        assert World.restore(world.save()).digest() == world.digest()
    assert calls.count(True) > 200 and calls.count(False) > 50
    # A mount's step can put a rider on that mount, which resets the mount's tree.
    errors = {event["error"] for event in world.events("step_failed")}
    assert errors <= {"RuntimeError: the step wild did something that reset its own NPC's tree"}


def test_any_shipped_step_may_be_pushed_without_what_it_needs():
    rng, pushed = random.Random(1), []

    def act(npc):
        pushed.append(rng.choice(sorted(RESERVED["step"])))
        return Push(pushed[-1], meanwhile=Wait(seconds=1))

    world = wild("skirmish", act)
    world.run(20)
    assert set(pushed) == RESERVED["step"]
    assert World.restore(world.save()).digest() == world.digest()
