"""Sieges for tests, and the figures that the manual gives for them.

`python tests/sieges.py SEEDS [ARMY...]` prints those figures.
"""

import sys

from battles import army, group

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


if __name__ == "__main__":
    for name in sys.argv[2:] or ARMIES:
        for city in ("siege", "hill-fort"):
            runs = [play_out(shipped(city, ARMIES[name], seed)) for seed in range(int(sys.argv[1]))]
            ends = [
                f"{run[-1]['winner']} {run[-1]['tick'] // 30} s {len(opened(run))}" for run in runs
            ]
            print(f"{name} at {city} (winner, time, kinds opened):", "; ".join(ends), flush=True)
