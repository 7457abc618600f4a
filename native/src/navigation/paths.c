#include "navigation/paths.h"

#include "core/world.h"
#include "map/collision.h"
#include "map/free_cells.h"
#include "navigation/astar.h"
#include "navigation/jump_point_search.h"
#include "navigation/nav_grid.h"

static const f64 ROOT_TWO = 1.4142135623730951;
// Smoothing looks past this many turns that it cannot reach for one that it can.
enum { SMOOTHING_LOOKAHEAD = 2 };

void paths_free(Paths *paths) {
    if (!paths) return;
    search_free(&paths->search);
    free(paths->turns.items);
    free(paths->points.items);
    free(paths->starts.items);
    free(paths);
}

Paths *paths_make(World *w) {
    Paths *paths = calloc(1, sizeof *paths);
    if (paths && search_make(&paths->search, w)) return paths;
    paths_free(paths);
    __atomic_store_n(&w->out_of_memory, true, __ATOMIC_RELAXED);
    return NULL;
}

Paths *paths_own(World *w) {
    Scratch *own = own_scratch(w);
    return own->paths ? own->paths : (own->paths = paths_make(w));
}

bool path_node_beside(World *w, const Walker *walker, Spot at, Cell *found) {
    const Map *map = &w->map;
    const NavGrid *nav = walker->nav;
    Cell own = nav_node_at(map, nav, at.at);
    *found = own;
    if (nav_is_walkable(map, nav, own)) return true;
    int reach = nav->cells - 1;
    Collider thin = path_collider(map->cell / 100);
    f64 nearest2 = INFINITY;
    for (int y = own.y - reach; y <= own.y + reach; y++) {
        for (int x = own.x - reach; x <= own.x + reach; x++) {
            if (!nav_is_walkable(map, nav, (Cell){x, y})) continue;
            Vec centre = nav_node_centre(map, nav, (Cell){x, y});
            if (distance2(centre, at.at) >= nearest2) continue;
            if (collision_walk_cost(map, collision_push_out(map, at, &thin), spot(centre, NAN),
                                    &thin) < 0)
                continue;
            nearest2 = distance2(centre, at.at);
            *found = (Cell){x, y};
        }
    }
    return nearest2 < INFINITY;
}

// The point nearest to `to` that the body can walk to from the centre of the goal node.
static Spot end_near(const Map *map, const PathJob *job, Spot to) {
    const Walker *walker = &job->walker;
    Collider collider = path_collider(walker->radius);
    Spot centre = spot_on(map, nav_node_centre(map, walker->nav, job->goal), 0);
    if (collision_walk_cost(map, centre, to, &collider) >= 0) return to;
    f64 half = map->cell * 0.499;
    Vec step =
        vec(clamp(to.at.x - centre.at.x, -half, half), clamp(to.at.y - centre.at.y, -half, half));
    return collision_slide(map, centre, step, &collider);
}

bool path_choose_ends(World *w, PathJob *job, Spot to, bool settle) {
    const Map *map = &w->map;
    const Walker *walker = &job->walker;
    if (!walker->nav || !path_node_beside(w, walker, job->from, &job->start)) return false;
    bool in_wall = spot_flags(map, to) & CELL_BARRED;
    bool reached = !in_wall && path_node_beside(w, walker, to, &job->goal) &&
                   nav_reaches(w, walker, job->start, job->goal);
    if (!reached) {
        if (!in_wall && !settle) return false;
        if (!nav_nearest_node(w, walker, &job->start, to.at, &job->goal)) return false;
    }
    job->falls_short = !reached;
    job->end = end_near(map, job, to);
    return true;
}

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

// Jump point search sees a map that is never harder than the real one. So its path is optimal if it
// proves level and plain, and no link could beat it.
bool path_jps_is_optimal(Paths *paths, const PathJob *job) {
    World *w = paths->search.w;
    const Map *map = &w->map;
    const NavGrid *nav = job->walker.nav;
    i64 cost = search_node(&paths->search, job->start)->cost;
    if (cost > search_min_cost_by_link(w, &job->walker, job->start, job->goal)) return false;
    if (!map->has_heights && !map->has_rough) return true;
    for (Cell c = job->start; !same_cell(c, job->goal);) {
        const Node *node = search_node(&paths->search, c);
        Cell on = {node->on_x, node->on_y}, turn = elbow(c, on);
        if (!is_plain_run(map, nav, c, turn) || !is_plain_run(map, nav, turn, on)) return false;
        c = on;
    }
    return true;
}

bool path_search(Paths *paths, const PathJob *path_jobs, u32 count) {
    World *w = paths->search.w;
    const Walker *walker = &path_jobs[0].walker;
    Cell goal = path_jobs[0].goal;
    if (!LIST_FIT(w, paths->starts, count)) return false;
    Cell *starts = paths->starts.items;
    bool level = true;
    for (u32 i = 0; i < count; i++) {
        starts[i] = path_jobs[i].start;
        level = level && nav_same_region(w, walker->nav, starts[i], goal);
    }
    level = level && jps_search(&paths->search, walker->nav, goal, starts, count);
    for (u32 i = 0; level && i < count; i++) level = path_jps_is_optimal(paths, &path_jobs[i]);
    return level || astar_search(&paths->search, walker, goal, starts, count);
}

// Adds a point. It replaces the last one if that lies on the line to it.
static void add_turn(Paths *paths, Vec point, u16 link) {
    World *w = paths->search.w;
    size_t count = paths->turns.count;
    Waypoint *last = count ? &paths->turns.items[count - 1] : NULL;
    if (last && !last->link) {
        bool in_line = count > 1 && !last[-1].link &&
                       distance2_to_segment(last->point, last[-1].point, point) < 1e-12;
        if (in_line || (count > 1 && !last[-1].link && same(last->point, point)))
            paths->turns.count--;
    }
    LIST_PUSH(w, paths->turns, waypoint_at(spot_on(&w->map, point, 0), link));
}

static f64 cost_between(const Map *map, Spot a, Spot b, const Collider *collider) {
    return map->has_rough ? max(collision_walk_cost(map, a, b, collider), distance(a.at, b.at))
                          : distance(a.at, b.at);
}

static void begin_smoothing(Paths *paths) {
    paths->points.count = 0;
    paths->smoothing = (Smoothing){0};
}

// String pulling: joins turns by the longest straight lines that fit and cost no more.
bool path_smooth_continue(Paths *paths, const Collider *collider, f64 cells) {
    World *w = paths->search.w;
    const Map *map = &w->map;
    const Waypoint *turns = paths->turns.items;
    Smoothing s = paths->smoothing;
    while (s.from < paths->turns.count && cells > 0) {
        if (s.to == s.from) {
            LIST_PUSH(w, paths->points, turns[s.from]);
            s.best = ++s.to;
        }
        if (s.to == paths->turns.count || turns[s.to - 1].link ||
            s.to > s.best + SMOOTHING_LOOKAHEAD) {
            s = (Smoothing){.from = s.best, .to = s.best};
            continue;
        }
        Spot from = waypoint_spot(&turns[s.from]), to = waypoint_spot(&turns[s.to]);
        s.by_turns += cost_between(map, waypoint_spot(&turns[s.to - 1]), to, collider);
        if (s.to > s.from + 1) {
            f64 straight = collision_walk_cost(map, from, to, collider);
            if (straight >= 0 && straight <= s.by_turns + 1e-9) s.best = s.to;
        }
        cells -= 1 + (fabs(to.at.x - from.at.x) + fabs(to.at.y - from.at.y)) * map->per_metre;
        s.to++;
    }
    paths->smoothing = s;
    return s.from >= paths->turns.count;
}

static void trace_link(Paths *paths, const PathJob *job, u16 number) {
    World *w = paths->search.w;
    const Link *link = &w->links[number - 1];
    Collider collider = path_collider(job->walker.radius);
    add_turn(paths, collision_push_out(&w->map, link_entry(link), &collider).at, number);
    add_turn(paths, collision_push_out(&w->map, link_exit(link), &collider).at, 0);
    paths->grid_length += distance(link->entry, link->exit);
}

void path_trace_begin(Paths *paths, const PathJob *job) {
    paths->traced = job->start;
    paths->turns.count = 0;
    paths->grid_length = 0;
    add_turn(paths, job->from.at, 0);
    add_turn(paths, nav_node_centre(&paths->search.w->map, job->walker.nav, job->start), 0);
}

bool path_trace_continue(Paths *paths, const PathJob *job, f64 cells) {
    const Map *map = &paths->search.w->map;
    const NavGrid *nav = job->walker.nav;
    for (Cell c = paths->traced; !same_cell(c, job->goal);) {
        paths->traced = c;
        if (cells-- <= 0) return false;
        const Node *node = search_node(&paths->search, c);
        Cell on = {node->on_x, node->on_y}, turn = elbow(c, on);
        if (node->link) {
            trace_link(paths, job, node->link);
        } else {
            add_turn(paths, nav_node_centre(map, nav, turn), 0);
            int straight = abs(turn.x - c.x) + abs(turn.y - c.y);
            paths->grid_length += (straight + abs(on.x - turn.x) * ROOT_TWO) * map->cell;
        }
        add_turn(paths, nav_node_centre(map, nav, on), 0);
        c = on;
    }
    add_turn(paths, job->end.at, 0);
    begin_smoothing(paths);
    return true;
}

void path_trace(Paths *paths, const PathJob *job) {
    Collider collider = path_collider(job->walker.radius);
    path_trace_begin(paths, job);
    path_trace_continue(paths, job, INFINITY);
    path_smooth_continue(paths, &collider, INFINITY);
}

bool path_escape(World *w, const Walker *walker, Spot from) {
    const Map *map = &w->map;
    Paths *paths = w->paths;
    Cell start = map_cell(map, from.at), c;
    if (!walker->nav || !search_escape(&paths->search, start, &c)) return false;
    paths->turns.count = 0;
    while (!same_cell(c, start)) {
        add_turn(paths, map_metres(map, vec(c.x + 0.5, c.y + 0.5)), 0);
        const Node *node = search_node(&paths->search, c);
        c = (Cell){node->on_x, node->on_y};
    }
    add_turn(paths, map_metres(map, vec(c.x + 0.5, c.y + 0.5)), 0);
    add_turn(paths, from.at, 0);
    Waypoint *turns = paths->turns.items;
    for (size_t i = 0; i < paths->turns.count / 2; i++) {
        Waypoint kept = turns[i];
        turns[i] = turns[paths->turns.count - 1 - i];
        turns[paths->turns.count - 1 - i] = kept;
    }
    begin_smoothing(paths);
    path_smooth_continue(paths, &(Collider){.radius = walker->radius, .barriers = CELL_SOLID},
                         INFINITY);
    return true;
}

bool path_reaches(World *w, const Walker *walker, Spot from, Spot to) {
    Cell start, goal;
    return walker->nav && !(spot_flags(&w->map, to) & CELL_BARRED) &&
           path_node_beside(w, walker, from, &start) && path_node_beside(w, walker, to, &goal) &&
           nav_reaches(w, walker, start, goal);
}

bool path_nearest_free(World *w, Spot at, f64 radius, Spot *found) {
    const Map *map = &w->map;
    int cells = body_cells(map, radius);
    bool free = spot_is_open(map, at);
    *found = at;
    if (cells > 1) {
        Walker walker = {nav_grid_for(w, cells), radius, 0, false};
        Cell node;
        if (!walker.nav || (free && path_node_beside(w, &walker, at, &node))) return free;
        if (nav_nearest_node(w, &walker, NULL, at.at, &node))
            *found = spot_on(map, nav_node_centre(map, walker.nav, node), at.z);
        free = spot_is_open(map, *found);
    }
    return free || nearest_free_cell(map, *found, radius, found);
}

OptionalPoint gar_nearest_free(World *w, f64 x, f64 y, f64 z, f64 radius) {
    Spot found;
    bool is_found = is_sane_vec(vec(x, y)) &&
                    path_nearest_free(w, spot(vec(x, y), is_sane(z) ? z : spot_given(w, x, y, z).z),
                                      radius, &found);
    return is_found ? some_point(&w->map, found) : no_point();
}

bool path_begin_job(World *w, PathJob *job, Spot from, Spot to, f64 radius, u64 rules) {
    if (!is_sane_vec(from.at) || !is_sane_vec(to.at) || !(radius > 0)) return false;
    *job = (PathJob){.walker = {nav_grid_for(w, body_cells(&w->map, radius)), radius, rules, false},
                     .from = from};
    return path_choose_ends(w, job, to, false);
}

bool gar_reaches(World *w, f64 x0, f64 y0, f64 z0, f64 x1, f64 y1, f64 z1, f64 radius,
                 u64 link_rules) {
    PathJob job;
    Spot from = spot_given(w, x0, y0, z0), to = spot_meant(&w->map, vec(x1, y1), z1, from.z);
    return path_begin_job(w, &job, from, to, radius, link_rules) && !job.falls_short;
}

PathSummary gar_path(World *w, f64 x0, f64 y0, f64 z0, f64 x1, f64 y1, f64 z1, f64 radius,
                     u64 link_rules) {
    PathJob job;
    Spot from = spot_given(w, x0, y0, z0), to = spot_meant(&w->map, vec(x1, y1), z1, from.z);
    w->paths->points.count = 0;
    if (!path_begin_job(w, &job, from, to, radius, link_rules) || !path_search(w->paths, &job, 1))
        return (PathSummary){0};
    path_trace(w->paths, &job);
    return (PathSummary){(u32)w->paths->points.count, w->paths->grid_length};
}

OptionalPoint gar_path_point(World *w, u32 index) {
    if (index >= w->paths->points.count) return no_point();
    return some_point(&w->map, waypoint_spot(&w->paths->points.items[index]));
}

u64 gar_search_count(const World *w) {
    u64 count = 0;
    for (const Scratch *own = w->scratch; own < w->scratch + MOST_THREADS; own++)
        count += own->paths ? own->paths->search.searches : 0;
    return count;
}
