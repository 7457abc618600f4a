"""Holds every shipped scenario to the limits of `garrison run --report`, on three seeds."""

import argparse
import contextlib
import itertools
import sys
from collections import Counter
from importlib.resources import files
from typing import NamedTuple

from garrison.server import CommandError, World
from garrison.server.tools.report import FAULTS, Report


class Trial(NamedTuple):
    seconds: float = 60
    npcs: int | None = None
    # Where NPCs would otherwise be left in peace: a player's side, its start, and its stops.
    side: str | None = None
    stops: tuple[tuple[float, float], ...] = ()


TRIALS = {
    "outpost": Trial(
        90, side="raiders", stops=((4, 20), (22, 20), (40, 22), (48, 13), (56, 30), (30, 22))
    ),
    "stealth": Trial(
        90, side="players", stops=((2.5, 15.5), (14, 15), (30, 16), (30, 23), (44, 14), (51, 14))
    ),
    "frontier": Trial(
        90, side="players", stops=((12, 18), (24, 22), (33, 26), (60, 19), (80, 19), (110, 60))
    ),
    "skirmish": Trial(30, npcs=200),
    "field-battle": Trial(60, npcs=320),
    "siege": Trial(90, npcs=360),
    "hill-fort": Trial(75, npcs=360),
    "realm": Trial(30, npcs=600),
}
PAUSE_SECONDS, STRIKE_SECONDS = 6, 3


class Intruder:
    """A player that runs from stop to stop, fights for a while at each, and never dies."""

    def __init__(self, world: World, trial: Trial) -> None:
        start, *stops = trial.stops
        self._world, self._stops = world, itertools.cycle(stops)
        spawn = {"do": "spawn", "type": "player", "side": trial.side, "at": start}
        self._id = world.command(spawn)["id"]
        self._leaves_at: int | None = world.rate

    def _do(self, verb: str, **fields: object) -> None:
        with contextlib.suppress(CommandError):  # it may be stunned, for example
            self._world.command({"do": verb, "actor": self._id, **fields})

    def play(self, events: list[dict[str, object]]) -> None:
        tick, rate = self._world.tick, self._world.rate
        for event in events:
            if event["kind"] == "hit" and event["target"] == self._id:
                self._do("set", health=100)
            elif event["kind"] in ("arrived", "stuck") and event["actor"] == self._id:
                self._leaves_at = tick + PAUSE_SECONDS * rate
        if self._leaves_at is None:
            return
        if tick >= self._leaves_at:
            self._do("move", to=next(self._stops), gait="run")
            self._leaves_at = None
        elif tick % (STRIKE_SECONDS * rate) == 0:
            self._do("strike")


def watch(scenario: str, seed: int, trial: Trial) -> Report:
    world = World.load(scenario, seed, npcs=trial.npcs)
    intruder, report = trial.side and Intruder(world, trial), Report(world)
    for _ in range(round(trial.seconds * world.rate)):
        events = world.step()
        report.watch()
        if intruder:
            intruder.play(events)
    return report


def causes(report: Report, fault: str) -> str:
    kinds = Counter(f"{one.type} in {one.step}" for one in report.episodes[fault])
    first = report.episodes[fault][0]
    counted = ", ".join(f"{count} {kind}" for kind, count in kinds.most_common(4))
    return f"    {fault}: {counted}; first #{first.actor} at {first.at} in tick {first.tick}"


def main() -> int:
    names = (path.name for path in files("garrison.config").joinpath("scenarios").iterdir())
    shipped = sorted(name.removesuffix(".toml") for name in names if name.endswith(".toml"))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenarios", nargs="*", default=shipped)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    given = parser.parse_args()
    limited = [name for name, fault in FAULTS.items() if fault.limit is not None]
    print(f"{'':<16}", *(f"{name:>14}" for name in limited))
    failed = False
    for scenario, seed in itertools.product(given.scenarios, given.seeds):
        report = watch(scenario, seed, TRIALS.get(scenario, Trial()))
        rates = (f"{report.per_npc_minute(name):>14.3f}" for name in limited)
        print(f"{scenario:<14}{seed:>2}", *rates, flush=True)
        for fault in report.over_limit():
            print(causes(report, fault))
            failed = True
    return failed


if __name__ == "__main__":
    sys.exit(main())
