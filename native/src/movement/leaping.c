#include "movement/leaping.h"

#include "core/actors.h"
#include "core/world.h"

// The top of the arc is above the higher end by this many metres, and this share of the distance.
static const f64 LEAST_RISE = 0.2, RISE_SHARE = 0.15;
static const f64 LONGEST_SECONDS = 5;

Spot leap_start(const World *w, u32 slot) {
    return spot(w->path_states[slot].blocked_at, w->path_states[slot].fell_from);
}

Spot leap_end(const World *w, u32 slot) {
    int next = min_int(w->path_states[slot].waypoint + 1, WAYPOINTS_PER_ACTOR - 1);
    return waypoint_spot(actor_waypoint(w, slot, next));
}

// A parabola, as the square roots of the heights that it climbs and falls. Each is in proportion to
// the time that it takes.
typedef struct {
    f64 top, up, down;
} Arc;

static Arc arc_of(const World *w, u32 slot) {
    Spot from = leap_start(w, slot), to = leap_end(w, slot);
    f64 top = max(from.z, to.z) + LEAST_RISE + RISE_SHARE * distance(from.at, to.at);
    return (Arc){top, sqrt(top - from.z), sqrt(top - to.z)};
}

void leap_begin(World *w, u32 slot) {
    PathState *path_state = &w->path_states[slot];
    path_state->leaping = true;
    path_state->blocked_at = w->bodies[slot].at;
    path_state->fell_from = w->bodies[slot].z;
    Arc arc = arc_of(w, slot);
    u32 ticks =
        ticks_in(w, min((arc.up + arc.down) * sqrt(2 / w->settings.gravity), LONGEST_SECONDS));
    path_state->mode_since = w->clock.tick;
    path_state->mode_until = w->clock.tick + ticks;
    w->identities[slot].mode = MODE_LINK;
    actor_act(w, slot, ACTION_JUMP, ticks);
}

f64 leap_height(const World *w, u32 slot, f64 share) {
    Arc arc = arc_of(w, slot);
    return arc.top - square(share * (arc.up + arc.down) - arc.up);
}
