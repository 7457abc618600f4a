#include "movement/flight.h"

#include "core/actors.h"
#include "core/angle.h"
#include "core/group_table.h"
#include "core/world.h"
#include "map/collision.h"
#include "movement/formation_steering.h"
#include "movement/off_ground.h"
#include "navigation/paths.h"

// Speed gained for each metre that the figure is from its place, in metres a second.
static const f64 CATCH_UP_RATE = 3;
// Metres kept above the ground. The figure also lands within this distance of its place.
static const f64 CLEARANCE = 1;

// A flyer passes over everything, so its ground is the highest surface.
static f64 top_ground(const Map *map, Vec at) {
    return map_ground(map_layer_under(map, at, INFINITY), at);
}

bool flight_take_off(World *w, u32 slot) {
    w->identities[slot].mode = MODE_FLYING;
    w->group_members[slot].way = WAY_PLACE;
    w->orders[slot].route = ROUTE_NONE;
    actor_act(w, slot, ACTION_FLY, 0);
    return true;
}

void flight_update(World *w, u32 slot) {
    const Map *map = &w->map;
    const ActorType *type = type_of(w, slot);
    Body *body = &w->bodies[slot];
    const Group *group = is_group_member(w, slot) ? group_of(w, slot) : NULL;
    Collider collider = path_collider(type->is.radius);
    Vec place = !group         ? body->at
                : group->aloft ? formation_spot(w, slot)
                               : formation_open_spot(w, slot, &collider).at;
    Vec offset = sub(place, body->at);
    bool lands = !(group && group->aloft) && length(offset) < CLEARANCE;
    body->velocity = clamp_length(along(group ? group->velocity : vec(0, 0), offset, CATCH_UP_RATE),
                                  type->is.speeds[GAIT_RUN]);
    Vec to = along(body->at, body->velocity, w->dt);
    // The figure gains height before it crosses high ground.
    if (!map_contains(map, map_cell(map, to)) || top_ground(map, to) > body->z) to = body->at;
    w->longest_stride = max(w->longest_stride, distance(to, body->at) * 2);
    body->at = to;
    body->heading =
        angle_turn(body->heading, normalize_or(body->velocity, body->heading), type->turn);
    f64 ground = top_ground(map, to), step = type->is.ascent * w->dt;
    f64 wanted =
        lands ? ground
              : max(type->is.altitude,
                    max(ground, top_ground(map, along(to, body->heading, CLEARANCE))) + CLEARANCE);
    body->z = (f32)clamp(wanted, body->z - step, body->z + step);
    if (lands && body->z <= ground + step) force_landing(w, slot);
}
