#include "movement/inertia.h"

// A correction of up to about 7 degrees is not a turn back. In 1024ths of a radian.
enum { PER_RADIAN = 1024, FREE_CORRECTION = 125 };

// Returns false if the body must wait before it turns by this angle, which is positive to the
// right.
static bool allow_turn(const World *w, Turning *turning, f64 radians) {
    i8 side = radians > 0 ? 1 : -1;
    int size = (int)(min(fabs(radians), 4) * PER_RADIAN + 0.5);
    int back = max_int(turning->turned_back + (side == turning->side ? -size : size), 0);
    if (back > FREE_CORRECTION) {
        u32 now = w->clock.tick, wait = w->settings.turn_back_ticks;
        if (turning->settled_at > now + wait) return false;
        turning->settled_at = (turning->settled_at > now ? turning->settled_at : now) + wait;
        turning->side = side;
        back = 0;
    }
    turning->turned_back = (u16)back;
    return true;
}

void inertia_steady_heading(World *w, u32 slot) {
    Body *body = &w->bodies[slot];
    Turning *turning = &w->turnings[slot];
    Vec before = vec(turning->x, turning->y);
    turning->held = false;
    if (same(before, vec((f32)body->heading.x, (f32)body->heading.y))) return;
    bool limited =
        !is_zero(before) && w->identities[slot].mode == MODE_GROUND && !type_of(w, slot)->is.player;
    if (limited && !allow_turn(w, turning, cross(before, body->heading))) {
        body->heading = before;
        turning->held = true;
        return;
    }
    turning->x = (f32)body->heading.x;
    turning->y = (f32)body->heading.y;
}
