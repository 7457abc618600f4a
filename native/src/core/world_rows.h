// The saved state of all that is not an actor, declared as in actor_rows.h.
#pragma once

#include "core/actor_rows.h"

// clang-format off
#define CLOCK_COLUMNS(X)                                                                           \
    X(u64, seed, 0)                                                                                \
    X(u64, last_actor_id, 0)                                                                       \
    X(u64, last_thing_id, 0)                                                                       \
    X(f32, most_visible, 0)      /* the highest visibility of any type yet spawned */              \
    X(f32, keenest_ear, 0)                                                                         \
    X(u32, alarm_stamp, 0)                                                                         \
    X(u32, concealed_until, 0)   /* until then, an actor may be less visible than usual */         \
    X(u8, circles_dirty, 2)      /* turns are to be handed out in this tick */                     \
    X(u16, nose_side, MAX_SIDES + 2) /* the side that can smell, from 1; higher if several */      \
    X(u32, groups_search_at, 0)  /* before which no group searches for a path */                   \
    X(u64, spawner_random, 0)                                                                      \
    X(u32, spawner_cursor, 0)    /* the next to be looked at */                                    \
    X(u32, bonds_made, 0)                                                                          \
    X(u8, detects_players, 2)    /* there has been a player */                                     \
    X(u8, posed, 2)              /* an actor has had a pose other than standing */                 \
    X(u8, lit, 2)                /* an actor has been in less than full light */                   \
    X(u8, torches, 2)            /* an actor may carry a light */                                  \
    X(u8, grudges, 2)            /* an NPC may hold a grudge */                                    \
    X(u8, knockouts_due, 2)      /* an actor has passed out or woken */                            \
    X(u32, tick, 0)

// A sound that has been made and is yet to be heard.
#define SOUND_COLUMNS(X)                                                                           \
    X(u64, maker, 0)                                                                               \
    X(Vec, at, 0)                                                                                  \
    X(f32, z, 0)                 /* of the ground, as for a door, a drop and a spawner */          \
    X(f32, radius, 0)                                                                              \
    X(u8, kind, SOUNDS)                                                                            \
    X(u8, side, 0)               /* the maker's */                                                 \
    X(u8, routine, 2)            /* a footstep or a door; ignored from an ally */

// The freshest scent in one square of the ground.
#define SCENT_COLUMNS(X)                                                                           \
    X(u64, who, 0)                                                                                 \
    X(f32, x, 0)                                                                                   \
    X(f32, y, 0)                                                                                   \
    X(f32, z, 0)                                                                                   \
    X(u32, laid_at, 0)

// The alarm of one area.
#define ZONE_COLUMNS(X)                                                                            \
    X(u32, stamp, 0)             /* changes whenever NPCs must learn of the alarm */               \
    X(u32, trouble_at, 0)                                                                          \
    X(u8, level, ALARMS)

#define DOOR_COLUMNS(X)                                                                            \
    X(u64, handle, 0)                                                                              \
    X(Vec, at, 0)                                                                                  \
    X(Vec, size, 0)                                                                                \
    X(Name, name, 0)                                                                               \
    X(f32, z, 0)                                                                                   \
    X(u16, column, 0)                                                                              \
    X(u16, row, 0)                                                                                 \
    X(u16, columns, 0)                                                                             \
    X(u16, rows, 0)                                                                                \
    X(u8, state, DOOR_STATES)

// One direction of an off-mesh link.
#define LINK_COLUMNS(X)                                                                            \
    X(Vec, entry, 0)                                                                               \
    X(Vec, exit, 0)                                                                                \
    X(f32, entry_z, 0)                                                                             \
    X(f32, exit_z, 0)                                                                              \
    X(f32, cost, 0)              /* as metres of level ground */                                   \
    X(u32, ticks, 0)                                                                               \
    X(u32, free_at, 0)                                                                             \
    X(u8, kind, LINK_KINDS)                                                                        \
    X(u8, closed, 2)                                                                               \
    X(u8, rule, 64)              /* the bit that a user's type and side must both have */

#define PROJECTILE_COLUMNS(X)                                                                      \
    X(u64, handle, 0)                                                                              \
    X(u64, shooter, 0)                                                                             \
    X(Vec, from, 0)                                                                                \
    X(Vec, at, 0)                                                                                  \
    X(Vec, velocity, 0)                                                                            \
    X(f32, z, 0)                                                                                   \
    X(f32, rise, 0)                                                                                \
    X(f32, from_z, 0)                                                                              \
    X(u64, homing_target, 0)     /* 0 unless it homes */                                           \
    X(u16, weapon, MAX_WEAPONS)                                                                    \
    X(u8, fire_mode, 2)                                                                            \
    X(f32, damage, 0)                                                                              \
    X(u32, spent_at, 0)                                                                            \
    X(u8, side, 0)

// A weapon or an item that lies on the ground.
#define DROP_COLUMNS(X)                                                                            \
    X(u64, handle, 0)                                                                              \
    X(Vec, at, 0)                                                                                  \
    X(f32, z, 0)                                                                                   \
    X(u32, gone_at, 0)                                                                             \
    X(u16, weapon, MAX_WEAPONS)  /* or 0, for an item */                                           \
    X(u16, item, 0)                                                                                \
    X(u16, rounds, 0)                                                                              \
    X(u16, clips, 0)

#define SPAWNER_COLUMNS(X)                                                                         \
    X(Vec, at, 0)                                                                                  \
    X(f32, z, 0)                                                                                   \
    X(u32, due_at, 0)                                                                              \
    X(u32, kind, 0)              /* its entry of [[spawners]] */                                   \
    X(u32, filled, 0)            /* how many NPCs it has alive or requested */                     \
    X(u32, most, 0)                                                                                \
    X(u16, predicate, MAX_PREDICATES) /* from 1 */                                                 \
    X(u8, enabled, 2)                                                                              \
    X(u8, evaluated, 2)

#define CAMERA_COLUMNS(X)                                                                          \
    X(Name, name, 0)             /* empty in a free row */                                         \
    X(Vec, at, 0)                                                                                  \
    X(Vec, facing, 0)                                                                              \
    X(f32, z, 0)                                                                                   \
    X(f32, range, 0)                                                                               \
    X(f32, cosine, 0)            /* of half its angle */

// One slot of the group table. Its row is its number, so row 0 is never used.
#define GROUP_COLUMNS(X)                                                                           \
    X(u64, handle, 0)            /* 0 in a free slot */                                            \
    X(u64, locked, 0)            /* the enemy group that a member last targeted */                 \
    X(u64, foe, 0)               /* the group that it is ordered to attack */                      \
    X(u64, nearest, 0)           /* the nearest hostile group that is not routing */               \
    X(u64, struck_by, 0)                                                                           \
    X(u64, piece, 0)             /* the wall or gate that it is ordered to batter */               \
    X(u64, engine, 0)            /* the ram or tower that it pushes */                             \
    X(Name, name, 0)                                                                               \
    X(Vec, centroid, 0)                                                                            \
    X(Vec, heart, 0)             /* its centroid, or a member if none is near that */              \
    X(Vec, goal, 0)                                                                                \
    X(Vec, goal_facing, 0)                                                                         \
    X(Vec, anchor, 0)            /* the origin of the formation's places */                        \
    X(Vec, facing, 0)                                                                              \
    X(Vec, velocity, 0)          /* of the anchor */                                               \
    X(Vec, size, 0)              /* its depth and its width */                                     \
    X(Vec, planned_for, 0)       /* the goal when the path was last found */                       \
    X(Vec, low, 0)               /* the box round its members and their places */                  \
    X(Vec, high, 0)                                                                                \
    X(Vec, foes_low, 0)          /* the box round the hostile members near it */                   \
    X(Vec, foes_high, 0)                                                                           \
    X(f32, heart_z, 0)                                                                             \
    X(f32, goal_z, 0)                                                                              \
    X(f32, anchor_z, 0)                                                                            \
    X(f32, morale, 0)                                                                              \
    X(f32, health, 0)            /* the sum over its members */                                    \
    X(f32, gap, 0)               /* to `nearest` */                                                \
    X(f32, lag, 0)               /* its members' mean distance from their places */                \
    X(f32, pace, 0)                                                                                \
    X(f32, front, 0)             /* how far its first rank is ahead of the anchor */               \
    X(f32, might, 0)             /* multiplies the damage that it deals, and divides that taken */ \
    X(f32, boost_damage, 0)                                                                        \
    X(f32, boost_harm, 0)                                                                          \
    X(f32, top_speed, 0)         /* 0 for that of its members */                                   \
    X(f32, cover, 0)             /* the share of a shot's damage that is kept off it */            \
    X(u32, boost_until, 0)                                                                         \
    X(u32, number, MAX_GROUPS + 1)                                                                 \
    X(u32, count, 0)                                                                               \
    X(u32, mustered, 0)          /* its count before any losses */                                 \
    X(u32, fighting, 0)          /* how many are in melee */                                       \
    X(u32, cut_off, 0)           /* how many need a path of their own */                           \
    X(u32, struck_at, 0)                                                                           \
    X(u32, shot_at, 0)                                                                             \
    X(u32, sorted_at, 0)                                                                           \
    X(u32, melee_ticks, 0)                                                                         \
    X(u32, lock_timer, 0)                                                                          \
    X(u32, retreat_timer, 0)                                                                       \
    X(u32, stalk_timer, 0)                                                                         \
    X(u32, lane_timer, 0)                                                                          \
    X(u32, replan_timer, 0)                                                                        \
    X(u32, decision_timer, 0)                                                                      \
    X(u32, kill_counter, 0)                                                                        \
    X(u32, wake_reasons, 0)                                                                        \
    X(u32, crumbs, 0)            /* how many breadcrumbs it has ever dropped */                    \
    X(u16, owner, 0)             /* its army */                                                    \
    X(u16, type, MAX_TYPES)                                                                        \
    X(u16, files, 0)                                                                               \
    X(u16, asked_files, 0)       /* 0 to leave it to the formation */                              \
    X(u16, tactic, 0)                                                                              \
    X(u8, side, 0)                                                                                 \
    X(u8, controlled, 2)         /* by a player */                                                 \
    X(u8, spawn_row, 0)                                                                            \
    X(u8, order_type, GROUP_ROLES)                                                                 \
    X(u8, order, GROUP_ORDERS)                                                                     \
    X(u8, move_mode, GAITS)                                                                        \
    X(u8, gait, GAIT_AUTO)                                                                         \
    X(u8, formation, FORMATIONS)                                                                   \
    X(u8, phase, 0)                                                                                \
    X(u8, busy, 2)                                                                                 \
    X(u8, siege_engaged, 2)      /* it is battering or bombarding */                               \
    X(u8, lane_flag, 2)          /* it may shift to another lane */                                \
    X(u8, aloft, 2)                                                                                \
    X(u8, blocked, 2)            /* it cannot form up where it was sent */                         \
    X(u8, wavering, 2)           /* its retreat timer has been started */                          \
    X(u8, routing, 2)                                                                              \
    X(u8, steadied, 2)           /* by a battle node of its side */                                \
    X(u8, in_open, 2)            /* its members and places are on plain, level ground */           \
    X(u8, unsorted, 2)                                                                             \
    X(u8, strangers, 2)          /* an enemy in no group may be in sight of it */                  \
    X(u8, route, ROUTES)                                                                           \
    X(u8, leg, LEGS_PER_GROUP)                                                                     \
    X(u8, legs, LEGS_PER_GROUP + 1)                                                                \
    X(u8, partial, 2)

// A length of city wall, a gate, or a siege engine.
#define PIECE_COLUMNS(X)                                                                           \
    X(u64, handle, 0)            /* 0 in a free row */                                             \
    X(Vec, at, 0)                                                                                  \
    X(Vec, facing, 0)            /* outward, for a wall or a gate */                               \
    X(Vec, size, 0)              /* its depth and its width */                                     \
    X(f32, height, 0)                                                                              \
    X(f32, health, 0)                                                                              \
    X(f32, full_health, 0)                                                                         \
    X(f32, battering, 0)         /* a ram's damage each second */                                  \
    X(u16, group, MAX_GROUPS + 1) /* that pushes it */                                             \
    X(u16, obstacle, OBSTACLE_ROWS + 1) /* the row of a ram's or a tower's, from 1 */              \
    X(u8, kind, PIECE_KINDS)                                                                       \
    X(u8, state, STRUCTURE_STATES)                                                                 \
    X(u8, dockable, 2)                                                                             \
    X(u8, destroyable, 2)                                                                          \
    X(u8, oil, 0)                /* pots left */

// A box that stops bodies and lines. A free row has neither a `handle` nor a `piece`.
#define OBSTACLE_COLUMNS(X)                                                                        \
    X(u64, handle, 0)            /* 0 for a siege engine's, which is not streamed */               \
    X(u64, piece, 0)             /* the handle of that engine */                                   \
    X(Vec, at, 0)                                                                                  \
    X(Vec, facing, 0)                                                                              \
    X(Vec, size, 0)              /* its length along `facing`, and its width */                    \
    X(Vec, velocity, 0)                                                                            \
    X(f32, z, 0)                 /* of its base */                                                 \
    X(f32, height, 0)                                                                              \
    X(u8, parked, 2)             /* paths go round it */                                           \
    X(u8, changes, 0)            /* how many commands have changed it in quick succession */       \
    X(u32, changed_at, 0)                                                                          \
    X(Vec, rest_at, 0)           /* where it was at `rest_tick`; if parked, what it bars */        \
    X(Vec, rest_facing, 0)                                                                         \
    X(f32, rest_z, 0)                                                                              \
    X(u32, rest_tick, 0)                                                                           \
    X(Name, name, 0)

// A lamp.
#define LIGHT_COLUMNS(X)                                                                           \
    X(u64, handle, 0)            /* 0 in a free row */                                             \
    X(Vec, at, 0)                                                                                  \
    X(f32, z, 0)                 /* of the ground under it */                                      \
    X(f32, height, 0)            /* above that */                                                  \
    X(f32, radius, 0)                                                                              \
    X(f32, brightness, 0)                                                                          \
    X(u8, on, 2)                                                                                   \
    X(Name, name, 0)

typedef struct { CLOCK_COLUMNS(AS_MEMBER) } Clock;
typedef struct { DOOR_COLUMNS(AS_MEMBER) } Door;
typedef struct { LINK_COLUMNS(AS_MEMBER) } Link;
typedef struct { PROJECTILE_COLUMNS(AS_MEMBER) } Projectile;
typedef struct { SOUND_COLUMNS(AS_MEMBER) } Sound;
typedef struct { SCENT_COLUMNS(AS_MEMBER) } Scent;
typedef struct { ZONE_COLUMNS(AS_MEMBER) } Zone;
typedef struct { DROP_COLUMNS(AS_MEMBER) } Drop;
typedef struct { SPAWNER_COLUMNS(AS_MEMBER) } Spawner;
typedef struct { GROUP_COLUMNS(AS_MEMBER) } Group;
typedef struct { PIECE_COLUMNS(AS_MEMBER) } Piece;
typedef struct { OBSTACLE_COLUMNS(AS_MEMBER) } Obstacle;
typedef struct { LIGHT_COLUMNS(AS_MEMBER) } Light;
typedef struct { CAMERA_COLUMNS(AS_MEMBER) } Camera;
// clang-format on
