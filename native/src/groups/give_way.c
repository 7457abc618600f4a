#include "groups/give_way.h"

#include "core/group_table.h"
#include "core/world.h"
#include "map/collision.h"
#include "navigation/nav_grid.h"

// Distances are in metres. Two blocks may brush by BRUSH, and a detour leaves CLEARANCE between.
static const f64 BRUSH = 0.8, CLEARANCE = 1;
// A group follows a friend that has at least this share of its own speed, at FOLLOWING_GAP,
// or lets it cross. It goes round a slower one.
static const f64 WORTH_FOLLOWING = 0.6, FOLLOWING_GAP = 3;
// A friend crosses if the sine of its course with the group's own is above this.
static const f64 CROSSING = 0.4;
enum { MAX_FRIENDS_PASSED = 4 };

// A block as seen from a group's anchor: x is along its way, and y is to the right.
typedef struct {
    Vec low, high;
} Extent;

typedef struct {
    const World *w;
    const Group *group;
    Vec way, half; // half of its own extent
    f64 range;     // how far ahead of its anchor it looks
} Marcher;

static Vec half_extent(const Group *group, Vec way) {
    f64 cosine = fabs(dot(group->facing, way)), sine = fabs(cross(group->facing, way));
    return scale(vec(group->size.x * cosine + group->size.y * sine,
                     group->size.x * sine + group->size.y * cosine),
                 0.5);
}

static Marcher marcher_of(const World *w, const Group *group, Vec way, f64 left) {
    Vec half = half_extent(group, way);
    return (Marcher){w, group, way, half, half.x + min(left, w->battle.march.give_way_range)};
}

static Extent extent_of(const Marcher *m, const Group *other) {
    Vec offset = sub(other->centroid, m->group->anchor), half = half_extent(other, m->way);
    Vec middle = vec(dot(offset, m->way), cross(m->way, offset));
    return (Extent){sub(middle, half), add(middle, half)};
}

// A group that is strung out or fleeing is no block to go round.
static bool is_formed_friend(const World *w, const Group *group, const Group *other) {
    return other != group && other->count && !other->routing && !other->aloft &&
           w->relations[group->side][other->side] == RELATION_ALLIED &&
           other->lag < w->battle.march.lag_limit && fabs(other->heart_z - group->heart_z) < STOREY;
}

// A group that has just been told to move counts as moving.
static Vec course_of(const World *w, const Group *group) {
    if (!group_is_halted(group) || group->order != GROUP_ORDER_MOVE || group->gives_way)
        return group->velocity;
    f64 speed = group_tuning(w, group)->speeds[GAIT_WALK];
    return scale(normalize_or(sub(group->goal, group->anchor), vec(0, 0)),
                 group->top_speed > 0 ? min(speed, group->top_speed) : speed);
}

// Whether the group would run into the block, if it marched `aside` metres to its right.
static bool is_in_way(const Marcher *m, Extent block, f64 aside) {
    return block.low.x < m->range - BRUSH && block.low.x + block.high.x > 0 &&
           block.low.y < aside + m->half.y - BRUSH && block.high.y > aside - m->half.y + BRUSH;
}

static const Group *nearest_in_way(const Marcher *m, f64 aside) {
    const Group *found = NULL;
    f64 nearest = INFINITY;
    FOR_GROUPS(other, m->w) {
        if (!is_formed_friend(m->w, m->group, other)) continue;
        Extent block = extent_of(m, other);
        if (is_in_way(m, block, aside) && block.low.x < nearest)
            nearest = block.low.x, found = other;
    }
    return found;
}

static bool can_walk(const Marcher *m, Spot from, Spot to) {
    Collider collider = path_collider(group_tuning(m->w, m->group)->radius);
    return collision_walk_cost(&m->w->map, from, to, &collider) >= 0;
}

// Plans a way round `friend` and any others beside it, on the right for a `side` of 1 and on the
// left for -1. Returns how far it swings out, and more if its wing would brush a wall; or INFINITY
// if there is no such way.
static f64 plan_detour(Marcher m, const Group *friend, f64 side, Spot next, Spot round[2]) {
    f64 aside = 0, near = INFINITY, far = 0;
    for (int passed = 0; friend; passed++) {
        Extent block = extent_of(&m, friend);
        aside = (side > 0 ? block.high.y : block.low.y) + side * (m.half.y + CLEARANCE);
        near = min(near, block.low.x - m.half.x - CLEARANCE);
        far = max(far, block.high.x + m.half.x);
        m.range = far;
        if (passed == MAX_FRIENDS_PASSED || fabs(aside) > m.w->battle.march.widest_detour)
            return INFINITY;
        friend = nearest_in_way(&m, aside);
    }
    Spot anchor = group_anchor(m.group);
    Vec beside = along(anchor.at, right_of(m.way), aside);
    far = min(far, distance(anchor.at, next.at));
    round[0] = spot_grounded(&m.w->map, spot_at(anchor, along(beside, m.way, max(near, 0))));
    round[1] = spot_grounded(&m.w->map, spot_at(anchor, along(beside, m.way, far)));
    if (!can_walk(&m, anchor, round[0]) || !can_walk(&m, round[0], round[1]) ||
        !can_walk(&m, round[1], next))
        return INFINITY;
    Spot wing = spot(along(round[1].at, right_of(m.way), side * m.half.y), NAN);
    return fabs(aside) + (can_walk(&m, round[1], wing) ? 0 : m.half.y);
}

// Whether two groups will be on the same ground at the same time, if both keep their courses.
static bool will_meet(const Marcher *m, const Group *other, f64 speed) {
    Extent block = extent_of(m, other);
    Vec drift = vec(dot(other->velocity, m->way) - speed, cross(m->way, other->velocity));
    Vec low = add(sub(block.low, m->half), vec(BRUSH, BRUSH)),
        high = sub(add(block.high, m->half), vec(BRUSH, BRUSH));
    if (drift.x >= 0 || drift.y == 0 || low.x < -BRUSH) return false;
    f64 one = -low.y / drift.y, two = -high.y / drift.y;
    f64 when = max(-low.x / drift.x, min(one, two));
    return block.low.x < m->range && when < min(-high.x / drift.x, max(one, two));
}

static bool is_slow(Vec course, f64 speed) { return length(course) < WORTH_FOLLOWING * speed; }

// Of two groups whose ways cross, the one that would come later to the other's way waits.
static bool must_let_cross(const Marcher *m, const Group *other, f64 speed) {
    Vec course = normalize_or(other->velocity, m->way);
    if (fabs(cross(m->way, course)) < CROSSING || is_slow(other->velocity, speed) ||
        !will_meet(m, other, speed))
        return false;
    Marcher theirs = marcher_of(m->w, other, course, INFINITY);
    Extent them = extent_of(m, other), us = extent_of(&theirs, m->group);
    f64 our_gap = max(us.low.y, -us.high.y) - theirs.half.y,
        their_gap = max(them.low.y, -them.high.y) - m->half.y;
    return m->group->gives_way || our_gap * length(other->velocity) >= their_gap * speed;
}

GiveWay give_way(const World *w, const Group *group, Spot next, f64 speed) {
    Vec run = sub(next.at, group->anchor);
    Marcher m = marcher_of(w, group, normalize_or(run, group->facing), length(run));
    GiveWay plan = {0};
    FOR_GROUPS(other, w) {
        if (is_formed_friend(w, group, other) && !group_is_halted(other) &&
            must_let_cross(&m, other, speed))
            return (GiveWay){.waits = true};
    }
    const Group *friend = nearest_in_way(&m, 0);
    if (!friend) return plan;
    Extent block = extent_of(&m, friend);
    Vec course = course_of(w, friend);
    f64 gap = block.low.x - m.half.x, onward = dot(course, m.way);
    bool crosses = fabs(cross(m.way, course)) > CROSSING * length(course);
    if (crosses && !friend->detour && !is_slow(course, speed)) return plan; // it will have gone by
    bool ends_there = distance(group->anchor, group->goal) < block.high.x + m.half.x - BRUSH;
    if (onward > 0 && (onward >= WORTH_FOLLOWING * speed || ends_there)) {
        plan.waits = gap < 0;
        plan.pace_limit = gap < FOLLOWING_GAP ? onward : 0;
        return plan;
    }
    // It was sent to where the friend stands, or the two are mingled already.
    if (ends_there || gap < -m.half.x) return plan;
    Spot left[2];
    f64 to_right = plan_detour(m, friend, 1, next, plan.round),
        to_left = plan_detour(m, friend, -1, next, left);
    // It passes behind a friend that crosses, and groups that meet head on both keep right.
    f64 widest = w->battle.march.widest_detour;
    f64 bias = crosses ? (cross(m.way, course) > 0 ? -widest : widest) : (onward < 0) * m.half.y;
    if (to_left + bias < to_right) plan.round[0] = left[0], plan.round[1] = left[1];
    plan.goes_round = min(to_left, to_right) < INFINITY;
    bool will_move_on = onward > 0 || friend->busy || friend->gives_way;
    plan.waits = !plan.goes_round && will_move_on && gap < FOLLOWING_GAP;
    return plan;
}

bool give_way_is_clear(const World *w, const Group *group, Spot next) {
    Vec run = sub(next.at, group->anchor);
    Marcher m = marcher_of(w, group, normalize_or(run, group->facing), length(run));
    m.range = m.half.x + min(length(run), 2 * w->battle.march.give_way_range);
    return !nearest_in_way(&m, 0) && can_walk(&m, group_anchor(group), next);
}
