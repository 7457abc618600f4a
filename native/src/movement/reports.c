#include "movement/reports.h"

#include "core/world.h"
#include "map/collision.h"
#include "map/line_of_sight.h"
#include "map/triangles.h"
#include "movement/placing.h"
#include "movement/pose.h"
#include "navigation/path_ends.h"

// As in config/schema/values.py.
static const f64 MAX_COORDINATE = 1e6, MAX_HEIGHT = 1e4, MAX_HEADING = 1e6;
// Metres. Feet that are no higher stand on the floor, as in systems/movement/place_commands.py.
static const f64 LEAST_JUMP = 0.3;
// Metres beyond a body's radius by which an engine's walls may differ from ours.
static const f64 WALL_SLACK = 0.1;
// Metres, as in navigation/leaps.c.
static const f64 WIDEST_RIM = 0.5, KNEE_HEIGHT = 0.6, CHEST_HEIGHT = 1.2;
// The seconds over which a player's pace is averaged, and how far it may be over its gait's speed.
static const f64 PACE_SECONDS = 0.5, GAIT_SLACK = 1.3;

static bool find_free(World *w, u32 slot, Vec at, f64 z, Spot *found) {
    const Map *map = &w->map;
    f64 level = isnan(z) ? w->bodies[slot].z : z;
    Spot wanted = spot_meant(map, at, z, level);
    OptionalPoint free = gar_nearest_free(w, at.x, at.y, wanted.z, type_of(w, slot)->is.radius);
    *found = spot(vec(free.x, free.y), free.z);
    if (!free.found || (map->triangles && wanted.z - level > STOREY)) return false;
    return same(found->at, at) || !(spot_flags(map, wanted) & CELL_SOLID);
}

static bool is_held(const World *w, u32 slot) {
    u8 reaction = w->targeting[slot].hit_reaction;
    return !w->identities[slot].alive || w->identities[slot].mode != MODE_GROUND ||
           is_unconscious(w, slot) || type_of(w, slot)->is.fixed || reaction > HIT_REACTION_RECOIL;
}

// Metres a second, before the share that its posture allows.
static f64 top_speed(const World *w, u32 slot, u8 gait) {
    return speeds_of(w, slot)[gait] * w->orders[slot].haste / UNHASTENED;
}

static f64 posture_share(const World *w, u32 slot) {
    u8 posture = w->clock.posed ? w->poses[slot].posture : POSTURE_STAND;
    return type_of(w, slot)->is.posture_speeds[posture];
}

// The seconds of running that the player has saved up. What the server has walked it since its last
// report counts too, or it could add the two together. It earns by the posture that the ticks have
// seen, so standing up between two of them gains it nothing.
static f64 saved_seconds(const World *w, u32 slot, const MoveLimits *limits, f64 speed) {
    const Label *own = &w->labels[slot];
    if (!own->paced_at) return limits->burst_seconds;
    f64 walked = distance(sub(w->bodies[slot].at, w->map.origin), vec(own->paced_x, own->paced_y));
    f64 earned = (w->clock.tick + 1 - own->paced_at) * w->dt * posture_share(w, slot);
    return clamp(own->pace_saved + earned - walked / speed, 0, limits->burst_seconds);
}

// On a mesh, a ledge has a rim of blocked cells that a body in the air passes over, so the
// triangles decide. A line could pass between two bars, so this tests boxes along the way.
static bool air_is_clear(const Map *map, Spot from, Vec to, f64 radius) {
    Vec half = vec(radius / 2, radius / 2);
    int boxes = (int)clamp(distance(from.at, to) / max(radius, 0.01) + 1, 1, 4096);
    for (int box = 1; box <= boxes; box++) {
        Vec at = along(from.at, sub(to, from.at), (f64)box / boxes);
        if (triangles_touch_box(map->triangles,
                                mesh_point(map, sub(at, half), from.z + KNEE_HEIGHT),
                                mesh_point(map, add(at, half), from.z + CHEST_HEIGHT)))
            return false;
    }
    return line_clear(map, from.at, from.z + KNEE_HEIGHT, to, from.z + KNEE_HEIGHT, STOPS_SHOTS);
}

// Slides the body there on foot, or else in a jump or a fall. It never ends beyond a wall.
static bool find_reached(const World *w, u32 slot, Vec at, f64 z, f64 jump, Spot *found) {
    const Map *map = &w->map;
    Spot from = spot_of(w, slot);
    Collider collider = {.radius = type_of(w, slot)->squeezed_clearance, .barriers = CELL_SOLID};
    f64 near = type_of(w, slot)->is.radius + WALL_SLACK;
    *found = collision_slide(map, from, sub(at, from.at), &collider);
    f64 short2 = distance2(found->at, at);
    if (short2 < 1e-12) {
        found->at = at;
        return true;
    }
    f64 lift = max(isnan(z) ? 0 : z - from.z, w->clock.posed ? w->poses[slot].lift : 0);
    from.z += clamp(lift, 0, jump);
    collider.airborne = true;
    if (map->triangles) collider.barriers = CELL_OPAQUE | CELL_SHUT;
    Spot flown = collision_slide(map, from, sub(at, from.at), &collider);
    if (distance2(flown.at, at) < short2 - 1e-9 &&
        (!map->triangles || air_is_clear(map, from, flown.at, collider.radius))) {
        Spot landed = spot_meant(map, flown.at, flown.z, flown.z);
        // Over a rim, it waits at the edge for a report from beyond.
        if (spot_is_open(map, landed)) *found = landed;
        else if (distance(flown.at, at) <= near) near += WIDEST_RIM;
    }
    return distance(found->at, at) <= near;
}

// Charges a move, and returns the slowest gait that it could have been made in.
static u8 pay_for_move(World *w, u32 slot, f64 metres, f64 seconds_left) {
    Label *own = &w->labels[slot];
    f64 since = own->paced_at ? (w->clock.tick + 1 - own->paced_at) * w->dt : INFINITY;
    own->pace =
        (f32)(own->pace * max(1 - since / PACE_SECONDS, 0) + metres / max(since, PACE_SECONDS));
    own->paced_at = w->clock.tick + 1;
    own->pace_saved = (f32)max(seconds_left, 0);
    u8 gait = GAIT_CREEP;
    f64 share = GAIT_SLACK * posture_share(w, slot);
    while (gait < GAIT_RUN && own->pace > share * top_speed(w, slot, gait)) gait++;
    return gait;
}

u8 gar_report(World *w, Handle actor, f64 x, f64 y, f64 z, f64 heading, f64 vx, f64 vy, u8 gait,
              const MoveLimits *limits) {
    Vec at = vec(x, y), velocity = vec(vx, vy);
    if (!(fabs(x) <= MAX_COORDINATE && fabs(y) <= MAX_COORDINATE &&
          length(velocity) <= MAX_SPEED) ||
        fabs(z) > MAX_HEIGHT || fabs(heading) > MAX_HEADING || gait > GAIT_AUTO)
        return REPORTED_INVALID;
    u32 slot = slot_of(actor);
    if (!is_present(w, actor) || !type_of(w, slot)->is.player) return REPORTED_HARD;
    Body *body = &w->bodies[slot];
    Spot found;
    if (limits) {
        if (is_held(w, slot)) return REPORTED_HELD;
        f64 speed = max(top_speed(w, slot, GAIT_RUN) * limits->speed_share, 1e-9);
        f64 saved = saved_seconds(w, slot, limits, speed), slack = type_of(w, slot)->is.radius;
        if (distance(body->at, at) > saved * speed + slack + WALL_SLACK + WIDEST_RIM)
            return REPORTED_TOO_FAST;
        if (!find_reached(w, slot, at, z, limits->jump, &found) || !spot_is_open(&w->map, found))
            return REPORTED_BLOCKED;
        f64 metres = distance(body->at, found.at);
        if (metres > saved * speed + 1e-6) return REPORTED_TOO_FAST;
        u8 least = pay_for_move(w, slot, metres, saved - metres / speed);
        gait = (u8)max_int(least, gait == GAIT_AUTO ? GAIT_WALK : gait);
        velocity = clamp_length(velocity, speed);
    } else if (!find_free(w, slot, at, z, &found)) {
        return REPORTED_HARD;
    }
    bool was_placed = body->placed;
    gar_place(w, actor, found.at.x, found.at.y, has_floors(&w->map) ? found.z : NAN, heading,
              velocity.x, velocity.y, true);
    if (gait != GAIT_AUTO) body->gait = gait;
    f64 lift = z - body->z;
    if (lift > LEAST_JUMP)
        gar_set_lift_and_pitch(w, actor, limits ? min(lift, limits->jump) : lift, NAN);
    return was_placed ? REPORTED_DONE : REPORTED_TAKEN_OVER;
}
