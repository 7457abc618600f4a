"""Turns the dicts that shipped steps kept in versions 1 and 2 into the fields of their records.

A key that is absent takes the field's default. Nothing here may use the live classes.
"""

from collections.abc import Callable
from typing import Any

Row = dict[str, Any]
# Those versions named an actor by its handle: its id, above this many bits for its slot.
SLOT_BITS = 20

# By step: the keys that have kept their meaning, as `key` or `old_key:new_field`.
_INVESTIGATE = "until:searches_at roused searching"
KEYS = {
    "assemble_at_node": "until:sets_out_at gathered:has_gathered",
    "attack": "tactic blocked stalks:will_stalk telegraphed:telegraphed_until"
    " stays_until:stands_ground_until",
    "attract": "there:arrived",
    "bait_attract": "there:arrived",
    "combat_taunt": "body:body_at shot:is_shooter fires_until checked:has_checked over:has_taunted",
    "combat_weapon_change": "sidearm until:gives_up_at running:picks_up_running"
    " stooped:has_stooped",
    "elevate_transient_alarm": "console until:gives_up_at runs_until fights_until"
    " used_at:uses_until",
    "find_alertness_source": _INVESTIGATE,
    "find_perceived_opponent": _INVESTIGATE,
    "flee": "until:gives_up_at",
    "flee_ambush": "watches:enemy_at until:waits_until",
    "follow_wait_for_band": "until:gives_up_at",
    "go_to": "to gait aimed",
    "go_to_and_mount": "climbing until:gives_up_at hopes_until:awaits_summoned_until",
    "go_to_rally_point": "node",
    "idle": "turn",
    "investigate": _INVESTIGATE,
    "investigating": "look top:dismisses until:phase_ends_at turn centre ahead:direction"
    " seen:searched",
    "keep_quarter": "spell at:casts_at",
    "lead_player": "phase gait talks_at beckons_at",
    "move_toward_spawner": "walking",
    "node_animate": "node seconds ordered until:ends_at",
    "patrol": "looks:glances heading",
    "react_to_alertness_change": "startled",
    "react_to_area_alarm_level_change": "heading side leaving",
    "react_to_dead_body_investigation": "examining searching",
    "react_to_glimpsed": "until:looks_until",
    "retreat_to_distance": "distance",
    "taunt_opponent_non_attackable": "at:target_at tries_at:moves_at jeers_at"
    " saw_one:has_seen_position promising:is_going_to_position",
    "trait_catalyst_reaction": "bolted:has_run",
    "use_attack_node": "served_at:had_shot_at",
}


def _id(old: Row, key: str) -> int | None:
    return old.get(key, 0) >> SLOT_BITS or None


def _beam(old: Row) -> Row:
    return {"beam": [old["beam_until"], old["beam_at"]] if "beam_until" in old else None}


# By step: the fields that are worked out, from the old state and the ticks in a second.
DERIVED: dict[str, Callable[[Row, int], Row]] = {
    "attack": lambda old, _: (
        {"cornered": "cornered" in old, "uses_tactics": "tactic" in old} | _beam(old)
    ),
    "go_to": lambda old, _: {"actor": _id(old, "actor")},
    "go_to_and_mount": lambda old, _: {"mount_id": _id(old, "mount")},
    "investigating": lambda old, _: {
        "behaviour": old.get("behaviour", old.get("doing")),
        "first_look_is_over": "behaviour" not in old,
    },
    "keep_quarter": lambda old, _: {"victim_id": _id(old, "victim")},
    "react_to_dead_body_investigation": lambda old, _: {"body_id": _id(old, "body")},
    "retreat_to_distance": lambda old, _: {"runs": "runs" in old},
    "taunt_opponent_non_attackable": lambda old, _: {"target_id": _id(old, "about")} | _beam(old),
    "use_attack_node": lambda old, rate: {
        "arrived_at": old["arrived"] / rate if "arrived" in old else None
    },
}


def typed_state(step: str, old: Row, rate: int) -> Row:
    pairs = (names.partition(":") for names in KEYS[step].split())
    kept = {field or key: old[key] for key, _, field in pairs if key in old}
    return kept | (DERIVED[step](old, rate) if step in DERIVED else {})


def type_step_states(state: Row) -> None:
    """For a state whose entities have been made. Changes it in place."""
    rate, planners = state["scenario"]["world"]["rate"], state["components"].get("planner")
    # In those versions a plugin could take the name of a shipped step.
    shipped = KEYS.keys() - set(state["needs"].get("step", ()))
    for stack in planners["values"]["stack"] if planners else ():
        for frame in stack:
            if frame["step"] in shipped:
                frame["state"] = typed_state(frame["step"], frame["state"], rate)
