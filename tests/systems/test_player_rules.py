"""What a player's own commands may reach, how often, and what their refusals give away."""

import pytest

from garrison.systems.core import CommandError
from scenes import open_ground, scene


def refusal(world, verb, **fields):
    with pytest.raises(CommandError) as raised:
        world.world._command_as("p", {"do": verb, **fields})
    return raised.value.message


def test_a_door_is_not_worked_from_another_floor_or_through_a_wall():
    doors = {"doors": {"gate": {"at": [2.5, 0.5, 0], "state": "closed"}}}
    world = scene("....\n####\n..p.", ground=doors, floors={4: "....\n....\n...."})
    for at in ([2.5, 2.5, 0], [2.5, 0.5, 4]):
        world.do("place", actor="p", at=at)
        assert "within reach" in refusal(world, "door", door="gate", state="open")
    world.do("place", actor="p", at=[0.5, 0.5, 0])
    assert world.world._command_as("p", {"do": "door", "door": "gate", "state": "open"})


def test_one_stealth_kill_must_end_before_the_next():
    facing_away = {"heading": 0}
    world = scene(".A\npB", A=facing_away, B=facing_away, p={"at": [0.6, 1]})
    kill = {"do": "context_action", "action": "stealth_kill"}
    world.world.step()
    world.world._command_as("p", kill | {"target": "A"})
    for cancel in (
        {"do": "steer"},
        {"do": "place", "at": [0.6, 1]},
        {"do": "move", "to": [0.6, 1]},
    ):
        world.world._command_as("p", cancel)
        world.world.step(2)
        assert "last action" in refusal(world, "context_action", action="stealth_kill", target="B")


def test_a_player_cannot_seize_or_rob_another_and_a_scenario_can_refuse_more():
    world = scene("pq", '[players]\nrefused = ["block"]\n[items.coin]')
    assert "another player" in refusal(world, "carry", target="q", shield=True)
    assert "another player" in refusal(world, "steal", target="q", item="coin")
    assert "not for the role player" in refusal(world, "block")


def test_a_refusal_names_nothing_that_the_player_has_not_found():
    ground = {"nodes": {"secret_stash": {"at": [9, 1]}}}
    world = scene("p........S\n" + open_ground(10, 1), "[items.coin]\n[items.key]", ground=ground)
    world.do("give", actor="S", item="key")
    assert "secret_stash" not in refusal(world, "move", to="secret") + refusal(
        world, "move", to="x"
    )
    assert len({refusal(world, "steal", target="S", item=item) for item in ("coin", "key")}) == 1


def test_a_far_door_or_drop_gets_the_answer_of_one_that_is_not_there():
    doors = {"doors": {"gate": {"at": [7.5, 1.5], "state": "closed"}}}
    world = scene("p........q\n" + open_ground(10, 1), "[items.coin]", ground=doors)
    world.do("give", actor="q", item="coin")
    world.do("drop", actor="q", item="coin")
    (coin,) = (one["id"] for one in world.query({"what": "things"}) if one["kind"] == "drop")
    assert len({refusal(world, "pick_up", thing=thing) for thing in (coin, coin + 1)}) == 1
    ways = {"door": "gate"}, {"door": "other"}, {"at": [7.5, 1.5]}, {"at": [5.5, 1.5]}
    assert len({refusal(world, "door", state="open", **way) for way in ways}) == 1
    world.do("place", actor="p", at=[8.5, 0.5])
    assert world.world._command_as("p", {"do": "pick_up", "thing": coin}) == {}


def test_by_senses_nothing_may_be_chased_since_the_body_would_show_where_it_hides():
    assert scene("p..S").world._command_as("p", {"do": "attack", "target": "S"}) == {}
    world = scene("p..S", '[players]\nsees = "senses"')
    assert "chased" in refusal(world, "attack", target="S") and "chased" in refusal(
        world, "move", target="S"
    )
