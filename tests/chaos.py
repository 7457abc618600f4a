"""Commands of every kind, chosen at random, most of which a world will take."""

import math
import os
import random

from event_types import check_event_types

from garrison.server import CommandError, World
from garrison.systems.core import COMMANDS

# The commands by which a game tells the world of its own state.
TELLING = ("place", "set", "spawn", "job", "move", "relate", "light", "damage", "use_node",
           "set_variable", "set_hour", "context_action", "door")  # fmt: skip


def _random_job(rng, point, nodes):
    stop = lambda: rng.choice([point(), point(), *nodes[:1], "rounds"])  # noqa: E731
    jobs = lambda: [{"route": [stop(), stop()]}, {"patrol": rng.choice(["map", "square"])}]  # noqa: E731
    shifts = [
        {"hour": hour} | rng.choice([*jobs(), {"node": rng.choice(nodes)}])
        for hour in rng.sample(range(24), rng.randint(1, 3))
    ]
    return rng.choice(
        [*jobs(), {"post": stop(), "wander": rng.choice([0, 3])}, {"schedule": shifts}]
    )


def _random_data(rng):
    values = {
        "phase": rng.randint(1, 3),
        "quest": rng.choice(["none", "given", "done", 7]),
        "open": rng.random() < 0.5,
        "spoken_to": rng.choice([True, "é"]),
    }
    return dict(rng.sample(sorted(values.items()), rng.randint(1, 3)))


def _type_names(world):
    """Asking for the types takes longer than most commands do, so a local world is not asked."""
    game = getattr(world, "_game", None)
    return list(game.scenario.types if game else world.query({"what": "types"}))


def random_command(rng, world, verbs=None):
    ids = [actor["id"] for actor in world.actors()] or [1]
    heights = [(), (), (0,), (4,), (rng.uniform(-5, 12),)]
    point = lambda: [rng.uniform(18, 62), rng.uniform(-1, 38), *rng.choice(heights)]  # noqa: E731
    numbers = [group["group"] for group in world.query({"what": "groups"})] or [1]
    x, y = point()[:2]
    things = world.query({"what": "things"})
    lamps = [thing["name"] for thing in things if thing["kind"] == "light"]
    nodes = rng.sample(["well", "bench", "stool"] if lamps else ["well", "pens", "bell"], 3)
    stance = rng.choice(["stand", "crouch", "prone"])
    values = {
        "actor": rng.choice(ids),
        "target": rng.choice(ids),
        "at": point(),
        "to": point(),
        "type": rng.choice(_type_names(world)),
        "side": rng.choice(["watch", "a", "b"]),
        "name": rng.choice("abcdefgh"),
        "heading": rng.uniform(-720, 720),
        "level": 3,
        "health": rng.choice([0, 20, 100]),
        "amount": rng.uniform(0, 60),
        "gait": rng.choice(["creep", "run"]),
        "seconds": rng.uniform(0.01, 2),
        "action": rng.choice("xyz"),
        "velocity": [1, -2],
        "teleport": rng.random() < 0.5,
        "entry": rng.choice(["combat", "idle", "errand"]),
        "door": rng.choice(["postern", "storeroom", "vault"]),
        "state": rng.choice(["open", "closed", "locked"]),
        "glyph": rng.choice("..#=%~*!^"),
        "rect": [x, y, x + rng.uniform(0, 5), y + rng.uniform(0, 5)],
        "class": rng.choice(["unimportant", "interesting", "danger", "melee", "gunfire"]),
        "radius": rng.uniform(0, 30),
        "weather": rng.choice(["clear", "fog", "rain"]),
        "line": rng.choice("xyz"),
        "awareness": rng.choice(["definite", "strong", "weak"]),
        "alert": rng.choice(["lull", "medium", "combat"]),
        "console": "bell",
        "area": "post",
        "node": nodes[0],
        "height": rng.choice([0, 0.5, 6]),
        "z": rng.choice([0, 4, 9]),
        "technique": rng.choice(["cut", "sweep", "throw"]),
        "stance": rng.choice(["high", "low", "none"]),
        "add": rng.uniform(-1, 1),
        "weapon": rng.choice(["sword", "rifle", "mortar", "jolt_gun"]),
        "item": rng.choice(["key", "tonic", "smoke"]),
        "thing": rng.choice([thing["id"] for thing in things] or [1]),
        "buff": rng.choice(["fatigue", "enraged", "vanished"]),
        "trait": rng.choice(["ambusher", "fears_fire", "keyholder"]),
        "within": "map",
        "leader": rng.choice(ids),
        "player": rng.choice(ids),
        "subject": rng.choice(ids),
        "formation": rng.choice(["mob", "bodyguard"]),
        "order": rng.choice(["follow", "hold", "attack"]),
        "lines": ["one"],
        "pack": rng.choice([pack["name"] for pack in world.query({"what": "packs"})] or ["a"]),
        "creatures": rng.choices(["gnawer", "shellback", "filcher", "gloom_cantor"], k=3),
        "channel": rng.choice(["raiders", "rovers", "wolves"]),
        "count": rng.randint(1, 4),
        "summon": rng.choice(["plain", "gang", "lurkers"]),
        "set": rng.choice(["column", "tale", "ambush"]),
        "spawner": "village",
        "budget": "quiet",
        "hour": rng.uniform(0, 24),
        "variable": rng.choice(["feast", "reputation"]),
        "template": rng.choice(["raider", "outrider"]),
        "scenario": "hunts",
        "sim_event": "raid",
        "pit": "ring",
        "group": rng.choice(numbers),
        "into": rng.choice(numbers),
        "actors": rng.sample(ids, min(len(ids), rng.randint(1, 2))),
        "width": rng.randint(1, 9),
        "groups": [
            {"type": rng.choice(["soldier", "archer", "knight"]), "count": 4, "at": point()}
        ],
        "role": rng.choice(["attacker", "defender"]),
        "commander": rng.choice(["ai", "player", "none"]),
        "battle": rng.choice(["battle", "other"]),
        "difficulty": 2,
        "arrives": 0,
        "hazard": rng.choice(["riot", "arrows", "oil", "gas", "beasts"]),
        "effect": rng.choice(["stagger", "stun", "knockdown", "knockout"]),
        "data": _random_data(rng),
        "unset": ["quest"],
        "torch": rng.choice([0, 6]),
        "pitch": rng.uniform(-80, 80),
        "visibility": rng.random(),
        "kind": "fire",
        "direction": [1, 0, 0],
        "sides": rng.sample(["watch", "village", "players", "a", "b"], 2),
        "relation": rng.choice(["hostile", "neutral", "allied"]),
        "light": rng.choice([*lamps, "flare"]),
        "brightness": rng.random(),
        "world": "elsewhere",
    }
    verb = rng.choice(verbs or [*COMMANDS, "move", "spawn", "spawn"])
    # Chance alone would seldom bring two within reach of each other.
    if not world.actors():
        verb = "spawn"
    if verb == "place" and rng.random() < 0.7:
        values["at"] = [world.actor(values["target"])[axis] + 0.8 for axis in "xyz"]
    if verb in ("mount", "carry", "context_action", "steal"):
        here = [world.actor(values["actor"])[axis] for axis in "xy"]
        others = sorted(world.actors(), key=lambda one: math.dist((one["x"], one["y"]), here))
        values["target"] = others[:2][-1]["id"]
    values["by"] = [rng.uniform(-5, 5), rng.uniform(-5, 5)] if verb == "push" else rng.choice(ids)
    values |= {
        "console": {"state": rng.choice(["active", "off", "used"])},
        "set_alarm": {"level": rng.choice(["empty", "low", "high_wave_3"])},
        "context_action": {
            "action": rng.choice(
                ["stealth_kill", "knock_out", "execute", "talk", "dominate", "mount"]
            )
        },
        "place": {"stance": stance},
        "spawn": {"stance": stance, "side": rng.choice(["watch", "players", "a", "b"])},
        "set": {"stance": stance, "add": {"phase": 1}},
        "set_variable": {"add": rng.randint(-4, 4)},
        "light": {"remove": rng.random() < 0.1},
        "spawn_set": {"action": rng.choice(["force", "restock", "replenish"])},
        "obstacle": {
            "size": [rng.uniform(0.05, 6), rng.uniform(0.05, 3), rng.uniform(0.2, 4)],
            "velocity": [rng.choice([0, rng.uniform(-4, 4)]) for _ in "xy"],
            "remove": rng.random() < 0.2,
        },
        "camera": {"angle": 90, "range": 30},
        "group_attack": {"target": rng.choice(numbers)},
        "group_form": {"formation": rng.choice(["line", "column", "square", "wedge"])},
        "group_control": {"player": rng.random() < 0.5},
    }.get(verb, {})
    if verb == "place_all":
        players = [actor for actor in world.actors() if actor["type"] == "player"]
        rows = [
            [one["id"], one["x"] + rng.uniform(-2, 2), one["y"] + rng.uniform(-2, 2)]
            for one in players
        ]
        values |= {"places": [*rows, [values["actor"], *values["at"]]], "leeway": 2}
    fields = COMMANDS[verb].model_fields.items()
    chosen = [
        field.alias or name for name, field in fields if field.is_required() or rng.random() < 0.5
    ]
    if verb == "obstacle" and rng.random() < 0.7:
        values["at"] = [world.actor(values["target"])[axis] + rng.uniform(-1, 1) for axis in "xy"]
        chosen += ["at", "size"]
    command = {"do": verb} | {name: values.get(name, rng.random() < 0.5) for name in chosen}
    if "schedule" not in COMMANDS[verb].model_fields:
        return command
    # A command may give one job at most.
    for name in ("route", "route_style", "patrol", "wander", "schedule", "post", "resume"):
        command.pop(name, None)
    if rng.random() < 0.3:
        return {"do": verb, "actor": values["actor"], "resume": True} if verb == "job" else command
    return command | _random_job(rng, point, nodes)


def check_random_commands(seed, load, verbs=None):
    """Sends the same commands to an audited world, and to one that is restored now and then.
    Returns those that were taken."""
    taken = []
    rng = random.Random(seed)
    steady, hopping = load(audit=True), load(audit=False)
    for number in range(int(os.environ.get("CHAOS_COMMANDS", "200"))):
        command = random_command(rng, steady, verbs)
        try:
            result = steady.command(command)
        except CommandError:
            continue
        assert hopping.command(command) == result
        taken.append(command)
        if number % 40 == 0:
            hopping = World.restore(hopping.save())
        ticks = rng.choice([0, 0, 1, 3, 20])
        events = steady.step(ticks)
        assert events == hopping.step(ticks)
        check_event_types(events)
        assert not [event for event in events if event["kind"] == "step_failed"]
    assert steady.digest() == hopping.digest()
    return taken
