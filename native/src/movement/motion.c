#include "movement/motion.h"

#include "core/group_table.h"
#include "map/collision.h"
#include "movement/inertia.h"
#include "navigation/nav_grid.h"
#include "navigation/paths.h"

// Distances are in metres and times in seconds.
// A body makes progress when it gains as much as its speed gives in PROGRESS_SPAN, within limits.
static const f64 PROGRESS_SPAN = 0.25, MIN_PROGRESS = 0.02, MAX_PROGRESS = 0.35;
static const f64 MAX_SETBACK = 1;        // the most lost ground that it must make up first
static const f64 UNBLOCKED_DISTANCE = 2; // this far from a blockage, its count of tries is reset
// A body squeezes for SQUEEZE_SPAN when a crowd slows it below this share of its speed.
static const f64 JAMMED_SHARE = 0.6, SQUEEZE_SPAN = 0.7;
// The tangent of the angle from its way within which a body keeps to its route.
static const f64 ON_COURSE = 0.1;
static const f64 HARM_INTERVAL = 0.5, ROOM_TO_MOVE = 0.5, MIN_STEP = 1e-4;

static Collider walking_collider(const World *w, u32 slot, bool by_path) {
    const Map *map = &w->map;
    const Body *body = &w->bodies[slot];
    const ActorType *type = type_of(w, slot);
    Collider collider = {.radius = type->is.radius, .barriers = CELL_SOLID | CELL_HARMFUL};
    if (!by_path) collider.barriers |= CELL_EDGE;
    if (w->clock.tick < body->squeeze_until) collider.radius = type->squeezed_clearance;
    // A body may always leave the kind of ground that it stands on.
    collider.barriers &= ~(spot_flags(map, spot_of(w, slot)) & (CELL_HARMFUL | CELL_EDGE));
    return collider;
}

static void note_progress(World *w, u32 slot, const AvoidanceResult *result, Vec moved, Vec from) {
    Order *order = &w->orders[slot];
    Body *body = &w->bodies[slot];
    f64 won = result->jostled || order->back_off_until >= w->clock.tick || order->pace == 0
                  ? dot(moved, normalize_or(sub(order->next, from), vec(0, 0)))
                  : dot(moved, body->wish) / order->pace;
    if (result->squeeze &&
        (won < JAMMED_SHARE * order->pace * w->dt || w->clock.tick < body->squeeze_until)) {
        body->squeeze_until = w->clock.tick + ticks_in(w, SQUEEZE_SPAN);
    }
    order->crowded_out = result->crowded_out;
    order->jostled |= result->jostled;
    order->gain = (f32)max(order->gain + won, -MAX_SETBACK);
    order->stalled = result->stalled;
    if (order->gain < clamp(order->pace * PROGRESS_SPAN, MIN_PROGRESS, MAX_PROGRESS)) {
        if (!is_zero(body->wish) && order->stalled < UINT16_MAX) order->stalled++;
        return;
    }
    order->gain = 0;
    order->stalled = 0;
    if (order->tries && distance(body->at, w->path_states[slot].blocked_at) > UNBLOCKED_DISTANCE)
        order->tries = 0;
}

static bool follows_path(const World *w, u32 slot) {
    const Order *order = &w->orders[slot];
    return w->bodies[slot].travelling && order->order != ORDER_DESIRE && !order->footwork;
}

__attribute__((always_inline)) static inline bool slide(const World *w, u32 slot, Vec step,
                                                        Spot *to) {
    const Body *body = &w->bodies[slot];
    const Map *layer = layer_of(w, slot);
    Vec end = add(body->at, step);
    if (collision_free_near(layer, body->at, end, type_of(w, slot)->is.radius)) {
        *to = spot(end, map_ground(layer, end));
        return false;
    }
    Collider collider = walking_collider(w, slot, follows_path(w, slot));
    *to = collision_slide(&w->map, spot_of(w, slot), step, &collider);
    return true;
}

Vec motion_ease(const World *w, u32 slot, Vec wanted) {
    const Body *body = &w->bodies[slot];
    f64 urgent = type_of(w, slot)->agility * URGENT_AGILITY;
    Vec velocity = inertia_ease(w, slot, wanted);
    if (dot(velocity, velocity) <= urgent * urgent) return velocity;
    // A body that keeps to its route has no wall ahead.
    bool on_course = fabs(cross(velocity, body->wish)) < ON_COURSE * dot(velocity, body->wish);
    if (on_course && follows_path(w, slot) && !w->orders[slot].jostled && !is_group_member(w, slot))
        return velocity;
    f64 seconds = length(velocity) / urgent * w->dt; // in which it could stop
    Vec ahead = along(body->at, velocity, seconds);
    if (collision_free_near(layer_of(w, slot), body->at, ahead, type_of(w, slot)->is.radius))
        return velocity;
    Spot to;
    slide(w, slot, scale(velocity, seconds), &to);
    if (distance2(to.at, ahead) < MIN_STEP * MIN_STEP) return velocity;
    return inertia_limit(body, scale(sub(to.at, body->at), 1 / seconds), urgent);
}

Vec motion_along_walls(const World *w, u32 slot, Vec velocity) {
    Spot to;
    if (is_zero(velocity) || !slide(w, slot, scale(velocity, w->dt), &to)) return velocity;
    Vec left = scale(sub(to.at, w->bodies[slot].at), w->settings.rate);
    return distance2(left, velocity) > MIN_STEP * MIN_STEP ? left : velocity;
}

// A slide pushes a body out of a wall at once, as when it has stopped squeezing. This gives the end
// of a step that leaves the wall gently instead.
static Spot ease_out_of_wall(const World *w, u32 slot, Vec step, Spot slid) {
    const ActorType *type = type_of(w, slot);
    Spot from = spot_of(w, slot);
    f64 most = type->agility * w->dt;
    if (distance2(slid.at, add(from.at, step)) <= most * most) return slid;
    Collider collider = walking_collider(w, slot, follows_path(w, slot));
    Vec out = sub(collision_push_out(&w->map, from, &collider).at, from.at);
    if (dot(out, out) <= most * most) return slid;
    collider.radius = max(collider.radius - length(out), 0) + most;
    return collision_slide(&w->map, from, step, &collider);
}

f64 motion_step(World *w, u32 slot, const AvoidanceResult *result) {
    Body *body = &w->bodies[slot];
    Order *order = &w->orders[slot];
    Vec from = body->at, moved = vec(0, 0);
    if (!is_zero(result->velocity)) {
        Spot to;
        Vec step = scale(result->velocity, w->dt);
        if (slide(w, slot, step, &to)) to = ease_out_of_wall(w, slot, step, to);
        if (distance2(from, to.at) > MIN_STEP * MIN_STEP) {
            body->at = to.at;
            body->z = (f32)to.z;
            moved = sub(to.at, from);
        }
    }
    body->velocity = scale(moved, w->settings.rate);
    inertia_note_course(w, slot);
    if (body->travelling) {
        note_progress(w, slot, result, moved, from);
    } else {
        if (result->squeeze) body->squeeze_until = w->clock.tick + ticks_in(w, SQUEEZE_SPAN);
        if (result->has_passers && order->order == ORDER_STAND && !same(order->next, body->at))
            w->path_states[slot].returns_at = w->clock.tick + w->settings.return_ticks;
        if ((result->drifting || inertia_is_coasting(w, slot)) && order->order == ORDER_STAND)
            order->next = body->at;
    }
    return fabs(moved.x) + fabs(moved.y);
}

f64 motion_step_freely(World *w, u32 slot, Vec wanted) {
    AvoidanceResult unhindered = {.velocity = motion_ease(w, slot, wanted),
                                  .stalled = w->orders[slot].stalled};
    return motion_step(w, slot, &unhindered);
}

void motion_apply_terrain_damage(World *w, u32 slot) {
    Cell c = map_cell(&w->map, w->bodies[slot].at);
    if (w->identities[slot].mode != MODE_GROUND || !motion_on_harmful_ground(w, slot)) return;
    set_condition(w, slot, IS_OBSTRUCTED, true);
    u32 every = ticks_in(w, HARM_INTERVAL);
    if (!is_due(w, slot, every)) return;
    f64 damage = map_terrain(layer_of(w, slot), c)->harm * every * w->dt;
    queue_hit(w, (Hit){.victim = w->identities[slot].handle,
                       .damage = damage,
                       .kind = DAMAGE_GROUND,
                       .unshielded = true});
}

OptionalPoint gar_clear_place(World *w, Handle actor) {
    if (!is_alive(w, actor)) return no_point();
    Walker walker = actor_walker(w, slot_of(actor));
    Spot at = spot_of(w, slot_of(actor));
    if (spot_flags(&w->map, at) & CELL_HARMFUL) {
        if (!path_escape(w, &walker, at) || !w->paths->points.count) return no_point();
        at = waypoint_spot(&w->paths->points.items[w->paths->points.count - 1]);
    }
    Collider roomy = path_collider(walker.radius + ROOM_TO_MOVE);
    return some_point(&w->map, collision_push_out(&w->map, at, &roomy));
}

OptionalPoint gar_probe(World *w, Handle actor, f64 x, f64 y) {
    if (!is_alive(w, actor) || !is_sane_vec(vec(x, y))) return no_point();
    Collider collider = walking_collider(w, slot_of(actor), false);
    return some_point(&w->map,
                      collision_slide(&w->map, spot_of(w, slot_of(actor)), vec(x, y), &collider));
}
