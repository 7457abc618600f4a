#include "movement/path_requests.h"

#include "core/group_table.h"
#include "core/parallel.h"
#include "core/world.h"
#include "movement/blocked_ways.h"
#include "movement/blockers.h"
#include "movement/path_following.h"
#include "navigation/nav_grid.h"
#include "navigation/paths.h"

// Searches run side by side in waves, and the budget is tested after each. The waves' sizes do not
// depend on the number of threads.
enum { LEAST_WAVE = 2, MOST_WAVE = 64, TASKS_IN_A_WAVE = 16 };
// Before its search, a request is expected to cost its straight distance in cells, within these
// bounds. No more are admitted than the budget would then cover.
static const f64 LEAST_EXPECTED = 8, MOST_EXPECTED = 64;
// A path round bodies is found at once, and is charged this much.
static const f64 DETOUR_WORK = 1000;
// Requests share a search only while the box round their starts has at most this many cells for
// each.
static const f64 SHARED_CELLS_EACH = 4096;
// A search floods that box. There can be very many figures, so their box is also at most this many
// cells long.
enum { MAX_FIGURES_BOX = 160 };

static void fail(World *w, u32 slot) {
    w->orders[slot].route = ROUTE_FAILED;
    wake(w, slot, WAKE_STUCK);
}

static int by_age(const void *left, const void *right) {
    const Request *a = left, *b = right;
    if (a->asked_at != b->asked_at) return a->asked_at < b->asked_at ? -1 : 1;
    return a->slot < b->slot ? -1 : 1;
}

static int compare_goals(const PathJob *a, const PathJob *b) {
    if (a->figure != b->figure) return a->figure - b->figure;
    if (a->goal.cell.y != b->goal.cell.y) return a->goal.cell.y - b->goal.cell.y;
    if (a->goal.cell.x != b->goal.cell.x) return a->goal.cell.x - b->goal.cell.x;
    if (a->walker.nav != b->walker.nav)
        return nav_grid_index(a->walker.nav->cells, a->walker.nav->barriers) -
               nav_grid_index(b->walker.nav->cells, b->walker.nav->barriers);
    return (a->walker.link_rules > b->walker.link_rules) -
           (a->walker.link_rules < b->walker.link_rules);
}

static int by_goal(const void *left, const void *right) {
    const PathJob *a = left, *b = right;
    int order = compare_goals(a, b);
    return order ? order : a->slot < b->slot ? -1 : 1;
}

static int by_turn(const void *left, const void *right) {
    return ((const PathBatch *)left)->turn < ((const PathBatch *)right)->turn ? -1 : 1;
}

// Whether the order takes the nearest place for a goal that cannot be reached.
static bool settles(const Order *order) {
    return order->order == ORDER_ENGAGE || order->order == ORDER_FOLLOW ||
           order->order == ORDER_CIRCLE || order->order == ORDER_RANK;
}

static PathJob job_for(World *w, u32 slot, u32 turn) {
    return (PathJob){.walker = actor_walker(w, slot),
                     .from = spot_of(w, slot),
                     .slot = slot,
                     .turn = turn,
                     .one_way = settles(&w->orders[slot]) || w->orders[slot].one_way,
                     .figure = is_group_member(w, slot)};
}

// Serves the actors that remember blockers, with up to half of the budget, and keeps the requests
// that need an ordinary path. It comes first, since it gives the graph's regions new numbers.
static void serve_detours(World *w) {
    size_t kept = 0;
    f64 spent = 0;
    for (size_t i = 0; i < w->requests.count; i++) {
        Request request = w->requests.items[i];
        Blockers blockers;
        if (blockers_recall(w, request.slot, &blockers)) {
            if (spent >= w->settings.path_budget / 2) continue;
            spent += DETOUR_WORK;
            PathJob job = job_for(w, request.slot, 0);
            if (blocked_way_find_detour(w, &job, &blockers)) continue;
        }
        w->requests.items[kept++] = request;
    }
    w->requests.count = kept;
}

// Returns what the request is expected to cost.
static f64 admit(World *w, u32 slot, u32 turn) {
    const Map *map = &w->map;
    Order *order = &w->orders[slot];
    PathJob job = job_for(w, slot, turn);
    if (spot_flags(map, job.from) & CELL_HARMFUL) {
        if (path_escape(w, &job.walker, job.from)) route_adopt(w, w->paths, slot, true);
        else fail(w, slot);
    } else if (path_choose_ends(w, &job, goal_of(order), settles(order))) {
        route_note_reachability(w, slot, job.falls_short);
        order->falls_short = job.falls_short;
        LIST_PUSH(w, w->path_jobs, job);
    } else {
        fail(w, slot);
        return 0;
    }
    return clamp(distance(job.from.at, order->goal) * map->per_metre, LEAST_EXPECTED,
                 MOST_EXPECTED);
}

// How many jobs, from the first on, can share one search.
static u32 count_sharing_search(const PathJob *path_jobs, size_t count) {
    Cell low = path_jobs[0].start.cell, high = low;
    u32 taken = 1;
    for (; taken < count && !compare_goals(&path_jobs[0], &path_jobs[taken]); taken++) {
        Cell c = path_jobs[taken].start.cell;
        low = (Cell){min_int(low.x, c.x), min_int(low.y, c.y)};
        high = (Cell){max_int(high.x, c.x), max_int(high.y, c.y)};
        if ((f64)(high.x - low.x) * (high.y - low.y) > SHARED_CELLS_EACH * (taken + 1)) break;
        if (path_jobs[0].figure && max_int(high.x - low.x, high.y - low.y) > MAX_FIGURES_BOX) break;
    }
    return taken;
}

typedef struct {
    World *w;
    PathBatch *path_batches;
    f64 budget; // what is left of it
} Wave;

static void search_batches(void *context, u32 first, u32 end) {
    const Wave *wave = context;
    World *w = wave->w;
    Paths *paths = paths_own(w);
    for (PathBatch *batch = wave->path_batches + first; paths && batch < wave->path_batches + end;
         batch++) {
        const PathJob *path_jobs = &w->path_jobs.items[batch->first];
        path_search(paths, path_jobs, batch->count);
        f64 shared = paths->work; // already spent, so it is no reason to leave the rest waiting
        for (u32 i = 0; i < batch->count && paths->work - shared < wave->budget; i++) {
            if (path_trace(paths, &path_jobs[i])) route_adopt(w, paths, path_jobs[i].slot, false);
            else fail(w, path_jobs[i].slot);
        }
        batch->work = paths->work;
    }
}

// Groups the jobs into batches, the oldest first.
static void form_batches(World *w) {
    u32 count = (u32)w->path_jobs.count;
    if (count) qsort(w->path_jobs.items, count, sizeof(PathJob), by_goal);
    w->path_batches.count = 0;
    for (u32 first = 0, size; first < count && !w->out_of_memory; first += size) {
        const PathJob *path_jobs = &w->path_jobs.items[first];
        size = count_sharing_search(path_jobs, count - first);
        u32 turn = path_jobs[0].turn;
        for (u32 i = 1; i < size; i++) turn = path_jobs[i].turn < turn ? path_jobs[i].turn : turn;
        LIST_PUSH(w, w->path_batches, (PathBatch){first, size, turn, 0});
    }
    if (w->path_batches.count)
        qsort(w->path_batches.items, w->path_batches.count, sizeof(PathBatch), by_turn);
}

// Each wave is sized to use half of what is left, if its searches are like those before it.
static void search_in_waves(World *w) {
    u32 count = (u32)w->path_batches.count, done = 0;
    f64 budget = w->settings.path_budget, spent = 0;
    while (done < count && spent < budget && !w->out_of_memory) {
        f64 affordable = min((budget - spent) / 2 * done / max(spent, 1), 2.0 * done);
        u32 size = (u32)min(clamp(affordable, LEAST_WAVE, MOST_WAVE), count - done);
        Wave wave = {w, w->path_batches.items + done, budget - spent};
        parallel_for(w, search_batches, &wave, size, 1 + size / TASKS_IN_A_WAVE);
        for (u32 i = 0; i < size; i++) spent += wave.path_batches[i].work;
        done += size;
    }
}

void path_requests_serve(World *w) {
    if (!w->requests.count) return;
    qsort(w->requests.items, w->requests.count, sizeof(Request), by_age);
    serve_detours(w);
    w->path_jobs.count = 0;
    f64 expected = 0;
    for (u32 i = 0; i < w->requests.count && expected < w->settings.path_budget; i++)
        expected += admit(w, w->requests.items[i].slot, i);
    w->requests.count = 0;
    form_batches(w);
    search_in_waves(w);
}
