// The numbers that Python hands over from a scenario. None of them is saved from here.
#pragma once

#include "rows.h"

// [python]
enum Relation { RELATION_HOSTILE, RELATION_NEUTRAL, RELATION_ALLIED };
enum WeaponKind { WEAPON_NONE, WEAPON_MELEE, WEAPON_RANGED };
// The parts of a sensor set.
enum Observer {
    OBSERVER_FIELD_OF_VIEW = 1,
    OBSERVER_SIGHT_RANGE = 2,
    OBSERVER_RECOGNISE_RANGE = 4,
    OBSERVER_CLOSE_TARGET = 8,
    OBSERVER_OBSCURED = 16,
    OBSERVER_HIDDEN_CHARACTER = 32,
    OBSERVER_AUDIBLE = 64,
    OBSERVER_SMELL = 128,
    OBSERVER_BAND_MATE = 256,
    OBSERVER_NEAR_LEADER = 512,
    OBSERVER_GATHERING = 1024,
    OBSERVER_SUSPECTS_TARGET = 2048
};
enum Interpreter {
    INTERPRETER_ENEMY_DISTURBANCE = 1,
    INTERPRETER_DELAYED_DISTURBANCE = 2,
    INTERPRETER_ALLY_THREATENED = 4,
    INTERPRETER_ALLY_DAMAGED = 8,
    INTERPRETER_ALLY_DISTURBED = 16,
    INTERPRETER_DEAD_BODY = 32,
    INTERPRETER_LURE = 64,
    INTERPRETER_DISTRACTION = 128,
    INTERPRETER_BAIT = 256
};
enum { RANKS = 6, MAX_BODY_CELLS = 16 };

typedef struct {
    f64 rate;
    f64 personal_space, squeeze;
    f64 near_distance;
    f64 path_budget;
    f64 gravity, safe_fall, fall_damage;
    f64 body_range, wall_muffling, door_muffling, alert_delays[5];
    u32 crowd, scent_ticks;
    u32 footstep_ticks, friend_ticks, body_ticks; // each a whole number of looks
    u32 look_ticks, blocked_ticks, back_off_ticks, link_spacing_ticks, tries;
} Settings;

// What a level of alertness, a side or the weather multiplies the senses by.
typedef struct {
    f64 sight, delay, hearing, smell;
} Acuity;

typedef struct {
    f64 radius, height, eye;
    f64 speeds[3], aimed_share, acceleration;
    f64 turn_degrees, look_degrees, look_limit_degrees; // the first two in one tick
    f64 sight_range, sight_degrees, peripheral_range, peripheral_degrees, vertical_degrees;
    f64 recognise_range, close_range, hidden_range, leader_range, ally_range;
    f64 delay, sneaking_range, sneaking_delay, detection_fade; // the last in one look
    f64 keenness, smell_range, trail_range;
    f64 visibility, footsteps[3], fight_radius, impact_radius;
    u32 observers, interpreters, patience_ticks;
    u32 memory_ticks[2][4]; // of an enemy and of a friend: how long each awareness lasts
    f64 threat_weights[6], threat_first[SENSES];
    f64 threat_damage, threat_distance, threat_range, threat_allies, threat_opponents;
    f64 threat_unsure, threat_max, threat_threshold, threat_out_of_reach, rival_in_reach,
        rival_beyond;
    u32 lapse_ticks, calm_ticks, chase_ticks, out_of_reach_ticks;
    f64 reach, preferred_range, arc_degrees, damage, shot_speed;
    u32 wind_up_ticks, attack_ticks, interval_ticks;
    f64 help_radius, talk_radius;
    u32 talk_ticks, same_line_ticks, any_line_ticks;
    u32 help_ticks, alarm_ticks;
    f64 health, afraid_below, execute_below;
    u64 link_rules, watched_conditions;
    u8 weapon, weapon_sound, rank, player, scented, silent, context, keeps_to_bounds;
} TypeTuning;

typedef struct {
    f64 cost, harm, tall;
    bool blocked, opaque, edge, hiding;
} Terrain;
// [/python]

// A type's tuning, with its angles as cosines and sines.
typedef struct {
    TypeTuning is;
    Vec turn, look_turn, look_limit, half_arc;
    Vec half_sight, half_peripheral, half_vertical;
    f64 per_threat_metre;
    int detection_fade;
    f64 squeezed_radius, squeezed_clearance; // against other bodies, and against walls
    int cells;                               // how many cells wide its body is
} ActorType;
