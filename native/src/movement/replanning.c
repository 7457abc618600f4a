#include "movement/replanning.h"

#include "core/group_table.h"
#include "core/world.h"
#include "movement/path_following.h"

// An opening plainly shortens a route if the way through it could be less than this share of it.
static const f64 PLAINLY_SHORTER = 0.9;

typedef struct {
    Vec low, high; // the box round the cells
    bool has_cells, may_open;
    bool door_only; // it is nothing to an actor that opens doors
    const Link *opened;
    u16 closed; // a link, counted from 1
} Edit;

// What is left of an actor's or a group's route.
typedef struct {
    Spot from;
    Vec goal;
    const Waypoint *points;
    int count;
    bool falls_short;
    f64 radius;
    CellFlags barriers;
} RouteAhead;

static bool passes_near(const Edit *edit, Vec a, Vec b, f64 radius) {
    if (min(a.x, b.x) - radius > edit->high.x || max(a.x, b.x) + radius < edit->low.x ||
        min(a.y, b.y) - radius > edit->high.y || max(a.y, b.y) + radius < edit->low.y)
        return false;
    Vec middle = scale(add(edit->low, edit->high), 0.5);
    return distance2_to_segment(middle, a, b) <= square(distance(middle, edit->high) + radius);
}

static bool is_blocked(const Map *map, const Edit *edit, const RouteAhead *route) {
    Collider collider = {.radius = route->radius, .barriers = route->barriers};
    Spot from = route->from;
    u16 link = 0;
    for (const Waypoint *to = route->points; to < route->points + route->count; to++) {
        if (to->link && to->link == edit->closed) return true;
        bool near = edit->has_cells && passes_near(edit, from.at, to->point, route->radius);
        if (near && (link ? link == LEAP_LINK
                          : !collision_plain_walk(map, from, waypoint_spot(to), &collider)))
            return true;
        from = waypoint_spot(to), link = to->link;
    }
    return false;
}

static f64 distance_to_cells(const Edit *edit, Vec at) {
    return distance(
        at, vec(clamp(at.x, edit->low.x, edit->high.x), clamp(at.y, edit->low.y, edit->high.y)));
}

static bool could_be_shorter(const Edit *edit, const RouteAhead *route) {
    Vec at = route->from.at, goal = route->goal;
    const Link *link = edit->opened;
    f64 through =
        link ? distance(at, link->entry) + link->cost + distance(link->exit, goal)
             : max(distance_to_cells(edit, at) + distance_to_cells(edit, goal), distance(at, goal));
    f64 left = 0;
    for (int i = 0; i < route->count; at = route->points[i++].point)
        left += distance(at, route->points[i].point);
    return through < PLAINLY_SHORTER * (left + distance(at, goal));
}

static bool affects(const Map *map, const Edit *edit, const RouteAhead *route) {
    return (edit->may_open && (route->falls_short || could_be_shorter(edit, route))) ||
           is_blocked(map, edit, route);
}

static bool affects_actor(const World *w, const Edit *edit, u32 slot) {
    const Order *order = &w->orders[slot];
    const TypeTuning *is = &type_of(w, slot)->is;
    if (edit->door_only && !is->stops_at_doors) return false;
    if (order->route == ROUTE_FAILED) return edit->may_open;
    Waypoint only = waypoint_at(goal_of(order), 0);
    RouteAhead route = {spot_of(w, slot),
                        order->goal,
                        &only,
                        1,
                        false,
                        is->radius,
                        path_barriers(w, is->stops_at_doors)};
    Waypoint ahead[WAYPOINTS_PER_ACTOR];
    if (order->route == ROUTE_PATH) {
        const PathState *state = &w->path_states[slot];
        for (u32 i = state->waypoint; i < state->waypoints; i++)
            ahead[i - state->waypoint] = *actor_waypoint(w, slot, i);
        route.points = ahead;
        route.count = state->waypoints - state->waypoint;
        route.falls_short = order->falls_short;
    }
    return affects(&w->map, edit, &route);
}

static bool affects_group(const World *w, const Edit *edit, const Group *group) {
    const TypeTuning *is = group_tuning(w, group);
    if (edit->door_only && !is->stops_at_doors) return false;
    if (group->route == ROUTE_FAILED) return edit->may_open;
    if (group->leg >= group->legs) return true;
    const Waypoint *legs = &w->legs[group->number * LEGS_PER_GROUP];
    bool ends_short = !spots_within(&w->map, waypoint_spot(&legs[group->legs - 1]),
                                    spot(group->planned_for, group->goal_z), w->map.cell);
    RouteAhead route = {group_anchor(group),
                        group->planned_for,
                        legs + group->leg,
                        group->legs - group->leg,
                        ends_short && !group->partial,
                        is->radius,
                        path_barriers(w, is->stops_at_doors)};
    return affects(&w->map, edit, &route);
}

static bool has_route(u8 route) { return route != ROUTE_NONE && route != ROUTE_WAITING; }

static void replan(World *w, const Edit *edit) {
    for (u32 slot = 0; slot < actor_slots(w); slot++) {
        Order *order = &w->orders[slot];
        if (!has_route(order->route) || !w->identities[slot].alive || !affects_actor(w, edit, slot))
            continue;
        // A figure's route comes from its group, and is chosen again soon anyway.
        if (order->route == ROUTE_FAILED || order->order == ORDER_RANK)
            order->route = ROUTE_NONE, order->at_link = false;
        else route_plan(w, slot, goal_of(order));
    }
    for (Group *group = w->groups; group < w->groups + w->used[TABLE_GROUPS]; group++) {
        if (has_route(group->route) && affects_group(w, edit, group)) group->route = ROUTE_NONE;
    }
}

static Edit edit_of_cells(const World *w, CellRect rect, bool may_open) {
    return (Edit){.low = map_metres(&w->map, vec(rect.x0, rect.y0)),
                  .high = map_metres(&w->map, vec(rect.x1, rect.y1)),
                  .has_cells = true,
                  .may_open = may_open};
}

void replan_for_cells(World *w, CellRect rect, bool may_open) {
    Edit edit = edit_of_cells(w, rect, may_open);
    replan(w, &edit);
}

void replan_for_door(World *w, CellRect rect, bool opened) {
    Edit edit = edit_of_cells(w, rect, opened);
    edit.door_only = true;
    replan(w, &edit);
}

void replan_for_link(World *w, u32 row) {
    const Link *link = &w->links[row];
    replan(w, link->closed ? &(Edit){.closed = (u16)(row + 1)}
                           : &(Edit){.may_open = true, .opened = link});
}
