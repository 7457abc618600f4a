// The columns of battle groups, their members and siege pieces, declared as in actor_rows.h.
#pragma once

// clang-format off
// An actor's part in a battle group.
#define GROUP_MEMBER_COLUMNS(X)                                                                    \
    X(u64, mark, 0)              /* the enemy that its group has named for it to shoot at */       \
    X(f32, ahead, 0)             /* of its place, from the group's anchor */                       \
    X(f32, aside, 0)                                                                               \
    X(f32, way_x, 0)             /* for WAY_PLACE, what walls have moved that by; else a point */  \
    X(f32, way_y, 0)                                                                               \
    X(f32, way_z, 0)                                                                               \
    X(f32, queue_depth, 0)       /* how far from its link it waits; 0 when its turn has come */    \
    X(f32, held_back, 0)         /* speed that it gives up, not to press on a friend ahead */      \
    X(u32, place, 0)             /* counted by ranks, each from its middle outward */              \
    X(u32, charged_until, 0)     /* its next blow has the weight of a charge */                    \
    X(u32, rests_until, 0)       /* it has come as near to its place as others let it */           \
    X(u32, tired_until, 0)       /* after a ladder */                                              \
    X(u16, group, MAX_GROUPS + 1)                                                                  \
    X(u16, link, 0)              /* the row, from 1, of the link that it queues for */             \
    X(u16, held_ticks, 0)        /* how long a friend ahead has kept it standing */                \
    X(u8, in_file, 2)            /* it can walk to its place in that link's queue */               \
    X(u16, rank, 0)                                                                                \
    X(u8, way, WAYS)

// One slot of the group table. Its row is its number, so row 0 is never used.
#define GROUP_COLUMNS(X)                                                                           \
    X(u64, handle, 0)            /* 0 in a free slot */                                            \
    X(u64, locked, 0)            /* the enemy group that a member last targeted */                 \
    X(u64, foe, 0)               /* the group that it is ordered to attack */                      \
    X(u64, nearest, 0)           /* the nearest hostile group that is not routing */               \
    X(u64, struck_by, 0)                                                                           \
    X(u64, shooter, 0)           /* the nearest enemy that has lately shot a member */             \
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
    X(Vec, shooter_at, 0)        /* where `shooter` last shot from, or was seen */                 \
    X(Vec, low, 0)               /* the box round its members and their places */                  \
    X(Vec, high, 0)                                                                                \
    X(Vec, foes_low, 0)          /* the box round the hostile members near it */                   \
    X(Vec, foes_high, 0)                                                                           \
    X(f32, heart_z, 0)                                                                             \
    X(f32, goal_z, 0)                                                                              \
    X(f32, anchor_z, 0)                                                                            \
    X(f32, shooter_z, 0)                                                                           \
    X(f32, morale, 0)                                                                              \
    X(f32, health, 0)            /* the sum over its members */                                    \
    X(f32, gap, 0)               /* to `nearest` */                                                \
    X(f32, lag, 0)               /* its members' mean distance from their places */                \
    X(f32, pace, 0)                                                                                \
    X(f32, pace_limit, 0)        /* that of a friendly group which it follows, or 0 */             \
    X(f32, press, 0)             /* how far its front ranks fight ahead of their places */         \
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
    X(u32, shooter_hit_at, 0)                                                                      \
    X(u32, sorted_at, 0)                                                                           \
    X(u32, waited, 0)            /* ticks for which friendly groups have kept it waiting */        \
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
    X(u8, pursues, 2)            /* its attack is on `shooter`, and not on a group */              \
    X(u8, gives_way, 2)          /* it waits for a friendly group */                               \
    X(u8, detour, 3)             /* how many of its next legs lead round a friendly group */       \
    X(u8, funnels, 2)            /* walls keep many of its members from their places */            \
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
// clang-format on
