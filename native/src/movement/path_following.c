#include "movement/path_following.h"

#include "core/world.h"
#include "map/collision.h"
#include "movement/blockers.h"
#include "navigation/nav_grid.h"
#include "navigation/paths.h"
#include "perception/facts.h"

// Beyond this many cells, even a straight walk goes through the queue of path requests.
static const f64 LONGEST_DIRECT_WALK = 64;
// The share of its radius with which a one-cell body tests a walk. A wider body must still fit its
// gaps.
static const f64 BRUSH_SHARE = 0.5;

static Collider route_collider(const World *w, u32 slot, f64 radius) {
    return (Collider){.radius = radius,
                      .barriers = path_barriers(w, type_of(w, slot)->is.stops_at_doors)};
}

Collider route_thin_collider(const World *w, u32 slot) {
    const ActorType *type = type_of(w, slot);
    return route_collider(
        w, slot,
        min(type->is.radius * (type->cells == 1 ? BRUSH_SHARE : 1), type->squeezed_clearance));
}

Spot route_next(const World *w, u32 slot) {
    const Order *order = &w->orders[slot];
    const Waypoint *own = actor_waypoint(w, slot, w->path_states[slot].waypoint);
    return spot(order->next, order->route == ROUTE_PATH     ? own->z
                             : order->route == ROUTE_DIRECT ? order->goal_z
                                                            : NAN);
}

static void head_for_waypoint(World *w, u32 slot, u8 index) {
    Order *order = &w->orders[slot];
    PathState *path_state = &w->path_states[slot];
    const Waypoint *waypoint = actor_waypoint(w, slot, index);
    path_state->waypoint = index;
    order->next = waypoint->point;
    order->at_link = waypoint->link != 0;
    order->last_leg = index + 1 >= path_state->waypoints;
    order->corner = 0;
    if (order->last_leg || order->at_link) return;
    Vec in = normalize_or(sub(waypoint->point, w->bodies[slot].at), w->bodies[slot].heading);
    Vec out = normalize_or(sub(actor_waypoint(w, slot, index + 1)->point, waypoint->point), in);
    order->corner = (f32)clamp((1 + dot(in, out)) / 2, 0.25, 1);
}

static bool can_skip_waypoint(const World *w, u32 slot, const Collider *collider) {
    const Order *order = &w->orders[slot];
    const PathState *path_state = &w->path_states[slot];
    if (order->at_link || path_state->waypoint + 1 >= path_state->waypoints) return false;
    const Waypoint *beyond = actor_waypoint(w, slot, path_state->waypoint + 1);
    return collision_plain_walk(&w->map, spot_of(w, slot), waypoint_spot(beyond), collider) &&
           !blockers_in_the_way(w, slot, waypoint_spot(beyond));
}

void route_adopt(World *w, const Paths *paths, u32 slot, bool partial) {
    PathState *path_state = &w->path_states[slot];
    w->orders[slot].route = ROUTE_FAILED;
    if (!paths->points.count) return;
    size_t first = paths->points.count > 1 && !paths->points.items[0].link;
    size_t count = paths->points.count - first;
    path_state->planned_for = w->orders[slot].goal;
    path_state->partial = partial || count > WAYPOINTS_PER_ACTOR;
    path_state->waypoints = (u8)(count > WAYPOINTS_PER_ACTOR ? WAYPOINTS_PER_ACTOR : count);
    for (u32 i = 0; i < path_state->waypoints; i++) {
        *actor_waypoint(w, slot, i) = paths->points.items[first + i];
    }
    // A leap is of no use without its landing.
    if (paths->points.items[first + path_state->waypoints - 1].link == LEAP_LINK)
        path_state->waypoints--;
    w->orders[slot].route = ROUTE_PATH;
    head_for_waypoint(w, slot, 0);
    Collider collider = route_thin_collider(w, slot);
    bool hugs_wall = distance(w->bodies[slot].at, w->orders[slot].next) < w->map.cell;
    if (hugs_wall && can_skip_waypoint(w, slot, &collider)) head_for_waypoint(w, slot, 1);
}

enum { LINK_SLACK_CELLS = 19 };

static bool link_may_be_better(World *w, u32 slot, Vec goal) {
    // A link that is farther away than the goal, with some slack for both ends, cannot be a
    // shortcut.
    f64 farthest = 1.1 * distance(w->bodies[slot].at, goal) +
                   (type_of(w, slot)->cells + LINK_SLACK_CELLS) * w->map.cell;
    u32 row = 0;
    while (row < w->used[TABLE_LINKS] &&
           distance2(w->links[row].entry, w->bodies[slot].at) > square(farthest))
        row++;
    if (row == w->used[TABLE_LINKS]) return false;
    Walker walker = actor_walker(w, slot);
    if (!walker.nav) return false;
    Cell start = map_cell(&w->map, w->bodies[slot].at), end = map_cell(&w->map, goal);
    return nav_min_cost_by_link(w, &walker, start, end) < octile(end.x - start.x, end.y - start.y);
}

void route_note_reachability(World *w, u32 slot, bool falls_short) {
    if (w->orders[slot].order != ORDER_ENGAGE && w->orders[slot].order != ORDER_CIRCLE) return;
    Fact *fact = fact_about(w, slot, w->targeting[slot].target);
    if (fact) fact->out_of_reach = falls_short;
}

void route_request(World *w, u32 slot) {
    Order *order = &w->orders[slot];
    if (order->route == ROUTE_WAITING) return;
    // An NPC that is already moving keeps to its old route while it waits.
    if (order->route == ROUTE_NONE || order->route == ROUTE_FAILED)
        order->next = w->bodies[slot].at;
    order->route = ROUTE_WAITING;
    order->last_leg = order->at_link = false;
    w->path_states[slot].asked_at = w->clock.tick;
}

void route_plan(World *w, u32 slot, Spot goal) {
    const Map *map = &w->map;
    Order *order = &w->orders[slot];
    Vec at = w->bodies[slot].at;
    bool squeezing = w->clock.tick < w->bodies[slot].squeeze_until;
    Collider collider = squeezing ? route_thin_collider(w, slot)
                                  : route_collider(w, slot, type_of(w, slot)->is.radius);
    set_goal(order, goal);
    if (distance2(at, goal.at) <= square(LONGEST_DIRECT_WALK * map->cell) &&
        collision_plain_walk(map, spot_of(w, slot), goal, &collider) &&
        !link_may_be_better(w, slot, goal.at) && !blockers_in_the_way(w, slot, goal)) {
        if (order->route != ROUTE_DIRECT) route_note_reachability(w, slot, false);
        order->route = ROUTE_DIRECT;
        order->next = goal.at;
        order->corner = 0;
        order->last_leg = true;
        order->at_link = false;
    } else {
        route_request(w, slot);
    }
}

// Whether a path to `planned` will still do for `goal`.
static bool is_near_enough(const World *w, u32 slot, Spot planned, Spot goal) {
    f64 stale = max(w->settings.replan_distance,
                    w->settings.replan_share * distance(w->bodies[slot].at, goal.at));
    return spot_distance(&w->map, goal, planned) < stale;
}

bool route_redirect(World *w, u32 slot, Spot goal) {
    Order *order = &w->orders[slot];
    PathState *path_state = &w->path_states[slot];
    if (!route_is_live(order) || !is_near_enough(w, slot, goal_of(order), goal)) return false;
    if (same_spot(&w->map, goal, goal_of(order))) return true;
    if (order->route == ROUTE_PATH &&
        is_near_enough(w, slot, spot(path_state->planned_for, order->goal_z), goal)) {
        set_goal(order, goal);
        path_state->partial = true;
    } else {
        route_plan(w, slot, goal);
    }
    return true;
}

f64 route_length(const World *w, u32 slot) {
    const Order *order = &w->orders[slot];
    const PathState *path_state = &w->path_states[slot];
    Vec at = w->bodies[slot].at;
    f64 metres = 0;
    for (int i = path_state->waypoint; order->route == ROUTE_PATH && i < path_state->waypoints;
         i++) {
        Vec next = actor_waypoint(w, slot, i)->point;
        metres += distance(at, next);
        at = next;
    }
    return metres + distance(at, order->goal);
}

void route_pursue(World *w, u32 slot, Spot goal) {
    const Order *order = &w->orders[slot];
    if (order->route != ROUTE_NONE) {
        if (!is_due(w, slot, w->settings.look_ticks) || same_spot(&w->map, goal, goal_of(order)))
            return;
        if (order->route != ROUTE_DIRECT && is_near_enough(w, slot, goal_of(order), goal)) return;
    }
    route_plan(w, slot, goal);
}

bool route_advance(World *w, u32 slot) {
    Order *order = &w->orders[slot];
    const PathState *path_state = &w->path_states[slot];
    if (order->route != ROUTE_PATH) return false;
    if (path_state->waypoint + 1 < path_state->waypoints) {
        head_for_waypoint(w, slot, path_state->waypoint + 1);
        return true;
    }
    if (path_state->partial) route_plan(w, slot, goal_of(order));
    return path_state->partial;
}

void route_review(World *w, u32 slot) {
    Order *order = &w->orders[slot];
    if (!order->jostled || order->route == ROUTE_WAITING) return;
    order->jostled = false;
    const Map *map = &w->map;
    Spot at = spot_of(w, slot);
    Collider collider = route_thin_collider(w, slot), brushing = collider;
    // A body that a crowd presses against a door's jamb slides on past it, and does not turn back.
    if (order->stalled < w->settings.blocked_ticks / 2) brushing.radius *= BRUSH_SHARE;
    if (order->route == ROUTE_PATH && can_skip_waypoint(w, slot, &collider)) {
        route_advance(w, slot);
    } else if (!(map->has_harm && spot_flags(map, at) & CELL_HARMFUL) &&
               collision_walk_cost(map, at, route_next(w, slot), &brushing) < 0) {
        route_plan(w, slot, goal_of(order));
    }
}

OptionalPoint gar_way_point(World *w, Handle actor, u32 index) {
    if (!is_alive(w, actor)) return no_point();
    u32 slot = slot_of(actor);
    const Order *order = &w->orders[slot];
    const PathState *path_state = &w->path_states[slot];
    if (order->route == ROUTE_DIRECT)
        return index == 0 ? some_point(&w->map, route_next(w, slot)) : no_point();
    if (order->route != ROUTE_PATH || (u64)path_state->waypoint + index >= path_state->waypoints)
        return no_point();
    return some_point(&w->map,
                      waypoint_spot(actor_waypoint(w, slot, path_state->waypoint + index)));
}
