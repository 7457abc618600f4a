"""A plugin's target select is obeyed."""

import pytest

from garrison.server import World
from garrison.systems.plugins import PluginError, select
from scenes import Scene, scene

FIELD = """
    ..........q.
    S..p........
    ..........r.
"""
USING = """
[types.soldier]
health = 1e5
targeting = {{ selects = ["scripted", "combat_threat", "{}"] }}
[types.player]
health = 1e4
"""


def weakest(npc):
    return min(npc.enemies(), key=lambda enemy: (enemy.health, enemy.id), default=None)


def target(world):
    return world.actor("S")["target"], world.why("S")["select"]


def test_its_pick_stands_against_any_threat_and_follows_its_answer():
    select("weakest", before="combat_threat")(weakest)
    world = scene(FIELD, USING.format("weakest"))
    world.do("set", actor="p", health=5000)
    world.run(2)
    assert target(world) == (world.id("p"), "weakest")
    # It was the top threat too. Now another is.
    for _ in world.ticks(3):
        world.do("damage", target="S", amount=10, by="q")
        assert target(world) == (world.id("p"), "weakest")
    assert world.why("S")["threats"][0]["name"] == "q"
    restored = Scene(World.restore(world.save(), audit=True))
    for one in (world, restored):
        one.do("make_aware", actor="S", target="r")
        one.do("set", actor="r", health=900)
        one.run(0.3)
        assert target(one) == (one.id("r"), "weakest")
        one.run_until(lambda one=one: one.actor("r")["health"] < 900, 10)
    assert restored.digest() == world.digest()


def test_a_higher_select_wins_and_none_leaves_it_to_a_lower():
    select("weakest", before="combat_threat")(weakest)
    select("nobody", before="scripted")(lambda npc: None)
    world = scene(FIELD, USING.format('weakest", "nobody'))
    world.do("attack", actor="S", target="q")
    world.run(1)
    assert target(world) == (world.id("q"), "scripted")


def test_it_may_pick_an_actor_that_the_npc_has_not_sensed_until_it_stops():
    wanted = ["p"]
    select("bounty", before="combat_threat")(
        lambda npc: npc.game.actor(wanted[0]) if wanted else None
    )
    world = scene("S.#......\n..#..p...\n.........", USING.format("bounty"))
    world.run(0.3)
    assert target(world) == (world.id("p"), "bounty")
    world.run_until(lambda: world.events("hit", "S"), 15)
    wanted.clear()
    world.do("place", actor="p", at=[0.5, 0.5])
    world.do("forget", actor="p")
    world.run(1)
    assert target(world)[0] is None


def test_a_type_that_does_not_name_it_never_asks():
    asked = []
    select("curious", before="scripted")(asked.append)
    world = scene(FIELD)
    world.run(2)
    assert not asked and target(world)[1] == "combat_threat"


@pytest.mark.parametrize("pick", [lambda npc: 1 / 0, lambda npc: "p"])
def test_one_that_raises_is_switched_off_and_the_next_takes_over(pick):
    select("clumsy", before="combat_threat")(pick)
    world = scene(FIELD, USING.format("clumsy"))
    world.run(2)
    assert [one["what"] for one in world.events("plugin_failed")] == ["select"]
    assert target(world) == (world.id("p"), "combat_threat")


def test_a_place_that_does_not_exist_is_refused():
    select("lost", before="combat_treat")(weakest)
    with pytest.raises(PluginError, match=r'the select "lost": unknown select.*combat_threat'):
        scene(FIELD)


def test_a_dungeon_pack_goes_past_a_nearer_enemy_to_the_pick():
    select("bounty", before="combat_threat")(lambda npc: npc.game.actor("q"))
    rows = ["." * 20] * 20
    rows[5], rows[15] = "." * 7 + "p" + "." * 12, "." * 15 + "q" + "." * 4
    toml = USING.format("bounty").replace("types.soldier", "types.gnawer")
    world = scene("\n".join(rows), toml)
    world.do("spawn_pack", creatures=["gnawer", "gnawer"], side="rats", at=[5.5, 5.5])
    world.run(30)
    assert {one["target"] for one in world.events("attack")} == {world.id("q")}
