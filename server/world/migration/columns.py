"""Gives the columns and enumerations in a snapshot of version 1 or 2 their present names."""

from typing import Any

ARRAYS = {
    "arms": "fighters",
    "coolings": "cooldowns",
    "figures": "group_members",
    "focuses": "targeting",
    "heeds": "attentions",
    "ledgers": "histories",
    "presences": "relevances",
    "stirs": "sense_requests",
    "trips": "path_states",
    "vigours": "combat_stats",
}
# By the old name of the array.
COLUMNS = {
    "clock.circles_stirred": "circles_dirty",
    "clock.veiled_until": "concealed_until",
    "focuses.quarry": "last_known_position",
    "focuses.reel": "hit_reaction",
    "groups.notices": "wake_reasons",
    "heeds.heeded_at": "latest_news_at",
    "identities.veils": "concealment",
    "minds.rousings": "alert_triggers",
    "minds.sinks_at": "alert_decays_at",
    "orders.gear": "speed_type",
    "projectiles.quarry": "homing_target",
    "stirs.stirred": "sense_now",
}
ENUMERATIONS = {
    "bidden": "group_order",
    "drill": "group_role",
    "notice": "group_wake",
    "reel": "hit_reaction",
    "repair": "structure",
    "rousing": "trigger",
    "veil": "concealment",
}
# By the old name of the enumeration.
MEMBERS = {"rousing.dawning": "recognising", "rousing.sinks": "decay"}


def _column_name(old: str) -> str:
    array, _, column = old.partition(".")
    return f"{ARRAYS.get(array, array)}.{COLUMNS.get(old, column)}"


def rename_old_columns(state: dict[str, Any]) -> None:
    """Changes the unpacked state in place."""
    # The count ORDER_TYPES was saved as if it were an order.
    state["numberings"]["order"].pop("types", None)
    tables = state["tables"]
    tables["columns"] = {_column_name(old): column for old, column in tables["columns"].items()}
    state["numberings"] = {
        ENUMERATIONS.get(kind, kind): {
            MEMBERS.get(f"{kind}.{name}", name): number for name, number in members.items()
        }
        for kind, members in state["numberings"].items()
    }
