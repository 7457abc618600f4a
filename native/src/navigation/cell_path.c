#include "navigation/cell_path.h"

#include "core/world.h"
#include "map/collision.h"

// Where the path from a node to the next one turns from straight to diagonal.
static Cell elbow(Cell from, Cell to) {
    int diagonal = min_int(abs(to.x - from.x), abs(to.y - from.y));
    return (Cell){to.x - sign_int(to.x - from.x) * diagonal,
                  to.y - sign_int(to.y - from.y) * diagonal};
}

static bool is_plain_run(const Map *map, const NavGrid *nav, Cell from, Cell to) {
    while (!same_cell(from, to)) {
        Cell next = {from.x + sign_int(to.x - from.x), from.y + sign_int(to.y - from.y)};
        i64 level = octile(next.x - from.x, next.y - from.y);
        if (search_step_cost(map, nav, from, next) != level) return false;
        from = next;
    }
    return true;
}

bool cell_path_is_plain(Search *search, const NavGrid *nav, Cell start, Cell goal) {
    const Map *map = &search->w->map;
    for (Cell c = start; !same_cell(c, goal);) {
        const Node *node = search_node(search, c);
        Cell on = {node->on_x, node->on_y}, turn = elbow(c, on);
        if (!is_plain_run(map, nav, c, turn) || !is_plain_run(map, nav, turn, on)) return false;
        c = on;
    }
    return true;
}

// Adds a point. It replaces the last one if that lies on the line to it.
static void add_turn(CellPath *path, World *w, const Map *layer, Vec point) {
    size_t count = path->turns.count;
    if (count > 1) {
        const Waypoint *last = &path->turns.items[count - 1];
        if (distance2_to_segment(last->point, last[-1].point, point) < 1e-12) path->turns.count--;
    }
    LIST_PUSH(w, path->turns, waypoint_at(spot_on(layer, point, 0), 0));
}

void cell_path_begin(CellPath *path, World *w, const NavGrid *nav, Spot from, Cell start) {
    path->traced = start;
    path->turns.count = 0;
    path->grid_length = 0;
    path->smoothing = (Smoothing){0};
    add_turn(path, w, &w->map, from.at);
    add_turn(path, w, &w->map, nav_node_centre(&w->map, nav, start));
}

bool cell_path_trace_continue(CellPath *path, Search *search, const NavGrid *nav, Cell goal,
                              Spot end, f64 *allowance) {
    World *w = search->w;
    const Map *map = &w->map;
    while (!same_cell(path->traced, goal)) {
        if ((*allowance)-- <= 0) return false;
        Cell c = path->traced;
        const Node *node = search_node(search, c);
        Cell on = {node->on_x, node->on_y}, turn = elbow(c, on);
        add_turn(path, w, map, nav_node_centre(map, nav, turn));
        add_turn(path, w, map, nav_node_centre(map, nav, on));
        int straight = abs(turn.x - c.x) + abs(turn.y - c.y);
        path->grid_length += (straight + abs(on.x - turn.x) * ROOT_TWO) * map->cell;
        path->traced = on;
    }
    add_turn(path, w, map, end.at);
    return true;
}

static f64 cost_between(const Map *map, Spot a, Spot b, const Collider *collider) {
    return map->has_rough ? max(collision_walk_cost(map, a, b, collider), distance(a.at, b.at))
                          : distance(a.at, b.at);
}

// Joins turns by the longest straight lines that fit and cost no more.
bool cell_path_smooth_continue(CellPath *path, World *w, const Collider *collider,
                               Waypoints *points, f64 *allowance) {
    const Map *map = &w->map;
    const Waypoint *turns = path->turns.items;
    Smoothing s = path->smoothing;
    while (s.from < path->turns.count && *allowance > 0) {
        if (s.to == s.from) {
            LIST_PUSH(w, *points, turns[s.from]);
            s.best = ++s.to;
        }
        if (s.to == path->turns.count || s.to > s.best + SMOOTHING_LOOKAHEAD) {
            s = (Smoothing){.from = s.best, .to = s.best};
            continue;
        }
        Spot from = waypoint_spot(&turns[s.from]), to = waypoint_spot(&turns[s.to]);
        s.by_turns += cost_between(map, waypoint_spot(&turns[s.to - 1]), to, collider);
        if (s.to > s.from + 1) {
            f64 straight = collision_walk_cost(map, from, to, collider);
            if (straight >= 0 && straight <= s.by_turns + 1e-9) s.best = s.to;
        }
        *allowance -= 1 + (fabs(to.at.x - from.at.x) + fabs(to.at.y - from.at.y)) * map->per_metre;
        s.to++;
    }
    path->smoothing = s;
    return s.from >= path->turns.count;
}

bool cell_path_escape(CellPath *path, Search *search, Spot from) {
    World *w = search->w;
    const Map *map = &w->map, *layer = spot_layer(map, from);
    Cell start = map_cell(map, from.at), c;
    if (!search_escape(search, layer, start, &c)) return false;
    path->turns.count = 0;
    path->smoothing = (Smoothing){0};
    for (bool last = false; !last;) {
        const Node *node = search_node(search, c);
        add_turn(path, w, map->layers[node->layer], map_metres(map, vec(c.x + 0.5, c.y + 0.5)));
        last = same_cell(c, start);
        c = (Cell){node->on_x, node->on_y};
    }
    add_turn(path, w, layer, from.at);
    Waypoint *turns = path->turns.items;
    for (size_t i = 0; i < path->turns.count / 2; i++) {
        Waypoint kept = turns[i];
        turns[i] = turns[path->turns.count - 1 - i];
        turns[path->turns.count - 1 - i] = kept;
    }
    return true;
}
