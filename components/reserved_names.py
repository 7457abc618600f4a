"""The names that a plugin may never take: those of the first release.

Never add to this. A name that we ship later may belong to a plugin already, so ours gives way.
"""

_NAMES = {
    "command": """
    animate arm attack attend bait band blind block buddy budget buff bump_pack camera carry
    clear_ambient combatant console context_action counter damage damage_piece detach
    difficulty distract dominate door drop duel force_gait forget freeze_pack give
    group_ability group_attack group_batter group_control group_dock group_drop
    group_fall_back group_form group_hold group_move group_pick_up group_pour
    group_throw_down hazard hide infight lead lock_template lure make_aware morale mount
    move override pick_up pit place present push quest_finished raise_army regroup remove
    replan say set set_alarm set_alert set_cells set_hour set_variable shoot sim_event sound
    spawn spawn_pack spawn_set spawning steal steer strike summon suspend switch thaw_pack
    trait trip_alarm use_console use_node wake_brands weather wipe_memory
    """,
    "query": """
    actor actors bands battles digest groups knows map packs path population security sieges
    spawners things traces types why
    """,
    "event": """
    ability alarm alarm_level alertness arrived attached attack band battle_node battle_over
    blocked body_found buff called_for_help cast cells console context_action detached died
    disturbed dodged dominated door entry_point forgotten gave_up group_ability
    group_arrived group_formed group_gone group_ordered guide hazard hit item landed lost
    lure move_replaced oil pack pack_behaviour pack_reaction piece pushed rallied removed
    result_failed routed script_failed set sim_event sound spawn_refused spawned spotted
    step_failed stuck talk technique thrown weather
    """,
    "step": """
    animate assemble_at_node attack attack_preview attract bait_attract beast_chase_target
    beast_circle_target beckon_with_talk capture_battle_node cheer_exit_combat_space_source
    circle_ally circle_target combat_recoil combat_state combat_taunt combat_weapon_change
    cower despawn_offscreen elevate_transient_alarm exit_combat_space fall fight_in_ranks
    find_alertness_source find_perceived_opponent flee flee_ambush follow_leader
    follow_route follow_wait_for_band give_up_on_player go_to go_to_and_mount
    go_to_circle_ally go_to_preferred_attack_position go_to_rally_point idle investigate
    investigating keep_formation keep_quarter lead_player leave_obstacle menace_task mounted
    move_toward_spawner node_animate patrol perform_sync_action presentation_idle priority
    react_to_alertness_change react_to_area_alarm_level_change
    react_to_dead_body_investigation react_to_glimpsed react_to_known_dead_body
    react_to_morale_modifier retreat retreat_idle retreat_to_distance return_to_band_leader
    return_to_battle_node return_to_confinement_node return_to_pursuit_constraint steer
    taunt_opponent_non_attackable trait_catalyst_reaction use_attack_node
    use_fixed_archer_node use_work_node
    """,
    "condition": """
    has_target afraid obstructed scripted_target provoked roused animating presenting
    has_errand has_route has_patrol in_pack in_band steered target_lost hopeless
    out_of_bounds alertness_changed hunting alerted glimpsed disturbed found_body
    passing_body lured baited raising_alarm alarm_post cowering confined has_work menaces
    has_node waiting standing_off recoiling floored grappling falling shaken jolted taunting
    far fetching guarding catalysed has_archer_post strayed leaving riding attached
    wants_mount assembling guiding awaiting_band in_group bearer
    """,
    "select": """
    scripted combat_threat defend_player buddy_command alertness_source disturbance
    dead_body lure bait wait_for_band_member
    """,
    "service": """
    area_alarm band_upkeep call_for_help look_for_weapons catalysts on_screen removal
    """,
    "system": """
    script spawning spawn_queue spawners sets sim_events siege_works armies sieges
    group_sync group_dispatch battle_nodes senses alertness packs targeting circles aim
    movement plan_tree avoidance mounts services morale greetings markers combat buffs
    alarms lures bands buddies deaths
    """,
}
RESERVED = {kind: frozenset(names.split()) for kind, names in _NAMES.items()}
