#include "simulation/steering_pass.h"

#include "combat/attack.h"
#include "combat/combat_steering.h"
#include "combat/dodging.h"
#include "core/actors.h"
#include "core/parallel.h"
#include "core/world.h"
#include "movement/blocked_ways.h"
#include "movement/flight.h"
#include "movement/formation_steering.h"
#include "movement/inertia.h"
#include "movement/mover.h"
#include "movement/off_ground.h"
#include "movement/path_following.h"
#include "movement/path_requests.h"
#include "movement/queues.h"
#include "movement/steering.h"
#include "navigation/paths.h"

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
    if (m->order->order == ORDER_ENGAGE && m->w->targeting[m->slot].tracking)
        try_attack_from_here(m);
    show_motion(m->w, m->slot, !is_zero(m->body->velocity));
}

static void steer_on_foot(const Mover *m) {
    World *w = m->w;
    Body *body = m->body;
    Order *order = m->order;
    bool was_travelling = body->travelling;
    body->wish = vec(0, 0);
    if (body->placed && w->clock.tick > w->path_states[m->slot].reported_until)
        body->velocity = vec(0, 0);
    order->footwork &= (u8)~FOOTWORK_SIDLING;
    body->travelling = w->clock.tick >= body->held_until &&
                       !(w->clock.tick == body->held_until && w->acts[m->slot].ends_at) && steer(m);
    if (order->footwork) body->travelling |= add_footwork(w, m->slot);
    if (body->travelling && !inertia_allows_course(w, m->slot)) {
        body->travelling = false;
        body->wish = vec(0, 0);
    }
    // The pace of a body that has stopped travelling runs down as it comes to rest.
    if (!body->travelling && was_travelling) order->pace = (f32)length(body->velocity);
    else if (!body->travelling && order->pace > 0)
        order->pace = (f32)max(order->pace - m->type->agility, 0);
    if (order->holdup &&
        (order->holdup == HOLDUP_FORESEEN ? order->route != ROUTE_WAITING : !route_is_live(order)))
        order->holdup = HOLDUP_NONE;
    if (order->route == ROUTE_WAITING) *m->deferred |= DEFERRED_PATH;
    // A single tick between two legs of a walk is no reason to change the animation.
    bool slows_down = order->pace > 0 && w->acts[m->slot].action == ACTION_MOVE;
    show_motion(w, m->slot,
                body->placed ? !is_zero(body->velocity)
                             : body->travelling || was_travelling || slows_down);
}

static Mover mover_of(World *w, u32 slot, u32 *deferred) {
    return (Mover){w, slot, &w->bodies[slot], &w->orders[slot], type_of(w, slot), deferred};
}

static void prefetch_rows(const World *w, u32 slot) {
    u32 target = slot_of(w->targeting[slot].target);
    prefetch(&w->bodies[target].at), prefetch(&w->bodies[target].velocity);
    prefetch(&w->identities[target]);
    prefetch(&w->path_states[slot].milestone);
    prefetch(&w->fighters[slot].sampled_at), prefetch(&w->fighters[slot].weapon);
    Vec at = map_local(&w->map, w->bodies[slot].at);
    bit_plane_prefetch(&w->map.hinders_sight, at);
    bit_plane_prefetch(&w->map.hinders_feet, at);
}

// Steers each actor, and lists the actors that have deferred actions.
static void steer_all(void *world, u32 first, u32 end) {
    World *w = world;
    for (u32 slot = first; slot < end; slot++) {
        if (slot + PREFETCH_AHEAD < end) prefetch_rows(w, slot + PREFETCH_AHEAD);
        if (!w->identities[slot].alive) continue;
        u32 deferred = 0;
        Mover m = mover_of(w, slot, &deferred);
        if (w->identities[slot].mode != MODE_GROUND) {
            if (w->attachments[slot].bond == BOND_RIDDEN) fight_under_rider(&m);
        } else if (m.order->order == ORDER_FOLLOW) {
            deferred = DEFERRED_FOLLOW;
        } else {
            steer_on_foot(&m);
        }
        if (deferred) list_actor(w, slot, deferred);
    }
}

static void run_deferred(const Mover *m) {
    World *w = m->w;
    u32 slot = m->slot;
    if (*m->deferred & DEFERRED_FOLLOW) steer_on_foot(m);
    u32 deferred = *m->deferred;
    if (deferred & DEFERRED_LINK) take_link(w, slot);
    if (deferred & DEFERRED_TAKE_OFF) flight_take_off(w, slot);
    // A feint on top of a change of course would look like dithering.
    if (deferred & DEFERRED_TAUNT && inertia_is_settled(w, slot)) taunt_or_manoeuvre(m);
    if (deferred & DEFERRED_ATTACK) attack_signal_ready(w, slot, deferred & DEFERRED_STANDS);
    if (deferred & DEFERRED_BLOCKAGE && route_is_live(m->order)) blocked_way_inspect(w, slot);
    if (deferred & DEFERRED_PATH && w->identities[slot].mode == MODE_GROUND)
        LIST_PUSH(w, w->requests, (Request){w->path_states[slot].asked_at, slot});
    if (deferred >= DEFERRED_DOOR) list_actor(w, slot, deferred / DEFERRED_DOOR - 1);
}

// These come by themselves in a pass over all slots, but not in one over a few.
static void prefetch_own_rows(const World *w, u32 slot) {
    prefetch(&w->identities[slot]), prefetch(&w->signals[slot]), prefetch(&w->bodies[slot].at);
    prefetch(&w->targeting[slot].target), prefetch(&w->targeting[slot].in_hand);
    prefetch(&w->orders[slot].order);
}

u32 gar_steer(World *w) {
    queues_update(w);
    blocked_ways_foresee(w);
    w->listed = 0;
    parallel_for(w, steer_all, w, actor_slots(w), SLOTS_PER_STRIPE);
    // The list of deferred actions is written over, from its start, with that of doors to open.
    u32 count = w->listed;
    w->listed = 0;
    for (u32 i = 0; i < count; i++) {
        if (i + PREFETCH_AHEAD < count) prefetch_own_rows(w, w->listed_slots[i + PREFETCH_AHEAD]);
        if (i + PREFETCH_AHEAD / 2 < count)
            prefetch_rows(w, w->listed_slots[i + PREFETCH_AHEAD / 2]);
        u32 deferred = w->listed_reasons[i];
        Mover m = mover_of(w, w->listed_slots[i], &deferred);
        run_deferred(&m);
    }
    path_requests_serve(w);
    return w->listed;
}
