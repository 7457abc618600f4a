// The numbers of [battles] and [sieges] that C reads, in the units of tuning.h.
#pragma once

#include "core/base.h"

// [python]
// How a battle group was hit.
enum Shock { SHOCK_FRONT, SHOCK_FLANK, SHOCK_REAR, SHOCK_SHOTS, SHOCKS };

// [battles.march]
typedef struct {
    f64 acceleration, run_speed, square_speed, wheel_speed, lag_allowed, lag_limit;
    f64 short_move, corner_clearance, room_needed, contact, shoot_from;
    f64 queue_gap, headway, give_way_range, give_way_seconds, widest_detour;
} MarchRules;

typedef struct {
    f64 shocks[SHOCKS]; // morale lost for damage equal to the whole group's health
    MarchRules march;
    f64 line_ratio, column_ratio, ram_reach, gate_reach, detour;
    f64 breaks_below, recovery, recovery_delay, depleted_morale, steadied, rout_scatter;
    f64 exposed, tired; // multiply the shots taken on a ladder, and the blows struck after one
    u32 tired_ticks, wall_decision_ticks, shooter_ticks;
    u32 slots, lock_ticks, decision_ticks, replan_ticks, retreat_ticks, bogged_ticks;
} BattleRules;
// [/python]
