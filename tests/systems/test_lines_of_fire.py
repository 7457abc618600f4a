"""Shooters test the line or the arc that they will really use."""

import pytest
from fights import arena, mob, npcs, said

from scenes import walked


def low_wall(tall):
    return {
        "legend": {"L": {"blocked": True, "opaque": True, "tall": tall}},
        "patches": [{"rect": [14, 11, 15, 20], "glyph": "L"}],
    }


@pytest.mark.parametrize(
    "own",
    [{"extends": "archer", "weapon": {"aim_point": 0.5}}, {"extends": "bombardier"}],
    ids=["aims at the belly", "lobs"],
)
def test_a_low_wall_does_not_take_every_shot(own):
    fight = arena(own, ground=low_wall(1.25))
    fight.run(25)
    assert said(fight, "hit", "target", "A").count(fight.id("p")) >= 3


GRENADIER = {"extends": "bombardier", "weapon": {"blast": 4}}


def test_a_blast_spares_friends():
    fight = arena(GRENADIER, away=15, others=[mob(3, at=(17.5, 15.5))])
    fight.run(25)
    assert set(said(fight, "hit", "target", "A")) <= {fight.id("p")} and len(npcs(fight)) == 4


def test_a_blast_spares_the_shooter():
    fight = arena(GRENADIER, away=3)
    whole = fight.actor("A")["health"]
    fight.run(15)
    assert fight.actor("A")["health"] == whole and fight.events("hit", "A")


def test_one_that_holds_and_fires_stands_still_while_it_has_a_line():
    fight = arena({"extends": "archer"}, away=15)
    assert walked(fight.track("A", 10)) < 0.1 and len(fight.events("attack", "A")) >= 3
