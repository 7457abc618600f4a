"""What an actor takes to another world, who goes with it, and the exits of a map."""

import msgpack
import pytest
import storeys

from garrison.server import CommandError, World
from garrison.server.storage.crossings import Crossings, waiting
from scenes import Scene, open_ground, scene

KIT = """
[items.seal]
[buffs.haste]
speed = 2
seconds = 10
[traits.brave]
"""
EXIT = {
    "areas": {"door": {"rect": [18, 0, 20, 7]}},
    "exits": {"door": {"world": "there", "at": [10, 3]}},
}


def there(toml=KIT, **details):
    return scene(open_ground(20, 7), toml, **details)


def hall(top_row, exit=None, **details):
    ground = EXIT | {"exits": {"door": EXIT["exits"]["door"] | (exit or {})}}
    drawing = "\n".join([open_ground(20, 3), top_row.ljust(20, "."), open_ground(20, 3)])
    return scene(drawing, ground=ground, **details)


def deliver(source, target):
    """As a server would. Gives the verdicts."""
    parties = [(number, one.party, []) for number, one in waiting(source.world).items()]
    arrive = {"travel": "arrive", "from": "here", "sender": "1", "below": 0, "parties": parties}
    verdicts = Crossings(None).apply(arrive, target.world, {}, 0)
    Crossings(None).apply(
        {"travel": "settle", "name": "here", "verdicts": verdicts}, source.world, {}, 0
    )
    for one in (source, target):
        one.run(0)
    return verdicts


def names(world):
    return sorted(actor["name"] or actor["type"] for actor in world.actors())


def test_an_actor_keeps_what_it_is_and_what_it_has():
    here, target = scene(".A..", KIT), there("[world]\nrate = 10\n" + KIT)
    here.do("set", actor="A", health=37, data={"gold": 5, "title": "Sir"}, stance="crouch", torch=4)
    here.do("arm", actor="A", weapon="rifle")
    here.do("give", actor="A", item="seal")
    here.do("trait", actor="A", trait="brave")
    here.do("buff", actor="A", buff="haste")
    here.run(6)
    before, why = here.actor("A"), here.why("A")
    assert here.do("transfer", actor="A", world="there", at=[9, 3]) == {"ids": [before["id"]]}
    deliver(here, target)

    after = target.actor("A")
    for field in ("name", "type", "side", "health", "weapon", "rounds", "data", "stance", "torch"):
        assert after[field] == before[field], field
    assert (after["x"], after["y"], here.actors()) == (9, 3, [])
    assert [target.why("A")[key] for key in ("items", "traits")] == [why["items"], ["brave"]]
    assert [event["kind"] for event in here.log[-2:]] == ["transferred", "removed"]
    assert (
        target.events("transferred_in")[0].items() >= {"world": "here", "was": before["id"]}.items()
    )
    target.run(3.8)
    assert target.why("A")["buffs"]
    target.run(0.4)
    assert not target.why("A")["buffs"]


def test_what_its_type_gives_is_not_given_again():
    toml = KIT + '[types.soldier]\nitems = ["seal"]\ndata = { gold = 1, rank = 2 }'
    here, target = scene(".A..", toml), there(toml)
    here.do("drop", actor="A", item="seal")
    here.do("set", actor="A", data={"gold": None})
    here.do("arm", actor="A")
    here.do("transfer", actor="A", world="there")
    deliver(here, target)
    assert not target.why("A")["items"]
    assert (target.actor("A")["data"], target.actor("A")["weapon"]) == ({"rank": 2}, "fists")


def test_a_leader_takes_its_band_and_each_rider_its_mount():
    follows = {"leader": "A", "band": "single_file"}
    cast = {"A": {"mount": "horse"}, "B": follows | {"mount": "horse"}, "C": follows}
    here, target = scene("..........\n.A..B..C.D\n..........", **cast), there()
    assert len(here.do("transfer", actor="A", world="there", at=[9, 3])["ids"]) == 5
    deliver(here, target)
    assert (names(here), names(target)) == (["D"], ["A", "B", "C", "horse", "horse"])
    assert not here.events("band")
    assert [target.actor(name)["attachment"] for name in "ABC"] == ["riding", "riding", None]
    target.do("move", actor="A", to=[18, 3])
    target.run(10)
    assert target.at("A")[0] > 17 and target.off("C", "A") < 6


def test_a_follower_goes_alone_and_a_ridden_mount_takes_its_rider():
    here, target = scene(".A..B..C.", B={"leader": "A"}, C={"mount": "horse"}), there()
    here.do("transfer", actor="B", world="there")
    here.do("transfer", actor=here.actor("C")["attached_to"], world="there")
    deliver(here, target)
    assert (names(here), names(target)) == (["A"], ["B", "C", "horse"])
    assert target.actor("C")["attachment"] == "riding"


def test_a_player_takes_its_buddy_and_the_sleeper_that_it_carries():
    here, target = scene(".pA.B....", B={"side": "players"}), there()
    here.do("set", actor="A", unconscious=True)
    here.do("carry", actor="p", target="A")
    here.do("buddy", actor="B", leader="p")
    here.do("transfer", actor="p", world="there", at=[3, 3])
    deliver(here, target)
    assert target.actor("A")["unconscious"] and target.actor("p")["attachment"] == "carrying"
    target.do("move", actor="p", to=[18, 3])
    target.run(20)
    assert target.at("p")[0] > 17 and target.off("B", "p") < 6


@pytest.mark.parametrize(
    ("target", "code", "words"),
    [
        (lambda: there(KIT), "not_found", 'has no type "squire"'),
        (lambda: there('[types.squire]\nextends = "soldier"'), "not_found", 'has no item "seal"'),
        (lambda: scene("A" + open_ground(20, 7)[1:], SQUIRE), "refused", 'named "A" already'),
        (
            lambda: scene("Z" + open_ground(20, 7)[1:], SQUIRE + "\n[limits]\nactors = 2"),
            "limit",
            "full",
        ),
        (lambda: scene("....", SQUIRE), "refused", "has a wall at [9, 3]"),
    ],
)
def test_a_party_that_is_refused_comes_back_whole(target, code, words):
    here, target = scene(".A..B.", SQUIRE, A={"type": "squire"}, B={"leader": "A"}), target()
    here.do("give", actor="A", item="seal")
    before, others = here.actor("A"), target.actors()
    here.do("transfer", actor="A", world="there", at=[9, 3])
    deliver(here, target)
    failed, _ = here.events("transfer_failed")
    assert (failed["code"], failed["was"], failed["actor"]) == (code, before["id"], here.id("A"))
    assert failed["error"].startswith('the world "there" ') and words in failed["error"]
    assert here.at("A") == (before["x"], before["y"]) and here.why("A")["items"] == {"seal": 1}
    assert here.actor("B")["band"] == here.actor("A")["band"]
    assert target.actors() == others


SQUIRE = KIT + '[types.squire]\nextends = "soldier"'


@pytest.mark.parametrize(
    ("change", "code"),
    [
        (lambda party: party | {"version": 2}, "unsupported_version"),
        (lambda party: party | {"travellers": []}, "invalid"),
        (lambda party: party | {"travellers": [party["travellers"][0] | {"leader": 7}]}, "invalid"),
        (lambda party: [party], "invalid"),
    ],
)
def test_a_record_of_another_version_or_shape_is_refused(change, code):
    here, target = scene(".A.."), there()
    here.do("transfer", actor="A", world="there")
    changed = msgpack.packb(change(msgpack.unpackb(waiting(here.world)[1].party)))
    arrive = {
        "travel": "arrive",
        "from": "x",
        "sender": "1",
        "below": 0,
        "parties": [(1, changed, [])],
    }
    assert Crossings(None).apply(arrive, target.world, {}, 0)[0][1] == code
    assert not target.actors()


def test_the_name_of_a_traveller_is_kept_for_it_and_too_many_are_refused():
    here = scene(".A.B.C", "[limits]\ntransfers = 1")
    here.do("transfer", actor="A", world="there")
    with pytest.raises(CommandError, match='"A" is on its way to "there"'):
        here.do("spawn", type="soldier", side="watch", name="A", at=[1, 0.5])
    with pytest.raises(CommandError, match=r"limits.transfers \(1\)"):
        here.do("transfer", actor="B", world="there")
    here.do("set", actor="C", health=0)
    with pytest.raises(CommandError, match="is dead"):
        here.do("transfer", actor="C", world="there")
    assert names(here) == ["B", "C"]


def test_an_exit_takes_whoever_walks_into_it():
    here, target = hall("..A"), there()
    here.do("move", actor="A", to=[19, 3], gait="run")
    here.run_until(lambda: not here.actors(), 10)
    assert here.log[-3].items() >= {"kind": "transferred", "world": "there", "exit": "door"}.items()
    deliver(here, target)
    assert target.at("A") == (10, 3)


@pytest.mark.parametrize("rect", [[18, 0, 20, 1], [18, 0, 30, 1], [18, -20, 20, 1]])
def test_an_exit_works_though_most_of_its_area_is_off_the_map(rect):
    here = scene("..A" + "." * 17, ground=EXIT | {"areas": {"door": {"rect": rect}}})
    here.do("move", actor="A", to=[19, 0.5], gait="run")
    here.run_until(lambda: not here.actors(), 10)
    assert waiting(here.world)


@pytest.mark.parametrize("only", [{"types": ["player"]}, {"sides": ["players"]}])
def test_an_exit_may_be_for_some_alone(only):
    here = hall(
        "..A", only, actors=[{"name": "p", "type": "player", "side": "players", "at": [1, 1]}]
    )
    here.do("relate", sides=["watch", "players"], relation="neutral")
    here.do("move", actor="A", to=[19, 3], gait="run")
    here.do("place", actor="p", at=[19, 6])
    here.run(10)
    assert names(here) == ["A"] and here.at("A")[0] > 18


def test_one_that_comes_into_the_world_within_an_exit_must_step_out_first():
    here, small = hall("..p"), scene("....")
    here.do("place", actor="p", at=[19, 3])
    here.run(0.1)
    deliver(here, small)
    here.run(2)
    assert len(here.events("transferred")) == 1 and here.at("p") == (19, 3)
    for x in (15, 19):
        here.do("place", actor="p", at=[x, 3])
        here.run(0.1)
    assert not here.actors()


def flee(here):
    here.do("make_aware", actor="A", target="p")
    here.run(0.5)
    here.do("place", actor="p", at=[18.2, 3])


def test_a_chaser_follows_its_target_through_with_its_band_and_fights_on():
    here = hall("B..A........p", {"types": ["player"]}, B={"leader": "A"})
    target = there()
    flee(here)
    here.run(0.5)
    deliver(here, target)
    assert (names(here), names(target)) == (["A", "B"], ["p"])
    target.do("place", actor="p", at=[1, 3])  # behind the backs of those who arrive
    here.run_until(lambda: not here.actors(), 8)
    deliver(here, target)
    assert target.knows("A", "p") and not here.events("stuck")
    target.run_until(lambda: target.events("hit"), 8)


@pytest.mark.parametrize("exit", [{"chase": 0}, {"chase": 5}, {"chase_seconds": 1}])
def test_a_chaser_that_is_too_far_or_too_slow_goes_back_to_its_post(exit):
    here = hall("...A........p", exit | {"types": ["player"]})
    flee(here)
    here.run(90)
    assert names(here) == ["A"] and here.off("A", (3.5, 3.5)) < 1


def test_a_chase_and_a_departure_outlast_a_snapshot():
    here = hall("...A........p")
    flee(here)
    here.run(0.5)
    copy = Scene(World.restore(here.save(), audit=True))
    for one in (here, copy):
        one.run(8)
    assert here.digest() == copy.digest() and waiting(copy.world) == waiting(here.world)
    deliver(copy, target := there())
    assert names(target) == ["A", "p"]


@pytest.mark.parametrize(
    ("exit", "fault"),
    [
        ({"area": "dor"}, 'map.exits.door.area: unknown area "dor"'),
        ({"types": ["ghost"]}, 'map.exits.door.types: unknown type "ghost"'),
    ],
)
def test_an_exit_is_checked(exit, fault):
    with pytest.raises(ValueError, match=fault):
        hall("", exit)


def test_a_chaser_under_an_exit_takes_the_stairs_to_it():
    ground = {
        "areas": {"door": {"rect": [12, 3, 14, 6], "heights": [2, 4]}},
        "exits": {"door": EXIT["exits"]["door"] | {"types": ["player"]}},
    }
    here = storeys.hall(storeys.guard(storeys.DOWN, "A"), storeys.player([10.5, 4.5, 3]), **ground)
    here.do("make_aware", actor="A", target="p")
    here.run(0.2)
    here.do("place", actor="p", at=storeys.UP)
    here.run(0.5)
    assert names(here) == ["A"]
    here.run_until(lambda: here.z("A") > 2.9, 10)
    here.run_until(lambda: not here.actors(), 10)


def test_a_very_long_timer_travels():
    here, target = scene(".A.."), there()
    with here.world._entered():
        here.world._game.actor("A").start_timer("once only", 10_000_000)
    here.do("transfer", actor="A", world="there")
    deliver(here, target)
    with target.world._entered():
        assert target.world._game.actor("A").timer_running("once only")
