"""Movement alone, beside DetourCrowd on the same crowd."""

import json
import math
from dataclasses import asdict
from functools import partial
from pathlib import Path
from time import perf_counter

from ...world.world import World
from .crowd_plan import Plan, plan_crowd
from .crowd_quality import Sample, judge
from .figures import Row, Runners, figure, ratio, run_interleaved
from .programs import DETOUR_CROWD, Results

MOVING = ("movement", "aim", "avoidance")
# The peer's script has ordinary settings, and cheaper ones that walk this crowd as well.
SETTINGS = ("ordinary", "tuned")


def _load(plan: Plan, scratch: Path) -> World:
    patches = ", ".join(f'{{ rect = {list(block)}, glyph = "#" }}' for block in plan.blocks)
    actors = ", ".join(f'{{ type = "walker", side = "a", at = {list(at)} }}' for at in plan.starts)
    (file := scratch / "crowd.toml").write_text(
        f"""
        world.rate = {plan.rate}
        map = {{ size = [{plan.side}, {plan.side}], patches = [{patches}] }}
        actors = [{actors}]
        [types.walker]
        extends = "soldier"
        body.radius = {plan.radius}
        speed = {{ walk = {plan.speed}, acceleration = {plan.acceleration} }}
        """,
        "utf-8",
    )
    return World.load(file)


class Walkers:
    """Gives each NPC its next goal by the same rule as the peer's script has."""

    def __init__(self, world: World, plan: Plan) -> None:
        self._world, self._plan = world, plan
        self._actors = list(world._game.actors)
        self._legs = [0] * len(self._actors)
        for index in range(len(self._actors)):
            self._send(index)

    def _send(self, index: int) -> None:
        goal = list(self._plan.ends[index][self._legs[index] % 2])
        self._world.command(
            {"do": "move", "actor": self._actors[index].id, "to": goal, "gait": "walk"}
        )

    def turn_arrivals_round(self) -> None:
        for index, (x, y, legs) in enumerate(self.sample()):
            if math.dist((x, y), self._plan.ends[index][legs % 2]) < self._plan.arrived:
                self._legs[index] += 1
                self._send(index)

    def sample(self) -> Sample:
        pairs = zip(self._actors, self._legs, strict=True)
        return [(actor.position[0], actor.position[1], legs) for actor, legs in pairs]


def walk(plan: Plan, scratch: Path, whole: bool) -> Results:
    """Times the whole tick, or else only the systems that move bodies."""
    world = _load(plan, scratch)
    if not whole:
        # The first system to need the spatial hash rebuilds it, and pays. That is `senses`, so
        # it is left out to put the cost on movement.
        vars(world._game.systems["senses"])["process"] = lambda: None
    walkers, samples, seconds = Walkers(world, plan), [], 0.0

    def clock() -> float:
        return perf_counter() if whole else sum(world._seconds_spent[name] for name in MOVING)

    for tick in range(-plan.warm_up_ticks, plan.timed_ticks):
        began = clock()
        world._step(1)
        seconds += (clock() - began) * (tick >= 0)
        walkers.turn_arrivals_round()
        if tick >= -1 and (tick + 1) % plan.sample_ticks == 0:
            samples.append(walkers.sample())
    return {"seconds": seconds, "samples": samples}


def _judged(plan: Plan, results: Results) -> Results:
    cost = results["seconds"] * 1e6 / plan.timed_ticks / len(plan.starts)
    return {"us": cost, "waiting": results.get("waiting")} | judge(plan, results["samples"])


def compare(scratch: Path, walkers: int, seconds: float, rounds: int) -> list[list[Row]]:
    """Returns a table of costs, and one of how well each crowd walked."""
    plan = plan_crowd(walkers, seconds)
    (file := scratch / "crowd.json").write_text(json.dumps(asdict(plan)), "utf-8")

    def ours(whole: bool) -> Results:
        return _judged(plan, walk(plan, scratch, whole))

    def theirs(settings: str) -> Results:
        return _judged(plan, DETOUR_CROWD.run(file, settings))

    peers = {settings: f"DetourCrowd, {settings}" for settings in SETTINGS}
    runners: Runners = {
        "Garrison, movement alone": partial(ours, False),
        **{name: partial(theirs, settings) for settings, name in peers.items()},
        "Garrison, whole tick": partial(ours, True),
    }
    runs = sorted(run_interleaved("crowd", runners, rounds).items())
    costs = [
        {
            f"crowd of {walkers:,}, beside {DETOUR_CROWD}": name,
            "µs per agent per tick": figure(each, "us"),
            **{f"ratio, {way}": ratio(dict(runs)[peer], each, "us") for way, peer in peers.items()},
        }
        for name, each in runs
    ]
    quality = [
        {
            "how it walked": name,
            "arrivals": figure(each, "arrivals", 0),
            "progress, % of speed": figure(each, "progress", 1),
            "held up, %": figure(each, "held_up", 1),
            "overlaps for 1,000 agents": figure(each, "overlaps", 1),
            "their mean depth, cm": figure(each, "depth_cm", 1),
            "in Detour's path queue, %": figure(each, "waiting", 1)
            if name in peers.values()
            else None,
        }
        for name, each in runs
    ]
    return [costs, quality]
