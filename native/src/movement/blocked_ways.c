#include "movement/blocked_ways.h"

#include "core/group_table.h"
#include "core/neighbours.h"
#include "core/simd_query.h"
#include "movement/blockers.h"
#include "movement/path_following.h"
#include "navigation/detours.h"

// Distances are in metres.
static const f64 CONTACT_GAP = 0.3;
// The bodies this near to the actor are taken to be one barrier with the body that it has met.
static const f64 BARRIER_RADIUS = 4;
// With this much room on every side, the actor can step round an NPC without a path.
static const f64 OPEN_GROUND = 1.5;
// A body this near to the goal is not in the way to it.
static const f64 AT_THE_GOAL = 1;
// How far ahead a waiting actor looks for its blockers.
static const f64 WATCHED_AHEAD = 1.5;
// An NPC looks this far along its way for a player that blocks it, at this interval in seconds.
static const f64 FORESIGHT = 12, FORESIGHT_INTERVAL = 0.5;

static bool is_immovable(const World *w, u32 slot) {
    return w->bodies[slot].placed || type_of(w, slot)->is.player;
}

static bool is_following(const World *w, u32 slot, u32 other) {
    return w->orders[slot].order == ORDER_FOLLOW &&
           w->path_states[slot].other == w->identities[other].handle;
}

static bool stands_near(const World *w, u32 slot, u32 other) {
    const Body *body = &w->bodies[other];
    Handle who = w->identities[other].handle;
    bool sought = who == w->targeting[slot].target ||
                  (w->orders[slot].order == ORDER_APPROACH && who == w->path_states[slot].other);
    return other != slot && !sought && !body->travelling &&
           w->orders[other].holdup != HOLDUP_QUEUED && w->identities[other].mode == MODE_GROUND &&
           on_same_floor(&w->map, spot_of(w, slot), spot_of(w, other));
}

// Any other NPC makes way, or can be squeezed past, unless that has been tried for long.
static bool will_not_yield(const World *w, u32 slot, u32 other) {
    return is_immovable(w, other) || w->orders[other].holdup ||
           relation_of(w, slot, other) == RELATION_HOSTILE ||
           w->orders[slot].stalled > w->settings.blocked_ticks / 2;
}

static bool is_in_front(const World *w, u32 slot, u32 other) {
    const Order *order = &w->orders[slot];
    Vec at = w->bodies[slot].at, theirs = w->bodies[other].at;
    f64 touching = type_of(w, slot)->is.radius + type_of(w, other)->is.radius;
    return distance(at, theirs) < touching + CONTACT_GAP &&
           dot(sub(theirs, at), sub(order->next, at)) > 0 &&
           !(order->last_leg && distance(theirs, order->next) < touching + AT_THE_GOAL);
}

static bool takes_detours(const World *w, u32 slot) {
    return !is_group_member(w, slot) && !w->targeting[slot].pack;
}

static void ask_for_way_round(World *w, u32 slot, enum Holdup holdup) {
    PathState *path_state = &w->path_states[slot];
    path_state->blocked_at = w->bodies[slot].at;
    path_state->blocked_length = (f32)route_length(w, slot);
    path_state->retry_at = w->clock.tick + w->settings.blocked_ticks + w->settings.back_off_ticks;
    w->orders[slot].holdup = (u8)holdup;
    route_request(w, slot);
}

void blocked_way_inspect(World *w, u32 slot) {
    Order *order = &w->orders[slot];
    Vec at = w->bodies[slot].at;
    if (!takes_detours(w, slot) || order->tries + 1u >= w->settings.tries) return;
    f64 radius = type_of(w, slot)->is.radius;
    bool in_the_open = collision_free_near(layer_of(w, slot), at, at, radius + OPEN_GROUND);
    neighbours_gather(w, at, radius + w->widest_radius + CONTACT_GAP);
    u32 met = slot;
    for (size_t i = 0; i < w->gathered.count && met == slot; i++) {
        u32 other = w->gathered.items[i];
        if (stands_near(w, slot, other) && is_in_front(w, slot, other) &&
            (in_the_open ? is_immovable(w, other) : will_not_yield(w, slot, other)))
            met = other;
    }
    if (met == slot) return;
    // A follower whose place lies beyond its own leader stays where it is.
    if (is_following(w, slot, met)) {
        order->route = ROUTE_FAILED;
        order->stalled = 0;
        return;
    }
    neighbours_gather(w, at, BARRIER_RADIUS);
    for (size_t i = 0, added = 0; i < w->gathered.count && added < BLOCKERS_PER_ACTOR / 2; i++) {
        u32 other = w->gathered.items[i];
        if (other != met && stands_near(w, slot, other) && is_immovable(w, other))
            blockers_remember(w, slot, other), added++;
    }
    blockers_remember(w, slot, met);
    order->stalled = 0;
    ask_for_way_round(w, slot, HOLDUP_ASKING);
}

// Whether walls leave the actor no room on either side of another body.
static bool is_hemmed_in(const World *w, u32 slot, u32 other, Spot centre, Vec aside) {
    const ActorType *type = type_of(w, slot);
    f64 needed = (type->is.radius + type_of(w, other)->is.radius) * w->settings.squeeze +
                 type->squeezed_clearance;
    for (int side = -1; side <= 1; side += 2) {
        Vec beside = along(centre.at, aside, side * needed);
        if (same(collision_raycast(&w->map, centre, beside, 0).at, beside)) return false;
    }
    return true;
}

// A body that stands in the mouth of a gap stops it up too.
static bool cannot_pass(const World *w, u32 slot, u32 other) {
    Vec way = normalize_or(sub(w->orders[slot].next, w->bodies[slot].at), vec(1, 0));
    Spot centre = spot_of(w, other);
    Vec ahead = along(centre.at, way, 2 * type_of(w, other)->is.radius);
    return is_hemmed_in(w, slot, other, centre, right_of(way)) ||
           is_hemmed_in(w, slot, other, collision_raycast(&w->map, centre, ahead, 0),
                        right_of(way));
}

static void foresee(World *w, u32 slot, u32 player) {
    const Order *order = &w->orders[slot];
    bool walks = w->bodies[slot].travelling && !order->holdup &&
                 (order->route == ROUTE_PATH || order->route == ROUTE_DIRECT);
    if (!walks || !takes_detours(w, slot) || !stands_near(w, slot, player) ||
        is_following(w, slot, player) || relation_of(w, slot, player) == RELATION_HOSTILE)
        return;
    Vec at = w->bodies[slot].at, theirs = w->bodies[player].at;
    f64 touching = type_of(w, slot)->is.radius + type_of(w, player)->is.radius;
    if (distance2_to_segment(theirs, at, order->next) > square(touching) ||
        distance(theirs, order->goal) < touching + AT_THE_GOAL || !cannot_pass(w, slot, player))
        return;
    // Only a player that is still there at the second look has stopped.
    bool has_stopped = blockers_in_the_way(w, slot, route_next(w, slot));
    blockers_remember(w, slot, player);
    if (has_stopped && distance(at, theirs) < touching + WATCHED_AHEAD)
        ask_for_way_round(w, slot, HOLDUP_ASKING);
    else if (has_stopped && w->clock.tick >= w->path_states[slot].retry_at)
        ask_for_way_round(w, slot, HOLDUP_FORESEEN);
}

void blocked_ways_foresee(World *w) {
    if (!w->clock.detects_players) return;
    neighbours_refresh(w);
    const SpatialHash *hash = &w->spatial_hash;
    for (const u32 *player = hash->players; player < hash->players + hash->player_count; player++) {
        Vec at = w->bodies[*player].at, centre = sub(at, w->map.origin);
        if (!is_due(w, *player, ticks_in(w, FORESIGHT_INTERVAL)) ||
            !is_zero(w->bodies[*player].velocity) ||
            collision_free_near(layer_of(w, *player), at, at, OPEN_GROUND))
            continue;
        FOR_WITHIN(near, hash, centre, FORESIGHT) foresee(w, near->slot, *player);
    }
}

// An actor may also be listed for a door in this pass, so the list could be full.
static void report(World *w, u32 slot, enum Blockage what) {
    if (w->listed < w->capacity) list_actor(w, slot, what);
}

bool blocked_way_find_detour(World *w, const PathJob *job, const Blockers *blockers) {
    u32 slot = job->slot;
    Order *order = &w->orders[slot];
    bool has_just_met = order->holdup == HOLDUP_ASKING;
    bool found = path_round_blockers(w, *job, goal_of(order), blockers);
    f32 *known = &w->path_states[slot].blocked_length;
    f64 metres = found ? path_found(w->paths).length : 0;
    f64 worth = max(*known, distance(job->from.at, order->goal)) + w->settings.detour;
    if (!found || (metres > worth && order->holdup != HOLDUP_BLOCKED)) {
        if (has_just_met) order->holdup = HOLDUP_BLOCKED, report(w, slot, BLOCKAGE_WAIT);
        return false;
    }
    if (order->holdup && order->holdup != HOLDUP_QUEUED) report(w, slot, BLOCKAGE_DETOUR);
    *known = (f32)metres;
    order->tries = (u8)(order->tries + has_just_met);
    order->holdup = HOLDUP_NONE;
    order->falls_short = false;
    route_adopt(w, w->paths, slot, false);
    return true;
}

// Whether a blocker lies on the next part of the route, which may have a corner.
static bool is_still_blocked(World *w, u32 slot) {
    Blockers blockers;
    if (!blockers_recall(w, slot, &blockers)) return false;
    if (w->orders[slot].route == ROUTE_WAITING) return true;
    Spot from = spot_of(w, slot);
    f64 left = WATCHED_AHEAD + type_of(w, slot)->is.radius;
    for (u32 i = 0; left > 0; i++) {
        OptionalPoint next = gar_way_point(w, w->identities[slot].handle, i);
        if (!next.found) break;
        Vec leg = sub(vec(next.x, next.y), from.at);
        Spot to = spot(add(from.at, clamp_length(leg, left)), next.z);
        if (blockers_meet_walk(&blockers, from, to)) return true;
        left -= length(leg);
        from = to;
    }
    return false;
}

bool blocked_way_wait(World *w, u32 slot) {
    Order *order = &w->orders[slot];
    u32 *retry_at = &w->path_states[slot].retry_at;
    if (!is_still_blocked(w, slot)) {
        order->holdup = HOLDUP_NONE;
        order->tries = (u8)min_int(order->tries + 1, UINT8_MAX - 1);
        return true;
    }
    if (w->clock.tick < *retry_at) return true;
    if (++order->tries >= w->settings.tries) {
        order->tries = 0;
        return false;
    }
    *retry_at = w->clock.tick + w->settings.blocked_ticks + w->settings.back_off_ticks;
    route_request(w, slot);
    return true;
}
