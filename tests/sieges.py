"""Sieges for tests.

`python tests/sieges.py SEEDS [ARMY...]` prints how they end over that many seeds.
"""

import math
import sys
from collections import Counter
from functools import partial

from battles import army, group, groups

from garrison.config.maps.city_walls import outline, point_in_polygon
from scenes import Scene, load_text, toml_value

GARRISON = [group("soldier", 20)] * 2 + [group("pikeman", 20)] + [group("archer", 15)] * 2
FOOT, BOWS = group("soldier", 30), group("archer", 30)
RAM, TOWER = (group("soldier", 30, equipment=kind) for kind in ("ram", "tower"))
GUNS = [group("catapult", 3), group("culverin", 2)]
# Each has about four times the garrison's 90 figures, but for the last.
ARMIES = {
    "mixed": [
        RAM,
        TOWER,
        TOWER,
        *[FOOT] * 5,
        BOWS,
        BOWS,
        group("knight", 40),
        *GUNS,
        group("giant", 1),
        group("flyer", 14),
    ],
    "foot": [FOOT] * 12,
    "knights": [group("knight", 30)] * 12,
    "towers": [TOWER] * 12,
    "artillery": [*GUNS, *[FOOT] * 11, group("soldier", 25)],
    "even": [
        group("soldier", 20, equipment="ram"),
        group("soldier", 20, equipment="tower"),
        group("soldier", 20),
        *[group("archer", 15)] * 2,
    ],
}
TOWN = {
    "walls": [[[90, 10], [140, 10], [140, 110], [90, 110], [90, 10]]],
    "gates": [{"at": [90, 60]}],
}
STEADY = "battles.collapse = 0\n"
WATCHED = ("battle_over", "entry_point", "step_failed")


def besiegers(*groups, commander="ai", **more):
    return army("red", *groups, commander=commander, role="attacker", **more)


def garrison(*groups, commander="ai", **more):
    return army(
        "blue",
        *(groups or [group(count=4, at=[130, 20])]),
        commander=commander,
        role="defender",
        **more,
    )


def town(*armies, toml="", seed=1, **city):
    """A small square one, with its west wall along x = 90 and a gate at y = 60."""
    ground = {"size": [150, 120], "cities": {"town": TOWN | city}}
    text = f"armies = {toml_value(armies)}\nmap = {toml_value(ground)}\n{toml}"
    return Scene(load_text(text, seed=seed, audit=True))


def siege(scene):
    return scene.query({"what": "sieges"})[0]


def tactics(scene, side="red"):
    return [one["tactic"] for one in groups(scene).values() if one["side"] == side]


def reasons(scene, number):
    return [event["reason"] for event in scene.events("group_ordered") if event["group"] == number]


def attacked(*attackers, toml="", **city):
    return town(besiegers(*attackers), garrison(commander="player"), toml=STEADY + toml, **city)


def defended(*defenders, attackers=(FOOT,), toml=""):
    return town(besiegers(*attackers, commander="player"), garrison(*defenders), toml=STEADY + toml)


def shipped(city, attackers, seed, defenders=GARRISON):
    armies = toml_value([besiegers(*attackers), garrison(*defenders)])
    return load_text(f'extends = "{city}"\narmies = {armies}', seed=seed)


def play_out(world):
    events = []
    while not events or events[-1]["kind"] != "battle_over":
        events += world._step(3).events(WATCHED)
        events.sort(key=lambda event: event["kind"] == "battle_over")
    return events


def opened(events):
    return {
        event["entry"]
        for event in events
        if event["kind"] == "entry_point" and event["state"] == "open"
    }


def ways_used(world):
    """Plays it out. Counts the attackers who walk in, by the kind of the nearest entry point."""
    events, ways, entered = [], {}, {}
    while not any(event["kind"] == "battle_over" for event in events):
        events += world._step(2 * world.rate).events(WATCHED)
        siege = world.query({"what": "sieges"})[0]
        ways |= {
            tuple(one["at"]): one["entry"] for one in siege["entries"] if one["state"] == "open"
        }
        walls = outline(world._game.scenario.map.cities[siege["city"]])
        for actor in world._game.actors if ways else ():
            walks = actor.side == siege["sides"]["attacker"] and not actor.type.drill.altitude
            if walks and actor.id not in entered and point_in_polygon(walls, actor.position):
                entered[actor.id] = ways[min(ways, key=partial(math.dist, actor.position))]
    return sorted(events, key=lambda event: event["kind"] == "battle_over"), Counter(
        entered.values()
    )


def _row(name, city, seeds):
    runs = [ways_used(shipped(city, ARMIES[name], seed)) for seed in range(seeds)]
    ends, used = [events[-1] for events, _ in runs], sum((ways for _, ways in runs), Counter())
    seconds = sorted(end["tick"] // 30 for end in ends)
    wins = sum(end["winner"] == "red" for end in ends)
    ways = ", ".join(f"{kind} {round(count / seeds)}" for kind, count in used.most_common())
    kinds = min(len(ways) for _, ways in runs)
    return f"| {name} | `{city}` | {wins} | {seconds[0]} to {seconds[-1]} | {kinds} | {ways} |"


if __name__ == "__main__":
    for name in sys.argv[2:] or ARMIES:
        for city in ("siege", "hill-fort"):
            print(_row(name, city, int(sys.argv[1])), flush=True)
