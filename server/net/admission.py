"""Keeps one request within a tick's time: a heavy command is refused, and a heavy batch spread.

This comes before the journal, so a replay never depends on an estimate.
"""

import asyncio
import contextlib
from time import monotonic
from typing import Any

from ...systems.stage import COMMANDS, CommandError
from ...systems.stage.commands import Command, parse
from ..storage.keys import Answer
from ..storage.ledger import Entry
from ..world import World
from .host import Host

# A batch that has to be spread goes in parts of this share of the limit, to leave room for ticks.
PART = 1 / 3
UNIFORM = vars(Command)["work"].__func__


def work_of(world: World, command: dict[str, Any]) -> float:
    verb = command.get("do")
    model = COMMANDS.get(verb, Command) if type(verb) is str else Command
    if model.work.__func__ is not UNIFORM:  # type: ignore[attr-defined]
        with world._entered(), contextlib.suppress(Exception):
            return max(model.WORK, model.work(world._stage, command))
    return model.WORK


def too_heavy(command: dict[str, Any], work: float, most: int) -> CommandError:
    try:
        parse(COMMANDS, "do", command, "command")
    except CommandError as error:
        return error
    return CommandError(
        f"{command['do']}: would take about {work:,.0f} microseconds, which is past"
        f" limits.request_work ({most:,}); ask for less at a time",
        "limit",
    )


def _next_part(host: Host, commands: list[dict[str, Any]], after: int) -> Entry:
    most, total = host.limits.request_work, 0.0
    part: Entry = {"commands": [], "after": after}
    for command in commands[after:]:
        work = work_of(host.world, command)
        if work > most:
            error = too_heavy(command, work, most)
            return part | {"refused": [{"code": error.code, "message": error.message}]}
        total += work
        if part["commands"] and total > most * PART:
            break
        part["commands"].append(command)
    return part


def batch_work(host: Host, entry: Entry) -> float | None:
    """None if it must go to `spread`."""
    if (earlier := host.recall(entry)) is not None:
        begun = earlier[0] is None and host.ledger.keys.is_signed(entry["key"])
        return None if begun and len(earlier[2]) < len(entry["commands"]) else 0
    world, most, total = host.world, host.limits.request_work, 0.0
    for command in entry["commands"]:
        total += work_of(world, command)
        if total > most:
            return None
    return total


async def spread(host: Host, entry: Entry) -> Answer:
    """With a key, the ledger knows how far it has come, so a resend takes it up from there."""
    commands, results, tick = entry["commands"], list[Any](), host.world.tick
    keyed = {name: entry[name] for name in ("key", "sign") if name in entry}
    while True:
        host.settle()
        if (earlier := host.recall(entry)) is not None:
            if earlier[0] is not None:
                return earlier
            _, tick, results = earlier
        if len(results) >= len(commands):
            return None, tick, results
        began = monotonic()
        code, tick, outcome = host.carry_out(keyed | _next_part(host, commands, len(results)))
        if code is not None and not results:
            return code, tick, outcome
        rest = len(commands) - len(results)
        results += outcome if code is None else [{"code": code, "message": outcome}] * rest
        if len(results) == len(commands):
            return None, tick, results
        await asyncio.sleep(0 if host.paused else monotonic() - began)
