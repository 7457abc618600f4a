// The numbers that Python hands over from a scenario. None of them is saved from here.
//
// systems/core/tuning.py and weapons.py fill the members by name, and config/schema describes each
// one. Lengths are in metres, and times in seconds unless the name ends in _ticks. An array is
// indexed by the enumeration that gives its size.
#pragma once

#include "core/base.h"
#include "core/enums.h"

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
    OBSERVER_SUSPECTS_TARGET = 2048,
    OBSERVER_MOUNTED = 4096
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
    INTERPRETER_BAIT = 256,
    INTERPRETER_MORALE = 512,
    INTERPRETER_DEFEND_PLAYER = 1024,
    INTERPRETER_OUT_OF_PLACE = 2048
};
enum Rank { RANK_PLAYER, RANK_GRUNT, RANK_NAMED, RANK_BEAST, RANK_GIANT, RANK_FLYER };
enum Effect { EFFECT_NONE, EFFECT_STAGGER, EFFECT_STUN, EFFECT_KNOCKDOWN, EFFECT_KNOCKOUT };
enum MoveKind { MOVE_POSITION, MOVE_ATTACK, MOVE_THROW, MOVE_EVADE, MOVE_MANOEUVRE };
enum Branch { BRANCH_ATTACK, BRANCH_EVADE, BRANCH_MANOEUVRE, BRANCH_RISING };
enum Quarter { QUARTER_FRONT = 1, QUARTER_RIGHT = 2, QUARTER_BACK = 4, QUARTER_LEFT = 8 };
// What a blow would do against the target's present guard.
enum Prospect {
    PROSPECT_NOT_BLOCKED,
    PROSPECT_MUST_CHANGE_STANCE,
    PROSPECT_UNBLOCKABLE,
    PROSPECT_STAGGERS,
    PROSPECT_STUNS_BLOCK,
    PROSPECT_BLOCKED,
    PROSPECTS
};
enum Dodging { DODGING_NEVER, DODGING_STOPS, DODGING_SHOOTS };
// What C needs to know of a combat behaviour. An NPC that abstains takes no turn.
enum Conduct {
    CONDUCT_ABSTAINS = 1,
    CONDUCT_REGENERATES = 2,
    CONDUCT_SHIELDS = 4,
    CONDUCT_COVERS = 8
};
// With which weapons an NPC fights from cover.
enum TakesCover { TAKES_COVER_NEVER, TAKES_COVER_WITH_A_GUN, TAKES_COVER_ALWAYS };
enum { MOVES_PER_TECHNIQUE = 6 };
enum { RANKS = 6, MAX_BODY_CELLS = 32 };
enum { MAX_DROP = 100, MAX_JUMP = 10 }; // metres

typedef struct {
    // [world]
    f64 rate, near_distance;
    u32 look_ticks, drop_ticks;
    // [movement]
    f64 personal_space, squeeze, passing_gap, look_ahead, look_ahead_seconds, make_way_range;
    f64 return_speed, place_slack, replan_distance, replan_share, crowd_progress, path_budget;
    f64 gravity, safe_fall, fall_damage, detour;
    u32 blocked_ticks, back_off_ticks, crowd_patience_ticks, link_spacing_ticks, tries;
    u32 report_ticks, turn_back_ticks, double_back_ticks, blocker_ticks, return_ticks;
    // [senses]
    f64 body_range, wall_muffling, door_muffling, corner_muffling, footstep_speed, sound_height;
    f64 alert_delays[ALERTS];
    f64 fall_range, passing_shot_range, origin_degrees, origin_share;
    u32 crowd, scent_ticks, witness_ticks;
    u32 footstep_ticks, friend_ticks, body_ticks; // each a multiple of look_ticks
    // [combat]
    f64 ring_radius, ring_spacing, stand_off, turn_range, place_margin;
    f64 death_radius, quick_damage, near_miss, overshoot, together, shared_sight;
    u32 turns, shot_turns, turn_ticks, burst_gap_ticks, space_allies, space_opponents, quick_ticks;
    u32 settle_ticks, exposed_ticks;
    u32 capacities[RANKS], weights[RANKS]; // the crowd limits
    bool game_resolves_players;
    // [population]
    f64 view_range, view_degrees, view_behind, view_height, spawn_margin, leash_return;
} Settings;

typedef struct {
    f64 loft; // the fixed launch slope, or 0
    f64 damage, speed, gravity, recoil, homing_degrees, dodge_radius, spread;
    u32 wind_up_ticks, attack_ticks, interval_ticks, pellets;
    u8 effect;
} FireMode;

// A melee weapon has its damage and its times in the first mode.
typedef struct {
    FireMode modes[2];
    f64 reach, least_range, preferred_range, arc_degrees, aim_degrees, aim_point, loudness,
        impact_radius;
    f64 breaks, blast;
    u32 reload_ticks;
    u16 clip, clips; // a clip of 0 never runs out
    u8 kind, sound, drops, picked_up;
    u8 ranks; // a bit for each Rank that can use the weapon
} WeaponTuning;

typedef struct {
    f64 prediction, compensation, group_degrees, centre_degrees, wild_degrees;
    u32 sample_ticks, settle_ticks, least_pause_ticks, most_pause_ticks;
} Skill;

// Damage and reach multiply the weapon's, and ticks of 0 mean the weapon's.
typedef struct {
    f64 damage, reach, distance, degrees; // an angle of 0 is toward the enemy
    u32 wind_up_ticks, ticks;
    u16 action;
    u8 kind, stance, effect, on_block, unblockable, drops_shield;
} Move;

typedef struct {
    Move moves[MOVES_PER_TECHNIQUE];
    f64 weight, least, reach, closing; // range = reach * the weapon's reach + closing
    u32 repeat_ticks;
    u16 name;
    u8 move_count, branch, quarters, interruptible, generous, against_down;
} Technique;

// What a level of alertness, a side or the weather multiplies the senses by.
typedef struct {
    f64 sight, delay, hearing, smell;
} Acuity;

typedef struct {
    // body and speed
    f64 radius, height, eye;
    f64 posture_heights[POSTURES], posture_speeds[POSTURES]; // as shares
    f64 speeds[GAIT_AUTO], aimed_share, acceleration, braking;
    f64 turn_degrees, look_degrees; // in one tick
    f64 look_limit_degrees;
    f64 follow_hurry, follow_run_beyond, formation_hurry, formation_run_beyond, ascent;
    // sight
    f64 sight_range, sight_degrees, peripheral_range, peripheral_degrees, vertical_degrees;
    f64 look_down_degrees;
    f64 recognise_range, close_range, hidden_range, leader_range, smoke_range, sneaking_range;
    f64 delay, near_delay, sneaking_delay, running_delay, hiding_delay, suspect_delay;
    f64 gathering_delay, glimpse_detection, glimpse_grace, dark_range, dark_delay;
    f64 detection_fade; // the share of the detection meter that empties in one look
    u32 gathering_allies;
    // sensors, hearing, smell, stimuli and memory
    u32 observers, interpreters, patience_ticks, patience_gap_ticks;
    f64 keenness, smell_range, trail_range;
    f64 visibility, footsteps[GAIT_AUTO], fight_radius;
    u32 enemy_memory_ticks[AWARENESSES], ally_memory_ticks[AWARENESSES];
    // alertness and pursuit
    f64 ally_range, guess_ahead, pursuit_range;
    u32 wary_ticks, searched_ticks;
    u32 calm_ticks, notice_ticks, ally_noise_ticks, ally_hurt_ticks, ally_news_ticks;
    u32 forewarned_ticks, chase_ticks, out_of_reach_ticks, recheck_ticks, grudge_ticks;
    // threat
    f64 threat_weights[RANKS], threat_first[SENSES];
    f64 threat_damage, threat_distance, threat_range, threat_allies, threat_opponents;
    f64 threat_crowding, threat_unsure, threat_max, threat_threshold, threat_out_of_reach;
    f64 rival_in_reach, rival_beyond;
    u32 lapse_ticks;
    u8 threat_most_near;
    // Indexes into World.weapons and World.skills. A figure in a battle group has ranks_weapon.
    u16 weapon, sidearm, skill, ranks_weapon;
    // combat
    f64 short_range, medium_range, long_range, slack;
    u8 behaviours[RANGES]; // equal numbers for equal behaviours; C only tests for a change
    u8 conducts[RANGES];
    f64 close_to, attack_within, point_blank, run_down_turn, ally_clearance, lofted_clearance;
    f64 formation_leash, taunt_chance, poise;
    f64 human_shield_cosine; // of half of the arc
    u32 formation_ranks, recoil_ticks, stun_ticks, least_down_ticks, most_down_ticks;
    u32 get_up_ticks, grace_ticks, unconscious_ticks;
    // cover
    f64 cover_too_near, sally, warn_radius, rush;
    u32 least_duck_ticks, most_duck_ticks, least_rise_ticks, most_rise_ticks, cover_patience_ticks;
    u32 under_fire_ticks, endure_ticks, shelter_ticks;
    u8 takes_cover, shelters;

    // melee
    f64 prospects[PROSPECTS], repeat_penalty, edge_penalty, stop_short, break_off;
    f64 notice, evade, evade_extra, evade_threshold, block, block_group, change_stance;
    f64 guard_cosine; // of half of the arc
    u32 least_manoeuvre_ticks, most_manoeuvre_ticks, guard_ticks, throw_ticks;
    // dodge
    f64 dodge_weight, dodge_room;
    u32 dodge_delay_ticks, dodge_ticks, dodge_rest_ticks;
    u8 dodges_closing, dodges_shooting;
    // abilities
    f64 shield, regeneration, regenerates_to;
    u32 shield_down_ticks, regenerate_ticks;
    // morale
    f64 morale, wound_morale, ally_morale, enemy_morale, recovery, jump;
    f64 shaken_below, afraid_below, steady_above, fire_range, beast_range;
    // talk
    f64 talk_radius;
    u32 talk_ticks, same_line_ticks, any_line_ticks;
    // Services. An interval of 0 ticks means that the type does not run the service.
    f64 help_radius, pickup_range, greeting_range;
    u32 help_ticks, pickup_ticks, catalyst_ticks, alarm_ticks, screen_ticks, removal_ticks;
    u32 upkeep_ticks;
    // drill
    f64 spacing, charge, charge_range, brace, nerve, battering, altitude;
    // The type as a whole
    f64 highest_drop, widest_jump;
    f64 health, execute_below;
    u64 link_rules, watched_conditions;
    u8 rank, player, champion, retreats, scented, silent, context, keeps_to_bounds, fixed;
    u16 icons[LEVELS]; // by alertness level: the icon's word
    u8 stops_at_doors;
    u8 asks_selects; // a select ranks above the top threat, so C never changes the target itself
} TypeTuning;

typedef struct {
    f64 cost, harm, tall;
    bool blocked, opaque, edge, hiding;
} Terrain;

typedef struct {
    f64 least, most, weight;
    bool off_screen, in_sight;
} DistanceBand;

typedef struct {
    DistanceBand bands[MAX_BANDS];
    u8 count;
} Predicate;
// [/python]

static inline bool takes_cover_with(const TypeTuning *is, const WeaponTuning *weapon) {
    bool gun = weapon->sound == SOUND_GUNFIRE && !(weapon->modes[0].gravity > 0);
    return weapon->kind == WEAPON_RANGED && (is->takes_cover == TAKES_COVER_ALWAYS ||
                                             (is->takes_cover == TAKES_COVER_WITH_A_GUN && gun));
}

typedef struct {
    WeaponTuning is;
    Vec half_arc, aim;
} Weapon;

// A type's tuning, with its angles as cosines and sines.
typedef struct {
    TypeTuning is;
    Vec turn, look_turn, look_limit;
    Vec half_sight, half_peripheral, half_vertical, downward;
    f64 per_threat_metre;
    int detection_fade, technique_count;
    u32 packed_radius;
    f64 longest_reach, longest_closing;      // of its attacks
    f64 squeezed_radius, squeezed_clearance; // against other bodies, and against walls
    f64 agility;                             // the most that its velocity changes in a tick
    int cells;                               // how many cells wide its body is
} ActorType;
