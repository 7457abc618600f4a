#include "movement/path_requests.h"

#include "core/parallel.h"
#include "core/world.h"
#include "movement/path_following.h"
#include "navigation/nav_grid.h"
#include "navigation/paths.h"

// The budget cannot foresee a long detour, so figures wait once this many pages of cells have been
// searched. That is tested after each wave of WAVE searches.
enum { MAX_PAGES_PER_TICK = 400, WAVE = 2 };
enum { SEARCHES_PER_TASK = 4 };
// However short a search is, it costs at least this many cells of the budget.
static const f64 MIN_COST = 8;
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
    if (a->walker.hasty != b->walker.hasty) return a->walker.hasty - b->walker.hasty;
    if (a->goal.y != b->goal.y) return a->goal.y - b->goal.y;
    if (a->goal.x != b->goal.x) return a->goal.x - b->goal.x;
    if (a->walker.nav != b->walker.nav) return a->walker.nav->cells - b->walker.nav->cells;
    return (a->walker.link_rules > b->walker.link_rules) -
           (a->walker.link_rules < b->walker.link_rules);
}

static int by_goal(const void *left, const void *right) {
    const PathJob *a = left, *b = right;
    int order = compare_goals(a, b);
    return order ? order : a->slot < b->slot ? -1 : 1;
}

// Returns what the request takes from the budget.
static f64 admit(World *w, u32 slot) {
    const Map *map = &w->map;
    const Order *order = &w->orders[slot];
    PathJob job = {.walker = actor_walker(w, slot), .from = spot_of(w, slot), .slot = slot};
    bool settle = order->order == ORDER_ENGAGE || order->order == ORDER_FOLLOW ||
                  order->order == ORDER_CIRCLE || order->order == ORDER_RANK;
    if (spot_flags(map, job.from) & CELL_HARMFUL) {
        if (path_escape(w, &job.walker, job.from)) route_adopt(w, w->paths, slot, true);
        else fail(w, slot);
    } else if (path_choose_ends(w, &job, goal_of(order), settle)) {
        route_note_reachability(w, slot, job.falls_short);
        LIST_PUSH(w, w->path_jobs, job);
    } else {
        fail(w, slot);
        return 0;
    }
    return max(distance(job.from.at, order->goal) * map->per_metre, MIN_COST);
}

// How many jobs, from the first on, can share one search.
static u32 count_sharing_search(const PathJob *path_jobs, size_t count) {
    Cell low = path_jobs[0].start, high = low;
    u32 taken = 1;
    for (; taken < count && !compare_goals(&path_jobs[0], &path_jobs[taken]); taken++) {
        Cell c = path_jobs[taken].start;
        low = (Cell){min_int(low.x, c.x), min_int(low.y, c.y)};
        high = (Cell){max_int(high.x, c.x), max_int(high.y, c.y)};
        if ((f64)(high.x - low.x) * (high.y - low.y) > SHARED_CELLS_EACH * (taken + 1)) break;
        if (path_jobs[0].walker.hasty && max_int(high.x - low.x, high.y - low.y) > MAX_FIGURES_BOX)
            break;
    }
    return taken;
}

typedef struct {
    World *w;
    PathBatch *path_batches;
} Wave;

static void search_batches(void *context, u32 first, u32 end) {
    const Wave *wave = context;
    World *w = wave->w;
    Paths *paths = paths_own(w);
    for (PathBatch *batch = wave->path_batches + first; paths && batch < wave->path_batches + end;
         batch++) {
        const PathJob *path_jobs = &w->path_jobs.items[batch->first];
        bool found = path_search(paths, path_jobs, batch->count);
        batch->pages = paths->search.pages_used;
        for (const PathJob *job = path_jobs; job < path_jobs + batch->count; job++) {
            if (found) path_trace(paths, job), route_adopt(w, paths, job->slot, false);
            else fail(w, job->slot);
        }
    }
}

// Groups the jobs into batches. Returns how many batches are not `hasty`; these come first.
static u32 form_batches(World *w) {
    u32 patient = 0, count = (u32)w->path_jobs.count;
    if (count) qsort(w->path_jobs.items, count, sizeof(PathJob), by_goal);
    w->path_batches.count = 0;
    for (u32 first = 0, size; first < count && !w->out_of_memory; first += size) {
        size = count_sharing_search(&w->path_jobs.items[first], count - first);
        LIST_PUSH(w, w->path_batches, (PathBatch){first, size, 0});
        patient += !w->path_jobs.items[first].walker.hasty;
    }
    return patient;
}

void path_requests_serve(World *w) {
    if (!w->requests.count) return;
    qsort(w->requests.items, w->requests.count, sizeof(Request), by_age);
    w->path_jobs.count = 0;
    f64 spent = 0;
    for (size_t i = 0; i < w->requests.count && spent < w->settings.path_budget; i++)
        spent += admit(w, w->requests.items[i].slot);
    w->requests.count = 0;

    u32 patient = form_batches(w), count = (u32)w->path_batches.count;
    if (!count || w->out_of_memory) return;
    parallel_for(w, search_batches, &(Wave){w, w->path_batches.items}, patient, SEARCHES_PER_TASK);
    for (u32 first = patient, pages = 0; first < count && pages <= MAX_PAGES_PER_TICK;
         first += WAVE) {
        u32 size = count - first < WAVE ? count - first : WAVE;
        parallel_for(w, search_batches, &(Wave){w, w->path_batches.items + first}, size, 1);
        for (u32 i = first; i < first + size; i++) pages += w->path_batches.items[i].pages;
    }
}
