#include "navigation/paths.h"

#include "core/world.h"
#include "navigation/jump_point_search.h"

// A unit of the budget is about 0.4 microseconds. These are the measured costs of a scan of jump
// point search, a cell that is smoothed, a rectangle that is closed, and one that a ray crosses.
static const f64 SCAN_WORK = 0.09, CELL_WORK = 0.05, RECT_WORK = 0.9, RAY_WORK = 0.15;
// Jump point search is worth trying while no more than so many rectangles are rough or have cliffs,
// and one in so many of the rest.
enum { FEW_IRREGULARS = 32, RECTS_PER_IRREGULAR = 16 };
// An exact path is worth a search over the cells if it costs no more than this many.
static const f64 LONGEST_EXACT = 256;

enum Phase { JUMPING, CROSSING_GRAPH, PULLING_STRING, CROSSING_CELLS, TRACING, SMOOTHING, DONE };

// How much each phase may do at a time, in the units that it counts.
typedef struct {
    u64 jumps, nodes;
    i64 rects, rays;
    f64 traced, smoothed;
} Allowance;

static const Allowance ONE_SLICE = {600, 2500, 2500, 15000, 10000, 12000};
static const Allowance UNLIMITED = {UINT64_MAX, UINT64_MAX, INT64_MAX, INT64_MAX, 1e12, 1e12};

void paths_free(Paths *paths) {
    if (!paths) return;
    search_free(&paths->search);
    free(paths->cell_path.turns.items);
    graph_search_free(&paths->graph_search);
    graph_path_free(&paths->graph_path);
    free(paths->starts.items);
    free(paths->points.items);
    free(paths->coordinates.items);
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

static bool suits_jumping(const Map *map, const PathJob *job) {
    const NavGraph *graph = job->walker.nav->graph;
    return !has_floors(map) && job->region &&
           graph->roughs + graph->cliffs <=
               FEW_IRREGULARS + graph->rect_count / RECTS_PER_IRREGULAR;
}

// Whether links could make a way that costs less than `cost`. They cannot if they leave the region
// and come back at one and the same node, as a ladder up a tower does.
static bool link_may_help(const PathJob *job, i64 cost) {
    const NavGraph *graph = job->walker.nav->graph;
    Cell start = job->start.cell, goal = job->goal.cell, only = {-1, -1};
    f64 to_link = INFINITY, from_link = INFINITY;
    bool several = false;
    for (size_t i = 0; i < graph->links.count; i++) {
        const NavLink *link = &graph->links.items[i];
        if (link->needless || !(job->walker.link_rules >> link->rule & 1)) continue;
        Cell entry = link->entry.cell, exit = link->exit.cell;
        if (link->from_region == job->region) {
            to_link = min(to_link, (f64)octile(entry.x - start.x, entry.y - start.y));
            several |= only.x >= 0 && !same_cell(only, entry), only = entry;
        }
        if (link->to_region == job->region) {
            from_link = min(from_link, (f64)link->cost * STRAIGHT +
                                           (f64)octile(goal.x - exit.x, goal.y - exit.y));
            several |= only.x >= 0 && !same_cell(only, exit), only = exit;
        }
    }
    return several && to_link + from_link < (f64)cost;
}

// Jump point search sees through cliffs that have no thickness, so on a flat map it has already
// allowed for any leap that a body one cell wide could make within its region.
static bool leap_may_help(const Map *map, const PathJob *job, i64 cost) {
    const Walker *walker = &job->walker;
    Cell start = job->start.cell, goal = job->goal.cell;
    i64 detour = cost - octile(goal.x - start.x, goal.y - start.y);
    return can_leap(walker->leaps) && walker->nav->graph->ledges &&
           (walker->nav->cells > 1 || walker->leaps.jump > 0) &&
           (f64)detour > LEAP_COST * map->per_metre * STRAIGHT;
}

static void begin_tracing(Paths *paths, const PathJob *job) {
    cell_path_begin(&paths->cell_path, paths->search.w, job->walker.nav, job->from,
                    job->start.cell);
    paths->phase = TRACING;
}

static void begin_graph(Paths *paths, const PathJob *job) {
    graph_search_begin(&paths->graph_search, paths->search.w, &job->walker, job->start, job->goal);
    paths->searches++;
    paths->phase = CROSSING_GRAPH;
}

// Jump point search sees a map that is never harder than the real one. So its path is optimal if it
// proves level and plain, and no link or leap could beat it.
static void choose_after_jumping(Paths *paths, const PathJob *job) {
    const Map *map = &paths->search.w->map;
    const NavGrid *nav = job->walker.nav;
    paths->points.count = 0;
    paths->jumped = suits_jumping(map, job) &&
                    search_node(&paths->search, job->start.cell)->closed &&
                    ((!nav->graph->roughs && !nav->graph->cliffs) ||
                     cell_path_is_plain(&paths->search, nav, job->start.cell, job->goal.cell));
    i64 cost = paths->jumped ? search_node(&paths->search, job->start.cell)->cost : 0;
    if (paths->jumped && !link_may_help(job, cost) && !leap_may_help(map, job, cost))
        begin_tracing(paths, job);
    else begin_graph(paths, job);
}

static void choose_after_graph(Paths *paths, const PathJob *job) {
    const GraphSearch *search = &paths->graph_search;
    if (search->found == NO_RECT) {
        paths->phase = DONE;
    } else if (paths->jumped && graph_search_on_foot(search)) {
        begin_tracing(paths, job);
    } else if (job->exact && is_flat(&search->w->map) && graph_search_on_foot(search) &&
               graph_search_cost(search) <= LONGEST_EXACT) {
        search_begin(&paths->search, job->goal.cell, &job->start.cell, 1);
        paths->phase = CROSSING_CELLS;
    } else {
        paths->grid_length = graph_path_begin(&paths->graph_path, search, job->from, job->end);
        paths->phase = PULLING_STRING;
    }
}

// Each phase that ends within its allowance leads on to the next.
static bool advance(Paths *paths, const PathJob *job, const Allowance *given) {
    Search *search = &paths->search;
    NavGrid *nav = job->walker.nav;
    Collider collider = walker_collider(&job->walker);
    Allowance left = *given;
    if (paths->phase == JUMPING && jps_continue(search, nav, left.jumps)) {
        search_end(search, &job->start.cell, 1);
        choose_after_jumping(paths, job);
    }
    if (paths->phase == CROSSING_GRAPH && graph_search_continue(&paths->graph_search, &left.rects))
        choose_after_graph(paths, job);
    if (paths->phase == PULLING_STRING &&
        graph_path_continue(&paths->graph_path, &paths->graph_search, &paths->points, &left.rays))
        paths->phase = DONE;
    if (paths->phase == CROSSING_CELLS && astar_continue(search, nav, left.nodes)) {
        search_end(search, &job->start.cell, 1);
        if (search->sought) paths->phase = DONE;
        else begin_tracing(paths, job);
    }
    if (paths->phase == TRACING &&
        cell_path_trace_continue(&paths->cell_path, search, nav, job->goal.cell, job->end,
                                 &left.traced)) {
        paths->grid_length = paths->cell_path.grid_length;
        paths->phase = SMOOTHING;
    }
    if (paths->phase == SMOOTHING &&
        cell_path_smooth_continue(&paths->cell_path, search->w, &collider, &paths->points,
                                  &left.smoothed))
        paths->phase = DONE;
    paths->work += RECT_WORK * (f64)(given->rects - left.rects) +
                   RAY_WORK * (f64)(given->rays - left.rays) +
                   CELL_WORK * (given->smoothed - left.smoothed);
    return paths->phase == DONE;
}

void path_search(Paths *paths, const PathJob *jobs, u32 count) {
    Search *search = &paths->search;
    paths->work = 0;
    paths->starts.count = 0;
    for (const PathJob *job = jobs; job < jobs + count; job++) {
        if (suits_jumping(&search->w->map, job))
            LIST_PUSH(search->w, paths->starts, job->start.cell);
    }
    if (!paths->starts.count) return;
    paths->searches++;
    search->scans = 0;
    search_begin(search, jobs->goal.cell, paths->starts.items, (u32)paths->starts.count);
    jps_continue(search, jobs->walker.nav, UINT64_MAX);
    search_end(search, paths->starts.items, (u32)paths->starts.count);
    paths->work = SCAN_WORK * (f64)search->scans;
}

bool path_trace(Paths *paths, const PathJob *job) {
    choose_after_jumping(paths, job);
    advance(paths, job, &UNLIMITED);
    return paths->points.count != 0;
}

void path_begin(Paths *paths, const PathJob *job) {
    if (suits_jumping(&paths->search.w->map, job)) {
        paths->searches++;
        search_begin(&paths->search, job->goal.cell, &job->start.cell, 1);
        paths->phase = JUMPING;
    } else {
        choose_after_jumping(paths, job);
    }
}

bool path_continue(Paths *paths, const PathJob *job) { return advance(paths, job, &ONE_SLICE); }

void path_abandon(Paths *paths, const PathJob *job) {
    search_end(&paths->search, &job->start.cell, 1);
}

FoundPath path_found(Paths *paths) {
    size_t count = paths->points.count;
    if (!count || !LIST_FIT(paths->search.w, paths->coordinates, 3 * count)) return (FoundPath){0};
    FoundPath found = {paths->coordinates.items, (u32)count, paths->grid_length, 0};
    f64 *next = paths->coordinates.items;
    for (const Waypoint *own = paths->points.items; own < paths->points.items + count; own++) {
        *next++ = own->point.x, *next++ = own->point.y, *next++ = own->z;
        if (own > paths->points.items) found.length += distance(own[-1].point, own->point);
    }
    return found;
}

bool path_escape(World *w, const Walker *walker, Spot from) {
    Paths *paths = w->paths;
    if (!walker->nav || !cell_path_escape(&paths->cell_path, &paths->search, from)) return false;
    Collider collider = {.radius = walker->radius, .barriers = CELL_SOLID};
    paths->points.count = 0;
    return cell_path_smooth_continue(&paths->cell_path, w, &collider, &paths->points,
                                     &(f64){INFINITY});
}

bool path_query_job(World *w, PathJob *job, Spot from, Spot to, const PathBody *body) {
    if (!is_sane_vec(from.at) || !is_sane_vec(to.at) || !(body->radius > 0)) return false;
    from = spot_meant(&w->map, from.at, from.z, NAN);
    *job =
        (PathJob){.walker = {.radius = body->radius}, .from = from, .one_way = true, .exact = true};
    job->walker.nav =
        nav_grid_for(w, body_cells(&w->map, body->radius), path_barriers(w, body->stops_at_doors));
    job->walker.link_rules = body->link_rules;
    job->walker.leaps = (Leaps){clamp(body->drop, 0, MAX_DROP), clamp(body->jump, 0, MAX_JUMP)};
    return path_choose_ends(w, job, spot_meant(&w->map, to.at, to.z, from.z), false);
}

FoundPath gar_path(World *w, f64 x0, f64 y0, f64 z0, f64 x1, f64 y1, f64 z1, const PathBody *body) {
    PathJob job;
    if (!path_query_job(w, &job, spot(vec(x0, y0), z0), spot(vec(x1, y1), z1), body))
        return (FoundPath){0};
    path_search(w->paths, &job, 1);
    path_trace(w->paths, &job);
    return path_found(w->paths);
}

u64 gar_search_count(const World *w) {
    u64 count = 0;
    for (const Scratch *own = w->scratch; own < w->scratch + MOST_THREADS; own++)
        count += own->paths ? own->paths->searches : 0;
    return count;
}

OptionalPoint gar_nearest_reachable(World *w, Handle actor, f64 x, f64 y, f64 z) {
    if (!is_alive(w, actor) || !is_sane_vec(vec(x, y))) return no_point();
    PathJob job = {.walker = actor_walker(w, slot_of(actor)), .from = spot_of(w, slot_of(actor))};
    if (!job.walker.nav || !path_choose_ends(w, &job, spot_for(w, slot_of(actor), x, y, z), true))
        return no_point();
    return some_point(&w->map, job.end);
}
