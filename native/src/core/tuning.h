// The numbers that Python hands over from a scenario. None of them is saved from here.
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
    INTERPRETER_DEFEND_PLAYER = 1024
};
enum Rank { RANK_PLAYER, RANK_GRUNT, RANK_NAMED, RANK_BEAST, RANK_GIANT, RANK_FLYER };
enum Effect { EFFECT_NONE, EFFECT_STAGGER, EFFECT_STUN, EFFECT_KNOCKDOWN };
enum MoveKind { MOVE_POSITION, MOVE_ATTACK, MOVE_THROW, MOVE_EVADE, MOVE_MANOEUVRE };
enum Branch { BRANCH_ATTACK, BRANCH_EVADE, BRANCH_MANOEUVRE, BRANCH_RISING };
enum Quarter { QUARTER_FRONT = 1, QUARTER_RIGHT = 2, QUARTER_BACK = 4, QUARTER_LEFT = 8 };
// What would come of a blow, as its target stands now.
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
// What C needs to know of the behaviour for a range.
enum Conduct { CONDUCT_ABSTAINS = 1, CONDUCT_REGENERATES = 2, CONDUCT_SHIELDS = 4 };
enum { MOVES_PER_TECHNIQUE = 6 };
enum { RANKS = 6, MAX_BODY_CELLS = 16 };

typedef struct {
    f64 rate;
    f64 personal_space, squeeze;
    f64 near_distance;
    f64 path_budget;
    f64 gravity, safe_fall, fall_damage;
    f64 body_range, wall_muffling, door_muffling, alert_delays[5];
    f64 ring_radius, ring_spacing, stand_off, death_radius, quick_damage;
    u32 turns, shot_turns, turn_ticks, space_allies, space_opponents, drop_ticks, quick_ticks;
    u32 capacities[6], weights[6];
    bool game_resolves_players;
    f64 view_range, view_degrees;
    u32 crowd, scent_ticks;
    u32 footstep_ticks, friend_ticks, body_ticks; // each a whole number of looks
    u32 look_ticks, blocked_ticks, back_off_ticks, link_spacing_ticks, tries;
} Settings;

typedef struct {
    f64 shocks[4]; // morale lost with all health: to the front, a flank, the rear, and to shots
    f64 breaks_below, recovery, steadied;
    f64 exposed, tired; // multiply the shots taken on a ladder, and the blows struck after one
    u32 tired_ticks, wall_decision_ticks;
    u32 slots, lock_ticks, decision_ticks, replan_ticks, retreat_ticks, bogged_ticks;
} BattleRules;

typedef struct {
    f64 loft; // the slope at which it always leaves, or 0
    f64 damage, speed, gravity, recoil, homing_degrees, dodge_radius, spread;
    u32 wind_up_ticks, attack_ticks, interval_ticks, pellets;
    u8 effect;
} FireMode;

// One that strikes has its damage and its times in the first mode.
typedef struct {
    FireMode modes[2];
    f64 reach, least_range, preferred_range, arc_degrees, aim_degrees, aim_point, loudness,
        impact_radius;
    f64 breaks, blast;
    u32 reload_ticks;
    u16 clip, clips; // a clip of 0 never runs out
    u8 kind, sound, drops, picked_up;
    u8 ranks; // a bit for each that can use it
} WeaponTuning;

typedef struct {
    f64 prediction, compensation, group_degrees, centre_degrees, wild_degrees;
    u32 sample_ticks, least_pause_ticks, most_pause_ticks;
} Skill;

// Damage and reach multiply the weapon's, and ticks of 0 mean the weapon's.
typedef struct {
    f64 damage, reach, distance, degrees; // it moves, or throws, so far at this angle to the enemy
    u32 wind_up_ticks, ticks;
    u16 action;
    u8 kind, stance, effect, on_block, unblockable, drops_shield;
} Move;

typedef struct {
    Move moves[6];
    f64 weight, least, reach, closing; // the enemy is within `reach` weapons plus `closing` metres
    u32 repeat_ticks;
    u16 name;
    u8 move_count, branch, quarters, interruptible, generous, against_down;
} Technique;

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
    f64 visibility, footsteps[3], fight_radius;
    u32 observers, interpreters, patience_ticks;
    u32 memory_ticks[2][4]; // of an enemy and of a friend: how long each awareness lasts
    f64 threat_weights[6], threat_first[SENSES];
    f64 threat_damage, threat_distance, threat_range, threat_allies, threat_opponents;
    f64 threat_unsure, threat_max, threat_threshold, threat_out_of_reach, rival_in_reach,
        rival_beyond;
    u32 lapse_ticks, calm_ticks, chase_ticks, out_of_reach_ticks;
    f64 threat_crowding;
    u16 weapon, sidearm, skill, ranks_weapon;
    f64 radii[3], slack;
    u8 behaviours[5], conducts[5]; // by range; the first only to tell whether it has changed
    f64 prospects[6], repeat_penalty, edge_penalty;
    f64 notice, evade, evade_extra, evade_threshold, block, block_group, change_stance;
    f64 taunt_chance, poise, shield, regeneration, regenerates_to, pickup_range, greeting_range;
    u32 least_manoeuvre_ticks, most_manoeuvre_ticks, least_down_ticks, most_down_ticks;
    u32 recoil_ticks, stun_ticks, get_up_ticks, shield_down_ticks, regenerate_ticks;
    u32 pickup_ticks, catalyst_ticks, grace_ticks;
    f64 dodge_weight;
    u32 dodge_delay_ticks, dodge_ticks, dodge_rest_ticks;
    u8 dodges_closing, dodges_shooting, champion, retreats;
    f64 morale, wound_morale, ally_morale, enemy_morale, recovery, jump;
    f64 shaken_below, afraid_below, steady_above;
    f64 help_radius, talk_radius;
    u32 talk_ticks, same_line_ticks, any_line_ticks;
    u32 help_ticks, alarm_ticks, screen_ticks, removal_ticks, upkeep_ticks;
    f64 spacing, charge, charge_range, brace, nerve, battering, altitude; // in a battle group
    f64 health, execute_below;
    u64 link_rules, watched_conditions;
    u8 rank, player, scented, silent, context, keeps_to_bounds;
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
    DistanceBand bands[8];
    u8 count;
} Predicate;
// [/python]

typedef struct {
    WeaponTuning is;
    Vec half_arc, aim;
} Weapon;

// A type's tuning, with its angles as cosines and sines.
typedef struct {
    TypeTuning is;
    Vec turn, look_turn, look_limit;
    Vec half_sight, half_peripheral, half_vertical;
    f64 per_threat_metre;
    int detection_fade, technique_count;
    u32 packed_radius;
    f64 longest_reach, longest_closing;      // of its attacks
    f64 squeezed_radius, squeezed_clearance; // against other bodies, and against walls
    int cells;                               // how many cells wide its body is
} ActorType;
