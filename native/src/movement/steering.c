#include "movement/steering.h"

#include "core/angle.h"
#include "core/world.h"
#include "map/collision.h"
#include "movement/mover.h"
#include "movement/orders.h"
#include "movement/path_following.h"

// A follower aims this many seconds ahead of a moving place.
static const f64 FOLLOW_LEAD = 0.6;
// Speed gained for each metre that the follower lags, in metres a second.
static const f64 CATCH_UP_RATE = 1.2;
// How fast a formation turns to its leader's course, in radians a second.
static const f64 FORMATION_TURN_RATE = 1.2;
// Bounds the cost of a place far down a long column. It is some 40 m of sliding along walls.
enum { MAX_PLACE_PUSHES = 256 };

static bool finish(const Mover *m, u32 signal) {
    order_stand(m->w, m->slot);
    // Other NPCs must not take an NPC that has given up for one that has settled at its goal.
    if (signal == WAKE_STUCK) set_goal(m->order, spot_of(m->w, m->slot));
    wake(m->w, m->slot, signal);
    return false;
}

bool steer_go(const Mover *m) {
    Order *order = m->order;
    Vec at = m->body->at;
    if (order->route == ROUTE_NONE) route_plan(m->w, m->slot, goal_of(order));
    if (order->route == ROUTE_FAILED) return finish(m, WAKE_STUCK);
    bool near = order->last_leg &&
                spots_within(&m->w->map, spot_of(m->w, m->slot), goal_of(order), order->within);
    if (order->crowded_out || (near && !m->body->travelling)) return finish(m, WAKE_ARRIVED);
    // An NPC that is near enough still takes this last step, so that a patrol has no pause at each
    // point.
    Progress progress = mover_walk(m, mover_top_speed(m), true);
    if (progress == ENDED || near) {
        finish(m, WAKE_ARRIVED);
        order->next = along(at, m->body->wish, m->w->dt);
    } else if (progress == FAILED) {
        finish(m, WAKE_STUCK);
    }
    return progress == WALKING;
}

bool steer_approach(const Mover *m) {
    World *w = m->w;
    Handle other = w->path_states[m->slot].other;
    if (!is_present(w, other)) return finish(m, WAKE_STUCK);
    Spot goal = spot_of(w, slot_of(other));
    f64 near = m->order->within + m->type->is.radius + type_of(w, slot_of(other))->is.radius;
    route_pursue(w, m->slot, goal);
    if (m->order->route == ROUTE_FAILED) return finish(m, WAKE_STUCK);
    if ((m->order->last_leg && spots_within(&w->map, spot_of(w, m->slot), goal, near)) ||
        m->order->crowded_out) {
        return finish(m, WAKE_ARRIVED);
    }
    Progress progress = mover_walk(m, mover_top_speed(m), true);
    if (progress == FAILED) return finish(m, WAKE_STUCK);
    if (progress == ENDED) {
        if (same_spot(&w->map, goal, goal_of(m->order))) return finish(m, WAKE_ARRIVED);
        m->order->route = ROUTE_NONE;
    }
    return progress == WALKING;
}

// The place slides out from the leader along walls, which narrows the formation in a gap.
static Spot formation_place(const Mover *m, const Body *leader, f64 leader_speed) {
    const World *w = m->w;
    PathState *path_state = &w->path_states[m->slot];
    if (leader_speed > 0) {
        f64 turn = min(FORMATION_TURN_RATE * w->dt, 0.5);
        Vec course = normalize_or(leader->velocity, leader->heading);
        path_state->facing =
            angle_turn(path_state->facing, course, vec(sqrt(1 - turn * turn), turn));
    }
    Collider collider = path_collider(m->type->is.radius);
    collider.max_pushes = MAX_PLACE_PUSHES;
    Vec offset =
        rotate(add(path_state->offset, vec(leader_speed * FOLLOW_LEAD, 0)), path_state->facing);
    return collision_slide(&w->map, spot(leader->at, leader->z), offset, &collider);
}

// Whether a follower that has no way to its place has got as near as it can, or as others let it.
static bool is_cut_off(const Mover *m, Progress progress) {
    const Order *order = m->order;
    return order->route == ROUTE_PATH && order->falls_short &&
           (progress == ENDED || order->stalled * 4u >= m->w->settings.blocked_ticks);
}

bool steer_follow(const Mover *m) {
    World *w = m->w;
    Order *order = m->order;
    Handle other = w->path_states[m->slot].other;
    if (!is_alive(w, other)) return finish(m, WAKE_STUCK);
    const Body *leader = &w->bodies[slot_of(other)];
    // A leader that slows for a corner still counts as marching.
    bool marching = leader->placed ? !is_zero(leader->velocity) : leader->travelling;
    f64 leader_speed = leader->placed ? length(leader->velocity)
                                      : marching * speeds_of(w, slot_of(other))[leader->gait];
    Spot place = formation_place(m, leader, leader_speed), own = spot_of(w, m->slot);
    Vec to_place = sub(place.at, own.at);
    f64 lag = spot_distance(&w->map, own, place), run_beyond = m->type->is.follow_run_beyond;
    bool early = marching && lag < run_beyond &&
                 dot(to_place, w->path_states[m->slot].facing) < -lag / 2 &&
                 on_same_floor(&w->map, own, place);
    PathState *path_state = &w->path_states[m->slot];
    if (!marching)
        path_state->sets_off_at =
            w->clock.tick + (u32)clamp(path_state->delay * w->settings.rate, 0, 1e9);
    early |= marching && !m->body->travelling && w->clock.tick < path_state->sets_off_at;
    if (early ||
        (!marching && lag < (m->body->travelling ? STOP_WITHIN : w->settings.place_slack))) {
        order->route = ROUTE_NONE;
        return false;
    }
    route_pursue(w, m->slot, place);
    if (order->crowded_out && !marching) return mover_halt(m, 0);

    const f64 *speeds = speeds_of(w, m->slot);
    f64 most = m->type->is.follow_hurry * max(leader_speed, speeds[GAIT_WALK]);
    if (lag > (m->body->gait == GAIT_RUN ? run_beyond / 2 : run_beyond)) most = speeds[GAIT_RUN];
    f64 speed = leader_speed + (lag - leader_speed * FOLLOW_LEAD) * CATCH_UP_RATE;
    speed = clamp(speed, speeds[GAIT_CREEP] / 2, min(most, speeds[GAIT_RUN]));
    m->body->gait = most >= speeds[GAIT_RUN] ? GAIT_RUN : GAIT_WALK;
    if (order->forced_gait != GAIT_AUTO) speed = min(speed, mover_top_speed(m));
    Progress progress = mover_walk(m, speed, !marching);
    if (progress == FAILED || is_cut_off(m, progress)) return mover_halt(m, WAKE_STUCK);
    if (progress == ENDED) return mover_halt(m, 0);
    return progress == WALKING;
}

bool steer_desire(const Mover *m) {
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
