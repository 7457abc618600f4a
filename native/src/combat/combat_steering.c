#include "combat/combat_steering.h"

#include "combat/attack.h"
#include "combat/cover.h"
#include "combat/fight_ring.h"
#include "combat/line_of_attack.h"
#include "combat/melee.h"
#include "core/actor_random.h"
#include "core/angle.h"
#include "core/world.h"
#include "map/collision.h"
#include "movement/mover.h"
#include "movement/path_following.h"
#include "perception/facts.h"

// Distances are in metres.
static const f64 LAST_KNOWN_TOLERANCE = 0.3;
// How far ahead the NPC tests whether it would still see a target that is out of reach, and the
// seconds that it adds for stopping.
static const f64 SIGHT_MARGIN = 1, STOPPING_TIME = 0.15;
// Over this distance or less, the NPC keeps facing its target.
static const f64 SIDESTEP = 2.5;
// A follower closes this share of the gap to its place in each second.
static const f64 CATCH_UP = 1.5;
// Within this distance of its ring, the NPC goes round the target and not toward it.
static const f64 RING_APPROACH = 2.5;
// It goes round by at most 40 degrees at a time (a cosine and a sine).
static const Vec ORBIT_STEP = {0.766044443118978, 0.642787609686539};
// It stops strafing within about 30 degrees of its own bearing (a cosine).
static const f64 BEARING_TOLERANCE = 0.86;
// A place that walls push inside this share of the ring's radius is not used.
static const f64 MIN_RING_SHARE = 0.6;

// Between two blows, the NPC strafes toward its own bearing round the target.
static bool strafe(const Mover *m) {
    World *w = m->w;
    const Targeting *targeting = &w->targeting[m->slot];
    if (!targeting->ring_radius || w->clock.tick >= targeting->ready_at || m->body->placed ||
        targeting->style != STYLE_HOLD)
        return false;
    Vec offset = sub(m->body->at, w->bodies[slot_of(targeting->target)].at),
        own = normalize_or(offset, m->body->heading);
    Vec wanted = w->bearings[targeting->ring_bearing];
    if (dot(own, wanted) >= BEARING_TOLERANCE || weapon_of(w, m->slot)->is.kind != WEAPON_MELEE)
        return false;
    m->body->wish =
        scale(right_of(own), (cross(own, wanted) < 0 ? -1 : 1) * m->type->is.speeds[GAIT_WALK]);
    m->body->gait = GAIT_WALK;
    m->order->footwork |= FOOTWORK_SIDLING;
    return true;
}

// At speed the NPC turns more slowly than when standing, so it swings wide.
static void run_down(const Mover *m, f64 speed) {
    Vec way = normalize_or(sub(m->order->next, m->body->at), m->body->heading);
    m->body->heading =
        angle_turn(m->body->heading, way,
                   angle_vector(min(m->type->is.turn_degrees, 180) * m->type->is.run_down_turn));
    mover_drive(m, m->body->heading, speed, INFINITY);
}

bool try_attack_from_here(const Mover *m) {
    bool ready = false, stands = attack_in_position(m->w, m->slot, &ready);
    if (ready) *m->deferred |= DEFERRED_ATTACK | stands * DEFERRED_STANDS;
    return stands;
}

// Whether to stop short of a target that is out of reach: others have the nearest place, or the NPC
// would lose sight of the target there, as under a ledge.
static bool should_stop_short(const Mover *m) {
    World *w = m->w;
    const Targeting *targeting = &w->targeting[m->slot];
    if (m->order->route != ROUTE_PATH || !targeting->tracking || !is_alive(w, targeting->target) ||
        targeting->target == w->minds[m->slot].told_of)
        return false;
    const Fact *fact = fact_about_enemy(w, m->slot, targeting->target);
    u8 waypoints = w->path_states[m->slot].waypoints;
    if (!fact || !fact->out_of_reach || !waypoints) return false;
    if (m->order->last_leg && m->order->stalled * 4u > w->settings.blocked_ticks) return true;
    Spot end = waypoint_spot(actor_waypoint(w, m->slot, waypoints - 1));
    f64 margin = SIGHT_MARGIN + STOPPING_TIME * length(m->body->velocity);
    Vec ahead = add(m->body->at, clamp_length(sub(m->order->next, m->body->at), margin));
    return !sees_target_from(w, m->slot, end) &&
           !sees_target_from(w, m->slot, spot(ahead, m->body->z));
}

// Leaning out and back are a step or two, taken facing the target.
static bool steer_cover(const Mover *m) {
    World *w = m->w;
    Order *order = m->order;
    u8 phase = w->covers[m->slot].phase;
    Spot goal = cover_goal(w, m->slot);
    f64 away = spot_distance(&w->map, spot_of(w, m->slot), goal);
    if (away < STOP_WITHIN * (m->body->travelling ? 1 : 2) || order->crowded_out) {
        order->route = ROUTE_NONE;
        order->stalled = order->tries = 0;
        if (away > w->settings.place_slack) wake(w, m->slot, WAKE_STUCK);
        if (phase == COVER_UP && w->targeting[m->slot].tracking) try_attack_from_here(m);
        return false;
    }
    order->aimed = phase != COVER_GOING || (away < SIDESTEP && !m->body->travelling) ||
                   (order->aimed && away < SIDESTEP);
    route_pursue(w, m->slot, goal);
    Progress progress = mover_walk(m, mover_top_speed(m), true);
    if (progress == FAILED || progress == ENDED || order->route == ROUTE_FAILED)
        return mover_halt(m, WAKE_STUCK);
    return progress == WALKING;
}

// Otherwise a shooter that is no slower could run and shoot for ever.
static f64 rush_of(const Mover *m) {
    const World *w = m->w;
    const Targeting *targeting = &w->targeting[m->slot];
    u32 other = slot_of(targeting->target);
    if (!targeting->tracking || targeting->role != ROLE_TURN) return 1;
    Vec away = sub(w->bodies[other].at, m->body->at);
    bool kites = w->clock.tick < w->under_fire[other].harries_until &&
                 dot(w->bodies[other].velocity, away) > 0;
    return kites && weapon_of(w, m->slot)->is.kind == WEAPON_MELEE ? m->type->is.rush : 1;
}

bool steer_engage(const Mover *m) {
    World *w = m->w;
    Order *order = m->order;
    const Targeting *targeting = &w->targeting[m->slot];
    if (!targeting->target) return false;
    if (targeting->style == STYLE_COVER) return !m->body->placed && steer_cover(m);
    f64 speed = mover_top_speed(m);
    if (targeting->tracking && try_attack_from_here(m)) {
        order->route = ROUTE_NONE;
        order->stalled = order->tries = 0;
        order->milestone_at = 0;
        order->back_off_until = 0;
        return strafe(m);
    }
    if (m->body->placed || targeting->style == STYLE_STAY) return false;
    route_pursue(w, m->slot, last_known(targeting));
    if (order->route == ROUTE_FAILED) return false;
    if (should_stop_short(m)) return mover_halt(m, WAKE_STUCK);
    if (!targeting->tracking &&
        (order->crowded_out || spot_distance2(&w->map, spot_of(w, m->slot), last_known(targeting)) <
                                   square(LAST_KNOWN_TOLERANCE))) {
        return mover_halt(m, WAKE_TRAIL_ENDS);
    }
    if (targeting->style == STYLE_RUN_DOWN && order->route == ROUTE_DIRECT &&
        order->pace > speed / 2 && !order->stalled) {
        run_down(m, speed);
        return true;
    }
    Progress progress = mover_walk(m, speed * rush_of(m), !targeting->tracking);
    if (progress == ENDED && !same_spot(&w->map, goal_of(order), last_known(targeting)))
        route_plan(w, m->slot, last_known(targeting));
    else if (progress == ENDED)
        return mover_halt(m, targeting->tracking ? WAKE_STUCK : WAKE_TRAIL_ENDS);
    else if (progress == FAILED) return mover_halt(m, WAKE_STUCK);
    return progress == WALKING;
}

static void wait_on_ring(const Mover *m) {
    World *w = m->w;
    const TypeTuning *is = &m->type->is;
    const Targeting *targeting = &w->targeting[m->slot];
    u32 *due = &w->fighters[m->slot].manoeuvre_at, now = w->clock.tick;
    wake(w, m->slot, WAKE_ARRIVED);
    if (now < *due || targeting->role != ROLE_WAITING ||
        now < w->fighters[m->slot].role_since + w->settings.settle_ticks)
        return;
    bool overdue = !*due || now - *due > is->most_manoeuvre_ticks;
    *due = now + random_ticks(w, m->slot, is->least_manoeuvre_ticks, is->most_manoeuvre_ticks);
    if (!overdue) *m->deferred |= DEFERRED_TAUNT; // an overdue NPC has only just arrived
}

void taunt_or_manoeuvre(const Mover *m) {
    World *w = m->w;
    const Targeting *targeting = &w->targeting[m->slot];
    Handle self = w->identities[m->slot].handle;
    int index = gar_pick_technique(w, self, targeting->target, BRANCH_MANOEUVRE);
    if (has_fight_circle(w, slot_of(targeting->target)) &&
        random_chance(w, m->slot, m->type->is.taunt_chance))
        set_condition(w, m->slot, IS_TAUNTING, true);
    else if (index >= 0) gar_perform_technique(w, self, targeting->target, (u32)index);
}

// Metres from its target at which the NPC waits, if it is now `away` from it.
static f64 waiting_radius(const Mover *m, f64 away) {
    const World *w = m->w;
    const Targeting *targeting = &w->targeting[m->slot];
    const WeaponTuning *weapon = &weapon_of(w, m->slot)->is;
    f64 radius = targeting->ring_radius ? (f64)targeting->ring_radius / RING_UNITS
                                        : ring_radius(w, slot_of(targeting->target));
    if (targeting->role == ROLE_STANDING_OFF)
        radius = max(radius, w->settings.ring_radius + w->settings.stand_off);
    if (weapon->kind != WEAPON_RANGED) return radius;
    f64 farthest = weapon->reach * (m->body->travelling ? m->type->is.attack_within : 1);
    return clamp(away, radius, max(farthest, radius));
}

// A target that is running away leaves no ring to keep. The NPC runs after it at its speed.
static bool trail_runner(const Mover *m, Spot centre, f64 speed) {
    m->order->aimed = false;
    route_pursue(m->w, m->slot, centre);
    if (should_stop_short(m)) return mover_halt(m, WAKE_ARRIVED);
    Progress progress = mover_walk(m, min(mover_top_speed(m), speed), false);
    if (progress == FAILED || progress == ENDED) return mover_halt(m, WAKE_ARRIVED);
    return progress == WALKING;
}

// The NPC goes round the ring to its place, so that it does not cross the fight.
bool steer_circle(const Mover *m) {
    World *w = m->w;
    Order *order = m->order;
    const Targeting *targeting = &w->targeting[m->slot];
    if (!is_alive(w, targeting->target)) return false;
    bool shooter = weapon_of(w, m->slot)->is.kind == WEAPON_RANGED;
    u32 other = slot_of(targeting->target);
    Spot centre = targeting->tracking ? spot_of(w, other) : last_known(targeting),
         self = spot_of(w, m->slot);
    Vec offset = sub(self.at, centre.at);
    Vec own = normalize_or(offset, scale(m->body->heading, -1)),
        wanted = targeting->ring_radius && !shooter ? w->bearings[targeting->ring_bearing] : own;
    f64 away = length(offset), radius = waiting_radius(m, away);
    if (targeting->style == STYLE_ORBIT) wanted = scale(right_of(own), m->slot % 2 ? 1 : -1);
    Vec running = targeting->tracking && !shooter ? w->bodies[other].velocity : vec(0, 0);
    f64 speed = length(running), fleeing = -dot(running, own);
    if (speed > m->type->is.speeds[GAIT_WALK] * (m->body->travelling ? 0.7 : 1) &&
        (m->body->travelling ? fleeing > -speed / 2 : fleeing > 0 && away > radius))
        return trail_runner(m, centre, max(fleeing + CATCH_UP * (away - radius), speed / 2));
    // A ring is kept round a target that only long grass hides, or the NPC would go in and out.
    bool near = away < radius + RING_APPROACH &&
                (shooter || on_same_floor(&w->map, self, centre)) &&
                (targeting->tracking || (!shooter && spot_flags(&w->map, centre) & CELL_HIDING &&
                                         sees_target_from(w, m->slot, self)));
    Collider collider = path_collider(m->type->is.radius);
    Spot place = centre;
    // A shooter keeps its place if it has a shot from there.
    if (near && shooter && (away == radius || !on_same_floor(&w->map, self, centre))) place = self;
    else if (near)
        place = collision_slide(&w->map, centre, scale(angle_turn(own, wanted, ORBIT_STEP), radius),
                                &collider);
    f64 lag = spot_distance(&w->map, self, place);
    // The NPC stays if a wall would put its place on top of the target.
    bool cramped = near && away >= radius * MIN_RING_SHARE &&
                   distance(place.at, centre.at) < radius * MIN_RING_SHARE;
    // It also does not back away from a target that is attacking it, or the fight would drift.
    bool sought = away < radius && w->targeting[other].target == w->identities[m->slot].handle;
    if (cramped || sought ||
        lag < (m->body->travelling ? STOP_WITHIN * 2 : w->settings.place_slack) ||
        (order->crowded_out && near)) {
        order->route = ROUTE_NONE;
        order->stalled = order->tries = 0;
        if (targeting->tracking || near) wait_on_ring(m);
        else wake(w, m->slot, WAKE_TRAIL_ENDS);
        if (is_due(w, m->slot, ticks_in(w, 1))) order->crowded_out = false;
        return false;
    }
    // It keeps facing its target for a little farther than it starts to, or it would wag.
    order->aimed =
        near || (order->aimed && targeting->tracking && away < radius + 2 * RING_APPROACH);
    route_pursue(w, m->slot, place);
    if (should_stop_short(m)) return mover_halt(m, WAKE_ARRIVED);
    Progress progress = mover_walk(m, mover_top_speed(m), near && targeting->style != STYLE_ORBIT);
    if (progress == FAILED || progress == ENDED)
        return mover_halt(m, targeting->tracking || near ? WAKE_ARRIVED : WAKE_TRAIL_ENDS);
    return progress == WALKING;
}
