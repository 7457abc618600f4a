"""Writes a report for a person to read."""

from collections.abc import Iterator

from ..printable import printable
from .faults import FAULTS, Episode
from .report import Report

MOST_LISTED = 5  # episodes of each fault


def _describe(episode: Episode, rate: int) -> str:
    who = f"{episode.name or f'#{episode.actor}'} ({episode.type})"
    x, y, z = episode.at
    place = f"{x:.1f}, {y:.1f}" + (f", {z:.1f}" if z else "")
    seconds = (episode.last_tick - episode.tick) / rate
    lasting = f", for {seconds:.1f} s" if seconds >= 0.1 else ""
    doing = f"{episode.step or 'no step'}, playing {episode.action}"
    return printable(f"  tick {episode.tick:<7}{who} at [{place}] in {doing}{lasting}")


def report_lines(report: Report) -> Iterator[str]:
    """A table of the rates, and then the longest episodes of each fault."""
    over = report.over_limit()
    yield f"Faults in {report.npc_minutes:.1f} NPC-minutes"
    yield f"  {'fault':<16}{'episodes':>9}{'per NPC-minute':>16}{'limit':>7}"
    for name, fault in FAULTS.items():
        counts = f"{len(report.episodes[name]):>9}{report.per_npc_minute(name):>16.3f}"
        limit = "" if fault.limit is None else f"{fault.limit:>7g}"
        yield f"  {name:<16}{counts}{limit}{'  over' if name in over else ''}"
    for name, episodes in report.episodes.items():
        if not episodes:
            continue
        yield ""
        yield f"{name}: {FAULTS[name].summary}"
        longest = sorted(episodes, key=lambda one: one.tick - one.last_tick)[:MOST_LISTED]
        for episode in sorted(longest, key=lambda one: one.tick):
            yield _describe(episode, report.rate)
        if len(episodes) > MOST_LISTED:
            yield f"  and {len(episodes) - MOST_LISTED} more, which --json lists"
