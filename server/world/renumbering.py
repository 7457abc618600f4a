"""Carries a snapshot's numbered columns over by name, should the numbers have changed."""

from array import array
from collections.abc import Callable, Mapping
from itertools import compress
from typing import Any

from ...components.registry import OURS
from ...native import Limit, enumeration
from ...systems.core import Game
from ...systems.core.conditions import CONDITIONS, IN_C

Numbering = dict[str, int]

# The columns whose numbers stand for names, and whose names those are.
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
BITS = (
    "condition",
    "wake",
    "context",
    "trigger",
    "concealment",
    "footwork",
    "catalyst",
    "group_wake",
)
EDITED = ("type", "icon", "model")
# The lists that grow while a world runs.
OPEN_LISTS = ("step", "action", "line", "tactic")
# A row that is not in use may still hold the number of one of these that has been freed.
FREED = ("side", "action", "line")


def numberings(game: Game) -> dict[str, Numbering]:
    in_c = {name.removeprefix(OURS): one.bit for name, one in CONDITIONS.items() if one.bit & IN_C}
    found = {"condition": in_c}
    for kind in NAMED_COLUMNS.values():
        if kind not in found:
            words = game.words.get(kind)
            found[kind] = words.indexes if words and kind not in BITS else enumeration(kind.upper())
    return found


def _translator(kind: str, old: Numbering, new: Numbering) -> Callable[[int], int] | None:
    # A reload may take away a type or an icon that nothing has any more.
    pairs = {
        number: new.get(name, 0) if kind in EDITED else new[name] for name, number in old.items()
    }
    if all(before == after for before, after in pairs.items()):
        return None
    if kind in BITS:
        return lambda bits: sum(after for before, after in pairs.items() if bits & before)
    if kind in FREED:
        return lambda number: pairs.get(number, 0)
    return pairs.__getitem__


def forget_idle_sides(game: Game, state: dict[str, Any]) -> None:
    """Makes room for a reload's new sides, if those that have yet to be freed leave none."""
    saved, columns = state["numberings"]["side"], state["tables"]["columns"]
    if len(saved.keys() | game.words["side"].indexes.keys()) <= Limit.SIDES:
        return
    held = set(columns["sounds.side"]["values"])
    for sheet in ("identities", "projectiles", "groups"):
        handles = array("Q", columns[f"{sheet}.handle"]["values"])
        held.update(compress(columns[f"{sheet}.side"]["values"], handles))
    for name in [name for name, number in saved.items() if number not in held]:
        del saved[name]


def translators(game: Game, saved: Mapping[str, Numbering]) -> dict[str, Callable[[int], int]]:
    """Teaches the game the words that it lacks. Only numberings that differ get a translator."""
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
