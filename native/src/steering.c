#include "steering.h"

#include "actors.h"
#include "angle.h"
#include "chance.h"
#include "circle.h"
#include "combat.h"
#include "dodging.h"
#include "facts.h"
#include "flight.h"
#include "lines.h"
#include "melee.h"
#include "motion.h"
#include "mover.h"
#include "orders.h"
#include "ranks.h"
#include "requests.h"
#include "ring.h"
#include "travel.h"
#include "world.h"

// Distances are in metres and times in seconds.
static const f64 TRAIL_END = 0.3, SIGHT_MARGIN = 1;
// A follower aims this far ahead of a moving place, and makes up its lag at this rate.
static const f64 FOLLOW_LEAD = 0.6, CATCH_UP_RATE = 1.2, HURRY_SHARE = 1.35;
static const f64 IN_PLACE = 0.15, OUT_OF_PLACE = 0.8, STRAGGLING = 5;
static const f64 FORMATION_TURN_RATE = 1.2;

// It is near its ring within this, and goes round by at most about 40 degrees at a time. It is near
// enough to its own side within about 30. A place under this share of the radius is too cramped.
static const f64 NEAR_THE_RING = 2.5, NEAR_ENOUGH = 0.86, CRAMPED = 0.6;
static const Vec ROUND_BY = {0.766044443118978, 0.642787609686539};
static const f64 WIDE_TURN = 0.3; // of its turning rate

static bool finish(const Mover *m, u32 signal) {
    order_stand(m->w, m->slot);
    // One who has given up must not be taken for one who has settled at its goal.
    if (signal == WAKE_STUCK) m->order->goal = m->body->at;
    wake(m->w, m->slot, signal);
    return false;
}

// Each order's function returns whether the body is under way.

static bool steer_go(const Mover *m) {
    Order *order = m->order;
    Vec at = m->body->at;
    if (order->route == ROUTE_NONE) travel_plan(m->w, m->slot, order->goal);
    if (order->route == ROUTE_FAILED) return finish(m, WAKE_STUCK);
    bool near = order->last_leg && distance2(at, order->goal) <= square(order->within);
    if (order->crowded_out || (near && !m->body->travelling)) return finish(m, WAKE_ARRIVED);
    // One who is merely near takes this last step too, so that a route is walked without a hitch.
    Progress progress = mover_walk(m, mover_top_speed(m), true);
    if (progress == ENDED || near) {
        finish(m, WAKE_ARRIVED);
        order->next = along(at, m->body->wish, m->w->dt);
    } else if (progress == FAILED) {
        finish(m, WAKE_STUCK);
    }
    return progress == WALKING;
}

static bool steer_approach(const Mover *m) {
    World *w = m->w;
    Handle other = w->path_states[m->slot].other;
    if (!is_present(w, other)) return finish(m, WAKE_STUCK);
    const Body *goal = &w->bodies[slot_of(other)];
    f64 near = m->order->within + m->type->is.radius + type_of(w, slot_of(other))->is.radius;
    travel_pursue(w, m->slot, goal->at);
    if (m->order->route == ROUTE_FAILED) return finish(m, WAKE_STUCK);
    if ((m->order->last_leg && distance2(m->body->at, goal->at) <= near * near) ||
        m->order->crowded_out) {
        return finish(m, WAKE_ARRIVED);
    }
    Progress progress = mover_walk(m, mover_top_speed(m), true);
    if (progress == FAILED) return finish(m, WAKE_STUCK);
    if (progress == ENDED) {
        if (same(goal->at, m->order->goal)) return finish(m, WAKE_ARRIVED);
        m->order->route = ROUTE_NONE;
    }
    return progress == WALKING;
}

// Between two blows it works its way round toward its own side of the target.
static bool sidle(const Mover *m) {
    World *w = m->w;
    const Targeting *targeting = &w->targeting[m->slot];
    if (!targeting->ring_radius || w->clock.tick >= targeting->ready_at || m->body->placed ||
        targeting->style != STYLE_HOLD)
        return false;
    Vec offset = sub(m->body->at, w->bodies[slot_of(targeting->target)].at),
        own = unit_or(offset, m->body->heading);
    Vec wanted = w->bearings[targeting->ring_bearing];
    if (dot(own, wanted) >= NEAR_ENOUGH || weapon_of(w, m->slot)->is.kind != WEAPON_MELEE)
        return false;
    m->body->wish =
        scale(right_of(own), (cross(own, wanted) < 0 ? -1 : 1) * m->type->is.speeds[GAIT_WALK]);
    m->body->gait = GAIT_WALK;
    m->order->footwork |= FOOTWORK_SIDLING;
    return true;
}

// At full tilt it cannot turn as it could standing, so it swings wide.
static void run_down(const Mover *m, f64 speed) {
    Vec way = unit_or(sub(m->order->next, m->body->at), m->body->heading);
    m->body->heading = angle_turn(m->body->heading, way,
                                  angle_vector(min(m->type->is.turn_degrees, 180) * WIDE_TURN));
    mover_drive(m, m->body->heading, speed, INFINITY);
}

static bool take_stand(const Mover *m) {
    bool ready = false, stands = combat_in_position(m->w, m->slot, &ready);
    if (ready) *m->errands |= ERRAND_ATTACK | stands * ERRAND_STANDS;
    return stands;
}

// Of a target that it cannot get to: others have the nearest place, or, as under a ledge, it would
// lose sight of it there and go looking.
static bool is_near_enough(const Mover *m) {
    World *w = m->w;
    const Targeting *targeting = &w->targeting[m->slot];
    if (m->order->route != ROUTE_PATH || !targeting->tracking || !is_alive(w, targeting->target) ||
        targeting->target == w->minds[m->slot].told_of)
        return false;
    const Fact *fact = fact_about_enemy(w, m->slot, targeting->target);
    u8 waypoints = w->path_states[m->slot].waypoints;
    if (!fact || !fact->out_of_reach || !waypoints) return false;
    if (m->order->last_leg && m->order->stalled * 4u > w->settings.blocked_ticks) return true;
    Vec end = w->waypoints[m->slot * WAYPOINTS_PER_ACTOR + waypoints - 1].point;
    Vec ahead = add(m->body->at, at_most(sub(m->order->next, m->body->at), SIGHT_MARGIN));
    return !combat_sees_from(w, m->slot, end) && !combat_sees_from(w, m->slot, ahead);
}

static bool steer_engage(const Mover *m) {
    World *w = m->w;
    Order *order = m->order;
    const Targeting *targeting = &w->targeting[m->slot];
    if (!targeting->target) return false;
    f64 speed = mover_top_speed(m);
    if (targeting->tracking && take_stand(m)) {
        order->route = ROUTE_NONE;
        order->stalled = order->tries = 0;
        order->milestone_at = 0;
        order->back_off_until = 0;
        return sidle(m);
    }
    if (m->body->placed || targeting->style == STYLE_STAY) return false;
    travel_pursue(w, m->slot, targeting->last_known_position);
    if (order->route == ROUTE_FAILED) return false;
    if (is_near_enough(m)) return mover_halt(m, WAKE_STUCK);
    if (!targeting->tracking &&
        (order->crowded_out ||
         distance2(m->body->at, targeting->last_known_position) < square(TRAIL_END))) {
        return mover_halt(m, WAKE_TRAIL_ENDS);
    }
    if (targeting->style == STYLE_RUN_DOWN && order->route == ROUTE_DIRECT &&
        order->pace > speed / 2 && !order->stalled) {
        run_down(m, speed);
        return true;
    }
    Progress progress = mover_walk(m, speed, !targeting->tracking);
    if (progress == ENDED && !same(order->goal, targeting->last_known_position))
        travel_plan(w, m->slot, targeting->last_known_position);
    else if (progress == ENDED)
        return mover_halt(m, targeting->tracking ? WAKE_STUCK : WAKE_TRAIL_ENDS);
    else if (progress == FAILED) return mover_halt(m, WAKE_STUCK);
    return progress == WALKING;
}

static void pass_the_time(const Mover *m) {
    World *w = m->w;
    const TypeTuning *is = &m->type->is;
    const Targeting *targeting = &w->targeting[m->slot];
    u32 *due = &w->fighters[m->slot].manoeuvre_at, now = w->clock.tick;
    wake(w, m->slot, WAKE_ARRIVED);
    if (now < *due || targeting->role != ROLE_WAITING) return;
    bool overdue = !*due || now - *due > is->most_manoeuvre_ticks;
    *due = now + random_ticks(w, m->slot, is->least_manoeuvre_ticks, is->most_manoeuvre_ticks);
    if (!overdue) *m->errands |= ERRAND_PASS_TIME; // or it has only just got there
}

static void taunt_or_manoeuvre(const Mover *m) {
    World *w = m->w;
    const Targeting *targeting = &w->targeting[m->slot];
    Handle self = w->identities[m->slot].handle;
    int index = gar_pick_technique(w, self, targeting->target, BRANCH_MANOEUVRE);
    if (has_fight_circle(w, slot_of(targeting->target)) &&
        random_chance(w, m->slot, m->type->is.taunt_chance))
        set_condition(w, m->slot, IS_TAUNTING, true);
    else if (index >= 0) gar_perform_technique(w, self, targeting->target, (u32)index);
}

// It goes round to its place, and not across, so as not to pass through the fight.
static bool steer_circle(const Mover *m) {
    World *w = m->w;
    Order *order = m->order;
    const Targeting *targeting = &w->targeting[m->slot];
    if (!is_alive(w, targeting->target)) return false;
    const Weapon *weapon = weapon_of(w, m->slot);
    const Body *target = &w->bodies[slot_of(targeting->target)];
    Vec centre = targeting->tracking ? target->at : targeting->last_known_position,
        offset = sub(m->body->at, centre);
    Vec own = unit_or(offset, scale(m->body->heading, -1)),
        wanted = targeting->ring_radius ? w->bearings[targeting->ring_bearing] : own;
    f64 away = length(offset), radius = (f64)targeting->ring_radius / RING_UNITS;
    if (!targeting->ring_radius) radius = ring_radius(w, slot_of(targeting->target));
    if (targeting->role == ROLE_STANDING_OFF)
        radius = max(radius, w->settings.ring_radius + w->settings.stand_off);
    if (weapon->is.kind == WEAPON_RANGED)
        wanted = own, radius = clamp(away, radius, max(weapon->is.preferred_range, radius));
    if (targeting->style == STYLE_ORBIT) wanted = scale(right_of(own), m->slot % 2 ? 1 : -1);

    bool near = targeting->tracking && away < radius + NEAR_THE_RING;
    Collider collider = path_collider(m->type->is.radius);
    Vec place = centre;
    if (near)
        place = walls_slide(&w->map, centre, scale(angle_turn(own, wanted, ROUND_BY), radius),
                            &collider);
    f64 lag = distance(m->body->at, place);
    // One that a wall would put on top of its target, or that has come as near as it may, stays.
    bool cramped = near && away >= radius * CRAMPED && distance(place, centre) < radius * CRAMPED;
    // Nor does one back away from a target that is coming for it, or the fight would drift.
    bool sought = away < radius &&
                  w->targeting[slot_of(targeting->target)].target == w->identities[m->slot].handle;
    if (cramped || sought || lag < (m->body->travelling ? IN_PLACE * 2 : OUT_OF_PLACE) ||
        (order->crowded_out && near)) {
        order->route = ROUTE_NONE;
        order->stalled = order->tries = 0;
        if (!targeting->tracking) wake(w, m->slot, WAKE_TRAIL_ENDS);
        else pass_the_time(m);
        if (is_due(w, m->slot, ticks_in(w, 1))) order->crowded_out = false;
        return false;
    }
    order->aimed =
        near && length(target->velocity) < m->type->is.speeds[GAIT_RUN] * m->type->is.aimed_share;
    travel_pursue(w, m->slot, place);
    if (is_near_enough(m)) return mover_halt(m, WAKE_ARRIVED);
    Progress progress = mover_walk(m, mover_top_speed(m), near && targeting->style != STYLE_ORBIT);
    if (progress == FAILED || progress == ENDED)
        return mover_halt(m, targeting->tracking ? WAKE_ARRIVED : WAKE_TRAIL_ENDS);
    return progress == WALKING;
}

// Sliding the place out from the leader is what narrows a formation in a gap.
static Vec formation_place(const Mover *m, const Body *leader, f64 leader_speed) {
    const World *w = m->w;
    PathState *path_state = &w->path_states[m->slot];
    if (leader_speed > 0) {
        f64 turn = min(FORMATION_TURN_RATE * w->dt, 0.5);
        Vec course = unit_or(leader->velocity, leader->heading);
        path_state->facing =
            angle_turn(path_state->facing, course, vec(sqrt(1 - turn * turn), turn));
    }
    Collider collider = path_collider(m->type->is.radius);
    Vec offset =
        rotate(add(path_state->offset, vec(leader_speed * FOLLOW_LEAD, 0)), path_state->facing);
    return walls_slide(&w->map, leader->at, offset, &collider);
}

static bool steer_follow(const Mover *m) {
    World *w = m->w;
    Order *order = m->order;
    Handle other = w->path_states[m->slot].other;
    if (!is_alive(w, other)) return finish(m, WAKE_STUCK);
    const Body *leader = &w->bodies[slot_of(other)];
    // A leader who slows for a corner is still on the march.
    bool marching = leader->placed ? !is_zero(leader->velocity) : leader->travelling;
    f64 leader_speed = leader->placed ? length(leader->velocity)
                                      : marching * speeds_of(w, slot_of(other))[leader->gait];
    Vec place = formation_place(m, leader, leader_speed), to_place = sub(place, m->body->at);
    f64 lag = length(to_place);
    bool early =
        marching && lag < STRAGGLING && dot(to_place, w->path_states[m->slot].facing) < -lag / 2;
    PathState *path_state = &w->path_states[m->slot];
    if (!marching)
        path_state->sets_off_at =
            w->clock.tick + (u32)clamp(path_state->delay * w->settings.rate, 0, 1e9);
    early |= marching && !m->body->travelling && w->clock.tick < path_state->sets_off_at;
    if (early || (!marching && lag < (m->body->travelling ? IN_PLACE : OUT_OF_PLACE))) {
        order->route = ROUTE_NONE;
        return false;
    }
    travel_pursue(w, m->slot, place);
    if (order->crowded_out && !marching) return mover_halt(m, 0);

    const f64 *speeds = speeds_of(w, m->slot);
    f64 most = HURRY_SHARE * max(leader_speed, speeds[GAIT_WALK]);
    if (lag > (m->body->gait == GAIT_RUN ? STRAGGLING / 2 : STRAGGLING)) most = speeds[GAIT_RUN];
    f64 speed = leader_speed + (lag - leader_speed * FOLLOW_LEAD) * CATCH_UP_RATE;
    speed = clamp(speed, speeds[GAIT_CREEP] / 2, min(most, speeds[GAIT_RUN]));
    m->body->gait = most >= speeds[GAIT_RUN] ? GAIT_RUN : GAIT_WALK;
    if (order->forced_gait != GAIT_AUTO) speed = min(speed, mover_top_speed(m));
    Progress progress = mover_walk(m, speed, !marching);
    if (progress == FAILED) return mover_halt(m, WAKE_STUCK);
    if (progress == ENDED) return mover_halt(m, 0);
    return progress == WALKING;
}

static bool steer_desire(const Mover *m) {
    Vec desire = m->w->path_states[m->slot].offset;
    f64 strength = length(desire);
    if (strength < 1e-6) return false;
    if (m->order->stalled >= m->w->settings.blocked_ticks) return finish(m, WAKE_STUCK);
    Vec way = scale(desire, 1 / strength);
    m->order->next = add(m->body->at, scale(way, 1e3));
    mover_drive(m, way, mover_top_speed(m) * min(strength, 1), INFINITY);
    if (m->w->used[TABLE_DOORS]) mover_open_doors(m, way, INFINITY);
    return true;
}

static bool steer(const Mover *m) {
    if (m->order->order == ORDER_ENGAGE) return steer_engage(m);
    if (m->body->placed) return false;
    switch (m->order->order) {
    case ORDER_GO: return steer_go(m);
    case ORDER_APPROACH: return steer_approach(m);
    case ORDER_FOLLOW: return steer_follow(m);
    case ORDER_CIRCLE: return steer_circle(m);
    case ORDER_RANK: return formation_steer(m);
    case ORDER_DESIRE: return steer_desire(m);
    default: return false;
    }
}

// Shows standing or moving, unless an action is playing. One that does not hold the body ends when
// it moves.
static void show_motion(World *w, u32 slot, bool moving) {
    const Act *act = &w->acts[slot];
    if (w->clock.tick < w->bodies[slot].held_until || act->ends_at) return;
    if (!moving && w->clock.tick < act->action_tick + act->action_ticks) return;
    u16 action = moving ? ACTION_MOVE : ACTION_IDLE;
    if (act->action != action || act->action_ticks) actor_act(w, slot, action, 0);
}

// Returns whether a move or a dodge is carrying it.
static bool add_footwork(World *w, u32 slot) {
    Order *order = &w->orders[slot];
    Body *body = &w->bodies[slot];
    if (body->placed) return false;
    bool dodging = order->footwork & FOOTWORK_DODGING && dodging_steer(w, slot);
    if (order->footwork & FOOTWORK_SLIDING)
        body->wish = vec(w->fighters[slot].slide_x, w->fighters[slot].slide_y);
    else if (!dodging) return false;
    order->stalled = 0;
    if (order->route == ROUTE_NONE) order->next = along(body->at, body->wish, w->dt);
    return true;
}

static void fight_under_rider(const Mover *m) {
    if (m->order->order == ORDER_ENGAGE && m->w->targeting[m->slot].tracking) take_stand(m);
    show_motion(m->w, m->slot, !is_zero(m->body->velocity));
}

static void steer_on_foot(const Mover *m) {
    World *w = m->w;
    Body *body = m->body;
    Order *order = m->order;
    bool was_travelling = body->travelling;
    body->wish = vec(0, 0);
    order->footwork &= (u8)~FOOTWORK_SIDLING;
    body->travelling = w->clock.tick >= body->held_until &&
                       !(w->clock.tick == body->held_until && w->acts[m->slot].ends_at) && steer(m);
    if (order->footwork) body->travelling |= add_footwork(w, m->slot);
    if (!body->travelling && !was_travelling) order->pace = 0;
    if (order->route == ROUTE_WAITING) *m->errands |= ERRAND_PATH;
    // A single tick between two legs of a walk is no reason to change the animation.
    show_motion(w, m->slot,
                body->placed ? !is_zero(body->velocity) : body->travelling || was_travelling);
}

static Mover mover_of(World *w, u32 slot, u32 *errands) {
    return (Mover){w, slot, &w->bodies[slot], &w->orders[slot], type_of(w, slot), errands};
}

static void fetch_ahead(const World *w, u32 slot) {
    u32 target = slot_of(w->targeting[slot].target);
    prefetch(&w->bodies[target].at);
    prefetch(&w->identities[target]);
    prefetch(&w->path_states[slot].milestone);
    prefetch(&w->fighters[slot].sampled_at), prefetch(&w->fighters[slot].weapon);
    plane_prefetch(&w->map.hinders_sight, map_local(&w->map, w->bodies[slot].at));
}

// Lists those who have errands.
static void steer_all(void *world, u32 first, u32 end) {
    World *w = world;
    for (u32 slot = first; slot < end; slot++) {
        if (slot + PREFETCH_AHEAD < end) fetch_ahead(w, slot + PREFETCH_AHEAD);
        if (!w->identities[slot].alive) continue;
        u32 errands = 0;
        Mover m = mover_of(w, slot, &errands);
        if (w->identities[slot].mode != MODE_GROUND) {
            if (w->attachments[slot].bond == BOND_RIDDEN) fight_under_rider(&m);
        } else if (m.order->order == ORDER_FOLLOW) {
            errands = ERRAND_FOLLOW;
        } else {
            steer_on_foot(&m);
        }
        if (errands) list_actor(w, slot, errands);
    }
}

static void run_errands(const Mover *m) {
    World *w = m->w;
    u32 slot = m->slot;
    if (*m->errands & ERRAND_FOLLOW) steer_on_foot(m);
    u32 errands = *m->errands;
    if (errands & ERRAND_LINK) motion_take_link(w, slot);
    if (errands & ERRAND_TAKE_OFF) flight_take_off(w, slot);
    if (errands & ERRAND_PASS_TIME) taunt_or_manoeuvre(m);
    if (errands & ERRAND_ATTACK) combat_signal_reach(w, slot, errands & ERRAND_STANDS);
    if (errands & ERRAND_PATH && w->identities[slot].mode == MODE_GROUND)
        LIST_PUSH(w, w->requests, (Request){w->path_states[slot].asked_at, slot});
    if (errands >= ERRAND_DOOR) list_actor(w, slot, errands / ERRAND_DOOR - 1);
}

u32 gar_steer(World *w) {
    w->listed = 0;
    parallel_for(w, steer_all, w, actor_slots(w), SLOTS_PER_BATCH);
    // The list of errands is written over, from its start, with that of doors to open.
    u32 count = w->listed;
    w->listed = 0;
    for (u32 i = 0; i < count; i++) {
        u32 errands = w->listed_reasons[i];
        Mover m = mover_of(w, w->listed_slots[i], &errands);
        run_errands(&m);
    }
    requests_serve(w);
    return w->listed;
}
