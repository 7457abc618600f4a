"""The planner's part of the `why` query. It changes nothing."""

from collections.abc import Iterator
from typing import Any

from ...components.causes import StoredCause
from ...components.planner import Planner
from ..core import Actor
from .cause_words import describe_cause
from .composites import refusal_of
from .entry import Entry, blocked_reason
from .planning import Planning
from .stack import TRANSITION
from .tree import nested_in


def _gate_refusal(npc: Actor, entry: Entry) -> str | None:
    return entry.gate_refusal(npc, npc.game.tables.conditions[npc.slot] | npc.flags)


def _refusal(npc: Actor, entry: Entry) -> str | None:
    """Why the entry cannot start now, or None if it can."""
    game, planner = npc.game, npc.planner
    if refused := _gate_refusal(npc, entry):
        return refused
    if blocked := blocked_reason(planner, entry, game.tick):
        return blocked[0]
    try:
        refusal = entry.refuse(npc)
        return None if refusal is None else str(refusal.reason)
    except Exception as error:
        return f"it raises {type(error).__name__}: {error}"


def _not_choosing(npc: Actor) -> str | None:
    """Why the NPC's tree cannot change entry now, or None if it can."""
    if not npc.alive:
        return "is dead"
    if npc.planner.suspended:
        return "the planner is suspended"
    if npc.planner.stack and npc.game.tick < npc.game.tables.steady_until[npc.slot]:
        return "the running step cannot be interrupted yet"
    stack = npc.planner.stack
    if stack and stack[0].parked and npc.game.tick < npc.planner.pauses_until:
        return "the running step waits for another target"
    return None


def first_startable_entry(planning: Planning, npc: Actor) -> str | None:
    """The name of an entry above the running one that could start now."""
    if _not_choosing(npc):
        return None
    tree, bits = (
        planning.trees[npc.archetype.tree],
        npc.game.tables.conditions[npc.slot] | npc.flags,
    )
    held = tree.entries[npc.planner.entry].held if npc.planner.entry else 0
    for entry in tree.open_entries[(bits | held) & tree.watched]:
        if entry.name == npc.planner.entry:
            break
        if _refusal(npc, entry) is None:
            return entry.name
    return None


def _with_nested(npc: Actor, top: Entry, row: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """An entry's row, and then those of the entries within it, if it is a sequence or a choice."""
    within = {top.name: [*top.parents, top.name]}
    shut = {top.name: row["reason"] is not None and bool(_gate_refusal(npc, top))}
    yield row | {"within": list(top.parents), "shut": shut[top.name]}
    running = {frame.entry for frame in npc.planner.stack}
    for parent, entry in nested_in(top):
        within[entry.name] = [*within[parent.name], entry.name]
        try:
            refusal = refusal_of(npc, entry) if npc.alive else None
            reason = refusal.reason if refusal else f"waits for its turn in {parent.name}"
        except Exception as error:
            reason = f"it raises {type(error).__name__}: {error}"
        runs = entry.name in running
        shut[entry.name] = not runs and (shut[parent.name] or bool(_gate_refusal(npc, entry)))
        yield {
            "step": entry.step.name,
            "entry": entry.name,
            "reason": None if runs else reason,
            "within": within[parent.name],
            "shut": shut[entry.name],
        }


def _transitions(planner: Planner) -> list[tuple[dict[str, Any], StoredCause]]:
    history, causes = planner.history, planner.causes or ()
    rows = [dict(zip(TRANSITION, transition, strict=True)) for transition in history]
    return list(zip(rows, (None,) * (len(rows) - len(causes)) + causes, strict=True))


def _present_cause(planning: Planning, npc: Actor) -> dict[str, Any] | None:
    """The cause of what the NPC is doing now. With no entry, it is why the last one stopped."""
    planner, transitions = npc.planner, _transitions(npc.planner)
    if planner.entry is None:
        entry, since, began_by = None, planner.started_at, None
        if transitions:
            since, began_by = transitions[-1][0]["tick"], transitions[-1][1]
    else:
        entry, since = planning.trees[npc.archetype.tree].entries[planner.entry], planner.started_at
        starts = (
            cause
            for row, cause in reversed(transitions)
            if cause and (row["tick"], row["to"]) == (since, entry.name)
        )
        began_by = next(starts, None)
    return describe_cause(npc.game, planning.causes.of_present(npc, entry, began_by), since)


def why(planning: Planning, npc: Actor) -> dict[str, Any]:
    planner, tree = npc.planner, planning.trees[npc.archetype.tree]
    entries, above = [], True
    for entry in tree.entries.values():
        running = entry.name == planner.entry
        above &= not running
        reason = None if running else _refusal(npc, entry) if npc.alive else "is dead"
        if reason is None and not running:
            waiting = _not_choosing(npc) or "can start, and will on the next tick"
            reason = waiting if above else f"waits behind {planner.entry}"
        named = {"step": entry.step.name, "entry": entry.name, "reason": reason}
        entries.append((above, named, entry))
    parents = () if planner.entry is None else tree.entries[planner.entry].parents
    return {
        "tree": npc.archetype.tree,
        "entry": planner.entry,
        "stack": ["priority"] * len(parents) + [frame.step for frame in planner.stack],
        "refused": [named for above, named, _ in entries if above],
        "entries": [one for _, named, entry in entries for one in _with_nested(npc, entry, named)],
        "history": [
            row | {"cause": describe_cause(npc.game, cause, row["tick"])}
            for row, cause in _transitions(planner)
        ],
        "cause": _present_cause(planning, npc),
    }
