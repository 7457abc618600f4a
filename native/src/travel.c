#include "travel.h"

#include "facts.h"
#include "groups.h"
#include "world.h"

// Beyond this, in cells, even a straight walk waits its turn in the queue.
static const f64 LONGEST_DIRECT_WALK = 64;
// The budget cannot foresee a long way round, so figures wait once this many pages are searched.
enum { PAGES_A_TICK = 400 };
// However short, a search costs as much of the budget as this many cells.
static const f64 LEAST_CHARGE = 8;
// Starts share a search only while the box round them has at most this many cells for each.
static const f64 SHARED_CELLS_EACH = 4096;
// A goal is planned for again when it has moved this far, or by this share of the way to it.
static const f64 STALE_METRES = 0.75, STALE_SHARE = 0.2;
// A body slides round a corner that it would only brush. A wide one must still fit its gaps.
static const f64 BRUSH_SHARE = 0.5;

Walker travel_walker(World *w, u32 slot) {
    const ActorType *type = type_of(w, slot);
    return (Walker){layer_for(w, type->cells), type->is.radius,
                    type->is.link_rules & w->types[w->orders[slot].gear].is.link_rules &
                        w->side_link_rules[w->identities[slot].side],
                    is_figure(w, slot)};
}

Footing travel_brushing(const World *w, u32 slot) {
    const ActorType *type = type_of(w, slot);
    return path_footing(type->cells == 1 ? type->is.radius * BRUSH_SHARE
                                         : type->squeezed_clearance);
}

static void head_for_waypoint(World *w, u32 slot, u8 index) {
    Order *order = &w->orders[slot];
    Trip *trip = &w->trips[slot];
    const Waypoint *waypoint = &w->waypoints[slot * WAYPOINTS_PER_ACTOR + index];
    trip->waypoint = index;
    order->next = waypoint->point;
    order->at_link = waypoint->link != 0;
    order->last_leg = index + 1 >= trip->waypoints;
    order->corner = 0;
    if (order->last_leg || order->at_link) return;
    Vec in = unit_or(sub(waypoint->point, w->bodies[slot].at), w->bodies[slot].heading);
    Vec out = unit_or(sub(waypoint[1].point, waypoint->point), in);
    order->corner = (f32)clamp((1 + dot(in, out)) / 2, 0.25, 1);
}

static bool can_skip_waypoint(const World *w, u32 slot, const Footing *footing) {
    const Order *order = &w->orders[slot];
    const Trip *trip = &w->trips[slot];
    if (order->at_link || trip->waypoint + 1 >= trip->waypoints) return false;
    Vec beyond = w->waypoints[slot * WAYPOINTS_PER_ACTOR + trip->waypoint + 1].point;
    return walls_plain_walk(&w->map, w->bodies[slot].at, beyond, footing);
}

// Takes over the way in w->paths.points.
static void adopt(World *w, u32 slot, bool partial) {
    const Paths *paths = &w->paths;
    Trip *trip = &w->trips[slot];
    w->orders[slot].route = ROUTE_FAILED;
    if (!paths->points.count) return;
    size_t first = paths->points.count > 1 && !paths->points.items[0].link;
    size_t count = paths->points.count - first;
    trip->partial = partial || count > WAYPOINTS_PER_ACTOR;
    trip->waypoints = (u8)(count > WAYPOINTS_PER_ACTOR ? WAYPOINTS_PER_ACTOR : count);
    for (size_t i = 0; i < trip->waypoints; i++) {
        w->waypoints[slot * WAYPOINTS_PER_ACTOR + i] = paths->points.items[first + i];
    }
    w->orders[slot].route = ROUTE_PATH;
    head_for_waypoint(w, slot, 0);
    Footing footing = travel_brushing(w, slot);
    bool hugs_wall = distance(w->bodies[slot].at, w->orders[slot].next) < w->map.cell;
    if (hugs_wall && can_skip_waypoint(w, slot, &footing)) head_for_waypoint(w, slot, 1);
}

static void fail(World *w, u32 slot) {
    w->orders[slot].route = ROUTE_FAILED;
    wake(w, slot, WAKE_STUCK);
}

static bool link_may_be_better(World *w, u32 slot, Vec goal) {
    if (!w->used[SHEET_LINKS]) return false;
    Walker walker = travel_walker(w, slot);
    if (!walker.layer) return false;
    Cell start = map_cell(&w->map, w->bodies[slot].at), end = map_cell(&w->map, goal);
    return search_least_by_link(w, &walker, start, end) < octile(end.x - start.x, end.y - start.y);
}

static void note_reach(World *w, u32 slot, bool falls_short) {
    if (w->orders[slot].order != ORDER_ENGAGE && w->orders[slot].order != ORDER_CIRCLE) return;
    Fact *fact = fact_about(w, slot, w->focuses[slot].target);
    if (fact) fact->out_of_reach = falls_short;
}

void travel_plan(World *w, u32 slot, Vec goal) {
    const Map *map = &w->map;
    Order *order = &w->orders[slot];
    Vec at = w->bodies[slot].at;
    bool squeezing = w->clock.tick < w->bodies[slot].squeeze_until;
    Footing footing =
        squeezing ? travel_brushing(w, slot) : path_footing(type_of(w, slot)->is.radius);
    order->goal = goal;
    if (distance2(at, goal) <= square(LONGEST_DIRECT_WALK * map->cell) &&
        walls_plain_walk(map, at, goal, &footing) && !link_may_be_better(w, slot, goal)) {
        if (order->route != ROUTE_DIRECT) note_reach(w, slot, false);
        order->route = ROUTE_DIRECT;
        order->next = goal;
        order->corner = 0;
        order->last_leg = true;
        order->at_link = false;
    } else if (order->route != ROUTE_WAITING) {
        // One already under way walks on while it waits.
        if (order->route == ROUTE_NONE || order->route == ROUTE_FAILED) order->next = at;
        order->route = ROUTE_WAITING;
        order->last_leg = order->at_link = false;
        w->trips[slot].asked_at = w->clock.tick;
    }
}

void travel_pursue(World *w, u32 slot, Vec goal) {
    const Order *order = &w->orders[slot];
    if (order->route != ROUTE_NONE) {
        if (!is_due(w, slot, w->settings.look_ticks) || same(goal, order->goal)) return;
        f64 stale = greater(STALE_METRES, STALE_SHARE * distance(w->bodies[slot].at, goal));
        if (order->route != ROUTE_DIRECT && distance(goal, order->goal) < stale) return;
    }
    travel_plan(w, slot, goal);
}

bool travel_advance(World *w, u32 slot) {
    Order *order = &w->orders[slot];
    const Trip *trip = &w->trips[slot];
    if (order->route != ROUTE_PATH) return false;
    if (trip->waypoint + 1 < trip->waypoints) {
        head_for_waypoint(w, slot, trip->waypoint + 1);
        return true;
    }
    if (trip->partial) travel_plan(w, slot, order->goal);
    return trip->partial;
}

void travel_review(World *w, u32 slot) {
    Order *order = &w->orders[slot];
    if (!order->jostled || order->route == ROUTE_WAITING) return;
    order->jostled = false;
    const Map *map = &w->map;
    Vec at = w->bodies[slot].at;
    Footing footing = travel_brushing(w, slot);
    if (order->route == ROUTE_PATH && can_skip_waypoint(w, slot, &footing)) {
        travel_advance(w, slot);
    } else if (!(map_flags(map, map_cell(map, at)) & CELL_HARMFUL) &&
               walls_walk_cost(map, at, order->next, &footing) < 0) {
        travel_plan(w, slot, order->goal);
    }
}

static int by_age(const void *left, const void *right) {
    const Request *a = left, *b = right;
    if (a->asked_at != b->asked_at) return a->asked_at < b->asked_at ? -1 : 1;
    return a->slot < b->slot ? -1 : 1;
}

static int compare_goals(const Journey *a, const Journey *b) {
    if (a->goal.y != b->goal.y) return a->goal.y - b->goal.y;
    if (a->goal.x != b->goal.x) return a->goal.x - b->goal.x;
    if (a->walker.layer != b->walker.layer) return a->walker.layer->cells - b->walker.layer->cells;
    return (a->walker.link_rules > b->walker.link_rules) -
           (a->walker.link_rules < b->walker.link_rules);
}

static int by_goal(const void *left, const void *right) {
    const Journey *a = left, *b = right;
    int order = compare_goals(a, b);
    return order ? order : a->slot < b->slot ? -1 : 1;
}

// Returns what the request takes from the budget.
static f64 admit(World *w, u32 slot) {
    const Map *map = &w->map;
    const Order *order = &w->orders[slot];
    Journey journey = {.walker = travel_walker(w, slot), .from = w->bodies[slot].at, .slot = slot};
    bool settle = order->order == ORDER_ENGAGE || order->order == ORDER_FOLLOW ||
                  order->order == ORDER_CIRCLE || order->order == ORDER_RANK;
    if (map_flags(map, map_cell(map, journey.from)) & CELL_HARMFUL) {
        if (path_escape(w, &journey.walker, journey.from)) adopt(w, slot, true);
        else fail(w, slot);
    } else if (path_choose_ends(w, &journey, order->goal, settle)) {
        note_reach(w, slot, journey.falls_short);
        LIST_PUSH(w, w->paths.journeys, journey);
    } else {
        fail(w, slot);
        return 0;
    }
    return greater(distance(journey.from, order->goal) * map->per_metre, LEAST_CHARGE);
}

// How many journeys, from the first on, can share a search.
static u32 sharers(const Journey *journeys, size_t count) {
    Cell low = journeys[0].start, high = low;
    u32 taken = 1;
    for (; taken < count && !compare_goals(&journeys[0], &journeys[taken]); taken++) {
        Cell c = journeys[taken].start;
        low = (Cell){lesser_int(low.x, c.x), lesser_int(low.y, c.y)};
        high = (Cell){greater_int(high.x, c.x), greater_int(high.y, c.y)};
        if ((f64)(high.x - low.x) * (high.y - low.y) > SHARED_CELLS_EACH * (taken + 1)) break;
    }
    return taken;
}

void travel_serve_requests(World *w) {
    Paths *paths = &w->paths;
    if (!paths->requests.count) return;
    qsort(paths->requests.items, paths->requests.count, sizeof(Request), by_age);
    paths->journeys.count = 0;
    f64 spent = 0;
    for (size_t i = 0; i < paths->requests.count && spent < w->settings.path_budget; i++) {
        spent += admit(w, paths->requests.items[i].slot);
    }
    paths->requests.count = 0;
    if (!paths->journeys.count) return;

    qsort(paths->journeys.items, paths->journeys.count, sizeof(Journey), by_goal);
    for (size_t first = 0, pages = 0; first < paths->journeys.count;) {
        const Journey *journeys = &paths->journeys.items[first];
        u32 count = sharers(journeys, paths->journeys.count - first);
        first += count;
        if (journeys[0].walker.hasty && pages > PAGES_A_TICK) continue; // they ask again
        bool found = path_search(w, journeys, count);
        pages += w->search.pages_used;
        for (u32 i = 0; i < count; i++) {
            if (found) path_trace(w, &journeys[i]), adopt(w, journeys[i].slot, false);
            else fail(w, journeys[i].slot);
        }
    }
}

void travel_forget_routes(World *w) {
    for (u32 slot = 0; slot < actor_slots(w); slot++) {
        Order *order = &w->orders[slot];
        if (!w->identities[slot].alive || order->route == ROUTE_NONE) continue;
        // A figure's way is its group's, and it looks at that again soon enough.
        if (order->route == ROUTE_FAILED || order->order == ORDER_RANK)
            order->route = ROUTE_NONE, order->at_link = false;
        else travel_plan(w, slot, order->goal);
    }
    for (u32 row = 0; row < w->used[SHEET_GROUPS]; row++) w->groups[row].route = ROUTE_NONE;
}

bool gar_way_point(World *w, Handle actor, u32 index) {
    if (!is_alive(w, actor)) return false;
    u32 slot = slot_of(actor);
    const Order *order = &w->orders[slot];
    const Trip *trip = &w->trips[slot];
    if (order->route == ROUTE_DIRECT) return index == 0 && answer_point(w, order->next);
    if (order->route != ROUTE_PATH || (u64)trip->waypoint + index >= trip->waypoints) return false;
    return answer_point(w, w->waypoints[slot * WAYPOINTS_PER_ACTOR + trip->waypoint + index].point);
}
