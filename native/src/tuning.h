// The numbers that Python hands over from a scenario. None of them is saved from here.
#pragma once

#include "rows.h"

// [python]
enum Relation { RELATION_HOSTILE, RELATION_NEUTRAL, RELATION_ALLIED };
enum WeaponKind { WEAPON_NONE, WEAPON_MELEE, WEAPON_RANGED };
enum { RANKS = 6, MAX_BODY_CELLS = 16 };

typedef struct {
    f64 rate;
    f64 personal_space, squeeze;
    f64 near_distance;
    f64 path_budget;
    f64 gravity, safe_fall, fall_damage;
    u32 look_ticks, blocked_ticks, back_off_ticks, link_spacing_ticks, tries;
} Settings;

typedef struct {
    f64 radius, height, eye;
    f64 speeds[3], aimed_share, acceleration;
    f64 turn_degrees, look_degrees, look_limit_degrees; // the first two in one tick
    f64 sight_range, sight_degrees, hidden_range;
    u32 memory_ticks[4]; // by awareness: the age at which it runs out
    f64 threat_weights[6], threat_first[3];
    f64 threat_damage, threat_distance, threat_range, threat_allies, threat_opponents;
    f64 threat_max, threat_threshold, threat_out_of_reach, rival_in_reach, rival_beyond;
    u32 lapse_ticks, calm_ticks;
    f64 reach, preferred_range, arc_degrees, damage, shot_speed;
    u32 wind_up_ticks, attack_ticks, interval_ticks;
    f64 help_radius;
    u32 help_ticks;
    f64 health, afraid_below;
    u64 link_rules;
    u32 watched_conditions;
    u8 weapon, rank, player;
} TypeTuning;

typedef struct {
    f64 cost, harm, tall;
    bool blocked, opaque, edge, hiding;
} Terrain;
// [/python]

// A type's tuning, with its angles as cosines and sines.
typedef struct {
    TypeTuning is;
    Vec turn, look_turn, look_limit, half_sight, half_arc;
    f64 per_threat_metre;
    f64 squeezed_radius, squeezed_clearance; // against other bodies, and against walls
    int cells;                               // how many cells wide its body is
} ActorType;
