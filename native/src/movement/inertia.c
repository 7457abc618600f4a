#include "movement/inertia.h"

#include "core/group_table.h"

// A correction of up to about 7 degrees is not a turn back. In 1024ths of a radian.
enum { PER_RADIAN = 1024, FREE_CORRECTION = 125 };

// A change of course by more than about 105 degrees is doubling back. This is its cosine.
static const f64 DOUBLING_BACK = -0.25;
static const f64 LEAST_LEG = 0.08; // metres; less than this has no course
enum { COURSE_SCALE = 127 };

// Counts one reversal. Two may come at once, and after that one in each `wait`.
static bool take_reversal(const World *w, u32 *settled_at, u32 wait) {
    u32 now = w->clock.tick;
    if (*settled_at > now + wait) return false;
    *settled_at = (*settled_at > now ? *settled_at : now) + wait;
    return true;
}

static bool is_urgent(const World *w, u32 slot) {
    const Order *order = &w->orders[slot];
    return order->footwork & (FOOTWORK_SLIDING | FOOTWORK_DODGING) ||
           w->signals[slot].conditions & IS_OBSTRUCTED ||
           (order->order == ORDER_ENGAGE && w->targeting[slot].tracking && !order->footwork) ||
           type_of(w, slot)->is.player || w->targeting[slot].pack || is_group_member(w, slot);
}

static bool doubles_back(const Turning *turning, Vec way) {
    f64 along_course = dot(way, vec(turning->course_x, turning->course_y));
    return along_course < 0 &&
           square(along_course) > square(DOUBLING_BACK * COURSE_SCALE) * dot(way, way);
}

bool inertia_allows_course(const World *w, u32 slot) {
    const Turning *turning = &w->turnings[slot];
    if (inertia_is_settled(w, slot) || !doubles_back(turning, w->bodies[slot].wish) ||
        is_urgent(w, slot))
        return true;
    // An NPC that waits in a ring is in no hurry.
    return w->orders[slot].order != ORDER_CIRCLE &&
           turning->course_settled_at <= w->clock.tick + w->settings.double_back_ticks;
}

void inertia_note_course(World *w, u32 slot) {
    Turning *turning = &w->turnings[slot];
    Vec leg = along(vec(turning->leg_x, turning->leg_y), w->bodies[slot].velocity, w->dt);
    if (dot(leg, leg) >= LEAST_LEG * LEAST_LEG) {
        if (doubles_back(turning, leg)) {
            u32 wait = w->settings.double_back_ticks;
            if (!take_reversal(w, &turning->course_settled_at, wait))
                turning->course_settled_at = w->clock.tick + 2 * wait;
        }
        Vec course = scale(leg, COURSE_SCALE / length(leg));
        turning->course_x = (i8)course.x, turning->course_y = (i8)course.y;
        leg = vec(0, 0);
    }
    turning->leg_x = (f32)leg.x, turning->leg_y = (f32)leg.y;
}

// Returns false if the body must wait before it turns by this angle, which is positive to the
// right.
static bool allow_turn(const World *w, Turning *turning, f64 radians) {
    i8 side = radians > 0 ? 1 : -1;
    int size = (int)(min(fabs(radians), 4) * PER_RADIAN + 0.5);
    int back = max_int(turning->turned_back + (side == turning->side ? -size : size), 0);
    if (back > FREE_CORRECTION) {
        if (!take_reversal(w, &turning->settled_at, w->settings.turn_back_ticks)) return false;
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
