#include "navigation/graph_path.h"

#include <stdlib.h>

#include "core/world.h"
#include "map/collision.h"

// Just less than half a node, so that no ray runs along the very line between two.
static const f64 NEARLY_HALF = 0.499;
// A walk that real collision tests takes one of the allowance for so many cells.
static const f64 CELLS_FOR_A_RECT = 2;

void graph_path_free(GraphPath *path) {
    free(path->corridor.items);
    free(path->gates.items);
    free(path->turns.items);
}

static const NavRect *rect_in(const GraphSearch *search, u32 rect) {
    return &search->walker.nav->graph->rects.items[rect];
}

static void add_node(GraphPath *path, const GraphSearch *search, Cell node, u32 rect) {
    Turn turn = {.at = vec(node.x, node.y), .rect = rect, .on_grid = true};
    const Turn *last = path->turns.count ? &path->turns.items[path->turns.count - 1] : NULL;
    if (!last || last->waypoint.link || last->rect != rect || !same(last->at, turn.at))
        LIST_PUSH(search->w, path->turns, turn);
}

// Adds a position that is at or beside a node.
static void add_spot(GraphPath *path, const GraphSearch *search, Spot at, Cell node, u32 rect,
                     u16 link) {
    f64 half = search->walker.nav->cells / 2.0;
    Vec off = sub(map_local(&search->w->map, at.at), vec(node.x + half, node.y + half));
    bool on_grid = fabs(off.x) <= 0.5 && fabs(off.y) <= 0.5;
    if (on_grid)
        off = vec(clamp(off.x, -NEARLY_HALF, NEARLY_HALF), clamp(off.y, -NEARLY_HALF, NEARLY_HALF));
    Turn turn = {add(vec(node.x, node.y), off), rect, on_grid, true, waypoint_at(at, link)};
    const Turn *last = path->turns.count ? &path->turns.items[path->turns.count - 1] : NULL;
    if (last && !last->exact && last->rect == rect && same(last->at, turn.at)) path->turns.count--;
    LIST_PUSH(search->w, path->turns, turn);
}

// Positive if b is to the right of a, as seen from `from`.
static int turn_of(Cell from, Cell a, Cell b) {
    return (a.x - from.x) * (b.y - from.y) - (a.y - from.y) * (b.x - from.x);
}

// The funnel algorithm. The first gate and the last are single nodes. Adds the turns, and empties
// the list of gates.
static void pull_string(GraphPath *path, const GraphSearch *search) {
    const Gate *gates = path->gates.items;
    size_t count = path->gates.count, left = 0, right = 0;
    if (!count) return;
    Cell corner = gates[0].left, to_left = corner, to_right = corner;
    add_node(path, search, corner, gates[0].rect);
    for (size_t i = 1; i < count; i++) {
        bool leftward = turn_of(corner, to_left, gates[i].right) < 0;
        if (leftward || turn_of(corner, to_right, gates[i].left) > 0) {
            corner = to_left = to_right = leftward ? to_left : to_right;
            i = left = right = leftward ? left : right;
            add_node(path, search, corner, gates[i].rect);
            continue;
        }
        if (turn_of(corner, to_left, gates[i].left) >= 0) to_left = gates[left = i].left;
        if (turn_of(corner, to_right, gates[i].right) <= 0) to_right = gates[right = i].right;
    }
    add_node(path, search, gates[count - 1].left, gates[count - 1].rect);
    path->gates.count = 0;
}

static void add_point_gate(GraphPath *path, const GraphSearch *search, Cell node, u32 rect) {
    LIST_PUSH(search->w, path->gates, (Gate){node, node, rect});
}

// A portal is two gates, one on each side of it, so that the way never leaves the nodes' centres.
static void pass_portal(GraphPath *path, const GraphSearch *search, u32 from,
                        const Portal *portal) {
    int side = portal->side;
    bool low_is_left = side == SIDE_EAST || side == SIDE_NORTH;
    const NavRect *rect = rect_in(search, from);
    Cell left = rect_side_node(rect, side, low_is_left ? portal->low : portal->high);
    Cell right = rect_side_node(rect, side, low_is_left ? portal->high : portal->low);
    LIST_PUSH(search->w, path->gates, (Gate){left, right, from});
    LIST_PUSH(search->w, path->gates,
              (Gate){cell_toward(left, side, 1), cell_toward(right, side, 1), portal->to});
}

static Spot centre_of(const GraphSearch *search, Cell node, u32 rect) {
    return nav_node_spot(&search->w->map, search->walker.nav,
                         (NavNode){node, rect_in(search, rect)->layer});
}

// Ends the walk at one node, and goes on from another by a link, a leap or a step on to ground of
// another cost.
static void cross_over(GraphPath *path, const GraphSearch *search, u32 from,
                       const RectVisit *visit) {
    const World *w = search->w;
    const NavGraph *graph = search->walker.nav->graph;
    const NavLink *link = visit->link ? &graph->links.items[visit->link - 1] : NULL;
    const Portal *portal = link ? NULL : &graph->portals.items[visit->portal];
    Cell exit = {(int)visit->funnel.corner.x, (int)visit->funnel.corner.y};
    Cell entry = link ? link->entry.cell : cell_toward(exit, portal->side, -portal->span);
    add_point_gate(path, search, entry, from);
    pull_string(path, search);
    if (link) {
        Collider collider = walker_collider(&search->walker);
        const Link *row = &w->links[link->row];
        add_spot(path, search, collision_push_out(&w->map, link_entry(row), &collider), entry, from,
                 link->row + 1u);
        add_spot(path, search, collision_push_out(&w->map, link_exit(row), &collider), exit,
                 visit->rect, 0);
    } else if (portal->leap) {
        add_spot(path, search, centre_of(search, entry, from), entry, from, LEAP_LINK);
    }
    add_point_gate(path, search, exit, visit->rect);
}

static Vec nearest_node(const Turn *turn) {
    return vec(floor(turn->at.x + 0.5), floor(turn->at.y + 0.5));
}

static f64 grid_metres(const GraphPath *path, const Map *map) {
    f64 cells = 0;
    for (size_t i = 1; i < path->turns.count; i++) {
        Vec run = sub(nearest_node(&path->turns.items[i]), nearest_node(&path->turns.items[i - 1]));
        f64 across = fabs(run.x), down = fabs(run.y);
        cells += path->turns.items[i - 1].waypoint.link
                     ? length(run)
                     : max(across, down) + (ROOT_TWO - 1) * min(across, down);
    }
    return cells * map->cell;
}

f64 graph_path_begin(GraphPath *path, const GraphSearch *search, Spot from, Spot end) {
    const RectVisit *visits = search->visits.items;
    path->corridor.count = path->gates.count = path->turns.count = 0;
    path->smoothing = (Smoothing){0};
    for (u32 index = search->found; index; index = visits[index].before)
        LIST_PUSH(search->w, path->corridor, index);
    u32 rect = visits[0].rect;
    add_spot(path, search, from, search->start.cell, rect, 0);
    add_point_gate(path, search, search->start.cell, rect);
    while (path->corridor.count) {
        const RectVisit *visit = &visits[path->corridor.items[--path->corridor.count]];
        if (visit->pinned) cross_over(path, search, rect, visit);
        else
            pass_portal(path, search, rect,
                        &search->walker.nav->graph->portals.items[visit->portal]);
        rect = visit->rect;
    }
    add_point_gate(path, search, search->goal.cell, rect);
    pull_string(path, search);
    add_spot(path, search, end, search->goal.cell, rect, 0);
    return grid_metres(path, &search->w->map);
}

typedef struct {
    const NavGraph *graph;
    u32 rect; // NO_RECT once it has been stopped
    Vec at;
    f64 cost; // in cells
    i64 *allowance;
} GraphRay;

static u32 rect_beyond(const NavGraph *graph, const NavRect *rect, int side, f64 along_side) {
    bool upright = runs_east_west(side);
    int place =
        (int)clamp(along_side + 0.5, upright ? rect->y0 : rect->x0, upright ? rect->y1 : rect->x1);
    const Portal *portals = rect_portals(graph, rect);
    for (const Portal *portal = portals; portal < portals + rect->portals; portal++) {
        if ((portal->side == side) & (place >= portal->low) & (place <= portal->high) &
            !portal->leap)
            return portal->to;
    }
    return NO_RECT;
}

// Moves the ray on to a point. Returns whether it got there.
static bool cast(GraphRay *ray, Vec to) {
    Vec from = ray->at, run = sub(to, from);
    f64 cells = length(run), entered = 0, per_x = 1 / run.x, per_y = 1 / run.y;
    ray->at = to;
    while (ray->rect != NO_RECT) {
        const NavRect *rect = &ray->graph->rects.items[ray->rect];
        f64 by_x = run.x ? ((run.x > 0 ? rect->x1 + 0.5 : rect->x0 - 0.5) - from.x) * per_x : 1;
        f64 by_y = run.y ? ((run.y > 0 ? rect->y1 + 0.5 : rect->y0 - 0.5) - from.y) * per_y : 1;
        f64 leaves = min(min(by_x, by_y), 1);
        ray->cost += rect->cost * (leaves - entered) * cells;
        if (leaves >= 1) return true;
        entered = leaves;
        ray->rect = by_x <= by_y
                        ? rect_beyond(ray->graph, rect, run.x > 0 ? SIDE_EAST : SIDE_WEST,
                                      from.y + run.y * leaves)
                        : rect_beyond(ray->graph, rect, run.y > 0 ? SIDE_SOUTH : SIDE_NORTH,
                                      from.x + run.x * leaves);
        --*ray->allowance;
    }
    return false;
}

static Waypoint waypoint_of(const GraphSearch *search, const Turn *turn) {
    if (turn->exact) return turn->waypoint;
    return waypoint_at(centre_of(search, (Cell){(int)turn->at.x, (int)turn->at.y}, turn->rect), 0);
}

static f64 cost_by_collision(const GraphSearch *search, const Turn *a, const Turn *b,
                             i64 *allowance) {
    *allowance -= (i64)(distance(a->at, b->at) / CELLS_FOR_A_RECT);
    const Map *map = &search->w->map;
    Collider collider = walker_collider(&search->walker);
    Waypoint from = waypoint_of(search, a), to = waypoint_of(search, b);
    const Blockers *blockers = search->walker.blockers;
    if (blockers && blockers_meet_walk(blockers, waypoint_spot(&from), waypoint_spot(&to)))
        return -1;
    return collision_walk_cost(map, waypoint_spot(&from), waypoint_spot(&to), &collider) *
           map->per_metre;
}

// The cost of the straight walk, in cells; negative if the body does not fit. The body is a square
// that is never wider than a closed node, so a ray from each of its outer corners is enough. An end
// that is too near a wall for the rays needs real collision.
static f64 straight_cost(const GraphSearch *search, const Turn *a, const Turn *b, i64 *allowance) {
    if (!a->on_grid || !b->on_grid) return cost_by_collision(search, a, b, allowance);
    const Walker *walker = &search->walker;
    f64 spare = walker->nav->cells / 2.0 - walker->radius * search->w->map.per_metre;
    f64 half = clamp(0.5 - spare, 0.01, NEARLY_HALF), cost = 0;
    Vec run = sub(b->at, a->at), corner = vec(half, run.x * run.y > 0 ? -half : half);
    for (int side = -1; side <= 1; side += 2) {
        GraphRay ray = {walker->nav->graph, a->rect, a->at, 0, allowance};
        GraphRay back = {walker->nav->graph, b->rect, b->at, 0, allowance};
        if (!cast(&ray, along(a->at, corner, side)) || !cast(&back, along(b->at, corner, side)))
            return cost_by_collision(search, a, b, allowance);
        ray.cost = 0;
        if (!cast(&ray, back.at) || ray.rect != back.rect) return -1;
        cost += ray.cost / 2;
    }
    return cost;
}

// A cliff has no thickness to a body one cell wide, so one may lie between the two rays.
static bool passes_cliff(const GraphSearch *search, const Turn *a, const Turn *b, i64 *allowance) {
    const NavGrid *nav = search->walker.nav;
    return nav->cells == 1 && nav->graph->cliffs && cost_by_collision(search, a, b, allowance) < 0;
}

bool graph_path_continue(GraphPath *path, const GraphSearch *search, Waypoints *points,
                         i64 *allowance) {
    const Turn *turns = path->turns.items;
    Smoothing s = path->smoothing;
    while (s.from < path->turns.count && *allowance > 0) {
        if (s.to == s.from) {
            LIST_PUSH(search->w, *points, waypoint_of(search, &turns[s.from]));
            s.best = ++s.to;
        }
        if (s.to == path->turns.count || turns[s.to - 1].waypoint.link ||
            s.to > s.best + SMOOTHING_LOOKAHEAD) {
            if (s.best > s.from + 1 &&
                passes_cliff(search, &turns[s.from], &turns[s.best], allowance))
                s.best = s.from + 1;
            s = (Smoothing){.from = s.best, .to = s.best};
            continue;
        }
        const Turn *last = &turns[s.to - 1], *to = &turns[s.to];
        s.by_turns += distance(last->at, to->at) *
                      (rect_in(search, last->rect)->cost + rect_in(search, to->rect)->cost) / 2;
        if (s.to > s.from + 1) {
            f64 straight = straight_cost(search, &turns[s.from], to, allowance);
            if (straight >= 0 && straight <= s.by_turns + 0.01) s.best = s.to;
        }
        --*allowance;
        s.to++;
    }
    path->smoothing = s;
    return s.from >= path->turns.count;
}
