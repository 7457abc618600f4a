"""Translates the numbers in a snapshot's columns by name, if the numbering has changed."""

from array import array
from collections.abc import Callable, Mapping
from itertools import compress
from typing import Any

from ...components.registry import OURS
from ...native import Limit, enumeration
from ...native.tables import COLUMNS, TABLES, Tables
from ...systems.core import Game
from ...systems.core.conditions import CONDITIONS, IN_C

Numbering = dict[str, int]
TABLE_NAMES = {number: name for name, number in TABLES.items()}

# The columns whose numbers stand for names, each with the kind of name.
NAMED_COLUMNS = {
    "identities.type": "type",
    "identities.side": "side",
    "identities.mode": "mode",
    "bodies.gait": "gait",
    "orders.asked_gait": "gait",
    "orders.order": "order",
    "orders.route": "route",
    "targeting.aim": "aim",
    "acts.action": "action",
    "labels.next_action": "action",
    "acts.step": "step",
    "signals.conditions": "condition",
    "signals.conditions_seen": "condition",
    "histories.chosen_with": "condition",
    "signals.pending": "wake",
    "signals.waits": "wake",
    "minds.alert": "alert",
    "minds.alertness": "alertness",
    "minds.least_alert": "alert",
    "minds.icon": "icon",
    "minds.context": "context",
    "minds.alert_triggers": "trigger",
    "identities.concealment": "concealment",
    "orders.forced_gait": "gait",
    "attentions.stimulus": "stimulus",
    "histories.said": "line",
    "sounds.kind": "sound",
    "sounds.side": "side",
    "zones.level": "alarm",
    "facts.standing": "standing",
    "targeting.role": "role",
    "targeting.style": "style",
    "targeting.hit_reaction": "hit_reaction",
    "orders.footwork": "footwork",
    "fighters.stance": "stance",
    "poses.posture": "posture",
    "poses.own_posture": "posture",
    "watches.inputs": "watch",
    "combat_stats.range": "range",
    "combat_stats.catalysts": "catalyst",
    "drops.item": "item",
    "labels.model": "model",
    "attachments.bond": "bond",
    "relevances.priority": "priority",
    "orders.speed_type": "type",
    "facts.awareness": "awareness",
    "facts.sense": "sense",
    "facts.first_sense": "sense",
    "fact_sources.how": "learnt",
    "doors.state": "door_state",
    "links.kind": "link",
    "projectiles.side": "side",
    "group_members.way": "way",
    "pieces.kind": "piece",
    "pieces.state": "structure",
    "groups.type": "type",
    "groups.side": "side",
    "groups.tactic": "tactic",
    "groups.order_type": "group_role",
    "groups.order": "group_order",
    "groups.move_mode": "gait",
    "groups.gait": "gait",
    "groups.formation": "formation",
    "groups.route": "route",
    "groups.wake_reasons": "group_wake",
}
# The kinds whose columns hold a set of bits.
BIT_SETS = (
    "condition",
    "wake",
    "context",
    "trigger",
    "concealment",
    "footwork",
    "catalyst",
    "group_wake",
    "watch",
)
REMOVABLE = ("type", "icon", "model")
# The lists that grow while a world runs.
OPEN_LISTS = ("step", "action", "line", "tactic")
# A row that is not in use may still hold the number of one of these that has been freed.
FREEABLE = ("side", "action", "line")


def numberings(game: Game) -> dict[str, Numbering]:
    """For each kind of name: the number that each name has in this world."""
    in_c = {name.removeprefix(OURS): one.bit for name, one in CONDITIONS.items() if one.bit & IN_C}
    found = {"condition": in_c}
    for kind in NAMED_COLUMNS.values():
        if kind not in found:
            words = game.words.get(kind)
            found[kind] = (
                words.indexes if words and kind not in BIT_SETS else enumeration(kind.upper())
            )
    return found


def _translator(kind: str, old: Numbering, new: Numbering) -> Callable[[int], int] | None:
    # A reload may take away a type or an icon that nothing has any more.
    pairs = {
        number: new.get(name, 0) if kind in REMOVABLE else new[name] for name, number in old.items()
    }
    if all(before == after for before, after in pairs.items()):
        return None
    if kind in BIT_SETS:
        return lambda bits: sum(after for before, after in pairs.items() if bits & before)
    if kind in FREEABLE:
        return lambda number: pairs.get(number, 0)
    return pairs.__getitem__


def forget_idle_sides(game: Game, state: dict[str, Any]) -> None:
    """Drops the snapshot's unused sides, if a reload's new sides would not fit otherwise."""
    saved, columns = state["numberings"]["side"], state["tables"]["columns"]
    if len(saved.keys() | game.words["side"].indexes.keys()) <= Limit.SIDES:
        return
    held = set(columns["sounds.side"]["values"])
    for table in ("identities", "projectiles", "groups"):
        handles = array("Q", columns[f"{table}.handle"]["values"])
        held.update(compress(columns[f"{table}.side"]["values"], handles))
    for name in [name for name, number in saved.items() if number not in held]:
        del saved[name]


def idle_sides_forgotten(game: Game, old: Game) -> Numbering:
    """As `forget_idle_sides`, for the sides of a running world, which keeps them all."""
    sides = dict(old.words["side"].indexes)
    if len(sides.keys() | game.words["side"].indexes.keys()) > Limit.SIDES:
        forget_idle_sides(game, {"numberings": {"side": sides}, "tables": old.tables.pack()})
    return sides


def translators(game: Game, saved: Mapping[str, Numbering]) -> dict[str, Callable[[int], int]]:
    """Adds the saved words that the game lacks. Only numberings that differ get a translator."""
    game.sides.restore(saved["side"])
    for kind in OPEN_LISTS:
        game.words[kind].restore(saved[kind])
    now = numberings(game)
    made = {kind: _translator(kind, old, now[kind]) for kind, old in saved.items()}
    return {kind: translate for kind, translate in made.items() if translate}


def renumber_columns(columns: dict[str, Any], by_kind: Mapping[str, Callable[[int], int]]) -> None:
    for name, kind in NAMED_COLUMNS.items():
        if kind in by_kind and name in columns:
            code = columns[name]["format"]
            old = array(code, columns[name]["values"])
            columns[name]["values"] = array(code, map(by_kind[kind], old)).tobytes()


def renumber_tables(tables: Tables, by_kind: Mapping[str, Callable[[int], int]]) -> None:
    """As `renumber_columns`, in a world's own tables."""
    for name, kind in NAMED_COLUMNS.items():
        if kind in by_kind:
            column = COLUMNS[name]
            values = tables.ints(name)[: tables.used(TABLE_NAMES[column.table]) * column.each]
            values[:] = array(values.format, map(by_kind[kind], values))
