#include "movement/obstacle_push.h"

#include "core/group_table.h"
#include "core/parallel.h"
#include "core/world.h"
#include "map/collision.h"
#include "map/obstacle_exits.h"
#include "map/obstacles.h"

// In metres a second. A body leaves an obstacle PUSH_SPEED faster than that moves, up to a limit.
// In front of one, it also gives way to the side, or it would be carried along for ever.
static const f64 PUSH_SPEED = 4, MAX_PUSH_SPEED = 12, GIVE_WAY_SPEED = 1.5;
// A body that only brushes an obstacle at rest leaves it at this speed.
static const f64 NUDGE_SPEED = 0.8;
// In metres. An overlap of less than TOLERANCE is left alone.
static const f64 TOLERANCE = 0.005, DROP_RADIUS = 0.1;

// The step of a body that the obstacle moves toward: along the side that it touches, toward the
// corner that is nearer to the edge of the obstacle's track.
static Vec give_way(const World *w, const Obstacle *o, Vec at) {
    Box box = obstacle_box(o);
    Vec out = box_way_out(&box, at), across = right_of(normalize_or(o->velocity, vec(0, 0)));
    f64 closing = dot(out, o->velocity);
    if (closing <= 0) return vec(0, 0);
    bool rightward = (dot(sub(at, o->at), across) >= 0) == (dot(right_of(out), across) >= 0);
    return scale(right_of(out), (rightward ? 1 : -1) * min(2 * closing, GIVE_WAY_SPEED) * w->dt);
}

// Returns whether it has moved `place`.
static bool push(const World *w, Spot *place, f64 radius) {
    const Map *map = &w->map;
    const Obstacle *o = obstacle_overlapped(map, *place, radius - TOLERANCE, false);
    ObstacleExit exit;
    if (!o || !obstacle_exit(map, o, *place, radius, false, &exit)) return false;
    f64 stride = min(PUSH_SPEED + length(o->velocity), MAX_PUSH_SPEED) * w->dt;
    Vec step = sub(exit.end.at, place->at);
    if (is_zero(o->velocity) && length(step) < radius / 2) stride = NUDGE_SPEED * w->dt;
    if (length(step) <= stride) step = add(step, give_way(w, o, exit.end.at));
    *place = collision_slide(map, *place, clamp_length(step, stride), &exit.collider);
    return true;
}

static void move_body(World *w, u32 slot, Spot place) {
    Body *body = &w->bodies[slot];
    body->at = place.at;
    body->z = (f32)place.z;
    hash_invalidate(&w->spatial_hash);
    // An NPC that stands keeps its new position, and one that walks checks its route.
    Order *order = &w->orders[slot];
    if (order->order == ORDER_STAND) order->next = place.at;
    order->jostled |= body->travelling;
}

static bool can_be_pushed(const World *w, u32 slot) {
    const Identity *identity = &w->identities[slot];
    return identity->handle && identity->mode == MODE_GROUND && !w->bodies[slot].placed;
}

void obstacles_place_crew(World *w, const Group *crew) {
    for (u32 slot = 0; slot < actor_slots(w); slot++) {
        if (!can_be_pushed(w, slot) || !is_group_member(w, slot) || group_of(w, slot) != crew)
            continue;
        Spot from = spot_of(w, slot);
        Spot beside = beside_obstacles(&w->map, from, type_of(w, slot)->is.radius, false);
        if (!same(beside.at, from.at)) move_body(w, slot, beside);
    }
}

static void list_near_obstacles(void *world, u32 first, u32 end) {
    World *w = world;
    // A margin that fits every type, so that most bodies are passed over by their position alone.
    f64 widest = MAX_BODY_CELLS * w->map.cell / 2;
    for (u32 slot = first; slot < end; slot++) {
        Vec at = w->bodies[slot].at;
        if (obstacles_may_be_near(&w->map, at, at, widest) && can_be_pushed(w, slot) &&
            obstacles_near(&w->map, at, at, type_of(w, slot)->is.radius))
            list_actor(w, slot, 0);
    }
}

void obstacles_push(World *w) {
    for (u32 i = 0, count = parallel_for_slots(w, list_near_obstacles); i < count; i++) {
        u32 slot = w->listed_slots[i];
        Spot place = spot_of(w, slot);
        const ActorType *type = type_of(w, slot);
        bool squeezing = w->clock.tick < w->bodies[slot].squeeze_until;
        if (push(w, &place, squeezing ? type->squeezed_clearance : type->is.radius))
            move_body(w, slot, place);
    }
    for (Drop *drop = w->drops; drop < w->drops + w->used[TABLE_DROPS]; drop++) {
        Spot place = spot(drop->at, drop->z);
        if (obstacles_may_be_near(&w->map, drop->at, drop->at, DROP_RADIUS) && drop->handle &&
            push(w, &place, DROP_RADIUS))
            drop->at = place.at, drop->z = (f32)place.z;
    }
}
