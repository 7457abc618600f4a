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
    X(u8, gunmen, 2)             /* an NPC may take cover */                                       \
    X(u8, knockouts_due, 2)      /* an actor has passed out or woken */                            \
    X(u32, tick, 0)

// A sound that has been made and is yet to be heard.
#define SOUND_COLUMNS(X)                                                                           \
    X(u64, maker, 0)                                                                               \
    X(Vec, at, 0)                                                                                  \
    X(f32, z, 0)                 /* of the ground, as for a door, a drop and a spawner */          \
    X(f32, radius, 0)                                                                              \
    X(Vec, shot_from, 0)         /* for the impact of a shot */                                    \
    X(f32, shot_from_z, 0)                                                                         \
    X(u8, impact, 2)                                                                               \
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
