#include "movement/placing.h"

#include "core/actors.h"
#include "core/angle.h"
#include "core/neighbours.h"
#include "map/collision.h"
#include "movement/hit_reaction.h"
#include "navigation/paths.h"

// A body has teleported if it is put more metres away than this, and than TELEPORT_SPEED times its
// own speed would have taken it.
static const f64 TELEPORT_DISTANCE = 1, TELEPORT_SPEED = 2;

static void mark_teleport(World *w, u32 slot) {
    w->labels[slot].teleports++;
    if (is_present(w, w->attachments[slot].partner))
        w->labels[slot_of(w->attachments[slot].partner)].teleports++;
}

void placing_land(World *w, u32 slot, Spot place, bool teleports) {
    Body *body = &w->bodies[slot];
    Spot found;
    if (!path_nearest_free(w, place, type_of(w, slot)->is.radius, &found)) found = place;
    if (teleports || distance(body->at, found.at) > TELEPORT_DISTANCE) mark_teleport(w, slot);
    body->at = found.at;
    actor_break_trail(w, slot);
    hash_invalidate(&w->spatial_hash);
    body->z = (f32)spot_ground(&w->map, found);
    body->velocity = vec(0, 0);
    w->identities[slot].mode = MODE_GROUND;
    w->orders[slot].route = ROUTE_NONE;
    w->orders[slot].next = body->at;
    w->orders[slot].at_link = false;
    hit_reaction_land(w, slot);
}

// A game that reports where a body walks places it again and again, a stride at a time.
static bool is_teleport(const World *w, u32 slot, Spot to, f64 speed) {
    const Body *body = &w->bodies[slot];
    Spot from = spot_of(w, slot);
    f64 away = sqrt(distance2(from.at, to.at) + square(has_floors(&w->map) ? to.z - from.z : 0));
    if (away <= TELEPORT_DISTANCE) return false;
    u32 until = w->path_states[slot].reported_until, span = w->settings.report_ticks;
    f64 ticks = until ? clamp((f64)w->clock.tick + span - until, 0, span) : 0;
    speed = max(max(speed, length(body->velocity)), speeds_of(w, slot)[GAIT_RUN]);
    return !body->placed || away > TELEPORT_DISTANCE + TELEPORT_SPEED * speed * ticks * w->dt ||
           !same(collision_raycast_for(&w->map, from, to.at, 0, CELL_SOLID).at, to.at);
}

bool gar_place(World *w, Handle actor, f64 x, f64 y, f64 z, f64 heading, f64 vx, f64 vy,
               bool placed) {
    Vec at = vec(x, y), velocity = vec(vx, vy);
    if (!is_present(w, actor) || !is_sane_vec(velocity)) return false;
    u32 slot = slot_of(actor);
    Spot place = spot_for(w, slot, x, y, z);
    if (!spot_is_open(&w->map, place)) return false;
    Body *body = &w->bodies[slot];
    if (is_teleport(w, slot, place, length(velocity))) mark_teleport(w, slot);
    body->at = w->orders[slot].next = at;
    actor_break_trail(w, slot);
    body->z = (f32)place.z;
    body->velocity = clamp_length(velocity, MAX_SPEED);
    body->wish = vec(0, 0);
    body->placed = placed || type_of(w, slot)->is.fixed;
    w->path_states[slot].reported_until = w->clock.tick + w->settings.report_ticks;
    if (w->labels[slot].paced_at) {
        w->labels[slot].paced_x = (f32)(at.x - w->map.origin.x);
        w->labels[slot].paced_y = (f32)(at.y - w->map.origin.y);
    }
    if (w->clock.posed) w->poses[slot].lift = 0;
    if (is_sane(heading)) body->heading = body->look = angle_vector(heading);
    w->turnings[slot] = (Turning){0};
    if (w->identities[slot].mode != MODE_GROUND) gar_act(w, actor, ACTION_IDLE, 0, false);
    w->identities[slot].mode = MODE_GROUND;
    hit_reaction_land(w, slot);
    w->orders[slot].route = ROUTE_NONE;
    neighbours_add_newcomer(w, slot);
    wake(w, slot, WAKE_DISPLACED);
    return true;
}
