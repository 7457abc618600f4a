// The saved state of actors: every table's columns, each declared once.
//
// Columns that one pass reads together share a row, so that they share cache lines. Each is given
// as X(type, name, bound): a snapshot must hold values under a bound that is not 0.
//
// A height beside a point only chooses its surface. For the ground's height, use spot_ground.
#pragma once

#include "core/base.h"
#include "core/enums.h"
#include "core/group_rows.h"
#include "core/tactics_rows.h"

// clang-format off
// What other actors read. It is kept small, because they read it in random order.
#define IDENTITY_COLUMNS(X)                                                                        \
    X(u64, handle, 0)            /* 0 in a free slot */                                            \
    X(u16, type, MAX_TYPES)                                                                        \
    X(u8, side, 0)                                                                                 \
    X(u8, alive, 2)                                                                                \
    X(u8, mode, MODES)                                                                             \
    X(u8, concealment, 0)                                                                          \
    X(u8, friends_near, 0)                                                                         \
    X(u8, foes_near, 0)

// The columns that other actors read come first, so that they share one cache line.
#define BODY_COLUMNS(X)                                                                            \
    X(Vec, at, 0)                                                                                  \
    X(f32, z, 0)                                                                                   \
    X(u32, squeeze_until, 0)     /* turned sideways to get past someone */                         \
    X(u32, held_until, 0)        /* an action keeps it in place */                                 \
    X(u8, placed, 2)             /* the game moves it, and we do not */                            \
    X(u8, gait, GAIT_AUTO)                                                                         \
    X(u8, alone, 2)              /* no actor was near at its last check */                         \
    X(u8, travelling, 2)                                                                           \
    X(Vec, velocity, 0)                                                                            \
    X(Vec, wish, 0)              /* the velocity that steering asks for */                         \
    X(Vec, heading, 0)                                                                             \
    X(Vec, look, 0)

#define ORDER_COLUMNS(X)                                                                           \
    X(Vec, goal, 0)              /* as ordered when the path was last planned */                   \
    X(Vec, next, 0)              /* the point being walked to; when standing, the spot to keep */  \
    X(f32, goal_z, 0)                                                                              \
    X(f32, within, 0)                                                                              \
    X(f32, pace, 0)              /* the speed reached so far */                                    \
    X(f32, corner, 0)            /* the share of full speed to keep at `next` */                   \
    X(f32, gain, 0)              /* metres won since the last sign of progress */                  \
    X(u32, back_off_until, 0)                                                                      \
    X(u32, milestone_at, 0)                                                                        \
    X(u16, stalled, 0)           /* ticks without progress */                                      \
    X(u16, haste, 0)             /* multiplies its speed, in 256ths */                             \
    X(u16, speed_type, MAX_TYPES) /* whose speeds it uses: its own, or its mount's */              \
    X(u8, footwork, 0)                                                                             \
    X(u8, order, ORDERS)                                                                           \
    X(u8, route, ROUTES)                                                                           \
    X(u8, asked_gait, GAITS)                                                                       \
    X(u8, forced_gait, GAITS)                                                                      \
    X(u8, aimed, 2)                                                                                \
    X(u8, tries, 0)                                                                                \
    X(u8, last_leg, 2)           /* `next` is the end of the path */                               \
    X(u8, crowded_out, 2)        /* others stand between it and its goal */                        \
    X(u8, jostled, 2)            /* others have moved it off its line */                           \
    X(u8, falls_short, 2)        /* the path ends short of the goal */                             \
    X(u8, one_way, 2)            /* it may take a drop that has no way back */                     \
    X(u8, holdup, HOLDUPS)                                                                         \
    X(u8, at_link, 2)            /* `next` is the foot of a link */

// The parts of a movement order that are seldom read.
#define PATH_STATE_COLUMNS(X)                                                                      \
    X(Vec, offset, 0)            /* a place in a formation, or a desire */                         \
    X(Vec, facing, 0)            /* the way that the formation faces */                            \
    X(Vec, blocked_at, 0)                                                                          \
    X(Vec, milestone, 0)         /* where it last made good progress */                            \
    X(u64, other, 0)             /* the actor that it approaches, follows or flees */              \
    X(f32, rise, 0)              /* upward speed in the air */                                     \
    X(f32, fell_from, 0)                                                                           \
    X(u32, asked_at, 0)          /* its turn in the path queue */                                  \
    X(u32, mode_since, 0)                                                                          \
    X(u32, mode_until, 0)                                                                          \
    X(u32, reported_until, 0)    /* when a placed body's velocity lapses */                        \
    X(f32, delay, 0)             /* seconds that it waits after its leader sets off */             \
    X(u32, sets_off_at, 0)       /* after its leader */                                            \
    X(Vec, planned_for, 0)       /* the goal when its path was found */                            \
    X(Vec, queued_at, 0)         /* where it was when its queue was last put in order */           \
    X(f32, queue_room, 0)        /* metres that it may go on from there */                         \
    X(f32, queue_distance, 0)    /* along its route to the door or the link */                     \
    X(u32, queued_until, 0)                                                                        \
    X(u32, returns_at, 0)        /* when it may go back to its spot, after making way */           \
    X(u32, wary_until, 0)        /* it remembers its blockers until then */                        \
    X(u32, retry_at, 0)          /* when it next asks for a way round them */                      \
    X(f32, blocked_length, 0)    /* of the route, when it was blocked */                               \
    X(u16, link, MAX_LINKS)                                                                        \
    X(u8, waypoint, WAYPOINTS_PER_ACTOR)                                                           \
    X(u8, waypoints, WAYPOINTS_PER_ACTOR + 1)                                                      \
    X(u8, leaping, 2)            /* in MODE_LINK: it is on a leap, and not on `link` */            \
    X(u8, partial, 2)            /* the path goes on beyond the last waypoint */

// A body that has blocked an actor's way, and where it stood, from the map's origin.
#define BLOCKER_COLUMNS(X)                                                                         \
    X(u64, who, 0)                                                                                 \
    X(f32, x, 0)                                                                                   \
    X(f32, y, 0)

// How a body has lately turned, and changed course.
#define TURNING_COLUMNS(X)                                                                         \
    X(f32, x, 0)                 /* its heading after the last tick; 0, 0 if that is unknown */    \
    X(f32, y, 0)                                                                                   \
    X(f32, leg_x, 0)             /* how far it has gone since its course was noted */              \
    X(f32, leg_y, 0)                                                                               \
    X(u32, settled_at, 0)        /* when its turns back no longer count */                         \
    X(u32, course_settled_at, 0) /* when its changes of course no longer count */                  \
    X(i8, course_x, 0)           /* the way that it last went, in 127ths */                        \
    X(i8, course_y, 0)                                                                             \
    X(u16, turned_back, 0)       /* against `side`, in 1024ths of a radian */                      \
    X(i8, side, 0)               /* of its present turn: 1 to the right, -1 to the left */         \
    X(u8, queued, 2) /* it may be in a queue; its PathState, which is slower to read, says */ \
    X(u8, met_blockers, 2)    /* it may remember some, as its PathState would say */               \
    X(u8, held, 2)               /* it was kept from turning in the last tick */

#define WAYPOINT_COLUMNS(X)                                                                        \
    X(Vec, point, 0)                                                                               \
    X(f32, z, 0)                                                                                   \
    X(u16, link, LEAP_LINK + 1)  /* the link to take from here, counted from 1, or LEAP_LINK */

#define TARGETING_COLUMNS(X)                                                                       \
    X(u64, target, 0)                                                                              \
    X(Vec, last_known_position, 0) /* where it believes the target to be */                        \
    X(Vec, aim_at, 0)                                                                              \
    X(f32, last_known_z, 0)                                                                        \
    X(u32, aim_until, 0)                                                                           \
    X(u32, ready_at, 0)          /* when the weapon can next be used */                            \
    X(u32, chase_since, 0)       /* when it took this target, or last attacked */                  \
    X(u32, pack, 0)              /* the id of its dungeon pack, or 0 */                            \
    X(u16, in_hand, MAX_WEAPONS)                                                                   \
    X(u8, role, ROLES)                                                                             \
    X(u8, ring_bearing, 0)       /* of its place from its target, in 256ths of a circle */         \
    X(u8, ring_radius, 0)        /* in eighths of a metre; 0 for no place */                       \
    X(u8, style, STYLES)                                                                           \
    X(u8, hit_reaction, HIT_REACTIONS)                                                             \
    X(u8, turn_spent, 2)                                                                           \
    X(u8, aim, AIMS)                                                                               \
    X(u8, glance, 2)                                                                               \
    X(u8, outrun, 2)             /* the target has slipped out of a blow's reach */                \
    X(u8, tracking, 2)           /* the target is in sight now */

#define ACT_COLUMNS(X)                                                                             \
    X(u32, action_tick, 0)                                                                         \
    X(u32, action_ticks, 0)      /* 0 for an action with no set end */                             \
    X(u32, blow_at, 0)           /* when the blow lands or the shot leaves; 0 for none */          \
    X(u32, ends_at, 0)           /* when the move, shot or reaction ends; 0 for none */            \
    X(u16, action, 0)                                                                              \
    X(u16, step, 0)

#define SIGNAL_COLUMNS(X)                                                                          \
    X(u64, conditions, 0)                                                                          \
    X(u64, conditions_seen, 0)                                                                     \
    X(u32, wake_at, 0)                                                                             \
    X(u32, steady_until, 0)      /* until then, no other tree entry may take over */               \
    X(u32, pending, 0)                                                                             \
    X(u32, waits, 0)

#define SENSE_REQUEST_COLUMNS(X)                                                                   \
    X(u8, sense_now, 2)          /* sense on the next tick, due or not */                          \
    X(u8, icon_due, 2)           /* its alertness has been set since the last markers pass */

#define MIND_COLUMNS(X)                                                                            \
    X(u64, top_threat, 0)                                                                          \
    X(u64, told_of, 0)           /* an actor whose position it always knows */                     \
    X(f32, health, 0)                                                                              \
    X(f32, detection, 0)                                                                           \
    X(f32, ignores_beyond, 0)    /* enemies farther off are no threat; 0 for no limit */           \
    X(u32, alert_decays_at, 0)   /* when its alert may fall a grade */                             \
    X(u32, review_at, 0)         /* when Python wants to look at its alertness; 0 for never */     \
    X(u32, help_at, 0)           /* when the call for help is next tested */                       \
    X(u32, shuns_until, 0)                                                                         \
    X(u16, bounds, 0)            /* the zone that it pursues within, from 1 */                     \
    X(u8, enemies, FACTS_PER_ACTOR + 1) /* facts at the start of its row */                        \
    X(u8, friends, FACTS_PER_ACTOR + 1) /* and at the end */                                       \
    X(u8, alert, ALERTS)                                                                           \
    X(u8, least_alert, ALERTS)                                                                     \
    X(u8, alertness, LEVELS)                                                                       \
    X(u8, alert_triggers, 0)     /* since its alert was last tested */                             \
    X(u8, target_changed, 2)     /* lost or found again, since threats were last ranked */         \
    X(u8, rerank, 2)             /* its threats are due to be ranked */                            \
    X(u8, blind, 2)                                                                                \
    X(u8, deaf, 2)                                                                                 \
    X(u8, attending, 2)                                                                            \
    X(u8, weapon_ready, 2)                                                                         \
    X(u8, context, 0)                                                                              \
    X(u16, icon, 0)

// What has caught the NPC's attention. Positions are measured from the map's origin.
#define ATTENTION_COLUMNS(X)                                                                       \
    X(u64, who, 0)                                                                                 \
    X(u64, attends, 0)           /* the actor that a perception override names */                  \
    X(f32, x, 0)                                                                                   \
    X(f32, y, 0)                                                                                   \
    X(f32, z, 0)                                                                                   \
    X(f32, stepped_x, 0)         /* a placed body's position at its last footstep */               \
    X(f32, stepped_y, 0)                                                                           \
    X(u32, noticed_at, 0)                                                                          \
    X(u32, faint_since, 0)       /* the first and last tick of a run of faint signs */             \
    X(u32, faint_at, 0)                                                                            \
    X(u32, news_at, 0)           /* when the event that it investigates happened */                \
    X(u32, latest_news_at, 0)    /* when the latest event it heard of happened */                  \
    X(u32, trail_at, 0)          /* when the freshest scent that it has found was laid */          \
    X(u32, attends_until, 0)                                                                       \
    X(u8, stimulus, STIMULI)

// The state of an actor's weapon, melee moves and aim.
#define FIGHTER_COLUMNS(X)                                                                         \
    X(u64, partner, 0)           /* in a throw */                                                  \
    X(f32, way_x, 0)             /* direction to the enemy when the move began */                  \
    X(f32, way_y, 0)                                                                               \
    X(f32, mark_z, 0)            /* of the ground that it shoots at */                             \
    X(f32, slide_x, 0)           /* the velocity of the present move */                            \
    X(f32, slide_y, 0)                                                                             \
    X(f32, dodge_x, 0)                                                                             \
    X(f32, dodge_y, 0)                                                                             \
    X(f32, sample_x, 0)          /* where its target was, from the map's origin */                 \
    X(f32, sample_y, 0)                                                                            \
    X(f32, lead_x, 0)            /* the velocity that it assumes its target has */                 \
    X(f32, lead_y, 0)                                                                              \
    X(f32, recoil, 0)            /* degrees */                                                     \
    X(f32, stray, 0)             /* degrees by which its shots' centre is off */                   \
    X(f32, quick_damage, 0)                                                                        \
    X(u32, sampled_at, 0)                                                                          \
    X(u32, guard_until, 0)                                                                         \
    X(u32, dodge_from, 0)                                                                          \
    X(u32, dodge_until, 0)                                                                         \
    X(u32, shield_down_until, 0)                                                                   \
    X(u32, role_since, 0)                                                                          \
    X(u32, turn_ended_at, 0)                                                                       \
    X(u32, manoeuvre_at, 0)                                                                        \
    X(u32, telegraph_until, 0)                                                                     \
    X(u32, spared_until, 0)      /* it cannot be stunned, floored or thrown again */               \
    X(u32, punched_at, 0)                                                                          \
    X(u16, weapon, MAX_WEAPONS)  /* carried beside its sidearm; 0 for none */                      \
    X(u16, skill, MAX_SKILLS)                                                                      \
    X(u16, rounds, 0)                                                                              \
    X(u16, clips, 0)                                                                               \
    X(u8, technique, TECHNIQUES_PER_ACTOR + 1) /* being performed, from 1 */                       \
    X(u8, last_technique, TECHNIQUES_PER_ACTOR + 1)                                                \
    X(u8, repeats, 0)                                                                              \
    X(u8, move, 0)                                                                                 \
    X(u8, stance, STANCES)       /* of its guard, while that is up */                              \
    X(u8, fire_mode, 2)                                                                            \
    X(u8, wild_shots, 0)                                                                           \
    X(u8, punished, 2)           /* by quick damage or a throw */                                  \
    X(u8, reloads, 2)            /* when this shot is over */                                      \
    X(u8, was_thrown, 2)         /* its last knockdown was a throw */                              \
    X(u8, suppressing, 2)        /* this shot is at a target that it cannot see */                 \
    X(u8, drawn, 2)

// When each technique can next be used.
#define COOLDOWN_COLUMNS(X)                                                                        \
    X(u32, until, 0)

// An actor's morale, buffs and status in a fight.
#define COMBAT_STATS_COLUMNS(X)                                                                    \
    X(u64, duel, 0)              /* its opponent in a duel */                                      \
    X(f32, morale, 0)                                                                              \
    X(f32, damage, 0)            /* buffs' factor on the damage that it deals */                   \
    X(f32, harm, 0)              /* buffs' factor on the damage that it takes */                   \
    X(f32, interval, 0)          /* buffs' factor on the time between its attacks */               \
    X(f32, visibility, 0)                                                                          \
    X(u32, wave_at, 0)           /* when the present or the next wave of attacks on it begins */   \
    X(u8, wave_turns, 0)         /* how many attacks that wave has left */                         \
    X(u8, range, RANGES)                                                                           \
    X(u8, shot_at, 2)   /* its row of UnderFire, which is slower to read, is in use */             \
    X(u8, attackers, 0)          /* how many actors target it in melee */                          \
    X(u8, emboldened, 2)         /* the last jump in its morale was upward */                      \
    X(u8, shielded, 2)                                                                             \
    X(u8, cloaked, 2)                                                                              \
    X(u8, fearless, 2)                                                                             \
    X(u8, catalysts, 0)          /* that it would react to */                                      \
    X(u8, greets, 2)             /* it has yet to greet a player */

#define ATTACHMENT_COLUMNS(X)                                                                      \
    X(u64, partner, 0)                                                                             \
    X(u8, bond, BONDS)

// How relevant an NPC is to players and cameras, and when it is despawned.
#define RELEVANCE_COLUMNS(X)                                                                       \
    X(f32, player_distance, 0)   /* to the nearest */                                              \
    X(f32, removed_beyond, 0)    /* from every player; 0 for never, as with the next two */        \
    X(u32, unseen_ticks, 0)      /* after which it is removed */                                   \
    X(u32, leaves_at, 0)                                                                           \
    X(u32, seen_at, 0)                                                                             \
    X(f32, home_x, 0)            /* its spawner's place, from the map's origin */                  \
    X(f32, home_y, 0)                                                                              \
    X(f32, leash, 0)             /* 0 for none */                                                  \
    X(u8, on_screen, 2)                                                                            \
    X(u8, priority, PRIORITIES)                                                                    \
    X(u8, going, 2)              /* it is waiting to be removed */

// An actor's random stream and its recent past, which are seldom read.
#define HISTORY_COLUMNS(X)                                                                         \
    X(u64, blow_target, 0)                                                                         \
    X(u64, hurt_by, 0)                                                                             \
    X(u64, random, 0)                                                                              \
    X(u64, former_target, 0)                                                                       \
    X(u64, chosen_with, 0)       /* its conditions when its tree last chose */                     \
    X(u32, hurt_at, 0)                                                                             \
    X(u32, said_at, 0)                                                                             \
    X(u32, wary_until, 0)                                                                          \
    X(u32, alarm_stamp, 0)       /* of the last change of alarm that it has learnt of */           \
    X(u16, alarm_zone, 0)        /* where that was, from 1 */                                      \
    X(u16, said, 0)              /* the line */                                                    \
    X(u8, examined, 2)           /* as a corpse */

#define LABEL_COLUMNS(X)                                                                           \
    X(u16, model, 0)                                                                               \
    X(u16, next_action, 0)       /* that `animate` has asked for, until it begins */               \
    X(u32, band, 0)                                                                                \
    X(u64, detecting, 0)         /* the player that its detection meter is about */                \
    X(u32, level, 0)                                                                               \
    X(u32, paced_at, 0)          /* 1 more than the tick of a player's last checked move */        \
    X(f32, paced_x, 0)           /* where it was last placed since, from the map's origin */       \
    X(f32, paced_y, 0)                                                                             \
    X(f32, pace_saved, 0)        /* the seconds of running that it had left then */                \
    X(f32, pace, 0)              /* its recent speed */                                            \
    X(u32, teleports, 0)         /* how many times it has jumped from one place to another */

// The column `labels.name`. It is apart, so that a crowd with no names never touches it.
#define NAME_COLUMNS(X)                                                                            \
    X(Name, name, 0)

// What one actor knows of another. The position is measured from the map's origin.
#define FACT_COLUMNS(X)                                                                            \
    X(u64, who, 0)                                                                                 \
    X(f32, x, 0)                                                                                   \
    X(f32, y, 0)                                                                                   \
    X(u32, sensed_at, 0)                                                                           \
    X(u32, fades_at, 0)          /* when its awareness falls a grade */                            \
    X(f32, damage, 0)                                                                              \
    X(u16, detection, 0)         /* recognised when full */                                        \
    X(i8, drift_x, 0)            /* its velocity when last seen, in quarters of m/s */             \
    X(i8, drift_y, 0)                                                                              \
    X(u8, awareness, AWARENESSES)                                                                  \
    X(u8, standing, STANDINGS)                                                                     \
    X(u8, visible, 2)                                                                              \
    X(u8, sense, SENSES)                                                                           \
    X(u8, first_sense, SENSES)   /* by which it was recognised */                                  \
    X(u8, startled, 2)           /* by this enemy, or by this friend's body */                     \
    X(u8, out_of_reach, 2)       /* it last found that it cannot get there */                      \
    X(u8, player, 2)

// The height of each fact's position. It is apart, so that a flat map never touches it.
#define FACT_HEIGHT_COLUMNS(X)                                                                     \
    X(f32, z, 0)

// How the actor came to be as sure of each fact as it is. It is apart, because only `why` needs it.
// For a friend, it is kept only while the fact's `sense` is SENSE_TOLD.
#define FACT_SOURCE_COLUMNS(X)                                                                     \
    X(u32, by, 0)                /* the id of the actor that it came from, or 0 */                 \
    X(u32, tick, 0)                                                                                \
    X(u8, how, LEARNTS)

// How a body is held and lit. All of it is 0 until Clock.posed or Clock.lit is set.
#define POSE_COLUMNS(X)                                                                            \
    X(f32, lift, 0)              /* of a placed body's feet above the ground, in a jump */         \
    X(f32, pitch, 0)             /* degrees above level that a placed body aims */                 \
    X(f32, torch, 0)             /* the radius of the light that it carries */                     \
    X(f32, shade, 0)             /* 1 less the light that falls on it */                           \
    X(u8, posture, POSTURES)                                                                       \
    X(u8, own_posture, POSTURES) /* that it goes back to when a step ends */                       \
    X(u8, shade_given, 2)        /* the game works out its light */                                \
    X(u8, unconscious, 2)                                                                          \
    X(u8, listed_out, 2)         /* `unconscious`, as Python last heard of it */

// A neutral that an NPC treats as an enemy for a while.
#define GRUDGE_COLUMNS(X)                                                                          \
    X(u64, who, 0)                                                                                 \
    X(u32, until, 0)

// For each input of an NPC's `when` gates, the lowest and highest value that changes none of them.
#define WATCH_COLUMNS(X)                                                                           \
    X(Vec, health, 0)                                                                              \
    X(Vec, health_share, 0)                                                                        \
    X(Vec, hour, 0)                                                                                \
    X(Vec, target_distance, 0)                                                                     \
    X(u8, inputs, 0)             /* WatchedInput bits */

// A bit for each `when` of an NPC's tree that holds.
#define GATE_COLUMNS(X)                                                                            \
    X(u64, open, 0)

// X(row type, member of World, columns, rows for each actor)
// Few actors use all their waypoints, cooldowns or looks, so those are in planes: see in_plane.
#define ACTOR_ARRAYS(X)                                                                            \
    X(Identity, identities, IDENTITY_COLUMNS, 1)                                                   \
    X(Body, bodies, BODY_COLUMNS, 1)                                                               \
    X(Order, orders, ORDER_COLUMNS, 1)                                                             \
    X(PathState, path_states, PATH_STATE_COLUMNS, 1)                                               \
    X(Turning, turnings, TURNING_COLUMNS, 1)                                                       \
    X(Blocker, blockers, BLOCKER_COLUMNS, BLOCKERS_PER_ACTOR)                                      \
    X(Waypoint, waypoints, WAYPOINT_COLUMNS, WAYPOINTS_PER_ACTOR)                                  \
    X(Targeting, targeting, TARGETING_COLUMNS, 1)                                                  \
    X(Act, acts, ACT_COLUMNS, 1)                                                                   \
    X(Signal, signals, SIGNAL_COLUMNS, 1)                                                          \
    X(SenseRequest, sense_requests, SENSE_REQUEST_COLUMNS, 1)                                      \
    X(Attention, attentions, ATTENTION_COLUMNS, 1)                                                 \
    X(History, histories, HISTORY_COLUMNS, 1)                                                      \
    X(Fighter, fighters, FIGHTER_COLUMNS, 1)                                                       \
    X(Cooldown, cooldowns, COOLDOWN_COLUMNS, TECHNIQUES_PER_ACTOR)                                 \
    X(CombatStats, combat_stats, COMBAT_STATS_COLUMNS, 1)                                          \
    X(Attachment, attachments, ATTACHMENT_COLUMNS, 1)                                              \
    X(GroupMember, group_members, GROUP_MEMBER_COLUMNS, 1)                                         \
    X(Relevance, relevances, RELEVANCE_COLUMNS, 1)                                                 \
    X(Mind, minds, MIND_COLUMNS, 1)                                                                \
    X(Label, labels, LABEL_COLUMNS, 1)                                                             \
    X(ActorName, names, NAME_COLUMNS, 1)                                                           \
    X(Pose, poses, POSE_COLUMNS, 1)                                                                \
    X(Grudge, grudges, GRUDGE_COLUMNS, GRUDGES_PER_ACTOR)                                          \
    X(Watch, watches, WATCH_COLUMNS, 1)                                                            \
    X(GateWord, gates, GATE_COLUMNS, GATE_WORDS)                                                   \
    X(Cover, covers, COVER_COLUMNS, 1)                                                             \
    X(UnderFire, under_fire, UNDER_FIRE_COLUMNS, 1)                                                \
    X(PositionClaim, claims, CLAIM_COLUMNS, 1)                                                             \
    X(Look, looks, LOOK_COLUMNS, LOOKS_PER_ACTOR)                                                  \
    X(FactHeight, fact_heights, FACT_HEIGHT_COLUMNS, FACTS_PER_ACTOR)                              \
    X(FactSource, fact_sources, FACT_SOURCE_COLUMNS, FACTS_PER_ACTOR)                              \
    X(Fact, facts, FACT_COLUMNS, FACTS_PER_ACTOR)

#define AS_MEMBER(type, name, bound) type name;
#define AS_ROW(Row, member, COLUMNS, each) typedef struct { COLUMNS(AS_MEMBER) } Row;
ACTOR_ARRAYS(AS_ROW)
// clang-format on
