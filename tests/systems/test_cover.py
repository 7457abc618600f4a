"""Gunmen among crates, with no nodes placed."""

import math
import random

import pytest
from fights import ENDLESS, npcs, put

from scenes import open_ground, scene

LOW = {"L": {"blocked": True, "opaque": True, "tall": 1.1}}
HERO = (30.6, 20.5)


def firefight(seed, count=4, toml="", crates=None):
    rng, patches = random.Random(seed), []
    while crates is None and len(patches) < 36:
        x, y = rng.randrange(2, 46), rng.randrange(2, 36)
        wide, deep = rng.choice([(1, 3), (3, 1), (2, 2), (1, 2)])
        if math.dist((x, y), HERO) > 5 and math.dist((x, y), (12, 20)) > 4:
            patches.append([x, y, x + wide, y + deep])
    rects = [*(crates or patches), [29, 19, 30, 22]]
    return scene(
        open_ground(50, 40),
        f"types.player.health = {ENDLESS}\n{toml}",
        seed=seed,
        ground={"legend": LOW, "patches": [{"rect": rect, "glyph": "L"} for rect in rects]},
        actors=[
            {"name": "g", "type": "rifleman", "side": "watch", "at": [12, 20.5], "count": count},
            {"name": "p", "type": "player", "side": "players", "at": HERO, "heading": 180},
        ],
    )


def is_behind_cover(fight, npc):
    line = {"from": [*fight.at("p"), 1.6], "to": [npc["x"], npc["y"], 0.75]}
    return not fight.query({"what": "line"} | line)["clear"]


def spread(fight):
    bearings = [math.atan2(one["y"] - HERO[1], HERO[0] - one["x"]) for one in npcs(fight)]
    return math.degrees(max(bearings) - min(bearings))


@pytest.mark.parametrize("seed", [11, 12, 13])
def test_gunmen_keep_to_cover_and_go_round(seed):
    fight, covered, widest = firefight(seed), [], 0
    for tick in fight.ticks(30):
        if tick % 10 == 0:
            covered += [is_behind_cover(fight, npc) for npc in npcs(fight)]
            widest = max(widest, spread(fight) * (tick <= 20 * fight.rate))
    assert sum(covered) >= 0.7 * len(covered) and widest >= 60
    assert len(fight.events("hit")) > 8


def test_a_gunman_ducks_between_shots_and_rises_to_fire():
    fight, stances = firefight(1, 1, crates=[[15, 19, 16, 22]]), []
    fight.run(4)
    for _ in fight.ticks(20):
        stances.append(fight.actor("g")["stance"])
        if any(shot["tick"] == fight.tick for shot in fight.events("attack", "g")):
            assert stances[-1] == "stand"
    assert stances.count("crouch") > 0.6 * len(stances) and len(fight.events("attack", "g")) >= 4


def test_cover_that_is_flanked_is_left():
    fight = firefight(1, 1, crates=[[15, 19, 16, 22], [10, 24, 13, 25]])
    fight.run(5)
    assert is_behind_cover(fight, fight.actor("g"))
    before = fight.at("g")
    fight.do("move", actor="p", to=[12, 36], gait="run")
    fight.run(12)
    assert fight.off("g", before) > 1.5 and is_behind_cover(fight, fight.actor("g"))


def test_a_player_that_keeps_its_head_down_is_gone_round_and_shot():
    fight = firefight(11)
    fight.run(2)
    put(fight, "p", *HERO, stance="crouch")
    fight.run(1)
    fight.log.clear()
    fight.run_until(lambda: fight.events("hit"), 25)


def test_a_type_can_do_without_cover():
    fight = firefight(11, toml="types.rifleman.cover.use = 'never'")
    assert "take_cover" not in fight.story("g-1", 8)
