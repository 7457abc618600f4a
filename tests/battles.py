"""Small battles for tests.

`python tests/battles.py SEEDS` prints how they end over that many seeds.
"""

import math
import random
import sys
from collections import Counter

from scenes import Scene, load_text, toml_value

MIXED = [("soldier", 24)] * 3 + [("pikeman", 24)] * 2 + [("archer", 20)] * 2 + [("knight", 10)] * 2


def group(kind="soldier", count=20, at=None, heading=None, **more):
    given = {"at": at, "heading": heading}
    return {"type": kind, "count": count} | {k: v for k, v in given.items() if v is not None} | more


def army(side, *groups, commander="player", **more):
    return {"side": side, "groups": list(groups), "commander": commander} | more


def field(*armies, size=(120, 80), toml="", seed=1, audit=True, **ground):
    text = f"armies = {toml_value(armies)}\nmap = {toml_value({'size': size} | ground)}\n{toml}"
    return Scene(load_text(text, seed=seed, audit=audit))


def groups(scene):
    return {one["group"]: one for one in scene.query({"what": "groups"})}


def figures(scene, number):
    return [actor for actor in scene.actors() if actor["group"] == number]


def why(scene, number):
    return scene.query({"what": "why", "group": number})


def place(one):
    return one["x"], one["y"]


def charge_the_nearest(scene, side):
    standing = [one for one in groups(scene).values() if not one["routing"]]
    foes = [one for one in standing if one["side"] != side]
    for own in standing:
        if own["side"] == side and foes and not own["busy"] and figures_left(scene, own):
            foe = min(foes, key=lambda one: math.dist(place(one), place(own)))
            if figures_left(scene, foe):
                scene.do("group_attack", group=own["group"], target=foe["group"])


def figures_left(scene, one):
    return why(scene, one["group"])["members"] if one["count"] < 6 else True


def fight_out(scene, chargers=(), seconds=600):
    """Returns the `battle_over` event."""
    for _ in range(seconds):
        for side in chargers:
            charge_the_nearest(scene, side)
        batch = scene.world._step(scene.rate)
        if over := batch.events(("battle_over",)):
            return over[0]
    raise AssertionError("the battle did not end")


def pitched(seed, chargers=(), troops=MIXED):
    """The same army on each side of open ground."""
    lists = [group(kind, count) for kind, count in troops]
    armies = [
        army(side, *lists, commander="player" if side in chargers else "ai")
        for side in ("red", "blue")
    ]
    return fight_out(field(*armies, size=(200, 200), seed=seed, audit=False), chargers)


def varied(seed):
    """A seed changes little before the lines meet, so one army shows only one opening."""
    dice = random.Random(seed)
    return [(kind, round(count * dice.uniform(0.6, 1.2))) for kind, count in MIXED]


def duel(seed, red, blue, away=60):
    """Red stands, and blue charges it from the front."""
    scene = field(
        army("red", group(red, 40, [30, 40], 0)),
        army("blue", group(blue, 40, [30 + away, 40], 180)),
        seed=seed,
        audit=False,
    )
    scene.do("group_attack", group=2, target=1, gait="run")
    return fight_out(scene)["winner"]


def seconds_to_rout(seed, heading):
    """From the first blow, for soldiers who face this way and are attacked from the east."""
    scene = field(
        army("red", group("soldier", 40, [40, 40], heading)),
        army("blue", group("soldier", 60, [60, 40], 180)),
        seed=seed,
        audit=False,
    )
    scene.do("group_attack", group=2, target=1)
    scene.run_until(lambda: scene.log and scene.events("routed"), 60)
    routed = scene.events("routed")[0]
    assert routed["group"] == 1
    return (routed["tick"] - scene.events("hit")[0]["tick"]) / scene.rate


if __name__ == "__main__":
    seeds = range(int(sys.argv[1]))
    for name, armies in (("fixed", [MIXED] * len(seeds)), ("varied", [*map(varied, seeds)])):
        for chargers in ((), ("red",), ("blue",)):
            overs = [pitched(seed, chargers, armies[seed]) for seed in seeds]
            title = f"{chargers[0]} charges" if chargers else "mirrored"
            print(name, title, Counter(over["winner"] for over in overs), end=" ")
            print("longest", max(over["tick"] for over in overs) // 30, "s", flush=True)
    for stander in ("pikeman", "archer"):
        print("knights on", stander, Counter(duel(seed, stander, "knight") for seed in seeds))
    for name, heading in (("front", 0), ("rear", 180)):
        times = [seconds_to_rout(seed, heading) for seed in seeds]
        print(f"rout from the {name}: {min(times):.1f} to {max(times):.1f} s")
