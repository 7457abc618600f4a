"""Admission control: stops one request from taking more time than a tick has.

A heavy batch is applied in parts. A heavy command is replaced by a lighter form if it has one, and
is refused if not. Work is an estimate in microseconds. Admission comes before the journal, so a
replay never depends on an estimate.
"""

import asyncio
import contextlib
from typing import Any

from ...config.schema.settings import Limits
from ...protocol import messages
from ...systems.core import COMMANDS, CommandError
from ...systems.core.commands import Command, parse
from ..platforms import monotonic
from ..storage.idempotency import Answer, cut_short, request_checksum
from ..storage.journal import WAS_LOADED, Entry
from ..world.world import World
from .host import ANSWER_GONE, Host

# Each part of a split batch takes this share of the limit, which leaves time for ticks.
PART_SHARE = 1 / 3
Journalled = messages.Command | messages.Batch | messages.Own
DEFAULT_WORK_ESTIMATE = vars(Command)["work"].__func__


def entry_of(request: Journalled, limits: Limits) -> Entry:
    if isinstance(request, messages.Own):
        return {"actor": request.actor, "own": request.model_dump(exclude={"actor"})}
    entry: Entry
    if isinstance(request, messages.Command):
        entry = {"command": request.command}
        if request.own:
            entry["own"] = request.own.model_dump()
    elif len(request.commands) > (most := limits.batch_commands):
        raise CommandError(f"commands: is past limits.batch_commands ({most:,})", "limit")
    else:
        entry = {"commands": request.commands}
    return entry if request.key is None else entry | {"key": request.key}


def admit(host: Host, entry: Entry) -> float | asyncio.Task[Answer]:
    """Adds the checksum to an entry that has a key. Returns the entry's work if it can be applied
    at once, or else the task that applies it in parts."""
    if "key" in entry:
        entry["sign"] = request_checksum(entry)
    if "commands" in entry:
        total = batch_work(host, entry)
        return host.start(apply_in_parts(host, entry), critical=False) if total is None else total
    command = entry.get("command", {})
    work = work_of(host.world, command)
    if work <= host.limits.request_work or host.cached_answer(entry) is not None:
        return work
    entry["command"] = make_incremental(host, command, work)
    return host.start(apply_incrementally(host, entry), critical=False)


def _model_of(command: dict[str, Any]) -> type[Command]:
    verb = command.get("do")
    return COMMANDS.get(verb, Command) if type(verb) is str else Command


def work_of(world: World, command: dict[str, Any]) -> float:
    model = _model_of(command)
    if model.work.__func__ is not DEFAULT_WORK_ESTIMATE:  # type: ignore[attr-defined]
        with world._entered(), contextlib.suppress(Exception):
            return max(model.WORK, world._game.systems.call(model.work, world._game, command))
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


def make_incremental(host: Host, command: dict[str, Any], work: float) -> dict[str, Any]:
    """The lighter form of a command that is too heavy. Raises CommandError if it has none."""
    most, model = host.limits.request_work, _model_of(command)
    if (incremental := model.incremental_form(command)) is not None:
        work = work_of(host.world, incremental)
        if work <= most:
            return incremental
    raise too_heavy(command, work, most)


async def _apply_remaining_work(host: Host, incremental: dict[str, Any], began: float) -> None:
    """Does the work that a lighter command left, in parts, before the client is answered."""
    loads = host.live_loads
    while True:
        await asyncio.sleep(0 if host.paused else monotonic() - began)
        if host.live_loads != loads:
            return
        began = monotonic()
        host.flush()
        with host.world._entered():
            increment = host.game.systems.call(
                COMMANDS[incremental["do"]].next_increment, host.game
            )
        if increment is None or host.run_command({"command": increment})[0] is not None:
            return


async def apply_incrementally(host: Host, entry: Entry) -> Answer:
    """Applies a command that was made lighter, and then the work that it left."""
    began = monotonic()
    answer = host.run_command(entry)
    if answer[0] is None:
        await _apply_remaining_work(host, entry["command"], began)
    return answer


def _next_part(host: Host, commands: list[dict[str, Any]], after: int) -> Entry:
    most, total = host.limits.request_work, 0.0
    part: Entry = {"commands": [], "after": after}
    for command in commands[after:]:
        work = work_of(host.world, command)
        if work > most:
            try:
                incremental = make_incremental(host, command, work)
            except CommandError as error:
                return part | {"refused": [{"code": error.code, "message": error.message}]}
            return part if part["commands"] else part | {"commands": [incremental]}
        total += work
        if part["commands"] and total > most * PART_SHARE:
            break
        part["commands"].append(command)
    return part


def batch_work(host: Host, entry: Entry) -> float | None:
    """The work of a whole batch, or None if the batch must be applied in parts."""
    if (earlier := host.cached_answer(entry)) is not None:
        return None if earlier[0] is None and host.state.keys.is_partial(entry["key"]) else 0
    world, most, total = host.world, host.limits.request_work, 0.0
    for command in entry["commands"]:
        total += work_of(world, command)
        if total > most:
            return None
    return total


async def apply_in_parts(host: Host, entry: Entry) -> Answer:
    """Applies a batch in parts. With a key its progress is saved, so a resend continues it."""
    commands, results, tick = entry["commands"], list[Any](), host.world.tick
    keyed = {name: entry[name] for name in ("key", "sign") if name in entry}
    player = {"player": entry["player"]} if "player" in entry else {}
    loads = host.live_loads
    while True:
        host.flush()
        if (earlier := host.cached_answer(entry)) is not None:
            if earlier[0] is not None:
                return earlier
            _, tick, results = earlier
        elif keyed and results:  # a resend finished the batch, and its key has since expired
            return ANSWER_GONE
        if len(results) >= len(commands):
            return None, tick, results
        if host.live_loads != loads:
            return "refused", tick, cut_short(len(results), WAS_LOADED)
        began = monotonic()
        part = _next_part(host, commands, len(results))
        if len(results) + len(part["commands"]) + ("refused" in part) < len(commands):
            part["more"] = True
        code, tick, outcome = host.run_command(keyed | player | part)
        if code is None and part["commands"] and part["commands"][0] is not commands[len(results)]:
            await _apply_remaining_work(host, part["commands"][0], began)
            began = monotonic()
        # If the batch has a key, a resend gets this error too.
        if code is not None and (not results or (keyed and code != "storage")):
            return code, tick, outcome
        rest = len(commands) - len(results)
        results += outcome if code is None else [{"code": code, "message": outcome}] * rest
        if len(results) == len(commands):
            return None, tick, results
        await asyncio.sleep(0 if host.paused else monotonic() - began)
